#include <gtest/gtest.h>

#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

TEST(StructureCommand, StopsAtItsLimitWithWhatItKnows) {
    const Shell shell;
    shell.write("braid.pn",
                "param n = 5\nplace a[0] = 1, b[0] = 1\n"
                "for i in 0..n - 1: t[i]: a[i], b[i] -> a[mod(i + 1, n)], b[mod(i + 1, n)]\n");
    const Reply whole = shell.run("pnsim structure braid.pn");
    EXPECT_EQ(whole.status, 0);
    EXPECT_THAT(whole.out, says("Minimal siphons: 32\n", "marked graph", "so it is live"));
    const Reply part = shell.run("pnsim structure braid.pn --set n=50 --max-work 1e5 --json");
    EXPECT_EQ(part.status, 3);
    EXPECT_THAT(part.out,
                says(R"("complete":false)", R"("siphon_trap_property":true)", R"("live":true)", "--max-work"));
}

TEST(ReachCommand, WritesTheStatesAndEdges) {
    const Shell shell;
    shell.write("net.pn", "place a = 1, \"=b, c\"\ngo: a -> 2 \"=b, c\"\nback: 2 \"=b, c\" -> a\n");
    EXPECT_EQ(shell.run("pnsim reach net.pn --count --states s.csv --edges e.csv").status, 0);
    EXPECT_EQ(shell.read("s.csv"), "state,a,\"'=b, c\"\nM0,1,0\nM1,0,2\n");
    EXPECT_EQ(shell.read("e.csv"), "from,transition,to\nM0,go,M1\nM1,back,M0\n");
    EXPECT_THAT(shell.run("pnsim reach net.pn --states net.pn").err, says("overwrite"));
}

TEST(ReachCommand, ExitsByItsFormulas) {
    const Shell shell;
    shell.write("net.pn", "place on = 1\nadd: on -> on, pile\ntake: pile ->\n");
    EXPECT_EQ(shell.run("pnsim reach net.pn --ctl 'EF #pile == 9' --ctl 'AG #on == 1'").status, 0);
    const Reply starves = shell.run("pnsim reach net.pn --ctl 'AF #pile == 2' --json");
    EXPECT_EQ(starves.status, 1);
    EXPECT_THAT(starves.out, says(R"("holds":false,"trace":[])", R"("loop":["add","take"])"));
    EXPECT_EQ(shell.run("pnsim reach net.pn --ctl 'AG EF #pile == 0' --max-states 100").status, 3);
}

TEST(ReachCommand, TakesTheFinalMarkingsOfTheFileAndConvertKeepsThem) {
    const Shell shell;
    const auto write = [&](const std::string& marking) {
        shell.write("net.pnml",
                    R"(<pnml><net id="n"><place id="1"><initialMarking><text>2</text></initialMarking></place>
            <place id="2"/><transition id="t"/><arc id="a" source="1" target="t"/><arc id="b" source="t" target="2"/>
            <finalmarkings><marking>)" +
                        marking + "</marking></finalmarkings></net></pnml>");
    };
    write(R"(<place idref="1"><text>0</text></place><place idref="2"><text>2</text></place>)");
    EXPECT_THAT(shell.run("pnsim reach net.pnml --json").out, says(R"("sound":true)", R"("deadlock":false)"));
    EXPECT_THAT(shell.run("pnsim convert net.pnml -o copy.pnml && pnsim reach copy.pnml --json").out,
                says(R"("sound":true)"));
    EXPECT_THAT(shell.run("pnsim convert net.pnml -o copy.pn").err, says("final markings"));
    write(R"(<place idref="2"><text>1</text></place>)");
    const Reply leftover = shell.run("pnsim reach net.pnml");
    EXPECT_EQ(leftover.status, 0);
    EXPECT_THAT(leftover.out, says("tokens are left over"));
    write(R"(<place idref="2"><text>0</text></place>)");
    EXPECT_THAT(shell.run("pnsim reach net.pnml --json").out, says(R"("sound":null)", R"("deadlock":true)"));
    write(R"(<place idref="3"><text>1</text></place>)");
    EXPECT_THAT(shell.run("pnsim reach net.pnml").err, says("Ignored", "final marking"));
}

}  // namespace
}  // namespace pnsim::test
