// To fire a clock, require that it runs out no later than every other, and before those that would win a tie. Its
// moment is then the new present. An immediate firing leaves the present where it is.
#include "statespace/timed/class_rule.hpp"

#include <algorithm>

#include "net/semantics/precedence.hpp"

namespace pnsim::statespace::timed {

StateClass ClassRule::start(Choices& choices) {
    constraints_.clear();
    refilled_.clear();
    zone_ = {};
    now_ = 0;
    next_ = {.replayed = std::vector<std::uint32_t>(plan_.traces)};
    choices_ = std::move(choices);
    refresh_clocks();
    choices = std::exchange(choices_, {});
    finish_zone();
    return next_;
}

bool ClassRule::for_each_successor(const StateClass& from, const Visit& visit) {
    const MarkingTable::Entry entry = table_[from.marking];
    if (entry.beyond_reach != net::none) {
        omit(entry.beyond_reach, Omission::clocks);
        return true;
    }
    before_ = table_.marking(from.marking);
    for (std::size_t index = entry.begin; index < entry.end; ++index) {
        if (net_.transitions[table_.activity(index).transition].is_timed() == entry.is_vanishing) continue;
        if (!(entry.is_vanishing ? fire(from, index, nullptr, visit) : fire_timed(from, index, visit))) return false;
    }
    return true;
}

bool ClassRule::fire_timed(const StateClass& from, std::size_t index, const Visit& visit) {
    const Activity activity = table_.activity(index);
    const net::TransitionId t = activity.transition;
    if (activity.clocks == 0) return !can_be_first(from, t, nullptr) || fire(from, index, nullptr, visit);
    for (const Clock& clock : std::ranges::equal_range(from.clocks, t, {}, &Clock::transition)) {
        if (clock.is_suspended) continue;
        has_omitted_ = has_omitted_ || clock.due == Clock::Due::unknown;
        const bool runs =
            clock.due == Clock::Due::in_zone || (clock.due == Clock::Due::any_time && activity.is_enabled);
        if (runs && can_be_first(from, t, &clock) && !fire(from, index, &clock, visit)) return false;
    }
    return true;
}

bool ClassRule::may_lose_tie(net::TransitionId own, net::TransitionId rival) const {
    return net::may_win_tie(net_.transitions[rival], net_.transitions[own], [&](const net::Formula& formula) {
        if (formula.is_constant()) return net::Range::point(formula.constant());
        return range_of(net_, formula,
                        [&](net::PlaceId p) { return net::Range::point(static_cast<double>(before_[p])); });
    });
}

/// Sets `leads_` for the firing. One without a row of its own can come at once, so it is tested as row 0.
bool ClassRule::can_be_first(const StateClass& from, net::TransitionId transition, const Clock* fired) {
    const Zone::Row row = fired != nullptr && fired->has_row() ? fired->source.row : 0;
    const auto has_open_order = [&](net::TransitionId t) {
        return !net::follows_from_marking(net_.transitions[t].priority) ||
               !net::follows_from_marking(net_.transitions[t].weight);
    };
    leads_.assign(from.zone.rows(), at_most(0));
    leads_[0] = no_bound;
    if (!from.zone.can_lead(row, leads_)) return false;
    for (const Clock& rival : from.clocks) {
        if (!rival.has_row() || &rival == fired) continue;
        // Of one transition's clocks that run out together, the oldest goes first.
        const bool is_sibling = rival.transition == transition;
        if (is_sibling ? &rival > fired : (plan_.all_tie || !may_lose_tie(transition, rival.transition))) continue;
        leads_[rival.source.row] = below(0);
        const bool can_tie = row == 0 || from.zone.at(row, rival.source.row) >= at_most(0);
        if (is_sibling || !can_tie) continue;
        if (has_open_order(transition)) omit(transition, Omission::tie);
        if (has_open_order(rival.transition)) omit(rival.transition, Omission::tie);
    }
    return from.zone.can_lead(row, leads_);
}

bool ClassRule::fire(const StateClass& from, std::size_t index, const Clock* fired, const Visit& visit) {
    const bool takes_time = net_.transitions[table_.activity(index).transition].is_timed();
    for (bool has_more = true; has_more; has_more = choices_.next()) {
        constraints_.clear();
        next_.now = from.now;
        next_.moments = from.moments;
        zone_ = from.zone;
        now_ = 0;
        if (takes_time) pass_time(from, fired);
        if (!move_tokens(from, index, fired)) continue;
        refresh_clocks();
        finish_zone();
        if (visit(index, next_)) continue;
        choices_ = {};
        return false;
    }
    return true;
}

void ClassRule::pass_time(const StateClass& from, const Clock* fired) {
    if (fired != nullptr && fired->has_row()) {
        now_ = fired->source.row;
        next_.now = fired->end;
    } else {
        now_ = from.zone.rows();
        next_.now = next_.moments++;
        require(from.now, next_.now, {});
        sources_.clear();
        for (Zone::Row row = 1; row < now_; ++row) sources_.push_back({row});
        sources_.emplace_back();
        zone_.assign(from.zone, 0, sources_);
        leads_.resize(zone_.rows(), no_bound);
    }
    zone_.make_lead(now_, leads_);
    if (!records_) return;
    for (const Clock& rival : from.clocks) {
        if (rival.has_row()) constraints_.push_back({next_.now, rival.end, leads_[rival.source.row]});
    }
}

/// Gives `next_` its marking, and the clocks that the firing itself does not end. Returns false if it cannot.
bool ClassRule::move_tokens(const StateClass& from, std::size_t index, const Clock* fired) {
    const net::TransitionId t = table_.activity(index).transition;
    next_.replayed = from.replayed;
    next_.clocks = from.clocks;
    if (fired != nullptr) next_.clocks.erase(next_.clocks.begin() + (fired - from.clocks.data()));
    if (plan_.has_claims && !ClaimRule(net_, plan_, next_.clocks, choices_)
                                 .follow(t, fired != nullptr ? fired->claims : std::vector<Claim>{}, before_)) {
        omit(t, Omission::clocks);
        return false;
    }
    next_.marking = table_.target(index, before_);
    refilled_.clear();
    if (!plan_.has_intermediate_rule) return true;
    for (const net::ArcEffect& effect : net_.transitions[t].effects) {
        if (!effect.is_loop()) continue;
        const net::Transfer<Tokens> moved = net::MarkingRule(net_, before_).transfer(t, effect);
        if (moved.left < before_[effect.place] && moved.accepted > 0) refilled_.emplace_back(effect.place, moved.left);
    }
    return true;
}

void ClassRule::finish_zone() {
    sources_.clear();
    for (Clock& clock : next_.clocks) {
        if (!clock.has_row()) continue;
        sources_.push_back(clock.source);
        clock.source.row = static_cast<Zone::Row>(sources_.size());
    }
    next_.zone.assign(zone_, now_, sources_);
}

void ClassRule::require(Moment from, Moment to, Interval distance) {
    if (!records_) return;
    constraints_.push_back({from, to, distance.negated});
    constraints_.push_back({to, from, distance.upper});
}

void ClassRule::omit(net::TransitionId transition, Omission why) {
    has_omitted_ = true;
    omissions_.try_emplace(transition, why);
}

}  // namespace pnsim::statespace::timed
