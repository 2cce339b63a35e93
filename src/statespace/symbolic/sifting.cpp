// Moves each level in turn through a diagram, by swaps with its neighbours, and leaves it where the diagram was
// smallest.
#include <algorithm>
#include <bit>

#include "statespace/symbolic/reordering.hpp"

namespace pnsim::statespace::symbolic {
namespace {

/// The nodes of one level. The child of an edge is an index into the next layer.
struct Layer {
    Level origin = 0;  ///< its level in the old order
    std::vector<std::uint32_t> first_edge{0};
    std::vector<Edge> edges;

    [[nodiscard]] std::uint32_t nodes() const { return static_cast<std::uint32_t>(first_edge.size() - 1); }
    [[nodiscard]] std::span<const Edge> of(std::uint32_t node) const {
        return std::span(edges).subspan(first_edge[node], first_edge[node + 1] - first_edge[node]);
    }
    void end_node() { first_edge.push_back(static_cast<std::uint32_t>(edges.size())); }
};

class Sifter {
public:
    Sifter(const Forest& forest, Level top, Node root) : budget_(forest.budget()), claim_(budget_), layers_(top) {
        const std::vector<std::vector<Node>> nodes = forest.layers(top, root);
        claim_.take(forest.nodes() * sizeof(std::uint32_t));
        PagedArray<std::uint32_t> index(forest.nodes());
        for (Level level = 1; level <= top; ++level) {
            Layer& layer = layers_[level - 1];
            layer.origin = level;
            for (const Node node : nodes[level]) {
                index[forest.number(node)] = layer.nodes();
                for (const Edge edge : forest.edges(node))
                    layer.edges.push_back({edge.value, index[forest.number(edge.child)]});
                layer.end_node();
            }
            size_ += layer.edges.size();
            claim_.take(8 * layer.edges.size() * sizeof(Edge));
        }
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }

    /// The widest levels go first, as they have the most to gain.
    void sift_all(std::uint64_t deadline) {
        std::vector<std::pair<std::size_t, Level>> widths;
        for (const Layer& layer : layers_) {
            const auto is_other = [&](Edge edge) { return edge.value != layer.edges.front().value; };
            // Nothing is known yet of a level that has had only one value.
            if (std::ranges::any_of(layer.edges, is_other)) widths.emplace_back(layer.edges.size(), layer.origin);
        }
        std::ranges::sort(widths, std::greater{});
        for (std::size_t i = 0; i < widths.size() && budget_.spent() < deadline; ++i)
            sift(static_cast<std::size_t>(std::ranges::find(layers_, widths[i].second, &Layer::origin) -
                                          layers_.begin()));
    }

private:
    void sift(std::size_t start) {
        std::size_t at = start;
        std::size_t best = start;
        std::size_t least = size_;
        const auto move_to = [&](std::size_t goal) {
            for (; at < goal; ++at) swap_with_lower(at + 1);
            for (; at > goal; --at) swap_with_lower(at);
        };
        for (const bool rises : {false, true}) {
            move_to(start);
            while ((rises ? at + 1 < layers_.size() : at > 0) && size_ <= least + least / 5 &&
                   paths_below(rises ? at + 1 : at) < 8 * size_) {
                move_to(rises ? at + 1 : at - 1);
                if (size_ < least) std::tie(least, best) = std::pair(size_, at);
            }
        }
        move_to(best);
    }

    /// The paths through a layer and the next, which bound the edges of both after a swap.
    [[nodiscard]] std::size_t paths_below(std::size_t upper) const {
        std::size_t paths = 0;
        for (const Edge edge : layers_[upper].edges) paths += layers_[upper - 1].of(edge.child).size();
        return paths;
    }

    // The nodes of the upper layer stand for the same sets as before, so the layers above need no change.
    void swap_with_lower(std::size_t position) {
        Layer& upper = layers_[position];
        Layer& lower = layers_[position - 1];
        const std::size_t paths = paths_below(position);
        budget_.spend(16 + 2 * paths);
        Layer new_upper{lower.origin};
        Layer new_lower{upper.origin};
        table_.assign(std::bit_ceil(paths + paths / 2 + 1), none);
        for (std::uint32_t node = 0; node < upper.nodes(); ++node) {
            paths_.clear();
            for (const Edge edge : upper.of(node)) {
                for (const Edge next : lower.of(edge.child))
                    paths_.emplace_back(std::uint64_t{next.value} << 32U | edge.value, next.child);
            }
            std::ranges::sort(paths_);
            for (std::size_t i = 0; i < paths_.size(); ++i) {
                const auto value = static_cast<Value>(paths_[i].first >> 32U);
                new_lower.edges.push_back({static_cast<Value>(paths_[i].first), paths_[i].second});
                if (i + 1 == paths_.size() || paths_[i + 1].first >> 32U != value)
                    new_upper.edges.push_back({value, end_unique_node(new_lower)});
            }
            new_upper.end_node();
        }
        size_ += new_upper.edges.size() + new_lower.edges.size() - upper.edges.size() - lower.edges.size();
        upper = std::move(new_upper);
        lower = std::move(new_lower);
    }

    /// Makes a node of the layer's last edges, or drops them if it has that node. Returns the node.
    std::uint32_t end_unique_node(Layer& layer) {
        const std::span<const Edge> edges = std::span(layer.edges).subspan(layer.first_edge.back());
        std::size_t at = hash_of(edges) & (table_.size() - 1);
        while (table_[at] != none && !std::ranges::equal(layer.of(table_[at]), edges))
            at = (at + 1) & (table_.size() - 1);
        if (table_[at] == none) {
            table_[at] = layer.nodes();
            layer.end_node();
        }
        layer.edges.resize(layer.first_edge.back());
        return table_[at];
    }

    Budget& budget_;
    MemoryClaim claim_;
    std::vector<Layer> layers_;
    std::size_t size_ = 0;
    std::vector<std::uint32_t> table_;
    std::vector<std::pair<std::uint64_t, std::uint32_t>> paths_;
};

}  // namespace

std::optional<LevelOrder> sifted(Diagrams& diagrams, std::uint64_t steps) {
    const Budget& budget = diagrams.forest().budget();
    const std::uint64_t deadline = budget.spent() + steps;
    const auto [top, root] = diagrams.largest_part_found();
    if (root == empty_set) return std::nullopt;
    Sifter sifter(diagrams.forest(), top, root);
    const std::size_t before = sifter.size();
    // One level takes about ten steps for each edge, and a few levels would gain little.
    if (before > steps / 50) return std::nullopt;
    for (std::size_t last = SIZE_MAX; sifter.size() < last - last / 10;) {
        last = sifter.size();
        sifter.sift_all(deadline);
    }
    if (sifter.size() > before - before / 5) return std::nullopt;
    LevelOrder order = diagrams.levels().order();
    for (Level i = 0; i < top; ++i) order[i] = diagrams.levels().variables(sifter.layers()[i].origin);
    return order;
}

}  // namespace pnsim::statespace::symbolic
