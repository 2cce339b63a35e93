#include <algorithm>
#include <array>
#include <map>

#include "formats/readers.hpp"
#include "formats/table.hpp"
#include "model/attributes.hpp"
#include "model/builder.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

using Kind = Statement::Kind;

/// Beyond this many cells a matrix is mostly zeros, and the arcs are listed instead.
constexpr std::size_t largest_matrix = 10'000;
constexpr std::array<const char*, 5> arc_blocks{"pre", "post", "inhibitor", "read", "reset"};

class BlockWriter {
public:
    BlockWriter(const Net& net, char delimiter)
        : net_(net), statements_(statements_of(net, true)), delimiter_(delimiter) {}

    std::string write() {
        if (!net_.name.empty()) block("net", {net_.name});
        if (!net_.time_unit.empty()) block("time_unit", {net_.time_unit});
        if (!net_.parameters.empty()) block("parameter", {"value"});
        for (const Definition& parameter : net_.parameters) {
            std::vector<std::string> cells{parameter.name, parameter.value.text()};
            if (!parameter.time_unit.empty()) cells.push_back("time_unit=" + parameter.time_unit);
            row(cells);
        }
        const std::span<const Statement> places = std::span(statements_).first(net_.places.size());
        const std::span<const Statement> transitions =
            std::span(statements_).subspan(places.size(), net_.transitions.size());
        write_settings("place", places, "tokens", "0");
        write_settings("transition", transitions, "delay", "none");
        if (!write_matrices(places, transitions)) write_list(transitions);
        if (!net_.classes.empty()) block("class", {"number"});
        for (std::size_t c = 0; c < net_.classes.size(); ++c) row({net_.classes[c].name, std::to_string(c + 1)});
        if (!net_.attributes.empty()) block("attribute", {"value"});
        for (const Definition& attribute : net_.attributes) row({attribute.name, attribute.value.text()});
        if (!net_.flows.empty()) block("flow", {"places"});
        for (const Flow& flow : net_.flows) row({flow.name, places_text(flow)});
        if (!net_.measures.empty()) block("measure", {"value"});
        for (const Definition& measure : net_.measures) row({measure.name, measure.value.text()});
        return std::move(text_);
    }

private:
    void block(const std::string& corner, const std::vector<std::string>& headings) {
        text_ += (text_.empty() ? "" : "\n") + corner + delimiter_;
        row(headings, false);
    }

    void row(const std::vector<std::string>& cells, bool begins_the_line = true) {
        if (delimiter_ == ',' && would_be_joined(cells)) {
            throw Error({},
                        "one of the names " + listed(cells) +
                            " opens a bracket that another closes, so they would be read as one cell",
                        "Rename them, or write a .tsv file");
        }
        for (std::size_t i = 0; i < cells.size(); ++i) {
            if (i > 0) text_ += delimiter_;
            const bool looks_like_a_corner =
                i == 0 && begins_the_line &&
                (is_word_of_blocks(cells[i]) || (cells.size() > 1 && heads_customers(cells[0], cells[1])));
            text_ += looks_like_a_corner ? "'" + cells[i] : csv_cell(cells[i]);
        }
        text_ += "\n";
    }

    /// A row with its name alone would look like a caption, so `first` is then written with its default.
    void write_settings(const std::string& corner, std::span<const Statement> nodes, const std::string& first,
                        const std::string& usual) {
        if (nodes.empty()) return;
        std::vector<std::string> columns = setting_names(corner == "place");
        std::erase_if(columns, [&](const std::string& column) {
            return column != first && std::ranges::none_of(nodes, [&](const Statement& node) {
                       return std::ranges::count(node.settings, column, &Setting::name) > 0;
                   });
        });
        block(corner, columns);
        for (const Statement& node : nodes) {
            std::vector<std::string> cells(columns.size() + 1);
            cells[0] = node.name.name;
            if (node.settings.empty()) cells[1] = usual;
            for (const Setting& setting : with_assignments_joined(node.settings)) {
                cells[1 + static_cast<std::size_t>(std::ranges::find(columns, setting.name) - columns.begin())] =
                    setting.value;
            }
            row(cells);
        }
    }

    /// Returns false, and writes nothing, if the net is too large for matrices, has two arcs for one cell, or needs the
    /// order of its arcs.
    bool write_matrices(std::span<const Statement> places, std::span<const Statement> transitions) {
        if (places.size() * transitions.size() > largest_matrix || needs_order_of_arcs(net_)) return false;
        std::map<ArcKind, std::map<std::pair<std::size_t, std::size_t>, std::string>> matrices;
        for (const Arc& arc : net_.arcs) {
            if (!matrices[arc.kind]
                     .try_emplace({arc.place, arc.transition}, arc.weight ? arc.weight->text() : "1")
                     .second)
                return false;
        }
        std::vector<std::string> headings;
        for (const Statement& transition : transitions) headings.push_back(transition.name.name);
        for (const auto& [kind, weights] : matrices) {
            block(arc_blocks.at(static_cast<std::size_t>(kind)), headings);
            for (std::size_t p = 0; p < places.size(); ++p) {
                std::vector<std::string> cells{places[p].name.name};
                for (std::size_t t = 0; t < transitions.size(); ++t)
                    cells.push_back(weights.contains({p, t}) ? weights.at({p, t}) : "0");
                row(cells);
            }
        }
        return true;
    }

    void write_list(std::span<const Statement> transitions) {
        block("arc", {"transition", "type", "weight"});
        for (const Statement& transition : transitions) {
            for (const Member& arc : transition.members) {
                row({arc.place.name, transition.name.name, arc_blocks.at(static_cast<std::size_t>(arc.kind)),
                     arc.weight ? arc.weight->text() : "1"});
            }
        }
    }

    const Net& net_;
    std::vector<Statement> statements_;
    char delimiter_;
    std::string text_;
};

}  // namespace

std::string write_blocks(const Net& net, char delimiter) { return BlockWriter(net, delimiter).write(); }

}  // namespace pnsim::formats
