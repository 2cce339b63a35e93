// Compiles the syntax tree of an expression to postfix code.
#include "net/expression/scope.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "model/distribution.hpp"
#include "model/syntax.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

struct Spelling {
    std::string_view name;
    Op op;
};

constexpr std::array<Spelling, 15> operators{{
    {"+", Op::add},
    {"-", Op::subtract},
    {"-", Op::negate},
    {"*", Op::multiply},
    {"/", Op::divide},
    {"^", Op::power},
    {"<", Op::less},
    {"<=", Op::less_or_equal},
    {">", Op::greater},
    {">=", Op::greater_or_equal},
    {"==", Op::equal},
    {"!=", Op::unequal},
    {"and", Op::logical_and},
    {"or", Op::logical_or},
    {"not", Op::logical_not},
}};

constexpr std::array<Spelling, 11> functions{{
    {"min", Op::min},
    {"max", Op::max},
    {"sum", Op::add},
    {"mod", Op::modulo},
    {"floor", Op::floor},
    {"ceil", Op::ceil},
    {"abs", Op::abs},
    {"sqrt", Op::sqrt},
    {"exp", Op::exp},
    {"log", Op::log},
    {"if", Op::select},
}};

constexpr std::array<Spelling, 4> token_variables{
    {{"waited", Op::waited}, {"age", Op::age}, {"size", Op::size}, {"now", Op::now}}};

constexpr std::array<std::string_view, 12> statistics{"average", "mean",        "final",      "rate",
                                                      "count",   "wait",        "percentile", "within",
                                                      "lost",    "utilization", "waiting",    "loss"};

bool is_statistic(const Term& term) {
    return term.kind == Term::Kind::call && std::ranges::find(statistics, term.name) != statistics.end();
}

/// Whether the term reads its own operands, which are then not values.
bool is_special(const Term& term) {
    if (term.kind == Term::Kind::call && term.name == "number") return true;
    if (term.kind != Term::Kind::call) return false;
    constexpr std::array<std::string_view, 6> others{"schedule", "unknown", "error", "waited", "enabled", "length"};
    return is_statistic(term) || is_distribution(term) || std::ranges::find(others, term.name) != others.end();
}

void emit(std::vector<Instruction>& code, Op op) {
    const auto count = static_cast<std::size_t>(operand_count(op));
    const std::span<const Instruction> operands = std::span(code).last(count);
    if (!std::ranges::all_of(operands, [](const Instruction& i) { return i.op == Op::constant; })) {
        return code.push_back({.op = op});
    }
    const double first = operands[0].value;
    double value = first;
    if (count == 1) value = apply(op, first);
    if (count == 2) value = apply(op, first, operands[1].value);
    if (count == 3 && !std::isnan(first)) value = operands[first != 0 ? 1 : 2].value;
    code.resize(code.size() - count);
    code.push_back({.value = value});
}

/// What other languages and tools call a function, and what to write for it here.
std::string_view advice_on_function(std::string_view name, bool in_a_measure) {
    if (name == "ln") return "Write log(x) for the natural logarithm";
    if (name == "pow" || name == "power") return "Write a ^ b";
    if (name == "round") return "Write floor(x + 0.5)";
    if (name == "rand" || name == "random") return "Write uniform(min=0, max=1)";
    if (!in_a_measure) return {};
    if (name == "throughput") return "Write rate(transition) for its firings per unit of time";
    if (name == "sojourn") return "Write wait(flow) for the mean time spent in it";
    if (name == "avg" || name == "e") return "Write mean(#place) for a time average";
    if (name == "p" || name == "prob" || name == "probability") return "Write mean(condition), as in mean(#queue > 0)";
    return {};
}

/// Throws Error if the tree is a call of an unknown function. The hint lists first those that would fit there.
void require_known_function(const Expression& whole, Syntax tree, const Allowed& allowed) {
    const Term& call = tree.back();
    if (call.kind != Term::Kind::call || is_special(call) ||
        std::ranges::count(functions, call.name, &Spelling::name) > 0)
        return;
    const std::string cause = quote(call.name) + " is not a function";
    const std::string_view advice = advice_on_function(call.name, static_cast<bool>(allowed.statistic));
    if (!advice.empty()) whole.throw_error(cause, std::string(advice));
    const std::vector<std::string> laws = distribution_names();
    const bool names_arguments =
        std::ranges::any_of(operands_of(tree), [](Syntax one) { return !one.back().label.empty(); });
    if (names_arguments && !allowed.statistic && !nearest(call.name, {"schedule", "number"})) {
        const auto longer =
            std::ranges::find_if(laws, [&](const std::string& law) { return law.starts_with(call.name); });
        whole.throw_error(cause + " or a distribution",
                          suggest(longer == laws.end() ? call.name : *longer, laws, "distributions"));
    }
    std::vector<std::string> known;
    if (allowed.statistic) known.assign(statistics.begin(), statistics.end());
    for (const Spelling& function : functions) known.emplace_back(function.name);
    known.insert(known.end(), {"schedule", "waited", "length", "number"});
    known.insert(known.end(), laws.begin(), laws.end());
    whole.throw_error(cause, suggest(call.name, known, "functions"));
}

