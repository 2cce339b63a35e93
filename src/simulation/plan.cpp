#include "simulation/plan.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "model/words.hpp"
#include "simulation/choices.hpp"
#include "simulation/fast_paths.hpp"
#include "simulation/needs.hpp"
#include "simulation/shared_terms.hpp"

namespace pnsim::simulation {
namespace {

using net::Link;
using net::Op;
using net::Route;
using net::Transition;

/// In ticks. Rounding then makes the mean wrong by 1 / (24 * 16^2).
constexpr double least_pooled_mean = 16;

std::uint32_t size_of(const auto& items) { return static_cast<std::uint32_t>(items.size()); }

Interval interval_of(const net::Test& test) { return {test.low, static_cast<std::uint64_t>(test.high - test.low)}; }

class Planner {
public:
    Planner(Plan& plan, const PlanOptions& options)
        : plan_(plan), net_(*plan.net), options_(options), needs_(needs_of(net_, options)) {}

    void run() {
        plan_.source = size_of(net_.places);
        plan_.sink = plan_.source + 1;
        plan_.places.resize(net_.places.size() + 2);
        watchers_.resize(net_.places.size());
        std::uint32_t lineups = 0;
        for (PlaceId p = 0; p < net_.places.size(); ++p) {
            plan_.places[p].storage = needs_.places[p];
            if (needs_.places[p] == Storage::lineup) plan_.places[p].lineup = lineups++;
            plan_.random |= needs_.places[p] == Storage::lineup && net_.places[p].order == Order::random;
        }
        plan_.followed = needs_.followed;
        plan_.batches = needs_.batches;
        rank_transitions();
        find_choices(plan_);
        add_gates();
        for (TransitionId t = 0; t < net_.transitions.size(); ++t) add_links(t);
        for (Rank rank = 0; rank < plan_.transitions; ++rank) add_transition(rank);
        mark_ties(plan_);
        if (options_.shortcuts != Shortcuts::off) share_terms(plan_);
        add_probes();
        for (PlaceId p = 0; p < net_.places.size(); ++p) {
            plan_.places[p].watchers.begin = size_of(plan_.watchers);
            plan_.watchers.insert(plan_.watchers.end(), watchers_[p].begin(), watchers_[p].end());
            plan_.places[p].watchers.end = size_of(plan_.watchers);
        }
        for (Rank rank = 0; rank < plan_.transitions; ++rank) mark_private_inputs(rank);
        plan_.narrow = options_.shortcuts >= Shortcuts::narrow && fits_narrow_time(plan_);
        if (plan_.narrow && options_.shortcuts >= Shortcuts::dense) make_dense(plan_, needs_);
    }

private:
    [[nodiscard]] const TransitionNeeds& needs_of_rank(Rank rank) const {
        return needs_.transitions[plan_.id_of(rank)];
    }

    void rank_transitions() {
        std::array<bool, 3> varies{};
        const auto phase = [](const Transition& t) { return static_cast<std::size_t>(t.phase); };
        for (const Transition& t : net_.transitions) varies[phase(t)] |= !t.priority.is_constant();
        const auto level = [&](const Transition* t) {
            return std::pair(t->phase, varies[phase(*t)] ? 0 : -t->priority.constant());
        };
        std::vector<const Transition*> order;
        order.reserve(net_.transitions.size());
        for (const Transition& t : net_.transitions) order.push_back(&t);
        // Shorter names first keeps t9 beside t10, and so a line's stations close in memory.
        std::ranges::sort(order, {}, [&](const Transition* t) {
            return std::tuple(level(t), t->name.size(), std::string_view(t->name));
        });
        plan_.transitions = size_of(order);
        plan_.ranks.resize(order.size());
        plan_.actions.resize(order.size());
        plan_.details.resize(order.size());
        for (Rank rank = 0; rank < order.size(); ++rank) {
            if (rank == 0 || level(order[rank]) != level(order[rank - 1])) {
                plan_.levels.push_back({.varying_priority = varies[phase(*order[rank])]});
            }
            plan_.levels.back().end = rank + 1;
            if (!order[rank]->is_timed()) plan_.first_timed = rank + 1;
            plan_.ranks[static_cast<std::size_t>(order[rank] - net_.transitions.data())] = rank;
            plan_.details[rank].transition = order[rank];
            plan_.details[rank].level = size_of(plan_.levels) - 1;
        }
    }

