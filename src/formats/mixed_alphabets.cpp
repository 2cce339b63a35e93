#include "formats/mixed_alphabets.hpp"

#include <optional>

#include "support/look_alikes.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

std::optional<std::string> first_look_alike(const Symbols& names, const std::string& noun) {
    const auto pairs = look_alikes(names, Likeness::in_print);
    if (pairs.empty()) return std::nullopt;
    const std::string_view first = names[pairs.front().first];
    const std::string_view second = names[pairs.front().second];
    return noun + " " + quote(second) + " differs from " + quote(first) + " " + how_it_differs(second, first);
}

void note_first(const Symbols& names, const std::string& noun, auto& notes) {
    if (const auto found = first_look_alike(names, noun)) notes.push_back("The " + *found + ". They count as two.");
}

template <class SomeNode>
Symbols names_of_nodes(const std::vector<SomeNode>& nodes) {
    Symbols names;
    for (const Node& node : nodes) names.add(node.name.empty() ? node.id : node.name);
    return names;
}

}  // namespace

void check_look_alikes(Machine& machine, Declared declared, const SourcePosition& source) {
    const auto check = [&](const Symbols& names, const std::string& noun, bool are_meant) {
        if (are_meant) return note_first(names, noun, machine.notes);
        if (const auto found = first_look_alike(names, noun))
            throw Error(source, "the " + *found, "Type both alike; if they are two, rename one");
    };
    check(machine.states, "state", declared >= Declared::states);
    check(machine.inputs, "input", declared == Declared::states_and_inputs);
    check(machine.outputs, "output", declared == Declared::states_and_inputs);
}

void note_look_alikes(Net& net) {
    note_first(names_of_nodes(net.places), "place", net.notes);
    note_first(names_of_nodes(net.transitions), "transition", net.notes);
}

}  // namespace pnsim::formats
