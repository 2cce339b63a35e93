// A good order shows early: it finds more markings in the same number of steps.
#include "statespace/symbolic/order_race.hpp"

#include <algorithm>

#include "statespace/symbolic/reordering.hpp"

namespace pnsim::statespace::symbolic {
namespace {

/// The steps that each order has had at the end of a round.
std::uint64_t steps_by(std::size_t round) { return std::uint64_t{300'000} << std::min<std::size_t>(2 * round, 44); }

}  // namespace

OrderRace::OrderRace(const CoreNet& net, Budget& budget, Keeps keeps)
    : encoding_(std::make_shared<const Encoding>(encode(net, keeps))), budget_(budget) {}

void OrderRace::enter(LevelOrder order, Origin origin) {
    if (!entered_.insert(order).second) return;
    attempts_.push_back({std::move(order), origin});
}

// Which end of an order should be the top is hard to foresee, and can change the work a hundredfold.
void OrderRace::enter_both_ways(LevelOrder order, Origin origin) {
    enter(order, origin);
    std::ranges::reverse(order);
    enter(std::move(order), origin);
}

void OrderRace::enter_orders(Grouping grouping) {
    constexpr std::size_t most_orders = 4;
    if (!flows_) flows_ = flows_of(*encoding_, budget_);
    LevelOrder groups = groups_of(*encoding_, *flows_, grouping);
    if (std::ranges::count(groupings_, groups) == 0) {
        std::vector<LevelOrder> orders = orders_of(*encoding_, *flows_, groups, budget_);
        orders.resize(std::min(orders.size(), most_orders));
        for (LevelOrder& order : orders) enter_both_ways(std::move(order), Origin::structure);
    }
    groupings_.push_back(std::move(groups));
}

/// Gives the attempt one turn. It needs the deep stack.
void OrderRace::advance(Attempt& attempt) {
    constexpr std::uint64_t shortest_turn = 2'000'000;
    Diagrams& diagrams = attempt.reached->diagrams;
    const std::uint64_t left = steps_by(attempt.rounds) - std::min(steps_by(attempt.rounds), attempt.steps);
    const std::uint64_t before = budget_.spent();
    try {
        budget_.within(std::min(left, std::max(attempt.steps / 4, shortest_turn)),
                       [&] { attempt.reached->markings = diagrams.reachable_from(attempt.start); });
    } catch (const Stopped&) {
        attempt.steps += budget_.spent() - before;
        throw;
    }
    attempt.steps += budget_.spent() - before;
    if (attempt.reached->markings != empty_set) return;
    attempt.found = std::max(attempt.found, diagrams.markings_found());
    markings_found_ = std::max(markings_found_, attempt.found);
    if (attempt.steps >= steps_by(attempt.rounds)) ++attempt.rounds;
}

void OrderRace::end_round() {
    std::ranges::stable_sort(attempts_, std::greater{}, &Attempt::found);
    attempts_.resize(attempts_.size() <= 3 ? 1 : (attempts_.size() + 2) / 3 + (marks_.empty() ? 2 : 0));
    marks_.push_back(attempts_.back().found);
    if (marks_.size() > 1) improve_leader();
}

// Each way to a better order gets a smaller share of the round whenever its last orders have not taken the lead.
void OrderRace::improve_leader() {
    const std::size_t round = marks_.size();
    if (round > 2 && attempts_.front().origin != Origin::fewer_tokens) ++failures_of_tuning_;
    if (round > 2 && attempts_.front().origin != Origin::sifting) ++failures_of_sifting_;
    attempts_.front().origin = Origin::structure;
    if (can_be_scaled_down(*encoding_, attempts_.front().order)) {
        tuned_ = tuned_on_fewer_tokens(*encoding_, tuned_.empty() ? attempts_.front().order : tuned_,
                                       steps_by(round) >> failures_of_tuning_, budget_);
        enter(tuned_, Origin::fewer_tokens);
    }
    std::optional<LevelOrder> better;
    Diagrams& diagrams = attempts_.front().reached->diagrams;
    diagrams.forest().with_deep_stack([&] { better = sifted(diagrams, steps_by(round) >> failures_of_sifting_); });
    if (better) enter_both_ways(std::move(*better), Origin::sifting);
}

/// Does the next piece of work. Returns the markings if they are all found.
std::unique_ptr<Reached> OrderRace::go_on() {
    constexpr std::array groupings{Grouping::units, Grouping::semiflows, Grouping::apart};
    const auto attempt =
        std::ranges::find_if(attempts_, [&](const Attempt& one) { return one.rounds <= marks_.size(); });
    if (attempt == attempts_.end()) {
        budget_.overdraw([&] {
            groupings_.size() < groupings.size() ? enter_orders(groupings.at(groupings_.size())) : end_round();
        });
        return nullptr;
    }
    if (attempt->start == empty_set) {
        budget_.overdraw([&] {
            attempt->reached = std::make_unique<Reached>(encoding_, attempt->order, budget_);
            attempt->start = attempt->reached->diagrams.singleton(encoding_->initial);
        });
    }
    const std::size_t round = attempt->rounds;
    attempt->reached->diagrams.forest().with_deep_stack([&] { advance(*attempt); });
    if (attempt->reached->markings != empty_set) return std::move(attempt->reached);
    // An order that has entered late goes through the earlier rounds too, unless it falls behind in the last of them.
    if (attempt->rounds > round && attempt->rounds == marks_.size() && attempt->found < marks_[round] &&
        attempts_.size() > 1)
        attempts_.erase(attempt);
    return nullptr;
}

std::unique_ptr<Reached> OrderRace::run() {
    while (true) {
        try {
            if (std::unique_ptr<Reached> reached = go_on()) return reached;
        } catch (const Stopped& stopped) {
            if (stopped.cutoff != Cutoff::memory || attempts_.empty()) throw;
            if (attempts_.size() > 1) {
                attempts_.erase(std::ranges::min_element(attempts_, {}, &Attempt::found));
            } else if (!make_room(attempts_.front())) {
                throw;
            }
        }
    }
}

/// Returns whether it is worth going on: the attempt has found more since the last time, and most nodes were garbage.
bool OrderRace::make_room(Attempt& attempt) {
    if (attempt.start == empty_set) return false;
    Diagrams& diagrams = attempt.reached->diagrams;
    const std::size_t before = diagrams.forest().cells();
    diagrams.collect_garbage(attempt.start);
    diagrams.forest().with_deep_stack([&] { attempt.found = std::max(attempt.found, diagrams.markings_found()); });
    return std::exchange(attempt.found_when_full, attempt.found) < attempt.found &&
           diagrams.forest().cells() < before / 2;
}

}  // namespace pnsim::statespace::symbolic
