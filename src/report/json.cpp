#include <limits>
#include <map>
#include <utility>

#include "model/words.hpp"
#include "pnsim/report/stored.hpp"
#include "pnsim/results/illustrations.hpp"
#include "report/json_object.hpp"
#include "report/series.hpp"

namespace pnsim {
namespace {

using report::JsonObject;

/// `make()`, or else null.
template <class Make>
auto json_if(bool applies, const Make& make) {
    return applies ? std::optional(make()) : std::nullopt;
}

std::optional<std::string> text_or_null(const std::string& text) {
    return json_if(!text.empty(), [&] { return text; });
}

template <class Item, class Convert>
JsonObject keyed(const std::vector<Item>& items, std::string Item::*key, const Convert& convert) {
    JsonObject all;
    for (const Item& item : items) all.add(item.*key, convert(item));
    return all;
}

std::optional<JsonObject> figure_json(const Estimate& estimate) {
    if (!estimate.has_value()) return std::nullopt;
    JsonObject json;
    json.add("value", estimate.value).add("half_width", estimate.half_width);
    if (estimate.never_seen) json.add("never_seen", true);
    if (estimate.exact) json.add("exact", *estimate.exact).add("disagrees", estimate.disagrees());
    return json;
}

JsonObject figure_json(const Durations& durations) {
    JsonObject json;
    json.add("mean", figure_json(durations.mean));
    if (!durations.spread) return json;
    json.add("sd", durations.spread->sd);
    for (std::size_t i = 0; i < Durations::percents.size(); ++i) {
        json.add("p" + std::to_string(Durations::percents[i]), figure_json(durations.spread->percentiles[i]));
    }
    return json;
}

template <class Figure>
void add_figure(JsonObject& json, std::string_view key, const Figure& figure) {
    json.add(key, figure_json(figure));
}

/// A figure that does not apply is left out; one that applies but is not known is null.
template <class Figure>
void add_figure(JsonObject& json, std::string_view key, const std::optional<Figure>& figure) {
    if (figure) add_figure(json, key, *figure);
}

JsonObject gate_json(const GateResults& gate) {
    JsonObject json;
    add_figure(json, "rate", gate.rate);
    add_figure(json, "share", gate.share);
    add_figure(json, "sojourn", gate.sojourn);
    return json;
}

JsonObject flow_json(const FlowResults& flow) {
    JsonObject json;
    json.add("places", flow.places)
        .add("queues", flow.queues)
        .add("servers", flow.servers)
        .add("inferred", flow.inferred);
    add_figure(json, "arrival_rate", flow.arrival_rate);
    add_figure(json, "loss", flow.loss);
    add_figure(json, "population", flow.population);
    add_figure(json, "queue_length", flow.queue_length);
    add_figure(json, "waiting_time", flow.waiting_time);
    add_figure(json, "sojourn", flow.sojourn);
    add_figure(json, "inside_at_end", flow.inside_at_end);
    json.add("entrances", keyed(flow.entrances, &GateResults::transition, gate_json))
        .add("exits", keyed(flow.exits, &GateResults::transition, gate_json))
        .add("distribution", flow.distribution);
    return json;
}

JsonObject way_json(const WayOutResults& way) {
    JsonObject json;
    add_figure(json, "share", way.share);
    add_figure(json, "wait", way.wait);
    return json;
}

JsonObject place_json(const PlaceResults& place) {
    JsonObject json;
    add_figure(json, "tokens", place.tokens);
    json.add("max", place.max);
    add_figure(json, "inflow", place.inflow);
    add_figure(json, "wait", place.wait);
    json.add("ways_out", keyed(place.ways_out, &WayOutResults::transition, way_json));
    add_figure(json, "utilization", place.utilization);
    add_figure(json, "final", place.final);
    return json;
}

JsonObject transition_json(const TransitionResults& transition) {
    JsonObject json;
    json.add("timed", transition.timed).add("firings", transition.firings);
    add_figure(json, "throughput", transition.throughput);
    add_figure(json, "busy", transition.busy);
    add_figure(json, "utilization", transition.utilization);
    add_figure(json, "shared_utilization", transition.shared_utilization);
    add_figure(json, "blocked", transition.blocked);
    add_figure(json, "stopped", transition.stopped);
    add_figure(json, "working", transition.working);
    add_figure(json, "starved", transition.starved);
    add_figure(json, "lost", transition.lost);
    add_figure(json, "count", transition.count);
    return json;
}

/// Of a measure, a difference or a coefficient.
constexpr auto value_json = [](const auto& named) { return figure_json(named.value); };

void add_parts(JsonObject& json, const Breakdown& results) {
    json.add("flows", keyed(results.flows, &FlowResults::name, flow_json))
        .add("places", keyed(results.places, &PlaceResults::name, place_json))
        .add("transitions", keyed(results.transitions, &TransitionResults::name, transition_json))
        .add("measures", keyed(results.measures, &MeasureResults::name, value_json));
}

JsonObject interval_json(const IntervalResults& interval) {
    JsonObject json;
    add_parts(json.add("from", interval.from).add("to", interval.to), interval.figures);
    return json;
}

JsonObject provenance_json(const Provenance& provenance, const Results* results) {
    return JsonObject()
        .add("version", provenance.version)
        .add("model", provenance.model)
        .add("seed", json_if(results != nullptr && !results->states, [&] { return results->seed; }))
        .add("options", provenance.options)
        .add("changes", provenance.changes);
}

/// A sweep's points go without their machine time, so that two sweeps can be compared.
enum class MachineTime : std::uint8_t { shown, left_out };

void add_results(JsonObject& json, const Results& results, MachineTime machine_time) {
    json.add("net", results.net)
        .add("outcome", name_of(results.outcome))
        .add("partial", results.partial)
        .add("finite", results.finite)
        .add("deterministic", results.exact)
        .add("unstable", results.unstable)
        .add("firings", results.firings)
        .add("runs", results.runs)
        .add("states", results.states)
        .add("seed", results.seed)
        .add("confidence", results.confidence)
        .add("precision", results.precision)
        .add("time_unit", text_or_null(results.time_unit))
        .add("warmup", results.warmup)
        .add("model_time", results.model_time);
    if (machine_time == MachineTime::shown) json.add("machine_seconds", results.machine_seconds);
    add_figure(json, "end_time", results.end_time);
    add_figure(json, "lateness", results.lateness);
    const std::optional<Bottleneck> bottleneck = bottleneck_of(results);
    json.add("bottleneck", bottleneck ? std::optional(bottleneck->name) : std::nullopt);
    add_parts(json, results);
    if (!results.intervals.empty()) json.add("intervals", results.intervals, interval_json);
    json.add("notes", results.notes).add("provenance", provenance_json(results.provenance, &results));
}

JsonObject parameters_json(const std::vector<std::string>& factors, const SweepPoint& point) {
    JsonObject json;
    for (std::size_t f = 0; f < factors.size(); ++f) {
        const auto number = as_number(point.values[f]);
        if (!number) {
            json.add(factors[f], point.values[f]);
        } else if (std::abs(*number) < 0x1p53 && *number == std::floor(*number)) {
            json.add(factors[f], static_cast<std::int64_t>(*number));
        } else {
            json.add(factors[f], *number);
        }
    }
    return json;
}

JsonObject point_json(const std::vector<std::string>& factors, const SweepPoint& point, MachineTime machine_time) {
    JsonObject json;
    json.add("parameters", parameters_json(factors, point));
    if (point.goal) json.add("goal", name_of(*point.goal));
    add_results(json, point.results, machine_time);
    return json;
}

JsonObject fit_json(const Fit& fit) {
    std::map<std::string, std::vector<std::string>> products;
    for (const auto& [term, product] : fit.aliases) products[term].push_back(product);
    JsonObject aliases;
    for (const auto& [term, all] : products) aliases.add(term, all);
    return JsonObject()
        .add("measure", fit.measure)
        .add("coefficients", keyed(fit.coefficients, &Fit::Coefficient::term, value_json))
        .add("aliases", aliases)
        .add("correlations", keyed(fit.correlations, &Fit::Coefficient::term, value_json))
        .add("r_squared", fit.r_squared)
        .add("largest_residual", fit.largest_residual)
        .add("adequate", fit.adequate);
}

JsonObject plan_json(const SweepResults& sweep) {
    std::vector<std::vector<int>> matrix;
    for (const SweepPoint& point : sweep.points) {
        if (!point.signs.empty()) matrix.emplace_back();
        for (const char sign : point.signs) matrix.back().push_back(sign == '+' ? 1 : -1);
    }
    return JsonObject()
        .add("name", sweep.plan)
        .add("generators", sweep.generators)
        .add("matrix", json_if(!matrix.empty(), [&] { return matrix; }));
}

std::vector<std::optional<JsonObject>> chosen_by_row_json(const SweepResults& sweep) {
    std::vector<std::optional<JsonObject>> all;
    for (const SweepPoint* answer : report::answers_of(sweep)) {
        all.push_back(
            json_if(answer->goal == GoalVerdict::met, [&] { return parameters_json(sweep.factors, *answer); }));
    }
    return all;
}

}  // namespace

std::string as_json(const Results& results) {
    JsonObject json;
    add_results(json, results, MachineTime::shown);
    return json.line();
}

std::string as_json(const SweepResults& sweep) {
    const auto parameters_at = [&](std::optional<std::size_t> point) {
        return json_if(point.has_value(), [&] { return parameters_json(sweep.factors, sweep.points[*point]); });
    };
    const auto compared_json = [&](const SweepPoint& point) {
        JsonObject json = point_json(sweep.factors, point, MachineTime::left_out);
        if (point.baseline) {
            json.add("baseline", parameters_at(point.baseline))
                .add("differences", keyed(point.differences, &Difference::figure, value_json));
        }
        return json;
    };
    return JsonObject()
        .add("partial", sweep.partial)
        .add("chosen", parameters_at(sweep.chosen))
        .add("chosen_by_row", json_if(sweep.row_factors > 0, [&] { return chosen_by_row_json(sweep); }))
        .add("plan", json_if(!sweep.plan.empty(), [&] { return plan_json(sweep); }))
        .add("fit", json_if(sweep.fit.has_value(), [&] { return fit_json(*sweep.fit); }))
        .add("notes", sweep.notes)
        .add("provenance", provenance_json(sweep.provenance, sweep.first_valid()))
        .add("points", sweep.points, compared_json)
        .line();
}

std::string as_stored_line(const std::vector<std::string>& factors, const SweepPoint& point) {
    const auto residuals_json = [](const Residuals& one) {
        JsonObject json;
        json.add("degrees", one.degrees).add("slack", one.slack).add("errors", one.errors);
        return json;
    };
    return point_json(factors, point, MachineTime::shown)
        .add("values", point.values)
        .add("scatter", keyed(point.results.residuals, &Residuals::figure, residuals_json))
        .line();
}

std::string as_json(const Description& description) {
    using Definition = Description::Definition;
    const auto expression_json = [](const Definition& definition) { return definition.expression; };
    const auto flow_json = [](const Description::Flow& flow) {
        return JsonObject().add("places", flow.places).add("inferred", flow.inferred);
    };
    JsonObject json;
    json.add("kind", "net")
        .add("name", description.name)
        .add("dialect", description.dialect)
        .add("time_unit", text_or_null(description.time_unit))
        .add("places", description.places.size())
        .add("transitions", description.transitions.size())
        .add("timed_transitions", description.timed_transitions)
        .add("arcs", description.arcs)
        .add("inhibitor_arcs", description.inhibitor_arcs);
    if (description.initial_tokens <= static_cast<long double>(std::numeric_limits<std::uint64_t>::max())) {
        json.add("initial_tokens", static_cast<std::uint64_t>(description.initial_tokens));
    } else {
        json.add("initial_tokens", static_cast<double>(description.initial_tokens));
    }
    return json.add("parameters", keyed(description.parameters, &Definition::name, expression_json))
        .add("measures", keyed(description.measures, &Definition::name, expression_json))
        .add("flows", keyed(description.flows, &Description::Flow::name, flow_json))
        .add("notes", description.notes)
        .line();
}

}  // namespace pnsim
