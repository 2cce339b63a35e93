// A net compiled for one set of parameter values. The simulator and the analyses derive their tables from it.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "model/names.hpp"
#include "net/expression/delay.hpp"
#include "net/expression/formula.hpp"
#include "net/expression/scope.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::net {

constexpr Tokens unlimited = std::numeric_limits<Tokens>::max();

/// A number of tokens or servers: the sum of a constant, which is exact in all its 64 bits, and some formulas.
struct Count {
    Tokens fixed = 0;
    std::vector<Formula> variable;

    [[nodiscard]] bool is_constant() const { return variable.empty(); }
    [[nodiscard]] bool is(Tokens value) const { return is_constant() && fixed == value; }
};

/// A place of the model, or a hidden one that compiling adds, with what is known of it before any firing.
struct Place {
    std::string name;
    SourcePosition position;
    Tokens initial = 0;
    Tokens capacity = unlimited;
    Tokens bound = unlimited;  ///< proved by its capacity or by a place invariant
    Tokens pool = 0;           ///< for a pool of idle resources, how many there are in all
    /// For a pool whose servers are not always all on duty, these are the indices of the statistics that count those at
    /// work and those on duty.
    std::uint32_t in_use = none;
    std::uint32_t on_duty = none;
    Order order = Order::fifo;
    Role role = Role::automatic;
    FlowId flow = none;    ///< the innermost flow that contains the place
    bool counter = false;  ///< it has no capacity, and no transition reads it or takes from it
    bool fed = false;      ///< some firing can add to it
};

/// A condition with constant bounds, which holds while low <= #place <= high.
struct Test {
    PlaceId place = 0;
    Tokens low = 0;
    Tokens high = unlimited;
};

/// A condition on a place whose threshold is a formula. Input arcs need none, because ArcEffect::pre states theirs.
struct VariableTest {
    enum class Kind : std::uint8_t { read, inhibitor, servers };
    Kind kind = Kind::read;
    PlaceId place = 0;
    Formula threshold;
};

/// All the arcs by which a transition changes one place. A firing removes `pre` tokens, then empties the place if
/// `reset` is set, and then adds `post` tokens.
struct ArcEffect {
    PlaceId place = 0;
    Count pre;
    Count post;
    bool reset = false;

    [[nodiscard]] bool is_constant() const { return pre.is_constant() && post.is_constant() && !reset; }
    [[nodiscard]] Tokens change() const { return post.fixed - pre.fixed; }
    /// Tokens that a firing takes and puts straight back count as neither removed nor added.
    [[nodiscard]] bool may_remove() const { return reset || !pre.is_constant() || change() < 0; }
    [[nodiscard]] bool may_add() const { return !post.is_constant() || post.fixed > (reset ? 0 : pre.fixed); }
    /// Whether the place may have fewer tokens in the middle of the firing than both before and after it.
    [[nodiscard]] bool is_loop() const { return (reset || !pre.is(0)) && !post.is(0); }
};

/// How a firing carries the customers of one outermost flow.
struct Route {
    enum class Kind : std::uint8_t { enter, leave, move, merge, split, fork, join };
    Kind kind = Kind::move;
    FlowId flow = 0;
    std::vector<std::uint32_t> from;  ///< indices into Transition::effects, as are those in `to`
    std::vector<std::uint32_t> to;
};

/// A value that the start of a hold works out, and that its later parts read with Op::saved.
struct SavedValue {
    Formula value;
    bool is_weight = false;  ///< it is an arc weight, so it must be a whole number
};

/// The first criterion of precedence: at one instant, a transition of an earlier phase fires first.
enum class Phase : std::uint8_t { end_of_hold, immediate, timed };

/// A transition of the model, or one of the parts into which a `firing=hold` transition is split.
struct Transition {
    std::string name;
    SourcePosition position;
    TransitionId origin = 0;  ///< the model's transition that it is, or is a part of
    Phase phase = Phase::immediate;

    // The parts of a hold pass the saved values from one to the next with a token in a hidden place.
    std::vector<SavedValue> saves;
    PlaceId saved_from = none;
    PlaceId saved_to = none;

    std::vector<Test> tests;  ///< what the constant input, read and inhibitor arcs require
    std::vector<Test> room;   ///< what the capacities require, where the effect is constant
    std::vector<VariableTest> variable_tests;
    Formula guard{1};
    std::vector<ArcEffect> effects;
    std::vector<Route> routes;

    Delay delay;
    Count servers{.fixed = 1};
    Tokens max_clocks = 1;  ///< proved by the servers and the bounds of the input places
    Formula speed{1};
    Formula priority{1};
    Formula weight{1};
    Memory memory = Memory::resample;
    ClockRule clock = ClockRule::token;
    WhenFull when_full = WhenFull::wait;
    Customers customers = Customers::one_for_one;

    [[nodiscard]] bool is_timed() const { return phase == Phase::timed; }

    [[nodiscard]] bool has_saved_values() const { return saved_from != none || saved_to != none; }

    /// Calls `visit` with each formula of the transition. `Self` is Transition, with or without const.
    template <class Self, class Visit>
    static void for_each_formula_of(Self& self, const Visit& visit) {
        for (auto* formula : {&self.guard, &self.speed, &self.priority, &self.weight}) visit(*formula);
        for (auto* formulas : {&self.delay.values, &self.delay.weights, &self.servers.variable}) {
            for (auto& formula : *formulas) visit(formula);
        }
        for (auto& test : self.variable_tests) visit(test.threshold);
        for (auto& effect : self.effects) {
            for (auto& formula : effect.pre.variable) visit(formula);
            for (auto& formula : effect.post.variable) visit(formula);
        }
        for (auto& saved : self.saves) visit(saved.value);
    }

