// The programs in tools/examples, and the calls that they stand on.
#include <filesystem>

#include "pnsim/pnsim.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

std::string output_of(const std::string& example) {
    const Reply reply = Shell().run(std::filesystem::path(PNSIM_PROGRAM).replace_filename("example_" + example));
    EXPECT_EQ(reply.status, 0) << reply.err;
    return reply.out;
}

TEST(ExamplePrograms, PrintWhatCanBeWorkedOutByHand) {
    EXPECT_THAT(output_of("queue"), says("simulated 1.4", "exact     1.44444"));  // M/M/3: 13 / 9
    EXPECT_THAT(output_of("controller"), testing::StartsWith("3.1 pump on\n6.8 pump off\n12.1 pump on\n"));
    EXPECT_EQ(output_of("events"), "5 clear in time\n17 call a clerk for 2 pallets\n");
    EXPECT_EQ(output_of("graphs"),
              "strong components of the net: 1\nstrong components of its 4 markings: 2\ndeadlock after 2 firings\n");
}

TEST(NetBuilder, NamesWhatIsWrong) {
    NetBuilder net;
    EXPECT_THAT(refusal([&] { net.with("delay", 1); }), says("before any node"));
    net.place("queue").transition("serve");
    EXPECT_THAT(refusal([&] { net.takes("queu"); }), says("'queu'", "'queue'"));
    EXPECT_THAT(refusal([&] { net.place("serve"); }), says("taken"));
    EXPECT_THAT(refusal([&] { net.with("dealy", 1); }), says("'delay'"));
    EXPECT_TRUE(net.build().arcs.empty());
}

TEST(Attach, NetsInDifferentUnitsShareOneClock) {
    Net system = NetBuilder().place("between").build();
    attach(system, read_net("time_unit s\nplace p = 1, out\nt: p -> out  delay 30", "a.pn"),
           {.name = "a", .ports = {{"out", "between"}}});
    attach(system, read_net("time_unit min\nparam d = 1\nplace in\nt: in ->  delay d", "b.pn"),
           {.name = "b", .ports = {{"in", "between"}}});
    set(system, "b.d", "2");
    EXPECT_THAT(firing_times(system), testing::ElementsAre(testing::Pair("a.t", testing::ElementsAre(30)),
                                                           testing::Pair("b.t", testing::ElementsAre(150))));
}

}  // namespace
}  // namespace pnsim::test
