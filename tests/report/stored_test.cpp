#include "pnsim/report/stored.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "pnsim/experiment/sweep.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/report/report.hpp"
#include "support/queue_net.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using nlohmann::json;

/// Stores a sweep, and does it again from the stored points alone.
void expect_the_same_from_store(const Net& net, SweepOptions options) {
    std::string text = stored_header();
    options.finished = [&](const auto& factors, const SweepPoint& point) { text += as_stored_line(factors, point); };
    const SweepResults fresh = sweep(net, options);
    options.earlier = read_stored(text, {}).points;
    options.finished = [](const auto&, const SweepPoint&) { ADD_FAILURE() << "a point was made again"; };
    EXPECT_EQ(as_json(sweep(net, options)), as_json(fresh));
}

TEST(StoredPoints, ComeBackWhole) {
    const Net line = load_net(PNSIM_SOURCE_DIR "/pnml/production-line.pn");
    expect_the_same_from_store(line, {.factors = {factor_of("room", "2..4")},
                                      .run = {.precision = 0.1},
                                      .fit = "wait(parts)",
                                      .baseline = {{"room", "3"}}});
    expect_the_same_from_store(line, {.factors = {factor_of("room", "2,3")},
                                      .run = {.until = 50, .replications = 9, .step = 0.1, .every = 25}});
    expect_the_same_from_store(line, {.factors = {factor_of("room", "2,3")}, .exact = true});
    expect_the_same_from_store(
        queue_net(),
        {.factors = {factor_of("mu", "0.2,0.6,2,3")}, .run = {.precision = 0.1}, .goals = {"wait(q) < 1"}});
}

TEST(StoredPoints, SurviveACutAtAnyByte) {
    const SweepResults found = sweep(queue_net(), {.factors = {factor_of("mu", "1")}, .exact = true});
    const std::string first = stored_header() + as_stored_line(found.factors, found.points.at(0));
    const std::string text = first + first.substr(stored_header().size());
    for (std::size_t size = 0; size <= text.size(); size += size < 60 || size + 3 > text.size() ? 1 : 3) {
        const std::size_t whole = (size + 1 >= first.size() ? 1 : 0) + (size + 1 >= text.size() ? 1 : 0);
        ASSERT_EQ(read_stored(text.substr(0, size), {}).points.size(), whole) << size;
    }
    const auto fault = [](const std::string& bytes) {
        return refusal([&] { (void)read_stored(bytes, SourcePosition::in("r")); });
    };
    EXPECT_THAT(fault(first + "{}\n"), says("r:3", "damaged"));
    EXPECT_THAT(fault("lambda,outcome\n"), says("does not hold the results"));
    EXPECT_THAT(fault(R"({"format":"pnsim sweep results","format_version":2})"), says("later release"));
}

// The file was written by the first release of the format, and must never be made anew.
TEST(Resume, OpensTheFirstFormat) {
    const Shell shell;
    const Reply reply =
        shell.run("cp '" PNSIM_SOURCE_DIR
                  "/tests/report/format-1/'* . && pnsim sweep queue.pn --vary mu=1,2 "
                  "--until 20 --replications 4 --baseline mu=1 --results results.jsonl --resume --json");
    ASSERT_EQ(reply.status, 0) << reply.err;
    EXPECT_EQ(shell.run("cmp results.jsonl '" PNSIM_SOURCE_DIR "/tests/report/format-1/results.jsonl'").status, 0);
    const json last = json::parse(shell.run("tail -n 1 results.jsonl").out);
    const json point = json::parse(reply.out)["points"][last["values"][0] == "1" ? 0 : 1];
    EXPECT_EQ(point["flows"], last["flows"]);
}

TEST(Resume, LosesNoPointToAKillOrToCtrlC) {
    const std::string command =
        "pnsim sweep pnml/service-cycle.pnml --vary lambda=0.5..0.8:0.01 --baseline lambda=0.5 --threads 1 --csv ";
    const Shell shell;
    ASSERT_EQ(shell.run(command + "whole.csv").status, 0);
    const std::string start_and_kill =
        "set -m; rm -f cut.csv; " + command + "cut.csv & until [ -s cut.csv ]; do sleep 0.01; done; kill -";
    for (const std::string signal : {"KILL", "INT"}) {
        const Reply stopped = shell.run(start_and_kill + signal + " $!; wait $!");
        ASSERT_EQ(stopped.status, signal == "INT" ? 3 : 137) << stopped.err;
        const std::string kept = shell.read("cut.csv.resume");
        EXPECT_GE(std::ranges::count(kept, '\n'), std::ranges::count(shell.read("cut.csv"), '\n'));

        EXPECT_THAT(shell.run(command + "cut.csv").err, says("finished point", "--resume"));
        EXPECT_THAT(shell.run(command + "cut.csv --resume --seed 2").err, says("other options", "--seed 2"));
        EXPECT_THAT(shell.run(command + "cut.csv --resume --set mu=1.1").err, says("another model"));
        EXPECT_EQ(shell.read("cut.csv.resume"), kept);

        EXPECT_EQ(shell.run(command + "cut.csv --resume").status, 0);
        EXPECT_EQ(shell.read("cut.csv"), shell.read("whole.csv"));
        EXPECT_FALSE(std::filesystem::exists(shell.folder() / "cut.csv.resume"));
    }
}

