// The decision diagrams and the reductions against the explicit search on random nets, and against closed forms.
#include <gtest/gtest.h>

#include "net/semantics/compiled_net.hpp"
#include "pnsim/analysis/reach.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/report/markings.hpp"
#include "statespace/symbolic/order_race.hpp"
#include "statespace/symbolic/reordering.hpp"
#include "statespace/symbolic/symbolic_space.hpp"
#include "support/matrix_net.hpp"
#include "support/random_net.hpp"

namespace pnsim::test {
namespace {

namespace symbolic = statespace::symbolic;

Reachability by_diagrams(const Net& net, ReachOptions options = {}) {
    options.method = SearchMethod::symbolic;
    options.limits.threads = 1;
    return reach(net, options);
}

/// Returns nothing if the net has many markings, or none can be listed.
std::optional<Reachability> by_list(const Net& net, ReachOptions options) {
    options.limits = {.most_states = 600, .threads = 1};
    ReachOptions counting{.count_only = true, .limits = options.limits, .untimed = options.untimed};
    try {
        if (!reach(net, counting).is_complete()) return std::nullopt;
        return reach(net, options);
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// Fires the transitions by the rule itself, and returns the last marking.
net::Marking after_firing_all(const net::CoreNet& net, net::Marking marking,
                              const std::vector<std::uint32_t>& firings) {
    for (const std::uint32_t t : firings) {
        const net::Marking before = marking;
        const net::MarkingRule rule(net, before);
        EXPECT_THAT(rule.firable(), testing::Contains(t));
        rule.fire(t, marking);
    }
    return marking;
}

void expect_equal_counts(const Reachability& found, const Reachability& listed) {
    EXPECT_EQ(found.method, SearchMethod::symbolic);
    EXPECT_TRUE(found.is_complete());
    EXPECT_EQ(found.states, listed.states);
    EXPECT_EQ(found.edges, listed.edges);
    EXPECT_EQ(found.deadlocks, listed.deadlocks);
    EXPECT_EQ(found.vanishing, listed.vanishing);
    EXPECT_EQ(found.bounds, listed.bounds);
    EXPECT_EQ(found.max_in_place, listed.max_in_place);
    EXPECT_EQ(found.max_per_marking, listed.max_per_marking);
}

/// The first `ordered` formulas have witnesses whose length does not depend on any choice along the way.
void expect_equal_answers(const Net& model, const Reachability& found, const Reachability& listed,
                          std::size_t ordered) {
    const net::CompiledNet net = net::compile(model);
    const auto expect_equal = [&](const Verdict& own, const Verdict& theirs, bool equally_long = true) {
        EXPECT_EQ(own.holds, theirs.holds);
        EXPECT_TRUE(!equally_long || own.witness.has_value() == theirs.witness.has_value());
        if (!own.witness || !theirs.witness) return;
        EXPECT_TRUE(!equally_long || own.witness->firings.size() == theirs.witness->firings.size());
        EXPECT_EQ(after_firing_all(net, net.initial_marking(), own.witness->firings), own.witness->marking);
    };
    using Verdicts = Reachability::Verdicts;
    for (const auto verdict : {&Verdicts::safe, &Verdicts::conservative, &Verdicts::deadlock, &Verdicts::quasi_live,
                               &Verdicts::live, &Verdicts::reversible, &Verdicts::home_state})
        expect_equal(*found.verdicts.*verdict, *listed.verdicts.*verdict);
    EXPECT_EQ(found.verdicts->dead_transitions, listed.verdicts->dead_transitions);
    EXPECT_EQ(found.verdicts->liveness, listed.verdicts->liveness);
    if (const auto lost = found.verdicts->lost_transition) {
        EXPECT_NE(listed.verdicts->liveness[*lost], Liveness::live);
    }
    if (listed.find) expect_equal(found.find->answer, listed.find->answer);
    if (listed.assertion) expect_equal(found.assertion->answer, listed.assertion->answer);
    if (listed.soundness) {
        expect_equal(found.soundness->completes, listed.soundness->completes);
        expect_equal(found.soundness->ends_cleanly, listed.soundness->ends_cleanly);
    }
    for (std::size_t i = 0; i < listed.formulas.size(); ++i) {
        SCOPED_TRACE(listed.formulas[i].text);
        const Reachability::Formula& formula = found.formulas[i];
        expect_equal(formula.answer, listed.formulas[i].answer, i < ordered);
        if (formula.loop.empty()) continue;
        EXPECT_EQ(after_firing_all(net, formula.answer.witness->marking, formula.loop),
                  formula.answer.witness->marking);
    }
}

/// Questions of every kind about the places p0, p1, ... and the transitions t0, t1, ...
ReachOptions random_questions(const Net& net, unsigned seed) {
    std::mt19937 random(seed);
    const auto place = [&] { return "#p" + std::to_string(random() % net.places.size()); };
    const auto atom = [&] {
        const std::string a = place();
        const std::string b = place();
        const std::string t = "enabled(t" + std::to_string(random() % net.transitions.size()) + ")";
        const std::array forms{a + " > 0",
                               a + " + " + b + " <= 1",
                               a + " != " + b,
                               "2 * " + a + " - " + b + " == 1",
                               a + " * " + b + " < 2",
                               t,
                               "not " + t,
                               "if(" + a + ", " + b + " / " + a + ", 1) > 0.5",
                               "-" + a + " >= -1 and not " + b,
                               a + " == 2 or deadlock"};
        return "(" + forms.at(random() % forms.size()) + ")";
    };
    const std::array atoms{atom(), atom(), atom(), atom()};
    const auto& [a, b, c, d] = atoms;
    ReachOptions options{
        .find = Expression::question(a + " and " + b, {}, "the condition"),
        .assertion = Expression::question(c + " or " + d, {}, "the condition"),
        .untimed = true,
        .formulas = {"E(" + a + " U " + c + ")", "EX " + b, "AG EF " + d, "EG " + a, "A(" + b + " U " + c + ")",
                     "AG (" + a + " -> AF " + d + ")", "EF (" + b + " and AX EG " + c + ")"}};
    if (seed % 3 == 0) options.final_markings = Expression::question(place() + " == 1", {}, "the condition");
    return options;
}

/// Returns whether the two methods could be compared.
bool compare_methods(const Net& net, unsigned seed) {
    const ReachOptions options = random_questions(net, seed);
    const std::optional<Reachability> listed = by_list(net, options);
    if (!listed || symbolic::why_not_encodable(net::compile(net))) return false;
    const Reachability found = by_diagrams(net, options);
    expect_equal_counts(found, *listed);
    expect_equal_answers(net, found, *listed, 3);
    return true;
}

TEST(SymbolicProperty, AgreesWithTheListOnPlaceTransitionNets) {
    int compared = 0;
    for (unsigned seed = 0; seed < 700 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Sketch net = MatrixNet(seed, 7, 9).sketch();
        for (std::size_t p = 0; p < net.net.places.size(); ++p) net.net.places[p].unit = (seed >> p) % 3;
        if (seed % 3 == 1) net.net.final_markings.push_back({{net.net.places.back().id, 1}});
        compared += compare_methods(net, seed) ? 1 : 0;
    }
    EXPECT_GT(compared, 400);
}

TEST(SymbolicProperty, AgreesWithTheListOnNetsWithEveryFeature) {
    int compared = 0;
    for (unsigned seed = 0; seed < 700 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        PlainNet net = random_net(seed % 3 == 0 ? Family::markovian : Family::any, seed);
        for (PlainPlace& place : net.places) {
            if (seed % 2 == 0) place.capacity = std::min(place.capacity, place.tokens + 2);
        }
        for (PlainTransition& transition : net.transitions) {
            transition.less_waited = false;
            transition.tenths = std::max(1, transition.tenths);
            if (seed % 4 < 2 && transition.weight == 1) transition.weight = 0;
        }
        compared += compare_methods(net.sketch(), seed) ? 1 : 0;
    }
    EXPECT_GT(compared, 250);
}

/// Most of its transitions only move a token, so that many places can be merged.
Sketch net_of_moves(unsigned seed) {
    std::mt19937 random(seed);
    const auto places = static_cast<unsigned>(3 + random() % 7);
    const auto name = [&](std::uint64_t p) { return "p" + std::to_string(p % places); };
    const auto both = [](const std::string& one, const std::string& other) { return one + " " + other; };
    const auto any = [&] { return name(random()); };
    Sketch net;
    for (unsigned p = 0; p < places; ++p)
        net.place(name(p), p == 0 || random() % 5 == 0 ? static_cast<int>(1 + random() % 3) : 0);
    if (seed % 8 == 0) net.place("small", {{"capacity", "1"}}).transition("park", any(), "small");
    for (unsigned t = 0, count = places + static_cast<unsigned>(random() % 3); t < count; ++t) {
        const std::string a = name(t);
        const std::string b = random() % 2 == 0 ? name(t + 1) : any();
        const std::string c = any();
        const std::array<std::pair<std::string, std::string>, 6> others{{{both(a, c), b},
                                                                         {both(a, c), both(b, any())},
                                                                         {both(a, "?" + c), b},
                                                                         {both(a, "!" + c), b},
                                                                         {a + "*2", both(b, c)},
                                                                         {a, ""}}};
        const auto& [inputs, outputs] = random() % 3 == 0 ? others.at(random() % others.size()) : std::pair(a, b);
        net.transition("t" + std::to_string(t), inputs, outputs, seed % 5 == 0 ? exponential(1) : Settings{});
    }
    return net;
}

TEST(SymbolicProperty, ReductionsKeepTheCounts) {
    int merged = 0;
    int with_idle_parts = 0;
    for (unsigned seed = 0; seed < 2500 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const Sketch net = net_of_moves(seed);
        const std::optional<Reachability> listed = by_list(net, {.count_only = true});
        if (!listed) continue;
        expect_equal_counts(by_diagrams(net, {.count_only = true}), *listed);
        const net::CompiledNet core = net::compile(net);
        const symbolic::Encoding encoding = symbolic::encode(core, symbolic::Keeps::counts);
        merged += std::ranges::max(encoding.members) > 1 ? 1 : 0;
        with_idle_parts += encoding.events.size() < core.transitions.size() ? 1 : 0;
    }
    EXPECT_GT(merged, 1000);
    EXPECT_GT(with_idle_parts, 200);
}

TEST(SymbolicProperty, AnyOrderPausesAndGarbageCollectionGiveTheSameMarkings) {
    int pauses = 0;
    for (unsigned seed = 0; seed < 600 && !HasFailure(); seed += 2) {
        const MatrixNet drawn(seed, 9, 12);
        const MatrixGraph graph(drawn, 1000);
        const net::CompiledNet net = net::compile(drawn.sketch());
        const auto encoding = std::make_shared<const symbolic::Encoding>(symbolic::encode(net, symbolic::Keeps::graph));
        if (!graph.is_complete()) continue;
        std::mt19937 random(seed);
        symbolic::LevelOrder order(1 + random() % 9);
        for (const net::PlaceId p : encoding->variables) order[random() % order.size()].push_back(p);
        symbolic::Budget budget({.most_bytes = 100'000'000});
        auto reached = std::make_unique<symbolic::Reached>(encoding, order, budget);
        symbolic::Node start = reached->diagrams.singleton(drawn.initial);
        for (std::uint64_t steps = 5;
             !budget.within(steps, [&] { reached->markings = reached->diagrams.reachable_from(start); }); ++steps) {
            if (++pauses % 3 == 0) reached->diagrams.collect_garbage(start);
            EXPECT_LE(reached->diagrams.markings_found(), static_cast<double>(graph.size())) << seed;
        }
        for (const MatrixNet::Vector& marking : graph.markings)
            EXPECT_TRUE(reached->diagrams.contains(reached->markings, marking)) << seed;
        EXPECT_EQ(symbolic::SymbolicSpace(std::move(reached), nullptr).counts().states, std::to_string(graph.size()))
            << seed;
    }
    EXPECT_GT(pauses, 1000);
}

/// Each takes the left fork and then the right one.
Sketch philosophers(int count) {
    Sketch net;
    for (int i = 0; i < count; ++i) net.place("think" + std::to_string(i), 1).place("fork" + std::to_string(i), 1);
    for (int i = 0; i < count; ++i) {
        const auto own = [&](const std::string& name) { return name + std::to_string(i) + " "; };
        const std::string right = "fork" + std::to_string((i + 1) % count);
        net.transition("left" + std::to_string(i), own("think") + own("fork"), own("hungry"));
        net.transition("right" + std::to_string(i), own("hungry") + right, own("eat"));
        net.transition("rest" + std::to_string(i), own("eat"), own("think") + own("fork") + right);
    }
    return net;
}

TEST(Symbolic, IsChosenForALargeNetAndFindsItsShortestDeadlock) {
    // The counts are the companion Pell numbers: 2, 2, 6, 14, 34 and so on.
    const Reachability found = reach(philosophers(60));
    EXPECT_EQ(found.method, SearchMethod::symbolic);
    EXPECT_EQ(found.exact_counts().states, "92585104325562912980002");
    EXPECT_EQ(found.states, UINT64_MAX);
    EXPECT_THAT(as_json(found), says(R"("states":92585104325562912980002,)", R"("method":"symbolic")"));
    EXPECT_EQ(found.deadlocks, 1U);
    EXPECT_EQ(found.verdicts->deadlock.witness->firings.size(), 60U);
    EXPECT_THAT(found.verdicts->liveness, testing::Each(Liveness::for_ever));
    EXPECT_EQ(reach(philosophers(4)).method, SearchMethod::explicit_search);
}

TEST(Symbolic, CountsKanbanAsItsClosedFormSays) {
    Sketch net;
    constexpr std::uint64_t n = 60;
    for (const std::string cell : {"1", "2", "3", "4"}) {
        net.place("cards" + cell, static_cast<int>(n));
        net.transition("redo" + cell, "work" + cell, "back" + cell)
            .transition("again" + cell, "back" + cell, "work" + cell);
        net.transition("ok" + cell, "work" + cell, "out" + cell);
    }
    net.transition("enter", "cards1", "work1").transition("leave", "out4", "cards4");
    net.transition("fork", "out1 cards2 cards3", "cards1 work2 work3")
        .transition("join", "out2 out3 cards4", "cards2 cards3 work4");
    // The outer cells are free, and the inner two always have the same number of cards in use.
    const std::uint64_t outer = (n + 1) * (n + 2) * (n + 3) / 6;
    std::uint64_t inner = 0;
    for (std::uint64_t k = 0; k <= n; ++k) inner += (k + 1) * (k + 2) / 2 * ((k + 1) * (k + 2) / 2);
    EXPECT_EQ(by_diagrams(net, {.count_only = true}).states, outer * outer * inner);
}

/// Pairs of places that share their tokens, in the worst order: first one of each pair, and then the others.
struct SplitPairs {
    SplitPairs(int pairs, int tokens) {
        Sketch sketch;
        for (int i = 0; i < pairs; ++i) sketch.place("a" + std::to_string(i), tokens);
        for (int i = 0; i < pairs; ++i)
            sketch.transition("t" + std::to_string(i), "a" + std::to_string(i), "b" + std::to_string(i));
        net = net::compile_core(sketch);
        encoding = std::make_shared<const symbolic::Encoding>(symbolic::encode(net, symbolic::Keeps::graph));
        order = symbolic::groups_of(*encoding, {}, symbolic::Grouping::apart);
    }

    std::uint32_t nodes_under(const symbolic::LevelOrder& other) {
        symbolic::Diagrams diagrams(encoding, other, budget);
        diagrams.reachable_from(diagrams.singleton(encoding->initial));
        return diagrams.forest().nodes();
    }

    net::CoreNet net;
    std::shared_ptr<const symbolic::Encoding> encoding;
    symbolic::LevelOrder order;
    symbolic::Budget budget{{}};
};

TEST(Symbolic, MendsABadOrderByItsStructureBySiftingAndByTrials) {
    SplitPairs safe(10, 1);
    const std::uint32_t at_first = safe.nodes_under(safe.order);
    const symbolic::Flows flows = symbolic::flows_of(*safe.encoding, safe.budget);
    EXPECT_LT(safe.nodes_under(symbolic::orders_of(*safe.encoding, flows, safe.order, safe.budget).front()),
              at_first / 20);
    symbolic::Diagrams diagrams(safe.encoding, safe.order, safe.budget);
    diagrams.reachable_from(diagrams.singleton(safe.encoding->initial));
    EXPECT_LT(safe.nodes_under(*symbolic::sifted(diagrams, 10'000'000)), at_first / 20);

    SplitPairs full(3, 20);
    ASSERT_TRUE(symbolic::can_be_scaled_down(*full.encoding, full.order));
    EXPECT_LT(full.nodes_under(symbolic::tuned_on_fewer_tokens(*full.encoding, full.order, 1'000'000, full.budget)),
              full.nodes_under(full.order) / 20);
}

TEST(Symbolic, ReadsTheUnitsOfANestedUnitNetAndDoesNotTrustThem) {
    const Net net = read_net(R"(<pnml><net id="n" type="http://www.pnml.org/version-2009/grammar/ptnet"><page id="g">
        <place id="a"><initialMarking><text>3</text></initialMarking></place><place id="b"/><place id="c"/>
        <transition id="t"/><arc id="x" source="a" target="t"/><arc id="y" source="t" target="b"/><arc id="z" source="t" target="c"/>
        <toolspecific tool="nupn" version="1.1"><structure units="2" root="u0" safe="true">
        <unit id="u0"><places>a b nowhere</places><subunits>u1</subunits></unit><unit id="u1"><places>c a</places></unit>
        </structure></toolspecific></page></net></pnml>)");
    EXPECT_THAT(net.places, testing::ElementsAre(testing::Field(&Place::unit, 1), testing::Field(&Place::unit, 1),
                                                 testing::Field(&Place::unit, 2)));
    EXPECT_EQ(by_diagrams(net).states, 4U);
}

TEST(Symbolic, HasStackEnoughForThousandsOfLevels) {
    constexpr int switches = 30'000;
    Sketch sketch;
    sketch.net.places.resize(switches);
    for (int p = 0; p < switches; ++p) sketch.net.places[p].id = sketch.net.places[p].name = "p" + std::to_string(p);
    sketch.place("go", 1).transition("fill", "go", "");
    for (std::size_t p = 0; p < switches; ++p)
        sketch.net.arcs.push_back({.kind = ArcKind::output, .place = p, .transition = 0});
    const net::CompiledNet net = net::compile(sketch);
    symbolic::Budget budget({});
    auto encoding = std::make_shared<const symbolic::Encoding>(symbolic::encode(net, symbolic::Keeps::graph));
    auto reached = std::make_unique<symbolic::Reached>(
        encoding, symbolic::groups_of(*encoding, {}, symbolic::Grouping::apart), budget);
    symbolic::Diagrams& diagrams = reached->diagrams;
    diagrams.forest().with_deep_stack(
        [&] { reached->markings = diagrams.reachable_from(diagrams.singleton(encoding->initial)); });
    const symbolic::SymbolicSpace space(std::move(reached), nullptr);
    EXPECT_EQ(space.counts().states, "2");
    EXPECT_EQ(space.path_to(*space.first_dead()).firings.size(), 1U);
}

TEST(Symbolic, LeavesUnboundedNetsToThePumpAndKeepsItsLimits) {
    EXPECT_EQ(by_diagrams(service_cycle(0.5)).cutoff, Cutoff::unbounded);
    const Reachability cramped = by_diagrams(philosophers(60), {.limits = {.most_bytes = 100'000}});
    EXPECT_EQ(cramped.cutoff, Cutoff::memory);
    EXPECT_EQ(cramped.verdicts->reversible.holds, std::nullopt);

    // Ctrl-C after the count keeps the count.
    std::stop_source stop;
    const auto press = [&](std::uint64_t states) { return states >> 63U != 0 && stop.request_stop(); };
    const Reachability cut = by_diagrams(philosophers(100), {.limits = {.stop = stop.get_token(), .progress = press}});
    EXPECT_EQ(cut.cutoff, Cutoff::interrupted);
    EXPECT_EQ(cut.verdicts->deadlock.holds, true);
    EXPECT_EQ(cut.verdicts->safe.holds, true);
}

TEST(Symbolic, RefusesWhatItCannotEncode) {
    const auto why = [](const Net& net, const ReachOptions& options = {}) {
        return refusal([&] { std::ignore = by_diagrams(net, options); });
    };
    const auto choice = [](const Settings& settings) {
        return Sketch()
            .place("p", 2)
            .transition("a", "p", "q", settings)
            .transition("b", "p", "r", {{"priority", "1"}});
    };
    EXPECT_THAT(why(choice({{"priority", "#p"}})), says("decision diagrams", "priority of 'a'"));
    EXPECT_THAT(why(Sketch().place("p", 1).transition("a", "p", "", {{"delay", "1"}})), says("state classes"));
    EXPECT_THAT(why(choice({}), {.limits = {.most_states = 10}}), says("most_states"));
    EXPECT_THAT(why(choice({}), {.find = Expression::question("#q / #r > 1", {}, "the condition")}),
                says("not a number"));
}

}  // namespace
}  // namespace pnsim::test
