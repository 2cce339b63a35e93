#include "pnsim/report/page.hpp"

#include <tinyxml2.h>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/experiment/illustrate.hpp"
#include "pnsim/experiment/sweep.hpp"
#include "pnsim/graphviz/draw.hpp"
#include "support/queue_net.hpp"
#include "support/random_net.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::Not;

bool is_well_formed(const std::string& svg) {
    return tinyxml2::XMLDocument().Parse(svg.c_str()) == tinyxml2::XML_SUCCESS;
}

// In M/M/1, half wait not at all, and the others for an exponential time of mean 2.
TEST(Histograms, FollowTheory) {
    const Results results = run(queue_net(), {.precision = 0.005, .histograms = true});
    ASSERT_EQ(results.histograms.size(), 2U);
    const DurationHistogram& waits = results.histograms[0];
    EXPECT_EQ(waits.name, "q");
    EXPECT_NEAR(waits.zero, 0.5, 0.003);
    ASSERT_GE(waits.bars.size(), 20U);
    const auto beyond = [&](std::size_t bars) {
        return 0.5 * std::exp(-0.5 * waits.width * static_cast<double>(bars));
    };
    for (std::size_t b = 0; b < waits.bars.size(); ++b) EXPECT_NEAR(waits.bars[b], beyond(b) - beyond(b + 1), 0.001);
    EXPECT_NEAR(waits.beyond, beyond(waits.bars.size()), 0.001);
}

TEST(Histograms, PutAFixedDelayInOneBar) {
    const Net net = read_net("arrive: -> q delay exponential(rate=1)\nleave: q -> delay 0.3, servers inf", "f.pn");
    const DurationHistogram stays = run(net, {.precision = 0.05, .histograms = true}).histograms.at(0);
    EXPECT_EQ(stays.bars.back(), 1);
    EXPECT_NEAR(stays.width * static_cast<double>(stays.bars.size()), 0.3, 1e-12);
}

// M/M/inf from empty holds 100 (1 - exp(-t)) at time t.
TEST(Timeline, FollowsATransient) {
    const Net net = read_net(
        "arrive: -> q delay exponential(rate=100)\nserve: q -> delay exponential(rate=1), servers inf", "f.pn");
    const RunOptions options{.until = 4, .replications = 200, .warmup = 1, .histograms = true};
    const Timeline timeline = illustrate(net, options, run(net, options)).timeline;
    EXPECT_EQ(std::pair(timeline.warmup, timeline.runs), std::pair(1.0, std::uint64_t{200}));
    const std::vector<double>& mean = timeline.curves.at(0).mean;
    EXPECT_NEAR(timeline.slice * static_cast<double>(mean.size()), 4, 1e-9);
    for (std::size_t s = 0; s < mean.size(); ++s) {
        const double exact = -100 * std::expm1(-timeline.slice * (static_cast<double>(s) + 0.5));
        EXPECT_NEAR(mean[s], exact, 4 * std::sqrt(exact / 200));
    }
}

TEST(Bottleneck, IsTheBusiestServerOrTheQueueThatGrows) {
    const auto line = [](double rate) {
        return Sketch()
            .transition("come", "", "a", exponential(1))
            .transition("first", "a", "b", exponential(4))
            .transition("second", "b", "c", exponential(rate))
            .transition("third", "c", "", exponential(3));
    };
    const Bottleneck busiest = bottleneck_of(run(line(2), {.precision = 0.05})).value();
    EXPECT_EQ(busiest.transition, 2U);
    EXPECT_TRUE(estimates(busiest.figure, 0.5));
    EXPECT_THAT(busiest.rivals, testing::IsEmpty());
    EXPECT_EQ(bottleneck_of(solve(line(3))).value().rivals.size(), 1U);
    EXPECT_EQ(bottleneck_of(run(line(0.5))).value().place, 1U);
}

