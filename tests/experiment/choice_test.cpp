// The best point of a sweep, against Erlang's formula.
#include "pnsim/experiment/sweep.hpp"
#include "pnsim/report/report.hpp"
#include "pnsim/report/stored.hpp"
#include "support/queue_net.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// Wages against waiting, in M/M/c with a mean service of 1.
constexpr const char* cost_measure = "c + 3 * mean(#q)";

int cheapest_servers(double load, int least = 1) {
    const auto cost = [&](int c) { return c <= load ? HUGE_VAL : c + 3 * erlang_c(c, load) * load / (c - load); };
    int best = least;
    for (int c = least; c < 20; ++c) best = cost(c) < cost(best) ? c : best;
    return best;
}

std::string choice_of(const SweepResults& found) {
    return found.chosen ? found.label(found.points.at(*found.chosen)) : "none";
}

std::vector<std::string> points_that_are(const SweepResults& found, Standing standing) {
    std::vector<std::string> labels;
    for (const SweepPoint& point : found.points) {
        if (point.standing == standing) labels.push_back(found.label(point));
    }
    return labels;
}

SweepOptions staffing(const std::string& load = "3.5") {
    return {.factors = {factor_of("lambda", load), factor_of("c", "2..10")}, .minimize = cost_measure};
}

TEST(Choice, FindsTheCheapestAndSpendsItsRunsOnTheClosePoints) {
    const SweepResults found = sweep(queue_net(), staffing());
    EXPECT_EQ(choice_of(found), "lambda=3.5, c=" + std::to_string(cheapest_servers(3.5)));
    EXPECT_THAT(points_that_are(found, Standing::infeasible),
                testing::ElementsAre("lambda=3.5, c=2", "lambda=3.5, c=3"));
    EXPECT_EQ(points_that_are(found, Standing::worse).size(), 6U);
    EXPECT_LE(found.points.at(found.chosen.value()).results.precision, 0.01);
    EXPECT_GT(found.points.at(2).results.precision, 0.05);
    EXPECT_GT(found.points.back().results.precision, 0.05);
    EXPECT_THAT(found.notes, testing::IsEmpty());
}

TEST(Choice, NeverDropsTheTrueBest) {
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
        const double load = 2 + 0.27 * static_cast<double>(seed);
        SweepOptions options = staffing(std::to_string(load));
        options.run = {.precision = 0.03, .seed = seed};
        const SweepResults found = sweep(queue_net(), options);
        EXPECT_THAT(found.points.at(static_cast<std::size_t>(cheapest_servers(load) - 2)).standing,
                    testing::AnyOf(Standing::best, Standing::tied))
            << load;
    }
}

TEST(Choice, GivesUpAQueueAtFullLoadEarly) {
    for (SweepOptions options :
         {SweepOptions{.minimize = cost_measure}, SweepOptions{.minimize = "c", .subject_to = {"wait(q) < 1"}}}) {
        options.factors = {factor_of("lambda", "1"), factor_of("c", "1..3")};
        options.run.budget = 40'000'000;
        const SweepResults found = sweep(queue_net(), options);
        EXPECT_EQ(choice_of(found), "lambda=1, c=2");
        EXPECT_EQ(found.points.front().standing, Standing::unknown);
        EXPECT_LT(found.points.front().results.firings, 10'000'000U);
        EXPECT_THAT(found.notes, testing::ElementsAre(says("c=1", "no interval")));
    }
}

TEST(Choice, KeepsToItsGoals) {
    for (const bool exact : {true, false}) {
        SweepOptions options{
            .factors = {factor_of("lambda", "2.5"), factor_of("c", "2..9")}, .exact = exact, .maximize = "-c"};
        options.subject_to = {"mean(#idle == 0) < " + std::to_string(erlang_c(5, 2.5) * 1.02)};
        EXPECT_EQ(choice_of(sweep(queue_net(), options)), "lambda=2.5, c=5");
        options.subject_to.emplace_back("wait(jobs) < 0.5");
        const SweepResults none = sweep(queue_net(), options);
        EXPECT_EQ(choice_of(none), "none");
        EXPECT_THAT(as_table(none), says("No point surely meets"));
    }
}

