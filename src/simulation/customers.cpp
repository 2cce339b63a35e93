#include "simulation/customers.hpp"

#include <algorithm>

#include "model/words.hpp"

namespace pnsim::simulation {
namespace {

[[noreturn, gnu::cold, gnu::noinline]] void refuse_crossing(const Board& board, const Detail& by, FlowId flow) {
    board.fail(by.transition->position,
               quote(by.transition->name) + " makes or drops customers of " + quote(board.plan->net->flows[flow].name) +
                   " although it is no entrance or exit",
               "Let it put a token for the customers that it takes");
}

std::uint32_t gate(const Board& board, const Detail& by, FlowId flow, std::uint32_t Crossing::*side) {
    const auto crossing = std::ranges::find(by.crossings, flow, &Crossing::flow);
    if (crossing == by.crossings.end() || (*crossing).*side == none) refuse_crossing(board, by, flow);
    return (*crossing).*side;
}

SeriesId count_in(Board& board, FlowId flow, const Detail* by) {
    Board::change_population(board.populations[flow], +1, board.stamp);
    if (by == nullptr) return no_series;
    const std::uint32_t entrance = gate(board, *by, flow, &Crossing::entrance);
    ++board.counted.offered[entrance];
    return board.plan->entrances[entrance].series;
}

void count_out(Board& board, FlowId flow, double born, SeriesId entrance, const Detail& by, Roll::Fate fate) {
    Board::change_population(board.populations[flow], -1, board.stamp);
    if (fate == Roll::Fate::lost) return board.record_loss(flow, born);
    board.record(board.plan->exits[gate(board, by, flow, &Crossing::exit)].series, board.stamp - born, born);
    board.record(entrance, board.stamp - born, born);
}

}  // namespace

void Roll::reset() {
    customers_.clear();
    parties_.clear();
    for (std::deque<CustomerId>& matches : matches_) matches.clear();
}

void Roll::rebase(double stamp) {
    for (Customer& customer : customers_.all()) {
        for (Visit& visit : customer.visits) visit.born -= stamp;
    }
}

Token Roll::arrive(Board& board, FlowId flow, const Detail* by) {
    if (!board.plan->batches[flow]) return {board.stamp, board.stamp, count_in(board, flow, by)};
    const CustomerId customer = create();
    return seat(board, {&customer, 1}, flow, by);
}

CustomerId Roll::create() {
    const CustomerId customer = customers_.acquire();
    customers_[customer].serial = serial_++;
    return customer;
}

Token Roll::seat(Board& board, std::span<const CustomerId> party, FlowId flow, const Detail* by) {
    const net::CompiledNet& net = *board.plan->net;
    Token token{board.stamp, board.stamp, party.size() == 1 ? party.front() : first_party + parties_.acquire()};
    if (party.size() != 1) parties_[token.tag - first_party].assign(party.begin(), party.end());
    for (const CustomerId customer : party) {
        std::vector<Visit>& visits = customers_[customer].visits;
        for (FlowId around = flow; around != none; around = net.flows[around].parent) {
            const auto found = std::ranges::find(visits, around, &Visit::flow);
            Visit& visit = found != visits.end()
                               ? *found
                               : visits.emplace_back(Visit{around, 0, count_in(board, around, by), board.stamp});
            ++visit.tokens;
            token.born = std::min(token.born, visit.born);
        }
    }
    return token;
}

void Roll::leave(Board& board, const Token& token, FlowId flow, const Detail& by, Fate fate) {
    const net::CompiledNet& net = *board.plan->net;
    if (!board.plan->batches[flow]) return count_out(board, flow, token.born, token.tag, by, fate);
    for (const CustomerId customer : party(token)) {
        std::vector<Visit>& visits = customers_[customer].visits;
        for (FlowId around = flow; around != none; around = net.flows[around].parent) {
            const auto visit = std::ranges::find(visits, around, &Visit::flow);
            if (--visit->tokens > 0) continue;
            count_out(board, around, visit->born, visit->entrance, by, fate);
            *visit = visits.back();
            visits.pop_back();
        }
        if (visits.empty()) customers_.give_back(customer);
    }
    if (token.tag >= first_party) parties_.give_back(token.tag - first_party);
}

void Roll::put_in_order(std::vector<CustomerId>& customers) const {
    std::ranges::sort(customers, {}, [&](CustomerId customer) { return customers_[customer].serial; });
    customers.erase(std::unique(customers.begin(), customers.end()), customers.end());
}

// A batch is known to a join by its oldest customer.
void Roll::spot(const Plan& plan, const Token& token, PlaceId place, Slot slot) {
    if (party(token).empty()) return;
    const CustomerId customer = party(token).front();
    customers_[customer].spots.push_back({place, slot});
    for (const Rank join : plan.places[place].joins) {
        if (is_complete(customer, plan.details[join])) matches_[plan.details[join].join_index].push_back(customer);
    }
}

void Roll::unspot(const Token& token, PlaceId place, Slot slot) {
    if (!party(token).empty()) std::erase(customers_[party(token).front()].spots, Spot{place, slot});
}

bool Roll::is_complete(CustomerId customer, const Detail& join) const {
    return std::ranges::all_of(join.join->from, [&](std::uint32_t i) {
        const net::Link& link = join.transition->links[i];
        return std::ranges::count(customers_[customer].spots, link.place, &Spot::place) >= link.take.fixed;
    });
}

CustomerId Roll::match(const Detail& join) {
    std::deque<CustomerId>& matches = matches_[join.join_index];
    while (!matches.empty() && !is_complete(matches.front(), join)) matches.pop_front();
    return matches.empty() ? none : matches.front();
}

void Roll::append_slots(CustomerId customer, PlaceId place, Tokens count, std::vector<Slot>& slots) const {
    for (const Spot& spot : customers_[customer].spots) {
        if (spot.place == place && count-- > 0) slots.push_back(spot.slot);
    }
}

}  // namespace pnsim::simulation
