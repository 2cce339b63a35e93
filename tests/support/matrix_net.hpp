// Small random place/transition nets as matrices, and their reachability graphs by a plain, slow search.
#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "support/sketch.hpp"

namespace pnsim::test {

/// Places are called p0, p1 and so on, and transitions t0, t1. The matrices have a row for each transition.
struct MatrixNet {
    using Vector = std::vector<Tokens>;

    Vector initial;
    std::vector<Vector> pre;
    std::vector<Vector> post;
    std::vector<int> inhibitor;  ///< the place that must be empty, or -1

    /// The seed also chooses whether the net has weights or an inhibitor, and whether its firings keep the tokens.
    MatrixNet(unsigned seed, std::size_t most_places, std::size_t most_transitions) {
        std::mt19937 random(seed);
        const auto below = [&](std::size_t end) { return random() % end; };
        initial.resize(1 + below(most_places));
        for (std::size_t tokens = 1 + below(4); tokens > 0; --tokens) ++initial[below(places())];
        const auto arcs = [&](std::size_t count) {
            Vector weights(places());
            for (; count > 0; --count) {
                Tokens& weight = weights[below(places())];
                weight = seed % 5 == 0 ? weight + 1 : 1;
            }
            return weights;
        };
        for (std::size_t t = 1 + below(most_transitions); t > 0; --t) {
            const std::size_t inputs = below(20) == 0 ? 0 : 1 + below(1 + seed % 3);
            pre.push_back(arcs(inputs));
            post.push_back(arcs(seed % 2 == 0 ? inputs : below(4)));
            inhibitor.push_back(seed % 7 == 0 && below(3) == 0 ? static_cast<int>(below(places())) : -1);
            if (inhibitor.back() >= 0 && pre.back()[inhibitor.back()] > 0) inhibitor.back() = -1;
        }
    }

    [[nodiscard]] std::size_t places() const { return initial.size(); }
    [[nodiscard]] std::size_t transitions() const { return pre.size(); }

    [[nodiscard]] Sketch sketch() const {
        Sketch net;
        for (std::size_t p = 0; p < places(); ++p) net.place("p" + std::to_string(p), static_cast<int>(initial[p]));
        const auto arcs = [&](const Vector& weights) {
            std::string text;
            for (std::size_t p = 0; p < places(); ++p) {
                if (weights[p] > 0) text += " p" + std::to_string(p) + "*" + std::to_string(weights[p]);
            }
            return text;
        };
        for (std::size_t t = 0; t < transitions(); ++t) {
            const std::string inhibited = inhibitor[t] < 0 ? "" : " !p" + std::to_string(inhibitor[t]);
            net.transition("t" + std::to_string(t), arcs(pre[t]) + inhibited, arcs(post[t]));
        }
        return net;
    }

    [[nodiscard]] bool enables(const Vector& marking, std::size_t t) const {
        return std::ranges::equal(marking, pre[t], std::greater_equal{}) &&
               (inhibitor[t] < 0 || marking[inhibitor[t]] == 0);
    }
};

/// The reachability graph in breadth-first order, or its first part.
struct MatrixGraph {
    using States = std::set<std::size_t>;

    std::vector<MatrixNet::Vector> markings;
    std::vector<std::map<std::size_t, std::size_t>> edges;  ///< the target by transition

    MatrixGraph(const MatrixNet& net, std::size_t most) : markings{net.initial} {
        std::map<MatrixNet::Vector, std::size_t> numbers{{net.initial, 0}};
        for (std::size_t at = 0; at < markings.size() && markings.size() <= most; ++at) {
            edges.emplace_back();
            for (std::size_t t = 0; t < net.transitions(); ++t) {
                MatrixNet::Vector next = markings[at];
                if (!net.enables(next, t)) continue;
                for (std::size_t p = 0; p < net.places(); ++p) next[p] += net.post[t][p] - net.pre[t][p];
                if (numbers.emplace(next, markings.size()).second) markings.push_back(next);
                edges[at].emplace(t, numbers[next]);
            }
        }
    }

    [[nodiscard]] bool is_complete() const { return edges.size() == markings.size(); }
    [[nodiscard]] std::size_t size() const { return markings.size(); }

    [[nodiscard]] States future_of(std::size_t state) const {
        States seen{state};
        for (std::vector<std::size_t> open{state}; !open.empty();) {
            const std::size_t at = open.back();
            open.pop_back();
            for (const auto& [t, target] : edges[at]) {
                if (seen.insert(target).second) open.push_back(target);
            }
        }
        return seen;
    }

    [[nodiscard]] bool can_fire_after(std::size_t state, std::size_t t) const {
        return std::ranges::any_of(future_of(state), [&](std::size_t later) { return edges[later].contains(t); });
    }

    /// Murata's level of liveness.
    [[nodiscard]] int level_of(std::size_t t) const {
        bool fires = false;
        bool repeats = false;
        bool live = true;
        for (std::size_t state = 0; state < size(); ++state) {
            live = live && can_fire_after(state, t);
            if (!edges[state].contains(t)) continue;
            fires = true;
            repeats = repeats || future_of(edges[state].at(t)).contains(state);
        }
        return live ? 4 : (repeats ? 3 : static_cast<int>(fires));
    }
};

}  // namespace pnsim::test
