#include "pnsim/automata/operations.hpp"

#include "pnsim/automata/machine_run.hpp"
#include "pnsim/formats/machine.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

TEST(Machines, ARunIsAValue) {
    MachineRun run(MachineBuilder().move("off", "press", "on", "light").move("on", "press", "off", "dark").build());
    const InputIndex press = run.input("press");
    EXPECT_EQ(run.name(run.step(press)), "light");
    MachineRun saved = run;
    EXPECT_EQ(run.step("press"), "dark");
    EXPECT_EQ(saved.name(saved.state()), "on");
    saved.reset();
    EXPECT_EQ(saved.step("press"), "light");
    EXPECT_THAT(refusal([&] { run.step("pres"); }), says("no input 'pres'", "Did you mean 'press'"));
    EXPECT_THAT(refusal([&] { run.step(InputIndex{7}); }), says("number 7"));
}

TEST(Machines, ContradictionsAreRefused) {
    EXPECT_THAT(refusal([] { MachineBuilder(MachineKind::moore).state("a", "0").move("a", "x", "a", "1"); }),
                says("'a' has two outputs"));
    EXPECT_THAT(
        refusal([] {
            std::ignore =
                MachineBuilder(MachineKind::second_kind).move("a", "x", "b", "0").move("b", "x", "b", "1").build();
        }),
        says("entering 'b' on 'x'"));
    Machine broken = MachineBuilder().move("a", "x", "a").build();
    broken.next[0] = StateIndex{5};
    EXPECT_THAT(refusal([&] { std::ignore = minimize(broken); }), says("do not fit"));
}

TEST(Machines, OnlyWhatNeedsOneMoveRefusesSeveral) {
    const Machine machine =
        MachineBuilder().move("a", "x", "b", "0").move("b", "y", "a", "0").move("b", "y", "b", "0").state("c").build();
    const MachineDescription found = describe(machine);
    EXPECT_EQ(found.unreachable, std::vector<std::uint32_t>{2});
    EXPECT_EQ(found.gap_count, 4U);
    ASSERT_EQ(found.conflicts.size(), 1U);
    EXPECT_EQ(found.conflicts[0].input, "y");
    EXPECT_EQ(to_moore(machine).rivals.size(), 1U);
    const auto conflict = says("not deterministic", "input 'y'", "state 'b'");
    EXPECT_THAT(refusal([&] { std::ignore = minimize(machine); }), conflict);
    EXPECT_THAT(refusal([&] { std::ignore = compare(machine, machine); }), conflict);
    MachineRun run(machine);
    EXPECT_EQ(run.step("x"), "0");
    EXPECT_THAT(refusal([&] { run.step("y"); }), conflict);
}

TEST(Machines, APartialOneMayNotBecomeTheLeast) {
    const Machine least = minimize(read_machine(";a;b\nx;b/0;a/0\ny;a/1;-\n")).machine;
    EXPECT_EQ(least.states.size(), 2U);
    EXPECT_THAT(least.notes, testing::ElementsAre(says("may not be the least")));
}

TEST(Machines, OutputsOfTheSecondKindThatNoMoveGivesKeepNoStatesApart) {
    const std::string matrices = "kind,second-kind\nnext,p,q\nx,p,p\ny,q,q\noutput,p,q\nx,a,b\ny,c,d\n";
    MachineRun run(minimize(read_machine(matrices)).machine);
    EXPECT_EQ(run.machine().states.size(), 1U);
    EXPECT_EQ(run.step("y"), "d");
    EXPECT_EQ(run.step("x"), "a");
}

TEST(Machines, ALongChainStaysAndALongCycleFolds) {
    constexpr std::uint32_t length = 50'000;
    MachineBuilder chain;
    MachineBuilder cycle;
    for (std::uint32_t z = 0; z < length; ++z) {
        chain.move(std::to_string(z), "x", std::to_string(std::min(z + 1, length - 1)), z + 1 == length ? "1" : "0");
        cycle.move(std::to_string(z), "x", std::to_string((z + 1) % length), (z + 1) % 10'000 == 0 ? "1" : "0");
    }
    EXPECT_EQ(minimize(chain.build()).machine.states.size(), length);
    EXPECT_EQ(minimize(cycle.build()).machine.states.size(), 10'000U);
    EXPECT_EQ(compare(chain.build(), cycle.build()).word.size(), 10'000U);
    EXPECT_THAT(refusal([&] { std::ignore = minimize(chain.build(), {.steps = true}); }),
                says("without `MinimizeOptions::steps`"));
}

TEST(Machines, WideCubesAreNotExpanded) {
    constexpr std::size_t bits = 60;
    std::string text = ".i 60\n.o 1\n" + std::string(bits, '0') + " * a 0\n";
    for (std::size_t bit = 0; bit < bits; ++bit) {
        const std::string cube = std::string(bits, '-').replace(bit, 1, "1");
        text.append(cube).append(" a b 1\n").append(cube).append(" b a 1\n");
    }
    const Machine any = read_machine(text, "or.kiss2");
    EXPECT_TRUE(describe(any).is_complete());
    EXPECT_EQ(minimize(any).machine.states.size(), 1U);
    EXPECT_EQ(MachineRun(any).step(std::string(bits - 1, '0') + "1"), "1");
    const Machine last_ignored = read_machine(".i 60\n.o 1\n" + std::string(bits, '-') + " a a 1\n", "one.kiss2");
    EXPECT_THAT(compare(any, last_ignored).word, testing::ElementsAre(std::string(bits, '0')));
    EXPECT_THAT(refusal([&] { std::ignore = expand_cubes(any); }), says("60 bits"));
    const Machine clashing = read_machine(".i 3\n.o 1\n1-- a a 1\n-11 a a 0\n", "clash.kiss2");
    EXPECT_THAT(refusal([&] { std::ignore = minimize(clashing); }), says("input '111'", "state 'a'"));
}

TEST(Machines, WiringThatCannotWorkIsRefused) {
    const Machine echo = read_machine(";a\n0;a/0\n1;a/1\n");
    EXPECT_THAT(refusal([&] { std::ignore = compose(read_machine(";a\n0;a/2\n"), echo); }), says("gives '2'"));
    EXPECT_THAT(refusal([&] { std::ignore = compose(echo, echo, Wiring::feedback); }), says("neither", "Moore"));
}

TEST(Machines, AnInverterThatIsFedBackOscillates) {
    const Machine inverter = read_machine(";a\n0;a/1\n1;a/0\n");
    const Machine lag = read_machine(";0;1\n;p;q\n0;p;p\n1;q;q\n");
    MachineRun ring(compose(inverter, lag, Wiring::feedback));
    MachineRun turned(compose(lag, inverter, Wiring::feedback));
    for (const char* output : {"1", "0", "1"}) {
        EXPECT_EQ(ring.step("tick"), output);
        EXPECT_EQ(turned.step("tick"), output);
    }
}

}  // namespace
}  // namespace pnsim::test
