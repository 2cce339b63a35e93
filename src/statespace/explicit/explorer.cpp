// The breadth-first search runs in rounds. In each, the threads expand one slice of the queue each, and look the
// successors up in the state set, which nobody writes to meanwhile. Then one thread adds the new states, in order. The
// size of a round does not depend on the number of threads, so neither does the point at which a limit is met.
#include "statespace/explicit/explorer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "support/memory_limit.hpp"

namespace pnsim::statespace {
namespace {

constexpr std::size_t slices_in_a_round = 24;
constexpr std::size_t longest_slice = 1024;
/// States are looked up this many at a time, so that the first prefetch has arrived when the last has been issued.
constexpr std::size_t batch = 192;
/// This bit marks a target that is not yet a state, but an index into the slice's misses.
constexpr StateId missing = StateId{1} << 31U;

}  // namespace

/// A run of consecutive states of the queue, and all that one thread finds when it expands them.
struct alignas(64) Explorer::Slice {
    std::size_t begin = 0;
    std::size_t end = 0;
    Successors successors;
    /// For each state, the number of the slice's edges up to and including its own.
    std::vector<std::uint32_t> edge_ends;
    std::size_t edges = 0;
    std::size_t vanishing = 0;
    std::vector<StateId> targets;
    std::vector<std::uint8_t> fired;

    /// A successor that was not in the state set when the round began.
    struct Miss {
        Word hash = 0;
        std::uint32_t source = 0;  ///< counted from the slice's first state; until the slice is done, the edge
        StateId state = none;
    };
    std::vector<Miss> misses;
    std::vector<Word> missing_keys;
    /// The latest miss with each hash. It spares the serial step most duplicates, and an entry may be stale.
    std::array<std::uint32_t, 8192> recent{};

