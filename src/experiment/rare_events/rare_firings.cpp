#include "experiment/rare_events/rare_firings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pnsim::experiment {
namespace {

using TransitionMeters = simulation::Accumulators::Transition;
using statistics::ReplicationData;

/// The scatter of the runs accounts for a firing that they saw this often, or in a quarter of their number.
constexpr double often_in_finite_runs = 16;

double metered(std::span<const ReplicationData> records, TransitionId id, double TransitionMeters::*meter) {
    double total = 0;
    for (const ReplicationData& record : records) total += record.accumulators.transitions[id].*meter;
    return total;
}

double summed(std::span<const ReplicationData> records, double ReplicationData::*field) {
    double total = 0;
    for (const ReplicationData& record : records) total += record.*field;
    return total;
}

/// Whether their arcs and capacities let both be enabled in one marking.
bool can_meet(const net::Transition& one, const net::Transition& other) {
    for (const auto* own_tests : {&one.tests, &one.room}) {
        for (const auto* other_tests : {&other.tests, &other.room}) {
            for (const net::Test& a : *own_tests) {
                const auto excludes = [&](const net::Test& b) {
                    return a.place == b.place && (a.high < b.low || b.high < a.low);
                };
                if (std::ranges::any_of(*other_tests, excludes)) return false;
            }
        }
    }
    return !one.priority.is_constant() || !other.priority.is_constant() || one.priority.is(other.priority.constant());
}

}  // namespace

RareFirings::RareFirings(const Experiment& experiment, const RunDesign& design)
    : experiment_(experiment),
      design_(design),
      net_(*experiment.tables->net),
      neighbours_(net_),
      taken_(net_.transitions.size()) {}

std::vector<TransitionId> RareFirings::take_new(std::span<const ReplicationData> records, std::size_t most) {
    const double often = std::min(often_in_finite_runs, summed(records, &ReplicationData::runs) / 4);
    std::vector<std::pair<double, TransitionId>> rare;
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        const double firings = metered(records, t, &TransitionMeters::firings);
        if (!taken_[t] && firings < often && is_left_to_chance(t, records)) rare.emplace_back(firings, t);
    }
    std::ranges::sort(rare);
    std::vector<TransitionId> found;
    for (const auto& [firings, t] : std::span(rare).first(std::min(most, rare.size()))) {
        taken_[t] = true;
        found.push_back(t);
    }
    return found;
}

bool RareFirings::is_left_to_chance(TransitionId id, std::span<const ReplicationData> records) const {
    const net::Transition& transition = net_.transitions[id];
    if (!transition.is_timed()) {
        return !transition.weight.is(0) && std::ranges::any_of(neighbours_.rivals_of(id), [&](TransitionId rival) {
            const bool had_chances = design_.warmup > 0 || metered(records, rival, &TransitionMeters::firings) > 0;
            return had_chances && can_meet(transition, net_.transitions[rival]);
        });
    }
    const net::Delay& delay = transition.delay;
    const bool starts_at_first_argument =
        delay.law == Distribution::fixed || delay.law == Distribution::uniform || delay.law == Distribution::triangular;
    if (starts_at_first_argument && delay.is_constant() && transition.speed.is(1) &&
        experiment_.tables->timebase.ticks(delay.values.front().constant()) > design_.limits.until) {
        return false;  // no run is long enough for it
    }
    return metered(records, id, &TransitionMeters::busy) > metered(records, id, &TransitionMeters::frozen);
}

// The search starts at another time in each run, so that the forced firings are spread over the length of a run. A
// chance may come only early, as a choice at the start does, so it then searches from the beginning.
std::optional<RareFirings::Chance> RareFirings::find_chance(TransitionId id, std::uint64_t run,
                                                            std::uint64_t most_effort,
                                                            std::span<const ReplicationData> records) const {
    const double length = summed(records, &ReplicationData::end_time) / summed(records, &ReplicationData::runs);
    const double share = std::fmod(0.25 + static_cast<double>(run) * std::numbers::phi, 1.0);
    const Ticks start = experiment_.tables->up_to_grid(simulation::rounded<Ticks>(share * length));
    Forcer forcer(neighbours_, {id}, neighbours_.disablers_of(id), true);
    for (const auto& [from, to] : {std::pair(start, design_.limits.until), std::pair(Ticks{0}, start)}) {
        const auto engine = simulation::Engine::create(experiment_.tables, {experiment_.options.seed, run});
        simulation::Limits limits = design_.limits;
        limits.until = std::min(from, design_.limits.until);
        limits.effort = most_effort;
        if (from > 0 && experiment_.workers.advance(*engine, limits, nullptr) != simulation::StopReason::until)
            continue;
        limits.until = std::min(to, design_.limits.until);
        do {
            const PlannedFiring here{id, engine->effort(), engine->now()};
            if (engine->due(id) < simulation::forever) {
                if (const auto forced = forcer.step(*engine)) return Chance{here, expected_firings(*forced, records)};
            }
            limits.effort = here.effort + 1;
        } while (limits.effort < most_effort && !experiment_.workers.is_asked_to_stop() &&
                 engine->advance(limits, nullptr) == simulation::StopReason::effort);
    }
    return std::nullopt;
}

double RareFirings::expected_firings(const ForcedFiring& forced, std::span<const ReplicationData> records) const {
    const TransitionId id = forced.transition;
    const net::Transition& transition = net_.transitions[id];
    const double measured =
        std::max(1.0, summed(records, &ReplicationData::end_time) -
                          summed(records, &ReplicationData::runs) * simulation::to_double(design_.warmup));
    const double with_warmup = std::max(1.0, summed(records, &ReplicationData::end_time) / measured);
    if (!transition.is_timed()) {
        double chances = summed(records, &ReplicationData::runs) + metered(records, id, &TransitionMeters::firings);
        for (const TransitionId rival : neighbours_.rivals_of(id))
            chances += metered(records, rival, &TransitionMeters::firings);
        return with_warmup * chances * forced.probability;
    }
    // Only a clock without memory tells its rate by the time for which it ran.
    if (!is_exponential(transition.delay.law)) return net::infinity;
    const double mean = transition.delay.is_constant() && transition.speed.is(1)
                            ? experiment_.tables->timebase.per_unit() / transition.delay.constants().rate()
                            : forced.remaining_time;
    return with_warmup * metered(records, id, &TransitionMeters::busy) / mean;
}

}  // namespace pnsim::experiment
