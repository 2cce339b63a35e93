// The one table of fields for each kind of result. The JSON report, the reader of stored sweeps, the messages between
// MPI ranks and the comparison with exact values are all derived from these tables.
//
// To add a figure, add a member to its struct and a row to its table. The order of the rows is the order of the JSON
// keys. Make the member a std::optional, or else sweeps that were stored without it will no longer open.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "pnsim/results/fit.hpp"
#include "pnsim/results/illustrations.hpp"
#include "pnsim/results/sweep.hpp"

namespace pnsim::fields {

/// When and how a field appears in JSON.
enum class JsonRule : std::uint8_t {
    plain,              ///< It is always written, unless it is an empty std::optional.
    null_if_empty,      ///< An empty string or std::optional is written as null.
    left_out_if_empty,  ///< An empty list is not written.
    stored_only,        ///< It is written only to the file of a sweep's results.
    not_in_sweep,       ///< The report of a sweep leaves it out, so that two equal sweeps give equal reports.
};

/// A row for a member of a result. `Value` is a reference to the member, or the table of a nested JSON object.
template <class Value>
struct Field {
    std::string_view key;
    Value value;
    JsonRule rule{};
};

/// The first row of a result that has a name. In JSON, a list of such results is an object with the names as keys.
template <class String>
struct Name {
    String& value;
};

/// A row for a value that is computed from other fields. It is written to JSON, but never read back or sent.
template <class Compute>
struct Derived {
    std::string_view key;
    Compute compute;
};

template <class Value>
Field<Value> field(std::string_view key, Value&& value, JsonRule rule = JsonRule::plain) {
    return {key, std::forward<Value>(value), rule};
}

template <class String>
Name<String> named_by(String& value) {
    return {value};
}

template <class Compute>
Derived<Compute> derived(std::string_view key, Compute compute) {
    return {key, compute};
}

/// Lets one table serve both for reading a const result and for filling in a mutable one.
template <class Actual, class Result>
concept MaybeConst = std::same_as<std::remove_const_t<Actual>, Result>;

// Where it can, a table starts with a structured binding, so that it stops compiling when its struct gains a member.

auto table_of(MaybeConst<GateResults> auto& gate) {
    auto& [transition, rate, share, sojourn] = gate;
    return std::tuple(named_by(transition), field("rate", rate), field("share", share), field("sojourn", sojourn));
}

auto table_of(MaybeConst<FlowClassResults> auto& one) {
    auto& [name, arrival_rate, loss, population, sojourn, waiting_time] = one;
    return std::tuple(named_by(name), field("arrival_rate", arrival_rate), field("loss", loss),
                      field("population", population), field("waiting_time", waiting_time), field("sojourn", sojourn));
}

auto table_of(MaybeConst<PlaceClassResults> auto& one) {
    auto& [name, tokens, wait] = one;
    return std::tuple(named_by(name), field("tokens", tokens), field("wait", wait));
}

auto table_of(MaybeConst<FlowResults> auto& flow) {
    auto& [name, inferred, places, arrival_rate, loss, population, distribution, sojourn, queue_length, waiting_time,
           queues, servers, inside_at_end, entrances, exits, classes] = flow;
    return std::tuple(named_by(name), field("places", places), field("queues", queues), field("servers", servers),
                      field("inferred", inferred), field("arrival_rate", arrival_rate), field("loss", loss),
                      field("population", population), field("queue_length", queue_length),
                      field("waiting_time", waiting_time), field("sojourn", sojourn),
                      field("inside_at_end", inside_at_end), field("entrances", entrances), field("exits", exits),
                      field("classes", classes, JsonRule::left_out_if_empty), field("distribution", distribution));
}

auto table_of(MaybeConst<WayOutResults> auto& way_out) {
    auto& [transition, share, wait] = way_out;
    return std::tuple(named_by(transition), field("share", share), field("wait", wait));
}

auto table_of(MaybeConst<PlaceResults> auto& place) {
    auto& [name, tokens, max, inflow, wait, ways_out, utilization, final, classes, distribution] = place;
    return std::tuple(named_by(name), field("tokens", tokens), field("max", max), field("inflow", inflow),
                      field("wait", wait), field("ways_out", ways_out), field("utilization", utilization),
                      field("final", final), field("classes", classes, JsonRule::left_out_if_empty),
                      field("distribution", distribution, JsonRule::left_out_if_empty));
}

auto table_of(MaybeConst<TransitionResults> auto& transition) {
    auto& [name, timed, firings, throughput, busy, utilization, blocked, stopped, working, starved, lost, count,
           shared_utilization] = transition;
    return std::tuple(named_by(name), field("timed", timed), field("firings", firings), field("throughput", throughput),
                      field("busy", busy), field("utilization", utilization),
                      field("shared_utilization", shared_utilization), field("blocked", blocked),
                      field("stopped", stopped), field("working", working), field("starved", starved),
                      field("lost", lost), field("count", count));
}

/// In JSON a measure is its estimate alone, with no object around it, so the value needs no key.
auto table_of(MaybeConst<MeasureResults> auto& measure) {
    auto& [name, value] = measure;
    return std::tuple(named_by(name), field("", value));
}

auto table_of(MaybeConst<Breakdown> auto& breakdown) {
    auto& [flows, places, transitions, measures] = breakdown;
    return std::tuple(field("flows", flows), field("places", places), field("transitions", transitions),
                      field("measures", measures));
}

auto table_of(MaybeConst<IntervalResults> auto& interval) {
    auto& [from, to, figures] = interval;
    return std::tuple_cat(std::tuple(field("from", from), field("to", to)), table_of(figures));
}

auto table_of(MaybeConst<Residuals> auto& residuals) {
    auto& [figure, errors, slack, degrees] = residuals;
    return std::tuple(named_by(figure), field("degrees", degrees), field("slack", slack), field("errors", errors));
}

/// The seed is that of `results`. There is none if they are null, or were solved and not simulated.
auto table_of(MaybeConst<Provenance> auto& provenance, const Results* results) {
    auto& [version, model, options, changes] = provenance;
    const auto seed = [results] {
        return results != nullptr && !results->states ? std::optional(results->seed) : std::nullopt;
    };
    return std::tuple(field("version", version), field("model", model), derived("seed", seed),
                      field("options", options), field("changes", changes));
}

/// The residuals are in the table of a sweep's point. The histograms and `partial_cause` are in no table.
template <MaybeConst<Results> Actual>
auto table_of(Actual& results) {
    std::conditional_t<std::is_const_v<Actual>, const Breakdown, Breakdown>& breakdown = results;
    const auto bottleneck_name = [&results] {
        const std::optional<Bottleneck> bottleneck = bottleneck_of(results);
        return bottleneck ? std::optional(bottleneck->name) : std::nullopt;
    };
    return std::tuple_cat(
        std::tuple(field("net", results.net), field("outcome", results.outcome), field("partial", results.partial),
                   field("finite", results.finite), field("deterministic", results.exact),
                   field("unstable", results.unstable), field("firings", results.firings), field("runs", results.runs),
                   field("states", results.states, JsonRule::null_if_empty), field("seed", results.seed),
                   field("confidence", results.confidence), field("precision", results.precision),
                   field("time_unit", results.time_unit, JsonRule::null_if_empty), field("warmup", results.warmup),
                   field("model_time", results.model_time),
                   field("machine_seconds", results.machine_seconds, JsonRule::not_in_sweep),
                   field("method", results.method), field("period", results.period),
                   field("critical_circuit", results.critical_circuit, JsonRule::left_out_if_empty),
                   field("end_time", results.end_time), field("end_time_distribution", results.end_time_distribution),
                   field("lateness", results.lateness), derived("bottleneck", bottleneck_name)),
        table_of(breakdown),
        std::tuple(field("intervals", results.intervals, JsonRule::left_out_if_empty), field("notes", results.notes),
                   field("provenance", table_of(results.provenance, &results))));
}

/// This is a point as it is evaluated. Its signs, baseline, differences and standing come from the whole sweep.
auto table_of(MaybeConst<SweepPoint> auto& point) {
    return std::tuple_cat(std::make_tuple(field("goal", point.goal)), table_of(point.results),
                          std::tuple(field("values", point.values, JsonRule::stored_only),
                                     field("scatter", point.results.residuals, JsonRule::stored_only)));
}

auto table_of(MaybeConst<Objective> auto& objective) {
    auto& [measure, maximize] = objective;
    return std::tuple(field("measure", measure), field("maximize", maximize));
}

auto table_of(MaybeConst<FittedLaw> auto& law) {
    auto& [name, expression, aic, ks, mean, sd, adequate, bars] = law;
    return std::tuple(field("name", name), field("expression", expression), field("aic", aic), field("ks", ks),
                      field("mean", mean), field("sd", sd), field("adequate", adequate), field("bars", bars));
}

auto table_of(MaybeConst<ObservedHistogram> auto& histogram) {
    auto& [from, width, bars] = histogram;
    return std::tuple(field("from", from), field("width", width), field("bars", bars));
}

auto table_of(MaybeConst<DurationFit> auto& fit) {
    auto& [name, time_unit, count, mean, sd, min, max, resolution, correlation, correlated, adequate, expression, fits,
           histogram, notes] = fit;
    return std::tuple(field("name", name), field("time_unit", time_unit, JsonRule::null_if_empty),
                      field("count", count), field("mean", mean), field("sd", sd), field("min", min), field("max", max),
                      field("resolution", resolution), field("correlation", correlation),
                      field("correlated", correlated), field("adequate", adequate), field("expression", expression),
                      field("fits", fits), field("histogram", histogram), field("notes", notes));
}

auto table_of(MaybeConst<RateStep> auto& step) {
    auto& [from, rate] = step;
    return std::tuple(field("from", from), field("rate", rate));
}

auto table_of(MaybeConst<QueuePerformance> auto& performance) {
    auto& [arrival_rate, utilization, wait, sojourn, gave_up] = performance;
    return std::tuple(field("arrival_rate", arrival_rate), field("utilization", utilization), field("wait", wait),
                      field("sojourn", sojourn), field("gave_up", gave_up));
}

auto table_of(MaybeConst<LogFit> auto& fit) {
    auto& [customers, time_unit, servers, arrivals, service, schedule, patience, observed, model, agrees, partial,
           net_text, notes] = fit;
    return std::tuple(field("customers", customers), field("time_unit", time_unit, JsonRule::null_if_empty),
                      field("servers", servers), field("arrivals", arrivals), field("service", service),
                      field("schedule", schedule), field("patience", patience), field("observed", observed),
                      field("model", model), field("agrees", agrees, JsonRule::null_if_empty),
                      field("partial", partial), field("net_text", net_text), field("notes", notes));
}

/// The value of a nested row is already a table.
template <class... Rows>
auto table_of(const std::tuple<Rows...>& table) {
    return table;
}

template <class Result>
concept HasTable = requires(Result& result) { table_of(result); };

template <class List>
concept ListOfResults = HasTable<typename List::value_type>;

template <class Value>
concept Optional = std::same_as<Value, std::optional<typename Value::value_type>>;

/// Returns the member that holds a result's name.
template <HasTable Result>
auto& name_in(Result& result) {
    return std::get<0>(table_of(result)).value;
}

template <class Row>
inline constexpr bool is_name = false;
template <class String>
inline constexpr bool is_name<Name<String>> = true;

template <class Row>
concept IsDerived = requires(const Row& row) { row.compute(); };

template <class List>
concept ListOfNamedResults =
    ListOfResults<List> &&
    is_name<std::tuple_element_t<0, decltype(table_of(std::declval<typename List::value_type&>()))>>;

/// Calls `visit(row)` for each row of the result's table, in order.
template <HasTable Result, class Visit>
void for_each_row(Result& result, const Visit& visit) {
    std::apply([&](const auto&... rows) { (visit(rows), ...); }, table_of(result));
}

/// Calls `visit(value in first, value in second)` for each row of two results of the same kind.
template <HasTable Result, class Visit>
void for_each_pair(Result& first, const Result& second, const Visit& visit) {
    std::apply(
        [&](const auto&... in_first) {
            std::apply([&](const auto&... in_second) { (visit(in_first.value, in_second.value), ...); },
                       table_of(second));
        },
        table_of(first));
}

}  // namespace pnsim::fields
