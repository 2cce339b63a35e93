// The part of GeneralRules that counts customers with records: by class, by the conditions that transitions and
// measures name, and one by one for the log.
#include <algorithm>
#include <cmath>

#include "simulation/engine/general_rules.hpp"

namespace pnsim::simulation {

/// What a formula may ask about one member of a token in a place.
GeneralRules::Variables GeneralRules::variables_of(const Run& run, const Token& token, RecordId record, PlaceId place) {
    const double per_unit = run.tables->timebase.per_unit();
    // The index of `waited` in a measure is that of the dummy place after the net's own.
    waited_.back() = place == none ? 0 : (run.stamp - token.since) / per_unit;
    return {run,
            {.waited = waited_.data(),
             .age = (run.stamp - records_[record].born) / per_unit,
             .size = records_.size_of_batch(token.record),
             .values = records_.values(record)}};
}

double GeneralRules::number_from(const net::Formula& formula, const Variables& variables) {
    const double value = formula.evaluate(variables);
    if (std::isnan(value)) [[unlikely]]
        formula.throw_not_a_number(variables.run.circumstances());
    return value;
}

/// Counts the chosen tokens out of their places, while their attributes are still those from before the firing.
void GeneralRules::count_leaving(Run& run, TransitionSlot slot) {
    if (!customers_->transitions[slot].probes.empty()) probe_firing(run, slot);
    for (const EffectInfo& effect : run.tables->transition_info[slot].effects) {
        const Transfer& transfer = transfers_[effect.index];
        for (Tokens n = 0; effect.flow != none && n < transfer.removed; ++n) {
            const Token& token = chosen(run, effect, transfer, n);
            count_out_of_place(run, effect.place, token);
            if (n < transfer.delivered) continue;  // It is put straight back, and so waits on.
            count_wait(run, effect, token);
        }
    }
}

/// Records the wait of a token that leaves its place, under its class and for the measures that choose it.
void GeneralRules::count_wait(Run& run, const EffectInfo& effect, const Token& token) {
    const double wait = run.stamp - token.since;
    if (const SeriesId waits = customers_->places[effect.place].waits; waits != no_series)
        run.record(waits + records_[token.record].counted_class, wait, token.born);
    if (!customers_->probes[effect.wait].empty())
        probe_duration(run, effect.wait, wait, variables_of(run, token, token.record, effect.place), token.born);
}

void GeneralRules::probe_firing(Run& run, TransitionSlot slot) {
    const auto probe = [&](const Variables& variables) {
        for (const auto& [statistic, tally] : customers_->transitions[slot].probes) {
            if (statistic->where && number_from(*statistic->where, variables) == 0) continue;
            ++run.tallies[tally].sum;
            if (statistic->kind == net::Statistic::Kind::average)
                run.tallies[tally + 1].sum += number_from(statistic->state, variables);
        }
    };
    const TransitionInfo& info = run.tables->transition_info[slot];
    // A customer who is taken in several tokens counts once, with the values of the first input.
    batch_.clear();
    const auto probe_effect = [&](const EffectInfo& effect) {
        for (Tokens n = 0; effect.flow != none && n < transfers_[effect.index].pre; ++n) {
            const Token& token = chosen(run, effect, transfers_[effect.index], n);
            Variables variables = variables_of(run, token, token.record, effect.place);
            for (RecordId id = token.record; id != none; id = records_[id].next) {
                if (run.tables->batches[effect.flow]) {
                    const CustomerId customer = records_[id].customer;
                    if (customer >= record_of_.size()) record_of_.resize(customer + 1, none);
                    if (std::exchange(record_of_[customer], id) != none) continue;
                    batch_.push_back(customer);
                }
                variables.attributes.values = records_.values(id);
                variables.attributes.age = (run.stamp - records_[id].born) / run.tables->timebase.per_unit();
                probe(variables);
            }
        }
    };
    if (info.subject != none) probe_effect(info.effects[info.subject]);
    for (const EffectInfo& effect : info.effects) {
        if (effect.index != info.subject) probe_effect(effect);
    }
    for (const CustomerId customer : batch_) record_of_[customer] = none;
}

void GeneralRules::probe_duration(Run& run, SeriesId series, double duration, const Variables& variables, double born) {
    for (const DurationProbe& probe : customers_->probes[series]) {
        if (number_from(*probe.condition, variables) != 0) run.record(probe.series, duration, born);
    }
}

void GeneralRules::count_selected(const std::vector<PlaceId>& counters, Tokens change) {
    for (const PlaceId counter : counters) {
        Tokens& pending = pending_changes_[counter];
        if (pending == 0) changed_counters_.push_back(counter);
        pending = (pending | 1) + 2 * change;
    }
}

/// Returns the selection of the token, which is that of its first member. It counts under that member's class too.
std::uint32_t GeneralRules::count_into_place(Run& run, PlaceId place, const Token& token) {
    const PlaceOfCustomers& own = customers_->places[place];
    const double size = own.reads_size ? records_.size_of_batch(token.record) : 1;
    for (RecordId id = token.record; id != none; id = records_[id].next) {
        CustomerRecord& record = records_[id];
        const double* values = records_.values(id);
        record.selection = selections_[place].find(own, values, [&](const Filter& filter) {
            // The other members of a batch need not be fit for a condition that only the first is asked.
            if (filter.of_tokens && id != token.record)
                return filter.condition->evaluate(Variables{run, {.size = size, .values = values}}) != 0;
            return number_from(*filter.condition, {run, {.size = size, .values = values}}) != 0;
        });
        record.flow = own.flow;
        if (customers_->has_classes) record.counted_class = records_.class_of(id);
        count_selected(selections_[place][record.selection].customer_counters, +1);
    }
    const CustomerRecord& first = records_[token.record];
    count_selected(selections_[place][first.selection].token_counters, +1);
    if (own.tally != none) run.tallies[own.tally + first.counted_class].change_level(+1, run.stamp);
    return first.selection;
}

void GeneralRules::count_out_of_place(Run& run, PlaceId place, const Token& token) {
    const PlaceOfCustomers& own = customers_->places[place];
    const CustomerRecord& first = records_[token.record];
    if (own.tally != none) run.tallies[own.tally + first.counted_class].change_level(-1, run.stamp);
    if (customers_->logs) log(run, CustomerEvent::Kind::leaves_place, place, nullptr, token.record);
    if (own.filters.empty()) return;
    count_selected(selections_[place][first.selection].token_counters, -1);
    for (RecordId id = token.record; id != none; id = records_[id].next)
        count_selected(selections_[place][records_[id].selection].customer_counters, -1);
}

/// Counts the passages that the tracker has noted for the members of a token. If the token has no record, then
/// `record_of_` must give that of each customer.
void GeneralRules::count_passages(Run& run, const TransitionInfo* by, const Token& token, PlaceId place) {
    using Kind = CustomerEvent::Kind;
    std::vector<CustomerTracker::Passage>& passages = customer_tracker_.passages;
    const bool is_batch = !passages.empty() && token.record != none && records_[token.record].next != none;
    for (RecordId id = token.record; is_batch && id != none; id = records_[id].next) {
        if (records_[id].customer >= record_of_.size()) record_of_.resize(records_[id].customer + 1, none);
        record_of_[records_[id].customer] = id;
    }
    for (const CustomerTracker::Passage& passage : passages) {
        const RecordId id = is_batch || token.record == none ? record_of_[passage.customer] : token.record;
        if (customers_->logs) log(run, passage.kind, passage.flow, by, id);
        const double sojourn = run.stamp - passage.born;
        if (passage.kind == Kind::leaves_flow && !customers_->probes[passage.exit].empty())
            probe_duration(run, passage.exit, sojourn, variables_of(run, token, id, place), passage.born);
        if (customers_->classes == 0) continue;
        const FlowOfCustomers& flow = customers_->flows[passage.flow];
        const std::uint32_t of_class = records_.class_of(id);
        run.tallies[flow.population + of_class].change_level(passage.kind == Kind::enters_flow ? +1 : -1, run.stamp);
        if (passage.kind == Kind::leaves_flow) run.record(flow.sojourns + of_class, sojourn, passage.born);
        if (passage.kind == Kind::is_lost) ++run.tallies[flow.lost + of_class].sum;
        if (passage.kind == Kind::enters_flow && by != nullptr) ++run.tallies[flow.offered + of_class].sum;
    }
    passages.clear();
    for (RecordId id = token.record; is_batch && id != none; id = records_[id].next)
        record_of_[records_[id].customer] = none;
}

/// Counts the members of a batch under their new classes in each flow that they stay in, on their way into `flow`.
void GeneralRules::count_change_of_class(Run& run, RecordId first, FlowId flow) {
    if (customers_->classes == 0) return;
    const std::vector<net::Flow>& flows = run.tables->net->flows;
    for (RecordId id = first; id != none; id = records_[id].next) {
        const CustomerRecord& record = records_[id];
        for (FlowId after = flow; after != none; after = flows[after].parent) {
            FlowId before = record.flow;
            while (before != none && before != after) before = flows[before].parent;
            if (before == none) continue;
            const std::uint32_t population = customers_->flows[after].population;
            run.tallies[population + record.counted_class].change_level(-1, run.stamp);
            run.tallies[population + records_.class_of(id)].change_level(+1, run.stamp);
        }
    }
}

/// Counts a clock that has begun to run under the class of its customer.
void GeneralRules::count_clock(Run& run, const TransitionInfo& info, ClockId id, bool is_new) {
    Clock& clock = banks_[info.bank][id];
    const TokenHandle handle = subject_of(info, clock);
    if (handle == none) return;
    const EffectInfo& effect = info.effects[info.subject];
    const Token& token = token_queues_[effect.token_queue][handle];
    const std::uint32_t of_class = customers_->classes > 0 ? records_[token.record].counted_class : none;
    if (is_new) run.record_start_of_service(effect.place, token, of_class);
    if (of_class != none) {
        clock.tally = of_customers(run, info).clocks + of_class;
        run.tallies[clock.tally].change_level(+1, run.stamp);
    }
    if (!customers_->logs) return;
    if (info.picks_as_without_log) lines_[info.bank].push_back(id);
    clock.customer = records_[token.record].serial;
    run.log.push_back(
        {CustomerEvent::Kind::clock_starts, none, info.transition->origin, clock.customer, run.origin + run.now});
}

void GeneralRules::uncount_clock(Run& run, const TransitionInfo& info, Clock& clock) {
    if (clock.tally != none) run.tallies[std::exchange(clock.tally, none)].change_level(-1, run.stamp);
    if (clock.customer == 0) return;
    run.log.push_back({CustomerEvent::Kind::clock_stops, none, info.transition->origin,
                       std::exchange(clock.customer, 0), run.origin + run.now});
}

/// A passage is that of one customer, but all members of a batch enter and leave a place together.
void GeneralRules::log(Run& run, CustomerEvent::Kind kind, std::uint32_t index, const TransitionInfo* by,
                       RecordId record) {
    const std::size_t count = run.tables->net->attributes.size();
    for (RecordId id = record; id != none; id = kind < CustomerEvent::Kind::enters_place ? none : records_[id].next) {
        const double* values = records_.values(id);
        run.log.push_back({kind, index, by == nullptr ? none : by->transition->origin, records_[id].serial,
                           run.origin + run.now, std::vector(values, values + count)});
    }
}

}  // namespace pnsim::simulation
