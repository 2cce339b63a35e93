// The flows that cross a level are independent once no two begin, and no two end, at the same variable. Gaussian
// elimination modulo a prime brings them into that form.
#include "statespace/symbolic/order_score.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pnsim::statespace::symbolic {
namespace {

constexpr std::int64_t prime = 2'147'483'647;
using Flow = net::Sparse<Tokens>;

/// x * a - y * b.
Flow difference(std::int64_t x, const Flow& a, std::int64_t y, const Flow& b) {
    Flow result;
    result.reserve(a.size() + b.size());
    for (auto i = a.begin(), j = b.begin(); i != a.end() || j != b.end();) {
        const std::uint32_t index = std::min(i == a.end() ? none : i->index, j == b.end() ? none : j->index);
        std::int64_t weight = 0;
        if (i != a.end() && i->index == index) weight += x * (i++)->weight;
        if (j != b.end() && j->index == index) weight -= y * (j++)->weight;
        if (weight % prime != 0) result.push_back({index, weight % prime});
    }
    return result;
}

/// Subtracts earlier flows from later ones until `end` gives another variable for each, or the steps run out.
template <class End>
void separate(std::vector<Flow>& flows, std::size_t variables, const End& end, std::uint64_t& steps) {
    const std::uint64_t deadline = steps + 500'000;
    std::vector<const Flow*> owner(variables);
    for (Flow& flow : flows) {
        while (!flow.empty() && owner[end(flow).index] != nullptr && steps < deadline) {
            const Flow& other = *owner[end(flow).index];
            steps += 4 + (flow.size() + other.size()) / 2;
            flow = difference(end(other).weight, flow, end(flow).weight, other);
        }
        if (!flow.empty()) owner[end(flow).index] = &flow;
    }
    std::erase(flows, Flow{});
}

/// For each position, the bits that the flows need between it and the next.
std::vector<double> flow_bits(const Hypergraph& graph, const LevelOrder& groups, const Flows& flows,
                              const Arrangement& arrangement) {
    std::vector<std::uint32_t> column_of(flows.range.size());
    std::vector<std::uint32_t> position_of;
    std::vector<double> range_of;
    for (std::uint32_t position = 0; position < arrangement.size(); ++position) {
        for (const PlaceId p : groups[arrangement[position]]) {
            column_of[p] = static_cast<std::uint32_t>(position_of.size());
            position_of.push_back(position);
            range_of.push_back(flows.range[p]);
        }
    }
    std::vector<Flow> rows = flows.basis;
    for (Flow& row : rows) {
        for (net::Weighted& entry : row) entry = {column_of[entry.index], entry.weight % prime};
        std::erase_if(row, [](const net::Weighted& entry) { return entry.weight == 0; });
        std::ranges::sort(row, {}, &net::Weighted::index);
        graph.steps += 4 + 2 * row.size();
    }
    separate(
        rows, position_of.size(), [](const Flow& flow) { return flow.front(); }, graph.steps);
    std::ranges::stable_sort(rows, std::greater{}, [](const Flow& flow) { return flow.front().index; });
    separate(
        rows, position_of.size(), [](const Flow& flow) { return flow.back(); }, graph.steps);

    std::vector<double> bits(arrangement.size());
    for (const Flow& row : rows) {
        double before = 0;
        double after = 0;
        double most = 0;
        for (const net::Weighted& entry : row) {
            after += range_of[entry.index];
            most = std::max(most, range_of[entry.index]);
        }
        for (std::size_t i = 0; i + 1 < row.size(); ++i) {
            before += range_of[row[i].index];
            after -= range_of[row[i].index];
            const double needed = std::log2(1 + std::max(0.0, std::min({before, after, most})));
            bits[position_of[row[i].index]] += needed;
            bits[position_of[row[i + 1].index]] -= needed;
        }
    }
    std::partial_sum(bits.begin(), bits.end(), bits.begin());
    return bits;
}

}  // namespace

Flows flows_of(const Encoding& encoding, Budget& budget) {
    const std::size_t places = encoding.initial.size();
    std::vector<Flow> changes(places);
    std::vector<bool> is_linear(places, true);
    std::int64_t work = 200'000;
    for (std::uint32_t e = 0; e < encoding.events.size(); ++e) {
        for (const Touch& touch : encoding.events[e].touches) {
            if (touch.change != 0) changes[touch.place].push_back({e, touch.change});
            if (touch.by_rule) is_linear[touch.place] = false;
            work += 100;
        }
    }
    work = std::min<std::int64_t>(work, 50'000'000);
    const auto solve = [&](net::Semiflows wanted, std::int64_t most_work) {
        net::Elimination<Tokens> elimination(wanted, places, encoding.events.size(), most_work, budget.stop());
        for (const PlaceId p : encoding.variables) {
            if (is_linear[p]) elimination.add_row(p, changes[p]);
        }
        return elimination.run();
    };
    Flows flows{solve(net::Semiflows::basis, 60 * work), solve(net::Semiflows::some_positive, work)};
    const auto most_tokens = static_cast<double>(places == 0 ? 0 : std::ranges::max(encoding.initial));
    flows.range.assign(places, net::infinity);
    for (const Flow& flow : flows.positive) {
        double total = 0;
        for (const net::Weighted& term : flow)
            total += static_cast<double>(term.weight) * static_cast<double>(encoding.initial[term.index]);
        for (const net::Weighted& term : flow)
            flows.range[term.index] = std::min(flows.range[term.index], total / static_cast<double>(term.weight));
    }
    for (PlaceId p = 0; p < places; ++p) {
        const Tokens bound = encoding.members[p] == 1 ? encoding.net->places[p].bound : net::unlimited;
        flows.range[p] = std::min({flows.range[p], static_cast<double>(bound), std::max(1.0, most_tokens)});
    }
    budget.spend(static_cast<std::uint64_t>(work / 10));
    return flows;
}

double order_score(const Hypergraph& graph, const LevelOrder& groups, const Flows& flows,
                   const Arrangement& arrangement) {
    const std::vector<double> bits = flow_bits(graph, groups, flows, arrangement);
    const std::vector<std::uint32_t> position = positions_in(arrangement);
    std::vector<double> crossing(arrangement.size());
    for (const Hypergraph::Hyperedge& edge : graph.edges) {
        const auto [first, last] = std::ranges::minmax(edge.vertices, {}, [&](Vertex v) { return position[v]; });
        crossing[position[first]] += edge.weight;
        crossing[position[last]] -= edge.weight;
        graph.steps += 1 + edge.vertices.size() / 4;
    }
    std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
    // The flows are far from independent in their values, so only a part of their bits is counted.
    constexpr double share_of_bits = 0.5;
    const double most = std::ranges::max(bits);
    double sum = 0;
    for (std::size_t i = 0; i < bits.size(); ++i)
        sum += std::exp2(share_of_bits * (bits[i] - most)) * (1 + std::max(0.0, crossing[i]));
    graph.steps += 3 * bits.size();
    return share_of_bits * most + std::log2(sum);
}

}  // namespace pnsim::statespace::symbolic