    std::vector<Word> hashes;
    std::vector<StateId> guesses;
};

Explorer::Explorer(const CoreNet& net, Keep keep, SearchLimits limits, SearchEnd search_end)
    : net_(net),
      keep_(keep),
      limits_(std::move(limits)),
      pool_(limits_.threads),
      generator_(net, Packing(net), std::move(search_end)),
      states_(packing().words()),
      slices_(slices_in_a_round) {
    limits_.most_states = std::clamp<std::uint64_t>(limits_.most_states, 1, StateSet::most_states);
    if (!limits_.most_bytes) limits_.most_bytes = default_memory_limit();
    std::vector<Word> key(packing().words());
    packing().pack(net.initial_marking(), key.data());
    states_.reserve(1, pool_);
    states_.add<0>(key.data(), states_.hash<0>(key.data()), 1);
    parents_.push_back(1);
    first_edge_.push_back(0);
    for (const net::Transition& transition : net.transitions) is_immediate_.push_back(transition.is_timed() ? 0 : 1);
    if (std::ranges::adjacent_find(is_immediate_, std::not_equal_to{}) == is_immediate_.end()) is_immediate_.clear();
}

Explorer::~Explorer() = default;

Cutoff Explorer::run(std::size_t pause_at) {
    constexpr std::size_t states_between_reports = 1U << 17U;
    static_assert(SuccessorGenerator::max_dense_words == 2);
    while (!is_complete() && states() < pause_at) {
        if (limits_.stop.stop_requested()) return Cutoff::interrupted;
        const std::size_t before = expanded_;
        const std::size_t words = states_.words();
        const Cutoff cutoff = words == 1 ? round<1>() : (words == 2 ? round<2>() : round<0>());
        if (cutoff != Cutoff::none) return cutoff;
        if (limits_.progress && before / states_between_reports != expanded_ / states_between_reports) {
            limits_.progress(states());
        }
    }
    return Cutoff::none;
}

template <std::size_t Words>
Cutoff Explorer::round() {
    // The successors of a round must not take much memory, even if every transition is enabled.
    constexpr std::size_t words_in_a_slice = std::size_t{1} << 19U;
    const std::size_t words_of_a_state = (net_.transitions.size() + 1) * states_.words();
    const std::size_t longest = std::clamp<std::size_t>(words_in_a_slice / words_of_a_state, 1, longest_slice);
    const std::size_t count = std::min({slices_.size(), (states() - expanded_ + longest - 1) / longest,
                                        1 + slices_.size() * words_in_a_slice / words_of_a_state});
    if (words_of_a_state > slices_.size() * words_in_a_slice && !has_room_for_successors()) return Cutoff::memory;
    const std::span<Slice> slices(slices_.data(), count);
    for (std::size_t i = 0; i < count; ++i) {
        slices[i].begin = expanded_ + i * longest;
        slices[i].end = std::min(states(), slices[i].begin + longest);
    }
    pool_.for_each(count, [this](std::size_t i) { expand<Words>(slices_[i]); });

    std::size_t most = states();
    std::uint64_t edges = edges_;
    for (const Slice& slice : slices) {
        if (!slice.successors.needed.empty()) return widen(slices);
        most += slice.misses.size();
        edges += slice.edges;
    }
    most = std::min<std::size_t>(most, limits_.most_states);
    if (!fits(states_.bytes_for(most), most, edges)) return Cutoff::memory;
    states_.reserve(most, pool_);
    parents_.grow_to(most / 32 + 1);
    for (Slice& slice : slices) {
        if (!commit<Words>(slice)) return Cutoff::states;
    }
    return Cutoff::none;
}

template <std::size_t Words>
void Explorer::expand(Slice& slice) const {
    slice.edges = slice.vanishing = slice.successors.size = 0;
    slice.successors.needed.clear();
    slice.edge_ends.clear();
    slice.targets.clear();
    slice.misses.clear();
    slice.missing_keys.clear();
    slice.fired.resize(net_.transitions.size());
    const bool has_both_kinds = !is_immediate_.empty();
    for (std::size_t state = slice.begin; state < slice.end; ++state) {
        const std::size_t first = slice.successors.size;
        generator_.expand<Words>(states_.key<Words>(state), slice.successors);
        if (has_both_kinds && first < slice.successors.size)
            slice.vanishing += is_immediate_[slice.successors.transitions[first]];
        slice.edge_ends.push_back(static_cast<std::uint32_t>(slice.edges + slice.successors.size));
        if (slice.successors.size >= batch || state + 1 == slice.end) look_up<Words>(slice);
    }
    std::uint32_t source = 0;
    for (Slice::Miss& miss : slice.misses) {
        while (slice.edge_ends[source] <= miss.source) ++source;
        miss.source = source;
    }
}

template <std::size_t Words>
void Explorer::look_up(Slice& slice) const {
    const std::size_t count = std::exchange(slice.successors.size, 0);
    const std::size_t words = states_.words<Words>();
    if (slice.hashes.size() < count) {
        slice.hashes.resize(count);
        slice.guesses.resize(count);
    }
    const Word* const keys = slice.successors.keys.data();
    const TransitionId* const transitions = slice.successors.transitions.data();
    Word* const hashes = slice.hashes.data();
    StateId* const found = slice.guesses.data();
    std::uint8_t* const fired = slice.fired.data();
    for (std::size_t i = 0; i < count; ++i) {
        states_.prefetch(hashes[i] = states_.hash<Words>(keys + i * words));
        fired[transitions[i]] = 1;
    }
    for (std::size_t i = 0; i < count; ++i) {
        found[i] = states_.guess(hashes[i]);
        __builtin_prefetch(states_.key<Words>(found[i] == none ? 0 : found[i]));
    }
    for (std::size_t i = 0; i < count; ++i) {
        const Word* const key = keys + i * words;
        if (found[i] != none) {
            if (states_.same<Words>(states_.key<Words>(found[i]), key)) continue;
            found[i] = states_.find<Words>(key, hashes[i]);
            if (found[i] != none) continue;
        }
        std::uint32_t& miss = slice.recent[hashes[i] % slice.recent.size()];
        if (miss >= slice.misses.size() || !states_.same<Words>(slice.missing_keys.data() + miss * words, key)) {
            miss = static_cast<std::uint32_t>(slice.misses.size());
            slice.misses.push_back({hashes[i], static_cast<std::uint32_t>(slice.edges + i)});
            for (std::size_t word = 0; word < words; ++word) slice.missing_keys.push_back(key[word]);
        }
        found[i] = missing | miss;
    }
    if (has_edges()) slice.targets.insert(slice.targets.end(), found, found + count);
    slice.edges += count;
}

/// Adds the slice's new states to the state set. Returns false if the limit on states stopped it.
template <std::size_t Words>
bool Explorer::commit(Slice& slice) {
    constexpr std::size_t ahead = 24;
    const std::size_t count = slice.misses.size();
    for (std::size_t i = 0; i < std::min(ahead, count); ++i) states_.prefetch(slice.misses[i].hash);
    for (std::size_t i = 0; i < count; ++i) {
        if (i + ahead < count) states_.prefetch(slice.misses[i + ahead].hash);
        Slice::Miss& miss = slice.misses[i];
        const std::size_t before = states();
        const Word* const key = slice.missing_keys.data() + i * states_.words<Words>();
        const StateId state = states_.add<Words>(key, miss.hash, limits_.most_states);
        if (state == none) {
            commit_edges(slice, miss.source);
            return false;
        }
        if (has_edges()) miss.state = state;
        const std::size_t bit = before + slice.begin + miss.source;
        parents_[bit / 64] |= Word{state == before} << (bit % 64);
    }
    commit_edges(slice, slice.end - slice.begin);
    vanishing_ += slice.vanishing;
    return true;
}

void Explorer::commit_edges(const Slice& slice, std::size_t sources) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < sources; ++i) {
        if (slice.edge_ends[i] == count && deadlocks_++ == 0) first_deadlock_ = static_cast<StateId>(expanded_ + i);
        count = slice.edge_ends[i];
        if (has_edges()) first_edge_.push_back(edges_ + count);
    }
    if (has_edges()) {
        targets_.grow_to(edges_ + count);
        for (std::size_t i = 0; i < count; ++i) {
            const StateId target = slice.targets[i];
            targets_[edges_ + i] = target < missing ? target : slice.misses[target - missing].state;
        }
    }
    edges_ += count;
    expanded_ += sources;
}

