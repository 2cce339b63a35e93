// Customers that differ, against queueing theory and a simulation that shares no code with the library.
#include <array>
#include <cmath>
#include <deque>
#include <fstream>
#include <numeric>
#include <queue>
#include <random>
#include <sstream>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

Results example_with(const std::string& name, const std::string& changes = "", double precision = 0.01) {
    std::ostringstream text;
    text << std::ifstream(PNSIM_SOURCE_DIR "/pnml/" + name + ".pn").rdbuf() << changes;
    return run(read_net(text.str(), name + ".pn"), {.precision = precision});
}

Results results_of_text(const std::string& text, const RunOptions& options = {}) {
    return run(read_net(text, "net.pn"), options);
}

/// The mean sojourn of each kind of job, with a machine more in the three busiest groups.
std::array<double, 3> job_shop_by_hand(int jobs) {
    struct Job {
        double due = 0;
        double arrived = 0;
        std::size_t kind = 0;
        int step = -1;

        bool operator<(const Job& other) const { return due > other.due; }
    };
    const std::vector<std::vector<std::size_t>> route{{2, 0, 1, 4}, {3, 0, 2}, {1, 4, 0, 3, 2}};
    const std::vector<std::vector<double>> hours{{0.5, 0.6, 0.85, 0.5}, {1.1, 0.8, 0.75}, {1.2, 0.25, 0.7, 0.9, 1}};
    std::array idle{4, 3, 4, 4, 1};
    std::array<std::deque<Job>, 5> waiting;
    std::priority_queue<Job> future;
    std::mt19937_64 random(1);  // NOLINT(cert-*,bugprone-random-generator-seed): the test must repeat
    const auto exponential_with = [&](double mean) { return mean * std::exponential_distribution<>()(random); };
    std::discrete_distribution<std::size_t> kinds{3, 5, 2};
    std::array<double, 3> total{};
    std::array<double, 3> count{};
    for (future.push({}); jobs > 0;) {
        Job job = future.top();
        future.pop();
        const double now = job.due;
        const auto start_in = [&](std::size_t group) {
            if (idle.at(group) == 0 || waiting.at(group).empty()) return;
            Job next = waiting.at(group).front();
            waiting.at(group).pop_front();
            --idle.at(group);
            const double half = hours[next.kind][next.step] / 2;
            next.due = now + exponential_with(half) + exponential_with(half);
            future.push(next);
        };
        if (job.step < 0) {
            const double next = now + exponential_with(0.25);
            future.push({next, next, kinds(random)});
        } else {
            ++idle.at(route[job.kind][job.step]);
            start_in(route[job.kind][job.step]);
        }
        if (++job.step < std::ssize(route[job.kind])) {
            waiting.at(route[job.kind][job.step]).push_back(job);
            start_in(route[job.kind][job.step]);
            continue;
        }
        total.at(job.kind) += now - job.arrived;
        ++count.at(job.kind);
        --jobs;
    }
    return {total[0] / count[0], total[1] / count[1], total[2] / count[2]};
}

TEST(Customers, TheJobShopAgreesWithOneWrittenByHand) {
    const Results shop = example_with("job-shop", "set machines = [4, 3, 4, 4, 1]", 0.02);
    const std::array<double, 3> sojourns = job_shop_by_hand(1'000'000);
    const std::array work{2.45, 2.65, 4.05};
    const std::array rates{1.2, 2.0, 0.8};
    for (std::size_t c = 0; c < 3; ++c) {
        const FlowClassResults& own = shop.flow("jobs").classes.at(c);
        // The simulation by hand is itself uncertain by about half a percent.
        EXPECT_NEAR(own.sojourn.mean.value, sojourns.at(c), 0.025 * sojourns.at(c));
        EXPECT_NEAR(own.sojourn.mean.value - own.waiting_time.value().value, work.at(c), 0.01 * work.at(c));
        EXPECT_TRUE(estimates(own.arrival_rate, rates.at(c)));
    }
    EXPECT_TRUE(estimates(shop.transition("work[2]").utilization.value(), 0.66));
}

TEST(Customers, TriageGivesCobhamsWaits) {
    const Results centre = example_with("urgent-care");
    const double load = 0.15 * 15.5 / 3;
    double ahead = 0;
    for (std::size_t c = 0; const double share : {0.1, 0.4, 0.5}) {
        const double wait = erlang_c(3, 3 * load) * 15.5 / 3 / (1 - ahead) / (1 - ahead - share * load);
        EXPECT_TRUE(estimates(centre.place("waiting_room").classes.at(c).wait.value().mean, wait));
        EXPECT_TRUE(estimates(centre.flow("visits").classes.at(c++).waiting_time.value(), wait + 4 * 0.6 / 0.4));
        ahead += share * load;
    }
}

