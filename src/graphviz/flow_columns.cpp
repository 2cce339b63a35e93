// Finds the flow of a net. Without its pools, and cut where its tokens start, a net has few cycles left. The columns
// are the lengths of the longest paths in what remains, and each pool goes between the transitions that use it.
#include "graphviz/flow_columns.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

#include "support/disjoint_sets.hpp"
#include "support/graph_search.hpp"

namespace pnsim::graphviz {
namespace {

using Neighbours = std::vector<std::vector<std::size_t>>;

class FlowFinder {
public:
    FlowFinder(std::span<const FlowNode> nodes, std::span<const FlowArc> arcs)
        : nodes_(nodes), arcs_(arcs), columns_(nodes.size()) {}

    std::vector<FlowColumn> run() {
        list_flow_arcs();
        find_pools();
        list_flow_arcs();
        const std::vector<std::size_t> starts = find_starts();
        const Neighbours forward = without_returns(starts);
        assign_columns(forward, in_forward_order(forward, starts));
        centre_single_steps();
        find_parts();
        attach_side_parts();
        form_blocks();
        for (std::size_t n = 0; n < nodes_.size(); ++n) {
            for (const std::size_t next : after_[n]) {
                if (columns_[next].index < columns_[n].index) continue;
                ++columns_[n].outputs;
                ++columns_[next].inputs;
            }
        }
        return std::move(columns_);
    }

private:
    void list_flow_arcs() {
        before_.assign(nodes_.size(), {});
        after_.assign(nodes_.size(), {});
        has_side_arc_.assign(nodes_.size(), false);
        for (const auto& [from, to, moves_tokens] : arcs_) {
            if (moves_tokens && !columns_[from].is_beside && !columns_[to].is_beside) {
                after_[from].push_back(to);
                before_[to].push_back(from);
            } else if (moves_tokens) {
                has_side_arc_[from] = has_side_arc_[to] = true;
            }
        }
    }

    /// A pool is a marked place whose tokens come back, and which mostly serves transitions that have another input.
    /// Where two places could each be the other's pool, it is the one that is shared more, or else has fewer tokens.
    void find_pools() {
        std::vector<std::size_t> marked;
        for (std::size_t n = 0; n < nodes_.size(); ++n) {
            if (!nodes_[n].is_place) continue;
            columns_[n].is_beside = before_[n].empty() && after_[n].empty();
            if (nodes_[n].tokens > 0 && !nodes_[n].has_customers && !before_[n].empty()) marked.push_back(n);
        }
        std::ranges::sort(marked, std::greater(), [&](std::size_t p) {
            return std::tuple(before_[p].size() + after_[p].size(), -nodes_[p].tokens, p);
        });
        for (const std::size_t place : marked) {
            const auto has_another_input = [&](std::size_t t) {
                return std::ranges::any_of(before_[t],
                                           [&](std::size_t p) { return p != place && !columns_[p].is_beside; });
            };
            const auto served = std::ranges::count_if(after_[place], has_another_input);
            columns_[place].is_beside = served > 0 && 2 * served >= std::ssize(after_[place]);
        }
    }

    [[nodiscard]] bool is_source(std::size_t node) const {
        return before_[node].empty() && !after_[node].empty() && (nodes_[node].is_place || !takes_from_pool(node));
    }

    [[nodiscard]] bool takes_from_pool(std::size_t transition) const {
        return has_side_arc_[transition] &&
               std::ranges::any_of(arcs_, [&](const FlowArc& arc) { return arc.to == transition && arc.moves_tokens; });
    }

    /// The sources, and the marked places that get no tokens from an earlier start. A transition passes tokens on only
    /// when all its inputs have some, so each of two processes that meet has a start of its own.
    [[nodiscard]] std::vector<std::size_t> find_starts() const {
        std::vector<std::size_t> starts;
        std::vector<std::size_t> arrivals(nodes_.size());
        const auto start_at = [&](std::size_t start) {
            starts.push_back(start);
            ++arrivals[start];
            for (std::vector<std::size_t> waiting{start}; !waiting.empty();) {
                const std::size_t node = waiting.back();
                waiting.pop_back();
                for (const std::size_t next : after_[node]) {
                    if (++arrivals[next] == (nodes_[next].is_place ? 1 : before_[next].size())) waiting.push_back(next);
                }
            }
        };
        for (std::size_t n = 0; n < nodes_.size(); ++n) {
            if (is_source(n)) start_at(n);
        }
        for (std::size_t n = 0; n < nodes_.size(); ++n) {
            if (nodes_[n].tokens > 0 && !columns_[n].is_beside && arrivals[n] == 0) start_at(n);
        }
        return starts;
    }

