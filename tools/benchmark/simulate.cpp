// Times the simulator on one thread, and prints each figure beside the one that it is held to.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <exception>
#include <filesystem>
#include <functional>
#include <queue>
#include <random>
#include <string>
#include <vector>

#include "pnsim/experiment/run.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/simulation/simulation.hpp"

namespace {

/// Millions a second of processor time, at the best of a few tries. `work` returns how many it did.
double rate_of(const std::function<std::uint64_t()>& work, int tries = 3) {
    double best = 0;
    for (int i = 0; i < tries; ++i) {
        const std::clock_t began = std::clock();
        const auto done = static_cast<double>(work());
        best = std::max(best, done * CLOCKS_PER_SEC / static_cast<double>(std::clock() - began) / 1e6);
    }
    return best;
}

double rate_of(const pnsim::Net& net, std::uint64_t firings = 4'000'000, int tries = 3) {
    return rate_of([&] { return pnsim::run(net, {.firings = firings, .replications = 1, .threads = 1}).firings; },
                   tries);
}

/// The yardstick: single-server stations in a row at load 0.9, as one would code them on the standard library, with one
/// mean for each as the report. Event i moves a customer into station i.
std::uint64_t line_by_hand(std::size_t stations) {
    constexpr std::uint64_t events = 10'000'000;
    struct Event {
        double time;
        std::size_t to;
        bool operator<(const Event& other) const { return time > other.time; }
    };
    std::priority_queue<Event> future;
    std::mt19937_64 random(1);
    const auto exponential = [&](double rate) { return std::exponential_distribution<>(rate)(random); };
    std::vector<std::int64_t> present(stations);
    std::vector<double> area(stations);
    future.push({exponential(0.9), 0});
    for (std::uint64_t i = 0; i < events; ++i) {
        const auto [now, to] = future.top();
        future.pop();
        if (to == 0) {
            future.push({now + exponential(0.9), 0});
        } else {
            area[to - 1] += now;
            if (--present[to - 1] > 0) future.push({now + exponential(1), to});
        }
        if (to < stations) {
            area[to] -= now;
            if (++present[to] == 1) future.push({now + exponential(1), to + 1});
        }
    }
    return area.front() != 0 ? events : 0;
}

pnsim::Net sized(const char* text, int n) {
    pnsim::Net net = pnsim::read_net(text, "benchmark.pn");
    pnsim::set(net, "n", std::to_string(n));
    return net;
}

void show(const std::string& name, double rate, double base, double least) {
    fmt::print("{:<44}{:7.1f}{:8.2f}{:8.2f}{}\n", name, rate, rate / base, least,
               rate / base < least ? "  missed" : "");
}

void time_examples(const std::filesystem::path& folder) {
    const double precision_target = rate_of([] { return line_by_hand(1); });
    fmt::print("{:<44}{:7.1f}\n", "M/M/1 coded by hand", precision_target);
    std::vector<std::filesystem::path> files{std::filesystem::directory_iterator(folder), {}};
    std::ranges::sort(files);
    for (const auto& file : files) {
        if (file.extension() != ".pn" && file.extension() != ".pnml") continue;
        const pnsim::Net net = pnsim::load_net(file);
        const bool dies = pnsim::Simulation(net).run_for(1000) < 1000;
        if (!dies) show("  " + file.filename().string(), rate_of(net), precision_target, 0.4);
    }
}

/// What a run of one firing takes is the time to compile the net and sum it up, and is shown apart.
void time_growth(const char* name, const char* text, int few, int many, std::uint64_t firings) {
    const double base = rate_of(sized(text, few), std::min<std::uint64_t>(firings, 20'000'000));
    fmt::print("{:<44}{:7.1f}\n", fmt::format("{} {}", few, name), base);
    const pnsim::Net large = sized(text, many);
    const double set_up = 1e-6 / rate_of(large, 1, 2);
    const double millions = static_cast<double>(firings) / 1e6;
    const double seconds = millions / rate_of(large, firings, 1) - set_up;
    show(fmt::format("  {}, after {:.2f} s to set up", many, set_up), millions / seconds, base, 0.25);
}

void time_callbacks(const std::filesystem::path& file) {
    const pnsim::Net net = pnsim::load_net(file);
    const double base = rate_of(net, 20'000'000);
    fmt::print("{:<44}{:7.1f}\n", "run of " + file.filename().string(), base);
    const auto listen = [&] {
        std::uint64_t seen = 0;
        pnsim::Simulation(net).run_until(4e6, [&](const pnsim::Firing& /*firing*/) { ++seen; });
        return seen;
    };
    show("  run_until with a callback", rate_of(listen), base, 1 / 1.5);
}

constexpr const char* patience = R"(param n = 1
place queue = n, idle = 1
arrive:  -> queue       delay exponential(rate=2)
start:   queue, idle -> busy
finish:  busy -> idle   delay exponential(rate=1)
give_up: queue ->       delay uniform(min=0, max=2 * n), servers inf
flow jobs = queue, busy)";

constexpr const char* sharing = R"(param n = 1
place cpu = n
finish: cpu -> think   delay uniform(min=0, max=2), servers inf, speed 1 / #cpu
submit: think -> cpu   delay exponential(mean=0.5), servers inf
flow jobs = cpu)";

constexpr const char* line = R"(param n = 1
place q[n + 1]
arrive: -> q[1]  delay exponential(rate=0.8)
for i in 1..n
  place q[i] = 4
  serve[i]: q[i] -> q[i + 1]  delay exponential(rate=1)
end)";

constexpr const char* cycles = R"(param n = 1
place q[n + 1]
arrive: -> q[1]  delay exponential(rate=0.8)
for i in 1..n
  place q[i] = 4, idle[i] = 1
  start[i]:  q[i], idle[i] -> busy[i]
  finish[i]: busy[i] -> idle[i], q[i + 1]  delay exponential(rate=1)
end)";

}  // namespace

int main() try {
    const std::filesystem::path examples = PNSIM_SOURCE_DIR "/pnml";
    fmt::print("{:<44}{:>7}{:>8}{:>8}\n", "Million firings a second", "", "ratio", "least");
    time_examples(examples);
    time_growth("waiting, each with a patience", patience, 10, 10'000, 4'000'000);
    time_growth("sharing a processor", sharing, 10, 10'000, 4'000'000);
    for (const char* file : {"service-cycle.pnml", "parallel-service.pnml", "limited-wait.pn"})
        time_callbacks(examples / file);
    time_growth("stations in a line", line, 1000, 100'000, 100'000'000);
    time_growth("service cycles in a line", cycles, 1000, 100'000, 200'000'000);
} catch (const std::exception& error) {
    std::ignore = std::fputs(error.what(), stderr);
    return 1;
}
