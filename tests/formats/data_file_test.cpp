#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

class DataFiles : public testing::Test {
protected:
    /// The delay as it stands in the net once the file d.csv is read, or else the refusal.
    [[nodiscard]] std::string delay(const std::string& table, const std::string& call, const std::string& unit) const {
        shell.write("d.csv", table);
        shell.write("n.pn",
                    (unit.empty() ? "" : "time_unit " + unit) + "\nplace p = 1\nt: p -> p delay " + call + "\n");
        try {
            return load_net(shell.folder() / "n.pn").transitions.at(0).delay.value().text();
        } catch (const Error& error) {
            return error.what();
        }
    }
    [[nodiscard]] std::string column(const std::string& table, const std::string& unit = "") const {
        return delay(table, R"(trace(file="d.csv", column="gap"))", unit);
    }
    [[nodiscard]] std::string only_column(const std::string& table, const std::string& unit = "") const {
        return delay(table, R"(trace(file="d.csv"))", unit);
    }
    [[nodiscard]] std::string schedule(const std::string& table, const std::string& unit = "h") const {
        return delay(table, R"(schedule(file="d.csv"))", unit);
    }

    Shell shell;
};

TEST_F(DataFiles, ReadNumbersAsEachCountryWritesThem) {
    const std::string expected = "trace(values=[12.5, 1300.25, 2000])";
    for (const char* table :
         {"id,gap\n1,12.5\n2,\"1,300.25\"\n3,\"2,000\"\n", "id;gap\n1;12,5\n2;1 300,25\n3;2\u00a0000\n",
          "id;gap\n1;12,5\n2;1.300,25\n3;2.000\n", "id\tgap\n1\t12.5\n2\t1'300.25\n3\t2\u202f000\n",
          "gap\n12,5\n1300,25\n2000\n", "Calls, March\n\ngap\n12.5\n1,300.25\n2,000\n",
          "Report,2024\n\n,id,gap\n,1,12.5\n,2,1300.25\n,id,gap\n,3,2000\n\nMade by the exchange\n"})
        EXPECT_EQ(column(table), expected) << table;
    EXPECT_EQ(only_column("1,5\n2,25\n"), "trace(values=[1.5, 2.25])");
    EXPECT_EQ(column("id,gap\n1,1.125\n2,3\n"), "trace(values=[1.125, 3])");
}

TEST_F(DataFiles, RefuseNumbersThatCouldBeTwo) {
    EXPECT_THAT(column("id;gap\n1;950\n2;1,300\n"), says("d.csv:3", "thousands"));
    EXPECT_THAT(column("id;gap\n1;950\n2;1.300\n"), says("d.csv:3", "thousands"));
    EXPECT_THAT(column("id,gap\n1,950\n2,1,300.25\n"), says("d.csv:3", "split a number"));
    EXPECT_THAT(only_column("1 300\n2 450\n"), says("d.csv:1", "thousands or columns"));
    for (const std::string cell : {"n/a", "#DIV/0!", ">300", "about 12", "-", "１２"})
        EXPECT_THAT(only_column("gap\n" + cell + "\n2\n"), says("d.csv:2", cell));
    EXPECT_THAT(refusal([] { std::ignore = read_net("pre;t\np;1\nplace;tokens\np;1.000\n", "f.csv"); }),
                says("f.csv:4", "thousands"));
}

TEST_F(DataFiles, LeaveOutSummaries) {
    for (const char* table : {"id,gap\n1,2\n2,4\n3,9\nTotal,15\n", "id,gap\n1,2\n2,4\n3,9\n,15\n",
                              "id,gap\n1,2\n2,4\n3,9\n\nAverage:,5\nMax,9\n", "id,gap\n1,2\n2,4\n3,9\nYhteensä,15\n",
                              "id,gap\nSum,15\n1,2\n2,4\n3,9\n", "who,gap\nAnn,2\nBo,4\nMay total,6\nCy,9\nИТОГО,15\n",
                              "gap,note\n2,\n4,\n9,\n15,total\n", "gap\n2\n4\n9\n\n15\n",
                              "who,gap\nAnn,2\nBo,4\nCy,9\n,15\n", "gap,id\n2,1\n4,2\n9,3\n15,\n"})
        EXPECT_EQ(column(table), "trace(values=[2, 4, 9])") << table;
    EXPECT_THAT(column("who,gap\nAnn,2\nBo,4\nCy,9\nAll calls,15\n"), says("d.csv:5", "sum"));
    EXPECT_THAT(column("who,gap\nAnn,2\nBo,4\nTotal,7\n"), says("d.csv:4", "total"));
    EXPECT_THAT(column("gap\n12.5\n1300.25\n1312.75\n"), says("d.csv:4", "sum"));
}

TEST_F(DataFiles, KeepObservationsThatOnlyResembleSummaries) {
    for (const char* table : {"gap\n1\n2\n3\n", "id,gap\n1,1\n2,2\n3,3\n", "who,gap\nAnn,1\nMax,2\nBo,3\n",
                              "size,gap\naverage,1\nlow,2\naverage,3\n", "id,gap,note\n1,1,\n2,2,max\n3,3,\n"})
        EXPECT_EQ(column(table), "trace(values=[1, 2, 3])") << table;
}

