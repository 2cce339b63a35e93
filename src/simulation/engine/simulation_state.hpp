// The part of a run's state that does not depend on how time is represented: tokens, and the meters that they drive.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "simulation/engine/accumulators.hpp"
#include "simulation/engine/engine_tables.hpp"
#include "simulation/tokens/fifo_buffer.hpp"

namespace pnsim::simulation {

/// An area is kept as the integral so far minus level * stamp, so a change of level costs one multiplication and
/// nothing is done for what does not change.
struct alignas(64) PlaceState {
    Tokens tokens = 0;
    Tokens max = 0;
    Tokens threshold = 0;
    double area = 0;
    IndexRange watchers;  ///< in the plan's
    FifoBuffer fifo;
};

struct alignas(64) TransitionState {
    [[no_unique_address]] HotData hot;
    bool lacked_tokens = false;  ///< when an elaborate transition was last refreshed
    std::int64_t unmet = 0;      ///< see Watcher::shift
    Tokens clocks = 0;
    double busy = 0;
    std::uint64_t firings = 0;
    std::uint32_t next_draw = 0;
    std::uint32_t end_of_draws = 0;
};

static_assert(sizeof(PlaceState) == 64 && sizeof(TransitionState) == 64, "one cache line each");

/// The integral of a quantity that changes seldom.
struct TimeWeighted {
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
struct alignas(16) Block {
    double* durations = nullptr;
    std::uint32_t count = 0;
    std::uint16_t step = 0;  ///< 0 for `no_series`, which so needs no branch
    std::uint16_t size = 0;

    double& append() { return durations[std::exchange(count, count + step)]; }
};

/// A Change and a Move with their indices looked up, which halves the instructions of a firing.
struct alignas(32) WiredChange {
    PlaceState* place = nullptr;
    Tokens delta = 0;
    double amount = 0;                  ///< the same, ready to be multiplied by a time
    std::int64_t* own_unmet = nullptr;  ///< see Change::private_input
};

struct alignas(64) WiredMove {
    FifoBuffer* from = nullptr;
    FifoBuffer* to = nullptr;
    Block* wait = nullptr;
    Block* sojourn = nullptr;
    Population* population = nullptr;
    double is_new = 0;  ///< 1 or 0
    std::int64_t joins = 0;
    SeriesId entrance = no_series;
};

/// How many numbers each of so many `owners` should keep in a block. Long blocks spread the cost of filling or emptying
/// them; short ones keep a net in the cache, unless it is too large for that anyway.
[[nodiscard]] inline std::uint32_t block_size(std::uint32_t owners, std::uint32_t largest) {
    if (owners > EngineTables::max_in_the_cache) return largest / 2;
    return std::bit_floor(std::clamp<std::uint32_t>(256 * largest / (owners + 1), largest / 32, largest));
}

/// A place has more tokens than EngineTables::max_tracked.
class TooManyTokens : public Error {
public:
    using Error::Error;
};

class SimulationState {
public:
    explicit SimulationState(std::shared_ptr<const EngineTables> shared_tables);

    std::shared_ptr<const EngineTables> tables;
    double stamp = 0;  ///< now
    Ticks origin = 0;  ///< the time of stamp 0
    Table<PlaceState> places;
    Table<TransitionState> transitions;  ///< by rank
    std::vector<double> schedule_values;
    std::vector<TimeWeighted> rewards;
    std::vector<TimeWeighted> blocked;  ///< by rank
    std::vector<TimeWeighted> frozen;
    std::vector<Population> populations;
    Accumulators counted;          ///< what intricate firings moved; that of the others follows from their number
    DurationSink* sink = nullptr;  ///< set only while the run advances

    Table<WiredChange> changes;  ///< as the plan's
    Table<WiredMove> moves;

    std::vector<TransitionSlot> dirty;  ///< the first `dirty_count` must be refreshed; some may stand there twice
    std::size_t dirty_count = 0;

