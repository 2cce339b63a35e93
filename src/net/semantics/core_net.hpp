// The core net: the behaviour of a model for one set of parameter values, without anything that a report reads into
// it. The firing rule, the searches of markings and the structural analyses need nothing else.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "model/names.hpp"
#include "net/expression/delay.hpp"
#include "net/expression/formula.hpp"
#include "net/expression/random_formula.hpp"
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

/// A number that each customer carries. If the net has classes, the first is `class`.
struct Attribute {
    std::string name;
    double initial = 0;
    double typical = 1;  ///< a guess at the least size of its values, for choosing the tick of time
    bool may_be_infinite = false;
};

/// What a firing does to one attribute of each customer that it moves or creates.
struct Assignment {
    std::uint32_t attribute = 0;
    RandomFormula value;
};

/// A place of the model, or a hidden one that compiling adds, with what is known of it before any firing.
struct Place {
    std::string name;
    SourcePosition position;
    Tokens initial = 0;
    Tokens capacity = unlimited;  ///< if it follows a schedule, the greatest, and never quite `unlimited`
    Tokens bound = unlimited;     ///< proved by its capacity or by a place invariant
    Order order = Order::fifo;
    bool counter = false;                  ///< it has no capacity, and no transition reads it or takes from it
    bool fed = false;                      ///< some firing can add to it
    std::optional<Formula> key;            ///< of `order by`; the token with the least leaves first
    bool by_remaining = false;             ///< the key is what remains of the token's service
    std::vector<Tokens> initial_by_class;  ///< empty if all its first tokens are of the first class

    [[nodiscard]] bool has_keys() const { return key || by_remaining; }
    std::optional<Formula> scheduled_capacity;
    std::string label;       ///< for a place that counts one class, what messages call it
    std::uint32_t unit = 0;  ///< see pnsim::Place::unit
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
    /// If `where` hides some tokens from the input arcs, this indexes the count of those that they see.
    std::uint32_t seen = none;
    std::optional<Formula> capacity;  ///< that of the place, if it follows a schedule and the firing may add to it

    [[nodiscard]] bool is_constant() const { return pre.is_constant() && post.is_constant() && !reset; }
    /// Whether no constant test on the place can say when the firing has room there.
    [[nodiscard]] bool has_varying_room() const { return !is_constant() || capacity.has_value(); }
    [[nodiscard]] Tokens change() const { return post.fixed - pre.fixed; }
    [[nodiscard]] bool takes() const { return !pre.is(0); }
    /// Whether every firing puts back just what it takes.
    [[nodiscard]] bool only_reads() const { return is_constant() && change() == 0; }
    /// Tokens that a firing takes and puts straight back count as neither removed nor added.
    [[nodiscard]] bool may_remove() const { return reset || !pre.is_constant() || change() < 0; }
    [[nodiscard]] bool may_add() const { return !post.is_constant() || post.fixed > (reset ? 0 : pre.fixed); }
    /// Whether the place may have fewer tokens in the middle of the firing than both before and after it.
    [[nodiscard]] bool is_loop() const { return (reset || !pre.is(0)) && !post.is(0); }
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
    /// In a net that is unfolded by class, the transition whose further copy it is, and what messages call a copy.
    TransitionId copy_of = none;
    std::string label;

    // The parts of a hold pass the saved values from one to the next with a token in a hidden place.
    std::vector<SavedValue> saves;
    PlaceId saved_from = none;
    PlaceId saved_to = none;

    std::vector<Test> tests;  ///< what the constant input, read and inhibitor arcs require
    std::vector<Test> room;   ///< what the capacities require, where the effect is constant
    std::vector<VariableTest> variable_tests;
    Formula guard{1};
    std::vector<ArcEffect> effects;
    std::vector<RandomFormula> drawn_weights;  ///< Op::draw in an output weight, or in a saved one, indexes these

    Delay delay;
    Count servers{.fixed = 1};
    Tokens max_clocks = 1;  ///< proved by the servers and the bounds of the input places
    Formula speed{1};
    std::uint32_t priority_class = 0;  ///< the higher goes first; `priority` decides only within a class
    Formula priority{1};
    Formula weight{1};
    Memory memory = Memory::resample;
    ClockRule clock = ClockRule::token;
    WhenFull when_full = WhenFull::wait;
    Customers customers = Customers::one_for_one;

