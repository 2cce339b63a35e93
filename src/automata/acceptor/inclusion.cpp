// Decides inclusion and equivalence of languages, with a shortest counterexample, without determinising in full.
//
// Bisimilar states of the two acceptors are merged first, which alone settles copies and equal DFAs. Then two searches
// take turns, because each is exponentially faster than the other on some acceptors. Both go breadth first, and skip a
// pair only for pairs that are no deeper, so the first word that either finds is a shortest.
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "automata/acceptor/operations.hpp"
#include "automata/acceptor/subsets.hpp"
#include "support/disjoint_sets.hpp"

namespace pnsim::automata {
namespace {

using StateSet = std::vector<std::uint32_t>;
using Letters = std::vector<std::uint32_t>;

/// How a search came to a pair.
struct Origin {
    static constexpr std::uint32_t none = UINT32_MAX;

    std::uint32_t parent = none;
    std::uint32_t letter = 0;
};

/// What the two searches share: a queue of pairs, and the way back from each to a start.
class PairSearch {
public:
    PairSearch(const Nfa& nfa, Budget budget) : nfa_(nfa), successors_(nfa), budget_(std::move(budget)) {}

    [[nodiscard]] bool is_done() const { return counterexample_ || next_ == origins_.size(); }
    [[nodiscard]] std::uint64_t steps() const { return budget_.steps(); }
    [[nodiscard]] const std::optional<Letters>& counterexample() const { return counterexample_; }

protected:
    void refute(Origin origin) {
        if (counterexample_) return;
        Letters& word = counterexample_.emplace();
        for (; origin.parent != Origin::none; origin = origins_[origin.parent]) word.push_back(origin.letter);
        std::ranges::reverse(word);
    }

    void spend(std::uint64_t steps) {
        budget_.spend(steps + successors_.take_steps(), origins_.size(),
                      sizeof(std::uint32_t) * sets_.items().size() + 40 * (origins_.size() + sets_.size()));
    }

    const Nfa& nfa_;
    Successors successors_;
    Sequences sets_;
    std::vector<Origin> origins_;  ///< one for each pair in the queue
    std::uint32_t next_ = 0;

private:
    Budget budget_;
    std::optional<Letters> counterexample_;
};

/// Antichains (De Wulf, Doyen, Henzinger and Raskin, 2006). A pair of a state and a set asks whether the set accepts
/// all that the state does. It is needless if the same state is known with a subset.
class Antichains : public PairSearch {
public:
    Antichains(const Nfa& nfa, Budget budget) : PairSearch(nfa, std::move(budget)), smallest_(nfa.size()) {}

    /// Asks whether the closed set `larger` accepts all that the states of `smaller` do.
    void require(const StateSet& larger, const StateSet& smaller) {
        for (const std::uint32_t state : smaller) add(state, larger, {}, 0);
    }

    void step() {
        const std::uint32_t number = next_++;
        if (pairs_[number].is_needless) return;
        const std::uint32_t set = keys_[number][1];
        const std::uint32_t depth = pairs_[number].depth + 1;
        std::uint32_t letter = empty_input;
        for (const Edge edge : nfa_.row(keys_[number][0])) {
            if (edge.letter == empty_input) break;
            if (std::exchange(letter, edge.letter) != edge.letter) successors_.follow(sets_[set], letter, targets_);
            add(edge.to, targets_, {number, letter}, depth);
        }
    }

private:
    struct Pair {
        std::uint32_t depth = 0;
        bool is_needless = false;
    };

    /// Comparing with every known set would take quadratic time where few are subsets of others, as in a DFA. Sets
    /// that find no room are still recognised when they come again.
    static constexpr std::size_t most_compared = 2048;
    static constexpr std::size_t most_compared_for_one_state = 16;

    /// Adds the pair, and those of the states that empty moves lead to.
    void add(std::uint32_t state, Numbers set, Origin origin, std::uint32_t depth) {
        for (open_ = {state}; !open_.empty();) {
            const std::uint32_t z = open_.back();
            open_.pop_back();
            const bool is_new = add_one(z, set, origin, depth);
            spend(std::exchange(steps_, 0) + Budget::look_up);
            if (!is_new) continue;
            if (nfa_.accepting[z] != 0 && !nfa_.accepts_any(set)) return refute(origin);
            for (const Edge edge : nfa_.row(z, empty_input)) open_.push_back(edge.to);
        }
    }

    bool add_one(std::uint32_t state, Numbers set, Origin origin, std::uint32_t depth) {
        if (std::ranges::binary_search(set, state)) return false;
        std::vector<std::uint32_t>& known = smallest_[state];
        if (std::ranges::any_of(known, [&](std::uint32_t pair) { return is_subset(set_of(pair), set); })) return false;
        const std::uint32_t number = keys_.number(std::array{state, sets_.number(set)});
        steps_ += set.size() + 2 * Budget::look_up;
        if (number < pairs_.size()) return false;
        pairs_.push_back({depth});
        origins_.push_back(origin);
        // A pair that is less deep must still be followed, or a longer word might be found in place of its own.
        std::erase_if(known, [&](std::uint32_t pair) {
            if (!is_subset(set, set_of(pair))) return false;
            pairs_[pair].is_needless = pairs_[pair].depth == depth;
            return true;
        });
        if (known.size() < (set.size() == 1 ? most_compared_for_one_state : most_compared)) known.push_back(number);
        return true;
    }

