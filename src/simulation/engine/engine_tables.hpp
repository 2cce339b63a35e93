// The read-only tables from which the engine runs one net. They choose, for each place and transition, the cheapest
// representation that still has its meaning. All runs of a net share one copy.
#pragma once

#include <algorithm>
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
#include "simulation/random/formula_sampler.hpp"

namespace pnsim::simulation {

using net::FlowId;
using net::none;
using net::PlaceId;
using net::TransitionId;

/// The index of a transition when all are sorted by phase, priority and name. The rate rewards take the slots after the
/// transitions, so that they can watch places in the same way.
using TransitionSlot = std::uint32_t;

/// Identifies a series of observed durations: the waits in one place before one transition, or the sojourns of the
/// customers who pass one Gate.
using SeriesId = std::uint32_t;
constexpr SeriesId no_series = 0;

/// A half-open range of rows in one of the flat tables.
struct IndexRange {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    template <class T, class Allocator>
    [[nodiscard]] std::span<const T> of(const std::vector<T, Allocator>& all) const {
        return {all.data() + begin, all.data() + end};
    }
};

/// How the tokens of a place are represented.
enum class Storage : std::uint8_t {
    count,        ///< Only their number is stored, because nothing tells them apart.
    fifo,         ///< They carry their arrival times, and leave a FifoBuffer from the front.
    token_queue,  ///< They are in a TokenQueue, where clocks can claim them and any of them can leave.
};

/// How the clocks of a transition are represented.
enum class Timing : std::uint8_t {
    immediate,
    single,           ///< It has at most one clock, which runs at speed 1 and is discarded when it stops.
    aggregated,       ///< Its exponential clocks are replaced by one, whose rate is the sum of their rates.
    non_preemptible,  ///< It has many clocks that nothing can stop, and each of them holds its token.
    general,          ///< Its clocks are in a ClockBank, which supports every memory policy and any speed.
    reward,           ///< The slot holds no transition but a RateReward.
};

/// How a transition's clocks are brought up to date after the marking has changed. The scheduler handles `single` and
/// `immediate` inline, `simple` by State::refresh_simple, and the rest by GeneralRules::refresh.
enum class Refresh : std::uint8_t { single, immediate, simple, general_rules };

/// How a firing finds the tokens that it takes. All methods but the last then apply the transition's Changes and Moves.
enum class FiringMethod : std::uint8_t {
    front,          ///< The tokens are at the front of their FIFO buffers.
    picked,         ///< The clock that ran out determines the token, which is first brought to the front.
    losing,         ///< It is one of those two, but one output token is lost if its place is full.
    prepared,       ///< GeneralRules::prepare_inputs first ends the clock and puts the tokens into the FIFO buffers.
    general_rules,  ///< Changes and Moves cannot express the firing, so GeneralRules::fire does all of it.
};

/// What a firing adds to the number of tokens in one place: a nonzero entry of the incidence matrix.
struct Change {
    PlaceId place = 0;
    Tokens delta = 0;
    /// The firing takes from a place that only its own input arc watches. No processor can predict whether the place
    /// runs empty, and this case can be handled without a branch.
    bool private_input = false;
};

/// The passage of one token from one FIFO buffer to another, with the series that record its durations. A new token
/// comes from EngineTables::source, and a consumed one goes to EngineTables::sink.
struct Move {
    PlaceId from = 0;
    PlaceId to = 0;
    SeriesId wait = no_series;
    SeriesId sojourn = no_series;
    SeriesId entrance = no_series;
    FlowId flow = 0;
    std::int32_t population_change = 0;  ///< It is +1 if a customer enters the flow, and -1 if one leaves.
};

/// Tests low <= tokens <= low + span with one unsigned comparison.
struct Interval {
    Tokens low = 0;
    std::uint64_t span = net::unlimited;

    [[nodiscard]] bool holds(Tokens tokens) const { return static_cast<std::uint64_t>(tokens - low) <= span; }
};

/// An edge of the dependency graph: the transition in `slot` must be refreshed when the place's number of tokens enters
/// or leaves the interval.
struct Watcher {
    static constexpr std::uint8_t room_shift = 32;

    Interval interval;
    TransitionSlot slot = 0;
    std::uint8_t shift = 0;  ///< Selects the half of TransitionState::unmet in which the test is counted.
    bool always = false;     ///< Every change of the place matters, because a formula or the enabling degree reads it.
};

/// An enabling test of DenseScheduler. It holds while its margin, sign * (tokens - threshold), is not negative.
struct DenseTest {
    PlaceId place = 0;
    Tokens sign = 0;
    Tokens threshold = 0;
};

/// The facts about a transition that every firing reads. They share a cache line with the transition's state.
struct HotData {
    /// Without a declared constructor, g++ 11 wastes the tail padding, and TransitionState outgrows a cache line.
    HotData() = default;

