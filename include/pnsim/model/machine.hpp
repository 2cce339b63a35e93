// Finite automata. docs/guides/automata.md says what those with output mean, and docs/guides/acceptors.md what
// acceptors do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/error.hpp"
#include "pnsim/model/symbols.hpp"

namespace pnsim {

/// A step from z to z' on the input x gives λ(z, x), λ(z', x) or λ(z'). An acceptor gives nothing, and accepts or
/// rejects a whole word.
enum class MachineKind : std::uint8_t { mealy, second_kind, moore, acceptor };

/// "mealy", "second-kind", "moore" or "acceptor".
[[nodiscard]] std::string_view name_of(MachineKind kind);

// Indices into Machine::states, inputs and outputs. They are distinct types, so that they cannot be mixed up.
enum StateIndex : std::uint32_t { no_state = Symbols::absent };
enum InputIndex : std::uint32_t { no_input = Symbols::absent };
enum OutputIndex : std::uint32_t { no_output = Symbols::absent };

/// The input of an acceptor's empty move, ε. It is not among Machine::inputs, and sorts after them all.
inline constexpr InputIndex empty_input = no_input;

/// One transition of a machine.
struct Move {
    StateIndex from = no_state;
    InputIndex input = no_input;
    StateIndex to = no_state;
    OutputIndex output = no_output;  ///< what the step gives, whatever the machine's kind

    auto operator<=>(const Move&) const = default;
};

/// A finite-state machine. Make one with MachineBuilder or load_machine, and step it with MachineRun.
struct Machine {
    /// The limit on states times inputs.
    static constexpr std::size_t most_cells = 100'000'000;

    MachineKind kind = MachineKind::mealy;
    Symbols states;
    Symbols inputs;
    Symbols outputs;
    StateIndex start = no_state;
    std::vector<StateIndex> next;     ///< δ, by `cell`; no_state where there is no move
    std::vector<OutputIndex> output;  ///< λ, by `cell`, or by state for a Moore machine; no_output means none
    std::vector<Move> rivals;         ///< the other moves of nondeterministic cells, sorted
    /// Unless it is 0, the machine reads vectors of this many bits, and each of `inputs` is a cube such as 1-0.
    std::uint32_t input_bits = 0;
    /// Few states share a cube, so a machine with cubes may list all its moves here, sorted. `next` and `rivals` are
    /// then empty, and so is `output` unless it is a Moore machine's. An acceptor always lists its moves.
    std::vector<Move> rows;
    std::vector<bool> accepting;           ///< of an acceptor, by state
    std::vector<StateIndex> other_starts;  ///< of an acceptor that has more than `start`

    std::string name;
    SourcePosition position;
    std::string dialect;  ///< the form of its file
    Notes notes;          ///< what its reader, or the operation that made it, assumed or ignored

    [[nodiscard]] std::size_t cell(std::uint32_t state, std::uint32_t input) const {
        return std::size_t{state} * inputs.size() + input;
    }

    /// Whether its moves are in `rows`.
    [[nodiscard]] bool is_listed() const { return is_acceptor() || (input_bits > 0 && next.empty()); }
    [[nodiscard]] bool is_acceptor() const { return kind == MachineKind::acceptor; }
    /// `start` and `other_starts`; none if there is no start.
    [[nodiscard]] std::vector<StateIndex> starts() const;

    /// The move from that state on that input. If there are several, it is the first.
    [[nodiscard]] Move move(StateIndex from, InputIndex input) const {
        if (is_listed()) return first_row(from, input);
        const StateIndex to = next[cell(from, input)];
        if (kind == MachineKind::mealy) return {from, input, to, output[cell(from, input)]};
        if (to == no_state) return {from, input};
        return {from, input, to, output[kind == MachineKind::moore ? std::size_t{to} : cell(to, input)]};
    }

    /// All moves from the state, with those of `rivals` last. A Mealy move may have an output and no next state.
    [[nodiscard]] std::vector<Move> moves_from(StateIndex state) const;

private:
    [[nodiscard]] Move first_row(StateIndex from, InputIndex input) const;
};

/// Throws Error if the matrices do not fit the states, inputs and outputs. Every operation checks this.
void check(const Machine& machine);

/// Builds a machine by names. States and inputs come into being when they are first named.
///
///     const pnsim::Machine lamp = pnsim::MachineBuilder()
///                                     .move("off", "press", "on", "light")
///                                     .move("on", "press", "off", "dark")
///                                     .build();
///
/// Each call throws Error for an empty name, or for what contradicts an earlier one.
class MachineBuilder {
public:
    explicit MachineBuilder(MachineKind kind = MachineKind::mealy);

    /// Adds a state. Only in a Moore machine may it have an output.
    MachineBuilder& state(std::string_view name, std::string_view output = {});
    MachineBuilder& input(std::string_view name);
    /// `output` is what the step gives; empty for nothing. In a Moore machine, it is or becomes that of `to`.
    MachineBuilder& move(std::string_view from, std::string_view input, std::string_view to,
                         std::string_view output = {});
    /// Sets the start state. The default is the first state.
    MachineBuilder& start(std::string_view name);
    /// Only for an acceptor: adds a start state to those that were set, an accepting state, or a move on ε.
    MachineBuilder& add_start(std::string_view name);
    MachineBuilder& accept(std::string_view name);
    MachineBuilder& empty_move(std::string_view from, std::string_view to);
    /// Makes the inputs cubes of that many bits; 0 makes them names.
    MachineBuilder& input_bits(std::uint32_t bits);
    /// Sets the source position that the errors of the following calls will name.
    MachineBuilder& at(SourcePosition position);

    [[nodiscard]] Machine build() const;

private:
    StateIndex state_called(std::string_view name);
    InputIndex input_called(std::string_view name);
    void require_acceptor(const std::string& what) const;

    Machine machine_;
    std::vector<Move> moves_;
    std::vector<StateIndex> starts_;
    std::vector<int> lines_;  ///< the source line of each move
    SourcePosition position_;
};

}  // namespace pnsim
