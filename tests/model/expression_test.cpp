#include "pnsim/model/settings.hpp"
#include "pnsim/net/constants.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

double value_of(const std::string& text, const Net& net = {}) { return Constants(net).value_of(Expression(text)); }

std::string fault_in(const std::string& text, const Net& net = {}) {
    return refusal([&] { std::ignore = value_of(text, net); });
}

TEST(Expression, FollowsTheUsualPrecedence) {
    const std::map<std::string, double> cases{{"1 + 2 * 3", 7},
                                              {"(1 + 2) * 3", 9},
                                              {"8 / 4 / 2", 1},
                                              {"5 - 3 - 1", 1},
                                              {"-2^2", -4},
                                              {"2^3^2", 512},
                                              {"2^-1", 0.5},
                                              {"1 < 2 and 2 <= 2", 1},
                                              {"not 1 == 2", 1},
                                              {"1 or 0 and 0", 1},
                                              {"not 0 and 0", 0},
                                              {"1 != 1 || !0", 1},
                                              {"min(3, 1, 2) + max(4, 5)", 6},
                                              {"if(0, 1, 2)", 2},
                                              {"floor(-1.5) + ceil(1.2)", 0},
                                              {"mod(7, 3) + 10 * mod(-1, 5) + mod(2.5, 1)", 41.5},
                                              {"abs(-3) * sqrt(4)", 6},
                                              {"log(exp(2))", 2},
                                              {"1e3 + .5", 1000.5},
                                              {"1 / inf", 0},
                                              {"0 and 0 / 0", 0}};
    for (const auto& [text, value] : cases) EXPECT_DOUBLE_EQ(value_of(text), value) << text;
}

TEST(Expression, NamesWhatIsWrongAndHowToMendIt) {
    EXPECT_THAT(fault_in("3abc"), says("'abc'", "an operator"));
    EXPECT_THAT(fault_in("0,5"), says("0.5"));
    EXPECT_THAT(fault_in("1 = 1"), says("=="));
    EXPECT_THAT(fault_in("1 < 2 < 3"), says("a < b and b < c"));
    EXPECT_THAT(fault_in("(1 + 2"), says("the end", "')'"));
    EXPECT_THAT(fault_in("sqr(2)"), says("Did you mean 'sqrt'?"));
    EXPECT_THAT(fault_in("if(1, 2)"), says("takes 3"));
    EXPECT_THAT(fault_in("7 % 3"), says("mod(a, b)"));
    EXPECT_THAT(fault_in("mod(7)"), says("takes 2"));
    EXPECT_THAT(fault_in("0 / 0"), says("not a number"));
    EXPECT_THAT(fault_in("queue + 1", Sketch().place("queue")), says("#queue"));
    EXPECT_THAT(fault_in("#queue", Sketch().place("queue")), says("constant"));
    EXPECT_THAT(fault_in("1 + uniform(min=0, max=1)"), says("in a delay"));
}

TEST(Expression, LimitsNestingButNotLength) {
    EXPECT_THAT(fault_in(std::string(100'000, '(')), says("200 levels"));
    EXPECT_THAT(fault_in(std::string(100'000, '-') + "1"), says("200 levels"));
    std::string sum = "0";
    for (int i = 0; i < 200'000; ++i) sum += "+1";
    EXPECT_EQ(value_of(sum), 200'000);
}

TEST(Expression, ConvertsUnitsOfTime) {
    Net net;
    EXPECT_THAT(fault_in("90 s", net), says("time_unit"));
    set(net, "time_unit", "min");
    EXPECT_EQ(value_of("90 s + 2h + 1 day", net), 1.5 + 120 + 1440);
    EXPECT_EQ(value_of("min(3 min, 4)", net), 3);
}

TEST(Expression, RaisesAnErrorInAConstantOnlyWhereItIsReached) {
    EXPECT_EQ(value_of(R"(if(2 > 1, 7, error("too few")))"), 7);
    EXPECT_THAT(fault_in(R"(if(1 > 2, 7, error("too few")))"), says("too few"));
    const Net net = Sketch().parameter("n", "3").parameter("checked", R"(if(n > 0, n, error("too few")))");
    EXPECT_EQ(value_of("2 * checked", net), 6);
}

TEST(Parameters, MayBeDeclaredInAnyOrderButNotInACircle) {
    EXPECT_EQ(value_of("a", Sketch().parameter("a", "b + c").parameter("b", "2 * c").parameter("c", "3")), 9);
    EXPECT_THAT(fault_in("1", Sketch().parameter("a", "b").parameter("b", "a")), says("in terms of itself"));
    Sketch chain;
    for (int i = 0; i < 100'000; ++i) chain.parameter("p" + std::to_string(i), "p" + std::to_string(i + 1) + " + 1");
    EXPECT_EQ(value_of("p0", chain.parameter("p100000", "0")), 100'000);
}

TEST(Settings, SuggestTheNearestWord) {
    Net net = service_cycle(0.5).parameter("lambda", "1");
    const auto fault = [&](const char* target, const char* value) { return refusal([&] { set(net, target, value); }); };
    EXPECT_THAT(fault("lamda", "1"), says("'lambda'?"));
    EXPECT_THAT(fault("finsh.delay", "1"), says("'finish'?"));
    EXPECT_THAT(fault("finish.severs", "1"), says("'servers'?"));
    EXPECT_THAT(fault("queue.order", "lfio"), says("'lifo'?"));
    EXPECT_THAT(fault("finish.delay", "exponential(2)"), says("rate=", "mean="));
    EXPECT_THAT(fault("finish.delay", "exp(2)"), says("rate=", "mean="));
    EXPECT_THAT(fault("finish.delay", "normal(mean=1, sigma=2)"), says("sd="));
}

}  // namespace
}  // namespace pnsim::test
