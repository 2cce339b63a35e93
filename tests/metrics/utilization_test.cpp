// Utilisation is the work that comes over the capacity on duty, so each value here follows from the rates alone.
#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/report/report.hpp"
#include "pnsim/results/illustrations.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// Half a customer arrives in each unit of time.
Net fed_queue(const std::string& rest) {
    return read_net("arrive: -> q delay exponential(rate=0.5)\n" + rest, "net.pn");
}

Results simulated_load(const std::string& rest) { return run(fed_queue(rest), {.precision = 0.03}); }

void expect_utilization(const std::string& rest, double exact) {
    const Results solved = solve(fed_queue(rest));
    EXPECT_NEAR(solved.transition("serve").utilization.value_or(Estimate{}).value, exact, 1e-7) << rest;
    EXPECT_TRUE(estimates(simulated_load(rest).transition("serve").utilization.value_or(Estimate{}), exact)) << rest;
}

/// `up` is marked for four fifths of the time.
constexpr const char* breakdowns = "use b = breakdown(up=up, uptime=4, downtime=1)\n";

TEST(Utilization, OfASharedProcessorIsTheSameHoweverItIsWritten) {
    const std::string each = "serve: q -> delay exponential(rate=1), servers inf, speed ";
    for (const char* speed : {"1 / #q", "1 / max(1, #q)", "if(#q > 0, 1 / #q, 1)", "#q ^ -1"})
        expect_utilization(each + speed, 0.5);
    for (const char* speed : {"min(1, 2 / #q)", "if(#q > 2, 2 / #q, 1)", "min(#q, 2) / #q"})
        expect_utilization(each + speed, 0.25);
    expect_utilization("serve: q -> delay exponential(mean=#q), servers inf", 0.5);
    expect_utilization("serve: q -> delay exponential(rate=1), servers 4, speed 1 / min(#q, 4)", 0.5);
    expect_utilization(breakdowns + each + "#up / #q", 0.5 / 0.8);
}

TEST(Utilization, OfServersWrittenIntoAFormulaIsOverAllOfThem) {
    expect_utilization("serve: q -> delay exponential(rate=min(#q, 2))", 0.25);
    expect_utilization("serve: q -> delay exponential(rate=1), speed min(#q, 2)", 0.25);
    expect_utilization("serve: q -> delay exponential(rate=1), servers min(#q, 2)", 0.25);
}

TEST(Utilization, IsAbsentWithoutAGreatestPace) {
    for (const char* serve : {"delay exponential(rate=#q)", "delay exponential(rate=1), servers #q",
                              "delay exponential(rate=1), servers inf, speed if(#q > 3, 0.8, 1) / #q"}) {
        EXPECT_FALSE(solve(fed_queue(std::string("serve: q -> ") + serve)).transition("serve").utilization) << serve;
    }
}

TEST(Utilization, LeavesOutBreakdownsHoweverTheyAreWritten) {
    for (const char* serve :
         {"q -> delay exponential(rate=1), speed #up", "q, ?up -> delay exponential(rate=1)",
          "q, !b.down -> delay exponential(rate=1)", "q -> delay exponential(rate=1), guard #up > 0",
          "q -> delay exponential(rate=#up)", "q -> delay exponential(rate=1), servers #up",
          "q, up -> up delay exponential(rate=1)", "q -> delay exponential(rate=0.5), speed 2 * #up"}) {
        expect_utilization(breakdowns + std::string("serve: ") + serve, 0.5 / 0.8);
    }
}

TEST(Utilization, LeavesOutTheTimeOffShift) {
    const std::string staff = "param staff = schedule(times=[0, 10], values=[3, 1], period=20)\n";
    const std::string shift = "use s = shift(on=on, start=0, length=15, period=20)\n";
    const std::vector<std::pair<std::string, double>> nets{
        {staff + "serve: q -> delay 1, servers staff, memory resume", 0.25},
        {staff + "serve: q -> delay 1, servers staff, firing hold", 0.25},
        {staff + "serve: q -> delay 1, speed staff", 0.25},
        {staff + "start: q -> busy guard #busy < staff\nserve: busy -> delay 1, servers inf", 0.25},
        {staff + "serve: q -> delay 0.5, guard staff > 1, memory resume", 0.5},
        {shift + "serve: q, ?on -> delay 1, firing hold", 0.5 / 0.75},
        {shift + "place idle = 2\nstart: q, idle, ?on -> busy\nserve: busy -> idle delay 1, servers inf", 0.25 / 0.75}};
    for (const auto& [net, exact] : nets) {
        EXPECT_TRUE(estimates(simulated_load(net).transition("serve").utilization.value_or(Estimate{}), exact)) << net;
    }
}

