// Who waits and who is served, against the formulas for the same queues.
#include "pnsim/analysis/queue.hpp"
#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

FlowResults solved_flow(const std::string& text) { return solve(read_net(text, "net.pn")).flows.front(); }

TEST(Service, ADeadlineIsNoServer) {
    const Queue queue{.notation = "M/M/1", .arrival_rates = {0.8}, .service_means = {1}, .max_sojourn = 2};
    const Results results = run(load_net(PNSIM_SOURCE_DIR "/pnml/limited-sojourn.pn"), {.precision = 0.02});
    const FlowResults& flow = results.flow("jobs");
    EXPECT_THAT(flow.servers, ElementsAre("finish"));
    EXPECT_TRUE(estimates(flow.queue_length.value(), *solve_queue(queue).all.queue_length));
    EXPECT_TRUE(estimates(flow.waiting_time.value(), *solve_queue(queue).all.waiting_time));
}

TEST(Service, PatienceIsNoServerWhateverBoundsTheQueue) {
    const auto expect_as = [](const std::string& notation, const std::string& text) {
        const Queue queue{.notation = notation, .arrival_rates = {1.5}, .service_means = {1.25}, .patience_mean = 2};
        const FlowResults flow = solved_flow(text.empty() ? queue_as_text(queue) : text);
        EXPECT_THAT(flow.servers, ElementsAre("serve")) << notation;
        EXPECT_NEAR(flow.queue_length.value().value, *solve_queue(queue).all.queue_length, 1e-10) << notation;
    };
    expect_as("M/M/2//6+M", "");
    const std::string one_seat =
        "place queue capacity 1\narrive: -> queue delay exponential(rate=1.5)\n"
        "give_up: queue -> delay exponential(mean=2), servers inf\n";
    expect_as("M/M/2/3+M", one_seat +
                               "place idle = 2\nstart: queue, idle -> busy\n"
                               "serve: busy -> idle delay exponential(mean=1.25), servers inf");
    expect_as("M/M/2/3+M", one_seat + "serve: queue -> delay exponential(mean=1.25), servers 2, firing hold");
}

TEST(Service, PatienceAndResetsMayShareThePlaceWithTheServer) {
    const std::string arrivals = "arrive: -> q delay exponential(rate=2)\nserve: q -> delay exponential(rate=3)\n";
    const FlowResults impatient = solved_flow(arrivals + "leave: q -> delay exponential(rate=3), servers inf");
    EXPECT_THAT(impatient.servers, ElementsAre("serve"));
    EXPECT_NEAR(impatient.queue_length.value().value, impatient.population.value - 1 + impatient.distribution[0],
                1e-10);
    // Under catastrophes at rate 2 it is geometric, with the ratio r for which 3 r^2 - 7 r + 2 = 0: a third.
    const FlowResults wiped = solved_flow(arrivals + "wipe: ~q -> delay exponential(rate=2)\nflow f = q");
    EXPECT_THAT(wiped.servers, ElementsAre("serve"));
    EXPECT_NEAR(wiped.queue_length.value().value, 1.0 / 6, 1e-10);
}

TEST(Service, RivalEndsOfAServiceAreClearOnlyIfEachTimesEveryCustomer) {
    const auto flow_with = [](const std::string& servers) {
        return solved_flow(
            "place idle = 3\narrive: -> queue delay exponential(rate=2)\nstart: queue, idle -> busy\n"
            "pass: busy -> idle delay exponential(rate=0.75), servers inf\n"
            "fail: busy -> idle delay exponential(rate=0.25), servers " +
            servers);
    };
    EXPECT_NEAR(flow_with("inf").queue_length.value().value, 2 * erlang_c(3, 2), 1e-9);
    EXPECT_FALSE(flow_with("1").queue_length);
}

TEST(Service, AnInterruptionDoesNotMakeServiceAWait) {
    const FlowResults flow = solved_flow(
        "place idle = 2\narrive: -> queue delay exponential(rate=1)\nstart: queue, idle -> busy\n"
        "serve: busy -> idle delay exponential(rate=1), servers inf\n"
        "ring: -> alarm delay exponential(rate=1), guard #busy > 0\n"
        "push_back: busy, alarm -> queue, idle\nflow f = queue, busy");
    EXPECT_THAT(flow.queues, ElementsAre("queue"));
    EXPECT_NEAR(flow.queue_length.value().value, erlang_c(2, 1), 1e-9);
}

}  // namespace
}  // namespace pnsim::test
