// Writes results, sweeps and descriptions of nets as JSON. The keys of a result come from results/fields.hpp.
#include <limits>
#include <map>

#include "pnsim/report/fit.hpp"
#include "pnsim/report/stored.hpp"
#include "report/json_object.hpp"
#include "report/series.hpp"
#include "results/fields.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using report::json_if;
using report::JsonObject;

std::optional<std::string> text_or_null(const std::string& text) {
    return json_if(!text.empty(), [&] { return text; });
}

/// Makes an object with one member for each item, which has `item.*key` as its key and `convert(item)` as its value.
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

/// Converts a measure, a difference or a coefficient, each of which is a name with an estimate.
constexpr auto value_json = [](const auto& named) { return figure_json(named.value); };

/// What is being written. A few fields appear in only some of these.
enum class JsonTarget : std::uint8_t { report, sweep_report, stored_line };

template <class Result>
void add_fields(JsonObject& json, const Result& result, JsonTarget target);

template <class Result>
JsonObject result_json(const Result& result) {
    JsonObject json;
    add_fields(json, result, JsonTarget::report);
    return json;
}

template <class Value>
void add_value(JsonObject& json, std::string_view key, const Value& value) {
    if constexpr (fields::Optional<Value>) {
        // A figure that does not apply is left out. One that applies but is not known is null.
        if (value) add_value(json, key, *value);
    } else if constexpr (std::same_as<Value, Estimate> || std::same_as<Value, Durations>) {
        json.add(key, figure_json(value));
    } else if constexpr (std::same_as<Value, MeasureResults>) {
        json.add(key, value_json(value));
    } else if constexpr (std::is_enum_v<Value>) {
        json.add(key, name_of(value));
    } else if constexpr (fields::HasTable<Value>) {
        json.add(key, result_json(value));
    } else if constexpr (fields::ListOfNamedResults<Value>) {
        JsonObject by_name;
        for (const auto& item : value) add_value(by_name, fields::name_in(item), item);
        json.add(key, by_name);
    } else if constexpr (fields::ListOfResults<Value>) {
        json.add(key, value, result_json<typename Value::value_type>);
    } else {
        json.add(key, value);
    }
}

template <class Value>
bool has_no_content(const Value& value) {
    if constexpr (fields::Optional<Value>) {
        return !value.has_value();
    } else if constexpr (requires { value.empty(); }) {
        return value.empty();
    } else {
        return false;
    }
}

template <class Value>
void add_field(JsonObject& json, const fields::Field<Value>& field, JsonTarget target) {
    using fields::JsonRule;
    if (field.rule == JsonRule::stored_only && target != JsonTarget::stored_line) return;
    if (field.rule == JsonRule::not_in_sweep && target == JsonTarget::sweep_report) return;
    if (field.rule == JsonRule::left_out_if_empty && has_no_content(field.value)) return;
    if (field.rule == JsonRule::null_if_empty && has_no_content(field.value)) {
        json.add(field.key, std::optional<bool>());
    } else {
        add_value(json, field.key, field.value);
    }
}

template <class Result>
void add_fields(JsonObject& json, const Result& result, JsonTarget target) {
    fields::for_each_row(result, [&]<class Row>(const Row& row) {
        if constexpr (fields::IsDerived<Row>) {
            json.add(row.key, row.compute());
        } else if constexpr (!fields::is_name<Row>) {
            add_field(json, row, target);
        }
    });
}

/// Gives each factor its value at the point: as an integer or another number where it is one, and else as text.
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

JsonObject point_json(const std::vector<std::string>& factors, const SweepPoint& point, JsonTarget target) {
    JsonObject json;
    add_fields(json.add("parameters", parameters_json(factors, point)), point, target);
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
        all.push_back(json_if(answer->is_chosen(), [&] { return parameters_json(sweep.factors, *answer); }));
    }
    return all;
}

}  // namespace

std::string as_json(const Results& results) { return result_json(results).line(); }

std::string as_json(const DurationFit& fit) { return result_json(fit).line(); }

std::string as_json(const LogFit& fit) { return result_json(fit).line(); }

std::string as_json(const SweepResults& sweep) {
    const auto parameters_at = [&](std::optional<std::size_t> point) {
        return json_if(point.has_value(), [&] { return parameters_json(sweep.factors, sweep.points[*point]); });
    };
    const auto compared_json = [&](const SweepPoint& point) {
        JsonObject json = point_json(sweep.factors, point, JsonTarget::sweep_report);
        if (point.standing) json.add("standing", name_of(*point.standing));
        if (point.baseline) {
            json.add("baseline", parameters_at(point.baseline))
                .add("differences", keyed(point.differences, &Difference::figure, value_json));
        }
        return json;
    };
    std::vector<JsonObject> tied;
    for (const SweepPoint& point : sweep.points) {
        if (point.standing == Standing::tied) tied.push_back(parameters_json(sweep.factors, point));
    }
    return JsonObject()
        .add("partial", sweep.partial)
        .add("objective", json_if(sweep.objective.has_value(), [&] { return result_json(*sweep.objective); }))
        .add("chosen", parameters_at(sweep.chosen))
        .add("tied", tied)
        .add("chosen_by_row", json_if(sweep.row_factors > 0, [&] { return chosen_by_row_json(sweep); }))
        .add("plan", json_if(!sweep.plan.empty(), [&] { return plan_json(sweep); }))
        .add("fit", json_if(sweep.fit.has_value(), [&] { return fit_json(*sweep.fit); }))
        .add("notes", sweep.notes)
        .add("provenance", result_json(fields::table_of(sweep.provenance, sweep.first_valid())))
        .add("points", sweep.points, compared_json)
        .line();
}

std::string as_stored_line(const std::vector<std::string>& factors, const SweepPoint& point) {
    return point_json(factors, point, JsonTarget::stored_line).line();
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
        .add("classes", description.classes)
        .add("attributes", keyed(description.attributes, &Definition::name, expression_json))
        .add("flows", keyed(description.flows, &Description::Flow::name, flow_json))
        .add("notes", description.notes)
        .line();
}

}  // namespace pnsim
