// Enumerates the points of a sweep, and matches each with its baseline.

#include "experiment/sweep/points.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "pnsim/model/settings.hpp"
#include "pnsim/net/constants.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

/// The canonical text of a value, so that 0.50 matches 0.5.
std::string canonical(std::string_view value) {
    const auto number = as_number(value);
    return number ? number_text(*number) : std::string(trimmed(value));
}

}  // namespace

void require_factors(std::size_t count) {
    if (count == 0) throw Error({}, "nothing is varied", "Name something, as in `SweepOptions::factors` agents=10..16");
    if (count <= SweepOptions::most_factors) return;
    throw Error({}, "more than " + std::to_string(SweepOptions::most_factors) + " factors are varied", "Vary fewer");
}

Points::Points(const Net& net, const SweepOptions& options)
    : net_(net),
      options_(options),
      factors_(options.plan.factors),
      rows_(std::max<std::size_t>(1, options.plan.rows.size())) {
    const SourcePosition position = SourcePosition::in("`SweepOptions::factors`");
    // Conditions may cut a larger grid down, but each of its points costs a little.
    const std::size_t largest_grid = SweepOptions::most_points * (options.where.empty() ? 1 : 10);
    const auto require_few = [&](std::size_t count, std::size_t most) {
        if (count <= most) return;
        throw Error(options.factors.empty() ? options.plan.rows.back().position : position,
                    "the sweep has more than " + std::to_string(most) + " points", "Give fewer values");
    };
    const auto is_whole = [&](const SweepPlan::Row& row) { return row.values.size() == factors_.size(); };
    if (options.plan.rows.empty() != factors_.empty() || !std::ranges::all_of(options.plan.rows, is_whole)) {
        throw Error({}, "the plan lacks values", "Give it rows, each with a value for every factor");
    }
    require_factors(factors_.size() + options.factors.size());
    require_few(rows_ * combinations_, largest_grid);
    for (const Factor& factor : options.factors) {
        if (factor.values.empty()) throw Error(position, quote(factor.name) + " has no values", "Give it some");
        factors_.push_back(factor.name);
        combinations_ *= factor.values.size();
        require_few(rows_ * combinations_, largest_grid);
    }
    for (const std::string& name : factors_) {
        if (std::ranges::count(factors_, name) == 1) continue;
        throw Error(position, quote(name) + " is varied twice", "List all its values in one place");
    }
    kept_.resize(rows_ * combinations_);
    std::iota(kept_.begin(), kept_.end(), 0);
    if (options.where.empty()) return;
    std::vector<std::size_t> kept;
    for (std::size_t p = 0; p < size(); ++p) {
        if (meets_conditions(p)) kept.push_back(p);
    }
    kept_ = std::move(kept);
    require_few(size(), SweepOptions::most_points);
    if (kept_.empty())
        throw Error(SourcePosition::in("`SweepOptions::where`"), "no point meets the conditions",
                    "Loosen them, or give other values");
}

Net Points::net_at(std::size_t point) const {
    Net net = net_;
    const std::vector<std::string> given = values(point);
    for (std::size_t f = 0; f < given.size(); ++f) {
        const std::string& name = factors_[f];
        const SourcePosition position =
            f < options_.plan.factors.size() ? row(point)->position : SourcePosition::in("`SweepOptions::factors`");
        try {
            if (!is_label(f)) set(net, name, given[f], position);
        } catch (const Error& error) {
            const bool is_known = std::ranges::count(net.parameters, name, &Definition::name) > 0;
            if (position.line == 0 || is_known || name.find('.') != std::string::npos) throw;
            Diagnostic fault = error.diagnostic();
            fault.add_hint("If that column only names the rows, give `SweepPlan::labels` " + quote(name));
            throw Error(std::move(fault));
        }
    }
    return is_flat(net) ? net : flatten(net);
}

