// The part of GeneralRules that gives a transition's clocks to the first customers in the order, for `preempt`.
//
// A customer in service is claimed by a running clock. One who is displaced goes back into the transition's list, and
// the token keeps the suspended clock. So the next to be served is always the first of that list.
#include <algorithm>
#include <utility>

#include "simulation/engine/general_rules.hpp"

namespace pnsim::simulation {

TokenHandle GeneralRules::subject_of(const TransitionInfo& info, const Clock& clock) {
    for (const Claim& claim : clock.claims) {
        if (claim.effect == info.subject) return claim.handle;
    }
    return none;
}

void GeneralRules::preempt(Run& run, TransitionSlot slot, Tokens wanted, Ticks virtual_now) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const EffectInfo& effect = info.effects[info.subject];
    const bool by_remaining = run.tables->net->places[effect.place].by_remaining;
    ClockBank& bank = banks_[info.bank];
    TokenQueue& queue = token_queues_[effect.token_queue];
    // A newcomer has the least key of all until its delay is known, which starting its clock for no time finds out.
    while (by_remaining && queue.first(effect.claims) != none &&
           queue.key(queue.first(effect.claims)) == -net::infinity) {
        serve_first(run, slot, virtual_now);
        const Clock& clock = bank[bank.newest_running()];
        queue.key(subject_of(info, clock)) = to_double(clock.delay);
        displace(run, info, bank.newest_running(), virtual_now);
    }
    while (bank.running() > wanted) displace(run, info, last_in_service(info, by_remaining, virtual_now), virtual_now);
    while (bank.running() < wanted) serve_first(run, slot, virtual_now);
    while (wanted > 0 && queue.first(effect.claims) != none) {
        const ClockId last = last_in_service(info, by_remaining, virtual_now);
        if (!queue.precedes(queue.first(effect.claims), subject_of(info, bank[last]))) return;
        displace(run, info, last, virtual_now);
        serve_first(run, slot, virtual_now);
    }
}

void GeneralRules::serve_first(Run& run, TransitionSlot slot, Ticks virtual_now) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const EffectInfo& effect = info.effects[info.subject];
    ClockBank& bank = banks_[info.bank];
    TokenQueue& queue = token_queues_[effect.token_queue];
    ClockId id = std::exchange(queue.displaced(effect.claims, queue.first(effect.claims)), none);
    const bool is_new = id == none;
    if (is_new) {
        id = bank.create();
    } else {
        bank.detach(id);
    }
    claim(run, info, id);
    if (is_new) bank[id].due = bank[id].delay = draw(run, slot, id);
    bank.run(id, virtual_now + bank[id].due);
    count_clock(run, info, id, false);
}

/// The clock gives up all its claims, since whoever is served next needs the other tokens too.
void GeneralRules::displace(Run& run, const TransitionInfo& info, ClockId id, Ticks virtual_now) {
    ClockBank& bank = banks_[info.bank];
    Clock& clock = bank[id];
    bank.detach(id);
    uncount_clock(run, info, clock);
    const Memory memory = info.transition->memory;
    if (memory == Memory::resample || clock.delay >= forever) return discard(info, id);
    clock.due = memory == Memory::repeat ? clock.delay : clock.left_at(virtual_now);
    for (const Claim& claim : clock.claims) {
        const EffectInfo& effect = info.effects[claim.effect];
        token_queues_[effect.token_queue].release(effect.claims, claim.handle);
        if (claim.effect == info.subject) token_queues_[effect.token_queue].displaced(effect.claims, claim.handle) = id;
    }
    clock.claims.clear();
    bank.set_aside(id);
}

/// Returns the running clock whose customer is the last in the order. It first brings the keys up to date if they fall.
ClockId GeneralRules::last_in_service(const TransitionInfo& info, bool by_remaining, Ticks virtual_now) {
    ClockBank& bank = banks_[info.bank];
    TokenQueue& queue = token_queues_[info.effects[info.subject].token_queue];
    ClockId last = none;
    for (ClockId id = bank.oldest_running(); id != none; id = bank[id].next) {
        const TokenHandle handle = subject_of(info, bank[id]);
        if (by_remaining && bank[id].delay < forever) queue.key(handle) = to_double(bank[id].left_at(virtual_now));
        if (last == none || queue.precedes(subject_of(info, bank[last]), handle)) last = id;
    }
    return last;
}

}  // namespace pnsim::simulation
