// Decides whether a value given to a parameter is a time, a rate or a count, and converts it accordingly.

#include "net/flatten/units.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/words.hpp"

namespace pnsim::net {
namespace {

/// The depth limit for chains of parameters and of modules. A parameter beyond it is taken to have no unit.
constexpr int longest_chain = 200;

bool is_same_unit(const std::string& a, const std::string& b) { return seconds_in(a) == seconds_in(b); }

std::string kind_with_power(double power) {
    if (power == 0) return "a plain number";
    if (std::abs(power) == 1) return power > 0 ? "a time" : "a rate";
    return "a time to the power " + number_text(power);
}

}  // namespace

// Dividing by 60 is correctly rounded, where multiplying by its reciprocal may not be.
Terms converted(Terms value, const std::string& from, const std::string& to, double power) {
    if (is_same_unit(from, to) || power == 0) return value;
    const double ratio = seconds_in(from).value_or(1) / seconds_in(to).value_or(1);
    const double factor = std::pow(std::round(std::max(ratio, 1 / ratio)), std::abs(power));
    return binary(std::move(value), (ratio > 1) == (power > 0) ? "*" : "/", literal(factor));
}

void ParameterUnits::replace(const std::string& name, const Expression& value) {
    const auto found = parameters_.find(name);
    if (found != parameters_.end()) found->second = {value, found->second.declared.value_or(found->second.value)};
}

Expression ParameterUnits::define(const Parameter& parameter, const GivenValue& given,
                                  std::optional<Expression> declared) {
    parameters_.insert_or_assign(parameter.name, Recorded{given.value, std::move(declared)});
    // A plain number that is written for a parameter is in that parameter's unit.
    if (is_same_unit(given.time_unit, parameter.time_unit) || !mentions_outer_values(given.value))
        return in_time_unit(given.value, parameter.time_unit);
    const double power = power_of(parameter, given);
    Expression value = in_time_unit(given.value, given.time_unit);
    if (power == 0) return value;
    parameters_.at(parameter.name).dimension = {Dimension::Basis::unit, power};
    return {converted(bracketed(terms_of(value)), given.time_unit, parameter.time_unit, power), value.position(),
            value.subject()};
}

/// Zero and infinity need no unit.
bool ParameterUnits::is_same_in_every_unit(const Expression& value) const {
    const Expression* last = &value;
    for (int step = 0; step < longest_chain && parameters_.contains(last->text()); ++step)
        last = &parameters_.at(last->text()).value;
    return last->text() == "0" || lower_case(last->text()) == "inf";
}

/// The power of time of a given value. Its written units and its use in the module must agree, and at least one of them
/// must be conclusive.
double ParameterUnits::power_of(const Parameter& parameter, const GivenValue& given) {
    const Expression& value = given.value;
    const Dimension written = dimension_of(value, 0);
    const std::optional<double> used = power_in(*parameter.module, parameter.own_name);
    const std::string both_units = given.time_unit + " or in " + parameter.time_unit;
    if (!written.has_unit()) {
        if (used.value_or(0) == 0 || is_same_in_every_unit(value)) return 0;
        value.throw_error(
            quote(value.text()) + " has no unit, so it could be " + kind_with_power(*used) + " in " + both_units,
            "Give it one, as in " + std::string(*used > 0 ? "6 " : "10 / 1 ") + given.time_unit);
    }
    if (written.is_certain() && used && *used != written.power) {
        value.throw_error("the value is " + kind_with_power(written.power) + ", but the module uses " +
                              quote(parameter.own_name) + " as " + kind_with_power(*used),
                          "Give each time and rate in the value, and in the module, its unit");
    }
    if (used) return *used;
    const auto is_parameter_with_unit = [&](const Term& term) {
        return term.kind == Term::Kind::name && dimension_of_parameter(term.name, 0).value_or(Dimension{}).has_unit();
    };
    if (!written.is_certain() && std::ranges::any_of(value.syntax(), is_parameter_with_unit)) {
        value.throw_error(
            "it is unclear whether the value is a time, a rate or a plain number",
            "Give " + quote(parameter.own_name) + " a default with a unit, or each rate in the value its unit");
    }
    return written.power;
}

// NOLINTBEGIN(misc-no-recursion): the depth is limited to `longest_chain`.
Dimension ParameterUnits::dimension_of(const Expression& value, int depth) {
    return dimensions_in(value.syntax(),
                         [&](const std::string& name) { return dimension_of_parameter(name, depth + 1); })
        .back();
}

std::optional<Dimension> ParameterUnits::dimension_of_parameter(const std::string& name, int depth) {
    auto found = parameters_.find(name);
    // An entry has the dimension of its table.
    for (std::size_t end = name.find('['); found == parameters_.end() && end != std::string::npos;
         end = name.find('[', end + 1))
        found = parameters_.find(name.substr(0, end));
    if (found == parameters_.end()) return std::nullopt;
    Recorded& parameter = found->second;
    if (parameter.dimension) return parameter.dimension;
    // This also ends the search if the parameter is defined in terms of itself, which the compiler reports.
    parameter.dimension = {Dimension::Basis::plain};
    if (depth > longest_chain) return parameter.dimension;
    Dimension dimension = dimension_of(parameter.value, depth);
    if (!dimension.has_unit() && parameter.declared) {
        if (const Dimension declared = dimension_of(*parameter.declared, depth); declared.has_unit())
            dimension = declared;
    }
    if (dimension.basis != Dimension::Basis::number) parameter.dimension = dimension;
    return parameter.dimension;
}

const Powers& ParameterUnits::powers_of(const Net& module, int depth) {
    const auto [entry, is_new] = powers_.try_emplace(&module);
    Powers& powers = entry->second;
    if (is_new && depth <= longest_chain)
        powers = powers_in(module, [&](const Net& inner) -> const Powers& { return powers_of(inner, depth + 1); });
    return powers;
}
// NOLINTEND(misc-no-recursion)

std::optional<double> ParameterUnits::power_in(const Net& module, const std::string& name) {
    const Powers& powers = powers_of(module);
    const auto found = powers.find(array_name(name));
    return found == powers.end() ? std::nullopt : std::optional(found->second);
}

const Net* ParameterUnits::module_of_instance(const Net& module, const std::string& instance) {
    const auto [entry, is_new] = instances_.try_emplace(&module);
    std::unordered_map<std::string, const Net*>& instances = entry->second;
    for (std::size_t i = 0; is_new && i < module.statements.size(); ++i) {
        const Statement& statement = module.statements[i];
        if (statement.module) instances.emplace(array_name(statement.name.name), statement.module.get());
    }
    const auto found = instances.find(instance);
    return found == instances.end() ? nullptr : found->second;
}

Terms ParameterUnits::converted_from_inner(Terms value, const Net& module, const std::string& time_unit,
                                           const std::string& name) {
    const Net* owner = &module;
    std::string owners_unit = time_unit;
    std::string rest = array_name(name);
    for (std::size_t dot = rest.find('.'); dot != std::string::npos; dot = rest.find('.')) {
        const Net* inner = module_of_instance(*owner, rest.substr(0, dot));
        if (inner == nullptr) break;
        owner = inner;
        if (!owner->time_unit.empty()) owners_unit = owner->time_unit;
        rest.erase(0, dot + 1);
    }
    const double power = is_same_unit(owners_unit, time_unit) ? 0 : power_in(*owner, rest).value_or(0);
    return power == 0 ? value : bracketed(converted(std::move(value), owners_unit, time_unit, power));
}

}  // namespace pnsim::net
