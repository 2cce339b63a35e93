#include "experiment/fit/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "experiment/fit/families.hpp"
#include "pnsim/experiment/fit.hpp"
#include "pnsim/support/error.hpp"
#include "results/round_number.hpp"
#include "support/thread_pool.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace fitting {
namespace {

/// No real data follow a law exactly, so a large sample would reject them all. A smaller distance than this, or a mean
/// that is off by a smaller share, does no harm to a model.
constexpr double harmless_error = 0.02;
constexpr double harmless_correlation = 0.05;
constexpr double most_erlang_stages = 10;

struct Candidate {
    Family family;
    std::optional<Law> law;  ///< empty if the family cannot give the data
    double log_likelihood = 0;
    double ks = 0;
};

void maximize_likelihood(Candidate& candidate, const GroupedData& data) {
    const Family& family = candidate.family;
    const auto cost = [&](const Parameters& parameters) {
        const std::optional<Law> law = family.law(parameters);
        return law ? -data.log_likelihood(*law) : HUGE_VAL;
    };
    if (!std::isfinite(cost(family.start))) return;
    candidate.law = family.law(family.steps.empty() ? family.start : minimize(cost, family.start, family.steps, 1e-5));
    candidate.log_likelihood = data.log_likelihood(*candidate.law);
    candidate.ks = data.ks_distance(*candidate.law);
}

// The order is that of Schwarz's criterion. Akaike's would give a needless parameter to one sample in six.
std::vector<Candidate> ranked_candidates(const GroupedData& data, bool may_be_discrete, unsigned threads) {
    std::vector<Candidate> all;
    if (may_be_discrete) {
        for (Family& family : discrete_families_for(data)) all.push_back({std::move(family)});
    }
    for (Family& family : families_for(data)) all.push_back({std::move(family)});
    // The families with the most parameters take longest and come last, so they are started first.
    ThreadPool(threads).for_each(all.size(),
                                 [&](std::size_t i) { maximize_likelihood(all[all.size() - 1 - i], data); });
    const auto gamma = std::ranges::find_if(all, [](const Candidate& one) { return one.family.name == "gamma"; });
    const double stages = gamma->law ? std::round(gamma->law->arguments.front()) : 0;
    if (stages > 1 && stages <= most_erlang_stages)
        maximize_likelihood(all.emplace_back(Candidate{erlang_family(stages, data.mean())}), data);
    // A law that is hardly shifted would only repeat the plain one.
    std::erase_if(all, [&](const Candidate& one) {
        return !one.law ||
               (one.family.name.starts_with("shifted") && one.law->arguments.front() < data.quantile(0.5) / 1000);
    });
    std::ranges::stable_sort(all, {}, [penalty = std::max(std::log(data.count()), 2.0)](const Candidate& one) {
        return penalty * one.family.complexity - 2 * one.log_likelihood;
    });
    return all;
}

/// Values that lie close together, far from 0, need more digits.
int digits_for(const GroupedData& data) {
    return 4 + static_cast<int>(std::clamp(std::floor(std::log10(data.mean() / data.sd())), 0.0, 11.0));
}

std::string expression_for(const Candidate& candidate, int digits) {
    std::string text = candidate.family.form;
    for (const double argument : candidate.law->arguments)
        text.replace(text.find("{}"), 2, with_digits(argument, digits));
    return text;
}

/// The observations as a short table with the same mean. Its rows hold ever fewer of them towards the longest.
std::string table_of_observations(const GroupedData& data) {
    std::string values;
    std::string weights;
    double left = data.count();
    double count = 0;
    double sum = 0;
    for (const GroupedData::Group& group : data.groups()) {
        count += group.count;
        sum += group.count * group.mean;
        if (count < std::min(data.count() / 40, left / 3)) continue;
        values += (values.empty() ? "" : ", ") + with_digits(sum / count, digits_for(data));
        weights += (weights.empty() ? "" : ", ") + number_text(count);
        left -= count;
        count = sum = 0;
    }
    return "discrete(values=[" + values + "], weights=[" + weights + "])";
}

/// The edges of the bars lie halfway between possible values, so that each bar holds equally many of those.
ObservedHistogram histogram_of(const GroupedData& data) {
    const std::vector<double>& sorted = data.sorted();
    const double step = data.rounding().step;
    const double low = sorted.front();
    const double high = std::min(sorted.back(), low + 1.2 * std::max(data.quantile(0.99) - low, data.sd()));
    const double wanted = std::clamp(3 * std::cbrt(data.count()), 8.0, 50.0);
    ObservedHistogram histogram{.width = round_number_from((high - low) / wanted)};
    if (step > 0) histogram.width = std::ceil(histogram.width / step - 1e-9) * step;
    histogram.from = std::floor(low / histogram.width) * histogram.width;
    if (step > 0) histogram.from = low - (std::floor((low - histogram.from) / step + 1e-9) + 0.5) * step;
    auto first = sorted.begin();
    while (first != sorted.end() &&
           histogram.from + histogram.width * static_cast<double>(histogram.bars.size()) <= high) {
        const auto end = std::lower_bound(
            first, sorted.end(), histogram.from + histogram.width * static_cast<double>(histogram.bars.size() + 1));
        histogram.bars.push_back(static_cast<double>(end - first) / data.count());
        first = end;
    }
    return histogram;
}

std::vector<double> bars_of(const Law& law, const GroupedData& data, const ObservedHistogram& histogram) {
    const auto below = [&](std::size_t bar) {
        const double edge = histogram.from + histogram.width * static_cast<double>(bar);
        return data.probability_up_to(law, edge - data.rounding().step / 2);
    };
    std::vector<double> bars;
    for (std::size_t bar = 0; bar < histogram.bars.size(); ++bar) bars.push_back(below(bar + 1) - below(bar));
    return bars;
}

/// The distance hardly feels the longest values, but a queue does, so the mean is tested too.
bool is_adequate(const Candidate& candidate, const GroupedData& data, double correlation) {
    // Correlated values hold less information than as many independent ones.
    const double r = std::clamp(correlation, 0.0, 0.5);
    const double root = std::sqrt(data.count() * (1 - r) / (1 + r));
    const Law& law = *candidate.law;
    const double allowance = std::max(harmless_error * data.mean(), 4 * std::max(law.sd, data.sd()) / root);
    return candidate.ks <= std::max(harmless_error, candidate.family.critical_distance / root) &&
           std::abs(law.mean - data.mean()) <= allowance;
}

void add_notes(DurationFit& found, const std::string& subject) {
    constexpr std::uint64_t few = 30;
    const auto chosen = std::ranges::find_if(found.fits, &FittedLaw::adequate);
    if (chosen == found.fits.end()) {
        const FittedLaw& best = found.fits.front();
        found.notes.emplace_back(
            fmt::format(
                "No distribution fits {}: the best, {}, is off by a distance of {:.2g}, and by {:.2g}% in its mean",
                subject, best.name, best.ks, 100 * std::abs(best.mean / found.mean - 1)),
            "The delay to use is a table of the observations. If they mix several kinds, fit each kind alone");
    } else if (!std::isfinite(chosen->sd)) {
        found.notes.push_back(fmt::format("The law of {} has an infinite {}, so a queue's mean wait is infinite.",
                                          subject, std::isfinite(chosen->mean) ? "variance" : "mean"));
    }
    if (found.correlated) {
        found.notes.emplace_back(
            fmt::format("In their order, {} are correlated: {:.2f} from each to the next", subject, found.correlation),
            "They drift, come in spells, or were sorted. A model that draws them independently may wait "
            "differently, and trace(file=...) replays them as they came");
    }
    if (found.count < few)
        found.notes.push_back(
            fmt::format("With only {} observations, many laws fit {} about equally well.", found.count, subject));
}

}  // namespace

