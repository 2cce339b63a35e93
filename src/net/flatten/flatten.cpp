// Expands the loops, modules and machines of a model into a flat net of places, transitions and arcs.

#include "pnsim/net/flatten.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/attributes.hpp"
#include "model/builder.hpp"
#include "model/syntax.hpp"
#include "net/expression/priority.hpp"
#include "net/flatten/instance.hpp"
#include "net/flatten/machine_module.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using Kind = Statement::Kind;
using net::GivenValue;
using net::Instance;
using net::is_among;

constexpr std::size_t deepest_module = 64;

/// The subscripts of `tables` need not be worked out.
bool has_repetition(const Expression& expression, const TableNames& tables = {}) {
    bool found = false;
    for_each_term(expression, [&](const Term& term) {
        const bool is_entry = term.kind == Term::Kind::name && tables.begin(term.name);
        found = found || term.kind == Term::Kind::loop ||
                (!term.quoted && !is_entry && has_subscripts_to_work_out(term.name));
    });
    return found;
}

// NOLINTBEGIN(misc-no-recursion): modules nest at most `deepest_module` deep.
class Flattener {
public:
    explicit Flattener(const Net& top)
        : flat_{.name = top.name, .position = top.position, .dialect = top.dialect, .notes = top.notes},
          builder_(flat_) {
        for (const Statement& statement : top.statements) {
            if (statement.kind == Kind::change && statement.name.literal && statement.settings.front().name.empty()) {
                changes_at_the_top_.insert_or_assign(statement.name.name, statement.settings.front());
            }
        }
        flat_.time_unit = top.time_unit;
        flat_.final_markings = top.final_markings;
        flat_.has_clock_times = top.has_clock_times;
        expansion_.time_unit = top.time_unit;
        Instance whole(expansion_, "", top.time_unit, top, module_of(top).places);
        expand(top, whole, {}, {});
    }

    Net finish() {
        builder_.finish();
        // The builder has applied these changes again, without converting units, so restore the converted values.
        for (const auto& [index, value] : changed_parameters_) flat_.parameters[index].value = value;
        for (const auto& [index, unit] : own_units_) flat_.parameters[index].time_unit = unit;
        replace_earlier(flat_.flows);
        replace_earlier(flat_.measures);
        add_guards_of_instances();
        rank_atomic_instances();
        net::rank_machines(flat_, machines_, atomic_.size() + 1);
        return std::move(flat_);
    }

private:
    // What is computed once for a module and shared by all its instances.
    struct Module {
        Names places;
        std::vector<Statement> flat_part;
        double min_size = 0;  ///< the number of parts in an instance, not counting its loops
    };

    /// What an instance inherits from those around it.
    struct Context {
        std::string instance;  ///< its dotted name
        Terms guard;           ///< empty if there is none
        std::string atomic;    ///< the innermost atomic instance
        std::size_t depth = 0;
    };

    const Module& module_of(const Net& net, std::size_t depth = 0) {
        const auto [found, fresh] = modules_.try_emplace(&net);
        Module& module = found->second;
        if (!fresh) return module;
        const bool is_top = modules_.size() == 1;
        if (!is_top) flat_.notes.insert(flat_.notes.end(), net.notes.begin(), net.notes.end());
        module = {Names(net.places), statements_of(net, is_top)};
        module.min_size = static_cast<double>(module.flat_part.size());
        for (const Statement& statement : net.statements) {
            if (!statement.module || !statement.loops.empty() || depth > deepest_module) continue;
            module.min_size += 1 + module_of(*statement.module, depth + 1).min_size;
        }
        return module;
    }

    using Arguments = std::map<std::string, GivenValue>;

    /// The value that an argument or a `set` gives the parameter in place of its declared value, if any.
    std::optional<GivenValue> replacement_for(const std::string& name, Instance& instance, const Arguments& arguments) {
        if (const auto changed = overrides_.find(instance.prefix() + name); changed != overrides_.end())
            return changed->second;
        if (const auto argument = arguments.find(name); argument != arguments.end()) return argument->second;
        const auto changed = changes_at_the_top_.find(name);
        if (!instance.prefix().empty() || changed == changes_at_the_top_.end()) return std::nullopt;
        return instance.given(value_of(changed->second, "", name));
    }

