// Starts, stops and keeps the clocks of elaborate transitions, and the claims that they have on tokens.
#include <algorithm>
#include <utility>

#include "model/words.hpp"
#include "simulation/elaborate.hpp"

namespace pnsim::simulation {
namespace {

/// Below this many ticks in a mean delay, rounding would begin to show in the figures.
constexpr double least_mean_in_ticks = 256;

}  // namespace

Elaborate::Elaborate(const Plan& plan) : total_rates_(plan.transitions) {
    for (PlaceId p = 0; p < plan.source; ++p) {
        if (plan.places[p].storage != Storage::lineup) continue;
        lineups_.emplace_back(plan.net->places[p].order, plan.places[p].claimants.size());
    }
    for (Rank rank = 0; rank < plan.transitions; ++rank) {
        if (plan.details[rank].claims) banks_.emplace_back(plan.actions[rank].timing == Timing::pooled);
    }
}

void Elaborate::reset(Run& run, RunSeed seed) {
    const Plan& plan = *run.plan;
    for (ClockBank& bank : banks_) bank.reset();
    std::ranges::fill(total_rates_, 0);
    roll_.reset();
    calendar_.reset(plan, run.schedule_values);
    breakpoint_ = breakpoint_seen_ = -1;
    for (PlaceId p = 0; p < plan.source; ++p) {
        if (plan.places[p].storage != Storage::lineup) continue;
        const net::Place& place = plan.net->places[p];
        Lineup& lineup = lineup_of(run, p);
        lineup.reset(Random(seed, stream_name(place.name, 0), Purpose::order));
        const bool followed = place.flow != none && plan.followed[place.flow];
        for (Tokens i = 0; i < place.initial; ++i) {
            const Slot slot = lineup.add(followed ? roll_.arrive(run, p, nullptr) : Token{});
            if (!plan.places[p].joins.empty()) roll_.spot(plan, lineup[slot], p, slot);
        }
    }
}

void Elaborate::rebase(double stamp) {
    for (Lineup& lineup : lineups_) lineup.rebase(stamp);
    roll_.rebase(stamp);
}

void Elaborate::refresh(Run& run, Rank rank, bool spent) {
    const Detail& detail = run.plan->details[rank];
    const Demand wanted = demand(run, rank);
    if (wanted.lacks_room || run.blocked[rank].level > 0) run.blocked[rank].set(wanted.lacks_room ? 1 : 0, run.stamp);
    if (run.transitions[rank].action.timing == Timing::claimed) return refresh_claimed(run, rank, wanted.clocks);
    if (detail.claims) set_running(run, rank, wanted.clocks, 0);
    if (detail.varying_rate) return refresh_pooled(run, rank, wanted.clocks, spent);
    run.set_clocks(rank, wanted.clocks, spent);
}

void Elaborate::refresh_pooled(Run& run, Rank rank, Tokens wanted, bool spent) {
    const Detail& detail = run.plan->details[rank];
    const auto clocks = static_cast<double>(wanted);
    const double pace = wanted > 0 ? speed(run, detail) : 0;
    const double total = pace > 0 ? clocks * pace * rate(run, detail) : 0;
    Run::count_clocks(run.transitions[rank], wanted, run.stamp);
    if (!detail.transition->speed.is_constant()) run.frozen[rank].set(pace > 0 ? 0 : clocks, run.stamp);
    if (std::exchange(total_rates_[rank], total) == total && !spent) return;
    if (total == 0) return run.events.set(rank, Run::Events::never);
    const double mean = run.plan->timebase.per_unit() / total;
    if (mean < least_mean_in_ticks && mean > 0) {
        run.fail(detail.transition->position,
                 "the rate of " + quote(detail.transition->name) + " has grown too high for the net's tick of time",
                 "Bound the rate with min(...), or make the transition immediate in such markings");
    }
    run.events.set(rank, run.key_after(rounded<Ticks>(mean * unit_exponential(run.streams[rank].delay)), rank));
}

void Elaborate::refresh_claimed(Run& run, Rank rank, Tokens wanted) {
    const Detail& detail = run.plan->details[rank];
    ClockBank& bank = bank_of(run, rank);
    const Ticks now = run.origin + run.now;
    if (detail.scheduled && now == breakpoint_seen_ && wanted < bank.running()) {
        wanted = std::max(wanted, spare_at_breakpoint(run, rank));
    }
    const Ticks virtual_now = bank.virtual_time(now);
    set_running(run, rank, wanted, virtual_now);
    Run::count_clocks(run.transitions[rank], wanted, run.stamp);
    if (detail.varying_rate || !detail.transition->speed.is(1)) {
        double pace = wanted > 0 ? speed(run, detail) : 0;
        run.frozen[rank].set(pace > 0 ? 0 : static_cast<double>(wanted), run.stamp);
        // Such clocks were drawn with the finest scale as their mean; their rate acts as a speed.
        if (detail.varying_rate && pace > 0) pace *= rate(run, detail) * run.plan->timebase.finest_scale();
        if (pace != bank.speed()) bank.anchor(now, virtual_now, pace);
    }
    Ticks due = bank.real_due() - run.origin;
    if (run.plan->step == 0) due = std::max(due, run.now);
    const Ticks key = due >= forever ? Run::Events::never : run.events.key(due, rank);
    if (key != run.events.leaf(rank)) run.events.set(rank, key);
}

/// How many clocks run out at the breakpoint itself, and would have been left alone but for it.
Tokens Elaborate::spare_at_breakpoint(Run& run, Rank rank) {
    ClockBank& bank = bank_of(run, rank);
    const Tokens due = bank.shelter(bank.virtual_time(breakpoint_seen_) - (breakpoint_seen_ - breakpoint_));
    if (due == 0) return 0;
    std::swap(run.schedule_values, earlier_values_);
    const Tokens wanted_before = demand(run, rank).clocks;
    std::swap(run.schedule_values, earlier_values_);
    return std::min(due, wanted_before);
}

void Elaborate::set_running(Run& run, Rank rank, Tokens wanted, Ticks virtual_now) {
    ClockBank& bank = bank_of(run, rank);
    if (bank.robbed.size() > 1) std::ranges::sort(bank.robbed, {}, [&](ClockId id) { return bank[id].serial; });
    for (std::size_t i = bank.robbed.size(); i-- > 0 && bank.running() > wanted;) {
        const ClockId id = bank.robbed[i];
        if (bank[id].robbed && bank[id].running) stop(run, rank, id, virtual_now);
    }
    while (bank.running() > wanted) stop(run, rank, bank.newest_running(), virtual_now);
    for (const ClockId id : bank.robbed) {
        if (bank[id].robbed && bank[id].running) claim(run, rank, id);
    }
    bank.robbed.clear();
    if (wanted > Plan::most_tracked) run.check_tracked(run.plan->details[rank].transition->links.front().place, wanted);
    while (bank.running() < wanted) start(run, rank, virtual_now);
}

void Elaborate::stop(Run& run, Rank rank, ClockId id, Ticks virtual_now) {
    ClockBank& bank = bank_of(run, rank);
    const Memory memory = run.plan->details[rank].transition->memory;
    bank.detach(id);
    if (memory == Memory::resample) return discard(run, rank, id);
    bank[id].due = memory == Memory::repeat ? bank[id].delay : std::max<Ticks>(0, bank[id].due - virtual_now);
    bank.keep(id);
}

void Elaborate::start(Run& run, Rank rank, Ticks virtual_now) {
    ClockBank& bank = bank_of(run, rank);
    if (const ClockId kept = bank.oldest_kept(); kept != none) {
        bank.detach(kept);
        if (bank[kept].robbed) claim(run, rank, kept);
        return bank.run(kept, virtual_now + bank[kept].due);
    }
    const ClockId id = bank.create();
    claim(run, rank, id);
    bank[id].delay = run.transitions[rank].action.timing == Timing::pooled ? 0 : draw(run, rank, id);
    bank.run(id, virtual_now + bank[id].delay);
}

Ticks Elaborate::draw(Run& run, Rank rank, ClockId id) {
    const Detail& detail = run.plan->details[rank];
    const Timebase& timebase = run.plan->timebase;
    Random& random = run.streams[rank].delay;
    if (detail.constant_delay) return run.draw(rank);
    if (detail.varying_rate)
        return rounded<Ticks>(unit_exponential(random) * timebase.finest_scale() * timebase.per_unit());
    evaluate_delay(detail, {run, traits(run, rank, id)});
    if (delay_.law == Law::fixed) return timebase.ticks(delay_.values[0]);
    sampler_.assign(delay_);
    return rounded<Ticks>(sampler_.draw(random) * timebase.per_unit());
}

/// Claims what the clock still lacks, as far as there are tokens that its siblings have left.
void Elaborate::claim(Run& run, Rank rank, ClockId id) {
    const Detail& detail = run.plan->details[rank];
    Clock& clock = bank_of(run, rank)[id];
    for (std::uint32_t i = 0; i < detail.links.size(); ++i) {
        const std::uint32_t list = detail.links[i].claims;
        if (list == Lineup::everyone) continue;
        const net::Link& link = detail.transition->links[i];
        Lineup& lineup = lineup_of(run, link.place);
        Tokens lacking = count(link.take, {run});
        if (clock.robbed) lacking -= std::ranges::count(clock.claims, i, &Claim::link);
        for (; lacking > 0 && lineup.first(list) != none; --lacking) {
            clock.claims.push_back({i, lineup.first(list)});
            lineup.claim(list, clock.claims.back().slot, id);
        }
    }
    clock.robbed = false;
}

/// Of a clock that is detached.
void Elaborate::discard(Run& run, Rank rank, ClockId id) {
    const Detail& detail = run.plan->details[rank];
    ClockBank& bank = bank_of(run, rank);
    const std::vector<Claim>& claims = bank[id].claims;
    for (std::size_t i = claims.size(); i-- > 0;) {
        Lineup& lineup = lineup_of(run, detail.transition->links[claims[i].link].place);
        const std::uint32_t list = detail.links[claims[i].link].claims;
        if (lineup.claimant(list, claims[i].slot) == id) lineup.release(list, claims[i].slot);
    }
    bank.destroy(id);
}

/// The token is about to be removed.
void Elaborate::rob(Run& run, Rank rank, ClockId id, PlaceId place, Slot slot) {
    const net::Transition& transition = *run.plan->details[rank].transition;
    ClockBank& bank = bank_of(run, rank);
    std::erase_if(bank[id].claims, [&](const Claim& claim) {
        return claim.slot == slot && transition.links[claim.link].place == place;
    });
    if (transition.clock == ClockRule::token) {
        bank.detach(id);
        discard(run, rank, id);
    } else if (!std::exchange(bank[id].robbed, true)) {
        bank.robbed.push_back(id);
    }
}

}  // namespace pnsim::simulation
