// What control variates do for `run`: the same answers as theory gives, far sooner, and consistent with each other.
#include <barrier>
#include <cmath>
#include <future>
#include <numeric>

#include "pnsim/experiment/ranks.hpp"
#include "pnsim/experiment/sweep.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/report/report.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

Net queue_with(const std::string& arrival, const std::string& service, const std::string& more = "") {
    return read_net(more + "\narrive: -> q" + arrival + "\nserve: q -> delay " + service + "\nflow jobs = q", "q.pn");
}

double pollaczek_khinchine(double load, double mean_square) {
    return load + load * load * mean_square / 2 / (1 - load);
}

/// The number of firings times the squared relative half-width of L. It does not depend on the length of a long run.
double work_for_precision(const Results& results) {
    const Estimate& population = results.flow("jobs").population;
    return static_cast<double>(results.firings) * std::pow(population.half_width.value() / population.value, 2);
}

TEST(ControlVariates, ServeEachKindOfDraw) {
    const std::string poisson = " delay exponential(rate=0.7)";
    const std::string rework = R"(arrive: -> q delay exponential(rate=0.35)
        serve: q -> check delay exponential(mean=1)
        again: check -> q
        leave: check ->
        flow jobs = q, check)";
    const std::vector<std::pair<Net, double>> cases{
        {queue_with(poisson, "lognormal(mean=1, sd=0.8)"), pollaczek_khinchine(0.7, 1.64)},
        {queue_with(poisson, "0.2 + gamma(mean=0.8, sd=1), firing hold"), pollaczek_khinchine(0.7, 2)},
        {queue_with(poisson, "exponential(mean=4), servers 4"), 2.8 + erlang_c(4, 2.8) * 0.7 / 0.3},
        {queue_with(poisson, "exponential(rate=min(#q, 4) / 4)"), 2.8 + erlang_c(4, 2.8) * 0.7 / 0.3},
        {queue_with(" * geometric(mean=2) delay exponential(rate=0.3)", "exponential(mean=1)"), 2 * 0.6 / 0.4},
        {queue_with(poisson + ", assign work = exponential(mean=1)", "work", "attribute work"), 0.7 / 0.3},
        {queue_with(poisson + ", assign class = discrete(values=[1, 2], weights=[1, 1])",
                    "erlang(k=2, mean=class / 1.5)", "class short, long"),
         pollaczek_khinchine(0.7, 1.5 * 2.5 / 2.25)},
        {read_net(rework, "q.pn"), 0.7 / 0.3}};
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const Results results = run(cases[i].first, {.precision = 0.007, .threads = 1});
        EXPECT_TRUE(estimates(results.flow("jobs").population, cases[i].second, 0.007)) << i;
        // A plain average takes 180 or more on each of these nets.
        EXPECT_LT(work_for_precision(results), 45) << i;
    }
}

TEST(ControlVariates, KeepTheFiguresConsistent) {
    const Net net = read_net(R"(arrive: -> q delay exponential(rate=0.8)
        serve: q -> check delay exponential(mean=1)
        good: check -> weight 5
        poor: check -> weight 2
        scrap: check -> weight 1
        flow jobs = q, check
        measure busy = mean(#q > 0)
        measure soon = within(jobs, 5, by=any))",
                             "q.pn");
    const Results results = run(net, {.threads = 1});
    const FlowResults& jobs = results.flow("jobs");
    EXPECT_TRUE(estimates(jobs.arrival_rate, 0.8, 5e-4));
    EXPECT_TRUE(estimates(results.measure("soon"), 1 - std::exp(-1.0), 0.006));
    EXPECT_NEAR(jobs.population.value, jobs.arrival_rate.value * jobs.sojourn.mean.value, 2e-3);
    EXPECT_NEAR(jobs.population.value, results.places[0].tokens.value, 1e-9);
    EXPECT_NEAR(results.measure("busy").value, results.transition("serve").busy.value, 1e-9);
    EXPECT_NEAR(jobs.sojourn.spread.value().sd, 5, 0.06);
    double shares = 0;
    double rates = 0;
    for (const GateResults& exit : jobs.exits) {
        shares += exit.share.value().value;
        rates += exit.rate.value;
    }
    EXPECT_NEAR(shares, 1, 1e-9);
    EXPECT_NEAR(rates, results.transition("serve").throughput.value, 1e-9);
    for (const std::vector<double>& distribution : {jobs.distribution, results.places[0].distribution}) {
        double mean = 0;
        for (std::size_t n = 0; n < distribution.size(); ++n) mean += static_cast<double>(n) * distribution[n];
        EXPECT_NEAR(mean, jobs.population.value, 1e-6);
        EXPECT_NEAR(std::accumulate(distribution.begin(), distribution.end(), 0.0), 1, 1e-9);
        EXPECT_THAT(distribution, testing::Each(testing::Ge(0)));
    }
    EXPECT_NEAR(jobs.distribution.at(0), 1 - results.measure("busy").value, 1e-4);
}