    Crossing& crossing(TransitionId t, FlowId flow) {
        std::vector<Crossing>& crossings = plan_.details[plan_.ranks[t]].crossings;
        const auto found = std::ranges::find(crossings, flow, &Crossing::flow);
        return found != crossings.end() ? *found : crossings.emplace_back(Crossing{.flow = flow});
    }

    void add_gates() {
        const auto series_if = [&](bool wanted) { return wanted && options_.observe ? plan_.series++ : no_series; };
        for (FlowId f = 0; f < net_.flows.size(); ++f) {
            const bool several = net_.flows[f].entrances.size() > 1;
            plan_.tells_entrances_apart |= several && options_.observe;
            for (const TransitionId t : net_.flows[f].entrances) {
                crossing(t, f).entrance = size_of(plan_.entrances);
                plan_.entrances.push_back({f, net_.transitions[t].origin, series_if(several)});
            }
            for (const TransitionId t : net_.flows[f].exits) {
                crossing(t, f).exit = size_of(plan_.exits);
                plan_.exits.push_back({f, net_.transitions[t].origin, series_if(true)});
            }
        }
    }

    void add_links(TransitionId t) {
        const Rank rank = plan_.ranks[t];
        Detail& detail = plan_.details[rank];
        for (const Link& link : net_.transitions[t].links) {
            PlacePlan& place = plan_.places[link.place];
            LinkPlan& planned = detail.links.emplace_back(LinkPlan{.link = &link,
                                                                   .change = link.change(),
                                                                   .index = size_of(detail.links),
                                                                   .place = link.place,
                                                                   .storage = place.storage,
                                                                   .joins = needs_.joined[link.place],
                                                                   .flow = plan_.followed_flow(link.place),
                                                                   .lineup = place.lineup,
                                                                   .capacity = net_.places[link.place].capacity});
            planned.crosses =
                planned.flow != none && needs_.batches[planned.flow] && link.change() != 0 &&
                std::ranges::any_of(net_.transitions[t].routes, [&](const Route& route) {
                    return route.flow == net_.outermost_flow(link.place) && route.kind < Route::Kind::move;
                });
            if (link.may_remove()) {
                planned.outlet = size_of(plan_.outlets);
                if (needs_.observed[link.place]) planned.wait = plan_.series++;
                plan_.outlets.push_back({link.place, net_.transitions[t].origin, t, planned.wait});
            }
            if (link.take.is(0)) continue;
            if (link.take.is_constant()) detail.inputs.push_back({link.place, link.take.fixed});
            if (place.storage == Storage::ring && link.may_remove() && detail.ring == none) detail.ring = link.place;
            if (place.storage == Storage::lineup && needs_.transitions[t].claims) {
                place.claimants.push_back(rank);
                planned.claims = size_of(place.claimants);
            }
        }
    }

    [[nodiscard]] static Taking taking_of(const Detail& detail, const TransitionNeeds& needs) {
        if (needs.intricate) return Taking::intricate;
        if (detail.has_bank || !detail.handed_in.empty()) return Taking::staged;
        return detail.picks ? Taking::picked : Taking::front;
    }

