#include "net/semantics/saturation.hpp"

#include <gmock/gmock.h>

#include <random>

#include "net/semantics/marking_rule.hpp"
#include "pnsim/formats/load.hpp"

namespace pnsim::net {
namespace {

/// The place `q` is the first, and `up` holds 0 or 1.
CompiledNet with_service(const std::string& settings) {
    return compile(
        read_net("place q, up = 1\nfail: up -> down delay 5\nmend: down -> up delay 1\nin: -> q delay 1\n"
                 "serve: q -> " +
                     settings,
                 "net.pn"));
}

Region growing_from(const CompiledNet& net, Tokens level) { return {net, std::vector<PlaceId>{0}, level}; }

std::optional<Tokens> threshold_of(const std::string& settings) {
    const CompiledNet net = with_service(settings);
    return last_threshold(net, growing_from(net, 0));
}

TEST(Saturation, FindsTheLastThreshold) {
    EXPECT_EQ(threshold_of("delay 1"), 1);
    EXPECT_EQ(threshold_of("delay 1, servers 12"), 12);
    EXPECT_EQ(threshold_of("delay exponential(rate=min(#q, 3) * #up)"), 3);
    EXPECT_EQ(threshold_of("delay exponential(rate=if(#q > 40, 0.1, 1) * #up)"), 41);
    EXPECT_EQ(threshold_of("delay 1, guard #q < 1e9 or #up > 0"), 1'000'000'000);
    EXPECT_EQ(threshold_of("delay exponential(mean=2), servers inf, speed min(1, 8 / #q)"), 8);
}

TEST(Saturation, FindsNoneWhereSomethingChangesForEver) {
    for (const char* settings : {"delay 1, servers inf", "delay exponential(rate=1 / #q)",
                                 "delay 1, speed #q / (#q + 1)", "delay 1, servers ceil(#q / 50)",
                                 "delay max(0, 3600 - waited)", "delay max(0, 3600 - waited), firing hold"}) {
        EXPECT_EQ(threshold_of(settings), std::nullopt) << settings;
    }
}

TEST(Saturation, NamesWhatChangesUntilADeadlineHasPassed) {
    const CompiledNet net = with_service("delay max(0, 3600 - waited)");
    Region region = growing_from(net, 10);
    EXPECT_EQ(describe(net, dependences(net, region).at(0)), "the delay of 'serve' changes with the tokens in 'q'");
    region.min_wait = 3600;
    EXPECT_TRUE(dependences(net, region).empty());
}

TEST(Saturation, FindsANarrowWindowInARateThatAlwaysChanges) {
    const CompiledNet net = with_service("delay exponential(rate=#q * #up * if(#q > 1e7 and #q < 1e7 + 5, 0.1, 1))");
    EXPECT_THAT(levels_of_change(net, growing_from(net, 10), 8), testing::IsSupersetOf({10'000'001, 10'000'004}));
}

std::string random_formula(std::mt19937& random, int depth) {  // NOLINT(misc-no-recursion): the depth falls
    const std::vector<std::string> leaves{"#q", "#q", "#up", "0.5", "3", "20"};
    const std::vector<std::string> forms{"(@ + @)",   "(@ * @)",  "(@ / (@ + 0.5))", "abs(@ - @)", "min(@, @)",
                                         "max(@, @)", "floor(@)", "sqrt(@)",         "(@) ^ 2",    "if(@ > @, @, @)"};
    if (depth == 0) return leaves[random() % leaves.size()];
    std::string text;
    for (const char c : forms[random() % forms.size()]) {
        text += c == '@' ? random_formula(random, random() % 3 == 0 ? 0 : depth - 1) : std::string{c};
    }
    return text;
}

TEST(Saturation, AgreesWithRandomFormulasAtEveryLevelTried) {
    std::mt19937 random(1);  // NOLINT(cert-msc*): the test is seeded
    int constant = 0;
    for (int round = 0; round < 1000; ++round) {
        const std::string text = random_formula(random, 3);
        const CompiledNet net = with_service("delay 1, speed " + text);
        const Region region = growing_from(net, 7);
        const Formula& speed = net.transitions[3].speed;
        const PowerLaw law = RegionRule(net, region).value(3, speed);
        constant += law.varies() ? 0 : 1;
        for (const Tokens up : {0, 1}) {
            const auto at = [&](Tokens level) { return MarkingRule(net, {level, up, 1 - up}).value(speed); };
            for (const Tokens level : {7, 8, 19, 21, 400, 12345}) {
                const double rounding = 1e-9 * (1 + at(level));
                ASSERT_GE(at(level), law.range.low - rounding) << text;
                ASSERT_LE(at(level), law.range.high + rounding) << text;
                ASSERT_TRUE(law.varies() || std::abs(at(level) - at(7)) <= rounding) << text;
            }
        }
    }
    EXPECT_GT(constant, 200);
}

}  // namespace
}  // namespace pnsim::net
