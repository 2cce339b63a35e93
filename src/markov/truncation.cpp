// Solves a net's chain at growing truncations, until nothing is cut off or the figures settle.
#include "markov/truncation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "markov/classes.hpp"
#include "markov/durations/end_time.hpp"
#include "markov/durations/tagged_customer.hpp"
#include "markov/geometric/matrix_geometric.hpp"
#include "markov/stability.hpp"
#include "markov/time_spans.hpp"

namespace pnsim::markov {
namespace {

constexpr double settled_change = 1e-10;
/// A large chain is accepted at this relative change, because its next truncation would take many seconds.
constexpr double tolerable_change = 1e-6;
/// Past this many markings a truncation grows by a quarter, and no longer doubles.
constexpr std::size_t many_states = 30'000;
/// From this size on, a tolerable change is enough.
constexpr std::size_t large_chain = 100'000;
/// A truncation is not grown past this size. A chain with few states on each level is quick to solve, and may grow to
/// the second size.
constexpr std::size_t max_open_states = 1'000'000;
constexpr std::size_t max_narrow_states = 4'000'000;

/// The matrix-geometric method is tried first with the lesser number of phases. With more, a truncated chain is often
/// quicker, so the greater is tried only once that chain has become large.
constexpr std::size_t few_phases = 650;
constexpr std::size_t many_phases = 2000;

/// Divides the time up to `end` into intervals of that length. The last is shorter if they do not fit evenly.
std::vector<Spans> intervals_up_to(double end, double length) {
    const std::size_t count = count_of_intervals(end, length);
    if (count == 0) return {};
    if (count == 1) return {{end}};
    const double last = end - static_cast<double>(count - 1) * length;
    if (std::abs(last - length) <= 1e-15 * end) return {{length, count}};
    return {{length, count - 1}, {last}};
}

/// One call of `solve`. It raises the truncation level, and estimates the error from how much the rewards change.
class Solver {
public:
    Solver(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options, const ChainObserver& observer,
           Extent extent)
        : net_(net), options_(options), observer_(observer), extent_(extent), markov_(markov) {}

    Solution solve() {
        results_.method = options_.until ? "uniformisation of the Markov chain" : "Markov chain";
        results_.finite = options_.until || options_.stop_when;
        results_.states = 0;
        try {
            raise_level_until_settled();
            if (options_.every) add_intervals();
        } catch (const CutShort& limit) {
            solution_.cut_short(limit);
            if (risk_) results_.notes.push_back(risk_->cause);
            if (!is_roughly_right() || (!options_.until && !drifts_back_)) rewards_.reset();
        }
        if (geometric_) return std::move(*geometric_);
        if (rewards_ && is_truncated_) solution_.note_truncation(net_, markov_.open, level_, boundary_mass_);
        return std::move(solution_);
    }

private:
    void raise_level_until_settled() {
        SearchLimits limits = options_.limits;
        for (Tokens max_level = 2 * markov_.level(markov_.net.initial_marking()) + 8;;) {
            // A first truncation has none to be compared with, so it is of no use if it is also the last.
            const bool is_first_of_several = !unwidened_ && !markov_.open.empty() && !net_.condition;
            Ctmc chain(markov_, max_level, limits, is_first_of_several ? max_open_states : SIZE_MAX);
            if (solves_without_truncation(chain)) return;
            const SojournTimes sojourn_times = sojourn_times_of(chain, options_.until, limits.stop);
            const double earlier_mass = boundary_mass_;
            record_solution(chain, sojourn_times);
            if (observer_) observer_(chain, sojourn_times);
            if (chain.levels.empty()) return conclude(chain, sojourn_times);
            // Even in an unstable net the boundary mass falls a little as the level rises, so some slack is allowed.
            const double slack = std::min(0.05, 20 / static_cast<double>(max_level));
            const bool persists = boundary_mass_ > 1e-4 && boundary_mass_ > (1 - slack) * earlier_mass;
            const bool is_narrow = chain.size() / 16 < max_level;
            const bool converges_quickly = is_narrow && boundary_mass_ < earlier_mass / 4 && !risk_;
            const bool is_last = chain.size() >= (converges_quickly ? max_narrow_states : max_open_states) ||
                                 max_level > net::unlimited / 8;
            if (!options_.until && !drifts_back_ && (persists || is_last || is_roughly_right())) {
                check_stability(chain, sojourn_times, is_last);
                if (results_.outcome == Outcome::unstable) return;
            }
            if (has_settled(chain) && (options_.until || drifts_back_)) return conclude(chain, sojourn_times);
            if (is_last || is_out_of_reach(chain)) give_up_at(max_level);
            max_level += chain.size() < many_states || is_narrow ? max_level : max_level / 4;
            if (limits.most_states == UINT64_MAX) limits.most_states = 8 * max_open_states;
        }
    }

