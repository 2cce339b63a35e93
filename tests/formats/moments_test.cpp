#include <random>
#include <sstream>

#include "pnsim/formats/observations.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

/// The three times of each row, or else the refusal.
std::string times_in(const std::string& table, const std::string& dates = "", const std::string& unit = "") {
    std::ostringstream text;
    const std::string fault = refusal([&] {
        const QueueLog log =
            read_log(table, "l.csv", {.arrival = "a", .start = "s", .end = "e", .unit = unit, .dates = dates});
        text.precision(12);
        for (std::size_t i = 0; i < log.arrivals.size(); ++i)
            text << log.arrivals[i] << " " << log.starts[i] << " " << log.ends[i] << "; ";
        text << log.time_unit;
    });
    return fault == "no error" ? text.str() : fault;
}

/// A table whose one row has this moment three times.
std::string row_at(const std::string& moment) { return "a\ts\te\n" + moment + "\t" + moment + "\t" + moment + "\n"; }

TEST(Timestamps, AreReadInEveryUsualForm) {
    for (const char* moment : {"2026-03-16T13:05:00",
                               "2026-03-16 13:05",
                               "2026/3/16 13:05:00.000",
                               "2026-03-16T13:05:00Z",
                               "2026-03-16T13:05:00+05:30",
                               "2026-03-16 13:05:00 -0800",
                               "2026-03-16 13:05:00+01",
                               "2026-03-16 13:05:00 UTC",
                               "16.03.2026 13:05:00,0",
                               "6. 3. 2026 13:05",
                               "16/03/2026, 13:05",
                               "3/16/26 1:05 PM",
                               "3/16/2026 1:05:00\u202fp.m.",
                               "16-Mar-26 13:05",
                               "16 March 2026 13:05",
                               "Mon, 16 Mar 2026 13:05:00 GMT",
                               "Mar 16, 2026 at 1:05pm",
                               "16/Mar/2026:13:05:00 +0000",
                               "20260316T130500Z",
                               "20260316130500",
                               "13:05",
                               "1:05 PM",
                               "1773666300",
                               "1773666300000",
                               "46097.5451388889"})
        EXPECT_EQ(times_in(row_at(moment)), "47100 47100 47100; s") << moment;
    EXPECT_EQ(times_in(row_at("12:30"), "", "min"), "750 750 750; min");
    EXPECT_EQ(times_in(row_at("12:30"), "", "mm:ss"), "12.5 12.5 12.5; min");
    EXPECT_EQ(times_in(row_at("12:00:01.5 AM")), "1.5 1.5 1.5; s");
    for (const char* moment :
         {"2026-02-29 10:00", "2026-03-16 25:00", "13:05 PM", "12:30.5", "2026-03-16 13:05 CET", "1:5"})
        EXPECT_THAT(times_in(row_at(moment)), says("l.csv:2", moment));
}

TEST(Timestamps, CountAcrossMidnightsMonthsAndZones) {
    const std::string expected = "86340 86390 86460; 86500 86500 86520; s";
    for (const char* table :
         {"a,s,e\n2024-02-29 23:59:00,2024-02-29 23:59:50,2024-03-01 00:01:00\n2024-03-01 00:01:40,2024-03-01 "
          "00:01:40,2024-03-01 00:02\n",
          "a,s,e\n23:59:00,23:59:50,0:01:00\n0:01:40,0:01:40,0:02\n",
          "day;a;s;e\n31.12.2025;23:59:00;23:59:50;0:01:00\n1.1.2026;0:01:40;0:01:40;0:02\n",
          "a,s,e\n2025-12-31 23:59,23:59:50,0:01:00\n2026-01-01 0:01:40,0:01:40,0:02\n",
          "a,s,e\n2026-03-28T23:59+01,2026-03-28T22:59:50Z,2026-03-29T01:01+02\n2026-03-28T23:01:40Z,2026-03-28T23:01:"
          "40Z,2026-03-28T23:02Z\n",
          "Desk 4, March\n\nid,A (s),S,E\n1,86340,86390,86460\nid,A "
          "(s),S,E\n2,86500,86500,86520\nTotal,172840,172890,172980\n\nBy the desk\n",
          "\xef\xbb\xbfid;a;s;e\r\n;s;s;s\r\n1;86.340,0;86390;86460\r\n2;86500,0;86500;86520\r\n3;86600;;\r\n"})
        EXPECT_EQ(times_in(table), expected) << table;
}

