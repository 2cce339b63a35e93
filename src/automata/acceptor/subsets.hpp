// Sets of states: where they lead, the subset construction, and the limits that end an explosion.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "automata/acceptor/nfa.hpp"
#include "pnsim/automata/acceptors.hpp"

namespace pnsim::automata {

/// Counts what a construction or a search uses, and throws Error at a limit.
class Budget {
public:
    /// The cost of a look-up in a large hash table, in steps. Following an edge is one step.
    static constexpr std::uint64_t look_up = 10;

    /// `job` names it in messages, as in "the subset construction".
    Budget(const AcceptorLimits& limits, SourcePosition position, std::string job);

    /// Adds the steps. `states` and `bytes` are totals.
    void spend(std::uint64_t steps, std::uint64_t states, std::uint64_t bytes) {
        steps_ += steps;
        if (steps_ > most_steps_ || states > most_states_ || bytes > most_bytes_) throw_error(states, bytes);
    }
    [[nodiscard]] std::uint64_t steps() const { return steps_; }

private:
    [[noreturn]] void throw_error(std::uint64_t states, std::uint64_t bytes) const;

    std::uint64_t most_states_, most_bytes_, most_steps_;
    std::uint64_t steps_ = 0;
    SourcePosition position_;
    std::string job_;
};

/// The bytes that an acceptor of this size takes, first in its compact form and then as a Machine.
[[nodiscard]] inline std::uint64_t bytes_for(std::uint64_t states, std::uint64_t edges) {
    return 40 * states + (sizeof(Edge) + sizeof(Move)) * edges;
}

/// Sorts states into a bucket for each letter. Its time does not depend on the letters that do not occur.
class ByLetter {
public:
    explicit ByLetter(std::uint32_t letters) : buckets_(std::size_t{letters} + 1) {}

    void add(std::uint32_t letter, std::uint32_t state) {
        std::vector<std::uint32_t>& bucket = bucket_of(letter);
        if (bucket.empty()) letters_.push_back(letter);
        bucket.push_back(state);
    }

    /// Calls `visit(letter, states)` for each bucket in use, in the order of the letters, and empties them all.
    template <class Visit>
    void drain(const Visit& visit) {
        if (!std::ranges::is_sorted(letters_)) std::ranges::sort(letters_);
        for (const std::uint32_t letter : letters_) {
            visit(letter, bucket_of(letter));
            bucket_of(letter).clear();
        }
        letters_.clear();
    }

private:
    /// Adding 1 wraps empty_input round to 0.
    std::vector<std::uint32_t>& bucket_of(std::uint32_t letter) { return buckets_[letter + 1]; }

    std::vector<std::vector<std::uint32_t>> buckets_;
    std::vector<std::uint32_t> letters_;
};

/// Finds where sets of states lead. The sets that it gives are ε-closed and sorted.
class Successors {
public:
    explicit Successors(const Nfa& nfa)
        : nfa_(&nfa), has_empty_moves_(nfa.has_empty_moves()), marks_(nfa.size() / 64 + 1), targets_(nfa.letters) {}

    /// Replaces the states, which may repeat, by their ε-closure.
    void close(std::vector<std::uint32_t>& states);
    /// Sets `to` to the set that the letter leads to.
    void follow(Numbers from, std::uint32_t letter, std::vector<std::uint32_t>& to);

    /// Calls `visit(letter, set)` for each letter that leads to a set that is not empty. `from` is read before the
    /// first call.
    template <class Visit>
    void for_each(Numbers from, const Visit& visit) {
        if (from.size() == 1 && !has_empty_moves_) return for_each_of_one(nfa_->row(from[0]), visit);
        for (const std::uint32_t state : from) {
            for (const Edge edge : nfa_->row(state)) {
                if (edge.letter != empty_input) targets_.add(edge.letter, edge.to);
            }
            steps_ += 1 + nfa_->row(state).size();
        }
        targets_.drain([&](std::uint32_t letter, std::vector<std::uint32_t>& states) {
            close(states);
            visit(letter, Numbers(states));
        });
    }

    /// The steps since the last call.
    std::uint64_t take_steps() { return std::exchange(steps_, 0); }

private:
    /// The edges of one state are in order already.
    template <class Visit>
    void for_each_of_one(std::span<const Edge> row, const Visit& visit) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            one_set_.push_back(row[i].to);
            if (i + 1 < row.size() && row[i + 1].letter == row[i].letter) continue;
            visit(row[i].letter, Numbers(one_set_));
            one_set_.clear();
        }
        steps_ += row.size();
    }

    const Nfa* nfa_;
    bool has_empty_moves_;
    std::vector<std::uint64_t> marks_;  ///< a bit for each state; all clear between calls
    ByLetter targets_;
    std::vector<std::uint32_t> one_set_;
    std::uint64_t steps_ = 0;
};

/// The result of the subset construction. Its states are in breadth-first order.
struct Subsets {
    Nfa dfa;
    Sequences sets;
    bool are_bits = false;  ///< each set is a bit for each state, and not a list

    [[nodiscard]] std::vector<std::uint32_t> members(std::uint32_t state) const;
};

/// The acceptor must have a start.
[[nodiscard]] Subsets subset_construction(const Nfa& nfa, const AcceptorLimits& limits, const SourcePosition& position);

/// The least DFA without a dead state. For the empty language it has only its start.
[[nodiscard]] Nfa least_dfa(Nfa nfa, const AcceptorLimits& limits, const SourcePosition& position);

}  // namespace pnsim::automata
