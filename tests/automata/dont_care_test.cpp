// Holds minimisation with don't-cares to a search of all smaller machines, and `covers` to an enumeration of words.
#include "pnsim/automata/dont_cares.hpp"

#include <bitset>
#include <map>
#include <random>
#include <set>

#include "pnsim/automata/operations.hpp"
#include "pnsim/formats/machine.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// A machine with an entry for each state and input. The next state is -1 where it is free. The start is 0.
struct OpenTable {
    struct Entry {
        int next = -1;
        std::string output = "--";
    };

    std::vector<std::vector<Entry>> rows;
};

bool does_bits(const std::string& given, const std::string& wanted) {
    return std::ranges::equal(given, wanted, [](char g, char w) { return w == '-' || g == w; });
}

bool add_bits(std::string& output, const std::string& more) {
    for (std::size_t bit = 0; bit < more.size(); ++bit) {
        if (output[bit] == '-') output[bit] = more[bit];
    }
    return does_bits(output, more);
}

/// Writes out the cubes of a machine with two input bits.
OpenTable open_table_of(const Machine& machine) {
    const auto number = [&](StateIndex z) {
        return static_cast<int>(z == machine.start ? 0U : (z == 0 ? machine.start : z));
    };
    OpenTable table;
    table.rows.assign(machine.states.size(), std::vector<OpenTable::Entry>(4));
    for (std::uint32_t z = 0; z < machine.states.size(); ++z) {
        for (const Move& move : machine.moves_from(StateIndex{z})) {
            for (unsigned x = 0; x < 4; ++x) {
                if (!does_bits(std::bitset<2>(x).to_string(), std::string(machine.inputs[move.input]))) continue;
                OpenTable::Entry& entry = table.rows[number(move.from)][x];
                if (move.to != no_state) entry.next = number(move.to);
                EXPECT_TRUE(add_bits(entry.output, std::string(machine.outputs[move.output])));
            }
        }
    }
    return table;
}

/// The length of a shortest word on which `given` fails what is `wanted`, level by level; 0 if there is none.
std::size_t first_failure(const OpenTable& given, const OpenTable& wanted) {
    std::set<std::pair<int, int>> pairs{{0, 0}};
    for (std::size_t length = 1; length <= given.rows.size() * wanted.rows.size(); ++length) {
        for (const auto& [g, w] : std::exchange(pairs, {})) {
            for (std::size_t x = 0; x < 4; ++x) {
                const OpenTable::Entry& does = given.rows[g][x];
                const OpenTable::Entry& must = wanted.rows[w][x];
                if (!does_bits(does.output, must.output) || (must.next >= 0 && does.next < 0)) return length;
                if (must.next >= 0) pairs.emplace(does.next, must.next);
            }
        }
    }
    return 0;
}

/// Whether the free moves of `small` can be chosen so that it does what is wanted, by trying them all.
bool can_be_filled(OpenTable small, const OpenTable& wanted) {  // NOLINT(misc-no-recursion): a level for each move
    std::vector<std::pair<int, int>> pairs{{0, 0}};
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        for (std::size_t x = 0; x < 4; ++x) {
            OpenTable::Entry& does = small.rows[pairs[i].first][x];
            const OpenTable::Entry& must = wanted.rows[pairs[i].second][x];
            if (!add_bits(does.output, must.output)) return false;
            if (must.next < 0) continue;
            if (does.next < 0) {
                // States that are not yet in use are all alike, so only the first of them is tried.
                const int highest = std::ranges::max(pairs).first;
                // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): && orders the two.
                while (++does.next < std::ssize(small.rows) && does.next <= highest + 1) {
                    if (can_be_filled(small, wanted)) return true;
                }
                return false;
            }
            if (std::ranges::count(pairs, std::pair(does.next, must.next)) == 0)
                pairs.emplace_back(does.next, must.next);
        }
    }
    return true;
}

/// KISS2 with gaps, open bits and outputs without a next state. With `as_cubes`, some rows hold two vectors.
Machine random_open_machine(std::mt19937& random, bool as_cubes) {
    const auto states = 2 + random() % 6;
    const auto bit = [&] { return "01----"[random() % 6]; };
    std::string text = ".i 2\n.o 2\n.r s0\n";
    for (unsigned z = 0; z < states; ++z) {
        const std::vector<std::vector<std::string>> shapes{{"00", "01", "10", "11"}, {"0-", "10", "11"}, {"-0", "-1"}};
        for (const std::string& cube : shapes[as_cubes ? random() % 3 : 0]) {
            if (random() % 5 == 0 && (z > 0 || cube.find('1') != std::string::npos)) continue;
            const std::string next = random() % 8 == 0 ? "*" : "s" + std::to_string(random() % states);
            text.append(cube)
                .append(" s")
                .append(std::to_string(z))
                .append(" ")
                .append(next)
                .append({' ', bit(), bit(), '\n'});
        }
    }
    Machine machine = read_machine(text, "m.kiss2");
    return as_cubes ? machine : expand_cubes(machine);
}