    void define(const Definition& parameter, const Net& net, Instance& instance, const Arguments& arguments) {
        const std::string name = instance.prefix() + parameter.name;
        const std::optional<GivenValue> replacement = replacement_for(parameter.name, instance, arguments);
        const GivenValue given = replacement ? *replacement : instance.given(parameter.value);
        std::optional<Expression> declared = parameter.declared;
        if (replacement && !declared) declared = parameter.value;
        // The loops of a replaced value are not expanded, because their bounds may no longer be valid.
        if (declared)
            declared = has_repetition(*declared) ? std::nullopt : std::optional(instance.given(*declared).value);
        // A parameter with a unit of its own already has its declared value in that unit.
        const std::string& unit = parameter.time_unit.empty() ? instance.time_unit() : parameter.time_unit;
        const Expression value = expansion_.units.define(
            {name, &net, parameter.name, replacement ? unit : instance.time_unit()}, given, declared);
        if (seconds_in(unit) != seconds_in(flat_.time_unit) && expansion_.units.power_in(net, parameter.name) != 0.0)
            own_units_.emplace_back(flat_.parameters.size(), unit);
        builder_.add({.kind = Kind::parameter, .name = {name}, .settings = {setting_of("", value)}});
        expansion_.scope.define(flat_.parameters.back());
        expansion_.tables.add(name, value);
        if (overrides_.contains(name))
            changed_parameters_.emplace_back(flat_.parameters.size() - 1, flat_.parameters.back().value);
    }

    /// Classes and attributes belong to the whole net, so a module adds only those that are new.
    void declare_customers(const Net& net) {
        for (const Mention& one : net.classes) {
            if (!expansion_.customer_words.insert(one.name).second) continue;
            flat_.classes.push_back(one);
            expansion_.customer_words.insert("class");
            expansion_.scope.define_class(one);
        }
        for (const Definition& attribute : net.attributes) expansion_.customer_words.insert(attribute.name);
    }

    void expand(const Net& net, Instance& instance, const Arguments& arguments, const Context& context) {
        declare_customers(net);
        expansion_.tables.add(net, instance.prefix());
        const TableNames tables(net);
        // The bound of a loop in one parameter may be another parameter, so those without loops are defined first.
        for (const bool repeats : {false, true}) {
            for (const Definition& parameter : net.parameters) {
                if (has_repetition(parameter.value, tables) == repeats) define(parameter, net, instance, arguments);
            }
            for (const Statement& statement : net.statements) {
                if (statement.kind != Kind::parameter || repeats) continue;
                const Expression value = expression_of(statement.settings.front());
                instance.repeat(statement.loops, [&] {
                    define({instance.local(statement.name), value}, net, instance, arguments);
                });
            }
        }
        for (const Definition& attribute : net.attributes) {
            if (!is_attribute(flat_, attribute.name))
                flat_.attributes.push_back(Definition{attribute.name, instance.expression(attribute.value)});
        }
        // A change to an instance's parameter must be known before its loops run. The outermost and last change wins.
        for (std::size_t i = net.statements.size(); i-- > 0;) {
            const Statement* change = &net.statements[i];
            if (change->kind != Kind::change || !change->settings.front().name.empty()) continue;
            instance.repeat(change->loops, [&] {
                const std::string own = instance.local(change->name);
                if (is_order_or_assignment(own, change->settings.front())) return;
                const GivenValue given = instance.given(value_of(change->settings.front(), "", own));
                const std::string name = instance.prefix() + own;
                if (overrides_.try_emplace(name, given).second) expansion_.units.replace(name, given.value);
            });
        }
        // Flows and measures that were set on the net are added last, so that they replace those of its statements.
        const std::vector<Statement>& flat_part = module_of(net).flat_part;
        const auto observers = std::ranges::find_if(flat_part, [](const Statement& s) { return s.kind >= Kind::flow; });
        for (const std::span<const Statement> part :
             {std::span(flat_part.begin(), observers), std::span(net.statements.begin(), net.statements.end()),
              std::span(observers, flat_part.end())}) {
            for (const Statement& statement : part) {
                if (statement.kind != Kind::parameter)
                    instance.repeat(statement.loops, [&] { add(statement, instance, context); });
            }
        }
    }

