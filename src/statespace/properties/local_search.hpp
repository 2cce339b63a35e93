// Checks a formula on the fly: it searches depth first from the initial marking, and only as far as the answer needs.
#pragma once

#include <map>
#include <optional>

#include "pnsim/analysis/reach.hpp"
#include "statespace/explicit/state_set.hpp"
#include "statespace/explicit/successor_generator.hpp"
#include "statespace/properties/causality.hpp"
#include "statespace/properties/stubborn_set.hpp"

namespace pnsim::statespace::properties {

class LocalSearch {
public:
    /// `plain` is the same net, or null. The limits must give the bytes. All must outlive the search.
    LocalSearch(const CoreNet& net, const PlainNet* plain, const FormulaTable& table, Effort& effort,
                SearchLimits limits);

    /// The formula's value in the initial marking, if that many steps find it. Each call starts anew, and makes other
    /// choices.
    [[nodiscard]] std::optional<bool> check(Literal formula, std::uint64_t steps);

private:
    /// What is known of a temporal formula in one state. A state that a search has entered and not yet closed has
    /// `entered` plus its position among such states.
    enum Mark : std::uint32_t { untouched, fails, holds, undecided, entered };
    class UntilSearch;

    [[nodiscard]] Mark evaluate(Literal formula, StateId state, std::uint64_t steps);
    [[nodiscard]] Mark conjunction(const FormulaNode& node, StateId state, std::uint64_t steps);
    [[nodiscard]] Mark next(Literal goal, StateId state, std::uint64_t steps);
    /// The steps that a search with so many steps gives to each formula inside it.
    [[nodiscard]] std::uint64_t inner_share(std::uint64_t steps) const;
    [[nodiscard]] std::optional<bool> lasting_value(Literal formula, StateId state);

    /// Makes `successors_` those of the state.
    void expand(StateId state);
    /// The number of one of those. It is none if that is new and there is no room, or if it is new and `add` is false.
    StateId successor(std::size_t index, bool add = true);
    StateId store(const Word* key);
    const Marking& marking_of(StateId state);

    const CoreNet& net_;
    const PlainNet* plain_;
    const FormulaTable& table_;
    Effort& effort_;
    SearchLimits limits_;
    ThreadPool pool_{1};
    SuccessorGenerator generator_;
    std::optional<StubbornSet> stubborn_;
    std::optional<Outlook> outlook_;
    std::uint64_t steps_to_expand_ = 0;

    // These belong to one call of `check`.
    std::optional<StateSet> states_;
    std::size_t most_states_ = 0;
    std::map<std::uint32_t, std::vector<Mark>> marks_;  ///< by node, and then by state
    std::vector<std::uint32_t> ranks_;                  ///< of the transitions
    std::uint64_t divisor_ = 1;
    Successors successors_;
    StateId expanded_ = none;
    Marking marking_;
};

}  // namespace pnsim::statespace::properties
