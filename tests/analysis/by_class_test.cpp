// `solve` and `reach` on nets with classes, against closed forms and against the simulator, which follows each
// customer.
#include <cmath>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

Net with_classes(const std::string& text) { return read_net("class red, blue\n" + text, "classes.pn"); }

Net one_queue(const std::string& place, const std::string& service) {
    return with_classes("param work = [0.5, 1]\nplace queue " + place + R"(
        come: -> queue  delay exponential(rate=0.5), assign class = discrete(values=[red, blue], weights=[4, 1])
        flow jobs = queue
        serve: queue ->  delay exponential(mean=work[class]), )" +
                        service);
}

TEST(SolveByClass, GivesTheStaysUnderProcessorSharing) {
    const FlowResults jobs = solve(one_queue("", "sharing true")).flows[0];
    EXPECT_NEAR(jobs.classes[0].sojourn.mean.value, 0.5 / 0.7, 1e-8);
    EXPECT_NEAR(jobs.classes[1].sojourn.mean.value, 1 / 0.7, 1e-8);
    EXPECT_NEAR(jobs.classes[1].arrival_rate.value, 0.1, 1e-8);
    EXPECT_NEAR(jobs.distribution[2], 0.7 * 0.3 * 0.3, 1e-8);
}

TEST(SolveByClass, GivesTheStaysUnderPreemptivePriority) {
    const Results results = solve(one_queue("order by class", "preempt true"));
    const double blue = 1 / 0.8 + (0.4 * 0.25 + 0.1) / (0.8 * 0.7);
    EXPECT_NEAR(results.flows[0].classes[0].sojourn.mean.value, 0.5 / 0.8, 1e-8);
    EXPECT_NEAR(results.flows[0].classes[1].sojourn.mean.value, blue, 1e-8);
    EXPECT_NEAR(results.flows[0].classes[1].waiting_time.value().value, blue - 1, 1e-8);
    EXPECT_NEAR(results.transitions[1].utilization.value().value, 0.3, 1e-8);
}

TEST(SolveByClass, FindsThatTheLowerClassPilesUp) {
    Net net = one_queue("order by class", "preempt true");
    set(net, "work", "[1, 8]");
    const Results results = solve(net);
    EXPECT_EQ(results.outcome, Outcome::unstable);
    EXPECT_THAT(results.unstable, testing::ElementsAre("queue"));
}

TEST(SolveByClass, GivesNoMeanWaitWhereAClassStarves) {
    const Results results = solve(with_classes(R"(place queue = [2, 1] order by class
        serve: queue -> back  delay exponential(rate=1), preempt true
        again: back -> queue
        flow jobs = queue, back)"));
    EXPECT_FALSE(results.places[0].wait.value().mean.has_value());
    EXPECT_NEAR(results.places[0].classes[0].wait.value().mean.value, 2, 1e-9);
}

TEST(SolveByClass, RefusesWhereNumbersAreNotTheState) {
    const auto why = [](const Net& net) { return refusal([&] { std::ignore = solve(net); }); };
    EXPECT_THAT(why(one_queue("", "servers 1")), says("'serve'", "order", "'queue'", "pnsim run"));
    EXPECT_THAT(why(one_queue("order by class", "servers 2")), says("order of the customers"));
    EXPECT_THAT(why(one_queue("order lifo", "preempt true")), says("order of the customers"));
    EXPECT_THAT(why(one_queue("", "sharing true\nattribute due")), says("'due'"));
    for (const auto& [setting, value, cause] :
         {std::tuple("come.delay", "erlang(k=2, mean=2)", "not exponential"),
          {"come.assign", "class = 1 + (uniform(min=0, max=1) < 0.5)", "discrete("},
          {"come.assign", "class = 1 + #queue", "no class"}}) {
        Net net = one_queue("capacity 4", "sharing true");
        set(net, setting, value);
        EXPECT_THAT(why(net), says(cause));
    }
}

void expect_agreement(const Estimate& found, const Estimate& exact, const std::string& what, int& compared) {
    if (!exact.has_value()) return;
    ++compared;
    EXPECT_NEAR(found.value, exact.value, 2.5 * found.half_width.value_or(0) + 1e-9) << what;
}

void expect_agreement(const Net& net) {
    const Results exact = solve(net);
    const Results found = run(net, {.precision = 0.02, .budget = 3'000'000});
    int compared = 0;
    const auto mean_of = [](const auto& wait) { return wait.value_or(Durations{}).mean; };
    for (std::size_t m = 0; m < exact.measures.size(); ++m) {
        EXPECT_TRUE(exact.measures[m].value.has_value()) << exact.measures[m].name;
        expect_agreement(found.measures[m].value, exact.measures[m].value, exact.measures[m].name, compared);
    }
    for (std::size_t t = 0; t < exact.transitions.size(); ++t) {
        for (const auto figure :
             {&TransitionResults::throughput, &TransitionResults::busy, &TransitionResults::blocked})
            expect_agreement(found.transitions[t].*figure, exact.transitions[t].*figure, exact.transitions[t].name,
                             compared);
    }
    for (std::size_t p = 0; p < exact.places.size(); ++p) {
        const PlaceResults& place = exact.places[p];
        expect_agreement(mean_of(found.places[p].wait), mean_of(place.wait), place.name, compared);
        for (std::size_t c = 0; c < place.classes.size(); ++c) {
            expect_agreement(found.places[p].classes[c].tokens, place.classes[c].tokens, place.name, compared);
            expect_agreement(mean_of(found.places[p].classes[c].wait), mean_of(place.classes[c].wait), place.name,
                             compared);
        }
    }
    for (std::size_t c = 0; c < 2; ++c) {
        const FlowClassResults& one = found.flows[0].classes[c];
        const FlowClassResults& other = exact.flows[0].classes[c];
        for (const auto figure :
             {&FlowClassResults::arrival_rate, &FlowClassResults::loss, &FlowClassResults::population})
            expect_agreement(one.*figure, other.*figure, other.name, compared);
        expect_agreement(one.sojourn.mean, other.sojourn.mean, other.name, compared);
        expect_agreement(one.waiting_time.value_or(Estimate{}), other.waiting_time.value_or(Estimate{}), other.name,
                         compared);
    }
    EXPECT_GT(compared, 15);
}

const std::string two_sources = R"(param work = [0.5, 1.5]
    come: -> queue  delay exponential(rate=1.2), when_full lose, assign class = discrete(values=[1, 2], weights=[2, 1])
)";

