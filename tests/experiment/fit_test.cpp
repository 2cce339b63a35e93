// The samples come from Boost.Random, and the logs from Lindley's recursion, so neither owes anything to pnsim.
#include "pnsim/experiment/fit.hpp"

#include <boost/random/beta_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <numbers>
#include <numeric>

#include "pnsim/formats/load.hpp"
#include "pnsim/report/fit.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    double uniform() { return (static_cast<double>(engine_()) + 0.5) * 0x1p-32; }
    double exponential(double mean) { return -mean * std::log(uniform()); }
    double normal() { return boost::random::normal_distribution()(engine_); }
    double gamma(double shape) { return boost::random::gamma_distribution(shape)(engine_); }
    double beta(double a, double b) { return boost::random::beta_distribution(a, b)(engine_); }
    double poisson(double mean) { return boost::random::poisson_distribution(mean)(engine_); }
    /// Its mean is 1, and its variance 5.
    double bursty() { return exponential(uniform() < 0.9 ? 0.53 : 5.23); }

private:
    boost::random::mt19937 engine_;
};

using Draw = std::function<double(Dice&)>;

ObservedDurations drawn(const Draw& draw, std::size_t count, unsigned seed = 1) {
    Dice dice(seed);
    ObservedDurations sample;
    while (sample.values.size() < count) sample.values.push_back(draw(dice));
    return sample;
}

const FittedLaw& law_called(const DurationFit& found, const std::string& name) {
    return found.fits.at(
        static_cast<std::size_t>(std::ranges::find(found.fits, name, &FittedLaw::name) - found.fits.begin()));
}

/// The mean and the standard deviation that the simulator gives to a delay.
std::pair<double, double> simulated_moments(const std::string& delay) {
    constexpr int count = 40'000;
    double last = 0;
    double squares = 0;
    const auto add = [&](double time, const std::string&) { squares += std::pow(time - std::exchange(last, time), 2); };
    std::ignore = run(read_net("place p = 1\nt: p -> p delay " + delay, "f.pn"),
                      {.firings = count, .replications = 1, .trace = add});
    return {last / count, std::sqrt(squares / count - std::pow(last / count, 2))};
}

TEST(FitDurations, FindsEachFamilyAndWritesItAsTheSimulatorReadsIt) {
    const std::vector<std::pair<std::string, Draw>> laws{
        {"exponential", [](Dice& d) { return d.exponential(4); }},
        {"erlang", [](Dice& d) { return 2 * d.gamma(3); }},
        {"gamma", [](Dice& d) { return 1e-6 * d.gamma(0.4); }},
        {"lognormal", [](Dice& d) { return 1e7 * std::exp(0.6 * d.normal()); }},
        {"weibull", [](Dice& d) { return 5 * std::pow(d.exponential(1), 1 / 6.0); }},
        {"normal", [](Dice& d) { return 100 + 15 * d.normal(); }},
        {"uniform", [](Dice& d) { return 1000 + 0.01 * d.uniform(); }},
        {"triangular", [](Dice& d) { return 2 + 5 * (d.uniform() + d.uniform()); }},
        {"pareto", [](Dice& d) { return 3 * std::pow(d.uniform(), -1 / 4.5); }},
        {"hyperexponential", [](Dice& d) { return d.bursty(); }},
        {"shifted exponential", [](Dice& d) { return 2 + d.exponential(3); }},
        {"shifted gamma", [](Dice& d) { return 10 + d.gamma(1.7); }},
        {"shifted lognormal", [](Dice& d) { return 5 + std::exp(0.7 * d.normal()); }},
        {"pert", [](Dice& d) { return 3 + 10 * d.beta(1.8, 4.2); }},
        {"beta", [](Dice& d) { return d.beta(0.6, 0.8); }},
        {"poisson", [](Dice& d) { return d.poisson(7); }},
        {"geometric", [](Dice& d) { return std::ceil(d.exponential(4)); }},
        {"discrete", [](Dice& d) { return d.uniform() < 0.3 ? 5 : 10; }}};
    for (const auto& [name, draw] : laws) {
        const DurationFit found = fit(drawn(draw, 5000));
        const FittedLaw& best = found.fits.front();
        EXPECT_EQ(best.name, name) << as_table(found);
        EXPECT_THAT(found.notes, testing::IsEmpty()) << name;
        EXPECT_EQ(found.expression, best.expression) << name;
        const auto [mean, sd] = simulated_moments(best.expression);
        EXPECT_NEAR(mean, best.mean, 0.03 * best.sd) << best.expression;
        EXPECT_NEAR(sd, best.sd, 0.08 * best.sd) << best.expression;
    }
}

