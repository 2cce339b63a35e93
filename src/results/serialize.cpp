// Bindings name every member, so that a new one cannot be left behind unnoticed.
#include "results/serialize.hpp"

#include "pnsim/results/sweep.hpp"

namespace pnsim {

// These are outside an unnamed namespace so that Archive finds them by their arguments.

void serialize(Archive& archive, GateResults& gate) {
    auto& [transition, rate, share, sojourn] = gate;
    archive(transition, rate, share, sojourn);
}

void serialize(Archive& archive, FlowResults& flow) {
    auto& [name, inferred, places, arrival_rate, loss, population, distribution, sojourn, queue_length, waiting_time,
           queues, servers, inside_at_end, entrances, exits] = flow;
    archive(name, inferred, places, arrival_rate, loss, population, distribution, sojourn, queue_length, waiting_time,
            queues, servers, inside_at_end, entrances, exits);
}

void serialize(Archive& archive, WayOutResults& way) {
    auto& [transition, share, wait] = way;
    archive(transition, share, wait);
}

void serialize(Archive& archive, PlaceResults& place) {
    auto& [name, tokens, max, inflow, wait, ways_out, utilization, final] = place;
    archive(name, tokens, max, inflow, wait, ways_out, utilization, final);
}

void serialize(Archive& archive, TransitionResults& transition) {
    auto& [name, timed, firings, throughput, busy, utilization, blocked, stopped, working, starved, lost, count,
           shared_utilization] = transition;
    archive(name, timed, firings, throughput, busy, utilization, blocked, stopped, working, starved, lost, count,
            shared_utilization);
}

void serialize(Archive& archive, MeasureResults& measure) { archive(measure.name, measure.value); }

void serialize(Archive& archive, Residuals& residuals) {
    auto& [figure, errors, slack, degrees] = residuals;
    archive(figure, errors, slack, degrees);
}

void serialize(Archive& archive, Breakdown& parts) {
    auto& [flows, places, transitions, measures] = parts;
    archive(flows, places, transitions, measures);
}

void serialize(Archive& archive, IntervalResults& interval) { archive(interval.from, interval.to, interval.figures); }

void serialize(Archive& archive, SweepPoint& point) {
    Results& all = point.results;
    auto& [version, model, options, changes] = all.provenance;
    archive(point.values, point.goal, static_cast<Breakdown&>(all), all.intervals, all.net, all.time_unit, all.outcome,
            all.finite, all.partial, all.exact, all.unstable, all.firings, all.runs, all.states, all.seed,
            all.confidence, all.precision, all.warmup, all.model_time, all.machine_seconds, all.end_time, all.lateness,
            all.notes, version, model, options, changes, all.residuals);
}

}  // namespace pnsim
