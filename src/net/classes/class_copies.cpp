// Says which class a transition takes from a place that holds several, as far as their numbers decide that.
#include "net/classes/class_copies.hpp"

#include <algorithm>

#include "net/classes/class_changes.hpp"
#include "net/semantics/formula_rule.hpp"
#include "net/semantics/marking_rule.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

Formula derived_from(const Transition& owner, Code code, const std::string& setting) {
    return {std::move(code), Expression(setting, owner.position, "the " + setting + " of " + quote(owner.name))};
}

/// Makes a search stop with an Error in any marking in which the transition is otherwise enabled and `holds` is false.
/// The test is a read arc whose weight is 0, or else has no value.
void insist(Transition& copy, PlaceId place, const Code& holds, const std::string& cause, const std::string& hint) {
    copy.variable_tests.push_back(
        VariableTest{VariableTest::Kind::read, place,
                     Formula(code::choice(holds, code::number(0), {{.value = not_a_number}, {.op = Op::abs}}),
                             refusal_at(copy.position, cause, hint))});
}

class Copier {
public:
    Copier(const CompiledNet& net, TransitionId id, const std::vector<std::vector<ClassId>>& possible,
           const Unfolding& unfolding, UnfoldFor purpose)
        : net_(net), original_(net.transitions[id]), possible_(possible), unfolding_(unfolding), purpose_(purpose) {}

    std::vector<ClassCopy> run() {
        if (find_ends()) {
            for (const ClassId taken : eligible_) add_copies(taken);
        }
        if (copies_.empty()) {
            copies_.push_back({plain_copy(0), {}});
            copies_.back().transition.guard = Formula(0);
        }
        if (copies_.size() == 1) copies_.front().transition.label.clear();
        return std::move(copies_);
    }

private:
    [[nodiscard]] bool is_mixed(PlaceId place) const { return possible_[place].size() > 1; }

    /// Finds the inputs and outputs of customers. Returns false if some input never has one that may be taken.
    bool find_ends() {
        const auto is_chosen = [&](ClassId c) { return chooses(original_, c); };
        for (std::uint32_t i = 0; i < original_.effects.size(); ++i) {
            const ArcEffect& effect = original_.effects[i];
            if (net_.flow_of(effect.place) == none) continue;
            if (!effect.post.is(0)) outputs_.push_back(i);
            if (!effect.takes()) continue;
            const std::vector<ClassId>& classes = possible_[effect.place];
            if (!effect.pre.is_constant() && (classes.size() != 1 || !is_chosen(classes.front())))
                refuse_to_count(original_, "takes a varying number of customers from " + name_of(effect.place));
            if (std::ranges::none_of(classes, is_chosen)) return false;
            if (first_input_ == none || effect.place == original_.first_input) first_input_ = effect.place;
            if (!is_mixed(effect.place)) continue;
            if (mixed_ != nullptr) refuse_to_count(original_, "takes customers of several classes from two places");
            mixed_ = &effect;
            eligible_ = classes;
            std::erase_if(eligible_, [&](ClassId c) { return !is_chosen(c); });
        }
        return true;
    }

    [[nodiscard]] std::string name_of(PlaceId place) const { return quote(place_label(net_, place)); }

    /// The class that leaves the place, when `taken` is the one that leaves the mixed input.
    [[nodiscard]] ClassId class_from(PlaceId place, ClassId taken) const {
        if (place == none) return 0;
        return is_mixed(place) ? taken : possible_[place].front();
    }

    [[nodiscard]] Transition plain_copy(ClassId read) const {
        Transition copy = original_;
        copy.where = Formula(1);
        copy.assignments.clear();
        copy.preempts = false;
        for (ArcEffect& effect : copy.effects) effect.seen = none;
        Transition::for_each_formula_of(copy, [&](Formula& formula) { formula = for_class(formula, read); });
        return copy;
    }

    void add_copies(ClassId taken) {
        const ClassId read = class_from(first_input_, taken);
        Transition base = plain_copy(read);
        if (mixed_ != nullptr) take(base, taken);
        for (const ArcEffect& effect : original_.effects) {
            if (!effect.reset || !is_mixed(effect.place)) continue;
            for (const ClassId c : possible_[effect.place]) effect_by_class(base, effect.place, c).reset = true;
        }
        const std::uint32_t first_output = outputs_.empty() ? none : outputs_.front();
        const std::vector<NewClass> outcomes =
            first_output == none ? std::vector<NewClass>(1) : outcomes_of(first_output, taken);
        check_clock(outcomes.size());
        for (const NewClass& outcome : outcomes) {
            Transition copy = base;
            restrict_to(copy, outcome);
            bool is_class = true;
            for (const std::uint32_t output : outputs_) {
                const ClassId after = (output == first_output ? outcome : outcomes_of(output, taken).front()).of_class;
                is_class = is_class && after != none;
                if (after != none) put(copy, output, after);
            }
            if (!is_class) {
                insist(copy, original_.effects[first_output].place, code::number(0),
                       quote(original_.name) + " assigns a value that is no class", "Assign the name of a class");
            }
            copy.label = label_for(taken, outcomes.size() > 1 ? outcome.of_class : none);
            copies_.push_back({std::move(copy), {first_input_ == none ? none : read, outcome.chance}});
        }
    }

