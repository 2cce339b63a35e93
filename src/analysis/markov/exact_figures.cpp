// The chain knows how many tokens there are, not which is which, so durations come from Little's law.
#include "analysis/markov/exact_figures.hpp"

#include <algorithm>
#include <map>

#include "net/service.hpp"
#include "net/work_station.hpp"

namespace pnsim::analysis {
namespace {

using net::FlowId;
using Kind = net::Statistic::Kind;

constexpr Amount unknown{net::not_a_number, net::not_a_number};

Estimate estimate(const Amount& amount) {
    return std::isfinite(amount.value + amount.error) ? Estimate{amount.value, amount.error} : Estimate{};
}

/// Tokens that leave a place or a flow, by the transition that takes them.
struct Outflow {
    std::map<TransitionId, Amount> ways;
    Amount all;
    Amount stay = unknown;  ///< the mean

    void add(TransitionId transition, const Amount& amount) {
        ways[transition] += amount;
        all += amount;
    }
    [[nodiscard]] Amount share(TransitionId way) const { return ways.size() == 1 ? Amount{1} : ways.at(way) / all; }
    /// How the mean divides among several ways is not known.
    [[nodiscard]] Amount stay_until(TransitionId way) const {
        return way == none || (ways.size() == 1 && ways.contains(way)) ? stay : unknown;
    }
};

class Figures {
public:
    Figures(const CompiledNet& net, const std::vector<bool>& dropped, const Totals& totals, bool finite)
        : net_(net),
          dropped_(dropped),
          totals_(totals),
          finite_(finite),
          added_(net.places.size()),
          takers_(net.places.size()),
          outflows_(net.places.size()),
          regroups_(net.flows.size()) {
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            for (const net::Route& route : net.transitions[t].routes) {
                if (route.kind > net::Route::Kind::move) regroups_[route.flow] = true;
            }
            for (std::size_t i = 0; i < net.transitions[t].links.size(); ++i) {
                const net::Link& link = net.transitions[t].links[i];
                added_[link.place] += totals.transitions[t].links[i].added;
                if (!link.may_remove()) continue;
                takers_[link.place].push_back(t);
                outflows_[link.place].add(net.transitions[t].origin, totals.transitions[t].links[i].removed);
            }
        }
        for (PlaceId p = 0; p < net.places.size(); ++p) {
            if (!keeps_tokens(p)) outflows_[p].stay = little(totals.places[p], outflows_[p].all);
        }
    }

    void report(Results& results) {
        if (finite_) results.end_time = estimate(totals_.life);
        for (FlowId f = 0; f < net_.flows.size(); ++f) results.flows.push_back(flow_results(f));
        for (PlaceId p = 0; p < net_.shown_places(); ++p) results.places.push_back(place_results(p));
        for (TransitionId t = 0; t < net_.stations.size(); ++t) results.transitions.push_back(transition_results(t));
        for (const net::Measure& one : net_.measures)
            results.measures.push_back({one.name, estimate(measure(one.value))});
    }

private:
    [[nodiscard]] Estimate per_time(const Amount& amount) const { return estimate(amount / totals_.time); }

    /// The law counts the time of those who never left too, so it serves a finite run only if none stays.
    [[nodiscard]] Amount little(const Totals::Level& level, const Amount& left) const {
        return !totals_.is_a_part && level.at_end.value <= 1e-12 * left.value ? level.area / left : unknown;
    }

    /// Whether some of its tokens may never leave in the steady state, which would mislead the law likewise.
    [[nodiscard]] bool keeps_tokens(PlaceId place) const {
        if (finite_ || totals_.places[place].area.value == 0) return false;
        const bool buried = net_.places[place].order == Order::lifo && totals_.least[place] > 0;
        return buried || totals_.has_fates || outflows_[place].all.value == 0;
    }

    /// A transition may carry customers on within the flow, and empty a place of the others.
    [[nodiscard]] bool carries_within(FlowId flow, const net::Transition& transition) const {
        const auto inside = [&](std::uint32_t link) { return net_.holds(flow, transition.links[link].place); };
        return std::ranges::any_of(transition.routes, [&](const net::Route& route) {
            return std::ranges::any_of(route.from, inside) && std::ranges::any_of(route.to, inside);
        });
    }

    [[nodiscard]] Amount final_tokens(PlaceId place) const {
        Amount tokens = totals_.places[place].at_end;
        if (dropped_[place]) tokens += added_[place];
        return finite_ ? tokens : unknown;
    }