TEST_F(DataFiles, ConvertFromTheUnitThatTheyName) {
    for (const char* table : {"id,gap\n,min\n1,2\n", "id,gap\n#,[min]\n1,2\n", "gap (minutes)\n2\n", "gap_min\n2\n",
                              "gapMinutes\n2\n", "gap,unit\n2,min\n", "gap, min\n2,0\n", "id;gap, мин\n1;2\n",
                              "Times in minutes\ngap\n2\n", "gap\n2 min\n", "gap (mm:ss)\n2:00\n", "gap\n0:02:00\n"})
        EXPECT_EQ(column(table, "s"), "trace(values=[120 s])") << table;
    EXPECT_EQ(only_column("gap / min\n2\n", "s"), "trace(values=[120 s])");
    EXPECT_EQ(only_column("minutes\n2\n", "min"), "trace(values=[2])");
    EXPECT_EQ(only_column("minutes\n2\n"), "trace(values=[2])");
    EXPECT_EQ(only_column("d\n2\n", "s"), "trace(values=[2])");
    EXPECT_EQ(delay("hours\n2\n", R"(trace(file="d.csv", unit="none"))", "s"), "trace(values=[2])");
    EXPECT_EQ(delay("3:30\n", R"(trace(file="d.csv", unit="mm:ss"))", "s"), "trace(values=[210 s])");
    EXPECT_THAT(only_column("gap\n3:30\n", "s"), says("d.csv:2", "minutes and seconds"));
    EXPECT_THAT(only_column("months\n3\n", "d"), says("months", "cannot convert"));
    EXPECT_THAT(schedule("time,calls per hour\n0,3\n", "min"), says("per hour", "none"));
}

TEST_F(DataFiles, FollowAUnitThatTheNetGetsLaterOrInherits) {
    std::filesystem::create_directory(shell.folder() / "sub");
    shell.write("sub/d.csv", "minutes\n2\n");
    shell.write("sub/m.pn", "place p = 1\nt: p -> p delay trace(file=\"d.csv\")\n");
    shell.write("outer.pn", "use m = \"sub/m.pn\"()\ntime_unit s\n");
    EXPECT_THAT(firing_times(flatten(load_net(shell.folder() / "outer.pn")))["m.t"], testing::ElementsAre(120));
    Net net = load_net(shell.folder() / "sub/m.pn", {.time_unit_may_change = true});
    set(net, "time_unit", "s");
    EXPECT_THAT(firing_times(net)["t"], testing::ElementsAre(120));
    shell.write("e.csv", "hours\n1\n");
    shell.write("two.pn", "use m = \"sub/m.pn\"()\nu: -> delay trace(file=\"e.csv\")\n");
    EXPECT_THAT(shell.run("pnsim info two.pn").err, says("minutes", "hours", "time_unit"));
}

TEST_F(DataFiles, FindTheTimesOfASchedule) {
    for (const char* table : {"time,calls\n0:00,2\n12:00,4\n", "calls,time\n2,0:00\n4,12:00\n", "2,0:00\n4,12:00\n",
                              "calls,from\n,min\n2,0\n4,720\n", "minute,calls\n0,2\n720,4\nTotal,6\n"})
        EXPECT_EQ(schedule(table), "schedule(times=[0 s, 43200 s], values=[2, 4])") << table;
    EXPECT_EQ(schedule("calls,time\n2,0\n4,12\n"), "schedule(times=[0, 12], values=[2, 4])");
    EXPECT_EQ(schedule("from,time\n0,2\n12,4\n"), "schedule(times=[0, 12], values=[2, 4])");
}

TEST_F(DataFiles, ABareMatrixMayBeginWithItsSize) {
    const auto size_of = [&](const std::string& matrix, const std::string& marking = "") {
        shell.write("c", matrix);
        shell.write("m", marking);
        const Net net =
            load_matrices({.incidence = shell.folder() / "c", .marking = marking.empty() ? "" : shell.folder() / "m"});
        return std::pair(static_cast<int>(net.places.size()), static_cast<int>(net.transitions.size()));
    };
    EXPECT_EQ(size_of("2\n3\n-1 1 0\n1 -1 0\n"), std::pair(2, 3));
    EXPECT_EQ(size_of("2 3\n-1 1 0\n1 -1 0\n", "2\n1 0\n"), std::pair(2, 3));
    EXPECT_EQ(size_of("2 2\n-1 1\n1 -1\n", "1 0"), std::pair(2, 2));
    EXPECT_EQ(size_of("2 2\n-1 1\n1 -1\n", "1 0 0"), std::pair(3, 2));
    EXPECT_THAT(refusal([&] { size_of("2 2\n-1 1\n1 -1\n"); }), says("c:1", "size"));
}

}  // namespace
}  // namespace pnsim::test