TEST(ControlVariates, LeaveThePercentilesAsNarrowAsPlainAveragesWould) {
    const Results results = run(service_cycle(0.8), {.threads = 1});
    EXPECT_LT(results.firings, 3'000'000);  // Plain averages take 11 million, and give these widths.
    for (const auto& [percent, width] : {std::pair(50, 0.0085), {90, 0.0105}, {95, 0.012}, {99, 0.022}}) {
        const double exact = -5 * std::log(1 - percent / 100.0);
        EXPECT_TRUE(estimates(percentile(results.flow("jobs").sojourn, percent), exact, width)) << percent;
    }
}

TEST(ControlVariates, GiveIntervalsAsWideAsTheErrors) {
    constexpr int seeds = 40;
    std::array<double, 3> squares{};
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
        const FlowResults jobs = run(service_cycle(0.5), {.precision = 0.005, .seed = seed, .threads = 1}).flow("jobs");
        const auto square = [](const Estimate& found, double exact) {
            return std::pow(2.12 * (found.value - exact) / found.half_width.value(), 2) / seeds;
        };
        squares[0] += square(jobs.arrival_rate, 0.5);
        squares[1] += square(jobs.population, 1);
        squares[2] += square(percentile(jobs.sojourn, 95), 2 * std::log(20));
    }
    EXPECT_THAT(squares, testing::Each(testing::AllOf(testing::Gt(0.35), testing::Lt(1.9))));
}

