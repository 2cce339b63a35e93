// Uses the library on several threads, and fails if a result is wrong. This is the program that runs under
// ThreadSanitizer, so each net is just large enough for the library to divide its work among threads.
#include <array>
#include <cmath>
#include <iostream>
#include <pnsim/automata/dont_cares.hpp>
#include <pnsim/experiment/sweep.hpp>
#include <pnsim/pnsim.hpp>
#include <stdexcept>
#include <thread>

#ifdef DRAWING
#include <pnsim/graphviz/draw.hpp>
#endif

namespace {

constexpr unsigned several = 3;

void require(bool holds, const std::string& what) {
    if (!holds) throw std::runtime_error("Wrong: " + what);
}

void share_a_net_among_threads(const pnsim::Net& net) {
    const pnsim::Simulation start(net);
    std::array<std::string, several> answers;
    {
        std::vector<std::jthread> threads;
        for (std::string& answer : answers) {
            threads.emplace_back([&] {
                pnsim::Simulation game = start;
                game.run_for(20'000);
                const pnsim::Results results = pnsim::run(net, {.until = 500, .replications = 8, .threads = 2});
                answer = std::to_string(game.now()) + " " + pnsim::as_text(results.transition("back").throughput) +
                         " " + std::to_string(pnsim::reach(net).states);
            });
        }
    }
    std::cout << answers[0] << '\n';
    require(answers[0] == answers[1] && answers[1] == answers[2], "the threads disagree");
}

/// The search divides its queue from 1,024 states on. Its scans, and the steps of a transient solution, are divided
/// from 65,536 states on.
void explore_in_parallel() {
    const pnsim::Net net = pnsim::read_net(R"(
for i in 1..4
  place left[i] = 16
  leave[i]: left[i] ->  delay exponential(rate=1)
end
)",
                                           "counters.pn");
    const pnsim::Reachability found = pnsim::reach(net, {.limits = {.threads = several}});
    require(found.states == std::uint64_t{17} * 17 * 17 * 17, "the states of four counters");
    const pnsim::Results early = pnsim::solve(net, {.until = 0.01, .limits = {.threads = several}});
    require(std::abs(early.place("left[1]").tokens.value - 15.995) < 1e-6, "the transient mean of a counter");
}

/// The iterative solver divides a chain from 200,000 edges on, and this one has 14 * 2^14.
void solve_in_parallel() {
    const pnsim::Net net = pnsim::read_net(R"(
for i in 1..14
  place up[i] = 1
  fail[i]: up[i] -> down[i]    delay exponential(rate=1)
  repair[i]: down[i] -> up[i]  delay exponential(rate=3)
end
)",
                                           "units.pn");
    const pnsim::Results results = pnsim::solve(net, {.limits = {.threads = several}});
    require(std::abs(results.place("up[1]").tokens.value - 0.75) < 1e-6, "the availability of a unit");
}

/// With four points, the threads that find none left are lent to the last.
void sweep_in_parallel(const pnsim::Net& net) {
    for (const bool exact : {false, true}) {
        const auto figures_with = [&](unsigned threads) {
            const pnsim::SweepOptions options{.factors = {pnsim::factor_of("jobs.tokens", "3..6")},
                                              .run = {.precision = 0.1, .threads = threads},
                                              .exact = exact};
            std::vector<double> figures;
            for (const pnsim::SweepPoint& point : pnsim::sweep(net, options).points)
                figures.push_back(point.results.transition("back").throughput.value);
            return figures;
        };
        const std::vector<double> figures = figures_with(several);
        require(figures.size() == 4 && figures == figures_with(1), "a sweep depends on its threads");
    }
}

/// This needs the SAT solver, so the package must link it.
void reduce_a_machine() {
    const pnsim::Machine open = pnsim::read_machine(";p;q;r\na;q/0;r/-;q/1\nb;p/0;p/0;q/0\n", "open.csv");
    require(pnsim::minimize_with_dont_cares(open).machine.states.size() == 2, "a machine is not reduced");
}

}  // namespace

int main() try {
    const pnsim::Net net = pnsim::read_net(R"(
place jobs = 6
use desk = impatient_queue(in=jobs, out=away, lost=away, servers=2)
back: away -> jobs  delay exponential(mean=1), servers inf
)",
                                           "desk.pn");
    share_a_net_among_threads(net);
    explore_in_parallel();
    solve_in_parallel();
    sweep_in_parallel(net);
    reduce_a_machine();
#ifdef DRAWING
    std::cout << pnsim::draw(net, pnsim::PictureFormat::svg).bytes;
#endif
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
