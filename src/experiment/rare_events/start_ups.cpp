// Checks with many short runs whether the start-up can end otherwise than it did in the few long ones.
#include <algorithm>
#include <set>
#include <vector>

#include "experiment/rare_events/rare_events.hpp"

namespace pnsim::experiment {
namespace {

constexpr double max_start_ups = 1024;
/// The start-ups may cost half as much as the runs have, and this much in any case.
constexpr double min_effort_of_start_ups = 2e6;

/// The places whose tokens the start-up set once and for all. There are none if nothing in it was random.
std::vector<net::PlaceId> places_set_at_random(const net::CompiledNet& net, const LongRuns& runs) {
    const auto is_constant = [&](net::PlaceId place) {
        for (std::size_t run = 0; run < runs.count(); ++run) {
            const auto& measured = runs.records()[run].accumulators.places[place];
            if (measured.added > 0 || measured.max != runs.snapshots()[run].tokens[place]) return false;
        }
        return !net.places[place].counter;
    };
    std::set<net::PlaceId> places;
    bool is_random = false;
    for (net::TransitionId t = 0; t < net.transitions.size(); ++t) {
        if (runs.total(t, &simulation::Accumulators::Transition::firings) > 0) continue;
        const net::Transition& transition = net.transitions[t];
        const auto firings = [&](const statistics::RunSnapshot& run) { return run.transitions[t].firings; };
        const auto [fewest, most] = std::ranges::minmax_element(runs.snapshots(), {}, firings);
        if (firings(*most) == 0) continue;
        is_random = is_random || firings(*fewest) != firings(*most) ||
                    (transition.is_timed() && transition.delay.law != Distribution::fixed);
        for (const net::ArcEffect& effect : transition.effects) {
            if (is_constant(effect.place)) places.insert(effect.place);
        }
    }
    if (!is_random) return {};
    return {places.begin(), places.end()};
}

}  // namespace

double share_of_unseen_fates(const Experiment& experiment, LongRuns& runs) {
    const net::CompiledNet& net = *experiment.tables->net;
    const std::vector<net::PlaceId> places = places_set_at_random(net, runs);
    if (places.empty()) return 0;
    const auto fate_of = [&](const auto& tokens_in) {
        std::vector<Tokens> fate;
        for (const net::PlaceId place : places) fate.push_back(tokens_in(place));
        return fate;
    };
    std::set<std::vector<Tokens>> seen;
    for (const statistics::RunSnapshot& run : runs.snapshots()) {
        seen.insert(fate_of([&](net::PlaceId place) { return run.tokens[place]; }));
    }

    const auto count = static_cast<double>(runs.count());
    const double allowance =
        std::min(std::max(static_cast<double>(runs.effort()) / 2, min_effort_of_start_ups), runs.effort_left() / 4);
    const double cost = runs.effort_per_tick() * simulation::to_double(runs.warmup()) / count +
                        static_cast<double>(net.places.size() + net.transitions.size());
    struct StartUp {
        bool is_unseen = false;
        std::uint64_t effort = 0;
        std::uint64_t firings = 0;
    };
    std::vector<StartUp> start_ups(static_cast<std::size_t>(std::min(max_start_ups, allowance / cost)));
    const auto make = [&](std::size_t i) {
        const auto engine = simulation::Engine::create(experiment.tables, {experiment.options.seed, runs.count() + i});
        // One that differs at the end of the warm-up may only be slow, so it gets a few times as long.
        bool is_unseen = true;
        for (const Ticks until : {runs.warmup(), runs.warmup() + runs.measured()}) {
            if (!is_unseen) break;
            const auto max_effort = static_cast<std::uint64_t>(4 * cost);
            experiment.workers.advance(*engine, {.until = until, .effort = max_effort}, nullptr);
            is_unseen = !seen.contains(fate_of([&](net::PlaceId p) { return engine->state().places[p].tokens; }));
        }
        start_ups[i] = {is_unseen, engine->effort(), engine->firings()};
    };
    experiment.workers.for_each(start_ups.size(), make,
                                [&](std::size_t i, Archive& archive) { archive(start_ups[i]); });
    for (const StartUp& start_up : start_ups) runs.charge(start_up.effort, start_up.firings);
    const auto unseen = std::ranges::count_if(start_ups, &StartUp::is_unseen);
    return unseen == 0 ? 0 : static_cast<double>(unseen) / static_cast<double>(start_ups.size());
}

}  // namespace pnsim::experiment
