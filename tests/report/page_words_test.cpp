// What a page says: its answers, its units, and the marks in its charts.
#include <regex>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/experiment/illustrate.hpp"
#include "pnsim/experiment/sweep.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/net/flatten.hpp"
#include "pnsim/report/page.hpp"
#include "report/page/chart.hpp"
#include "report/page/plain_numbers.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::Not;

/// The words of a page, with one blank in place of each run of tags.
std::string words_on(const std::string& html) {
    std::string words;
    for (std::size_t at = html.find("<body"); (at = html.find('>', at)) != std::string::npos;) {
        const std::string part = html.substr(at + 1, html.find('<', at) - at - 1);
        if (!part.empty() && part != "\n") words += part + " ";
        ++at;
    }
    return words;
}

Net net_of(const std::string& model) { return flatten(read_net(model, "f.pn")); }

std::string page_of(const Net& net, const Results& results, const std::vector<std::string>& goals = {}) {
    return words_on(as_html(results, {.captions = captions_of(net), .goals = judge_goals(net, goals, results)}));
}

// M/M/1/2 at load 1 has each number inside with probability 1/3.
TEST(FirstScreen, GivesTheFiguresOfTheory) {
    const Net net = net_of(
        "time_unit min\nplace q capacity 2\ncome: -> q delay exponential(rate=1), when_full lose\n"
        "serve: q -> delay exponential(rate=1)\nflow parts = q");
    EXPECT_THAT(
        page_of(net, solve(net)),
        says("What comes out 0.667 parts  per min, by way of serve. That is about 40 an hour.",
             "How long it takes 1.5 min  on average for parts, from entering to leaving; 30 s of that is waiting.",
             "What is lost 33.3%  of the parts", "The bottleneck serve  is the busiest, with 66.7%",
             "arrival rate (per min)", "mean stay (min)", "throughput (per min)"));
}

// A patience as long as a service makes the number inside Poisson, so the server is idle for exp(-1) of the time.
TEST(FirstScreen, CountsThoseWhoGiveUpAsLostAndNotAsOutput) {
    const Net net = net_of(
        "place idle = 1\ncome: -> q delay exponential(rate=1)\nstart: q, idle -> busy\n"
        "finish: busy -> idle delay exponential(rate=1)\nquit: q -> delay exponential(rate=1), servers inf\nflow calls "
        "= q, busy");
    EXPECT_THAT(page_of(net, solve(net)),
                says("0.632 calls  per time unit, by way of finish.", "36.8%  of the calls leave q by quit"));
}

TEST(FirstScreen, TakesNoOtherWayOutForALoss) {
    const Net net = net_of(
        "come: -> q delay exponential(rate=1)\nserve: q -> done delay exponential(rate=2)\n"
        "left: done -> weight 3\nright: done ->\nflow jobs = q, done");
    EXPECT_THAT(page_of(net, solve(net)),
                says("1 jobs  per time unit, by way of left (75%) and right (25%)", "Nothing for lack of room"));
}

TEST(FirstScreen, CountsThoseWhoAreOustedAsLost) {
    const Net net = load_net(PNSIM_SOURCE_DIR "/pnml/preemption-with-loss.pn");
    EXPECT_THAT(page_of(net, solve(net)), says("by way of finish.", "by oust before they are served"));
}

TEST(FirstScreen, CountsAllThatCameOutOfARunThatDiesEarly) {
    const Net net = net_of("place q = 3\nserve: q -> delay 1\nflow jobs = q");
    EXPECT_THAT(page_of(net, run(net, {.until = 100})), says("about 3 in all"));
    EXPECT_THAT(page_of(net, run(net)), says("about 3 in all", "3 time units  until the end"));
    const Net open =
        net_of("come: -> q delay exponential(rate=2)\nplace q capacity 1\nserve: q -> delay exponential(rate=1e9)");
    EXPECT_THAT(page_of(open, run(open, {.until = 50, .replications = 4, .warmup = 10})),
                says("Runs of 40 time units after a warm-up of 10 time units"));
}

TEST(FirstScreen, SaysThatAnOverloadedQueueHasNoMean) {
    const Net net =
        net_of("come: -> q delay exponential(rate=2)\nserve: q -> delay exponential(rate=1)\nflow jobs = q");
    EXPECT_THAT(page_of(net, run(net, {.precision = 0.1})), says("UNSTABLE", "Ever longer", "q  grows without bound"));
}

TEST(FirstScreen, LeadsWithTheMeasuresOfAModelWithoutCustomers) {
    const Net net = net_of(
        "place up = 1\nfail: up -> down delay exponential(rate=1)\nmend: down -> up delay exponential(rate=99999)\n"
        "measure availability = mean(#up == 1)");
    const std::string page = page_of(net, solve(net));
    EXPECT_THAT(page, says("exactly. availability 99.999%  The share of the time with #up == 1. mean(#up == 1)"));
    EXPECT_THAT(page, Not(testing::ContainsRegex("What comes out|What is lost")));
}

