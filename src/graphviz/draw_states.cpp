// Draws a reachability or coverability graph, or the tree that it unfolds to.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "graphviz/diagram.hpp"
#include "report/grid.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using graphviz::Attributes;
using graphviz::Diagram;

constexpr const char* path_colour = "#c2410c";
/// With more places than these, a reader would have to count to find one in a vector.
constexpr std::size_t longest_vector = 10;

std::string count_text(std::int64_t tokens) { return tokens == omega ? "ω" : std::to_string(tokens); }

/// A marking as a vector, (1, ω, 0), if the net is small. Otherwise it is the sum of its tokens: idle + 2·queue.
std::string marking_text(const Reachability& found, const StateGraph::State& state, bool is_whole) {
    constexpr std::size_t max_places = 30;
    std::vector<std::string> parts;
    if (found.places.size() <= longest_vector) {
        for (const std::int64_t tokens : state.marking) parts.push_back(count_text(tokens));
        return "(" + graphviz::wrapped(parts, 60) + ")";
    }
    double letters = 0;
    for (std::size_t p = 0; p < found.places.size(); ++p) {
        const std::int64_t tokens = state.marking[p];
        if (tokens == 0) continue;
        parts.push_back((tokens == 1 ? "" : count_text(tokens) + "·") + printable(found.places[p]));
        if (parts.size() <= max_places || is_whole) letters += static_cast<double>(parts.back().size() + 3);
    }
    if (const std::size_t all = parts.size(); all > max_places && !is_whole) {
        parts.resize(max_places);
        parts.push_back(fmt::format("{} more places", all - max_places));
    }
    if (parts.empty()) return "no tokens";
    return graphviz::wrapped(parts, std::max<std::size_t>(18, static_cast<std::size_t>(2.5 * std::sqrt(letters))),
                             " + ");
}

/// A picture of the first `nearest` states and of those on the marked path.
class StatePicture {
public:
    StatePicture(const Reachability& found, std::size_t nearest, const DrawOptions& options)
        : found_(found), graph_(found.graph), options_(options) {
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
        states = diagram.nodes.size();
        add_key();
        options.tree ? add_branches() : add_edges();
        for (std::size_t i = 0; i < graph_.states.size(); ++i) {
            if (nodes_[i] != Diagram::outside) style(i, diagram.nodes[nodes_[i]].attributes);
        }
        if (!graph_.path.empty()) diagram.explain("thick arrows: " + printable(graph_.path));
        add_caption();
    }

    Diagram diagram = graphviz::blank_diagram();
    std::size_t states = 0;
    bool is_whole = true;

private:
    void add_key() {
        std::vector<std::string> names;
        for (const std::string& place : found_.places) names.push_back(printable(place));
        if (names.size() <= longest_vector) {
            const std::string key = "M = (" + graphviz::wrapped(names, 80) + ")";
            for (std::size_t begin = 0; begin < key.size(); begin += diagram.legend.back().size() + 1)
                diagram.legend.push_back(key.substr(begin, key.find('\n', begin) - begin));
        }
        if (graph_.coverability) diagram.explain("ω: any number of tokens");
    }

    /// Whether both its states are in the picture. If only its source is, that has more successors than are shown.
    bool admit(const StateGraph::Edge& edge) {
        if (nodes_[edge.to] == Diagram::outside) has_more_[edge.from] = true;
        return nodes_[edge.from] != Diagram::outside && nodes_[edge.to] != Diagram::outside;
    }

    [[nodiscard]] std::string name_of(const StateGraph::Edge& edge) const {
        return printable(found_.transitions[edge.transition]) + (edge.rate ? fmt::format(" ({:.4g})", *edge.rate) : "");
    }

    [[nodiscard]] std::string name_of(std::size_t state) const {
        return fmt::format("M{}", graph_.states[state].number);
    }

    void add_arrow(std::size_t from, std::size_t to, const std::vector<std::string>& names, bool on_path) {
        Attributes attributes{{"label", " " + graphviz::wrapped(names, 20) + " "}};
        if (on_path) attributes.insert({{"color", path_colour}, {"fontcolor", path_colour}, {"penwidth", "2.4"}});
        diagram.edges.push_back({from, to, std::move(attributes)});
    }