    /// What the transition's firings did to the flow as a whole.
    [[nodiscard]] Totals::Link moves_in(FlowId flow, TransitionId t) const {
        Totals::Link sum;
        for (std::size_t i = 0; i < net_.transitions[t].links.size(); ++i) {
            if (!net_.holds(flow, net_.transitions[t].links[i].place)) continue;
            sum.removed += totals_.transitions[t].links[i].removed;
            sum.added += totals_.transitions[t].links[i].added;
            sum.lost += totals_.transitions[t].links[i].lost;
        }
        return sum;
    }

    [[nodiscard]] Outflow exits_of(FlowId id, bool counted) const {
        Outflow exits;
        for (const TransitionId t : net_.flows[id].exits) {
            const Totals::Link moves = moves_in(id, t);
            const Amount left =
                carries_within(id, net_.transitions[t]) ? moves.removed - moves.added - moves.lost : moves.removed;
            exits.add(net_.transitions[t].origin, counted ? left : unknown);
        }
        return exits;
    }

    FlowResults flow_results(FlowId id) {
        const net::Flow& model = net_.flows[id];
        const bool counted = !regroups_[model.outermost];
        FlowResults flow{.name = model.name, .inferred = !model.declared};
        Totals::Level inside = counted ? Totals::Level{} : Totals::Level{unknown, unknown};
        for (const PlaceId place : model.places) {
            if (place < net_.shown_places()) flow.places.push_back(net_.places[place].name);
            inside.area += dropped_[place] ? unknown : totals_.places[place].area;
            inside.at_end += finite_ ? final_tokens(place) : Amount{};
        }
        Outflow& exits = departures_.emplace_back(exits_of(id, counted));
        Amount lost;
        bool lost_inside = false;
        for (TransitionId t = 0; model.may_lose && t < net_.transitions.size(); ++t) {
            const Amount own = moves_in(id, t).lost;
            lost += counted ? own : unknown;
            lost_inside = lost_inside || (own.value > 0 && std::ranges::count(model.entrances, t) == 0);
        }
        const bool keeps = std::ranges::any_of(model.places, [&](PlaceId place) { return keeps_tokens(place); });
        if (!lost_inside && !keeps) exits.stay = little(inside, exits.all);
        flow.sojourn.mean = estimate(exits.stay);

        Amount offered;
        for (const TransitionId t : model.entrances) {
            Totals::Link moves = moves_in(id, t);
            moves.added += counted || model.parent == none ? moves.lost : unknown;
            offered += moves.added;
            flow.entrances.push_back({.transition = net_.transitions[t].name,
                                      .rate = per_time(moves.added),
                                      .sojourn = model.entrances.size() == 1 ? flow.sojourn : Durations{}});
        }
        for (const auto& [t, amount] : exits.ways) {
            flow.exits.push_back({net_.transitions[t].name, per_time(amount), estimate(exits.share(t)),
                                  Durations{estimate(exits.stay_until(t))}});
        }
        flow.arrival_rate = per_time(offered);
        flow.loss = estimate(model.may_lose ? lost / offered : Amount{});
        flow.population = per_time(inside.area);
        if (finite_) flow.inside_at_end = estimate(inside.at_end);
        if (!flow.population.has_value()) return flow;
        for (const double time : totals_.time_with[id]) flow.distribution.push_back(time / totals_.time.value);
        while (!flow.distribution.empty() && flow.distribution.back() < 1e-30) flow.distribution.pop_back();
        if (const auto waiting = time_waiting(model, flow)) {
            flow.queue_length = per_time(*waiting);
            if (!finite_ && !lost_inside && !keeps) flow.waiting_time = estimate(*waiting / exits.all);
        }
        return flow;
    }

    /// Lists the flow's queues and servers. Nothing if it is unclear who is served.
    std::optional<Amount> time_waiting(const net::Flow& model, FlowResults& flow) const {
        Amount waiting;
        bool clear = true;
        for (const PlaceId id : model.places) {
            const net::Place& place = net_.places[id];
            const Amount& area = totals_.places[id].area;
            const auto [servers, served_per_clock] = net::service_in(net_, id, takers_[id]);
            if (servers.empty()) {
                if (id >= net_.shown_places()) continue;
                if (area.value > 0) flow.queues.push_back(place.name);
                waiting += area;
                continue;
            }
            for (const TransitionId t : servers) flow.servers.push_back(net_.transitions[t].name);
            clear = clear && served_per_clock;
            const Amount unserved =
                area - totals_.transitions[servers[0]].busy * static_cast<double>(served_per_clock.value_or(0));
            if (unserved.value > unserved.error) waiting += unserved;
        }
        return clear && !flow.servers.empty() ? std::optional(waiting) : std::nullopt;
    }

