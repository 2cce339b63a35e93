// Parameters that are tables: their subscripts, in constants, in runs and in modules, and their faults.
#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/constants.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

Sketch with_tables() {
    return Sketch()
        .parameter("second", "route[k]")
        .parameter("both", "[work, second]")
        .parameter("k", "2")
        .parameter("work", "[0.5, 2 * k, 7]")
        .parameter("route", "[[1, 2], [3, 1, 3], []]");
}

double entry(const std::string& text, const Net& net = with_tables()) {
    return Constants(net).value_of(Expression(text));
}

std::string fault_of_entry(const std::string& text, const Net& net = with_tables()) {
    return refusal([&] { std::ignore = entry(text, net); });
}

TEST(Tables, CountFromOneAndMayBeRagged) {
    const std::map<std::string, double> cases{{"work[1]", 0.5},        {"work[k]", 4},
                                              {"route[k][k + 1]", 3},  {"work[route[2][1]]", 7},
                                              {"length(route)", 3},    {"length(route[k])", 3},
                                              {"length(route[3])", 0}, {"second[2]", 1},
                                              {"both[1][3]", 7},       {"if(k > 3, work[k + 2], 9)", 9}};
    for (const auto& [text, value] : cases) EXPECT_EQ(entry(text), value) << text;
}

TEST(Tables, NameWhatIsWrong) {
    EXPECT_THAT(fault_of_entry("work[4]"), says("4 of 'work'", "1 to 3"));
    EXPECT_THAT(fault_of_entry("work[0]"), says("out of range"));
    EXPECT_THAT(fault_of_entry("work[1.5]"), says("whole number"));
    EXPECT_THAT(fault_of_entry("work + 1"), says("work[1]"));
    EXPECT_THAT(fault_of_entry("route[1]"), says("route[1][1]"));
    EXPECT_THAT(fault_of_entry("work[1][1]"), says("beyond"));
    EXPECT_THAT(fault_of_entry("length(k)"), says("one table"));
    EXPECT_THAT(fault_of_entry("length(wrok)"), says("'work'?"));
    EXPECT_THAT(fault_of_entry("1", Sketch().parameter("t", "[1, [2]]")), says("both numbers and rows"));
    EXPECT_THAT(fault_of_entry("1", Sketch().parameter("t", "[1, 2]").parameter("t[1]", "3")),
                says("both a parameter"));
    EXPECT_THAT(fault_of_entry("1", Sketch().parameter("t", "[1, n]").parameter("n", "u[t[1]]").parameter("u", "[1]")),
                says("in terms of itself"));
}

TEST(Tables, AreSetWholeOrByEntry) {
    Net net = with_tables();
    set(net, "route[2][3]", "8");
    set(net, "route[3]", "[5, 6]");
    set(net, "work", "[9]");
    EXPECT_EQ(entry("route[2][3] + route[3][2] + work[length(work)]", net), 23);
    EXPECT_THAT(refusal([&] { set(net, "work[2]", "1"); }), says("no entry"));
}

TEST(Tables, FollowTheMarkingUntilASubscriptIsOutOfRange) {
    Sketch net = with_tables().place("left", 3).transition("step", "left", "", {{"delay", "work[#left]"}});
    EXPECT_TRUE(is_flat(net));
    EXPECT_THAT(firing_times(net)["step"], ElementsAre(7, 11, 11.5));
    set(net.net, "left.tokens", "4");
    EXPECT_THAT(refusal(net), says("'step'", "'work'", "out of range"));
    set(net.net, "step.delay", "uniform(min=0, max=work[#left])");
    EXPECT_THAT(refusal(net), says("'step'", "'work'", "out of range"));
    set(net.net, "step.delay", "1 + exponential(mean=work[#left])");
    EXPECT_THAT(refusal(net), says("'step'", "'work'", "out of range"));
}

TEST(Tables, StopAMeasureWhoseSubscriptIsOutOfRange) {
    const Net net =
        with_tables().place("left", 4).transition("step", "left", "", exponential(1)).measure("m", "mean(work[#left])");
    EXPECT_THAT(refusal(net), says("'m'", "'work'", "out of range"));
    EXPECT_THAT(refusal([&] { std::ignore = solve(net); }), says("'m'", "'work'", "out of range"));
}

TEST(Tables, AreRefusedInAMatrixFileWhereACommaMayBeDecimal) {
    const auto file = [](const std::string& table) {
        return read_net("parameter;value\nt;" + table + "\n\nplace;tokens\nq;1\n", "net.csv");
    };
    EXPECT_THAT(refusal([&] { std::ignore = file("[0,5, 1,5]"); }), says("could mark decimals"));
    EXPECT_EQ(entry("t[2][1]", file("[[1,2], [3,4]]")), 3);
}

TEST(Tables, MayHoldFormulasAndServeAsLists) {
    const Net net = Sketch()
                        .parameter("level", "[#a, 10 * #b]")
                        .parameter("mix", "[[1, 0], [0, 1]]")
                        .place("a", 2)
                        .place("b", 3)
                        .transition("t", "a", "", {{"delay", "discrete(values=level, weights=mix[#a]) + level[#a]"}});
    EXPECT_THAT(firing_times(net)["t"], ElementsAre(60, 62));
}

TEST(Tables, PassIntoModulesAndKeepTheirUnits) {
    const Net net = read_net(R"(time_unit min
        param lengths = [i * 1 h for i in 1..3]
        module station
          time_unit h
          param work = [1], extra = [0.5, 0]
          place queue = 2
          serve: queue -> delay work[#queue + 1] + extra[#queue] + discrete(values=[1], weights=[1])
        end
        use s = station(work=lengths))",
                             "tables.pn");
    EXPECT_THAT(firing_times(net)["s.serve"], ElementsAre(240, 450));
}

}  // namespace
}  // namespace pnsim::test