    [[noreturn]] void give_up_at(Tokens max_level) const {
        throw CutShort(fmt::format(
            "{} with {} tokens allowed in {}. Give those places capacities, or simulate the net with pnsim run.",
            risk_ ? "The long run was still unknown" : "The figures had not settled", max_level,
            listed_places(net_, markov_.open)));
    }

    /// Tries the matrix-geometric method on the open place that gets fullest.
    bool solves_without_truncation(const Ctmc& chain) {
        if (chain.levels.empty() || options_.until || options_.stop_when || observer_ || extent_ != Extent::all)
            return false;
        const std::size_t phases = chain.size() < 2 * large_chain ? few_phases : many_phases;
        const bool is_first_look = tried_.empty() || phases > tried_phases_;
        if (!is_first_look && chain.size() > many_states) return false;
        Marking most(markov_.net.places.size());
        for (StateId state = 0; state < chain.size(); ++state) {
            for (const PlaceId p : markov_.open)
                most[p] = std::max(most[p], chain.explorer.tokens(state, p) - net_.places[p].initial);
        }
        const PlaceId place = std::ranges::max(markov_.open, {}, [&](PlaceId p) { return most[p]; });
        if (!tried_.insert(place).second && !is_first_look) return false;
        tried_phases_ = phases;
        geometric_ = solve_matrix_geometric(net_, markov_, place, phases, options_);
        return geometric_.has_value();
    }

    /// Computes the rewards of a truncation, and estimates their error from the change since the truncation before it.
    void record_solution(Ctmc& chain, const SojournTimes& sojourn_times) {
        Rewards rewards = rewards_of(net_, chain, sojourn_times);
        const std::optional<Rewards> earlier = std::exchange(unwidened_, rewards);
        earlier_level_ = std::exchange(level_, chain.max_level);
        is_truncated_ = !chain.levels.empty();
        change_ = net::infinity;
        if (earlier && is_truncated_ && results_.finite == sojourn_times.finite) {
            // The truncation error falls in proportion to the boundary mass, apart from a power of the level.
            const double fall =
                boundary_mass_ > 0 && boundary_mass_ < 0.01 ? sojourn_times.boundary_mass / boundary_mass_ : 1;
            error_left_ = std::min(1.0, 30 * fall);
            change_ = rewards.widen_by(*earlier, error_left_);
        }
        boundary_mass_ = sojourn_times.boundary_mass;
        hides_events_ = is_truncated_ && rewards.allow_for_hidden_events(net_, boundary_mass_);
        solution_.max_tokens = rewards.max_tokens;
        rewards_ = std::move(rewards);
        results_.finite = sojourn_times.finite;
        results_.states = std::ranges::count_if(
            chain.kinds, [](StateKind kind) { return kind != StateKind::vanishing && kind != StateKind::beyond; });
    }

    /// Whether the rewards have stopped changing, and a higher level is not worth trying for the hidden events.
    [[nodiscard]] bool has_settled(const Ctmc& chain) const {
        const double enough = chain.size() < large_chain ? settled_change : tolerable_change;
        const bool may_look_further = hides_events_ && boundary_mass_ > 1e-200 && chain.size() < many_states;
        return boundary_mass_ < 1e-5 && change_ <= enough && !may_look_further;
    }

    [[nodiscard]] bool is_roughly_right() const { return change_ < 0.1 && boundary_mass_ < 1e-3; }

    /// However improbable the boundary is, the long run may lie beyond it. So the figures count only once the net is
    /// shown to drift back from there.
    void check_stability(Ctmc& chain, const SojournTimes& sojourn_times, bool is_last) {
        const Stability stability(chain, sojourn_times, options_.limits.stop);
        if (is_roughly_right() || is_last) {
            risk_ = stability.truncation_risk();
            drifts_back_ = !risk_;
            if (drifts_back_ && is_roughly_right()) return;
        }
        const std::optional<Instability> instability = stability.instability();
        if (!instability) return;
        if (!sojourn_times.timeless.empty()) throw_timeless_trap(chain, sojourn_times.timeless);
        solution_.declare_unstable(net_, instability->places, instability->grounds);
    }

