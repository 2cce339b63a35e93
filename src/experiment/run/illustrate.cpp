// Repeats the first runs in small steps, to collect the timeline, replay and histograms that illustrate a report.
#include "pnsim/experiment/illustrate.hpp"

#include <algorithm>

#include "experiment/run/experiment.hpp"
#include "pnsim/net/flatten.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "results/greatest.hpp"

namespace pnsim {
namespace {

using experiment::Experiment;
using simulation::Engine;
using simulation::StopReason;

constexpr std::size_t slices = 200;
constexpr std::size_t max_curves = 3;
constexpr std::uint64_t max_runs = 200;
constexpr std::uint64_t firings_to_spend = 4'000'000;
constexpr std::size_t replayed_firings = 200;
constexpr std::size_t events_shown = 12;

/// The fullest queues. One that grows without bound comes first.
std::vector<std::size_t> places_to_watch(const Results& results) {
    return greatest(queues_of(results), max_curves, [&](std::size_t p) {
        const Estimate& tokens = results.places[p].tokens;
        return tokens.has_value() ? tokens.value : HUGE_VAL;
    });
}

/// The time that the timeline covers: the whole of a finite run, or enough of a long run to see it settle.
double span_of(const RunOptions& options, const Results& results) {
    const double measured = results.model_time / static_cast<double>(std::max<std::uint64_t>(1, results.runs));
    if (!results.finite) return results.warmup + std::min(measured, 3 * results.warmup);
    const double length = results.warmup + measured;
    return std::min(options.until.value_or(HUGE_VAL), results.exact ? length : 2 * length);
}

Timeline timeline_of(const Experiment& experiment, const Results& results) {
    const std::vector<std::size_t> places = places_to_watch(results);
    const double span = span_of(experiment.options, results);
    if (places.empty() || !(span > 0)) return {};
    Timeline timeline{.slice = span / slices, .warmup = results.warmup};
    for (const std::size_t p : places) timeline.curves.push_back({results.places[p].name});
    std::vector<double> times;
    simulation::Limits limits = experiment::design_of(experiment).limits;
    const auto engine = Engine::create(experiment.tables, {experiment.options.seed, 0});
    simulation::Accumulators accumulators(*experiment.tables);
    const std::uint64_t runs = results.exact ? 1 : std::min(max_runs, results.runs);
    for (std::uint64_t spent = 0; timeline.runs < runs && spent < firings_to_spend; ++timeline.runs) {
        engine->restart({experiment.options.seed, timeline.runs});
        StopReason stop_reason = StopReason::until;
        for (std::size_t s = 0; s < slices && (stop_reason == StopReason::until ||
                                               (stop_reason == StopReason::dead && experiment.options.until));
             ++s) {
            limits.until = experiment.tables->timebase.ticks(span * static_cast<double>(s + 1) / slices);
            limits.effort = 8 * firings_to_spend;
            stop_reason = experiment.workers.advance(*engine, limits, nullptr);
            engine->collect(accumulators, nullptr);
            const double time = std::exchange(accumulators.time, 0);
            if (time <= 0) break;
            times.resize(std::max(times.size(), s + 1));
            times[s] += time;
            for (std::size_t c = 0; c < places.size(); ++c) {
                Timeline::Curve& curve = timeline.curves[c];
                const double area = std::exchange(accumulators.places[places[c]].area, 0);
                if (timeline.runs == 0) curve.first_run.push_back(area / time);
                curve.mean.resize(times.size());
                curve.mean[s] += (area / time - curve.mean[s]) * time / times[s];
            }
            spent += experiment.tables->transitions / 4;  // Collecting the accumulators costs effort too.
        }
        spent += engine->effort();
    }
    return timeline;
}

/// The number of firings in the replay, which is at most what the first run made.
std::uint64_t firings_to_replay(const Experiment& experiment) {
    const auto engine = Engine::create(experiment.tables, {experiment.options.seed, 0});
    simulation::Limits limits = experiment::design_of(experiment).limits;
    // Each step sorts the whole future-event list.
    const std::uint64_t affordable = firings_to_spend / (experiment.tables->transitions + 1) + 1;
    limits.firings = std::min<std::uint64_t>({limits.firings, replayed_firings, affordable});
    limits.effort = firings_to_spend;
    experiment.workers.advance(*engine, limits, nullptr);
    return engine->firings();
}

/// Gives the step the head of its future-event list. Priorities and chance decide a tie only at the next firing, so the
/// event that won it is moved before those that are due at the same time.
void list_events(Replay::Step& step, std::vector<Replay::Event> events, std::optional<std::size_t> fires_next) {
    if (const auto next = std::ranges::find(events, fires_next, &Replay::Event::transition); next != events.end())
        std::rotate(std::ranges::find(events, next->time, &Replay::Event::time), next, next + 1);
    const std::size_t shown = std::min(events.size(), events_shown);
    step.future.assign(events.begin(), events.begin() + static_cast<std::ptrdiff_t>(shown));
    step.later = events.size() - shown;
}

Replay replay_of(const Net& net, const RunOptions& options, const Results& results, std::uint64_t firings) {
    Simulation game(net, {.seed = options.seed, .step = options.step});
    Replay replay;
    for (const PlaceResults& place : results.places) replay.places.push_back(place.name);
    for (const TransitionResults& transition : results.transitions) replay.transitions.push_back(transition.name);
    std::vector<Tokens> marking(replay.places.size());
    replay.classes = game.classes();
    std::vector<std::vector<Tokens>> by_class(replay.places.size());
    std::vector<Replay::Event> future;
    const auto note = [&](std::optional<std::size_t> fired) {
        if (fired) list_events(replay.steps.back(), std::move(future), fired);
        Replay::Step step{.time = game.now(), .fired = fired};
        const std::vector<Tokens> before = std::exchange(marking, game.marking());
        for (std::size_t p = 0; p < marking.size(); ++p) {
            const std::vector<Tokens> earlier =
                std::exchange(by_class[p], game.tokens_by_class(PlaceIndex{static_cast<std::uint32_t>(p)}));
            if (marking[p] != before[p] || (marking[p] > 0 && by_class[p] != earlier))
                step.changes.push_back({p, marking[p], by_class[p]});
        }
        future = {};
        for (const Firing& event : game.future_events())
            future.push_back(
                {event.time, static_cast<std::size_t>(event.transition), game.running_clocks(event.transition)});
        replay.steps.push_back(std::move(step));
    };
    note(std::nullopt);
    while (game.firings() < firings) note(static_cast<std::size_t>(game.step().value().transition));
    list_events(replay.steps.back(), std::move(future), std::nullopt);
    return replay;
}

}  // namespace

Illustrations illustrate(const Net& given, const RunOptions& options, const Results& results) {
    const Flat flat(given);
    RunOptions quiet{.until = options.until,
                     .stop_after = options.stop_after,
                     .stop_when = options.stop_when,
                     .firings = options.firings,
                     .warmup = options.warmup,
                     .step = options.step,
                     .seed = options.seed,
                     .threads = options.threads,
                     .stop = options.stop,
                     .histograms = true};
    Illustrations found{.captions = captions_of(flat.net())};
    std::optional<Results> sample;
    if (results.states || (results.histograms.empty() && !options.histograms)) {
        quiet.precision = 0.02;
        quiet.budget = 2 * firings_to_spend;
        sample = run(flat.net(), quiet);
        found.notes.emplace_back(results.states
                                     ? "The figures are exact, but the histograms of times, the course over time and "
                                       "the replay come from a short simulation."
                                     : "The histograms of times come from a shorter simulation than the figures.");
    }
    found.histograms = (sample ? *sample : results).histograms;
    const Results& simulated = results.states ? *sample : results;
    const auto compiled =
        std::make_shared<const net::CompiledNet>(net::compile(flat.net(), {options.stop_when, false}));
    experiment::Workers workers(quiet);
    const Experiment experiment{
        std::make_shared<const simulation::EngineTables>(compiled, simulation::TableChoices{.step = options.step}),
        quiet, workers};
    if (workers.is_asked_to_stop()) return found;
    found.timeline = timeline_of(experiment, simulated);
    found.replay = replay_of(flat.net(), quiet, simulated, firings_to_replay(experiment));
    return found;
}

}  // namespace pnsim
