// The reference simulator's rules for customers that differ, after docs/guides/customers.md.
#include <algorithm>

#include "simulation/plain_game.hpp"

namespace pnsim::test {

bool PlainGame::sees(int transition, const Token& token) const {
    return token.members.empty() || token.members.front().of_class != net_.transitions[transition].hidden_class;
}

/// How many times over the tokens that `where` leaves could serve the input arcs.
int PlainGame::degree_of_seen(int transition) const {
    int degree = no_limit;
    for (const PlainArc& arc : net_.transitions[transition].arcs) {
        const int weight = weight_of(arc, variables_);
        if (arc.kind != ArcKind::input || weight == 0 || !net_.places[arc.place].in_flow) continue;
        const auto seen =
            std::ranges::count_if(places_[arc.place], [&](const Token& token) { return sees(transition, token); });
        degree = std::min(degree, static_cast<int>(seen) / weight);
    }
    return degree;
}

/// It is negative if it is no whole number.
int PlainGame::speed_of_clock(int transition, const Clock& clock) const {
    const PlainTransition& model = net_.transitions[transition];
    int speed = speed_of(model, variables_);
    if (model.paced && (model.holds ? clock.held : intake_of(transition, clock)).variables.of_class == 2) speed *= 2;
    const int sharers = running_clocks(transition);
    if (model.shared_servers == 0 || sharers <= model.shared_servers) return speed;
    return speed * model.shared_servers % sharers == 0 ? speed * model.shared_servers / sharers : -1;
}

void PlainGame::assign(int transition, Members& members) const {
    if (!net_.transitions[transition].assigns) return;
    for (PlainMember& member : members) {
        member.work = (member.work + member.of_class + marking()[0]) % 4;
        member.of_class = 1 + (member.of_class + member.work) % 3;
    }
}

/// The customers on the token with that index among those that a firing puts into the flow.
Members PlainGame::members_of(int transition, const Intake& intake, const Batch& batch, std::size_t index) const {
    const bool moves_one_for_one =
        net_.transitions[transition].customers == Customers::one_for_one && !intake.members.empty();
    Members members;
    Batch lacking = batch;
    for (const Members& taken : moves_one_for_one ? std::vector<Members>{intake.members.at(index)} : intake.members) {
        for (const PlainMember& member : taken) {
            if (lacking.erase(member.customer) > 0) members.push_back(member);
        }
    }
    for (const int customer : lacking) members.push_back({customer});
    assign(transition, members);
    return members;
}

/// The token keeps its position, but those who no longer see it lose their claims on it.
void PlainGame::relabel(int transition, int place, int id) {
    Token& token = *std::ranges::find(places_[place], id, &Token::id);
    assign(transition, token.members);
    for (int t = 0; t < std::ssize(clocks_); ++t) {
        if (!sees(t, token)) lose_claims(t, id);
    }
}

PlainTime PlainGame::remaining(int transition, const Token& token) const {
    const auto clock = std::ranges::find(clocks_[transition], std::vector{token.id}, &Clock::claims);
    return clock != clocks_[transition].end() ? clock->left : work_of(transition, {.claims = {token.id}});
}

/// Sorts all who are there, and gives the clocks to the first. A clock that is kept keeps its claim too.
void PlainGame::preempt(int transition, int wanted) {
    const int place = net_.transitions[transition].arcs.front().place;
    std::vector<const Token*> first = in_order(place);
    std::erase_if(first, [&](const Token* token) { return !sees(transition, *token); });
    if (net_.places[place].ordered_by == the_remaining)
        std::ranges::stable_sort(first, {}, [&](const Token* token) { return remaining(transition, *token); });
    first.resize(wanted);
    std::vector<Clock>& clocks = clocks_[transition];
    for (std::size_t i = clocks.size(); i-- > 0;) {
        if (!clocks[i].running || std::ranges::count(first, clocks[i].claims.front(), &Token::id) > 0) continue;
        preemptions += wanted > 0 ? 1 : 0;
        stop(transition, clocks.begin() + static_cast<std::ptrdiff_t>(i));
    }
    for (const Token* token : first) {
        const auto own = std::ranges::find(clocks, std::vector{token->id}, &Clock::claims);
        if (own == clocks.end()) {
            Clock& fresh = clocks.emplace_back(Clock{.serial = serial_++, .started = now_, .claims = {token->id}});
            fresh.left = fresh.work = work_of(transition, fresh);
        } else if (!own->running) {
            own->running = true;
            std::rotate(own, own + 1, clocks.end());
        }
    }
}

}  // namespace pnsim::test
