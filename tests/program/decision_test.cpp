// The commands that lead from a log to a decision.
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

constexpr const char* counter_columns = " --arrival arrived --start called --end left";

TEST(FitCommand, GivesOneFitHoweverTheLogIsSaved) {
    const Shell shell;
    const auto fit_of = [&](const std::string& filter) {
        return shell.run("(" + filter + ") <pnml/counter/log.csv >l.csv && pnsim fit l.csv --json" + counter_columns)
            .out;
    };
    const std::string plain = fit_of("cat");
    EXPECT_EQ(nlohmann::json::parse(plain)["servers"], 3);
    for (const char* filter :
         {R"(printf '\xef\xbb\xbfCounter, week 12\r\n\r\n'; sed 's/$/\r/')", R"(tr , '\t' | iconv -t UTF-16)",
          R"(tr , ';' | sed -E 's|([0-9]{4})-(..)-(..)|\3.\2.\1|g')", R"(sed -E 's|([0-9]{4})-(..)-(..)|\2/\3/\1|g')",
          "sed -u 1q; tac"})
        EXPECT_EQ(fit_of(filter), plain) << filter;
}

TEST(FitCommand, WritesNoFileOverItsDataAndKeepsHeadingsAsText) {
    const Shell shell;
    const Reply reply =
        shell.run(std::string("cp pnml/counter/log.csv l.csv && pnsim fit l.csv -o ./l.csv") + counter_columns);
    EXPECT_EQ(reply.status, 2);
    EXPECT_EQ(shell.read("l.csv"), shell.read("pnml/counter/log.csv"));
    shell.write("d.csv", "<script>&\n3\n1\n4\n1.5\n9\n2\n");
    EXPECT_EQ(shell.run("pnsim fit d.csv --plot d.svg").status, 0);
    EXPECT_THAT(shell.read("d.svg"), says("&lt;script&gt;&amp;"));
    EXPECT_THAT(shell.run("pnsim fit l.csv --arrival arrived").err, says("--start", "--end"));
    EXPECT_THAT(shell.run(std::string("pnsim fit l.csv -o m.pnml") + counter_columns + " && pnsim info m.pnml").out,
                says("per_hour"));
}

TEST(LongTable, HasEachNumberOfTheJsonUnderItsPath) {
    const Shell shell;
    for (const std::string command : {"run --precision 10%", "solve"}) {
        const nlohmann::json report = nlohmann::json::parse(
            shell.run("pnsim " + command + " pnml/finite-buffer.pn --measure 'one=mean(1)' --csv r.csv --json").out);
        std::istringstream rows(shell.read("r.csv"));
        std::string row;
        std::getline(rows, row);
        EXPECT_EQ(row, "kind,name,figure,value,half_width,pnsim version,model hash,options,seed,time unit,outcome");
        std::size_t estimates_seen = 0;
        while (std::getline(rows, row)) {
            std::istringstream stream(row);
            std::array<std::string, 5> cells;
            for (std::string& cell : cells) std::getline(stream, cell, ',');
            auto& [kind, name, figure, value, half_width] = cells;
            std::ranges::replace(figure, '.', '/');
            std::string path = kind == "net" ? "" : "/" + kind.append("s/").append(name);
            if (!kind.starts_with("measure")) path.append("/").append(figure);
            const nlohmann::json& found = report.at(nlohmann::json::json_pointer(path));
            EXPECT_EQ(found.is_object() ? found["value"] : found,
                      value.empty() ? nlohmann::json() : nlohmann::json::parse(value))
                << row;
            if (!found.is_object()) continue;
            ++estimates_seen;
            EXPECT_EQ(found["half_width"], half_width.empty() ? nlohmann::json() : nlohmann::json::parse(half_width))
                << row;
        }
        const nlohmann::json leaves = report.flatten();
        std::size_t estimates_in_json = 0;
        for (const auto& leaf : leaves.items()) estimates_in_json += leaf.key().ends_with("/half_width") ? 1 : 0;
        EXPECT_EQ(estimates_seen, estimates_in_json);
        EXPECT_GT(estimates_seen, 20U);
    }
    EXPECT_THAT(shell.run("pnsim solve pnml/finite-buffer.pn --until 2 --every 1 --csv /dev/stdout").out,
                testing::StartsWith("from,to,"));
}

}  // namespace
}  // namespace pnsim::test
