// Lq and Wq are right, or absent with the reason; and the notes are the same for a run and a chain.
#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/model/settings.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::Contains;
using testing::Not;

Net net_of_text(const std::string& text) { return read_net(text, "net.pn"); }

/// From a chain and from a run.
std::array<Results, 2> both_ways(const Net& net) { return {solve(net), run(net, {.precision = 0.04})}; }

void expect_queue_length(const Net& net, double exact) {
    const auto [solved, simulated] = both_ways(net);
    EXPECT_NEAR(solved.flows.back().queue_length.value_or(Estimate{}).value, exact, 1e-7);
    EXPECT_TRUE(estimates(simulated.flows.back().queue_length.value_or(Estimate{}), exact, 0.15));
}

void expect_no_queue_length(const Net& net, const std::string& reason) {
    for (const Results& results : both_ways(net)) {
        EXPECT_FALSE(results.flows.back().queue_length);
        EXPECT_FALSE(results.flows.back().waiting_time);
        EXPECT_THAT(results.notes, Contains(says("no Lq or Wq", reason)));
    }
}

TEST(Waiting, InAnOrbitIsUnclearUntilTheModelSaysSo) {
    const std::string arrive = "arrive: -> try delay exponential(rate=0.5)\n";
    const std::string pool = "place idle = 1\nfinish: busy -> idle delay exponential(rate=1)\n";
    const std::string tries =
        arrive + pool + "seize: try, idle -> busy priority 2\nfail: try -> orbit\nflow f = try, orbit, busy\n";
    const std::string retry = "retry: orbit -> try delay exponential(rate=2), servers inf";
    const std::vector<std::string> texts{
        tries + retry,
        arrive + pool +
            "seize: try, idle -> busy priority 2\nfail: try -> refused\nagain: refused -> orbit\n"
            "flow f = try, refused, orbit, busy\n" +
            retry,
        tries + "retry: orbit, idle -> busy delay exponential(rate=2 * #orbit)",
        arrive +
            "finish: busy -> delay exponential(rate=1)\nseize: try, !busy -> busy\nfail: try, ?busy -> "
            "orbit\nflow f = try, orbit, busy\n" +
            retry,
        pool +
            "lucky: idle -> busy delay exponential(rate=0.5)\nunlucky: !idle -> orbit delay "
            "exponential(rate=0.5)\n"
            "retry: orbit, idle -> busy delay exponential(rate=2 * #orbit)\nflow f = orbit, busy"};
    for (const std::string& text : texts) {
        SCOPED_TRACE(text);
        Net net = net_of_text(text);
        expect_no_queue_length(net, "try again");
        set(net, "orbit.role", "queue");
        // The M/M/1 retrial queue has rho / (1 - rho) * (rho + lambda / theta) in its orbit.
        expect_queue_length(net, 0.5 + 0.25);
    }
    Net held = net_of_text(tries + retry + ", firing hold");
    expect_no_queue_length(held, "try again");
    set(held, "orbit.role", "queue");
    expect_queue_length(held, 0.75);
}

TEST(Waiting, IsKnownWithFeedbackAndInNestedFlows) {
    const std::string first = "arrive: -> a delay exponential(rate=0.25)\nfirst: a -> b delay exponential(rate=1)\n";
    expect_queue_length(net_of_text(first + "again: b -> a\nleave: b ->"), 0.5);
    expect_queue_length(
        net_of_text(first + "second: b -> delay exponential(rate=0.5)\nflow inner = a\nflow line = a, b"),
        0.0625 / 0.75 + 0.5);
}

TEST(Waiting, IsUnclearWhereOneClockMayStandForSeveralServers) {
    for (const char* serve : {"exponential(rate=min(#q, 2))", "exponential(rate=1), speed min(#q, 2)"}) {
        Net net = net_of_text(std::string("arrive: -> q delay exponential(rate=1)\nserve: q -> delay ") + serve);
        expect_no_queue_length(net, "several servers");
        // As in M/M/2, there are 4/3 inside and the system is empty for a third of the time.
        set(net, "q.role", "station");
        expect_queue_length(net, 4.0 / 3 - 2.0 / 3);
    }
}

TEST(Waiting, IncludesTheTimeAtABrokenServer) {
    for (const char* serve : {"q, ?up -> delay exponential(rate=1)", "q -> delay exponential(rate=1), speed #up",
                              "q -> delay exponential(rate=#up)"}) {
        const Net net = net_of_text(std::string("use b = breakdown(up=up, uptime=4, downtime=1)\n"
                                                "arrive: -> q delay exponential(rate=0.5)\nserve: ") +
                                    serve);
        expect_queue_length(net, solve(net).flows.back().population.value - 0.5);
    }
}

