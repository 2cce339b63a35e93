// `run` and `solve` agree on random nets of each kind that has a method of its own.
#include <fmt/format.h>

#include <random>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/report/report.hpp"
#include "support/agreement.hpp"
#include "support/random_net.hpp"

namespace pnsim::test {
namespace {

/// Chooses the parts of a net's text.
class Picker {
public:
    explicit Picker(unsigned seed) : random_(seed) {}

    std::string operator()(std::initializer_list<const char*> options) {
        return *(options.begin() + random_() % options.size());
    }

private:
    std::mt19937 random_;
};

/// A queue in front of some servers, with a mix of batches, orders, patience, breakdowns, feedback and a second
/// station. The `service` replaces the exponential one. With `is_open` the queue has no capacity.
std::string random_station(unsigned seed, bool is_open, const std::string& service = "") {
    Picker pick(seed);
    const bool is_general = !service.empty();
    std::string text = "place up = 1, busy\nplace q" + std::string(is_open ? "" : " capacity 4");
    text += pick({"", "", " order lifo", " order random"});
    text += "\nfail: up -> down delay exponential(rate=0.2)\nmend: down -> up delay ";
    text += pick({"exponential(rate=1)", "erlang(k=2, mean=1)"});
    text += "\nin: -> q" + pick({" delay exponential(rate=0.4)", " * 2 delay exponential(rate=0.15)",
                                 " delay exponential(rate=0.2 + 0.5 * #down)", " delay erlang(k=2, mean=2.5)"});
    text += pick({"", ", when_full lose"});
    text += pick({"", "", "\nextra: ?down -> q delay exponential(rate=0.3)"});
    if (!is_open)
        text += pick({"", "\nquit: q -> delay exponential(rate=0.3), servers inf",
                      "\nclear: ~q -> delay exponential(rate=0.1)"});
    const std::string delay =
        is_general ? service : pick({"exponential(rate=1.5)", "exponential(rate=if(#q > 2, 2, 1))"});
    const std::string servers = is_general ? "1" : pick({"1", "2", "3"});
    const std::string pace = pick({"", "", ", speed #up", ", speed 1 + #up", ", guard #up > 0"});
    const std::string style = pick({"pool", "race", "hold"});
    if (style == "pool") {
        text += "\nplace idle = " + servers + "\nstart: q, idle -> busy\nserve: busy -> idle, door delay " + delay +
                ", servers inf" + pace;
    } else {
        text += "\nserve: q -> door delay " + delay + ", servers " + servers + pace +
                (style == "hold" ? ", firing hold" : "");
    }
    text += "\nplace last capacity 2\nleave: door -> weight 3\npolish: last -> delay exponential(rate=1)";
    text += pick({"", "\nagain: door -> q", "\nonward: door -> last"});
    return text +
           "\nflow jobs = q, busy, door, last\nmeasure soon = within(jobs, 1.37, by=any)\nmeasure long = mean(#q > "
           "1)\n";
}

/// Simulates the nets that one method solves. The intervals must hold about as often as they claim, and a figure that
/// is far off must not be so again with a second seed.
class Comparison {
public:
    explicit Comparison(std::string method) : method_(std::move(method)) {}

