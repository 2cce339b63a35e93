#include "simulation/needs.hpp"

#include <algorithm>
#include <utility>

namespace pnsim::simulation {
namespace {

using net::Link;
using net::Op;
using net::Route;
using net::Transition;

constexpr Tokens most_moves_per_link = 16;

bool takes(const Link& link) { return !link.take.is(0); }

class Analysis {
public:
    Analysis(const net::CompiledNet& net, const PlanOptions& options)
        : net_(net), options_(options), users_(net.places.size()), removers_(net.places.size()) {
        needs_.transitions.resize(net.transitions.size());
        needs_.places.resize(net.places.size(), Storage::count);
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            for (const Link& link : net.transitions[t].links) {
                users_[link.place].push_back(t);
                if (link.may_remove()) ++removers_[link.place];
            }
        }
    }

    Needs run() {
        find_what_is_followed();
        for (PlaceId p = 0; p < net_.places.size(); ++p) {
            const net::Place& place = net_.places[p];
            if (!needs_.observed[p] && (place.flow == none || !needs_.followed[place.flow])) continue;
            needs_.places[p] = Storage::ring;
            // Where the model asks about customers, an inner flow must not change which of them is picked.
            const FlowId flow = net_.outermost_flow(p);
            if ((flow != none && (needs_.batches[flow] || in_model_[flow])) ||
                (place.order != Order::fifo && place.bound > 1))
                line_up(p);
        }
        for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
            const Transition& transition = net_.transitions[t];
            needs_.transitions[t].timing = timing_of(transition);
            if (needs_.transitions[t].timing == Timing::claimed || inspects_tokens(transition) ||
                !ring_serves(transition, needs_.transitions[t].timing) || options_.shortcuts == Shortcuts::off) {
                make_claim(t);
            }
            if (!has_plain_moves(transition)) make_intricate(t);
        }
        while (!spreading_.empty()) {
            const PlaceId place = spreading_.back();
            spreading_.pop_back();
            for (const TransitionId t : users_[place]) make_user_of_lineup(t, place);
        }
        return std::move(needs_);
    }

private:
    void find_what_is_followed() {
        needs_.observed.resize(net_.places.size());
        needs_.followed.resize(net_.flows.size());
        in_model_.resize(net_.flows.size());
        needs_.batches.resize(net_.flows.size());
        for (const net::Flow& flow : net_.flows) {
            if (flow.parent != none) needs_.batches[flow.outermost] = true;
        }
        for (const Transition& transition : net_.transitions) {
            const bool is_of_the_model =
                transition.uses(Op::age) || transition.uses(Op::size) ||
                std::ranges::any_of(transition.routes, [](const Route& r) { return r.kind == Route::Kind::join; });
            for (const Link& link : transition.links) {
                const FlowId flow = net_.outermost_flow(link.place);
                if (is_of_the_model && flow != none && takes(link)) in_model_[flow] = true;
            }
            for (const Route& route : transition.routes) {
                if (route.kind > Route::Kind::move) needs_.batches[route.flow] = true;
            }
        }
        for (FlowId f = 0; f < net_.flows.size(); ++f) {
            const FlowId outermost = net_.flows[f].outermost;
            needs_.followed[f] = options_.observe || in_model_[outermost];
            needs_.batches[f] = needs_.batches[outermost] && needs_.followed[f];
        }
        if (!options_.observe) return;
        for (PlaceId p = 0; p < net_.shown_places(); ++p) needs_.observed[p] = net_.places[p].flow != none;
        for (const net::Statistic& statistic : net_.statistics) {
            if (statistic.place != none) needs_.observed[statistic.place] = true;
        }
    }

    /// Whether a firing can remove a token there that its own clock did not claim.
    [[nodiscard]] bool is_shared(const Link& link) const {
        return link.reset || !link.take.is_constant() || removers_[link.place] > (link.may_remove() ? 1U : 0U);
    }

    /// Whether a claimed token can be taken while the transition stays enabled.
    [[nodiscard]] bool robbery_shows(const Transition& transition) const {
        return std::ranges::any_of(transition.links, [&](const Link& link) {
            return takes(link) && is_shared(link) && !link.take.is(net_.places[link.place].bound);
        });
    }

    [[nodiscard]] bool never_stops(const Transition& transition) const {
        const auto is_input = [&](const net::Test& test) {
            return test.high == net::unlimited && std::ranges::any_of(transition.links, [&](const Link& link) {
                       return link.place == test.place && link.take.is(test.low) && !is_shared(link);
                   });
        };
        return !has_formula_tests(transition) && transition.room.empty() &&
               std::ranges::all_of(transition.tests, is_input) && has_plain_moves(transition);
    }

