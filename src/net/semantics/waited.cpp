// Resolves `waited` by finding which of a transition's input places hold its customers.
#include "net/semantics/waited.hpp"

#include <algorithm>
#include <optional>

#include "net/flows/flows.hpp"
#include "net/semantics/marking_rule.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

/// Tells the customers among a transition's inputs from the resources that it takes with them.
class CustomerInputs {
public:
    explicit CustomerInputs(const CompiledNet& net) : net_(net) {}

    /// The input places that hold customers, or none if that is unclear.
    std::vector<PlaceId> of(const Transition& transition) {
        std::vector<PlaceId> inputs = inputs_where(transition, [](const ArcEffect&) { return true; });
        if (inputs.size() == 1) return inputs;
        inputs = inputs_where(transition, [&](const ArcEffect& effect) { return is_in_declared_flow(effect.place); });
        if (!inputs.empty()) return are_all_customers(inputs) ? inputs : std::vector<PlaceId>{};
        inputs = inputs_where(transition, [&](const ArcEffect& effect) { return is_in_inferred_flow(effect.place); });
        if (inputs.size() == 1) return inputs;
        inputs = inputs_where(transition, [&](const ArcEffect& effect) { return !is_resource(effect); });
        return inputs.size() == 1 ? inputs : std::vector<PlaceId>{};
    }

    template <class Condition>
    static std::vector<PlaceId> inputs_where(const Transition& transition, const Condition& holds) {
        std::vector<PlaceId> places;
        for (const ArcEffect& effect : transition.effects) {
            if (effect.takes() && holds(effect)) places.push_back(effect.place);
        }
        return places;
    }

private:
    [[nodiscard]] bool is_in_declared_flow(PlaceId place) const {
        const FlowId flow = net_.flow_of(place);
        return flow != none && net_.flows[flow].declared;
    }

    /// Where inputs come from several flows, one whose tokens are conserved may be a pool of resources that was
    /// declared as a flow only to be measured.
    [[nodiscard]] bool are_all_customers(std::span<const PlaceId> inputs) const {
        const auto in_first_flow = [&](PlaceId p) { return net_.outermost_flow(p) == net_.outermost_flow(inputs[0]); };
        const auto is_conserved = [&](PlaceId p) { return net_.places[p].bound < net_.places[p].capacity; };
        return std::ranges::all_of(inputs, in_first_flow) || std::ranges::none_of(inputs, is_conserved);
    }

    /// The flow is inferred here even if no report wants it, so that the options of a run change no firing.
    bool is_in_inferred_flow(PlaceId place) {
        if (!inferred_) inferred_ = infer_flow(net_);
        return std::ranges::binary_search(*inferred_, place);
    }

    /// Whether the arc takes an idle token from a pool, or a token that is put straight back.
    [[nodiscard]] bool is_resource(const ArcEffect& effect) const {
        return net_.place_uses[effect.place].pool > 0 || effect.only_reads();
    }

    const CompiledNet& net_;
    std::optional<std::vector<PlaceId>> inferred_;
};

[[noreturn]] void throw_unclear_wait(const CompiledNet& net, const Formula& formula,
                                     const std::vector<PlaceId>& inputs) {
    formula.throw_error(
        "it is unclear whose wait is meant among " + listed_places(net, inputs),
        "Name the place, as in waited(" + printable(name_in_expression(net.places[inputs[0]].name)) + ")");
}

std::vector<Instruction> longest_wait_in(std::span<const PlaceId> places) {
    std::vector<Instruction> code;
    for (const PlaceId place : places) {
        code.push_back({.op = Op::waited, .index = place});
        if (code.size() > 1) code.push_back({.op = Op::max});
    }
    return code;
}

}  // namespace

void resolve_waited(CompiledNet& net) {
    CustomerInputs customer_inputs(net);
    for (Transition& transition : net.transitions) {
        if (!transition.uses(Op::waited)) continue;
        const std::vector<PlaceId> inputs =
            CustomerInputs::inputs_where(transition, [](const ArcEffect&) { return true; });
        Transition::for_each_formula_of(transition, [&](Formula& formula) {
            formula.substitute(Op::waited, [&](PlaceId named) {
                if (named != none && std::ranges::find(inputs, named) == inputs.end()) {
                    formula.throw_error(
                        quote(transition.name) + " takes no tokens from " + quote(net.places[named].name),
                        "Give waited one of its input places");
                }
                const std::vector<PlaceId> places = named == none ? customer_inputs.of(transition) : std::vector{named};
                if (places.empty()) throw_unclear_wait(net, formula, inputs);
                return longest_wait_in(places);
            });
        });
    }
}

}  // namespace pnsim::net
