// Solves a net's chain at growing truncations, until nothing is cut off or the figures settle.
#include "pnsim/analysis/solve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "analysis/markov/classes.hpp"
#include "analysis/markov/exact_figures.hpp"
#include "model/words.hpp"

namespace pnsim::analysis {
namespace {

constexpr double settled_change = 1e-10;
constexpr double tolerable_change = 1e-6;
/// Past this many markings a truncation grows by a quarter, and no longer doubles.
constexpr std::size_t many_states = 30'000;
/// A net is called unstable only on a chain of this size, and a truncation is not grown past the next.
constexpr std::size_t convincing_states = 100'000;
constexpr std::size_t most_open_states = 1'000'000;

class Solver {
public:
    Solver(const CompiledNet& net, const SolveOptions& options)
        : net_(net), options_(options), markov_(markov_net(net, options.until.has_value())) {}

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
            totals_->pair_with(*totals_, [](Amount& amount, const Amount&) { amount.value = net::not_a_number; });
        }
        report_totals(net_, markov_.dropped, *totals_, results_);
        return std::move(results_);
    }

private:
    void grow() {
        for (Tokens most = 2 * markov_.level(initial_marking(markov_.net)) + 8;;) {
            Chain chain(markov_, most, options_.limits);
            const Occupancy occupancy = occupancy_of(chain, options_.until, options_.limits.stop);
            const double earlier_mass = edge_mass_;
            take(chain, occupancy);
            if (chain.levels.empty() || (edge_mass_ < 1e-8 && change_ <= settled_change)) return conclude(occupancy);
            const bool persists = edge_mass_ > 1e-4 && edge_mass_ > 0.95 * earlier_mass;
            if (persists && chain.size() >= convincing_states && is_unstable(chain, occupancy)) return;
            if (chain.size() >= most_open_states / 2 || most > net::unlimited / 8) {
                if (edge_mass_ < 1e-8 && change_ <= tolerable_change) return conclude(occupancy);
                if (chain.size() >= most_open_states || most > net::unlimited / 8) {
                    throw CutShort(fmt::format(
                        "The figures had not settled with {} tokens allowed in {}. Give those places capacities, or "
                        "simulate the net with pnsim run.",
                        most, open_names()));
                }
            }
            const bool is_line = chain.size() / 16 < most;
            most += chain.size() < many_states || is_line ? most : most / 4;
        }
    }

    void take(Chain& chain, const Occupancy& occupancy) {
        Totals totals = totals_of(net_, chain, occupancy);
        const Totals own = totals;
        const bool comparable = unwidened_ && results_.finite == occupancy.finite;
        change_ = comparable && !chain.levels.empty() ? totals.widen_by(*unwidened_) : net::infinity;
        totals_ = std::move(totals);
        unwidened_ = own;
        results_.finite = occupancy.finite;
        results_.states = std::ranges::count_if(
            chain.kinds, [](StateKind kind) { return kind != StateKind::vanishing && kind != StateKind::beyond; });
        edge_mass_ = occupancy.edge_mass;
        truncation_ = chain.levels.empty() ? 0 : chain.most;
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
            const bool enabled = net::MarkingRule(markov_.net, near).is_enabled(t);
            if (enabled != net::MarkingRule(markov_.net, far).is_enabled(t)) return false;
            if (!enabled || !markov_.net.transitions[t].is_timed()) continue;
            if (std::abs(rate_of(markov_.net, t, far) / rate_of(markov_.net, t, near) - 1) > 1e-6) return false;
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
    MarkovNet markov_;
    Results results_;
    std::optional<Totals> totals_;
    std::optional<Totals> unwidened_;  ///< the same without the error of truncation
    double change_ = net::infinity;    ///< relative, since the truncation before
    double edge_mass_ = net::infinity;
    Tokens truncation_ = 0;
};

}  // namespace
}  // namespace pnsim::analysis

namespace pnsim {

Results solve(const Net& net, const SolveOptions& options) {
    const auto began = std::chrono::steady_clock::now();
    if (options.until && !(*options.until >= 0 && std::isfinite(*options.until))) {
        throw Error(SourcePosition::in("--until"), "it must be finite and not negative", "Give a model time");
    }
    const net::CompiledNet compiled = net::compile(net, {.condition = options.stop_when});
    if (std::ranges::none_of(compiled.transitions, &net::Transition::is_timed)) {
        throw Error(compiled.position, "the net has no delays, so it has no Markov chain",
                    "Add some, as in --set 'TRANSITION.delay=exponential(rate=1)', or explore it with pnsim reach");
    }
    Results results = analysis::Solver(compiled, options).solve();
    results.net = compiled.name;
    results.time_unit = compiled.time_unit;
    results.notes.insert(results.notes.end(), compiled.notes.begin(), compiled.notes.end());
    results.machine_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return results;
}

}  // namespace pnsim
