// Starts, stops and keeps the clocks of elaborate transitions, and the claims that they have on tokens.
#include <algorithm>
#include <utility>

#include "simulation/elaborate.hpp"

namespace pnsim::simulation {
namespace {

/// Below this many ticks in a mean delay, rounding would begin to show in the figures.
constexpr double least_mean_in_ticks = 256;

}  // namespace

Elaborate::Elaborate(const Plan& plan)
    : total_rates_(plan.transitions), infinite_delay_arguments_(plan.transitions), roll_(plan), waited_(plan.source) {
    for (PlaceId p = 0; p < plan.source; ++p) {
        if (plan.places[p].storage != Storage::lineup) continue;
        lineups_.emplace_back(plan.net->places[p].order, plan.places[p].claimants.size());
    }
    for (Rank rank = 0; rank < plan.transitions; ++rank) {
        const Detail& detail = plan.details[rank];
        if (detail.has_bank) banks_.emplace_back(plan.actions[rank].timing == Timing::pooled);
        transfers_.resize(std::max(transfers_.size(), detail.links.size()));
    }
    find_interruptible(plan);
}

void Elaborate::reset(Run& run, RunSeed seed) {
    const Plan& plan = *run.plan;
    for (ClockBank& bank : banks_) bank.reset();
    std::ranges::fill(total_rates_, 0);
    for (std::vector<double>& arguments : infinite_delay_arguments_) arguments.clear();
    saved_values_.clear();
    roll_.reset();
    calendar_.reset(plan, run.schedule_values);
    breakpoint_ = breakpoint_seen_ = -1;
    for (PlaceId p = 0; p < plan.source; ++p) {
        const net::Place& place = plan.net->places[p];
        if (const std::uint32_t lineup = plan.places[p].lineup; lineup != none) {
            lineups_[lineup].reset(Random(seed, stream_name(place.name, 0), Purpose::order));
        }
        bring(run, p, place.initial);
    }
}

void Elaborate::rebase(double stamp) {
    for (Lineup& lineup : lineups_) lineup.rebase(stamp);
    for (ClockBank& bank : banks_) bank.rebase(stamp);
    roll_.rebase(stamp);
}

void Elaborate::refresh(Run& run, Rank rank, bool spent) {
    const Detail& detail = run.plan->details[rank];
    const Timing timing = run.transitions[rank].action.timing;
    const Demand wanted = demand(run, rank);
    run.blocked[rank].change(wanted.lacks_room ? 1 : 0, run.stamp);
    if (timing == Timing::immediate) return run.ready.set(rank, wanted.clocks > 0);
    if (timing == Timing::single) return refresh_single(run, rank, wanted.clocks, spent);
    if (timing == Timing::banked) return refresh_banked(run, rank, wanted.clocks, spent);
    if (detail.claims) set_running(run, rank, wanted.clocks, 0);
    if (detail.varying_rate) return refresh_pooled(run, rank, wanted.clocks, spent);
    run.set_clocks(rank, wanted.clocks, spent);
}

void Elaborate::refresh_single(Run& run, Rank rank, Tokens wanted, bool spent) {
    if (!spent && wanted == run.transitions[rank].clocks) {
        const bool is_infinite = wanted > 0 && run.events.leaf(rank) == Run::Events::never;
        if (!is_infinite || !infinite_delay_has_changed(run, rank)) return;
    }
    Run::count_clocks(run.transitions[rank], wanted, run.stamp);
    run.events.set(rank, wanted > 0 ? run.key_after(draw(run, rank, none), rank) : Run::Events::never);
}

void Elaborate::refresh_pooled(Run& run, Rank rank, Tokens wanted, bool spent) {
    const Detail& detail = run.plan->details[rank];
    const auto clocks = static_cast<double>(wanted);
    const double pace = wanted > 0 ? speed(run, detail) : 0;
    const double total = pace > 0 ? clocks * pace * rate(run, detail) : 0;
    Run::count_clocks(run.transitions[rank], wanted, run.stamp);
    run.frozen[rank].change(pace > 0 ? 0 : clocks, run.stamp);
    if (std::exchange(total_rates_[rank], total) == total && !spent) return;
    if (total == 0) return run.events.set(rank, Run::Events::never);
    const double mean = run.plan->timebase.per_unit() / total;
    if (mean < least_mean_in_ticks && mean > 0) run.refuse_rate(*detail.transition);
    run.events.set(rank, run.key_after(rounded<Ticks>(mean * unit_exponential(run.streams[rank].delay)), rank));
}

void Elaborate::refresh_banked(Run& run, Rank rank, Tokens wanted, bool spent) {
    const Detail& detail = run.plan->details[rank];
    ClockBank& bank = bank_of(run, rank);
    const bool same_clocks = wanted == bank.running() && wanted == run.transitions[rank].clocks && bank.robbed.empty();
    const bool redraws = !detail.constant_delay && wanted > 0 && infinite_delay_has_changed(run, rank);
    if (same_clocks && !spent && !detail.paced && !redraws) return;
    const Ticks now = run.origin + run.now;
    if (detail.scheduled && now == breakpoint_seen_ && wanted < bank.running()) {
        wanted = std::max(wanted, spare_at_breakpoint(run, rank));
    }
    const Ticks virtual_now = bank.virtual_time(now);
    if (redraws) redraw_infinite_delays(run, rank, wanted, virtual_now);
    set_running(run, rank, wanted, virtual_now);
    Run::count_clocks(run.transitions[rank], wanted, run.stamp);
    if (detail.paced) {
        double pace = wanted > 0 ? speed(run, detail) : 0;
        run.frozen[rank].change(pace > 0 ? 0 : static_cast<double>(wanted), run.stamp);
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
    const Detail& detail = run.plan->details[rank];
    ClockBank& bank = banks_[detail.bank];
    if (!bank.robbed.empty()) settle_robbed(run, detail, wanted, virtual_now);
    while (bank.running() > wanted) stop(detail, bank.newest_running(), virtual_now);
    if (wanted > Plan::most_tracked) run.check_tracked(detail.links.front().place, wanted);
    while (bank.running() < wanted) start(run, rank, virtual_now);
}

/// Robbed clocks are the first to stop. If one of them goes on, no other has to stop, so it can claim again at once.
void Elaborate::settle_robbed(Run& run, const Detail& detail, Tokens wanted, Ticks virtual_now) {
    ClockBank& bank = banks_[detail.bank];
    std::ranges::sort(bank.robbed, {}, [&](ClockId id) { return bank[id].serial; });
    for (std::size_t i = bank.robbed.size(); i-- > 0 && bank.running() > wanted;) {
        const ClockId id = bank.robbed[i];
        if (bank[id].robbed && bank[id].running) stop(detail, id, virtual_now);
    }
    for (const ClockId id : bank.robbed) {
        if (bank[id].robbed && bank[id].running) claim(run, detail, id);
    }
    bank.robbed.clear();
}

void Elaborate::stop(const Detail& detail, ClockId id, Ticks virtual_now) {
    ClockBank& bank = banks_[detail.bank];
    const Memory memory = detail.transition->memory;
    bank.detach(id);
    // An infinite delay has no progress to keep, and its formula may have changed when it starts again.
    const bool is_provisional = !detail.constant_delay && bank[id].delay >= forever;
    if (memory == Memory::resample || is_provisional) return discard(detail, id);
    bank[id].due = memory == Memory::repeat ? bank[id].delay : std::max<Ticks>(0, bank[id].due - virtual_now);
    bank.keep(id);
}

void Elaborate::start(Run& run, Rank rank, Ticks virtual_now) {
    const Detail& detail = run.plan->details[rank];
    ClockBank& bank = banks_[detail.bank];
    ClockId id = bank.oldest_kept();
    const bool is_new = id == none;
    if (is_new) {
        id = bank.create();
    } else {
        bank.detach(id);
    }
    if (detail.claims && (is_new || bank[id].robbed)) claim(run, detail, id);
    Clock& clock = bank[id];
    if (detail.carries) clock.token = run.places[detail.ring].ring.pop();
    if (is_new) clock.due = clock.delay = bank.is_pooled() ? 0 : draw(run, rank, id);
    bank.run(id, virtual_now + clock.due);
}

Ticks Elaborate::draw(Run& run, Rank rank, ClockId id) {
    const Detail& detail = run.plan->details[rank];
    const Timebase& timebase = run.plan->timebase;
    if (detail.constant_delay) return run.draw(rank);
    if (detail.varying_rate)
        return rounded<Ticks>(unit_exponential(run.streams[rank].delay) * timebase.finest_scale() *
                              timebase.per_unit());
    const Ticks delay = draw_varying(run, rank, id);
    if (delay >= forever) [[unlikely]]
        remember_arguments(run, rank);
    return delay;
}

Ticks Elaborate::draw_varying(Run& run, Rank rank, ClockId id) {
    const Detail& detail = run.plan->details[rank];
    const Timebase& timebase = run.plan->timebase;
    const net::Delay& delay = detail.transition->delay;
    const Variables variables{run, detail.inspects_tokens ? traits(run, detail, id) : Traits{}};
    if (delay.law == Law::fixed) return timebase.ticks(only_argument(detail, variables));
    evaluate_delay(delay, variables);
    if (delay_.is_never()) return timebase.ticks(net::infinity);
    sampler_.assign(delay_);
    return rounded<Ticks>(sampler_.draw(run.streams[rank].delay) * timebase.per_unit());
}

/// Claims what the clock still lacks, as far as there are tokens that its siblings have left.
void Elaborate::claim(Run& run, const Detail& detail, ClockId id) {
    Clock& clock = banks_[detail.bank][id];
    for (std::uint32_t i = 0; i < detail.links.size(); ++i) {
        const LinkPlan& link = detail.links[i];
        if (link.claims == Lineup::everyone) continue;
        Lineup& lineup = lineups_[link.lineup];
        Tokens lacking = count(link.link->take, {run});
        if (clock.robbed) lacking -= std::ranges::count(clock.claims, i, &Claim::link);
        for (; lacking > 0; --lacking) {
            const Slot slot = lineup.first(link.claims);
            if (slot == none) break;
            clock.claims.push_back({i, slot});
            lineup.claim(link.claims, slot, id);
        }
    }
    clock.robbed = false;
}

/// Of a clock that is detached.
void Elaborate::discard(const Detail& detail, ClockId id) {
    ClockBank& bank = banks_[detail.bank];
    const std::vector<Claim>& claims = bank[id].claims;
    for (std::size_t i = claims.size(); i-- > 0;) {
        const LinkPlan& link = detail.links[claims[i].link];
        Lineup& lineup = lineups_[link.lineup];
        if (lineup.claimant(link.claims, claims[i].slot) == id) lineup.release(link.claims, claims[i].slot);
    }
    bank.destroy(id);
}

/// The token that it claimed is gone.
void Elaborate::rob(const Detail& owner, ClockId id, PlaceId place, Slot slot) {
    ClockBank& bank = banks_[owner.bank];
    if (owner.transition->clock == ClockRule::token) {
        bank.detach(id);
        return discard(owner, id);
    }
    std::erase_if(bank[id].claims,
                  [&](const Claim& claim) { return claim.slot == slot && owner.links[claim.link].place == place; });
    if (!std::exchange(bank[id].robbed, true)) bank.robbed.push_back(id);
}

}  // namespace pnsim::simulation
