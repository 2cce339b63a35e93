// Partition refinement on lists of moves. As on a move table, rounds of Moore's algorithm go first, and Hopcroft's
// method takes over if they are slow. Before both, one pass settles all the states that reach no cycle (Revuz, 1992),
// which in a dictionary are nearly all.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "automata/acceptor/nfa.hpp"
#include "automata/acceptor/subsets.hpp"
#include "automata/hopcroft.hpp"

namespace pnsim::automata {
namespace {

/// The edges by their targets, for Hopcroft's method.
class InverseLists {
public:
    InverseLists(const Nfa& dfa, Numbers ranks) : back_(reversed(dfa)), ranks_(ranks), sources_(dfa.letters) {
        states_.resize(dfa.size());
        for (std::uint32_t z = 0; z < dfa.size(); ++z) {
            if (ranks[z] != Partition::unreachable) states_[ranks[z]] = z;
        }
    }

    void split_by(Numbers splitter, Hopcroft& classes) {
        for (const std::uint32_t rank : splitter) {
            for (const Edge edge : back_.row(states_[rank])) {
                if (ranks_[edge.to] != Partition::unreachable) sources_.add(edge.letter, ranks_[edge.to]);
            }
        }
        sources_.drain([&](std::uint32_t /*letter*/, const std::vector<std::uint32_t>& sources) {
            for (const std::uint32_t source : sources) classes.mark(source);
            classes.split_off_marked();
        });
    }

private:
    Nfa back_;
    Numbers ranks_;
    std::vector<std::uint32_t> states_;  ///< by rank
    ByLetter sources_;
};

/// A class is settled if it cannot split any more. The settled classes have the lowest numbers, and a round looks only
/// at the states of the others, which are open.
class Refinement {
public:
    Refinement(const Nfa& nfa, std::vector<std::uint32_t> order)
        : nfa_(nfa), order_(std::move(order)), class_of_(nfa.size(), Partition::unreachable) {}

    Partition run() {
        settle_acyclic_states();
        const std::size_t size = nfa_.size() + nfa_.edges.size();
        // Without Hopcroft's method to turn to, the rounds get more time.
        const std::size_t patience = has_choices_ ? 8 * size + 50'000'000 : 4 * size;
        for (std::size_t slow_work = 0; slow_work <= patience;) {
            const std::uint32_t before = open_classes_;
            const std::uint32_t after = split_open_classes();
            if (after == before || open_.empty()) return partition();
            if (after / 2 < before) slow_work += work_;
        }
        if (has_choices_) {
            for (const std::uint32_t z : open_) class_of_[z] = settled_++;
            open_classes_ = 0;
            return partition();
        }
        Hopcroft classes(partition(), order_);
        return classes.run(InverseLists(nfa_, classes.ranks()));
    }

private:
    [[nodiscard]] Partition partition() const { return renumbered(class_of_, std::size_t{settled_} + open_classes_); }

    /// Writes the state's signature into `items_` from `at` on, and returns its end. It is `own`, and the class that
    /// each edge leads to. The letters are part of it too, until the members of each class are known to share them.
    std::size_t write_signature(std::size_t at, std::uint32_t state, std::uint32_t own) {
        const std::span<const Edge> row = nfa_.row(state);
        if (const std::size_t room = at + 1 + 2 * row.size(); room > items_.size()) items_.resize(2 * room);
        std::uint32_t* item = items_.data() + at;
        *item++ = own;
        const auto write = [&](Edge edge) {
            *item++ = edge.letter;
            *item++ = edge.to;
        };
        if (share_letters_) {
            for (const Edge edge : row) *item++ = class_of_[edge.to];
        } else if (std::ranges::adjacent_find(row, {}, &Edge::letter) == row.end()) {
            for (const Edge edge : row) write({edge.letter, class_of_[edge.to]});
        } else {
            has_choices_ = true;
            choices_.clear();
            for (const Edge edge : row) choices_.push_back({edge.letter, class_of_[edge.to]});
            std::ranges::sort(choices_);
            std::for_each(choices_.begin(), std::unique(choices_.begin(), choices_.end()), write);
        }
        return item - items_.data();
    }

