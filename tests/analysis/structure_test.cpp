// The structure of random nets against the definitions, applied by brute force, and its conclusions against a search.
#include "pnsim/analysis/structure.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <numeric>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/report/markings.hpp"
#include "support/matrix_net.hpp"

namespace pnsim::test {
namespace {

using Matrix = std::vector<MatrixNet::Vector>;

unsigned support_of(const MatrixNet::Vector& weights) {
    unsigned bits = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) bits |= (weights[i] > 0 ? 1U : 0U) << i;
    return bits;
}

Matrix transposed(const Matrix& matrix) {
    Matrix columns(matrix.front().size());
    for (const auto& row : matrix) {
        for (std::size_t i = 0; i < row.size(); ++i) columns[i].push_back(row[i]);
    }
    return columns;
}

/// All the non-empty siphons, as bits. With the matrices swapped, these are the traps.
std::vector<unsigned> all_siphons(const Matrix& pre, const Matrix& post) {
    std::vector<unsigned> siphons;
    for (unsigned set = 1; set < 1U << pre.front().size(); ++set) {
        const auto takes_if_it_gives = [&](const auto& inputs, const auto& outputs) {
            return (support_of(outputs) & set) == 0 || (support_of(inputs) & set) != 0;
        };
        if (std::ranges::equal(pre, post, takes_if_it_gives)) siphons.push_back(set);
    }
    return siphons;
}

std::multiset<unsigned> minimal_among(const std::vector<unsigned>& sets) {
    std::multiset<unsigned> minimal;
    for (const unsigned set : sets) {
        if (std::ranges::count_if(sets, [&](unsigned other) { return (other & ~set) == 0; }) == 1) minimal.insert(set);
    }
    return minimal;
}

std::multiset<unsigned> as_bits(const Structure::PlaceSets& sets) {
    std::multiset<unsigned> all;
    for (const Structure::PlaceSet& set : sets.members) {
        unsigned bits = 0;
        for (const std::uint32_t p : set.places) bits |= 1U << p;
        all.insert(bits);
    }
    return all;
}

TEST(StructureProperty, SiphonsAndTrapsAreThoseOfAllSubsets) {
    std::map<bool, int> seen;
    for (unsigned seed = 0; seed < 1500 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const MatrixNet net(seed, 9, 14);
        const Structure found = structure(net.sketch());
        const std::vector<unsigned> siphons = all_siphons(net.pre, net.post);
        const std::vector<unsigned> traps = all_siphons(net.post, net.pre);
        EXPECT_EQ(as_bits(found.siphons), minimal_among(siphons));
        EXPECT_EQ(as_bits(found.traps), minimal_among(traps));
        const bool property = std::ranges::all_of(siphons, [&](unsigned siphon) {
            return std::ranges::any_of(
                traps, [&](unsigned trap) { return (trap & ~siphon) == 0 && (trap & support_of(net.initial)) != 0; });
        });
        EXPECT_EQ(found.siphon_trap_property, property);
        ++seen[property];

        const Structure part = structure(net.sketch(), {.most_work = seed});
        EXPECT_TRUE(std::ranges::includes(as_bits(found.siphons), as_bits(part.siphons)));
        EXPECT_TRUE(!part.complete || as_json(part) == as_json(found));
        EXPECT_EQ(part.siphon_trap_property.value_or(property), property);
    }
    EXPECT_GT(std::min(seen[false], seen[true]), 200);
}

/// Fourier-Motzkin elimination: whether some v > 0 has row · v ≥ 0 for each row. The last entry of an inequality is 1
/// if it is strict.
bool has_positive_solution(const Matrix& rows) {
    const std::size_t unknowns = rows.front().size();
    std::set<MatrixNet::Vector> system;
    for (std::size_t i = 0; i < rows.size() + unknowns; ++i) {
        MatrixNet::Vector row = i < rows.size() ? rows[i] : MatrixNet::Vector();
        row.resize(unknowns + 1);
        if (i >= rows.size()) row[i - rows.size()] = row.back() = 1;
        system.insert(row);
    }
    const auto cancelled = [&](const MatrixNet::Vector& up, const MatrixNet::Vector& down, std::size_t i) {
        MatrixNet::Vector sum;
        Tokens common = 0;
        for (std::size_t j = 0; j < unknowns; ++j)
            common = std::gcd(common, sum.emplace_back(down[j] * up[i] - up[j] * down[i]));
        for (Tokens& entry : sum) entry /= std::max<Tokens>(common, 1);
        sum.push_back(std::max(up.back(), down.back()));
        return sum;
    };
    for (std::size_t i = 0; i < unknowns; ++i) {
        std::set<MatrixNet::Vector> next;
        for (const auto& up : system) {
            if (up[i] == 0) next.insert(up);
            for (const auto& down : system) {
                if (up[i] > 0 && down[i] < 0) next.insert(cancelled(up, down, i));
            }
        }
        system = next;
    }
    return std::ranges::none_of(system, [](const auto& row) { return row.back() == 1; });
}

void expect_property(const Structure::LinearProperty& property, const Matrix& at_least_zero) {
    ASSERT_EQ(property.holds, has_positive_solution(at_least_zero));
    if (property.holds != true) return;
    MatrixNet::Vector values;
    for (const std::string& digits : property.vector) EXPECT_GT(values.emplace_back(std::stoll(digits)), 0);
    ASSERT_EQ(values.size(), at_least_zero.front().size());
    for (const auto& row : at_least_zero)
        EXPECT_GE(std::inner_product(row.begin(), row.end(), values.begin(), Tokens{0}), 0);
}

Matrix with_negations(Matrix rows) {
    for (MatrixNet::Vector row : Matrix(rows)) {
        for (Tokens& entry : row) entry = -entry;
        rows.push_back(row);
    }
    return rows;
}

TEST(StructureProperty, TheLinearPropertiesAgreeWithElimination) {
    std::map<std::vector<bool>, int> kinds;
    for (unsigned seed = 0; seed < 1500 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const MatrixNet net(seed, 5, 5);
        Matrix gains = net.post;
        Matrix losses = net.pre;
        for (std::size_t t = 0; t < net.transitions(); ++t) {
            for (std::size_t p = 0; p < net.places(); ++p) losses[t][p] = -(gains[t][p] -= net.pre[t][p]);
        }
        const Structure found = structure(net.sketch());
        expect_property(found.structurally_bounded, losses);
        expect_property(found.conservative, with_negations(losses));
        expect_property(found.repetitive, transposed(gains));
        expect_property(found.consistent, with_negations(transposed(gains)));
        ++kinds[{found.structurally_bounded.holds == true, found.conservative.holds == true,
                 found.repetitive.holds == true, found.consistent.holds == true}];
    }
    EXPECT_EQ(kinds.size(), 6U);  // all that can be
}

TEST(StructureProperty, TheClassesOfChoiceFollowTheirDefinitions) {
    std::set<std::vector<bool>> kinds;
    for (unsigned seed = 1; seed < 1500 && !HasFailure(); seed += 5) {
        const MatrixNet net(seed, 5, 4);
        bool free = true;
        bool extended = true;
        bool asymmetric = true;
        const Matrix takers = transposed(net.pre);
        for (std::size_t pair = 0; pair < net.places() * net.places(); ++pair) {
            const unsigned a = support_of(takers[pair / net.places()]);
            const unsigned b = support_of(takers[pair % net.places()]);
            if (pair / net.places() == pair % net.places() || (a & b) == 0) continue;
            free = free && a == b && std::has_single_bit(a);
            extended = extended && a == b;
            asymmetric = asymmetric && ((a | b) == a || (a | b) == b);
        }
        const Structure::Classes classes = structure(net.sketch()).classes;
        EXPECT_EQ(std::tie(classes.free_choice, classes.extended_free_choice, classes.asymmetric_choice),
                  std::tie(free, extended, asymmetric))
            << seed;
        kinds.insert({free, extended, asymmetric});
    }
    EXPECT_EQ(kinds.size(), 4U);
}

TEST(StructureProperty, WhatTheTheoremsProveIsTrue) {
    std::map<std::optional<bool>, int> liveness;
    for (unsigned seed = 0; seed < 3000 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const MatrixNet net(seed, 5, 6);
        const Structure found = structure(net.sketch());
        const MatrixGraph graph(net, 60);
        if (found.deadlock_free.holds) {
            EXPECT_TRUE(std::ranges::none_of(graph.edges, [](const auto& edges) { return edges.empty(); }));
        }
        if (!graph.is_complete()) continue;
        bool live = true;
        for (std::size_t t = 0; t < net.transitions(); ++t) live = live && graph.level_of(t) == 4;
        EXPECT_EQ(found.live.holds.value_or(live), live) << found.live.reason;
        EXPECT_NE(found.bounded.holds, false);
        ++liveness[found.live.holds];
    }
    EXPECT_GT(std::min(liveness[false], liveness[true]), 200);
}

TEST(Structure, SeesAGainOfOnePartInAQuintillion) {
    Sketch net;
    net.transition("there", "a*1000000001", "b*1000000000").transition("back", "b*999999999", "a*1000000000");
    const Structure found = structure(net);
    EXPECT_EQ(found.structurally_bounded.holds, false);
    EXPECT_EQ(found.repetitive.holds, true);
}

TEST(Structure, GivesWeightsOfAnySize) {
    Sketch net;
    for (int i = 0; i < 30; ++i)
        net.transition("t" + std::to_string(i), "p" + std::to_string(i), "p" + std::to_string(i + 1) + "*10");
    EXPECT_EQ(structure(net).conservative.vector.front(), "1" + std::string(30, '0'));
}

TEST(Structure, TakesALongCircuitInLinearWork) {
    constexpr int length = 20'000;
    Sketch net;
    net.place("p0", 1);
    for (int i = 0; i < length; ++i) {
        net.net.places.push_back({{.id = "p" + std::to_string(i + 1)}});
        net.net.transitions.push_back({{.id = "t" + std::to_string(i)}});
        net.net.arcs.push_back({ArcKind::input, static_cast<std::size_t>(i), static_cast<std::size_t>(i)});
        net.net.arcs.push_back(
            {ArcKind::output, static_cast<std::size_t>((i + 1) % length), static_cast<std::size_t>(i)});
    }
    net.net.places.pop_back();
    const Structure found = structure(net, {.most_work = std::uint64_t{500} * length});
    EXPECT_TRUE(found.complete && found.classes.state_machine && found.classes.marked_graph);
    EXPECT_EQ(found.live.holds, true);
}

TEST(Structure, CountsAReadArcAsALoopAndKnowsAWorkflow) {
    Sketch net;
    net.transition("a", "in", "x y").transition("b", "x ?y", "z").transition("c", "y z", "out");
    const Structure found = structure(net);
    EXPECT_TRUE(found.classes.workflow && found.classes.connected && found.classes.ordinary);
    EXPECT_FALSE(found.classes.pure || found.classes.strongly_connected);
    EXPECT_FALSE(structure(net.transition("idle", "u", "u")).classes.workflow);
}

Sketch producer(const Settings& take = {}, const std::string& more_inputs = "") {
    Sketch net;
    net.place("ready", 1)
        .place("hungry", 1)
        .transition("make", "ready", "made")
        .transition("send", "made", "ready buffer");
    return net.transition("take", "hungry buffer", "fed", take).transition("use", "fed " + more_inputs, "hungry");
}

TEST(Structure, DrawsNoConclusionFromAVoidTheorem) {
    EXPECT_EQ(structure(producer()).live.holds, true);
    EXPECT_EQ(structure(producer()).bounded.holds, false);
    Sketch limited = producer();
    limited.net.places[3].capacity = Expression("2");
    Sketch fixed = producer();
    for (Transition& transition : fixed.net.transitions) transition.delay = Expression("1");
    const std::map<std::string, Sketch> voided{
        {"inhibitor arcs", producer({}, "!buffer*3")},
        {"reset arcs", producer({}, "~ready")},
        {"guards", producer({{"guard", "#made == 5"}})},
        {"priorities", producer({{"priority", "0"}})},
        {"immediate beside timed transitions", producer(exponential(1))},
        {"varying weights", producer({}, "buffer*#made")},
        {"capacities", limited},
        {"delays", fixed},
    };
    for (const auto& [feature, net] : voided) {
        const Structure found = structure(net);
        EXPECT_THAT(found.voided_by, testing::ElementsAre(feature));
        EXPECT_FALSE(found.live.holds || found.deadlock_free.holds || found.bounded.holds) << feature;
        EXPECT_THAT(as_table(found), says("do not apply", feature));
    }
}

TEST(Structure, SettlesTheLivenessOfAnUnboundedNetForReach) {
    const Reachability live = reach(producer(), {.formulas = {"AG not deadlock"}});
    EXPECT_EQ(live.bounded, false);
    EXPECT_EQ(live.verdicts->live.holds, true);
    EXPECT_EQ(live.formulas.front().answer.holds, true);
    EXPECT_EQ(reach(producer({}, "!buffer*3")).verdicts->live.holds, std::nullopt);
    const Reachability quits = reach(producer().transition("quit", "fed", ""));
    ASSERT_EQ(quits.verdicts->live.holds, false);
    EXPECT_EQ(quits.transitions[quits.verdicts->live.witness->firings.back()], "quit");
    EXPECT_EQ(quits.transitions[*quits.verdicts->lost_transition], "take");
}

}  // namespace
}  // namespace pnsim::test
