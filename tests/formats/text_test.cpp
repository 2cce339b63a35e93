#include "pnsim/experiment/describe.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

Net text(const std::string& source) { return read_net(source, "f.pn"); }

std::string fault_in_text(const std::string& source) {
    return refusal([&] { std::ignore = describe(text(source)); });
}

TEST(Text, PlacesANodeAfterDeclaringItAndStillTakesAPlaceCalledX) {
    const Net net = text("place x = 2, y = 1\nt: x, y ->\nu: y * 2 -> x\nt: x 160, y 40");
    EXPECT_EQ(net.transitions[0].layout, (Point{160, 40}));
    EXPECT_EQ(net.arcs.size(), 4U);
    EXPECT_EQ(net.places[1].tokens.value().text(), "1");
}

TEST(Text, SaysWhatTheSettingsSay) {
    const Net typed = text(R"(
        param n = 2, rate = 1.5   // a comment
        place idle = n
        # another
        arrive:  -> queue               delay exponential(rate=rate)
        start:   queue + idle -> busy
        finish:  busy -> idle           delay = exponential(
                                            rate=1), servers inf
        flow jobs = queue, busy)");
    EXPECT_EQ(firing_times(typed, 50), firing_times(service_cycle(1.5, 2), 50));
}

TEST(Text, HasEveryKindOfArc) {
    const Description net = describe(text(R"(place a, b = 3, capacity 4, "the c", read
        t: 2 a, b * min(#b, 2), !"the c" * 5, read b, reset a, read -> 3*a, b  priority 2)"));
    EXPECT_EQ(net.transitions.at(0).arcs,
              "a * 2, b * min(#b, 2), inhibitor the c * 5, read b, reset a, read -> a * 3, b");
    EXPECT_EQ(net.places.at(1).settings, "tokens 3, capacity 4");
}

TEST(Text, PointsAtLineAndColumnAndSuggests) {
    const std::string start = "in: -> queue delay 1\n";
    EXPECT_THAT(fault_in_text(start + "serve: qeueu -> delay 1"), says("f.pn:2:8", "Did you mean 'queue'?"));
    EXPECT_THAT(fault_in_text(start + "serve: queue -> delay 1, severs 2"), says("f.pn:2:26", "'servers'?"));
    EXPECT_THAT(fault_in_text(start + "serve: queue -> delay 1 + * 2"), says("f.pn:2:27"));
    EXPECT_THAT(fault_in_text(start + "serve: queue -> delay 0,5"), says("f.pn:2:25", "0.5"));
    EXPECT_THAT(fault_in_text(start + "plcae x = 1"), says("f.pn:2:1", "'place'?"));
    EXPECT_THAT(fault_in_text(start + "serve: queue busy"), says("f.pn:2:14", "'->'"));
    EXPECT_THAT(fault_in_text(start + "in: queue ->"), says("f.pn:2:1", "line 1"));
    EXPECT_THAT(fault_in_text(start + "serve: queue -> delay (1\nplace a"), says("f.pn:2:1", "never closed"));
    EXPECT_THAT(fault_in_text(start + "for i in 1..2\nplace p[i]"), says("f.pn:2", "'end'"));
    EXPECT_THAT(fault_in_text(start), says("f.pn:1:8", "place queue"));
}

TEST(Modules, MakeALineOfAnyLengthInThreeLines) {
    Net line = text(R"(param n = 1000
        place q[1] = 1, q[n + 1]
        for i in 1..n: use s[i] = station(in=q[i], out=q[i + 1], mean=i, stages=inf))");
    EXPECT_THAT(firing_times(line, 1e6)["s[1000].finish"], ElementsAre(500'500));
    set(line, "n", "3");
    set(line, "s[2].mean", "10");
    set(line, "s[3].finish.delay", "100");
    EXPECT_EQ(run(line).end_time.value().value, 111);
}

TEST(Modules, NestAndKeepTheirOwnUnitsOfTime) {
    const Net net = text(R"(time_unit min
        module step
          time_unit s
          param takes = 1
          port in, out
          work: in -> out  delay takes
          measure stay = wait(in)
        end
        module pair
          time_unit h
          port in, out
          use a = step(in=in, out=mid, takes=90)
          use b = step(in=mid, out=late, takes=2 min)
          last: late -> out  delay max(0, 0.5 - waited), guard schedule(times=[0, 1], values=[0, 1])
        end
        place first = 1, done
        use p = pair(in=first, out=done))");
    auto times = firing_times(net);
    EXPECT_THAT((std::vector{times["p.a.work"].at(0), times["p.b.work"].at(0), times["p.last"].at(0)}),
                ElementsAre(1.5, 3.5, 60));
    EXPECT_DOUBLE_EQ(run(net, {.until = 99}).measure("p.b.stay").value, 120);
    EXPECT_EQ(flatten(net).transitions.at(0).module, "p.a");
}

TEST(Modules, ScaleEveryDistribution) {
    for (const char* delay : {"exponential(rate=1 / 90)", "uniform(min=60, max=120)", "gamma(shape=2, scale=45)",
                              "lognormal(mu=log(90) - 0.125, sigma=0.5)", "discrete(values=[30, 120], weights=[1, 2])",
                              "density(f=x, min=0, max=135)", "inverse(f=180 * u)"}) {
        const Net net = text(std::string("time_unit min\nmodule m\ntime_unit s\nplace p = 1\nt: p -> delay ") + delay +
                             "\nend\nuse a = m");
        EXPECT_TRUE(estimates(run(net).end_time.value(), 1.5)) << delay;
    }
}

TEST(Modules, MayBeAtomicOrGuarded) {
    const auto with = [](const std::string& how) {
        return text(
            "module m\nport a, b\none: a -> mid\ntwo: mid -> b\nend\nplace a = 1, b, open\nuse i = m(a=a, b=b) " + how +
            "\nspy: read i.mid, !b -> b  priority 5\nplace later = 1\nopens: later -> open delay 2");
    };
    EXPECT_TRUE(firing_times(with("")).contains("spy"));
    EXPECT_FALSE(firing_times(with("atomic")).contains("spy"));
    EXPECT_THAT(firing_times(with("guard #open > 0"))["i.two"], ElementsAre(2));
}

TEST(Modules, RepeatInsideExpressionsArcsAndFlows) {
    const Results results = run(text(R"(param n = 3
        for i in 1..n
          param time[i] = i * i
          work[i]: waiting[i] -> done[i]  delay time[i]
        end
        place go = 1
        split: go -> waiting[i] for i in 1..n  customers fork
        join: done[i] for i in 1..n ->  customers join
        flow job = go, waiting[i] for i in 1..n, done[i] for i in 1..n
        measure busy = mean(sum(#waiting[i] for i in 1..n)))"));
    EXPECT_EQ(results.flow("job").sojourn.mean.value, 9);
    EXPECT_DOUBLE_EQ(results.measure("busy").value, 14.0 / 9);
}

TEST(Modules, MayBeFilesOfAnyForm) {
    const Shell shell;
    shell.write("table.csv", "pre,t\na,1\npost,t\nb,1\ntransition,delay\nt,empirical(file=\"times.csv\")\n");
    shell.write("times.csv", "seconds\n2,5\n");
    shell.write(
        "top.pn",
        "place p = 1, q\nuse m = \"table.csv\"(a=p, b=q)\nuse c = \"pnml/service-cycle.pnml\"(queue=q, lambda=0)\n");
    auto times = firing_times(load_net(shell.folder() / "top.pn"));
    EXPECT_THAT(times["c.start"], ElementsAre(2.5));
    shell.write("loop.pn", "use again = \"loop.pn\"\n");
    EXPECT_THAT(shell.run("pnsim loop.pn").err, says("loop.pn:1:13", "uses itself"));
}

TEST(Modules, RefuseBadUsesAndRunawayExpansion) {
    EXPECT_THAT(fault_in_text("use s = staton"), says("'station'?"));
    EXPECT_THAT(fault_in_text("use s = station(maen=2)"), says("f.pn:1", "'mean'?"));
    EXPECT_THAT(fault_in_text("place p\nuse s = station(inn=p)"), says("f.pn:2", "'in'?"));
    EXPECT_THAT(fault_in_text("for i in 1..2: use s = station"), says("already", "subscript"));
    EXPECT_THAT(fault_in_text("for i in 1..2: place p[i / 2]"), says("0.5", "whole"));
    EXPECT_THAT(fault_in_text("for i in 1..1e12: place p[i]"), says("five million"));
    EXPECT_THAT(fault_in_text("for i in 1..1e5: for j in 1..1e4: place p[i][j]"), says("five million"));
    std::string doubling = "module m0\nplace p\nend\n";
    for (int i = 1; i < 60; ++i) {
        const std::string inner = "m" + std::to_string(i - 1);
        doubling.append("module m" + std::to_string(i))
            .append("\nuse a = " + inner)
            .append("\nuse b = " + inner + "\nend\n");
    }
    EXPECT_THAT(fault_in_text(doubling + "use top = m59"), says("five million"));
}

TEST(With, PutsTimingOnANetThatHasNone) {
    const Shell shell;
    shell.write("net.csv", "incidence,there,back\np,-1,1\nq,1,-1\nplace,tokens\np,1\n");
    shell.write("timing.pn", "param d = 3\nthere: delay d\nset back.delay = 1\np: tokens 2\nmeasure m = mean(#p)\n");
    Net net = load_net(shell.folder() / "net.csv");
    apply_file(net, shell.folder() / "timing.pn");
    EXPECT_THAT(firing_times(net, 7)["back"], ElementsAre(4, 7));
    shell.write("again.pn", "param d = 2\nmeasure m = mean(#q)\n");
    apply_file(net, shell.folder() / "again.pn");
    EXPECT_THAT(firing_times(net, 5)["back"], ElementsAre(3, 5));
    ASSERT_EQ(net.measures.size(), 1U);
    EXPECT_EQ(net.measures[0].value.text(), "mean(#q)");
    shell.write("slip.pn", "\nthree: delay 3\n");
    EXPECT_THAT(shell.run("pnsim net.csv --with slip.pn").err, says("slip.pn:2", "'there'?"));
}

TEST(Data, IsResampledReplayedOrScheduled) {
    const Shell shell;
    shell.write("gaps.csv", "Export\n\nid;gap\n1;1,5\n2;2\n3;0,25\n");
    shell.write("shifts.csv", "from,staff\n0:00,0\n8:30,2\n");
    shell.write("net.pn",
                "time_unit h\nplace done\ncall: -> queue delay trace(file=\"gaps.csv\", column=\"gap\")\n"
                "answer: queue -> done delay 1, servers schedule(file=\"shifts.csv\", period=24)\n");
    auto times = firing_times(load_net(shell.folder() / "net.pn"));
    EXPECT_THAT(times["call"], ElementsAre(1.5, 3.5, 3.75));
    EXPECT_THAT(times["answer"], ElementsAre(9.5, 9.5, 10.5));
    for (const char* gaps : {"gap,why\n1,first\n2,\n4,last\n", "gap,why\n1,a\n2,b; late\n4,c\n"}) {
        shell.write("gaps.csv", gaps);
        EXPECT_THAT(firing_times(load_net(shell.folder() / "net.pn"))["call"], ElementsAre(1, 3, 7));
    }
    shell.write("gaps.csv", "gap\nn/a\n2\n");
    EXPECT_THAT(shell.run("pnsim net.pn").err, says("gaps.csv:2", "n/a"));
    shell.write("gaps.csv", "id;gap\n1;n/a\n2;2\n");
    EXPECT_THAT(shell.run("pnsim net.pn").err, says("gaps.csv:2", "n/a"));
    shell.write("gaps.csv", "id;gap\n1;2\n2;n/a\n");
    EXPECT_THAT(shell.run("pnsim net.pn").err, says("gaps.csv:3", "n/a"));
}

}  // namespace
}  // namespace pnsim::test
