// There are two rules. A cycle of moves becomes one block, since its tokens can be put anywhere on
// it. A block that starts empty and is fed only by moves from one other block joins that one, since each of those moves
// can be put off until the token is needed.
#include "net/structure/agglomeration.hpp"

#include <algorithm>
#include <numeric>

#include "net/semantics/marking_rule.hpp"
#include "support/disjoint_sets.hpp"

namespace pnsim::net {
namespace {

class Agglomerator {
public:
    Agglomerator(const CoreNet& net, const IdleParts& idle)
        : net_(net),
          blocks_(net.places.size()),
          has_move_(net.places.size()),
          is_plain_(net.places.size(), true),
          has_other_source_(net.places.size()) {
        for (PlaceId p = 0; p < net.places.size(); ++p) {
            is_plain_[p] = net.places[p].capacity == unlimited && p < net.shown_places();
            has_other_source_[p] = net.places[p].initial > 0;
        }
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            if (!idle.dead_transitions[t]) note_arcs(net.transitions[t]);
        }
    }

    Agglomeration run() && {
        std::erase_if(moves_, [&](const Move& move) {
            const bool is_plain = is_plain_[move.from] && is_plain_[move.to];
            if (!is_plain) has_other_source_[move.to] = true;
            return !is_plain;
        });
        merge_cycles();
        // Each round takes time in proportion to the net, and few nets gain from more than two or three.
        for (int rounds_left = 16; rounds_left > 0 && merge_chains();) --rounds_left;
        Agglomeration found{.has_move = std::move(has_move_)};
        for (PlaceId p = 0; p < net_.places.size(); ++p) found.head.push_back(blocks_.find(p));
        return found;
    }

private:
    struct Move {
        PlaceId from = 0;
        PlaceId to = 0;
    };
    /// What the second rule asks of a block.
    struct Block {
        PlaceId feeder = none;  ///< the block from which all moves into it come
        bool has_other_source = false;
        int places_without_move = 0;
    };

    void note_arcs(const Transition& transition) {
        for (const Test& test : transition.tests) {
            if (test.high < unlimited) is_plain_[test.place] = false;
        }
        if (is_move(transition)) {
            const bool takes_first = transition.effects.front().takes();
            moves_.push_back(
                {transition.effects[takes_first ? 0 : 1].place, transition.effects[takes_first ? 1 : 0].place});
            has_move_[moves_.back().from] = true;
            return;
        }
        for (const ArcEffect& effect : transition.effects) {
            if (effect.post.fixed > 0) has_other_source_[effect.place] = true;
        }
        // A token that is only read stays where it is, just as if it had been taken and put back.
        for (const Test& test : transition.tests) {
            const ArcEffect* effect = transition.effect_on(test.place);
            if (test.low > (effect == nullptr ? 0 : effect->pre.fixed)) has_other_source_[test.place] = true;
        }
    }

    /// Merges the strong components of the moves between places, by Kosaraju's two searches.
    void merge_cycles() {
        const std::size_t size = net_.places.size();
        std::vector<std::vector<PlaceId>> forward(size);
        std::vector<std::vector<PlaceId>> backward(size);
        for (const Move& move : moves_) {
            forward[move.from].push_back(move.to);
            backward[move.to].push_back(move.from);
        }
        std::vector<PlaceId> finished;
        std::vector<bool> seen(size);
        for (PlaceId root = 0; root < size; ++root) {
            if (seen[root]) continue;
            seen[root] = true;
            for (std::vector<PlaceId> path{root}; !path.empty();) {
                std::vector<PlaceId>& left = forward[path.back()];
                if (left.empty()) {
                    finished.push_back(path.back());
                    path.pop_back();
                    continue;
                }
                if (!seen[left.back()]) path.push_back(left.back());
                seen[left.back()] = true;
                left.pop_back();
            }
        }
        std::ranges::reverse(finished);
        for (const PlaceId root : finished) {
            for (std::vector<PlaceId> open{root}; !open.empty();) {
                const PlaceId p = open.back();
                open.pop_back();
                if (!seen[p]) continue;
                seen[p] = false;
                blocks_.unite(root, p);
                open.insert(open.end(), backward[p].begin(), backward[p].end());
            }
        }
    }

    bool merge_chains() {
        std::vector<Block> blocks(net_.places.size());
        for (PlaceId p = 0; p < blocks.size(); ++p) {
            Block& block = blocks[blocks_.find(p)];
            block.has_other_source = block.has_other_source || has_other_source_[p];
            block.places_without_move += has_move_[p] ? 0 : 1;
        }
        for (const Move& move : moves_) {
            const PlaceId from = blocks_.find(move.from);
            Block& block = blocks[blocks_.find(move.to)];
            if (from == blocks_.find(move.to)) continue;
            if (block.feeder != none && block.feeder != from) block.has_other_source = true;
            block.feeder = from;
        }
        bool has_merged = false;
        for (PlaceId p = 0; p < blocks.size(); ++p) {
            if (blocks[p].feeder == none || blocks[p].has_other_source) continue;
            const PlaceId feeder = blocks_.find(blocks[p].feeder);
            const PlaceId own = blocks_.find(p);
            const int without_move = blocks[feeder].places_without_move + blocks[own].places_without_move;
            if (feeder == own || without_move > 1) continue;
            blocks_.unite(feeder, own);
            blocks[blocks_.find(p)].places_without_move = without_move;
            has_merged = true;
        }
        return has_merged;
    }

    const CoreNet& net_;
    DisjointSets blocks_;
    std::vector<Move> moves_;
    std::vector<bool> has_move_;
    std::vector<bool> is_plain_;          ///< it is one of the model's, and more tokens in it never stop a firing
    std::vector<bool> has_other_source_;  ///< it has or gets tokens other than by moves
};

}  // namespace

bool is_move(const Transition& transition) {
    if (transition.tests.size() != 1 || transition.effects.size() != 2 || !transition.room.empty()) return false;
    const Test& test = transition.tests.front();
    return test.low == 1 && test.high == unlimited &&
           std::ranges::all_of(transition.effects,
                               [&](const ArcEffect& effect) {
                                   const bool is_input = effect.place == test.place;
                                   return !effect.reset && effect.pre.is(is_input ? 1 : 0) &&
                                          effect.post.is(is_input ? 0 : 1);
                               }) &&
           transition.effect_on(test.place) != nullptr;
}

Agglomeration agglomerate(const CoreNet& net, const IdleParts& idle) {
    bool is_plain = true;
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        const Transition& transition = net.transitions[t];
        const Transition& first = net.transitions.front();
        const bool has_precedence = transition.phase != first.phase || may_be_weightless(transition) ||
                                    (!transition.is_timed() && !transition.has_priority_of(first));
        is_plain = is_plain && !has_precedence && (idle.dead_transitions[t] || is_tabular(net, transition));
    }
    if (is_plain) return Agglomerator(net, idle).run();
    Agglomeration apart{std::vector<PlaceId>(net.places.size()), std::vector<bool>(net.places.size())};
    std::iota(apart.head.begin(), apart.head.end(), 0);
    return apart;
}

}  // namespace pnsim::net
