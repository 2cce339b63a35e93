// Operations on acceptors: NFAs, with or without empty moves, and DFAs. docs/guides/acceptors.md describes them.
// `describe`, `minimize` and `compare` are in operations.hpp, and `from_regex` is in formats/machine.hpp.
//
// Each throws Error for a machine with outputs, for an acceptor without a start, and at a limit.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/machine.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim {

/// Where a construction or a search that explodes gives up, with an Error whose code is limit_reached.
struct AcceptorLimits {
    /// The most subsets or pairs of states. Memory and work are limited too, to 1.2 GB and 2 billion steps, and these
    /// limits grow in proportion if this one is raised.
    std::uint64_t most_states = 10'000'000;
};

struct DeterminizeOptions {
    bool steps = false;  ///< keep the steps; refused if they hold more than a million states in all
    AcceptorLimits limits;
};

struct Determinized {
    Machine machine;
    SubsetSteps steps;  ///< empty unless they were asked for
};

/// The subset construction, on ε-closed sets. The empty set gets no state. A state is named by its set, as in {p,q},
/// unless all the sets together have over a million members.
[[nodiscard]] Determinized determinize(const Machine& acceptor, const DeterminizeOptions& options = {});

/// Whether `first` accepts every word that `second` does, or else a shortest word that only `second` accepts.
[[nodiscard]] Comparison includes(const Machine& first, const Machine& second, const AcceptorLimits& limits = {});

/// The acceptor over exactly these inputs. The moves on any other input are dropped, with a note.
[[nodiscard]] Machine with_inputs(const Machine& acceptor, const std::vector<std::string>& inputs);

/// A complete deterministic acceptor of the other words over the same inputs.
[[nodiscard]] Machine complement(const Machine& acceptor, const AcceptorLimits& limits = {});

// The results of the next five may be nondeterministic. They have the inputs of all their operands.

/// The reachable part of the product.
[[nodiscard]] Machine intersect(const Machine& first, const Machine& second, const AcceptorLimits& limits = {});
[[nodiscard]] Machine unite(const Machine& first, const Machine& second);
[[nodiscard]] Machine concatenate(const Machine& first, const Machine& second);
/// Any number of its words in a row, or none.
[[nodiscard]] Machine star(const Machine& acceptor);
/// Its words, read backwards.
[[nodiscard]] Machine reverse(const Machine& acceptor);

/// A pattern that `from_regex` reads back, by state elimination. Throws Error for an input of several characters, and
/// if the pattern would be longer than 5 million characters.
[[nodiscard]] std::string to_regex(const Machine& acceptor);

/// Follows the set of states that an acceptor can be in.
///
///     pnsim::AcceptorRun run(pnsim::from_regex("(a|b)*abb"));
///     for (const char* input : {"a", "b", "b"}) run.step(input);
///     std::cout << run.accepts();
///
/// A copy is a snapshot, and shares the moves; copies may run on separate threads.
class AcceptorRun {
public:
    explicit AcceptorRun(Machine acceptor);
    AcceptorRun(const AcceptorRun& other);
    AcceptorRun(AcceptorRun&& other) noexcept;
    AcceptorRun& operator=(const AcceptorRun& other);
    AcceptorRun& operator=(AcceptorRun&& other) noexcept;
    ~AcceptorRun();

    /// An input that the acceptor does not know leads to the empty set.
    void step(std::string_view input);
    /// Back to the starts.
    void reset();

    /// The present set, which is ε-closed, as sorted indices into Machine::states.
    [[nodiscard]] std::span<const std::uint32_t> states() const;
    /// Whether it accepts the word so far.
    [[nodiscard]] bool accepts() const;
    [[nodiscard]] const Machine& machine() const;

private:
    struct Parts;

    std::unique_ptr<Parts> parts_;
};

}  // namespace pnsim
