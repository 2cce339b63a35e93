// Priorities that are tuples, and the atomic instances and machines that are flattened to them.

#include "pnsim/analysis/reach.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/net/attach.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// The net as it is, and as it is read back from each form that keeps all settings.
std::vector<Net> with_converted_copies(const Net& net) {
    return {net, read_net(write_net(flatten(net), Format::text).text, "copy.pn"),
            read_net(write_net(flatten(net), Format::pnml).text, "copy.pnml")};
}

/// The net has one token, which `winner` or a rival takes. The simulator and the search must agree on which.
void expect_only(const std::string& winner, const std::string& source) {
    for (const Net& net : with_converted_copies(read_net(source, "net.pn"))) {
        EXPECT_THAT(firing_times(net), testing::ElementsAre(testing::Key(winner))) << source;
        EXPECT_EQ(reach(net).edges, 1U) << source;
    }
}

TEST(PriorityTuples, AreComparedFromTheLeft) {
    const std::vector<std::pair<std::string, std::string>> higher_and_lower{
        {"[1, -5]", "1e300"}, {"[2, 0]", "[1, 9, 9]"},  {"[1, 1, 0]", "[1, 9]"}, {"[1, 0, 2]", "[1, 1]"},
        {"2", "[0, 0, 1]"},   {"[1, -#p]", "1e9 * #p"}, {"[1, 1]", "1"},         {"[1, 2 * #p]", "[1, #p]"}};
    for (const auto& [higher, lower] : higher_and_lower) {
        expect_only("a",
                    std::string("place p = 1\na: p -> priority ").append(higher).append("\nb: p -> priority ") + lower);
        expect_only("b",
                    std::string("place p = 1\na: p -> priority ").append(lower).append("\nb: p -> priority ") + higher);
    }
}

TEST(PriorityTuples, AreRefusedUnlessPlainNumbersLead) {
    for (const std::string tuple : {"[]", "[1]", "[#p, 1]", "[-1, 1]", "[1 + 1, 1]", "[1, 2 * 2, 1]", "[1, [1, 2]]"})
        EXPECT_THAT(refusal(read_net("place p = 1\nt: p -> priority " + tuple, "net.pn")), says("net.pn:2", "list"));
}

TEST(PriorityTuples, KeepAnAtomicInstanceAheadOfAnyPriorityOutside) {
    for (const std::string outside : {"1e300", "inf", "[7, 1]", "1e9 * #p"}) {
        expect_only("i.t",
                    "module m\nport p\nt: p -> priority -1e9\nend\nplace p = 1\nuse i = m(p=p) atomic\n"
                    "spy: p -> priority " +
                        outside);
    }
}

TEST(PriorityTuples, KeepTinyDifferencesInsideAnAtomicInstance) {
    expect_only("i.b", "module m\nplace p = 1\na: p -> priority 1e-12\nb: p -> priority 2e-12\nend\nuse i = m atomic");
}

// The hashes are those that version 0.2.0 gives these models.
TEST(PriorityTuples, LeaveTheFingerprintsOfModelsAsTheyWere) {
    const Net atomic = read_net(
        "module m\nplace p = 1\na: p ->\nb: p -> priority 1\nc: p -> priority 1 + #p\nend\n"
        "use i = m() atomic\nuse j = m() atomic",
        "net.pn");
    Net queueing = read_net("place f = 1, k = 1", "net.pn");
    attach(queueing, read_machine(";even;odd\nflip;odd/one;even/zero\nkeep;even/zero;odd/one\n"),
           {"m", {{"flip", "f"}, {"keep", "k"}}, "1"});
    queueing.statements.front().atomic = true;
    for (const auto& [model, hash] : {std::pair(atomic, "e8b834ee6b8ad18d"), std::pair(queueing, "40133d74bacb33eb")}) {
        for (const Net& net : with_converted_copies(model)) EXPECT_EQ(run(net, {.until = 1}).provenance.model, hash);
    }
}

}  // namespace
}  // namespace pnsim::test
