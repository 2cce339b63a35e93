// Machines inside nets, against plain nets and against the machine alone.

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/attach.hpp"
#include "pnsim/net/flatten.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "support/plain_machine.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

Net example(const std::string& name) { return load_net(PNSIM_SOURCE_DIR "/pnml/" + name + ".pn"); }

Machine toggle() { return read_machine(";even;odd\nflip;odd/one;even/zero\nkeep;even/zero;-\n", "toggle.csv"); }

TEST(MachinesInNets, TheHysteresisControllerIsAPlainNet) {
    const Net plain_net = read_net(R"(
        place off = 1
        arrive: -> jobs   delay exponential(rate=1.2)
        serve:  jobs ->   delay exponential(rate=1), servers 1 + #on
        open:   off -> on guard #jobs >= 5
        close:  on -> off guard #jobs <= 1
        flow system = jobs
        measure share_double = mean(#on))",
                                   "plain.pn");
    const Results exact = solve(plain_net);
    const Results solved = solve(example("hysteresis"));
    const Results simulated = run(example("hysteresis"), {.precision = 0.02});
    const double population = exact.flow("system").population.value;
    EXPECT_NEAR(solved.flow("system").population.value, population, 1e-6);
    EXPECT_NEAR(solved.measure("share_double").value, exact.measure("share_double").value, 1e-6);
    EXPECT_TRUE(estimates(simulated.flow("system").population, population));
    EXPECT_TRUE(estimates(simulated.measure("openings"), exact.transition("open").throughput.value));

    Net eager = example("hysteresis");
    set(eager, "upper", "2");
    EXPECT_NEAR(solve(eager).flow("system").population.value, 1.2 + erlang_c(2, 1.2) * 1.2 / 0.8, 1e-6);
}

TEST(MachinesInNets, TheTrafficLightFiresAsAPlainNet) {
    const Net plain_net = read_net(R"(
        time_unit s
        north_arrives: -> north_cars   delay exponential(rate=600 / 1 h)
        east_arrives:  -> east_cars    delay exponential(rate=400 / 1 h)
        north_crosses: north_cars ->   delay 2, guard #timing[0] + #look[0] + #stay[0] + #leave[0] > 0
        east_crosses:  east_cars ->    delay 2, guard #timing[1] + #look[1] + #stay[1] + #leave[1] > 0
        place timing[0] = 1
        for i in 0..1
          ends[i]:   timing[i] -> look[i]     delay 20
          car[i]:    look[i] -> leave[i]      priority 2, guard if(i == 0, #east_cars, #north_cars) > 0
          none[i]:   look[i] -> stay[i]
          again[i]:  stay[i] -> timing[i]     delay 1
          stop[i]:   leave[i] -> red[i]       delay 1
          clear[i]:  red[i] -> change[i]      delay 3
          go[i]:     change[i] -> timing[1 - i] delay 1
        end)",
                                   "plain.pn");
    auto with_machine = firing_times(example("traffic-light"), 20'000);
    auto without = firing_times(plain_net, 20'000);
    for (const char* road : {"north_crosses", "east_crosses"}) {
        EXPECT_GT(without[road].size(), 2000U);
        EXPECT_THAT(with_machine[road], testing::Pointwise(testing::DoubleNear(1e-6), without[road]));
    }
}

// Inputs come faster than they are taken, so only their ages can keep their order.
TEST(MachinesInNets, ReadTheOldestInputAndAnswerAfterTheDelay) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        std::mt19937 random(seed);
        const PlainMachine machine = random_machine(random);
        Sketch sketch;
        Attachment attachment{.name = "m", .delay = "3"};
        const Machine built = machine.build();
        const auto port = [](const Symbols& others, const std::string& role, const std::string& name) {
            return others.find(name) == Symbols::absent ? name : role + name;
        };
        for (const std::string& input : machine.inputs) {
            sketch.place(input);
            attachment.ports[port(built.outputs, "in.", input)] = input;
        }
        std::vector<PlainMachine::Step> steps;
        for (std::string state = machine.start; steps.size() < 12;) {
            const std::string& input = machine.inputs[random() % machine.inputs.size()];
            const auto step = machine.step(state, input);
            if (!step) break;
            sketch.at(std::to_string(steps.size() + 1), input);
            state = steps.emplace_back(*step).next;
        }
        attach(sketch.net, built, attachment);
        Simulation game(sketch.net);
        std::map<std::string, Tokens> given;
        for (std::size_t i = 0; i < steps.size(); ++i) {
            game.run_until(4 + 3 * static_cast<double>(i));
            EXPECT_EQ(game.tokens(game.place("m." + steps[i].next)), 1) << seed;
            if (!steps[i].output.empty()) ++given["m." + port(built.inputs, "out.", steps[i].output)];
            for (const auto& [place, count] : given) EXPECT_EQ(game.tokens(game.place(place)), count) << seed;
        }
    }
}

TEST(MachinesInNets, OneThatFeedsAnotherKeepsTheOrderWithinAnInstant) {
    const Machine strict = read_machine(";a;b\none;b/ok;-\nzero;-;a/ok\n");
    for (const char* name : {"a", "z"}) {
        Sketch sketch;
        sketch.place("flips", 100).place("one").place("zero");
        attach(sketch.net, toggle(), {"m", {{"flip", "flips"}, {"one", "one"}, {"zero", "zero"}}});
        attach(sketch.net, strict, {name, {{"one", "one"}, {"zero", "zero"}}});
        Simulation game(sketch.net);
        game.run_until(1);
        EXPECT_EQ(game.tokens(game.place(name + std::string(".ok"))), 100);
    }
}

TEST(MachinesInNets, AnInputWithNoMoveIsAnError) {
    Sketch sketch;
    sketch.at("1", "keeps").at("2", "flips").at("5", "keeps");
    attach(sketch.net, toggle(), {"m", {{"flip", "flips"}, {"keep", "keeps"}}});
    const Net written = read_net(write_net(flatten(sketch.net), Format::text).text, "copy.pn");
    for (const Net& net : {sketch.net, written})
        EXPECT_THAT(refusal(net), says("no move for the input 'keep' in the state 'odd'", "at time 5"));
}

TEST(MachinesInNets, TheSolverNamesTheMissingMoveToo) {
    Sketch sketch;
    sketch.transition("flip", "", "flips", exponential(1)).transition("keep", "", "keeps", exponential(1));
    attach(sketch.net, toggle(), {"m", {{"flip", "flips"}, {"keep", "keeps"}}});
    EXPECT_THAT(refusal([&] { std::ignore = solve(sketch.net); }), says("no move for the input 'keep'"));
}

TEST(MachinesInNets, OneWithADelayIsSolvedUnlessItsInputsPileUp) {
    const auto with_callers = [](int callers) {
        Sketch sketch;
        sketch.place("ready", callers)
            .transition("flip", "ready", "flips", exponential(1))
            .transition("keep", "ready", "keeps", exponential(2));
        attach(sketch.net, read_machine(";even;odd\nflip;odd/done;even/done\nkeep;even/done;odd/done\n"),
               {"m", {{"flip", "flips"}, {"keep", "keeps"}, {"done", "ready"}}, "exponential(rate=6)"});
        return sketch.net;
    };
    // A call takes 1/3 and its answer 1/6, and one in three is a flip.
    EXPECT_NEAR(solve(with_callers(1)).transition("flip").throughput.value, 2.0 / 3, 1e-12);
    EXPECT_THAT(refusal([&] { std::ignore = solve(with_callers(3)); }),
                says("'m.take.flip' and 'm.take.keep'", "flips = 1", "have waited", "pnsim run"));
}

TEST(MachinesInNets, AnyExpressionCanStopTheRunWithItsOwnWords) {
    Sketch sketch;
    sketch.transition("fill", "", "queue", {{"delay", "1"}, {"guard", R"(if(#queue > 2, error("overflow"), true))"}});
    EXPECT_THAT(refusal(sketch), says("overflow (at time 3"));
}

TEST(MachinesInNets, WrongUseIsRefused) {
    const auto fault = [](const Machine& machine, const Attachment& attachment) {
        Sketch sketch;
        attach(sketch.place("p").net, machine, attachment);
        return refusal([&] { std::ignore = flatten(sketch.net); });
    };
    EXPECT_THAT(fault(toggle(), {"m", {{"flop", "p"}}}), says("'flop'", "Did you mean 'flip'"));
    EXPECT_THAT(fault(toggle(), {"m", {{"flip", "q"}}}), says("'q' is not declared"));
    EXPECT_THAT(fault(read_machine("connections,p\np,a/0 | a/1\n"), {"m"}), says("not deterministic"));
}

}  // namespace
}  // namespace pnsim::test
