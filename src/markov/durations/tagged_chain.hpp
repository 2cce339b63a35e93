// The chain of a tagged customer: the marking, and where in it that customer is, from its arrival until it leaves.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "markov/durations/absorption.hpp"
#include "markov/durations/influence.hpp"
#include "markov/numbering.hpp"

namespace pnsim::markov {

/// Builds the absorbing chain for one place or flow. Its exits are those of PhaseTypeLaw.
class TaggedChain {
public:
    /// Is thrown if the state would have to say more of the tokens than it does.
    struct Unclear {};

    TaggedChain(const CompiledNet& net, const MarkovNet& markov, Subject subject, std::map<PlaceId, Stage> stages);

    /// Tags each customer that the transition brings in when it fires in that marking, which it does at that rate.
    void add_arrivals(Way entrance, TransitionId transition, const Marking& before, double rate);
    /// Counts customers who arrive but are not followed.
    void add_unknown(Way entrance, double rate);

    /// Follows the customers until the open places hold `slack` tokens more than they do at any arrival. It may be
    /// called again with more slack. There is no chain if the budget does not suffice.
    [[nodiscard]] std::optional<AbsorbingChain> explore(Tokens slack, WorkBudget& budget);

private:
    /// Where the tagged customer is.
    struct Tag {
        PlaceId place = 0;
        /// The tokens that come before it in the place's order. Claimed ones do not count where claims are kept.
        Tokens ahead = 0;
        bool is_claimed = false;
    };
    /// One firing, with the markings around it.
    struct Firing {
        TransitionId transition = 0;
        const Marking& before;
        const Marking& after;
    };
    /// The tokens that a firing removes from a place, those that it adds, and those that it takes by its input arc.
    struct Change {
        Tokens removed = 0;
        Tokens added = 0;
        Tokens taken = 0;
    };
    using Outcomes = AbsorbingChain::Start;

    [[nodiscard]] Change change_of(const Firing& firing, PlaceId place) const;
    [[nodiscard]] Tokens clocks_of(TransitionId transition, const Marking& marking) const;
    void expand(const Marking& key, Outcomes& outcomes, bool& is_vanishing);
    void follow(const Firing& firing, Tag tag, double weight, Outcomes& outcomes);
    void leave(const Firing& firing, PlaceId place, Tokens rank, double weight, Outcomes& outcomes);
    void enter(const Firing& firing, PlaceId place, Tokens rank, double weight, Outcomes& outcomes);
    void settle(const Firing& firing, Tag tag, double weight, Outcomes& outcomes);
    [[nodiscard]] StateId number_of(const Marking& marking, const Tag& tag);

    const CompiledNet& net_;
    const MarkovNet& markov_;
    Subject subject_;
    std::map<PlaceId, Stage> stages_;
    std::vector<TransitionId> ways_out_;
    StateId exits_;
    Numbering states_;  ///< each is a marking with the three parts of a Tag after it
    Marking key_;
    std::vector<Outcomes> starts_;
    Tokens start_level_ = 0;
    std::vector<Outcomes> moves_;  ///< by state; empty until it is expanded
    std::vector<bool> vanishing_;  ///< by state
};

}  // namespace pnsim::markov