    [[nodiscard]] PlaceResults place_results(PlaceId id) const {
        const Amount mean = dropped_[id] ? unknown : totals_.places[id].area / totals_.time;
        PlaceResults place{net_.places[id].name, estimate(mean), totals_.most[id], per_time(added_[id])};
        if (const auto pool = static_cast<double>(net_.places[id].pool); pool > 0) {
            place.utilization = estimate(Amount{1} - mean * (1 / pool));
        }
        if (finite_) place.final = estimate(final_tokens(id));
        const Outflow& outflow = outflows_[id];
        if (!outflow.ways.empty()) place.wait = Durations{estimate(outflow.stay)};
        for (const auto& [t, amount] : outflow.ways) {
            place.ways_out.push_back(
                {net_.transitions[t].name, estimate(outflow.share(t)), {estimate(outflow.stay_until(t))}});
        }
        return place;
    }

    [[nodiscard]] TransitionResults transition_results(TransitionId id) const {
        const net::Station& station = net_.stations[id];
        const net::Transition& timer = net_.transitions[station.timer];
        const Totals::Transition& own = totals_.transitions[id];
        const Totals::Transition& clocks = totals_.transitions[station.timer];
        TransitionResults found{.name = timer.name,
                                .timed = timer.is_timed(),
                                .throughput = per_time(own.firings),
                                .busy = per_time(clocks.busy),
                                .blocked = per_time(own.blocked)};
        if (found.timed && station.servers > 0 && station.servers < net::unlimited) {
            found.utilization = per_time(clocks.busy * (1 / static_cast<double>(station.servers)));
        }
        if (!timer.speed.is_constant()) found.stopped = per_time(clocks.stopped);
        if (is_work_station(net_, id)) {
            found.working = per_time(clocks.busy - clocks.stopped);
            found.starved = per_time(totals_.time - clocks.busy - own.blocked);
        }
        Amount lost;
        for (const Totals::Link& link : own.links) lost += link.lost;
        if (net_.transitions[id].when_full == WhenFull::lose) found.lost = per_time(lost);
        if (finite_) found.count = estimate(own.firings);
        return found;
    }

    [[nodiscard]] Amount statistic(std::uint32_t index) const {
        const net::Statistic& asked = net_.statistics[index];
        const std::span<const net::Instruction> code = asked.state.code();
        if (asked.kind == Kind::final && code.size() == 1) return final_tokens(code[0].index);
        const auto is_dropped = [&](const net::Instruction& step) {
            return step.op == net::Op::tokens && dropped_[step.index];
        };
        if (std::ranges::any_of(code, is_dropped)) return unknown;
        switch (asked.kind) {
            case Kind::mean: return totals_.statistics[index].area / totals_.time;
            case Kind::final: return finite_ ? totals_.statistics[index].at_end : unknown;
            case Kind::rate: return totals_.transitions[asked.transition].firings / totals_.time;
            case Kind::count: return finite_ ? totals_.transitions[asked.transition].firings : unknown;
            case Kind::wait:
                return (asked.flow == none ? outflows_[asked.place] : departures_[asked.flow])
                    .stay_until(asked.transition);
            default: return unknown;
        }
    }

    [[nodiscard]] Amount measure(const net::Formula& formula) const {
        const auto value_with = [&](std::uint32_t moved, double sign) {
            return formula.evaluate([&](net::Op, std::uint32_t i) {
                const Amount part = statistic(i);
                return part.value + (i == moved ? sign * part.error : 0);
            });
        };
        Amount whole{value_with(none, 0)};
        for (const net::Instruction& step : formula.code()) {
            if (step.op != net::Op::statistic) continue;
            whole.error += std::fmax(std::abs(value_with(step.index, 1) - whole.value),
                                     std::abs(value_with(step.index, -1) - whole.value));
        }
        return whole;
    }

    const CompiledNet& net_;
    const std::vector<bool>& dropped_;
    const Totals& totals_;
    bool finite_;
    std::vector<Amount> added_;  ///< by place, as are the next two
    std::vector<std::vector<TransitionId>> takers_;
    std::vector<Outflow> outflows_;
    std::vector<Outflow> departures_;  ///< by flow
    std::vector<bool> regroups_;       ///< by outermost flow: a token is not always one customer
};

}  // namespace

void report_totals(const CompiledNet& net, const std::vector<bool>& dropped, const Totals& totals, Results& results) {
    Figures(net, dropped, totals, results.finite).report(results);
}

}  // namespace pnsim::analysis
