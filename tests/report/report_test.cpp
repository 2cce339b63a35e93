#include "pnsim/report/report.hpp"

#include <nlohmann/json.hpp>

#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

TEST(Report, CutsDigitsToTheInterval) {
    EXPECT_EQ(as_text({3.33456, 0.0312}), "3.33 ± 0.04");
    EXPECT_EQ(as_text({3.33456, 0.0123}), "3.335 ± 0.013");
    EXPECT_EQ(as_text({51234.5, 480}), "51200 ± 500");
    EXPECT_EQ(as_text({1.96e-10, 4e-12}), "1.96e-10 ± 0.04e-10");
    EXPECT_EQ(as_text({-0.001, 0.5}), "0.0 ± 0.5");
    EXPECT_EQ(as_text({0.25, 0}), "0.25");
    EXPECT_EQ(as_text({0.25}), "0.25 ± ?");
    EXPECT_EQ(as_text({0, 3e-6, true}), "< 3e-06");
    EXPECT_EQ(as_text({}), "-");
}

TEST(Report, KeepsNamesAsText) {
    EXPECT_EQ(as_csv_cell("serve"), "serve");
    EXPECT_EQ(as_csv_cell("=1+2"), "'=1+2");
    EXPECT_EQ(as_csv_cell("a,\"b\""), "\"a,\"\"b\"\"\"");
    const Results results = run(Sketch().transition("\x1b[2J\"\xff", "", "", exponential(1)));
    EXPECT_THAT(as_table(results), testing::Not(says("\x1b")));
    EXPECT_EQ(nlohmann::json::parse(as_json(results))["transitions"].size(), 1);
}

TEST(Report, WritesJsonThatReadsBackToTheLastBit) {
    const std::vector<double> values{0, 2, -0.1, 1.0 / 3, 1e15, 1e16, 1e22, 5e-324, -1.7976931348623157e308};
    const std::string name = "a\"b\\c\n\x7fλ";
    Results results{.notes = {"[", "", name}};
    for (const double value : values)
        results.measures.push_back({name + std::to_string(results.measures.size()), {value, HUGE_VAL}});
    const auto report = nlohmann::json::parse(as_json(results));
    EXPECT_EQ(report["notes"], results.notes);
    for (const auto& [key, figure] : results.measures) {
        const auto& found = report["measures"].at(key);
        EXPECT_TRUE(found["value"].is_number_float() && found["half_width"].is_null());
        EXPECT_EQ(found["value"].get<double>(), figure.value);
    }
}

TEST(Report, PutsTheQueueingFiguresFirst) {
    const std::string table = as_table(run(service_cycle(0.5)));
    std::size_t at = 0;
    for (const char* words :
         {"Steady state", " λ ", " ρ ", " L ", " Lq ", " W ", " Wq ", "wait in queue", "Place", "Transition", "95%"}) {
        at = table.find(words, at);
        ASSERT_NE(at, std::string::npos) << words << "\n" << table;
    }
}

TEST(Report, SaysWhatALongTableLeavesOut) {
    const Net net = read_net(
        "for i in 1..5: place p[i] = i\nfor i in 1..5: t[i]: p[i] -> delay 9\nfor i in 1..5: flow f[i] = p[i]", "f.pn");
    const std::string table = as_table(run(net, {.until = 1}), {.most_rows = 2});
    EXPECT_THAT(table, says("fullest of 5 places; the others have 1 to 3", "fullest of 5 flows; the others have 1 to 3",
                            "busiest of 5 transitions; the others have 1,"));
}

TEST(Report, ExplainsOnlyTheSignsThatItShows) {
    const Sketch net = service_cycle(0.5).measure("a < b", "mean(#queue > 99)").measure("\x1b[2J", "rate(arrive)");
    const std::string single = as_table(run(net, {.until = 9, .replications = 1, .every = 3}));
    EXPECT_THAT(single, testing::AllOf(says("± ? has too little"), testing::Not(says("never seen")),
                                       testing::Not(says("\x1b"))));
    EXPECT_THAT(as_table(run(net, {.until = 9, .replications = 99})), says("< bounds what was never seen"));
}

TEST(Report, HasNullForWhatIsNotKnown) {
    const auto report = nlohmann::json::parse(as_json(run(service_cycle(2))));
    EXPECT_EQ(report["outcome"], "unstable");
    EXPECT_TRUE(report["places"]["queue"].at("tokens").is_null());
    EXPECT_NEAR(report["flows"]["jobs"]["arrival_rate"]["value"].get<double>(), 2, 0.05);
}

}  // namespace
}  // namespace pnsim::test
