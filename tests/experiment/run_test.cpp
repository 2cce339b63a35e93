// How experiments end, and what they say when there is no plain answer.
#include <cmath>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/report/report.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

Sketch two_fates(const Settings& left = {}) {
    return Sketch()
        .place("start", 1)
        .transition("left", "start", "a", left)
        .transition("right", "start", "b", {{"weight", "3"}});
}

TEST(Run, GivesTheSameFiguresOnAnyNumberOfThreads) {
    for (RunOptions options : {RunOptions{}, RunOptions{.until = 50}}) {
        std::vector<std::string> reports;
        for (const unsigned threads : {1, 2, 7}) {
            options.threads = threads;
            Results results = run(service_cycle(0.5), options);
            results.machine_seconds = 0;
            reports.push_back(as_json(results));
        }
        EXPECT_THAT(reports, testing::Each(reports.front()));
    }
}

TEST(Run, NamesAnOverloadedQueueQuicklyAndGivesItNoMean) {
    const Results results = run(service_cycle(1.1)
                                    .transition("other", "", "side", exponential(1))
                                    .transition("on", "side", "", exponential(2)));
    EXPECT_EQ(results.outcome, Outcome::unstable);
    EXPECT_THAT(results.unstable, ElementsAre("queue"));
    EXPECT_LT(results.firings, 20'000'000);
    EXPECT_FALSE(results.place("queue").tokens.has_value() || results.flow("jobs").sojourn.mean.has_value());
    EXPECT_TRUE(estimates(results.place("side").tokens, 1));
    EXPECT_TRUE(estimates(results.transition("finish").throughput, 1));
}