    IndexRange changes;
    IndexRange moves;
    Refresh refresh = Refresh::single;
    Timing timing = Timing::single;
    FiringMethod firing_method = FiringMethod::front;
    bool finishes_outputs = false;  ///< GeneralRules::finish_outputs must be called after its moves.
    bool may_tie = false;           ///< Another transition may be due at the same instant, so TieBreaker must be asked.
    bool has_room_tests = false;
    std::uint8_t counts_as_firing = 1;  ///< It is 0 for the hidden parts of a hold, and otherwise 1.
};

/// The effect of a transition's arcs on one place, together with the facts about that place that a firing needs.
struct EffectInfo {
    const net::ArcEffect* effect = nullptr;
    Tokens change = 0;        ///< The net change of the place, if the arc weights are constant.
    std::uint32_t index = 0;  ///< Its position in TransitionInfo::effects.
    PlaceId place = 0;
    Storage storage = Storage::count;
    bool feeds_join = false;  ///< Some join takes from the place.
    bool crosses = false;     ///< Its tokens enter or leave a flow with batches.
    FlowId flow = none;       ///< The innermost flow around the place, if that is followed.
    std::uint32_t token_queue = none;
    std::uint32_t claims = 0;     ///< The transition's list in the place's TokenQueue, if its clocks claim tokens.
    std::uint32_t visible = 0;    ///< The list of the tokens that its input arcs see.
    PlaceId counted_in = 0;       ///< The place whose marking is their number: its own, unless `where` hides some.
    std::uint32_t outlet = none;  ///< An index into EngineTables::outlets.
    SeriesId wait = no_series;
    Tokens capacity = net::unlimited;
};

/// Says where a transition stands in EngineTables::entrances and EngineTables::exits for one flow.
struct Crossing {
    FlowId flow = 0;
    std::uint32_t entrance = none;
    std::uint32_t exit = none;
};

/// A place in the preset of a transition, with the constant weight of its input arc.
struct Input {
    PlaceId place = 0;
    Tokens weight = 1;
};

/// The facts about a transition that do not fit into HotData.
struct alignas(64) TransitionInfo {
    // The first five members are all that Refresh::simple and FiringMethod::picked read. They fill one cache line.
    boost::container::small_vector<Input, 1> inputs;  ///< The input arcs whose weights are constant.
    Tokens servers = 1;                               ///< The most clocks that it can have.
    Tokens max_aggregated = net::unlimited;           ///< With more clocks, firings would come only a few ticks apart.
    PlaceId fifo = none;        ///< The first input place with Storage::fifo from which it removes tokens.
    std::uint32_t bank = none;  ///< The index of its ClockBank or, if it is non-preemptible, of its ClockQueue.

    const net::Transition* transition = nullptr;
    const net::Formula* guard = nullptr;  ///< These three formulas may have been rewritten to use shared terms.
    const net::Formula* speed = nullptr;
    const net::Formula* argument = nullptr;  ///< The only argument of a fixed or an exponential delay.
    std::uint64_t stream = 0;                ///< The hash of its name, which seeds its random streams.
    std::uint32_t level = 0;                 ///< An index into EngineTables::levels.
    TransitionSlot leader = 0;        ///< The slot that stands for it in a free choice, or its own; see choices.hpp.
    double weight = 1;                ///< Its weight if that is constant. A leader has the total weight of its group.
    bool is_leader = false;           ///< It leads a group, and its sampler draws the slot that fires.
    bool has_bank = false;            ///< Its clocks are stored in a ClockBank.
    bool claims = false;              ///< Each of its clocks claims particular tokens.
    bool varying_rate = false;        ///< Its delay is exponential, and the marking or a speed changes the rate.
    bool has_speed = false;           ///< Its rate varies, or its speed is not 1.
    bool picks_token = false;         ///< It has no claims, so the clock that ran out picks a token of `fifo`.
    bool clocks_hold_tokens = false;  ///< It has no claims, and each clock in its bank holds a token from `fifo`.
    bool has_guard = false;           ///< It has a guard that its watchers cannot express.
    bool has_formula_tests = false;   ///< Its watchers alone do not decide how many clocks it has.
    bool has_room_formulas = false;   ///< What it puts into a place with a capacity varies, or that capacity does.
    /// The distribution of its delay never changes, so delays are drawn ahead in blocks.
    bool constant_delay = false;
    bool inspects_tokens =
        false;               ///< It reads attributes, `now`, `waited`, `age`, `size` or the saved values of a hold.
    bool scheduled = false;  ///< One of its formulas reads a schedule.
    bool asks_about_stay = false;     ///< It reads one of them that is not an attribute or the time.
    bool carries_records = false;     ///< It takes or puts customers who have records.
    bool moves_one_customer = false;  ///< Its firing is simple enough for GeneralRules::move_one_customer.
    /// Only the log gives its customers records, so its aggregated clocks pick whom State::pick_token would.
    bool picks_as_without_log = false;
    bool preempts = false;
    bool is_redrawn = false;    ///< Engine::reseed draws the rest of its delays anew, though they are not exponential.
    bool has_paces = false;     ///< Its speed reads the customer, so each clock has a pace of its own.
    bool paces_change = false;  ///< A clock's pace may change while it runs.
    std::uint32_t subject = none;        ///< The effect whose first customer its formulas read.
    std::uint32_t losing_effect = none;  ///< For FiringMethod::losing, the effect whose token may find no room.
    const net::Route* join = nullptr;
    std::uint32_t join_index = none;
    Sampler sampler;
    std::vector<FormulaSampler> weight_samplers;  ///< One for each of Transition::drawn_weights.
    Ticks fixed_delay = 0;
    std::vector<EffectInfo> effects;
    std::span<const net::Route> routes;
    /// The inputs and outputs that use a TokenQueue or cross the border of a flow with batches.
    std::vector<EffectInfo> inputs_to_prepare;
    std::vector<EffectInfo> outputs_to_finish;
    std::vector<Crossing> crossings;