    void add(const Net& net, const std::string& label) {
        Results exact;
        if (refusal([&] { exact = solve(net, {.limits = {.most_states = 3000, .threads = 1}}); }) != "no error") return;
        if (exact.partial || exact.outcome == Outcome::unstable || exact.method != method_) return;
        RunOptions options{.budget = 200'000, .threads = 1};
        const Results found = run(net, options);
        if (found.finite != exact.finite) return;
        ++compared;
        with_percentiles += !exact.flows.empty() && exact.flows.front().sojourn.spread ? 1 : 0;
        EXPECT_THAT(exact.notes, testing::Not(testing::Contains(says("stay for good")))) << label;
        const auto solved = nlohmann::json::parse(as_json(exact));
        all_.far_off.clear();
        all_.add(nlohmann::json::parse(as_json(found)), solved);
        if (all_.far_off.empty()) return;
        options.seed = 2;
        Agreement second;
        second.add(nlohmann::json::parse(as_json(run(net, options))), solved);
        for (const std::string& figure : all_.far_off)
            EXPECT_THAT(second.far_off, testing::Not(testing::Contains(figure))) << label;
    }

    [[nodiscard]] double coverage() const { return static_cast<double>(all_.covering) / all_.intervals; }

    int compared = 0;
    int with_percentiles = 0;

private:
    std::string method_;
    Agreement all_;
};

TEST(RandomOpenQueues, AreSolvedAsTheyAreSimulated) {
    Comparison comparison("matrix-geometric");
    for (unsigned seed = 0; seed < 30; ++seed) {
        const std::string text = random_station(seed, true);
        comparison.add(read_net(text, "net.pn"), text);
    }
    EXPECT_GT(comparison.compared, 20);
    EXPECT_GT(comparison.coverage(), 0.91);
}

TEST(RandomStations, HaveTheDurationsOfTheirTaggedCustomers) {
    Comparison comparison("Markov chain");
    for (unsigned seed = 0; seed < 150; ++seed) {
        const std::string text = random_station(seed, false);
        comparison.add(read_net(text, "net.pn"), text);
    }
    EXPECT_GT(comparison.with_percentiles, 100);
    EXPECT_GT(comparison.coverage(), 0.92);
}

TEST(RandomNetsWithOneGeneralClock, AreSolvedAsTheyAreSimulated) {
    Comparison comparison("embedded Markov chain");
    for (unsigned seed = 0; seed < 80; ++seed) {
        const std::string service =
            Picker(~seed)({"0.6", "uniform(min=0.2, max=1)", "if(#q > 1, 0.4, 0.9)", "gamma(shape=2.5, scale=0.25)"});
        const std::string text = random_station(seed, seed % 4 == 0, service);
        comparison.add(read_net(text, "net.pn"), text);
    }
    for (unsigned seed = 0; seed < 500; ++seed) {
        PlainNet net = random_net(Family::markovian, seed);
        PlainTransition& chosen = net.transitions[seed % net.transitions.size()];
        if (!chosen.timed) continue;
        chosen.law = seed % 2 == 0 ? "" : "uniform(min=0, max=M)";
        comparison.add(net.sketch(), fmt::format("seed {}", seed));
    }
    EXPECT_GT(comparison.compared, 200);
    EXPECT_GT(comparison.coverage(), 0.92);
}

/// Expects every figure that both reports have to be the same, and counts them.
// NOLINTNEXTLINE(misc-no-recursion): a report is a few levels deep
int expect_same_figures(const nlohmann::json& found, const nlohmann::json& exact, const std::string& path) {
    if (!found.is_object() || !exact.is_object()) return 0;
    if (found.contains("half_width")) {
        const double width = found.at("half_width").is_number() ? found.at("half_width").get<double>() : 0;
        EXPECT_NEAR(found.at("value").get<double>(), exact.at("value").get<double>(), width + 1e-7) << path;
        return 1;
    }
    int count = 0;
    for (const auto& [key, part] : found.items()) {
        if (exact.contains(key) && key != "end_time_distribution")
            count += expect_same_figures(part, exact.at(key), fmt::format("{}/{}", path, key));
    }
    return count;
}

// A simulation of any one period, long after the start, must give the very figures of the steady state.
TEST(RandomNetsWithoutChance, AreSolvedAsTheyAreSimulated) {
    int periodic = 0;
    int figures = 0;
    for (unsigned seed = 0; seed < 400; ++seed) {
        PlainNet plain = random_net(Family::deterministic, seed);
        // Equal priorities make ties, and the net is then solved only if they do not matter.
        for (PlainTransition& transition : plain.transitions) transition.priority /= 1 + static_cast<int>(seed % 3) * 2;
        const Sketch net = plain.sketch();
        Results exact;
        if (refusal([&] { exact = solve(net, {.limits = {.most_states = 500, .threads = 1}}); }) != "no error")
            continue;
        if (!exact.exact || exact.outcome == Outcome::unstable) continue;
        RunOptions options{.replications = 1, .seed = seed, .threads = 1};
        if (exact.period) {
            ++periodic;
            options.warmup = 1000.05;
            options.until = std::round((options.warmup + *exact.period) * 1e6) / 1e6;
        }
        auto solved = nlohmann::json::parse(as_json(exact));
        if (exact.period) solved.erase("end_time");
        figures += expect_same_figures(nlohmann::json::parse(as_json(run(net, options))), solved,
                                       fmt::format("seed {}", seed));
    }
    EXPECT_GT(periodic, 60);
    EXPECT_GT(figures, 1500);
}

}  // namespace
}  // namespace pnsim::test
