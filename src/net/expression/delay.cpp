// Compiles delays, and states each distribution's valid arguments and scales of time.
#include "net/expression/delay.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "support/words.hpp"

namespace pnsim::net {
namespace {

// An exponential draw exceeds 46 means with probability 1e-20. A normal draw exceeds 10 standard deviations even less
// often.
constexpr double max_exponential_draw = 46;
constexpr double max_normal_draw = 10;

std::string unless(bool holds, const char* fault) { return holds ? "" : fault; }

std::string fault_in_lists(const DelayValues& delay) {
    const bool edges = delay.law == Distribution::histogram;
    if (delay.weights.size() + (edges ? 1 : 0) != delay.values.size()) {
        return edges ? "there must be one edge more than there are weights" : "the two lists differ in length";
    }
    if (std::ranges::any_of(delay.weights, [](double w) { return !(w >= 0 && w < infinity); })) {
        return "a weight is negative, infinite or not a number";
    }
    if (std::accumulate(delay.weights.begin(), delay.weights.end(), 0.0) <= 0) return "no weight is above zero";
    return unless(!edges || std::ranges::adjacent_find(delay.values, std::greater_equal{}) == delay.values.end(),
                  "the edges must rise");
}

/// The least of the numbers that is above zero.
double least_positive(std::span<const double> numbers) {
    double least = infinity;
    for (const double number : numbers) {
        if (number > 0) least = std::min(least, number);
    }
    return least;
}

}  // namespace

std::optional<std::size_t> length_argument(Distribution law) {
    switch (law) {
        case Distribution::fixed:
        case Distribution::exponential_by_mean:
        case Distribution::normal:
        case Distribution::lognormal_by_moments:
        case Distribution::lognormal_by_logs: return 0;
        case Distribution::uniform:
        case Distribution::erlang:
        case Distribution::gamma:
        case Distribution::weibull:
        case Distribution::pareto: return 1;
        case Distribution::triangular: return 2;
        default: return std::nullopt;
    }
}

bool DelayValues::is_never() const {
    if (is_exponential(law)) return rate() == 0;
    if (const auto length = length_argument(law)) return values[*length] == infinity;
    return takes_lists(law) && std::ranges::all_of(values, [](double value) { return value == infinity; });
}

std::string DelayValues::fault() const {
    const bool may_be_infinite =
        law == Distribution::fixed || law == Distribution::discrete || takes_observations(law) || is_exponential(law);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const bool fine = (values[i] >= 0 || (law == Distribution::lognormal_by_logs && i == 0)) &&
                          (may_be_infinite || std::isfinite(values[i]));
        if (fine) continue;
        std::string what = law == Distribution::fixed ? "the delay" : "an argument";
        if (is_exponential(law)) what = law == Distribution::exponential_by_rate ? "the rate" : "the mean";
        if (std::isnan(values[i])) return what + " is not a number";
        return what + (values[i] < 0 ? " is negative" : " is infinite");
    }
    switch (law) {
        case Distribution::uniform: return unless(values[0] <= values[1], "min is above max");
        case Distribution::density: return unless(values[0] < values[1], "min must be below max");
        case Distribution::triangular:
            return unless(values[0] <= values[1] && values[1] <= values[2], "the mode must lie between min and max");
        case Distribution::erlang:
            return unless(values[0] >= 1 && values[0] == std::floor(values[0]), "k must be 1, 2, 3, ...");
        case Distribution::lognormal_by_moments: return unless(values[0] > 0, "the mean must be above zero");
        case Distribution::gamma:
        case Distribution::weibull:
        case Distribution::pareto: return unless(values[0] > 0 && values[1] > 0, "shape and scale must be above zero");
        default: return takes_lists(law) ? fault_in_lists(*this) : "";
    }
}

double DelayValues::finest_scale() const {
    const auto positive = [](double scale) { return least_positive({&scale, 1}); };
    switch (law) {
        case Distribution::exponential_by_rate: return positive(1 / values[0]);
        case Distribution::erlang: return positive(values[1]);
        case Distribution::gamma: return values[0] * values[1];
        case Distribution::weibull:
        case Distribution::pareto: return values[1];
        case Distribution::lognormal_by_moments: return values[0];
        case Distribution::lognormal_by_logs: return positive(std::exp(values[0]));
        case Distribution::normal:
        case Distribution::uniform:
        case Distribution::density:
        case Distribution::triangular: return positive(std::ranges::max(values) / 2);
        case Distribution::inverse:
            return least_positive(std::array{function_at(0.5), function_at(0.9), function_at(0.999)});
        default: return least_positive(values);
    }
}