void emit_call(std::vector<Instruction>& code, const Expression& whole, Syntax tree) {
    const Term& call = tree.back();
    const auto* function = std::ranges::find(functions, call.name, &Spelling::name);
    const auto wanted = static_cast<std::uint32_t>(operand_count(function->op));
    const bool any_number = wanted == 2 && function->op != Op::modulo;
    const bool named = std::ranges::any_of(operands_of(tree), [](Syntax a) { return !a.back().label.empty(); });
    if (named || (any_number ? call.operands == 0 : call.operands != wanted)) {
        whole.throw_error(call.name + " takes " + (any_number ? "one or more" : std::to_string(wanted)) + " unnamed " +
                          (wanted == 1 ? "argument" : "arguments"));
    }
    for (std::uint32_t i = 0; i < (any_number ? call.operands - 1 : 1); ++i) emit(code, function->op);
}

/// Compiles error("...") as a NaN that is not folded, so that it stops only a run that reaches it.
/// Formula::throw_not_a_number recovers the text from the source.
void emit_error(std::vector<Instruction>& code, const Expression& whole, Syntax call) {
    if (call.size() != 2 || call.front().kind != Term::Kind::text) whole.throw_error("error takes one text in quotes");
    code.insert(code.end(), {{.value = not_a_number}, {.op = Op::abs}});
}

void emit_enabled(std::vector<Instruction>& code, const Expression& whole, Syntax call, const Allowed& allowed) {
    if (!allowed.enabled) whole.throw_error("enabled(...) has no meaning", "It serves only in the questions of reach");
    const std::vector<Instruction> concession = allowed.enabled(call);
    code.insert(code.end(), concession.begin(), concession.end());
}

std::uint32_t draw_for(const Expression& whole, Syntax call, const Allowed& allowed) {
    if (allowed.draw) return allowed.draw(whole, call);
    whole.throw_error("the distribution " + quote(call.back().name) + " stands where a number should be",
                      "Write it in a delay, an assign or the weight of an output arc");
}

const Term& argument_of_waited(const Expression& whole, Syntax call) {
    const Term& argument = call.front();
    const bool is_name = argument.kind == Term::Kind::name || argument.kind == Term::Kind::text;
    if (call.size() != 2 || !is_name || !argument.label.empty())
        whole.throw_error("waited takes the name of one place", "Write waited(queue), without #");
    return argument;
}

void emit_operator(std::vector<Instruction>& code, const Term& term) {
    const auto* found = std::ranges::find_if(operators, [&](const Spelling& spelling) {
        return spelling.name == term.name && operand_count(spelling.op) == static_cast<int>(term.operands);
    });
    emit(code, found->op);
}

bool must_be_constant(const Allowed& allowed) {
    return !allowed.state && !allowed.tokens && !allowed.attributes && !allowed.unknown && allowed.argument.empty() &&
           !allowed.statistic && !allowed.draw;
}

/// The value of a formula that has no variables, and that only error(...) has kept from being folded.
double folded_value(const Formula& formula) {
    const double value = formula.evaluate([](Op, std::uint32_t) { return not_a_number; });
    if (std::isnan(value)) formula.throw_not_a_number();
    return value;
}

void check_allowed(const Expression& whole, const Formula& formula, const Allowed& allowed) {
    if (!allowed.state && (formula.uses(Op::tokens) || formula.uses(Op::schedule) || formula.uses(Op::number))) {
        if (allowed.statistic) {
            whole.throw_error("the marking has no single value", "Write mean(...) for its time average, or final(...)");
        }
        whole.throw_error(quote(whole.text()) + " depends on the marking or on time where a constant is needed",
                          "Use only numbers and parameters there");
    }
    if (allowed.tokens) return;
    if (formula.uses(Op::now)) {
        whole.throw_error("now has no meaning, because nothing would notice it change",
                          "Use a schedule, or assign now to an attribute");
    }
    if (!allowed.attributes && formula.uses(Op::attribute)) {
        whole.throw_error("an attribute has no meaning, because no one customer is meant",
                          allowed.statistic
                              ? "Write average(..., at=transition)"
                              : "Choose customers with where, or count them with number(place, where=...)");
    }
    if (formula.uses(Op::waited) || formula.uses(Op::age) || (!allowed.attributes && formula.uses(Op::size))) {
        whole.throw_error("waited, age and size have no meaning",
                          "They serve in delays, priorities and output weights");
    }
}

}  // namespace

