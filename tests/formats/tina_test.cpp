// Tina's .net and .ndr files.
#include <gmock/gmock.h>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/formats/save.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> dead_in(const Net& net) {
    const Reachability found = reach(net);
    std::vector<std::string> names;
    for (const std::uint32_t t : found.verdicts->dead_transitions.value()) names.push_back(found.transitions[t]);
    return names;
}

std::string fault_of_tina(const std::string& text, const std::string& name = "f.net") {
    return refusal([&] { std::ignore = read_net(text, name); });
}

TEST(TinaNet, DeclarationsAddUp) {
    const Net net = read_net(
        "# A comment.\nnet {a \\{net\\}}\ntr t : label [1,5] p*2 -> q'\ntr t ]2,9[ {r s}?1\n  stop?-4K ->\n"
        "pl p (1)\npl p : other (2K) u -> t\nnt n 1 {a note\nof two lines}\nlb t old\n",
        "f.net");
    EXPECT_EQ(net.name, "a {net}");
    ASSERT_EQ(net.places.size(), 4U);
    EXPECT_EQ(net.places[0].tokens->text(), "2001");
    EXPECT_EQ(net.transitions[0].delay->text(), "uniform(above=2, max=5)");
    EXPECT_THAT(refusal(net), says("'u.delay=", "no end"));
    std::vector<std::string> arcs;
    for (const Arc& arc : net.arcs) {
        arcs.push_back(net.places[arc.place].id + "><!?"[static_cast<int>(arc.kind)] +
                       net.transitions[arc.transition].id + (arc.weight ? arc.weight->text() : ""));
    }
    EXPECT_THAT(arcs, ElementsAre("p>t2", "q'<t", "r s?t", "stop!t4000", "p<u", "p>t"));
    EXPECT_FALSE(is_timed(read_net("tr t [0,w[ p -> q\npl p (1)", "no ending")));
}

// The counts are those that Tina gives for the protocol of Berthomieu and Diaz.
TEST(TinaNet, TheAlternatingBitProtocolHasSixteenClasses) {
    std::string text = "pl ready0 (1)\npl expect0 (1)\n";
    for (const char* bits : {"01", "10"}) {
        std::string half =
            "tr sendA readyA -> awaitA dataA\ntr resendA [5,6] awaitA -> awaitA dataA\n"
            "tr confirmA [0,1] awaitA ackA -> readyB\ntr acceptA [0,1] expectA dataA -> gotA\n"
            "tr rejectA [0,1] expectB dataA -> gotA\ntr answerA [0,2] gotA -> expectB ackA\n"
            "tr lose_dataA [0,1] dataA ->\ntr lose_ackA [0,1] ackA ->\n";
        std::ranges::replace(half, 'A', bits[0]);
        std::ranges::replace(half, 'B', bits[1]);
        text += half;
    }
    const Net net = read_net(text, "abp.net");
    EXPECT_EQ(reach(net).state_classes, 16U);
    EXPECT_EQ(reach(net, {.untimed = true}).bounded, false);
}

TEST(TinaNet, OpenEndsAndTheRuleForClocksSurviveEveryConversion) {
    const Net net = read_net(
        "tr a1 [1,2[ a ->\ntr a2 [2,3] a ->\ntr b1 [1,2] b ->\ntr b2 ]2,w[ b ->\ntr c1 ]1,2] c ->\ntr c2 [2,w[ c ->\n"
        "tr kick [1,2] d -> d\ntr bark [5,6] d ->\npl a (1)\npl b (1)\npl c (1)\npl d (1)",
        "f.net");
    EXPECT_THAT(dead_in(net), ElementsAre("a2", "b2", "bark"));
    for (const char* name : {"g.pnml", "g.pn", "g.csv"})
        EXPECT_THAT(dead_in(read_net(write_net(net, format_of(name)).text, name)), ElementsAre("a2", "b2", "bark"))
            << name;
}

TEST(TinaNet, APriorityKeepsItsMeaningOrIsRefused) {
    const std::string three = "pl p (1)\ntr a p ->\ntr b p ->\ntr c p ->\n";
    EXPECT_THAT(dead_in(read_net(three + "pr a > b\npr c < b", "f.net")), ElementsAre("b", "c"));
    EXPECT_THAT(dead_in(read_net(three + "pr a > b", "f.net")), ElementsAre("b"));
    EXPECT_THAT(dead_in(read_net(three + "tr a [2,2]\ntr b [2,3]\ntr c [1,3]\npr a > b c", "f.net")), ElementsAre("b"));
    EXPECT_THAT(fault_of_tina(three + "tr a [1,3]\npr a > b c"), says("f.net:6", "throughout an interval"));
    EXPECT_THAT(fault_of_tina(three + "tr a [1,1]\npr a > b"), says("only some"));
    EXPECT_THAT(fault_of_tina(three + "pr a > b\npr b > a"), says("over itself"));
}

TEST(TinaNet, AFaultGetsItsLine) {
    EXPECT_THAT(fault_of_tina("pl p (1)\ntr t [3,2] p -> q"), says("f.net:2", "permits no time"));
    EXPECT_THAT(fault_of_tina("tr t [2,2[ p -> q"), says("permits no time"));
    EXPECT_THAT(fault_of_tina("\ntr t p!1 -> q"), says("f.net:2", "stopwatch"));
    EXPECT_THAT(fault_of_tina("tr t p -> q?1"), says("goes into the place"));
    EXPECT_THAT(fault_of_tina("tr t p q\n"), says("f.net:1", "'->'"));
    EXPECT_THAT(fault_of_tina("pl p (1.5)"), says("whole number"));
    EXPECT_THAT(fault_of_tina("pl p (10E)"), says("overflows"));
    EXPECT_THAT(fault_of_tina("pl {p (1)\n"), says("never closed"));
    EXPECT_THAT(fault_of_tina("place p"), says("'place'", "Tina"));
}

TEST(TinaDrawing, HasNodesIntervalsAndCurves) {
    const Net net = read_net(
        "p 0.0 50.0 p 2 n {a label} e\nt 100.0 50.0 t c -1 -2 n {its label} s\nt 100.0 90.0 7 2 w n\n"
        "e p 0.25 40.0 t 0.25 40.0 2 n\ne p 7 ?-1 n\ne t {q r} 1 n\np 200 50 {q r} 0 n\nn 0 0 n0 1 {note}\nh demo "
        "large\n",
        "f.ndr");
    EXPECT_EQ(net.name, "demo");
    EXPECT_EQ(net.places[1].layout, (Point{200, 50}));
    EXPECT_EQ(net.transitions[0].delay->text(), "uniform(above=1, below=2)");
    EXPECT_EQ(net.arcs[0].bends.at(1), (Point{50, 20}));
    EXPECT_EQ(net.arcs[1].kind, ArcKind::inhibitor);
    EXPECT_THAT(reach(net).bounds, ElementsAre(2, 1));
    EXPECT_THAT(fault_of_tina("p 0 0 p 1 n\ne p t 1 n", "f.ndr"), says("f.ndr:2", "'t'", "no node"));
    EXPECT_THAT(fault_of_tina("p 0 0 p\nt 0 0 t 0 w n", "f.ndr"), says("f.ndr:1", "too soon"));
}

}  // namespace
}  // namespace pnsim::test
