// What an incompletely specified machine asks for, as rules on inputs or cubes.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/machine.hpp"

namespace pnsim::automata {

/// A move that specifies a next state, an output or both. Its texts belong to the machine.
struct Rule {
    std::string_view input;  ///< a name or a cube
    StateIndex next = no_state;
    std::string_view output;  ///< empty if it is free
    bool is_wanted = true;    ///< false for the rules of a machine that is checked against the others

    bool operator==(const Rule&) const = default;
};

/// Reads the moves and the outputs of a machine as demands.
class Specification {
public:
    /// Throws Error unless the machine has outputs and a start, and is deterministic where the start reaches.
    explicit Specification(const Machine& machine);

    [[nodiscard]] const Machine& machine() const { return machine_; }
    [[nodiscard]] std::vector<Rule> rules_of(StateIndex state) const;
    /// The output of a Moore machine's state. It is empty if it is free, and for any other kind.
    [[nodiscard]] std::string_view own_output(StateIndex state) const;
    /// Whether every state that the start reaches has all its moves and outputs.
    [[nodiscard]] bool is_complete() const { return is_complete_; }

    /// Whether one output can do for both.
    [[nodiscard]] bool agree(std::string_view one, std::string_view other) const;
    /// Adds what `more` specifies to `output`. The two must agree.
    void merge(std::string& output, std::string_view more) const;
    /// Whether `given` is all that `wanted`, an output of this machine, specifies.
    [[nodiscard]] bool fulfils(std::string_view given, std::string_view wanted) const;

private:
    const Machine& machine_;
    bool has_output_bits_ = true;  ///< all outputs are cubes of one length, in which each - is free
    bool is_complete_ = true;
};

/// A name or a cube, with rules that apply to all of it. Any other rule applies to none of it, or repeats one of these.
using VisitPiece = std::function<void(std::string_view input, std::span<const Rule> rules)>;

/// Cuts the inputs that the rules name into pieces that do not overlap. `bits` is 0 if the inputs are names. Throws
/// Error if the cubes come apart into too many.
void for_each_piece(std::vector<Rule> rules, std::uint32_t bits, const SourcePosition& position,
                    const VisitPiece& visit);

/// Whether two cubes of one length have a vector in common.
[[nodiscard]] bool overlap(std::string_view one, std::string_view other);
/// The vector of the cube that has a 0 for each -.
[[nodiscard]] std::string first_vector(std::string_view cube);

}  // namespace pnsim::automata