TEST(Page, ReplaysTheTraceOfTheFirstRunOfAnyNet) {
    int checked = 0;
    for (unsigned seed = 0; seed < 150; ++seed) {
        const Net net = random_net(Family::any, seed).sketch();
        std::vector<std::pair<double, std::string>> trace;
        RunOptions options{.budget = 5000, .until = 6, .replications = 3, .threads = 1, .histograms = true};
        options.trace = [&](double time, const std::string& name) { trace.emplace_back(time, name); };
        Results results;
        if (refusal([&] { results = run(net, options); }) != "no error" || results.partial) continue;
        const Illustrations shown = illustrate(net, options, results);
        ASSERT_EQ(shown.replay.steps.size(), std::min<std::size_t>(trace.size(), 200) + 1) << seed;
        for (std::size_t i = 1; i < shown.replay.steps.size(); ++i) {
            const Replay::Step& step = shown.replay.steps[i];
            ASSERT_EQ(std::pair(step.time, shown.replay.transitions.at(step.fired.value())), trace[i - 1]) << seed;
        }
        for (const DurationHistogram& one : shown.histograms) {
            ASSERT_GE(std::ranges::min(one.bars), 0) << seed;
            ASSERT_LE(one.beyond, 0.01) << seed;
        }
        ASSERT_TRUE(is_well_formed(as_svg(results, shown))) << seed;
        ASSERT_THAT(as_html(results, shown), Not(testing::ContainsRegex("[\",ML]-?(nan|inf)[\",]"))) << seed;
        ++checked;
    }
    EXPECT_GT(checked, 70);
}

TEST(Page, DrawsALargeNetAroundItsBottleneck) {
    const Net net = read_net(
        "come: -> q[1] delay exponential(rate=1)\nplace q[301]\n"
        "for i in 1..300: s[i]: q[i] -> q[i + 1] delay if(i == 250, 0.9, 0.1)",
        "f.pn");
    const Picture picture = draw_load(net, run(net, {.until = 300, .replications = 4}));
    EXPECT_THAT(picture.bytes, testing::AllOf(says("s[250]", "BOTTLENECK", "s[240]"), Not(says("s[1]"))));
    EXPECT_THAT(picture.notes, testing::ElementsAre(says("of 602 nodes")));
}

TEST(Plot, ShowsCurvesWithBandsTheGoalAndUnstablePoints) {
    const std::string svg = as_svg(
        sweep(queue_net(),
              {.factors = {factor_of("mu", "0.2,0.7,1,2")}, .run = {.precision = 0.1}, .goals = {"wait(q) < 0.5"}}));
    EXPECT_TRUE(is_well_formed(svg));
    EXPECT_THAT(svg, says("wait(q) by mu", "class=\"band\"", "goal 0.5", "class=\"unstable\""));
}

TEST(Page, NamesNoFolderAndNoOtherResource) {
    const Shell shell;
    const std::string folder = (shell.folder() / "private").string();
    shell.run(
        "mkdir private; cp pnml/service-cycle.pnml private; echo 1 > private/t.csv; echo 'param z = 1' > private/w.pn");
    const std::string delay = "'finish.delay=empirical(file=\"" + folder + "/t.csv\")'";
    const std::string model =
        " " + folder + "/service-cycle.pnml --with " + folder + "/w.pn --html p.html --plot p.svg ";
    const std::vector commands{"run" + model + "--set " + delay, "sweep" + model + "--vary " + delay, "solve" + model};
    for (const std::string& command : commands) {
        ASSERT_EQ(shell.run("pnsim " + command).status, 0) << command;
        EXPECT_THAT(shell.read("p.html"),
                    says("Waiting time in queue", "warm-up", "The bottleneck</h3><p><strong>finish"));
        EXPECT_THAT(shell.read("p.html") + shell.read("p.svg"),
                    Not(testing::ContainsRegex("private|src=|href=|url\\(|@import")));
    }
}

}  // namespace
}  // namespace pnsim::test
