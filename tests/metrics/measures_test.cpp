// Measures that repeat a figure of the report, name several ways out, or name each other.
#include <cmath>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// M/M/1/3 with a load of 1/2, which is in its states with the probabilities 8, 4, 2 and 1 in 15.
Net small_queue(const std::string& measures) {
    return read_net(R"(place queue capacity 2
        place idle = 1
        come:   -> queue      delay exponential(rate=1), when_full lose
        start:  queue, idle -> busy
        finish: busy -> idle  delay exponential(rate=2)
        flow jobs = queue, busy
        )" + measures,
                    "queue.pn");
}

TEST(Measures, RepeatTheFiguresOfTheReportInRunAndSolve) {
    const Net net = small_queue(R"(measure cost = 10 * turned_away + delay_cost
        measure turned_away = lost(come)
        measure delay_cost = waiting(jobs)
        measure share = loss(jobs)
        measure of_pool = utilization(idle)
        measure of_server = utilization(finish)
        measure none = lost(finish))");
    const std::vector<double> truth{10.0 / 15 + 4.0 / 14, 1.0 / 15, 4.0 / 14, 1.0 / 15, 7.0 / 15, 7.0 / 15};
    const Results exact = solve(net);
    const Results found = run(net, {.precision = 0.02});
    for (std::size_t m = 0; m < truth.size(); ++m) {
        EXPECT_NEAR(exact.measures[m].value.value, truth[m], 1e-10) << m;
        EXPECT_TRUE(estimates(found.measures[m].value, truth[m])) << m;
    }
    EXPECT_EQ(found.measures[2].value.half_width, found.flows[0].waiting_time.value().half_width);
    EXPECT_EQ(found.measures.back().value.half_width, 0.0);
}

TEST(Measures, AllowForHowTheirPartsVaryTogether) {
    const Results found = run(small_queue(R"(measure work = utilization(finish)
        measure rest = mean(#idle)
        measure whole = work + rest
        measure twice = work + work)"),
                              {.precision = 0.02});
    EXPECT_NEAR(found.measures[2].value.value, 1, 1e-9);
    EXPECT_LT(found.measures[2].value.half_width.value(), 0.1 * found.measures[0].value.half_width.value());
    EXPECT_NEAR(found.measures[3].value.half_width.value() / found.measures[0].value.half_width.value(), 2, 0.01);
}

TEST(Measures, TakeSeveralWaysOutAlsoInAModule) {
    const Net net = read_net(R"(time_unit min
        module desk
          time_unit h
          place queue = 3
          for i in 1..3
            place turn[i] = 1
            take[i]: queue, turn[i] ->  delay i, clock enabling
          end
          measure early = wait(queue, by=[take[i] for i in 1..2])
          measure outer = within(queue, 2.5, by=[take[1], take[3]])
          measure both = early + outer
        end
        use d = desk)",
                             "desk.pn");
    const Results found = run(net);
    EXPECT_NEAR(found.measures[0].value.value, 1.5, 1e-9);
    EXPECT_NEAR(found.measures[2].value.value, 1.5 + 1.0 / 3, 1e-9);
}

TEST(Measures, SayWhatIsWrong) {
    EXPECT_THAT(refusal(small_queue("measure a = b\nmeasure b = 1 + a")), says("in terms of itself"));
    EXPECT_THAT(refusal(small_queue("measure cost = 1\nmeasure b = cots")), says("'cost'?"));
    EXPECT_THAT(refusal(small_queue("measure a = waiting(queue)")), says("not a flow", "wait("));
    EXPECT_THAT(refusal(small_queue("measure a = utilization(start)")), says("takes no time"));
    EXPECT_THAT(refusal(small_queue("measure a = wait(queue, by=[start, finish])")), says("through 'finish'"));
    const Results found = run(small_queue("measure a = utilization(queue)"), {.precision = 0.05});
    EXPECT_FALSE(found.measures[0].value.has_value());
    EXPECT_EQ(found.outcome, Outcome::steady);
    EXPECT_THAT(std::vector<std::string>(found.notes), testing::Contains(says("not a pool")));
}

}  // namespace
}  // namespace pnsim::test