TEST(ControlVariates, ServeFiniteRuns) {
    // Without waiting, the mean number inside at time t is 5 (1 - exp(-t / 5)).
    const Net net = queue_with(" delay exponential(rate=1)", "exponential(mean=5), servers inf");
    const auto population = [&](std::uint64_t runs) {
        return run(net, {.until = 100, .replications = runs, .threads = 1}).flow("jobs").population;
    };
    const Estimate many = population(16'000);
    EXPECT_TRUE(estimates(many, 5 * (1 - (1 - std::exp(-20.0)) / 20), 0.002));
    EXPECT_LT(many.half_width.value(), population(1000).half_width.value() / 4 / 1.5);
}

TEST(ControlVariates, AreDroppedWhereTheyDoNotPay) {
    // The arrivals are so regular that they explain little, and the service has no known mean.
    const Results results =
        run(queue_with(" delay erlang(k=100, mean=1.2)", "inverse(f=-log(u))"), {.precision = 0.015, .threads = 1});
    const Estimate& rate = results.flow("jobs").arrival_rate;
    const double plain_error = 0.1 / std::sqrt(rate.value * results.model_time) * rate.value;
    EXPECT_GT(results.firings, 3'000'000);
    EXPECT_GT(rate.half_width.value(), plain_error);
    EXPECT_LT(results.warmup * static_cast<double>(results.runs), 0.05 * results.model_time);
}

TEST(ControlVariates, AreNotMisledByAValueThatNoRunDrew) {
    // Without the third value, the square of a draw is a linear function of the draw, but their means do not agree.
    const Net net =
        queue_with(" delay exponential(rate=0.7)", "discrete(values=[0.5, 1.5, 100], weights=[1, 1, 2e-7])");
    const Results results = run(net, {.precision = 0.007, .threads = 1});
    EXPECT_TRUE(estimates(results.flow("jobs").population, pollaczek_khinchine(0.700007, 1.251), 0.007));
    EXPECT_TRUE(estimates(results.flow("jobs").arrival_rate, 0.7, 0.007));
}

TEST(ControlVariates, KeepThePointsOfASweepPaired) {
    const SweepResults found =
        sweep(queue_with(" delay exponential(rate=0.7)", "exponential(mean=m)", "param m = 1"),
              {.factors = {factor_of("m", "1,1.002")}, .run = {.threads = 1}, .baseline = {{"m", "1"}}});
    const SweepPoint& point = found.points.at(1);
    const auto difference = std::ranges::find(point.differences, "jobs L", &Difference::figure);
    ASSERT_NE(difference, point.differences.end());
    EXPECT_TRUE(estimates(difference->value, 0.7014 / 0.2986 - 0.7 / 0.3, 1));
    EXPECT_LT(difference->value.half_width.value(), point.results.flow("jobs").population.half_width.value() / 2);
}

/// One of two ranks that are threads of this process.
class ThreadRank final : public Ranks {
public:
    /// What the two share.
    struct Table {
        std::barrier<> barrier{2};
        std::vector<std::string> messages{2};
    };

    ThreadRank(Table& table, unsigned rank) : table_(table), rank_(rank) {}

    [[nodiscard]] unsigned rank() const override { return rank_; }
    [[nodiscard]] unsigned size() const override { return 2; }
    [[nodiscard]] unsigned cores() const override { return 1; }
    std::vector<std::string> exchange(std::string_view own) override {
        table_.messages[rank_] = own;
        table_.barrier.arrive_and_wait();
        std::vector<std::string> all = table_.messages;
        table_.barrier.arrive_and_wait();
        return all;
    }
    void give_up(std::string_view /*message*/) override { table_.barrier.arrive_and_drop(); }
    std::string ask(std::string_view /*question*/) override { return {}; }
    bool answer(const std::function<std::string(std::string_view)>& /*reply*/) override { return false; }

private:
    Table& table_;
    unsigned rank_;
};

TEST(ControlVariates, GiveTheSameFiguresOnAnyThreadsAndRanks) {
    for (const std::optional<double> until : {std::optional<double>(), std::optional(300.0)}) {
        const auto report = [&](unsigned threads, Ranks* ranks) {
            Results results = run(service_cycle(0.8), {.until = until, .threads = threads, .ranks = ranks});
            results.machine_seconds = 0;
            return as_json(results);
        };
        ThreadRank::Table table;
        ThreadRank first(table, 0);
        ThreadRank second(table, 1);
        std::future<std::string> other = std::async(std::launch::async, report, 1, &second);
        const std::string shared = report(1, &first);
        EXPECT_EQ(other.get(), shared);
        EXPECT_EQ(report(1, nullptr), shared);
        EXPECT_EQ(report(3, nullptr), shared);
    }
}

TEST(Intervals, HoldTheRateOfAFixedSourceWhenTheBudgetEndsTheRuns) {
    int held = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        const Results results = run(queue_with(" delay 0.5", "exponential(rate=3)"),
                                    {.precision = 1e-3, .budget = 100'000, .seed = seed, .threads = 1});
        const Estimate& rate = results.transition("arrive").throughput;
        held += std::abs(rate.value - 2) <= rate.half_width.value() ? 1 : 0;
    }
    EXPECT_GE(held, 89);
}

}  // namespace
}  // namespace pnsim::test
