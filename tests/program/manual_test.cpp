#include "support/manual.hpp"

#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

std::vector<std::string> pages_with_commands() {
    std::vector<std::string> pages{"README.md"};
    for (const auto& entry : std::filesystem::recursive_directory_iterator(PNSIM_SOURCE_DIR "/docs")) {
        const std::string name = entry.path().filename();
        const bool has_a_test_of_its_own = name == "cluster.md" || name == "first-models.md" || name == "staffing.md";
        if (name.ends_with(".md") && !has_a_test_of_its_own && !examples_in(entry.path()).empty())
            pages.push_back(entry.path().lexically_relative(PNSIM_SOURCE_DIR));
    }
    std::ranges::sort(pages);
    return pages;
}

class ManualPage : public testing::TestWithParam<std::string> {};

TEST_P(ManualPage, ShowsOnlyCommandsThatSucceedAndPrintWhatItShows) {
    const Reply reply = run_page(Shell(), GetParam());
    EXPECT_EQ(reply.status, 0) << reply.err;
}

INSTANTIATE_TEST_SUITE_P(Manual, ManualPage, testing::ValuesIn(pages_with_commands()));

TEST(Manual, HasItsShownOutputsFound) {
    const auto shown_in = [](const char* page) {
        return std::ranges::count_if(examples_in(page), [](const Example& example) { return !example.shown.empty(); });
    };
    EXPECT_GE(shown_in("README.md"), 1);
    EXPECT_GE(shown_in("docs/guides/automata.md"), 3);
    EXPECT_GE(shown_in("docs/tutorial/staffing.md"), 1);
}

TEST(Manual, OpensWithATruePicture) {
    const Reply reply = Shell().run(PNSIM_SOURCE_DIR "/tools/draw-overview");
    EXPECT_THAT(reply.out, says("BOTTLENECK", "What comes out", "0.746 parts")) << reply.err;
    expect_picture("overview.svg", reply.out);
}

TEST(Manual, MayLeaveOutLinesOnlyWhereItSaysSo) {
    for (const char* shown : {"a 1\nb\nc", "  a   1\n...", "...\nb\n...", "a 1\n...\nb\nc\n..."})
        EXPECT_TRUE(is_shown_as("a  1\n\nb\nc\n", shown)) << shown;
    for (const char* shown : {"a 2\nb\nc", "a 1\nc", "a 1\nb", "b\nc", "a\n...", "...\nc\n...\nb"})
        EXPECT_FALSE(is_shown_as("a  1\n\nb\nc\n", shown)) << shown;
}

TEST(Manual, FirstModelsGiveTheFiguresThatItStates) {
    const Reply reply = run_page(Shell(), "docs/tutorial/first-models.md");
    EXPECT_EQ(reply.status, 0) << reply.err;
    EXPECT_THAT(reply.out, says("[0.7333", "are equivalent", "Work station", "0.00012596", "64000"));
}

TEST(Manual, EveryHelpHasAnExampleThatSucceeds) {
    const Reply reply = Shell().run(R"(set -e
        commands() { pnsim "$@" --help | sed -nE "s/^  pnsim (${1:+$1 }[a-z-]+) [A-Z].*/\1/p"; }
        { echo; commands; commands fsm; } | while read -r command; do
            example=$(pnsim $command --help | sed -n 's/^Example: //p')
            echo "ran $example"
            [[ $example == *"pnsim $command"* ]]
            eval "$example" </dev/null >/dev/null
        done)");
    EXPECT_EQ(reply.status, 0) << reply.out << reply.err;
    EXPECT_THAT(reply.out, says("ran pnsim queue", "ran pnsim fsm compose"));
}

TEST(Program, CompletesItsCommandsAndOptions) {
    const auto offers = [](const std::string& words) {
        return Shell().run("pnsim --complete " + words + " | cut -f1").out;
    };
    EXPECT_EQ(offers("s"), "solve\nsweep\nstructure\n");
    EXPECT_EQ(offers("f"), "fit\nfsm\n");
    EXPECT_EQ(offers("--json fsm to-"), "to-mealy\nto-moore\nto-regex\n");
    EXPECT_EQ(offers("sweep m.pn --v"), "--vary\n");
    EXPECT_EQ(offers("m.pn --trac"), "--trace\n");
    EXPECT_EQ(offers("fsm minimize m.csv --ste"), "--steps\n");
    EXPECT_EQ(offers("run ''"), "");
}

TEST(Program, SaysWhichWordItDoesNotKnow) {
    const Shell shell;
    EXPECT_THAT(shell.run("pnsim queue M/M/1 --lambda 0.5").err, says("no option '--lambda'"));
    EXPECT_THAT(shell.run("pnsim simulate pnml/disk.pn").err, says("'simulate' is neither a command nor a file"));
    EXPECT_THAT(shell.run("pnsim run pnml/disk.pn --until 8 h").err, says("'h'", "quotes"));
    EXPECT_THAT(shell.run("pnsim help sweep").out, says("--vary"));
}

}  // namespace
}  // namespace pnsim::test
