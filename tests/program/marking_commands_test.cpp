#include <gtest/gtest.h>

#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

TEST(ReachCommand, ExitsByWhatItFound) {
    const Shell shell;
    const std::string reach = "pnsim reach pnml/service-cycle.pnml ";
    EXPECT_EQ(shell.run(reach + "--assert '#busy <= 1'").status, 0);
    EXPECT_EQ(shell.run(reach + "--assert '#queue < 3' -o graph.svg").status, 1);
    EXPECT_THAT(shell.read("graph.svg"), says("shortest path that breaks"));
    EXPECT_THAT(shell.run(reach + "-o graph.gif").err, says("graph.gif", ".svg"));
    EXPECT_THAT(shell.run(reach + "--max-memory 2X").err, says("--max-memory", "2G"));
    const Reply partial = shell.run(reach + "--set queue.capacity=1e6 --max-memory 1MiB");
    EXPECT_EQ(partial.status, 3);
    EXPECT_THAT(partial.out, says("PARTIAL", "unknown"));
}

TEST(PlayCommand, FiresExplainsAndUndoes) {
    const Shell shell;
    shell.write("game", "why start\narrive\nwhy arrive\nfire start\nundo\nundo\n");
    const Reply reply = shell.run("pnsim play pnml/service-cycle.pnml --script game");
    EXPECT_THAT(reply.out, says("'queue' has 0, and it needs 1", "'start' goes first", "finish at"));
    EXPECT_TRUE(reply.out.ends_with(shell.run("pnsim play pnml/service-cycle.pnml </dev/null").out));
    const Reply refused = shell.run("printf 'show\\nfire finish' | pnsim play pnml/service-cycle.pnml");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, says("standard input:2", "'busy' has 0"));
}

TEST(PlayCommand, EndsALongStepOnCtrlCAndGoesOn) {
    const Shell shell;
    for (const std::string command : {"step 1e15", "until 1e12"}) {
        shell.write("game", command + "\nundo\n");
        const Reply reply =
            shell.run("timeout --preserve-status -s INT 1 pnsim play pnml/service-cycle.pnml --script game");
        EXPECT_EQ(reply.status, 0);
        EXPECT_THAT(reply.err, says("Only the first 100 of"));
    }
}

TEST(PlayCommand, StepsOnTheFutureEventList) {
    const Reply reply = Shell().run("printf 'until 2\\nstep 9' | pnsim play pnml/three-channels.pnml");
    EXPECT_THAT(reply.out, says("Time 2, after 4 firings", "sent2 at 2.5", "Time 5, after 6 firings", "nothing"));
}

}  // namespace
}  // namespace pnsim::test
