// The part of a run's state that does not depend on how time is represented: tokens, and the meters that they drive.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "simulation/plan.hpp"
#include "simulation/readings.hpp"

namespace pnsim::simulation {

/// Times here are stamps: ticks since the last re-basing, as doubles. They are exact up to 2^53, and a token that is
/// older than that loses only digits that do not matter.
struct Token {
    double since = 0;       ///< in its place
    double born = 0;        ///< in its outermost flow
    std::uint32_t tag = 0;  ///< the series of its entrance or, in a flow with batches, its party

    void rebase(double stamp) {
        since -= stamp;
        born -= stamp;
    }

    void take_customers_of(const Token& other) {
        born = other.born;
        tag = other.tag;
    }
};

/// Its owner keeps it large enough, so that pushing needs no test.
class Ring {
public:
    /// Valid until the next push.
    const Token& pop() { return slots_[head_++ & mask_]; }
    /// The new last token, to be filled in.
    Token& push() { return slots_[tail_++ & mask_]; }
    void push_front(const Token& token) { slots_[--head_ & mask_] = token; }
    Token& operator[](std::uint32_t index) { return slots_[(head_ + index) & mask_]; }
    [[nodiscard]] std::uint32_t size() const { return tail_ - head_; }
    void clear() { head_ = tail_ = 0; }
    /// Removes `count` tokens that come after the first `staying`.
    void erase(std::uint32_t staying, std::uint32_t count) {
        for (std::uint32_t i = staying; i-- > 0;) (*this)[i + count] = (*this)[i];
        head_ += count;
    }
    /// Starting over whenever it is empty keeps a ring in its first few cache lines.
    void rewind_if_empty() {
        const std::uint32_t keep = head_ == tail_ ? 0 : ~0U;
        head_ &= keep;
        tail_ &= keep;
    }
    void reserve(Tokens tokens);

private:
    std::vector<Token> slots_;
    std::uint32_t head_ = 0;
    std::uint32_t tail_ = 0;
    std::uint32_t mask_ = 0;
};

/// An area is kept as the integral so far minus level * stamp, so a change of level costs one multiplication and
/// nothing is done for what does not change.
struct PlaceState {
    Tokens tokens = 0;
    Tokens max = 0;
    Tokens quiet = 0;
    double area = 0;
    std::span<const Watcher> watchers;
    Ring ring;
};

struct alignas(64) TransitionState {
    [[no_unique_address]] Action action;
    bool lacked_tokens = false;  ///< when an elaborate transition was last refreshed
    std::int64_t unmet = 0;      ///< see Watcher::shift
    Tokens clocks = 0;
    double busy = 0;
    std::uint64_t firings = 0;
    std::uint32_t next_draw = 0;
    std::uint32_t end_of_draws = 0;
};

static_assert(sizeof(TransitionState) == 64, "one cache line");

/// The integral of a quantity that changes seldom.
struct Gauge {
    double level = 0;
    double since = 0;
    double area = 0;

    /// A level that lasts no time adds nothing, even if it is infinite.
    void set(double next, double stamp) {
        if (stamp > since) area += level * (stamp - since);
        level = next;
        since = stamp;
    }

    /// For a level that nearly always stays as it is.
    void change(double next, double stamp) {
        if (next != level) set(next, stamp);
    }
};

struct Population {
    std::vector<double> time_with{0.0};
    std::uint64_t customers = 0;
    std::uint64_t most = 0;  ///< that `time_with` has room for
    double since = 0;
};

/// The durations of one series that wait to be handed over.
struct Block {
    double* durations = nullptr;
    std::uint32_t count = 0;
    std::uint16_t step = 0;  ///< 0 for `no_series`, which so needs no branch
    std::uint16_t size = 0;

    double& append() { return durations[std::exchange(count, count + step)]; }
};

/// A Change and a Move with their indices looked up, which halves the instructions of a firing.
struct WiredChange {
    PlaceState* place = nullptr;
    Tokens delta = 0;
    double amount = 0;                  ///< the same, ready to be multiplied by a time
    std::int64_t* own_unmet = nullptr;  ///< see Change::private_input
};

struct alignas(64) WiredMove {
    Ring* from = nullptr;
    Ring* to = nullptr;
    Block* wait = nullptr;
    Block* sojourn = nullptr;
    Population* population = nullptr;
    double is_new = 0;  ///< 1 or 0
    std::int64_t joins = 0;
    SeriesId entrance = no_series;
};

/// A place has more tokens than Plan::most_tracked.
class TooManyTokens : public Error {
public:
    using Error::Error;
};

class Board {
public:
    explicit Board(std::shared_ptr<const Plan> shared_plan);