    Formula where{1};
    std::vector<Assignment> assignments;
    /// The input place whose customer its formulas read. The parts of a hold all name that of the whole.
    PlaceId first_input = none;
    bool preempts = false;
    /// Sharing is compiled to a clock for each token and a speed. This is the number of servers, if that is constant
    /// and they have a constant speed.
    Tokens shared_servers = 0;

    [[nodiscard]] bool is_timed() const { return phase == Phase::timed; }
    /// Whether both priorities are constant, and equal in class and in value.
    [[nodiscard]] bool has_priority_of(const Transition& other) const {
        return priority_class == other.priority_class && other.priority.is_constant() &&
               priority.is(other.priority.constant());
    }
    /// Whether it waits for the tokens of one customer, so that the marking alone does not say when it is enabled.
    [[nodiscard]] bool is_join() const { return customers == Customers::join; }

    [[nodiscard]] bool has_saved_values() const { return saved_from != none || saved_to != none; }

    [[nodiscard]] bool takes_tokens() const { return std::ranges::any_of(effects, &ArcEffect::takes); }
    [[nodiscard]] bool has_constant_arcs() const { return std::ranges::all_of(effects, &ArcEffect::is_constant); }

    /// Its effect on the place, or null if it has none.
    [[nodiscard]] const ArcEffect* effect_on(PlaceId place) const {
        const auto effect = std::ranges::find(effects, place, &ArcEffect::place);
        return effect == effects.end() ? nullptr : &*effect;
    }
    [[nodiscard]] bool may_remove_from(PlaceId place) const {
        const ArcEffect* effect = effect_on(place);
        return effect != nullptr && effect->may_remove();
    }

    /// Calls `visit` with each formula of the transition but `where`. `Self` is Transition, with or without const.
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
            if (effect.capacity) visit(*effect.capacity);
        }
        for (auto& weight : self.drawn_weights) {
            for (auto& formula : weight.inputs) visit(formula);
        }
        for (auto& saved : self.saves) visit(saved.value);
        for (auto& assignment : self.assignments) {
            for (auto& formula : assignment.value.inputs) visit(formula);
        }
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

/// The core net. The model's places and transitions keep their indices, and the hidden ones of holds come after
/// them. A hold's own index goes to the part that ends it, because that is when it counts as fired.
struct CoreNet {
    std::string name;
    SourcePosition position;
    std::string time_unit;
    Names place_names;
    Names transition_names;
    std::vector<Place> places;
    std::vector<Transition> transitions;
    std::vector<Schedule> schedules;
    std::vector<Unknown> unknowns;
    std::optional<Formula> condition;
    Notes notes;
    std::vector<std::string> classes;
    std::vector<Attribute> attributes;
    std::vector<CustomerCount> customer_counts;

    /// A guess at an attribute of a customer of the class with that index.
    [[nodiscard]] double typical_value(std::uint32_t attribute, std::size_t of_class) const {
        return attribute == 0 && !classes.empty() ? static_cast<double>(of_class + 1) : attributes[attribute].typical;
    }
    [[nodiscard]] std::size_t shown_places() const { return place_names.shown().size(); }
    [[nodiscard]] std::size_t shown_transitions() const { return transition_names.shown().size(); }
    /// The transition that fires when this one does, which is another only for a copy by class.
    [[nodiscard]] TransitionId original_of(TransitionId id) const {
        return transitions[id].copy_of == none ? id : transitions[id].copy_of;
    }
    [[nodiscard]] std::vector<Tokens> initial_marking() const {
        std::vector<Tokens> marking;
        marking.reserve(places.size());
        for (const Place& place : places) marking.push_back(place.initial);
        return marking;
    }

    /// For each place, the transitions whose effect on it is `chosen`, in rising order.
    template <class Chosen>
    [[nodiscard]] std::vector<std::vector<TransitionId>> transitions_by_place(const Chosen& chosen) const {
        std::vector<std::vector<TransitionId>> lists(places.size());
        for (TransitionId t = 0; t < transitions.size(); ++t) {
            for (const ArcEffect& effect : transitions[t].effects) {
                if (std::invoke(chosen, effect)) lists[effect.place].push_back(t);
            }
        }
        return lists;
    }
};

/// Throws Error, naming the setting that would settle it, if the file left a delay open.
void require_known_timing(const CoreNet& net);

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
