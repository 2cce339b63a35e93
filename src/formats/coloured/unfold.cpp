// The bindings of a transition are found by backtracking, and each part of its condition is tested as soon as its
// variables have colours. All copies are counted in a compact form first, so that a refusal takes little time.
#include "formats/coloured/unfold.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "model/names.hpp"
#include "support/words.hpp"

namespace pnsim::formats::coloured {
namespace {

/// A transition with more bindings than this keeps only those whose colours are in the places that it looks up.
constexpr double bindings_always_kept = 100'000;

/// What a binding must satisfy: `term` holds or, if there is a `table`, its colours are in that.
struct Constraint {
    const ColourTerm* term = nullptr;
    const Multiset* table = nullptr;
    std::vector<std::size_t> variables;
};

/// Adds a constraint for each operand of nested terms of the kind `joint`.
void add_constraints(const ColourTerm& whole, ColourTerm::Kind joint, const Multiset* table,
                     std::vector<Constraint>& constraints) {
    for (std::vector<const ColourTerm*> open{&whole}; !open.empty();) {
        const ColourTerm* term = open.back();
        open.pop_back();
        if (term->kind == joint) {
            for (const ColourTerm& operand : term->operands) open.push_back(&operand);
        } else {
            add_variables(*term, constraints.emplace_back(Constraint{term, table}).variables);
        }
    }
}

class Unfolder {
public:
    Unfolder(Net& net, const Colouring& colouring)
        : net_(net), colouring_(colouring), binding_(colouring.variables.size()), arcs_of_(net.transitions.size()) {
        for (std::size_t a = 0; a < net.arcs.size(); ++a) arcs_of_[net.arcs[a].transition].push_back(a);
    }

    void run() {
        for (std::size_t p = 0; p < net_.places.size(); ++p) read_marking(p);
        find_tables();
        for (std::size_t t = 0; t < net_.transitions.size(); ++t) bind(t);
        const bool has_copies =
            std::ranges::any_of(colouring_.sorts, [](const Sort& sort) { return sort.size() > 1; }) ||
            copies_.size() > net_.transitions.size();
        add_notes();
        std::vector<Place> places = copy_places();
        std::vector<Transition> transitions = copy_transitions();
        net_.arcs = copy_arcs();
        net_.places = std::move(places);
        net_.transitions = std::move(transitions);
        if (!has_copies) return;
        // The copies of a node would all be drawn in one spot.
        for (Place& place : net_.places) place.layout.reset();
        for (Transition& transition : net_.transitions) transition.layout.reset();
        for (Arc& arc : net_.arcs) arc.bends.clear();
    }

private:
    /// One binding of a transition. A transition that has none keeps one copy that is never enabled.
    struct Copy {
        std::size_t transition = 0;
        std::string subscripts;
        bool is_bound = true;
    };
    struct ArcCopy {
        std::uint32_t arc = 0;
        std::uint32_t place = 0;
        std::uint32_t copy = 0;
        Tokens weight = 1;
    };

    void count_parts(Colour more, const Node& node) {
        parts_ += more;
        if (parts_ <= largest_unfolding) return;
        throw Error(node.position,
                    "with " + called(node) +
                        ", this coloured net unfolds to more than five million places, "
                        "transitions and arcs",
                    hint_to_shrink);
    }

    void read_marking(std::size_t p) {
        const Place& place = net_.places[p];
        first_copy_.push_back(parts_);
        count_parts(colouring_.sorts[p].size(), place);
        Multiset& marking = markings_.emplace_back();
        if (!colouring_.markings[p]) return;
        std::vector<std::size_t> variables;
        add_variables(*colouring_.markings[p], variables);
        if (!variables.empty())
            throw Error(place.position, "the marking of " + called(place) + " has a variable",
                        "Write constant colours");
        evaluator_.work_on(place.position);
        marking = evaluator_.multiset(*colouring_.markings[p], binding_);
    }

    /// A place never gains a colour if each transition puts there only what it has just taken.
    void find_tables() {
        is_table_.assign(net_.places.size(), true);
        is_looked_up_.assign(net_.places.size(), false);
        for (const std::vector<std::size_t>& arcs : arcs_of_) {
            for (const std::size_t out : arcs) {
                const auto takes_the_same = [&](std::size_t in) {
                    return net_.arcs[in].kind == ArcKind::input && net_.arcs[in].place == net_.arcs[out].place &&
                           colouring_.inscriptions[in] == colouring_.inscriptions[out];
                };
                if (net_.arcs[out].kind == ArcKind::output && std::ranges::none_of(arcs, takes_the_same))
                    is_table_[net_.arcs[out].place] = false;
            }
        }
    }

