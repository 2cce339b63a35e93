// The results of exploring a net's reachable markings: sizes, bounds, verdicts and their witnesses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// Why a search ended early. With `timing`, the state classes could not follow some of the net's timings.
enum class Cutoff : std::uint8_t { none, states, memory, interrupted, unbounded, timing };

/// How the markings are found: one by one, or as whole sets in decision diagrams.
enum class SearchMethod : std::uint8_t { automatic, explicit_search, symbolic };

/// Stands for "as many tokens as you like".
constexpr std::int64_t omega = -1;

/// Firings from the initial marking, and the marking that they lead to. They index Reachability::transitions and
/// Reachability::places.
struct Trace {
    std::vector<std::uint32_t> firings;
    std::vector<std::int64_t> marking;
    /// The numbers of the markings that it passes, from M0 to the last. It is empty if the search did not number them.
    std::vector<std::uint64_t> states;
    std::vector<double> times;  ///< in time, a moment at which each firing can happen

    bool operator==(const Trace&) const = default;
};

/// The answer to one yes-or-no question about a net.
struct Verdict {
    std::optional<bool> holds;  ///< nothing if that is not known
    /// A shortest trace to a marking that proves the answer, if a single marking can.
    std::optional<Trace> witness;
};

/// Murata's levels of liveness. His level 2 equals level 3 in a bounded net.
enum class Liveness : std::uint8_t { dead = 0, finitely_often = 1, for_ever = 3, live = 4 };

/// A proof of unboundedness. After `prefix`, `loop` can fire again and again, and each time it leaves more tokens in
/// the places that `grow` lists.
struct Pump {
    Trace prefix;
    std::vector<std::uint32_t> loop;
    std::vector<std::uint32_t> grow;
};

/// The part of a reachability or coverability graph to draw. State 0 is the start.
struct StateGraph {
    struct State {
        std::vector<std::int64_t> marking;  ///< may hold omega
        bool deadlock = false;
        bool vanishing = false;  ///< no time is spent in it
        bool on_path = false;
        bool has_more = false;              ///< successors that are not in the graph
        std::optional<double> probability;  ///< in the long run, if `add_rates` found it
        std::uint64_t number = 0;           ///< the state is called M0, M1 and so on
        bool is_final = false;
    };
    struct Edge {
        std::uint32_t from = 0;
        std::uint32_t to = 0;
        std::uint32_t transition = 0;
        bool on_path = false;
        /// The rate, if `add_rates` found it. An edge from a vanishing state has a probability instead.
        std::optional<double> rate;
    };

    std::vector<State> states;
    std::vector<Edge> edges;
    bool coverability = false;
    std::string path;  ///< what the marked path shows; empty if there is none
};

/// Everything that a search of the state space found.
struct Reachability {
    /// The standard behavioural properties of a net.
    struct Verdicts {
        Verdict safe;          ///< no place ever has two tokens
        Verdict conservative;  ///< the number of tokens never changes
        Verdict deadlock;
        Verdict quasi_live;  ///< every transition can fire
        Verdict live;        ///< every transition can always fire again
        Verdict reversible;  ///< the initial marking can always be reached again
        std::optional<std::vector<std::uint32_t>> dead_transitions;
        std::optional<std::uint32_t> lost_transition;  ///< it cannot fire after the witness of `live`
        Verdict home_state;  ///< some marking can be reached from every other; the witness leads to one
        std::vector<std::optional<Liveness>> liveness;  ///< for each transition of the model
    };
    /// Whether the net always ends as it should. It does if `completes`, `ends_cleanly` and `quasi_live` all hold.
    struct Soundness {
        std::string final_markings;  ///< what they are, in words
        Verdict sound;               ///< its witness is that of the condition that fails
        Verdict completes;           ///< a final marking can always be reached
        Verdict ends_cleanly;        ///< no reachable marking strictly covers a final one
    };
    /// A CTL formula and its answer. If `loop` has firings, they follow the witness for ever.
    struct Formula {
        std::string text;
        Verdict answer;
        std::vector<std::uint32_t> loop;
    };
    /// A condition on markings that the user gave, and its answer.
    struct Question {
        std::string text;
        Verdict answer;
    };
    /// The counts of a complete symbolic search, as decimal digits, since they may need far more than 64 bits.
    struct Digits {
        std::string states;
        std::string edges;
        std::string deadlocks;
        std::string tangible;
        std::string vanishing;
    };

    std::string name;
    /// The model's own nodes come first, then those that were added to expand transitions with firing=hold.
    std::vector<std::string> places;
    std::vector<std::string> transitions;

    Cutoff cutoff = Cutoff::none;
    SearchMethod method = SearchMethod::explicit_search;  ///< the one that gave the counts
    /// If it is present, it has the exact counts. The numbers below then stop at UINT64_MAX.
    std::optional<Digits> digits;
    std::uint64_t states = 0;
    std::uint64_t edges = 0;
    std::uint64_t deadlocks = 0;  ///< the dead markings that are not final
    /// The states in which an immediate transition is enabled, if the search is complete. The others are tangible.
    std::optional<std::uint64_t> vanishing;
    bool has_delays = false;
    bool in_time = false;  ///< the search respected the delays
    std::optional<std::uint64_t> state_classes;
    /// The most tokens in one of the model's places, and in all of them together, over the states that were seen.
    std::int64_t max_in_place = 0;
    long double max_per_marking = 0;

    std::optional<bool> bounded;
    /// For each place of the model: its most tokens, omega, or nothing if that is not known.
    std::vector<std::optional<std::int64_t>> bounds;
    std::optional<Pump> pump;
    std::optional<Verdicts> verdicts;
    std::optional<Question> find;
    std::optional<Question> assertion;
    std::optional<Soundness> soundness;  ///< if the net has final markings
    std::vector<Formula> formulas;
    /// In time, the answers for the net without its delays. The table shows them where those in time are unknown.
    std::shared_ptr<const Reachability> untimed;
    StateGraph graph;
    Notes notes;

    [[nodiscard]] bool is_complete() const { return cutoff == Cutoff::none; }
    /// The exact counts, whatever the method. Those of tangible and vanishing states are empty if they are not known.
    [[nodiscard]] Digits exact_counts() const {
        if (digits) return *digits;
        return {std::to_string(states), std::to_string(edges), std::to_string(deadlocks),
                vanishing ? std::to_string(states - *vanishing) : "", vanishing ? std::to_string(*vanishing) : ""};
    }
};

}  // namespace pnsim
