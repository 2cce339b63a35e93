// Counts customers through flows, and matches their tokens for joins.
#include "simulation/tokens/customer_tracker.hpp"

#include <algorithm>

#include "support/words.hpp"

namespace pnsim::simulation {
namespace {

[[noreturn, gnu::cold, gnu::noinline]] void throw_undeclared_crossing(const SimulationState& run_state,
                                                                      const TransitionInfo& by, FlowId flow) {
    run_state.fail(by.transition->position,
                   quote(by.transition->name) + " makes or drops customers of " +
                       quote(run_state.tables->net->flows[flow].name) + " although it is no entrance or exit",
                   "Let it put a token for the customers that it takes");
}

/// Returns the index of the entrance or exit by which the transition crosses the border of the flow.
std::uint32_t gate(const SimulationState& run_state, const TransitionInfo& by, FlowId flow,
                   std::uint32_t Crossing::*side) {
    const auto crossing = std::ranges::find(by.crossings, flow, &Crossing::flow);
    if (crossing == by.crossings.end() || (*crossing).*side == none) throw_undeclared_crossing(run_state, by, flow);
    return (*crossing).*side;
}

}  // namespace

SeriesId CustomerTracker::count_in(SimulationState& run_state, FlowId flow, const TransitionInfo* by,
                                   CustomerId customer) {
    SimulationState::change_population(run_state.populations[flow], +1, run_state.stamp);
    if (notes_passages_) passages.push_back({CustomerEvent::Kind::enters_flow, flow, customer});
    if (by == nullptr) return no_series;
    const std::uint32_t entrance = gate(run_state, *by, flow, &Crossing::entrance);
    ++run_state.counted.offered[entrance];
    return run_state.tables->entrances[entrance].series;
}

void CustomerTracker::count_out(SimulationState& run_state, const Visit& visit, const TransitionInfo& by, Fate fate,
                                CustomerId customer) {
    SimulationState::change_population(run_state.populations[visit.flow], -1, run_state.stamp);
    if (fate == Fate::lost) {
        if (notes_passages_) passages.push_back({CustomerEvent::Kind::is_lost, visit.flow, customer});
        return run_state.record_loss(visit.flow, visit.born);
    }
    const SeriesId exit = run_state.tables->exits[gate(run_state, by, visit.flow, &Crossing::exit)].series;
    if (notes_passages_) passages.push_back({CustomerEvent::Kind::leaves_flow, visit.flow, customer, exit, visit.born});
    run_state.record(exit, run_state.stamp - visit.born, visit.born);
    run_state.record(visit.entrance, run_state.stamp - visit.born, visit.born);
}

void CustomerTracker::reset() {
    passages.clear();
    customers_.clear();
    batches_.clear();
    for (auto& matches : matches_) matches.clear();
}

void CustomerTracker::rebase(double stamp) {
    for (Customer& customer : customers_.all()) {
        for (Visit& visit : customer.visits) visit.born -= stamp;
    }
}

Token CustomerTracker::arrive(SimulationState& run_state, FlowId flow, const TransitionInfo* by) {
    if (!run_state.tables->batches[flow])
        return {run_state.stamp, run_state.stamp, count_in(run_state, flow, by, none)};
    const CustomerId customer = create();
    return make_token(run_state, {&customer, 1}, flow, by);
}

CustomerId CustomerTracker::create() {
    const CustomerId customer = customers_.acquire();
    customers_[customer].serial = serial_++;
    return customer;
}

Token CustomerTracker::make_token(SimulationState& run_state, std::span<const CustomerId> batch, FlowId flow,
                                  const TransitionInfo* by) {
    const net::CompiledNet& net = *run_state.tables->net;
    Token token{run_state.stamp, run_state.stamp, batch.size() == 1 ? batch.front() : first_batch + batches_.acquire()};
    if (batch.size() != 1) batches_[token.tag - first_batch].assign(batch.begin(), batch.end());
    for (const CustomerId customer : batch) {
        std::vector<Visit>& visits = customers_[customer].visits;
        for (FlowId around = flow; around != none; around = net.flows[around].parent) {
            const auto found = std::ranges::find(visits, around, &Visit::flow);
            Visit& visit =
                found != visits.end()
                    ? *found
                    : visits.emplace_back(Visit{around, 0, count_in(run_state, around, by, customer), run_state.stamp});
            ++visit.tokens;
            token.born = std::min(token.born, visit.born);
        }
    }
    return token;
}

void CustomerTracker::leave(SimulationState& run_state, const Token& token, FlowId flow, const TransitionInfo& by,
                            Fate fate) {
    const net::CompiledNet& net = *run_state.tables->net;
    if (!run_state.tables->batches[flow]) return count_out(run_state, {flow, 0, token.tag, token.born}, by, fate, none);
    for (const CustomerId customer : batch(token)) {
        std::vector<Visit>& visits = customers_[customer].visits;
        for (FlowId around = flow; around != none; around = net.flows[around].parent) {
            const auto visit = std::ranges::find(visits, around, &Visit::flow);
            if (--visit->tokens > 0) continue;
            count_out(run_state, *visit, by, fate, customer);
            *visit = visits.back();
            visits.pop_back();
        }
        if (visits.empty()) customers_.give_back(customer);
    }
    if (token.tag >= first_batch) batches_.give_back(token.tag - first_batch);
}

void CustomerTracker::note_parts(Token& packed, std::span<const std::uint32_t> sizes) {
    if (packed.tag < first_batch) {
        // A single customer needs no batch, but the parts do.
        const std::uint32_t index = batches_.acquire();
        batches_[index].assign(1, packed.tag);
        packed.tag = first_batch + index;
    }
    parts_.resize(batches_.all().size());
    parts_[packed.tag - first_batch].assign(sizes.begin(), sizes.end());
}

void CustomerTracker::sort_unique(std::vector<CustomerId>& customers) const {
    std::ranges::sort(customers, {}, [&](CustomerId customer) { return customers_[customer].serial; });
    customers.erase(std::unique(customers.begin(), customers.end()), customers.end());
}

// A join knows a batch by its oldest customer.
void CustomerTracker::register_at_joins(const EngineTables& tables, const Token& token, PlaceId place,
                                        TokenHandle handle) {
    if (batch(token).empty()) return;
    const CustomerId customer = batch(token).front();
    // A customer who comes round again must not find its old entry at the front.
    for (const TransitionSlot join : tables.places[place].joins) match(tables.transition_info[join]);
    customers_[customer].locations.push_back({place, handle});
    for (const TransitionSlot join : tables.places[place].joins) {
        if (is_complete(customer, tables.transition_info[join]))
            matches_[tables.transition_info[join].join_index].emplace_back(customer, customers_[customer].serial);
    }
}

void CustomerTracker::unregister_at_joins(const Token& token, PlaceId place, TokenHandle handle) {
    if (!batch(token).empty()) std::erase(customers_[batch(token).front()].locations, TokenLocation{place, handle});
}

bool CustomerTracker::is_complete(CustomerId customer, const TransitionInfo& join) const {
    return std::ranges::all_of(join.join->from, [&](std::uint32_t i) {
        const net::ArcEffect& effect = join.transition->effects[i];
        return std::ranges::count(customers_[customer].locations, effect.place, &TokenLocation::place) >=
               effect.pre.fixed;
    });
}

CustomerId CustomerTracker::match(const TransitionInfo& join) {
    for (auto& matches = matches_[join.join_index]; !matches.empty(); matches.pop_front()) {
        const auto [customer, serial] = matches.front();
        if (customers_[customer].serial == serial && is_complete(customer, join)) return customer;
    }
    return none;
}

void CustomerTracker::append_handles(CustomerId customer, PlaceId place, Tokens count,
                                     std::vector<TokenHandle>& handles) const {
    for (const TokenLocation& location : customers_[customer].locations) {
        if (location.place == place && count-- > 0) handles.push_back(location.handle);
    }
}

}  // namespace pnsim::simulation
