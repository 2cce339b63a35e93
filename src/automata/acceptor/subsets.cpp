// The subset construction. A set is a few words of bits if the acceptor is small, and else a sorted list.
#include "automata/acceptor/subsets.hpp"

#include <bit>
#include <utility>

namespace pnsim::automata {
namespace {

template <class Word, class Visit>
void for_each_bit(std::span<const Word> words, const Visit& visit) {
    for (std::size_t w = 0; w < words.size(); ++w) {
        for (Word bits = words[w]; bits != 0; bits &= bits - 1)
            visit(static_cast<std::uint32_t>(8 * sizeof(Word) * w + std::countr_zero(bits)));
    }
}

/// Sets as sorted lists.
class ListSets {
public:
    explicit ListSets(const Nfa& nfa) : nfa_(nfa), successors_(nfa) {}

    [[nodiscard]] static std::size_t width() { return Sequences::any_width; }
    std::vector<std::uint32_t> start() {
        std::vector<std::uint32_t> set = nfa_.starts;
        successors_.close(set);
        return set;
    }

    /// Calls `visit(letter, set)` for each successor, and returns whether the set accepts.
    template <class Visit>
    bool expand(const Sequences& sets, std::uint32_t number, const Visit& visit) {
        // The members of the next sets follow in the same array. Their edges lie anywhere, so they are fetched ahead.
        constexpr std::size_t ahead = 32;
        const Numbers set = sets[number];
        const Numbers all = sets.items();
        const std::size_t end = set.data() - all.data() + set.size();
        for (std::size_t i = end - set.size(); i < end && i + 2 * ahead < all.size(); ++i) {
            __builtin_prefetch(&nfa_.ends[all[i + 2 * ahead]]);
            __builtin_prefetch(&nfa_.accepting[all[i + 2 * ahead]]);
            __builtin_prefetch(nfa_.edges.data() + nfa_.ends[all[i + ahead]]);
        }
        successors_.for_each(set, visit);
        return nfa_.accepts_any(set);
    }
    std::uint64_t take_steps() { return successors_.take_steps(); }

private:
    const Nfa& nfa_;
    Successors successors_;
};

/// Sets as bits. Each state has a row with its closed successors for all letters, and a set's row is the union of its
/// members' rows.
class BitSets {
public:
    static bool suit(const Nfa& nfa) { return nfa.size() <= 512 && words_for(nfa) * nfa.letters <= 256; }

    explicit BitSets(const Nfa& nfa)
        : letters_(nfa.letters),
          width_(words_for(nfa)),
          start_(width_),
          accepting_(width_),
          joint_(width_ * letters_),
          rows_(nfa.size() * joint_.size()) {
        Successors successors(nfa);
        std::vector<std::uint32_t> starts = nfa.starts;
        successors.close(starts);
        insert(starts, start_.data());
        for (std::uint32_t z = 0; z < nfa.size(); ++z) {
            if (nfa.accepting[z] != 0) insert({&z, 1}, accepting_.data());
            successors.for_each({&z, 1}, [&](std::uint32_t letter, Numbers set) {
                insert(set, &rows_[z * joint_.size() + letter * width_]);
            });
        }
    }

    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] std::vector<std::uint32_t> start() const { return start_; }

    template <class Visit>
    bool expand(const Sequences& sets, std::uint32_t number, const Visit& visit) {
        const Numbers set = sets[number];
        const std::span<std::uint32_t> joint(joint_);
        std::ranges::fill(joint, 0);
        for_each_bit(set, [&](std::uint32_t z) {
            const std::uint32_t* const row = rows_.data() + z * joint.size();
            for (std::size_t i = 0; i < joint.size(); ++i) joint[i] |= row[i];
            steps_ += 1 + joint.size() / 16;
        });
        for (std::uint32_t letter = 0; letter < letters_; ++letter) {
            const Numbers next = joint.subspan(letter * width_, width_);
            if (std::ranges::any_of(next, [](std::uint32_t word) { return word != 0; })) visit(letter, next);
        }
        std::uint32_t accepted = 0;
        for (std::size_t w = 0; w < width_; ++w) accepted |= set[w] & accepting_[w];
        return accepted != 0;
    }
    std::uint64_t take_steps() { return std::exchange(steps_, 0); }

private:
    static std::size_t words_for(const Nfa& nfa) { return (nfa.size() + 31) / 32; }
    static void insert(Numbers states, std::uint32_t* bits) {
        for (const std::uint32_t z : states) bits[z / 32] |= 1U << (z % 32);
    }

