// The rules are a slice to what can affect the observed places, and Berthelot's agglomerations in the weaker forms that
// suffice for reachability.
#include "statespace/properties/reduction.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace pnsim::statespace::properties {
namespace {

/// The move that fires one and then the other. It is empty if that is never possible.
std::optional<Move> in_sequence(const Move& first, const Move& second) {
    Move both = first;
    for (net::Test test : second.tests) {
        const Tokens change = first.change_in(test.place);
        test.low -= change;
        if (test.high < net::unlimited) test.high -= change;
        if (!both.require(test)) return std::nullopt;
    }
    std::map<PlaceId, Tokens> changes(first.changes.begin(), first.changes.end());
    for (const auto& [place, change] : second.changes) changes[place] += change;
    std::erase_if(changes, [](const auto& entry) { return entry.second == 0; });
    both.changes.assign(changes.begin(), changes.end());
    return both;
}

class Reducer {
public:
    Reducer(PlainNet net, std::span<const PlaceId> observed)
        : net_(std::move(net)), observed_(observed), is_observed_(net_.initial.size()) {
        for (const PlaceId p : observed) is_observed_[p] = true;
    }

    PlainNet run() && {
        // A pass halves each chain of moves, so few are needed unless dead moves fall one by one.
        constexpr int most_passes = 40;
        for (int pass = 0; pass < most_passes; ++pass) {
            const std::size_t arcs = net_.arcs;
            drop_what_never_changes();
            slice();
            if (!agglomerate() && net_.arcs == arcs) break;
        }
        for (MoveId m = 0; m < net_.moves.size(); ++m) net_.moves[m].transition = m;
        return std::move(net_);
    }

private:
    /// Drops the tests that always hold, and the moves with a test that never does.
    void drop_what_never_changes() {
        const auto least = [&](PlaceId p) { return net_.lowerers[p].empty() ? net_.initial[p] : 0; };
        const auto most = [&](PlaceId p) { return net_.raisers[p].empty() ? net_.initial[p] : net_.bounds[p]; };
        const auto never_holds = [&](const net::Test& test) {
            return test.low > most(test.place) || test.high < least(test.place);
        };
        std::erase_if(net_.moves, [&](const Move& move) { return std::ranges::any_of(move.tests, never_holds); });
        for (Move& move : net_.moves) {
            std::erase_if(move.tests, [&](const net::Test& test) {
                // A bound may stem from the very test on the capacity, so an upper test goes only if nothing adds.
                const bool has_room = test.high == net::unlimited ||
                                      (net_.raisers[test.place].empty() && test.high >= net_.initial[test.place]);
                return test.low <= least(test.place) && has_room;
            });
        }
        net_.index();
    }

    /// Keeps the moves that change a place that matters. Those are the observed ones, and those that such moves test.
    void slice() {
        std::vector<bool> matters = is_observed_;
        std::vector<bool> is_kept(net_.moves.size());
        std::vector<PlaceId> open(observed_.begin(), observed_.end());
        const auto keep = [&](MoveId m) {
            if (is_kept[m]) return;
            is_kept[m] = true;
            for (const net::Test& test : net_.moves[m].tests) {
                if (!matters[test.place]) open.push_back(test.place);
                matters[test.place] = true;
            }
        };
        while (!open.empty()) {
            const PlaceId p = open.back();
            open.pop_back();
            std::ranges::for_each(net_.raisers[p], keep);
            std::ranges::for_each(net_.lowerers[p], keep);
        }
        std::vector<Move> kept;
        std::set<std::pair<LinearSum, std::vector<std::tuple<PlaceId, Tokens, Tokens>>>> distinct;
        for (MoveId m = 0; m < net_.moves.size(); ++m) {
            if (!is_kept[m]) continue;
            Move& move = net_.moves[m];
            std::erase_if(move.changes, [&](const auto& change) { return !matters[change.first]; });
            std::vector<std::tuple<PlaceId, Tokens, Tokens>> tests;
            for (const net::Test& test : move.tests) tests.emplace_back(test.place, test.low, test.high);
            if (distinct.emplace(move.changes, std::move(tests)).second) kept.push_back(std::move(move));
        }
        net_.moves = std::move(kept);
        net_.index();
    }

