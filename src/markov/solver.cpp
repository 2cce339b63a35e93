// Solves a net's chain at growing truncations, until nothing is cut off or the figures settle.
#include "markov/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "markov/by_class.hpp"
#include "markov/classes.hpp"
#include "markov/exact_figures.hpp"
#include "markov/stability.hpp"
#include "markov/time_spans.hpp"
#include "net/semantics/attributes.hpp"
#include "pnsim/net/flatten.hpp"
#include "statespace/provenance.hpp"
#include "support/words.hpp"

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

/// Divides the time up to `end` into intervals of that length. The last is shorter if they do not fit evenly.
std::vector<Spans> intervals_up_to(double end, double length) {
    const auto count = static_cast<std::size_t>(std::ceil(end * (1 - 1e-12) / length));
    if (count == 0) return {};
    if (count == 1) return {{end}};
    const double last = end - static_cast<double>(count - 1) * length;
    if (std::abs(last - length) <= 1e-15 * end) return {{length, count}};
    return {{length, count - 1}, {last}};
}

/// One call of `solve`. It raises the truncation level, and estimates the error from how much the rewards change.
class Solver {
public:
    Solver(const CompiledNet& net, const SolveOptions& options, const ChainObserver& observer, const Reporter& reporter)
        : net_(net),
          options_(options),
          observer_(observer),
          reporter_(reporter),
          markov_(markov_net(net, options.until.has_value())) {}

    Results solve() {
        results_.finite = options_.until || options_.stop_when;
        results_.states = 0;
        try {
            raise_level_until_settled();
        } catch (const CutShort& limit) {
            results_.partial = true;
            results_.partial_cause = limit.note().diagnostic().cause;
            results_.outcome = Outcome::imprecise;
            results_.notes.push_back(limit.note());
            if (risk_) results_.notes.push_back(risk_->cause);
            if (!is_roughly_right() || (!options_.until && !drifts_back_)) rewards_.reset();
        }
        if (rewards_) add_notes();
        if (!rewards_) {
            rewards_.emplace(net_);
            rewards_->max_tokens = unwidened_ ? unwidened_->max_tokens : net_.initial_marking();
            rewards_->pair_with(
                *rewards_, [](ValueWithError& amount, const ValueWithError&) { amount.value = net::not_a_number; });
        }
        report(*rewards_, results_);
        if (options_.every && !results_.partial && results_.outcome != Outcome::unstable) add_intervals();
        return std::move(results_);
    }

private:
    void report(const Rewards& rewards, Results& results) const {
        reporter_ ? reporter_(markov_.dropped, rewards, results)
                  : report_rewards(net_, markov_.dropped, rewards, results);
    }

    void raise_level_until_settled() {
        SearchLimits limits = options_.limits;
        for (Tokens max_level = 2 * markov_.level(markov_.net.initial_marking()) + 8;;) {
            // A first truncation has none to be compared with, so it is of no use if it is also the last.
            const bool is_first_of_several = !unwidened_ && !markov_.open.empty() && !net_.condition;
            Ctmc chain(markov_, max_level, limits, is_first_of_several ? max_open_states : SIZE_MAX);
            const SojournTimes sojourn_times = sojourn_times_of(chain, options_.until, limits.stop);
            const double earlier_mass = boundary_mass_;
            record_solution(chain, sojourn_times);
            if (observer_) observer_(chain, sojourn_times);
            if (chain.levels.empty()) return conclude(sojourn_times);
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
            if (has_settled(chain) && (options_.until || drifts_back_)) return conclude(sojourn_times);
            if (is_last || is_out_of_reach(chain)) {
                throw CutShort(fmt::format(
                    "{} with {} tokens allowed in {}. Give those places capacities, or simulate the net with pnsim "
                    "run.",
                    risk_ ? "The long run was still unknown" : "The figures had not settled", max_level,
                    listed_places(net_, markov_.open)));
            }
            max_level += chain.size() < many_states || is_narrow ? max_level : max_level / 4;
            if (limits.most_states == UINT64_MAX) limits.most_states = 8 * max_open_states;
        }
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
        if (is_truncated_) allow_for_hidden_events(rewards);
        rewards_ = std::move(rewards);
        results_.finite = sojourn_times.finite;
        results_.states = std::ranges::count_if(
            chain.kinds, [](StateKind kind) { return kind != StateKind::vanishing && kind != StateKind::beyond; });
    }

    /// An event that happens only beyond the boundary, as in mean(#queue > 100), is 0 in every truncation so far. So
    /// each reward that is 0 gets the boundary mass as its error.
    void allow_for_hidden_events(Rewards& rewards) {
        hides_events_ = false;
        const auto allow = [&](ValueWithError& amount, double scale) {
            if (amount.value != 0) return;
            amount.error += boundary_mass_ * scale;
            hides_events_ = true;
        };
        for (std::size_t i = 0; i < net_.statistics.size(); ++i) {
            const net::Statistic::Kind kind = net_.statistics[i].kind;
            if (kind == net::Statistic::Kind::mean) allow(rewards.statistics[i].area, rewards.time.value);
            if (kind == net::Statistic::Kind::final) allow(rewards.statistics[i].at_end, 1);
        }
        double firings = 0;
        for (const Rewards::Transition& transition : rewards.transitions) firings += transition.firings.value;
        for (Rewards::Transition& transition : rewards.transitions) allow(transition.firings, firings);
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
        results_.outcome = Outcome::unstable;
        for (const PlaceId place : instability->places) results_.unstable.push_back(net_.places[place].name);
        results_.notes.push_back(instability->grounds);
        rewards_.reset();
    }