TEST(Customers, SkillsAgreeWithAChainThatHasPlacesForEachClass) {
    const Results exact = solve(read_net(R"(
        place support capacity 25, sales capacity 25, first = 3, second = 2
        call_support: -> support  delay exponential(rate=0.4)
        call_sales:   -> sales    delay exponential(rate=1)
        a: sales, first -> selling         priority 3
        b: support, second -> supporting   priority 2
        c: sales, second -> overflowing    priority 1
        d: selling -> first        delay exponential(mean=3), servers inf
        e: supporting -> second    delay exponential(mean=4), servers inf
        f: overflowing -> second   delay exponential(mean=3), servers inf
        g: support ->              delay exponential(mean=6), servers inf
        h: sales ->                delay exponential(mean=3), servers inf
        measure support_lost = rate(g) / 0.4
        measure at_once = (0.4 * mean(#second > 0) + mean(#first + #second > 0)) / 1.4)",
                                         "plain.pn"));
    const Results centre = example_with("skills");
    for (const char* name : {"support_lost", "at_once"})
        EXPECT_TRUE(estimates(centre.measure(name), exact.measure(name).value));
    EXPECT_NEAR(exact.measure("at_once").value, 0.502, 5e-4);
    EXPECT_TRUE(estimates(centre.place("queue").classes.at(1).tokens, exact.place("sales").tokens.value));
    EXPECT_TRUE(estimates(centre.place("talking[2]").classes.at(1).tokens, exact.place("overflowing").tokens.value));
}

TEST(Customers, RoundRobinWithoutSwappingIsTheMachineRepairModel) {
    const Results computer = example_with("time-sharing", "set swap = 0");
    const double throughput = (1 - erlang_b(25, 25 / 0.8)) / 0.8;
    EXPECT_TRUE(estimates(computer.flow("jobs").sojourn.mean, 25 / throughput - 25));
    EXPECT_TRUE(estimates(computer.measure("mean_turns"), -1 / std::expm1(-0.125)));
}

constexpr const char* jobs_with_work = R"(
    attribute work
    come: -> cpu  delay exponential(rate=0.6), assign work = uniform(min=0, max=2)
    flow jobs = cpu
    measure short_stay = wait(jobs, where=work < 1)
)";

TEST(Customers, SharingAndLastComeFirstServedStretchEveryJobAlike) {
    for (const char* server : {"serve: cpu -> delay work, sharing true",
                               "place cpu order lifo\nserve: cpu -> delay work, preempt true, memory resume"}) {
        const Results results = results_of_text(jobs_with_work + std::string(server));
        EXPECT_TRUE(estimates(results.flow("jobs").sojourn.mean, 1 / 0.4));
        EXPECT_TRUE(estimates(results.measure("short_stay"), 0.5 / 0.4));
        EXPECT_TRUE(estimates(results.transition("serve").utilization.value(), 0.6));
    }
}

TEST(Customers, AHeavyTailCountsAlsoWhenItIsAssigned) {
    const Results results = results_of_text(R"(
        attribute work
        come:  -> queue  delay exponential(rate=0.1), assign work = pareto(shape=1.8, scale=1)
        serve: queue ->  delay work)",
                                            {.budget = 1'000'000});
    EXPECT_FALSE(results.flows.at(0).sojourn.mean.half_width);  // Its true mean is infinite.
}

TEST(Customers, AreFollowedPastTheEndOfARunByClass) {
    // They come at 0, 1, 2 and 3, and are served from 0, 3, 6 and 9. The horizon cuts the last two waits.
    const Results results = results_of_text(R"(
        class odd, even
        place door = 4
        come:  door -> queue  delay #door < 4, assign class = 1 + mod(#door, 2)
        serve: queue ->       delay 3
        flow jobs = queue)",
                                            {.until = 4});
    const FlowResults& jobs = results.flow("jobs");
    EXPECT_NEAR(jobs.waiting_time.value().value, 3, 1e-9);
    EXPECT_NEAR(jobs.classes.at(0).waiting_time.value().value, 2, 1e-9);
    EXPECT_NEAR(jobs.classes.at(1).waiting_time.value().value, 4, 1e-9);
    EXPECT_NEAR(jobs.classes.at(1).sojourn.mean.value, 7, 1e-9);
}

TEST(Customers, InTheListAreThoseOfTheReport) {
    std::vector<double> sojourns;
    const Results results = results_of_text(
        "come: -> queue delay exponential(rate=2)\nserve: queue -> delay exponential(rate=1), servers 3",
        {.firings = 2000, .replications = 1, .departure = [&](const Departure& one) {
             sojourns.push_back(one.sojourn);
         }});
    const auto count = static_cast<double>(sojourns.size());
    const double mean = std::accumulate(sojourns.begin(), sojourns.end(), 0.0) / count;
    const double squares = std::inner_product(sojourns.begin(), sojourns.end(), sojourns.begin(), 0.0);
    // Which of the three servers ends first changes the spread, but hardly the mean.
    EXPECT_NEAR(results.flows.at(0).sojourn.spread.value().sd, std::sqrt(squares / count - mean * mean), 1e-3);
}

TEST(Customers, WhoAreChosenByAMeasureAreNotKnownToAChain) {
    const Net net = read_net(R"(
        come:  -> queue  delay exponential(rate=0.5)
        serve: queue ->  delay exponential(rate=1)
        measure long_stay = wait(queue, where=age > 1))",
                             "net.pn");
    const Results solved = solve(net);
    EXPECT_FALSE(solved.measure("long_stay").has_value());
    EXPECT_THAT(solved.notes, testing::Contains(says("does not follow single ones")));
    EXPECT_TRUE(estimates(run(net).measure("long_stay"), 3));  // The stay is exponential, and so has no memory.
}

TEST(Customers, AreListedWithTheirAttributesAndWaits) {
    std::vector<std::string> rows;
    RunOptions options{.firings = 2};
    options.still_inside = options.departure = [&](const Departure& one) {
        std::ostringstream row;
        row << one.id << ' ' << one.customer_class << ' ' << one.attributes[0] << ' ' << one.wait.value() << ' '
            << one.exit;
        rows.push_back(row.str());
    };
    std::ignore = results_of_text(R"(
        class small, large
        attribute size_mb = 7
        place queue = [1, 2], order by -class
        serve: queue ->  delay class, assign size_mb = 0
        flow jobs = queue)",
                                  options);
    EXPECT_THAT(rows, testing::ElementsAre("2 large 7 0 serve", "3 large 7 2 serve", "1 small 7 4 "));
}

}  // namespace
}  // namespace pnsim::test
