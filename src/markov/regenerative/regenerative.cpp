// Solves the embedded chain at growing truncations, until nothing is cut off or the figures settle.
#include "markov/regenerative/regenerative.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "markov/regenerative/drift.hpp"
#include "support/words.hpp"

namespace pnsim::markov {
namespace {

constexpr std::size_t max_clocked_states = 3'000'000;
/// A truncation of this size is not doubled again.
constexpr std::size_t max_truncated_states = 700'000;

class RegenerativeSolver {
public:
    RegenerativeSolver(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options)
        : net_(net),
          markov_(markov),
          options_(options),
          resources_(options.limits),
          limits_(markov.net.places.size(), net::unlimited) {
        for (const PlaceId place : markov.open)
            limits_[place] = 2 * std::min(net.places[place].initial, net::unlimited / 64) + 16;
    }

    Solution solve() {
        solution_.results.method = "embedded Markov chain";
        solution_.results.finite = options_.stop_when.has_value();
        solution_.results.states = 0;
        solution_.durations.why_missing = "The embedded chain does not follow single tokens";
        try {
            while (!solve_truncation()) {
                for (const PlaceId place : growing_) limits_[place] *= 2;
            }
        } catch (const CutShort& limit) {
            // The last truncation that was solved may be good enough, or at least give figures with their errors.
            const bool is_usable = solution_.rewards && drifts_back_ && boundary_mass_ < 1e-3;
            if (is_usable && change_ <= 1e-6 && !options_.limits.stop.stop_requested()) {
                solution_.conclude(fate_, options_);
            } else {
                solution_.cut_short(limit);
                if (!risk_.empty()) solution_.results.notes.emplace_back(risk_);
                if (!is_usable || !(change_ < 0.1)) solution_.rewards.reset();
            }
        }
        if (solution_.rewards && !growing_.empty())
            solution_.note_truncation(markov_.net, growing_, level_, boundary_mass_);
        return std::move(solution_);
    }

private:
    /// Returns whether that was the last.
    bool solve_truncation() {
        const ClockGraph graph(markov_, {.limits = limits_, .max_states = max_clocked_states}, resources_);
        const DriftBeyond beyond(net_, markov_, graph, limits_, resources_);
        const bool is_truncated = !beyond.growing.empty();
        if (const std::optional<Instability> found =
                is_truncated && !drifts_back_ ? beyond.instability() : std::nullopt) {
            solution_.declare_unstable(net_, found->places, found->grounds);
            return true;
        }
        record(graph, course_of(graph), beyond.growing);
        if (is_truncated && !drifts_back_ && (boundary_mass_ < 1e-3 || graph.size() >= max_truncated_states)) {
            risk_ = beyond.risk(fate_.ends > 0);
            drifts_back_ = risk_.empty();
        }
        const bool may_look_further = hides_events_ && boundary_mass_ > 1e-200 && graph.size() < 1000;
        const double enough = graph.size() < 3000 ? 1e-10 : 1e-8;
        if (!is_truncated || (drifts_back_ && boundary_mass_ < 1e-5 && change_ <= enough && !may_look_further)) {
            solution_.conclude(fate_, options_);
            return true;
        }
        if (graph.size() < max_truncated_states / (growing_.size() > 1 ? 20 : 1) && level_ < net::unlimited / 64)
            return false;
        throw CutShort(fmt::format("{} with {} tokens allowed in {}.",
                                   drifts_back_ ? "The figures had not settled" : "The long run was still unknown",
                                   level_, listed_places(net_, growing_)),
                       "Give those places capacities, or simulate the net with pnsim run");
    }

    /// The error of the quadrature, of the steps that were left out and of an iteration shows in a rougher solution.
    EmbeddedChain::Course course_of(const ClockGraph& graph) {
        EmbeddedChain::Course course = EmbeddedChain(net_, graph, Accuracy::best, resources_).course(limits_);
        const EmbeddedChain::Course rough = EmbeddedChain(net_, graph, Accuracy::rough, resources_).course(limits_);
        if (rough.fate.finite != course.fate.finite)
            throw CutShort("The net ends so seldom that the embedded chain cannot show how often.");
        course.rewards.widen_by(rough.rewards);
        return course;
    }

    /// If each doubling shrinks the change by some ratio, all later changes sum to a geometric series. Under a heavy
    /// tail that ratio is not small.
    void record(const ClockGraph& graph, EmbeddedChain::Course course, const std::vector<PlaceId>& growing) {
        const std::optional<Rewards> earlier = std::exchange(unwidened_, course.rewards);
        change_ = infinity;
        if (earlier && !growing.empty() && fate_.finite == course.fate.finite) {
            const double step = Rewards(course.rewards).widen_by(*earlier);
            const double fall = boundary_mass_ > 0 ? course.boundary_mass / boundary_mass_ : 0;
            // Until there are two changes to compare, only a steep fall of the boundary mass shows a light tail.
            const double first_ratio = fall < 1e-4 ? fall : infinity;
            const double ratio = step == 0 ? 0 : (last_step_ < infinity ? step / last_step_ : first_ratio);
            const double remaining = ratio < 0.9 ? std::max(std::min(1.0, 30 * fall), 2 * ratio / (1 - ratio)) : 20;
            const double left = course.rewards.widen_by(*earlier, remaining);
            if (ratio < 0.9 || step < 1e-10) change_ = left;
            last_step_ = step;
        }
        hides_events_ = !growing.empty() && course.rewards.allow_for_hidden_events(net_, course.boundary_mass);
        boundary_mass_ = course.boundary_mass;
        fate_ = course.fate;
        growing_ = growing;
        for (const PlaceId place : growing) level_ = std::max(level_, limits_[place]);
        solution_.max_tokens = course.rewards.max_tokens;
        solution_.rewards = std::move(course.rewards);
        solution_.results.finite = fate_.finite;
        solution_.results.states = std::ranges::count_if(
            graph.states, [](const ClockGraph::State& state) { return state.kind != StateKind::vanishing; });
    }

    const CompiledNet& net_;
    const MarkovNet& markov_;
    const SolveOptions& options_;
    Resources resources_;
    Marking limits_;
    Solution solution_;
    // What follows is of the last truncation that was solved.
    std::vector<PlaceId> growing_;
    Tokens level_ = 0;
    Fate fate_;
    std::optional<Rewards> unwidened_;  ///< the rewards without the error of truncation
    double last_step_ = infinity;       ///< their relative change since the truncation before
    double change_ = infinity;          ///< the relative change that is still to come
    double boundary_mass_ = infinity;
    bool hides_events_ = false;
    bool drifts_back_ = false;
    std::string risk_;
};

}  // namespace

Solution solve_regenerative(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options) {
    if (options.until) {
        const net::Transition& first = net.transitions[markov.general.front()];
        throw Error(first.position,
                    quote(first.name) +
                        " has a delay that is not exponential, so the net cannot be solved up to `SolveOptions::until`",
                    "Simulate it with pnsim run, or solve its long run", DiagnosticCode::needs_simulation, first.name);
    }
    return RegenerativeSolver(net, markov, options).solve();
}

}  // namespace pnsim::markov
