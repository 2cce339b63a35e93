// The simulator's tables for one net: for each place and transition, the least machinery that gives its meaning.
#pragma once

#include <bit>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "net/semantics/compiled_net.hpp"
#include "simulation/engine/timebase.hpp"
#include "simulation/fast/huge_pages.hpp"
#include "simulation/fast/linear_form.hpp"
#include "simulation/random/sampler.hpp"

namespace pnsim::simulation {

using net::FlowId;
using net::none;
using net::PlaceId;
using net::TransitionId;

/// A transition's position when all are sorted by phase, priority and name. Probes come after the transitions.
using TransitionSlot = std::uint32_t;

/// A stream of durations: the waits in one place before one transition, or the sojourns through one gate.
using SeriesId = std::uint32_t;
constexpr SeriesId no_series = 0;

struct IndexRange {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    template <class T, class Allocator>
    [[nodiscard]] std::span<const T> of(const std::vector<T, Allocator>& all) const {
        return {all.data() + begin, all.data() + end};
    }
};

enum class Storage : std::uint8_t {
    count,        ///< nobody asks which token is which
    fifo,         ///< tokens are time-stamped, and leave from the front
    token_queue,  ///< tokens can be claimed, and leave from anywhere
};

enum class Timing : std::uint8_t {
    immediate,
    single,           ///< one clock at most, which runs at speed 1 and is thrown away when it stops
    aggregated,       ///< exponential clocks, which run out as one does at the sum of their rates
    non_preemptible,  ///< many clocks that nothing can stop, each of which carries its token
    general,          ///< any clocks, with memory and speed
    reward,           ///< no transition, but an expression that is watched
};

/// How a transition's clocks are brought up to date. The first two have a branch of their own in the step.
enum class Refresh : std::uint8_t { single, immediate, simple, general_rules };

/// How a firing finds the tokens that it takes. All but the last then go on by its changes and moves.
enum class Taking : std::uint8_t {
    front,      ///< they are at the front of their rings
    picked,     ///< the clock that ran out says which token of the ring it is
    staged,     ///< GeneralRules ends its clock, brings them there from lineups, and sees their parties off
    intricate,  ///< changes and moves cannot say what it does
};

struct Change {
    PlaceId place = 0;
    Tokens delta = 0;
    /// It takes from a place that only its own input arc watches. Whether that runs dry, which no processor can
    /// predict, then needs no branch.
    bool private_input = false;
};

/// One token's way from a ring to a ring. A new token comes from EngineTables::source, and a spent one goes to
/// EngineTables::sink.
struct Move {
    PlaceId from = 0;
    PlaceId to = 0;
    SeriesId wait = no_series;
    SeriesId sojourn = no_series;
    SeriesId entrance = no_series;
    FlowId flow = 0;
    std::int32_t joins = 0;  ///< the change in the flow's population
};

/// low <= tokens <= low + span, as one unsigned comparison.
struct Interval {
    Tokens low = 0;
    std::uint64_t span = net::unlimited;

    [[nodiscard]] bool holds(Tokens tokens) const { return static_cast<std::uint64_t>(tokens - low) <= span; }
};

/// A transition's interest in a place.
struct Watcher {
    static constexpr std::uint8_t room_shift = 32;

