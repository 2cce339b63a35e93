#include "pnsim/net/flatten.hpp"

#include "pnsim/analysis/invariants.hpp"
#include "pnsim/analysis/reach.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

TEST(Flatten, KeepsAnInstancesGuardWhenATransitionsOwnIsSet) {
    Net net = read_net("place open\nmodule m\n place p = 1\n t: p ->\nend\nuse a = m() guard #open > 0", "net.pn");
    for (const char* own : {"#a.p > 0", "none"}) {
        set(net, "a.t.guard", own);
        EXPECT_EQ(reach(net).edges, 0U) << own;
    }
}

TEST(Flatten, PointsAtTheMentionWhoseSubscriptIsWrong) {
    const Net net =
        read_net("for i in 1..2: place q[i + 1]\nfor i in 1..2: place q[i + 1][2 * i - 1]\nplace q[i + 1]", "net.pn");
    EXPECT_THAT(refusal([&] { std::ignore = flatten(net); }), says("net.pn:3", "'i' is not a parameter"));
}

TEST(Flatten, ComesFirstInTheAnalysesOfMarkings) {
    const Net net = read_net(
        "for i in 1..1: param k[i] = 1\nplace p[1] = 1, p[2]\n"
        "for i in 1..1: t[i]: p[i] -> p[i + 1] delay 1, firing hold",
        "net.pn");
    EXPECT_EQ(reach(net, {.plain = true}).states, 2U);
    EXPECT_EQ(reach(net, {.find = Expression("#p[2] == k[1]")}).find->answer.holds, true);
    EXPECT_EQ(invariants(net).place_semiflows.members.at(0).terms.size(), 2U);
}

// Were the converted text to be pasted together, the sum would become a part of the comparison.
TEST(Flatten, ConvertsAnArgumentAsAWhole) {
    const Net net = flatten(read_net(
        "time_unit s\nmodule m\ntime_unit min\nplace p\nt: p -> delay lognormal(mu=#p > 0, sigma=1)\nend\nuse a = m",
        "net.pn"));
    EXPECT_EQ(net.transitions.at(0).delay.value().text(), "lognormal(mu=(#a.p > 0) + log(60), sigma=1)");
}

TEST(Flatten, RefusesAParameterThatNoExpressionCouldName) {
    const Net net = read_net("module m\nparam n = 1\nplace p = n\nend\nuse \"a-b\" = m", "net.pn");
    EXPECT_THAT(refusal([&] { std::ignore = flatten(net); }), says("net.pn:3", "'a-b.n'", "one word"));
}

}  // namespace
}  // namespace pnsim::test