    void add(const Statement& statement, Instance& instance, const Context& context) {
        expansion_.spend(1, statement.name.position);
        if (statement.kind == Kind::instance) return use(statement, instance, context);
        std::string own = instance.local(statement.name);
        // The delay of a machine is that of its step.
        if (const std::size_t dot = own.rfind('.'); statement.kind == Kind::change && own.ends_with(".delay") &&
                                                    machines_.contains(instance.prefix() + own.substr(0, dot)))
            own.insert(dot, ".step");
        Statement flat{.kind = statement.kind,
                       .name = {statement.kind == Kind::place ? instance.place(own) : instance.prefix() + own, true,
                                statement.name.position}};
        for (Setting setting : statement.settings) {
            // Ids, names and positions are dropped inside modules, since they would be the same in every instance.
            if (context.depth > 0 && is_among(setting.name, {"id", "name", "x", "y"})) continue;
            const std::string word =
                setting.name.empty() && statement.kind == Kind::change && own.find('.') != std::string::npos
                    ? own.substr(own.rfind('.') + 1)
                    : setting.name;
            const bool is_expression = is_among(word, {"", "tokens", "capacity", "delay", "servers", "speed",
                                                       "priority", "weight", "guard", "where", "preempt", "sharing"});
            if (word == "assign" && setting.value != "none") {
                setting.value = translated_assignments(setting, own, instance);
            } else if (const auto key = word == "order" ? order_key_in(setting, quote(own)) : std::nullopt) {
                setting.value = order_by_setting(instance.expression(*key)).value;
            }
            if (is_expression && setting.value != "none") {
                const Expression value = value_of(setting, word, own);
                setting =
                    setting_of(setting.name, word == "delay" ? instance.delay(value) : translated(value, instance));
            }
            flat.settings.push_back(std::move(setting));
        }
        for (const Member& member : statement.members) {
            instance.repeat(member.loops, [&] {
                expansion_.spend(1, member.place.position);
                Member& added = flat.members.emplace_back(
                    Member{{instance.place(instance.local(member.place)), true, member.place.position}, member.kind});
                if (member.weight) added.weight = translated(*member.weight, instance);
            });
        }
        if (statement.kind == Kind::transition) inherit(context);
        builder_.add(flat, context.instance, statement.kind == Kind::place && instance.ports.contains(own));
    }

    /// Whether the value of a change is one of the two kinds that are no expression, and so are for no parameter.
    static bool is_order_or_assignment(const std::string& target, const Setting& change) {
        if (target.ends_with(".assign")) return change.value.find('=') != std::string::npos;
        return target.ends_with(".order") && order_key_in(change, quote(target));
    }

    /// The expression in the terms of the flat net. A plain integer keeps its digits, so that no double rounds it.
    static Expression translated(const Expression& value, Instance& instance) {
        return value.text().find_first_not_of("0123456789") == std::string::npos ? value : instance.expression(value);
    }

    static std::string translated_assignments(const Setting& setting, const std::string& node, Instance& instance) {
        std::string text;
        for (const Assignment& one : assignments_in(setting, quote(node)))
            text += (text.empty() ? "" : "; ") + one.attribute + " = " + instance.expression(one.value).text();
        return text;
    }

    static Expression value_of(const Setting& setting, const std::string& word, const std::string& node) {
        return expression_of(setting, "the " + (word.empty() ? "value" : word) + " of " + quote(node));
    }

    static Terms both(Terms guards, const Expression& guard) {
        return guards.empty() ? bracketed(terms_of(guard))
                              : binary(std::move(guards), "and", bracketed(terms_of(guard)));
    }

    /// Notes the atomic instance and the guards that apply to the transition that is added next.
    void inherit(const Context& context) {
        if (!context.atomic.empty()) atomic_[context.atomic].push_back(flat_.transitions.size());
        if (!context.guard.empty()) guarded_.emplace_back(flat_.transitions.size(), context.guard);
    }