    Interval interval;
    TransitionSlot slot = 0;
    std::uint8_t shift = 0;  ///< unmet tests are counted in the low half of a word, and lack of room in the high half
    bool always = false;     ///< every change matters, not only one that crosses the interval's ends
};

/// Holds while sign * (tokens - threshold) is not negative.
struct DenseTest {
    PlaceId place = 0;
    Tokens sign = 0;
    Tokens threshold = 0;
};

/// What every firing reads of its transition.
struct HotData {
    IndexRange changes;
    IndexRange moves;
    Refresh refresh = Refresh::single;
    Timing timing = Timing::single;
    Taking taking = Taking::front;
    bool enqueues = false;  ///< after its moves, GeneralRules must enrol customers or take tokens on into lineups
    bool may_tie = false;   ///< a rival may be due at the same instant
    bool has_room_tests = false;
    std::uint8_t shown = 1;  ///< 0 for the parts of a hold that do not count as firings
};

/// A link, with what a firing would otherwise look up about its place.
struct EffectInfo {
    const net::ArcEffect* effect = nullptr;
    Tokens change = 0;        ///< if it is constant
    std::uint32_t index = 0;  ///< among the links
    PlaceId place = 0;
    Storage storage = Storage::count;
    bool joins = false;    ///< a join takes from the place
    bool crosses = false;  ///< its tokens enter or leave a flow with batches
    FlowId flow = none;    ///< the innermost, if it is followed
    std::uint32_t token_queue = none;
    std::uint32_t claims = 0;     ///< its list in the lineup, if its clocks claim
    std::uint32_t outlet = none;  ///< index into EngineTables::outlets
    SeriesId wait = no_series;
    Tokens capacity = net::unlimited;
};

/// A transition's index among a flow's entrances or exits, in EngineTables::entrances and EngineTables::exits.
struct Crossing {
    FlowId flow = 0;
    std::uint32_t entrance = none;
    std::uint32_t exit = none;
};

struct Input {
    PlaceId place = 0;
    Tokens weight = 1;
};

/// The rest of what is known about a transition.
struct alignas(64) TransitionInfo {
    // All that Refresh::simple and Taking::picked read, in one cache line.
    boost::container::small_vector<Input, 1> inputs;  ///< the constant ones
    Tokens servers = 1;                               ///< the most clocks that it can have
    Tokens max_aggregated = net::unlimited;  ///< with more, the time between their firings would come near a tick
    PlaceId fifo = none;                     ///< the first input that it removes stamped tokens from
    std::uint32_t bank = none;               ///< its clocks, among the carried or else among the banks

    const net::Transition* transition = nullptr;
    const net::Formula* guard = nullptr;  ///< the transition's, or the same with shared terms
    const net::Formula* speed = nullptr;
    const net::Formula* argument = nullptr;  ///< of a fixed or an exponential delay
    std::uint64_t stream = 0;
    std::uint32_t level = 0;
    TransitionSlot leader = 0;  ///< of its choice, or itself; see choices.hpp
    double weight = 1;          ///< if it is constant; of a leader, that of the whole choice
    bool leads = false;         ///< its sampler then draws the rank that fires
    bool has_bank = false;      ///< its clocks are banked, or they claim
    bool claims = false;
    bool varying_rate = false;  ///< exponential, with a rate or speed that is a formula
    bool paced = false;         ///< that, or its speed is not 1
    bool picks = false;         ///< it has no claims, so the clock that ran out picks a token of the ring
    bool carries = false;       ///< likewise, but each of its banked clocks has taken its token out of the ring
    bool has_guard = false;     ///< that its watchers do not cover
    bool has_formula_tests = false;
    bool has_room_formulas = false;  ///< a place with a capacity must take a number of tokens that varies
    bool constant_delay = false;     ///< its draws are made ahead, in blocks
    bool inspects_tokens = false;
    bool scheduled = false;
    const net::Route* join = nullptr;
    std::uint32_t join_index = none;
    Sampler sampler;
    Ticks fixed_delay = 0;
    std::vector<EffectInfo> effects;
    std::vector<EffectInfo> handed_in;  ///< the inputs and outputs for which a Move does not say all
    std::vector<EffectInfo> handed_out;
    std::vector<Crossing> crossings;

    /// Whether two of its delays can be equal.
    [[nodiscard]] bool has_atoms() const { return constant_delay ? sampler.delay().has_atoms() : !varying_rate; }
};

/// Transitions that compete by weight when they are due together.
struct Level {
    TransitionSlot end = 0;
    bool varying_priority = false;
    double heaviest = 0;  ///< 0 unless every weight is constant and belongs to one clock
};

struct PlaceInfo {
    Storage storage = Storage::count;
    IndexRange watchers;
    Tokens threshold = 0;  ///< no watcher cares about changes at or above this
    std::uint32_t token_queue = none;
    std::vector<TransitionSlot> claimants;  ///< list i + 1 of its lineup belongs to claimants[i]
    std::vector<TransitionSlot> joins;
};

/// A way out of a place.
struct Outlet {
    PlaceId place = 0;
    TransitionId transition = 0;  ///< of the model
    TransitionId part = 0;
    SeriesId series = no_series;
};

/// An entrance or an exit of a flow. The only entrance of a flow needs no series of its own.
struct Gate {
    FlowId flow = 0;
    TransitionId transition = 0;  ///< of the model
    SeriesId series = no_series;
};

/// An expression whose mean or final value is wanted. One that is not watched is evaluated at each harvest.
struct RateReward {
    const net::Formula* formula = nullptr;
    bool watched = false;
    std::optional<LinearForm> linear;
};

/// The sizes of a net so small that looking at every transition after each firing is faster than branching.
struct DenseShape {
    int transitions = 0;  ///< 0: the net is not that small
    int tests = 0;
    int changes = 0;
};

/// How much of the machinery may be left out. The firings are the same at every level, which the tests check.
enum class Shortcuts : std::uint8_t { off, storage, narrow, dense };

struct TableChoices {
    bool observe = true;  ///< keep what flows and measures need
    double step = 0;
    Shortcuts shortcuts = Shortcuts::dense;
    bool open = false;  ///< the program may put tokens anywhere, so conservation proves nothing
};

struct EngineTables {
    /// Most tokens that one place may tell apart.
    static constexpr Tokens max_tracked = Tokens{1} << 26U;
    /// Beyond so many transitions, a firing waits for memory.
    static constexpr TransitionSlot max_in_the_cache = 4096;
    /// A link that moves more tokens than this makes a firing intricate.
    static constexpr Tokens max_moves_per_link = 16;

