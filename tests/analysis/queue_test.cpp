#include "pnsim/analysis/queue.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

Net net_of(const Queue& queue) { return read_net(queue_as_text(queue), "queue.pn"); }

TEST(Queue, AgreesWithTheChainOfItsNet) {
    for (const std::string notation :
         {"M/M/3", "M/M/2/5", "M/M/3/3", "M/M/inf", "M/M/2//6", "M/M/2/4/6", "M/M/2+M", "M/M/2/6+M"}) {
        Queue queue{notation, {1.5}, {1.25}};
        if (notation.ends_with("+M")) queue.patience_mean = 2;
        const QueueFigures figures = solve_queue(queue);
        const Results chain = solve(net_of(queue));
        const FlowResults& flow = chain.flow("customers");
        EXPECT_NEAR(*figures.all.population, flow.population.value, 1e-10) << notation;
        EXPECT_NEAR(*figures.all.sojourn, flow.sojourn.mean.value, 1e-10) << notation;
        EXPECT_NEAR(*figures.all.waiting_time, chain.place("queue").wait->mean.value, 1e-10) << notation;
        EXPECT_NEAR(*figures.all.p_loss, chain.measures.empty() ? 0 : chain.measure("p_loss").value, 1e-10) << notation;
        EXPECT_NEAR(figures.distribution[3], flow.distribution[3], 1e-10) << notation;
    }
}

TEST(Queue, AgreesWithTheSimulationOfItsNet) {
    const std::vector<Queue> queues{{.notation = "M/M/3"},
                                    {.notation = "M/M/1/4"},
                                    {.notation = "M/D/1"},
                                    {.notation = "M/M/1+M", .patience_mean = 2},
                                    {.notation = "M/M/1+D", .max_wait = 2},
                                    {.notation = "M/M/1", .max_sojourn = 2},
                                    {.notation = "M/G/2/2", .service_sds = {2}}};
    for (Queue queue : queues) {
        queue.arrival_rates = {0.6};
        queue.service_means = {1.2};
        queue.within = 1.5;
        const QueueMeans means = solve_queue(queue).all;
        const Results results = run(net_of(queue), {.precision = 0.02});
        EXPECT_TRUE(estimates(results.flow("customers").sojourn.mean, *means.sojourn)) << queue.notation;
        EXPECT_TRUE(estimates(results.measure("in_time"), *means.within)) << queue.notation;
        if (*means.p_loss == 0) continue;
        EXPECT_TRUE(estimates(results.measure("p_loss"), *means.p_loss)) << queue.notation;
    }
}

TEST(Queue, SolvesTheNetWhereThereIsNoFormula) {
    // A service in M/D/1/2 leaves the queue empty with the probability exp(-load).
    const QueueMeans fixed = solve_queue({"M/D/1/2", {0.8}, {1}}).all;
    EXPECT_NEAR(*fixed.p_loss, 1 - 1 / (std::exp(-0.8) + 0.8), 1e-12);
    EXPECT_NEAR(*fixed.p_wait, -std::expm1(-0.8), 1e-12);
    // A gamma law whose deviation equals its mean is exponential, and that has formulas.
    for (const std::string rest : {"/1/4", "/1//5", "/1/3/5", "/1+M"}) {
        Queue queue{"M/M" + rest, {0.7}, {1.25}};
        if (rest.ends_with("+M")) queue.patience_mean = 2;
        const QueueMeans formula = solve_queue(queue).all;
        queue.notation = "M/G" + rest;
        queue.service_sds = {1.25};
        const QueueMeans solved = solve_queue(queue).all;
        for (const auto figure : {&QueueMeans::utilization, &QueueMeans::throughput, &QueueMeans::p_wait,
                                  &QueueMeans::p_loss, &QueueMeans::sojourn, &QueueMeans::queue_length})
            EXPECT_NEAR(*(solved.*figure), *(formula.*figure), 1e-9) << rest;
    }
    // The wait of the first class is 0 or exponential.
    const QueueFigures classes =
        solve_queue({.notation = "M/M/1", .arrival_rates = {0.2, 0.3}, .service_means = {1}, .within = 2});
    EXPECT_NEAR(classes.classes[0].within.value(), 1 - 0.5 * std::exp(-0.8 * 2), 1e-9);
}

TEST(Queue, GivesEachPriorityClassItsOwnFigures) {
    for (const bool preemptive : {false, true}) {
        const Queue queue{"M/G/1", {0.2, 0.1, 0.3}, {1, 2, 0.5}, {0.5, 3, 0}, preemptive};
        const QueueFigures figures = solve_queue(queue);
        const Results results = run(net_of(queue), {.precision = 0.02});
        for (std::size_t i = 0; i < 3; ++i)
            EXPECT_TRUE(estimates(results.flows[i].sojourn.mean, *figures.classes[i].sojourn));
    }
}

TEST(Queue, StaysAccurateAtTheExtremes) {
    EXPECT_NEAR(*solve_queue({"M/M/10000", {9900}, {1}}).all.p_wait, erlang_c(10000, 9900), 1e-12);
    EXPECT_NEAR(
        *solve_queue({.notation = "M/M/1", .arrival_rates = {2}, .service_means = {1}, .max_wait = 1e6}).all.p_loss,
        0.5, 1e-12);
    EXPECT_FALSE(solve_queue({"M/M/3", {10}, {0.3}}).stable);
}

TEST(Queue, IsACommandThatWritesNets) {
    const Shell shell;
    const Reply formula = shell.run("pnsim queue M/M/2/5 --arrival-rate 3/2 --service-mean 1 -o q.pnml --json");
    const Reply chain = shell.run("pnsim solve q.pnml --json");
    EXPECT_NEAR(nlohmann::json::parse(formula.out)["L"].get<double>(),
                nlohmann::json::parse(chain.out)["flows"]["customers"]["population"]["value"].get<double>(), 1e-12);
    EXPECT_THAT(shell.run("pnsim queue M/D/2 --arrival-rate 1 --service-mean 1").err, says("no exact formula", "-o"));
    EXPECT_THAT(shell.run("pnsim queue M/G/1 --arrival-rate 1 --service-mean 1").err, says("--service-sd"));
    EXPECT_EQ(shell.run("pnsim queue M/M/3/2 --arrival-rate 1 --service-mean 1").status, 2);
}

}  // namespace
}  // namespace pnsim::test
