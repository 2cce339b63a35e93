// The densities, distribution functions and moments of the laws of docs/reference/model.md.
#include "experiment/fit/families.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace pnsim::fitting {
namespace {

namespace policies = boost::math::policies;
/// A search may try absurd parameters, which must give a useless number and not an exception.
using Lenient = policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>,
                                 policies::domain_error<policies::ignore_error>,
                                 policies::evaluation_error<policies::ignore_error>>;
using MaybeLaw = std::optional<Law>;

constexpr double log_root_two_pi = 0.91893853320467274;
constexpr double log_of_zero = -HUGE_VAL;

double log_gamma(double x) { return boost::math::lgamma(x, Lenient()); }
double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

MaybeLaw exponential_law(double shift, double mean, std::vector<double> arguments) {
    if (!(shift >= 0 && mean > 0)) return std::nullopt;
    return Law{
        [=, scale = std::log(mean)](double x, double) { return x < shift ? log_of_zero : (shift - x) / mean - scale; },
        [=](double x) { return x < shift ? 0 : -std::expm1((shift - x) / mean); }, shift + mean, mean,
        std::move(arguments)};
}

/// The mean is a parameter in place of the scale, because its estimate does not depend on that of the shape.
MaybeLaw gamma_law(double shape, double mean, bool shows_mean) {
    // Beyond this shape the law is as good as normal, and its distribution function is slow.
    if (!(shape > 0 && shape < 1e5 && mean > 0)) return std::nullopt;
    const double scale = mean / shape;
    const double constant = log_gamma(shape) + shape * std::log(scale);
    return Law{[=](double x, double log_x) { return (shape - 1) * log_x - x / scale - constant; },
               [=](double x) { return boost::math::gamma_p(shape, x / scale, Lenient()); },
               mean,
               mean / std::sqrt(shape),
               {shape, shows_mean ? mean : scale}};
}

MaybeLaw lognormal_law(const Parameters& p) {
    const double mu = p[0];
    const double sigma = p[1];
    if (!(sigma > 0 && sigma < 15)) return std::nullopt;
    const double mean = std::exp(mu + sigma * sigma / 2);
    const double sd = mean * std::sqrt(std::expm1(sigma * sigma));
    return Law{[=, constant = std::log(sigma) + log_root_two_pi](double, double log_x) {
                   const double z = (log_x - mu) / sigma;
                   return -z * z / 2 - log_x - constant;
               },
               [=](double x) { return normal_cdf((std::log(x) - mu) / sigma); },
               mean,
               sd,
               {mean, sd}};
}

MaybeLaw weibull_law(const Parameters& p) {
    const double shape = p[0];
    const double scale = p[1];
    if (!(shape > 0.05 && scale > 0)) return std::nullopt;
    const double first = log_gamma(1 + 1 / shape);
    const double mean = scale * std::exp(first);
    return Law{[=, log_scale = std::log(scale), log_shape = std::log(shape)](double, double log_x) {
                   const double z = shape * (log_x - log_scale);
                   return log_shape - log_x + z - std::exp(z);
               },
               [=](double x) { return -std::expm1(-std::pow(x / scale, shape)); }, mean,
               mean * std::sqrt(std::abs(std::expm1(log_gamma(1 + 2 / shape) - 2 * first))), p};
}

/// A negative draw is drawn again, so the law is truncated at 0.
MaybeLaw normal_law(const Parameters& p) {
    const double centre = p[0];
    const double sd = p[1];
    if (!(centre > 0 && sd > 0)) return std::nullopt;
    const double a = centre / sd;
    const double kept = normal_cdf(a);
    const double hazard = std::exp(-a * a / 2 - log_root_two_pi) / kept;
    return Law{[=, constant = std::log(sd * kept) + log_root_two_pi](double x, double) {
                   const double z = (x - centre) / sd;
                   return -z * z / 2 - constant;
               },
               [=](double x) { return (normal_cdf((x - centre) / sd) - (1 - kept)) / kept; }, centre + sd * hazard,
               sd * std::sqrt(1 - a * hazard - hazard * hazard), p};
}

MaybeLaw uniform_law(const Parameters& p) {
    const double low = p[0];
    const double high = p[1];
    if (!(low >= 0 && high > low)) return std::nullopt;
    return Law{
        [=, inside = -std::log(high - low)](double x, double) { return x < low || x > high ? log_of_zero : inside; },
        [=](double x) { return std::clamp((x - low) / (high - low), 0.0, 1.0); }, (low + high) / 2,
        (high - low) / std::sqrt(12), p};
}

MaybeLaw triangular_law(const Parameters& p) {
    const double low = p[0];
    const double mode = p[1];
    const double high = p[2];
    if (!(low >= 0 && low < mode && mode < high)) return std::nullopt;
    const double rise = 1 / ((high - low) * (mode - low));
    const double fall = 1 / ((high - low) * (high - mode));
    return Law{[=](double x, double) {
                   return x <= low || x >= high ? log_of_zero
                                                : std::log(2 * std::min(rise * (x - low), fall * (high - x)));
               },
               [=](double x) {
                   x = std::clamp(x, low, high);
                   return x < mode ? rise * (x - low) * (x - low) : 1 - fall * (high - x) * (high - x);
               },
               (low + mode + high) / 3, std::hypot(mode - low, high - mode, high - low) / 6, p};
}

MaybeLaw beta_law(double a, double b, double low, double high, std::vector<double> arguments) {
    if (!(a > 0 && b > 0 && a + b < 1000 && low >= 0 && high > low)) return std::nullopt;
    const double range = high - low;
    const double constant = log_gamma(a) + log_gamma(b) - log_gamma(a + b) + (a + b - 1) * std::log(range);
    return Law{[=](double x, double) {
                   if (x <= low || x >= high) return log_of_zero;
                   return (a - 1) * std::log(x - low) + (b - 1) * std::log(high - x) - constant;
               },
               [=](double x) { return boost::math::ibeta(a, b, std::clamp((x - low) / range, 0.0, 1.0), Lenient()); },
               low + range * a / (a + b), range * std::sqrt(a * b / (a + b + 1)) / (a + b), std::move(arguments)};
}

MaybeLaw pert_law(const Parameters& p) {
    const double share = (p[1] - p[0]) / (p[2] - p[0]);
    return share >= 0 && share <= 1 ? beta_law(1 + 4 * share, 5 - 4 * share, p[0], p[2], p) : std::nullopt;
}

MaybeLaw pareto_law(const Parameters& p) {
    const double shape = p[0];
    const double scale = p[1];
    if (!(shape > 0 && scale > 0)) return std::nullopt;
    const double mean = shape > 1 ? scale * shape / (shape - 1) : HUGE_VAL;
    return Law{[=, constant = std::log(shape) + shape * std::log(scale)](double x, double log_x) {
                   return x < scale ? log_of_zero : constant - (shape + 1) * log_x;
               },
               [=](double x) { return x < scale ? 0 : 1 - std::pow(scale / x, shape); }, mean,
               shape > 2 ? mean / std::sqrt(shape * (shape - 2)) : HUGE_VAL, p};
}

/// The parameters are the logarithms of the two means, and of the odds of the shorter.
MaybeLaw hyperexponential_law(const Parameters& p) {
    if (!(p[0] < p[1] && std::abs(p[2]) < 20)) return std::nullopt;
    const double quick = std::exp(p[0]);
    const double slow = std::exp(p[1]);
    const double rare = 1 / (1 + std::exp(p[2]));
    const double usual = 1 - rare;
    const double mean = usual * quick + rare * slow;
    return Law{[=](double x, double) {
                   return std::log(usual / quick * std::exp(x / slow - x / quick) + rare / slow) - x / slow;
               },
               [=](double x) { return -usual * std::expm1(-x / quick) - rare * std::expm1(-x / slow); },
               mean,
               std::sqrt(2 * (usual * quick * quick + rare * slow * slow) - mean * mean),
               {quick, slow, usual, rare}};
}

MaybeLaw shifted_law(double shift, MaybeLaw law) {
    if (!law || !(shift > 0)) return std::nullopt;
    law->arguments.insert(law->arguments.begin(), shift);
    return Law{[=, inner = law->log_density](double x, double) {
                   return x > shift ? inner(x - shift, std::log(x - shift)) : log_of_zero;
               },
               [=, inner = law->cdf](double x) { return x > shift ? inner(x - shift) : 0; }, shift + law->mean, law->sd,
               law->arguments};
}

/// Adds the laws that begin at some least value above 0. `low` is just below the observations.
void add_shifted_families(const GroupedData& data, double low, std::vector<Family>& all) {
    const double sd = data.sd();
    // An end gains about twice as much likelihood by chance as another parameter does.
    all.push_back({"shifted exponential",
                   "{} + exponential(mean={})",
                   2.5,
                   {low, data.mean() - low},
                   {-sd / 20, sd / 20},
                   [](const Parameters& p) { return exponential_law(p[0], p[1], p); }});
    // Both likelihoods grow without bound if the law may pile up at the least observation, so the shapes are limited.
    const double shift = low - std::min(sd, low) / 4;
    const double rest = data.mean() - shift;
    const double shape = std::max(1.1, rest * rest / (sd * sd));
    const double sigma = std::sqrt(std::log1p(1 / shape));
    const double step = (low - shift) / 2;
    all.push_back({"shifted gamma",
                   "{} + gamma(shape={}, scale={})",
                   3,
                   {shift, shape, data.mean()},
                   {step, shape / 10, sd / 20},
                   [](const Parameters& p) {
                       return p[1] >= 1 ? shifted_law(p[0], gamma_law(p[1], p[2] - p[0], false)) : std::nullopt;
                   }});
    all.push_back({"shifted lognormal",
                   "{} + lognormal(mean={}, sd={})",
                   3,
                   {shift, std::log(rest) - sigma * sigma / 2, sigma},
                   {step, sigma / 10, sigma / 10},
                   [](const Parameters& p) {
                       return p[2] <= 2 ? shifted_law(p[0], lognormal_law({p[1], p[2]})) : std::nullopt;
                   }});
}

/// The mean and the standard deviation of the logarithms of the positive values.
std::pair<double, double> moments_of_logs(const GroupedData& data) {
    double count = 0;
    double mean = 0;
    double squares = 0;
    for (const GroupedData::Group& group : data.groups()) {
        if (group.mean == 0) continue;
        count += group.count;
        const double distance = group.log_mean - mean;
        mean += distance * group.count / count;
        squares += group.count * distance * (group.log_mean - mean);
    }
    return {mean, squares > 0 ? std::sqrt(squares / count) : 1};
}

/// Adds the laws that have a least value, or two ends. The first guess at an end is just outside the observations.
void add_bounded_families(const GroupedData& data, double mean_of_logs, std::vector<Family>& all) {
    const double mean = data.mean();
    const double sd = data.sd();
    const double near = sd / 20;
    const double least = *std::ranges::upper_bound(data.sorted(), 0.0);
    const double low = std::max(0.0, least - data.rounding().step / 2);
    const double high = data.sorted().back() + data.rounding().step / 2;
    all.push_back({"uniform", "uniform(min={}, max={})", 2, {low, high}, {-near, near}, uniform_law, 1.63});
    // In a small sample, a law that starts at the least observation would often win by chance.
    constexpr double fewest_for_a_least_value = 30;
    if (low > 0 && data.count() >= fewest_for_a_least_value) {
        const double shape = 1 / (mean_of_logs - std::log(low));
        all.push_back({"pareto", "pareto(shape={}, scale={})", 2, {shape, low}, {shape / 10, -low / 100}, pareto_law});
        add_shifted_families(data, low, all);
    }
    const double left = std::max(0.0, low - near);
    const double right = high + near;
    const auto inside = [&](double mode) { return std::clamp(mode, left + near / 2, right - near / 2); };
    const Parameters steps{near / 2, sd / 4, near};
    all.push_back({"triangular",
                   "triangular(min={}, mode={}, max={})",
                   3,
                   {left, inside(3 * mean - left - right), right},
                   steps,
                   triangular_law});
    all.push_back({"pert",
                   "pert(min={}, mode={}, max={})",
                   3,
                   {left, inside((6 * mean - left - right) / 4), right},
                   steps,
                   pert_law});

    const bool is_a_share = data.sorted().back() <= 1 && sd > 0.03;
    const double from = is_a_share ? 0 : left;
    const double range = (is_a_share ? 1 : right) - from;
    const double share = (mean - from) / range;
    const double both = share * (1 - share) * range * range / (sd * sd) - 1;
    const double a = std::max(share * both, is_a_share ? 0.1 : 1);
    const double b = std::max((1 - share) * both, is_a_share ? 0.1 : 1);
    if (is_a_share) {
        all.push_back({"beta", "beta(a={}, b={})", 2, {a, b}, {a / 10, b / 10}, [](const Parameters& p) {
                           return beta_law(p[0], p[1], 0, 1, p);
                       }});
    } else {
        // With a shape below 1 the density is infinite at an end, and then the likelihood has no maximum. With large
        // shapes the ends mean nothing, and a shifted gamma or a normal law does as well.
        all.push_back({"beta",
                       "beta(a={}, b={}, min={}, max={})",
                       4,
                       {a, b, left, right},
                       {a / 10, b / 10, near / 2, near},
                       [](const Parameters& p) {
                           return std::min(p[0], p[1]) >= 1 && p[0] + p[1] < 40 ? beta_law(p[0], p[1], p[2], p[3], p)
                                                                                : std::nullopt;
                       }});
    }
}

/// The law that gives each of a few values its share of the observations.
Family table_family(const GroupedData& data) {
    const std::vector<GroupedData::Group>& groups = data.groups();
    std::string blanks = "{}";
    for (std::size_t g = 1; g < groups.size(); ++g) blanks += ", {}";
    const auto share_within = [&data](double from, double to) {
        const auto& all = data.sorted();
        return static_cast<double>(std::ranges::upper_bound(all, to) - std::ranges::lower_bound(all, from)) /
               data.count();
    };
    Law law{[=, step = data.rounding().step](double x, double) { return std::log(share_within(x, x) / step); },
            [=](double x) { return share_within(0, x); }, data.mean(), data.sd()};
    for (const GroupedData::Group& group : groups) law.arguments.push_back(group.mean);
    for (const GroupedData::Group& group : groups) law.arguments.push_back(group.count / data.count());
    return {"discrete",
            "discrete(values=[" + blanks + "], weights=[" + blanks + "])",
            static_cast<double>(groups.size() - 1),
            {},
            {},
            [law](const Parameters&) { return law; }};
}

}  // namespace

