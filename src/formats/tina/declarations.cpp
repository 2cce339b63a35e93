// A node is known by its name alone. A label is free text that several nodes may share, so it is not kept.
#include "formats/tina/declarations.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "pnsim/model/settings.hpp"

namespace pnsim::formats {
namespace {

template <class SomeNode>
std::size_t index_of_node(const std::string& name, const SourcePosition& position, std::vector<SomeNode>& nodes,
                          std::unordered_map<std::string, std::size_t>& indices) {
    if (name.empty()) throw Error(position, "a name is empty", "Write a name between the braces");
    const auto [known, is_new] = indices.try_emplace(name, nodes.size());
    if (is_new) {
        nodes.emplace_back().id = name;
        nodes.back().position = position;
    }
    return known->second;
}

}  // namespace

TinaArcLabel read_arc_label(TinaScanner& scanner, std::string_view weight_sign) {
    const SourcePosition position = scanner.position();
    if (scanner.accept("!")) {
        throw Error(position, "this is a stopwatch arc, which pnsim does not read",
                    "Remove it, and give the transition a speed that is 0 while its clock should stand still");
    }
    if (scanner.accept("?-")) {
        const Tokens weight = scanner.count("the weight of an inhibitor arc");
        if (weight > 0) return {ArcKind::inhibitor, weight};
        throw Error(position, "an inhibitor arc has the weight 0", "Write ?-1 to require an empty place");
    }
    if (scanner.accept("?")) return {ArcKind::read, scanner.count("the weight of a test arc")};
    return {ArcKind::input, scanner.accept(weight_sign) ? scanner.count("the weight of an arc") : 1};
}

std::size_t TinaDeclarations::place(const std::string& name, const SourcePosition& position) {
    const std::size_t index = index_of_node(name, position, net.places, places_);
    tokens_.resize(net.places.size());
    return index;
}

std::size_t TinaDeclarations::transition(const std::string& name, const SourcePosition& position) {
    const std::size_t index = index_of_node(name, position, net.transitions, transitions_);
    intervals_.resize(net.transitions.size());
    return index;
}

void TinaDeclarations::add_tokens(std::size_t place, Tokens tokens, const SourcePosition& position) {
    if (__builtin_add_overflow(tokens_[place], tokens, &tokens_[place]))
        throw Error(position, "the tokens of " + called(net.places[place]) + " overflow 64 bits", "Use fewer");
    if (tokens_[place] > 0) set(net.places[place], "tokens", std::to_string(tokens_[place]), position);
}

void TinaDeclarations::add_interval(std::size_t transition, const FiringInterval& interval,
                                    const SourcePosition& position) {
    intervals_[transition].narrow(interval, net.transitions[transition], position);
}

void TinaDeclarations::add_arc(Arc arc, const TinaArcLabel& label) {
    const std::string ends = called(net.places[arc.place]) + " and " + called(net.transitions[arc.transition]);
    if (arc.kind != ArcKind::output) {
        arc.kind = label.kind;
    } else if (label.kind != ArcKind::input) {
        throw Error(arc.position, "the test or inhibitor arc between " + ends + " goes into the place",
                    "Let it go from the place to the transition");
    }
    if (label.weight != 1)
        arc.weight.emplace(std::to_string(label.weight), arc.position, "the weight of the arc between " + ends);
    net.arcs.push_back(std::move(arc));
}

void TinaDeclarations::add_priority(TinaPriority priority) {
    constexpr std::size_t most_pairs = 50'000;
    if (priorities_.size() == most_pairs)
        throw Error(priority.position, "the priorities order over 50,000 pairs",
                    "Number them with the setting priority");
    priorities_.push_back(std::move(priority));
}

Net TinaDeclarations::finish() {
    if (!std::ranges::all_of(intervals_, &FiringInterval::permits_all)) {
        for (std::size_t t = 0; t < intervals_.size(); ++t)
            set_interval(net.transitions[t], intervals_[t], net.transitions[t].position);
    }
    if (std::ranges::any_of(intervals_, [](const FiringInterval& i) { return i.has_end() && !i.is_point(); }))
        note_uniform_intervals(net);
    if (!priorities_.empty()) apply_priorities(priorities_, intervals_, net);
    return std::move(net);
}

}  // namespace pnsim::formats
