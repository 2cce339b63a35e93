// Derives the figures of each flow, place and transition from the measurements of a simulation or a Markov chain.
#include "metrics/derive.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "metrics/advice.hpp"
#include "net/flows/service.hpp"
#include "net/flows/work_station.hpp"
#include "net/semantics/firing_rule.hpp"
#include "support/words.hpp"

namespace pnsim::metrics {
namespace {

Estimate exactly(double value) { return {value, 0.0}; }

std::vector<Way> all_ways(std::size_t count) {
    std::vector<Way> ways(count);
    std::iota(ways.begin(), ways.end(), Way{0});
    return ways;
}

Sum sum_over(Total total, std::uint32_t index, std::span<const Way> ways) {
    Sum sum;
    for (const Way way : ways) sum += Sum(total, index, way);
    return sum;
}

/// Cuts a place's distribution at its longest length, or sooner where the rest is negligible.
std::vector<double> shortened(std::vector<double> shares) {
    constexpr double negligible_rest = 1e-12;
    double rest = 0;
    while (!shares.empty() &&
           (std::ssize(shares) > longest_token_distribution || rest + shares.back() < negligible_rest)) {
        rest += shares.back();
        shares.pop_back();
    }
    return shares;
}

/// Computes the results of one flow, place or transition at a time.
class Derivation {
public:
    Derivation(const net::CompiledNet& net, const Measurements& measured)
        : net_(net),
          measured_(measured),
          service_(net),
          losses_inside_(net.flows.size()),
          used_by_customers_(net.places.size()) {
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            for (const net::ArcEffect& effect : net.transitions[t].effects) {
                const bool changes = effect.may_add() || effect.may_remove();
                if (changes && !net.routes[t].empty()) used_by_customers_[effect.place] = true;
            }
            for (const net::Route& route : net.routes[t]) {
                if (route.kind == net::Route::Kind::move) record_losses_inside(t, route);
            }
        }
    }

    /// If the flow gets no Lq or no Wq, a note with the reason is added to `missing_notes`.
    [[nodiscard]] FlowResults flow(FlowId id, Notes& missing_notes) const {
        const net::Flow& model = net_.flows[id];
        const std::vector<Way> entrances = all_ways(model.entrances.size());
        const std::vector<Way> exits = all_ways(model.exits.size());
        FlowResults found{
            .name = model.name,
            .inferred = !model.declared,
            .arrival_rate = entrances.empty() ? exactly(0) : measured_.rate(sum_over(Total::offered, id, entrances)),
            .loss = measured_.loss(id),
            .population = measured_.population(id),
            .sojourn = measured_.sojourns(id, exits)};
        for (const PlaceId place : model.places) {
            if (place < net_.shown_places()) found.places.push_back(net_.places[place].name);
        }
        for (const Way way : entrances) {
            found.entrances.push_back(
                {.transition = net_.transitions[model.entrances[way]].name,
                 .rate = measured_.rate(Sum(Total::offered, id, way)),
                 .sojourn = entrances.size() == 1 ? found.sojourn : measured_.sojourns_from(id, way)});
        }
        // A transition with firing=hold is compiled into parts. If two of them are exits, they are reported as one.
        std::map<TransitionId, std::vector<Way>> exits_by_origin;
        for (const Way way : exits) exits_by_origin[net_.transitions[model.exits[way]].origin].push_back(way);
        std::vector<Sum> departed;
        for (const auto& [origin, ways] : exits_by_origin) departed.push_back(sum_over(Total::departed, id, ways));
        const std::vector<Estimate> shares = shares_of(departed);
        for (const auto& [origin, ways] : exits_by_origin) {
            const std::size_t i = found.exits.size();
            found.exits.push_back({.transition = net_.transitions[origin].name,
                                   .rate = measured_.rate(departed[i]),
                                   .share = shares[i],
                                   .sojourn = departed.size() == 1 ? found.sojourn : measured_.sojourns(id, ways)});
        }
        if (found.population.has_value()) found.distribution = measured_.distribution(id);
        if (measured_.is_finite()) found.inside_at_end = measured_.final_population(id);
        if (const std::string reason = add_queueing(id, found); !reason.empty()) {
            missing_notes.push_back("The flow " + quote(model.name) + " has " + reason);
        }
        return found;
    }