    std::shared_ptr<const Plan> plan;
    double stamp = 0;  ///< now
    Ticks origin = 0;  ///< the time of stamp 0
    std::vector<PlaceState> places;
    std::vector<TransitionState> transitions;  ///< by rank
    std::vector<double> schedule_values;
    std::vector<Gauge> probes;
    std::vector<Gauge> blocked;  ///< by rank
    std::vector<Gauge> frozen;
    std::vector<Population> populations;
    Readings counted;              ///< what intricate firings moved; that of the others follows from their number
    DurationSink* sink = nullptr;  ///< set only while the run advances

    std::vector<WiredChange> changes;  ///< as the plan's
    std::vector<WiredMove> moves;

    std::vector<Rank> dirty;  ///< the first `dirty_count` must be refreshed; some may stand there twice
    std::size_t dirty_count = 0;

    /// Changes the marking and, if `Tell`, notes the transitions that this may concern.
    template <bool Tell>
    void change(const WiredChange& change, double now) {
        PlaceState& place = *change.place;
        const Tokens before = place.tokens;
        const auto sum = static_cast<std::uint64_t>(before) + static_cast<std::uint64_t>(change.delta);
        const auto after = static_cast<Tokens>(sum);
        if (sum > static_cast<std::uint64_t>(place.max)) [[unlikely]]
            reach_new_max(place, after);
        place.tokens = after;
        place.area -= change.amount * now;
        if constexpr (!Tell) return;
        if (change.own_unmet != nullptr) {
            *change.own_unmet += static_cast<std::int64_t>(after < place.quiet);
            return;
        }
        if (std::min(before, after) >= place.quiet) return;
        std::size_t count = dirty_count;
        for (const Watcher& watcher : place.watchers) {
            const std::int64_t crossed = std::int64_t{watcher.interval.holds(before)} - watcher.interval.holds(after);
            transitions[watcher.rank].unmet += crossed << watcher.shift;
            dirty[count] = watcher.rank;
            count += static_cast<std::size_t>(crossed & 1) | static_cast<std::size_t>(watcher.always);
        }
        dirty_count = count;
    }

    /// Once the duration is written where Block::append said.
    void hand_over_if_full(Block& block) {
        if (block.count == block.size) [[unlikely]]
            hand_over(block);
    }

    void record(SeriesId series, double duration) {
        blocks_[series].append() = duration;
        hand_over_if_full(blocks_[series]);
    }

    static void change_population(Population& population, std::int64_t change, double now) {
        const std::uint64_t before = population.customers;
        const double lasted = now - std::exchange(population.since, now);
        population.customers = before + static_cast<std::uint64_t>(change);
        if (population.customers > population.most) [[unlikely]]
            fit(population);
        population.time_with[before] += lasted;
    }

    /// The value of #place or of a schedule.
    [[nodiscard]] double variable(net::Op op, std::uint32_t index) const {
        return op == net::Op::tokens ? static_cast<double>(places[index].tokens) : schedule_values[index];
    }

    void refresh_probe(Rank rank);

    /// Throws Error for a fault that only running shows, with the time and the marking.
    [[noreturn]] void fail(const SourcePosition& position, const std::string& cause, const std::string& mend) const;
    [[noreturn]] void fail(const net::Formula& formula, const std::string& cause, const std::string& mend) const;
    /// Throws unless a place may tell that many tokens apart.
    void check_tracked(PlaceId place, Tokens tokens) const;

    /// Points the wired tables at this board's own state. A copy must call it.
    void wire();
    /// The initial marking, with every meter at zero.
    void reset();
    /// Moves the origin to now.
    void rebase();
    /// Adds the meters to `into`, sets them to zero, and hands over the durations that are waiting.
    void harvest(Readings& into);

private:
    [[gnu::cold]] void reach_new_max(PlaceState& place, Tokens tokens);
    [[gnu::cold]] static void fit(Population& population);
    void hand_over(Block& block);
    void harvest_transition(Rank rank, Readings& into);
    [[nodiscard]] std::string circumstances() const;

    std::vector<double> durations_;
    std::vector<Block> blocks_;  ///< by series
    std::vector<std::uint64_t> harvested_firings_;
    double harvested_at_ = 0;
};

}  // namespace pnsim::simulation