    /// Whether its delay may take some value with positive probability, so that two clocks can tie.
    [[nodiscard]] bool has_atoms() const { return constant_delay ? sampler.delay().has_atoms() : !varying_rate; }
};

/// A range of slots with equal phase and priority, which compete by weight when they are due together. If any priority
/// in a phase is a formula, the whole phase is one level.
struct PriorityLevel {
    TransitionSlot end = 0;
    bool varying_priority = false;
    /// The bound for rejection sampling. It is 0 unless each weight is constant and counts once.
    double max_weight = 0;
};

/// The fixed facts about a place.
struct PlaceInfo {
    Storage storage = Storage::count;
    IndexRange watchers;
    Tokens threshold = 0;  ///< No watcher is affected while the place has at least this many tokens.
    std::uint32_t token_queue = none;
    std::vector<TransitionSlot> claimants;  ///< List i + 1 of its TokenQueue belongs to claimants[i].
    std::vector<TransitionSlot> joins;
};

/// A place together with one transition that removes tokens from it. Waiting times are recorded for each outlet.
struct Outlet {
    PlaceId place = 0;
    TransitionId transition = 0;  ///< The transition as the model declares it.
    TransitionId part = 0;        ///< The compiled transition, which for a hold is one of its three parts.
    SeriesId series = no_series;
};

/// A transition by which customers enter or leave a flow. If a flow has only one entrance, that needs no series.
struct Gate {
    FlowId flow = 0;
    TransitionId transition = 0;  ///< The transition as the model declares it.
    SeriesId series = no_series;
};

/// An expression of the state whose time average or final value is wanted. A watched reward is evaluated whenever a
/// place that it reads changes. Any other is evaluated only by SimulationState::collect.
struct RateReward {
    const net::Formula* formula = nullptr;
    bool watched = false;
    std::optional<LinearForm> linear;
};

/// The dimensions of a net that is so small that DenseScheduler can run it.
struct DenseShape {
    static constexpr TransitionSlot max_transitions = 4;

    int transitions = 0;  ///< It is 0 if the net is too large.
    int tests = 0;
    int changes = 0;
};

/// Which optimisations the tables may use. Each value includes those before it: cheaper storage for tokens and clocks,
/// 64-bit time, and DenseScheduler. The firings are the same with all of them, which the tests check.
enum class Shortcuts : std::uint8_t { off, storage, time_64_bit, dense };

/// The options for building EngineTables.
struct TableChoices {
    bool observe = true;  ///< Record what flows and measures need.
    double step = 0;      ///< The fixed step of time, or 0 to move from event to event.
    Shortcuts shortcuts = Shortcuts::dense;
    bool open = false;           ///< The program may put tokens anywhere, so bounds from place invariants do not hold.
    bool log_customers = false;  ///< Give all customers records, and write what they do to SimulationState::log.
    bool for_splitting = false;  ///< Clocks remember their ages, so that Engine::reseed can redraw them.
};

struct CustomerTables;

/// All that the engine knows about a net before a run begins.
struct EngineTables {
    /// The most tokens that a place may hold if they are stored one by one.
    static constexpr Tokens max_tracked = Tokens{1} << 26U;
    /// With more transitions than this, the data of a firing is seldom in the cache.
    static constexpr TransitionSlot max_in_the_cache = 4096;
    /// A transition that moves more stored tokens than this along one arc is fired by GeneralRules.
    static constexpr Tokens max_moves_per_arc = 16;

