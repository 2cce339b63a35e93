// Chooses the length of a net's tick, and converts between ticks and model time.
#include "simulation/engine/timebase.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "net/expression/random_formula.hpp"
#include "support/fraction.hpp"

namespace pnsim::simulation {
namespace {

// These constants give the number of ticks in a mean delay. Rounding to the nearest tick has no bias to first order, so
// 2^24 is ample. A delay that varies gets a reserve, because its shortest mean is only an estimate. The time between
// the firings of many parallel clocks is estimated for their largest number, so it can do with less. Finer ticks have a
// cost, because the origin of time must be moved every 2^50 of them.
constexpr double min_resolution = 0x1p24;
constexpr double reserve_for_varying_rates = 0x1p8;
constexpr double discount_for_many_clocks = 0x1p4;
constexpr double max_resolution = 0x1p44;
// This is divisible by 1 to 10, so that speeds such as 1 / #cpu leave the times in a small example exact.
constexpr int factor_for_speeds = 2520;

/// Estimates the shortest mean of a delay. One that depends on the state is tried in three markings: the initial one,
/// one with a token in every place, and one with many. One that reads attributes is tried with each class.
double estimate_scale(const net::CompiledNet& net, const net::Transition& transition, double tokens_in_all) {
    double scale = net::infinity;
    net::DelayValues values{.function = transition.delay.function};
    const bool varies = !transition.delay.is_constant() || !transition.speed.is_constant();
    const std::size_t classes = transition.uses(net::Op::attribute) ? std::max<std::size_t>(1, net.classes.size()) : 1;
    for (std::size_t attempt = 0; attempt < (varies ? 3 * classes : 1); ++attempt) {
        const std::size_t trial = attempt % 3;
        const auto variable = [&](net::Op op, std::uint32_t index) -> double {
            if (op == net::Op::schedule) {
                const auto [least, most] = std::ranges::minmax(net.schedules[index].values);
                return trial == 1 ? least : most;
            }
            if (op == net::Op::attribute) return net.typical_value(index, attempt / 3);
            if (op != net::Op::tokens) return op == net::Op::size || op == net::Op::number ? 1 : 0;
            if (trial == 0) return static_cast<double>(net.places[index].initial);
            return trial == 1 ? 1 : std::min(tokens_in_all, static_cast<double>(net.places[index].bound));
        };
        transition.delay.evaluate(values, variable);
        const double found = values.fault().empty() ? values.finest_scale() / transition.speed.evaluate(variable) : 0;
        if (found > 0) scale = std::min(scale, found);
    }
    return scale;
}

/// Collects the constants of a delay that may become parts of exact times.
void collect_constants(const net::Delay& delay, std::set<double>& constants) {
    if (delay.law != Distribution::fixed && delay.law != Distribution::discrete && !takes_observations(delay.law) &&
        !(delay.composition && delay.composition->has_atoms()))
        return;
    const auto collect = [&](const net::Formula& formula) {
        if (formula.is_constant()) constants.insert(formula.constant());
        for (const net::Instruction& step : formula.code()) {
            if (step.op == net::Op::constant && !std::isnan(step.value)) constants.insert(std::abs(step.value));
            if (step.op != net::Op::entry) continue;
            for (const double cell : step.table->cells) constants.insert(std::abs(cell));
        }
    };
    std::ranges::for_each(delay.values, collect);
    if (!delay.composition) return;
    collect(delay.composition->value);
    for (const net::Draw& draw : delay.composition->draws) std::ranges::for_each(draw.law.values, collect);
}

}  // namespace

Ticks least_common_multiple(Ticks a, Ticks b) {
    Ticks product = 0;
    if (__builtin_mul_overflow(a / greatest_common_divisor(a, b), b, &product)) return forever;
    return std::min(product, forever);
}

Timebase::Timebase(const net::CompiledNet& net, double step) : finest_scale_(net::infinity) {
    double tokens_in_all = 1;
    for (const net::Place& place : net.places) tokens_in_all += static_cast<double>(place.initial);
    Tokens largest_batch = 0;
    for (const net::Transition& transition : net.transitions) {
        for (const net::ArcEffect& effect : transition.effects)
            largest_batch = std::max(largest_batch, effect.post.fixed - 1);
    }
    tokens_in_all += static_cast<double>(largest_batch);
    std::set<double> constants{step};
    double wanted = 0;  // The number of ticks wanted in a unit of time.
    const auto resolve = [&](double scale, double resolution) {
        finest_scale_ = std::min(finest_scale_, scale);
        wanted = std::max(wanted, resolution / scale);
    };
    bool unknown_scale = false;
    bool has_speeds = false;
    for (const net::Transition& transition : net.transitions) {
        if (!transition.is_timed()) continue;
        const double scale = estimate_scale(net, transition, tokens_in_all);
        const bool is_estimate = !transition.delay.is_constant() || !transition.speed.is_constant();
        const double resolution = min_resolution * (is_estimate ? reserve_for_varying_rates : 1);
        resolve(scale, resolution);
        if (is_exponential(transition.delay.law)) {
            const double clocks = std::clamp(static_cast<double>(transition.max_clocks), 1.0, tokens_in_all);
            resolve(scale / clocks, resolution / discount_for_many_clocks);
        }
        collect_constants(transition.delay, constants);
        unknown_scale = unknown_scale || (is_estimate && scale == net::infinity);
        has_speeds = has_speeds || !transition.speed.is(1);
    }
    for (const net::Attribute& attribute : net.attributes) constants.insert(attribute.initial);
    for (const net::Transition& transition : net.transitions) {
        for (const net::Assignment& assignment : transition.assignments)
            collect_constants({.values = assignment.value.inputs}, constants);
    }
    if (step > 0) resolve(step, min_resolution);
    for (const net::Schedule& schedule : net.schedules) {
        constants.insert(schedule.times.begin(), schedule.times.end());
        constants.insert(schedule.period);
        for (std::size_t i = 0; i < schedule.times.size(); ++i) {
            const double end = i + 1 < schedule.times.size() ? schedule.times[i + 1] : schedule.period;
            resolve(end - schedule.times[i], min_resolution);
        }
    }
    if (finest_scale_ == net::infinity) resolve(1, min_resolution);
    if (unknown_scale) resolve(finest_scale_, min_resolution * reserve_for_varying_rates);
    if (finest_scale_ < 1e-15 || finest_scale_ > 1e18) {
        throw Error(net.position, "the shortest mean delay is not between 1e-15 and 1e18", "Use another unit of time");
    }

    if (has_speeds) ticks_per_unit_ = factor_for_speeds;
    for (const double constant : constants) {
        const Ticks finer =
            least_common_multiple(ticks_per_unit_, as_fraction(constant).value_or(Fraction{}).denominator);
        if (to_double(finer) * finest_scale_ <= max_resolution) ticks_per_unit_ = finer;
    }
    while (to_double(ticks_per_unit_) < wanted) ticks_per_unit_ *= 10;
    per_unit_ = to_double(ticks_per_unit_);
}

Ticks Timebase::many_ticks(double time) const {
    const auto nearest = rounded<Ticks>(time * per_unit_);
    if (nearest >= farthest) return nearest;
    const auto fraction = as_fraction(time);
    if (!fraction || ticks_per_unit_ % fraction->denominator != 0) return nearest;
    return ticks_per_unit_ / fraction->denominator * fraction->numerator;
}

double Timebase::long_time(Ticks ticks) const {
    if (ticks >= forever) return net::infinity;
    return static_cast<double>(static_cast<long double>(ticks) / static_cast<long double>(ticks_per_unit_));
}

}  // namespace pnsim::simulation
