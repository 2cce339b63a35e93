// Reads the file of a sweep's results, whose lines json.cpp writes. The keys come from results/fields.hpp.
#include "pnsim/report/stored.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "results/fields.hpp"

namespace pnsim {
namespace {

constexpr std::string_view format_name = "pnsim sweep results";
constexpr int format_version = 1;

/// A JSON object that keeps its keys in the order of the file. nlohmann::ordered_map compares each new key with all
/// earlier ones, which takes quadratic time for a large net, so this one only appends.
template <class Key, class Value, class... Rest>
struct Members : nlohmann::ordered_map<Key, Value, Rest...> {  // NOLINT(*-no-recursion): JSON nests
    using nlohmann::ordered_map<Key, Value, Rest...>::ordered_map;
    Value& operator[](const Key& key) { return this->emplace_back(key, Value{}).second; }
};
using StoredJson = nlohmann::basic_json<Members>;

/// JSON has no NaN, so null stands for it.
void read_value(const StoredJson& json, double& number) {
    number = json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
}

void read_value(const StoredJson& json, Estimate& estimate) {
    if (json.is_null()) return;
    read_value(json.at("value"), estimate.value);
    if (const StoredJson& width = json.at("half_width"); !width.is_null()) estimate.half_width = width.get<double>();
    estimate.never_seen = json.contains("never_seen");
}

void read_value(const StoredJson& json, Durations& durations) {
    read_value(json.at("mean"), durations.mean);
    if (!json.contains("sd")) return;
    Durations::Spread spread;
    read_value(json.at("sd"), spread.sd);
    for (std::size_t i = 0; i < Durations::percents.size(); ++i) {
        read_value(json.at("p" + std::to_string(Durations::percents[i])), spread.percentiles[i]);
    }
    durations.spread = spread;
}

void read_value(const StoredJson& json, Note& note) { note = json.get<std::string>(); }

void read_value(const StoredJson& json, MeasureResults& measure) { read_value(json, measure.value); }

/// Finds the enumerator, from the first up to `last`, whose name the JSON string holds.
template <class Enum>
Enum enumerator_named(const StoredJson& json, Enum last) {
    for (int i = 0; i <= static_cast<int>(last); ++i) {
        if (name_of(static_cast<Enum>(i)) == json.get<std::string>()) return static_cast<Enum>(i);
    }
    throw std::invalid_argument("unknown name");
}

void read_value(const StoredJson& json, Outcome& outcome) { outcome = enumerator_named(json, Outcome::invalid); }

void read_value(const StoredJson& json, GoalVerdict& goal) { goal = enumerator_named(json, GoalVerdict::missed); }

template <class Result>
void read_fields(const StoredJson& json, Result& result);

template <class Value>
void read_value(const StoredJson& json, Value& value) {
    if constexpr (fields::Optional<Value>) {
        value = typename Value::value_type{};
        read_value(json, *value);
    } else if constexpr (fields::HasTable<Value>) {
        read_fields(json, value);
    } else if constexpr (fields::ListOfNamedResults<Value>) {
        for (const auto& [name, item] : json.get_ref<const StoredJson::object_t&>()) {
            fields::name_in(value.emplace_back()) = name;
            read_value(item, value.back());
        }
    } else if constexpr (requires { value.emplace_back(); }) {
        for (const StoredJson& item : json.get_ref<const StoredJson::array_t&>())
            read_value(item, value.emplace_back());
    } else {
        json.get_to(value);
    }
}

template <class Value>
void read_field(const StoredJson& json, const fields::Field<Value>& field) {
    using fields::JsonRule;
    const std::string key(field.key);
    const bool is_nullable = field.rule == JsonRule::null_if_empty;
    const bool may_be_absent =
        field.rule == JsonRule::left_out_if_empty || (fields::Optional<std::remove_reference_t<Value>> && !is_nullable);
    if (may_be_absent && !json.contains(key)) return;
    const StoredJson& member = json.at(key);
    if (!is_nullable || !member.is_null()) read_value(member, field.value);
}

/// Fills in a default-constructed result. Throws if a key is missing or a value has the wrong type.
template <class Result>
void read_fields(const StoredJson& json, Result& result) {
    fields::for_each_row(result, [&]<class Row>(const Row& row) {
        if constexpr (!fields::IsDerived<Row> && !fields::is_name<Row>) read_field(json, row);
    });
}

/// Whether the results have the numbers that are never unknown: the confidence, usable residuals, and each interval's
/// ends.
bool is_complete(const Results& results) {
    const auto is_nan = [](double number) { return std::isnan(number); };
    const auto is_usable = [&](const Residuals& one) {
        return one.errors.size() >= 2 && one.degrees > 0 && !is_nan(one.slack) &&
               std::ranges::none_of(one.errors, is_nan);
    };
    const auto has_ends = [&](const IntervalResults& one) { return !is_nan(one.from) && !is_nan(one.to); };
    return !is_nan(results.confidence) && std::ranges::all_of(results.residuals, is_usable) &&
           std::ranges::all_of(results.intervals, has_ends);
}

SweepPoint read_point(std::string_view line) {
    SweepPoint point;
    read_fields(StoredJson::parse(line), point);
    if (!is_complete(point.results)) throw std::invalid_argument("a number is missing");
    return point;
}

void check_header(std::string_view line, const SourcePosition& source) {
    const auto header = nlohmann::json::parse(line, nullptr, false);
    if (!header.is_object() || !header.contains("format_version") ||
        header.value("format", nlohmann::json()) != format_name) {
        throw Error(source, "the file does not hold the results of a sweep", "Choose another name");
    }
    if (header["format_version"] != format_version) {
        throw Error(source, "a later release of pnsim wrote the file", "Use that release, or choose another name");
    }
}

}  // namespace

std::string stored_header() {
    return nlohmann::json{{"format", format_name}, {"format_version", format_version}}.dump() + "\n";
}

StoredPoints read_stored(std::string_view text, const SourcePosition& source) {
    StoredPoints found;
    if (text.size() < stored_header().size() && stored_header().starts_with(text)) return found;
    check_header(text.substr(0, text.find('\n')), source);
    for (int number = 1;; ++number) {
        const std::size_t end = text.find('\n', found.whole_bytes);
        const std::string_view line = text.substr(found.whole_bytes, end - found.whole_bytes);
        const bool is_last = end == std::string_view::npos;
        try {
            if (number > 1 && line.find_first_not_of(" \t\r") != std::string_view::npos) {
                found.points.push_back(read_point(line));
            }
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const std::exception&) {
            // A last line with no line break was cut off while it was written, so its point is simply made again.
            if (is_last) return found;
            throw Error(source.at_line(number), "this line is damaged", "Remove it, and its point is made again");
        }
        found.whole_bytes = is_last ? text.size() : end + 1;
        if (is_last) return found;
    }
}

}  // namespace pnsim
