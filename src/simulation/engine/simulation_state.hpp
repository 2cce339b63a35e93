// The part of a run's state that does not depend on the type of time: the marking, the tokens, and the statistics that
// they drive.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "simulation/engine/accumulators.hpp"
#include "simulation/engine/control_sums.hpp"
#include "simulation/engine/engine_tables.hpp"
#include "simulation/tokens/fifo_buffer.hpp"

namespace pnsim::simulation {

/// The changing state of a place.
///
/// `area` holds the integral of the tokens over time, minus tokens * stamp. So a change of the marking costs one
/// multiplication, and a place that does not change costs nothing.
struct alignas(64) PlaceState {
    Tokens tokens = 0;
    Tokens max = 0;
    Tokens threshold = 0;
    double area = 0;
    IndexRange watchers;  ///< A range of EngineTables::watchers.
    FifoBuffer fifo;
};

/// The changing state of a transition.
struct alignas(64) TransitionState {
    [[no_unique_address]] HotData hot;
    bool lacked_tokens = false;  ///< It lacked tokens when GeneralRules last refreshed it.
    /// Counts the tests that fail: those for tokens in the low 32 bits, and those for room in the high 32 bits.
    std::int64_t unmet = 0;
    Tokens clocks = 0;
    double busy = 0;  ///< The integral of `clocks`, stored in the same way as PlaceState::area.
    std::uint64_t firings = 0;
    std::uint32_t next_draw = 0;  ///< The range of its delays that have been drawn ahead and not yet used.
    std::uint32_t end_of_draws = 0;
};

static_assert(sizeof(PlaceState) == 64 && sizeof(TransitionState) == 64, "one cache line each");

/// The integral over time of a piecewise constant quantity.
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

    /// Does the same as `set`, but is quicker for a level that seldom changes.
    void change(double next, double stamp) {
        if (next != level) set(next, stamp);
    }
};

/// A sum about customers with records. It is a count or a sum of values, or else the area under `level`, which is
/// stored in the same way as PlaceState::area.
struct Tally {
    double sum = 0;
    double level = 0;

    void change_level(double change, double stamp) {
        level += change;
        sum -= change * stamp;
    }
};

/// An entry of the log that TableChoices::log_customers asks for.
struct CustomerEvent {
    enum class Kind : std::uint8_t {
        enters_flow,
        leaves_flow,
        is_lost,
        enters_place,
        leaves_place,
        clock_starts,
        clock_stops
    };

    Kind kind = Kind::enters_flow;
    std::uint32_t index = 0;     ///< The flow or the place. It is `none` for a clock.
    TransitionId by = none;      ///< The model's transition, or `none` for a token that no firing put.
    std::uint64_t customer = 0;  ///< CustomerRecord::serial
    Ticks time = 0;
    std::vector<double> attributes;
};

/// The number of customers in a flow, and for how long the flow has had each number.
struct Population {
    std::vector<double> time_with{0.0};
    std::uint64_t customers = 0;
    std::uint64_t max_customers = 0;  ///< The largest index of `time_with`.
    double since = 0;
};

/// A buffer for the durations of one series. It is flushed to the DurationSink when it is full.
struct alignas(16) DurationBlock {
    double* durations = nullptr;
    std::uint32_t count = 0;
    std::uint16_t step = 0;  ///< It is 0 for `no_series`, whose durations are thus dropped without a branch.
    std::uint16_t size = 0;

    double& append() { return durations[std::exchange(count, count + step)]; }
};

/// A Change whose indices are resolved to pointers into one run. With ResolvedMove, it halves the instructions of a
/// firing.
struct alignas(32) ResolvedChange {
    PlaceState* place = nullptr;
    Tokens delta = 0;
    double amount = 0;                      ///< `delta` as a double, ready to be multiplied by a time.
    std::int64_t* private_unmet = nullptr;  ///< The counter of the only watcher, if Change::private_input is set.
};

/// A Move whose indices are resolved to pointers into one run.
struct alignas(64) ResolvedMove {
    FifoBuffer* from = nullptr;
    FifoBuffer* to = nullptr;
    DurationBlock* wait = nullptr;
    DurationBlock* sojourn = nullptr;
    Population* population = nullptr;
    double is_new = 0;  ///< It is 1 for a new customer, and otherwise 0.
    std::int64_t population_change = 0;
    SeriesId entrance = no_series;
};

