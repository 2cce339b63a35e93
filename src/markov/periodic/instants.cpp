// Tries the orders of tied firings, but for those that the structure of the net shows to be alike.
#include "markov/periodic/instants.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "markov/durations/passages.hpp"

namespace pnsim::markov {
namespace {

constexpr std::size_t max_firings_in_an_instant = 2'000'000;
constexpr std::size_t max_branch_states = 50'000;

/// Finds the transitions whose firings commute with all others, as all do in a marked graph.
class Independence {
public:
    explicit Independence(const TimedGame& game)
        : net_(game.net()), readers_(net_.places.size()), is_plain_(net_.places.size(), true) {
        const auto takers =
            net_.transitions_by_place([](const net::ArcEffect& effect) { return effect.takes() || effect.reset; });
        const auto adders = net_.transitions_by_place(&net::ArcEffect::may_add);
        for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
            const net::Transition& own = net_.transitions[t];
            for (const PlaceId place : places_read_by(net_, own)) {
                readers_[place].push_back(t);
                const auto needs = [&](auto bound) {
                    return std::ranges::any_of(
                        own.tests, [&](const net::Test& test) { return test.place == place && bound(test); });
                };
                const bool is_the_taker = takers[place] == std::vector{t} &&
                                          !needs([](const net::Test& test) { return test.high < net::unlimited; });
                const bool is_the_adder =
                    adders[place] == std::vector{t} && !needs([](const net::Test& test) { return test.low > 0; });
                if ((!is_the_taker && !is_the_adder) || !is_simple(own)) is_plain_[place] = false;
            }
        }
        for (PlaceId p = 0; p < net_.places.size(); ++p) {
            const auto are_simple = [&](const auto& list) {
                return std::ranges::all_of(list, [&](TransitionId t) { return is_simple(net_.transitions[t]); });
            };
            const bool mixes_tokens = adders[p].size() > 1 && game.tracks(p);
            const bool order_matters = game.tracks(p) && net_.places[p].order != Order::fifo;
            if (takers[p].size() > 1 || mixes_tokens || order_matters || !are_simple(takers[p]) ||
                !are_simple(adders[p]))
                is_plain_[p] = false;
        }
    }

    /// A transition is independent if it is harmless, and so is all that its firing can set off at the same instant.
    [[nodiscard]] std::vector<bool> find() const {
        std::vector<bool> harmless;
        for (const net::Transition& own : net_.transitions) harmless.push_back(is_harmless(own));
        std::vector<bool> independent = harmless;
        const auto disturbs = [&](TransitionId t) {
            const net::Transition& own = net_.transitions[t];
            return !harmless[t] || (!independent[t] && (!own.is_timed() || own.delay.values[0].is(0)));
        };
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            for (TransitionId t = 0; t < independent.size(); ++t) {
                const auto sets_off = [&](const net::ArcEffect& effect) {
                    return std::ranges::any_of(readers_[effect.place], disturbs);
                };
                if (!independent[t] || std::ranges::none_of(net_.transitions[t].effects, sets_off)) continue;
                independent[t] = false;
                has_changed = true;
            }
        }
        return independent;
    }

private:
    [[nodiscard]] static bool is_simple(const net::Transition& own) {
        bool simple = own.has_constant_arcs() && own.variable_tests.empty() && own.when_full == WhenFull::wait &&
                      own.clock != ClockRule::intermediate;
        own.for_each_formula([&](const net::Formula& formula) { simple = simple && formula.is_constant(); });
        return simple;
    }

    /// A stop condition may end the run between any two firings, so none is harmless then.
    [[nodiscard]] bool is_harmless(const net::Transition& own) const {
        const auto plain = [&](PlaceId place) { return is_plain_[place]; };
        return !net_.condition && is_simple(own) && std::ranges::all_of(places_read_by(net_, own), plain) &&
               std::ranges::all_of(own.effects, plain, &net::ArcEffect::place);
    }

    const CompiledNet& net_;
    std::vector<std::vector<TransitionId>> readers_;
    /// By place: one transition needs its tokens, and at most one other needs room in it, so neither can disable the
    /// other.
    std::vector<bool> is_plain_;
};

}  // namespace

struct Instants::Branch {
    TimedState state;
    std::vector<Stay> stays;
    /// By transition and place: the tokens that it took, put and offered. Its firings are counted under no place.
    std::map<std::pair<TransitionId, PlaceId>, std::array<Tokens, 3>> counts;
};

