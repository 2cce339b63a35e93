// Cuts events into steps, and works out what a set of them does to one local state.
#include "statespace/symbolic/relations.hpp"

#include <algorithm>
#include <tuple>

namespace pnsim::statespace::symbolic {
namespace {

std::uint64_t pair_key(std::uint32_t a, std::uint32_t b) { return std::uint64_t{a} << 32U | b; }

}  // namespace

Relations::Relations(const Encoding& encoding, Levels& levels, Budget& budget)
    : encoding_(encoding),
      levels_(levels),
      budget_(budget),
      claim_(budget),
      has_sums_(levels.height() + 1),
      tokens_(encoding.initial.size()),
      for_rule_(encoding.initial) {
    list_of({});
    for (const PlaceId p : encoding.variables) {
        if (encoding.members[p] > 1) has_sums_[levels.level_of(p)] = true;
    }
}

std::uint32_t Relations::chain_of(const Event& event) {
    const auto level_of = [&](const Touch& touch) { return levels_.level_of(touch.place); };
    std::vector<Touch> all = event.touches;
    std::ranges::sort(all, {}, [&](const Touch& touch) { return std::pair(level_of(touch), touch.place); });
    std::uint32_t chain = 0;
    for (auto first = all.begin(); first != all.end();) {
        const Level at = level_of(*first);
        const auto last = std::find_if(first, all.end(), [&](const Touch& touch) { return level_of(touch) != at; });
        Step step{.touches = {first, last}};
        if (std::ranges::any_of(step.touches, &Touch::by_rule)) step.transition = event.transition;
        const auto [known_step, is_new_step] = step_ids_.try_emplace(step, steps_.size());
        if (is_new_step) steps_.push_back(std::move(step));
        const auto [known, is_new] = chain_ids_.try_emplace(pair_key(known_step->second, chain), chains_.size());
        if (is_new) chains_.push_back({at, known_step->second, chain});
        chain = known->second;
        first = last;
    }
    budget_.spend(12 * all.size());
    return chain;
}

std::uint32_t Relations::list_of(ChainList chains) {
    std::ranges::sort(chains, std::greater{},
                      [&](std::uint32_t chain) { return pair_key(chains_[chain].level, chain); });
    return lists_.number_of(chains, claim_);
}

Relation Relations::relation_of(std::uint32_t events, std::uint32_t rivals) {
    if (const auto known = relation_ids_.find(pair_key(events, rivals)); known != relation_ids_.end())
        return known->second;
    // A cached call has 28 bits for a relation.
    if (relations_.size() >> 28U != 0) throw Stopped(Cutoff::memory);
    claim_.take(2 * sizeof(Entry) + 48);
    const auto top = [&](std::uint32_t list) { return lists_[list].empty() ? 0 : chains_[lists_[list].front()].level; };
    relations_.push_back({std::max(top(events), top(rivals)), events, rivals});
    return relation_ids_[pair_key(events, rivals)] = static_cast<Relation>(relations_.size() - 1);
}

/// Returns nothing if one of them is enabled in every marking.
std::optional<std::uint32_t> Relations::rivals_above(std::uint32_t rank, std::span<const Event> rivals) {
    ChainList ahead;
    for (const Event& rival : rivals) {
        if (rival.rank <= rank) continue;
        if (rival.touches.empty()) return std::nullopt;
        ahead.push_back(chain_of(rival));
    }
    return list_of(std::move(ahead));
}

std::vector<Relation> Relations::single_events() {
    std::map<std::uint32_t, std::optional<std::uint32_t>> rivals_by_rank;
    std::vector<Relation> found;
    for (const Event& event : encoding_.events) {
        if (!rivals_by_rank.contains(event.rank))
            rivals_by_rank[event.rank] = rivals_above(event.rank, encoding_.events);
        const std::optional<std::uint32_t> ahead = rivals_by_rank[event.rank];
        found.push_back(ahead ? relation_of(list_of({chain_of(event)}), *ahead) : none);
    }
    return found;
}

Rule Relations::rule_of(std::span<const Event> events, std::span<const Event> rivals) {
    std::map<std::uint32_t, ChainList> by_rank;
    for (const Event& event : events) by_rank[event.rank].push_back(chain_of(event));
    Rule rule{++rules_, std::vector<std::vector<Relation>>(levels_.height() + 1), levels_.height() + 1};
    for (const auto& [rank, chains] : by_rank) {
        const std::optional<std::uint32_t> ahead = rivals_above(rank, rivals);
        if (!ahead) continue;
        const Level top_rival = lists_[*ahead].empty() ? 1 : chains_[lists_[*ahead].front()].level;
        std::map<Level, ChainList> by_top;
        for (const std::uint32_t chain : chains) by_top[std::max(top_rival, chains_[chain].level)].push_back(chain);
        for (auto& [top, starting] : by_top) {
            rule.starting_at[top].push_back(relation_of(list_of(std::move(starting)), *ahead));
            rule.lowest = std::min(rule.lowest, top);
        }
    }
    return rule;
}

void Relations::load(const LocalState& state) {
    for (const auto& entry : loaded_) tokens_[entry.first] = 0;
    loaded_ = state;
    for (const auto& entry : loaded_) tokens_[entry.first] = entry.second;
}

bool Relations::allows(const Step& step, Level at) {
    for (const Touch& touch : step.touches) {
        if (tokens_[touch.place] < touch.low || tokens_[touch.place] > touch.high) return false;
    }
    if (step.transition == none) return true;
    const Event& event = *std::ranges::lower_bound(encoding_.events, step.transition, {}, &Event::transition);
    for (const Touch& touch : event.touches)
        for_rule_[touch.place] = levels_.level_of(touch.place) == at ? tokens_[touch.place] : touch.low;
    return net::MarkingRule(*encoding_.net, for_rule_).is_enabled(step.transition);
}

/// The step must just have been allowed.
LocalState Relations::after(const Step& step) {
    LocalState next = loaded_;
    for (const Touch& touch : step.touches) {
        Tokens tokens = 0;
        bool overflows = __builtin_add_overflow(tokens_[touch.place], touch.change, &tokens);
        const CoreNet& net = *encoding_.net;
        if (const auto* effect = touch.by_rule ? net.transitions[step.transition].effect_on(touch.place) : nullptr) {
            const auto moved = net::MarkingRule(net, for_rule_).transfer(step.transition, *effect);
            tokens = moved.left + moved.accepted;
            overflows = moved.offered > moved.room && net.places[touch.place].capacity == net::unlimited;
        }
        if (overflows) throw Error(net.places[touch.place].position, "the tokens of a place overflow 64 bits");
        auto entry = std::ranges::lower_bound(next, touch.place, {}, &LocalState::value_type::first);
        if (entry != next.end() && entry->first == touch.place) entry = next.erase(entry);
        if (tokens != 0) next.emplace(entry, touch.place, tokens);
    }
    return next;
}

/// The rivals that may still be enabled below the loaded state, or nothing if one surely is.
std::optional<std::uint32_t> Relations::rivals_after(std::uint32_t rivals, Level at) {
    if (lists_[rivals].empty()) return rivals;
    budget_.spend(2 * lists_[rivals].size());
    ChainList left;
    for (const std::uint32_t rival : lists_[rivals]) {
        const Chain chain = chains_[rival];
        if (chain.level < at) {
            left.push_back(rival);
        } else if (allows(steps_[chain.step], at)) {
            if (chain.rest == 0) return std::nullopt;
            left.push_back(chain.rest);
        }
    }
    std::ranges::sort(left);
    left.erase(std::unique(left.begin(), left.end()), left.end());
    return list_of(std::move(left));
}

Relations::Moves Relations::find_moves(Relation relation, Value value) {
    const Level at = level(relation);
    load(levels_.state(at, value));
    std::vector<Move> found;
    if (const std::optional<std::uint32_t> rivals = rivals_after(relations_[relation].rivals, at)) {
        const ChainList& all = lists_[relations_[relation].events];
        std::vector<std::tuple<Value, StepId, std::uint32_t>> outcomes;
        auto next = all.begin();
        for (; next != all.end() && chains_[*next].level == at; ++next) {
            const Chain chain = chains_[*next];
            if (!allows(steps_[chain.step], at)) continue;
            outcomes.emplace_back(levels_.value_of(at, after(steps_[chain.step])), has_sums_[at] ? chain.step : 0,
                                  chain.rest);
        }
        budget_.spend(8 + static_cast<std::size_t>(next - all.begin()) / 2 + 16 * outcomes.size());
        if (relations_[relation].later_events == none) relations_[relation].later_events = list_of({next, all.end()});
        if (next != all.end()) found.push_back({value, relation_of(relations_[relation].later_events, *rivals)});
        std::ranges::sort(outcomes);
        ChainList together;
        for (std::size_t i = 0; i < outcomes.size(); ++i) {
            const auto [to, step, rest] = outcomes[i];
            together.push_back(rest);
            if (i + 1 < outcomes.size() && std::get<0>(outcomes[i + 1]) == to && std::get<1>(outcomes[i + 1]) == step)
                continue;
            found.push_back({to, relation_of(list_of(std::exchange(together, {})), *rivals), step});
        }
    }
    std::vector<Moves>& table = relations_[relation].moves;
    const std::size_t size = std::max<std::size_t>(table.size(), value + 1);
    if (moves_.size() + found.size() > UINT32_MAX) throw Stopped(Cutoff::memory);
    claim_.take(2 * (found.size() * sizeof(Move) + (size - table.size()) * sizeof(Moves)));
    table.resize(size);
    table[value].begin = static_cast<std::uint32_t>(moves_.size());
    moves_.insert(moves_.end(), found.begin(), found.end());
    table[value].end = static_cast<std::uint32_t>(moves_.size());
    return table[value];
}

}  // namespace pnsim::statespace::symbolic