TEST(Run, DoesNotCallAQueueUnstableThatOnlyFillsSlowly) {
    EXPECT_TRUE(estimates(run(service_cycle(2).place("queue", {{"capacity", "5000"}})).place("queue").tokens, 4999));
    const Sketch impatient =
        service_cycle(2).transition("quit", "queue", "", exponential(1.0 / 3000, {{"servers", "inf"}}));
    EXPECT_TRUE(estimates(run(impatient).place("queue").tokens, 3000));
    const Sketch conveyor = Sketch()
                                .transition("in", "", "p", exponential(1))
                                .transition("out", "p", "", {{"delay", "20000"}, {"servers", "inf"}});
    EXPECT_TRUE(estimates(run(conveyor).place("p").tokens, 20'000));
}

TEST(Run, GivesNoIntervalForAQueueThatHasNotSettled) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        const Results results = run(service_cycle(1), {.budget = 3'000'000 + seed * 700'000, .seed = seed});
        EXPECT_EQ(results.outcome, Outcome::imprecise);
        EXPECT_EQ(results.flow("jobs").population.half_width, std::nullopt);
        EXPECT_THAT(results.notes, Contains(says("'queue'", "not settled")));
    }
}

TEST(Run, NamesABudgetThatSettlesALongLine) {
    const Net line = read_net(
        "come: -> q[1] delay exponential(rate=0.5)\nplace q[201]\nfor i in 1..200: place q[i] = 1\n"
        "for i in 1..200: s[i]: q[i] -> q[i + 1] delay exponential(rate=1)",
        "f.pn");
    EXPECT_THAT(run(line, {.budget = 5'000'000}).notes, Contains(says("as a whole", "`RunOptions::budget` 1e+08")));
    EXPECT_TRUE(estimates(run(line, {.precision = 0.02, .budget = 100'000'000}).flow("customers").sojourn.mean, 400));
}

TEST(Run, WaitsForASlowRegimeOrSaysThatItCannot) {
    const auto switching = [](double rate) {
        return Sketch()
            .place("up", 1)
            .transition("work", "?up", "", exponential(1))
            .transition("fail", "up", "down", exponential(rate))
            .transition("mend", "down", "up", exponential(rate));
    };
    // Nothing fires while the machine is down, so a forced failure can be followed to its end however long that takes.
    for (const double rate : {1e-4, 1e-12})
        EXPECT_TRUE(estimates(run(switching(rate), {.precision = 0.1}).transition("work").throughput, 0.5, 0.11));
    const Results hopeless = run(switching(1e-12).transition("knock", "?down", "", exponential(1)),
                                 {.precision = 0.1, .budget = 20'000'000});
    EXPECT_FALSE(hopeless.transition("work").throughput.half_width);
    EXPECT_EQ(hopeless.outcome, Outcome::imprecise);
    EXPECT_THAT(hopeless.notes, Contains(says("'fail'", "too slow")));
}

TEST(Run, AllowsForAPauseOfATransitionThatWasAlwaysBusy) {
    const Net net = read_net(
        "place q capacity 4\ncome: -> q delay erlang(k=2, mean=2.5)\n"
        "go: q -> delay exponential(rate=3), servers inf\ntick: -> delay exponential(rate=1)",
        "f.pn");
    // The queue is full, and stops `come`, for about 1e-7 of the time, so these runs never see that.
    const Results found = run(net, {.budget = 100'000});
    const Estimate busy = found.transition("come").busy;
    EXPECT_TRUE(busy.never_seen);
    EXPECT_NEAR(busy.value, solve(net).transition("come").busy.value, busy.half_width.value());
    EXPECT_FALSE(found.transition("tick").busy.never_seen);
}

TEST(Run, WeighsFatesByTheirChanceAndNotTheirPace) {
    const Results results =
        run(two_fates().transition("fast", "a", "a", exponential(10)).transition("slow", "b", "b", exponential(1)),
            {.precision = 0.05});
    EXPECT_TRUE(estimates(results.place("a").tokens, 0.25, 0.051));
    EXPECT_THAT(results.notes, Contains(says("settle in different places")));
}

TEST(Run, AveragesOverRunsThatDieAndRunsThatLive) {
    const Results results =
        run(two_fates().transition("live", "a", "a", exponential(1)), {.precision = 0.05, .budget = 20'000'000});
    EXPECT_FALSE(results.finite);
    EXPECT_TRUE(estimates(results.transition("live").throughput, 0.25, 0.051));
}

TEST(Run, FindsThatALongLivedNetDies) {
    const Results results = run(Sketch().place("stock", 200'000).transition("use", "stock", "", exponential(2)));
    EXPECT_EQ(results.outcome, Outcome::finished);
    EXPECT_TRUE(estimates(results.end_time.value(), 100'000));
}

TEST(Run, EndsByTimeCountAndCondition) {
    const Sketch ticking =
        Sketch().transition("tick", "", "done", {{"delay", "1"}}).measure("twice", "2 * final(#done)");
    EXPECT_EQ(run(ticking, {.until = 24}).measure("twice").value, 48);
    EXPECT_EQ(run(ticking, {.until = 24, .warmup = 4}).transition("tick").count.value().value, 20);
    EXPECT_EQ(run(ticking, {.firings = 7}).end_time.value().value, 7);
    EXPECT_EQ(run(ticking, {.stop_when = Expression("#done >= 5")}).outcome, Outcome::finished);
    EXPECT_TRUE(estimates(run(service_cycle(0.5), {.stop_after = StopAfter{"arrive", 100}}).end_time.value(), 200));
    const Sketch pair = Sketch()
                            .place("up", 2)
                            .transition("fail", "up", "down", exponential(0.1, {{"servers", "inf"}}))
                            .transition("mend", "down", "up", exponential(1));
    EXPECT_TRUE(estimates(run(pair, {.stop_when = Expression("#up == 0")}).end_time.value(), (3 * 0.1 + 1) / (2 * 0.01),
                          0.0101));
}

TEST(Run, KnowsNoEndTimeForRunsThatNeverEnd) {
    const Results results = run(service_cycle(0.5), {.budget = 100'000, .stop_when = Expression("#busy > 1")});
    EXPECT_TRUE(results.partial);
    EXPECT_FALSE(results.end_time.value().has_value());
}

TEST(Run, ACounterIsNoUnstableQueue) {
    const Results results = run(Sketch().transition("tick", "", "done", exponential(3)));
    EXPECT_EQ(results.outcome, Outcome::steady);
    EXPECT_FALSE(results.place("done").tokens.has_value());
    EXPECT_TRUE(estimates(results.place("done").inflow, 3));
}

TEST(Run, ReturnsWhatIsKnownWhenAskedToStop) {
    for (RunOptions options : {RunOptions{.precision = 1e-6}, RunOptions{.until = 1e12}}) {
        std::stop_source stop;
        options.stop = stop.get_token();
        options.progress = [&](const Progress& progress) {
            if (progress.firings > 3'000'000) stop.request_stop();
        };
        const Results results = run(service_cycle(0.5), options);
        EXPECT_TRUE(results.partial);
        EXPECT_NEAR(results.flow("jobs").population.value, 1, 0.03);
    }
}

TEST(Run, PointsOutWhatWouldMislead) {
    EXPECT_THAT(run(service_cycle(0.9).place("queue", {{"capacity", "2"}})).notes,
                Contains(says("blocked the entrance 'arrive'")));
    Sketch forgot = service_cycle(0.5, 3);
    forgot.net.transitions.back().servers.reset();
    EXPECT_THAT(run(forgot).notes, Contains(says("'finish'", "servers=inf")));
    EXPECT_THAT(run(service_cycle(0.5, 3)).notes, testing::IsEmpty());
}

TEST(Run, RefusesOptionsWithoutMeaning) {
    const Sketch net = service_cycle(0.5);
    EXPECT_THAT(refusal(net, {.precision = std::nan("")}), says("`RunOptions::precision`"));
    EXPECT_THAT(refusal(net, {.confidence = 95}), says("`RunOptions::confidence`", "0.95"));
    EXPECT_THAT(refusal(net, {.until = 5, .warmup = 5}), says("`RunOptions::warmup`"));
    EXPECT_THAT(refusal(net, {.stop_after = StopAfter{"arive", 1}}), says("'arrive'?"));
    EXPECT_THAT(refusal(service_cycle(0.5, 1, "schedule(times=[0, 9], values=[1, 2])"), {.budget = 100'000}),
                says("no period", "`RunOptions::until`"));
}

}  // namespace
}  // namespace pnsim::test