TEST(FirstScreen, RoundsToWhatIsKnown) {
    using report::plain_number;
    EXPECT_EQ(plain_number({0.7460559, 1e-12}), "0.746");
    EXPECT_EQ(plain_number({0.7460559, 0.02}), "0.746 ± 0.020");
    EXPECT_EQ(plain_number({0.9999874, 0.0}), "0.999987");
    EXPECT_EQ(plain_number({-64000.2, 0.0}), "-64,000");
    EXPECT_EQ(plain_number({64000.2, 700.0}), "64000 ± 700");
    EXPECT_EQ(plain_number({1.26e-7, 0.0}), "1.26e-07");
    EXPECT_EQ(plain_number({0.5, std::nullopt}), "0.5 ± ?");
    EXPECT_EQ(plain_number({0, 3e-6, true}), "< 3e-06");
    EXPECT_EQ(plain_number({0, 99.5, true}), "< 100");
}

TEST(Captions, SayWhatCountsBatches) {
    const Captions captions = captions_of(net_of(
        "come: -> q * 2 delay 1\npack: 6 q -> box customers merge\ncarry: box -> dock delay 1, firing hold\n"
        "unpack: dock -> shelf customers split\nbake: 3 shelf -> 3 out delay 1, firing hold\nsell: out -> delay 0.1\n"
        "flow parts = q, box, dock, shelf, out\nmeasure trips = rate(carry)"));
    using testing::Pair;
    EXPECT_THAT(captions.batch_sizes, testing::ElementsAre(Pair("bake", 3), Pair("carry", 0), Pair("come", 2),
                                                           Pair("pack", 6), Pair("unpack", 0)));
    EXPECT_THAT(captions.places_of_batches, testing::ElementsAre("box", "dock"));
    EXPECT_THAT(captions.measures.at("trips").meaning, says("counts batches"));
    EXPECT_THAT(captions_of(load_net(PNSIM_SOURCE_DIR "/pnml/fork-join.pn")).batch_sizes, testing::IsEmpty());
    const Net line = load_net(PNSIM_SOURCE_DIR "/pnml/production-line.pn");
    EXPECT_THAT(page_of(line, run(line, {.until = 9, .replications = 2})), says("oven batches of 2"));
}

TEST(Captions, GiveAUnitOnlyWhereItIsCertain) {
    using enum Captions::Quantity;
    const std::string model =
        "param lambda = 1, talk = 0.5, price = 2\ncome: -> q delay exponential(rate=lambda)\nserve: q -> delay "
        "talk\nmeasure m = ";
    for (const auto& [definition, quantity] : {std::pair("wait(q) + percentile(q, 90)", time),
                                               {"rate(come) - rate(serve)", rate},
                                               {"1 - within(q, 2)", share},
                                               {"mean(#q > 0)", share},
                                               {"mean(#q)", unknown},
                                               {"price * wait(q)", unknown},
                                               {"rate(come) / rate(serve)", unknown},
                                               {"wait(q) + rate(come)", unknown}})
        EXPECT_EQ(captions_of(net_of(model + definition)).measures.at("m").quantity, quantity) << definition;
    EXPECT_THAT(captions_of(net_of(model + "1")).parameters,
                testing::ElementsAre(testing::Pair("lambda", rate), testing::Pair("talk", time)));
}

TEST(Captions, FindWhereTokensLeave) {
    EXPECT_THAT(captions_of(load_net(PNSIM_SOURCE_DIR "/pnml/packets.pn")).sinks, testing::ElementsAre("ship"));
    EXPECT_THAT(captions_of(load_net(PNSIM_SOURCE_DIR "/pnml/machine-repair.pn")).sinks, testing::IsEmpty());
}

// Nothing is random. A visit takes 1 minute, except that one which begins from 09:00 to 10:00 takes 7.
TEST(Intervals, HaveClockTimesIfTheDataHadThemAndTheWorstIsMarked) {
    const Shell shell;
    const auto page_with = [&](const std::string& schedule) {
        shell.write("times.csv", schedule);
        shell.write("m.pn",
                    "time_unit min\nparam visit = schedule(file=\"times.csv\")\nfor i in 1..1: come[i]: -> q delay 11\n"
                    "go: q -> delay visit\nflow jobs = q");
        Net net = flatten(load_net(shell.folder() / "m.pn"));
        add_goal_measures(net, {"wait(q) < 3"});
        return page_of(net, run(net, {.until = 720, .every = 60}), {"wait(q) < 3"});
    };
    EXPECT_THAT(page_with("time,visit\n00:00,1\n09:00,7\n10:00,1\n"),
                says("Met overall, but not throughout", "It is missed in 1 of the 12 intervals",
                     "The worst interval 09:00–10:00", "worst: 09:00–10:00", "09:00–10:00 worst 7", "time (hh:mm)",
                     "goal 3", "wait(q) (min)"));
    EXPECT_THAT(page_with("time,visit\n0,1\n540,7\n600,1\n"),
                testing::AllOf(says("The worst interval 540–600 min"), Not(says("hh:mm"))));
    EXPECT_EQ(report::clock_text(86400 + 30605, true), "day 2, 08:30:05");
    EXPECT_EQ(report::clock_text(0.7 * 3600 - 1e-9, false), "00:42");
}

