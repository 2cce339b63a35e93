// Lists the keys and types of the results' JSON, from the same tables in results/fields.hpp that it is written from.
#include "pnsim/report/schema.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cctype>
#include <ranges>
#include <typeinfo>

#include "results/fields.hpp"

namespace pnsim {
namespace {

/// Walks the tables, and collects a RecordSchema for each.
class SchemaWalk {
public:
    std::vector<RecordSchema> records;

    template <class Result>
    void add_record(const std::string& name, const Result& sample) {
        if (std::ranges::count(records, name, &RecordSchema::name) > 0) return;
        RecordSchema record{name, {}};
        fields::for_each_row(sample, [&]<class Row>(const Row& row) {
            if constexpr (fields::IsDerived<Row>) {
                add_type(record.fields.emplace_back(FieldSchema{std::string(row.key)}), decltype(row.compute()){});
            } else if constexpr (!fields::is_name<Row>) {
                if (row.rule == fields::JsonRule::stored_only) return;
                FieldSchema& field = record.fields.emplace_back(FieldSchema{std::string(row.key)});
                // Such a row is an empty text or an empty std::optional, and the second brings its own layer.
                if (row.rule == fields::JsonRule::null_if_empty &&
                    !fields::Optional<std::remove_cvref_t<decltype(row.value)>>)
                    field.layers.push_back(FieldSchema::Layer::optional);
                add_type(field, row.value);
            }
        });
        records.push_back(std::move(record));
    }

private:
    /// A nested table has no struct of its own, so it is named after its key.
    template <class Value>
    static std::string record_name(const std::string& key) {
        if constexpr (requires(const Value& table) { std::get<0>(table); }) {
            return static_cast<char>(std::toupper(key.front())) + key.substr(1);
        } else {
            const std::string name = boost::core::demangle(typeid(Value).name());
            return name.substr(name.rfind(':') + 1);
        }
    }

    template <class Value>
    void add_type(FieldSchema& field, const Value& sample) {
        using enum FieldSchema::Layer;
        if constexpr (fields::Optional<Value>) {
            field.layers.push_back(optional);
            add_type(field, typename Value::value_type{});
        } else if constexpr (std::same_as<Value, Estimate> || std::same_as<Value, MeasureResults>) {
            field.type = "Estimate";
        } else if constexpr (std::same_as<Value, Durations>) {
            field.type = "Durations";
        } else if constexpr (std::is_enum_v<Value> || std::convertible_to<Value, std::string_view>) {
            field.type = "string";
        } else if constexpr (std::integral<Value>) {
            field.type = std::same_as<Value, bool> ? "boolean" : "integer";
        } else if constexpr (std::floating_point<Value>) {
            field.type = "number";
        } else if constexpr (fields::HasTable<Value>) {
            field.type = record_name<Value>(field.key);
            add_record(field.type, sample);
        } else if constexpr (std::ranges::range<Value>) {
            field.layers.push_back(fields::ListOfNamedResults<Value> ? by_name : list);
            add_type(field, typename Value::value_type{});
        } else {
            field.type = "any";
        }
    }
};

}  // namespace

std::vector<RecordSchema> results_schema() {
    SchemaWalk walk;
    walk.add_record("Results", Results{});
    walk.add_record("SweepPoint", SweepPoint{});
    walk.add_record("Objective", Objective{});
    walk.add_record("LogFit", LogFit{});
    return std::move(walk.records);
}

}  // namespace pnsim
