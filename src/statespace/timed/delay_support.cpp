// States the support of each distribution. One that is not listed here has no known support, which is always safe.
#include "statespace/timed/delay_support.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace pnsim::statespace::timed {
namespace {

using net::infinity;
using net::Op;
using Piece = DelaySupport::Piece;

/// Each piece multiplies the classes, so of a support with more only three are followed.
constexpr std::size_t most_pieces = 16;

DelaySupport one_length(double length) { return {{Piece{length, length}}}; }
DelaySupport every_length() { return {{Piece{}}}; }
DelaySupport whole_numbers_from(double first) {
    return {{Piece{first, first}, Piece{first + 1, first + 1}, Piece{first + 2, first + 2}}, true};
}

DelaySupport support_of_list(const net::DelayValues& delay) {
    const std::size_t to_end = delay.law == Distribution::histogram ? 1 : 0;
    std::vector<Piece> pieces;
    for (std::size_t i = 0; i + to_end < delay.values.size(); ++i) {
        if (!delay.weights.empty() && delay.weights[i] == 0) continue;
        const bool is_a_mean = delay.law == Distribution::hyperexponential && delay.values[i] > 0;
        pieces.push_back(is_a_mean ? Piece{} : Piece{delay.values[i], delay.values[i + to_end]});
    }
    return union_of(std::move(pieces));
}

/// Whether the function has no branches or steps. It then has no jump, and is 0 at single points only.
bool is_analytic(const net::Formula& function) {
    return std::ranges::all_of(function.code(), [](const net::Instruction& step) {
        constexpr std::array smooth{Op::constant, Op::argument, Op::negate,   Op::sqrt,   Op::exp,  Op::log,
                                    Op::add,      Op::subtract, Op::multiply, Op::divide, Op::power};
        return std::ranges::count(smooth, step.op) > 0;
    });
}

/// Of a density with branches it keeps the cells in which interval arithmetic proves it positive.
DelaySupport support_of_density(const net::DelayValues& delay) {
    constexpr int cells = 64;
    if (is_analytic(delay.function)) return {{Piece{delay.values[0], delay.values[1]}}};
    const auto edge = [&](int i) {
        return std::lerp(delay.values[0], delay.values[1], static_cast<double>(i) / cells);
    };
    std::vector<Piece> pieces;
    for (int i = 0; i < cells; ++i) {
        const auto height = net::interpret<net::Range>(delay.function, [&](const net::Instruction& leaf) {
            return leaf.op == Op::constant ? net::Range::point(leaf.value) : net::Range{edge(i), edge(i + 1)};
        });
        if (height.low > 0) pieces.push_back({edge(i), edge(i + 1)});
    }
    const bool is_partial = std::ssize(pieces) < cells;
    return union_of(std::move(pieces), is_partial);
}

/// A quantile function without jumps takes every value between those at 0 and at 1. Any other is only sampled.
DelaySupport support_of_quantiles(const net::DelayValues& delay) {
    constexpr int samples = 64;
    std::vector<double> lengths;
    for (int i = 0; i <= samples; ++i) lengths.push_back(delay.function_at(static_cast<double>(i) / samples) + 0.0);
    const auto is_valid = [&](double length) { return length >= (delay.is_signed ? -infinity : 0); };
    if (lengths.front() > lengths.back()) std::ranges::reverse(lengths);
    if (is_analytic(delay.function) && std::ranges::all_of(lengths, is_valid) && std::ranges::is_sorted(lengths))
        return {{Piece{lengths.front(), lengths.back()}}};
    std::vector<Piece> pieces;
    for (const int i : {1, samples / 2, samples - 1}) {
        if (is_valid(lengths[i])) pieces.push_back({lengths[i], lengths[i]});
    }
    return union_of(std::move(pieces), true);
}

bool has_no_end(const net::Delay& delay) {
    return delay.law == Distribution::uniform && delay.values[1].uses(Op::unknown);
}

/// The formulas that the support depends on.
std::vector<const net::Formula*> formulas_of(const net::Delay& delay) {
    if (has_no_end(delay)) return {delay.values.data()};
    std::vector<const net::Formula*> formulas;
    for (const auto* list : {&delay.values, &delay.weights}) {
        for (const net::Formula& formula : *list) formulas.push_back(&formula);
    }
    return formulas;
}

/// Whether the support is [0, infinity) as long as the arguments are positive and finite.
bool spans_all_lengths(Distribution law) {
    constexpr std::array laws{Distribution::exponential_by_rate,
                              Distribution::exponential_by_mean,
                              Distribution::normal,
                              Distribution::erlang,
                              Distribution::gamma,
                              Distribution::weibull,
                              Distribution::lognormal_by_moments,
                              Distribution::lognormal_by_logs,
                              Distribution::hyperexponential};
    return std::ranges::count(laws, law) > 0;
}

net::Range in_any_marking(const net::CoreNet& net, const net::Formula& formula) {
    return range_of(net, formula, [](net::PlaceId) { return net::Range{0, infinity}; });
}

/// Whether the formula is left open by the file, or positive and finite at all times.
bool stays_positive(const net::CoreNet& net, const net::Formula& formula) {
    if (formula.uses(Op::unknown)) return true;
    const net::Range values = in_any_marking(net, formula);
    return values.low > 0 &&
           (values.high < infinity ||
            !(formula.uses(Op::divide) || formula.uses(Op::schedule) ||
              std::ranges::any_of(formula.code(), [](const auto& step) { return step.value == infinity; })));
}

}  // namespace