TEST(DontCares, NoSmallerMachineDoesAllThatIsSpecified) {
    int with_overlaps = 0;
    for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const Machine machine = random_open_machine(random, seed % 3 != 0);
        const auto [small, cover] = minimize_with_dont_cares(machine);
        const OpenTable wanted = open_table_of(machine);
        EXPECT_TRUE(cover.is_least());
        EXPECT_EQ(first_failure(open_table_of(small), wanted), 0U);
        EXPECT_TRUE(covers(small, machine).holds());
        std::size_t members = 0;
        for (const auto& states : cover.classes) members += states.size();
        with_overlaps += members > machine.states.size() ? 1 : 0;
        if (small.states.size() == 1 || small.states.size() > 4) continue;
        OpenTable smaller;
        smaller.rows.assign(small.states.size() - 1, std::vector<OpenTable::Entry>(4));
        EXPECT_FALSE(can_be_filled(smaller, wanted));
        smaller.rows.emplace_back(4);
        EXPECT_TRUE(smaller.rows.size() > 2 || can_be_filled(smaller, wanted));
    }
    EXPECT_GT(with_overlaps, 0);
}

TEST(DontCares, CoversFindsAShortestWord) {
    std::map<std::size_t, int> lengths;
    for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
        std::mt19937 random(seed);
        const Machine wanted = random_open_machine(random, true);
        Machine given = minimize_with_dont_cares(wanted).machine;
        if (given.rows.empty()) continue;
        given.rows[random() % given.rows.size()].output = static_cast<OutputIndex>(random() % given.outputs.size());
        const std::size_t length = first_failure(open_table_of(given), open_table_of(wanted));
        EXPECT_EQ(covers(given, wanted).word.size(), length) << seed;
        EXPECT_EQ(covers(expand_cubes(given), wanted).word.size(), length) << seed;
        ++lengths[length];
    }
    EXPECT_GE(lengths.size(), 4U);
}

TEST(DontCares, AMooreMachineKeepsItsKindAndItsFirstOutput) {
    const Machine moore = read_machine(";0;-;1;0\n;a;b;c;d\nx;b;c;d;-\n", "m.csv");
    const Machine small = minimize_with_dont_cares(moore).machine;
    EXPECT_EQ(small.kind, MachineKind::moore);
    EXPECT_EQ(small.states.size(), 3U);
    EXPECT_TRUE(covers(small, moore).holds());
    EXPECT_TRUE(covers(read_machine(";1;0\n;a;b\nx;b;b\n", "m.csv"), read_machine(";0\n;a\nx;a\n", "m.csv"))
                    .fails_on_empty_word);
}

TEST(DontCares, PlainMinimisingSaysWhenTheyCouldHelp) {
    const auto notes_on = [](const char* table) { return minimize(read_machine(table, "m.csv")).machine.notes; };
    for (const char* table : {";a;b\nx;b/0;-\n", ";a;b\nx;b/0;a/-\n", ";a;b\nx;b/01;a/0-\n"})
        EXPECT_THAT(notes_on(table), testing::ElementsAre(says("`minimize_with_dont_cares()`"))) << table;
    EXPECT_THAT(notes_on(";a;b\nx;b/0;a/1\n"), testing::IsEmpty());
}

TEST(DontCares, ASearchThatIsCutShortClaimsNoMoreThanItProved) {
    const Machine machine = read_machine(";a;b;c\nx;b/0;c/-;-\n", "m.csv");
    EXPECT_EQ(minimize_with_dont_cares(machine).machine.states.size(), 1U);
    const auto [hasty, cover] = minimize_with_dont_cares(machine, {.seconds = 0});
    EXPECT_FALSE(cover.is_least());
    EXPECT_TRUE(covers(hasty, machine).holds());
    EXPECT_THAT(hasty.notes, testing::ElementsAre(says("cut short")));
}

}  // namespace
}  // namespace pnsim::test
