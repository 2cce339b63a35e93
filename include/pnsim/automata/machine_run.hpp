#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "pnsim/model/machine.hpp"

namespace pnsim {

namespace automata {

/// Where a step leads and what it gives, whatever the kind of machine.
struct Effect {
    StateIndex next = no_state;
    OutputIndex output = no_output;

    auto operator<=>(const Effect&) const = default;
};

}  // namespace automata

/// Steps a machine from its start.
///
///     pnsim::MachineRun run(pnsim::load_machine("lamp.csv"));
///     std::cout << run.step("press");                  // by name
///     const pnsim::InputIndex press = run.input("press");
///     std::cout << run.name(run.step(press));          // one look-up in a table
///
/// A copy is a snapshot, and is cheap; copies may run on separate threads. A step throws Error, and changes nothing,
/// if the input is unknown, or has no move or several.
class MachineRun {
public:
    /// Throws Error if the machine has no start.
    explicit MachineRun(Machine machine);

    /// The output's name; empty for none. A machine with cubes takes a vector, such as "0110".
    std::string_view step(std::string_view input);

    /// Not for a machine with cubes.
    OutputIndex step(InputIndex input) {
        if (input >= inputs_) [[unlikely]]
            throw_error(input);
        const automata::Effect effect = effects_[std::size_t{state_} * inputs_ + input];
        if (effect.next >= states_) [[unlikely]]
            throw_error(input);
        state_ = effect.next;
        return effect.output;
    }

    /// Back to the start.
    void reset();

    [[nodiscard]] StateIndex state() const { return state_; }
    [[nodiscard]] const Machine& machine() const;

    /// Throws Error if there is none such.
    [[nodiscard]] InputIndex input(std::string_view name) const;
    [[nodiscard]] std::string_view name(StateIndex state) const;
    [[nodiscard]] std::string_view name(OutputIndex output) const;

private:
    struct Shared;

    [[noreturn]] void throw_error(InputIndex input) const;

    std::shared_ptr<const Shared> shared_;
    const automata::Effect* effects_ = nullptr;
    std::uint32_t states_ = 0;
    std::uint32_t inputs_ = 0;
    StateIndex state_ = no_state;
};

}  // namespace pnsim
