// The readers and writers of each format of net. The reader of PNML is in pnml/walker.hpp.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "formats/pnml/machine_labels.hpp"
#include "formats/table.hpp"
#include "formats/xml.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/formats/save.hpp"

namespace pnsim::formats {

/// Reads GreatSPN's own .PNPRO format, whose root is <project>.
[[nodiscard]] Net read_greatspn_project(const Element& project, const LoadOptions& options);

/// Reads a net from blocks of CSV or TSV.
[[nodiscard]] Net read_blocks(const Sheet& sheet);

/// What a `use` statement refers to. Exactly one of the two members is set.
struct Module {
    std::shared_ptr<const Net> net;
    std::shared_ptr<const Machine> machine;
};

/// Finds the module that a .pn file names by a path, or by a bare word.
using ModuleFinder = std::function<Module(const Mention& name)>;

/// A built-in module, with its source text.
struct LibraryModule {
    std::string_view name;
    std::string_view text;
};

[[nodiscard]] std::span<const LibraryModule> module_library();

/// Adds what .pn text says to `net`.
void read_text(const std::string& text, const SourcePosition& source, const ModuleFinder& find_module, Net& net);

/// Whether .pn text or a block of CSV would take the word for one of its own, and not for a name.
[[nodiscard]] bool is_word_of_text(std::string_view word);
[[nodiscard]] bool is_word_of_blocks(std::string_view word);

[[nodiscard]] Written write_pnml(const Net& net, const WriteOptions& options, const MachineLabels& labels = {});
[[nodiscard]] std::string write_text(const Net& net);
[[nodiscard]] std::string write_blocks(const Net& net, char delimiter);

}  // namespace pnsim::formats
