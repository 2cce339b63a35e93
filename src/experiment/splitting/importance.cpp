// Chooses the importance function of a target, and evaluates it.
#include "experiment/splitting/importance.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "experiment/run/experiment.hpp"
#include "experiment/splitting/firing_chance.hpp"

namespace pnsim::experiment::splitting {
namespace {

/// From one level to the next, the chance of reaching the target grows by e^(1/4), which is 28%.
constexpr double levels_per_unit_of_log = 4;
constexpr double max_levels = 2800;
/// A firing is a leap if it multiplies that chance by e^2 or more.
constexpr Level levels_of_a_leap = 8;
/// A chain is first tried with this many rings of places, and then with one fewer each time.
constexpr std::size_t max_rings = 6;

Level as_level(double levels) { return static_cast<Level>(levels > 0 ? std::min(levels, max_levels) : 0); }

std::vector<Ageing> ageings_in(const simulation::EngineTables& tables, const Subnet& subnet) {
    // Each multiplies the number of states, so a net with more of them goes without.
    constexpr std::size_t most = 8;
    std::vector<Ageing> ageings;
    for (const net::TransitionId t : subnet.transitions()) {
        if (is_exponential(subnet.net().transitions[t].delay.law)) continue;
        if (std::optional<Ageing> ageing = ageing_of(tables, t)) ageings.push_back(std::move(*ageing));
        if (ageings.size() > most) return {};
    }
    return ageings;
}

/// What the plain runs saw of the durations that a within(...) is about.
struct SeenDurations {
    double per_tick = 0;  ///< how many ended
    double decay = 0;     ///< as in Importance, or 0 if too few were above 0
};

SeenDurations seen_durations(const simulation::EngineTables& tables, const Target& target,
                             std::span<const statistics::ReplicationData> plain) {
    constexpr double enough = 2000;
    constexpr double nearer_tail = 0.2;
    constexpr double farther_tail = 0.01;
    statistics::Histogram all;
    const statistics::Subject subject = statistics::subjects_of(tables)[target.statistic];
    for (const statistics::ReplicationData& record : plain) {
        for (const simulation::SeriesId series : subject.all) all.merge(record.histograms[series]);
    }
    SeenDurations seen{all.count() / sum_over(plain, [](const auto& record) { return record.accumulators.time; })};
    const double positive = all.count() > 0 ? all.count() - all.count_up_to(0) : 0;
    if (positive < enough) return seen;
    const auto beyond = [&](double tail) { return all.quantile(1 - tail * positive / all.count()).value; };
    const double spread = beyond(farther_tail) - beyond(nearer_tail);
    seen.decay = std::log(nearer_tail / farther_tail) / std::max(spread, beyond(farther_tail) / 100);
    return seen;
}

}  // namespace

std::optional<Importance> Importance::of(const simulation::EngineTables& tables, const Target& target,
                                         const UsualCourse& usual, std::span<const statistics::ReplicationData> plain) {
    Importance importance;
    const bool is_about_ages = target.kind == Target::Kind::lateness;
    const SeenDurations seen = is_about_ages ? seen_durations(tables, target, plain) : SeenDurations{};
    // Where waiting is itself rare, the marking must first lead to it.
    if (seen.decay == 0 && !importance.rank_markings(tables, target, usual, plain)) return std::nullopt;
    if (!is_about_ages) return importance;

    const net::CompiledNet& net = *tables.net;
    const double stay = importance.stay_in_target_ > 0 ? importance.stay_in_target_ : tables.timebase.finest_scale();
    importance.limit_ = std::max(0.0, statistics::limit_in_ticks(tables, net.statistics[target.statistic]));
    importance.decay_ = seen.decay > 0 ? seen.decay : 1 / (stay * tables.timebase.per_unit());
    importance.per_customer_ = std::log1p(importance.decay_ / std::max(seen.per_tick, importance.decay_ / 1e3));
    importance.levels_of_ages_ = 1 + as_level(2 * levels_per_unit_of_log * importance.decay_ * importance.limit_);
    importance.is_in_order_ = std::ranges::all_of(target.places, [&](net::PlaceId place) {
        return net.places[place].order == Order::fifo && !net.places[place].has_keys();
    });
    return importance;
}

bool Importance::rank_markings(const simulation::EngineTables& tables, const Target& target, const UsualCourse& usual,
                               std::span<const statistics::ReplicationData> plain) {
    const std::vector<std::vector<net::PlaceId>> rings = rings_around(*tables.net, target);
    try {
        std::size_t count = std::min(rings.size(), max_rings);
        bool tries_ageing = true;
        while (net::follows_from_marking(target.state)) {
            const Subnet subnet(tables, target, std::span(rings).first(count), plain);
            ageings_ = tries_ageing ? ageings_in(tables, subnet) : std::vector<Ageing>();
            const GuideChain chain(subnet, ageings_, target, usual);
            if (chain.finding() == GuideChain::Finding::found) {
                adopt(chain, tables, usual.is_finite);
                return true;
            }
            if (chain.finding() == GuideChain::Finding::out_of_reach && subnet.misses_no_marking()) return false;
            tries_ageing = false;
            if (ageings_.empty() && count-- <= 1) break;
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the distance below needs no chain.
        // A batch of random size has no one next marking, and a formula may fail in a marking that no run reaches.
    }
    ageings_.clear();
    use_distance(*tables.net, target, usual);
    return true;
}

void Importance::adopt(const GuideChain& chain, const simulation::EngineTables& tables, bool is_finite) {
    places_ = chain.places();
    ticks_per_unit_ = tables.timebase.per_unit();
    markings_ = chain.markings();
    stay_in_target_ = chain.stay_in_target();
    double least = 1;
    for (std::uint32_t state = 0; state < markings_->size(); ++state) {
        if (chain.chance(state) > 0) least = std::min(least, chain.chance(state));
    }
    const auto levels_below_top = [](double chance) {
        return as_level(std::ceil(-levels_per_unit_of_log * std::log(chance)));
    };
    // The markings that are farthest from the target lie a leap below all others, so that a slow way out can be forced.
    top_of_markings_ = levels_below_top(least) + levels_of_a_leap;
    const auto level_of = [&](std::uint32_t state) -> Level {
        const double chance = chain.chance(state);
        if (chance == 0 || (chance < 1 && (is_finite ? chance == least : chain.is_usual(state)))) return 0;
        return top_of_markings_ - levels_below_top(chance);
    };
    for (std::uint32_t state = 0; state < markings_->size(); ++state) {
        rows_.push_back({chain.knows(state) ? level_of(state) : net::none, static_cast<std::uint32_t>(leaps_.size())});
        for (const GuideChain::Edge& edge : chain.edges(state)) {
            const Level to = edge.earns ? top_of_markings_ : level_of(edge.to);
            if (to >= rows_.back().level + levels_of_a_leap && edge.transition != net::none &&
                has_known_chance(tables, edge.transition))
                leaps_.push_back({edge.transition, to});
        }
    }
    rows_.push_back({.first_leap = static_cast<std::uint32_t>(leaps_.size())});
}

void Importance::use_distance(const net::CompiledNet& net, const Target& target, const UsualCourse& usual) {
    constexpr double most_levels = 1000;
    distance_ = distance_to(net, target);
    double farthest = 1;
    for (const net::Marking& marking : usual.markings) {
        const double distance = distance_->evaluate([&](net::Op op, std::uint32_t index) {
            return op == net::Op::tokens ? static_cast<double>(marking[index]) : 0;
        });
        if (std::isfinite(distance)) farthest = std::max(farthest, distance);
    }
    levels_per_token_ = std::min(levels_per_unit_of_log, most_levels / farthest);
    levels_of_the_firing_ = target.is_earned_by_firing() ? 1 : 0;
    top_of_markings_ = as_level(std::ceil(farthest * levels_per_token_)) + 1;
}

Ticks Importance::next_change(const History& history, Ticks now) const {
    double wait = net::infinity;
    if (!history.arrivals.empty() && simulation::to_double(now) - history.arrivals.front() <= limit_)
        wait = std::numbers::ln2 / decay_;
    for (std::size_t i = 0; i < history.starts.size(); ++i) {
        if (history.starts[i].time < 0) continue;
        const double age = simulation::to_double(now - history.starts[i].time) / ticks_per_unit_;
        wait = std::min(wait, (ageings_[i].phases[ageings_[i].phase_at(age)].end - age) * ticks_per_unit_);
    }
    return wait < net::infinity ? now + 1 + simulation::rounded<Ticks>(wait) : simulation::forever;
}

void Importance::add_phases(const simulation::Engine& run, History& history, std::vector<Tokens>& key) const {
    history.starts.resize(ageings_.size());
    for (std::size_t i = 0; i < ageings_.size(); ++i) {
        const simulation::SimulationState& state = run.state();
        const simulation::TransitionState& transition = state.transitions[state.tables->slots[ageings_[i].transition]];
        History::Start& start = history.starts[i];
        if (transition.clocks == 0) {
            start = {};
        } else if (start.time < 0 || start.firings != transition.firings) {
            start = {run.now(), transition.firings};
        }
        const double age = start.time < 0 ? 0 : simulation::to_double(run.now() - start.time) / ticks_per_unit_;
        key.push_back(static_cast<Tokens>(ageings_[i].phase_at(age)));
    }
}

// By Chernoff's bound, the logarithm of the chance that a customer will be late grows with its age at the rate of the
// tail's decay, and with each service that it must wait for. The customer who is most at risk counts.
Level Importance::level_of_ages(std::span<const double> arrivals, double now) const {
    if (now - arrivals.front() > limit_) return levels_of_ages_;
    double risk = 0;
    double ahead = is_in_order_ ? 0 : static_cast<double>(arrivals.size() - 1) / 2;
    for (const double arrival : arrivals.first(is_in_order_ ? arrivals.size() : 1))
        risk = std::max(risk, ++ahead * per_customer_ + (now - arrival) * decay_);
    return std::min(levels_of_ages_ - 1, as_level(levels_per_unit_of_log * risk));
}

Standing Importance::standing(const simulation::Engine& run, History& history, Level before,
                              std::vector<Tokens>& key) const {
    const simulation::SimulationState& state = run.state();
    const std::span<const double> arrivals = history.arrivals;
    key.resize(places_.size());
    for (std::size_t i = 0; i < places_.size(); ++i) key[i] = state.places[places_[i]].tokens;
    if (!ageings_.empty()) add_phases(run, history, key);
    // Only the chain knows what follows a marking that lasts no time, such as one with a customer about to be served.
    const bool lasts = (markings_ && arrivals.empty()) || run.next_time() > run.now();
    if (!lasts && (!markings_ || before >= top_of_markings_)) return {before};
    if (lasts && !arrivals.empty())
        return {top_of_markings_ + level_of_ages(arrivals, simulation::to_double(run.now()))};
    if (distance_) {
        const double distance =
            distance_->evaluate([&](net::Op op, std::uint32_t index) { return state.variable(op, index); });
        const Level below = as_level(std::ceil(distance * levels_per_token_)) + levels_of_the_firing_;
        return {top_of_markings_ - std::min(top_of_markings_, below)};
    }
    if (!markings_) return {};
    const std::uint32_t found = markings_->find(key);
    if (found == net::none || rows_[found].level == net::none) return {std::min(before, top_of_markings_)};
    const std::uint32_t first = rows_[found].first_leap;
    return {rows_[found].level, std::span(leaps_).subspan(first, rows_[found + 1].first_leap - first)};
}

}  // namespace pnsim::experiment::splitting
