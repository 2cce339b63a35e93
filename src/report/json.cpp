#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "model/words.hpp"
#include "pnsim/report/stored.hpp"
#include "report/series.hpp"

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
    return Object(14)
        .add("places", flow.places)
        .add("queues", flow.queues)
        .add("servers", flow.servers)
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
    return Object(11)
        .add("timed", transition.timed)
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

Json provenance_json(const Provenance& provenance, const Results* results) {
    return Object(5)
        .add("version", provenance.version)
        .add("model", provenance.model)
        .add("seed", results != nullptr && !results->states ? Json(results->seed) : Json())
        .add("options", provenance.options)
        .add("changes", provenance.changes)
        .done();
}

/// As many keys as results may have, with those of a point.
constexpr std::size_t most_keys = 34;

Object& add_results(Object& all, const Results& results) {
    all.add("net", results.net)
        .add("outcome", name_of(results.outcome))
        .add("partial", results.partial)
        .add("finite", results.finite)
        .add("deterministic", results.exact)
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
    return all.add("notes", results.notes).add("provenance", provenance_json(results.provenance, &results));
}

Json parameters_json(const std::vector<std::string>& factors, const SweepPoint& point) {
    Object all(factors.size());
    for (std::size_t f = 0; f < factors.size(); ++f) {
        const auto number = as_number(point.values[f]);
        const bool whole = number && std::abs(*number) < 0x1p53 && *number == std::floor(*number);
        if (whole) {
            all.add(factors[f], static_cast<std::int64_t>(*number));
        } else {
            all.add(factors[f], number ? Json(*number) : Json(point.values[f]));
        }
    }
    return all.done();
}

Object point_json(const std::vector<std::string>& factors, const SweepPoint& point) {
    Object all(most_keys);
    all.add("parameters", parameters_json(factors, point));
    if (point.goal) all.add("goal", name_of(*point.goal));
    add_results(all, point.results);
    return all;
}

Json fit_json(const Fit& fit) {
    const auto value_json = [](const Fit::Coefficient& one) { return Object::of(one.value); };
    Json aliases = Json::object();
    for (const auto& [term, product] : fit.aliases) aliases[term].push_back(product);
    return Object(7)
        .add("measure", fit.measure)
        .add("coefficients", keyed(fit.coefficients, &Fit::Coefficient::term, value_json))
        .add("aliases", std::move(aliases))
        .add("correlations", keyed(fit.correlations, &Fit::Coefficient::term, value_json))
        .add("r_squared", fit.r_squared ? Json(*fit.r_squared) : Json())
        .add("largest_residual", fit.largest_residual)
        .add("adequate", fit.adequate ? Json(*fit.adequate) : Json())
        .done();
}

Json plan_json(const SweepResults& sweep) {
    if (sweep.plan.empty()) return nullptr;
    Json matrix;
    for (const SweepPoint& point : sweep.points) {
        if (!point.signs.empty()) matrix.push_back(Json::array());
        for (const char sign : point.signs) matrix.back().push_back(sign == '+' ? 1 : -1);
    }
    return Object(3)
        .add("name", sweep.plan)
        .add("generators", sweep.generators)
        .add("matrix", std::move(matrix))
        .done();
}

Json chosen_by_row_json(const SweepResults& sweep) {
    if (sweep.row_factors == 0) return nullptr;
    Json all = Json::array();
    for (const SweepPoint* answer : report::answers_of(sweep)) {
        all.push_back(answer->goal == GoalVerdict::met ? parameters_json(sweep.factors, *answer) : Json());
    }
    return all;
}

}  // namespace

std::string as_json(const Results& results) {
    Object all(most_keys);
    return dumped(add_results(all, results).done());
}

std::string as_json(const SweepResults& sweep) {
    const auto difference_json = [](const Difference& one) { return Object::of(one.value); };
    // The points are written one by one, because as a tree they would take ten times the memory.
    std::string points;
    for (const SweepPoint& point : sweep.points) {
        Object all = point_json(sweep.factors, point);
        if (point.baseline) {
            all.add("baseline", parameters_json(sweep.factors, sweep.points[*point.baseline]))
                .add("differences", keyed(point.differences, &Difference::figure, difference_json));
        }
        Json json = all.done();
        json.erase("machine_seconds");  // so that two sweeps can be compared
        points += dumped(json);
        points.back() = ',';
    }
    if (!points.empty()) points.pop_back();
    std::string rest =
        dumped(Object(7)
                   .add("partial", sweep.partial)
                   .add("chosen", sweep.chosen ? parameters_json(sweep.factors, sweep.points[*sweep.chosen]) : Json())
                   .add("chosen_by_row", chosen_by_row_json(sweep))
                   .add("plan", plan_json(sweep))
                   .add("fit", sweep.fit ? fit_json(*sweep.fit) : Json())
                   .add("notes", sweep.notes)
                   .add("provenance", provenance_json(sweep.provenance,
                                                      sweep.points.empty() ? nullptr : &sweep.points.front().results))
                   .done());
    return rest.insert(rest.rfind('}'), R"(,"points":[)" + points + "]");
}

std::string as_stored_line(const std::vector<std::string>& factors, const SweepPoint& point) {
    const auto scatter_json = [](const Scatter& one) {
        return Object(3).add("degrees", one.degrees).add("slack", one.slack).add("errors", one.errors).done();
    };
    return dumped(point_json(factors, point)
                      .add("values", point.values)
                      .add("scatter", keyed(point.results.scatter, &Scatter::figure, scatter_json))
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