    /// Whether a chain that could rule out the risk would be too large, even if it grew only in proportion to its
    /// level.
    [[nodiscard]] bool is_out_of_reach(const Ctmc& chain) const {
        if (!risk_) return false;
        const double growth = static_cast<double>(risk_->level) / static_cast<double>(chain.max_level);
        return growth * chain.size() > 2 * max_open_states;
    }

    void conclude(const Ctmc& chain, const SojournTimes& solved) {
        solution_.conclude({solved.finite, solved.ends, solved.closed_classes}, options_);
        if (options_.until || extent_ != Extent::all) return;
        try {
            if (solved.finite) {
                solution_.durations.end_time = end_time_of(chain, rewards_->life, options_.limits.stop);
            } else {
                solution_.durations = tagged_durations(net_, markov_, *rewards_, states_of(chain, solved.best.time),
                                                       options_.limits.stop);
            }
        } catch (const CutShort& limit) {
            solution_.cut_short(limit);
        }
    }

    [[nodiscard]] static StationaryStates states_of(const Ctmc& chain, const std::vector<double>& weights) {
        constexpr double negligible = 1e-40;
        const auto count = std::ranges::count_if(weights, [](double weight) { return weight > 1e-22; });
        return {static_cast<double>(count), [&](const StationaryStates::Visit& visit) {
                    Marking marking;
                    for (StateId state = 0; state < chain.size(); ++state) {
                        if (weights[state] <= negligible) continue;
                        chain.explorer.read(state, marking);
                        visit(marking, weights[state]);
                    }
                }};
    }

    [[nodiscard]] std::vector<Rewards> rewards_by_interval(Tokens level) const {
        Ctmc chain(markov_, level, options_.limits);
        chain.explorer.drop_edges();
        std::vector<Rewards> parts;
        const auto add = [&](const SojournTimes& span) {
            Rewards part = rewards_of(net_, chain, span);
            if (!parts.empty()) part.come_after(parts.back(), net_, markov_.dropped);
            parts.push_back(std::move(part));
        };
        for_each_span(chain, intervals_up_to(*options_.until, *options_.every), options_.limits.stop, add);
        return parts;
    }

    /// Solves each interval at the last truncation level, and estimates its error from the level before that.
    void add_intervals() {
        try {
            std::vector<Rewards> parts = rewards_by_interval(level_);
            const auto rougher = is_truncated_ ? rewards_by_interval(earlier_level_) : std::vector<Rewards>{};
            for (std::size_t i = 0; i < rougher.size(); ++i) {
                parts[i].widen_by(rougher[i], error_left_);
                parts[i].allow_for_hidden_events(net_, boundary_mass_);
            }
            solution_.intervals = std::move(parts);
        } catch (const CutShort& limit) {
            results_.partial = true;
            results_.notes.push_back(limit.note());
        }
    }

    const CompiledNet& net_;
    const SolveOptions& options_;
    const ChainObserver& observer_;
    Extent extent_;
    const MarkovNet& markov_;
    Solution solution_;
    Results& results_ = solution_.results;
    std::optional<Rewards>& rewards_ = solution_.rewards;
    std::optional<Solution> geometric_;
    std::set<PlaceId> tried_;  ///< as the level of the matrix-geometric method
    std::size_t tried_phases_ = 0;
    std::optional<Rewards> unwidened_;  ///< the rewards without the error of truncation
    double change_ = net::infinity;     ///< relative, since the truncation before
    double error_left_ = 1;             ///< as a share of that change
    double boundary_mass_ = net::infinity;
    Tokens level_ = 0;  ///< of the last chain, and of the one before it
    Tokens earlier_level_ = 0;
    bool is_truncated_ = false;
    bool hides_events_ = false;
    bool drifts_back_ = false;  ///< from everywhere beyond the boundary
    std::optional<TruncationRisk> risk_;
};

}  // namespace

Solution solve_markov_chain(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options,
                            const ChainObserver& observer, Extent extent) {
    if (!markov.general.empty())
        refuse_to_solve(net.transitions[markov.general.front()],
                        "has a delay that is not exponential, Erlang or hyperexponential");
    return Solver(net, markov, options, observer, extent).solve();
}

}  // namespace pnsim::markov
