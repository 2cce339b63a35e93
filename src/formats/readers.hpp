// The readers and writers of each form, other than PNML's walker.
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

/// GreatSPN's own .PNPRO, whose root is <project>.
[[nodiscard]] Net read_greatspn_project(const Element& project, const LoadOptions& options);

/// Block CSV or TSV.
[[nodiscard]] Net read_blocks(const Sheet& sheet);

/// One or the other.
struct Module {
    std::shared_ptr<const Net> net;
    std::shared_ptr<const Machine> machine;
};

/// Finds the module that a .pn file names by a path, or by a bare word.
using ModuleFinder = std::function<Module(const Mention& name)>;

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
