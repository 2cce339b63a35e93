// Follows the customers of a periodic net until their ages repeat.
#include "markov/periodic/periodic_durations.hpp"

#include <algorithm>

#include "markov/durations/passages.hpp"
#include "markov/periodic/listed_law.hpp"

namespace pnsim::markov {
namespace {

/// Whether each token is as old as the one in its position was a period earlier, or is that same one and has not moved.
/// Every later period then ends the same durations.
bool ages_repeat(const TimedState& earlier, const TimedState& later) {
    const Ticks period = later.now - earlier.now;
    const auto same_visit = [&](const TimedState::Visit& one, const TimedState::Visit& other) {
        return one.customer == other.customer ||
               (one.flow == other.flow && one.entrance == other.entrance && one.since + period == other.since);
    };
    const auto same_token = [&](const TimedState::Token& one, const TimedState::Token& other) {
        return (one.id == other.id || one.since + period == other.since) &&
               std::ranges::equal(one.visits, other.visits, same_visit);
    };
    const auto same_queue = [&](const auto& one, const auto& other) {
        return std::ranges::equal(one, other, same_token);
    };
    return std::ranges::equal(earlier.tokens, later.tokens, same_queue) &&
           earlier.clocks_as_numbers() == later.clocks_as_numbers();
}

std::vector<Stay> stays_of(TimedGame& game, std::optional<Cycle> cycle) {
    Instants instants(game);
    std::vector<Stay> stays;
    TimedState state = game.initial_state();
    const auto play_until = [&](Ticks end) {
        for (instants.finish(state, stays); state.now < end && !game.stops_in(state); instants.finish(state, stays)) {
            const Ticks time = game.time_to_next(state);
            if (time == never) return;
            game.pass(state, time);
        }
    };
    play_until(cycle ? cycle->start : never);
    while (cycle) {
        const TimedState earlier = state;
        for (const auto& queue : state.tokens) game.spend(100 + 100 * queue.size());
        stays.clear();
        play_until(state.now + cycle->period);
        if (ages_repeat(earlier, state)) break;
    }
    return stays;
}

}  // namespace

DurationLaws periodic_durations(const CompiledNet& net, const MarkovNet& markov, std::optional<Cycle> cycle, Tick& tick,
                                WorkBudget& budget) {
    const std::vector<Subject> subjects = followed_subjects(net);
    if (subjects.empty()) return {};
    std::vector<Stay> stays;
    try {
        TimedGame game(net, markov, true, tick, budget);
        stays = stays_of(game, cycle);
    } catch (const NeedsChance&) {
        return {.why_missing = "The marking does not settle which customer is which"};
    } catch (const CutShort&) {
        check_stop(budget.stop());
        return {.why_missing = "The ages of the customers did not repeat in the time that they were followed"};
    }
    DurationLaws laws{.why_missing = "Customers are gathered or divided"};
    std::ranges::sort(stays);
    for (const Subject subject : subjects) {
        if (subject.flow != none && net.flows[net.flows[subject.flow].outermost].regrouped_by != none) continue;
        const std::vector<TransitionId> ways = ways_out_of(net, subject);
        std::vector<ListedLaw::Item> items;
        for (const Stay& stay : std::ranges::equal_range(stays, subject, {}, &Stay::subject)) {
            items.push_back({stay.entrance, way_of(ways, stay.exit), tick.time(stay.length)});
        }
        laws.by_subject.emplace(subject, std::make_shared<ListedLaw>(std::move(items)));
    }
    return laws;
}

}  // namespace pnsim::markov