/// Returns the size of the block of numbers for each of `owners` transitions or series. Long blocks spread the cost of
/// filling or flushing them. Short ones keep a net in the cache, unless it is too large for that anyway.
[[nodiscard]] inline std::uint32_t block_size(std::uint32_t owners, std::uint32_t largest) {
    if (owners > EngineTables::max_in_the_cache) return largest / 2;
    return std::bit_floor(std::clamp<std::uint32_t>(512 * largest / (owners + 1), largest / 16, largest));
}

/// The marking of one run, its tokens, and its statistics since the last `collect`.
///
/// A stamp is a time stamp: the number of ticks since `origin`, as a double. The origin is moved forward now and then
/// by `rebase`, so that stamps stay precise however long the run is.
class SimulationState {
public:
    explicit SimulationState(std::shared_ptr<const EngineTables> shared_tables);

    std::shared_ptr<const EngineTables> tables;
    double stamp = 0;  ///< The current time.
    Ticks origin = 0;  ///< The time of stamp 0, counted from the start of the run.
    Table<PlaceState> places;
    Table<TransitionState> transitions;  ///< Indexed by slot.
    std::vector<double> schedule_values;
    std::vector<TimeWeighted> rewards;
    std::vector<TimeWeighted> blocked;  ///< By slot: 1 while only a full place disables the transition.
    std::vector<TimeWeighted> frozen;   ///< By slot: the number of its clocks that stand still at speed 0.
    std::vector<Population> populations;
    /// Holds the counts that do not follow from the numbers of firings, such as the tokens that GeneralRules moved.
    Accumulators counted;
    std::vector<Tally> tallies;
    mutable std::vector<CustomerEvent> log;  ///< Whoever reads it empties it.
    DurationSink* sink = nullptr;            ///< It is valid only while the run advances.

    Table<ResolvedChange> changes;  ///< These two have the same rows as those of EngineTables.
    Table<ResolvedMove> moves;

    /// The first `dirty_count` slots must be refreshed. A slot may occur twice.
    std::vector<TransitionSlot> dirty;
    std::size_t dirty_count = 0;
    ControlSums controls;

    [[nodiscard]] std::span<const Watcher> watchers_of(const PlaceState& place) const {
        return {watchers_ + place.watchers.begin, watchers_ + place.watchers.end};
    }

