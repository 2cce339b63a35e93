// An intricate firing: how many tokens come, and what becomes of the customers of those that go.
#include <algorithm>

#include "model/words.hpp"
#include "simulation/elaborate.hpp"

namespace pnsim::simulation {
namespace {

using net::Route;

[[noreturn, gnu::cold, gnu::noinline]] void refuse_surplus(const Board& board, const net::Transition& transition,
                                                           PlaceId place) {
    board.fail(transition.position,
               quote(transition.name) + " puts more tokens than fit " + quote(board.plan->net->places[place].name),
               "The weight depends on which clock runs out; use firing=hold, or when_full=lose");
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_move(const Board& board, const net::Transition& transition) {
    board.fail(transition.position, quote(transition.name) + " puts more or fewer tokens than it takes",
               "Say what becomes of the customers: set customers to merge, split or fork");
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_split(const Board& board, const net::Transition& transition,
                                                         std::size_t customers, Tokens tokens) {
    board.fail(transition.position,
               quote(transition.name) + " splits " + std::to_string(customers) + " customers into " +
                   std::to_string(tokens) + " tokens",
               "Give its output arc the weight size");
}

}  // namespace

void Elaborate::fire(Run& run, Rank rank) {
    const Detail& detail = run.plan->details[rank];
    const ClockId clock = spend_clock(run, rank);
    choose_tokens(run, detail, clock);
    const Traits taken = detail.inspects_tokens ? traits_of_chosen(run, detail) : Traits{};
    const bool loses_customers = count_outputs(run, detail, taken);
    if (detail.inspects_tokens && detail.transition->has_saved_values()) hand_on_saved_values(run, detail, taken);
    for (const Route& route : detail.transition->routes) {
        if (run.plan->followed[route.flow]) follow(run, detail, route);
    }
    if (loses_customers) see_off_wiped_and_lost(run, detail);
    for (std::uint32_t i = 0; i < detail.links.size(); ++i) take(run, rank, detail.links[i], transfers_[i], clock);
    if (clock != none) discard(detail, clock);
    for (std::uint32_t i = 0; i < detail.links.size(); ++i) {
        const Transfer& transfer = transfers_[i];
        if (detail.links[i].storage == Storage::count) continue;
        for (Tokens n = transfer.gone; n < transfer.delivered; ++n)
            admit(run, detail.links[i].place, fresh(transfer, n));
    }
    if (!interruptible_.empty()) restart_interrupted(run, rank);
}

/// Returns whether a token is wiped or lost.
bool Elaborate::count_outputs(Run& run, const Detail& detail, const Traits& traits) {
    const net::Transition& transition = *detail.transition;
    bool drops = false;
    fresh_.clear();
    Transfer* transfer = transfers_.data();
    for (const LinkPlan& link : detail.links) {
        const Tokens put = transfer->put = transfer->delivered = count(link.link->put, {run, traits});
        transfer->first_fresh = fresh_.size();
        transfer->routed = false;
        const Tokens room = link.capacity - (run.places[link.place].tokens - transfer->gone);
        if (put > room && link.capacity < net::unlimited) {
            if (transition.when_full == WhenFull::wait) refuse_surplus(run, transition, link.place);
            transfer->delivered = room;
            run.counted.transitions[static_cast<std::size_t>(&transition - run.plan->net->transitions.data())].lost +=
                static_cast<double>(put - room);
        }
        drops = drops || transfer->delivered < put || transfer->gone > transfer->take;
        ++transfer;
        if (link.storage == Storage::count) continue;
        if (put > Plan::most_tracked) run.check_tracked(link.place, put);
        for (Tokens n = 0; n < put; ++n) fresh_.push_back({.since = run.stamp, .born = run.stamp});
    }
    return drops;
}

void Elaborate::follow(Run& run, const Detail& detail, const Route& route) {
    for (const std::uint32_t i : route.to) transfers_[i].routed = true;
    const bool moves = route.kind == Route::Kind::move;
    if (moves && transfers_[route.from[0]].take != transfers_[route.to[0]].put) refuse_move(run, *detail.transition);
    if (route.kind == Route::Kind::enter) {
        for (const std::uint32_t i : route.to) {
            for (Tokens n = 0; n < transfers_[i].put; ++n) {
                fresh(transfers_[i], n).tag = roll_.arrive(run, detail.links[i].flow, &detail).tag;
            }
        }
    } else if (moves && detail.links[route.from[0]].flow == detail.links[route.to[0]].flow) {
        const Transfer& from = transfers_[route.from[0]];
        for (Tokens n = 0; n < from.take; ++n) {
            const LinkPlan& link = detail.links[route.from[0]];
            fresh(transfers_[route.to[0]], n).take_customers_of(chosen(run, link, from, n));
            if (link.joins) roll_.unspot(chosen(run, link, from, n), link.place, slots_[from.first_slot + n]);
        }
        return;
    } else if (!route.to.empty()) {
        follow_batches(run, detail, route);
    }
    for (const std::uint32_t i : route.from) see_off(run, detail, i, 0, transfers_[i].take);
}

/// The new tokens are seated before the old ones leave, so a customer who stays in a flow never seems to depart.
void Elaborate::follow_batches(Run& run, const Detail& detail, const Route& route) {
    party_.clear();
    for (const std::uint32_t i : route.from) {
        for (Tokens n = 0; n < transfers_[i].take; ++n) {
            roll_.append_party(chosen(run, detail.links[i], transfers_[i], n), party_);
        }
    }
    if (route.kind != Route::Kind::move && party_.size() > 1) roll_.put_in_order(party_);
    Tokens put = 0;
    for (const std::uint32_t i : route.to) put += transfers_[i].put;
    if (route.from.empty() && put > 0) party_.push_back(roll_.create());
    if (route.kind == Route::Kind::split && put != std::ssize(party_))
        refuse_split(run, *detail.transition, party_.size(), put);
    std::span<const CustomerId> rest = party_;
    for (const std::uint32_t i : route.to) {
        for (Tokens n = 0; n < transfers_[i].put; ++n) {
            std::size_t share = route.kind == Route::Kind::split ? 1 : rest.size();
            if (route.kind == Route::Kind::move) {
                share = roll_.party(chosen(run, detail.links[route.from[0]], transfers_[route.from[0]], n)).size();
            }
            fresh(transfers_[i], n)
                .take_customers_of(roll_.seat(run, rest.first(share), detail.links[i].flow, &detail));
            if (route.kind != Route::Kind::fork) rest = rest.subspan(share);
        }
    }
}

void Elaborate::see_off(Run& run, const Detail& detail, std::uint32_t index, Tokens first, Tokens end) {
    const LinkPlan& link = detail.links[index];
    for (Tokens n = first; n < end; ++n) {
        const Token& token = chosen(run, link, transfers_[index], n);
        if (link.joins) roll_.unspot(token, link.place, slots_[transfers_[index].first_slot + n]);
        roll_.leave(run, token, link.flow, detail, Roll::Fate::served);
    }
}

void Elaborate::see_off_wiped_and_lost(Run& run, const Detail& detail) {
    for (std::uint32_t i = 0; i < detail.links.size(); ++i) {
        const Transfer& transfer = transfers_[i];
        if (detail.links[i].flow == none) continue;
        see_off(run, detail, i, transfer.take, transfer.gone);
        for (Tokens n = transfer.delivered; n < transfer.put; ++n) {
            roll_.leave(run, fresh(transfer, n), detail.links[i].flow, detail, Roll::Fate::lost);
        }
    }
}

/// Changes the marking, and removes what goes. A token that is put straight back keeps its position, its time and the
/// claims on it.
void Elaborate::take(Run& run, Rank rank, const LinkPlan& link, const Transfer& transfer, ClockId clock) {
    const Tokens delta = transfer.delivered - transfer.gone;
    const auto amount = static_cast<double>(delta);
    run.change<true>({&run.places[link.place], delta, amount}, run.stamp);
    if (delta > 0) run.counted.places[link.place].added += amount;
    if (delta < 0) run.counted.removed[link.outlet] -= amount;
    if (link.storage == Storage::count || transfer.gone == 0) return;
    const Tokens staying = std::min(transfer.delivered, transfer.gone);
    for (Tokens n = 0; n < staying && transfer.routed; ++n) {
        Token& token = chosen(run, link, transfer, n);
        token.take_customers_of(fresh(transfer, n));
        if (link.joins) roll_.spot(*run.plan, token, link.place, slots_[transfer.first_slot + n]);
    }
    for (Tokens n = staying; n < transfer.gone; ++n) {
        const Token& token = chosen(run, link, transfer, n);
        run.record(link.wait, run.stamp - token.since, token.born);
        if (link.lineup != none) remove(run, rank, link, slots_[transfer.first_slot + n], clock);
    }
    if (link.lineup != none) return;
    run.places[link.place].ring.erase(static_cast<std::uint32_t>(staying),
                                      static_cast<std::uint32_t>(transfer.gone - staying));
}

}  // namespace pnsim::simulation