    template <class Visit>
    void for_each_formula(const Visit& visit) const {
        for_each_formula_of(*this, visit);
    }

    /// The places in which its arcs need tokens. A place may be listed twice.
    [[nodiscard]] std::vector<PlaceId> needed_places() const {
        std::vector<PlaceId> places;
        for (const Test& test : tests) {
            if (test.low > 0) places.push_back(test.place);
        }
        for (const VariableTest& test : variable_tests) {
            if (test.kind == VariableTest::Kind::read) places.push_back(test.place);
        }
        for (const ArcEffect& effect : effects) {
            if (!effect.pre.is_constant()) places.push_back(effect.place);
        }
        return places;
    }

    [[nodiscard]] bool uses(Op op) const {
        bool found = false;
        for_each_formula([&](const Formula& formula) { found = found || formula.uses(op); });
        return found;
    }
};

/// The parts of a timed transition's utilisation, which is the work done divided by the capacity. The indices refer to
/// CompiledNet::statistics. A transition with neither a fixed nor a varying capacity has no utilisation.
struct Workload {
    double fixed_capacity = 0;
    std::uint32_t capacity = none;      ///< the capacity on duty, if that varies
    std::uint32_t work = none;          ///< the rate of work, if that is not the number of running clocks
    std::uint32_t running = none;       ///< the number of running clocks, if a rate of 0 can stop them
    bool has_shifts = false;            ///< a server may go off duty in the middle of a service
    std::vector<TransitionId> sharers;  ///< the model's other transitions that use the same server
};

/// What a report needs to know of a model's transition, which `firing=hold` makes into several.
struct Station {
    TransitionId timer = 0;        ///< the part whose clocks run
    TransitionId start = 0;        ///< the part that takes its inputs
    Tokens servers = 1;            ///< the most in use at once; `unlimited` if that varies or has no bound
    bool default_servers = false;  ///< the model did not say how many
    Workload workload;
};

/// A set of places whose tokens are customers. Two flows are disjoint, or one contains the other.
struct Flow {
    std::string name;
    SourcePosition position;
    std::vector<PlaceId> places;
    FlowId parent = none;  ///< the smallest flow that contains it
    FlowId outermost = 0;
    bool declared = true;
    bool may_lose = false;  ///< a transition with when_full=lose may drop its customers
    std::vector<TransitionId> entrances;
    std::vector<TransitionId> exits;
};

/// One call such as mean(...) or within(...) in a measure, or a mean that a Workload needs.
struct Statistic {
    enum class Kind : std::uint8_t { mean, final, rate, count, wait, percentile, within };
    Kind kind = Kind::mean;
    Formula state;         ///< the argument of mean and final
    PlaceId place = none;  ///< wait, percentile and within are about either a place or a flow
    FlowId flow = none;
    TransitionId transition = none;  ///< the model's transition that rate, count or `by=` names
    double argument = 0;             ///< the percentage or the limit
};

/// A figure that the model asks for by name.
struct Measure {
    std::string name;
    Formula value;  ///< its variables are statistics
};

/// The compiled net. The model's places and transitions keep their indices, and the hidden ones of holds come after
/// them. A hold's own index goes to the part that ends it, because that is when it counts as fired.
struct CompiledNet {
    std::string name;
    SourcePosition position;
    std::string time_unit;
    Names place_names;
    Names transition_names;
    std::vector<Place> places;
    std::vector<Transition> transitions;
    std::vector<Station> stations;  ///< one for each transition of the model
    std::vector<Schedule> schedules;
    std::vector<Unknown> unknowns;
    std::vector<Flow> flows;
    std::vector<Statistic> statistics;
    std::vector<Measure> measures;
    std::optional<Formula> condition;
    std::vector<std::string> notes;

    [[nodiscard]] std::size_t shown_places() const { return place_names.shown().size(); }
    [[nodiscard]] std::vector<Tokens> initial_marking() const {
        std::vector<Tokens> marking;
        marking.reserve(places.size());
        for (const Place& place : places) marking.push_back(place.initial);
        return marking;
    }
    [[nodiscard]] bool holds(FlowId flow, PlaceId place) const {
        FlowId around = places[place].flow;
        while (around != none && around != flow) around = flows[around].parent;
        return around == flow;
    }
    [[nodiscard]] FlowId outermost_flow(PlaceId place) const {
        return places[place].flow == none ? none : flows[places[place].flow].outermost;
    }
};

/// What a caller can choose about how a net is compiled.
struct CompileOptions {
    /// A condition on the marking to compile along with the net, such as when to stop.
    std::optional<Expression> condition;
    bool infer_flow = true;
    /// The program may put tokens anywhere, so conservation does not limit how much work a hold has at once.
    bool open = false;
};

/// Compiles the net, after flattening it if it has modules. Throws Error for a model that has no meaning.
[[nodiscard]] CompiledNet compile(const Net& given, const CompileOptions& options = {});

/// Throws Error, naming the `--set` that would settle it, if the file left a delay open.
void require_known_timing(const CompiledNet& net);

/// The whole number that a formula's value stands for, allowing for the rounding in 0.1 * 30; nothing if it is
/// negative, fractional, or too large for a double to be exact.
[[nodiscard]] inline std::optional<Tokens> as_tokens(double value) {
    if (!(value > -0.5 && value <= 0x1p53)) return std::nullopt;
    const auto whole = static_cast<Tokens>(value);
    const double fraction = value - static_cast<double>(whole);
    if (std::abs(fraction) <= 1e-9) return whole;
    if (fraction >= 1 - 1e-9) return whole + 1;
    return std::nullopt;
}

/// Why as_tokens refused the value: "1.5, which is not a whole number".
[[nodiscard]] std::string why_not_tokens(double value);

}  // namespace pnsim::net
