#include "net/delay.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "model/words.hpp"

namespace pnsim::net {
namespace {

// exp(-46) is 1e-20; a normal draw is as seldom ten deviations out.
constexpr double rarest_exponential = 46;
constexpr double rarest_normal = 10;

std::string unless(bool holds, const char* fault) { return holds ? "" : fault; }

std::string fault_in_lists(const DelayValues& delay) {
    const bool edges = delay.law == Law::histogram;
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

std::optional<std::size_t> length_argument(Law law) {
    switch (law) {
        case Law::fixed:
        case Law::exponential_by_mean:
        case Law::normal:
        case Law::lognormal_by_moments:
        case Law::lognormal_by_logs: return 0;
        case Law::uniform:
        case Law::erlang:
        case Law::gamma:
        case Law::weibull:
        case Law::pareto: return 1;
        case Law::triangular: return 2;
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
        law == Law::fixed || law == Law::discrete || takes_observations(law) || is_exponential(law);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const bool fine = (values[i] >= 0 || (law == Law::lognormal_by_logs && i == 0)) &&
                          (may_be_infinite || std::isfinite(values[i]));
        if (fine) continue;
        std::string what = law == Law::fixed ? "the delay" : "an argument";
        if (is_exponential(law)) what = law == Law::exponential_by_rate ? "the rate" : "the mean";
        if (std::isnan(values[i])) return what + " is not a number";
        return what + (values[i] < 0 ? " is negative" : " is infinite");
    }
    switch (law) {
        case Law::uniform: return unless(values[0] <= values[1], "min is above max");
        case Law::density: return unless(values[0] < values[1], "min must be below max");
        case Law::triangular:
            return unless(values[0] <= values[1] && values[1] <= values[2], "the mode must lie between min and max");
        case Law::erlang: return unless(values[0] >= 1 && values[0] == std::floor(values[0]), "k must be 1, 2, 3, ...");
        case Law::lognormal_by_moments: return unless(values[0] > 0, "the mean must be above zero");
        case Law::gamma:
        case Law::weibull:
        case Law::pareto: return unless(values[0] > 0 && values[1] > 0, "shape and scale must be above zero");
        default: return takes_lists(law) ? fault_in_lists(*this) : "";
    }
}

double DelayValues::finest_scale() const {
    const auto positive = [](double scale) { return least_positive({&scale, 1}); };
    switch (law) {
        case Law::exponential_by_rate: return positive(1 / values[0]);
        case Law::erlang: return positive(values[1]);
        case Law::gamma: return values[0] * values[1];
        case Law::weibull:
        case Law::pareto: return values[1];
        case Law::lognormal_by_moments: return values[0];
        case Law::lognormal_by_logs: return positive(std::exp(values[0]));
        case Law::normal:
        case Law::uniform:
        case Law::density:
        case Law::triangular: return positive(std::ranges::max(values) / 2);
        case Law::inverse: return least_positive(std::array{function_at(0.5), function_at(0.9), function_at(0.999)});
        default: return least_positive(values);
    }
}

double DelayValues::longest() const {
    switch (law) {
        case Law::exponential_by_rate:
        case Law::exponential_by_mean: return rarest_exponential / rate();
        case Law::hyperexponential: return rarest_exponential * std::ranges::max(values);
        case Law::erlang: return rarest_exponential * values[1];
        case Law::gamma: return 2 * (values[0] + rarest_exponential) * values[1];
        case Law::normal: return values[0] + rarest_normal * values[1];
        case Law::lognormal_by_moments:
            return values[0] * std::exp(rarest_normal * std::sqrt(std::log1p(std::pow(values[1] / values[0], 2))));
        case Law::lognormal_by_logs: return std::exp(values[0] + rarest_normal * values[1]);
        case Law::weibull: return values[1] * std::pow(rarest_exponential, 1 / values[0]);
        case Law::pareto: return values[1] * std::exp(rarest_exponential / values[0]);
        case Law::trace:
        case Law::inverse: return infinity;
        default: return std::ranges::max(values);
    }
}

bool DelayValues::has_atoms() const {
    switch (law) {
        case Law::fixed:
        case Law::discrete:
        case Law::empirical:
        case Law::trace:
        case Law::inverse: return true;
        case Law::exponential_by_rate:
        case Law::exponential_by_mean: return rate() == infinity;
        case Law::uniform:
        case Law::triangular: return values.front() == values.back();
        case Law::normal:
        case Law::erlang:
        case Law::lognormal_by_moments:
        case Law::lognormal_by_logs: return values[1] == 0;
        case Law::hyperexponential: return std::ranges::min(values) == 0;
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
    Distribution distribution = distribution_of(delay);
    Delay compiled{.law = distribution.law};
    const bool has_function = compiled.law == Law::density || compiled.law == Law::inverse;
    const Allowed allowed{.state = !has_function, .tokens = !has_function, .unknown = true};
    std::vector<Syntax>& arguments = distribution.arguments;
    if (takes_observations(compiled.law)) {
        if (arguments.empty()) delay.refuse("its file has not been read", "Call pnsim::load_data first");
        for (const Syntax item : operands_of(arguments[0])) compiled.values.emplace_back(scope.constant(delay, item));
        if (compiled.values.empty()) delay.refuse("there are no values");
        arguments.clear();
    } else if (has_function) {
        compiled.function = scope.compile(delay, arguments[0], {.argument = compiled.law == Law::density ? "x" : "u"});
        arguments.erase(arguments.begin());
    } else if (takes_lists(compiled.law)) {
        for (const Syntax item : operands_of(arguments[1])) {
            compiled.weights.push_back(scope.compile(delay, item, allowed));
        }
        arguments = operands_of(arguments[0]);
    }
    for (const Syntax argument : arguments) compiled.values.push_back(scope.compile(delay, argument, allowed));
    if (compiled.law == Law::erlang && (compiled.values[0].is(1) || compiled.values[0].is(infinity))) {
        compiled.law = compiled.values[0].is(1) ? Law::exponential_by_mean : Law::fixed;
        compiled.values.erase(compiled.values.begin());
    }
    if (compiled.is_constant()) {
        if (const std::string fault = compiled.constants().fault(); !fault.empty()) {
            delay.refuse(fault, "Check the numbers and parameters in " + quote(delay.text()));
        }
    }
    return compiled;
}

}  // namespace pnsim::net
