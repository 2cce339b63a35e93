// Implements `check_properties`.
#include <algorithm>

#include "model/copies.hpp"
#include "net/semantics/attributes.hpp"
#include "net/semantics/compiled_net.hpp"
#include "pnsim/analysis/properties.hpp"
#include "pnsim/net/flatten.hpp"
#include "statespace/findings.hpp"
#include "statespace/properties/portfolio.hpp"
#include "statespace/properties/translation.hpp"
#include "statespace/symbolic/encoding.hpp"
#include "statespace/timed/timed_reach.hpp"
#include "statespace/untimed.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace statespace::properties {
namespace {

[[noreturn]] void refuse_property(const Property& property, const std::string& cause, const std::string& hint) {
    throw Error(property.position, "the property " + quote(property.id) + " " + cause, hint);
}

Query query_for(const Property& property, const CtlFormula& formula, FormulaTable& table) {
    if (property.is_bound) {
        const LinearSum terms = places_added_by(formula.parts[formula.root].condition);
        if (terms.empty()) refuse_property(property, "is the bound of no sum of places", "Write one such as #a + #b");
        const auto [sum, factor] = table.add_sum(terms);
        return {.sum = sum, .factor = factor};
    }
    const std::optional<Literal> literal = translate(formula, table, !table.next(always));
    if (!literal) refuse_property(property, "has 'deadlock' in a condition that is not linear", "Write not EX true");
    return {.formula = *literal};
}

Methods methods_for(const CoreNet& net, const PropertyOptions& options) {
    const bool has_limit = options.limits.most_states != SearchLimits{}.most_states;
    if (options.method != SearchMethod::symbolic)
        return {.diagrams = options.method == SearchMethod::automatic && !has_limit};
    if (const std::optional<std::string> why = symbolic::why_not_encodable(net)) refuse_symbolic(net, *why);
    // The list still takes part, because only it can prove the net unbounded.
    return {};
}

void answer_untimed(const Net& model, const CoreNet& net, const std::vector<Property>& properties,
                    const PropertyOptions& options, PropertyAnswers& found) {
    require_marking_is_state(net);
    const Methods methods = methods_for(net, options);
    const auto compile = formula_compiler(model, net);
    FormulaTable table;
    Facts facts(net, table);
    std::vector<Query> queries;
    // A formula about a large coloured net can take seconds to compile.
    for (const Property& property : properties) {
        if (options.limits.stop.stop_requested()) break;
        const std::string subject = "the property " + quote(property.id);
        queries.push_back(
            query_for(property, compile(Expression::question(property.formula, property.position, subject)), table));
    }
    found.cutoff = answer_queries(net, facts, queries, options.limits, methods, options.progress);
    if (queries.size() < properties.size()) found.cutoff = Cutoff::interrupted;
    for (std::size_t i = 0; i < queries.size(); ++i) found.answers[i].value = queries[i].answer;
}

/// The bound of a sum, by asking `reach` for ever greater values.
std::optional<Tokens> bound_by_reach(const Net& model, const Property& property, ReachOptions options, Cutoff& cutoff) {
    constexpr Tokens largest = Tokens{1} << 52U;
    std::optional<Tokens> unreached;
    for (Tokens reached = 0; reached < largest;) {
        if (unreached == reached + 1) return reached;
        const Tokens asked = unreached ? (reached + *unreached) / 2 : 2 * reached + 1;
        options.find = Expression::question(property.formula + " >= " + std::to_string(asked), property.position);
        const Reachability found = reach(model, options);
        for (const Term& term : options.find->syntax()) {
            const bool is_one_place = std::ranges::count(found.places, term.name) > 0;
            const auto is_this = [&](std::uint32_t p) {
                return is_one_place ? found.places[p] == term.name
                                    : !Copies({&found.places[p], 1}).find(term.name).empty();
            };
            if (term.kind == Term::Kind::marking && found.pump && std::ranges::any_of(found.pump->grow, is_this))
                return omega;
        }
        if (!found.find->answer.holds) {
            cutoff = found.cutoff;
            break;
        }
        if (*found.find->answer.holds) {
            reached = asked;
        } else {
            unreached = asked;
        }
    }
    return std::nullopt;
}

/// Where delays or classes matter, the marking is not the whole state, and only the searches of `reach` apply.
void answer_by_reach(const Net& model, const std::vector<Property>& properties, const ReachOptions& options,
                     PropertyAnswers& found) {
    ReachOptions with_formulas = options;
    for (const Property& property : properties) {
        if (!property.is_bound) with_formulas.formulas.push_back(property.formula);
    }
    const Reachability reached = reach(model, with_formulas);
    found.notes = reached.notes;
    auto formula = reached.formulas.begin();
    for (std::size_t i = 0; i < properties.size(); ++i) {
        if (properties[i].is_bound) {
            found.answers[i].value = bound_by_reach(model, properties[i], options, found.cutoff);
        } else if (const std::optional<bool> holds = (formula++)->answer.holds) {
            found.answers[i].value = *holds ? 1 : 0;
        } else {
            found.cutoff = reached.is_complete() ? Cutoff::timing : reached.cutoff;
        }
    }
}

}  // namespace
}  // namespace statespace::properties

PropertyAnswers check_properties(const Net& net, const std::vector<Property>& properties,
                                 const PropertyOptions& options) {
    const Flat flat(net);
    const ReachOptions as_reach{
        .plain = options.plain, .limits = options.limits, .untimed = options.untimed, .method = options.method};
    PropertyAnswers found{.name = flat.net().name};
    for (const Property& property : properties) found.answers.push_back({property.id, property.is_bound});
    const net::CoreNet core =
        options.plain ? statespace::compile_plain(flat.net()) : net::compile_core(flat.net(), {.infer_flow = false});
    found.notes = core.notes;
    if (net::tells_customers_apart(core) || statespace::timed::is_in_time(core, as_reach)) {
        statespace::properties::answer_by_reach(flat.net(), properties, as_reach, found);
    } else {
        statespace::properties::answer_untimed(flat.net(), core, properties, options, found);
    }
    return found;
}

}  // namespace pnsim
