// Gives a copy of a run a future of its own, by drawing its running clocks anew.
#include <algorithm>

#include "simulation/engine/customer_tables.hpp"
#include "simulation/engine/general_rules.hpp"
#include "simulation/random/remaining_delay.hpp"

namespace pnsim::simulation {
namespace {

/// Each running clock gets a delay that is drawn on the condition that it exceeds the clock's age.
void redraw_clocks(ClockBank& bank, const Sampler& sampler, double per_unit, Ticks virtual_now, Random& random) {
    // Each clock goes from the front of the list to its end, so they finish in the order that they had.
    for (Tokens turn = bank.running(); turn > 0; --turn) {
        const ClockId id = bank.oldest_running();
        Clock& clock = bank[id];
        Ticks due = clock.due;
        if (due > virtual_now && clock.delay < farthest) {
            const Ticks age = clock.delay - (due - virtual_now);
            // Half a tick keeps out a draw that equals the age but for rounding.
            if (const auto delay = draw_beyond(sampler, (to_double(age) + 0.5) / per_unit, random)) {
                clock.delay = std::max(age + 1, rounded<Ticks>(*delay * per_unit));
                due = virtual_now + clock.delay - age;
            }
        }
        bank.detach(id);
        bank.run(id, due);
    }
}

}  // namespace

void GeneralRules::reseed(Run& run, RunSeed seed) {
    const EngineTables& tables = *run.tables;
    for (std::size_t i = 0; i < assignment_streams_.size(); ++i)
        assignment_streams_[i] = Random(seed, customers_->streams[i], Purpose::assignment);
    for (TransitionSlot slot = tables.first_timed; slot < tables.transitions; ++slot) {
        const TransitionInfo& info = tables.transition_info[slot];
        const Timing timing = run.transitions[slot].hot.timing;
        if (run.transitions[slot].clocks == 0) continue;
        if (timing == Timing::aggregated && info.varying_rate) {
            refresh_aggregated(run, slot, run.transitions[slot].clocks, true);
        } else if (timing == Timing::general && info.is_redrawn) {
            ClockBank& bank = bank_of(run, slot);
            redraw_clocks(bank, info.sampler, tables.timebase.per_unit(), bank.virtual_time(run.origin + run.now),
                          run.streams[slot].delay);
            const Ticks due = std::max(bank.real_due() - run.origin, run.now);
            run.events.set(slot, due >= forever ? Run::Events::never : run.events.key(due, slot));
        }
    }
}

}  // namespace pnsim::simulation