    [[nodiscard]] std::string label_for(ClassId taken, ClassId assigned) const {
        std::string classes = mixed_ == nullptr ? "" : net_.classes[taken];
        if (assigned != none) classes += (classes.empty() ? "" : " to ") + net_.classes[assigned];
        const auto id = static_cast<TransitionId>(&original_ - net_.transitions.data());
        return transition_label(net_, id) + (classes.empty() ? "" : " (" + classes + ")");
    }

    [[nodiscard]] std::vector<NewClass> outcomes_of(std::uint32_t output, ClassId taken) const {
        const ArcEffect& effect = original_.effects[output];
        const PlaceId source = source_of(net_, original_, output);
        const ClassId before = class_from(source, taken);
        std::vector<NewClass> outcomes = new_classes(net_, original_, before);
        const bool draws = std::ranges::any_of(outcomes, [](const NewClass& one) { return one.chance < 1; });
        if ((outcomes.size() > 1 && outputs_.size() > 1) || (draws && !effect.post.is(1)))
            refuse_to_count(original_, "works out the classes of several customers in one firing");
        const auto differs = [&](const NewClass& one) { return one.of_class != before; };
        if (effect.is_loop() && std::ranges::any_of(outcomes, differs)) {
            refuse_to_count(original_, "changes the class of a customer who stays in " + name_of(effect.place),
                            "Pass the customer through another place");
        }
        return outcomes;
    }

    /// Copies share a clock only if it has no memory.
    void check_clock(std::size_t outcomes) const {
        if (!original_.is_timed() || purpose_ == UnfoldFor::reachability) return;
        if (!is_exponential(original_.delay.law) && (outcomes > 1 || original_.preempts)) {
            refuse_to_count(original_, std::string("has a delay that is not exponential, and ") +
                                           (original_.preempts ? "preempts" : "chooses a class when that ends"));
        }
        const auto reads_class = [](const Formula& value) { return value.uses(Op::attribute); };
        if (original_.clock != ClockRule::token && mixed_ != nullptr &&
            std::ranges::any_of(original_.delay.values, reads_class))
            refuse_to_count(original_, "may keep a clock that was drawn for a customer who has left",
                            "Remove its setting clock");
    }

    void scale_weight(Transition& copy, const Code& share) const {
        // A weight of 0 still wins where it has no rival, and the shares must then decide.
        constexpr double nearly_zero = 1e-100;
        const Code weight = code::choice(code::of(copy.weight), code::of(copy.weight), code::number(nearly_zero));
        // NOLINTNEXTLINE(*-suspicious-call-argument): a product has no order.
        copy.weight = derived_from(original_, code::operation(Op::multiply, weight, share), "weight");
    }

    void restrict_to(Transition& copy, const NewClass& outcome) const {
        if (!code::is(outcome.condition, 1))
            copy.guard = derived_from(
                original_, code::operation(Op::logical_and, code::of(copy.guard), outcome.condition), "guard");
        if (outcome.chance == 1) return;
        if (!copy.is_timed()) return scale_weight(copy, code::number(outcome.chance));
        copy.speed = derived_from(
            original_, code::operation(Op::multiply, code::of(copy.speed), code::number(outcome.chance)), "speed");
    }

    ArcEffect& effect_by_class(Transition& copy, PlaceId total, ClassId of_class) const {
        const PlaceId place = unfolding_.places_by_class[total][of_class];
        const auto found = std::ranges::find(copy.effects, place, &ArcEffect::place);
        return found != copy.effects.end() ? *found : copy.effects.emplace_back(ArcEffect{.place = place});
    }

    void put(Transition& copy, std::uint32_t output, ClassId of_class) const {
        const ArcEffect total = copy.effects[output];
        if (!is_mixed(total.place)) return;
        Count& post = effect_by_class(copy, total.place, of_class).post;
        post = total.post;
        if (copy.when_full == WhenFull::lose && may_exceed_capacity(net_, total))
            post = {.variable = {derived_from(original_, accepted_formula(net_, total), "weight")}};
    }

    [[nodiscard]] Code sum_of(std::span<const ClassId> classes) const {
        Code sum = code::number(0);
        for (const ClassId c : classes) {
            const Code more = code::tokens(unfolding_.places_by_class[mixed_->place][c]);
            sum = code::is(sum, 0) ? more : code::operation(Op::add, sum, more);
        }
        return sum;
    }