// The larger sample is fitted in groups.
TEST(FitDurations, GivesTheTextbookLikelihoodsAndDistance) {
    for (const std::size_t count : {300U, 30'000U}) {
        ObservedDurations sample = drawn([](Dice& d) { return std::exp(1 + 0.8 * d.normal()); }, count);
        const DurationFit found = fit(sample);
        const auto n = static_cast<double>(count);
        double mean = 0;
        double mu = 0;
        double variance = 0;
        for (const double x : sample.values) mean += x / n;
        for (const double x : sample.values) mu += std::log(x) / n;
        for (const double x : sample.values) variance += std::pow(std::log(x) - mu, 2) / n;
        const double slack = count < 1000 ? 1e-4 : 1e-4 * n;
        EXPECT_NEAR(law_called(found, "exponential").aic, 2 + 2 * n * (1 + std::log(mean)), slack);
        EXPECT_NEAR(law_called(found, "lognormal").aic,
                    4 + n * (1 + std::log(2 * std::numbers::pi * variance) + 2 * mu), slack);
        EXPECT_NEAR(law_called(found, "lognormal").mean, std::exp(mu + variance / 2), 1e-4 * mean);
        // Minka's closed form for the shape of a gamma law is good to 1.5%.
        const double s = std::log(mean) - mu;
        const FittedLaw& gamma = law_called(found, "gamma");
        EXPECT_NEAR(std::pow(gamma.mean / gamma.sd, 2) * 12 * s / (3 - s + std::sqrt((s - 3) * (s - 3) + 24 * s)), 1,
                    0.015);
        std::ranges::sort(sample.values);
        double distance = 0;
        for (std::size_t i = 0; i < count; ++i)
            distance = std::max(
                distance,
                std::abs(1 - std::exp(-sample.values[i] / mean) - (static_cast<double>(i) + 0.5) / n) + 0.5 / n);
        EXPECT_NEAR(law_called(found, "exponential").ks, distance, 2e-4);
    }
}

TEST(FitDurations, PrefersTheSimplerAndRaisesNoFalseAlarms) {
    int simple = 0;
    for (unsigned seed = 1; seed <= 40; ++seed) {
        const DurationFit found = fit(drawn([](Dice& d) { return d.exponential(1); }, 300, seed));
        simple += found.fits.front().name == "exponential" && found.notes.empty() ? 1 : 0;
    }
    EXPECT_GE(simple, 36);
}

TEST(FitDurations, SeesThroughRoundingAndAStrayZero) {
    const DurationFit coarse = fit(drawn([](Dice& d) { return 0.5 * std::round(d.exponential(1.5)); }, 4000));
    EXPECT_EQ(coarse.resolution, 0.5);
    EXPECT_EQ(coarse.fits.front().name, "exponential");
    EXPECT_NEAR(coarse.fits.front().mean, 0.75, 0.03);
    ObservedDurations sample = drawn([](Dice& d) { return std::round(100 * std::exp(0.4 * d.normal())); }, 2000);
    sample.values[7] = 0;
    EXPECT_THAT(fit(sample).expression, testing::StartsWith("lognormal"));
    EXPECT_EQ(fit(drawn([](Dice&) { return 2.5; }, 20)).expression, "2.5");
}

TEST(FitDurations, SaysWhenNothingFitsAndKeepsTheMoments) {
    const std::vector<Draw> mixtures{[](Dice& d) { return (d.uniform() < 0.5 ? 10 : 30) + d.normal(); },
                                     [](Dice& d) { return d.uniform() < 0.3 ? 0 : 10 + 10 * d.uniform(); },
                                     [](Dice& d) { return d.uniform() < 0.01 ? 500 : d.gamma(5); }};
    for (const Draw& draw : mixtures) {
        const DurationFit found = fit(drawn(draw, 3000));
        EXPECT_FALSE(found.adequate) << as_table(found);
        EXPECT_THAT(found.notes, testing::Contains(says("No distribution fits")));
        const auto [mean, sd] = simulated_moments(found.expression);
        EXPECT_NEAR(mean, found.mean, 0.03 * found.sd);
        EXPECT_NEAR(sd, found.sd, 0.1 * found.sd);
    }
}

TEST(FitDurations, MeasuresTheCorrelation) {
    double level = 0;
    const DurationFit found =
        fit(drawn([&](Dice& d) { return std::exp(level = 0.6 * level + 0.8 * d.normal()); }, 4000));
    EXPECT_NEAR(found.correlation, 6 / std::numbers::pi * std::asin(0.3), 0.04);  // Spearman's, of normal variables
    EXPECT_THAT(found.notes, testing::ElementsAre(says("correlated")));
}

TEST(FitDurations, RefusesWhatIsNoSampleAndSurvivesOddOnes) {
    const auto fault = [](std::vector<double> values) {
        return refusal([&] { std::ignore = fit(ObservedDurations{values}); });
    };
    EXPECT_THAT(fault({1, 2}), says("too few"));
    EXPECT_THAT(fault({1, 2, -3, 4, 5}), says("number 3", "-3"));
    EXPECT_THAT(fault({1, 2, NAN, 4, 5}), says("number 3"));
    for (const std::vector<double>& values : std::vector<std::vector<double>>{{0, 0, 0, 0, 0},
                                                                              {0, 0, 0, 0, 1},
                                                                              {0, 0, 0, 0.3, 1},
                                                                              {1e-90, 1, 1, 2, 1e90},
                                                                              {1, 1, 1, 1, 1.00000001},
                                                                              {1, 2, 3, 4, 5}}) {
        const DurationFit found = fit(ObservedDurations{values});
        EXPECT_NO_THROW(std::ignore = Expression(found.expression)) << found.expression;
        EXPECT_NEAR(std::accumulate(found.histogram.bars.begin(), found.histogram.bars.end(), 0.0), 0.9, 0.101)
            << values.back();
        EXPECT_THAT(as_svg(found), testing::Not(says("nan")));
    }
}

constexpr double one_hour = 3600;
constexpr double one_day = 24 * one_hour;

/// A first-come, first-served queue, in seconds. The clock of the gaps runs at `pace` times its usual speed.
struct PlainQueue {
    Draw gap = [](Dice& d) { return d.exponential(60); };
    Draw service = [](Dice& d) { return 80 * std::exp(0.5 * d.normal()); };
    std::size_t servers = 2;
    double days = 2;
    double step = 1;
    std::function<double(double)> pace = [](double) { return 1.0; };
    double patience = HUGE_VAL;

    [[nodiscard]] QueueLog log(unsigned seed = 1) const {
        Dice dice(seed);
        QueueLog all{.time_unit = "s"};
        std::vector<double> free_at(servers);
        const auto rounded = [&](double time) { return std::floor(time / step) * step; };
        double left = gap(dice);
        for (int quarter = 0; quarter < days * 96; ++quarter) {
            const double speed = pace(900 * quarter);
            while (left < 900 * speed) {
                const double now = 900 * quarter + left / speed;
                double& server = *std::ranges::min_element(free_at);
                const double start = std::max(now, server);
                const double limit = now + dice.exponential(patience);
                if (start <= limit) server = start + service(dice);
                all.arrivals.push_back(rounded(now));
                all.starts.push_back(start <= limit ? rounded(start) : NAN);
                all.ends.push_back(rounded(start <= limit ? server : limit));
                left += gap(dice);
            }
            left -= 900 * speed;
        }
        return all;
    }
};

double rate_at(const LogFit& found, double hours) {
    double rate = 0;
    for (const RateStep& step : found.schedule) rate = step.from <= hours * one_hour ? step.rate : rate;
    return rate;
}

TEST(FitLog, RecoversAQueueWhateverTheOrderOfItsRows) {
    QueueLog log = PlainQueue{.service = [](Dice& d) { return d.exponential(90); }, .days = 10}.log();
    const LogFit found = fit(log);
    EXPECT_EQ(found.servers, 2U);
    EXPECT_EQ(found.arrivals.fits.front().name, "exponential");
    EXPECT_EQ(found.service.fits.front().name, "exponential");
    EXPECT_THAT(found.notes, testing::IsEmpty());
    EXPECT_EQ(found.agrees, true);
    const double load = found.service.fits.front().mean / found.arrivals.fits.front().mean;
    EXPECT_TRUE(estimates(found.model.wait.mean, erlang_c(2, load) * found.service.mean / (2 - load)));
    double waited = 0;
    for (std::size_t i = 0; i < log.starts.size(); ++i) waited += log.starts[i] - log.arrivals[i];
    EXPECT_DOUBLE_EQ(found.observed.wait.mean.value, waited / static_cast<double>(log.starts.size()));
    for (std::vector<double>* column : {&log.arrivals, &log.starts, &log.ends}) std::ranges::reverse(*column);
    EXPECT_EQ(as_json(fit(log, {.threads = 1})), as_json(found));
}

TEST(FitLog, SeesThroughAClockThatShowsOnlyMinutes) {
    const LogFit found =
        fit(PlainQueue{.gap = [](Dice& d) { return d.exponential(30); }, .servers = 4, .step = 60}.log());
    EXPECT_EQ(found.servers, 4U);
    EXPECT_EQ(found.arrivals.fits.front().name, "exponential");
    EXPECT_NEAR(found.arrivals.fits.front().mean, 30, 1);
    EXPECT_NEAR(law_called(found.service, "lognormal").sd, 80 * std::exp(0.125) * std::sqrt(std::expm1(0.25)), 3);
    EXPECT_TRUE(found.schedule.empty());
}

TEST(FitLog, FindsOpeningHoursARushAndTheWeekend) {
    const auto pace = [](double time) {
        const double hours = std::fmod(time, one_day) / one_hour;
        if (hours < 8.5 || hours >= 18 || static_cast<int>(time / one_day) % 7 >= 5) return 0.0;
        return hours >= 12 && hours < 14 ? 1.2 : 0.5;
    };
    const std::vector<std::pair<std::string, Draw>> gaps{{"exponential", [](Dice& d) { return d.exponential(60); }},
                                                         {"erlang", [](Dice& d) { return 15 * d.gamma(4); }}};
    for (const auto& [name, gap] : gaps) {
        const LogFit found = fit(PlainQueue{.gap = gap, .days = 14, .pace = pace}.log());
        EXPECT_EQ(found.arrivals.fits.front().name, name);
        EXPECT_EQ(found.agrees, true);
        EXPECT_THAT(found.notes, testing::ElementsAre(says("2 days")));
        const Results day =
            run(read_net(found.net_text, "f.pn"), {.until = one_day, .replications = 100, .every = one_hour / 2});
        for (const double hours : {3.0, 8.0, 8.5, 11.5, 12.0, 13.5, 14.0, 17.5, 18.0}) {
            const double rate = pace(hours * one_hour) / 60;
            EXPECT_NEAR(rate_at(found, hours), rate, 0.1 * rate) << hours;
            EXPECT_NEAR(
                day.intervals.at(static_cast<std::size_t>(2 * hours)).figures.transition("arrive").throughput.value,
                rate, 0.15 * rate)
                << hours;
        }
    }
}

TEST(FitLog, TakesNoBurstForARushHour) {
    const std::vector<Draw> gaps{[](Dice& d) { return d.exponential(120); }, [](Dice& d) { return 120 * d.bursty(); },
                                 [](Dice& d) { return d.uniform() < 0.75 ? 0 : d.exponential(480); }};
    std::stop_source stop;
    stop.request_stop();  // The model's figures are not needed.
    int schedules = 0;
    for (const Draw& gap : gaps) {
        for (unsigned seed = 1; seed <= 12; ++seed) {
            const QueueLog log = PlainQueue{.gap = gap, .days = seed % 2 == 0 ? 0.5 : 2}.log(seed);
            schedules += fit(log, {.stop = stop.get_token()}).schedule.empty() ? 0 : 1;
        }
    }
    EXPECT_LE(schedules, 1);
}

TEST(FitLog, IsNotMisledByOneFaultyTime) {
    QueueLog log = PlainQueue().log();
    std::size_t waiter = 100;
    while (log.starts[waiter] < log.arrivals[waiter] + 20) ++waiter;
    log.starts[waiter] -= 15;
    const LogFit found = fit(log);
    EXPECT_EQ(found.servers, 2U);
    EXPECT_THAT(found.notes, testing::ElementsAre(says("Up to 3", "faulty")));
}

TEST(FitLog, LetsCustomersGiveUp) {
    const LogFit found = fit(PlainQueue{.servers = 1, .days = 4, .patience = 200}.log());
    EXPECT_NEAR(found.patience.value(), 200, 12);
    EXPECT_NEAR(found.model.gave_up.value().value, found.observed.gave_up.value().value, 0.02);
    EXPECT_EQ(found.agrees, true);
}

TEST(FitLog, SaysWhereTheModelCannotBeTrusted) {
    EXPECT_THAT(fit(PlainQueue{.servers = 1, .days = 0.3}.log()).notes, testing::Contains(says("no steady state")));
    EXPECT_THAT(fit(PlainQueue{.servers = 30, .days = 0.3}.log()).notes, testing::Contains(says("Nobody waited")));
    // The log does not show that each server rests for 20 s after a customer.
    QueueLog resting = PlainQueue{.service = [](Dice& d) { return 20 + d.exponential(80); }, .days = 4}.log();
    for (double& end : resting.ends) end -= 20;
    const LogFit found = fit(resting);
    EXPECT_EQ(found.agrees, false);
    EXPECT_THAT(found.notes, testing::Contains(says("time between customers")));
    resting.ends[3] = -1;
    EXPECT_THAT(refusal([&] { std::ignore = fit(resting); }), says("number 4", "order"));
}

}  // namespace
}  // namespace pnsim::test