    [[nodiscard]] std::span<const Watcher> watchers_of(const PlaceState& place) const {
        return {watchers_ + place.watchers.begin, watchers_ + place.watchers.end};
    }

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
            *change.own_unmet += static_cast<std::int64_t>(after < place.threshold);
            return;
        }
        if (std::min(before, after) >= place.threshold) return;
        std::size_t count = dirty_count;
        for (const Watcher& watcher : watchers_of(place)) {
            const std::int64_t crossed = std::int64_t{watcher.interval.holds(before)} - watcher.interval.holds(after);
            transitions[watcher.slot].unmet += crossed << watcher.shift;
            dirty[count] = watcher.slot;
            count += static_cast<std::size_t>(crossed & 1) | static_cast<std::size_t>(watcher.always);
        }
        dirty_count = count;
    }

    /// Durations go to that sink from now on, or nowhere if it is null.
    void send_durations_to(DurationSink* next);

    /// Once the duration is written where Block::append said. `born` is that of its token.
    void hand_over_if_full(Block& block, double born) const {
        if (block.count == block.size) [[unlikely]]
            hand_over(block, born);
    }

    [[nodiscard]] SeriesId series_of(const Block& block) const {
        return static_cast<SeriesId>(&block - blocks_.data());
    }

    void record(SeriesId series, double duration, double born) {
        blocks_[series].append() = duration;
        hand_over_if_full(blocks_[series], born);
    }

    void record_loss(FlowId flow, double born) {
        ++counted.flows[flow].lost;
        if (prompt_ && sink != nullptr) sink->lose(flow, stamp - born);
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

    /// Whoever changes the marking calls this before a guard, a speed or a rate is evaluated.
    void forget_shared_terms() { ++marking_serial_; }
    [[nodiscard]] double shared_term(std::uint32_t index) const {
        const KnownTerm& known = known_terms_[index];
        return known.marking_serial == marking_serial_ ? known.value : evaluate_shared_term(index);
    }

    void refresh_reward(TransitionSlot slot);

    /// Throws Error for a fault that only running shows, with the time and the marking.
    [[noreturn]] void fail(const SourcePosition& position, const std::string& cause, const std::string& hint) const;
    [[noreturn]] void fail(const net::Formula& formula, const std::string& cause, const std::string& hint) const;
    [[noreturn, gnu::cold]] void refuse_rate(const net::Transition& transition) const;
    /// Throws unless a place may tell that many tokens apart.
    void check_tracked(PlaceId place, Tokens tokens) const;

    /// A copy points into its original until it calls this.
    void part_from_original();
    /// The initial marking, with every meter at zero.
    void reset();
    /// Of a narrow plan; see GeneralRules::bring.
    void bring(PlaceId place, Tokens count);
    /// Moves the origin to now.
    void rebase();
    /// Adds the meters to `into`, sets them to zero, and hands over the durations that are waiting.
    void collect(Accumulators& into);

private:
    struct KnownTerm {
        double value = 0;
        std::uint64_t marking_serial = 0;
    };

    void wire();
    [[nodiscard]] double evaluate(const net::Formula& formula) const;
    [[nodiscard, gnu::noinline]] double evaluate_shared_term(std::uint32_t index) const;
    [[gnu::cold]] void reach_new_max(PlaceState& place, Tokens tokens);
    [[gnu::cold]] static void fit(Population& population);
    void wire_blocks();
    void hand_over(Block& block, double born) const;
    [[nodiscard]] double collect_reward(std::uint32_t reward);
    void collect_transition(TransitionSlot slot, Accumulators& into);
    [[nodiscard]] std::string circumstances() const;

    const Watcher* watchers_;
    BufferPool buffer_pool_;
    Table<double> durations_;
    Table<Block> blocks_;  ///< by series
    bool prompt_ = false;  ///< the blocks are full with one duration
    std::vector<std::uint64_t> collected_firings_;
    double collected_at_ = 0;
    mutable std::vector<KnownTerm> known_terms_;
    std::uint64_t marking_serial_ = 1;
};

}  // namespace pnsim::simulation