    void add_transition(Rank rank) {
        Detail& detail = plan_.details[rank];
        Action& action = plan_.actions[rank];
        const Transition& transition = *detail.transition;
        const TransitionNeeds& needs = needs_of_rank(rank);
        detail.stream = stream_name(transition.name, static_cast<std::uint8_t>(transition.phase));
        detail.servers = needs.most_clocks;
        detail.guard = &transition.guard;
        detail.speed = &transition.speed;
        detail.claims = needs.claims;
        detail.has_guard = needs.has_guard;
        detail.has_formula_tests = needs.has_formula_tests;
        detail.has_room_formulas =
            transition.when_full == WhenFull::wait && std::ranges::any_of(detail.links, [](const LinkPlan& link) {
                return !link.link->is_constant() && link.capacity < net::unlimited;
            });
        detail.inspects_tokens = inspects_tokens(transition);
        detail.scheduled = transition.uses(Op::schedule);
        if (detail.scheduled) plan_.scheduled.push_back(rank);
        detail.picks = needs.timing == Timing::carried ||
                       (needs.timing == Timing::pooled && !needs.claims && detail.servers > 1 && detail.ring != none);
        detail.carries = needs.timing == Timing::banked && !needs.claims && detail.servers > 1 && detail.ring != none;
        detail.has_bank = needs.claims || needs.timing == Timing::banked;
        if (detail.has_bank) detail.bank = banks_++;
        if (needs.timing == Timing::carried) detail.bank = plan_.carried_banks++;
        for (const Route& route : transition.routes) {
            if (route.kind == Route::Kind::join) add_join(rank, route);
        }
        add_delay(detail, needs.timing);
        plan_.has_exact_times |= (transition.is_timed() && detail.has_atoms()) || detail.inspects_tokens;

        action.timing = needs.timing;
        for (const LinkPlan& link : detail.links) {
            if (link.change == 0 || (link.lineup == none && !link.crosses)) continue;
            (link.change < 0 ? detail.handed_in : detail.handed_out).push_back(link);
        }
        action.taking = taking_of(detail, needs);
        action.lines_up = !detail.handed_out.empty();
        action.has_room_tests = !transition.room.empty();
        action.shown = plan_.id_of(rank) == transition.origin ? 1 : 0;
        if (detail.has_formula_tests || detail.has_bank || !detail.constant_delay) {
            action.refresh = Refresh::elaborate;
        } else if (action.has_room_tests || needs.timing > Timing::single || detail.servers == 0) {
            action.refresh = Refresh::simple;
        } else {
            action.refresh = needs.timing == Timing::single ? Refresh::single : Refresh::immediate;
        }
        if (!needs.intricate) add_changes_and_moves(rank);
        if (detail.leader == rank) add_watchers(rank);
    }

    void add_join(Rank rank, const Route& route) {
        Detail& detail = plan_.details[rank];
        if (std::exchange(detail.join, &route) != nullptr) {
            throw Error(detail.transition->position, quote(detail.transition->name) + " joins in two flows at once",
                        "Give each flow a join of its own");
        }
        detail.join_index = plan_.joins++;
        for (const std::uint32_t i : route.from) plan_.places[detail.transition->links[i].place].joins.push_back(rank);
    }

    void add_delay(Detail& detail, Timing timing) {
        const Transition& transition = *detail.transition;
        const net::Delay& delay = transition.delay;
        plan_.random |= delay.law != Law::fixed && delay.law != Law::trace;
        if (is_exponential(delay.law) && !delay_inspects_tokens(transition)) {
            detail.varying_rate = !delay.is_constant() || (timing == Timing::pooled && !transition.speed.is(1));
        } else if (const net::Formula* rate = is_exponential(delay.law) ? delay.values.data() : nullptr;
                   rate != nullptr && (rate->uses(Op::tokens) || rate->uses(Op::schedule))) {
            rate->refuse("the rate depends both on the tokens claimed and on the state of the net",
                         "Move the part that depends on the state into speed");
        }
        if (delay.law == Law::fixed || is_exponential(delay.law)) detail.argument = delay.values.data();
        detail.paced = detail.varying_rate || !transition.speed.is(1);
        detail.constant_delay = delay.is_constant() && !detail.varying_rate;
        if (!transition.is_timed() || !detail.constant_delay) return;
        detail.sampler.assign(delay.constants());
        if (timing == Timing::pooled) {
            const double mean = plan_.timebase.per_unit() / detail.sampler.delay().rate();
            detail.most_pooled = static_cast<Tokens>(std::min(mean / least_pooled_mean, 0x1p62));
        }
        if (delay.law == Law::fixed) detail.fixed_delay = plan_.timebase.ticks(delay.values[0].constant());
    }

