// The .pn examples against the theory that each states.
#include <cmath>
#include <fstream>
#include <sstream>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

Results model(const std::string& name, const std::string& changes = "", const RunOptions& options = {}) {
    std::ostringstream text;
    text << std::ifstream(PNSIM_SOURCE_DIR "/pnml/" + name + ".pn").rdbuf() << changes;
    return run(read_net(text.str(), name + ".pn"), options);
}

TEST(Catalogue, Losses) {
    EXPECT_TRUE(estimates(model("erlang-loss").flow("calls").loss, erlang_b(5, 4)));
    EXPECT_TRUE(estimates(model("finite-buffer").flow("jobs").loss, 0.2 * std::pow(0.8, 5) / (1 - std::pow(0.8, 6))));
    EXPECT_TRUE(estimates(model("machine-repair").transition("repair").busy, 1 - erlang_b(5, 10)));
}

TEST(Catalogue, Impatience) {
    const double e = std::exp(-0.4);
    EXPECT_TRUE(estimates(model("limited-wait").measure("lost"), 0.16 * e / (1 - 0.64 * e)));
    const Results in_order = model("limited-sojourn");
    EXPECT_TRUE(estimates(in_order.measure("served"), 1 - 0.2 * e / (1 - 0.8 * e)));
    EXPECT_EQ(in_order.transition("lost_waiting").firings, 0U);
    EXPECT_GT(model("limited-sojourn", "place queue order random").transition("lost_waiting").firings, 100U);
}

TEST(Catalogue, Priorities) {
    const Results priority = model("priority");
    EXPECT_TRUE(estimates(priority.place("high").wait.value().mean, 0.5));
    EXPECT_TRUE(estimates(priority.place("low").wait.value().mean, 5.0 / 3));
    EXPECT_TRUE(estimates(model("preemption").flow("others").sojourn.mean, 1 / 0.7 + 0.45 / 0.28));
    EXPECT_TRUE(
        estimates(model("preemption", "serve_low: memory repeat").transition("serve_low").busy, std::expm1(0.3)));
    EXPECT_TRUE(estimates(model("preemption-with-loss").measure("lost"), -std::expm1(-0.3)));
}

TEST(Catalogue, AnUnreliableServerIsALowClass) {
    const double stay = 1.3 + 0.3 * 2.29 / 1.22 + 0.3 / 1.3;
    EXPECT_TRUE(estimates(model("unreliable-server").flow("jobs").sojourn.mean, stay));
    EXPECT_TRUE(estimates(model("preemption", "place high capacity 1").flow("others").sojourn.mean, stay));
}

TEST(Catalogue, Batches) {
    EXPECT_NEAR(model("packets").transition("pack").throughput.value, 2.0 / 3, 1e-3);
    EXPECT_TRUE(estimates(model("variable-batches", "set trucks = 1\nset most = inf").measure("batch_size"), 4.2));
    EXPECT_TRUE(estimates(model("size-or-timeout").measure("share_full"), 1 - 3 * std::exp(-2)));
    EXPECT_TRUE(estimates(model("fork-join").flow("jobs").sojourn.mean, 2.875));
}

TEST(Catalogue, ComputersAndCallCentres) {
    EXPECT_TRUE(estimates(model("processor-sharing").flow("jobs").sojourn.mean, 1 / 0.3));
    EXPECT_TRUE(estimates(model("disk").flow("requests").sojourn.mean, 10 + 0.05 * (112.5 + 16.0 / 3)));
    EXPECT_TRUE(estimates(model("call-centre").flow("callers").population, 7.5));
}

TEST(Catalogue, TheShortestQueueAndTheLineAgreeWithTheirChains) {
    const auto sojourn = [](const Results& results) { return results.flows.front().sojourn.mean; };
    const double shortest = sojourn(solve(load_net(PNSIM_SOURCE_DIR "/pnml/shortest-queue.pn"))).value;
    EXPECT_GT(shortest, 1 + erlang_c(3, 2.4) / 0.6);
    EXPECT_TRUE(estimates(sojourn(model("shortest-queue")), shortest));
    const double line = sojourn(solve(load_net(PNSIM_SOURCE_DIR "/pnml/production-line.pn"))).value;
    EXPECT_TRUE(estimates(sojourn(model("production-line")), line));
}

TEST(Catalogue, Dispatcher) {
    double root = 0.5;
    for (int i = 0; i < 200; ++i) root = std::exp(-10 * (1 - root) / 8 + 2 * std::pow((1 - root) / 8, 2));
    EXPECT_TRUE(estimates(model("dispatcher").flow("orders").sojourn.mean, 8 / (1 - root)));
}

TEST(Catalogue, AWorkStationsTimeIsSplitInFour) {
    const Results line = model("production-line",
                               "measure starved = mean(#blanks == 0)\n"
                               "measure blocked = mean(#blanks > 0 and #cut == room)\n"
                               "measure stopped = mean(#blanks > 0 and #cut < room and #up == 0)\n"
                               "measure working = mean(#blanks > 0 and #cut < room and #up == 1)\n",
                               {.precision = 0.05});
    const TransitionResults& saw = line.transition("saw");
    EXPECT_NEAR(saw.starved.value().value, line.measure("starved").value, 1e-9);
    EXPECT_NEAR(saw.blocked.value, line.measure("blocked").value, 1e-9);
    EXPECT_NEAR(saw.stopped.value().value, line.measure("stopped").value, 1e-9);
    EXPECT_NEAR(saw.working.value().value, line.measure("working").value, 1e-9);
}

// Every 4 units it waits 0.5 for a part, works 1, is stopped for 0.5, and holds the part for 2 until there is room.
TEST(Catalogue, SoIsThatOfAHold) {
    const Net net = read_net(R"(
place out = 1 capacity 1
feed:  -> part        delay 4
work:  part -> out    delay 1, firing hold, speed schedule(times=[0, 0.5, 1], values=[1, 0, 1], period=4)
fetch: out, tick ->
clock: -> tick        delay schedule(times=[0, 1], values=[7.5, 4])
)",
                             "hold.pn");
    const TransitionResults work = run(net, {.until = 48, .warmup = 8}).transition("work");
    EXPECT_NEAR(work.starved.value().value, 0.5 / 4, 1e-9);
    EXPECT_NEAR(work.working.value().value, 1.0 / 4, 1e-9);
    EXPECT_NEAR(work.stopped.value().value, 0.5 / 4, 1e-9);
    EXPECT_NEAR(work.blocked.value, 2.0 / 4, 1e-9);
}

TEST(Catalogue, AFixedStepMakesTheAircraftLate) {
    EXPECT_NEAR(model("aircraft").end_time.value().value, 10000.0 / 240, 1e-6);
    const Results stepped = model("aircraft", "", {.step = 5});
    EXPECT_EQ(stepped.end_time.value().value, 45);
    EXPECT_NEAR(stepped.lateness.value().value, 10.0 / 3, 1e-6);
}

}  // namespace
}  // namespace pnsim::test