DelaySupport union_of(std::vector<Piece> pieces, bool is_partial) {
    std::ranges::sort(pieces, {}, &Piece::low);
    DelaySupport support{.is_partial = is_partial};
    std::vector<Piece>& joined = support.pieces;
    for (const Piece& piece : pieces) {
        if (joined.empty() || joined.back().high < piece.low) joined.push_back(piece);
        joined.back().high = std::max(joined.back().high, piece.high);
    }
    if (joined.size() <= most_pieces) return support;
    return {{joined.front(), joined[joined.size() / 2], joined.back()}, true};
}

std::optional<net::DelayValues> arguments_in(const net::Delay& delay, const net::Marking& marking) {
    const auto is_decided = [](const net::Formula* formula) { return net::follows_from_marking(*formula); };
    if (!std::ranges::all_of(formulas_of(delay), is_decided)) return std::nullopt;
    net::DelayValues arguments{.function = delay.function};
    delay.evaluate(arguments, [&](Op op, std::uint32_t place) {
        return op == Op::tokens && place < marking.size() ? static_cast<double>(marking[place]) : net::not_a_number;
    });
    if (has_no_end(delay)) arguments.values[1] = infinity;
    return arguments;
}

bool has_constant_support(const net::Delay& delay) {
    return std::ranges::all_of(formulas_of(delay), &net::Formula::is_constant);
}

DelaySupport support_of(const net::Delay& delay, const net::DelayValues& arguments) {
    return delay.composition ? support_of_composition(*delay.composition, arguments.values)
                             : support_of_law(delay, arguments);
}

