#include "formats/fault_in.hpp"
#include "pnsim/analysis/reach.hpp"
#include "pnsim/formats/save.hpp"

namespace pnsim::test {
namespace {

std::string fault_in_lola(const std::string& text) {
    return refusal([&] { std::ignore = read_net(text, "f.lola"); });
}

TEST(Lola, ReadsEachWayOfWritingANet) {
    const Net expected = read_net("place a.1 = 3\nplace b\nt: 2 a.1 -> b\nu: b -> 2 a.1\n", "f.pn");
    for (const char* text :
         {"PLACE a.1, b; MARKING a.1: 3; TRANSITION t CONSUME a.1: 2; PRODUCE b: 1; TRANSITION u CONSUME b; PRODUCE "
          "a.1:2;",
          "/* two\r\nlines */ { a {b} c }\r\nPLACE SAFE: a.1;\r\n SAFE 9 : b ;\r\nMARKING a.1, b: 0, a.1 : 2;\r\n"
          "TRANSITION t { one } {two}\r\nCONSUME a.1, a.1;\r\nPRODUCE b, a.1: 0;\r\n{ old\r\nstyle }"
          "TRANSITION u WEAK FAIR CONSUME b; PRODUCE a.1: 2;\r\nANALYSE PLACE b"}) {
        for (const char* file : {"f.lola", "f.net", "f"})
            EXPECT_EQ(write_net(read_net(text, file), format_of("f.pn")).text,
                      write_net(expected, format_of("f.pn")).text);
    }
}

TEST(Lola, SafeIsAPromiseAndNoCapacity) {
    const Net net = read_net("PLACE SAFE 1: 1, €; MARKING 1: 3; TRANSITION 1 CONSUME 1; PRODUCE €;", "f.lola");
    EXPECT_EQ(reach(net).states, 4U);
}

TEST(Lola, RefusesByLine) {
    const std::string start = "PLACE idle, busy;\nMARKING idle;\nTRANSITION t\n";
    EXPECT_THAT(fault_in_lola(start + "CONSUME idel;\nPRODUCE;"), says("f.lola:4", "'idel'", "'idle'"));
    EXPECT_THAT(fault_in_lola(start + "CONSUME idle\nPRODUCE;"), says("f.lola:5", "';'"));
    EXPECT_THAT(fault_in_lola(start + "CONSUME idle: -1;PRODUCE;"), says("f.lola:4", "whole number"));
    EXPECT_THAT(fault_in_lola(start + "VAR x: phils;\nCONSUME;PRODUCE;"), says("f.lola:4", "high-level"));
    EXPECT_THAT(fault_in_lola(start + "CONSUME idle {a}, busy {b}\n;PRODUCE;"), says("f.lola:4", "two comments"));
    EXPECT_THAT(fault_in_lola(start + "/* CONSUME;"), says("f.lola:4", "never ends"));
    EXPECT_THAT(fault_in_lola(start + "CONSUME;PRODUCE;TRANSITION t CONSUME;PRODUCE;"), says("two transitions"));
    EXPECT_THAT(fault_in_lola("PLACE p; MARKING p: 9223372036854775807, p;"), says("2^63"));
    EXPECT_THAT(fault_in("SORT s = [1, 5];\nPLACE p: s; MARKING; TRANSITION t CONSUME; PRODUCE;"), says("high-level"));
}

}  // namespace
}  // namespace pnsim::test