    /// Transitions between the same two states share an arrow. A short chain, as of a queue, runs from left to right.
    void add_edges() {
        constexpr std::size_t longest_row = 7;
        std::map<std::tuple<std::size_t, std::size_t, bool>, std::vector<std::string>> arrows;
        for (const StateGraph::Edge& edge : graph_.edges) {
            if (admit(edge)) arrows[{nodes_[edge.from], nodes_[edge.to], edge.on_path}].push_back(name_of(edge));
        }
        bool is_chain = states <= longest_row;
        for (const auto& [arrow, names] : arrows) {
            const auto [from, to, on_path] = arrow;
            add_arrow(from, to, names, on_path);
            is_chain = is_chain && to <= from + 1;
        }
        if (is_chain) diagram.graph["rankdir"] = "LR";
    }

    /// The edges are in the order of the search. The first one into a state is a branch of the tree, and each later one
    /// ends in a leaf that repeats the state. That is Karp and Miller's tree, cut at every marking that was met before.
    void add_branches() {
        diagram.graph["ordering"] = "out";
        std::vector<bool> is_reached(graph_.states.size());
        for (const StateGraph::Edge& edge : graph_.edges) {
            if (!admit(edge)) continue;
            std::size_t to = nodes_[edge.to];
            if (edge.to <= edge.from || is_reached[edge.to]) {
                to = diagram.nodes.size();
                const std::string marking = marking_text(found_, graph_.states[edge.to], options_.whole_labels);
                diagram.nodes.push_back({{{"shape", "plaintext"}, {"label", name_of(edge.to) + ": old\n" + marking}}});
            } else {
                is_reached[edge.to] = true;
            }
            add_arrow(nodes_[edge.from], to, {name_of(edge)}, edge.on_path);
        }
    }

    /// Whatever a colour shows is also said in words or by a line, so that nothing is lost in black and white.
    void style(std::size_t index, Attributes& attributes) {
        const StateGraph::State& state = graph_.states[index];
        std::string& label = attributes["label"] = name_of(index);
        if (state.on_path) attributes["color"] = path_colour;
        if (index == 0) {
            attributes["fillcolor"] = "#dbeafe";
            attributes["color"] = "#1d4ed8";
        }
        if (state.deadlock) {
            label += ": deadlock";
            attributes["fillcolor"] = "#fee2e2";
            attributes["color"] = "#b91c1c";
        }
        if (state.is_final) {
            label += ": final";
            attributes["fillcolor"] = "#dcfce7";
            attributes["color"] = "#15803d";
        }
        label += "\n" + marking_text(found_, state, options_.whole_labels);
        if (state.probability) label += fmt::format("\np = {:.4g}", *state.probability);
        if (state.vanishing) {
            attributes["style"] = "rounded,filled,dashed";
            diagram.explain("dashed: vanishing, and so left at once");
        }
        if (has_more_[index]) diagram.mark_as_cut(attributes);
        if (index == 0 || state.on_path || state.deadlock || state.is_final) attributes["penwidth"] = "2";
        is_whole = is_whole && !has_more_[index];
    }

    void add_caption() {
        const std::string shown = report::counted(states, "state");
        const std::string all =
            found_.is_complete() ? report::counted(found_.exact_counts().states, "state") : "a larger graph";
        diagram.caption = fmt::format("{} {}{}: {}", graph_.coverability ? "Coverability" : "Reachability",
                                      options_.tree ? "tree" : "graph",
                                      found_.name.empty() ? "" : " of “" + printable(found_.name) + "”",
                                      is_whole ? shown : "only the " + shown + " nearest the start, of " + all);
    }

    const Reachability& found_;
    const StateGraph& graph_;
    const DrawOptions& options_;
    std::vector<std::size_t> nodes_;
    std::vector<bool> has_more_;
};

}  // namespace

Picture draw(const Reachability& found, PictureFormat format, const DrawOptions& options) {
    // A tree has a node for each edge of the graph, and grows wide with them.
    constexpr std::size_t max_nodes = 1000;
    for (std::size_t nearest = found.graph.states.size();; nearest = nearest * 7 / 8) {
        StatePicture picture(found, nearest, options);
        const bool fits = picture.diagram.nodes.size() <= max_nodes && graphviz::is_quick_to_lay_out(picture.diagram);
        if (format != PictureFormat::dot && nearest > 1 && !fits) continue;
        graphviz::choose_effort(picture.diagram);
        Picture made = graphviz::render(std::move(picture.diagram), format, options);
        if (!picture.is_whole) {
            made.notes.push_back(fmt::format("The picture shows only the {} nearest the start.",
                                             report::counted(picture.states, "state")));
        }
        return made;
    }
}

}  // namespace pnsim