void Unknown::throw_error(const std::string& setting) const {
    const std::string target = printable(parameter.empty() ? setting : parameter);
    throw Error(position, quote(target) + " has no value: " + printable(why),
                "Give it one with `set()` '" + target + "=...'");
}

Scope::Scope(const Net& model, const Names& places)
    : time_unit_(model.time_unit), places_(&places), is_unfolded_(is_unfolded(model)) {
    for (const Definition& parameter : model.parameters) define(parameter);
    define_attributes(model);
    for (std::uint32_t index = 0; index < parameters_.size(); ++index) evaluate(index);
    refuse_entries_declared_twice();
}

void Scope::define_attributes(const Net& model) {
    const auto require_new = [&](const std::string& name, const SourcePosition& position) {
        if (has_name(name))
            throw Error(position, quote(name) + " names two of the parameters, classes and attributes", "Rename one");
    };
    if (!model.classes.empty()) {
        require_new("class", model.classes.front().position);
        attribute_indices_.emplace("class", 0);
    }
    for (const Mention& one : model.classes) {
        require_new(one.name, one.position);
        define_class(one);
    }
    for (const Definition& attribute : model.attributes) {
        require_new(attribute.name, attribute.value.position());
        attribute_indices_.emplace(attribute.name, attribute_indices_.size());
    }
}

void Scope::define_class(const Mention& name) {
    class_numbers_.emplace(name.name, static_cast<double>(class_numbers_.size() + 1));
}

void Scope::define(const Definition& parameter) {
    if (!parameter_indices_.emplace(parameter.name, parameters_.size()).second) {
        throw Error(parameter.value.position(), "the parameter " + quote(parameter.name) + " is declared twice",
                    "Remove or rename one");
    }
    parameters_.push_back({parameter});
}

// NOLINTBEGIN(misc-no-recursion): a schedule's arguments are compiled as expressions, and nesting has a limit.

// The search is depth first with an explicit stack, because a chain of parameters may be as long as the file.
void Scope::evaluate(std::uint32_t first) {
    using Stage = Parameter::Stage;
    for (std::vector<std::uint32_t> stack{first}; !stack.empty();) {
        Parameter& parameter = parameters_[stack.back()];
        const Expression& value = parameter.definition.value;
        if (parameter.stage != Stage::untouched) {
            const std::size_t known = unknowns_.size();
            if (parameter.stage == Stage::open) compute(parameter);
            if (unknowns_.size() > known) unknowns_.back().parameter = parameter.definition.name;
            parameter.stage = Stage::done;
            stack.pop_back();
            continue;
        }
        parameter.stage = Stage::open;
        for_each_term(value, [&](const Term& term) {
            const auto used = term.kind == Term::Kind::name ? find_parameter(term.name) : std::nullopt;
            if (!used) return;
            if (parameters_[*used].stage == Stage::open) {
                value.throw_error(quote(term.name) + " is defined in terms of itself", "Give it a value of its own");
            }
            if (parameters_[*used].stage == Stage::untouched) stack.push_back(*used);
        });
    }
}

