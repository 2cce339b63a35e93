// Designs of experiments: two-level full and fractional factorial plans, and Latin hypercubes.

#include "pnsim/experiment/plans.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>
#include <numeric>

#include "experiment/sweep/points.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

/// A column of a two-level plan, as a product of basic factors. It has one bit for each of them.
using Word = std::uint32_t;

// The greedy lexicode of Conway and Sloane (1986). Each further column is the first word that is not a product of fewer
// than resolution - 1 earlier columns. The result is empty if there are too few such words.
std::vector<Word> columns_for(std::size_t factors, std::size_t basic, std::size_t resolution) {
    std::vector<Word> columns;
    for (std::size_t f = basic; f-- > 0;) columns.push_back(Word{1} << f);
    // For each word, this holds the least number of columns whose product it is.
    std::vector<std::size_t> fewest(std::size_t{1} << basic);
    for (Word word = 0; word < fewest.size(); ++word) fewest[word] = static_cast<std::size_t>(std::popcount(word));
    for (Word word = 1; word < fewest.size() && columns.size() < factors; ++word) {
        if (fewest[word] + 1 < resolution) continue;
        columns.push_back(word);
        for (Word other = 0; other < fewest.size(); ++other) {
            fewest[other] = std::min(fewest[other], fewest[other ^ word] + 1);
        }
    }
    if (columns.size() < factors) columns.clear();
    return columns;
}

std::string roman(std::size_t resolution) {
    constexpr std::array units{"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"};
    return std::string(resolution / 10, 'X') + units.at(resolution % 10);
}

void require_values(const Domain& factor) {
    const SourcePosition position = SourcePosition::in("`SweepOptions::factors`");
    if (factor.values.empty()) throw Error(position, quote(factor.name) + " has no values", "Give one or more");
    const auto is_number = [](const std::string& end) { return as_number(end).has_value(); };
    if (factor.kind != Domain::Kind::list &&
        (factor.values.size() != 2 || !std::ranges::all_of(factor.values, is_number))) {
        throw Error(position, "the range of " + quote(factor.name) + " is not two numbers", "Give its two ends");
    }
}

SweepPlan blank_plan(const std::vector<Domain>& factors) {
    experiment::require_factors(factors.size());
    SweepPlan plan;
    for (const Domain& factor : factors) {
        require_values(factor);
        plan.factors.push_back(factor.name);
    }
    return plan;
}

/// The number of basic factors, which are those that form a full factorial plan.
std::size_t basic_factors(const std::vector<Domain>& factors, unsigned halvings) {
    for (const Domain& factor : factors) {
        if (factor.values.size() == 2) continue;
        throw Error(SourcePosition::in("`SweepOptions::factors`"),
                    quote(factor.name) + " needs two values in a factorial plan",
                    "Give the low and the high one, as in 1,4 or 1..4. For a fixed value use `set()`");
    }
    const SourcePosition position = SourcePosition::in("`factorial_plan()`");
    const std::size_t fewest = std::bit_width(factors.size());
    if (halvings + fewest > factors.size()) {
        throw Error(position,
                    fmt::format("it takes {} points at least to tell {} factors apart", 1U << fewest, factors.size()),
                    fewest == factors.size() ? "Give full" : "Give a larger fraction");
    }
    const std::size_t basic = factors.size() - halvings;
    if (basic >= std::bit_width(SweepOptions::most_points)) {
        throw Error(position, fmt::format("the plan has more than {} points", SweepOptions::most_points),
                    "Give a smaller fraction, such as 1/16");
    }
    return basic;
}

std::string value_at(const Domain& factor, std::size_t part, std::size_t parts) {
    const double share = (static_cast<double>(part) + 0.5) / static_cast<double>(parts);
    if (factor.kind == Domain::Kind::list) return factor.values[(2 * part + 1) * factor.values.size() / (2 * parts)];
    const auto [low, high] =
        std::minmax({as_number(factor.values.at(0)).value(), as_number(factor.values.at(1)).value()});
    if (factor.kind == Domain::Kind::whole_numbers) return number_text(std::floor(std::lerp(low, high + 1, share)));
    // Digits finer than a hundredth of a stratum are dropped.
    const double scale = std::max(std::abs(low), std::abs(high)) / (high - low) * static_cast<double>(parts);
    const int digits = high > low ? std::min(15, 3 + static_cast<int>(std::log10(scale) + 1)) : 15;
    return fmt::format("{:.{}g}", std::lerp(low, high, share), digits);
}

using Columns = std::vector<std::vector<std::size_t>>;

/// The greatest absolute correlation between two columns, up to a constant factor.
double max_correlation(const Columns& columns) {
    double worst = 0;
    for (std::size_t a = 0; a < columns.size(); ++a) {
        const double middle = static_cast<double>(columns[a].size() - 1) / 2;
        for (std::size_t b = 0; b < a; ++b) {
            double sum = 0;
            for (std::size_t p = 0; p < columns[a].size(); ++p) {
                sum += (static_cast<double>(columns[a][p]) - middle) * (static_cast<double>(columns[b][p]) - middle);
            }
            worst = std::max(worst, std::abs(sum));
        }
    }
    return worst;
}