TEST(FirstScreen, NamesTheBestPointOfASweep) {
    const Net net = net_of(
        "param staff = 1\ncome: -> q delay exponential(rate=1.5)\nserve: q -> delay exponential(rate=1), servers "
        "staff\n"
        "measure cost = staff + mean(#q)");
    // By Erlang's C formula, the costs of 2, 3 and 4 servers are 5.43, 4.74 and 5.54. One server is too few.
    const SweepResults found = sweep(net, {.factors = {factor_of("staff", "1..4")}, .exact = true, .minimize = "cost"});
    const std::string html = as_html(found, {.captions = captions_of(net)});
    EXPECT_THAT(words_on(html), says("The lowest cost staff=3  where it is 4.74.", "At staff=3. Averages", "off scale",
                                     "cost = staff + mean(#q)"));
    EXPECT_THAT(html, says(">best</text>", "<tr class=marked><th scope=row>3</th>"));
}

TEST(Goal, IsJudgedInTheTerminalToo) {
    const Shell shell;
    const auto note_of = [&](const std::string& options) {
        return shell.run("pnsim " + options + " 2>&1 | tr -s ' \\n' ' '").out;
    };
    const std::string queue = " pnml/service-cycle.pnml --goal 'wait(jobs) <= 6'";
    EXPECT_THAT(note_of("solve" + queue), says("The goal wait(jobs) <= 6: met. The figure is 5 time units."));
    EXPECT_THAT(note_of("solve" + queue + " --set lambda=0.9"), says("missed. The figure is 10 time units."));
    EXPECT_THAT(note_of("solve" + queue + " --set lambda=2"), says("missed. The net is unstable."));
    EXPECT_THAT(note_of("solve pnml/production-line.pn --max-states 3 --goal 'loss(parts) < 1%'"), says("undecided"));
    EXPECT_THAT(note_of("run pnml/service-cycle.pnml --goal 'wait(jobs)'"), says("--goal", "not one comparison"));
}

TEST(Charts, AreNeverEmpty) {
    const Net net = load_net(PNSIM_SOURCE_DIR "/pnml/finite-buffer.pn");
    const std::vector<report::Chart> charts = report::charts_of(solve(net, {.until = 4, .every = 2}), {});
    ASSERT_FALSE(charts.empty());
    for (const report::Chart& chart : charts)
        EXPECT_THAT(as_svg(chart), testing::ContainsRegex("<circle|class=\"bars\"")) << chart.title;
    const Net idle = net_of("place q\nt: q -> delay 1");
    EXPECT_THAT(as_svg(run(idle), {}), testing::AllOf(says("nothing to chart"), Not(says("<path"))));
}

TEST(Charts, PutWhatIsUnstableOrUnsettledBeyondTheLosingEnd) {
    const auto heights_in = [](const std::string& svg, const std::string& kind) {
        std::vector<double> heights;
        const std::regex mark(kind == "dot" ? R"re(cy="([\d.]+)" r="3")re"
                                            : R"(d="M[\d.]+,([\d.]+)[^"]*" class=")" + kind);
        for (std::sregex_iterator at(svg.begin(), svg.end(), mark); at != std::sregex_iterator(); ++at)
            heights.push_back(std::stod((*at)[1]));
        return heights;
    };
    const Net net =
        net_of("param mu = 1\ncome: -> q delay exponential(rate=1)\nserve: q -> delay exponential(rate=mu)");
    for (const auto& [goal, sign] : {std::pair("within(q, 1) >= 0.9", 1), {"wait(q) <= 0.4", -1}}) {
        const std::string svg = as_svg(sweep(net, {.factors = {factor_of("mu", "0.3,1,2,5")},
                                                   .run = {.precision = 0.1, .budget = 300'000},
                                                   .goals = {goal}}));
        const std::vector<double> dots = heights_in(svg, "dot");
        ASSERT_EQ(dots.size(), 2U) << goal;
        for (const char* kind : {"unstable", "unsettled"}) {
            ASSERT_EQ(heights_in(svg, kind).size(), 1U) << goal << kind;
            for (const double other : {dots[0], dots[1], heights_in(svg, "goal").at(0)})
                EXPECT_GT(sign * (heights_in(svg, kind)[0] - other), 15) << goal << kind;
        }
    }
}

}  // namespace
}  // namespace pnsim::test
