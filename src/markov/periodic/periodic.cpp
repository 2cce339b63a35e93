// Finds the cycle of a net without chance by Brent's method, and sums the rewards of one period.
#include "markov/periodic/periodic.hpp"

#include <algorithm>
#include <map>

#include "markov/long_run.hpp"
#include "markov/periodic/critical_circuit.hpp"
#include "markov/periodic/listed_law.hpp"
#include "markov/periodic/periodic_durations.hpp"
#include "net/semantics/saturation.hpp"

namespace pnsim::markov {
namespace {

/// One attempt at a solution, with one length of the tick.
class PeriodicSolver {
public:
    PeriodicSolver(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options, Tick& tick,
                   WorkBudget& budget)
        : net_(net),
          markov_(markov),
          options_(options),
          tick_(tick),
          budget_(budget),
          game_(net, markov, false, tick, budget),
          instants_(game_, options.limits.most_states),
          sum_(net),
          resources_(options.limits) {}

    Solution solve() {
        solution_.results.states = 0;
        if (options_.until) {
            solve_to_horizon();
        } else {
            solve_long_run();
        }
        return std::move(solution_);
    }

private:
    /// Goes on to the end of the next instant. Returns false if there is none.
    bool step(TimedState& state, const Instants::Observer& observer = {}) {
        const Ticks time = game_.stops_in(state) ? never : game_.time_to_next(state);
        if (time == never) return false;
        game_.pass(state, time);
        instants_.finish(state, no_stays_, observer);
        return true;
    }

    /// Plays on to that time, or to a stop, and gives the rewards on the way. A dead net ends the run unless the time
    /// is finite.
    Rewards rewards_until(TimedState& state, Ticks end, bool is_finite) {
        Rewards rewards(net_);
        const auto count = [&](const TimedState& before, TransitionId t) {
            sum_.add_firings(t, before.marking, 1, rewards);
            sum_.add_marking(before.marking, 0, 0, rewards);
            game_.spend(5 * net_.places.size());
        };
        for (instants_.finish(state, no_stays_, count); state.now < end && !game_.stops_in(state);
             instants_.finish(state, no_stays_, count)) {
            const Ticks next = game_.time_to_next(state);
            if (next == never && end == never) break;
            const Ticks time = std::min(next, end - state.now);
            sum_.add_marking(state.marking, static_cast<double>(time), 0, rewards, next == never);
            game_.spend(40 * net_.transitions.size());
            game_.pass(state, time);
            ++*solution_.results.states;
        }
        sum_.add_marking(state.marking, 0, is_finite ? 1 : 0, rewards);
        sum_.finish(rewards);
        rewards.divide_times_by(tick_.per_unit());
        return rewards;
    }

    void solve_to_horizon() {
        const Ticks end = tick_.ticks(*options_.until);
        const Ticks every = options_.every ? tick_.ticks(*options_.every) : 0;
        TimedState state = game_.initial_state();
        solution_.rewards = rewards_until(state, end, true);
        const bool has_ended = game_.stops_in(state) || game_.time_to_next(state) == never;
        solution_.conclude({.finite = true, .ends = has_ended ? 1.0 : 0.0}, options_);
        if (!options_.every) return;
        const std::optional<std::uint64_t> states = solution_.results.states;
        const std::size_t count = count_of_intervals(*options_.until, *options_.every);
        state = game_.initial_state();
        for (std::size_t i = 1; i <= count; ++i) {
            Rewards part = rewards_until(state, i == count ? end : every * static_cast<Ticks>(i), true);
            if (i > 1) part.come_after(solution_.intervals.back(), net_, markov_.dropped);
            solution_.intervals.push_back(std::move(part));
        }
        solution_.results.states = states;
    }

