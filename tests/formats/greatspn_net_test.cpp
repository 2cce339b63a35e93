#include "formats/fault_in.hpp"
#include "pnsim/analysis/solve.hpp"
#include "support/shell.hpp"

namespace pnsim::test {
namespace {

/// N machines fail and are mended. `failure` and `repair` are each a rate, a number of servers and a group.
std::string repair_net(const std::string& failure, const std::string& repair) {
    const std::string positions = " 1 0 1.0 1.0 1.0 1.0 1.0 1.0 0\n";
    return "|0|\nA comment\n\n|\nf 1 2 1 2 0 0 0\nN 3 0.5 0.5 0\nup|tag -1 1.0 2.0 1.0 1.0 0\ndown 0 3.0 2.0 1.0 1.0 "
           "0\n"
           "wear 1.000000e-01 0.5 0.5 0\nfail " +
           failure + positions + " -1 1 2 0\n2.0 0.5\n1.0 0.5\n 1\n 1 2 0 0\n 0\nmend " + repair + positions +
           " 1 2 0 0\n 1\n 1 1 0 0\n 0\n";
}

Net with_definitions(const std::string& net, const std::string& formulas = "") {
    const Shell shell;
    shell.write("m.net", net);
    shell.write("m.def", formulas + "|256\n%\n|\n");
    return load_net(shell.folder() / "m.net");
}

double repairs_in(const Net& net) { return solve(net).transitions.back().throughput.value; }

TEST(GreatSpnNet, GivesTheThroughputOfTheRepairModel) {
    // One repairer at the rate 1 works unless all are up. The weights of 0 to 3 broken machines are 1, 3r, 6r², 6r³.
    const double exact = 1 - 1 / (1 + 0.3 + 0.06 + 0.006);
    EXPECT_NEAR(repairs_in(with_definitions(repair_net("-1 0 0", "1.0 1 0"))), exact, 1e-9);
    EXPECT_NEAR(repairs_in(read_net(repair_net("0.1 3 0", "1.0 1 0"), "without-def.net")), exact, 1e-9);
    for (const char* formula :
         {"#up * wear", "ever wear * #up;",
          "when #up = N o #up > 3 : 0.3;\nwhen ~(#up /= 2) & #down <= 1 : 2 * wear;\never 0.1;"}) {
        const Net net =
            with_definitions(repair_net("-5.100000e+02 1 0", "1.0 1 0"), "|1\n" + std::string(formula) + "\n");
        EXPECT_NEAR(repairs_in(net), exact, 1e-9) << formula;
    }
}

TEST(GreatSpnNet, ReadsFixedAndGeneralDelays) {
    EXPECT_EQ(with_definitions(repair_net("-1 0 0", "2.5 0 127")).transitions[1].delay.value().text(), "2.5");
    const Net net = with_definitions(repair_net("-1 0 0", "-510 0 127"), "|2 \nUniform[1, 3]\n");
    EXPECT_EQ(net.transitions[1].delay.value().text(), "uniform(min=1, max=3)");
    EXPECT_EQ(net.transitions[1].servers.value().text(), "1");
}

TEST(GreatSpnNet, ReadsPrioritiesGuardsAndEachKindOfArc) {
    const Net net = read_net(
        "|0|\n|\nf 1 2 0 1 2 0 0\nK 4 0 0 0\np 9 0 0 0 0 0\nq 0 0 0 0 0 2 1 0\nG1 0 0 2\nG2 0 0 5\n"
        "t 0.25 1 2 1 0 0 0 0 0 0 0 0 0.0 0.0 [#q < 2 and #p <> 1]\n 20000 1 0 0\n 1\n 1 2 0 0 0.0 0.0 #p + 1\n 1\n -3 "
        "2 0 0\n",
        "f.net");
    const Transition& t = net.transitions.front();
    EXPECT_FALSE(t.delay);
    EXPECT_EQ(t.priority.value().text() + " " + t.weight.value().text(), "5 0.25");
    EXPECT_EQ(t.guard.value().text(), "#q < 2 && #p != 1");
    std::vector<std::pair<ArcKind, std::string>> arcs;
    for (const Arc& arc : net.arcs) arcs.emplace_back(arc.kind, arc.weight.value().text());
    EXPECT_EQ(arcs, (decltype(arcs){{ArcKind::input, "K"}, {ArcKind::output, "#p + 1"}, {ArcKind::inhibitor, "3"}}));
}

TEST(GreatSpnNet, KeepsTheDrawingOfEitherFormat) {
    const Net older = read_net(repair_net("-1 0 0", "1.0 1 0"), "f.net");
    EXPECT_EQ(older.places[0].layout, (Point{120, 240}));
    EXPECT_THAT(older.arcs[0].bends, testing::ElementsAre(Point{120, 60}, Point{240, 60}));
    const Net project = read_net(R"(<project><gspn><nodes><place name="p" x="1" y="1"/>
        <transition name="a" type="IMM" x="5.85" y="1"/><transition name="b" type="EXP" x="5.55" y="5"/></nodes><edges>
        <arc kind="INPUT" tail="p" head="b"><point x="2" y="4"/><point x="3" y="6"/></arc>
        <arc kind="INPUT" tail="p" head="a"/></edges></gspn></project>)");
    EXPECT_EQ(project.transitions[0].layout, (Point{120, 40}));
    EXPECT_EQ(project.transitions[1].layout, (Point{120, 120}));
    EXPECT_THAT(project.arcs[0].bends, testing::IsEmpty());
    EXPECT_THAT(project.arcs[1].bends, testing::ElementsAre(Point{40, 80}, Point{60, 120}));
}

TEST(GreatSpnNet, RefusesWhatItCannotReadRightly) {
    const std::string whole = repair_net("-1 0 0", "1.0 1 0");
    EXPECT_THAT(fault_in(repair_net("-510 1 0", "1.0 1 0")), says("f:10", "f.def"));
    EXPECT_THAT(fault_in(repair_net("-2 0 0", "1.0 1 0")), says("f:10", "-2 is out of range"));
    EXPECT_THAT(fault_in(repair_net("-1 0 0", "1.0 1 1")), says("f:17", "out of range"));
    EXPECT_THAT(fault_in(whole.substr(0, whole.size() - 3)), says("ends before"));
    EXPECT_THAT(fault_in(whole + "more 1 1 0 0 0\n"), says("f:22", "more in the file"));
    EXPECT_THAT(fault_in("|0|\n|\nf 0 1 0 0 0 0 0\np -10001 0 0 0 0 0 1.0 1.0 C\n"), says("f:4", "colours"));
    EXPECT_THAT(fault_in("|256\n%\n|\n"), says("Open the .net"));
    EXPECT_THAT(refusal(read_net("|0|\n|\nf 0 0 0 1 0 0 0\nt 1 -2 0 0 0 0 0 0 0 0 0 0\n1.5\n0\n0\n")),
                says("load-dependent"));
}

}  // namespace
}  // namespace pnsim::test