double DelayValues::longest() const {
    switch (law) {
        case Distribution::exponential_by_rate:
        case Distribution::exponential_by_mean: return max_exponential_draw / rate();
        case Distribution::hyperexponential: return max_exponential_draw * std::ranges::max(values);
        case Distribution::erlang: return max_exponential_draw * values[1];
        case Distribution::gamma: return 2 * (values[0] + max_exponential_draw) * values[1];
        case Distribution::normal: return values[0] + max_normal_draw * values[1];
        case Distribution::lognormal_by_moments:
            return values[0] * std::exp(max_normal_draw * std::sqrt(std::log1p(std::pow(values[1] / values[0], 2))));
        case Distribution::lognormal_by_logs: return std::exp(values[0] + max_normal_draw * values[1]);
        case Distribution::weibull: return values[1] * std::pow(max_exponential_draw, 1 / values[0]);
        case Distribution::pareto: return values[1] * std::exp(max_exponential_draw / values[0]);
        case Distribution::trace:
        case Distribution::inverse: return infinity;
        default: return std::ranges::max(values);
    }
}

bool DelayValues::has_atoms() const {
    switch (law) {
        case Distribution::fixed:
        case Distribution::discrete:
        case Distribution::empirical:
        case Distribution::trace:
        case Distribution::inverse: return true;
        case Distribution::exponential_by_rate:
        case Distribution::exponential_by_mean: return rate() == infinity;
        case Distribution::uniform:
        case Distribution::triangular: return values.front() == values.back();
        case Distribution::normal:
        case Distribution::erlang:
        case Distribution::lognormal_by_moments:
        case Distribution::lognormal_by_logs: return values[1] == 0;
        case Distribution::hyperexponential: return std::ranges::min(values) == 0;
        default: return false;
    }
}

bool Delay::is_constant() const {
    return std::ranges::all_of(values, &Formula::is_constant) && std::ranges::all_of(weights, &Formula::is_constant);
}

DelayValues Delay::constants() const {
    DelayValues found{.function = function};
    evaluate(found, [](Op, std::uint32_t) { return not_a_number; });
    return found;
}

Delay compile_delay(const Expression& delay, Scope& scope) {
    DistributionCall distribution = distribution_of(delay);
    Delay compiled{.law = distribution.law};
    const bool has_function = compiled.law == Distribution::density || compiled.law == Distribution::inverse;
    const Allowed allowed{.state = !has_function, .tokens = !has_function, .unknown = true};
    std::vector<Syntax>& arguments = distribution.arguments;
    if (takes_observations(compiled.law)) {
        if (arguments.empty()) delay.throw_error("its file has not been read", "Call pnsim::load_data first");
        for (const Syntax item : operands_of(arguments[0])) compiled.values.emplace_back(scope.constant(delay, item));
        if (compiled.values.empty()) delay.throw_error("there are no values");
        arguments.clear();
    } else if (has_function) {
        compiled.function =
            scope.compile(delay, arguments[0], {.argument = compiled.law == Distribution::density ? "x" : "u"});
        arguments.erase(arguments.begin());
    } else if (takes_lists(compiled.law)) {
        for (const Syntax item : operands_of(arguments[1])) {
            compiled.weights.push_back(scope.compile(delay, item, allowed));
        }
        arguments = operands_of(arguments[0]);
    }
    for (const Syntax argument : arguments) compiled.values.push_back(scope.compile(delay, argument, allowed));
    if (compiled.law == Distribution::erlang && (compiled.values[0].is(1) || compiled.values[0].is(infinity))) {
        compiled.law = compiled.values[0].is(1) ? Distribution::exponential_by_mean : Distribution::fixed;
        compiled.values.erase(compiled.values.begin());
    }
    if (compiled.is_constant()) {
        if (const std::string fault = compiled.constants().fault(); !fault.empty()) {
            delay.throw_error(fault, "Check the numbers and parameters in " + quote(delay.text()));
        }
    }
    return compiled;
}

}  // namespace pnsim::net