TEST(Resume, AddsToKeptResultsAndNoticesChangedData) {
    const Shell shell;
    shell.write("times.csv", "1\n2\n");
    const std::string command =
        R"(pnsim sweep pnml/service-cycle.pnml --set 'finish.delay=empirical(file="times.csv")' --precision 20% --results r.jsonl )";
    ASSERT_EQ(shell.run(command + "--vary lambda=0.1,0.2").status, 0);
    const std::string first = shell.read("r.jsonl");
    shell.write("r.jsonl", first + R"({"parameters":{"lam)");
    ASSERT_EQ(shell.run(command + "--vary lambda=0.1,0.2,0.3 --resume").status, 0);
    EXPECT_THAT(shell.read("r.jsonl"), testing::StartsWith(first));
    EXPECT_EQ(read_stored(shell.read("r.jsonl"), {}).points.size(), 3U);
    EXPECT_THAT(shell.run(command + "--vary lambda=0.1 --resume").err, says("that this sweep has not"));
    shell.write("times.csv", "1\n3\n");
    EXPECT_THAT(shell.run(command + "--vary lambda=0.1,0.2,0.3 --resume").err, says("another model"));
}

TEST(Sweep, OverwritesNoFileThatIsNotItsOwn) {
    const Shell shell;
    shell.write("plan.csv", "lambda\n0.5\n");
    shell.write("notes.txt", "mine");
    const std::string command = "pnsim sweep pnml/service-cycle.pnml --exact --plan plan.csv ";
    EXPECT_THAT(shell.run(command + "--csv ./plan.csv").err, says("which this command reads"));
    EXPECT_THAT(shell.run(command + "--results notes.txt").err, says("does not hold the results"));
    EXPECT_THAT(shell.run(command + "--csv notes.txt --resume").err, says("no unfinished sweep"));
    EXPECT_EQ(shell.read("plan.csv") + shell.read("notes.txt"), "lambda\n0.5\nmine");
}

TEST(Provenance, ChangesWithTheMeaningOfANetAndNothingElse) {
    const auto hash_with = [](const char* target, const char* value) {
        Net net = queue_net();
        set(net, target, value);
        return run(net, {.until = 1, .replications = 1}).provenance.model;
    };
    std::set<std::string> hashes;
    const std::vector<std::pair<const char*, const char*>> changes{
        {"mu", "1"},       {"mu", "2"}, {"q.order", "lifo"}, {"q.capacity", "9"}, {"start.priority", "2"},
        {"time_unit", "s"}};
    for (const auto& [target, value] : changes) hashes.insert(hash_with(target, value));
    EXPECT_EQ(hashes.size(), changes.size());
    EXPECT_EQ(hash_with("q.x", "40"), hash_with("mu", "1"));
}

TEST(Provenance, IsOnEveryResult) {
    const Shell shell;
    const std::string model = " pnml/service-cycle.pnml --set lambda=0.5 --until 8 ";
    const json ran =
        json::parse(shell.run("pnsim run" + model + "--seed 5 --every 4 --csv i.csv --json").out)["provenance"];
    const json solved = json::parse(shell.run("pnsim solve" + model + "--json").out)["provenance"];
    const std::string hash = ran["model"];
    EXPECT_EQ("pnsim " + ran["version"].get<std::string>() + "\n", shell.run("pnsim --version").out);
    EXPECT_EQ(ran["seed"], 5);
    EXPECT_EQ(ran["changes"], "--set lambda=0.5");
    EXPECT_EQ(solved["model"], hash);
    EXPECT_EQ(solved["options"], "--until 8");
    EXPECT_THAT(shell.read("i.csv"), says(hash, "--every 4 --seed 5,5\n"));
    EXPECT_THAT(shell.run("pnsim sweep" + model + "--vary lambda=0.5,0.6 --csv s.csv --plot s.svg").out,
                says(hash, "--until 8"));
    EXPECT_THAT(shell.read("s.csv"), says(hash));
    EXPECT_THAT(shell.read("s.svg"), says(hash));
}

}  // namespace
}  // namespace pnsim::test