    /// The arcs of the flow, but for those that bring tokens back to a start.
    [[nodiscard]] Neighbours without_returns(const std::vector<std::size_t>& starts) const {
        std::vector<BreadthFirstSearch::Edge> edges;
        for (std::size_t n = 0; n < nodes_.size(); ++n) {
            for (const std::size_t next : after_[n]) edges.emplace_back(n, next);
        }
        Neighbours forward = after_;
        for (const std::size_t start : starts) {
            if (before_[start].empty()) continue;
            for (const std::size_t reached : BreadthFirstSearch(nodes_.size(), edges).from({start}))
                std::erase(forward[reached], start);
        }
        return forward;
    }

    /// The reverse of the order in which a depth-first search leaves the nodes. Only an arc that closes a cycle leads
    /// back in it.
    [[nodiscard]] std::vector<std::size_t> in_forward_order(const Neighbours& forward,
                                                            std::vector<std::size_t> roots) const {
        for (const bool needs_no_input : {true, false}) {
            for (std::size_t n = 0; n < nodes_.size(); ++n) {
                if (before_[n].empty() == needs_no_input) roots.push_back(n);
            }
        }
        std::vector<std::size_t> order;
        std::vector<bool> is_seen(nodes_.size());
        std::vector<std::pair<std::size_t, std::size_t>> path;  // a node, and how many of its arcs have been followed
        const auto enter = [&](std::size_t node) {
            if (!is_seen[node]) path.emplace_back(node, 0);
            is_seen[node] = true;
        };
        for (const std::size_t root : roots) {
            for (enter(root); !path.empty();) {
                auto& [node, followed] = path.back();
                if (followed < forward[node].size()) {
                    enter(forward[node][followed++]);
                } else {
                    order.push_back(node);
                    path.pop_back();
                }
            }
        }
        std::ranges::reverse(order);
        return order;
    }

    /// Each node goes as far left as it can. Then a chain that only feeds another part moves up to that part.
    void assign_columns(Neighbours forward, const std::vector<std::size_t>& order) {
        std::vector<bool> is_done(nodes_.size());
        std::vector<bool> only_feeds(nodes_.size(), true);
        for (std::size_t n = 0; n < nodes_.size(); ++n) columns_[n].index = nodes_[n].is_place ? 1 : 0;
        for (const std::size_t node : order) {
            is_done[node] = true;
            std::erase_if(forward[node], [&](std::size_t next) { return is_done[next]; });
            only_feeds[node] = only_feeds[node] && forward[node].size() == 1;
            for (const std::size_t next : forward[node]) {
                columns_[next].index = std::max(columns_[next].index, columns_[node].index + 1);
                only_feeds[next] = only_feeds[next] && only_feeds[node];
            }
        }
        for (std::size_t i = order.size(); i-- > 0;) {
            if (only_feeds[order[i]]) columns_[order[i]].index = columns_[forward[order[i]].front()].index - 1;
        }
    }

    /// The column of the node's kind that is nearest to `position`, or the left one of two.
    [[nodiscard]] int column_near(double position, std::size_t node) const {
        const int parity = nodes_[node].is_place ? 1 : 0;
        return 2 * static_cast<int>(std::ceil((position - parity - 1) / 2)) + parity;
    }

    /// A transition that skips some columns, or leads back over them, goes halfway between its two places.
    void centre_single_steps() {
        for (std::size_t t = 0; t < nodes_.size(); ++t) {
            if (nodes_[t].is_place || has_side_arc_[t] || before_[t].size() != 1 || after_[t].size() != 1) continue;
            const int from = columns_[before_[t].front()].index;
            const int to = columns_[after_[t].front()].index;
            if (from != to) columns_[t] = {column_near((from + to) / 2.0, t), to < from};
        }
    }

