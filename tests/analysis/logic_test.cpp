// CTL, liveness levels, home states and soundness of random nets against their definitions on a plain graph. Every
// witness is replayed through the simulator's token game.
#include <gtest/gtest.h>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/report/markings.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "support/matrix_net.hpp"

namespace pnsim::test {
namespace {

/// A formula as text, and its truth in each state.
struct Labelled {
    std::string text;
    std::vector<bool> holds;
};

/// Makes random formulas, and works out each operator by its own fixpoint, with no use of duality.
class FormulaMaker {
public:
    FormulaMaker(const MatrixNet& net, const MatrixGraph& graph, unsigned seed)
        : net_(net), graph_(graph), random_(seed) {}

    Labelled make(int depth) {  // NOLINT(misc-no-recursion): as deep as asked
        if (depth == 0) return atom();
        const Labelled a = make(depth - 1);
        const Labelled b = make(static_cast<int>(random_() % depth));
        const bool all = random_() % 2 == 0;
        const std::string path = all ? "A" : "E";
        const auto next = [&](const std::vector<bool>& set, std::size_t s) {
            const auto is_in = [&](const auto& edge) { return set[edge.second]; };
            return all ? std::ranges::all_of(graph_.edges[s], is_in) : std::ranges::any_of(graph_.edges[s], is_in);
        };
        const auto moves = [&](std::size_t s) { return !graph_.edges[s].empty(); };
        switch (random_() % 8) {
            case 0: return fixpoint("not " + a.text, false, [&](const auto&, auto s) { return !a.holds[s]; });
            case 1:
                return fixpoint("(" + a.text + " and " + b.text + ")", false,
                                [&](const auto&, auto s) { return a.holds[s] && b.holds[s]; });
            case 2:
                return fixpoint("(" + b.text + " -> " + a.text + ")", false,
                                [&](const auto&, auto s) { return a.holds[s] || !b.holds[s]; });
            case 3: return fixpoint(path + "X " + a.text, false, [&](const auto&, auto s) { return next(a.holds, s); });
            case 4:
                return fixpoint(path + "F " + a.text, false,
                                [&](const auto& z, auto s) { return a.holds[s] || (moves(s) && next(z, s)); });
            case 5:
                return fixpoint(path + "G " + a.text, true,
                                [&](const auto& z, auto s) { return a.holds[s] && (!moves(s) || next(z, s)); });
            default:
                return fixpoint(path + "(" + b.text + " U " + a.text + ")", false, [&](const auto& z, auto s) {
                    return a.holds[s] || (b.holds[s] && moves(s) && next(z, s));
                });
        }
    }

    Labelled atom() {
        const std::size_t p = random_() % net_.places();
        const std::size_t t = random_() % net_.transitions();
        const std::string place = "#p" + std::to_string(p);
        switch (random_() % 5) {
            case 0: return fixpoint("deadlock", false, [&](const auto&, auto s) { return graph_.edges[s].empty(); });
            case 1:
                return fixpoint("enabled(t" + std::to_string(t) + ")", false,
                                [&](const auto&, auto s) { return net_.enables(graph_.markings[s], t); });
            case 2:
                return fixpoint("(" + place + " + 1) * 2 <= 4", false,
                                [&](const auto&, auto s) { return graph_.markings[s][p] <= 1; });
            default:
                return fixpoint(place + " > 0", false, [&](const auto&, auto s) { return graph_.markings[s][p] > 0; });
        }
    }

private:
    Labelled fixpoint(const std::string& text, bool start,
                      const std::function<bool(const std::vector<bool>&, std::size_t)>& step) {
        std::vector<bool> holds(graph_.size(), start);
        for (std::vector<bool> before; before != holds;) {
            before = holds;
            for (std::size_t s = 0; s < holds.size(); ++s) holds[s] = step(before, s);
        }
        return {text, holds};
    }

