// Real processes under mpirun, on this machine alone.
#include <nlohmann/json.hpp>

#include "support/manual.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using nlohmann::json;

class Mpi : public testing::Test {
protected:
    void SetUp() override {
#ifdef PNSIM_MPIEXEC
        // Open MPI's settings for shared memory and the loopback interface only.
        launcher_ =
            "OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo "
            "OMPI_MCA_rmaps_base_oversubscribe=1 "
            "OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
            "timeout 120 '" PNSIM_MPIEXEC "' ";
#else
        GTEST_SKIP() << "built without MPI";
#endif
    }

    Reply on_ranks(int count, const std::string& arguments) {
        return shell_.run(launcher_ + "-np " + std::to_string(count) + " pnsim " + arguments + " --mpi");
    }

    void expect_the_same(int count, const std::string& arguments) {
        const Reply alone = shell_.run("pnsim " + arguments + " --json");
        const Reply shared = on_ranks(count, arguments + " --json");
        ASSERT_EQ(shared.status, alone.status) << arguments << "\n" << shared.err;
        json wanted = json::parse(alone.out);
        json found = json::parse(shared.out);
        wanted.erase("machine_seconds");
        found.erase("machine_seconds");
        EXPECT_EQ(json::diff(wanted, found), json::array()) << arguments;
    }

    Shell shell_;
    std::string launcher_;
};

TEST_F(Mpi, RunGivesTheFiguresOfOneProcess) {
    shell_.write("fates.pn",
                 "place s = 1, a, b\nx: s -> a\ny: s -> b\nu: a -> a delay exponential(rate=1)\nv: b -> b delay "
                 "exponential(rate=3)");
    shell_.write("dies.pn", "place p = 3000, done\ngo: p -> done delay exponential(rate=1)");
    expect_the_same(3, "run pnml/production-line.pn --precision 2%");
    expect_the_same(2, "run pnml/service-cycle.pnml --set lambda=1.3 --threads 2");
    expect_the_same(3, "run pnml/call-centre.pn --until 480 --every 120 --precision 3%");
    expect_the_same(2, "run fates.pn --precision 5%");
    expect_the_same(2, "run dies.pn");
    expect_the_same(3, "pnml/three-channels.pnml");
}

TEST_F(Mpi, CopiesOfRunsGiveTheFiguresOfOneProcess) {
    const std::string units =
        "place up = 2\nfail: up -> down delay exponential(rate=2e-5), servers inf\n"
        "repair: down -> up delay exponential(mean=400)\n";
    shell_.write("rare.pn", units + "measure m = final(#up == 0)");
    shell_.write("jam.pn", units +
                               "arrive: -> q delay exponential(rate=0.3)\nflow jobs = q\n"
                               "serve: q -> delay exponential(rate=1), speed min(#up, 1)");
    expect_the_same(3, "run rare.pn --until 1 --precision 20%");
    expect_the_same(2, "run jam.pn --budget 1e7");
}

TEST_F(Mpi, SweepGivesTheFiguresOfOneProcess) {
    const std::string sweep = "sweep pnml/service-cycle.pnml --precision 5% ";
    expect_the_same(3, sweep + "--vary lambda=0.1..0.7:0.1 --vary mu=1,2 --baseline mu=1 --fit 'wait(jobs)'");
    expect_the_same(2, sweep + "--vary mu=0.5,1.5,2,3 --first 'wait(jobs) < 1'");
    expect_the_same(2, sweep + "--vary mu=1,2,3 --exact");
    expect_the_same(2, sweep + "--vary mu=0.5..3:0.25 --minimize 'mu + wait(jobs)'");
}

TEST_F(Mpi, TheCommandInTheManualSucceeds) {
    const Reply reply = run_page(shell_, "docs/guides/cluster.md", "mpirun() { " + launcher_ + "\"$@\"; }");
    EXPECT_EQ(reply.status, 0) << reply.err;
    EXPECT_THAT(shell_.read("load.csv"), says("lambda"));
}

TEST_F(Mpi, OnlyRankZeroWritesAndResumes) {
    const std::string sweep = "sweep pnml/service-cycle.pnml --precision 10% --results r.jsonl --vary lambda=";
    ASSERT_EQ(shell_.run("pnsim " + sweep + "0.1,0.2").status, 0);
    const Reply reply = on_ranks(2, sweep + "0.1..0.7:0.05 --resume");
    EXPECT_THAT(reply.out, testing::StartsWith("13 points.")) << reply.err;
    EXPECT_EQ(std::ranges::count(shell_.read("r.jsonl"), '\n'), 14);
}

TEST_F(Mpi, AFaultOnAnyRankEndsAllWithOneMessage) {
    const auto expect_one = [](const Reply& reply, const std::string& words) {
        EXPECT_EQ(std::pair(reply.status, reply.out), std::pair(2, std::string())) << reply.err;
        EXPECT_THAT(reply.err, says(words));
        EXPECT_EQ(reply.err.find("pnsim: "), reply.err.rfind("pnsim: ")) << reply.err;
    };
    const std::string model = " pnml/service-cycle.pnml ";
    expect_one(on_ranks(2, "run missing.pn"), "missing.pn");
    expect_one(on_ranks(2, "run" + model + "--html no/such/folder.html"), "cannot write");
    expect_one(on_ranks(2, "run" + model + "--set 'finish.delay=3 - #queue'"), "negative");
    expect_one(on_ranks(2, "sweep" + model + "--precision 10% --vary lambda=-1,-2"), "with lambda=-1");
    const Reply marked = on_ranks(2, "sweep" + model + "--precision 10% --vary lambda=0.1..0.5:0.05,-1,0.6");
    EXPECT_EQ(marked.status, 3);
    EXPECT_THAT(marked.out, says("11 points. 1 point is INVALID"));
    expect_one(shell_.run(launcher_ + "-np 1 pnsim run --mpi" + model + ": -np 1 pnsim run --mpi --set mu=2" + model),
               "rank 1 has another model");
}

TEST(Program, LoadsNoMpiUnlessAsked) {
    const Reply libraries = Shell().run("ldd build/pnsim");
    EXPECT_THAT(libraries.out, testing::AllOf(says("libc.so"), testing::Not(says("libmpi"))));
}

}  // namespace
}  // namespace pnsim::test