    [[nodiscard]] PlaceResults place(PlaceId id) const {
        const net::Place& model = net_.places[id];
        PlaceResults found{.name = model.name,
                           .tokens = measured_.mean_tokens(id),
                           .max = measured_.max_tokens(id),
                           .inflow = model.fed ? measured_.rate(Sum(Total::added, id)) : exactly(0)};
        if (net_.flows.empty() || used_by_customers_[id] || net_.place_uses[id].on_duty != net::none)
            found.utilization = if_known(utilization_of_pool(id));
        if (found.tokens.has_value()) found.distribution = shortened(measured_.token_distribution(id));
        if (measured_.is_finite()) found.final = measured_.final_tokens(id);
        const std::vector<TransitionId>& takers = service_.ways_out(id);
        if (takers.empty()) return found;

        const std::vector<Way> ways = all_ways(takers.size());
        std::vector<Sum> removed;
        removed.reserve(ways.size());
        for (const Way way : ways) removed.emplace_back(Total::removed, id, way);
        const std::vector<Estimate> shares = shares_of(removed);
        const Durations waits = measured_.waits(id, ways);
        const bool alone = ways.size() == 1;
        for (const Way way : ways) {
            found.ways_out.push_back({.transition = net_.transitions[takers[way]].name,
                                      .share = shares[way],
                                      .wait = alone ? waits : measured_.waits(id, {&way, 1})});
        }
        found.wait = waits;
        return found;
    }

    [[nodiscard]] TransitionResults transition(TransitionId id) const {
        const net::Station& station = net_.stations[id];
        const net::Transition& timer = net_.transitions[station.timer];
        const Sum clocks(Total::clocks, station.timer);
        const Sum stopped(Total::stopped, station.timer);
        const Sum blocked(Total::blocked, id);
        TransitionResults found{.name = timer.name,
                                .timed = timer.is_timed(),
                                .firings = measured_.firings_seen(id),
                                .throughput = measured_.rate(Sum(Total::firings, id)),
                                .busy = exactly(0),
                                .blocked = exactly(0)};
        if (timer.is_timed()) {
            found.busy = time_average(clocks, {Topic::Kind::clocks, station.timer});
            found.utilization = if_known(utilization(station));
            found.shared_utilization = shared_utilization(station);
            if (!timer.speed.is_constant()) found.stopped = time_average(stopped);
        }
        if (can_be_blocked(net_, net_.transitions[id])) found.blocked = time_average(blocked);
        if (is_work_station(net_, id)) {
            found.working = time_average(clocks - stopped);
            found.starved = time_average(Sum(Total::time) - clocks - blocked);
        }
        if (net_.transitions[id].when_full == WhenFull::lose) found.lost = measured_.rate(Sum(Total::lost, id));
        if (measured_.is_finite()) found.count = measured_.firings_per_run(id);
        return found;
    }

    [[nodiscard]] Quotient quotient(const net::Statistic& statistic) const {
        using Kind = net::Statistic::Kind;
        const TransitionId t = statistic.transition;
        if (statistic.kind == Kind::loss)
            return {.kind = Quotient::Kind::loss, .topic = {Topic::Kind::flow, statistic.node}};
        if (statistic.kind == Kind::utilization)
            return t == net::none ? utilization_of_pool(statistic.node) : utilization(net_.stations[t]);
        if (statistic.kind == Kind::waiting) {
            FlowResults unused;
            return queueing(statistic.node, unused).waiting_time;
        }
        const auto may_overflow = [&](const net::ArcEffect& effect) { return may_exceed_capacity(net_, effect); };
        const bool may_lose = net_.transitions[t].when_full == WhenFull::lose &&
                              std::ranges::any_of(net_.transitions[t].effects, may_overflow);
        return {may_lose ? Quotient::Kind::rate : Quotient::Kind::zero, Sum(Total::lost, t)};
    }

private:
    /// Lq and Wq of a flow, with what is missing and why, if anything is.
    struct Queueing {
        Quotient length;
        Quotient waiting_time;
        std::string missing;
    };

    /// If the move can lose customers to a full place, counts them in every flow that holds both of its ends.
    void record_losses_inside(TransitionId id, const net::Route& move) {
        const net::Transition& transition = net_.transitions[id];
        if (transition.when_full != WhenFull::lose) return;
        const PlaceId from = transition.effects[move.from.front()].place;
        for (FlowId f = net_.flow_of(transition.effects[move.to.front()].place); f != net::none;
             f = net_.flows[f].parent) {
            if (net_.holds(f, from)) losses_inside_[f] += Sum(Total::lost, id);
        }
    }

    /// Returns the share that each way out of a place or a flow has in their total count.
    [[nodiscard]] std::vector<Estimate> shares_of(std::span<const Sum> counts) const {
        if (counts.size() == 1) return {exactly(1)};
        Sum all;
        for (const Sum& count : counts) all += count;
        return measured_.shares(counts, all);
    }