    const MatrixNet& net_;
    const MatrixGraph& graph_;
    std::mt19937 random_;
};

/// Replays a witness and its loop, and returns the states that they pass.
std::vector<std::size_t> states_along(const MatrixNet& net, const MatrixGraph& graph, const Trace& trace,
                                      const std::vector<std::uint32_t>& loop = {}, bool is_numbered = true) {
    Simulation game(net.sketch().net);
    std::vector<std::size_t> states{0};
    for (const auto* firings : {&trace.firings, &loop}) {
        for (const std::uint32_t t : *firings) {
            game.fire("t" + std::to_string(t));
            states.push_back(graph.edges[states.back()].at(t));
        }
        EXPECT_TRUE(std::ranges::equal(game.marking(), trace.marking));
    }
    if (is_numbered || !trace.states.empty()) {
        EXPECT_TRUE(std::ranges::equal(trace.states, std::span(states).first(trace.firings.size() + 1)));
    }
    return states;
}

/// Calls `check` with each random net that has a small graph.
void for_small_nets(unsigned count, const std::function<void(const MatrixNet&, const MatrixGraph&, unsigned)>& check) {
    for (unsigned seed = 0; count > 0 && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const MatrixNet net(seed, 6, 8);
        const MatrixGraph graph(net, 60);
        if (!graph.is_complete() || (graph.size() < 4 && seed % 16 != 0)) continue;
        check(net, graph, seed);
        --count;
    }
}

TEST(LogicProperty, FormulasAgreeWithTheirFixpointsAndALimitNeverMakesThemWrong) {
    std::map<bool, int> decided_early;
    for_small_nets(300, [&](const MatrixNet& net, const MatrixGraph& graph, unsigned seed) {
        FormulaMaker maker(net, graph, seed);
        ReachOptions options{.limits = {.threads = 1}};
        std::vector<bool> expected;
        for (int i = 0; i < 24; ++i) {
            const Labelled formula = maker.make(1 + i % 4);
            options.formulas.push_back(formula.text);
            expected.push_back(formula.holds.front());
        }
        const Reachability whole = reach(net.sketch(), options);
        options.limits.most_states = graph.size() * 2 / 3;
        const Reachability part = reach(net.sketch(), options);
        for (std::size_t i = 0; i < expected.size(); ++i) {
            EXPECT_EQ(whole.formulas[i].answer.holds, expected[i]) << options.formulas[i];
            EXPECT_EQ(part.formulas[i].answer.holds.value_or(expected[i]), expected[i]) << options.formulas[i];
            ++decided_early[part.formulas[i].answer.holds.has_value()];
            for (const Reachability::Formula* formula : {&whole.formulas[i], &part.formulas[i]}) {
                // After a limit, a walk may pass markings that the search has not numbered.
                const bool is_numbered = formula == &whole.formulas[i];
                if (formula->answer.witness)
                    states_along(net, graph, *formula->answer.witness, formula->loop, is_numbered);
            }
        }
    });
    EXPECT_GT(std::min(decided_early[false], decided_early[true]), 300);
}

TEST(LogicProperty, APathOrALassoShowsWhatItIsGivenFor) {
    int lassos = 0;
    for_small_nets(400, [&](const MatrixNet& net, const MatrixGraph& graph, unsigned seed) {
        FormulaMaker maker(net, graph, seed);
        const Labelled a = maker.atom();
        const Labelled b = maker.atom();
        const Reachability found =
            reach(net.sketch(), {.limits = {.threads = 1},
                                 .formulas = {"E(" + a.text + " U " + b.text + ")", "EG " + a.text,
                                              "AG (" + a.text + " -> AF " + b.text + ")"}});
        const auto path_of = [&](std::size_t i, bool shown_if) {
            const Reachability::Formula& formula = found.formulas[i];
            EXPECT_EQ(formula.answer.witness.has_value(), formula.answer.holds == shown_if) << formula.text;
            if (!formula.answer.witness) return std::vector<std::size_t>();
            std::vector<std::size_t> path = states_along(net, graph, *formula.answer.witness, formula.loop);
            EXPECT_TRUE(i == 0 || !formula.loop.empty() || graph.edges[path.back()].empty())
                << "the path is not maximal";
            lassos += formula.loop.empty() ? 0 : 1;
            return path;
        };
        const auto has_a = [&](std::size_t s) { return a.holds[s]; };
        const auto has_b = [&](std::size_t s) { return b.holds[s]; };
        const std::vector<std::size_t> until = path_of(0, true);
        EXPECT_TRUE(until.empty() || (has_b(until.back()) && std::all_of(until.begin(), until.end() - 1, has_a)));
        EXPECT_TRUE(std::ranges::all_of(path_of(1, true), has_a));
        const std::vector<std::size_t> starving = path_of(2, false);
        const auto last_b = std::find_if(starving.rbegin(), starving.rend(), has_b);
        EXPECT_TRUE(starving.empty() || (std::any_of(starving.rbegin(), last_b, has_a) &&
                                         last_b - starving.rbegin() > std::ssize(found.formulas[2].loop)));
    });
    EXPECT_GT(lassos, 100);
}

TEST(LogicProperty, LevelsAndHomeStatesFollowTheirDefinitions) {
    std::map<int, int> levels;
    for_small_nets(400, [&](const MatrixNet& net, const MatrixGraph& graph, unsigned /*seed*/) {
        const Reachability::Verdicts whole = *reach(net.sketch(), {.limits = {.threads = 1}}).verdicts;
        const Reachability::Verdicts part =
            *reach(net.sketch(), {.limits = {.most_states = graph.size() - 1, .threads = 1}}).verdicts;
        for (std::size_t t = 0; t < net.transitions(); ++t) {
            const auto level = static_cast<Liveness>(graph.level_of(t));
            EXPECT_EQ(whole.liveness[t], level) << t;
            EXPECT_EQ(part.liveness[t].value_or(level), level) << t;
            ++levels[static_cast<int>(level)];
        }
        MatrixGraph::States homes = graph.future_of(0);
        for (std::size_t s = 0; s < graph.size(); ++s) {
            const MatrixGraph::States future = graph.future_of(s);
            std::erase_if(homes, [&](std::size_t home) { return !future.contains(home); });
        }
        EXPECT_EQ(whole.home_state.holds, !homes.empty());
        EXPECT_EQ(part.home_state.holds.value_or(!homes.empty()), !homes.empty());
        EXPECT_TRUE(homes.empty() || homes.contains(states_along(net, graph, whole.home_state.witness.value()).back()));
        EXPECT_TRUE(!part.live.witness ||
                    !graph.can_fire_after(states_along(net, graph, *part.live.witness).back(), *part.lost_transition));
    });
    for (const int level : {0, 1, 3, 4}) EXPECT_GT(levels[level], 50) << level;
}

TEST(LogicProperty, SoundnessFollowsItsDefinition) {
    std::set<std::vector<bool>> kinds;
    for_small_nets(500, [&](const MatrixNet& net, const MatrixGraph& graph, unsigned seed) {
        const Labelled final = FormulaMaker(net, graph, seed).atom();
        if (final.text == "deadlock") return;
        const auto is_final = [&](std::size_t s) { return final.holds[s]; };
        const auto can_end = [&](std::size_t s) { return std::ranges::any_of(graph.future_of(s), is_final); };
        const MatrixGraph::States all = graph.future_of(0);
        const auto is_above_final = [&](std::size_t s) {
            return std::ranges::any_of(all, [&](std::size_t f) {
                return f != s && is_final(f) &&
                       std::ranges::equal(graph.markings[s], graph.markings[f], std::greater_equal{});
            });
        };
        const Reachability found =
            reach(net.sketch(), {.limits = {.threads = 1}, .final_markings = Expression(final.text)});
        const Reachability::Soundness& soundness = *found.soundness;
        const bool completes = std::ranges::all_of(all, can_end);
        const bool clean = std::ranges::none_of(all, is_above_final);
        ASSERT_EQ(soundness.completes.holds, completes);
        ASSERT_EQ(soundness.ends_cleanly.holds, clean);
        EXPECT_EQ(soundness.sound.holds, completes && clean && found.verdicts->dead_transitions->empty());
        EXPECT_TRUE(completes || !can_end(states_along(net, graph, *soundness.completes.witness).back()));
        EXPECT_TRUE(clean || is_above_final(states_along(net, graph, *soundness.ends_cleanly.witness).back()));
        EXPECT_EQ(found.deadlocks,
                  std::ranges::count_if(all, [&](std::size_t s) { return graph.edges[s].empty() && !is_final(s); }));
        EXPECT_EQ(found.verdicts->deadlock.holds, found.deadlocks > 0);
        kinds.insert({completes, clean, *soundness.sound.holds});
    });
    EXPECT_EQ(kinds.size(), 5U);
}

/// Rings with one token each, which all stop when `halt` fires.
Sketch halting_rings(int count) {
    Sketch net;
    net.place("on", 1).transition("halt", "on", "off");
    for (int ring = 0; ring < count; ++ring) {
        const std::string a = "a" + std::to_string(ring);
        const std::string b = "b" + std::to_string(ring);
        net.place(a, 1).transition("from_" + a, a + " ?on", b).transition("from_" + b, b + " ?on", a);
    }
    return net;
}

TEST(Levels, AreKnownAfterTheEdgesAreDropped) {
    Sketch net = halting_rings(17);
    std::string all_moved = "on";
    for (int ring = 0; ring < 17; ++ring) all_moved += " ?b" + std::to_string(ring);
    net.transition("far", all_moved, "on");
    const Reachability lean = reach(net, {.method = SearchMethod::explicit_search});
    EXPECT_EQ(lean.verdicts->liveness.front(), Liveness::finitely_often);
    EXPECT_EQ(lean.verdicts->liveness[1], Liveness::for_ever);
    EXPECT_EQ(lean.verdicts->liveness.back(), std::nullopt);
    EXPECT_EQ(lean.verdicts->home_state.holds, false);
    EXPECT_THAT(as_json(lean), says("all_levels"));
    EXPECT_EQ(reach(net, {.all_levels = true, .method = SearchMethod::explicit_search}).verdicts->liveness.back(),
              Liveness::for_ever);
}

TEST(Ctl, IsReadAsPeopleWriteIt) {
    Sketch net = halting_rings(1);
    net.parameter("EF", "1").parameter("A", "1").transition("go on", "?off", "");
    const auto holds = [&](const std::string& formula) {
        return reach(net, {.formulas = {formula}}).formulas[0].answer.holds;
    };
    for (const char* formula :
         {"AG(EF(#off==1))", "E[#on == 1 U #b0 == 1]", "!AG !enabled(\"go on\")", "EF == 1 and A == 1",
          "false -> false -> false", "EF #off == 1 and #on == 1", "AG (enabled(halt) + #off == 1)"}) {
        EXPECT_EQ(holds(formula), true) << formula;
    }
    const auto fault = [&](const std::string& formula) { return refusal([&] { holds(formula); }); };
    EXPECT_THAT(fault("AG enabled(hallt)"), says("hallt", "halt"));
    EXPECT_THAT(fault("E(#on > 0)"), says("'U'"));
    EXPECT_THAT(fault("(AG #on > 0) + 1"), says("temporal", "'+'"));
    EXPECT_THAT(fault("AG on > 0"), says("#on"));
    std::string deep;
    for (int i = 0; i < 300; ++i) deep += "true -> ";
    EXPECT_THAT(fault(deep + "true"), says("nested"));
    EXPECT_THAT(refusal([&] { std::ignore = reach(net, {.find = Expression::question("EX #on > 0")}); }),
                says("temporal"));
}

TEST(Ctl, TakesEnabledWithoutPriorityOrTime) {
    Sketch net;
    net.place("p", 1).transition("now", "p", "q").transition("later", "p", "r", exponential(1));
    net.transition("work", "q", "s", exponential(1, {{"firing", "hold"}}));
    const Reachability found =
        reach(net, {.formulas = {"enabled(later) and AG #r == 0", "AG (enabled(work) -> #q == 1)"}});
    for (const Reachability::Formula& formula : found.formulas) EXPECT_EQ(formula.answer.holds, true) << formula.text;
    EXPECT_EQ(found.states, 4U);
    EXPECT_EQ(found.vanishing, 2U);
}

}  // namespace
}  // namespace pnsim::test
