// The state classes of random nets against a search over a grid of time, and against the simulator.
#include <gtest/gtest.h>

#include <cmath>
#include <set>
#include <sstream>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "support/interval_game.hpp"

namespace pnsim::test {
namespace {

/// A search in time, with its markings of the model's own places.
struct ListedMarkings {
    ListedMarkings(const Net& net, std::uint64_t most_classes) {
        std::stringstream table;
        found = reach(net, {.limits = {.most_states = most_classes, .threads = 1},
                            .write_states = [&](std::string_view text) { table << text; }});
        std::string line;
        for (std::getline(table, line); std::getline(table, line);) {
            std::istringstream cells(line.substr(line.find(',')));
            Marking marking(net.places.size());
            for (int& tokens : marking) cells.ignore() >> tokens;
            markings.insert(marking);
        }
    }

    Reachability found;
    std::set<Marking> markings;
};

Verdict way_to(const Net& net, const Marking& marking, std::uint64_t most_classes) {
    std::string condition = "true";
    for (std::size_t p = 0; p < marking.size(); ++p)
        condition += " and #p" + std::to_string(p) + " == " + std::to_string(marking[p]);
    const ReachOptions options{
        .count_only = true, .find = Expression(condition), .limits = {.most_states = most_classes, .threads = 1}};
    return reach(net, options).find->answer;
}

/// The states that the plain game can be in after the firings at those times.
std::vector<IntervalGame> replayed_in_time(const IntervalNet& net, const Trace& trace) {
    constexpr int steps_in_a_unit = 10'000;
    std::vector<IntervalGame> states{IntervalGame(net, steps_in_a_unit)};
    EXPECT_EQ(trace.times.size(), trace.firings.size());
    int now = 0;
    for (std::size_t i = 0; i < trace.times.size(); ++i) {
        const auto next = static_cast<int>(std::ceil(trace.times[i] * steps_in_a_unit - 1e-6));
        for (IntervalGame& state : std::exchange(states, {})) {
            if (!state.wait(next - now)) continue;
            for (const IntervalGame& after : state.after(static_cast<int>(trace.firings[i]))) states.push_back(after);
        }
        now = next;
    }
    return states;
}

void expect_possible(const IntervalNet& net, const Verdict& verdict) {
    if (!verdict.witness) return;
    const std::vector<IntervalGame> states = replayed_in_time(net, *verdict.witness);
    ASSERT_FALSE(states.empty());
    EXPECT_TRUE(std::ranges::equal(states.front().marking(), verdict.witness->marking));
}

/// Returns whether the net was small enough. A priority, or the order of a transition's own clocks, makes a bound
/// strict, and a grid may then miss markings. So those are confirmed by replaying their witnesses.
bool compare_with_grid(const IntervalNet& net, bool has_closed_bounds, int& ruled_out) {
    const Sketch model = net.sketch();
    const ListedMarkings classes(model, 1500);
    if (!classes.found.is_complete() || !classes.found.state_classes) return false;
    const std::map<Marking, std::size_t> grid = markings_on_a_grid(net, 1, 1500);
    if (grid.empty()) return false;
    for (const auto& [marking, depth] : grid) EXPECT_TRUE(classes.markings.contains(marking));
    EXPECT_TRUE(!has_closed_bounds || classes.markings.size() == grid.size());
    for (const Marking& marking : classes.markings) {
        if (grid.contains(marking) && marking != *classes.markings.begin() && marking != *classes.markings.rbegin())
            continue;
        const Verdict way = way_to(model, marking, 1500);
        expect_possible(net, way);
        const std::size_t length = way.witness.value().firings.size();
        if (grid.contains(marking)) {
            EXPECT_TRUE(has_closed_bounds ? length == grid.at(marking) : length <= grid.at(marking));
        }
    }
    const Reachability::Verdicts& verdicts = *classes.found.verdicts;
    for (const Verdict* verdict :
         {&verdicts.safe, &verdicts.conservative, &verdicts.deadlock, &verdicts.live, &verdicts.reversible})
        expect_possible(net, *verdict);
    if (reach(model, {.count_only = true, .limits = {.threads = 1}, .untimed = true}).states > grid.size()) ++ruled_out;
    return true;
}

TEST(StateClassProperty, HasTheMarkingsOfAGridOfTime) {
    int compared = 0;
    int ruled_out = 0;
    for (unsigned seed = 0; seed < 500 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        IntervalNet net = random_interval_net(seed, false);
        for (PlainTransition& transition : net.plain.transitions) transition.servers = 1;
        compared += compare_with_grid(net, true, ruled_out) ? 1 : 0;
    }
    EXPECT_GT(compared, 350);
    EXPECT_GT(ruled_out, 50);
}

TEST(StateClassProperty, HasThoseOfTheGridAndReplaysTheRestWithServersAndPriorities) {
    int compared = 0;
    int ruled_out = 0;
    for (unsigned seed = 500; seed < 1000 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        compared += compare_with_grid(random_interval_net(seed, seed % 3 > 0), false, ruled_out) ? 1 : 0;
    }
    EXPECT_GT(compared, 300);
    EXPECT_GT(ruled_out, 50);
}

/// A random net that `reach` takes, with holds, speeds, kept clocks and infinite delays.
PlainNet net_for_classes(Family family, unsigned seed) {
    PlainNet net = random_net(family, seed);
    for (PlainTransition& transition : net.transitions) {
        transition.less_waited = false;
        transition.tenths += 1;
        if (transition.holds) transition.servers = 1;
        if (transition.timed && seed % 5 == 0) transition.shared_by = transition.arcs.front().place;
    }
    if (seed % 7 == 0) return net;
    for (PlainPlace& place : net.places) place.capacity = std::min(place.capacity, 3);
    return net;
}

/// The firings of a run, each with the marking after it. It is empty if the net fires endlessly in zero time.
std::vector<std::pair<Firing, Marking>> run_of(const Net& net, std::uint64_t seed, int firings) {
    std::vector<std::pair<Firing, Marking>> run;
    Simulation game(net, {.seed = seed});
    for (std::optional<Firing> firing; std::ssize(run) < firings && (firing = game.step());) {
        const std::vector<Tokens> marking = game.marking();
        run.emplace_back(*firing, Marking(marking.begin(), marking.end()));
    }
    return run;
}

TEST(StateClassProperty, HasEveryMarkingThatTheSimulatorVisits) {
    int compared = 0;
    for (unsigned seed = 0; seed < 600 && !HasFailure(); ++seed) {
        const Sketch net = net_for_classes(Family::any, seed).sketch();
        const ListedMarkings classes(net, 1500);
        if (!classes.found.in_time) continue;
        compared += classes.found.is_complete() ? 1 : 0;
        for (std::uint64_t run = 1; run <= 3; ++run) {
            for (const auto& [firing, marking] : run_of(net, run, 60)) {
                ASSERT_TRUE(!classes.found.is_complete() || classes.markings.contains(marking)) << seed;
                // The bounds must hold however the search ended.
                for (std::size_t p = 0; p < marking.size(); ++p) {
                    const Tokens bound = classes.found.bounds[p].value_or(omega);
                    ASSERT_TRUE(bound == omega || marking[p] <= bound) << seed;
                }
            }
        }
    }
    EXPECT_GT(compared, 300);
}

// Such a net has one run, so the simulator replays the witness merely by running.
TEST(StateClassProperty, WitnessesAndPumpsOfADeterministicNetAreItsRun) {
    int witnesses = 0;
    int pumps = 0;
    for (unsigned seed = 0; seed < 700 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const Sketch net = net_for_classes(Family::deterministic, seed).sketch();
        const auto run = run_of(net, 1, 300);
        const Reachability found = reach(net, {.limits = {.most_states = 200, .threads = 1}});
        if (!found.in_time || run.empty()) continue;
        const Verdict way = way_to(net, run[std::min<std::size_t>(run.size() - 1, 30)].second, 200);
        ASSERT_NE(way.holds, false);
        if (found.is_complete()) {
            EXPECT_EQ(found.verdicts->deadlock.holds, run.size() < 300);
        }
        std::vector<Trace> traces{way.witness.value_or(Trace{})};
        witnesses += traces[0].firings.size() > 3 ? 1 : 0;
        if (found.pump) {
            ++pumps;
            std::vector<std::uint32_t>& firings = traces.emplace_back(found.pump->prefix).firings;
            for (int round = 0; round < 50; ++round)
                firings.insert(firings.end(), found.pump->loop.begin(), found.pump->loop.end());
        }
        for (const Trace& trace : traces) {
            for (std::size_t i = 0, shown = 0; i < trace.firings.size() && shown < 300; ++i) {
                if (trace.firings[i] >= net.net.transitions.size()) continue;
                const Firing& firing = run.at(shown++).first;
                ASSERT_EQ(firing.transition, TransitionIndex{trace.firings[i]});
                ASSERT_TRUE(i >= trace.times.size() || std::abs(firing.time - trace.times[i]) < 1e-6);
            }
        }
    }
    EXPECT_GT(witnesses, 100);
    EXPECT_GT(pumps, 10);
}

}  // namespace
}  // namespace pnsim::test