Formula Scope::compile(const Expression& whole, Syntax tree, const Allowed& allowed) {
    std::vector<Syntax> steps;  // in reverse, without what lies inside a special term
    for (Syntax rest = tree; !rest.empty();) {
        steps.push_back(rest.last(rest.back().size));
        // This comes before the arguments, which may make no sense only because the function's name is wrong.
        require_known_function(whole, steps.back(), allowed);
        rest = rest.first(rest.size() - (is_special(rest.back()) ? rest.back().size : 1));
    }
    std::vector<Instruction> code;
    for (std::size_t i = steps.size(); i-- > 0;) {
        const Term& term = steps[i].back();
        switch (term.kind) {
            case Term::Kind::number: code.push_back({.value = term.number}); break;
            case Term::Kind::duration: code.push_back({.value = in_time_unit(whole, term.number)}); break;
            case Term::Kind::name:
                if (!emit_entry(code, whole, steps[i], allowed)) emit_name(code, whole, term, allowed);
                break;
            case Term::Kind::operation: emit_operator(code, term); break;
            case Term::Kind::marking: emit_tokens(code, whole, term, allowed); break;
            case Term::Kind::text:
                whole.throw_error("the text " + quote(term.name) + " stands where a number should be",
                                  "Put # before a place's name for its tokens");
            case Term::Kind::loop: whole.throw_error("a loop has no meaning", "Put it in a measure or a .pn file");
            case Term::Kind::list: whole.throw_error("a list stands where a number should be");
            case Term::Kind::call:
                if (!is_special(term)) {
                    emit_call(code, whole, steps[i]);
                } else if (is_distribution(term)) {
                    code.push_back({.op = Op::draw, .index = draw_for(whole, steps[i], allowed)});
                } else if (term.name == "length") {
                    emit_length(code, whole, steps[i], allowed);
                } else if (term.name == "unknown") {
                    code.push_back({.op = Op::unknown, .index = unknown(whole, steps[i])});
                } else if (term.name == "enabled") {
                    emit_enabled(code, whole, steps[i], allowed);
                } else if (term.name == "error") {
                    emit_error(code, whole, steps[i]);
                } else if (term.name == "number") {
                    code.push_back({.op = Op::number, .index = customer_count(whole, steps[i])});
                } else if (term.name == "waited") {
                    code.push_back({.op = Op::waited, .index = place(whole, argument_of_waited(whole, steps[i]))});
                } else if (!is_statistic(term)) {
                    code.push_back({.op = Op::schedule, .index = schedule(whole, steps[i])});
                } else if (allowed.statistic) {
                    code.push_back({.op = Op::statistic, .index = allowed.statistic(steps[i])});
                } else {
                    whole.throw_error(term.name + "(...) has no meaning",
                                      "It serves only at the top level of a measure");
                }
        }
    }
    Formula formula(std::move(code), whole);
    if (formula.uses(Op::unknown) && !allowed.unknown) {
        unknowns_[std::ranges::find(formula.code(), Op::unknown, &Instruction::op)->index].throw_error("NODE.SETTING");
    }
    check_allowed(whole, formula, allowed);
    if (!formula.is_constant() && must_be_constant(allowed)) return Formula({{.value = folded_value(formula)}}, whole);
    if (formula.is_constant() && std::isnan(formula.constant()))
        whole.throw_error(quote(whole.text()) + " is not a number");
    return formula;
}

std::uint32_t Scope::customer_count(const Expression& whole, Syntax call) {
    const std::vector<Syntax> arguments = operands_of(call);
    const bool is_named =
        !arguments.empty() && arguments[0].back().label.empty() &&
        (arguments[0].back().kind == Term::Kind::name || arguments[0].back().kind == Term::Kind::text);
    if (!is_named || arguments.size() > 2 || (arguments.size() == 2 && arguments[1].back().label != "where"))
        whole.throw_error("number has the wrong arguments", "Write number(queue, where=class == urgent), without #");
    CustomerCount count{.subject = arguments[0].back().name, .source = whole};
    if (arguments.size() == 2) count.condition = compile(whole, arguments[1], {.attributes = true});
    customer_counts_.push_back(std::move(count));
    return static_cast<std::uint32_t>(customer_counts_.size() - 1);
}

std::uint32_t Scope::schedule(const Expression& whole, Syntax call) {
    const std::string usage = "Write schedule(times=[0, 8], values=[2, 5], period=24); the period is optional";
    Schedule found;
    for (const Syntax argument : operands_of(call)) {
        const Term& root = argument.back();
        if (root.label == "period") {
            found.period = constant(whole, argument);
            continue;
        }
        auto& numbers = root.label == "times" ? found.times : found.values;
        const auto add = [&](Syntax item) { numbers.push_back(constant(whole, item)); };
        if ((root.label != "times" && root.label != "values") || !for_each_item(whole, argument, {}, add)) {
            whole.throw_error("a schedule has an argument that is not its times, values or period", usage);
        }
    }
    if (found.times.empty() || found.times.size() != found.values.size()) {
        whole.throw_error("a schedule needs as many values as times, and at least one", usage);
    }
    if (std::ranges::adjacent_find(found.times, std::greater_equal{}) != found.times.end() || found.times.front() < 0 ||
        found.times.back() >= found.period) {
        whole.throw_error("a schedule's times must rise from 0 and stay below its period", usage);
    }
    if (found.times.front() > 0) {
        if (found.period == infinity) whole.throw_error("a schedule has no value at time 0", usage);
        found.times.insert(found.times.begin(), 0);
        found.values.insert(found.values.begin(), double{found.values.back()});
    }
    const auto [entry, fresh] = schedule_indices_.try_emplace(found, schedules_.size());
    if (fresh) schedules_.push_back(std::move(found));
    return entry->second;
}

