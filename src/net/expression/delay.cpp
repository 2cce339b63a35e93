// Compiles delays, and states each distribution's valid arguments and scales of time.
#include "net/expression/delay.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "net/expression/random_formula.hpp"
#include "net/expression/range.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

// An exponential draw exceeds 46 means with probability 1e-20. A normal draw exceeds 10 standard deviations even less
// often.
constexpr double max_exponential_draw = 46;
constexpr double max_normal_draw = 10;

std::string unless(bool holds, const char* fault) { return holds ? "" : fault; }

std::string fault_in_lists(const LawArguments& delay) {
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

/// Whether the argument says where the draws lie, and not how they spread. Only then does a negative one have a
/// meaning.
bool is_location(Distribution law, std::size_t argument) {
    switch (law) {
        case Distribution::uniform:
        case Distribution::triangular:
        case Distribution::pert:
        case Distribution::discrete:
        case Distribution::histogram:
        case Distribution::empirical:
        case Distribution::trace:
        case Distribution::density: return true;
        case Distribution::normal: return argument == 0;
        case Distribution::beta: return argument >= 2;
        default: return false;
    }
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

std::string LawArguments::fault() const {
    if (law == Distribution::composed) return "";
    const bool may_be_infinite =
        law == Distribution::fixed || law == Distribution::discrete || takes_observations(law) || is_exponential(law);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] >= 0 && (may_be_infinite || values[i] < infinity)) continue;
        const bool may_be_negative =
            (law == Distribution::lognormal_by_logs && i == 0) || (is_signed && is_location(law, i));
        if (may_be_negative && std::isfinite(values[i])) continue;
        std::string what = law == Distribution::fixed ? "the delay" : "an argument";
        if (is_exponential(law)) what = law == Distribution::exponential_by_rate ? "the rate" : "the mean";
        if (std::isnan(values[i])) return what + " is not a number";
        return what + (values[i] < 0 && !may_be_negative ? " is negative" : " is infinite");
    }
    switch (law) {
        case Distribution::uniform: return unless(values[0] <= values[1], "min is above max");
        case Distribution::density: return unless(values[0] < values[1], "min must be below max");
        case Distribution::beta:
            if (values[2] > values[3]) return "min is above max";
            return unless(values[0] > 0 && values[1] > 0, "a and b must be above zero");
        case Distribution::poisson: return unless(values[0] <= 1e15, "the mean is above 1e15");
        case Distribution::geometric: return unless(values[0] >= 1, "the mean must be 1 or more, as the draws are");
        case Distribution::pert:
        case Distribution::triangular:
            return unless(values[0] <= values[1] && values[1] <= values[2], "the mode must lie between min and max");
        case Distribution::erlang:
            return unless(values[0] >= 1 && values[0] == std::floor(values[0]), "k must be 1, 2, 3, ...");
        case Distribution::gamma_by_moments:
        case Distribution::lognormal_by_moments: return unless(values[0] > 0, "the mean must be above zero");
        case Distribution::gamma:
        case Distribution::weibull:
        case Distribution::pareto: return unless(values[0] > 0 && values[1] > 0, "shape and scale must be above zero");
        default: return takes_lists(law) ? fault_in_lists(*this) : "";
    }
}

double DelayValues::finest_scale() const {  // NOLINT(misc-no-recursion): compositions do not nest.
    const auto positive = [](double scale) { return least_positive({&scale, 1}); };
    switch (law) {
        case Distribution::exponential_by_rate: return positive(1 / values[0]);
        case Distribution::erlang: return positive(values[1]);
        case Distribution::gamma: return values[0] * values[1];
        case Distribution::weibull:
        case Distribution::pareto: return values[1];
        case Distribution::composed: return composition->finest_scale(values);
        case Distribution::beta: return positive(std::lerp(values[2], values[3], values[0] / (values[0] + values[1])));
        case Distribution::poisson: return std::max(1.0, values[0]);
        case Distribution::gamma_by_moments:
        case Distribution::lognormal_by_moments: return values[0];
        case Distribution::lognormal_by_logs: return positive(std::exp(values[0]));
        case Distribution::normal:
        case Distribution::uniform:
        case Distribution::density:
        case Distribution::pert:
        case Distribution::triangular: return positive(std::ranges::max(values) / 2);
        case Distribution::inverse:
            return least_positive(std::array{function_at(0.5), function_at(0.9), function_at(0.999)});
        default: return least_positive(values);
    }
}