TEST(Choice, NamesThePointsThatItCannotTellFromTheBest) {
    const SweepResults twins = sweep(queue_net(), {.factors = {factor_of("c", "1,2"), factor_of("a", "0,1")},
                                                   .run = {.precision = 0.05},
                                                   .minimize = "wait(jobs)"});
    EXPECT_EQ(choice_of(twins), "c=2, a=0");
    EXPECT_THAT(as_table(twins), says("(c=2, a=1) may be as good"));
    EXPECT_THAT(as_json(twins), says(R"("tied":[{"c":2,"a":1}])"));
    // The cheaper point lies exactly on the bound.
    const SweepResults open = sweep(queue_net(), {.factors = {factor_of("c", "1..3")},
                                                  .run = {.budget = 1'000'000},
                                                  .minimize = "c",
                                                  .subject_to = {"wait(jobs) < 2"}});
    EXPECT_EQ(choice_of(open), "c=2");
    EXPECT_THAT(points_that_are(open, Standing::tied), testing::ElementsAre("c=1"));
    EXPECT_THAT(open.notes, testing::Contains(says("c=1", "undecided")));
}

TEST(Choice, IsMadeForEachRowOfAPlan) {
    const SweepResults found =
        sweep(queue_net(), {.factors = {factor_of("c", "1..8")},
                            .exact = true,
                            .plan = {.factors = {"lambda"}, .rows = {{{"0.9"}}, {{"9"}}, {{"3.5"}}}},
                            .minimize = cost_measure,
                            .where = {"c != 2"}});
    EXPECT_EQ(chosen_as_csv(found), "lambda,c\n0.9," + std::to_string(cheapest_servers(0.9, 3)) + "\n9,\n3.5," +
                                        std::to_string(cheapest_servers(3.5)) + "\n");
}

TEST(Choice, IsTheSameOnAnyThreadsAndAfterAnInterruption) {
    SweepOptions options = staffing();
    options.run = {.precision = 0.03, .threads = 3};
    const std::string whole = as_json(sweep(queue_net(), options));
    std::stop_source stop;
    std::string stored = stored_header();
    int finished = 0;
    options.run = {.precision = 0.03, .threads = 1, .stop = stop.get_token()};
    options.finished = [&](const std::vector<std::string>& factors, const SweepPoint& point) {
        if (++finished <= 5) stored += as_stored_line(factors, point);
        if (finished == 5) stop.request_stop();
    };
    const SweepResults cut = sweep(queue_net(), options);
    EXPECT_TRUE(cut.partial);
    EXPECT_EQ(choice_of(cut), "none");
    options.run.stop = {};
    options.earlier = read_stored(stored, {}).points;
    EXPECT_EQ(as_json(sweep(queue_net(), options)), whole);
}

TEST(Conditions, LeavePointsOutBeforeTheirNetsAreBuilt) {
    const Net line = read_net(
        "param n = 1, m = 0\nplace q[0] = 1, q[n - m]\nfor i in 1..n - m: t[i]: q[i - 1] -> q[i] delay 2", "f.pn");
    const SweepResults found =
        sweep(line, {.factors = {factor_of("n", "1..3"), factor_of("m", "0..3")}, .where = {"m < n", "n + m != 3"}});
    EXPECT_EQ(found.points.size(), 4U);
    EXPECT_EQ(found.invalid_points(), 0U);
    EXPECT_EQ(
        sweep(queue_net(), {.factors = {factor_of("idle.tokens", "1..4")}, .exact = true, .where = {"idle.tokens > 2"}})
            .points.size(),
        2U);
}

TEST(Choice, SaysWhatIsWrongWithItsOptions) {
    const auto fault = [](SweepOptions options) {
        options.factors = {factor_of("c", "1,2")};
        return refusal([&] { std::ignore = sweep(queue_net(), options); });
    };
    EXPECT_THAT(fault({.minimize = "cots"}), says("`SweepOptions::minimize`", "no measure"));
    EXPECT_THAT(fault({.minimize = "c", .maximize = "c"}), says("Give one"));
    EXPECT_THAT(fault({.subject_to = {"c < 2"}}), says("nothing to minimise"));
    EXPECT_THAT(fault({.goals = {"c < 2"}, .minimize = "c"}), says("`SweepOptions::subject_to`"));
    EXPECT_THAT(fault({.where = {"c > 2"}}), says("no point"));
    EXPECT_THAT(fault({.where = {"wait(q) < 2"}}), says("`SweepOptions::subject_to`"));
}

}  // namespace
}  // namespace pnsim::test