    /// Changes the marking of one place. With `NotifyWatchers`, it also updates the counts of unmet tests and adds the
    /// affected transitions to `dirty`.
    template <bool NotifyWatchers>
    void change(const ResolvedChange& change, double now) {
        PlaceState& place = *change.place;
        const Tokens before = place.tokens;
        const auto sum = static_cast<std::uint64_t>(before) + static_cast<std::uint64_t>(change.delta);
        const auto after = static_cast<Tokens>(sum);
        if (sum > static_cast<std::uint64_t>(place.max)) [[unlikely]]
            reach_new_max(place, after);
        place.tokens = after;
        place.area -= change.amount * now;
        if constexpr (!NotifyWatchers) return;
        if (change.private_unmet != nullptr) {
            *change.private_unmet += static_cast<std::int64_t>(after < place.threshold);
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

    /// Notes that the place is about to hold more tokens than it has since the last `collect`, and makes room for them.
    [[gnu::cold]] void reach_new_max(PlaceState& place, Tokens tokens);
    void reserve(FifoBuffer& fifo, Tokens tokens) { fifo.reserve(tokens, buffer_pool_); }

    [[nodiscard]] bool is_prompt() const { return prompt_; }
    /// Sends durations to that sink from now on, or drops them if it is null.
    void send_durations_to(DurationSink* next);

    /// Call this after writing the duration that DurationBlock::append made room for. `born` is that of its token.
    void flush_if_full(DurationBlock& block, double born) const {
        if (block.count == block.size) [[unlikely]]
            flush(block, born);
    }

    [[nodiscard]] SeriesId series_of(const DurationBlock& block) const {
        return static_cast<SeriesId>(&block - blocks_.data());
    }

    void record(SeriesId series, double duration, double born) {
        blocks_[series].append() = duration;
        flush_if_full(blocks_[series], born);
    }

    /// Records them one after another. The sink must not be prompt.
    void record_all(DurationBlock& block, std::span<const double> durations) const;

    void record_loss(FlowId flow, double born) {
        ++counted.flows[flow].lost;
        if (prompt_ && sink != nullptr) sink->lose(flow, stamp - born);
    }

    void record_start_of_service(PlaceId place, const Token& token, std::uint32_t of_class) const {
        if (prompt_ && sink != nullptr) sink->begin_service(place, stamp - token.since, stamp - token.born, of_class);
    }

    static void change_population(Population& population, std::int64_t change, double now) {
        const std::uint64_t before = population.customers;
        const double lasted = now - std::exchange(population.since, now);
        population.customers = before + static_cast<std::uint64_t>(change);
        if (population.customers > population.max_customers) [[unlikely]]
            grow_histogram(population, population.customers);
        population.time_with[before] += lasted;
    }
    [[gnu::cold]] static void grow_histogram(Population& population, std::uint64_t max_customers);

    /// Returns the number of tokens in a place, the value of a schedule, or a count of customers.
    [[nodiscard]] double variable(net::Op op, std::uint32_t index) const {
        if (op == net::Op::tokens) return static_cast<double>(places[index].tokens);
        return op == net::Op::schedule ? schedule_values[index]
                                       : static_cast<double>(places[tables->counter_of(index)].tokens);
    }

    /// Invalidates the cached terms. Call it after changing the marking, before evaluating a guard, a speed or a rate.
    void forget_shared_terms() { ++marking_serial_; }
    [[nodiscard]] double shared_term(std::uint32_t index) const {
        const KnownTerm& known = known_terms_[index];
        return known.marking_serial == marking_serial_ ? known.value : evaluate_shared_term(index);
    }

    void refresh_reward(TransitionSlot slot);

    /// Throws Error for a fault that only running shows, with the time and the marking.
    [[noreturn]] void fail(const SourcePosition& position, const std::string& cause, const std::string& hint) const;
    [[noreturn]] void fail(const net::Formula& formula, const std::string& cause, const std::string& hint) const;
    /// The time and the marking, as words to end a cause with.
    [[nodiscard]] std::string circumstances() const;
    [[noreturn, gnu::cold]] void throw_rate_too_high(const net::Transition& transition) const;
    /// Throws an Error with the code too_many_tokens if the place cannot store that many tokens one by one.
    void check_tracked(PlaceId place, Tokens tokens) const;

    /// Gives back the memory of the FIFO buffers, before another state is assigned to this one.
    void release_buffers();
    /// A copy points into its original until it calls this.
    void detach_from_original();
    /// Restores the initial marking, and sets all statistics to zero.
    void reset();
    /// Does for a net with 64-bit time what GeneralRules::create_tokens does for any other.
    void create_tokens(PlaceId place, Tokens count);
    /// Subtracts the current stamp from all stored stamps, so that it becomes 0.
    void rebase();
    /// Adds the statistics to `into`, sets them to zero, and flushes the buffered durations.
    void collect(Accumulators& into);

private:
    /// The cached value of a shared term, and the marking for which it holds.
    struct KnownTerm {
        double value = 0;
        std::uint64_t marking_serial = 0;
    };

    void resolve_pointers();
    [[nodiscard]] double evaluate(const net::Formula& formula) const;
    [[nodiscard, gnu::noinline]] double evaluate_shared_term(std::uint32_t index) const;
    void resolve_blocks();
    void flush(DurationBlock& block, double born) const;
    [[nodiscard]] double collect_reward(std::uint32_t reward);
    void collect_transition(TransitionSlot slot, Accumulators& into);

    const Watcher* watchers_;
    BufferPool buffer_pool_;
    Table<double> durations_;
    Table<DurationBlock> blocks_;  ///< Indexed by series.
    bool prompt_ = false;          ///< The sink wants each duration at once, so every block has size 1.
    std::vector<std::uint64_t> collected_firings_;
    double collected_at_ = 0;
    mutable std::vector<KnownTerm> known_terms_;
    std::uint64_t marking_serial_ = 1;
};

}  // namespace pnsim::simulation
