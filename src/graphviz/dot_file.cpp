#include "graphviz/dot_file.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <unordered_map>

#include "graphviz/cgraph.hpp"

namespace pnsim::graphviz {
namespace {

std::string attribute(void* object, const std::string& name) {
    const char* value = agget(object, text(name));
    return value == nullptr ? "" : value;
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

Graph only_graph(const std::string& dot, const SourcePosition& source) {
    const std::unique_ptr<FILE, int (*)(FILE*)> stream(fmemopen(text(dot), dot.size(), "r"), std::fclose);
    if (!stream) throw std::bad_alloc();
    agseterr(AGMAX);
    agreseterrors();
    agreadline(1);
    Graph first(agread(stream.get(), nullptr), agclose);
    bool has_second = false;
    while (first && Graph(agread(stream.get(), nullptr), agclose)) has_second = true;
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
    const std::scoped_lock lock(turn());
    const Graph owner = only_graph(dot, source);
    Agraph_t* const graph = owner.get();
    DotFile file{attribute(graph, "kind"), attribute(graph, "input_bits"), agisstrict(graph) != 0};
    std::unordered_map<Agnode_t*, std::size_t> numbers;
    std::vector<Agedge_t*> edges;
    for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
        numbers.emplace(node, file.nodes.size());
        file.nodes.push_back({agnameof(node), attribute(node, "label"), attribute(node, "shape"),
                              attribute(node, "color"), attribute(node, "style"), attribute(node, "state")});
        for (Agedge_t* edge = agfstout(graph, node); edge != nullptr; edge = agnxtout(graph, edge))
            edges.push_back(edge);
    }
    std::ranges::sort(edges, {}, [](const Agedge_t* edge) { return unsigned{edge->base.tag.seq}; });
    for (Agedge_t* edge : edges) {
        char* const label = agget(edge, text("label"));
        file.edges.push_back({numbers.at(agtail(edge)), numbers.at(aghead(edge)), label == nullptr ? "" : label,
                              label != nullptr && aghtmlstr(label) != 0});
    }
    return file;
}

}  // namespace pnsim::graphviz
