// An until is decided by Gabow's search for strong components. Once it meets the goal, or a cycle or a dead marking
// where those suffice, every state that is not closed has a path there too. A component that closes has none.
//
// A formula inside another gets only a share of the steps, and counts as undecided in a state where those run out. So
// the search can pass over the states in which it is hard, and find one in which it is easy.
#include "statespace/properties/local_search.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace pnsim::statespace::properties {

// NOLINTBEGIN(misc-no-recursion): as deep as the expression, which the parser limits.
class LocalSearch::UntilSearch {
public:
    UntilSearch(LocalSearch& local, Literal formula, std::uint64_t steps)
        : local_(local),
          effort_(local.effort_),
          formula_(formula),
          through_(local.table_[formula].operands[0]),
          goal_(local.table_[formula].operands[1]),
          is_weak_(local.table_[formula].kind == FormulaNode::Kind::weak_until),
          is_stubborn_(local.stubborn_ && !is_weak_ && through_ == always && !local.table_[goal_].is_temporal &&
                       local.table_[goal_].is_linear),
          // A fixed order keeps to the same few transitions, and so closes a cycle soon.
          is_ranked_(effort_.below(4) < (is_weak_ ? 3U : 1U)),
          strays_(effort_.below(2) == 0),
          marks_(local.marks_[formula.node()]),
          deadline_(effort_.after(steps)),
          inner_steps_(local.inner_share(steps)) {}

    Mark run(StateId start) {
        if (mark(start) != untouched) return mark(start);
        bool is_found = visit(start);
        while (!is_found && !frames_.empty() && !effort_.is_past(deadline_)) {
            if (choices_.size() == frames_.back().first_choice) {
                leave();
                continue;
            }
            local_.expand(frames_.back().state);
            const StateId target = local_.successor(choices_.back());
            choices_.pop_back();
            if (target == none) break;
            is_found = visit(target);
        }
        for (const StateId state : open_) mark(state) = is_found ? holds : undecided;
        return mark(start);
    }

private:
    struct Frame {
        StateId state = 0;
        bool is_in_doubt = false;  ///< it leads to a state that is undecided
        std::size_t first_choice = 0;
    };

    /// While an outlook settles nothing, only one state in so many gets one.
    static constexpr std::uint32_t outlook_period = 16;

    Mark& mark(StateId state) {
        if (state >= marks_.size()) marks_.resize(state + marks_.size() / 4 + 1, untouched);
        return marks_[state];
    }

    /// The state's value as far as that needs no successors, or else `entered`.
    Mark value_alone(StateId state) {
        const Mark goal = local_.evaluate(goal_, state, inner_steps_);
        if (goal == holds) return holds;
        if (misses_ < outlook_period / 2 || misses_ % outlook_period == 0) {
            if (const std::optional<bool> value = local_.lasting_value(formula_, state)) {
                misses_ = 0;
                return *value ? holds : fails;
            }
        }
        ++misses_;
        const Mark through = local_.evaluate(through_, state, inner_steps_);
        if (through != holds) return through == fails ? goal : undecided;
        frames_.push_back({state, goal == undecided, choices_.size()});
        return entered;
    }

    /// Returns whether the formula holds in the state for a reason that is at hand.
    bool visit(StateId state) {
        if (mark(state) == untouched) {
            mark(state) = value_alone(state);
            if (mark(state) == entered) return enter(state);
        }
        const Mark own = mark(state);
        if (own == undecided && !frames_.empty()) frames_.back().is_in_doubt = true;
        if (own < entered) return own == holds;
        while (roots_.back() > own - entered) roots_.pop_back();
        return is_weak_;
    }

    bool enter(StateId state) {
        roots_.push_back(static_cast<std::uint32_t>(open_.size()));
        mark(state) = static_cast<Mark>(entered + roots_.back());
        open_.push_back(state);
        local_.expand(state);
        const Successors& successors = local_.successors_;
        for (std::size_t i = 0; is_weak_ && i < successors.size; ++i) {
            const StateId target = local_.successor(i, false);
            if (target != none && (mark(target) == holds || mark(target) >= entered)) return true;
        }
        list_choices(state);
        return is_weak_ && successors.size == 0;
    }

