// Machines so large that a net passes their inputs down through groups of states.
#include <random>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/net/attach.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

std::string numbered(const char* stem, std::size_t number) { return stem + std::to_string(number); }

// Inputs come faster than they are taken, and the last has no move.
TEST(LargeMachinesInNets, StepAsTheirTablesSay) {
    for (const auto& [states, inputs] : {std::pair(9U, 20U), {40U, 2U}, {2100U, 2U}}) {
        std::mt19937 random(states);
        std::vector<std::size_t> next(std::size_t{states} * inputs);
        MachineBuilder builder;
        for (std::size_t cell = 0; cell < next.size(); ++cell) {
            next[cell] = random() % states;
            builder.move(numbered("z", cell / inputs), numbered("x", cell % inputs), numbered("z", next[cell]),
                         numbered("y", cell % 7));
        }
        Sketch sketch;
        Attachment attachment{.name = "m", .ports = {{"odd", "odd"}}, .delay = "3"};
        std::vector<std::size_t> word(60);
        for (std::size_t i = 0; i < word.size(); ++i) {
            const std::string input = numbered("x", word[i] = random() % inputs);
            sketch.at(std::to_string(i + 1), input);
            attachment.ports[input] = input;
        }
        sketch.at("100", "odd");
        attach(sketch.net, builder.input("odd").build(), attachment);
        Simulation game(sketch.net);
        std::map<std::size_t, Tokens> given;
        std::size_t state = 0;
        for (std::size_t i = 0; i < word.size(); ++i) {
            game.run_until(3.5 + 3 * static_cast<double>(i));
            ASSERT_EQ(game.tokens(game.place(numbered("m.z", state))), 1);
            const std::size_t cell = state * inputs + word[i];
            state = next[cell];
            ++given[cell % 7];
            game.run_until(4 + 3 * static_cast<double>(i));
            ASSERT_EQ(game.tokens(game.place(numbered("m.z", state))), 1);
            for (const auto& [output, count] : given)
                ASSERT_EQ(game.tokens(game.place(numbered("m.y", output))), count);
        }
        EXPECT_THAT(refusal([&] { game.run_until(200); }), says("no move for the input 'odd'", numbered("'z", state)));
    }
}

// A counter that goes up at the rate 0.9 and down at 1 is the queue M/M/1/K.
TEST(LargeMachinesInNets, AreSolvedExactly) {
    constexpr std::size_t top = 49;
    MachineBuilder counter;
    for (std::size_t z = 0; z <= top; ++z) {
        counter.move(numbered("z", z), "up", numbered("z", std::min(top, z + 1)));
        counter.move(numbered("z", z), "down", numbered("z", z == 0 ? 0 : z - 1));
    }
    Sketch sketch;
    sketch.transition("rise", "", "ups", exponential(0.9)).transition("fall", "", "downs", exponential(1));
    attach(sketch.net, counter.build(), {"m", {{"up", "ups"}, {"down", "downs"}}});
    EXPECT_NEAR(solve(sketch.net).place("m.z20").tokens.value, 0.1 * std::pow(0.9, 20) / (1 - std::pow(0.9, top + 1)),
                1e-9);
}

}  // namespace
}  // namespace pnsim::test
