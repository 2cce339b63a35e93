// Writes the figures of one run or solution as a long table, with a row for each. Its rows come from
// results/fields.hpp.
#include <fmt/format.h>

#include "report/series.hpp"
#include "results/fields.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

class LongTable {
public:
    explicit LongTable(const Results& results)
        : tail_(fmt::format("{},{},{}\n", report::provenance_cells(report::command_of(results), results),
                            as_csv_cell(results.time_unit), results.partial ? "partial" : name_of(results.outcome))) {
        text = fmt::format("kind,name,figure,value,half_width,{},time unit,outcome\n", report::provenance_headings);
        add_all("flow", results.flows);
        add_all("place", results.places);
        add_all("transition", results.transitions);
        add_all("measure", results.measures);
        head_ = "net," + as_csv_cell(results.net) + ",";
        // The lists of nodes have had their rows, and the seed is among the provenance.
        fields::for_each_row(results, [&]<class Row>(const Row& row) {
            if constexpr (!fields::IsDerived<Row>) {
                if constexpr (!fields::ListOfResults<std::remove_cvref_t<decltype(row.value)>>) {
                    if (row.rule != fields::JsonRule::not_in_sweep && row.key != "seed")
                        add(std::string(row.key), row.value);
                }
            }
        });
    }

    std::string text;

private:
    template <class List>
    void add_all(std::string_view kind, const List& list) {
        for (const auto& item : list) {
            head_ = std::string(kind) + "," + as_csv_cell(fields::name_in(item)) + ",";
            add("", item);
        }
    }

    static std::string joined(const std::string& path, std::string_view key) {
        return path + (path.empty() || key.empty() ? "" : ".") + std::string(key);
    }

    void add_row(const std::string& path, const std::string& value, const std::string& half_width = {}) {
        text +=
            fmt::format("{}{},{},{},{}", head_, path.empty() ? "value" : as_csv_cell(path), value, half_width, tail_);
    }

    /// Adds the numbers in a value, under the path that they have in JSON. Texts and plain lists are left out.
    template <class Value>
    void add(const std::string& path, const Value& value) {
        if constexpr (fields::Optional<Value>) {
            if (value) add(path, *value);
        } else if constexpr (std::same_as<Value, Estimate>) {
            const bool has_interval = value.has_value() && value.half_width;
            add_row(path, cell(value.value), has_interval ? cell(*value.half_width) : "");
        } else if constexpr (std::same_as<Value, Durations>) {
            add(joined(path, "mean"), value.mean);
            if (!value.spread) return;
            add(joined(path, "sd"), value.spread->sd);
            for (std::size_t i = 0; i < Durations::percents.size(); ++i)
                add(joined(path, "p" + std::to_string(Durations::percents[i])), value.spread->percentiles[i]);
        } else if constexpr (std::floating_point<Value>) {
            add_row(path, cell(value));
        } else if constexpr (std::integral<Value> && !std::same_as<Value, bool>) {
            add_row(path, std::to_string(value));
        } else if constexpr (fields::ListOfNamedResults<Value>) {
            for (const auto& item : value) add(joined(path, fields::name_in(item)), item);
        } else if constexpr (fields::HasTable<Value>) {
            fields::for_each_row(value, [&]<class Row>(const Row& row) {
                if constexpr (!fields::IsDerived<Row> && !fields::is_name<Row>)
                    this->add(joined(path, row.key), row.value);
            });
        }
    }

    static std::string cell(double number) { return std::isnan(number) ? "" : fmt::format("{}", number); }

    std::string head_;  ///< the cells before the figure
    std::string tail_;  ///< the cells after the half-width
};

}  // namespace

std::string as_csv(const Results& results) { return LongTable(results).text; }

}  // namespace pnsim
