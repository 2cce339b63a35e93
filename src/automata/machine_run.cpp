// Runs a machine input by input, on its move table.
#include "pnsim/automata/machine_run.hpp"

#include <utility>

#include "automata/move_table.hpp"
#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim {

/// The constant data that all copies of a run share.
struct MachineRun::Shared {
    automata::MoveTable table;
    Machine machine;
};

MachineRun::MachineRun(Machine machine) : states_(machine.states.size()), state_(machine.start) {
    automata::require_start(machine);
    automata::MoveTable table = automata::move_table(machine);
    inputs_ = machine.input_bits == 0 ? table.letters : 0;
    shared_ = std::make_shared<const Shared>(Shared{std::move(table), std::move(machine)});
    effects_ = shared_->table.effects.data();
}

std::string_view MachineRun::step(std::string_view input) {
    const std::uint32_t bits = machine().input_bits;
    if (bits == 0) return name(step(this->input(input)));
    if (!is_vector(input, bits)) {
        throw Error(machine().position, "the input " + quote(input) + " is not " + std::to_string(bits) + " bits",
                    "Write each as 0 or 1");
    }
    automata::Effect effect{state_};
    for (const char bit : input) effect = shared_->table.row(effect.next)[bit == '1' ? 1 : 0];
    if (effect.next >= states_) automata::throw_bad_move(machine(), state_, input, effect.next);
    state_ = effect.next;
    return name(effect.output);
}

void MachineRun::reset() { state_ = machine().start; }

const Machine& MachineRun::machine() const { return shared_->machine; }

InputIndex MachineRun::input(std::string_view name) const {
    if (const InputIndex found{machine().inputs.find(name)}; found != no_input) return found;
    throw Error(machine().position, "the machine has no input " + quote(name),
                suggest_among(name, machine().inputs, "inputs"));
}

std::string_view MachineRun::name(StateIndex state) const { return machine().states[state]; }

std::string_view MachineRun::name(OutputIndex output) const { return shared_->table.outputs[output]; }

void MachineRun::throw_error(InputIndex input) const {
    if (input < inputs_)
        automata::throw_bad_move(machine(), state_, machine().inputs[input], shared_->table.row(state_)[input].next);
    throw Error(machine().position, "the machine has no input of number " + std::to_string(input),
                machine().input_bits > 0 ? "Step it by vectors of bits, or expand its cubes" : "Look it up by name");
}

}  // namespace pnsim