TEST(Utilization, OfAPoolLeavesOutThoseWhoAreAway) {
    for (const char* start : {"place idle = 2", "place away = 2", "place idle = 1, away = 1"}) {
        const Results results =
            solve(fed_queue(std::string(start) +
                            "\nstart: q, idle -> busy\n"
                            "serve: busy -> idle delay exponential(rate=1), servers inf\n"
                            "leave: idle -> away delay exponential(rate=1), servers inf\n"
                            "back: away -> idle delay exponential(rate=2), servers inf\nflow f = q, busy"));
        // Half a server is busy. The other one and a half are idle twice as long as they are away.
        EXPECT_NEAR(results.place("idle").utilization.value().value, 0.5 / 1.5, 1e-8) << start;
        EXPECT_NEAR(results.transition("serve").utilization.value().value, 0.5 / 1.5, 1e-8) << start;
    }
}

TEST(Utilization, CountsAServerThatRestsForWantOfWorkAsOnDuty) {
    expect_utilization(
        "place asleep = 1\nwake: asleep -> awake guard #q >= 3\nsleep: awake, !q -> asleep\n"
        "serve: q, ?awake -> delay exponential(rate=1)",
        0.5);
    expect_utilization(
        "place idle = 1\nstart: q, idle -> busy\nserve: busy -> idle delay exponential(rate=1)\n"
        "rest: idle, !q -> resting\nback: resting -> idle delay exponential(rate=1)",
        0.5);
}

TEST(Utilization, OfAPoolIsOfItsWorkAlone) {
    const Results results =
        solve(fed_queue(std::string(breakdowns) +
                        "place cold = 1\nwarm: cold, ?q -> idle delay exponential(rate=1)\ncool: idle, !q -> cold\n"
                        "start: q, idle -> busy\nserve: busy -> idle delay exponential(rate=1)"));
    EXPECT_NEAR(results.place("idle").utilization.value().value, 0.5, 1e-8);
    EXPECT_FALSE(results.place("up").utilization);
}

TEST(Bottleneck, IsWhatSeveralKindsOfCustomerShare) {
    const std::string till = "others: -> r delay exponential(rate=0.5)\npay: till -> delay exponential(mean=0.6)\n";
    const std::string takes = "delay exponential(mean=0.7)";
    const std::vector<std::pair<std::string, std::string>> nets{
        {"place clerk = 1\ns: q, clerk -> a\nt: r, clerk -> b\nend_a: a -> clerk, till " + takes +
             "\nend_b: b -> clerk, till " + takes,
         "clerk"},
        {"place clerk = 1\na: q, clerk -> clerk, till firing hold, " + takes +
             "\nb: r, clerk -> clerk, till firing hold, " + takes,
         "clerk"},
        {"a: q -> till " + takes + "\nb: r, !q -> till " + takes, "b"},
        {"a: q -> till servers inf, speed 1 / (#q + #r), " + takes +
             "\nb: r -> till servers inf, speed 1 / (#q + #r), " + takes,
         "a|b"}};
    for (const auto& [net, name] : nets) {
        const Results results = simulated_load(till + net);
        const Bottleneck found = bottleneck_of(results).value();
        EXPECT_THAT(found.name, testing::MatchesRegex(name)) << net;
        EXPECT_TRUE(estimates(found.figure, 0.7)) << net;
        EXPECT_THAT(as_table(results), says("The bottleneck is " + found.name));
        EXPECT_THAT(as_json(results), says("\"bottleneck\":\"" + found.name + "\""));
    }
}

TEST(Bottleneck, IsNeverAStageAtWhichNobodyWaits) {
    const Results results =
        solve(read_net("place up = 5\nfail: up -> down delay exponential(mean=50), servers inf\n"
                       "repair: down -> up delay exponential(mean=1)",
                       "net.pn"));
    EXPECT_EQ(bottleneck_of(results).value().name, "repair");
    for (const std::string servers : {"inf", "10"}) {
        const Results shared =
            solve(read_net("place thinking = 10\nsubmit: thinking -> cpu delay exponential(mean=5), servers inf\n"
                           "serve: cpu -> thinking delay exponential(mean=1), speed 1 / #cpu, servers " +
                               servers,
                           "net.pn"));
        EXPECT_EQ(bottleneck_of(shared).value().name, "serve");
        EXPECT_NEAR(bottleneck_of(shared).value().figure.value, 1 - erlang_b(10, 5), 1e-9);
    }
}

}  // namespace
}  // namespace pnsim::test
