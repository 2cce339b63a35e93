// Random machines against the definitions.
#include <gtest/gtest.h>

#include <algorithm>
#include <bitset>
#include <set>

#include "pnsim/automata/machine_run.hpp"
#include "pnsim/automata/operations.hpp"
#include "pnsim/formats/machine.hpp"
#include "support/plain_machine.hpp"

namespace pnsim::test {
namespace {

template <class Check>
void for_seeds(unsigned count, const Check& check) {
    for (unsigned seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        std::mt19937 random(seed);
        check(random);
    }
}

/// The shortest word that tells two states of one machine apart; the empty one counts for Moore's own outputs.
std::size_t apart_at(const PlainMachine& machine, const std::string& one, const std::string& other) {
    if (machine.kind == MachineKind::moore && machine.output.at({one, ""}) != machine.output.at({other, ""})) return 0;
    const std::size_t length = distance(machine, one, machine, other);
    return length == 0 ? SIZE_MAX : length;
}

/// States of the second kind that are equivalent still cannot merge if one input enters them with different outputs.
bool are_entered_alike(const PlainMachine& machine, const std::string& one, const std::string& other) {
    std::map<std::string, std::set<std::string>> outputs;
    for (const auto& [cell, to] : machine.next) {
        if (to == one || to == other) outputs[cell.second].insert(machine.output.at({to, cell.second}));
    }
    return std::ranges::all_of(outputs, [](const auto& entry) { return entry.second.size() == 1; });
}

TEST(RandomMachines, RunAsTheirKindSays) {
    for_seeds(300, [](std::mt19937& random) {
        const PlainMachine machine = random_machine(random);
        MachineRun run(machine.build());
        std::string state = machine.start;
        for (int i = 0; i < 30; ++i) {
            const std::string& input = machine.inputs[random() % machine.inputs.size()];
            if (const auto step = machine.step(state, input)) {
                EXPECT_EQ(run.step(input), step->output);
                state = step->next;
            } else {
                EXPECT_THROW(run.step(input), Error);
            }
            EXPECT_EQ(run.name(run.state()), state);
        }
    });
}

TEST(RandomMachines, KeepTheirBehaviourWhenConverted) {
    for_seeds(1000, [](std::mt19937& random) {
        const PlainMachine machine = random_machine(random);
        const Machine mealy = to_mealy(machine.build());
        const Machine moore = to_moore(machine.build());
        EXPECT_EQ(mealy.kind, MachineKind::mealy);
        EXPECT_EQ(moore.kind, MachineKind::moore);
        for (const Machine& made : {mealy, moore, to_mealy(moore), to_moore(mealy)})
            EXPECT_EQ(distance(machine, plain(made)), 0U);
    });
}

TEST(RandomMachines, KeepTheirBehaviourWhenMinimisedAndThenNoTwoStatesCanMerge) {
    int shrunk = 0;
    for_seeds(1500, [&](std::mt19937& random) {
        const PlainMachine machine = random_machine(random, random() % 8 == 0 ? 40 : 10);
        const PlainMachine least = plain(minimize(machine.build()).machine);
        EXPECT_EQ(least.kind, machine.kind);
        EXPECT_EQ(distance(machine, least), 0U);
        EXPECT_EQ(least.reachable().size(), least.states.size());
        if (machine.kind == MachineKind::moore) {
            EXPECT_EQ(least.output.at({least.start, ""}), machine.output.at({machine.start, ""}));
        }
        for (const std::string& one : least.states) {
            for (const std::string& other : least.states) {
                if (one >= other || apart_at(least, one, other) != SIZE_MAX) continue;
                EXPECT_TRUE(least.kind == MachineKind::second_kind && !are_entered_alike(least, one, other));
            }
        }
        shrunk += least.states.size() < machine.reachable().size() ? 1 : 0;
    });
    EXPECT_GT(shrunk, 400);
}

TEST(RandomMachines, HaveThePartitionsThatWordsOfEachLengthMake) {
    for_seeds(400, [](std::mt19937& random) {
        const PlainMachine machine = random_machine(random, 16);
        const Equivalence found = minimize(machine.build(), {.steps = true}).equivalence;
        EXPECT_EQ(found.steps.back().class_of, found.partition.class_of);
        const std::vector<std::string> reachable = machine.reachable();
        for (std::size_t a = 0; a < machine.states.size(); ++a) {
            const bool is_reached = std::ranges::count(reachable, machine.states[a]) > 0;
            EXPECT_EQ(found.partition.class_of[a] != Partition::unreachable, is_reached);
            for (std::size_t b = 0; b < a && is_reached; ++b) {
                if (found.partition.class_of[b] == Partition::unreachable) continue;
                const std::size_t length = apart_at(machine, machine.states[a], machine.states[b]);
                for (std::size_t i = 0; i < found.steps.size(); ++i)
                    EXPECT_EQ(found.steps[i].class_of[a] == found.steps[i].class_of[b],
                              length > found.first_length + i);
            }
        }
    });
}

// Rounds alone give the steps, so deep machines hold Hopcroft's method against them.
TEST(RandomMachines, ThatAreDeepEndInTheirLastPartition) {
    int deep = 0;
    for_seeds(400, [&](std::mt19937& random) {
        const Equivalence found = minimize(random_machine(random, 300).build(), {.steps = true}).equivalence;
        EXPECT_EQ(found.steps.back().class_of, found.partition.class_of);
        deep += found.steps.size() > 10 ? 1 : 0;
    });
    EXPECT_GT(deep, 20);
}

TEST(RandomMachines, AreToldApartByAShortestWord) {
    std::size_t longest = 0;
    for_seeds(3000, [&](std::mt19937& random) {
        const PlainMachine one = random_machine(random, 20);
        PlainMachine other = random() % 4 == 0 ? random_machine(random) : plain(to_moore(one.build()));
        other.next[{other.states[random() % other.states.size()], other.inputs[0]}] =
            other.states[random() % other.states.size()];
        const Comparison found = compare(one.build(), other.build());
        ASSERT_EQ(found.word.size(), distance(one, other));
        std::string here = one.start;
        std::string there = other.start;
        for (std::size_t i = 0; i < found.word.size(); ++i) {
            const auto a = one.step(here, found.word[i]);
            const auto b = other.step(there, found.word[i]);
            ASSERT_EQ(a && b && a->output == b->output, i + 1 < found.word.size());
            here = a ? a->next : "";
            there = b ? b->next : "";
            EXPECT_EQ(found.first[i].state.value_or(""), here);
        }
        longest = std::max(longest, found.word.size());
    });
    EXPECT_GT(longest, 10U);
}

/// Steps the whole beside its parts. `parts` moves those, and gives the output, or nothing if one has no move.
template <class Parts>
void expect_same_steps(std::mt19937& random, const Machine& whole, const Parts& parts) {
    MachineRun run(whole);
    for (int i = 0; i < 30; ++i) {
        const std::string input(whole.inputs[static_cast<std::uint32_t>(random() % whole.inputs.size())]);
        const std::optional<std::string> output = parts(input);
        if (!output) {
            EXPECT_THROW(run.step(input), Error);
            return;
        }
        EXPECT_EQ(run.step(input), *output);
    }
}

/// Moves the machine's start, unless it does not know the input.
std::optional<std::string> advance(PlainMachine& machine, const std::string& input) {
    if (std::ranges::count(machine.inputs, input) == 0) return "";
    const auto step = machine.step(machine.start, input);
    if (!step) return std::nullopt;
    machine.start = step->next;
    return step->output;
}

TEST(RandomMachines, ComposeAsTheirPartsRun) {
    for_seeds(600, [](std::mt19937& random) {
        PlainMachine a = random_machine(random);
        PlainMachine b = random_machine(random);
        expect_same_steps(random, compose(a.build(), b.build(), Wiring::parallel),
                          [&](const std::string& x) -> std::optional<std::string> {
                              const auto y = advance(a, x);
                              const auto v = advance(b, x);
                              if (!y || !v) return std::nullopt;
                              return (*y + *v).empty() ? "" : (y->empty() ? "-" : *y) + "+" + (v->empty() ? "-" : *v);
                          });
        if (a.inputs.size() > b.inputs.size()) return;
        expect_same_steps(random, compose(a.build(), b.build()), [&](const std::string& x) {
            const auto y = advance(a, x);
            return y ? advance(b, *y) : y;
        });
    });
}

TEST(RandomMachines, ComposeWithFeedbackAsTheirPartsRun) {
    for_seeds(200, [](std::mt19937& random) {
        const auto bit = [&] { return std::to_string(random() % 2); };
        PlainMachine a{MachineKind::mealy, {"0", "1"}, {"p+0", "p+1", "q+0", "q+1"}, "0"};
        PlainMachine b{MachineKind::moore, {"0", "1"}, {"0", "1"}, "0"};
        for (const std::string state : {"0", "1"}) {
            for (const std::string& input : a.inputs) {
                a.next[{state, input}] = bit();
                a.output[{state, input}] = bit();
            }
            for (const std::string& input : b.inputs) b.next[{state, input}] = bit();
            b.output[{state, ""}] = state;
        }
        expect_same_steps(random, compose(a.build(), b.build(), Wiring::feedback), [&](const std::string& x) {
            auto y = advance(a, x + "+" + b.output.at({b.start, ""}));
            advance(b, y.value());
            return y;
        });
    });
}

/// KISS2 whose rows overlap but agree, and the same machine with a move for each vector.
std::pair<std::string, PlainMachine> random_cubes(std::mt19937& random) {
    constexpr std::size_t bits = 4;
    PlainMachine full{.states = {"a", "b", "c", "d"}, .start = "a"};
    for (unsigned vector = 0; vector < 1U << bits; ++vector)
        full.inputs.push_back(std::bitset<bits>(vector).to_string());
    std::string text = ".i 4\n.o 2\n.r a\n";
    const auto cube_of = [&](std::size_t size) {
        std::string cube;
        while (cube.size() < size) cube += std::string_view("01--")[random() % 4];
        return cube;
    };
    const auto meet = [](char a, char b) { return a == '-' || b == '-' || a == b; };
    for (int row = 0; row < 60; ++row) {
        const std::string from = row == 0 ? "a" : full.states[random() % 4];
        const std::string to = full.states[random() % 4];
        const std::string cube = cube_of(bits);
        const std::string output = cube_of(2);
        PlainMachine more = full;
        bool agrees = true;
        for (const std::string& vector : full.inputs) {
            if (!std::ranges::equal(vector, cube, meet)) continue;
            std::string& joint = more.output.try_emplace({from, vector}, output).first->second;
            agrees = agrees && more.next.try_emplace({from, vector}, to).first->second == to &&
                     std::ranges::equal(joint, output, meet);
            std::ranges::transform(joint, output, joint.begin(), [](char a, char b) { return a == '-' ? b : a; });
        }
        if (!agrees) continue;
        full = more;
        for (const std::string& field : {cube, from, to, output}) text += field + " ";
        text += "\n";
    }
    return {text, full};
}

TEST(RandomMachines, WithCubesAreLikeThoseWithVectors) {
    for_seeds(150, [](std::mt19937& random) {
        const auto [text, full] = random_cubes(random);
        const Machine cubes = read_machine(text, "m.kiss2");
        EXPECT_TRUE(describe(cubes).is_deterministic());
        const Minimized least = minimize(cubes, {.steps = true});
        const Minimized of_vectors = minimize(full.build(), {.steps = true});
        EXPECT_EQ(least.machine.states.size(), of_vectors.machine.states.size());
        EXPECT_EQ(least.equivalence.steps.size(), of_vectors.equivalence.steps.size());
        for (const Machine& made : {cubes, least.machine, to_moore(cubes), minimize(to_moore(cubes)).machine}) {
            EXPECT_EQ(distance(full, plain(expand_cubes(made))), 0U);
            for (const char* file : {"m.kiss2", "m.csv", "m.pnml"})
                EXPECT_TRUE(compare(read_machine(write_machine(made, machine_format_of(file)).text, file), cubes)
                                .are_equivalent());
        }
        PlainMachine changed = full;
        std::next(changed.next.begin(), static_cast<std::ptrdiff_t>(random() % changed.next.size()))->second = "a";
        EXPECT_EQ(compare(cubes, changed.build()).word.size(), distance(full, changed));
    });
}

}  // namespace
}  // namespace pnsim::test
