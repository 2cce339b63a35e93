#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "model/words.hpp"
#include "pnsim/report/report.hpp"

namespace pnsim {
namespace {

using Json = nlohmann::ordered_json;

/// For keys that are known to differ. Json's own insertion compares each with all the others, and copies them as it
/// grows.
class Object {
public:
    explicit Object(std::size_t most) { members().reserve(most); }

    Object& add(std::string key, Json value) {
        members().emplace_back(std::move(key), std::move(value));
        return *this;
    }

    /// A figure that does not apply is left out; one that applies but is not known is null.
    template <class Figure>
    Object& figure(std::string key, const std::optional<Figure>& figure) {
        return figure ? this->figure(std::move(key), *figure) : *this;
    }
    Object& figure(std::string key, const Estimate& estimate) { return add(std::move(key), of(estimate)); }
    Object& figure(std::string key, const Durations& durations) {
        Object found(2 + Durations::percents.size());
        found.figure("mean", durations.mean);
        if (durations.spread) {
            found.add("sd", durations.spread->sd);
            for (std::size_t i = 0; i < Durations::percents.size(); ++i) {
                found.figure("p" + std::to_string(Durations::percents[i]), durations.spread->percentiles[i]);
            }
        }
        return add(std::move(key), found.done());
    }

    Json done() { return std::move(json_); }

    static Json of(const Estimate& estimate) {
        if (!estimate.has_value()) return nullptr;
        Object found(estimate.never_seen || estimate.exact ? 5 : 2);
        found.add("value", estimate.value).add("half_width", estimate.half_width ? Json(*estimate.half_width) : Json());
        if (estimate.never_seen) found.add("never_seen", true);
        if (estimate.exact) found.add("exact", *estimate.exact).add("disagrees", estimate.disagrees());
        return found.done();
    }

private:
    Json::object_t::Container& members() { return json_.get_ref<Json::object_t&>(); }

