// Solves the boundary of a quasi-birth-and-death process, and puts the parts of the method together.
#include "markov/geometric/matrix_geometric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "markov/geometric/level_sums.hpp"

namespace pnsim::markov {
namespace {

/// The chain as it is seen in the boundary and level 0 alone. A move up becomes a move to the phase of the return.
RateMatrix censored_chain(const Levels& levels, const Matrix& returns) {
    RateMatrix::Incoming into(levels.states.size());
    for (StateId state = 0; state < into.size(); ++state) {
        for (const Levels::Move& move : levels.moves[state]) {
            if (move.step <= 0 && move.target != state) into[move.target].emplace_back(state, move.rate);
        }
        const StateId phase = levels.phase_of[state];
        for (std::size_t other = 0; phase != none && other < returns.size(); ++other) {
            if (other != phase && returns[phase][other] > 0)
                into[levels.phases[other]].emplace_back(state, returns[phase][other]);
        }
    }
    return RateMatrix::from(into);
}

std::vector<double> weights_of(const LongRun& long_run, StateId states) {
    std::vector<double> weights(states);
    const LongRun::ClosedClass& closed = long_run.classes.front();
    for (std::size_t i = 0; i < closed.members.size(); ++i) weights[closed.members[i]] = closed.shares[i];
    return weights;
}

std::optional<Solution> solve_levels(const CompiledNet& net, const MarkovNet& markov, const Levels& levels,
                                     Resources& resources) {
    const std::stop_token& stop = resources.limits.stop;
    if (levels.phases.empty() || !drifts_down(levels, resources)) return std::nullopt;
    const std::optional<RepeatingPart> repeating = solve_repeating_part(levels, stop);
    if (!repeating) return std::nullopt;
    const RateMatrix boundary = censored_chain(levels, repeating->returns);
    const LongRun best(boundary, resources, Accuracy::best);
    if (best.classes.size() > 1 || levels.moves[best.classes.front().members.front()].empty()) return std::nullopt;
    const std::vector<double> weights = weights_of(best, boundary.size());
    const LevelSums sums(net, levels, repeating->powers, weights, 1);
    // Each entry of R is right to a few roundings, whose effect grows with the number of levels that have weight.
    const double growth = 1 + 2e-15 * (1 + std::sqrt(static_cast<double>(levels.phases.size())) / 4);
    const LevelSums rough(
        net, levels, repeating->powers,
        best.is_iterated ? weights_of(LongRun(boundary, resources, Accuracy::rough), boundary.size()) : weights,
        growth);
    Solution solution{.rewards = sums.rewards(stop)};
    const std::optional<Rewards> rougher = solution.rewards ? rough.rewards(stop) : std::nullopt;
    if (!rougher) return std::nullopt;
    solution.rewards->widen_by(*rougher);
    solution.rewards->add_relative_error(best.error);
    sums.add_distributions(*solution.rewards);
    solution.durations = tagged_durations(net, markov, *solution.rewards, sums.states(), stop);
    solution.results.method = "matrix-geometric";
    solution.results.states = std::ranges::count(levels.vanishing, false);
    solution.results.notes.push_back(fmt::format(
        "From {} tokens in {} on, the net behaves alike at every level and drifts down, so it is stable. Its "
        "'max' is a number that is exceeded with a probability below 1e-12.",
        levels.first, net::listed_places(net, {levels.place})));
    return solution;
}

}  // namespace

std::optional<Solution> solve_matrix_geometric(const CompiledNet& net, const MarkovNet& markov, PlaceId place,
                                               std::size_t max_phases, const SolveOptions& options) {
    Resources resources(options.limits);
    constexpr double bytes_per_pair_of_phases = 500;  // for the powers of R, and the boundary's share of G
    const auto fitting =
        static_cast<std::size_t>(std::sqrt(static_cast<double>(resources.bytes) / bytes_per_pair_of_phases));
    try {
        if (const std::optional<Levels> levels = levels_of(markov, place, std::min(max_phases, fitting), resources))
            return solve_levels(net, markov, *levels, resources);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): see below.
        // The fault may lie in a phase that the net never reaches. If not, a truncated chain reports it.
    } catch (const CutShort&) {
        check_stop(options.limits.stop);
    }
    return std::nullopt;
}

}  // namespace pnsim::markov