    [[nodiscard]] double bindings_of(const std::vector<std::size_t>& variables) const {
        double count = 1;
        for (const std::size_t v : variables) count *= static_cast<double>(colouring_.variables[v].sort.size());
        return count;
    }

    std::vector<Constraint> constraints_of(std::size_t t, bool looks_up) {
        std::vector<Constraint> constraints;
        if (const auto& condition = colouring_.conditions[t])
            add_constraints(*condition, ColourTerm::Kind::conjunction, nullptr, constraints);
        for (const std::size_t a : arcs_of_[t]) {
            const Arc& arc = net_.arcs[a];
            const bool needs_tokens = arc.kind == ArcKind::input || arc.kind == ArcKind::read;
            if (!looks_up || !needs_tokens || !is_table_[arc.place] || colouring_.sorts[arc.place] == colouring_.dot)
                continue;
            add_constraints(*colouring_.inscriptions[a], ColourTerm::Kind::sum, &markings_[arc.place], constraints);
            is_looked_up_[arc.place] = true;
        }
        return constraints;
    }

    /// Orders the variables so that the constraint with the fewest open bindings is the next to be tested. The result
    /// has, for each number of bound variables, the constraints that can then be tested.
    std::vector<std::vector<Constraint>> schedule(std::vector<Constraint> open, std::vector<std::size_t>& variables) {
        std::vector<std::size_t> order;
        std::vector<std::vector<Constraint>> due(variables.size() + 1);
        while (true) {
            evaluator_.spend(std::ssize(open));
            const auto waiting = std::ranges::partition(open, [](const Constraint& c) { return !c.variables.empty(); });
            due[order.size()].assign(waiting.begin(), waiting.end());
            open.erase(waiting.begin(), waiting.end());
            if (open.empty()) break;
            const auto cost = [&](const Constraint& c) { return bindings_of(c.variables); };
            order.push_back(std::ranges::min_element(open, {}, cost)->variables.front());
            for (Constraint& constraint : open) std::erase(constraint.variables, order.back());
            std::erase(variables, order.back());
        }
        variables.insert(variables.begin(), order.begin(), order.end());
        return due;
    }

    bool satisfies(const Constraint& constraint) {
        if (constraint.table == nullptr) return evaluator_.colour(*constraint.term, binding_) != 0;
        const auto is_there = [&](Colour colour) { return count_in(*constraint.table, colour) > 0; };
        if (!constraint.term->is_multiset) return is_there(evaluator_.colour(*constraint.term, binding_));
        return std::ranges::all_of(evaluator_.multiset(*constraint.term, binding_), is_there,
                                   &Multiset::value_type::first);
    }

    /// The bindings of the variables that satisfy the constraints, in rising order.
    std::vector<Binding> search(std::size_t t, const std::vector<std::size_t>& variables) {
        std::vector<std::size_t> order = variables;
        const auto due = schedule(constraints_of(t, bindings_of(variables) > bindings_always_kept), order);
        std::vector<Binding> found;
        for (std::size_t bound = 0;;) {
            evaluator_.spend(1);
            const bool fits = std::ranges::all_of(due[bound], [&](const Constraint& c) { return satisfies(c); });
            if (fits && bound < order.size()) {
                binding_[order[bound++]] = 0;
                continue;
            }
            if (fits) {
                count_parts(1, net_.transitions[t]);
                evaluator_.spend(std::ssize(variables));
                Binding& colours = found.emplace_back();
                for (const std::size_t v : variables) colours.push_back(binding_[v]);
            }
            while (bound > 0 && ++binding_[order[bound - 1]] == colouring_.variables[order[bound - 1]].sort.size())
                --bound;
            if (bound == 0) break;
        }
        std::ranges::sort(found);
        return found;
    }

    void bind(std::size_t t) {
        evaluator_.work_on(net_.transitions[t].position);
        std::vector<std::size_t> variables;
        if (colouring_.conditions[t]) add_variables(*colouring_.conditions[t], variables);
        for (const std::size_t a : arcs_of_[t]) {
            if (colouring_.inscriptions[a]) add_variables(*colouring_.inscriptions[a], variables);
        }
        const std::vector<Binding> bindings = search(t, variables);
        if (bindings.empty()) copies_.push_back({.transition = t, .is_bound = false});
        for (const Binding& colours : bindings) {
            std::string labels;
            for (std::size_t i = 0; i < variables.size(); ++i) {
                binding_[variables[i]] = colours[i];
                labels += (i == 0 ? "[" : ", ") + colouring_.variables[variables[i]].sort.label(colours[i]);
            }
            for (const std::size_t a : arcs_of_[t]) add_arc_copies(a);
            copies_.push_back({t, labels.empty() ? "" : labels + "]"});
        }
    }