    [[nodiscard]] Estimate time_average(const Sum& integral, Topic topic = {}) const {
        return measured_.ratio(integral, Sum(Total::time), topic);
    }

    /// Returns the integral of the number of the station's clocks whose speed is not zero.
    [[nodiscard]] static Sum running_clocks(const net::Station& station) {
        if (station.workload.running != net::none) return Sum(Total::statistic, station.workload.running);
        return Sum(Total::clocks, station.timer) - Sum(Total::stopped, station.timer);
    }

    [[nodiscard]] static Sum work(const net::Station& station) {
        return station.workload.work == net::none ? running_clocks(station)
                                                  : Sum(Total::statistic, station.workload.work);
    }

    [[nodiscard]] std::optional<Estimate> if_known(const Quotient& quotient) const {
        return quotient.kind == Quotient::Kind::unknown ? std::nullopt
                                                        : std::optional(estimate_of(quotient, measured_));
    }

    [[nodiscard]] static Quotient utilization(const net::Station& station) {
        const net::Workload& load = station.workload;
        if (load.capacity == net::none && load.fixed_capacity == 0) return {};
        const Sum capacity =
            load.capacity == net::none ? Sum(Total::time) * load.fixed_capacity : Sum(Total::statistic, load.capacity);
        return {Quotient::Kind::ratio, work(station), capacity, {Topic::Kind::load, station.timer}};
    }

    [[nodiscard]] Quotient utilization_of_pool(PlaceId id) const {
        const net::PlaceUse& use = net_.place_uses[id];
        if (use.on_duty != net::none)
            return {Quotient::Kind::ratio, Sum(Total::statistic, use.in_use), Sum(Total::statistic, use.on_duty)};
        if (use.pool == 0) return {};
        const Sum all = Sum(Total::time) * static_cast<double>(use.pool);
        return {Quotient::Kind::ratio, all - Sum(Total::tokens, id), all};
    }

    [[nodiscard]] std::optional<Estimate> shared_utilization(const net::Station& station) const {
        if (station.workload.sharers.empty()) return std::nullopt;
        const auto time_at_work = [](const net::Station& one) { return work(one) * (1 / one.workload.fixed_capacity); };
        Sum all = time_at_work(station);
        for (const TransitionId other : station.workload.sharers) all += time_at_work(net_.stations[other]);
        return time_average(all, {Topic::Kind::load, station.timer});
    }

    /// Also lists the flow's queues and servers in `flow`.
    Queueing queueing(FlowId id, FlowResults& flow) const {
        using Kind = net::Service::Kind;
        Sum waiting;
        bool may_wait = false;
        bool has_service = false;
        std::string reason;
        std::set<TransitionId> listed_servers;
        for (const PlaceId place : net_.flows[id].places) {
            const net::Service service = service_.in(place);
            const Sum inside(Total::tokens, place);
            for (const TransitionId t : service.servers) {
                if (listed_servers.insert(t).second) flow.servers.push_back(net_.transitions[t].name);
            }
            has_service = has_service || service.kind != Kind::all_wait || net_.place_uses[place].role == Role::queue;
            may_wait = may_wait || (service.kind != Kind::all_served && service.kind != Kind::blocked);
            if (service.kind == Kind::unclear && reason.empty()) reason = service.why_unclear;
            if (service.kind == Kind::by_clocks) {
                const net::Station& server = net_.stations[net_.transitions[service.servers.front()].origin];
                const Sum served = running_clocks(server) * static_cast<double>(service.per_clock);
                if (measured_.exceeds(inside, served)) waiting += inside - served;
            }
            if (service.kind != Kind::all_wait) continue;
            waiting += inside;
            if (place < net_.shown_places() && measured_.exceeds(inside, {}))
                flow.queues.push_back(net_.places[place].name);
        }
        const auto neither = [](const std::string& why) { return Queueing{.missing = "no Lq or Wq. " + why}; };
        if (const TransitionId t = net_.flows[net_.flows[id].outermost].regrouped_by; t != net::none) {
            return neither(quote(net_.transitions[t].name) +
                           " gathers or divides its customers, so a token is not always one customer.");
        }
        if (!reason.empty()) return neither(reason);
        if (!has_service)
            return neither("No transition serves its customers. If they all wait, give its places role=queue.");
        Queueing found{.length = {may_wait ? Quotient::Kind::ratio : Quotient::Kind::zero,
                                  waiting,
                                  Sum(Total::time),
                                  {Topic::Kind::flow, id}}};
        if (measured_.exceeds(losses_inside_[id], {})) {
            found.missing =
                "no Wq. Some of its customers wait and are then lost to a full place, so Little's law does not give "
                "the wait of the others. Each place's own wait is right.";
        } else {
            found.waiting_time = found.length;
            if (may_wait) found.waiting_time.kind = Quotient::Kind::time_per_customer;
        }
        return found;
    }

