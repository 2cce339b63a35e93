#include "pnsim/experiment/sweep.hpp"

#include "pnsim/experiment/ranks.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/report/report.hpp"
#include "support/queue_net.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

TEST(Factor, IsARangeOrAList) {
    EXPECT_THAT(factor_of("x", "0.1..0.4:0.1").values, ElementsAre("0.1", "0.2", "0.3", "0.4"));
    EXPECT_THAT(factor_of("x", "-0.3..0.1:0.1").values, ElementsAre("-0.3", "-0.2", "-0.1", "0", "0.1"));
    EXPECT_THAT(factor_of("x", "3..1, 7").values, ElementsAre("3", "2", "1", "7"));
    EXPECT_THAT(factor_of("x", "1,uniform(min=0, max=2)").values, ElementsAre("1", "uniform(min=0, max=2)"));
    for (const char* bad : {"", "1,,2", "0.1..0.9", "1..x", "1...3", "1..2:0", "1..1e9"}) {
        EXPECT_THAT(refusal([&] { (void)factor_of("x", bad); }), says("`SweepOptions::factors`")) << bad;
    }
}

TEST(Sweep, MarksAnUnstablePointAndGoesOn) {
    const SweepResults found = sweep(queue_net(), {.factors = {factor_of("lambda", "0.2,1.5,0.5")}});
    ASSERT_EQ(found.points.size(), 3U);
    EXPECT_TRUE(estimates(found.points[0].results.flow("jobs").sojourn.mean, 1.25));
    EXPECT_EQ(found.points[1].results.outcome, Outcome::unstable);
    EXPECT_TRUE(estimates(found.points[2].results.flow("jobs").sojourn.mean, 2));
    EXPECT_THAT(as_csv(found), says("lambda,outcome,jobs λ,", "\n1.5,unstable,"));
}

TEST(Sweep, GivesTheSameOnAnyNumberOfThreads) {
    const auto on = [](unsigned threads) {
        return as_csv(sweep(queue_net(), {{factor_of("lambda", "0.1..0.5:0.1"), factor_of("c", "1,2")},
                                          {.precision = 0.05, .threads = threads}}));
    };
    EXPECT_EQ(on(2), on(1));
    EXPECT_EQ(on(3), on(1));
}

TEST(Sweep, ExpandsLoopsAnewForEachPoint) {
    const Net line =
        read_net("param n = 1\nplace q[0] = 1, q[n]\nfor i in 1..n: t[i]: q[i - 1] -> q[i] delay 2", "f.pn");
    EXPECT_EQ(sweep(line, {.factors = {factor_of("n", "2,5")}}).points.at(1).results.end_time.value().value, 10);
}

TEST(Sweep, FindsTheFewestServers) {
    const auto first = [](double bound, const RunOptions& run = {}) {
        return sweep(queue_net(), {.factors = {factor_of("lambda", "2.5"), factor_of("c", "2..9")},
                                   .run = run,
                                   .goals = {"mean(#idle == 0) < " + std::to_string(100 * bound) + "%"}});
    };
    const double four = erlang_c(4, 2.5);
    const SweepResults just_met = first(four * 1.005);
    EXPECT_EQ(just_met.label(just_met.points.at(just_met.chosen.value())), "lambda=2.5, c=4");
    EXPECT_EQ(first(four * 0.995).chosen, 3U);
    const SweepResults too_close = first(four, {.budget = 2'000'000});
    EXPECT_EQ(too_close.points.at(2).goal, GoalVerdict::undecided);
    EXPECT_THAT(too_close.notes, testing::Contains(says("c=4", "undecided")));
}

TEST(Sweep, SearchesEachRowOfAPlan) {
    const SweepPlan plan{.factors = {"hour", "lambda"},
                         .labels = {"hour"},
                         .rows = {{{"8:00", "0.15"}}, {{"9:00", "2.5"}}, {{"10:00", "3.5"}}}};
    const SweepResults found =
        sweep(queue_net(),
              {.factors = {factor_of("c", "1..5")}, .exact = true, .goals = {"mean(#idle == 0) < 0.2"}, .plan = plan});
    ASSERT_GT(erlang_c(4, 2.5), 0.2);
    ASSERT_LT(erlang_c(5, 2.5), 0.2);
    ASSERT_GT(erlang_c(5, 3.5), 0.2);
    EXPECT_EQ(chosen_as_csv(found), "hour,lambda,c\n8:00,0.15,1\n9:00,2.5,5\n10:00,3.5,\n");
    EXPECT_EQ(found.points.size(), 11U);
    EXPECT_THAT(as_table(found), says("2 of 3 rows"));
}

