// Errors and notes are values that name the library's options, and the program shows the same with its flags.
#include "pnsim/support/diagnostic.hpp"

#include <array>
#include <sstream>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/experiment/sweep.hpp"
#include "pnsim/model/error.hpp"
#include "pnsim/report/report.hpp"
#include "support/queue_net.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

constexpr auto menu_names = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"RunOptions::until", "End time"}, {"RunOptions::warmup", "Warm-up"}, {"TableOptions::most_rows", "Show all"}});

Diagnostic diagnostic_from(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        EXPECT_EQ(error.what(), error.diagnostic().text());
        return error.diagnostic();
    }
    ADD_FAILURE() << "nothing was thrown";
    return {};
}

TEST(Diagnostics, OfABadOptionNameTheMemberToSet) {
    const Diagnostic found = diagnostic_from([] { std::ignore = run(queue_net(), {.until = 5, .warmup = 5}); });
    EXPECT_EQ(found.code, DiagnosticCode::bad_option);
    EXPECT_EQ(found.subject, "RunOptions::warmup");
    EXPECT_EQ(found.hint, "Make it shorter than `RunOptions::until`");
    EXPECT_EQ(OptionSpelling{menu_names}(found.text()),
              "Warm-up: it leaves nothing of the run to measure. Make it shorter than End time.");
    EXPECT_EQ(Shell().run("pnsim run pnml/service-cycle.pnml --until 5 --warmup 5").err,
              "pnsim: --warmup: it leaves nothing of the run to measure. Make it shorter than --until.\n");
}

TEST(Diagnostics, KeepTheirPartsThroughASweep) {
    const Net net = read_net("param d = 1\narrive: -> q delay uniform(min=0, max=4)\nserve: q -> delay d\n", "f.pn");
    const Diagnostic found =
        diagnostic_from([&] { std::ignore = sweep(net, {.factors = {factor_of("d", "1")}, .exact = true}); });
    EXPECT_EQ(found.code, DiagnosticCode::needs_simulation);
    EXPECT_EQ(found.subject, "arrive");
    EXPECT_EQ(found.position.text(), "f.pn:2:1");
    EXPECT_THAT(found.text(), testing::StartsWith("with d=1: f.pn:2:1: "));
}

TEST(Diagnostics, OfALimitAreANoteWithACode) {
    const Note note = solve(queue_net(), {.limits = {.most_states = 3}}).notes.at(0);
    EXPECT_EQ(note.code(), DiagnosticCode::limit_reached);
    EXPECT_THAT(note.diagnostic().hint, says("Raise `SearchLimits::most_states`"));
    EXPECT_THAT(Shell().run("pnsim solve pnml/service-cycle.pnml --max-states 3 --json").out,
                says("Raise --max-states, or simulate the net with pnsim run.\""));
}

TEST(Diagnostics, AsNotesStillServeAsStrings) {
    const Notes notes{"As it stands", Note("It is odd", "Is it meant?")};
    std::ostringstream printed;
    for (const auto& note : notes) printed << note << note.size();
    EXPECT_EQ(printed.str(), "As it stands12It is odd. Is it meant?23");
    const std::vector<std::string> texts = notes;
    EXPECT_EQ(Notes(texts), notes);
}

TEST(Diagnostics, AreRespeltOnlyInTheListedNames) {
    const OptionSpelling spelling{menu_names};
    EXPECT_EQ(spelling("'a`b' needs `RunOptions::until`, not `other` or RunOptions::until`"),
              "'a`b' needs End time, not `other` or RunOptions::until`");
    const Note note = spelling(Notes{Note("Cut", "Set `RunOptions::until`", DiagnosticCode::limit_reached, "p")}).at(0);
    EXPECT_EQ(note, "Cut. Set End time.");
    EXPECT_EQ(note.code(), DiagnosticCode::limit_reached);
    EXPECT_EQ(note.diagnostic().subject, "p");

    const Results results = solve(queue_net());
    EXPECT_THAT(as_table(results, {.most_rows = 1}), says("`TableOptions::most_rows` shows them"));
    EXPECT_THAT(as_table(results, {.most_rows = 1, .spelling = spelling}), says("Show all shows them"));
}

}  // namespace
}  // namespace pnsim::test