    /// Gives the flow its queues, servers, Lq and Wq. Returns what is missing and why, if anything is.
    std::string add_queueing(FlowId id, FlowResults& flow) const {
        const Queueing found = queueing(id, flow);
        flow.queue_length = if_known(found.length);
        if (flow.queue_length && !flow.population.has_value()) flow.queue_length = Estimate{};
        if (!found.missing.empty()) return found.missing;
        flow.waiting_time =
            found.waiting_time.kind == Quotient::Kind::zero ? flow.queue_length : if_known(found.waiting_time);
        if (measured_.is_finite() && !flow.waiting_time->has_value() && flow.sojourn.mean.has_value()) {
            return "no Wq. Some customers were inside when the measured time began or ended, and how long they waited "
                   "in all is not known.";
        }
        return {};
    }

    const net::CompiledNet& net_;
    const Measurements& measured_;
    net::ServiceAnalysis service_;
    /// For each flow, the customers that are lost on the way from one of its places to another.
    std::vector<Sum> losses_inside_;
    /// Whether a transition that moves customers changes each place. A pool that no customer uses, such as the `up`
    /// place of a breakdown, does no work and has no utilisation.
    std::vector<bool> used_by_customers_;
};

}  // namespace

std::vector<Quotient> quotients_of_statistics(const net::CompiledNet& net, const Measurements& measured) {
    std::vector<Quotient> quotients;
    if (std::ranges::none_of(net.statistics, &net::Statistic::is_reported)) return quotients;
    const Derivation derivation(net, measured);
    for (const net::Statistic& statistic : net.statistics)
        quotients.push_back(statistic.is_reported() ? derivation.quotient(statistic) : Quotient{});
    return quotients;
}

Estimate estimate_of(const Quotient& quotient, const Measurements& measured) {
    switch (quotient.kind) {
        case Quotient::Kind::zero: return exactly(0);
        case Quotient::Kind::ratio: return measured.ratio(quotient.numerator, quotient.denominator, quotient.topic);
        case Quotient::Kind::rate: return measured.rate(quotient.numerator);
        case Quotient::Kind::time_per_customer:
            return measured.time_per_customer(quotient.numerator, quotient.topic.index);
        case Quotient::Kind::loss: return measured.loss(quotient.topic.index);
        case Quotient::Kind::unknown: break;
    }
    return {};
}

void derive(const net::CompiledNet& net, const Measurements& measured, Results& results) {
    const Derivation derivation(net, measured);
    if (measured.is_finite()) results.end_time = measured.end_time();
    if (results.outcome == Outcome::finished) results.end_time_distribution = measured.end_time_distribution();
    Notes missing_notes;
    for (FlowId f = 0; f < net.flows.size(); ++f) results.flows.push_back(derivation.flow(f, missing_notes));
    results.places.reserve(net.shown_places());
    for (PlaceId p = 0; p < net.shown_places(); ++p) results.places.push_back(derivation.place(p));
    results.transitions.reserve(net.stations.size());
    for (TransitionId t = 0; t < net.stations.size(); ++t) results.transitions.push_back(derivation.transition(t));
    for (std::size_t m = 0; m < net.measures.size(); ++m) {
        results.measures.push_back({net.measures[m].name, measured.measure(m)});
    }
    for (const net::Statistic& statistic : net.statistics) {
        if (statistic.kind != net::Statistic::Kind::utilization ||
            derivation.quotient(statistic).kind != Quotient::Kind::unknown)
            continue;
        const bool of_pool = statistic.transition == net::none;
        results.notes.push_back(
            quote(of_pool ? net.places[statistic.node].name : net.transitions[statistic.transition].name) +
            (of_pool ? " is not a pool of servers" : " has no limit to the work that it can do") +
            ", so its utilization has no value.");
    }
    advise(net, results);
    constexpr std::size_t max_missing_notes = 3;
    if (missing_notes.size() > max_missing_notes + 1) {
        missing_notes[max_missing_notes] =
            std::to_string(missing_notes.size() - max_missing_notes) + " more flows have no Wq.";
        missing_notes.resize(max_missing_notes + 1);
    }
    results.notes.insert(results.notes.end(), missing_notes.begin(), missing_notes.end());
}

}  // namespace pnsim::metrics