// A condition often exists to keep out points at which the net cannot be built. The parameters alone then decide.
bool Points::meets_conditions(std::size_t point) const {
    const SourcePosition position = SourcePosition::in("`SweepOptions::where`");
    Net net;
    try {
        net = net_at(point);
    } catch (const Error&) {
        net.time_unit = net_.time_unit;
        net.parameters = net_.parameters;
    }
    const std::vector<std::string> given = values(point);
    for (std::size_t f = 0; f < given.size(); ++f) {
        const auto parameter = std::ranges::find(net.parameters, factors_[f], &Definition::name);
        if (parameter == net.parameters.end() && as_number(given[f])) {
            net.parameters.push_back({factors_[f], Expression(given[f])});  // such as serve.servers
        } else if (parameter != net.parameters.end() && net.places.empty() && !is_label(f)) {
            set(net, factors_[f], given[f], SourcePosition::in("`SweepOptions::factors`"));
        }
    }
    const Constants constants(net);
    return std::ranges::all_of(options_.where, [&](const std::string& text) {
        const Expression condition(text, position, "the condition");
        try {
            return constants.value_of(condition) != 0;
        } catch (const Error& error) {
            Diagnostic fault = error.diagnostic();
            fault.add_hint("A condition is on parameters. Bound a measure with `SweepOptions::subject_to`");
            throw Error(std::move(fault));
        }
    });
}

bool Points::is_label(std::size_t factor) const {
    return std::ranges::count(options_.plan.labels, factors_[factor]) > 0;
}

const SweepPlan::Row* Points::row(std::size_t point) const {
    return options_.plan.rows.empty() ? nullptr : &options_.plan.rows[kept_[point] / combinations_];
}

std::vector<std::string> Points::values(std::size_t point) const {
    std::vector<std::string> values = row(point) != nullptr ? row(point)->values : std::vector<std::string>{};
    std::size_t period = combinations_;
    for (const Factor& factor : options_.factors) {
        period /= factor.values.size();
        values.push_back(factor.values[kept_[point] / period % factor.values.size()]);
    }
    return values;
}

bool Points::searches_rows() const {
    const bool searches = !options_.goals.empty() || !options_.minimize.empty() || !options_.maximize.empty();
    return searches && !options_.plan.rows.empty() && !options_.factors.empty();
}

std::size_t Points::end_of_search(std::size_t point) const {
    if (!searches_rows()) return size();
    const std::size_t next_row = (kept_[point] / combinations_ + 1) * combinations_;
    return static_cast<std::size_t>(std::ranges::lower_bound(kept_, next_row) - kept_.begin());
}

std::size_t Points::end_of_job(std::size_t point) const {
    return options_.goals.empty() ? point + 1 : end_of_search(point);
}

std::vector<std::optional<std::size_t>> Points::baselines() const {
    if (options_.baseline.empty()) return {};
    std::vector<std::vector<std::string>> all;
    std::vector<std::size_t> matches;
    for (std::size_t p = 0; p < size(); ++p) {
        for (std::string& value : all.emplace_back(values(p))) value = canonical(value);
        matches.push_back(p);
    }
    for (const Setting& setting : options_.baseline) {
        const auto f = static_cast<std::size_t>(std::ranges::find(factors_, setting.name) - factors_.begin());
        if (f == factors_.size()) {
            throw Error(setting.position, quote(setting.name) + " is not varied",
                        suggest(setting.name, factors_, "factors"));
        }
        std::erase_if(matches, [&, wanted = canonical(setting.value)](std::size_t p) { return all[p][f] != wanted; });
        if (matches.empty()) {
            throw Error(setting.position, "no point has " + quote(setting.name + "=" + setting.value),
                        "Choose one of the values that are tried");
        }
    }
    // If several points match, each point is compared with the match that has its own values of the other factors.
    for (std::size_t f = 0; f < factors_.size(); ++f) {
        if (std::ranges::any_of(matches, [&](std::size_t p) { return all[p][f] != all[matches.front()][f]; })) continue;
        for (std::vector<std::string>& point : all) point[f].clear();
    }
    std::map<std::vector<std::string>, std::size_t> by_key;
    for (const std::size_t p : matches) by_key.try_emplace(all[p], p);
    std::vector<std::optional<std::size_t>> found(size());
    for (std::size_t p = 0; p < size(); ++p) {
        if (const auto twin = by_key.find(all[p]); twin != by_key.end()) found[p] = twin->second;
    }
    return found;
}

}  // namespace pnsim::experiment
