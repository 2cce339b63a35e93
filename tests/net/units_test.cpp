// Times and rates on their way through parameters and modules. The net counts in hours, and its module in minutes.
#include "pnsim/formats/load.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::DoubleNear;

Net with_desk(const std::string& rest) {
    return read_net(R"(time_unit h
        module desk
          time_unit min
          param mean = 1, pace = 1, staff = 1, limit = 1
          place job = staff
          timed: job ->  delay mean, servers staff
          place other = 1
          paced: other ->  delay 1 / pace
        end
        module office
          time_unit s
          param takes = 1
          use d = desk(mean=takes)
        end
        )" + rest,
                    "f.pn");
}

double minutes_until(const std::string& transition, const Net& net) {
    return 60 * firing_times(net).at(transition).at(0);
}

TEST(Units, StayWithATimeOnItsWayIntoAModule) {
    for (const char* model :
         {"use d = desk(mean=6 min)", "use d = desk(mean=6)", "use d = desk\nset d.mean = 0.1 h",
          "param t = 6 min\nuse d = desk(mean=t)", "param t = u / 2, u = 720 s\nuse d = desk(mean=t)",
          "param r = 10 / 1 h\nuse d = desk(mean=1 / r)", "param n = 6\nuse d = desk(mean=n * 1 min)",
          "param n = 3, t = 2 min\nuse d = desk(mean=n * t)",
          "for i in 1..2: param t[i] = i * 3 min\nuse d = desk(mean=t[2])",
          "param t = schedule(times=[0, 1 h], values=[6 min, 1 min])\nuse d = desk(mean=t)"}) {
        EXPECT_THAT(minutes_until("d.timed", with_desk(model)), DoubleNear(6, 1e-9)) << model;
    }
    EXPECT_THAT(minutes_until("d.paced", with_desk("param r = 10 / 1 h\nuse d = desk(pace=r)")), DoubleNear(6, 1e-9));
    EXPECT_THAT(minutes_until("o.d.timed", with_desk("param t = 6 min\nuse o = office(takes=t)")), DoubleNear(6, 1e-9));
}

TEST(Units, StayWithAValueThatIsSet) {
    for (const auto& [name, value] : {std::pair("d.mean", "6 min"),
                                      {"d.mean", "6"},
                                      {"d.mean", "3 * t"},
                                      {"t", "360 s"},
                                      {"t", "0.1"},
                                      {"d.timed.delay", "6 min"}}) {
        Net net = with_desk("param t = 2 min\nuse d = desk(mean=t)");
        set(net, name, value);
        EXPECT_THAT(minutes_until("d.timed", net), DoubleNear(6, 1e-9)) << name << '=' << value;
    }
}

TEST(Units, StayWithAValueThatIsSetInAConvertedFile) {
    const Net flat = flatten(with_desk("param t = 2 min, n = 3\nuse d = desk(mean=t)"));
    for (const char* file : {"f.pn", "f.pnml", "f.csv", "f.tsv"}) {
        Net net = read_net(write_net(flat, format_of(file)).text, file);
        EXPECT_THAT(minutes_until("d.timed", net), DoubleNear(2, 1e-9)) << file;
        for (const char* value : {"6 min", "6", "0.1 h", "schedule(times=[0, 1 min], values=[360 s, 1 h])"}) {
            set(net, "d.mean", value);
            EXPECT_THAT(minutes_until("d.timed", net), DoubleNear(6, 1e-9)) << file << ": " << value;
        }
        set(net, "d.pace", "10 / 1 h");
        EXPECT_THAT(minutes_until("d.paced", net), DoubleNear(6, 1e-9)) << file;
        EXPECT_THAT(refusal([&] { set(net, "d.mean", "3 * t"); }), says("may not be in min")) << file;
        set(net, "d.staff", "n");
        EXPECT_EQ(firing_times(net).at("d.timed").size(), 3U) << file;
    }
}

TEST(Units, StayWithATimeOnItsWayOutOfAModule) {
    const Net net = with_desk("use d = desk(mean=6)\nplace p = 1\nt: p ->  delay d.mean");
    EXPECT_THAT(minutes_until("t", net), DoubleNear(6, 1e-9));
}

TEST(Units, LeaveACountAlone) {
    for (const char* staff : {"n", "rate * t", "t / 2 min"}) {
        const Net net = with_desk(std::string("param n = 3, rate = 30, t = 6 min\nuse d = desk(staff=") + staff + ")");
        EXPECT_EQ(firing_times(net).at("d.timed").size(), 3U) << staff;
    }
}

TEST(Units, AreAskedForWhereTheyAreUnclear) {
    EXPECT_THAT(refusal(with_desk("param t = 0.1\nuse d = desk(mean=t)")), says("'t' has no unit", "h or in min"));
    EXPECT_THAT(refusal(with_desk("param t = 6 min\nuse d = desk(pace=t)")), says("is a time", "as a rate"));
    EXPECT_THAT(refusal(with_desk("param t = 6 min, x = 2\nuse d = desk(limit=x * t)")), says("unclear"));
    EXPECT_FALSE(firing_times(with_desk("param t = inf\nuse d = desk(mean=t)")).contains("d.timed"));
}

}  // namespace
}  // namespace pnsim::test