    void add_changes_and_moves(Rank rank) {
        const Detail& detail = plan_.details[rank];
        const std::vector<Link>& links = detail.transition->links;
        Action& action = plan_.actions[rank];
        action.changes.begin = size_of(plan_.changes);
        action.moves.begin = size_of(plan_.moves);
        std::vector<bool> moved(links.size());
        for (const Route& route : detail.transition->routes) {
            if (route.kind != Route::Kind::move || !needs_.followed[route.flow]) continue;
            const Link& from = links[route.from.front()];
            Move move = plain_move(detail, route.from.front());
            move.to = links[route.to.front()].place;
            plan_.moves.insert(plan_.moves.end(), static_cast<std::size_t>(-from.change()), move);
            moved[route.from.front()] = moved[route.to.front()] = true;
        }
        for (std::uint32_t i = 0; i < links.size(); ++i) {
            const Tokens delta = links[i].change();
            if (delta == 0) continue;
            plan_.changes.push_back({links[i].place, delta});
            if (moved[i] || needs_.places[links[i].place] == Storage::count) continue;
            plan_.moves.insert(plan_.moves.end(), static_cast<std::size_t>(std::abs(delta)), crossing_move(detail, i));
        }
        action.changes.end = size_of(plan_.changes);
        action.moves.end = size_of(plan_.moves);
    }

    /// Between one link's place and nowhere.
    [[nodiscard]] Move plain_move(const Detail& detail, std::uint32_t index) const {
        const Link& link = detail.transition->links[index];
        Move move = plan_.idle_move();
        (link.change() < 0 ? move.from : move.to) = link.place;
        if (link.change() < 0) move.wait = detail.links[index].wait;
        return move;
    }

    [[nodiscard]] Move crossing_move(const Detail& detail, std::uint32_t index) const {
        Move move = plain_move(detail, index);
        const FlowId flow = detail.links[index].flow;
        if (flow == none || detail.links[index].crosses) return move;
        const Crossing& crossing = *std::ranges::find(detail.crossings, flow, &Crossing::flow);
        move.flow = flow;
        if (move.to == plan_.sink) {
            move.sojourn = plan_.exits[crossing.exit].series;
            move.joins = -1;
        } else {
            move.entrance = plan_.entrances[crossing.entrance].series;
            move.joins = 1;
        }
        return move;
    }

    void watch(PlaceId place, const Watcher& watcher, Tokens quiet) {
        std::vector<Watcher>& watchers = watchers_[place];
        plan_.places[place].quiet = std::max(plan_.places[place].quiet, quiet);
        if (watcher.always && !watchers.empty() && watchers.back().rank == watcher.rank) {
            watchers.back().always = true;
        } else {
            watchers.push_back(watcher);
        }
    }

    void watch_formula(Rank rank, const net::Formula& formula) {
        for (const net::Instruction& step : formula.code()) {
            if (step.op == Op::tokens) watch(step.index, {.rank = rank, .always = true}, net::unlimited);
        }
    }