std::string with_digits(double number, int digits) {
    return number_text(as_number(fmt::format("{:.{}g}", number, digits)).value_or(number));
}

DurationFit fit_durations(std::span<const double> values, std::optional<Rounding> rounding, const std::string& subject,
                          unsigned threads) {
    const GroupedData data({values.begin(), values.end()}, rounding);
    DurationFit found{.count = values.size(),
                      .mean = data.mean(),
                      .sd = data.sd(),
                      .min = data.sorted().front(),
                      .max = data.sorted().back(),
                      .resolution = data.rounding().step};
    if (found.max - found.min <= 1e-9 * found.max) {
        found.sd = 0;
        found.adequate = true;
        found.expression = with_digits(found.mean, 9);
        found.fits = {{"fixed", found.expression, 2, 0, found.mean, 0, true, {1}}};
        const double width = found.mean > 0 ? found.mean / 10 : 1;
        found.histogram = {found.mean - width / 2, width, {1}};
        return found;
    }
    found.correlation = data.rank_autocorrelation(values);
    // Chance gives a correlation beyond this bound once in a thousand samples.
    found.correlated = std::abs(found.correlation) > std::max(harmless_correlation, 3.3 / std::sqrt(data.count()));
    found.histogram = histogram_of(data);
    for (const Candidate& candidate : ranked_candidates(data, !rounding, threads)) {
        const Law& law = *candidate.law;
        found.fits.push_back(
            {candidate.family.name, expression_for(candidate, digits_for(data)),
             2 * std::min(std::ceil(candidate.family.complexity), static_cast<double>(law.arguments.size())) -
                 2 * candidate.log_likelihood,
             candidate.ks, law.mean, law.sd, is_adequate(candidate, data, found.correlation),
             bars_of(law, data, found.histogram)});
    }
    const auto chosen = std::ranges::find_if(found.fits, &FittedLaw::adequate);
    found.adequate = chosen != found.fits.end();
    found.expression = found.adequate ? chosen->expression : table_of_observations(data);
    add_notes(found, subject);
    return found;
}

}  // namespace fitting

DurationFit fit(const ObservedDurations& durations, const FitOptions& options) {
    const std::vector<double>& values = durations.values;
    if (values.size() < fitting::fewest_observations) {
        throw Error(durations.source, fmt::format("too few values to fit: there are {}", values.size()),
                    fmt::format("Give at least {}, and better some hundreds", fitting::fewest_observations));
    }
    // The squares of the values must not overflow or vanish.
    const auto faulty = std::ranges::find_if(values, [](double x) { return !(x == 0 || (x > 1e-100 && x < 1e100)); });
    if (faulty != values.end()) {
        throw Error(durations.source,
                    fmt::format("value number {} is {}, which is no duration", faulty - values.begin() + 1, *faulty),
                    "Mend it, or remove it");
    }
    DurationFit found = fitting::fit_durations(values, std::nullopt, "the values", options.threads);
    found.name = durations.name;
    found.time_unit = durations.time_unit;
    found.notes.insert(found.notes.begin(), durations.notes.begin(), durations.notes.end());
    return found;
}

}  // namespace pnsim