double DelayValues::longest() const {  // NOLINT(misc-no-recursion): compositions do not nest.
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
        case Distribution::composed: return composition->bounds(values, Composition::Tails::cut).high;
        case Distribution::beta: return values[3];
        case Distribution::gamma_by_moments:
            return 2 * (values[0] + max_exponential_draw * values[1] * values[1] / values[0]);
        case Distribution::poisson: return 2 * (values[0] + max_exponential_draw);
        case Distribution::geometric: return 1 + max_exponential_draw * values[0];
        case Distribution::trace:
        case Distribution::inverse: return infinity;
        default: return std::ranges::max(values);
    }
}

bool DelayValues::has_atoms() const {  // NOLINT(misc-no-recursion): compositions do not nest.
    switch (law) {
        case Distribution::fixed:
        case Distribution::discrete:
        case Distribution::empirical:
        case Distribution::trace:
        case Distribution::poisson:
        case Distribution::geometric:
        case Distribution::beta:  // With a small a or b, many draws round to an end of the range.
        case Distribution::inverse: return true;
        case Distribution::composed: return composition->has_atoms();
        case Distribution::exponential_by_rate:
        case Distribution::exponential_by_mean: return rate() == infinity;
        case Distribution::uniform:
        case Distribution::pert:
        case Distribution::triangular: return values.front() == values.back();
        case Distribution::normal:
        case Distribution::erlang:
        case Distribution::lognormal_by_moments:
        case Distribution::gamma_by_moments:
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

// NOLINTNEXTLINE(misc-no-recursion): distributions nest no deeper than an expression does.
Delay compile_law(const Expression& whole, DistributionCall call, Scope& scope, Allowed allowed, bool is_signed) {
    Delay compiled{.law = call.law, .is_signed = is_signed};
    std::vector<Syntax>& arguments = call.arguments;
    const auto add_items = [&](Syntax list, std::vector<Formula>& formulas) {
        const auto add = [&](Syntax item) { formulas.push_back(scope.compile(whole, item, allowed)); };
        if (scope.for_each_item(whole, list, allowed, add)) return;
        add(list);  // It reports a misspelt name.
        whole.throw_error(quote(list.back().name) + " stands where a list or a table should be");
    };
    if (takes_observations(compiled.law)) {
        if (arguments.empty()) whole.throw_error("its file has not been read", "Call pnsim::load_data first");
        allowed = {};
        add_items(arguments[0], compiled.values);
        if (compiled.values.empty()) whole.throw_error("there are no values");
        arguments.clear();
    } else if (compiled.law == Distribution::density || compiled.law == Distribution::inverse) {
        allowed = {.unknown = allowed.unknown && !is_signed};
        compiled.function =
            scope.compile(whole, arguments[0], {.argument = compiled.law == Distribution::density ? "x" : "u"});
        arguments.erase(arguments.begin());
    } else if (takes_lists(compiled.law)) {
        add_items(arguments[1], compiled.weights);
        add_items(arguments[0], compiled.values);
        arguments.clear();
    }
    for (const Syntax argument : arguments) compiled.values.push_back(scope.compile(whole, argument, allowed));
    if (compiled.law == Distribution::beta) {
        compiled.values.push_back(call.min ? scope.compile(whole, *call.min, allowed) : Formula(0));
        compiled.values.push_back(call.max ? scope.compile(whole, *call.max, allowed) : Formula(1));
    }
    if (compiled.law == Distribution::uniform)
        compiled.open_ends = {arguments[0].back().label == "above", arguments[1].back().label == "below"};
    if (compiled.law == Distribution::erlang && (compiled.values[0].is(1) || compiled.values[0].is(infinity))) {
        compiled.law = compiled.values[0].is(1) ? Distribution::exponential_by_mean : Distribution::fixed;
        compiled.values.erase(compiled.values.begin());
    }
    if (compiled.is_constant()) {
        if (const std::string fault = compiled.constants().fault(); !fault.empty()) {
            whole.throw_error(fault, "Check the numbers and parameters in " + quote(whole.text()));
        }
    }
    return compiled;
}

Delay compile_delay(const Expression& delay, Scope& scope) {
    const Allowed allowed{.state = true, .tokens = true, .unknown = true};
    DistributionCall call = distribution_of(delay);
    if (call.law != Distribution::composed) return compile_law(delay, std::move(call), scope, allowed, false);
    RandomFormula value = compile_random(delay, scope, allowed);
    if (!value.draws()) return {.values = std::move(value.inputs)};
    return {.law = call.law, .values = std::move(value.inputs), .composition = std::move(value.composition)};
}

}  // namespace pnsim::net
