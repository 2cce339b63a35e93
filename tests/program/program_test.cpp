#include <fstream>
#include <nlohmann/json.hpp>

#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using nlohmann::json;

TEST(Program, RunsATimedNetWithOptionsOnEitherSide) {
    const Reply reply = Shell().run(
        "pnsim --set lambda=0.5 pnml/service-cycle.pnml --measure 'empty=mean(#busy == 0)' --precision 2% --json");
    ASSERT_EQ(reply.status, 0) << reply.err;
    EXPECT_NEAR(json::parse(reply.out)["measures"]["empty"]["value"].get<double>(), 0.5, 0.02);
}

TEST(Program, DescribesANet) {
    const json info = json::parse(Shell().run("pnsim info pnml/inhibitor-cycle.pnml --json").out);
    EXPECT_EQ(
        (std::vector<int>{info["places"], info["transitions"], info["timed_transitions"], info["inhibitor_arcs"]}),
        (std::vector{2, 3, 2, 1}));
}

TEST(Program, RefusesOnStandardErrorAloneWithStatusTwo) {
    const Shell shell;
    const std::map<std::string, std::string> cases{{"--seed -1", "--seed"},
                                                   {"--firings 1.5", "--firings"},
                                                   {"--until soon", "--until"},
                                                   {"--set lambda", "NAME=VALUE"},
                                                   {"--frobnicate", "--frobnicate"},
                                                   {"--every 5 --csv day.csv", "--until"},
                                                   {"--trace a.csv --customers ./a.csv", "same file"},
                                                   {"--trace no/such/folder.csv", "cannot write"},
                                                   {"--trace pnml/service-cycle.pnml", "own file"}};
    for (const auto& [options, words] : cases) {
        const Reply reply = shell.run("pnsim run pnml/service-cycle.pnml " + options);
        EXPECT_EQ(std::pair(reply.status, reply.out), std::pair(2, std::string())) << options;
        EXPECT_THAT(reply.err, says(words));
    }
    EXPECT_THAT(shell.run("pnsim missing.pnml").err, says("missing.pnml", "No such file"));
    EXPECT_EQ(shell.run("pnsim pnml/three-channels.pnml >/dev/full").status, 2);
}

TEST(Program, WritesATraceWholeOrNotAtAll) {
    const Shell shell;
    const std::string trace = "time,transition\n0,come1\n0.5,come2\n0.7,come3\n1.7,sent3\n2.5,sent2\n5,sent1\n";
    shell.run("pnsim pnml/three-channels.pnml --trace t.csv");
    EXPECT_EQ(shell.read("t.csv"), trace);
    EXPECT_EQ(shell.run("pnsim pnml/three-channels.pnml --trace t.csv --set 'sent3.delay=-#channel3'").status, 2);
    EXPECT_EQ(shell.run("cat t.csv*").out, trace);
}

TEST(Program, WritesCustomersAndIntervals) {
    const Shell shell;
    shell.run(R"(printf '"=in": -> q delay 2\nout: q -> delay 0.5\nflow f = q' > m.pn)");
    const Reply reply = shell.run("pnsim m.pn --until 5 --every 3 --customers c.csv --csv i.csv --json");
    ASSERT_EQ(reply.status, 0) << reply.err;
    EXPECT_EQ(shell.read("c.csv"),
              "flow,entrance,exit,arrived,left,sojourn,id,wait\nf,'=in,out,2,2.5,0.5,1,0\nf,'=in,out,4,4.5,0.5,2,0\n");
    EXPECT_THAT(shell.read("i.csv"), says("\n3,5,0.5,0,0.25,0,0.5,0,"));
    EXPECT_EQ(json::parse(reply.out)["intervals"][1]["flows"]["f"]["population"]["value"], 0.25);
}

TEST(Program, ChecksARunAgainstItsChain) {
    const Reply reply = Shell().run("pnsim pnml/production-line.pn --check --json");
    ASSERT_EQ(reply.status, 0) << reply.err;
    const json population = json::parse(reply.out)["flows"]["parts"]["population"];
    EXPECT_NEAR(population["exact"].get<double>(), population["value"].get<double>(),
                2 * population["half_width"].get<double>());
}

TEST(Program, ChecksNoNetThatWouldTakeAllTheMemory) {
    const Shell shell;
    shell.write("m.pn", "for i in 1..5000: place p[i] = 1\nfor i in 1..5000: t[i]: p[i] -> delay exponential(rate=1)");
    const Reply reply = shell.run("pnsim m.pn --until 1 --replications 2 --check");
    EXPECT_EQ(reply.status, 0);
    EXPECT_THAT(reply.err, says("no exact values", "too large"));
}

TEST(Program, ReportsWhatIsKnownOnCtrlC) {
    const Reply reply = Shell().run(
        "timeout --preserve-status -s INT 1 pnsim pnml/service-cycle.pnml --precision 1e-6 --budget 1e12 --json");
    EXPECT_EQ(reply.status, 3);
    const json report = json::parse(reply.out);
    EXPECT_EQ(report["partial"], true);
    EXPECT_NEAR(report["flows"]["jobs"]["population"]["value"].get<double>(), 4, 0.4);
}

}  // namespace
}  // namespace pnsim::test