DelaySupport support_of_law(const net::Delay& delay, const net::DelayValues& arguments) {
    const std::vector<double>& v = arguments.values;
    if (has_no_end(delay))
        return v[0] >= 0 ? DelaySupport{{Piece{v[0], infinity, {.low = delay.open_ends.low}}}} : DelaySupport{};
    if (arguments.is_never()) return one_length(infinity);
    if (!arguments.fault().empty()) return {};
    switch (arguments.law) {
        case Distribution::fixed: return one_length(v[0]);
        case Distribution::uniform:
            if (v[0] == v[1]) return one_length(v[0]);
            return {{Piece{v[0], v[1], delay.open_ends}}};
        case Distribution::pert:
        case Distribution::triangular: return {{Piece{v[0], v[2]}}};
        case Distribution::beta: return {{Piece{v[2], v[3]}}};
        case Distribution::poisson: return v[0] == 0 ? one_length(0) : whole_numbers_from(0);
        case Distribution::geometric: return v[0] == 1 ? one_length(1) : whole_numbers_from(1);
        case Distribution::exponential_by_rate:
        case Distribution::exponential_by_mean:
        case Distribution::erlang: return arguments.has_atoms() ? one_length(0) : every_length();
        case Distribution::normal:
            return arguments.has_atoms() ? one_length(v[0]) : DelaySupport{{Piece{delay.is_signed ? -infinity : 0}}};
        case Distribution::gamma_by_moments:
        case Distribution::lognormal_by_moments: return arguments.has_atoms() ? one_length(v[0]) : every_length();
        case Distribution::lognormal_by_logs:
            return arguments.has_atoms() ? one_length(std::exp(v[0])) : every_length();
        case Distribution::gamma:
        case Distribution::weibull: return every_length();
        case Distribution::pareto: return {{Piece{v[1]}}};
        case Distribution::hyperexponential:
        case Distribution::discrete:
        case Distribution::histogram:
        case Distribution::empirical:
        case Distribution::trace: return support_of_list(arguments);
        case Distribution::density: return support_of_density(arguments);
        case Distribution::inverse: return support_of_quantiles(arguments);
        default: return {};
    }
}

bool can_fire_at_any_time(const net::CoreNet& net, const net::Transition& transition) {
    const net::Delay& delay = transition.delay;
    const auto is_proper = [&](const net::Formula* formula) { return stays_positive(net, *formula); };
    if (!net::follows_from_marking(transition.speed) && !is_proper(&transition.speed)) return false;
    if (has_constant_support(delay)) {
        const DelaySupport support = support_of(delay, *arguments_in(delay, {}));
        return support.pieces == every_length().pieces && !support.is_partial;
    }
    // An exponential clock follows its rate, and the firing rule disables it while that is 0.
    if (is_exponential(delay.law) && net::follows_from_marking(delay.values[0])) return true;
    return spans_all_lengths(delay.law) && std::ranges::all_of(formulas_of(delay), is_proper);
}

bool may_have_deadline(const net::Transition& transition) {
    const net::Delay& delay = transition.delay;
    if (!transition.is_timed() || transition.speed.uses(Op::unknown)) return false;
    if (has_constant_support(delay)) {
        const DelaySupport support = support_of(delay, *arguments_in(delay, {}));
        return support.pieces.empty() || support.is_partial || support.pieces.front().high < infinity;
    }
    if (spans_all_lengths(delay.law)) return delay.values.size() == 2 && delay.values[1].is(0);
    const auto length = net::length_argument(delay.law);
    return delay.law != Distribution::pareto && !(length && delay.values[*length].uses(Op::unknown));
}

bool may_stall(const net::CoreNet& net, const net::Transition& transition) {
    const net::Delay& delay = transition.delay;
    if (!transition.is_timed() || can_fire_at_any_time(net, transition)) return false;
    const auto may_stay_zero = [&](const net::Formula* factor) {
        return !net::follows_from_marking(*factor) && !stays_positive(net, *factor);
    };
    if (delay.law == Distribution::trace || std::ranges::any_of(net::rate_factors_of(transition), may_stay_zero))
        return true;
    if (net::length_argument(delay.law)) {
        const net::Formula* length = net::length_of(transition);
        return length != nullptr && !net::follows_from_marking(*length);
    }
    if (!has_constant_support(delay)) return true;
    const DelaySupport support = support_of(delay, *arguments_in(delay, {}));
    return support.pieces.empty() || support.pieces.back().low == infinity ||
           (support.is_partial && (delay.law == Distribution::inverse || delay.composition));
}

}  // namespace pnsim::statespace::timed
