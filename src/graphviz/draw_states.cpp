// Draws a reachability graph.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "graphviz/diagram.hpp"
#include "pnsim/report/markings.hpp"
#include "report/grid.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using graphviz::Attributes;
using graphviz::Diagram;

constexpr const char* path_colour = "#c2410c";

std::string label_of(const Reachability& found, const StateGraph::State& state) {
    constexpr std::size_t max_places = 30;
    std::vector<std::string> marked = marked_places(found.places, state.marking);
    if (marked.empty()) return "no tokens";
    if (const std::size_t all = marked.size(); all > max_places) {
        marked.resize(max_places);
        marked.push_back(fmt::format("and {} more", all - max_places));
    }
    double letters = 0;
    for (const std::string& phrase : marked) letters += static_cast<double>(phrase.size() + 2);
    return graphviz::wrapped(marked, std::max<std::size_t>(14, static_cast<std::size_t>(2.5 * std::sqrt(letters))));
}

/// A picture of the first `nearest` states and of those on the marked path.
class StatePicture {
public:
    StatePicture(const Reachability& found, std::size_t nearest) : found_(found), graph_(found.graph) {
        diagram.graph.insert({{"nodesep", "0.3"}, {"ranksep", "0.35"}});
        diagram.node_defaults.insert({{"shape", "box"},
                                      {"style", "rounded,filled"},
                                      {"margin", "0.1,0.05"},
                                      {"height", "0.3"},
                                      {"width", "0.4"}});
        for (std::size_t i = 0; i < graph_.states.size(); ++i) {
            const bool is_shown = i < nearest || graph_.states[i].on_path;
            nodes_.push_back(is_shown ? diagram.nodes.size() : Diagram::outside);
            if (is_shown) diagram.nodes.emplace_back();
            has_more_.push_back(graph_.states[i].has_more);
        }
        add_edges();
        for (std::size_t i = 0; i < graph_.states.size(); ++i) {
            if (nodes_[i] != Diagram::outside) style(i, diagram.nodes[nodes_[i]].attributes);
        }
        if (!graph_.path.empty())
            diagram.legend.push_back({.text = "→ " + printable(graph_.path), .line = path_colour});
        if (graph_.coverability) diagram.legend.push_back({.text = "ω: any number of tokens", .line = "black"});
        add_caption();
    }

    Diagram diagram = graphviz::blank_diagram();
    bool is_whole = true;

private:
    /// Transitions between the same two states share an arrow.
    void add_edges() {
        std::map<std::tuple<std::size_t, std::size_t, bool>, std::vector<std::string>> arrows;
        for (const StateGraph::Edge& edge : graph_.edges) {
            if (nodes_[edge.to] == Diagram::outside) {
                has_more_[edge.from] = true;
            } else if (nodes_[edge.from] != Diagram::outside) {
                arrows[{nodes_[edge.from], nodes_[edge.to], edge.on_path}].push_back(
                    printable(found_.transitions[edge.transition]) +
                    (edge.rate ? fmt::format(" ({:.4g})", *edge.rate) : ""));
            }
        }
        for (const auto& [arrow, names] : arrows) {
            const auto [from, to, on_path] = arrow;
            Attributes attributes{{"label", " " + graphviz::wrapped(names, 20) + " "}};
            if (on_path) attributes.insert({{"color", path_colour}, {"fontcolor", path_colour}, {"penwidth", "2.2"}});
            diagram.edges.push_back({from, to, std::move(attributes)});
        }
    }

    void style(std::size_t index, Attributes& attributes) {
        const StateGraph::State& state = graph_.states[index];
        attributes["label"] = label_of(found_, state);
        if (state.probability) attributes["label"] += fmt::format("\np = {:.4g}", *state.probability);
        const auto apply = [&](const Diagram::Key& key) {
            if (key.fill != "white") attributes["fillcolor"] = key.fill;
            if (!attributes.contains("color")) attributes["color"] = key.line;
            if (key.dashed) attributes["style"] = "rounded,filled,dashed";
            if (std::ranges::count(diagram.legend, key.text, &Diagram::Key::text) == 0) diagram.legend.push_back(key);
        };
        if (index == 0) apply({"start", "#dbeafe", "#1d4ed8"});
        if (state.deadlock) apply({"deadlock", "#fecaca", "#b91c1c"});
        if (state.vanishing) apply({"vanishing: left at once", "white", "#334155", true});
        if (has_more_[index] && index != 0) apply({"has successors that are not shown", "#e5e7eb", "#6b7280"});
        if (state.on_path && index != 0) attributes.insert({"color", path_colour});
        if (index == 0 || state.on_path || state.deadlock) attributes["penwidth"] = "2";
        is_whole = is_whole && !has_more_[index];
    }

    void add_caption() {
        const std::string shown = report::counted(diagram.nodes.size(), "state");
        const std::string all = found_.is_complete() ? report::counted(found_.states, "state") : "a larger graph";
        const char* const kind = graph_.coverability ? "Coverability graph" : "Reachability graph";
        diagram.caption =
            fmt::format("{}{}: {}", kind, found_.name.empty() ? "" : " of “" + printable(found_.name) + "”",
                        is_whole ? shown : "only the " + shown + " nearest the start, of " + all);
    }

    const Reachability& found_;
    const StateGraph& graph_;
    std::vector<std::size_t> nodes_;
    std::vector<bool> has_more_;
};

}  // namespace

Picture draw(const Reachability& found, PictureFormat format) {
    for (std::size_t nearest = found.graph.states.size();; nearest = nearest * 7 / 8) {
        StatePicture picture(found, nearest);
        if (format != PictureFormat::dot && nearest > 1 && !graphviz::is_quick_to_lay_out(picture.diagram)) continue;
        graphviz::choose_effort(picture.diagram);
        Picture made{.bytes = graphviz::render(picture.diagram, format)};
        if (!picture.is_whole) {
            made.notes.push_back(fmt::format("The picture shows only the {} nearest the start.",
                                             report::counted(picture.diagram.nodes.size(), "state")));
        }
        return made;
    }
}

}  // namespace pnsim
