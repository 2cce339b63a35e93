// Infers the flow of a net that declares none.
//
// Follows the tokens from a net's sources. A place whose tokens are taken together with a customer holds resources,
// and so cannot be the next place of a customer; that leaves most transitions with one output to choose.
#include <algorithm>
#include <deque>

#include "net/flows/flows.hpp"

namespace pnsim::net {
namespace {

bool is_source(const Transition& transition) {
    return transition.is_timed() && std::ranges::all_of(transition.effects, [](const ArcEffect& effect) {
               return !effect.reset && effect.pre.is_constant() && effect.change() >= 0;
           });
}

bool takes_away(const ArcEffect& effect) { return effect.may_remove() && effect.takes(); }

/// Marks each place as holding customers or something else, by propagation from the sources.
class Inference {
public:
    explicit Inference(const CoreNet& net)
        : net_(net), roles_(net.places.size(), Role::unknown), takers_(net.transitions_by_place(takes_away)) {
        for (PlaceId p = 0; p < roles_.size(); ++p) {
            if (net.places[p].counter) roles_[p] = Role::other;
        }
    }

    std::vector<PlaceId> run() {
        for (const Transition& transition : net_.transitions) {
            if (!is_source(transition)) continue;
            const std::vector<PlaceId> outputs = candidates(transition);
            // If two sources' tokens are taken together, either could be the customers.
            const auto meets_a_customer = [&](const ArcEffect& effect) {
                return effect.may_add() && roles_[effect.place] == Role::other && !net_.places[effect.place].counter;
            };
            if (outputs.size() > 1 || std::ranges::any_of(transition.effects, meets_a_customer)) return {};
            if (!outputs.empty()) mark_as_customers(outputs.front());
        }
        // A transition with several possible outputs goes to the back of the queue, in case others rule some out. Once
        // the whole queue has been deferred, it must choose.
        for (std::size_t waiting = 0; !pending_.empty();) {
            const Transition& transition = net_.transitions[pending_.front()];
            const bool must_choose = waiting >= pending_.size();
            if (follow(transition, must_choose)) {
                waiting = 0;
            } else if (must_choose || ++deferrals_ > net_.transitions.size() * max_deferrals_each) {
                return {};
            } else {
                pending_.push_back(pending_.front());
                ++waiting;
            }
            pending_.pop_front();
        }
        std::vector<PlaceId> places;
        for (PlaceId p = 0; p < roles_.size(); ++p) {
            if (roles_[p] == Role::customers) places.push_back(p);
            if (roles_[p] == Role::customers && net_.places[p].initial > max_initial_customers) return {};
        }
        const bool clear = std::ranges::all_of(net_.transitions, [&](const Transition& t) { return is_plain(t); }) &&
                           std::ranges::any_of(places, [&](PlaceId p) { return !takers_[p].empty(); });
        return clear ? places : std::vector<PlaceId>{};
    }

private:
    enum class Role : std::uint8_t { unknown, customers, other };

    static constexpr Tokens max_initial_customers = 1'000'000;
    static constexpr std::size_t max_deferrals_each = 16;

    [[nodiscard]] std::vector<PlaceId> candidates(const Transition& transition) const {
        std::vector<PlaceId> places;
        for (const ArcEffect& effect : transition.effects) {
            if (effect.may_add() && roles_[effect.place] != Role::other) places.push_back(effect.place);
        }
        return places;
    }

    void mark_as_customers(PlaceId place) {
        if (roles_[place] != Role::unknown) return;
        roles_[place] = Role::customers;
        for (const TransitionId t : takers_[place]) {
            pending_.push_back(t);
            for (const ArcEffect& effect : net_.transitions[t].effects) {
                if (takes_away(effect) && roles_[effect.place] == Role::unknown) roles_[effect.place] = Role::other;
            }
        }
    }

    /// Marks the place where the transition puts the customers that it takes. Returns false if that is unclear.
    bool follow(const Transition& transition, bool must_choose) {
        std::vector<PlaceId> next = candidates(transition);
        if (std::ranges::any_of(next, [&](PlaceId p) { return roles_[p] == Role::customers; })) return true;
        const auto is_conserved = [&](PlaceId p) { return net_.places[p].bound < net_.places[p].capacity; };
        const bool counts = feeds_counter(transition);
        if (next.size() > 1 || (next.size() == 1 && counts && is_conserved(next.front()))) {
            if (!must_choose) return false;
            // The customer goes on to a queue or a counter; the conserved token is a server on its way back.
            if (std::ranges::all_of(next, is_conserved) && (!counts || reaches_counter(next))) return false;
            std::erase_if(next, is_conserved);
            if (next.size() > 1) return false;
        }
        if (!next.empty()) mark_as_customers(next.front());
        return true;
    }

    [[nodiscard]] bool feeds_counter(const Transition& transition) const {
        return std::ranges::any_of(transition.effects,
                                   [&](const ArcEffect& effect) { return net_.places[effect.place].counter; });
    }

    /// Whether the tokens in these places, too, could be customers on their way to a counter or a queue.
    [[nodiscard]] bool reaches_counter(std::vector<PlaceId> open) const {
        for (std::size_t i = 0; i < open.size(); ++i) {
            for (const TransitionId t : takers_[open[i]]) {
                if (feeds_counter(net_.transitions[t])) return true;
                for (const PlaceId p : candidates(net_.transitions[t])) {
                    if (net_.places[p].bound == unlimited || open.size() > max_deferrals_each) return true;
                    if (std::ranges::find(open, p) == open.end()) open.push_back(p);
                }
            }
        }
        return false;
    }

    /// Whether the transition is a source, an exit from one place, a one-for-one move, or no part of the flow.
    [[nodiscard]] bool is_plain(const Transition& transition) const {
        std::vector<const Count*> taken;
        std::vector<const Count*> put;
        std::size_t looked_at = 0;
        for (const ArcEffect& effect : transition.effects) {
            if (roles_[effect.place] != Role::customers) continue;
            if (transition.customers != Customers::one_for_one) return false;
            if (effect.takes()) taken.push_back(&effect.pre);
            if (!effect.post.is(0)) put.push_back(&effect.post);
            if (effect.only_reads()) ++looked_at;
        }
        if (taken.size() > 1 || put.size() > 1) return false;
        if (put.empty() || looked_at > 0) return true;
        if (taken.empty()) return is_source(transition);
        return taken.front()->is_constant() && put.front()->is(taken.front()->fixed);
    }

    const CoreNet& net_;
    std::vector<Role> roles_;
    std::vector<std::vector<TransitionId>> takers_;
    std::deque<TransitionId> pending_;
    std::size_t deferrals_ = 0;
};

}  // namespace

std::vector<PlaceId> infer_flow(const CoreNet& net) { return Inference(net).run(); }

}  // namespace pnsim::net