TEST(SolveByClass, AgreesWithTheSimulatorOnPreemptionAndPatience) {
    expect_agreement(with_classes(two_sources + R"(place queue capacity 5 order by -class
        serve: queue ->  delay exponential(mean=work[class]), servers 2, preempt true
        quit:  queue ->  delay exponential(mean=4), servers inf, where class == red
        flow jobs = queue
        measure blue_share = average(class == blue, at=serve)
        measure red_wait = wait(queue, where=class == red)
        measure net_gain = rate(serve, where=class == blue) - lost(come)
        measure crowded = mean(number(jobs, where=class == red) > 1))"));
}

TEST(SolveByClass, AgreesWithTheSimulatorOnHoldsBlockingAndRandomOrder) {
    expect_agreement(with_classes(two_sources + R"(place queue capacity 4 order random
        place second capacity 2
        first: queue -> second  delay exponential(mean=work[class] / 2), firing hold
        last:  second ->        delay exponential(mean=work[class]), sharing true
        flow jobs = queue, second
        measure both = utilization(first) + utilization(last))"));
}

TEST(SolveByClass, AgreesWithTheSimulatorOnRoutingAndChangesOfClass) {
    expect_agreement(with_classes(two_sources + R"(place queue capacity 3 order by class
        place idle = 1
        param again = [0.5, 0.2]
        start:  queue, idle -> busy
        finish: busy -> checked, idle  delay erlang(k=2, mean=work[class] / 2)
        redo:   checked -> rework      weight again[class], guard #rework < 2, assign class = if(#queue > 0, blue, red)
        ship:   checked ->             weight 1 - again[class]
        mend:   rework ->              delay exponential(mean=work[class]), servers inf
        flow jobs = queue, busy, checked, rework)"));
}

TEST(ReachByClass, CountsTheClassesButJudgesTheModelsOwnTransitions) {
    const Net net = with_classes(R"(place left = [2, 1]
        go:   left -> right  delay exponential(rate=1), servers inf, assign class = blue
        back: right -> left  delay exponential(rate=1), servers inf
        flow parts = left, right)");
    const Reachability found =
        reach(net, {.find = Expression("number(left, where=class == blue) == 3 and enabled(go)")});
    // With r reds, all on the left, the 3 - r blues can be divided in 4 - r ways.
    EXPECT_EQ(found.states, 2 + 3 + 4);
    EXPECT_EQ(found.verdicts.value().live.holds, true);
    EXPECT_EQ(found.verdicts.value().reversible.holds, false);
    EXPECT_EQ(found.max_per_marking, 3);
    const Trace witness = found.find.value().answer.witness.value();
    EXPECT_EQ(witness.firings.size(), 4);
    EXPECT_EQ(found.transitions[witness.firings.front()], "go (red)");
    EXPECT_THAT(refusal([] { std::ignore = reach(one_queue("", "servers 1")); }), says("order of the customers"));
}

}  // namespace
}  // namespace pnsim::test
