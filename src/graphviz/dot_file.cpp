// Parses DOT with Graphviz's own parser, and recovers the line numbers that it does not keep.
#include "graphviz/dot_file.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <unordered_map>

#include "graphviz/cgraph.hpp"
#include "graphviz/label_text.hpp"

namespace pnsim::graphviz {
namespace {

std::string attribute(void* object, const std::string& name) {
    const char* value = agget(object, text(name));
    return value == nullptr ? "" : value;
}

bool has_markup(void* object) {
    char* const label = agget(object, text("label"));
    return label != nullptr && aghtmlstr(label) != 0;
}

std::string label_in_lines(void* object, const LabelOwner& owner) {
    return in_lines(attribute(object, "label"), has_markup(object), owner);
}

bool reads_a_graph() { return Graph(agmemread("digraph{}"), agclose) != nullptr; }

/// The lexer stays inside a comment or a string that was left open, and would swallow the next file. This closes it,
/// and says whether there was one.
bool close_what_is_open(const std::string& dot) {
    if (reads_a_graph()) return false;
    std::vector<std::string> closers{"*/", "\""};
    closers.resize(2 + std::ranges::count(dot, '<'), ">");
    for (const std::string& closer : closers) {
        const Graph ignored(agmemread(closer.c_str()), agclose);
        if (reads_a_graph()) break;
    }
    return true;
}

[[noreturn]] void refuse_syntax(const std::string& message, const SourcePosition& source) {
    int line = 0;
    if (const std::size_t at = message.find("line "); at != std::string::npos)
        std::from_chars(message.data() + at + 5, message.data() + message.size(), line);
    throw Error(source.at_line(line), "Graphviz cannot read this as DOT: " + message.substr(0, 200), "Mend it there");
}

/// Finds the line of each node and edge. cgraph keeps no line numbers, but it reads one line at a time, and asks for an
/// id whenever it meets a node or makes an edge.
class LineTracker {
public:
    explicit LineTracker(const std::string& dot)
        : dot_(dot), stream_(fmemopen(text(dot), dot.size(), "r"), std::fclose) {
        if (!stream_) throw std::bad_alloc();
    }

    /// The next graph of the text; null if there is none.
    Graph read() {
        // A graph keeps pointers to these.
        static Agiddisc_t ids = AgIdDisc;
        static Agdisc_t discipline = AgDefaultDisc;
        discipline.id = &ids;
        ids.map = [](void* state, int kind, char* name, IDTYPE* id, int creates) {
            if (reading() != nullptr) reading()->note(kind, creates != 0);
            return AgIdDisc.map(state, kind, name, id, creates);
        };
        reading() = this;
        Graph graph(agread(stream_.get(), &discipline), agclose);
        reading() = nullptr;
        return graph;
    }

    std::vector<int> of_nodes;  ///< in the order in which they were made
    std::vector<int> of_edges;

private:
    /// The tracker of the read in progress. It is used only while the mutex of Graphviz is held.
    static LineTracker*& reading() {
        static LineTracker* tracker = nullptr;  // NOLINT(*-non-const-global-variables)
        return tracker;
    }

    void note(int kind, bool creates) {
        if (kind == AGNODE && !creates) {
            const auto read = static_cast<std::size_t>(std::max(1L, std::ftell(stream_.get())));
            line_before_ = line_;
            for (; counted_ + 1 < read; ++counted_) line_ += dot_[counted_] == '\n' ? 1 : 0;
        }
        if (kind == AGNODE && creates) of_nodes.push_back(line_);
        // The parser is a word ahead, so at an edge's last node it may be in the next statement already.
        if (kind == AGEDGE && creates) of_edges.push_back(line_before_);
    }

    const std::string& dot_;
    std::unique_ptr<FILE, int (*)(FILE*)> stream_;
    std::size_t counted_ = 0;
    int line_ = 1;  ///< when the last node was met
    int line_before_ = 1;
};

Graph only_graph(const std::string& dot, LineTracker& lines, const SourcePosition& source) {
    agseterr(AGMAX);
    agreseterrors();
    set_parser_line(1);
    Graph first = lines.read();
    bool has_second = false;
    while (first && lines.read()) has_second = true;
    const bool failed = agerrors() >= AGERR;
    const std::string message = failed ? last_error() : "";
    const bool was_open = close_what_is_open(dot);
    if (failed) refuse_syntax(message, source);
    if (was_open) throw Error(source, "a quote, a comment or a < is never closed", "Close it");
    if (!first || has_second)
        throw Error(source, "the file does not hold exactly one graph", "Write one digraph { ... }");
    if (agisdirected(first.get()) == 0)
        throw Error(source, "the graph is not directed", "Write digraph, and -> for its edges");
    return first;
}

}  // namespace

DotFile parse_dot(const std::string& dot, const SourcePosition& source) {
    const std::scoped_lock lock(graphviz_mutex());
    LineTracker lines(dot);
    const Graph owner = only_graph(dot, lines, source);
    Agraph_t* const graph = owner.get();
    DotFile file{attribute(graph, "kind"), attribute(graph, "input_bits"), agisstrict(graph) != 0};
    const std::string name = agnameof(graph);
    std::unordered_map<Agnode_t*, std::size_t> numbers;
    std::vector<Agedge_t*> edges;
    for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
        numbers.emplace(node, file.nodes.size());
        file.nodes.push_back({agnameof(node), label_in_lines(node, {.graph = name, .node = agnameof(node)}),
                              attribute(node, "shape"), attribute(node, "color"), attribute(node, "style"),
                              attribute(node, "state"), lines.of_nodes.at(file.nodes.size()),
                              attribute(node, "peripheries")});
        for (Agedge_t* edge = agfstout(graph, node); edge != nullptr; edge = agnxtout(graph, edge))
            edges.push_back(edge);
    }
    std::ranges::sort(edges, {}, [](const Agedge_t* edge) { return unsigned{edge->base.tag.seq}; });
    for (Agedge_t* edge : edges) {
        const std::size_t from = numbers.at(agtail(edge));
        const std::size_t to = numbers.at(aghead(edge));
        file.edges.push_back(
            {from, to, label_in_lines(edge, {.graph = name, .tail = file.nodes[from].id, .head = file.nodes[to].id}),
             has_markup(edge), lines.of_edges.at(file.edges.size()), attribute(edge, "input")});
    }
    return file;
}

}  // namespace pnsim::graphviz
