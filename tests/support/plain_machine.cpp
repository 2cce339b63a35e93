#include "support/plain_machine.hpp"

#include <algorithm>
#include <set>

namespace pnsim::test {
namespace {

using Names = std::vector<std::string>;

PlainMachine random_over(std::mt19937& random, const Names& states, const Names& inputs, const Names& outputs) {
    PlainMachine machine{static_cast<MachineKind>(random() % 3), states, inputs, states[random() % states.size()]};
    const std::size_t models = 1 + random() % states.size();
    const bool is_partial = random() % 3 == 0;
    const bool is_chain = random() % 4 == 0;
    const auto any_output = [&] {
        return is_chain && random() % 16 != 0 ? outputs[0] : outputs[random() % outputs.size()];
    };
    for (const std::string& input : inputs) {
        const std::string column = machine.kind == MachineKind::moore ? "" : input;
        for (std::size_t model = 0; model < models; ++model) {
            const std::size_t target = is_chain && random() % 16 != 0 ? (model + 1) % models : random() % models;
            const std::string output = any_output();
            const bool is_gap = is_partial && random() % 6 == 0;
            for (std::size_t z = model; z < states.size(); z += models) {
                const std::size_t copy =
                    target + models * (random() % ((states.size() - target + models - 1) / models));
                if (!is_gap) machine.next[{states[z], input}] = states[copy];
                const bool differs = machine.kind == MachineKind::second_kind && random() % 8 == 0;
                machine.output[{states[z], column}] = differs ? any_output() : output;
            }
        }
    }
    return machine;
}

Names numbered(const std::string& stem, std::size_t count) {
    Names names;
    while (names.size() < count) names.push_back(stem + std::to_string(names.size()));
    return names;
}

}  // namespace

std::optional<PlainMachine::Step> PlainMachine::step(const std::string& state, const std::string& input) const {
    const auto found = next.find({state, input});
    if (found == next.end()) return std::nullopt;
    const std::string& to = found->second;
    return Step{to, output.at({kind == MachineKind::mealy ? state : to, kind == MachineKind::moore ? "" : input})};
}

Names PlainMachine::reachable() const {
    Names seen{start};
    for (std::size_t i = 0; i < seen.size(); ++i) {
        for (const std::string& input : inputs) {
            const auto move = step(seen[i], input);
            if (move && std::ranges::count(seen, move->next) == 0) seen.push_back(move->next);
        }
    }
    return seen;
}

Machine PlainMachine::build() const {
    MachineBuilder builder(kind);
    for (const std::string& state : states)
        builder.state(state, kind == MachineKind::moore ? output.at({state, ""}) : "");
    for (const std::string& input : inputs) builder.input(input);
    for (const auto& [cell, to] : next)
        builder.move(cell.first, cell.second, to, step(cell.first, cell.second)->output);
    return builder.start(start).build();
}

PlainMachine plain(const Machine& machine) {
    PlainMachine made{machine.kind, machine.states.all(), machine.inputs.all(),
                      std::string(machine.states[machine.start])};
    for (std::uint32_t z = 0; z < made.states.size(); ++z) {
        if (machine.kind == MachineKind::moore) made.output[{made.states[z], ""}] = machine.outputs[machine.output[z]];
        for (std::uint32_t x = 0; x < made.inputs.size(); ++x) {
            const PlainMachine::Cell cell(made.states[z], made.inputs[x]);
            const std::size_t at = z * made.inputs.size() + x;
            if (machine.next[at] != no_state) made.next[cell] = machine.states[machine.next[at]];
            if (machine.kind != MachineKind::moore) made.output[cell] = machine.outputs[machine.output[at]];
        }
    }
    return made;
}

PlainMachine random_machine(std::mt19937& random, std::size_t most_states) {
    const Names states = numbered("z", 1 + random() % most_states);
    const Names inputs = numbered("x", 1 + random() % 3);
    return random_over(random, states, inputs, random() % 4 == 0 ? Names{"x0", ""} : numbered("x", inputs.size()));
}

PlainMachine random_machine(std::mt19937& random, Names names) {
    const auto some = [&] {
        std::shuffle(names.begin(), names.end(), random);
        return Names(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(1 + random() % 4));
    };
    const Names states = some();
    const Names inputs = some();
    Names outputs = some();
    outputs.emplace_back();
    return random_over(random, states, inputs, outputs);
}

std::size_t distance(const PlainMachine& a, const std::string& from_a, const PlainMachine& b,
                     const std::string& from_b) {
    Names inputs = a.inputs;
    inputs.insert(inputs.end(), b.inputs.begin(), b.inputs.end());
    std::set<PlainMachine::Cell> seen{{from_a, from_b}};
    std::vector<PlainMachine::Cell> level{{from_a, from_b}};
    for (std::size_t length = 1; !level.empty(); ++length) {
        std::vector<PlainMachine::Cell> deeper;
        for (const auto& [one, other] : level) {
            for (const std::string& input : inputs) {
                const auto left = a.step(one, input);
                const auto right = b.step(other, input);
                if (left.has_value() != right.has_value() || (left && left->output != right->output)) return length;
                if (left && seen.emplace(left->next, right->next).second) deeper.emplace_back(left->next, right->next);
            }
        }
        level = deeper;
    }
    return 0;
}

}  // namespace pnsim::test