TEST(Sweep, SpendsLittleOnAHopelessPoint) {
    const SweepResults found =
        sweep(queue_net(), {.factors = {factor_of("lambda", "0.1")}, .goals = {"mean(#q > 5) >= 0.5"}});
    EXPECT_EQ(found.points.at(0).goal, GoalVerdict::missed);
    EXPECT_EQ(found.points[0].results.outcome, Outcome::steady);
    EXPECT_LT(found.points[0].results.firings, 10'000'000U);
}

TEST(Sweep, GivesEachPointTheFiguresAndProvenanceOfASingleRun) {
    const RunOptions options{.precision = 0.05, .seed = 7};
    Net net = queue_net();
    Results point = sweep(net, {{factor_of("lambda", "0.3,0.6")}, options}).points.at(1).results;
    set(net, "lambda", "0.6");
    Results alone = run(net, options);
    point.machine_seconds = alone.machine_seconds;
    EXPECT_EQ(as_json(point), as_json(alone));
    EXPECT_EQ(alone.provenance.options, "--precision 0.05 --confidence 0.95 --seed 7");
    EXPECT_EQ(alone.provenance.version, version());
}

TEST(Sweep, RecoversTheCoefficientsOfAKnownSurface) {
    const auto fit = [](const std::string& surface) {
        return sweep(queue_net(), {.factors = {factor_of("a", "-1,0.5,1"), factor_of("b", "-1,-0.8,0,1")},
                                   .exact = true,
                                   .fit = "mean(#busy) * 2 * (" + surface + ")"})
            .fit.value();
    };
    const Fit plane = fit("3 + 2 * a - b + 0.5 * a * b");
    std::map<std::string, double> wanted{{"1", 3}, {"a", 2}, {"b", -1}, {"a*b", 0.5}};
    ASSERT_EQ(plane.coefficients.size(), wanted.size());
    for (const auto& [term, value] : plane.coefficients) EXPECT_NEAR(value.value, wanted.at(term), 1e-7) << term;
    EXPECT_EQ(plane.adequate, true);
    EXPECT_EQ(fit("a * a").adequate, false);
}

/// The only rank that works, on a machine with so many.
class Crowded final : public Ranks {
public:
    explicit Crowded(unsigned neighbours) : neighbours_(neighbours) {}

    [[nodiscard]] unsigned rank() const override { return 0; }
    [[nodiscard]] unsigned size() const override { return 1; }
    [[nodiscard]] unsigned cores() const override { return 1; }
    [[nodiscard]] unsigned neighbours() const override { return neighbours_; }
    std::vector<std::string> exchange(std::string_view own) override { return {std::string(own)}; }
    void give_up(std::string_view /*message*/) override {}
    std::string ask(std::string_view /*question*/) override { return {}; }
    bool answer(const std::function<std::string(std::string_view)>& /*reply*/) override { return false; }

private:
    unsigned neighbours_;
};

TEST(Sweep, GivesARankOnlyItsShareOfTheMemory) {
    for (const unsigned neighbours : {1U, 4'000'000'000U}) {
        Crowded ranks(neighbours);
        const SweepResults found =
            sweep(queue_net(), {.factors = {factor_of("q.capacity", "1000")}, .run = {.ranks = &ranks}, .exact = true});
        EXPECT_EQ(found.partial, neighbours > 1);
    }
}

TEST(Sweep, NamesThePointAndTheCauseOfAFault) {
    const auto fault = [](const SweepOptions& options) { return refusal([&] { (void)sweep(queue_net(), options); }); };
    EXPECT_THAT(fault({.factors = {factor_of("lambda", "-1,-2")}}), says("with lambda=-1", "f.pn:3"));
    EXPECT_THAT(fault({.factors = {factor_of("lamda", "1")}}), says("`SweepOptions::factors`", "'lambda'"));
    EXPECT_THAT(fault({.factors = {factor_of("a", "1..200"), factor_of("b", "1..200")}}), says("10000 points"));
    EXPECT_THAT(fault({.factors = {factor_of("c", "1")}, .goals = {"wait(q) = 1"}}), says("one comparison"));
}

}  // namespace
}  // namespace pnsim::test
