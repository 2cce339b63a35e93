// The part of ClassRule that stops, keeps and starts clocks after a firing.
//
// A zone can only let all its clocks run at one pace. So a clock that stands still or changes its speed is first fixed
// to one length. That loses nothing if it had only one. Otherwise its shortest and its longest are followed.
#include <algorithm>
#include <numeric>

#include "net/semantics/intermediate_marking.hpp"
#include "statespace/timed/class_rule.hpp"

namespace pnsim::statespace::timed {

void ClassRule::refresh_clocks() {
    const MarkingTable::Entry& entry = table_[next_.marking];
    std::vector<Clock>& clocks = next_.clocks;
    if (entry.beyond_reach != net::none) return clocks.clear();
    std::size_t begin = 0;
    for (std::size_t index = entry.begin; index < entry.end; ++index) {
        const Activity& activity = table_.activity(index);
        if (activity.clocks == 0) continue;
        while (begin < clocks.size() && clocks[begin].transition < activity.transition)
            begin = refresh(begin, {.transition = clocks[begin].transition});
        begin = refresh(begin, activity);
    }
    while (begin < clocks.size()) begin = refresh(begin, {.transition = clocks[begin].transition});
}

/// Brings the clocks of one transition, which stand from `begin` on, up to date. Returns where they end.
std::size_t ClassRule::refresh(std::size_t begin, const Activity& activity) {
    std::vector<Clock>& clocks = next_.clocks;
    std::size_t end = begin;
    Tokens running = 0;
    for (; end < clocks.size() && clocks[end].transition == activity.transition; ++end)
        running += clocks[end].is_suspended ? 0 : 1;
    Tokens kept = std::min<Tokens>(running, activity.clocks);
    if (kept > 0 && !refilled_.empty()) kept = std::min(kept, surviving_clocks(net_.transitions[activity.transition]));
    for (; running > kept; --running) stop_one(begin, end);

    bool has_infinite = false;
    for (std::size_t i = begin; i < end; ++i) {
        if (clocks[i].is_suspended) continue;
        if (clocks[i].has_lost_claim) claim(clocks[i]);
        keep_pace(clocks[i], activity);
        has_infinite = has_infinite || clocks[i].due == Clock::Due::never;
    }
    if (has_infinite) redraw_infinite_delays(begin, end, activity);

    for (std::size_t i = begin; i < end && running < activity.clocks; ++i) {
        if (!std::exchange(clocks[i].is_suspended, false)) continue;
        ++running;
        if (clocks[i].has_lost_claim) claim(clocks[i]);
        if (clocks[i].due == Clock::Due::unknown) give_row(clocks[i], Clock::Due::unknown, Interval::point(0));
        keep_pace(clocks[i], activity);
    }
    for (; running < activity.clocks; ++running) {
        const auto at = clocks.begin() + static_cast<std::ptrdiff_t>(end++);
        Clock& clock = *clocks.insert(at, Clock{.transition = activity.transition});
        claim(clock);
        draw(clock, activity);
    }
    return end;
}

/// How many clocks get through the middle of the firing, when it has taken its tokens and has not yet put any.
Tokens ClassRule::surviving_clocks(const net::Transition& transition) const {
    if (transition.clock != ClockRule::intermediate) return net::unlimited;
    const auto after = [&] { return net::MarkingRule(net_, table_.marking(next_.marking)); };
    return net::degree_in_intermediate_marking(
        transition, refilled_,
        [&](const net::Count& weight) { return weight.is_constant() ? weight.fixed : after().count(weight); },
        [&](const net::Formula& threshold) { return after().value(threshold); });
}

/// Stops the newest running clock. One that has lost a claim goes before all that have not.
void ClassRule::stop_one(std::size_t begin, std::size_t& end) {
    const auto first = next_.clocks.begin() + static_cast<std::ptrdiff_t>(begin);
    const auto clock =
        std::ranges::max_element(first, first + static_cast<std::ptrdiff_t>(end - begin), {},
                                 [](const Clock& c) { return std::tuple(!c.is_suspended, c.has_lost_claim, &c); });
    const net::Transition& transition = net_.transitions[clock->transition];
    if (transition.memory == Memory::resample || (clock->due == Clock::Due::never && !transition.delay.is_constant())) {
        next_.clocks.erase(clock);
        --end;
        return;
    }
    if (plan_.transitions[clock->transition].is_memoryless) {
        clock->due = Clock::Due::any_time;
    } else if (transition.memory == Memory::resume) {
        halt(*clock, Omission::kept_clock);
    } else if (clock->due == Clock::Due::in_zone || clock->due == Clock::Due::after_work) {
        clock->due = Clock::Due::after_work;
        clock->work = clock->whole_work;
        clock->speed = 0;
    }
    clock->is_suspended = true;
}

/// An infinite delay is drawn again when an argument changes, and its clock then counts as the newest.
void ClassRule::redraw_infinite_delays(std::size_t begin, std::size_t end, const Activity& activity) {
    const net::Delay& delay = net_.transitions[activity.transition].delay;
    if (has_constant_support(delay)) return;
    const auto earlier = arguments_in(delay, before_);
    const auto later = arguments_in(delay, table_.marking(next_.marking));
    if (earlier && later && earlier->values == later->values && earlier->weights == later->weights) return;
    const auto is_finite = [](const Clock& clock) { return clock.due != Clock::Due::never; };
    const std::span<Clock> own = std::span(next_.clocks).subspan(begin, end - begin);
    for (Clock& clock : std::ranges::stable_partition(own, is_finite)) draw(clock, activity);
}

void ClassRule::draw(Clock& clock, const Activity& activity) {
    const net::Transition& transition = net_.transitions[clock.transition];
    const ClockPlan::Entry& plan = plan_.transitions[clock.transition];
    if (plan.is_memoryless) return keep_pace(clock, activity);
    if (plan_.clocks == Clocks::of_copies) return forget(clock, Omission::customers);
    TickSupport replayed;
    if (plan.trace != net::none) {
        std::uint32_t& used = next_.replayed[plan.trace];
        const std::vector<net::Formula>& values = transition.delay.values;
        const double value = used < values.size() ? values[used++].constant() : net::infinity;
        replayed = table_.scale().in_ticks({{DelaySupport::Piece{value, value}}});
    }
    const TickSupport& support = plan.trace != net::none ? replayed : table_.support(activity.support);
    if (support.choices() == 0) return forget(clock, Omission::lengths);
    if (support.is_partial) omit(clock.transition, Omission::lengths);
    const std::size_t choice = choices_.pick(support.choices());
    if (choice == support.pieces.size()) {
        clock.due = Clock::Due::never;
        return;
    }
    if (transition.memory != Memory::repeat) return run(clock, support.pieces[choice], activity.speed);
    const auto length = pick_length(support.pieces[choice], clock.transition, Omission::kept_clock);
    if (!length) return forget(clock, Omission::kept_clock);
    clock.whole_work = *length;
    run(clock, Interval::point(*length), activity.speed);
}

/// Lets a clock that is not suspended go on at the speed of the new marking.
void ClassRule::keep_pace(Clock& clock, const Activity& activity) {
    const ClockPlan::Entry& plan = plan_.transitions[clock.transition];
    if (plan.is_memoryless) {
        if (!plan.has_rows || !activity.is_enabled) {
            clock.due = Clock::Due::any_time;
        } else if (clock.due != Clock::Due::in_zone) {
            give_row(clock, Clock::Due::in_zone, {});
        }
        return;
    }
    if (clock.due == Clock::Due::in_zone && clock.speed == activity.speed) return;
    if (halt(clock, Omission::speed)) run(clock, Interval::point(std::exchange(clock.work, 0)), activity.speed);
}

/// Starts the clock on that much work, which is counted in ticks at speed 1.
void ClassRule::run(Clock& clock, Interval work, std::uint32_t speed) {
    if (speed == net::none) return forget(clock, Omission::speed);
    const Fraction& pace = table_.speed(speed);
    std::optional<Interval> left = work;
    if (pace.numerator != 0) {
        left = scaled(work, {pace.denominator, pace.numerator});
    } else if (const auto length = pick_length(work, clock.transition, Omission::speed); length > 0) {
        clock.due = Clock::Due::after_work;
        clock.work = *length;
        return;
    } else {
        // A clock that has nothing left to do runs out even at speed 0.
        left = length ? std::optional(Interval::point(0)) : std::nullopt;
    }
    if (!left) return forget(clock, Omission::speed);
    clock.speed = speed;
    give_row(clock, Clock::Due::in_zone, *left);
}

void ClassRule::give_row(Clock& clock, Clock::Due due, Interval left) {
    clock.due = due;
    clock.source = {.fresh = left};
    clock.end = next_.moments++;
    require(next_.now, clock.end, left);
}

/// Takes the clock out of the zone. Returns whether it then has a known amount of work left.
bool ClassRule::halt(Clock& clock, Omission why) {
    if (clock.due != Clock::Due::in_zone) return clock.due == Clock::Due::after_work;
    const auto left = pick_length(zone_.between(now_, clock.source.row), clock.transition, why);
    const auto work = left ? scaled(Interval::point(*left), table_.speed(clock.speed)) : std::nullopt;
    if (!work) {
        forget(clock, why);
        return false;
    }
    zone_.fix(now_, clock.source.row, *left);
    require(next_.now, clock.end, Interval::point(*left));
    clock.due = Clock::Due::after_work;
    clock.work = work->low();
    clock.speed = 0;
    return true;
}

/// One of the interval's two ends. Its middle stands for an end that is open or missing.
std::optional<Ticks> ClassRule::pick_length(Interval lengths, net::TransitionId transition, Omission why) {
    if (lengths.is_point()) return lengths.low();
    omit(transition, why);
    const bool has_end = lengths.upper != no_bound;
    const Ticks high = has_end ? ticks_of(lengths.upper) : std::min(2 * lengths.low() + 2, longest_delay);
    const Ticks middle = std::midpoint(lengths.low(), high);
    if (middle == lengths.low()) return std::nullopt;
    const Ticks shortest = is_strict(lengths.negated) ? middle : lengths.low();
    const Ticks longest = has_end && !is_strict(lengths.upper) ? high : middle;
    return choices_.pick(shortest < longest ? 2 : 1) == 0 ? shortest : longest;
}

/// Nothing is left out yet, because the clock may be stopped before any time passes.
void ClassRule::forget(Clock& clock, Omission why) {
    omissions_.try_emplace(clock.transition, why);
    clock.work = clock.whole_work = 0;
    clock.speed = 0;
    give_row(clock, Clock::Due::unknown, Interval::point(0));
}

void ClassRule::claim(Clock& clock) {
    if (!plan_.transitions[clock.transition].has_claims) return;
    ClaimRule(net_, plan_, next_.clocks, choices_).complete(clock, table_.marking(next_.marking));
}

}  // namespace pnsim::statespace::timed