// Edges are kept only so that a depth-first search can walk them, so its stacks must fit into memory too.
std::uint64_t Explorer::bytes_with(std::size_t bytes, std::size_t states, std::uint64_t edges) const {
    constexpr std::size_t per_state_with_edges = 24;
    bytes += states / 4;
    if (has_edges()) bytes += states * per_state_with_edges + edges * sizeof(StateId);
    return bytes;
}

// In a very large net the successors of one marking can take gigabytes, and a slice holds each in two growing vectors.
bool Explorer::has_room_for_successors() const {
    const std::size_t successors = generator_.max_firings(key(static_cast<StateId>(expanded_)));
    const std::size_t most = states() + successors;
    return fits(states_.bytes_for(most) + 4 * successors * states_.words() * sizeof(Word), most, edges_ + successors);
}

/// Repacks all states with wider fields, because a successor did not fit. The round is then repeated.
Cutoff Explorer::widen(std::span<const Slice> slices) {
    Marking needed(net_.places.size());
    for (const Slice& slice : slices) {
        const Marking& own = slice.successors.needed;
        for (PlaceId p = 0; p < own.size(); ++p) needed[p] = std::max(needed[p], own[p]);
    }
    Packing wider = packing().widened(needed);
    if (!fits(states() * (wider.words() + states_.words()) * sizeof(Word), states(), edges_)) return Cutoff::memory;
    states_.repack(packing(), wider, pool_);
    generator_ = SuccessorGenerator(net_, std::move(wider), generator_.search_end());
    return Cutoff::none;
}

void Explorer::drop_edges() {
    keep_ = Keep::nothing;
    first_edge_ = {};
    targets_ = {};
}

std::uint64_t Explorer::vanishing() const {
    if (!is_immediate_.empty() || std::ranges::any_of(net_.transitions, &net::Transition::is_timed)) return vanishing_;
    return expanded_ - deadlocks_;
}

std::vector<bool> Explorer::fired() const {
    std::vector<bool> all(net_.transitions.size());
    for (const Slice& slice : slices_) {
        for (std::size_t t = 0; t < slice.fired.size(); ++t) all[t] = all[t] || slice.fired[t] != 0;
    }
    return all;
}

std::span<const TransitionId> Explorer::firable(StateId state, Successors& scratch) const {
    scratch.size = 0;
    generator_.expand<0>(key(state), scratch);
    return {scratch.transitions.data(), scratch.size};
}

std::vector<StateId> Explorer::path_to(StateId state, std::size_t most) const {
    std::vector<StateId> path{state};
    std::size_t word = parents_.size();
    std::size_t ones_below = states();
    while (state != 0 && path.size() < most) {
        while (ones_below > state) ones_below -= std::popcount(parents_[--word]);
        Word bits = parents_[word];
        for (std::size_t skipped = ones_below; skipped < state; ++skipped) bits &= bits - 1;
        state = static_cast<StateId>(word * 64 + std::countr_zero(bits) - state);
        path.push_back(state);
    }
    std::ranges::reverse(path);
    return path;
}

std::vector<TransitionId> Explorer::firings_along(std::span<const StateId> path) const {
    std::vector<TransitionId> firings;
    Successors successors;
    for (std::size_t step = 1; step < path.size(); ++step) {
        const std::span<const TransitionId> choices = firable(path[step - 1], successors);
        std::size_t choice = 0;
        while (!states_.same<0>(successors.keys.data() + choice * states_.words(), key(path[step]))) ++choice;
        firings.push_back(choices[choice]);
    }
    return firings;
}

}  // namespace pnsim::statespace
