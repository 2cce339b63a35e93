// Writes state machines as JSON. It builds the text directly, since a machine may have millions of names.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "pnsim/report/machine.hpp"
#include "report/machine_words.hpp"

namespace pnsim {
namespace {

template <class Items, class Text>
std::string array_of(const Items& items, const Text& text_of) {
    std::string text = "[";
    for (const auto& item : items) text.append(text.size() > 1 ? "," : "").append(text_of(item));
    return text + "]";
}

std::string states_of(const Machine& machine, const std::vector<std::uint32_t>& states) {
    return array_of(states, [&](std::uint32_t z) { return as_json_name(machine.states[z]); });
}

std::string cells_of(const Machine& machine, const std::vector<MachineDescription::Cell>& cells) {
    return array_of(cells, [&](const MachineDescription::Cell& cell) {
        return fmt::format(R"({{"state":{},"input":{}}})", as_json_name(machine.states[cell.state]),
                           as_json_name(cell.input));
    });
}

std::string classes_of(const Machine& machine, const Partition& partition) {
    const auto members = report::members_of(partition, partition.classes);
    return array_of(members, [&](const auto& alike) { return states_of(machine, alike); });
}

std::string moves_of(const Machine& machine) {
    std::vector<Move> moves;
    for (std::uint32_t z = 0; z < machine.states.size(); ++z)
        std::ranges::copy(machine.moves_from(StateIndex{z}), std::back_inserter(moves));
    return array_of(moves, [&](const Move& move) {
        return fmt::format(R"({{"state":{},"input":{},"next":{},"output":{}}})",
                           as_json_name(machine.states[move.from]), as_json_name(machine.inputs[move.input]),
                           as_json_name(machine.states[move.to]), as_json_name(machine.outputs[move.output]));
    });
}

}  // namespace

std::string as_json_name(std::string_view name) {
    if (name.empty()) return "null";
    if (std::ranges::all_of(name, [](unsigned char c) { return c >= ' ' && c < 0x7f && c != '"' && c != '\\'; }))
        return std::string("\"").append(name).append("\"");
    return nlohmann::json(name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string as_json(const Machine& machine, const MachineDescription& found, const Notes& notes,
                    const MachineJsonOptions& options) {
    const std::size_t states = machine.states.size();
    const double inputs =
        machine.input_bits > 0 ? std::ldexp(1, static_cast<int>(machine.input_bits)) : machine.inputs.size();
    std::string text = fmt::format(
        R"({{"kind":"{}","states":{},"reachable_states":{},"inputs":{:.0f},"outputs":{},"complete":{},"deterministic":{})",
        name_of(machine.kind), states, found.unreachable ? std::to_string(states - found.unreachable->size()) : "null",
        inputs, found.outputs, found.is_complete(), found.is_deterministic());
    const auto add = [&](std::string_view key, const std::string& value) {
        text.append(",\"").append(key).append("\":").append(value);
    };
    add("start", as_json_name(machine.states[machine.start]));
    if (machine.kind == MachineKind::moore && machine.start != no_state)
        add("start_output", as_json_name(machine.outputs[machine.output[machine.start]]));
    if (machine.input_bits > 0) add("input_bits", std::to_string(machine.input_bits));
    add("unreachable", found.unreachable ? states_of(machine, *found.unreachable) : "null");
    add("gap_count", std::to_string(found.gap_count));
    add("gaps", cells_of(machine, found.gaps));
    add("conflict_count", std::to_string(found.conflict_count));
    add("conflicts", cells_of(machine, found.conflicts));
    if (options.equivalence != nullptr && options.original != nullptr) {
        const auto classes = [&](const Partition& partition) { return classes_of(*options.original, partition); };
        add("classes", classes(options.equivalence->partition));
        if (!options.equivalence->steps.empty()) add("steps", array_of(options.equivalence->steps, classes));
    }
    if (options.moves) add("moves", moves_of(machine));
    if (!machine.dialect.empty()) add("dialect", as_json_name(machine.dialect));
    add("notes", array_of(notes, as_json_name));
    return text + "}\n";
}

std::string as_json(const Comparison& found) {
    const auto outputs = [](const std::vector<Comparison::Step>& steps) {
        return array_of(std::span(steps).first(steps.size() - (!steps.empty() && !steps.back().state ? 1 : 0)),
                        [](const Comparison::Step& step) { return as_json_name(step.output); });
    };
    return fmt::format(R"({{"equivalent":{},"word":{},"first_outputs":{},"second_outputs":{},"notes":{}}})"
                       "\n",
                       found.are_equivalent(), array_of(found.word, as_json_name), outputs(found.first),
                       outputs(found.second), array_of(found.notes, as_json_name));
}

}  // namespace pnsim