    /// The key of the class, if the keys alone say who is taken; otherwise 0.
    [[nodiscard]] double rank_of(ClassId of_class) const {
        const std::optional<Formula>& key = net_.places[mixed_->place].key;
        if (!key || !mixed_->pre.is(1) || (original_.is_timed() && !original_.preempts)) return 0;
        const auto is_number = [&](ClassId c) {
            const Formula own = for_class(*key, c);
            return own.is_constant() && !std::isnan(own.constant());
        };
        return std::ranges::all_of(eligible_, is_number) ? for_class(*key, of_class).constant() : 0;
    }

    /// How many clocks the servers and the other inputs allow.
    [[nodiscard]] Code limit_of_clocks() const {
        const Count& servers = original_.servers;
        Code limit = servers.is_constant() ? count_code(servers.fixed) : code::of(servers.variable.front());
        for (const ArcEffect& effect : original_.effects) {
            if (&effect == mixed_ || !effect.takes()) continue;
            if (!effect.pre.is_constant()) refuse_to_count(original_, "has an input weight that varies");
            limit = code::operation(Op::min, std::move(limit),
                                    whole_quotient(code::tokens(effect.place), static_cast<double>(effect.pre.fixed)));
        }
        return limit;
    }

    /// Whether the class of the customer has no say in whether the transition fires.
    [[nodiscard]] bool is_blind_to_class() const {
        Transition rest = original_;
        rest.assignments.clear();
        return !rest.uses(Op::attribute);
    }

    void take(Transition& copy, ClassId taken) const {
        const Place& place = net_.places[mixed_->place];
        const std::vector<PlaceId>& by_class = unfolding_.places_by_class[mixed_->place];
        effect_by_class(copy, mixed_->place, taken).pre = mixed_->pre;
        copy.tests.push_back({.place = by_class[taken], .low = mixed_->pre.fixed});
        if (place.bound <= 1) return;
        std::vector<ClassId> ahead;
        std::vector<ClassId> beside;
        const double rank = rank_of(taken);
        for (const ClassId other : eligible_) {
            const double others_rank = rank_of(other);
            if (other != taken && others_rank <= rank) (others_rank < rank ? ahead : beside).push_back(other);
        }
        Code servers = original_.is_timed() ? limit_of_clocks() : code::number(1);
        if (code::is(servers, 1)) {
            for (const ClassId other : ahead) copy.tests.push_back({.place = by_class[other], .high = 0});
        } else if (!ahead.empty() && !code::is(servers, infinity)) {
            servers = code::operation(Op::max, code::operation(Op::subtract, servers, sum_of(ahead)), code::number(0));
            copy.servers = {.variable = {derived_from(original_, servers, "servers")}};
        }
        if (!beside.empty()) settle_ties(copy, code::tokens(by_class[taken]), sum_of(beside), servers);
    }

    /// `own` and `others` count the customers of the copy's class, and of those classes that are not ranked apart from
    /// it.
    void settle_ties(Transition& copy, const Code& own, const Code& others, const Code& servers) const {
        const Place& place = net_.places[mixed_->place];
        const Code all = code::operation(Op::add, own, others);
        Code is_clear = code::operation(Op::equal, others, code::number(0));
        if (mixed_->pre.is(1) && original_.is_timed()) {
            if (code::is_number(servers) && servers.front().value >= static_cast<double>(place.bound)) return;
            is_clear =
                code::operation(Op::logical_or, std::move(is_clear), code::operation(Op::less_or_equal, all, servers));
            if (original_.preempts)
                is_clear =
                    code::operation(Op::logical_or, std::move(is_clear), code::operation(Op::logical_not, servers));
        } else if (mixed_->pre.is(1) && place.order == Order::random && is_blind_to_class()) {
            return scale_weight(copy, code::operation(Op::divide, own, all));
        }
        insist(copy, mixed_->place, is_clear,
               "which class " + quote(original_.name) + " takes depends on the order of the customers in " +
                   name_of(mixed_->place) + ", so the numbers of each class are not the net's whole state",
               "Simulate the net with pnsim run. Numbers suffice with sharing, servers inf, order by class with "
               "preempt, or "
               "an immediate transition with order random or order by class");
    }

    const CompiledNet& net_;
    const Transition& original_;
    const std::vector<std::vector<ClassId>>& possible_;
    const Unfolding& unfolding_;
    UnfoldFor purpose_;
    PlaceId first_input_ = none;
    const ArcEffect* mixed_ = nullptr;    ///< the input that may hold several classes, if there is one
    std::vector<ClassId> eligible_{0};    ///< the classes that it may take from there
    std::vector<std::uint32_t> outputs_;  ///< the effects that put customers
    std::vector<ClassCopy> copies_;
};

}  // namespace

std::vector<ClassCopy> class_copies(const CompiledNet& net, TransitionId id,
                                    const std::vector<std::vector<ClassId>>& possible, const Unfolding& unfolding,
                                    UnfoldFor purpose) {
    return Copier(net, id, possible, unfolding, purpose).run();
}

}  // namespace pnsim::net
