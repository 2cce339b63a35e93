// Bindings name every member, so that a new one cannot be left behind unnoticed.
#include "results/parcel.hpp"

#include "pnsim/results/sweep.hpp"

namespace pnsim {

// These are outside an unnamed namespace so that Parcel finds them by their arguments.

void carry(Parcel& parcel, GateResults& gate) {
    auto& [transition, rate, share, sojourn] = gate;
    parcel(transition, rate, share, sojourn);
}

void carry(Parcel& parcel, FlowResults& flow) {
    auto& [name, inferred, places, arrival_rate, loss, population, distribution, sojourn, queue_length, waiting_time,
           queues, servers, inside_at_end, entrances, exits] = flow;
    parcel(name, inferred, places, arrival_rate, loss, population, distribution, sojourn, queue_length, waiting_time,
           queues, servers, inside_at_end, entrances, exits);
}

void carry(Parcel& parcel, WayOutResults& way) {
    auto& [transition, share, wait] = way;
    parcel(transition, share, wait);
}

void carry(Parcel& parcel, PlaceResults& place) {
    auto& [name, tokens, max, inflow, wait, ways_out, utilization, final] = place;
    parcel(name, tokens, max, inflow, wait, ways_out, utilization, final);
}

void carry(Parcel& parcel, TransitionResults& transition) {
    auto& [name, timed, firings, throughput, busy, utilization, blocked, stopped, working, starved, lost, count,
           shared_utilization] = transition;
    parcel(name, timed, firings, throughput, busy, utilization, blocked, stopped, working, starved, lost, count,
           shared_utilization);
}

void carry(Parcel& parcel, MeasureResults& measure) { parcel(measure.name, measure.value); }

void carry(Parcel& parcel, Scatter& scatter) {
    auto& [figure, errors, slack, degrees] = scatter;
    parcel(figure, errors, slack, degrees);
}

void carry(Parcel& parcel, Breakdown& parts) {
    auto& [flows, places, transitions, measures] = parts;
    parcel(flows, places, transitions, measures);
}

void carry(Parcel& parcel, IntervalResults& interval) { parcel(interval.from, interval.to, interval.figures); }

void carry(Parcel& parcel, SweepPoint& point) {
    Results& all = point.results;
    auto& [version, model, options, changes] = all.provenance;
    parcel(point.values, point.goal, static_cast<Breakdown&>(all), all.intervals, all.net, all.time_unit, all.outcome,
           all.finite, all.partial, all.exact, all.unstable, all.firings, all.runs, all.states, all.seed,
           all.confidence, all.precision, all.warmup, all.model_time, all.machine_seconds, all.end_time, all.lateness,
           all.notes, version, model, options, changes, all.scatter);
}

}  // namespace pnsim