TEST(Timestamps, AreRefusedWhereTheyCouldMeanTwoThings) {
    const std::string swappable = "a,s,e\n03/04/2026 0:00,03/04/2026 0:00,04/04/2026 0:00\n";
    EXPECT_THAT(times_in(swappable), says("l.csv:2", "03/04/2026", "swapped", "`ColumnOptions::dates`"));
    EXPECT_EQ(times_in(swappable, "dmy"), "0 0 86400; s");
    EXPECT_EQ(times_in(swappable, "mdy"), "0 0 2678400; s");
    EXPECT_THAT(times_in(swappable + "13/04/2026 0:00,13/04/2026 0:00,13/04/2026 0:00\n"),
                testing::StartsWith("0 0 86400; 864000"));
    EXPECT_THAT(times_in("a,s,e\n13/04/2026,13/04/2026,04/14/2026\n"), says("l.csv:2", "another order"));
    EXPECT_THAT(times_in("a,s,e\n2026-03-03,2026-03-03,03/04/2026\n"), says("swapped"));
    const std::string short_years = "a,s,e\n26-03-16 0:00,26-03-16 0:00,26-03-17 0:00\n";
    EXPECT_THAT(times_in(short_years), says("its year"));
    EXPECT_EQ(times_in(short_years, "ymd"), "0 0 86400; s");
    EXPECT_THAT(times_in("a,s,e\n2026-03-16 8:00Z,2026-03-16 8:00,2026-03-16 8:00\n"), says("time zone"));
    EXPECT_THAT(times_in("a,s,e\n1,2,3\n4,5,0.5\n"), says("l.csv:3", "'e' is before 's'"));
    EXPECT_THAT(times_in("a,s,e\n1,2,3\n4,soon,6\n7,8,9\n"), says("l.csv:3", "soon"));
    EXPECT_THAT(times_in("a,s,e\n1,2,3\n4,5,6,5\n"), says("l.csv:3", "split a number"));
    EXPECT_THAT(times_in("a (s),s (min),e\n1,2,3\n"), says("one unit"));
    EXPECT_THAT(times_in("Title\nid,a,begin,e\n1,1,2,3\n"), says("no column 's'"));
    std::string two_days = "a,s,e\n";
    for (int row = 0; row < 48; ++row) {
        const std::string time = std::to_string(9 + row % 24 / 3) + ":" + std::to_string(row % 3) + "0";
        two_days.append(time).append(",").append(time).append(",").append(time).append("\n");
    }
    EXPECT_THAT(times_in(two_days), says("l.csv:26", "column of dates"));
}

TEST(Timestamps, GiveALogOrAnErrorWhateverIsChanged) {
    const std::string table = "day,a,s,e\n16/03/26,8:00,8:01:02.5 AM,16 Mar 2026 9:00\n,9:00,,9:30\nTotal,,,\n";
    std::mt19937 random(1);
    int logs = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        std::string changed = table;
        for (int edit = 0; edit <= trial % 3; ++edit)
            changed[random() % changed.size()] = table[random() % table.size()];
        logs += times_in(changed).ends_with("; s") ? 1 : 0;
        std::ignore = refusal([&] { std::ignore = read_durations(changed, "l.csv", {.column = "a"}); });
    }
    EXPECT_GT(logs, 100);
    EXPECT_LT(logs, 2900);
}