    void find_parts() {
        DisjointSets parts(nodes_.size());
        for (std::uint32_t n = 0; n < nodes_.size(); ++n) {
            for (const std::size_t next : after_[n]) parts.unite(n, static_cast<std::uint32_t>(next));
        }
        for (std::uint32_t n = 0; n < nodes_.size(); ++n) parts_.push_back(parts.find(n));
    }

    [[nodiscard]] bool is_pool(std::size_t node) const { return nodes_[node].is_place && columns_[node].is_beside; }

    /// Each pool joins the part that has the fewest so far, and of those the one that takes from it first. Blocks are
    /// formed only if that leaves at most one part without a pool, and the parts are equally large.
    void form_blocks() {
        constexpr std::size_t fewest_parts = 3;
        std::map<std::size_t, std::size_t> sizes;
        std::map<std::size_t, std::vector<std::size_t>> takers;
        for (const FlowArc& arc : arcs_) {
            if (is_pool(arc.from)) takers[arc.from].push_back(arc.to);
        }
        for (std::size_t n = 0; n < nodes_.size(); ++n) {
            if (!is_pool(n)) ++sizes[parts_[n]];
        }
        const auto differs = [&](const auto& part) { return part.second != sizes.begin()->second; };
        if (sizes.size() < fewest_parts || std::ranges::any_of(sizes, differs)) return;
        std::vector<std::size_t> blocks = parts_;
        std::vector<std::size_t> pools(nodes_.size());
        std::size_t parts_with_pools = 0;
        for (const auto& [pool, transitions] : takers) {
            const auto claim = [&](std::size_t t) { return std::pair(pools[parts_[t]], columns_[t].index); };
            blocks[pool] = parts_[std::ranges::min(transitions, {}, claim)];
            parts_with_pools += pools[blocks[pool]]++ == 0 ? 1 : 0;
        }
        if (parts_with_pools + 1 < sizes.size()) return;
        for (std::size_t n = 0; n < nodes_.size(); ++n) columns_[n].block = blocks[n];
    }

    /// The parts of the flow that have a source, and the large ones, stay. Each other part, such as a pool or the
    /// breakdown of a server, moves to the middle of the nodes that it touches and that have their columns already.
    void attach_side_parts() {
        std::vector<std::size_t> sizes(nodes_.size());
        std::vector<bool> is_fixed(nodes_.size());
        for (std::size_t n = 0; n < nodes_.size(); ++n) ++sizes[parts_[n]];
        const std::size_t largest = std::ranges::max(sizes);
        for (std::size_t n = 0; n < nodes_.size(); ++n) {
            if (!is_pool(n) && (is_source(n) || sizes[parts_[n]] == largest)) is_fixed[parts_[n]] = true;
        }
        for (bool has_moved = true; has_moved;) {
            std::map<std::size_t, std::vector<int>> pulls;
            for (const FlowArc& arc : arcs_) {
                for (const auto& [own, other] : {std::pair(arc.from, arc.to), std::pair(arc.to, arc.from)}) {
                    if (!is_fixed[parts_[own]] && is_fixed[parts_[other]])
                        pulls[parts_[own]].push_back(columns_[other].index - columns_[own].index);
                }
            }
            for (std::size_t n = 0; n < nodes_.size(); ++n) {
                const auto pull = pulls.find(parts_[n]);
                if (pull == pulls.end()) continue;
                const auto [least, most] = std::ranges::minmax(pull->second);
                columns_[n].index = column_near(columns_[n].index + (least + most) / 2.0, n);
                is_fixed[parts_[n]] = true;
            }
            has_moved = !pulls.empty();
        }
    }

    std::span<const FlowNode> nodes_;
    std::span<const FlowArc> arcs_;
    std::vector<FlowColumn> columns_;
    Neighbours before_;  ///< by the arcs of the flow
    Neighbours after_;
    std::vector<std::size_t> parts_;  ///< for each node, one that stands for all that the flow connects it with
    std::vector<bool> has_side_arc_;  ///< it takes tokens from a pool, or gives some back
};

}  // namespace

std::vector<FlowColumn> flow_columns(std::span<const FlowNode> nodes, std::span<const FlowArc> arcs) {
    return nodes.empty() ? std::vector<FlowColumn>{} : FlowFinder(nodes, arcs).run();
}

}  // namespace pnsim::graphviz