Instants::Instants(TimedGame& game, std::uint64_t most_states)
    : game_(game), most_states_(most_states), is_independent_(Independence(game).find()) {}

std::vector<TransitionId> Instants::choices_in(const TimedState& state) {
    if (game_.stops_in(state)) return {};
    std::vector<TransitionId> tied = game_.foremost(state);
    const auto independent = std::ranges::find_if(tied, [&](TransitionId t) { return is_independent_[t]; });
    if (independent != tied.end()) tied = {*independent};
    return tied;
}

std::vector<Ticks> Instants::numbers_of(Branch& branch) {
    const TimedState& state = branch.state;
    // Nothing follows a stop, so the clocks no longer matter.
    std::vector<Ticks> numbers = game_.stops_in(state) ? std::vector<Ticks>() : state.clocks_as_numbers();
    numbers.insert(numbers.end(), state.marking.begin(), state.marking.end());
    for (const auto& [key, sums] : branch.counts)
        numbers.insert(numbers.end(), {key.first, key.second, sums[0], sums[1], sums[2]});
    std::ranges::sort(branch.stays);
    for (const Stay& stay : branch.stays)
        numbers.insert(numbers.end(), {stay.subject.place, stay.subject.flow, stay.entrance, stay.exit, stay.length});
    std::size_t tokens = 0;
    for (const std::deque<TimedState::Token>& queue : state.tokens) {
        tokens += queue.size();
        for (std::size_t i = 0; game_.follows_customers() && i < queue.size(); ++i) {
            numbers.push_back(queue[i].since);
            for (const TimedState::Visit& visit : queue[i].visits)
                numbers.insert(numbers.end(), {visit.entrance, visit.since});
        }
    }
    game_.spend(500 + 20 * numbers.size() + 50 * tokens + 100 * state.marking.size());
    return numbers;
}

void Instants::require_confluence(const TimedState& state) {
    const CompiledNet& net = game_.net();
    std::set<std::vector<Ticks>> seen;
    std::size_t ends = 0;
    std::size_t stored = 0;
    for (std::deque<Branch> pending{Branch{state}}; !pending.empty(); pending.pop_back()) {
        const Branch branch = std::move(pending.back());
        const std::vector<TransitionId> choices = choices_in(branch.state);
        if (choices.empty() && ++ends > 1) throw NeedsChance{};
        for (const TransitionId t : choices) {
            Branch next = branch;
            ++next.counts[{t, none}][0];
            for (const net::ArcEffect& effect : net.transitions[t].effects) {
                const net::Transfer<Tokens> moved = net::MarkingRule(net, next.state.marking).transfer(t, effect);
                std::array<Tokens, 3>& sums = next.counts[{t, effect.place}];
                sums = {sums[0] + next.state.marking[effect.place] - moved.left, sums[1] + moved.accepted,
                        sums[2] + moved.offered};
            }
            game_.fire(next.state, t, next.stays);
            const auto [numbers, is_new] = seen.insert(numbers_of(next));
            if (!is_new) continue;
            stored += numbers->size();
            pending.insert(pending.end() - 1, std::move(next));
        }
        if (seen.size() > max_branch_states || stored > 200 * max_branch_states) throw NeedsChance{};
    }
}

void Instants::finish(TimedState& state, std::vector<Stay>& stays, const Observer& observer) {
    bool is_checked = false;
    Marking saved;
    std::vector<Ticks> saved_clocks;
    for (std::size_t firings = 0; firings < max_firings_in_an_instant; ++firings) {
        const std::vector<TransitionId> choices = choices_in(state);
        if (choices.empty()) return;
        if (firings > most_states_) throw_limit_of_search(firings, false);
        // A state that comes again within one instant will come for ever.
        if (firings > 64 && state.marking == saved && state.clocks_as_numbers() == saved_clocks) break;
        if (firings >= 64 && std::has_single_bit(firings)) {
            saved = state.marking;
            saved_clocks = state.clocks_as_numbers();
        }
        if (choices.size() > 1 && !std::exchange(is_checked, true)) require_confluence(state);
        if (observer) observer(state, choices.front());
        game_.fire(state, choices.front(), stays);
    }
    throw NeedsChance{};  // The embedded chain will name the loop.
}

}  // namespace pnsim::markov