TEST(Durations, KeepTheirUnitAndComeFromMomentsToo) {
    const ObservedDurations mixed = read_durations("talk (min)\n2\n90 s\n", "d.csv");
    EXPECT_EQ(mixed.time_unit, "min");
    EXPECT_THAT(mixed.values, ElementsAre(2, 1.5));
    EXPECT_THAT(read_durations("came\n2026-03-16 08:01\n2026-03-16 08:00\n2026-03-16 08:03\n", "d.csv").values,
                ElementsAre(60, 120));
    EXPECT_THAT(read_durations("arrival\n1\n3\n4\n8\n9\n25\n", "d.csv").values, ElementsAre(2, 1, 4, 1));
    EXPECT_THAT(read_durations("x,y\n1,5\n2,\n3,4\n4,\n", "d.csv", {.column = "y"}).values, ElementsAre(5, 4));
    EXPECT_THAT(read_durations("time\n1\n2\n4\n8\n9\n", "d.csv").values, ElementsAre(1, 2, 4, 8, 9));
    EXPECT_THAT(refusal([] { std::ignore = read_durations("x,y\n1,2.5\n", "d.csv"); }),
                says("`ColumnOptions::column`"));
}

class TraceOfMoments : public testing::Test {
protected:
    [[nodiscard]] std::vector<double> firings(const std::string& table, const std::string& more = "") const {
        shell.write("d.csv", table);
        shell.write("n.pn", "time_unit s\nt: -> delay trace(file=\"d.csv\"" + more + ")\n");
        return firing_times(load_net(shell.folder() / "n.pn"), 1e5)["t"];
    }

    Shell shell;
};

TEST_F(TraceOfMoments, FiresAtThem) {
    const std::string stamps = "id,came\n1,2026-03-16T08:00:10\n2,2026-03-16T08:00:10\n3,2026-03-16T08:02:15\n";
    EXPECT_THAT(firings(stamps, R"(, column="came")"), ElementsAre(0, 0, 125));
    EXPECT_THAT(firings(stamps, R"(, column="came", origin="midnight")"), ElementsAre(28810, 28810, 28935));
    EXPECT_THAT(firings("23:59:00\n23:59:30\n23:59:40\n0:00:30\n", R"(, as="moments")"), ElementsAre(0, 30, 40, 90));
    EXPECT_THAT(firings("8:00:00\n8:00:30\n8:02:00\n"), ElementsAre(0, 30, 120));
    EXPECT_THAT(firings("Arrival time (min)\n0,5\n1,25\n3\n"), ElementsAre(30, 75, 180));
    EXPECT_THAT(firings("t\n1\n3\n6\n10\n"), ElementsAre(1, 3, 6, 10));
    EXPECT_THAT(firings("timestamp\n1773666300\n1773666301\n1773666307\n"), ElementsAre(0, 1, 7));
}

TEST_F(TraceOfMoments, NeverTakesThemForGaps) {
    const std::string rising = "x\n1\n3\n6\n10\n15\n";
    EXPECT_THAT(refusal([&] { std::ignore = firings(rising); }), says("d.csv", R"(as="moments")", R"(as="gaps")"));
    EXPECT_THAT(firings(rising, R"(, as="moments")"), ElementsAre(1, 3, 6, 10, 15));
    EXPECT_THAT(firings(rising, R"(, as="gaps")"), ElementsAre(1, 4, 10, 20, 35));
    EXPECT_THAT(firings("inter-arrival time\n1\n3\n6\n10\n15\n"), ElementsAre(1, 4, 10, 20, 35));
    EXPECT_THAT(firings("arrival\n5\n3\n6\n2\n"), ElementsAre(5, 8, 14, 16));
    EXPECT_THAT(firings("x\n2\n2\n2\n2\n2\n2\n"), ElementsAre(2, 4, 6, 8, 10, 12));
}

}  // namespace
}  // namespace pnsim::test
