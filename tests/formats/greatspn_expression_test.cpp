// The expected values are those of Java's int and double arithmetic, in which GreatSPN's editor computes.
#include <cmath>

#include "formats/fault_in.hpp"
#include "pnsim/net/constants.hpp"

namespace pnsim::test {
namespace {

std::string project_with(const std::string& nodes) {
    return "<project version='121'><gspn name='n'><nodes>\n<place name='P' marking='5'/>" + nodes +
           "<constant name='N' consttype='INTEGER' value='7'/><template name='K' type='INTEGER' last-binding='-7'/>"
           "<constant name='r' consttype='REAL' value='7'/></nodes><edges/></gspn></project>";
}

std::string constant_of_type(const std::string& type, const std::string& expression) {
    return project_with("<constant name='c' consttype='" + type + "' value='" + expression + "'/>");
}

double value_as(const std::string& type, const std::string& expression) {
    return Constants(read_net(constant_of_type(type, expression))).value_of(Expression("c"));
}

TEST(GreatSpnExpression, ComputesIntegersAsIntegers) {
    const std::map<std::string, int> expected{{"2*(N/2)", 2 * (7 / 2)},
                                              {"N/2*2", 7 / 2 * 2},
                                              {"2*N/4", 2 * 7 / 4},
                                              {"K/2", -7 / 2},
                                              {"N/K/2", 7 / -7 / 2},
                                              {"(1-N)/4", (1 - 7) / 4},
                                              {"Mod[K,2]", -7 % 2},
                                              {"Mod[N,0-2]", 7 % -2},
                                              {"Mod[9,4]", 1},
                                              {"Fract[N,2]", 3},
                                              {"Pow[2,N]", 128},
                                              {"Pow[2,-1]", 0},
                                              {"Pow[K,2]", 49},
                                              {"Floor[N/2*2]", 7},
                                              {"Ceil[N/2]", 4},
                                              {"Round[N/2]", 4},
                                              {"Round[K/2]", -3},
                                              {"Abs[K/2]", 3},
                                              {"Max[N/2,1]", 3},
                                              {"Min[N/2,9]", 3},
                                              {"Factorial[0]", 1},
                                              {"Factorial[N]", 5040},
                                              {"Factorial[12]", 479001600},
                                              {"Binomial[N,3]", 35},
                                              {"Binomial[30,N+N]", 145422675},
                                              {"Binomial[30,28]", 435},
                                              {"Binomial[N,1]", 7},
                                              {"Binomial[N,N]", 0},
                                              {"-N+2", -9},
                                              {"If[N/2==3,1,2]", 1},
                                              {"If[r/2==3,1,2]", 2},
                                              {"when N==1: 4; when N==7: 5; ever 6;", 5}};
    for (const auto& [text, value] : expected) EXPECT_EQ(value_as("INTEGER", text), value) << text;
}

TEST(GreatSpnExpression, KeepsTheRemainderInRealNumbers) {
    const std::map<std::string, double> expected{{"1/28", 1.0 / 28},
                                                 {"N/2", 3.5},
                                                 {"Fract[1,4]", 0.25},
                                                 {"Pow[2,-1]", 0.5},
                                                 {"Sqrt[N+2]", 3},
                                                 {"Exp[-1*r]", std::exp(-7)},
                                                 {"Mod[-7.5,2]", -1.5},
                                                 {"Cos[0.5]", std::cos(0.5)},
                                                 {"4*Atan[1]", 4 * std::atan(1)},
                                                 {"1.5E-1", 0.15}};
    for (const auto& [text, value] : expected) EXPECT_DOUBLE_EQ(value_as("REAL", text), value) << text;
}

TEST(GreatSpnExpression, HasConditions) {
    const std::map<std::string, bool> expected{{"#P/2 == 2", true},
                                               {"#P/2.0 == 2", false},
                                               {"!#P > 5 &amp;&amp; True", true},
                                               {"False || #P != 5", false},
                                               {"#P == 1 -> False", true},
                                               {"#P == 5 -> False", false},
                                               {"#P == 1 &lt;-> N == 1", true},
                                               {"Mod[#P,2] == 1 &amp;&amp; !(Factorial[#P] &lt; 120)", true}};
    for (const auto& [guard, holds] : expected) {
        const Net net = read_net(project_with("<transition name='t' type='GEN' delay='I[1]' guard='" + guard + "'/>"));
        EXPECT_EQ(firing_times(net, 1.5).contains("t"), holds) << guard;
    }
}

TEST(GreatSpnExpression, LeavesOpenWhatItCannotComputeAndRefusesBadSyntax) {
    for (const std::string rate : {"Sin[#P]", "FromList[\"rates.txt\", 1]"}) {
        const Net net = read_net(project_with("<transition name='t' type='EXP' delay='" + rate + "'/>"));
        EXPECT_THAT(refusal(net), says("`set()` 't.delay=", "does not compute"));
    }
    EXPECT_THAT(fault_in(constant_of_type("REAL", "Max[1, 2")), says("f:2", "the end", "']'"));
    EXPECT_THAT(fault_in(constant_of_type("REAL", std::string(100'000, '('))), says("f:2", "too deep"));
    std::string halved = "N";
    for (int i = 0; i < 100; ++i) halved += "/N";
    EXPECT_THAT(fault_in(constant_of_type("INTEGER", halved)), says("f:2", "too involved"));
}

}  // namespace
}  // namespace pnsim::test
