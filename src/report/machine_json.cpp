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

std::string sets_of(const Machine& machine, const std::vector<std::vector<std::uint32_t>>& sets) {
    return array_of(sets, [&](const auto& states) { return as_json_states(machine, states); });
}

std::string cells_of(const Machine& machine, const std::vector<MachineDescription::Cell>& cells) {
    return array_of(cells, [&](const MachineDescription::Cell& cell) {
        return fmt::format(R"({{"state":{},"input":{}}})", as_json_name(machine.states[cell.state]),
                           as_json_name(cell.input));
    });
}

std::string classes_of(const Machine& machine, const Partition& partition) {
    return sets_of(machine, report::members_of(partition, partition.classes));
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

/// The keys that only an acceptor has, each after a comma.
std::string acceptor_keys(const Machine& acceptor, const MachineDescription& found) {
    const std::vector<StateIndex> starts = acceptor.starts();
    std::vector<std::uint32_t> finals;
    for (std::uint32_t z = 0; z < acceptor.states.size(); ++z) {
        if (acceptor.accepting[z]) finals.push_back(z);
    }
    const std::optional<Language>& language = found.language;
    const auto truth = [](bool value) { return value ? "true" : "false"; };
    return fmt::format(
        R"(,"starts":{},"accepting":{},"accepting_states":{},"empty_moves":{},"empty":{},"finite":{},"shortest_word":{})",
        array_of(starts, [&](StateIndex z) { return as_json_name(acceptor.states[z]); }), found.accepting,
        as_json_states(acceptor, finals), found.empty_moves, language ? truth(language->is_empty()) : "null",
        language ? truth(language->is_finite) : "null",
        language && language->shortest_word ? array_of(*language->shortest_word, as_json_name) : "null");
}

/// The keys that say how a result came from the original, each after a comma.
std::string origin_keys(const Machine& original, const MachineJsonOptions& options) {
    std::string text;
    if (const Equivalence* found = options.equivalence; found != nullptr && !found->partition.class_of.empty()) {
        const auto classes = [&](const Partition& partition) { return classes_of(original, partition); };
        text += R"(,"classes":)" + classes(found->partition);
        if (!found->steps.empty()) text += R"(,"steps":)" + array_of(found->steps, classes);
    }
    if (const ClosedCover* found = options.cover; found != nullptr) {
        text += fmt::format(R"(,"classes":{},"least":{},"lower_bound":{})", sets_of(original, found->classes),
                            found->is_least(), found->lower_bound);
    }
    if (const SubsetSteps* found = options.subsets; found != nullptr) {
        const auto step_of = [&](const SubsetSteps::Step& step) {
            return fmt::format(R"({{"from":{},"input":{},"targets":{},"to":{}}})", step.from,
                               as_json_name(original.inputs[step.input]), as_json_states(original, step.targets),
                               step.to ? std::to_string(*step.to) : "null");
        };
        text += fmt::format(R"(,"closures":{},"subsets":{},"steps":{})", sets_of(original, found->closures),
                            sets_of(original, found->subsets), array_of(found->steps, step_of));
    }
    return text;
}

}  // namespace

std::string as_json_states(const Machine& machine, std::span<const std::uint32_t> states) {
    return array_of(states, [&](std::uint32_t z) { return as_json_name(machine.states[z]); });
}

std::string regex_as_json(std::string_view pattern, const Notes& notes) {
    return R"({"regex":)" + as_json_name(pattern) + R"(,"notes":)" + array_of(notes, as_json_name) + "}\n";
}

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
    if (machine.is_acceptor()) text += acceptor_keys(machine, found);
    if (machine.input_bits > 0) add("input_bits", std::to_string(machine.input_bits));
    add("unreachable", found.unreachable ? as_json_states(machine, *found.unreachable) : "null");
    add("gap_count", std::to_string(found.gap_count));
    add("gaps", cells_of(machine, found.gaps));
    add("conflict_count", std::to_string(found.conflict_count));
    add("conflicts", cells_of(machine, found.conflicts));
    if (options.original != nullptr) text += origin_keys(*options.original, options);
    if (options.moves) add("moves", moves_of(machine));
    if (!machine.dialect.empty()) add("dialect", as_json_name(machine.dialect));
    add("notes", array_of(notes, as_json_name));
    return text + "}\n";
}

std::string as_json(const Comparison& found) {
    using Relation = Comparison::Relation;
    const char* const key = found.relation == Relation::includes
                                ? "includes"
                                : (found.relation == Relation::covers ? "covers" : "equivalent");
    // Where the empty word can be the counterexample, no word at all is null.
    const bool has_word = !found.holds() || found.relation == Relation::same_outputs;
    const std::string text = fmt::format(R"({{"{}":{},"word":{})", key, found.holds(),
                                         has_word ? array_of(found.word, as_json_name) : "null");
    const std::string notes = R"(,"notes":)" + array_of(found.notes, as_json_name) + "}\n";
    if (found.relation == Relation::same_language || found.relation == Relation::includes)
        return text + R"(,"accepted_by":)" +
               (found.holds() ? "null" : (found.first_accepts ? R"("first")" : R"("second")")) + notes;
    const auto outputs = [](const std::vector<Comparison::Step>& steps) {
        return array_of(
            std::span(steps).first(steps.size() -
                                   (!steps.empty() && !steps.back().state && steps.back().output.empty() ? 1 : 0)),
            [](const Comparison::Step& step) { return as_json_name(step.output); });
    };
    return text + R"(,"first_outputs":)" + outputs(found.first) + R"(,"second_outputs":)" + outputs(found.second) +
           notes;
}

}  // namespace pnsim