    std::uint32_t letters_;
    std::size_t width_;
    std::vector<std::uint32_t> start_, accepting_, joint_, rows_;
    std::uint64_t steps_ = 0;
};

/// The successors of several subsets are hashed before any is looked up, so that the cache misses overlap.
template <class Sets>
Subsets construct(const Nfa& nfa, Budget budget) {
    struct Successor {
        std::uint32_t hash;
        std::size_t end;  ///< in `items`
    };
    constexpr std::size_t batch = 64;
    Sets form(nfa);
    Subsets found{.dfa = {.letters = nfa.letters, .starts = {0}}, .sets = Sequences(form.width())};
    found.are_bits = form.width() != Sequences::any_width;
    Nfa& dfa = found.dfa;
    found.sets.number(form.start());
    std::vector<Successor> waiting;
    PagedArray<std::uint32_t> items;
    std::size_t used = 0;
    const auto wait = [&](std::uint32_t letter, Numbers set) {
        items.grow_to(used + set.size());
        for (const std::uint32_t item : set) items[used++] = item;
        waiting.push_back({found.sets.hash(set), used});
        dfa.edges.push_back({letter, 0});
    };
    const auto spend = [&](std::uint64_t steps) {
        const std::uint64_t stored = sizeof(std::uint32_t) * (found.sets.items().size() + used);
        budget.spend(steps, found.sets.size(), stored + bytes_for(found.sets.size(), dfa.edges.size()));
    };
    while (dfa.size() < found.sets.size()) {
        std::size_t edge = dfa.edges.size();
        while (dfa.size() < found.sets.size() && waiting.size() < batch)
            dfa.close_row(form.expand(found.sets, dfa.size(), wait));
        std::size_t begin = 0;
        for (const auto [hash, end] : waiting) {
            dfa.edges[edge++].to = found.sets.number({items.data() + begin, end - begin}, hash);
            begin = end;
        }
        spend(form.take_steps() + Budget::look_up * waiting.size());
        waiting.clear();
        used = 0;
    }
    return found;
}

}  // namespace

Budget::Budget(const AcceptorLimits& limits, SourcePosition position, std::string job)
    : most_states_(std::min<std::uint64_t>(limits.most_states, 500'000'000)),  // so that all indices fit 32 bits
      most_bytes_(120 * std::max(most_states_, AcceptorLimits{}.most_states)),
      most_steps_(200 * std::max(most_states_, AcceptorLimits{}.most_states)),
      position_(std::move(position)),
      job_(std::move(job)) {}

void Budget::throw_error(std::uint64_t states, std::uint64_t bytes) const {
    const std::string reached = " with " + std::to_string(states) + " states";
    std::string limit = std::to_string(most_steps_ / 1'000'000) + " million steps" + reached;
    if (bytes > most_bytes_) limit = std::to_string(most_bytes_ / 1'000'000) + " MB of memory" + reached;
    if (states > most_states_) limit = std::to_string(most_states_) + " states";
    throw Error(position_, job_ + " has passed its limit of " + limit,
                "Raise `AcceptorLimits::most_states`; above 10 million, the limits on memory and steps grow with it",
                DiagnosticCode::limit_reached);
}

void Successors::close(std::vector<std::uint32_t>& states) {
    if (!has_empty_moves_ && std::ranges::adjacent_find(states, std::greater_equal{}) == states.end()) return;
    const auto is_new = [&](std::uint32_t z) {
        const std::uint64_t bit = std::uint64_t{1} << (z % 64);
        return (std::exchange(marks_[z / 64], marks_[z / 64] | bit) & bit) == 0;
    };
    std::size_t kept = 0;
    for (const std::uint32_t z : states) {
        if (is_new(z)) states[kept++] = z;
    }
    states.resize(kept);
    for (std::size_t i = 0; i < states.size() && has_empty_moves_; ++i) {
        const std::span<const Edge> row = nfa_->row(states[i]);
        for (auto edge = row.rbegin(); edge != row.rend() && edge->letter == empty_input; ++edge, ++steps_) {
            if (is_new(edge->to)) states.push_back(edge->to);
        }
    }
    steps_ += 2 * states.size();
    // Reading the marks in order sorts a set faster than comparisons do, unless the set is small beside the acceptor.
    if (marks_.size() > 16 * states.size()) {
        std::ranges::sort(states);
    } else {
        auto at = states.begin();
        for_each_bit(std::span<const std::uint64_t>(marks_), [&](std::uint32_t z) { *at++ = z; });
    }
    for (const std::uint32_t z : states) marks_[z / 64] = 0;
}

void Successors::follow(Numbers from, std::uint32_t letter, std::vector<std::uint32_t>& to) {
    to.clear();
    for (const std::uint32_t state : from) {
        for (const Edge edge : nfa_->row(state, letter)) to.push_back(edge.to);
    }
    steps_ += 2 * from.size() + to.size();
    close(to);
}

std::vector<std::uint32_t> Subsets::members(std::uint32_t state) const {
    const Numbers set = sets[state];
    if (!are_bits) return {set.begin(), set.end()};
    std::vector<std::uint32_t> listed;
    for_each_bit(set, [&](std::uint32_t z) { listed.push_back(z); });
    return listed;
}

Subsets subset_construction(const Nfa& nfa, const AcceptorLimits& limits, const SourcePosition& position) {
    const Budget budget(limits, position, "the subset construction");
    return BitSets::suit(nfa) ? construct<BitSets>(nfa, budget) : construct<ListSets>(nfa, budget);
}

// Once the dead states are gone, every subset but the empty one is live, so the DFA needs no trimming of its own.
Nfa least_dfa(Nfa nfa, const AcceptorLimits& limits, const SourcePosition& position) {
    const Flags kept = live(nfa);
    nfa = restricted(std::move(nfa), kept);
    if (nfa.starts.empty()) {
        Nfa rejects_all{.letters = nfa.letters, .starts = {0}};
        rejects_all.close_row(false);
        return rejects_all;
    }
    nfa = subset_construction(nfa, limits, position).dfa;
    return quotient(nfa, equivalent_subsets(nfa));
}

}  // namespace pnsim::automata
