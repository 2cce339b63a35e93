// Solves a net's chain at growing truncations, until nothing is cut off or the figures settle.
#include "analysis/markov/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "analysis/markov/classes.hpp"
#include "analysis/markov/exact_figures.hpp"
#include "analysis/provenance.hpp"
#include "model/words.hpp"

namespace pnsim::analysis {
namespace {

constexpr double settled_change = 1e-10;
/// For a large chain, whose next truncation would take many seconds.
constexpr double tolerable_change = 1e-6;
/// Past this many markings a truncation grows by a quarter, and no longer doubles.
constexpr std::size_t many_states = 30'000;
/// A net is called unstable only on a chain of this size, and a truncation is not grown past the next.
constexpr std::size_t convincing_states = 100'000;
constexpr std::size_t most_open_states = 1'000'000;

class Solver {
public:
    Solver(const CompiledNet& net, const SolveOptions& options, const ChainObserver& observer)
        : net_(net), options_(options), observer_(observer), markov_(markov_net(net, options.until.has_value())) {}

    Results solve() {
        results_.finite = options_.until || options_.stop_when;
        results_.states = 0;
        try {
            grow();
        } catch (const CutShort& limit) {
            results_.partial = true;
            results_.outcome = Outcome::imprecise;
            results_.notes.emplace_back(limit.what());
            if (!(change_ < 0.1 && edge_mass_ < 1e-3)) totals_.reset();
        }
        if (totals_) explain();
        if (!totals_) {
            totals_.emplace(net_);
            totals_->most = unwidened_ ? unwidened_->most : initial_marking(net_);
            totals_->pair_with(*totals_, [](Amount& amount, const Amount&) { amount.value = net::not_a_number; });
        }
        report_totals(net_, markov_.dropped, *totals_, results_);
        return std::move(results_);
    }

    /// After `solve`, with the horizon at `to`. `earlier` holds the totals up to `from`, and then these.
    IntervalResults interval(double from, double to, std::optional<Totals>& earlier) const {
        Results part{.finite = true};
        report_totals(net_, markov_.dropped,
                      earlier ? totals_between(net_, markov_.dropped, *earlier, *totals_) : *totals_, part);
        earlier = totals_;
        return {from, to, std::move(static_cast<Breakdown&>(part))};
    }

private:
    void grow() {
        SearchLimits limits = options_.limits;
        for (Tokens most = 2 * markov_.level(initial_marking(markov_.net)) + 8;;) {
            Chain chain(markov_, most, limits);
            const Occupancy occupancy = occupancy_of(chain, options_.until, limits.stop);
            const double earlier_mass = edge_mass_;
            take(chain, occupancy);
            const bool is_last = chain.size() >= most_open_states || most > net::unlimited / 8;
            const double enough = chain.size() < convincing_states ? settled_change : tolerable_change;
            const bool settled = edge_mass_ < 1e-5 && change_ <= enough;
            const bool may_look_further = hides_events_ && edge_mass_ > 1e-200 && chain.size() < many_states;
            if (observer_) observer_(chain, occupancy);
            if (chain.levels.empty() || (settled && !may_look_further)) return conclude(occupancy);
            // Even in an unstable net, the edge's share changes by a few levels' worth.
            const double slack = std::min(0.05, 20 / static_cast<double>(most));
            const bool persists = edge_mass_ > 1e-4 && edge_mass_ > (1 - slack) * earlier_mass;
            if (persists && chain.size() >= convincing_states && is_unstable(chain, occupancy)) return;
            if (is_last) {
                throw CutShort(
                    fmt::format("The figures had not settled with {} tokens allowed in {}. Give those places "
                                "capacities, or simulate the net with pnsim run.",
                                most, open_names()));
            }
            const bool is_line = chain.size() / 16 < most;
            most += chain.size() < many_states || is_line ? most : most / 4;
            if (limits.most_states == UINT64_MAX) limits.most_states = 8 * most_open_states;
        }
    }

    void take(Chain& chain, const Occupancy& occupancy) {
        Totals totals = totals_of(net_, chain, occupancy);
        const std::optional<Totals> earlier = std::exchange(unwidened_, totals);
        truncation_ = chain.levels.empty() ? 0 : chain.most;
        change_ = net::infinity;
        if (earlier && truncation_ > 0 && results_.finite == occupancy.finite) {
            // The error of truncation falls as the edge's probability does, but for a power of the level.
            const double fall = edge_mass_ > 0 && edge_mass_ < 0.01 ? occupancy.edge_mass / edge_mass_ : 1;
            change_ = totals.widen_by(*earlier, std::min(1.0, 30 * fall));
        }
        edge_mass_ = occupancy.edge_mass;
        if (truncation_ > 0) allow_for_hidden_events(totals);
        totals_ = std::move(totals);
        results_.finite = occupancy.finite;
        results_.states = std::ranges::count_if(
            chain.kinds, [](StateKind kind) { return kind != StateKind::vanishing && kind != StateKind::beyond; });
    }