TEST(Waiting, IsUnclearForServiceInStagesAndForJockeying) {
    const std::string arrive = "arrive: -> q delay exponential(rate=0.5)\n";
    expect_no_queue_length(net_of_text(arrive + "place one = 1\nfirst: one, ?q -> two delay exponential(rate=4)\n"
                                                "last: q, two -> one delay exponential(rate=4)\nflow f = q"),
                           "last stage");
    expect_no_queue_length(
        net_of_text(arrive + "serve: q -> delay exponential(rate=2)\nother: r -> delay exponential(rate=2)\n"
                             "jockey: q -> r guard #q > #r + 1\nflow f = q, r"),
        "'jockey'");
}

TEST(Waiting, TakesNeitherPatienceNorAnInterruptionForService) {
    const std::string arrive = "arrive: -> q delay exponential(rate=0.5)\nflow f = q\n";
    const std::string patience = arrive + "give_up: q -> delay exponential(rate=1), servers inf\n";
    expect_no_queue_length(
        net_of_text(patience + "place idle = 1\nstart: q, idle -> busy\nserve: busy -> idle delay exponential(rate=1)"),
        "No transition serves");
    expect_no_queue_length(net_of_text(patience + "start: q, !busy -> busy\nserve: busy -> delay exponential(rate=1)"),
                           "only wait for 'start'");
    expect_no_queue_length(
        net_of_text(
            arrive +
            "serve: q -> delay exponential(rate=1), servers inf, speed 1 / #q\nkill: q -> delay exponential(rate=1)"),
        "both time");
}

TEST(Waiting, ThatNeverHappenedIsBoundedUnlessItCannot) {
    const auto queue_length = [](const std::string& servers) {
        const Net net = net_of_text("arrive: -> q delay exponential(rate=1)\nserve: q -> delay 1, servers " + servers);
        return run(net, {.precision = 0.05}).flows.front().queue_length.value();
    };
    EXPECT_TRUE(queue_length("30").never_seen);
    EXPECT_EQ(queue_length("inf").half_width, 0.0);
}

TEST(Role, IsASettingInEveryFormOfFileAndStillANameForAPlace) {
    const Net net =
        net_of_text("place a, role, b = 1, role queue\nplace c role=station\nt: a, role -> b, c\nmove: role -> a");
    ASSERT_EQ(net.places.size(), 4U);
    for (const char* file : {"net.pn", "net.pnml", "net.csv"}) {
        const Net back = read_net(write_net(net, format_of(file)).text, file);
        EXPECT_EQ(back.places.at(1).role, Role::automatic);
        EXPECT_EQ(back.places.at(2).role, Role::queue);
        EXPECT_EQ(back.places.at(3).role, Role::station);
    }
}

TEST(Notes, OnASingleServerComeFromRunsAndChainsAlike) {
    const Net net = net_of_text(
        "place up = 10\nfail: up -> down delay exponential(mean=100)\n"
        "repair: down -> up delay exponential(mean=8), servers 1");
    const auto [solved, simulated] = both_ways(net);
    EXPECT_THAT(solved.notes, Contains(says("'fail' has the default of one server")));
    EXPECT_EQ(solved.notes, simulated.notes);
}

TEST(Notes, TellOfServiceThrownAwayAndOfAMeanThatTruncationMoved) {
    const auto notes = [](const std::string& serve) {
        return run(net_of_text("arrive: -> q delay 4\nserve: q -> delay " + serve), {.until = 100, .replications = 2})
            .notes;
    };
    const std::string shifts = ", servers schedule(times=[0, 10], values=[3, 1], period=20)";
    EXPECT_THAT(notes("3" + shifts), Contains(says("'serve'", "thrown away")));
    for (const char* harmless : {"3, firing hold", "3, memory resume", "exponential(mean=3)"}) {
        EXPECT_THAT(notes(harmless + shifts), Not(Contains(says("thrown away")))) << harmless;
    }
    // The half-normal distribution has the mean sqrt(2 / pi).
    EXPECT_THAT(notes("normal(mean=0, sd=1)"), Contains(says("'serve' from 0 to 0.7979")));
    EXPECT_THAT(notes("normal(mean=1, sd=0.1)"), Not(Contains(says("raises the mean"))));
}

}  // namespace
}  // namespace pnsim::test
