// Climbs from an order to better ones, and measures each by a whole search of the same net with fewer tokens.
#include <algorithm>
#include <random>

#include "statespace/symbolic/reordering.hpp"

namespace pnsim::statespace::symbolic {
namespace {

Tokens most_initial_tokens(const Encoding& encoding) {
    Tokens most = 0;
    for (const PlaceId p : encoding.variables) most = std::max(most, encoding.initial[p]);
    return most;
}

/// The same net, in which no variable starts with more than `most` tokens. A few tokens stay as they are.
std::shared_ptr<const Encoding> scaled_down(Encoding encoding, Tokens most) {
    const Tokens before = most_initial_tokens(encoding);
    for (const PlaceId p : encoding.variables) {
        Tokens& tokens = encoding.initial[p];
        tokens = std::max(std::min<Tokens>(tokens, 2),
                          static_cast<Tokens>((__int128_t{tokens} * most + before - 1) / before));
    }
    return std::make_shared<const Encoding>(std::move(encoding));
}

/// The steps of the whole search, or `limit` if it needs more.
std::uint64_t steps_of_search(const std::shared_ptr<const Encoding>& encoding, const LevelOrder& order,
                              std::uint64_t limit, Budget& budget) {
    Diagrams diagrams(encoding, order, budget);
    const Node start = diagrams.singleton(encoding->initial);
    const std::uint64_t before = budget.spent();
    return budget.within(limit, [&] { diagrams.reachable_from(start); }) ? budget.spent() - before : limit;
}

/// Turns a stretch of the levels over, or moves a few of them elsewhere.
LevelOrder changed(LevelOrder order, std::mt19937& random) {
    const auto any = [&] { return order.begin() + static_cast<std::ptrdiff_t>(random() % (order.size() + 1)); };
    auto first = any();
    auto last = any();
    if (first > last) std::swap(first, last);
    const auto few =
        std::min<std::ptrdiff_t>(last - first, random() % 3 == 0 ? 2 + static_cast<std::ptrdiff_t>(random() % 2) : 1);
    switch (random() % 5) {
        case 0: std::reverse(first, last); break;
        case 1:
        case 2: std::rotate(first, first + few, last); break;
        default: std::rotate(first, last - few, last);
    }
    return order;
}

}  // namespace

bool can_be_scaled_down(const Encoding& encoding, const LevelOrder& order) {
    constexpr std::size_t most_levels = 48;
    constexpr Tokens least_tokens = 20;
    return order.size() > 2 && order.size() <= most_levels && most_initial_tokens(encoding) >= least_tokens &&
           std::ranges::none_of(encoding.events, &Event::has_formulas);
}

LevelOrder tuned_on_fewer_tokens(const Encoding& encoding, LevelOrder order, std::uint64_t steps, Budget& budget) {
    const std::uint64_t deadline = budget.spent() + steps;
    const std::uint64_t steps_of_a_trial = steps / (20 * order.size());
    std::mt19937 random(static_cast<std::uint32_t>(steps));
    Tokens tokens = 2;
    std::shared_ptr<const Encoding> small = scaled_down(encoding, tokens);
    std::uint64_t best = steps_of_search(small, order, steps_of_a_trial * 4, budget);
    while (budget.spent() < deadline) {
        // A better order has time for more tokens, which tell the orders apart more truly.
        if (best < steps_of_a_trial / 2 && tokens < most_initial_tokens(encoding) / 2) {
            tokens += 1 + tokens / 5;
            small = scaled_down(encoding, tokens);
            best = steps_of_search(small, order, steps_of_a_trial * 4, budget);
            continue;
        }
        LevelOrder other = changed(order, random);
        if (other == order) continue;
        const std::uint64_t own = steps_of_search(small, other, best, budget);
        if (own < best) order = std::move(other);
        best = std::min(best, own);
    }
    return order;
}

}  // namespace pnsim::statespace::symbolic
