#include <nlohmann/json.hpp>

#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using nlohmann::json;

TEST(Fsm, RunsAWordFromArgumentsOrAStream) {
    const Shell shell;
    const json steps = json::parse(shell.run("pnsim fsm run pnml/traffic-light.csv waiting quiet --json").out);
    EXPECT_EQ(steps["start_output"], "go_north");
    EXPECT_EQ(steps["outputs"], json({"stop", "go_east"}));
    EXPECT_EQ(steps["states"], json({"north_clears", "east"}));

    const std::string word = "yes 101 | head -n 100000 | ";
    const json many = json::parse(shell.run(word + "pnsim fsm run pnml/detector.csv --word - --json").out);
    EXPECT_EQ(std::count(many["outputs"].begin(), many["outputs"].end(), "1"), 100'000);
    EXPECT_EQ(many["states"].size(), 300'000U);
    const Reply spoilt = shell.run("(" + word + "cat; echo 2) | pnsim fsm run pnml/detector.csv --word -");
    EXPECT_EQ(spoilt.status, 2);
    EXPECT_EQ(spoilt.out, "");
    EXPECT_THAT(spoilt.err, says("step 300001", "no input '2'"));

    shell.write("odd.csv", ";p\n[a,b];p/=1\n-x;p/-\n");
    shell.run("pnsim fsm run odd.csv -o steps.csv '[a,b]' -- -x");
    EXPECT_EQ(shell.read("steps.csv"), "step,input,state,output\n0,,p,\n1,\"[a,b]\",p,'=1\n2,'-x,p,\n");
}

TEST(Fsm, MinimisesTheExampleOfTheManual) {
    const Shell shell;
    const Reply reply = shell.run("pnsim fsm minimize pnml/detector.csv --steps -o small.csv");
    EXPECT_THAT(reply.out,
                says("π1 = {s, a0, a1, b00, b01, b11} {b10}", "π2 = {s, a0, b00} {a1, b01, b11} {b10}", "π3 = π2"));
    EXPECT_EQ(shell.read("small.csv"), ";s;a1;b10\n0;s/0;b10/0;s/0\n1;a1/0;a1/0;a1/1\n");
    EXPECT_EQ(shell.run("pnsim fsm equiv pnml/detector.csv small.csv").status, 0);
    const Reply differs = shell.run("pnsim fsm equiv pnml/detector.csv small.csv --start a1 --json");
    EXPECT_EQ(differs.status, 1);
    EXPECT_EQ(json::parse(differs.out)["word"], json({"0", "1"}));
    EXPECT_THAT(shell.run("pnsim fsm compose pnml/detector.csv small.csv -o small.csv").err, says("own file"));
}

TEST(Fsm, TheGeneralCommandsTakeMachines) {
    const Shell shell;
    shell.write("m.csv", ";<script>;a&b\\;lost\nx;a&b\\/&lt;-;lost/1\n");
    const json info = json::parse(shell.run("pnsim m.csv --json").out);
    EXPECT_EQ(info["kind"], "mealy");
    EXPECT_EQ(info["unreachable"], json({"lost"}));
    EXPECT_EQ(info["gaps"][0], json({{"state", "a&b\\"}, {"input", "x"}}));
    EXPECT_EQ(shell.run("pnsim draw m.csv -o m.svg").status, 0);
    EXPECT_THAT(shell.read("m.svg"), says("&lt;script&gt;", "a&amp;b\\", "&amp;lt"));
    EXPECT_EQ(
        shell.run("pnsim draw m.csv -o m.dot && pnsim convert m.dot -o m.pnml && pnsim fsm equiv m.pnml m.csv").status,
        0);
    EXPECT_THAT(shell.run("pnsim run m.csv").err, says("a machine, not a net"));
    EXPECT_THAT(shell.run("pnsim info m.csv --set a=1").err, says("--set", "not for a machine"));
}

TEST(Fsm, AnswersAboutAcceptors) {
    const Shell shell;
    const json steps = json::parse(shell.run("pnsim fsm run pnml/multiple-of-three.csv 11 2 --json").out);
    EXPECT_EQ(steps["states"], json::parse(R"([["r1"], ["r0"], []])"));
    EXPECT_EQ(steps["accepted"], false);
    const Reply differs = shell.run("pnsim fsm equiv 're:a*' 're:a+' --json");
    EXPECT_EQ(differs.status, 1);
    EXPECT_EQ(json::parse(differs.out)["word"], json::array());
    EXPECT_EQ(json::parse(shell.run("pnsim fsm includes 're:a*' 're:a+' --json").out)["word"], nullptr);
    const Reply stopped = shell.run("pnsim fsm determinize 're:[ab]*a[ab]{20}' --max-states 100");
    EXPECT_EQ(stopped.status, 2);
    EXPECT_THAT(stopped.err, says("limit of 100 states", "--max-states"));
    EXPECT_EQ(shell.run("pnsim fsm complement 're:a*' --inputs 'a, b' -o c.jff && pnsim fsm equiv c.jff 're:a*b[ab]*'")
                  .status,
              0);
    shell.run("pnsim draw pnml/multiple-of-three.csv -o a.svg");
    // Three states, a second outline, and the start's dot.
    EXPECT_EQ(shell.run("grep -o '<ellipse' a.svg | wc -l").out, "5\n");
}

TEST(Fsm, EveryExampleInItsHelpWorks) {
    const Shell shell;
    for (const char* command : {"", "run", "info", "minimize", "to-mealy", "to-moore", "equiv", "compose"}) {
        const std::string help = shell.run(std::string("pnsim fsm ") + command + " --help").out;
        const std::size_t example = help.find("Example: ");
        ASSERT_NE(example, std::string::npos) << command;
        EXPECT_EQ(shell.run(help.substr(example + 9, help.find('\n', example) - example - 9)).status, 0) << command;
    }
}

}  // namespace
}  // namespace pnsim::test