    void add_watchers(Rank rank) {
        const Detail& detail = plan_.details[rank];
        const Transition& transition = *detail.transition;
        const auto watch_test = [&](const net::Test& test, std::uint8_t shift) {
            watch(test.place, {interval_of(test), rank, shift}, test.high < net::unlimited ? test.high + 1 : test.low);
        };
        for (const net::Test& test : needs_of_rank(rank).tests) watch_test(test, 0);
        for (const net::Test& test : transition.room) watch_test(test, Watcher::room_shift);
        const Watcher always{.rank = rank, .always = true};
        if (plan_.actions[rank].refresh == Refresh::elaborate) {
            const bool counts_tokens = detail.servers > 1 || detail.claims || detail.join != nullptr;
            for (const Link& link : transition.links) {
                if (!link.is_constant() || (!link.take.is(0) && (counts_tokens || detail.has_room_formulas)))
                    watch(link.place, always, net::unlimited);
            }
            for (const net::VariableTest& test : transition.variable_tests) watch(test.place, always, net::unlimited);
            transition.for_each_formula([&](const net::Formula& formula) {
                const bool is_for_ties = &formula == &transition.priority || &formula == &transition.weight;
                if (!is_for_ties && (&formula != &transition.guard || detail.has_guard)) watch_formula(rank, formula);
            });
        } else if (detail.servers > 1) {
            for (const Input& input : detail.inputs) {
                const bool saturates = detail.servers < net::unlimited / input.weight;
                watch(input.place, always, saturates ? detail.servers * input.weight : net::unlimited);
            }
        }
    }

    void mark_private_inputs(Rank rank) {
        for (std::uint32_t i = plan_.actions[rank].changes.begin; i < plan_.actions[rank].changes.end; ++i) {
            Change& change = plan_.changes[i];
            const std::vector<Watcher>& watchers = watchers_[change.place];
            change.private_input = change.delta < 0 && watchers.size() == 1 && watchers[0].rank == rank &&
                                   watchers[0].interval.low > 0 &&
                                   watchers[0].interval.low == plan_.places[change.place].quiet;
        }
    }

    std::uint32_t add_probe(Probe probe) {
        const Rank rank = size_of(plan_.actions);
        plan_.actions.push_back({.refresh = Refresh::simple, .timing = Timing::probe});
        if (probe.watched) watch_formula(rank, *probe.formula);
        if (probe.watched && probe.formula->uses(Op::schedule)) plan_.scheduled.push_back(rank);
        plan_.probes.push_back(std::move(probe));
        return size_of(plan_.probes) - 1;
    }

    [[nodiscard]] Probe probe_for(const net::Statistic& statistic) const {
        if (statistic.kind == net::Statistic::Kind::final) return {.formula = &statistic.state};
        auto linear = options_.shortcuts == Shortcuts::off ? std::nullopt : linear_form(statistic.state);
        const bool watched = !linear;
        return {.formula = &statistic.state, .watched = watched, .linear = std::move(linear)};
    }

    void add_probes() {
        for (const net::Statistic& statistic : net_.statistics) {
            const bool wanted = options_.observe && statistic.kind <= net::Statistic::Kind::final;
            plan_.probe_of_statistic.push_back(wanted ? add_probe(probe_for(statistic)) : none);
        }
        if (net_.condition) plan_.condition_probe = add_probe({.formula = &*net_.condition, .watched = true});
    }

    Plan& plan_;
    const net::CompiledNet& net_;
    const PlanOptions& options_;
    Needs needs_;
    std::vector<std::vector<Watcher>> watchers_;
    std::uint32_t banks_ = 0;
};

}  // namespace

Plan::Plan(std::shared_ptr<const net::CompiledNet> compiled, const PlanOptions& options)
    : net(std::move(compiled)),
      timebase(*net, options.step),
      step(timebase.ticks(options.step)),
      has_exact_times(step > 0 || !net->schedules.empty()),
      observes(options.observe) {
    net::require_known_timing(*net);
    for (const net::Schedule& schedule : net->schedules) {
        period = least_common_multiple(std::max<Ticks>(period, 1), timebase.ticks(schedule.period));
    }
    Planner(*this, options).run();
}

}  // namespace pnsim::simulation
