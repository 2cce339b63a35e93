#include "pnsim/formats/save.hpp"

#include <algorithm>

#include "formats/readers.hpp"
#include "support/words.hpp"

namespace pnsim {

Format format_of(const std::filesystem::path& file) {
    const std::string extension = lower_case(file.extension().string());
    if (extension == ".pnml" || extension == ".xml") return Format::pnml;
    if (extension == ".pn") return Format::text;
    if (extension == ".csv") return Format::csv;
    if (extension == ".tsv") return Format::tsv;
    throw Error(SourcePosition::in(file.string()), "the extension names no format of nets",
                "Use .pnml, .pn, .csv or .tsv");
}

Written write_net(const Net& net, Format format, const WriteOptions& options) {
    if (!net.statements.empty())
        throw Error(net.position, "a net with loops or modules cannot be written", "Flatten it first");
    if (format == Format::pnml) return formats::write_pnml(net, options);
    Written written{format == Format::text ? formats::write_text(net)
                                           : formats::write_blocks(net, format == Format::csv ? ',' : '\t')};
    if (std::ranges::any_of(net.arcs, [](const Arc& arc) { return !arc.bends.empty(); })) {
        written.notes.emplace_back("Only PNML holds the bends of arcs, so they are left out.");
    }
    if (!net.final_markings.empty())
        written.notes.emplace_back("Only PNML holds final markings, so they are left out.");
    const auto has_controls = [](const Node& node) { return printable(node.id + node.name) != node.id + node.name; };
    if (format == Format::text &&
        (std::ranges::any_of(net.places, has_controls) || std::ranges::any_of(net.transitions, has_controls))) {
        written.notes.emplace_back("Line breaks and tabs in names are written as blanks.");
    }
    return written;
}

}  // namespace pnsim