    /// Adds the indices of the successors that are to be searched, the first to be tried last.
    void list_choices(StateId state) {
        const Successors& successors = local_.successors_;
        const std::span<const TransitionId> firable(successors.transitions.data(), successors.size);
        const std::size_t first = choices_.size();
        if (is_stubborn_) {
            const std::span<const MoveId> moves = local_.stubborn_->enabled(goal_, local_.marking_of(state));
            for (std::size_t i = moves.size(); i-- > 0;) {
                const auto found = std::ranges::lower_bound(firable, local_.plain_->moves[moves[i]].transition);
                choices_.push_back(static_cast<std::uint32_t>(found - firable.begin()));
            }
            if (!strays_ || effort_.below(4) > 0) return;
        } else {
            for (std::uint32_t i = 0; i < firable.size(); ++i) choices_.push_back(i);
        }
        const std::span<std::uint32_t> own = std::span(choices_).subspan(first);
        effort_.spend(own.size());
        if (is_ranked_) {
            std::ranges::sort(own, {}, [&](std::uint32_t i) { return local_.ranks_[firable[i]]; });
        } else {
            effort_.shuffle(own.begin(), own.end());
        }
    }

    void leave() {
        const Frame frame = frames_.back();
        frames_.pop_back();
        if (frame.is_in_doubt && !frames_.empty()) frames_.back().is_in_doubt = true;
        if (roots_.back() != mark(frame.state) - entered) return;
        for (; open_.size() > roots_.back(); open_.pop_back())
            mark(open_.back()) = frame.is_in_doubt ? undecided : fails;
        roots_.pop_back();
    }

    LocalSearch& local_;
    Effort& effort_;
    Literal formula_;
    Literal through_;
    Literal goal_;
    bool is_weak_;
    bool is_stubborn_;
    bool is_ranked_;
    bool strays_;  ///< from the order of the stubborn set, now and then
    std::vector<Mark>& marks_;
    std::uint64_t deadline_;
    std::uint64_t inner_steps_;
    std::uint32_t misses_ = outlook_period - 1;
    std::vector<Frame> frames_;
    std::vector<std::uint32_t> choices_;
    std::vector<StateId> open_;
    std::vector<std::uint32_t> roots_;  ///< the positions in `open_` at which a component may begin
};

LocalSearch::Mark LocalSearch::conjunction(const FormulaNode& node, StateId state, std::uint64_t steps) {
    Mark all = holds;
    for (const Literal operand : node.operands) {
        const Mark own = evaluate(operand, state, steps);
        if (own == fails) return fails;
        if (own == undecided) all = undecided;
    }
    return all;
}

LocalSearch::Mark LocalSearch::next(Literal goal, StateId state, std::uint64_t steps) {
    expand(state);
    std::vector<StateId> targets;
    for (std::size_t i = 0; i < successors_.size; ++i) targets.push_back(successor(i));
    effort_.shuffle(targets.begin(), targets.end());
    const std::uint64_t deadline = effort_.after(steps);
    const std::uint64_t each = std::max(inner_share(steps), steps / (targets.size() + 1));
    Mark any = fails;
    for (const StateId target : targets) {
        if (target == none || (table_[goal].is_temporal && effort_.is_past(deadline))) return undecided;
        const Mark own = evaluate(goal, target, each);
        if (own == holds) return holds;
        if (own == undecided) any = undecided;
    }
    return any;
}

LocalSearch::Mark LocalSearch::evaluate(Literal formula, StateId state, std::uint64_t steps) {
    const FormulaNode& node = table_[formula];
    if (!node.is_temporal) {
        effort_.spend(1 + node.size / 4);
        const auto tokens = [&](PlaceId p) { return generator_.packing().tokens(states_->key(state), p); };
        return table_.holds(formula, tokens) ? holds : fails;
    }
    Mark value = undecided;
    if (node.kind == FormulaNode::Kind::conjunction) {
        value = conjunction(node, state, steps);
    } else if (node.kind == FormulaNode::Kind::next) {
        std::vector<Mark>& marks = marks_[formula.node()];
        if (state >= marks.size()) marks.resize(states_->size(), untouched);
        if (marks[state] == untouched) marks[state] = next(node.operands[0], state, steps);
        value = marks[state];
    } else {
        effort_.spend(10);
        value = UntilSearch(*this, formula.positive(), steps).run(state);
    }
    if (value == undecided || !formula.is_negated()) return value;
    return value == holds ? fails : holds;
}
// NOLINTEND(misc-no-recursion)

