// Finds the limit of a rate of work as a queue grows, and proves by interval bisection that it is never exceeded.
#include "net/flows/full_load.hpp"

#include <set>
#include <utility>

#include "net/expression/power_law.hpp"

namespace pnsim::net {
namespace {

/// This stands for an infinite queue, since no run can reach it.
constexpr double endless_queue = 0x1p60;
constexpr double work_tolerance = 1e-9;
constexpr std::size_t max_environments = 4096;
constexpr int max_bisections = 2000;

Range finite_range_of_leaf(const CompiledNet& net, const Instruction& leaf) {
    if (leaf.op == Op::tokens) return {0, static_cast<double>(net.places[leaf.index].bound)};
    if (leaf.op == Op::number) return {0, 0x1p63};
    if (leaf.op == Op::now) return {0, 1e60};
    if (leaf.op == Op::attribute && (leaf.index > 0 || net.classes.empty()))
        return {-1e60, net.attributes[leaf.index].may_be_infinite ? infinity : 1e60};
    if (leaf.op == Op::size) return {1, 0x1p63};
    if (leaf.op == Op::waited || leaf.op == Op::age) return {0, 1e60};
    return range_of_leaf(net, leaf);
}

Code with_tokens(const Code& formula, PlaceId place, double tokens) {
    return code::substituted(formula, [&](const Instruction& step) {
        return step.op == Op::tokens && step.index == place ? std::optional(tokens) : std::nullopt;
    });
}

/// The formula in each state of the environment; nothing if there are too many.
std::optional<std::vector<Code>> in_each_environment(const CompiledNet& net, const Environment& environment,
                                                     const Transition& transition, const Code& formula) {
    std::vector<Code> all{formula};
    std::set<std::pair<Op, std::uint32_t>> done;
    for (const Instruction& variable : formula) {
        const bool is_place = variable.op == Op::tokens && !environment.follows_work(variable.index, transition);
        if ((!is_place && variable.op != Op::schedule) || !done.emplace(variable.op, variable.index).second) continue;
        std::set<double> values;
        if (!is_place)
            values = {net.schedules[variable.index].values.begin(), net.schedules[variable.index].values.end()};
        for (Tokens n = 0; is_place && n <= net.places[variable.index].bound && values.size() <= max_environments;
             ++n) {
            values.insert(static_cast<double>(n));
        }
        if (all.size() * values.size() > max_environments) return std::nullopt;
        for (const Code& before : std::exchange(all, {})) {
            for (const double value : values) {
                all.push_back(code::substituted(before, [&](const Instruction& step) {
                    return step.op == variable.op && step.index == variable.index ? std::optional(value) : std::nullopt;
                }));
            }
        }
    }
    return all;
}

/// Whether the work stays within the limit for every length of the queue from 1 up. A range of lengths over which
/// that cannot be shown is halved.
bool never_exceeds(const CompiledNet& net, const Code& work, PlaceId queue, double limit) {
    const Formula formula = code::as_formula(work);
    std::vector<Range> open{{1, endless_queue}};
    for (int bisections = 0; !open.empty();) {
        const Range lengths = open.back();
        open.pop_back();
        const auto rate = interpret<PowerLaw>(formula, [&](const Instruction& leaf) {
            const bool is_queue = leaf.op == Op::tokens && leaf.index == queue;
            return is_queue ? PowerLaw::tokens_of(queue, lengths) : PowerLaw::within(finite_range_of_leaf(net, leaf));
        });
        if (rate.range.high <= limit * (1 + work_tolerance)) continue;
        if (lengths.is_point() || ++bisections > max_bisections) return false;
        const double middle = std::floor(std::sqrt(lengths.low * lengths.high));
        open.push_back({middle + 1, lengths.high});
        open.push_back({lengths.low, middle});
    }
    return true;
}

}  // namespace

std::optional<Code> work_at_full_load(const CompiledNet& net, const Environment& environment,
                                      const Transition& transition, const Code& work, PlaceId queue) {
    const auto alone_with = [&](const Code& formula, double tokens) {
        return code::substituted(with_tokens(formula, queue, tokens), [&](const Instruction& step) {
            const bool is_of_others = step.op == Op::tokens && environment.follows_work(step.index, transition);
            return is_of_others ? std::optional(0.0) : std::nullopt;
        });
    };
    const auto cases = in_each_environment(net, environment, transition, work);
    if (!cases) return std::nullopt;
    for (const Code& one : *cases) {
        const Code limit = alone_with(one, endless_queue);
        const Code nearer = alone_with(one, endless_queue / 1024);
        if (!code::is_number(limit) || !code::is_number(nearer)) return std::nullopt;
        const double value = limit.front().value;
        const bool converges = std::abs(nearer.front().value - value) <= work_tolerance * value;
        if (!converges || !never_exceeds(net, one, queue, value)) return std::nullopt;
    }
    return alone_with(work, endless_queue);
}

Range range_in_any_run(const CompiledNet& net, const Code& formula) {
    return interpret<Range>(code::as_formula(formula),
                            [&](const Instruction& leaf) { return finite_range_of_leaf(net, leaf); });
}

}  // namespace pnsim::net