Family erlang_family(double stages, double mean) {
    return {"erlang",    "erlang(k={}, mean={})",
            1.5,         {mean},
            {mean / 50}, [stages](const Parameters& p) { return gamma_law(stages, p[0], true); }};
}

std::vector<Family> families_for(const GroupedData& data) {
    const double mean = data.mean();
    const double sd = data.sd();
    const auto [mu, sigma] = moments_of_logs(data);
    const double shape = mean * mean / (sd * sd);
    // The logarithm of a Weibull draw has Gumbel's law, whose moments give the first guess.
    const double weibull_shape = std::numbers::pi / std::sqrt(6) / sigma;
    const double weibull_scale = std::exp(mu + std::numbers::egamma / weibull_shape);
    std::vector<Family> all{
        {"exponential",
         "exponential(mean={})",
         1,
         {mean},
         {mean / 50},
         [](const Parameters& p) { return exponential_law(0, p[0], p); }},
        {"gamma",
         "gamma(shape={}, scale={})",
         2,
         {shape, mean},
         {shape / 10, sd / 20},
         [](const Parameters& p) { return gamma_law(p[0], p[1], false); }},
        {"lognormal", "lognormal(mean={}, sd={})", 2, {mu, sigma}, {sigma / 20, sigma / 20}, lognormal_law},
        {"weibull",
         "weibull(shape={}, scale={})",
         2,
         {weibull_shape, weibull_scale},
         {weibull_shape / 10, weibull_scale / weibull_shape / 20},
         weibull_law},
        {"normal", "normal(mean={}, sd={})", 2, {mean, sd}, {sd / 20, sd / 20}, normal_law}};
    if (shape < 1) {
        // The first guess has the mean and the variance of the data, and each phase gives half of the mean.
        const double usual = (1 + std::sqrt((1 - shape) / (1 + shape))) / 2;
        all.push_back({"hyperexponential",
                       "hyperexponential(means=[{}, {}], weights=[{}, {}])",
                       3,
                       {std::log(mean / 2 / usual), std::log(mean / 2 / (1 - usual)), std::log(usual / (1 - usual))},
                       {-0.3, 0.3, 0.5},
                       hyperexponential_law});
    }
    add_bounded_families(data, mu, all);
    return all;
}

