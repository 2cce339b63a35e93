// The domains of the firing rule must agree with each other, and with answers that follow from the net's text.
#include <gmock/gmock.h>

#include "net/semantics/marking_rule.hpp"
#include "net/semantics/saturation.hpp"
#include "pnsim/formats/load.hpp"
#include "statespace/coverability/omega_marking.hpp"

namespace pnsim::net {
namespace {

TEST(GenericFiringRule, GivesTheSameAnswerInEachDomain) {
    const CompiledNet net = compile(read_net("place a, b, c\nt: a * #b, !c * #b -> guard #b != 2", "net.pn"));
    for (Tokens n = 0; n < 64; ++n) {
        const Marking marking{n % 4, n / 4 % 4, n / 16};
        const bool expected =
            marking[1] != 2 && marking[0] >= marking[1] && (marking[1] == 0 || marking[2] < marking[1]);
        Region region(net, {}, 0);
        for (PlaceId p = 0; p < 3; ++p) region.tokens[p] = Range::point(static_cast<double>(marking[p]));
        const Range over_region = RegionRule(net, region).enabling(0).range;
        EXPECT_EQ(MarkingRule(net, marking).is_enabled(0), expected) << n;
        EXPECT_EQ(statespace::OmegaMarking(net, marking, {}).is_enabled(0), std::optional(expected)) << n;
        EXPECT_TRUE(expected ? over_region.is_never_zero() : over_region.is_zero()) << n;
    }
}

TEST(GenericFiringRule, ComparesCountsThatADoubleWouldRound) {
    const CompiledNet net = compile(read_net("place a\nt: a * 9007199254740993 ->", "net.pn"));
    for (const Tokens beyond : {0, 1}) {
        const Marking marking{(Tokens{1} << 53U) + beyond};
        EXPECT_EQ(MarkingRule(net, marking).is_enabled(0), beyond == 1);
        EXPECT_EQ(statespace::OmegaMarking(net, marking, {}).is_enabled(0), std::optional(beyond == 1));
    }
}

TEST(GenericFiringRule, OrdersByPhaseThenPriorityThenWeight) {
    const CompiledNet net =
        compile(read_net("place a, b, c, x\ntimed: -> x delay 1, priority 9\nlow: a -> x priority 1\n"
                         "light: b -> x priority 2, weight 0\nheavy: c -> x priority 2",
                         "net.pn"));
    const std::vector<Marking> markings{{0, 0, 0, 0}, {1, 0, 0, 0}, {1, 1, 0, 0}, {1, 1, 1, 0}};
    for (TransitionId first = 0; first < 4; ++first) {
        EXPECT_EQ(MarkingRule(net, markings[first]).firable(), std::vector<TransitionId>{first});
        for (TransitionId t = 0; t < 4; ++t) {
            EXPECT_EQ(statespace::OmegaMarking(net, markings[first], {}).surely_fires(t), t == first);
        }
    }
}

}  // namespace
}  // namespace pnsim::net