    /// Whether more tokens in the place can neither be seen nor disable anything.
    [[nodiscard]] bool is_hidden(PlaceId p) const { return !is_observed_[p] && net_.inhibited[p].empty(); }

    [[nodiscard]] bool is_silent(const Move& move) const {
        return std::ranges::all_of(move.changes, [&](const auto& change) { return is_hidden(change.first); });
    }

    /// Whether the place starts empty, and its tokens only pass one by one from its raisers to its lowerers.
    [[nodiscard]] bool is_passage(PlaceId p) const {
        const auto puts_one = [&](MoveId m) { return net_.moves[m].change_in(p) == 1; };
        const auto takes_one = [&](MoveId m) {
            return net_.moves[m].change_in(p) == -1 && net_.moves[m].test_on(p).low == 1;
        };
        const std::size_t in = net_.raisers[p].size();
        const std::size_t out = net_.lowerers[p].size();
        return is_hidden(p) && net_.initial[p] == 0 && in > 0 && out > 0 && in * out <= in + out + 2 &&
               std::ranges::all_of(net_.raisers[p], puts_one) && std::ranges::all_of(net_.needers[p], takes_one);
    }

    /// A silent move that needs nothing but its token from the passage may as well fire at once.
    [[nodiscard]] bool can_be_hastened(MoveId m) const {
        return is_silent(net_.moves[m]) && net_.moves[m].tests.size() == 1;
    }

    /// A silent move that only takes what it needs, and gives only to the passage, may as well wait until that is used.
    [[nodiscard]] bool can_be_delayed(MoveId m) const {
        const Move& move = net_.moves[m];
        const auto is_taken = [&](const net::Test& test) {
            return move.change_in(test.place) == -test.low && test.high == net::unlimited;
        };
        return is_silent(move) && move.changes.size() == move.tests.size() + 1 &&
               std::ranges::all_of(move.tests, is_taken);
    }

    /// Adds each sequence of a raiser and a lowerer of the place. Returns false, and adds none, if one is too large.
    bool fuse_around(PlaceId p, std::vector<Move>& fused) const {
        const auto is_large = [](const auto& change) { return std::abs(change.second) > PlainNet::largest_change; };
        const std::size_t before = fused.size();
        for (const MoveId in : net_.raisers[p]) {
            for (const MoveId out : net_.lowerers[p]) {
                std::optional<Move> both = in_sequence(net_.moves[in], net_.moves[out]);
                if (both && std::ranges::any_of(both->changes, is_large)) {
                    fused.resize(before);
                    return false;
                }
                if (both) fused.push_back(std::move(*both));
            }
        }
        return true;
    }

    /// Fuses the moves around passages that have no move in common. Returns whether there was one.
    bool agglomerate() {
        std::vector<bool> is_used(net_.moves.size());
        std::vector<Move> moves;
        bool has_fused = false;
        for (PlaceId p = 0; p < net_.initial.size(); ++p) {
            const auto used = [&](MoveId m) { return is_used[m]; };
            const std::vector<MoveId>& ins = net_.raisers[p];
            const std::vector<MoveId>& outs = net_.lowerers[p];
            if (!is_passage(p) || std::ranges::any_of(ins, used) || std::ranges::any_of(outs, used)) continue;
            const bool applies = std::ranges::all_of(outs, [&](MoveId m) { return can_be_hastened(m); }) ||
                                 std::ranges::all_of(ins, [&](MoveId m) { return can_be_delayed(m); });
            if (!applies || !fuse_around(p, moves)) continue;
            for (const MoveId m : ins) is_used[m] = true;
            for (const MoveId m : outs) is_used[m] = true;
            has_fused = true;
        }
        for (MoveId m = 0; m < is_used.size(); ++m) {
            if (!is_used[m]) moves.push_back(std::move(net_.moves[m]));
        }
        net_.moves = std::move(moves);
        net_.index();
        return has_fused;
    }

    PlainNet net_;
    std::span<const PlaceId> observed_;
    std::vector<bool> is_observed_;
};

}  // namespace

PlainNet reduced_for(PlainNet net, std::span<const PlaceId> observed) {
    return Reducer(std::move(net), observed).run();
}

}  // namespace pnsim::statespace::properties