void Scope::emit_name(std::vector<Instruction>& code, const Expression& whole, const Term& term,
                      const Allowed& allowed) {
    const std::string& name = term.name;
    if (name == allowed.argument) return code.push_back({.op = Op::argument});
    if (const auto found = parameter_indices_.find(name); found != parameter_indices_.end()) {
        if (parameters_[found->second].stage != Parameter::Stage::done) evaluate(found->second);
        const Formula& value = parameters_[found->second].value;
        if (value.is_constant()) return code.push_back({.value = value.constant()});
        count_inlined(whole, value.code().size());
        code.insert(code.end(), value.code().begin(), value.code().end());
        return;
    }
    if (const auto found = class_numbers_.find(name); found != class_numbers_.end())
        return code.push_back({.value = found->second});
    if (const auto found = attribute_indices_.find(name); found != attribute_indices_.end())
        return code.push_back({.op = Op::attribute, .index = found->second});
    const std::string word = lower_case(name);
    if (word == "inf") return code.push_back({.value = infinity});
    if (word == "true" || word == "false") return code.push_back({.value = word == "true" ? 1.0 : 0.0});
    if (allowed.measures != nullptr && allowed.measures->find(name) != Symbols::absent)
        return code.push_back({.op = Op::argument, .index = allowed.measures->find(name)});
    if (const auto* variable = std::ranges::find(token_variables, name, &Spelling::name);
        variable != token_variables.end()) {
        return code.push_back({.op = variable->op, .index = none});
    }
    std::vector<std::string> known;
    for (const Parameter& parameter : parameters_) known.push_back(parameter.definition.name);
    if (allowed.measures != nullptr) std::ranges::move(allowed.measures->all(), std::back_inserter(known));
    const std::size_t parameters = known.size();
    for (const auto& [attribute, index] : attribute_indices_) known.push_back(attribute);
    for (const auto& [one, number] : class_numbers_) known.push_back(one);
    std::sort(known.begin() + static_cast<std::ptrdiff_t>(parameters), known.end());
    const bool has_attributes = known.size() > parameters;
    std::string hint =
        known.empty() ? "Declare it, or write a number" : suggest(name, known, has_attributes ? "names" : "parameters");
    if (name == "class") hint = "Declare the classes: class urgent, routine";
    if (name == "remaining") hint = "It can only stand alone, in order by remaining";
    if (places_ != nullptr && places_->find(name)) hint = "Write #" + name + " for the tokens in that place";
    if (word.starts_with("inf")) hint = "Write inf for no limit";
    whole.throw_error(
        quote(name) + (has_attributes ? " is not a parameter, a class or an attribute" : " is not a parameter"), hint);
}

// NOLINTEND(misc-no-recursion)

PlaceId Scope::place(const Expression& whole, const Term& name) const {
    return places_ == nullptr ? 0 : places_->at(name.name, whole.position(), whole.subject());
}

/// The name of a coloured place stands for the sum of its copies, and so does that of an array in a question. In the
/// model itself, an array without its subscript is more likely a slip.
void Scope::emit_tokens(std::vector<Instruction>& code, const Expression& whole, const Term& name,
                        const Allowed& allowed) {
    std::vector<PlaceId> summed;
    if (places_ != nullptr && (is_unfolded_ || allowed.enabled) && !places_->find(name.name)) {
        if (!place_copies_) place_copies_.emplace(places_->shown());
        summed = place_copies_->find(name.name);
        if (!allowed.enabled) count_inlined(whole, summed.size());
    }
    if (summed.empty()) summed.push_back(place(whole, name));
    for (const PlaceId p : summed) {
        code.push_back({.op = Op::tokens, .index = p});
        if (p != summed.front()) code.push_back({.op = Op::add});
    }
}

std::uint32_t Scope::unknown(const Expression& whole, Syntax call) {
    const bool explained = call.size() == 2 && call.front().kind == Term::Kind::text;
    unknowns_.push_back(
        {.why = explained ? call.front().name : "the file leaves it open", .position = whole.position()});
    return static_cast<std::uint32_t>(unknowns_.size() - 1);
}

double Scope::in_time_unit(const Expression& whole, double seconds) const {
    const auto unit = seconds_in(time_unit_);
    if (!unit)
        whole.throw_error(quote(whole.text()) + " has a unit of time, but the net has none", "Set its time_unit");
    return seconds / *unit;
}

}  // namespace pnsim::net
