// A good order shows early: it finds more markings in the same number of steps.
#include "statespace/symbolic/order_race.hpp"

#include <algorithm>

namespace pnsim::statespace::symbolic {

OrderRace::OrderRace(const CoreNet& net, Budget& budget, Keeps keeps)
    : encoding_(std::make_shared<const Encoding>(encode(net, keeps))), budget_(budget) {}

void OrderRace::enter_orders(Grouping grouping) {
    constexpr std::size_t most_orders = 4;
    LevelOrder groups = groups_of(*encoding_, *flows_, grouping);
    if (std::ranges::count(groupings_, groups) == 0) {
        std::vector<LevelOrder> orders = orders_of(*encoding_, *flows_, groups, budget_);
        orders.resize(std::min(orders.size(), most_orders));
        for (LevelOrder& order : orders) {
            attempts_.push_back({order});
            std::ranges::reverse(order);
            attempts_.push_back({std::move(order)});
        }
    }
    groupings_.push_back(std::move(groups));
}

/// Lets the attempt come up to that many steps. Returns whether it has finished.
bool OrderRace::advance(Attempt& attempt, std::uint64_t steps) {
    if (!attempt.reached) attempt.reached = std::make_unique<Reached>(encoding_, attempt.order, budget_);
    Diagrams& diagrams = attempt.reached->diagrams;
    if (attempt.start == empty_set) attempt.start = diagrams.singleton(encoding_->initial);
    Node& markings = attempt.reached->markings;
    diagrams.forest().with_deep_stack([&] {
        while (markings == empty_set && attempt.steps < steps) {
            const std::uint64_t turn =
                std::min(steps - attempt.steps, std::max<std::uint64_t>(attempt.steps / 2, 2'000'000));
            if (budget_.within(turn, [&] { markings = diagrams.reachable_from(attempt.start); })) return;
            attempt.steps += turn;
            attempt.found = std::max(attempt.found, diagrams.markings_found());
            markings_found_ = std::max(markings_found_, attempt.found);
        }
    });
    return markings != empty_set;
}

void OrderRace::end_round() {
    std::ranges::stable_sort(attempts_, std::greater{}, &Attempt::found);
    attempts_.resize((attempts_.size() + 1) / 2);
    next_ = 0;
    round_ = std::min(round_ + 1, 20);
}

std::unique_ptr<Reached> OrderRace::run() {
    constexpr std::array groupings{Grouping::units, Grouping::semiflows, Grouping::apart};
    if (!flows_) flows_ = flows_of(*encoding_, budget_);
    while (true) {
        if (next_ == attempts_.size()) {
            groupings_.size() < groupings.size() ? enter_orders(groupings.at(groupings_.size())) : end_round();
            continue;
        }
        try {
            if (advance(attempts_[next_], std::uint64_t{400'000} << (2 * round_)))
                return std::move(attempts_[next_].reached);
            ++next_;
        } catch (const Stopped& stopped) {
            if (stopped.cutoff != Cutoff::memory || attempts_.size() == 1) throw;
            const auto worst = std::ranges::min_element(attempts_, {}, &Attempt::found);
            if (worst - attempts_.begin() < static_cast<std::ptrdiff_t>(next_)) --next_;
            attempts_.erase(worst);
        }
    }
}

}  // namespace pnsim::statespace::symbolic
