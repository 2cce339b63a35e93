// Searches for pumps, and builds the coverability graph by Karp and Miller's algorithm.
#include "statespace/coverability/unbounded.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <deque>
#include <unordered_map>

#include "statespace/coverability/omega_marking.hpp"

namespace pnsim::statespace {
namespace {

Pump pump_at(const Explorer& explorer, StateId start, std::span<const TransitionId> loop,
             const std::vector<bool>& growing) {
    Pump pump;
    pump.prefix = trace_to(explorer, start);
    pump.loop.assign(loop.begin(), loop.end());
    for (PlaceId p = 0; p < growing.size(); ++p) {
        if (growing[p]) pump.grow.push_back(p);
    }
    return pump;
}

/// Searches paths for a marking that strictly covers an earlier one, within a budget of steps.
class PumpSearch {
public:
    PumpSearch(const Explorer& explorer, std::uint64_t effort)
        : explorer_(explorer), net_(explorer.net()), effort_(static_cast<std::int64_t>(effort)) {}

    [[nodiscard]] bool is_exhausted() const { return effort_ <= 0; }

    /// Tries the shortest loops first, and among those the earliest.
    std::optional<Pump> along_path_to(StateId state) {
        const auto size = static_cast<std::int64_t>(net_.places.size() + 1);
        path_ = explorer_.path_to(state, static_cast<std::size_t>(std::max<std::int64_t>(8, effort_ / size / 4)));
        markings_.resize(path_.size());
        for (std::size_t i = 0; i < path_.size(); ++i) explorer_.read(path_[i], markings_[i]);
        effort_ -= std::ssize(path_) * size + static_cast<std::int64_t>(explorer_.states() / 32);
        firings_.clear();
        // That order might never reach a long loop, so half of the budget is kept for loops that end at the last state.
        const std::int64_t half = effort_ / 2;
        for (std::size_t length = 1; length < path_.size() && !is_exhausted(); ++length) {
            const std::size_t last = path_.size() - 1 - length;
            for (std::size_t from = effort_ > half ? 0 : last; from <= last && !is_exhausted(); ++from) {
                effort_ -= 1 + size / 4;
                if (auto pump = between(from, from + length)) return pump;
            }
        }
        return std::nullopt;
    }

private:
    std::optional<Pump> between(std::size_t from, std::size_t to) {
        const std::vector<bool> growing = growth(markings_[from], markings_[to]);
        if (growing.empty()) return std::nullopt;
        if (firings_.empty()) firings_ = explorer_.firings_along(path_);
        for (std::size_t i = from; i < to; ++i) {
            effort_ -= 20 + std::ssize(net_.transitions);
            if (!OmegaMarking(net_, markings_[i], growing).surely_fires(firings_[i])) return std::nullopt;
        }
        return pump_at(explorer_, path_[from], std::span(firings_).subspan(from, to - from), growing);
    }

    const Explorer& explorer_;
    const CoreNet& net_;
    std::int64_t effort_;
    std::vector<StateId> path_;
    std::vector<Marking> markings_;
    std::vector<TransitionId> firings_;
};

/// Looks near the initial marking for a pump of one firing that only adds tokens. In a net with many transitions, the
/// sampled paths may all miss it.
std::optional<Pump> source_near_start(const Explorer& explorer, std::uint64_t effort) {
    constexpr StateId near = 16;
    const CoreNet& net = explorer.net();
    Successors scratch;
    Marking before;
    Marking after;
    std::uint64_t spent = 0;
    for (StateId state = 0; state < std::min<std::size_t>(near, explorer.expanded()); ++state) {
        explorer.read(state, before);
        for (const TransitionId t : explorer.firable(state, scratch)) {
            if (std::ranges::any_of(net.transitions[t].effects, &net::ArcEffect::may_remove)) continue;
            if (std::exchange(spent, spent + net.places.size() + net.transitions.size()) > effort) return std::nullopt;
            net::MarkingRule(net, before).fire(t, after);
            const std::vector<bool> growing = growth(before, after);
            if (growing.empty() || !OmegaMarking(net, before, growing).surely_fires(t)) continue;
            return pump_at(explorer, state, {&t, 1}, growing);
        }
    }
    return std::nullopt;
}

/// Builds a coverability graph, within a limit on nodes and on steps.
class KarpMiller {
public:
    KarpMiller(const CoreNet& net, bool prune) : net_(net), monotone_(is_monotone(net)), prune_(prune) {
        add({.marking = net.initial_marking()});
    }