    /// A state that reaches no cycle comes after its successors in the order, so its signature is final at once. All
    /// the others form one open class.
    void settle_acyclic_states() {
        Flags is_open(nfa_.size());
        const auto is_settled = [&](Edge edge) { return class_of_[edge.to] != Partition::unreachable; };
        for (const std::uint32_t z : order_) {
            is_open[z] = std::ranges::all_of(nfa_.row(z), is_settled) ? 0 : 1;
            if (is_open[z] != 0) continue;
            const std::size_t end = write_signature(0, z, nfa_.accepting[z]);
            class_of_[z] = signatures_.number({items_.data(), end});
        }
        settled_ = signatures_.size();
        for (std::uint32_t z = 0; z < nfa_.size(); ++z) {
            if (is_open[z] != 0) open_.push_back(z);
        }
        for (const std::uint32_t z : open_) class_of_[z] = settled_;
        open_classes_ = open_.empty() ? 0 : 1;
        split_open_classes();
        share_letters_ = !has_choices_;
    }

    /// One round of Moore's algorithm. Returns the number of classes that the open ones became.
    std::uint32_t split_open_classes() {
        constexpr std::size_t batch = 64;
        signatures_.clear(open_.size());
        numbers_.resize(open_.size());
        std::array<std::size_t, batch + 1> ends{};
        std::array<std::uint32_t, batch> hashes{};
        const auto signature = [&](std::size_t i) { return Numbers(items_).subspan(ends[i], ends[i + 1] - ends[i]); };
        work_ = 0;
        for (std::size_t first = 0; first < open_.size(); first += batch) {
            const std::size_t count = std::min(batch, open_.size() - first);
            for (std::size_t i = 0; i < count; ++i) {
                const std::uint32_t z = open_[first + i];
                ends[i + 1] = write_signature(ends[i], z, 2 * class_of_[z] + nfa_.accepting[z]);
                work_ += 1 + nfa_.row(z).size();
            }
            for (std::size_t i = 0; i < count; ++i) hashes[i] = signatures_.hash(signature(i));
            for (std::size_t i = 0; i < count; ++i) numbers_[first + i] = signatures_.number(signature(i), hashes[i]);
        }
        adopt_classes();
        return signatures_.size();
    }

    /// Gives the open states their new classes, and settles those that are alone in theirs.
    void adopt_classes() {
        std::vector<std::uint32_t> classes(signatures_.size());
        for (const std::uint32_t number : numbers_) ++classes[number];
        const auto first_open = settled_ + static_cast<std::uint32_t>(std::ranges::count(classes, 1));
        open_classes_ = 0;
        for (std::uint32_t& size : classes) size = size == 1 ? settled_++ : first_open + open_classes_++;
        for (std::size_t i = 0; i < open_.size(); ++i) class_of_[open_[i]] = classes[numbers_[i]];
        std::erase_if(open_, [&](std::uint32_t z) { return class_of_[z] < settled_; });
    }

    const Nfa& nfa_;
    std::vector<std::uint32_t> order_;
    std::vector<std::uint32_t> class_of_;
    std::vector<std::uint32_t> open_;
    std::uint32_t settled_ = 0;
    std::uint32_t open_classes_ = 0;
    std::size_t work_ = 0;      ///< of the last round
    bool has_choices_ = false;  ///< some state has several edges with one letter
    bool share_letters_ = false;
    Sequences signatures_;
    std::vector<std::uint32_t> numbers_;  ///< of the open states' signatures
    std::vector<std::uint32_t> items_;
    std::vector<Edge> choices_;
};

}  // namespace

Partition equivalent_states(const Nfa& nfa) { return Refinement(nfa, postorder(nfa, nfa.starts)).run(); }

// If every state has an edge, then every state reaches a cycle, and their order does not matter.
Partition equivalent_subsets(const Nfa& dfa) {
    std::vector<std::uint32_t> order(dfa.size());
    std::iota(order.begin(), order.end(), 0);
    if (std::ranges::any_of(order, [&](std::uint32_t z) { return dfa.row(z).empty(); })) return equivalent_states(dfa);
    return Refinement(dfa, std::move(order)).run();
}

}  // namespace pnsim::automata