    void add_arc_copies(std::size_t a) {
        const Arc& arc = net_.arcs[a];
        const auto& inscription = colouring_.inscriptions[a];
        const Multiset weights = inscription ? evaluator_.multiset(*inscription, binding_) : Multiset{{0, 1}};
        count_parts(std::ssize(weights), net_.transitions[arc.transition]);
        for (const auto& [colour, weight] : weights) {
            arc_copies_.push_back({static_cast<std::uint32_t>(a),
                                   static_cast<std::uint32_t>(first_copy_[arc.place] + colour),
                                   static_cast<std::uint32_t>(copies_.size()), weight});
        }
    }

    void add_notes() {
        net_.notes.push_back("This coloured net was unfolded. It has " + std::to_string(net_.places.size()) +
                             " coloured places and " + std::to_string(net_.transitions.size()) +
                             " coloured transitions, and all figures are about their copies.");
        std::vector<std::string> tables;
        for (std::size_t p = 0; p < net_.places.size(); ++p) {
            if (is_looked_up_[p]) tables.push_back(called(net_.places[p]));
        }
        if (tables.empty()) return;
        net_.notes.push_back("No firing brings a new colour into " + listed(tables) +
                             ". So the empty copies there have the capacity 0, and transitions with over 100,000 "
                             "bindings have no copies for those that need such a colour.");
    }

    /// A name that several coloured nodes have is dropped, so that the copies of each go by its id.
    template <class SomeNode>
    static SomeNode copy_of(const SomeNode& node, const std::string& shown, const std::string& subscripts) {
        SomeNode copy = node;
        copy.id += subscripts;
        copy.name = node.name == shown ? shown + subscripts : "";
        return copy;
    }

    /// Equal numbers from one line of the file share one expression.
    const Expression& number(Tokens value, const SourcePosition& position) {
        return numbers_.try_emplace({value, position.line}, std::to_string(value), position).first->second;
    }

    std::vector<Place> copy_places() {
        const Names names(net_.places);
        std::vector<Place> places;
        for (std::size_t p = 0; p < net_.places.size(); ++p) {
            const Sort& sort = colouring_.sorts[p];
            for (Colour colour = 0; colour < sort.size(); ++colour) {
                const std::string subscripts = sort == colouring_.dot ? "" : "[" + sort.label(colour) + "]";
                Place& copy = places.emplace_back(copy_of(net_.places[p], names.shown()[p], subscripts));
                if (colouring_.markings[p]) copy.tokens.reset();
                if (const Tokens tokens = count_in(markings_[p], colour); tokens > 0) {
                    copy.tokens = number(tokens, copy.position);
                } else if (is_looked_up_[p]) {
                    // A later setting that put a token here would need the bindings that were left out.
                    copy.capacity = number(0, copy.position);
                }
            }
        }
        return places;
    }

    std::vector<Transition> copy_transitions() {
        const Names names(net_.transitions);
        std::vector<Transition> transitions;
        transitions.reserve(copies_.size());
        for (const auto& [t, subscripts, is_bound] : copies_) {
            transitions.push_back(copy_of(net_.transitions[t], names.shown()[t], subscripts));
            if (!is_bound) transitions.back().guard = number(0, transitions.back().position);
        }
        return transitions;
    }

    std::vector<Arc> copy_arcs() {
        std::vector<Arc> arcs;
        arcs.reserve(arc_copies_.size());
        for (const ArcCopy& copy : arc_copies_) {
            Arc& arc = arcs.emplace_back(net_.arcs[copy.arc]);
            arc.place = copy.place;
            arc.transition = copy.copy;
            if (colouring_.inscriptions[copy.arc]) arc.weight.reset();
            if (copy.weight != 1) arc.weight = number(copy.weight, arc.position);
        }
        return arcs;
    }

    Net& net_;
    const Colouring& colouring_;
    Evaluator evaluator_;
    Binding binding_;
    std::vector<std::vector<std::size_t>> arcs_of_;
    std::vector<Colour> first_copy_;  ///< by place
    std::vector<Multiset> markings_;
    std::vector<bool> is_table_;
    std::vector<bool> is_looked_up_;
    std::vector<Copy> copies_;
    std::vector<ArcCopy> arc_copies_;
    std::map<std::pair<Tokens, int>, Expression> numbers_;
    Colour parts_ = 0;
};

}  // namespace

void unfold(Net& net, const Colouring& colouring) { Unfolder(net, colouring).run(); }

}  // namespace pnsim::formats::coloured