    Json json_ = Json::object();
};

template <class Item, class Convert>
Json keyed(const std::vector<Item>& items, std::string Item::*key, const Convert& convert) {
    Object all(items.size());
    for (const Item& item : items) all.add(item.*key, convert(item));
    return all.done();
}

Json gate_json(const GateResults& gate) {
    return Object(3).figure("rate", gate.rate).figure("share", gate.share).figure("sojourn", gate.sojourn).done();
}

Json flow_json(const FlowResults& flow) {
    return Object(12)
        .add("places", flow.places)
        .add("inferred", flow.inferred)
        .figure("arrival_rate", flow.arrival_rate)
        .figure("loss", flow.loss)
        .figure("population", flow.population)
        .figure("queue_length", flow.queue_length)
        .figure("waiting_time", flow.waiting_time)
        .figure("sojourn", flow.sojourn)
        .figure("inside_at_end", flow.inside_at_end)
        .add("entrances", keyed(flow.entrances, &GateResults::transition, gate_json))
        .add("exits", keyed(flow.exits, &GateResults::transition, gate_json))
        .add("distribution", flow.distribution)
        .done();
}

Json place_json(const PlaceResults& place) {
    const auto way_json = [](const WayOutResults& way) {
        return Object(2).figure("share", way.share).figure("wait", way.wait).done();
    };
    return Object(7)
        .figure("tokens", place.tokens)
        .add("max", place.max)
        .figure("inflow", place.inflow)
        .figure("wait", place.wait)
        .add("ways_out", keyed(place.ways_out, &WayOutResults::transition, way_json))
        .figure("utilization", place.utilization)
        .figure("final", place.final)
        .done();
}

Json transition_json(const TransitionResults& transition) {
    return Object(10)
        .add("firings", transition.firings)
        .figure("throughput", transition.throughput)
        .figure("busy", transition.busy)
        .figure("utilization", transition.utilization)
        .figure("blocked", transition.blocked)
        .figure("stopped", transition.stopped)
        .figure("working", transition.working)
        .figure("starved", transition.starved)
        .figure("lost", transition.lost)
        .figure("count", transition.count)
        .done();
}

Object& add_parts(Object& object, const Breakdown& results) {
    const auto measure_json = [](const MeasureResults& measure) { return Object::of(measure.value); };
    return object.add("flows", keyed(results.flows, &FlowResults::name, flow_json))
        .add("places", keyed(results.places, &PlaceResults::name, place_json))
        .add("transitions", keyed(results.transitions, &TransitionResults::name, transition_json))
        .add("measures", keyed(results.measures, &MeasureResults::name, measure_json));
}

Json intervals_json(const std::vector<IntervalResults>& intervals) {
    Json all = Json::array();
    for (const IntervalResults& interval : intervals) {
        all.push_back(add_parts(Object(6).add("from", interval.from).add("to", interval.to), interval.figures).done());
    }
    return all;
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// A name given as an option may be any bytes.
std::string dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json results_json(Object all, const Results& results) {
    all.add("net", results.net)
        .add("outcome", name_of(results.outcome))
        .add("partial", results.partial)
        .add("unstable", results.unstable)
        .add("firings", results.firings)
        .add("runs", results.runs)
        .add("states", results.states ? Json(*results.states) : Json())
        .add("seed", results.seed)
        .add("confidence", results.confidence)
        .add("precision", results.precision)
        .add("time_unit", text_or_null(results.time_unit))
        .add("warmup", results.warmup)
        .add("model_time", results.model_time)
        .add("machine_seconds", results.machine_seconds)
        .figure("end_time", results.end_time)
        .figure("lateness", results.lateness);
    add_parts(all, results);
    if (!results.intervals.empty()) all.add("intervals", intervals_json(results.intervals));
    return all.add("notes", results.notes).done();
}

Json parameters_json(const SweepResults& sweep, const SweepPoint& point) {
    Object all(sweep.factors.size());
    for (std::size_t f = 0; f < sweep.factors.size(); ++f) {
        const auto number = as_number(point.values[f]);
        const bool whole = number && std::abs(*number) < 0x1p53 && *number == std::floor(*number);
        if (whole) {
            all.add(sweep.factors[f], static_cast<std::int64_t>(*number));
        } else {
            all.add(sweep.factors[f], number ? Json(*number) : Json(point.values[f]));
        }
    }
    return all.done();
}

Json fit_json(const Fit& fit) {
    const auto value_json = [](const Fit::Coefficient& one) { return Object::of(one.value); };
    return Object(4)
        .add("measure", fit.measure)
        .add("coefficients", keyed(fit.coefficients, &Fit::Coefficient::term, value_json))
        .add("largest_residual", fit.largest_residual)
        .add("adequate", fit.adequate ? Json(*fit.adequate) : Json())
        .done();
}

}  // namespace

std::string as_json(const Results& results) { return dumped(results_json(Object(24), results)); }

std::string as_json(const SweepResults& sweep) {
    Json points = Json::array();
    for (const SweepPoint& point : sweep.points) {
        Object first(26);
        first.add("parameters", parameters_json(sweep, point));
        if (point.goal) first.add("goal", name_of(*point.goal));
        points.push_back(results_json(std::move(first), point.results));
        points.back().erase("machine_seconds");  // so that two sweeps can be compared
    }
    return dumped(Object(5)
                      .add("partial", sweep.partial)
                      .add("chosen", sweep.chosen ? parameters_json(sweep, sweep.points[*sweep.chosen]) : Json())
                      .add("fit", sweep.fit ? fit_json(*sweep.fit) : Json())
                      .add("points", std::move(points))
                      .add("notes", sweep.notes)
                      .done());
}

std::string as_json(const Description& description) {
    using Definition = Description::Definition;
    const auto expression_json = [](const Definition& definition) { return Json(definition.expression); };
    const auto flow_json = [](const Description::Flow& flow) {
        return Object(2).add("places", flow.places).add("inferred", flow.inferred).done();
    };
    const bool fits = description.initial_tokens <= static_cast<long double>(std::numeric_limits<std::uint64_t>::max());
    return dumped(Object(14)
                      .add("kind", "net")
                      .add("name", description.name)
                      .add("dialect", description.dialect)
                      .add("time_unit", text_or_null(description.time_unit))
                      .add("places", description.places.size())
                      .add("transitions", description.transitions.size())
                      .add("timed_transitions", description.timed_transitions)
                      .add("arcs", description.arcs)
                      .add("inhibitor_arcs", description.inhibitor_arcs)
                      .add("initial_tokens", fits ? Json(static_cast<std::uint64_t>(description.initial_tokens))
                                                  : Json(static_cast<double>(description.initial_tokens)))
                      .add("parameters", keyed(description.parameters, &Definition::name, expression_json))
                      .add("measures", keyed(description.measures, &Definition::name, expression_json))
                      .add("flows", keyed(description.flows, &Description::Flow::name, flow_json))
                      .add("notes", description.notes)
                      .done());
}

}  // namespace pnsim
