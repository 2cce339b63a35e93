#include "pnsim/formats/load.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/report/report.hpp"
#include "support/random_net.hpp"
#include "support/shell.hpp"

namespace pnsim::test {
namespace {

const std::array<std::string, 4> files{"f.pnml", "f.pn", "f.csv", "f.tsv"};

Net through(const std::string& file, const Net& net) { return read_net(write_net(net, format_of(file)).text, file); }

/// Or the fault that ends the run, without its position.
std::string report_of(const Net& net) {
    try {
        Results results = run(net, {.budget = 500, .firings = 100, .replications = 1, .threads = 1});
        results.machine_seconds = 0;
        results.net.clear();
        return as_json(results);
    } catch (const Error& error) {
        return std::string(error.what()).substr(error.position().text().size());
    }
}

TEST(Convert, KeepsNamesThatLookLikePunctuation) {
    const Net typeset = Sketch().place("a→b", 1).place("c\u00a0d", 2);
    for (const std::string& file : files) EXPECT_EQ(report_of(through(file, typeset)), report_of(typeset)) << file;
    const Net brackets = Sketch().transition("[0", "p", "").transition("1)", "p", "");
    EXPECT_THAT(refusal([&] { (void)through("f.csv", brackets); }), says("bracket", ".tsv"));
    EXPECT_EQ(report_of(through("f.tsv", brackets)), report_of(brackets));
}

TEST(Convert, KeepsEveryFigureOfRandomNets) {
    for (unsigned seed = 0; seed < 300; ++seed) {
        const Net net = random_net(Family::any, seed).sketch().parameter("k", "2").measure("m", "mean(#p0 < k)");
        const std::string report = report_of(net);
        for (const std::string& file : files) ASSERT_EQ(report_of(through(file, net)), report) << seed << " " << file;
    }
}

TEST(Convert, KeepsAwkwardNamesIdsAndPositions) {
    Net net;
    for (const char* name : {"=1+2", "-x", "@a", "'q", "a,b;c", "say \"hi\"", "<&>", "read", "place", "delay", "x",
                             "end", "for", "1st", "q[i]", "# //", "очередь"}) {
        const std::size_t index = net.places.size();
        net.places.push_back({{.id = "id " + std::to_string(index), .name = name, .layout = Point{-1.5, 20}}});
        net.transitions.push_back({{.id = name, .layout = Point{3, 4}}});
        net.arcs.insert(net.arcs.end(), {{ArcKind::input, index, index}, {ArcKind::output, index, index / 2}});
    }
    net.flows.push_back({"the flow", {"say \"hi\""}});
    for (const std::string& file : files) {
        const Net copy = through(file, net);
        ASSERT_EQ(copy.places.size(), net.places.size()) << file;
        for (std::size_t i = 0; i < net.places.size(); ++i) {
            const auto identity = [](const Node& node) {
                return std::tuple(node.id, node.name.empty() ? node.id : node.name, node.layout);
            };
            EXPECT_EQ(identity(copy.places[i]), identity(net.places[i])) << file;
            EXPECT_EQ(identity(copy.transitions.at(i)), identity(net.transitions[i])) << file;
        }
        EXPECT_EQ(copy.arcs.size(), net.arcs.size()) << file;
        EXPECT_EQ(copy.flows.at(0).places, net.flows[0].places) << file;
    }
    EXPECT_THAT(write_net(net, Format::csv).text, testing::Not(testing::ContainsRegex("(\n|,)[=@+-]")));
}

TEST(Convert, KeepsBendsInPnmlAndSaysSoElsewhere) {
    Net net = service_cycle(0.5);
    net.arcs.front().bends = {{1, 2}, {3, 4}};
    EXPECT_EQ(through("f.pnml", net).arcs.front().bends, net.arcs.front().bends);
    EXPECT_THAT(write_net(net, Format::text).notes, testing::ElementsAre(says("bends")));
}

TEST(Convert, WritesArcsThatOtherToolsDoNotTakeForInputs) {
    const Net net = Sketch().transition("t", "job !stop*2 ?key*3 ~bin", "", {{"delay", "1"}});
    const Written written = write_net(net, Format::pnml);
    EXPECT_THAT(written.text, says(R"(source="stop" target="t" type="inhibitor")", "<arctype><text>inhibitor<",
                                   "<arctype><text>reset<", "<inscription><text>0<"));
    EXPECT_THAT(written.notes, testing::IsSupersetOf<testing::Matcher<std::string>>(
                                   {says("no delay"), says("TAPAAL", "reset", "'t'"), says("pm4py", "threshold")}));
    EXPECT_THAT(write_net(Sketch().place("p", 2).transition("t", "p*2", "q"), Format::pnml).notes, testing::IsEmpty());

    // Without our own elements, the file must still take nothing from `key`.
    std::string foreign =
        write_net(Sketch().place("job", 2).place("key", 3).transition("t", "job ?key*3", ""), Format::pnml).text;
    for (std::size_t at = 0; (at = foreign.find("<toolspecific")) != std::string::npos;)
        foreign.erase(at, foreign.find('\n', at) - at);
    EXPECT_EQ(firing_times(read_net(foreign))["t"].size(), 2);

    const Net copy = read_net(written.text);
    ASSERT_EQ(copy.arcs.size(), net.arcs.size());
    for (std::size_t a = 0; a < net.arcs.size(); ++a) EXPECT_EQ(copy.arcs[a].kind, net.arcs[a].kind);
}

TEST(Convert, WritesCoordinatesWithoutExponents) {
    const Net net =
        Sketch().place("p", {{"x", "1234567.5"}, {"y", "1e-5"}}).place("q", {{"x", "-1e308"}, {"y", "3e-308"}});
    EXPECT_THAT(write_net(net, Format::pnml).text, says(R"(x="1234567.5" y="0.00001")"));
    EXPECT_EQ(through("f.pnml", net).places[1].layout, net.places[1].layout);
}

TEST(Convert, ListsTheArcsOfALargeNetAndShowsOtherToolsItsMarking) {
    const Shell shell;
    shell.write("line.pn", "param k = 7\nplace q[1] = k, q[301]\nfor i in 1..300: t[i]: q[i] -> q[i + 1] delay 1\n");
    const Reply reply = shell.run("pnsim convert line.pn -o a.csv && pnsim convert a.csv -o b.pnml && pnsim b.pnml");
    EXPECT_THAT(reply.out, says("end time   306"));
    EXPECT_THAT(reply.err, says("Loops and modules"));
    EXPECT_LT(shell.read("a.csv").size(), 30'000);
    EXPECT_THAT(shell.read("b.pnml"), says("<initialMarking><text>7</text>"));
    EXPECT_EQ(shell.run("pnsim convert b.pnml -o b.pnml").status, 2);
}

}  // namespace
}  // namespace pnsim::test