    [[nodiscard]] Timing timing_of(const Transition& transition) const {
        if (!transition.is_timed()) return Timing::immediate;
        const bool constant = transition.delay.is_constant();
        // A fixed step lets several clocks fall due before any fires, so they cannot be pooled.
        if (is_exponential(transition.delay.law) && transition.memory != Memory::repeat && options_.step == 0 &&
            !delay_inspects_tokens(transition) && !(constant && transition.delay.constants().has_atoms())) {
            return constant && transition.speed.is(1) && transition.most_clocks <= 1 ? Timing::single : Timing::pooled;
        }
        if (!constant || !transition.speed.is(1) || transition.uses(Op::schedule)) return Timing::claimed;
        if (transition.most_clocks > 1) return never_stops(transition) ? Timing::carried : Timing::claimed;
        const bool keeps_clock = transition.memory != Memory::resample;
        const bool minds_robbery = transition.clock == ClockRule::token && robbery_shows(transition);
        return keeps_clock || minds_robbery ? Timing::claimed : Timing::single;
    }

    /// Whether the tokens that its clocks would claim can be found in a ring without claims.
    [[nodiscard]] bool ring_serves(const Transition& transition, Timing timing) const {
        if (!transition.is_timed() || transition.most_clocks <= 1) return true;
        int rings = 0;
        for (const Link& link : transition.links) {
            if (!takes(link) || needs_.places[link.place] == Storage::count) continue;
            if (!link.take.is(1) || !link.put.is(0) || ++rings > 1) return false;
            if (timing == Timing::pooled && !never_stops(transition)) return false;
        }
        return true;
    }

    [[nodiscard]] bool has_plain_moves(const Transition& transition) const {
        return std::ranges::all_of(transition.links, [&](const Link& link) {
            const bool loses =
                transition.when_full == WhenFull::lose && net_.places[link.place].capacity < net::unlimited;
            if (!link.is_constant() || (loses && link.change() > 0)) return false;
            if (needs_.places[link.place] == Storage::count || link.change() == 0) return true;
            return std::abs(link.change()) <= most_moves_per_link && (link.take.is(0) || link.put.is(0));
        });
    }

    void line_up(PlaceId place) {
        if (needs_.places[place] == Storage::lineup) return;
        needs_.places[place] = Storage::lineup;
        spreading_.push_back(place);
    }

    void make_intricate(TransitionId t) {
        TransitionNeeds& needs = needs_.transitions[t];
        if (std::exchange(needs.intricate, true)) return;
        for (const Link& link : net_.transitions[t].links) {
            if ((takes(link) || link.reset) && needs_.places[link.place] != Storage::count) line_up(link.place);
        }
        if (needs.timing == Timing::carried) {
            needs.timing = Timing::claimed;  // its inputs are its own, so only those just lined up need claims
            needs.claims = true;
        }
    }

    void make_claim(TransitionId t) {
        const Transition& transition = net_.transitions[t];
        TransitionNeeds& needs = needs_.transitions[t];
        if (std::exchange(needs.claims, transition.is_timed())) return;
        const bool memoryless =
            needs.timing == Timing::pooled || (is_exponential(transition.delay.law) && needs.timing == Timing::single &&
                                               options_.step == 0 && !transition.delay.constants().has_atoms());
        if (transition.is_timed()) needs.timing = memoryless ? Timing::pooled : Timing::claimed;
        const bool inspects = inspects_tokens(transition);
        for (const Link& link : transition.links) {
            if (takes(link) && (inspects || (needs.claims && is_shared(link)))) line_up(link.place);
        }
        make_intricate(t);
    }

    void make_user_of_lineup(TransitionId t, PlaceId place) {
        const Transition& transition = net_.transitions[t];
        const bool is_input =
            std::ranges::any_of(transition.links, [&](const Link& l) { return l.place == place && takes(l); });
        if (is_input && transition.is_timed()) make_claim(t);
        make_intricate(t);
    }

    const net::CompiledNet& net_;
    const PlanOptions& options_;
    std::vector<std::vector<TransitionId>> users_;
    std::vector<std::uint32_t> removers_;
    std::vector<bool> in_model_;  ///< by flow: firings depend on its customers
    std::vector<PlaceId> spreading_;
    Needs needs_;
};

}  // namespace

Needs needs_of(const net::CompiledNet& net, const PlanOptions& options) { return Analysis(net, options).run(); }

bool inspects_tokens(const Transition& transition) {
    return transition.passes_waited || transition.uses(Op::waited) || transition.uses(Op::age) ||
           transition.uses(Op::size);
}

bool delay_inspects_tokens(const Transition& transition) {
    return std::ranges::any_of(transition.delay.values, &net::Formula::inspects_tokens) ||
           std::ranges::any_of(transition.delay.weights, &net::Formula::inspects_tokens);
}

bool has_formula_tests(const Transition& transition) {
    const bool joins =
        std::ranges::any_of(transition.routes, [](const Route& r) { return r.kind == Route::Kind::join; });
    return joins || !transition.guard.is(1) || !transition.variable_tests.empty() ||
           !transition.servers.is_constant() || !std::ranges::all_of(transition.links, &Link::is_constant);
}

}  // namespace pnsim::simulation