LocalSearch::LocalSearch(const CoreNet& net, const PlainNet* plain, const FormulaTable& table, Effort& effort,
                         SearchLimits limits)
    : net_(net),
      plain_(plain),
      table_(table),
      effort_(effort),
      limits_(std::move(limits)),
      generator_(net, Packing(net), {}),
      ranks_(net.transitions.size()) {
    const bool is_exact = plain != nullptr && plain->is_exact;
    if (plain != nullptr) outlook_.emplace(*plain);
    if (is_exact) stubborn_.emplace(*plain, table, effort);
    steps_to_expand_ = 10 + net.transitions.size() / (is_exact ? 24 : 1);
    std::iota(ranks_.begin(), ranks_.end(), 0);
}

std::uint64_t LocalSearch::inner_share(std::uint64_t steps) const {
    return std::min(steps, std::max(steps / divisor_, 40 * steps_to_expand_));
}

const Marking& LocalSearch::marking_of(StateId state) {
    effort_.spend(net_.places.size() / 12);
    generator_.packing().unpack(states_->key(state), marking_);
    return marking_;
}

std::optional<bool> LocalSearch::lasting_value(Literal formula, StateId state) {
    constexpr std::uint64_t largest_formula = 100'000;
    if (!outlook_ || table_[formula].size > largest_formula) return std::nullopt;
    effort_.spend(plain_->arcs / 4 + table_[formula].size);
    outlook_->start_at(marking_of(state));
    return outlook_->lasting_value(formula, table_);
}

void LocalSearch::expand(StateId state) {
    while (expanded_ != state) {
        successors_.size = 0;
        successors_.needed.clear();
        generator_.expand<0>(states_->key(state), successors_);
        effort_.spend(steps_to_expand_ + successors_.size * (2 + states_->words()) / 4);
        if (successors_.needed.empty()) {
            expanded_ = state;
        } else {
            Packing wider = generator_.packing().widened(successors_.needed);
            states_->repack(generator_.packing(), wider, pool_);
            generator_ = SuccessorGenerator(net_, std::move(wider), {});
            effort_.spend(10 * states_->size());
        }
    }
}

StateId LocalSearch::store(const Word* key) {
    const std::size_t bytes_per_state = 2 * sizeof(Word) * states_->words() + sizeof(Mark) * marks_.size() + 128;
    const std::size_t most = std::min(most_states_, *limits_.most_bytes / bytes_per_state + 1);
    states_->reserve(states_->size() + 1, pool_);
    return states_->add<0>(key, states_->hash<0>(key), most);
}

StateId LocalSearch::successor(std::size_t index, bool add) {
    const Word* const key = successors_.keys.data() + index * states_->words();
    effort_.spend((add ? 8 : 2) + states_->words() / 2);
    return add ? store(key) : states_->find<0>(key, states_->hash<0>(key));
}

std::optional<bool> LocalSearch::check(Literal formula, std::uint64_t steps) {
    constexpr std::array<std::uint64_t, 5> divisors{3, 12, 50, 300, 3000};
    divisor_ = divisors.at(effort_.below(divisors.size()));
    effort_.shuffle(ranks_.begin(), ranks_.end());
    effort_.spend(2000 + ranks_.size());
    most_states_ = std::clamp<std::uint64_t>(limits_.most_states, 1, PlainNet::longest_run);
    std::vector<Word> key(generator_.packing().words());
    generator_.packing().pack(net_.initial_marking(), key.data());
    states_.emplace(key.size());
    const Mark value = evaluate(formula, store(key.data()), steps);
    states_.reset();
    marks_.clear();
    expanded_ = none;
    return value == undecided ? std::nullopt : std::optional(value == holds);
}

}  // namespace pnsim::statespace::properties
