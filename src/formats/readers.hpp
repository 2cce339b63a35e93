// The readers and writers of each format of net.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/table.hpp"
#include "formats/xml.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/model/machine.hpp"

namespace pnsim::formats {

/// The settings in PNML that make a state-machine net a machine.
struct MachineLabels {
    /// The input and the output written on one place or transition.
    struct Label {
        std::string input;
        std::string output;
    };

    bool are_expected = false;  ///< read the labels even if the net does not state a kind of machine
    std::optional<MachineKind> kind;
    std::uint32_t input_bits = 0;
    std::vector<Label> places;
    std::vector<Label> transitions;
};

/// Reads the pages, nodes, references and arcs of a PNML document, whose root is <pnml> or <net>.
[[nodiscard]] Net read_pnml(const XmlDocument& document, const LoadOptions& options, MachineLabels& labels);

/// Reads GreatSPN's own .PNPRO format, whose root is <project>.
[[nodiscard]] Net read_greatspn_project(const Element& project, const LoadOptions& options);

/// Whether the text is one of GreatSPN's older pair of files, the .net or the .def.
[[nodiscard]] bool looks_like_greatspn(std::string_view text);
/// Reads the text of GreatSPN's .net file, with the .def file beside it.
[[nodiscard]] Net read_greatspn_net(std::string_view text, const std::filesystem::path& file,
                                    const LoadOptions& options);

[[nodiscard]] bool looks_like_lola(std::string_view text);
[[nodiscard]] Net read_lola(std::string_view text, const SourcePosition& source);

/// These read the text format of Tina, .net, and that of its editor, .ndr.
[[nodiscard]] Net read_tina_net(std::string_view text, const SourcePosition& source);
[[nodiscard]] Net read_tina_drawing(std::string_view text, const SourcePosition& source);
[[nodiscard]] bool looks_like_tina_net(std::string_view text);

/// Reads a net from blocks of CSV or TSV.
[[nodiscard]] Net read_blocks(const Sheet& sheet, const LoadOptions& options);

/// "pre" for D-, and "post" for D+, however their signs are typed. For any other word it is empty.
[[nodiscard]] std::string_view textbook_block(std::string_view heading);
/// Whether the text has matrices of bare numbers under headings such as D- and D+.
[[nodiscard]] bool looks_like_headed_matrices(std::string_view text);
[[nodiscard]] Net read_headed_matrices(std::string_view text, const SourcePosition& source, const LoadOptions& options);

/// What a `use` statement refers to. Exactly one of the two members is set.
struct Module {
    std::shared_ptr<const Net> net;
    std::shared_ptr<const Machine> machine;
};

/// Finds the module that a .pn file names by a path, or by a bare word.
using ModuleFinder = std::function<Module(const Mention& name)>;

/// Adds what .pn text says to `net`.
void read_text(const std::string& text, const SourcePosition& source, const ModuleFinder& find_module, Net& net);

/// Whether .pn text or a block of CSV would take the word for one of its own, and not for a name.
[[nodiscard]] bool is_word_of_text(std::string_view word);
[[nodiscard]] bool is_word_of_blocks(std::string_view word);
/// Whether the two cells are the header of the classes or the attributes. A node may have the name of their corner.
[[nodiscard]] bool heads_customers(std::string_view corner, std::string_view heading);

[[nodiscard]] Written write_pnml(const Net& net, const WriteOptions& options, const MachineLabels& labels = {});
[[nodiscard]] std::string write_text(const Net& net);
[[nodiscard]] std::string write_blocks(const Net& net, char delimiter);

}  // namespace pnsim::formats