    EngineTables(std::shared_ptr<const net::CompiledNet> compiled, const TableChoices& options);

    std::shared_ptr<const net::CompiledNet> net;
    Timebase timebase;
    Ticks step = 0;
    /// The common period of all schedules. It is 0 without schedules, and `forever` if they have none.
    Ticks period = 0;
    bool uses_64_bit_time = false;  ///< No transition needs GeneralRules, and every delay fits Ticks64.
    DenseShape dense;
    bool has_choices = false;      ///< Some immediate transitions are grouped under a leader.
    bool has_exact_times = false;  ///< A duration can equal a limit exactly, or a formula reads one.
    bool random = false;           ///< Some delay or some place's order is random.

    TransitionSlot transitions = 0;
    TransitionSlot first_timed = 0;         ///< The slots before this one hold the immediate transitions.
    std::vector<TransitionSlot> slots;      ///< Indexed by TransitionId.
    std::vector<HotData> hot_data;          ///< Indexed by slot, including those of the rewards.
    Table<TransitionInfo> transition_info;  ///< Indexed by slot.
    std::vector<PriorityLevel> levels;
    std::vector<Change> changes;
    std::vector<Move> moves;
    std::vector<DenseTest> dense_tests;
    /// Each dense test has a row: what the firing of each slot adds to its margin.
    std::vector<Tokens> dense_effects;
    std::vector<TransitionSlot> scheduled;   ///< The transitions and rewards that read a schedule.
    std::vector<net::Formula> shared_terms;  ///< See shared_terms.hpp.
    std::vector<net::Formula> shortened;     ///< The formulas that were rewritten to use the shared terms.
    std::uint32_t non_preemptible_count = 0;
    std::uint32_t join_count = 0;

    std::vector<PlaceInfo> places;
    Table<Watcher> watchers;
    PlaceId source = 0;  ///< The source and the sink are two dummy places, which give every Move both of its ends.
    PlaceId sink = 0;

    std::vector<bool> followed;  ///< For each flow, whether its customers are tracked.
    /// For each flow, whether it has batches: a token may stand for several customers, or a customer may have several
    /// tokens or be in nested flows.
    std::vector<bool> batches;
    std::vector<Outlet> outlets;
    std::vector<Gate> entrances;
    std::vector<Gate> exits;
    SeriesId series = 1;  ///< The number of series, including `no_series`.
    bool tells_entrances_apart = false;
    bool observes = false;  ///< A copy of TableChoices::observe.
    std::vector<RateReward> rewards;
    std::vector<std::uint32_t> reward_of_statistic;
    std::uint32_t condition_reward = none;
    std::shared_ptr<const CustomerTables> customers;  ///< It is null unless the customers have records.
    std::uint32_t tallies = 0;                        ///< The number of sums that are kept about them.

    /// Whether it uses 64-bit time, and every transition is timed, has at most one clock, and can neither tie nor lose.
    [[nodiscard]] bool has_plain_clocks() const {
        const auto is_plain = [](const HotData& hot) {
            return hot.refresh == Refresh::single && hot.firing_method == FiringMethod::front && !hot.may_tie;
        };
        return uses_64_bit_time && std::ranges::all_of(hot_data, is_plain);
    }

    /// The dummy place whose marking is one of the net's counts of customers.
    [[nodiscard]] PlaceId counter_of(std::uint32_t count) const { return sink + 1 + count; }

    [[nodiscard]] TransitionId id_of(TransitionSlot slot) const {
        return static_cast<TransitionId>(transition_info[slot].transition - net->transitions.data());
    }

    /// The first point of a fixed step's grid at or after that time; without a step, the time itself.
    [[nodiscard]] Ticks up_to_grid(Ticks time) const { return step > 0 ? (time + step - 1) / step * step : time; }

    /// Returns a Move without any effect, which serves as padding and as a default.
    [[nodiscard]] Move idle_move() const {
        return {.from = source, .to = sink, .flow = static_cast<FlowId>(net->flows.size())};
    }

    /// The innermost flow around a place, if it is followed.
    [[nodiscard]] FlowId followed_flow(PlaceId place) const {
        const FlowId flow = net->flow_of(place);
        return flow != none && followed[flow] ? flow : none;
    }

    /// The number of low bits that hold the slot in a 64-bit key of the EventList.
    [[nodiscard]] static constexpr unsigned slot_bits_for(TransitionSlot count) { return std::bit_width(count); }
    [[nodiscard]] unsigned slot_bits() const { return slot_bits_for(transitions); }
};

}  // namespace pnsim::simulation
