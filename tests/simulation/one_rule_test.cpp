// The engine's tables are a fast form of the rule in net/semantics. At each step of a run, the two must agree.
#include <gmock/gmock.h>

#include "net/semantics/marking_rule.hpp"
#include "simulation/engine/engine.hpp"
#include "support/random_net.hpp"

namespace pnsim::test {
namespace {

using simulation::Shortcuts;

net::Marking marking_in(const simulation::SimulationState& state) {
    net::Marking marking(state.tables->net->places.size());
    for (net::PlaceId p = 0; p < marking.size(); ++p) marking[p] = state.places[p].tokens;
    return marking;
}

/// Each timed transition must have the rule's number of clocks, and each other one must be ready if the rule enables
/// it.
void check_enabling(const simulation::Engine& engine, const net::MarkingRule& rule) {
    const simulation::EngineTables& tables = *engine.state().tables;
    for (net::TransitionId t = 0; t < tables.transitions; ++t) {
        if (tables.net->transitions[t].is_timed()) {
            ASSERT_EQ(engine.state().transitions[tables.slots[t]].clocks, rule.is_allowed(t) ? rule.clocks(t) : 0) << t;
        } else {
            ASSERT_EQ(engine.due(t) < simulation::forever, rule.is_enabled(t)) << t;
        }
    }
}

/// The rule must let the transition go first, and lead to the same marking.
void check_firing(const net::CoreNet& core, const net::MarkingRule& rule, net::TransitionId fired,
                  const net::Marking& after) {
    const net::Transition& transition = core.transitions[fired];
    const std::vector<net::TransitionId> firable = rule.firable();
    // A clock runs on if its delay later becomes infinite, and one with no time left ends even at speed 0.
    if (transition.is_timed() && !rule.is_enabled(fired)) {
        ASSERT_TRUE(rule.is_allowed(fired));
        ASSERT_TRUE(firable.empty() || core.transitions[firable.front()].is_timed());
    } else {
        ASSERT_THAT(firable, testing::Contains(fired));
    }
    net::Marking expected;
    rule.fire(fired, expected);
    // The marking does not hold the weights that the start of a hold has saved.
    for (const net::ArcEffect& effect : transition.effects) {
        if (!std::ranges::all_of(effect.post.variable, net::follows_from_marking))
            expected[effect.place] = after[effect.place];
    }
    ASSERT_EQ(after, expected) << fired;
}

/// Checks the first steps of a run, and returns how many there were.
int check_run(const std::shared_ptr<const net::CompiledNet>& compiled, Shortcuts shortcuts, unsigned seed) {
    constexpr int max_steps = 60;
    const auto engine = simulation::Engine::create(
        std::make_shared<const simulation::EngineTables>(compiled, simulation::TableChoices{.shortcuts = shortcuts}),
        {seed, 0});
    int steps = 0;
    for (; steps < max_steps && !testing::Test::HasFailure(); ++steps) {
        const net::Marking before = marking_in(engine->state());
        const net::MarkingRule rule(*compiled, before);
        check_enabling(*engine, rule);
        net::TransitionId fired = net::none;
        const simulation::Listener listener = [&](const net::Transition& part, bool, double) {
            fired = static_cast<net::TransitionId>(&part - compiled->transitions.data());
        };
        engine->advance({.effort = engine->effort() + 1, .listener = &listener}, nullptr);
        if (fired == net::none) break;
        check_firing(*compiled, rule, fired, marking_in(engine->state()));
    }
    return steps;
}

TEST(OneFiringRule, HoldsAtEachStepOfTheEngine) {
    int steps = 0;
    for (unsigned seed = 0; seed < 1000 && !HasFailure(); ++seed) {
        const auto compiled =
            std::make_shared<const net::CompiledNet>(net::compile(random_net(Family::any, seed).sketch()));
        for (const Shortcuts shortcuts :
             {Shortcuts::off, Shortcuts::storage, Shortcuts::time_64_bit, Shortcuts::dense}) {
            SCOPED_TRACE(testing::Message() << "seed " << seed << ", shortcuts " << static_cast<int>(shortcuts));
            steps += check_run(compiled, shortcuts, seed);
        }
    }
    EXPECT_GT(steps, 100'000);
}

}  // namespace
}  // namespace pnsim::test