    /// Each state is compared with one that is saved after 1, 2, 4, ... instants, so the first match is after the
    /// least period.
    void solve_long_run() {
        TimedState state = game_.initial_state();
        instants_.finish(state, no_stays_);
        Marking fewest;
        const auto watch = [&](const TimedState& before, TransitionId t) {
            for (const net::ArcEffect& effect : net_.transitions[t].effects)
                fewest[effect.place] = std::min(fewest[effect.place], before.marking[effect.place]);
        };
        for (std::uint64_t length = 1;; length *= 2) {
            const TimedState saved = state;
            const std::vector<Ticks> saved_clocks = saved.clocks_as_numbers();
            fewest = saved.marking;
            for (std::uint64_t i = 0; i < length; ++i) {
                resources_.check(i, 0);
                if (!step(state, watch)) return solve_life();
                const bool has_no_fewer = std::ranges::equal(state.marking, saved.marking, std::greater_equal{});
                if (!has_no_fewer || state.clocks_as_numbers() != saved_clocks) continue;
                if (state.marking == saved.marking) return solve_cycle(saved, state.now - saved.now);
                if (grows_for_ever(saved, state, fewest)) return;
            }
        }
    }

    /// If the places that have gained tokens were saturated all the way, the same firings will add as many again.
    bool grows_for_ever(const TimedState& earlier, const TimedState& later, const Marking& fewest) {
        std::vector<PlaceId> growing;
        for (PlaceId p = 0; p < net_.places.size(); ++p) {
            if (later.marking[p] == earlier.marking[p]) continue;
            if (net_.places[p].bound < net::unlimited) return false;
            growing.push_back(p);
        }
        const auto [known, is_new] = thresholds_.try_emplace(growing);
        if (is_new) {
            game_.spend(20'000 * net_.transitions.size());
            const CompiledNet guarded = with_condition_as_guard(markov_.net);
            known->second = net::last_threshold(guarded, net::Region(guarded, growing, 0));
        }
        const std::optional<Tokens> level = known->second;
        const auto was_saturated = [&](PlaceId p) {
            return fewest[p] >= *level && net_.places[p].order == Order::fifo;
        };
        if (!level || !std::ranges::all_of(growing, was_saturated)) return false;
        const double gain = static_cast<double>(later.marking[growing.front()] - earlier.marking[growing.front()]) /
                            tick_.time(later.now - earlier.now);
        solution_.declare_unstable(net_, growing, grounds_of_instability(net_, growing, *level, gain));
        solution_.max_tokens = later.marking;
        return true;
    }

    void solve_life() {
        TimedState state = game_.initial_state();
        solution_.rewards = rewards_until(state, never, true);
        solution_.conclude({.finite = true, .ends = 1}, options_);
        solution_.durations = periodic_durations(net_, markov_, std::nullopt, tick_, budget_);
        solution_.durations.end_time =
            std::make_shared<ListedLaw>(std::vector<ListedLaw::Item>{{.length = tick_.time(state.now)}});
    }

    void solve_cycle(TimedState state, Ticks period) {
        solution_.conclude({}, options_);
        const Cycle cycle{state.now, period};
        solution_.rewards = rewards_until(state, cycle.start + period, false);
        solution_.results.period = tick_.time(period);
        solution_.results.critical_circuit = critical_circuit_of(net_, *solution_.rewards);
        solution_.durations = periodic_durations(net_, markov_, cycle, tick_, budget_);
    }

    const CompiledNet& net_;
    const MarkovNet& markov_;
    const SolveOptions& options_;
    Tick& tick_;
    WorkBudget& budget_;
    TimedGame game_;
    Instants instants_;
    RewardSum sum_;
    Resources resources_;
    std::vector<Stay> no_stays_;
    std::map<std::vector<PlaceId>, std::optional<Tokens>> thresholds_;
    Solution solution_;
};

}  // namespace

bool has_only_fixed_delays(const CoreNet& net) {
    return std::ranges::all_of(net.transitions, [](const net::Transition& own) {
        return !own.is_timed() || own.delay.law == Distribution::fixed ||
               (own.delay.is_constant() && own.delay.constants().is_never());
    });
}

std::optional<Solution> solve_periodic(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options,
                                       double work) {
    Tick tick;
    WorkBudget budget(work, options.limits.stop);
    std::optional<Solution> solution;
    while (!solution) {
        try {
            solution = PeriodicSolver(net, markov, options, tick, budget).solve();
            solution->results.exact = true;
        } catch (const Tick::Shortened&) {
            continue;
        } catch (const NeedsChance&) {
            return std::nullopt;
        } catch (const CutShort& limit) {
            solution.emplace().cut_short(limit);
            solution->results.finite = options.until || options.stop_when;
            solution->results.states = 0;
        }
    }
    solution->results.method = "following the net until it repeats or ends";
    return solution;
}

}  // namespace pnsim::markov