    /// What happens only beyond the edge, as in mean(#queue > 100), is 0 in every truncation so far.
    void allow_for_hidden_events(Totals& totals) {
        hides_events_ = false;
        const auto allow = [&](Amount& amount, double scale) {
            if (amount.value != 0) return;
            amount.error += edge_mass_ * scale;
            hides_events_ = true;
        };
        for (std::size_t i = 0; i < net_.statistics.size(); ++i) {
            const net::Statistic::Kind kind = net_.statistics[i].kind;
            if (kind == net::Statistic::Kind::mean) allow(totals.statistics[i].area, totals.time.value);
            if (kind == net::Statistic::Kind::final) allow(totals.statistics[i].at_end, 1);
        }
        double firings = 0;
        for (const Totals::Transition& transition : totals.transitions) firings += transition.firings.value;
        for (Totals::Transition& transition : totals.transitions) allow(transition.firings, firings);
    }

    /// Whether the transition treats the two markings alike, or would if other places let it fire.
    [[nodiscard]] bool is_indifferent(TransitionId id, const Marking& near, const Marking& far) const {
        const CompiledNet& net = markov_.net;
        const net::Transition& transition = net.transitions[id];
        for (const net::Test& test : transition.tests) {
            const auto passes = [&](const Marking& m) {
                return test.low <= m[test.place] && m[test.place] <= test.high;
            };
            if (passes(near) != passes(far)) return false;
        }
        const auto guard = [&](const Marking& m) {
            return transition.guard.evaluate([&](net::Op, PlaceId p) { return static_cast<double>(m[p]); }) != 0;
        };
        const bool enabled = net::MarkingRule(net, near).is_enabled(id);
        if (guard(near) != guard(far) || enabled != net::MarkingRule(net, far).is_enabled(id)) return false;
        if (!transition.is_timed()) return true;
        if (enabled) return std::abs(rate_of(net, id, far) / rate_of(net, id, near) - 1) <= 1e-6;
        return transition.most_clocks == 1 || std::ranges::none_of(transition.links, [&](const net::Link& link) {
                   return link.may_remove() && far[link.place] > near[link.place] &&
                          transition.most_clocks > near[link.place];
               });
    }

    /// The edge keeps its share of the probability. That settles it if far more tokens would change nothing.
    bool is_unstable(const Chain& chain, const Occupancy& occupancy) {
        if (occupancy.crossing == none) return false;
        const Marking near = chain.marking(occupancy.crossing);
        Marking far = near;
        std::vector<std::string> growing;
        for (const PlaceId place : markov_.open) {
            if (occupancy.overflow[place] < static_cast<double>(chain.most) / 20) continue;
            far[place] = std::max(far[place], Tokens{1} << 40U);
            growing.push_back(net_.places[place].name);
        }
        for (TransitionId t = 0; t < markov_.net.transitions.size(); ++t) {
            if (!is_indifferent(t, near, far)) return false;
        }
        if (!occupancy.timeless.empty()) refuse_timeless(chain, occupancy.timeless);
        if (growing.empty()) return false;
        results_.outcome = Outcome::unstable;
        results_.unstable = std::move(growing);
        results_.notes.push_back(
            fmt::format("With up to {} tokens allowed, the edge still held a probability of {:.2g}, which did not fall "
                        "as more were.",
                        chain.most, edge_mass_));
        totals_.reset();
        return true;
    }

    void conclude(const Occupancy& occupancy) {
        if (options_.stop_when && !occupancy.finite) {
            options_.stop_when->refuse(
                fmt::format("the probability that it ever holds, or the net dies, is {:.6g}, so the "
                            "mean time to the end is infinite",
                            occupancy.ends),
                "Add --until, or change the condition");
        }
        if (occupancy.finite) {
            results_.outcome = options_.until && occupancy.ends < 1 - 1e-12 ? Outcome::horizon : Outcome::finished;
            if (results_.outcome == Outcome::horizon && occupancy.ends > 0) {
                results_.notes.push_back(
                    fmt::format("The run ends before the horizon with probability {:.10g}.", occupancy.ends));
            }
        } else if (occupancy.closed_classes > 1) {
            results_.notes.push_back(fmt::format(
                "The net settles for good in one of {} sets of markings; the figures weigh each by its probability.{}",
                occupancy.closed_classes,
                occupancy.ends > 0 ? fmt::format(" It dies with probability {:.10g}.", occupancy.ends) : ""));
        }
    }