std::vector<Family> discrete_families_for(const GroupedData& data) {
    constexpr std::size_t most_listed_values = 8;
    std::vector<Family> all;
    if (data.rounding().step == 0) return all;
    if (data.groups().size() <= most_listed_values) all.push_back(table_family(data));
    const double least = data.sorted().front();
    if (data.rounding().step != 1 || least != std::floor(least)) return all;
    const double mean = data.mean();
    Law poisson{[=](double x, double) { return x * std::log(mean) - mean - log_gamma(x + 1); },
                [=](double x) { return boost::math::gamma_q(std::floor(x) + 1, mean, Lenient()); },
                mean,
                std::sqrt(mean),
                {mean}};
    all.push_back({"poisson", "poisson(mean={})", 1, {}, {}, [poisson](const Parameters&) { return poisson; }});
    // With a large mean, a geometric law is an exponential one that was rounded.
    if (least < 1 || mean > 10) return all;
    const double log_miss = std::log1p(-1 / mean);
    Law geometric{[=](double x, double) { return (x - 1) * log_miss - std::log(mean); },
                  [=](double x) { return -std::expm1(std::floor(x) * log_miss); },
                  mean,
                  std::sqrt(mean * (mean - 1)),
                  {mean}};
    all.push_back({"geometric", "geometric(mean={})", 1, {}, {}, [geometric](const Parameters&) { return geometric; }});
    return all;
}

}  // namespace pnsim::fitting