    EngineTables(std::shared_ptr<const net::CompiledNet> compiled, const TableChoices& options);

    std::shared_ptr<const net::CompiledNet> net;
    Timebase timebase;
    Ticks step = 0;
    Ticks period = 0;     ///< that all schedules share; 0 without schedules, `forever` if they have none
    bool narrow = false;  ///< no elaborate transition, and 64 bits of time suffice
    DenseShape dense;
    bool has_choices = false;
    bool has_exact_times = false;  ///< a duration can equal a limit, or a formula asks for one
    bool random = false;           ///< some delay or order is

    TransitionSlot transitions = 0;
    TransitionSlot first_timed = 0;
    std::vector<TransitionSlot> slots;      ///< by TransitionId
    std::vector<HotData> hot_data;          ///< by rank, probes included
    Table<TransitionInfo> transition_info;  ///< by rank
    std::vector<Level> levels;
    std::vector<Change> changes;
    std::vector<Move> moves;
    std::vector<DenseTest> dense_tests;
    /// A row for each rank: what its firing adds to each dense test's margin, then all ones in its own column.
    std::vector<Tokens> dense_effects;
    std::vector<TransitionSlot> scheduled;   ///< the transitions and probes that a breakpoint concerns
    std::vector<net::Formula> shared_terms;  ///< see shared_terms.hpp
    std::vector<net::Formula> shortened;     ///< the formulas that use them
    std::uint32_t non_preemptible_count = 0;
    std::uint32_t joins = 0;

    std::vector<PlaceInfo> places;
    Table<Watcher> watchers;
    PlaceId source = 0;  ///< two places beyond the net's, so that every move has both ends
    PlaceId sink = 0;

    std::vector<bool> followed;  ///< by flow
    std::vector<bool> batches;   ///< by flow: a token may carry several customers, or a customer be in several flows
    std::vector<Outlet> outlets;
    std::vector<Gate> entrances;
    std::vector<Gate> exits;
    SeriesId series = 1;
    bool tells_entrances_apart = false;
    bool observes = false;  ///< see TableChoices
    std::vector<RateReward> rewards;
    std::vector<std::uint32_t> reward_of_statistic;
    std::uint32_t condition_reward = none;

    [[nodiscard]] TransitionId id_of(TransitionSlot slot) const {
        return static_cast<TransitionId>(transition_info[slot].transition - net->transitions.data());
    }

    /// The first point of a fixed step's grid at or after that time; without a step, the time itself.
    [[nodiscard]] Ticks up_to_grid(Ticks time) const { return step > 0 ? (time + step - 1) / step * step : time; }

    /// One that does nothing.
    [[nodiscard]] Move idle_move() const {
        return {.from = source, .to = sink, .flow = static_cast<FlowId>(net->flows.size())};
    }

    /// The innermost flow around a place, if it is followed.
    [[nodiscard]] FlowId followed_flow(PlaceId place) const {
        const FlowId flow = net->places[place].flow;
        return flow != none && followed[flow] ? flow : none;
    }

    /// The number of bits that a rank takes in a narrow key.
    [[nodiscard]] static constexpr unsigned slot_bits_for(TransitionSlot count) { return std::bit_width(count); }
    [[nodiscard]] unsigned slot_bits() const { return slot_bits_for(transitions); }
};

}  // namespace pnsim::simulation
