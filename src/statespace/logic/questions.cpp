// Compiles the conditions and formulas of `reach`, and finds the final markings.
#include "statespace/logic/questions.hpp"

#include <algorithm>
#include <unordered_map>

#include "net/semantics/formula_rule.hpp"
#include "net/structure/net_classes.hpp"
#include "statespace/untimed.hpp"
#include "support/words.hpp"

namespace pnsim::statespace {
namespace {

/// Compiles conditions on a marking, with the atoms `enabled(t)` and `deadlock`.
class ConditionCompiler {
public:
    ConditionCompiler(const Net& model, const CoreNet& net, CountByClass count_by_class)
        : net_(net),
          count_by_class_(std::move(count_by_class)),
          scope_(model, net.place_names),
          // A parameter of that name keeps its meaning.
          deadlock_(std::ranges::count(model.parameters, "deadlock", &Definition::name) > 0 ? "" : "deadlock") {}

    net::Formula compile(const Expression& whole, Syntax tree) {
        const auto enabled = [&](Syntax call) { return concession(whole, call); };
        net::Formula formula = scope_.compile(whole, tree, {.state = true, .argument = deadlock_, .enabled = enabled});
        if (count_by_class_) count_by_class_(formula, scope_);
        require_marking_decides(formula);
        return formula;
    }

    std::optional<net::Formula> compile(const std::optional<Expression>& whole) {
        if (!whole) return std::nullopt;
        if (is_temporal(whole->syntax())) {
            whole->throw_error("a temporal operator stands where a condition on one marking should be",
                               "Ask it with `ReachOptions::formulas`");
        }
        return compile(*whole, whole->syntax());
    }

    CtlFormula compile_formula(const Expression& whole) {
        return compile_ctl(whole, [&](Syntax tree) { return compile(whole, tree); });
    }

private:
    [[nodiscard]] net::Code concession(const Expression& whole, Syntax call) {
        const Term& name = call.front();
        if (call.size() != 2 || (name.kind != Term::Kind::name && name.kind != Term::Kind::text) || !name.label.empty())
            whole.throw_error("enabled takes the name of one transition",
                              R"(Write enabled(serve), or enabled("go on"))");
        // A coloured transition is enabled if one of its copies is.
        std::vector<TransitionId> asked;
        if (!net_.transition_names.find(name.name)) {
            if (!transition_copies_) transition_copies_.emplace(net_.transition_names.shown());
            asked = transition_copies_->find(name.name);
        }
        if (asked.empty()) asked.push_back(net_.transition_names.at(name.name, whole.position(), whole.subject()));
        net::Code code;
        for (const TransitionId t : asked) {
            for (const TransitionId start : starts_of(t)) {
                net::Code allowed = net::concession_formula(net_, net_.transitions[start]);
                code = code.empty() ? std::move(allowed)
                                    : net::code::operation(net::Op::logical_or, std::move(code), allowed);
            }
        }
        code.insert(code.end(), {{.value = 0}, {.op = net::Op::unequal}});
        return code;
    }

    /// The part with which a transition of the model starts, and its copies by class. For a hold, that is the last of
    /// its parts. Such parts and copies come after the model's own transitions.
    [[nodiscard]] std::vector<TransitionId> starts_of(TransitionId asked) const {
        const auto first_added = static_cast<TransitionId>(net_.shown_transitions());
        std::vector<TransitionId> starts{asked};
        for (TransitionId t = first_added; t < net_.transitions.size(); ++t) {
            if (net_.transitions[t].origin == asked && net_.original_of(t) == t) starts.front() = t;
        }
        for (TransitionId t = first_added; t < net_.transitions.size(); ++t) {
            if (net_.transitions[t].copy_of == starts.front()) starts.push_back(t);
        }
        return starts;
    }

    const CoreNet& net_;
    CountByClass count_by_class_;
    net::Scope scope_;
    std::string_view deadlock_;
    std::optional<Copies> transition_copies_;  ///< made when first needed
};

std::optional<FinalMarkings> finals_of_file(const Net& model, const CoreNet& net) {
    std::unordered_map<std::string_view, PlaceId> places;
    for (PlaceId p = 0; p < model.places.size(); ++p) places.emplace(model.places[p].id, p);
    FinalMarkings finals{.description = "the file's own"};
    for (const auto& tokens_by_id : model.final_markings) {
        Marking& marking = finals.listed.emplace_back(net.places.size());
        for (const auto& [id, tokens] : tokens_by_id) {
            const auto place = places.find(id);
            if (place == places.end())
                throw Error(model.position, "a final marking names " + quote(id) + ", which is not the id of a place");
            marking[place->second] = tokens;
        }
    }
    return finals;
}

std::optional<FinalMarkings> finals_of_workflow(const CoreNet& net) {
    const auto is_marked = [](const net::Place& place) { return place.initial != 0; };
    if (std::ranges::count_if(net.places, is_marked) != 1) return std::nullopt;
    const std::optional<net::WorkflowEnds> ends = net::workflow_ends(net::OrdinaryArcs(net));
    if (!ends || net.places[ends->source].initial != 1) return std::nullopt;
    FinalMarkings finals{.description = "one token in " + printable(net.places[ends->sink].name)};
    finals.listed.emplace_back(net.places.size())[ends->sink] = 1;
    return finals;
}

}  // namespace

std::function<CtlFormula(const Expression&)> formula_compiler(const Net& model, const CoreNet& net) {
    const auto compiler = std::make_shared<ConditionCompiler>(model, net, CountByClass{});
    return [compiler](const Expression& whole) { return compiler->compile_formula(whole); };
}

Questions compile_questions(const Net& model, const CoreNet& net, const ReachOptions& options,
                            const CountByClass& count_by_class) {
    ConditionCompiler compiler(model, net, count_by_class);
    Questions questions{.find = compiler.compile(options.find), .assertion = compiler.compile(options.assertion)};
    if (std::optional<net::Formula> condition = compiler.compile(options.final_markings)) {
        if (condition->uses(net::Op::argument)) {
            options.final_markings->throw_error("'deadlock' has no meaning, since a final marking is no deadlock",
                                                "Say which places are marked at the end");
        }
        questions.finals =
            FinalMarkings{.condition = std::move(condition), .description = options.final_markings->text()};
    } else if (count_by_class && !model.final_markings.empty()) {
        throw Error(model.position, "the file's final markings do not say which classes their tokens have",
                    "Give a condition with `ReachOptions::final_markings`");
    } else {
        questions.finals = model.final_markings.empty() ? finals_of_workflow(net) : finals_of_file(model, net);
    }
    for (const std::string& text : options.formulas) {
        const Expression whole =
            Expression::question(text, SourcePosition::in("`ReachOptions::formulas`"), "the formula");
        questions.formulas.push_back(compiler.compile_formula(whole));
    }
    return questions;
}

}  // namespace pnsim::statespace