    void explain() {
        std::vector<std::string> counters;
        for (PlaceId p = 0; p < net_.shown_places(); ++p) {
            if (markov_.dropped[p]) counters.push_back(quote(net_.places[p].name));
        }
        if (!counters.empty()) {
            results_.notes.push_back("Counters are left out of the chain, so there is no mean or 'max' for " +
                                     listed(counters) + ".");
        }
        if (truncation_ > 0) {
            results_.notes.push_back(
                fmt::format("The chain was cut off at {} tokens in {}, which also limits 'max'. The probability near "
                            "that edge is {:.2g}.",
                            truncation_, open_names(), edge_mass_));
        }
        if (std::ranges::any_of(net_.statistics,
                                [](const net::Statistic& s) { return s.kind > net::Statistic::Kind::wait; })) {
            results_.notes.emplace_back(
                "The chain does not follow single tokens, so percentile(...) and within(...) have no value. pnsim run "
                "gives them.");
        }
    }

    [[nodiscard]] std::string open_names() const {
        std::vector<std::string> names;
        for (const PlaceId place : markov_.open) names.push_back(quote(net::place_label(net_, place)));
        return listed(names);
    }

    const CompiledNet& net_;
    const SolveOptions& options_;
    const ChainObserver& observer_;
    MarkovNet markov_;
    Results results_;
    std::optional<Totals> totals_;
    std::optional<Totals> unwidened_;  ///< the same without the error of truncation
    double change_ = net::infinity;    ///< relative, since the truncation before
    double edge_mass_ = net::infinity;
    Tokens truncation_ = 0;
    bool hides_events_ = false;
};

/// Totals are sums from the start, so an interval has the difference of those up to its two ends.
void add_intervals(const CompiledNet& net, SolveOptions options, Results& results) {
    const double end = *options.until;
    const ChainObserver nobody;
    std::optional<Totals> earlier;
    options.until = 0;
    while (*options.until < end) {
        const double from = *options.until;
        const double next = static_cast<double>(results.intervals.size() + 1) * *options.every;
        options.until = next < end * (1 - 1e-12) ? next : end;
        Solver solver(net, options, nobody);
        results.partial = solver.solve().partial;
        if (results.partial) return;
        results.intervals.push_back(solver.interval(from, *options.until, earlier));
    }
}

}  // namespace

Results solve_compiled(const CompiledNet& net, const SolveOptions& options, const ChainObserver& observer) {
    if (std::ranges::none_of(net.transitions, &net::Transition::is_timed)) {
        throw Error(net.position, "the net has no delays, so it has no Markov chain",
                    "Add some, as in --set 'TRANSITION.delay=exponential(rate=1)', or explore it with pnsim reach");
    }
    Results results = Solver(net, options, observer).solve();
    if (options.every && !results.partial && results.outcome != Outcome::unstable) add_intervals(net, options, results);
    return results;
}

}  // namespace pnsim::analysis

namespace pnsim {

Results solve(const Net& net, const SolveOptions& options) {
    const auto began = std::chrono::steady_clock::now();
    if (options.until && !(*options.until >= 0 && std::isfinite(*options.until))) {
        throw Error(SourcePosition::in("--until"), "it must be finite and not negative", "Give a model time");
    }
    constexpr int most_intervals = 1000;
    if (options.every && !(options.until && *options.every > 0 && *options.until / *options.every <= most_intervals)) {
        throw Error(SourcePosition::in("--every"),
                    fmt::format("it must divide --until into at most {} intervals", most_intervals),
                    "Give --until, and an interval that is long enough");
    }
    const net::CompiledNet compiled = net::compile(net, {.condition = options.stop_when});
    Results results = analysis::solve_compiled(compiled, options);
    results.provenance = analysis::provenance_of(net, options);
    results.net = compiled.name;
    results.time_unit = compiled.time_unit;
    results.notes.insert(results.notes.end(), compiled.notes.begin(), compiled.notes.end());
    results.machine_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return results;
}

}  // namespace pnsim
