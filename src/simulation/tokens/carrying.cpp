// The part of GeneralRules that passes the records of customers from token to token, and assigns to their attributes.
//
// A token that moves within one flow hands its records on. On any other route the new tokens get copies, so that a
// customer who leaves a flow is counted by its values from before the assignments.
#include <algorithm>
#include <cmath>

#include "simulation/engine/general_rules.hpp"
#include "support/words.hpp"

namespace pnsim::simulation {
namespace {

[[noreturn, gnu::cold, gnu::noinline]] void throw_no_class(const SimulationState& run_state,
                                                           const net::Formula& formula, double value) {
    const std::vector<std::string>& classes = run_state.tables->net->classes;
    run_state.fail(formula, "the value is " + number_text(value) + ", which is no class",
                   "The classes are numbered from 1 to " + std::to_string(classes.size()) + ": " + listed(classes));
}

[[noreturn, gnu::cold, gnu::noinline]] void throw_no_customer(const SimulationState& run_state,
                                                              const net::Transition& transition) {
    run_state.fail(transition.position, quote(transition.name) + " puts a token for no customer",
                   "Give it a guard, so that it takes at least one");
}

}  // namespace

void GeneralRules::create_customers(Run& run, PlaceId place, Tokens count, bool are_initial) {
    const std::vector<Tokens>& by_class = run.tables->net->places[place].initial_by_class;
    const bool has_classes = are_initial && !by_class.empty();
    for (std::size_t c = 0; c < (has_classes ? by_class.size() : 1); ++c) {
        for (Tokens n = 0; n < (has_classes ? by_class[c] : count); ++n) {
            Token token = customer_tracker_.arrive(run, run.tables->net->flow_of(place), nullptr);
            token.record = records_.create(token.tag, run.stamp);
            if (has_classes) records_.values(token.record)[0] = static_cast<double>(c + 1);
            count_passages(run, nullptr, token, place);
            admit_customers(run, place, token);
        }
    }
}

/// Makes the record of a customer whom the transition has just created.
void GeneralRules::give_record(Run& run, const TransitionInfo& info, Token& token) {
    token.record = records_.create(token.tag, run.stamp);
    assign(run, info, token.record);
    count_passages(run, &info, token, none);
}

/// Makes the transition's assignments to each member of a batch.
void GeneralRules::assign(Run& run, const TransitionInfo& info, RecordId first) {
    const TransitionOfCustomers& own = of_customers(run, info);
    if (own.assignments.empty()) return;
    Variables variables{run, taken_};
    for (RecordId id = first; id != none; id = records_[id].next) {
        double* values = records_.values(id);
        variables.attributes.values = values;
        if (info.asks_about_stay)
            variables.attributes.age = (run.stamp - records_[id].born) / run.tables->timebase.per_unit();
        for (const AssignmentInfo& assignment : own.assignments) {
            const double value = assignment.draws
                                     ? assignment.sampler.draw(variables, assignment_streams_[assignment.stream])
                                     : assignment.formula->evaluate(variables);
            if (std::isnan(value)) [[unlikely]]
                assignment.formula->throw_not_a_number(run.circumstances());
            if (own.assigns_class && assignment.attribute == 0) {
                const auto classes = static_cast<double>(run.tables->net->classes.size());
                if (!(value >= 1 && value <= classes) || value != static_cast<std::int32_t>(value)) [[unlikely]]
                    throw_no_class(run, *assignment.formula, value);
            }
            if (run.controls.is_on()) run.controls.note_assignment(assignment.stream, value);
            values[assignment.attribute] = value;
        }
    }
}

/// A token that is taken and put straight back follows no route, but is assigned to all the same.
void GeneralRules::assign_to_those_put_back(Run& run, const TransitionInfo& info) {
    for (const EffectInfo& effect : info.effects) {
        const Transfer& transfer = transfers_[effect.index];
        if (effect.flow == none || transfer.routed || !effect.effect->only_reads()) continue;
        for (Tokens n = 0; n < transfer.pre; ++n) {
            const RecordId first = chosen(run, effect, transfer, n).record;
            assign(run, info, first);
            if (of_customers(run, info).assigns_class) count_change_of_class(run, first, effect.flow);
        }
    }
}

/// Gives records to the tokens that `follow_batches` has made, and counts the passages that it noted.
void GeneralRules::regroup_records(Run& run, const TransitionInfo& info, const net::Route& route) {
    using Kind = net::Route::Kind;
    // Of the copies that a fork made of one customer, the first that is taken counts.
    RecordId all = none;
    RecordId last = none;
    const auto gather = [&](RecordId first) {
        for (RecordId id = first; id != none; id = records_[id].next) {
            const CustomerId customer = records_[id].customer;
            if (customer >= record_of_.size()) record_of_.resize(customer + 1, none);
            if (record_of_[customer] != none) continue;
            records_.append_copy(id, all, last);
            record_of_[customer] = last;
        }
    };
    for (const std::uint32_t i : route.from) {
        for (Tokens n = 0; n < transfers_[i].pre; ++n) gather(chosen(run, info.effects[i], transfers_[i], n).record);
    }
    if (route.from.empty() && !batch_.empty()) {
        released_.push_back(records_.create(batch_.front(), run.stamp));
        gather(released_.back());
    }
    assign(run, info, all);
    released_.push_back(all);

    std::size_t member = 0;
    for (const std::uint32_t i : route.to) {
        for (Tokens n = 0; n < transfers_[i].post; ++n) {
            RecordId first = none;
            if (route.kind == Kind::split) {
                RecordId end = none;
                records_.append_copy(record_of_[batch_[member++]], first, end);
            } else {
                first = records_.copy_batch(all);
            }
            if (first == none) throw_no_customer(run, *info.transition);
            new_token(transfers_[i], n).record = first;
            if (of_customers(run, info).assigns_class) count_change_of_class(run, first, info.effects[i].flow);
        }
    }
    count_passages(run, &info, {.record = none}, none);
    for (RecordId id = all; id != none; id = records_[id].next) record_of_[records_[id].customer] = none;
}

/// Does the same for a route that keeps tokens apart, so that each copy of a customer keeps its own values.
void GeneralRules::pass_records_apart(Run& run, const TransitionInfo& info, const net::Route& route) {
    const EffectInfo& from = info.effects[route.from[0]];
    const EffectInfo& to = info.effects[route.to[0]];
    Tokens opened = 0;
    RecordId next = none;
    for (Tokens n = 0; n < transfers_[to.index].post; ++n) {
        Token& token = new_token(transfers_[to.index], n);
        token.record = none;
        RecordId last = none;
        for (std::size_t left = customer_tracker_.batch(token).size(); left > 0; --left) {
            if (next == none) next = chosen(run, from, transfers_[from.index], opened++).record;
            records_.append_copy(next, token.record, last);
            next = records_[next].next;
            // A customer enters a flow with the values that it will be assigned.
            const CustomerId customer = records_[last].customer;
            if (customer >= record_of_.size()) record_of_.resize(customer + 1, none);
            record_of_[customer] = last;
        }
        if (token.record == none) throw_no_customer(run, *info.transition);
        assign(run, info, token.record);
        if (of_customers(run, info).assigns_class) count_change_of_class(run, token.record, to.flow);
    }
    count_passages(run, &info, {.record = none}, none);
    for (const CustomerId customer : batch_) record_of_[customer] = none;
}

/// Stores a token in the lists of those who see it. Its key is worked out in the marking after the firing.
void GeneralRules::admit_customers(Run& run, PlaceId place, const Token& token) {
    const PlaceOfCustomers& own = customers_->places[place];
    const PlaceInfo& info = run.tables->places[place];
    const std::uint32_t selection = count_into_place(run, place, token);
    double key = -net::infinity;
    if (own.key != nullptr) {
        key = number_from(*own.key, own.key->asks_about_stay()
                                        ? variables_of(run, token, token.record, place)
                                        : Variables{run, {.values = records_.values(token.record)}});
    }
    const TokenHandle handle =
        token_queues_[info.token_queue].add(token, key, selection, selections_[place][selection].lists);
    if (!info.joins.empty()) customer_tracker_.register_at_joins(*run.tables, token, place, handle);
    if (customers_->logs) log(run, CustomerEvent::Kind::enters_place, place, nullptr, token.record);
}

/// A token that was put straight back keeps its key and its position, but its attributes may now hide or show it.
void GeneralRules::readmit(Run& run, const EffectInfo& effect, TokenHandle handle) {
    TokenQueue& queue = token_queues_[effect.token_queue];
    const std::uint32_t after = count_into_place(run, effect.place, queue[handle]);
    const std::uint32_t before = std::exchange(queue.selection(handle), after);
    if (customers_->logs) log(run, CustomerEvent::Kind::enters_place, effect.place, nullptr, queue[handle].record);
    if (before == after) return;
    const std::vector<std::uint32_t>& old_lists = selections_[effect.place][before].lists;
    const std::vector<std::uint32_t>& new_lists = selections_[effect.place][after].lists;
    for (const std::uint32_t list : old_lists) {
        if (std::ranges::binary_search(new_lists, list)) continue;
        queue.leave_list(list, handle, [&](std::uint32_t, ClockId claimant) {
            const TransitionInfo& owner =
                run.tables->transition_info[run.tables->places[effect.place].claimants[list - 1]];
            // The clock that fires has ended already.
            const bool has_ended = &owner == firing_ && claimant == firing_clock_;
            if (!has_ended) lose_claim(run, owner, claimant, effect.place, handle);
        });
    }
    for (const std::uint32_t list : new_lists) {
        if (!std::ranges::binary_search(old_lists, list)) queue.release(list, handle);
    }
}

/// Ends a firing: the counts of customers change, and those who watch them are told once each.
void GeneralRules::finish_carrying(Run& run) {
    for (const PlaceId counter : changed_counters_) {
        // The lowest bit only says that the counter is listed.
        const Tokens delta = std::exchange(pending_changes_[counter], 0) >> 1;
        run.change<true>({&run.places[counter], delta, 0}, run.stamp);
    }
    changed_counters_.clear();
    for (const RecordId first : released_) records_.release_batch(first);
    released_.clear();
}

}  // namespace pnsim::simulation
