// Random nets with exponential delays, against their Markov chains built and solved in the plainest way.
#include <map>
#include <optional>

#include "support/plain_rules.hpp"

namespace pnsim::test {
namespace {

using Distribution = std::map<Marking, double>;

/// Where the immediate transitions take a marking; nothing if they may go on for long.
std::optional<Distribution> settle(const PlainNet& net, const Marking& start) {
    Distribution open{{start, 1}};
    Distribution settled;
    for (int round = 0; round < 30 && !open.empty(); ++round) {
        for (const auto& [marking, chance] : std::exchange(open, {})) {
            std::map<int, std::vector<const PlainTransition*>> by_priority;
            for (const PlainTransition& t : net.transitions) {
                if (!t.timed && clocks_of(net, t, marking) > 0) by_priority[t.priority].push_back(&t);
            }
            if (by_priority.empty()) {
                settled[marking] += chance;
                continue;
            }
            double weights = 0;
            for (const PlainTransition* t : by_priority.rbegin()->second) weights += t->weight;
            for (const PlainTransition* t : by_priority.rbegin()->second) {
                open[after_firing(net, *t, marking)] += chance * t->weight / weights;
            }
        }
    }
    return open.empty() ? std::optional(settled) : std::nullopt;
}

double rate_of(const PlainNet& net, const PlainTransition& t, const Marking& marking) {
    if (!t.timed || is_frozen(t, marking)) return 0;
    return clocks_of(net, t, marking) * 10.0 / t.tenths / (t.slowed_by == nobody ? 1 : 1 + marking[t.slowed_by]);
}

/// The mean marking from time 0 to `horizon`, by Euler's method with a step far below any delay.
std::optional<std::vector<double>> mean_marking(const PlainNet& net, double horizon) {
    Marking initial;
    for (const PlainPlace& place : net.places) initial.push_back(place.tokens);
    const auto start = settle(net, initial);
    if (!start) return std::nullopt;
    std::vector<Marking> states;
    std::vector<double> chances;
    const auto index_of = [&](const Marking& marking) {
        const auto index = static_cast<std::size_t>(std::ranges::find(states, marking) - states.begin());
        if (index == states.size()) states.push_back(marking);
        chances.resize(states.size());
        return index;
    };
    for (const auto& [marking, chance] : *start) {
        const std::size_t index = index_of(marking);
        chances[index] = chance;
    }
    std::vector<std::tuple<std::size_t, std::size_t, double>> edges;
    for (std::size_t from = 0; from < states.size(); ++from) {
        for (const PlainTransition& t : net.transitions) {
            const double rate = rate_of(net, t, states[from]);
            const auto targets = rate > 0 ? settle(net, after_firing(net, t, states[from])) : Distribution{};
            if (!targets) return std::nullopt;
            for (const auto& [marking, chance] : *targets) edges.emplace_back(from, index_of(marking), rate * chance);
        }
    }
    constexpr int steps = 20'000;
    std::vector<double> means(initial.size());
    std::vector<double> time_in(states.size());
    for (int step = 0; step < steps; ++step) {
        std::vector<double> next = chances;
        for (const auto& [from, to, rate] : edges) {
            next[from] -= chances[from] * rate * horizon / steps;
            next[to] += chances[from] * rate * horizon / steps;
        }
        for (std::size_t s = 0; s < states.size(); ++s) time_in[s] += chances[s] / steps;
        chances = next;
    }
    for (std::size_t s = 0; s < states.size(); ++s) {
        for (std::size_t p = 0; p < means.size(); ++p) means[p] += time_in[s] * states[s][p];
    }
    return means;
}

TEST(RandomMarkovNets, AgreeWithTheirChainsAsOftenAsTheIntervalsClaim) {
    constexpr double horizon = 4;
    constexpr double eulers_error = 1e-3;
    int compared = 0;
    int covered = 0;
    for (unsigned seed = 0; seed < 800; ++seed) {
        const PlainNet net = random_net(Family::markovian, seed);
        const auto exact = mean_marking(net, horizon);
        if (!exact) continue;
        const Results results = run(net.sketch(), {.until = horizon, .replications = 1000, .seed = seed, .threads = 1});
        for (std::size_t p = 0; p < exact->size(); ++p) {
            const Estimate& found = results.places[p].tokens;
            const double error = std::abs(found.value - (*exact)[p]);
            ASSERT_LE(error, 2.5 * found.half_width.value() + eulers_error) << "seed " << seed << ", p" << p;
            if (found.half_width < 10 * eulers_error || found.never_seen) continue;
            ++compared;
            covered += error <= found.half_width ? 1 : 0;
        }
    }
    ASSERT_GT(compared, 300);
    EXPECT_NEAR(static_cast<double>(covered) / compared, 0.95, 0.035);
}

}  // namespace
}  // namespace pnsim::test
