#include "net/conservation.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <queue>
#include <utility>

namespace pnsim::net {
namespace {

using Sparse = std::vector<Weighted>;

/// x * a + y * b, or nothing on overflow.
std::optional<Sparse> combine(Tokens x, const Sparse& a, Tokens y, const Sparse& b) {
    Sparse sum;
    sum.reserve(a.size() + b.size());
    auto i = a.begin();
    auto j = b.begin();
    while (i != a.end() || j != b.end()) {
        const std::uint32_t index = std::min(i == a.end() ? none : i->index, j == b.end() ? none : j->index);
        __int128_t weight = 0;
        if (i != a.end() && i->index == index) weight += __int128_t{x} * (i++)->weight;
        if (j != b.end() && j->index == index) weight += __int128_t{y} * (j++)->weight;
        if (weight > unlimited || weight < -unlimited) return std::nullopt;
        if (weight != 0) sum.push_back({index, static_cast<Tokens>(weight)});
    }
    return sum;
}

/// Farkas's elimination on sparse rows. The transition that adds the least work goes first, which merges short rows
/// before long ones and keeps a line of n stations at n log n.
class Elimination {
public:
    explicit Elimination(const CompiledNet& net) : rows_of_(net.transitions.size()), sides_(net.transitions.size()) {
        std::vector<Row> rows(net.places.size());
        std::vector<bool> irregular(net.places.size());
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            const Transition& transition = net.transitions[t];
            for (const Link& link : transition.links) {
                // Tokens lost at a full place would make the sum fall, and a pool's share wrong.
                const bool loses =
                    transition.when_full == WhenFull::lose && net.places[link.place].capacity < unlimited;
                if (!link.is_constant() || loses) irregular[link.place] = true;
                if (link.change() != 0) rows[link.place].effects.push_back({t, link.change()});
                allowance_ += work_per_link;
            }
        }
        for (PlaceId p = 0; p < rows.size(); ++p) {
            rows[p].places = {{p, 1}};
            if (!irregular[p]) add(std::move(rows[p]));
        }
    }

    std::vector<Sparse> run() {
        for (TransitionId t = 0; t < sides_.size(); ++t) queue_.emplace(cost(t), t);
        while (!queue_.empty()) {
            const auto [queued_cost, t] = queue_.top();
            queue_.pop();
            if (cost(t) > queued_cost) {
                queue_.emplace(cost(t), t);
            } else {
                eliminate(t);
            }
        }
        return std::move(found_);
    }

private:
    static constexpr std::int64_t least_allowance = 500'000;
    static constexpr std::int64_t work_per_link = 100;

    struct Row {
        Sparse places;
        Sparse effects;  ///< what each transition still does to the sum

        [[nodiscard]] std::int64_t size() const { return std::ssize(places) + std::ssize(effects); }
    };
    struct Side {
        std::int64_t rows = 0;
        std::int64_t size = 0;
    };

    [[nodiscard]] std::int64_t cost(TransitionId t) const {
        const auto& [gains, losses] = sides_[t];
        return gains.rows * losses.size + losses.rows * gains.size;
    }

    void count(const Row& row, int sign) {
        for (const Weighted& effect : row.effects) {
            Side& side = effect.weight > 0 ? sides_[effect.index].first : sides_[effect.index].second;
            side.rows += sign;
            side.size += sign * row.size();
        }
    }

    void add(Row row) {
        if (row.effects.empty()) return found_.push_back(std::move(row.places));
        for (const Weighted& effect : row.effects) rows_of_[effect.index].push_back(rows_.size());
        count(row, +1);
        rows_.push_back(std::move(row));
    }

    void eliminate(TransitionId t) {
        // Dropping rows without combining them loses laws, but those found elsewhere stay true.
        const bool affordable = cost(t) <= allowance_;
        if (affordable) allowance_ -= cost(t);
        std::vector<std::pair<Tokens, Row>> gains;
        std::vector<std::pair<Tokens, Row>> losses;
        for (const std::size_t index : std::exchange(rows_of_[t], {})) {
            Row row = std::exchange(rows_[index], {});
            if (row.effects.empty()) continue;
            count(row, -1);
            const Tokens weight = std::ranges::lower_bound(row.effects, t, {}, &Weighted::index)->weight;
            (weight > 0 ? gains : losses).emplace_back(std::abs(weight), std::move(row));
        }
        if (!affordable) return;
        for (const auto& [gain, a] : gains) {
            for (const auto& [loss, b] : losses) {
                const Tokens common = std::gcd(gain, loss);
                auto places = combine(loss / common, a.places, gain / common, b.places);
                auto effects = combine(loss / common, a.effects, gain / common, b.effects);
                if (places && effects) add({std::move(*places), std::move(*effects)});
            }
        }
    }

    using Candidate = std::pair<std::int64_t, TransitionId>;

    std::vector<Row> rows_;
    std::vector<std::vector<std::size_t>> rows_of_;
    std::vector<std::pair<Side, Side>> sides_;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue_;
    std::vector<Sparse> found_;
    std::int64_t allowance_ = least_allowance;
};

}  // namespace

std::vector<ConservationLaw> conservation_laws(const CompiledNet& net) {
    std::vector<ConservationLaw> laws;
    for (Sparse& places : Elimination(net).run()) {
        __int128_t total = 0;
        for (const Weighted& term : places) {
            if (total < unlimited) total += __int128_t{term.weight} * net.places[term.index].initial;
        }
        if (total < unlimited) laws.push_back({std::move(places), static_cast<Tokens>(total)});
    }
    return laws;
}

void apply_bounds(const std::vector<ConservationLaw>& laws, CompiledNet& net) {
    for (const ConservationLaw& law : laws) {
        for (const Weighted& term : law.places) {
            Tokens& bound = net.places[term.index].bound;
            bound = std::min(bound, law.total / term.weight);
        }
    }
}

void mark_pools(const std::vector<ConservationLaw>& laws, CompiledNet& net) {
    for (const ConservationLaw& law : laws) {
        const auto is_store = [&](const Weighted& term) {
            return net.places[term.index].initial > 0 && net.places[term.index].flow == none;
        };
        const auto is_counter = [&](const Weighted& term) { return net.places[term.index].counter; };
        if (law.places.size() < 2 || std::ranges::count_if(law.places, is_store) != 1) continue;
        if (std::ranges::any_of(law.places, is_counter)) continue;  // a supply that is used up
        Place& place = net.places[std::ranges::find_if(law.places, is_store)->index];
        if (place.fed) place.pool = place.bound;
    }
}

}  // namespace pnsim::net
