#include <nlohmann/json.hpp>

#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

TEST(Outputs, OverwriteNoFileThatIsRead) {
    const Shell shell;
    const std::map<std::string, std::string> files{
        {"d.csv", "gap\n1\n2\n"},
        {"e.csv", "gap\n3\n"},
        {"part.pn", "place p = 1\nt: p -> p delay empirical(file=\"d.csv\")\n"},
        {"net.pn", "param k = 1\nuse a = part()\n"},
        {"plan.csv", "k\n1\n"},
        {"plan.resume", "k\n1\n"},
        {"c.csv", "-1 1 0\n1 -1 0\n"},
        {"word.csv", "high\n"}};
    for (const auto& [name, text] : files) shell.write(name, text);
    shell.run("ln -s d.csv soft.csv; ln d.csv hard.csv; ln -s . here; ln -s new.csv dangling.csv");
    for (const std::string command :
         {"run net.pn --until 5 --trace d.csv", "run net.pn --until 5 --customers soft.csv",
          "run net.pn --until 5 --every 1 --csv hard.csv", "net.pn --until 5 --html here/./part.pn",
          "convert net.pn -o part.pn", "convert --incidence c.csv -o c.csv",
          R"(convert net.pn --set 'a.t.delay=trace(file="e.csv")' -o e.csv)",
          R"(sweep net.pn --until 5 --vary 'a.t.delay=1,trace(file="e.csv")' --csv e.csv)",
          R"(sweep net.pn --until 5 --vary k=1 --set 'a.t.delay=trace(file="e.csv")' --csv e.csv)",
          "sweep net.pn --until 5 --plan plan.csv --csv plan.csv",
          "sweep net.pn --until 5 --plan plan.resume --csv plan",
          "fsm run pnml/hysteresis.csv --word word.csv -o word.csv",
          "fsm run pnml/hysteresis.csv --word - -o word.csv <word.csv"}) {
        const Reply reply = shell.run("pnsim " + command);
        EXPECT_EQ(reply.status, 2) << command;
        EXPECT_THAT(reply.err, says("would overwrite")) << command;
    }
    for (const auto& [name, text] : files) EXPECT_EQ(shell.read(name), text);
    for (const std::string outputs : {"--csv a --html a.resume", "--results dangling.csv --csv new.csv", "--csv a >a"})
        EXPECT_THAT(shell.run("pnsim sweep net.pn --until 5 --vary k=1 " + outputs).err, says("same file")) << outputs;
    shell.run("pnsim run net.pn --until 5 --trace /dev/stdout >both");
    EXPECT_THAT(shell.read("both"), says("time,transition", "throughput"));
}

TEST(Arguments, WithACommaThatMayBeDecimalAreRefused) {
    const Shell shell;
    const std::string sweep = "sweep pnml/service-cycle.pnml --until 1 --replications 2 --vary ";
    for (const std::string& command : std::vector<std::string>{
             "queue M/M/1 --arrival-rate 1,5 --service-mean 0.1", "queue M/M/1 --arrival-rate 1,5 --service-mean 0,1",
             "queue M/M/1 --arrival-rate 1,500.5/3600 --service-mean 1", sweep + "lambda=0,5", sweep + "mu=1,05",
             sweep + "mu=1,5,2,5", sweep + "mu=0,5..2,5", sweep + "lambda=0,1..0,9:0,1",
             sweep + "mu=1 --firings 1.000"})
        EXPECT_THAT(shell.run("pnsim " + command).err, says("decimal")) << command;
    for (const std::string& command :
         std::vector<std::string>{"queue M/M/1 --arrival-rate '1, 5' --service-mean 0.1",
                                  "queue M/M/1 --arrival-rate 1,5 --service-mean 0.1,0.05",
                                  "queue M/M/1 --arrival-rate 1/60,2/60 --service-mean 1", sweep + "mu=1,5,2",
                                  sweep + "mu=1,2", sweep + "mu=1,3..5"})
        EXPECT_EQ(shell.run("pnsim " + command).status, 0) << command;
}

class InvalidPoint : public testing::Test {
protected:
    InvalidPoint() {
        shell.write("n.pn",
                    "param low = 1\nplace stock = 4 - low\nt: stock -> stock delay 1\nmeasure level = mean(#stock)\n");
    }
    [[nodiscard]] Reply sweep(const std::string& options) const {
        return shell.run("pnsim sweep n.pn --until 3 " + options);
    }

    Shell shell;
};

TEST_F(InvalidPoint, IsMarkedEverywhereAndTheSweepGoesOn) {
    const Reply reply =
        sweep("--vary low=5,1,2 --baseline low=5 --fit level --json --csv a.csv --html a.html --results r");
    EXPECT_EQ(reply.status, 3);
    const auto report = nlohmann::json::parse(reply.out);
    EXPECT_EQ(report["points"][0]["outcome"], "invalid");
    EXPECT_EQ(report["points"][2]["measures"]["level"]["value"], 2);
    EXPECT_TRUE(report["fit"].is_null());
    EXPECT_THAT(reply.err, says("invalid with low=5", "n.pn:2"));
    EXPECT_THAT(shell.read("a.csv"), says("5,invalid,,"));
    EXPECT_THAT(shell.read("a.html"), says("1 point is INVALID", "n.pn:2"));
    const std::string stored = shell.read("r");
    EXPECT_THAT(stored, says("\"invalid\""));
    EXPECT_THAT(sweep("--vary low=5,1,2 --fit level --results r --resume").out, says("invalid", "horizon"));
    EXPECT_EQ(sweep("--vary low=1,2 --results r --resume").status, 0);
    EXPECT_EQ(shell.read("r"), stored);
}

TEST_F(InvalidPoint, MeetsNoGoal) {
    EXPECT_THAT(sweep("--vary low=1,5,3,4 --first 'level < 2'").out, says("meets the goal is low=3", "INVALID"));
}

TEST_F(InvalidPoint, AtEveryPointIsAnErrorThatLeavesNoFile) {
    const Reply reply = sweep("--vary low=5,6 --csv a.csv");
    EXPECT_EQ(reply.status, 2);
    EXPECT_EQ(reply.out, "");
    EXPECT_FALSE(std::filesystem::exists(shell.folder() / "a.csv.resume"));
    EXPECT_FALSE(std::filesystem::exists(shell.folder() / "a.csv"));
}

}  // namespace
}  // namespace pnsim::test
