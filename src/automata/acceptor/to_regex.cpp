// Turns an acceptor into a regular expression by state elimination (Brzozowski and McCluskey, 1963).
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "automata/acceptor/pattern.hpp"
#include "automata/acceptor/subsets.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::automata {
namespace {

constexpr std::size_t longest_pattern = 5'000'000;

/// A graph with patterns on its edges, from a new start to a new end. Removing a state joins each edge into it with
/// each edge out of it. The state that adds the least text goes first (Delgado and Morais, 2004).
class Elimination {
public:
    Elimination(const Nfa& nfa, const std::u32string& characters)
        : start_(nfa.size()), end_(nfa.size() + 1), nodes_(std::size_t{nfa.size()} + 2) {
        for (const std::uint32_t z : nfa.starts) connect(start_, z, Pattern::of_empty_word());
        for (std::uint32_t z = 0; z < nfa.size(); ++z) {
            if (nfa.accepting[z] != 0) connect(z, end_, Pattern::of_empty_word());
            for (const auto [letter, to] : nfa.row(z))
                connect(z, to,
                        letter == empty_input ? Pattern::of_empty_word() : Pattern::of_character(characters[letter]));
        }
        for (std::uint32_t z = 0; z < nfa.size(); ++z) queue_.emplace(nodes_[z].weight = weight_of(z), z);
    }

    /// Nothing if the pattern grows longer than that, or takes too long to make.
    std::optional<std::string> run(std::size_t longest) {
        while (!queue_.empty()) {
            const std::uint32_t z = queue_.extract(queue_.begin()).value().second;
            if (!eliminate(z, longest)) return std::nullopt;
        }
        std::string text = nodes_[start_].out[end_].text();
        return text.size() <= longest ? std::optional(std::move(text)) : std::nullopt;
    }

private:
    /// What an elimination adds to the text, and then the text that it copies. The second keeps a chain from being
    /// copied again for each of its states.
    using Weight = std::pair<double, double>;

    struct Node {
        std::map<std::uint32_t, Pattern> out;
        std::set<std::uint32_t> in;
        Pattern loop;
        std::size_t in_size = 0, out_size = 0;  ///< of the patterns on those edges
        Weight weight;
    };

    [[nodiscard]] Weight weight_of(std::uint32_t z) const {
        const Node& node = nodes_[z];
        const auto ins = static_cast<double>(node.in.size());
        const auto outs = static_cast<double>(node.out.size());
        const auto in_size = static_cast<double>(node.in_size);
        const auto out_size = static_cast<double>(node.out_size);
        return {in_size * (outs - 1) + out_size * (ins - 1) + static_cast<double>(node.loop.size()) * (ins * outs - 1),
                in_size + out_size};
    }

    void connect(std::uint32_t from, std::uint32_t to, Pattern pattern) {
        Pattern& edge = from == to ? nodes_[from].loop : nodes_[from].out[to];
        const std::size_t before = edge.size();
        edge.add(std::move(pattern));
        const std::size_t added = edge.size() - before;
        total_size_ += added;
        if (from == to) return;
        nodes_[to].in.insert(from);
        nodes_[to].in_size += added;
        nodes_[from].out_size += added;
    }

    void reweigh(std::uint32_t z) {
        if (queue_.erase({nodes_[z].weight, z}) > 0) queue_.emplace(nodes_[z].weight = weight_of(z), z);
    }

    bool eliminate(std::uint32_t z, std::size_t longest) {
        constexpr std::size_t cost_of_an_edge = 100;
        constexpr std::size_t most_work = 500'000'000;
        const Node node = std::move(nodes_[z]);
        total_size_ -= node.in_size + node.out_size + node.loop.size();
        for (const auto& [to, after] : node.out) {
            nodes_[to].in.erase(z);
            nodes_[to].in_size -= after.size();
        }
        for (const std::uint32_t from : node.in) {
            const Pattern before = std::move(nodes_[from].out.extract(z).mapped());
            nodes_[from].out_size -= before.size();
            for (const auto& [to, after] : node.out) {
                connect(from, to, Pattern::path(before, node.loop, after));
                work_ += cost_of_an_edge + before.size() + node.loop.size() + after.size();
                // Every state is useful, so nearly all the text on the edges will be part of the result.
                if (work_ > most_work || total_size_ > 2 * longest + 100) return false;
            }
            reweigh(from);
        }
        for (const auto& [to, after] : node.out) reweigh(to);
        return true;
    }

    std::uint32_t start_, end_;
    std::vector<Node> nodes_;
    std::set<std::pair<Weight, std::uint32_t>> queue_;
    std::size_t total_size_ = 0;
    std::size_t work_ = 0;
};

std::u32string characters_of(const Machine& acceptor) {
    std::u32string characters;
    for (std::uint32_t x = 0; x < acceptor.inputs.size(); ++x) {
        std::string_view rest = acceptor.inputs[x];
        const char32_t character = rest.empty() ? U'\n' : take_character(rest);
        if (!rest.empty() || character == '\n' || character == '\r') {
            throw Error(acceptor.position,
                        "the input " + quote(acceptor.inputs[x]) +
                            (rest.empty() ? " is a line break, which no pattern holds"
                                          : " has several characters, and a pattern has one for each input"),
                        "Rename it to a single character");
        }
        characters += character;
    }
    return characters;
}

/// The least DFA, or nothing if it is far larger than the acceptor.
std::optional<Nfa> small_dfa(Nfa nfa) {
    const AcceptorLimits limits{.most_states = 2 * std::uint64_t{nfa.size()} + 1000};
    try {
        return least_dfa(std::move(nfa), limits, {});
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace
}  // namespace pnsim::automata

// The length of the pattern depends much on the acceptor. So the given one, the least DFA and the least acceptor that
// is deterministic when read backwards are all tried, and the shortest result is kept.
std::string pnsim::to_regex(const Machine& acceptor) {
    using namespace automata;
    require_acceptor(acceptor);
    const std::u32string characters = characters_of(acceptor);
    std::optional<std::string> best;
    const auto attempt = [&](Nfa nfa) {
        if (nfa.edges.size() > longest_pattern / 2) return;
        std::optional<std::string> text =
            Elimination(useful_part(std::move(nfa)), characters).run(best ? best->size() - 1 : longest_pattern);
        if (text) best = std::move(text);
    };
    attempt(nfa_of(acceptor));
    if (std::optional<Nfa> dfa = small_dfa(nfa_of(acceptor))) attempt(std::move(*dfa));
    if (const std::optional<Nfa> dfa = small_dfa(reversed(nfa_of(acceptor)))) attempt(reversed(*dfa));
    if (best) return *best;
    throw Error(acceptor.position, "the pattern has passed its limit of 5 million characters",
                "Keep the language as an acceptor, which can be exponentially smaller", DiagnosticCode::limit_reached);
}