    void use(const Statement& statement, Instance& outer, Context context) {
        const Net& module = statement.machine ? lowered(*statement.machine) : *statement.module;
        const std::string name = outer.prefix() + outer.local(statement.name);
        const SourcePosition& position = statement.name.position;
        if (++context.depth > deepest_module)
            throw Error(position, "modules are nested more than 64 deep", "Nest fewer");
        if (!instances_.insert(name).second) {
            throw Error(position, "there is already an instance " + quote(name),
                        "Rename one; in a loop, give it a subscript");
        }
        if (!module.time_unit.empty() && flat_.time_unit.empty()) {
            throw Error(position, "the module's times are in " + module.time_unit + ", but this net has no unit",
                        "Give it a time_unit");
        }
        expansion_.foresee(module_of(module).min_size, position);
        context.instance = name;
        if (statement.atomic) context.atomic = name;
        if (statement.guard) context.guard = both(std::move(context.guard), outer.expression(*statement.guard));
        const Names& places = module_of(module).places;
        Instance inner(expansion_, name + ".", module.time_unit.empty() ? outer.time_unit() : module.time_unit, module,
                       places);
        Arguments arguments;
        for (const Setting& binding : statement.settings) {
            const Expression value = expression_of(binding, "the argument " + quote(binding.name));
            const Term& root = value.syntax().back();
            if (std::ranges::count(module.parameters, binding.name, &Definition::name) > 0) {
                arguments.insert_or_assign(binding.name, outer.given(value));
            } else if (statement.machine && binding.name == "delay" && !places.find("delay")) {
                builder_.add({.kind = Kind::change,
                              .name = Mention{name + ".step", true, position},
                              .settings = {setting_of("delay", outer.delay(value))}});
            } else if (root.kind == Term::Kind::name || root.kind == Term::Kind::text) {
                const auto index = places.find(binding.name);
                inner.ports[index ? places.shown()[*index] : binding.name] = {
                    outer.place(outer.local({root.name, root.quoted, binding.position})), binding.position};
            } else {
                throw_bad_binding(module, binding.name, binding.position);
            }
        }
        const std::size_t first = flat_.transitions.size();
        expand(module, inner, arguments, context);
        if (statement.machine) machines_[name] = {first, flat_.transitions.size(), !context.guard.empty()};
        for (const auto& [port, binding] : inner.ports) {
            if (!binding.used) throw_bad_binding(module, port, binding.position);
        }
    }

    const Net& lowered(const Machine& machine) {
        const auto found = lowered_.find(&machine);
        return found != lowered_.end() ? found->second : lowered_[&machine] = net::module_for(machine);
    }

    [[noreturn]] void throw_bad_binding(const Net& module, const std::string& name, const SourcePosition& position) {
        std::vector<std::string> known = module_of(module).places.shown();
        for (const Definition& parameter : module.parameters) known.push_back(parameter.name);
        if (std::ranges::count(known, name) > 0)
            throw Error(position, quote(name) + " is a place of the module", "Bind it to a place's name");
        throw Error(position, "the module has no parameter or place " + quote(name), suggest(name, known, "names"));
    }

    /// Runs after all changes, so that setting a transition's own guard does not remove the guard of its instance.
    void add_guards_of_instances() {
        for (const auto& [t, guard] : guarded_) {
            Transition& transition = flat_.transitions[t];
            const std::optional<Expression>& own = transition.guard;
            const Expression all(own ? both(guard, *own) : guard, own ? own->position() : transition.position, "");
            set(transition, setting_of("guard", all));
        }
    }

    /// Puts the rank of each atomic instance in front of its priorities. Ranks rise in the order of the names, so an
    /// inner instance fires before the one around it, whatever the order in the file.
    void rank_atomic_instances() {
        if (atomic_.empty() && machines_.empty()) return;
        std::vector<std::size_t> ranks(flat_.transitions.size());
        std::size_t rank = 0;
        for (const auto& [name, members] : atomic_) {
            ++rank;
            for (const std::size_t t : members) {
                if (!flat_.transitions[t].delay || flat_.transitions[t].firing == FiringRule::hold) ranks[t] = rank;
            }
        }
        // Any other tuple gets a 0 in front, which keeps it below all these ranks.
        for (std::size_t t = 0; t < ranks.size(); ++t) {
            if (ranks[t] > 0 || net::has_priority_tuple(flat_.transitions[t]))
                net::prefix_priority(flat_.transitions[t], ranks[t]);
        }
    }

    Net flat_;
    Builder builder_;
    net::Expansion expansion_;
    std::map<const Net*, Module> modules_;
    std::map<std::string, Setting> changes_at_the_top_;
    std::map<std::string, GivenValue> overrides_;
    std::vector<std::pair<std::size_t, Expression>> changed_parameters_;
    std::vector<std::pair<std::size_t, std::string>> own_units_;  ///< parameters whose unit is not the net's
    std::set<std::string> instances_;
    std::map<const Machine*, Net> lowered_;
    std::map<std::string, net::MachineInstance> machines_;
    std::map<std::string, std::vector<std::size_t>> atomic_;
    std::vector<std::pair<std::size_t, Terms>> guarded_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

bool is_flat(const Net& net) {
    bool flat = net.statements.empty();
    const TableNames tables(net);
    for_each_expression(net, [&](const Expression& expression) { flat = flat && !has_repetition(expression, tables); });
    return flat;
}

Net flatten(const Net& net) { return is_flat(net) ? net : Flattener(net).finish(); }

}  // namespace pnsim