    /// Whether a chain that could rule out the risk would be too large, even if it grew only in proportion to its
    /// level.
    [[nodiscard]] bool is_out_of_reach(const Ctmc& chain) const {
        if (!risk_) return false;
        const double growth = static_cast<double>(risk_->level) / static_cast<double>(chain.max_level);
        return growth * chain.size() > 2 * max_open_states;
    }

    void conclude(const SojournTimes& sojourn_times) {
        if (options_.stop_when && !sojourn_times.finite) {
            options_.stop_when->throw_error(
                fmt::format("the probability that it ever holds, or the net dies, is {:.6g}, so the "
                            "mean time to the end is infinite",
                            sojourn_times.ends),
                "Add `SolveOptions::until`, or change the condition");
        }
        if (sojourn_times.finite) {
            results_.outcome = options_.until && sojourn_times.ends < 1 - 1e-12 ? Outcome::horizon : Outcome::finished;
            if (results_.outcome == Outcome::horizon && sojourn_times.ends > 0) {
                results_.notes.push_back(
                    fmt::format("The run ends before the horizon with probability {:.10g}.", sojourn_times.ends));
            }
        } else if (sojourn_times.closed_classes > 1) {
            results_.notes.push_back(fmt::format(
                "The net settles for good in one of {} sets of markings; the figures weigh each by its probability.{}",
                sojourn_times.closed_classes,
                sojourn_times.ends > 0 ? fmt::format(" It dies with probability {:.10g}.", sojourn_times.ends) : ""));
        }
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
            for (std::size_t i = 0; i < parts.size(); ++i) {
                if (is_truncated_) {
                    parts[i].widen_by(rougher[i], error_left_);
                    allow_for_hidden_events(parts[i]);
                }
                Results part{.finite = true};
                report(parts[i], part);
                const auto start_of = [&](std::size_t n) { return static_cast<double>(n) * *options_.every; };
                results_.intervals.push_back({start_of(i), i + 1 < parts.size() ? start_of(i + 1) : *options_.until,
                                              std::move(static_cast<Breakdown&>(part))});
            }
        } catch (const CutShort& limit) {
            results_.partial = true;
            results_.notes.push_back(limit.note());
        }
    }

    void add_notes() {
        std::vector<std::string> counters;
        for (PlaceId p = 0; p < net_.shown_places(); ++p) {
            if (markov_.dropped[p]) counters.push_back(quote(net_.places[p].name));
        }
        if (!counters.empty()) {
            results_.notes.push_back("Counters are left out of the chain, so there is no mean or 'max' for " +
                                     listed(counters) + ".");
        }
        if (is_truncated_) {
            results_.notes.push_back(
                fmt::format("The chain was cut off at {} tokens in {}, which also limits 'max'. The probability near "
                            "that edge is {:.2g}.",
                            level_, listed_places(net_, markov_.open), boundary_mass_));
        }
        if (std::ranges::any_of(net_.statistics,
                                [](const net::Statistic& s) { return s.kind > net::Statistic::Kind::wait; })) {
            results_.notes.emplace_back(
                "The chain does not follow single tokens, so percentile(...) and within(...) have no value. pnsim run "
                "gives them.");
        }
    }

    const CompiledNet& net_;
    const SolveOptions& options_;
    const ChainObserver& observer_;
    const Reporter& reporter_;
    MarkovNet markov_;
    Results results_;
    std::optional<Rewards> rewards_;
    std::optional<Rewards> unwidened_;  ///< the same without the error of truncation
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

Results solve_compiled(const CompiledNet& net, const SolveOptions& options, const ChainObserver& observer,
                       const Reporter& reporter) {
    if (std::ranges::none_of(net.transitions, &net::Transition::is_timed)) {
        throw Error(net.position, "the net has no delays, so it has no Markov chain",
                    "Add some, as in `set()` 'TRANSITION.delay=exponential(rate=1)', or explore it with pnsim reach");
    }
    return Solver(net, options, observer, reporter).solve();
}

}  // namespace pnsim::markov

namespace pnsim {

Results solve(const Net& net, const SolveOptions& options) {
    const auto began = std::chrono::steady_clock::now();
    if (options.until && !(*options.until >= 0 && std::isfinite(*options.until))) {
        throw Error(SourcePosition::in("`SolveOptions::until`"), "it must be finite and not negative",
                    "Give a model time");
    }
    constexpr int max_intervals = 1000;
    if (options.every && !(options.until && *options.every > 0 && *options.until / *options.every <= max_intervals)) {
        throw Error(SourcePosition::in("`SolveOptions::every`"),
                    fmt::format("it must divide `SolveOptions::until` into at most {} intervals", max_intervals),
                    "Give `SolveOptions::until`, and an interval that is long enough");
    }
    const Flat flat(net);
    const net::CompiledNet compiled = net::compile(flat.net(), {.condition = options.stop_when});
    const bool by_class = net::tells_customers_apart(compiled) || net::measures_customers(compiled);
    Results results = by_class ? markov::solve_by_class(compiled, options) : markov::solve_compiled(compiled, options);
    results.provenance = statespace::provenance_of(flat.net(), options);
    results.net = compiled.name;
    results.time_unit = compiled.time_unit;
    results.notes.insert(results.notes.end(), compiled.notes.begin(), compiled.notes.end());
    results.machine_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return results;
}

}  // namespace pnsim
