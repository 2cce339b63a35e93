// Times machines on one thread: from text to minimal text, stepped alone, and inside a net.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <exception>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "pnsim/automata/machine_run.hpp"
#include "pnsim/automata/operations.hpp"
#include "pnsim/experiment/run.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/model/build.hpp"
#include "pnsim/net/attach.hpp"

namespace {

constexpr std::uint32_t inputs = 4;
constexpr std::uint32_t million = 1'000'000;

/// Of processor time, at the best of three tries.
double seconds_for(const std::function<void()>& work) {
    double best = HUGE_VAL;
    for (int i = 0; i < 3; ++i) {
        const std::clock_t began = std::clock();
        work();
        best = std::min(best, static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC);
    }
    return best;
}

/// `cell` gives the next state and the output, for a state and an input.
template <class Cell>
std::string table_of(std::uint32_t states, const Cell& cell) {
    std::string text;
    for (std::uint32_t z = 0; z < states; ++z) text += fmt::format(";s{}", z);
    for (std::uint32_t x = 0; x < inputs; ++x) {
        text += fmt::format("\nx{}", x);
        for (std::uint32_t z = 0; z < states; ++z) {
            const auto [next, output] = cell(z, x);
            text += fmt::format(";s{}/y{}", next, output);
        }
    }
    return text;
}

std::string random_table(std::uint32_t classes, std::uint32_t copies) {
    std::mt19937 random(1);
    std::vector<std::uint32_t> cells(std::size_t{classes} * inputs);
    for (std::uint32_t& cell : cells) cell = static_cast<std::uint32_t>(random() >> 1U);
    return table_of(classes * copies, [&](std::uint32_t z, std::uint32_t x) {
        const std::uint32_t cell = cells[z % classes * inputs + x];
        return std::pair(cell / 2 % classes + random() % copies * classes, cell % 2);
    });
}

/// Only its last state gives y1, so each round of refinement parts one state from the rest.
std::string chain_table(bool is_shuffled) {
    std::vector<std::uint32_t> order(million);
    std::iota(order.begin(), order.end(), 0);
    if (is_shuffled) std::shuffle(order.begin() + 1, order.end(), std::mt19937(1));
    std::vector<std::uint32_t> next(million, order.back());
    for (std::uint32_t i = 0; i + 1 < million; ++i) next[order[i]] = order[i + 1];
    return table_of(million, [&](std::uint32_t z, std::uint32_t x) {
        return std::pair(x == 0 ? next[z] : z, z == order.back() ? 1 : 0);
    });
}

void time_minimizing(const char* name, const std::string& table) {
    std::string least;
    const double minimizing = seconds_for([&] {
        least =
            pnsim::write_machine(pnsim::minimize(pnsim::read_machine(table)).machine, pnsim::MachineFormat::csv).text;
    });
    const double comparing = seconds_for([&] {
        if (!pnsim::compare(pnsim::read_machine(table), pnsim::read_machine(least)).are_equivalent())
            throw pnsim::Error({}, "the minimal machine differs");
    });
    fmt::print("{:<44}{:10.2f}{:10.2f}\n", name, minimizing, comparing);
}

void time_steps() {
    constexpr int rounds = 100;
    pnsim::MachineRun run(pnsim::load_machine(PNSIM_SOURCE_DIR "/pnml/detector.csv"));
    std::mt19937 random(1);
    std::vector<pnsim::InputIndex> word(million);
    for (pnsim::InputIndex& input : word) input = run.input(random() % 2 == 0 ? "0" : "1");
    const double seconds = seconds_for([&] {
        for (int i = 0; i < rounds; ++i) {
            for (const pnsim::InputIndex input : word) run.step(input);
        }
    });
    fmt::print("{:<44}{:10.1f}\n", "detector.csv alone", rounds / seconds);
}

/// The time to build the net and its report is that of a short run, and is taken off.
void time_in_a_net(std::uint32_t states) {
    pnsim::NetBuilder sources;
    pnsim::Attachment attachment{.name = "m"};
    for (std::uint32_t x = 0; x < inputs; ++x) {
        const std::string input = fmt::format("x{}", x);
        sources.place(input).transition("send_" + input).puts(input).with("delay", "exponential(rate=0.25)");
        attachment.ports[input] = input;
    }
    pnsim::Net net = sources.build();
    pnsim::attach(net, pnsim::read_machine(random_table(states, 1)), attachment);
    const auto until = [&](double time) {
        return seconds_for([&] { std::ignore = pnsim::run(net, {.until = time, .replications = 1, .threads = 1}); });
    };
    fmt::print("{:<44}{:10.2f}\n", fmt::format("{} states in a net", states), 1 / (until(million) - until(1)));
}

}  // namespace

int main() try {
    fmt::print("{:<44}{:>10}{:>10}\n", "Seconds for a million states", "minimize", "equiv");
    time_minimizing("random, with ten copies of each state", random_table(million / 10, 10));
    time_minimizing("random", random_table(million, 1));
    time_minimizing("a chain", chain_table(false));
    time_minimizing("a chain, shuffled", chain_table(true));
    fmt::print("\nMillion steps a second\n");
    time_steps();
    for (const std::uint32_t states : {4, 100, 1000, 10'000}) time_in_a_net(states);
} catch (const std::exception& error) {
    std::ignore = std::fputs(error.what(), stderr);
    return 1;
}