/// Tries several random permutations of the strata, and returns the one whose factors are least correlated.
Columns pairing(std::size_t factors, std::size_t points, std::uint64_t seed) {
    constexpr std::size_t effort = 20'000'000;
    boost::random::mt19937_64 random(seed);  // Boost is used because std::shuffle differs between standard libraries.
    Columns columns(factors, std::vector<std::size_t>(points));
    for (auto& column : columns) std::iota(column.begin(), column.end(), 0);
    Columns best;
    double least = HUGE_VAL;
    for (auto tries = std::clamp<std::size_t>(effort / (factors * factors * points), 1, 100); tries > 0; --tries) {
        for (std::size_t f = 1; f < factors; ++f) {
            for (std::size_t p = points; p-- > 1;) {
                std::swap(columns[f][p],
                          columns[f][boost::random::uniform_int_distribution<std::size_t>(0, p)(random)]);
            }
        }
        if (const double found = max_correlation(columns); found < least) {
            least = found;
            best = columns;
        }
    }
    return best;
}

}  // namespace

Domain domain_of(std::string_view name, std::string_view values) {
    const std::size_t dots = values.find("..");
    if (dots != std::string_view::npos && values.find("...") == std::string_view::npos) {
        const std::string_view first = trimmed(values.substr(0, dots));
        const std::string_view last = trimmed(values.substr(dots + 2));
        const auto is_whole = [](std::string_view end) {
            return end.find('.') == std::string_view::npos && as_number(end) == std::floor(*as_number(end));
        };
        if (as_number(first) && as_number(last)) {
            return {std::string(trimmed(name)),
                    {std::string(first), std::string(last)},
                    is_whole(first) && is_whole(last) ? Domain::Kind::whole_numbers : Domain::Kind::real_numbers};
        }
    }
    Factor list = factor_of(name, values);
    return {std::move(list.name), std::move(list.values)};
}

SweepPlan factorial_plan(const std::vector<Domain>& factors, unsigned halvings) {
    SweepPlan plan = blank_plan(factors);
    const std::size_t basic = basic_factors(factors, halvings);
    std::size_t resolution = basic + 2;
    std::vector<Word> columns;
    while (columns.empty()) columns = columns_for(factors.size(), basic, --resolution);
    plan.name = halvings == 0 ? fmt::format("2^{} factorial plan", basic)
                              : fmt::format("2^({}-{}) factorial plan of resolution {}", factors.size(), halvings,
                                            roman(resolution));
    for (std::size_t f = basic; f < factors.size(); ++f) {
        std::string product;
        for (std::size_t b = 0; b < basic; ++b) {
            if ((columns[f] & columns[b]) != 0) product += (product.empty() ? "" : "*") + factors[b].name;
        }
        plan.generators.push_back(factors[f].name + " = " + product);
    }
    for (Word highs = 0; highs < Word{1} << basic; ++highs) {
        SweepPlan::Row& row =
            plan.rows.emplace_back(SweepPlan::Row{.position = SourcePosition::in("`SweepOptions::factors`")});
        for (std::size_t f = 0; f < factors.size(); ++f) {
            const bool high = std::popcount(columns[f] & ~highs) % 2 == 0;
            row.values.push_back(factors[f].values[high ? 1 : 0]);
            row.signs += high ? '+' : '-';
        }
    }
    return plan;
}

SweepPlan latin_hypercube(const std::vector<Domain>& factors, std::size_t points, std::uint64_t seed) {
    SweepPlan plan = blank_plan(factors);
    if (points == 0 || points > SweepOptions::most_points) {
        throw Error(SourcePosition::in("`latin_hypercube()`"),
                    fmt::format("it must be from 1 to {}", SweepOptions::most_points), "Give the number of points");
    }
    plan.name = "Latin hypercube";
    const Columns columns = pairing(factors.size(), points, seed);
    for (std::size_t p = 0; p < points; ++p) {
        SweepPlan::Row& row =
            plan.rows.emplace_back(SweepPlan::Row{.position = SourcePosition::in("`SweepOptions::factors`")});
        for (std::size_t f = 0; f < factors.size(); ++f)
            row.values.push_back(value_at(factors[f], columns[f][p], points));
    }
    for (const Domain& factor : factors) {
        if (factor.kind != Domain::Kind::whole_numbers) continue;
        plan.notes.push_back(fmt::format("{} takes whole numbers only. For all between, write {}..{}.",
                                         quote(factor.name), fmt::format("{:.1f}", *as_number(factor.values[0])),
                                         fmt::format("{:.1f}", *as_number(factor.values[1]))));
    }
    return plan;
}

}  // namespace pnsim