    [[nodiscard]] Numbers set_of(std::uint32_t pair) const { return sets_[keys_[pair][1]]; }

    bool is_subset(Numbers part, Numbers whole) {
        std::size_t i = 0;
        std::size_t k = 0;
        while (i < part.size() && part.size() - i <= whole.size() - k && whole[k] <= part[i])
            i += whole[k++] == part[i] ? 1 : 0;
        steps_ += 2 + k / 2;
        return i == part.size();
    }

    Sequences keys_{2};  ///< the state and the number of the set, for each pair
    std::vector<Pair> pairs_;
    std::vector<std::vector<std::uint32_t>> smallest_;  ///< for each state, its pairs with minimal sets
    StateSet targets_, open_;
    std::uint64_t steps_ = 0;
};

/// Hopcroft and Karp's method (1971), on subsets that are made as they are met. A pair of sets asks whether they accept
/// the same words. It is needless if a chain of known pairs joins the two.
class PairsOfSets : public PairSearch {
public:
    PairsOfSets(const Nfa& nfa, Budget budget, const StateSet& one, const StateSet& other)
        : PairSearch(nfa, std::move(budget)) {
        sets_.number({});
        const std::uint32_t first = sets_.number(one);
        add({first, sets_.number(other)}, {});
    }

    void step() {
        const std::uint32_t number = next_++;
        for (std::size_t side = 0; side < 2; ++side) {
            moves_[side].clear();
            successors_.for_each(sets_[pairs_[number][side]], [&](std::uint32_t letter, Numbers set) {
                moves_[side].push_back({letter, sets_.number(set)});
                spend(set.size() + 2 * Budget::look_up);
            });
            moves_[side].push_back({empty_input, empty_set});
        }
        for (auto one = moves_[0].begin(), other = moves_[1].begin();;) {
            const std::uint32_t letter = std::min(one->letter, other->letter);
            if (letter == empty_input) return;
            add({one->letter == letter ? (one++)->to : empty_set, other->letter == letter ? (other++)->to : empty_set},
                {number, letter});
        }
    }

private:
    static constexpr std::uint32_t empty_set = 0;

    void add(std::array<std::uint32_t, 2> pair, Origin origin) {
        alike_.grow_to(sets_.size());
        if (!alike_.unite(pair[0], pair[1])) return;
        if (nfa_.accepts_any(sets_[pair[0]]) != nfa_.accepts_any(sets_[pair[1]])) return refute(origin);
        pairs_.push_back(pair);
        origins_.push_back(origin);
    }

    std::vector<std::array<std::uint32_t, 2>> pairs_;
    DisjointSets alike_{0};
    std::array<std::vector<Edge>, 2> moves_;
};

/// Gives the turn to the search that has had less time. If one reaches a limit, the other goes on alone.
std::optional<Letters> race(Antichains& antichains, PairsOfSets& pairs) {
    const auto finish = [](auto& search) {
        while (!search.is_done()) search.step();
        return search.counterexample();
    };
    while (!antichains.is_done() && !pairs.is_done()) {
        const bool is_turn_of_antichains = antichains.steps() <= 2 * pairs.steps();
        try {
            is_turn_of_antichains ? antichains.step() : pairs.step();
        } catch (const Error&) {
            return is_turn_of_antichains ? finish(pairs) : finish(antichains);
        }
    }
    return antichains.is_done() ? antichains.counterexample() : pairs.counterexample();
}

Comparison compare_by(Comparison::Relation relation, const Machine& first, const Machine& second,
                      const AcceptorLimits& limits) {
    Symbols inputs;
    Nfa nfa = side_by_side(first, second, inputs);
    const Flags kept = live(nfa);
    nfa = restricted(std::move(nfa), kept);
    const Partition bisimilar = equivalent_states(nfa);
    std::array<StateSet, 2> starts;
    for (const std::uint32_t z : nfa.starts) starts[z < first.states.size() ? 0 : 1].push_back(bisimilar.class_of[z]);
    nfa = quotient(nfa, bisimilar);
    Successors successors(nfa);
    StateSet both = nfa.starts;
    for (StateSet* set : {starts.data(), &starts[1], &both}) successors.close(*set);

    const Budget budget(limits, first.position, "the comparison");
    const bool is_inclusion = relation == Comparison::Relation::includes;
    Antichains antichains(nfa, budget);
    antichains.require(starts[0], starts[1]);
    if (!is_inclusion) antichains.require(starts[1], starts[0]);
    // The first language includes the second if it equals their union.
    PairsOfSets pairs(nfa, budget, starts[0], is_inclusion ? both : starts[1]);
    const std::optional<Letters> word = race(antichains, pairs);
    Comparison found{.relation = relation, .fails_on_empty_word = word && word->empty()};
    if (!word) return found;
    for (const std::uint32_t letter : *word) {
        found.word.emplace_back(inputs[letter]);
        successors.follow(starts[0], letter, both);
        starts[0].swap(both);
    }
    found.first_accepts = nfa.accepts_any(starts[0]);
    return found;
}

}  // namespace

Comparison compare_languages(const Machine& first, const Machine& second, const AcceptorLimits& limits) {
    return compare_by(Comparison::Relation::same_language, first, second, limits);
}

}  // namespace pnsim::automata

pnsim::Comparison pnsim::includes(const Machine& first, const Machine& second, const AcceptorLimits& limits) {
    return automata::compare_by(Comparison::Relation::includes, first, second, limits);
}
