// Implements MachineBuilder, which builds a machine from named states and moves.

#include <utility>

#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

std::string said(const Machine& machine, OutputIndex output) {
    return output == no_output ? "nothing" : quote(machine.outputs[output]);
}

}  // namespace

MachineBuilder::MachineBuilder(MachineKind kind) : machine_{.kind = kind, .start = StateIndex{0}} {}

StateIndex MachineBuilder::state_called(std::string_view name) {
    if (trimmed(name).empty()) throw Error(position_, "a state has no name", "Give it one");
    return StateIndex{machine_.states.add(trimmed(name))};
}

MachineBuilder& MachineBuilder::state(std::string_view name, std::string_view output) {
    const StateIndex state = state_called(name);
    const OutputIndex own = add_output(machine_.outputs, trimmed(output));
    if (own == no_output) return *this;
    if (machine_.kind != MachineKind::moore) {
        throw Error(position_, "the state " + quote(name) + " has an output, but this is not a Moore machine",
                    "Give the outputs to the moves, or change the kind");
    }
    machine_.output.resize(machine_.states.size(), no_output);
    if (const OutputIndex old = std::exchange(machine_.output[state], own); old != no_output && old != own) {
        throw Error(position_,
                    "the state " + quote(name) + " has two outputs, " + said(machine_, old) + " and " + quote(output),
                    "Keep one, or make the machine a Mealy machine");
    }
    return *this;
}

InputIndex MachineBuilder::input_called(std::string_view name) {
    // An acceptor often reads text, in which a blank is an input like any other.
    if (!machine_.is_acceptor()) name = trimmed(name);
    if (name.empty()) throw Error(position_, "an input has no name", "Give it one");
    return InputIndex{machine_.inputs.add(name)};
}

MachineBuilder& MachineBuilder::input(std::string_view name) {
    input_called(name);
    return *this;
}

MachineBuilder& MachineBuilder::move(std::string_view from, std::string_view input, std::string_view to,
                                     std::string_view output) {
    if (machine_.is_acceptor() && !output.empty())
        throw Error(position_, "a move of an acceptor has the output " + quote(output),
                    "Remove it, or change the kind");
    moves_.push_back(
        {state_called(from), input_called(input), state_called(to), add_output(machine_.outputs, trimmed(output))});
    lines_.push_back(position_.line);
    return machine_.kind == MachineKind::moore ? state(to, output) : *this;
}

MachineBuilder& MachineBuilder::start(std::string_view name) {
    starts_ = {state_called(name)};
    return *this;
}

void MachineBuilder::require_acceptor(const std::string& what) const {
    if (!machine_.is_acceptor()) throw Error(position_, "only an acceptor has " + what, "Change the kind");
}

MachineBuilder& MachineBuilder::add_start(std::string_view name) {
    require_acceptor("several starts");
    starts_.push_back(state_called(name));
    return *this;
}

MachineBuilder& MachineBuilder::accept(std::string_view name) {
    require_acceptor("accepting states");
    const StateIndex state = state_called(name);
    machine_.accepting.resize(machine_.states.size());
    machine_.accepting[state] = true;
    return *this;
}

MachineBuilder& MachineBuilder::empty_move(std::string_view from, std::string_view to) {
    require_acceptor("empty moves");
    moves_.push_back({state_called(from), empty_input, state_called(to)});
    lines_.push_back(position_.line);
    return *this;
}

MachineBuilder& MachineBuilder::input_bits(std::uint32_t bits) {
    machine_.input_bits = bits;
    return *this;
}

MachineBuilder& MachineBuilder::at(SourcePosition position) {
    position_ = std::move(position);
    return *this;
}

Machine MachineBuilder::build() const {
    Machine machine = machine_;
    machine.position = position_.at_line(0);
    if (!starts_.empty()) set_starts(machine, starts_);
    set_moves(machine, moves_);
    check(machine);
    for (std::size_t i = 0; i < moves_.size() && machine.kind == MachineKind::second_kind; ++i) {
        const Move& move = moves_[i];
        const OutputIndex last = machine.output[machine.cell(move.to, move.input)];
        if (last == move.output) continue;
        throw Error(position_.at_line(lines_[i]),
                    "entering " + quote(machine.states[move.to]) + " on " + quote(machine.inputs[move.input]) +
                        " gives both " + said(machine, move.output) + " and " + said(machine, last) +
                        ", which a machine of the second kind cannot",
                    "Keep one, or make the machine a Mealy machine");
    }
    return machine;
}

}  // namespace pnsim
