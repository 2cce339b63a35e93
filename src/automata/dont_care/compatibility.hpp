// Which states of an incompletely specified machine can share a state of a smaller one.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include "automata/dont_care/specification.hpp"

namespace pnsim::automata {

/// Sorted sets of states. Here a state is a number among the reachable ones, and the start is 0.
using Class = std::vector<std::uint32_t>;
using Classes = std::vector<Class>;

/// When a search has to end.
struct Deadline {
    std::chrono::steady_clock::time_point time;
    std::stop_token stop;

    [[nodiscard]] bool has_passed() const { return stop.stop_requested() || std::chrono::steady_clock::now() >= time; }
};

/// Two states are compatible if no word gives outputs from them that disagree (Paull and Unger, 1959).
class Compatibility {
public:
    /// `states` are the reachable ones, the start first. Throws Error if they are too many.
    Compatibility(const Specification& specification, std::span<const std::uint32_t> states);

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(rules_.size()); }
    [[nodiscard]] bool are_compatible(std::uint32_t one, std::uint32_t other) const {
        return !differ_[std::size_t{one} * size() + other];
    }
    [[nodiscard]] const std::vector<Rule>& rules_of(std::uint32_t state) const { return rules_[state]; }
    /// The next state for an input, which is a name or a vector; no_state if it is free.
    [[nodiscard]] StateIndex next(std::uint32_t state, std::string_view input) const;
    /// Cuts the inputs into pieces on which each member of the class does one thing.
    void for_each_piece_of(const Class& members, const VisitPiece& visit) const;
    /// An input of the piece: the name itself, or a vector of the cube.
    [[nodiscard]] std::string example_of(std::string_view piece) const;

    /// A large set of states of which no two are compatible. Each needs a class of its own.
    [[nodiscard]] Class incompatible_states() const;
    /// A closed cover whose classes do not overlap, by merging states greedily. It need not be the smallest.
    [[nodiscard]] Classes merge_greedily(const Deadline& deadline) const;

private:
    /// A rule, with the first 64 bits of its cube or the number of its input, so that most tests take one step.
    struct Link {
        std::uint64_t fixed = 0, values = 0;
        std::uint32_t from = 0;
        const Rule* rule = nullptr;
    };
    using Pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

    [[nodiscard]] Link link_of(std::uint32_t from, const Rule& rule) const;
    /// Calls `visit` with each two links, one from each list, that have an input in common.
    template <class Visit>
    void for_each_overlap(const std::vector<Link>& ones, const std::vector<Link>& others, const Visit& visit) const;
    void find_incompatible_pairs(std::span<const std::uint32_t> states);
    /// Adds the pairs that must go together if the two classes do. Returns false if two members are incompatible.
    bool add_implied_pairs(const Class& one, const Class& other, Pairs& pairs) const;

    const Specification& specification_;
    std::uint32_t bits_;
    std::vector<std::vector<Rule>> rules_;
    std::vector<std::vector<Link>> leaving_;
    std::vector<bool> differ_;
};

/// Finds a class that holds all the next states of some rules.
class ClassFinder {
public:
    ClassFinder(const Classes& classes, std::uint32_t states);

    /// The first class that has the state. There must be one.
    [[nodiscard]] std::uint32_t class_of(std::uint32_t state) const { return containing_[state].front(); }
    /// Nothing if no class holds them all. If no rule has a next state, it is `otherwise`.
    [[nodiscard]] std::optional<std::uint32_t> successor(std::span<const Rule> rules, std::uint32_t otherwise) const;

private:
    const Classes& classes_;
    Classes containing_;  ///< for each state, the numbers of its classes
};

/// The answer to whether a closed cover of some size exists.
struct CoverAnswer {
    std::optional<Classes> cover;
    bool is_impossible = false;  ///< If this is false and there is no cover, the search was cut short.
};

/// Asks a SAT solver for a closed cover with at most `count` classes. No two of `apart` are compatible.
[[nodiscard]] CoverAnswer find_closed_cover(const Compatibility& states, const Class& apart, std::uint32_t count,
                                            const Deadline& deadline);

}  // namespace pnsim::automata