    Coverability run(std::size_t max_nodes, const std::stop_token& stop) {
        constexpr std::size_t max_numbers = 20'000'000;
        max_nodes = std::min(max_nodes, max_numbers / (net_.places.size() + 1));
        while (!waiting_.empty() && graph_.nodes.size() < max_nodes && effort_ > 0 && !stop.stop_requested()) {
            // Depth first finds the omegas soonest, and with them the nodes that cover most.
            const std::uint32_t node = prune_ ? waiting_.back() : waiting_.front();
            prune_ ? waiting_.pop_back() : waiting_.pop_front();
            if (!covered_[node] && !expand(node, 2 * max_nodes)) return std::move(graph_);
        }
        graph_.covers_all = monotone_ && waiting_.empty();
        graph_.matches_all = graph_.covers_all && !prune_;
        return std::move(graph_);
    }

private:
    /// Adds the successors of a node. Returns false if a limit is reached before they are all added.
    bool expand(std::uint32_t node, std::size_t max_nodes) {
        const Marking marking = graph_.nodes[node].marking;
        const std::vector<bool> none_growing;
        const OmegaMarking omega_marking(net_, marking, none_growing);
        bool all_known = true;
        for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
            if (graph_.nodes.size() > max_nodes || effort_ <= 0) return false;
            effort_ -= 2;
            const std::optional<bool> enabled = omega_marking.is_enabled(t);
            all_known = all_known && enabled.has_value();
            if (enabled != true || (!monotone_ && !omega_marking.surely_fires(t))) continue;
            effort_ -= std::ssize(marking) + (monotone_ ? 0 : std::ssize(net_.transitions));
            Coverability::Node next{omega_marking.after(t), node, t};
            accelerate(next);
            const std::uint32_t target = add(std::move(next));
            if (!prune_ || target + 1 == graph_.nodes.size()) graph_.edges.push_back({node, target, t});
        }
        graph_.nodes[node].expanded = all_known;
        return true;
    }

    /// Sets to omega the places in which the node strictly covers one of its ancestors.
    void accelerate(Coverability::Node& next) {
        const auto is_omega_alike = [](Tokens a, Tokens b) { return (a == omega) == (b == omega); };
        for (std::uint32_t above = next.parent; above != none; above = graph_.nodes[above].parent) {
            const Marking& earlier = graph_.nodes[above].marking;
            effort_ -= 2 + std::ssize(earlier) / 16;
            // The proof in `repeats` follows single firings, so it cannot span an earlier acceleration.
            if (!monotone_ && !std::ranges::equal(earlier, next.marking, is_omega_alike)) return;
            const std::vector<bool> growing = growth(earlier, next.marking);
            if (growing.empty() || (!monotone_ && !repeats(above, next, growing))) continue;
            for (PlaceId p = 0; p < growing.size(); ++p) {
                if (growing[p]) next.marking[p] = omega;
            }
        }
    }

    /// Whether the firings from the ancestor `from` to `last` can be repeated however many tokens the growing places
    /// get.
    bool repeats(std::uint32_t from, const Coverability::Node& last, const std::vector<bool>& growing) {
        for (const Coverability::Node* node = &last;; node = &graph_.nodes[node->parent]) {
            effort_ -= 20 + std::ssize(net_.transitions);
            if (!OmegaMarking(net_, graph_.nodes[node->parent].marking, growing).surely_fires(node->by)) return false;
            if (node->parent == from) return true;
        }
    }

    /// The counts are compared as unsigned numbers, among which omega is the largest.
    bool covers(const Marking& larger, const Marking& smaller) {
        const auto at_least = [](Tokens a, Tokens b) { return static_cast<Word>(a) >= static_cast<Word>(b); };
        const auto first_less = std::ranges::mismatch(larger, smaller, at_least).in1;
        effort_ -= 1 + (first_less - larger.begin()) / 8;
        return first_less == larger.end();
    }

    std::uint32_t add(Coverability::Node node) {
        const auto id = static_cast<std::uint32_t>(graph_.nodes.size());
        if (prune_) {
            for (std::size_t i = maximal_.size(); i-- > 0;) {  // the newest are the likeliest
                if (covers(graph_.nodes[maximal_[i]].marking, node.marking)) return maximal_[i];
            }
            std::erase_if(maximal_, [&](std::uint32_t other) {
                return static_cast<bool>(covered_[other] = covers(node.marking, graph_.nodes[other].marking));
            });
            maximal_.push_back(id);
        } else if (const auto [entry, is_new] = numbers_.emplace(node.marking, id); !is_new) {
            return entry->second;
        }
        graph_.nodes.push_back(std::move(node));
        covered_.push_back(false);
        waiting_.push_back(id);
        return id;
    }

    const CoreNet& net_;
    bool monotone_;
    bool prune_;
    std::int64_t effort_ = 300'000'000;  // about a second
    Coverability graph_;
    std::deque<std::uint32_t> waiting_;
    std::unordered_map<Marking, std::uint32_t, boost::hash<Marking>> numbers_;
    std::vector<std::uint32_t> maximal_;
    std::vector<bool> covered_;
};

}  // namespace

// By Dickson's lemma every long enough path has a marking that covers an earlier one, so a sample of paths suffices.
std::optional<Pump> find_pump(const Explorer& explorer, std::uint64_t effort) {
    constexpr std::size_t samples = 64;
    PumpSearch search(explorer, effort);
    const std::size_t half = (explorer.states() + 1) / 2;
    for (std::size_t i = 0; i < std::min(samples, half) && !search.is_exhausted(); ++i) {
        const std::size_t back = half <= samples ? i : (i * 39 % samples) * half / samples;  // 39 scatters the samples
        if (auto pump = search.along_path_to(static_cast<StateId>(explorer.states() - 1 - back))) return pump;
    }
    return source_near_start(explorer, effort);
}

Trace trace_to(const Explorer& explorer, StateId state) {
    const std::vector<StateId> path = explorer.path_to(state);
    Trace trace{.firings = explorer.firings_along(path), .states = {path.begin(), path.end()}};
    explorer.read(state, trace.marking);
    return trace;
}

Coverability cover(const CoreNet& net, bool prune, std::size_t max_nodes, const std::stop_token& stop) {
    return KarpMiller(net, prune).run(max_nodes, stop);
}

}  // namespace pnsim::statespace
