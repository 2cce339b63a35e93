#include "formats/fault_in.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/support/escape.hpp"
#include "support/shell.hpp"

namespace pnsim::test {
namespace {

// The letters are written as escapes, since the point is that they cannot be told apart.
const std::string cyrillic_p1 = "\u04401";

TEST(LookAlikes, AreRefusedWhereUseAloneMakesAName) {
    const std::string cycle = "t1: p1 -> p2\nt2: p2 -> p1\n";
    EXPECT_THAT(fault_in("place " + cyrillic_p1 + " = 1\n" + cycle), says("f:2", "Cyrillic", "Latin"));
    EXPECT_THAT(fault_in("place \u039f = 1\nt: O -> q\nu: q -> O\n"), says("Greek"));
    EXPECT_THAT(fault_in("place \u00e9 = 1\nt: e\u0301 -> q\nu: q -> e\u0301\n"), says("form of its letters"));
    EXPECT_THAT(fault_in("pre;t\np1;1\nplace;tokens\n\u04201;1\n"), says("f:4", "Cyrillic"));
    EXPECT_THAT(refusal([] { std::ignore = read_machine(".i 1\n.o 1\n0 a b 0\n1 b \u0430 1\n", "f.kiss2"); }),
                says("state", "Cyrillic"));
    const Shell shell;
    shell.write("n.pn", "place p1\n" + cycle);
    shell.write("with.pn", "place " + cyrillic_p1 + " = 1\n");
    EXPECT_THAT(shell.run("pnsim info n.pn --with with.pn").err, says("Cyrillic"));
    EXPECT_THAT(shell.run("pnsim info n.pn --set " + cyrillic_p1 + ".tokens=1").err, says("Cyrillic"));
    shell.write("m.dot", "digraph { q -> q [label=\"a/0\"]; q -> q [label=\"\u0430/1\"] }");
    EXPECT_THAT(shell.run("pnsim info m.dot").err, says("input", "Cyrillic"));
}

TEST(LookAlikes, LeaveHonestNamesAlone) {
    const Net russian = read_net("place мой = 1\nвход: мой -> мои\nвыход: мои -> ρ + p\nα: ρ + p -> мой\na: p -> ρ\n");
    EXPECT_EQ(russian.places.size(), 4U);
    EXPECT_THAT(russian.notes, testing::IsEmpty());
    EXPECT_EQ(read_net("pre,t\nмой,1\nμ,1\npost,t\nмои,1\nm,1\n", "f.csv").places.size(), 4U);
    const Net both = read_net("place p1 = 1\nplace " + cyrillic_p1 + "\nt: p1 -> " + cyrillic_p1 + "\n");
    EXPECT_THAT(both.notes, testing::ElementsAre(says("Cyrillic", "count as two")));
}

TEST(Encodings, KeepTheLastLetterAndAssumeNoRegion) {
    EXPECT_EQ(read_net("t: ->\nplace ka", "f", {.encoding = "windows-1258"}).places.at(0).id, "ka");
    EXPECT_THAT(fault_in("place \xef\xf0\n"), says("`LoadOptions::encoding`", "windows-1251", "gb18030"));
}

TEST(Terminal, GetsNoControlCharacters) {
    EXPECT_EQ(escape_controls("é\t\u009b2J\x9b\x1b\n"), "é\t\\u009b2J\\ufffd\\u001b\n");
    const std::string override = "\xe2\x80\xae";  // NOLINT(*-bidirectional): it turns the writing round
    const std::string name = "a\u009b2J" + override + "b";
    const Shell shell;
    shell.write("n.pn", "place \"" + name + "\" = 1\nt: \"" + name + "\" -> \"" + name + "\" delay 1\n");
    shell.write("m.csv", "next," + name + "\nx," + name + "\noutput," + name + "\nx,y\n");
    for (const std::string& command :
         std::vector<std::string>{"run n.pn --until 2", "run n.pn --until 2 --json", "reach n.pn --json",
                                  "invariants n.pn", "play n.pn </dev/null", "fsm run m.csv x", "fsm info m.csv --json",
                                  "info '" + name + "'", "run n.pn --seed '" + name + "'"}) {
        const Reply reply = shell.run("pnsim " + command);
        EXPECT_THAT(reply.out + reply.err,
                    testing::AllOf(says("2J"), testing::Not(says("\u009b")), testing::Not(says(override))))
            << command;
    }
}

TEST(Terminal, ColumnsAllowForWideAndCombiningCharacters) {
    const Shell shell;
    shell.write("m.csv", "next,甲乙,e\u0301\nx,e\u0301,甲乙\noutput,甲乙,e\u0301\nx,y,y\n");
    EXPECT_THAT(shell.run("pnsim fsm run m.csv x x").out, says("e\u0301       y", "甲乙    y"));
}

}  // namespace
}  // namespace pnsim::test
