// Sets the closed-form figures of a queue as a table and as JSON.
#include "pnsim/report/queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "report/grid.hpp"

namespace pnsim {
namespace {

/// One figure of a queue, with its JSON key and its label in the table.
struct QueueRow {
    const char* key;
    const char* words;
    std::optional<double> QueueMeans::*figure;
};

constexpr std::array<QueueRow, 9> rows{{
    {"utilization", "utilisation of a server", &QueueMeans::utilization},
    {"throughput", "served per unit of time", &QueueMeans::throughput},
    {"p_wait", "share who wait", &QueueMeans::p_wait},
    {"p_loss", "share lost", &QueueMeans::p_loss},
    {"L", "mean number inside", &QueueMeans::population},
    {"Lq", "mean number waiting", &QueueMeans::queue_length},
    {"W", "mean sojourn time", &QueueMeans::sojourn},
    {"Wq", "mean waiting time", &QueueMeans::waiting_time},
    {"within", "share whose service starts in time", &QueueMeans::within},
}};

std::string cell(const std::optional<double>& value) { return value ? fmt::format("{:.10g}", *value) : "-"; }

/// Lists the probabilities of the numbers of customers around the most likely one.
std::string distribution_table(const std::vector<double>& shares, const TableOptions& options) {
    const std::size_t shown = std::min(shares.size(), options.most_rows == SIZE_MAX ? SIZE_MAX : options.most_rows / 4);
    const auto mode = static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin());
    const std::size_t first = std::min(mode - std::min(mode, shown / 2), shares.size() - shown);
    report::Grid grid({"Number inside", "share of time"}, 2);
    for (std::size_t n = first; n < first + shown; ++n) grid.add({std::to_string(n), cell(shares[n])});
    return "\n" + grid.text() +
           options.spelling(shown < shares.size() ? "  `TableOptions::most_rows` shows the other numbers.\n" : "");
}

nlohmann::ordered_json json_of(const QueueMeans& means) {
    nlohmann::ordered_json json;
    for (const QueueRow& row : rows) {
        json[row.key] = nullptr;
        if (means.*row.figure) json[row.key] = *(means.*row.figure);
    }
    return json;
}

}  // namespace

std::string as_table(const QueueFigures& figures, const TableOptions& options) {
    std::string text =
        figures.stable
            ? fmt::format("{}, steady state, at a load of {:.10g}.\n", figures.notation, figures.load)
            : fmt::format("UNSTABLE: a load of {:.10g} is more than {} can serve, so there is no steady state.\n",
                          figures.load, figures.notation);
    std::vector<std::string> headings;
    if (!figures.classes.empty()) headings = {"", "", "all"};
    for (std::size_t i = 0; i < figures.classes.size(); ++i) headings.push_back(fmt::format("class {}", i + 1));
    report::Grid grid(headings, SIZE_MAX);
    for (const QueueRow& row : rows) {
        std::vector<std::string> cells{row.words, row.key, cell(figures.all.*row.figure)};
        for (const QueueMeans& one : figures.classes) cells.push_back(cell(one.*row.figure));
        if (std::ranges::count(cells, "-") + 2 < std::ssize(cells)) grid.add(std::move(cells));
    }
    if (!grid.empty()) text += "\n" + grid.text();
    return figures.distribution.empty() ? text : text + distribution_table(figures.distribution, options);
}

std::string as_json(const QueueFigures& figures) {
    nlohmann::ordered_json json{
        {"queue", figures.notation}, {"outcome", figures.stable ? "steady" : "unstable"}, {"load", figures.load}};
    json.update(json_of(figures.all));
    for (const QueueMeans& one : figures.classes) json["classes"].push_back(json_of(one));
    json["distribution"] = figures.distribution;
    json["notes"] = figures.notes;
    return json.dump() + "\n";
}

}  // namespace pnsim
