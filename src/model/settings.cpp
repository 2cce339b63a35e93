// Reads and writes the settings of places, transitions and nets as text.

#include "pnsim/model/settings.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "model/attributes.hpp"
#include "model/distribution.hpp"
#include "model/names.hpp"
#include "model/syntax.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

/// The spellings of the values of an enum, in the order of its enumerators.
using Words = std::initializer_list<std::string_view>;

// These two functions are the only list of settings. Both reading and writing visit them.
template <class PlaceType, class Visit>
void visit_place(PlaceType& place, Visit& visit) {
    visit("tokens", place.tokens);
    visit("capacity", place.capacity);
    visit("order", place.order, Words{"fifo", "lifo", "random"}, place.order_by);
    visit("role", place.role, Words{"auto", "queue", "service", "station"});
}

template <class TransitionType, class Visit>
void visit_transition(TransitionType& transition, Visit& visit) {
    visit("delay", transition.delay);
    visit("servers", transition.servers);
    visit("speed", transition.speed);
    visit("priority", transition.priority);
    visit("weight", transition.weight);
    visit("guard", transition.guard);
    visit("memory", transition.memory, Words{"resample", "resume", "repeat"});
    visit("clock", transition.clock, Words{"token", "enabling", "intermediate"});
    visit("firing", transition.firing, Words{"race", "hold"});
    visit("when_full", transition.when_full, Words{"wait", "lose"});
    visit("customers", transition.customers, Words{"one_for_one", "merge", "split", "fork", "join"});
    visit("where", transition.where);
    visit("preempt", transition.preempt);
    visit("sharing", transition.sharing);
    visit("assign", transition.assignments);
}

/// A visitor that stores one setting in the field of that name.
struct Storing {
    const Node& node;
    const Setting& setting;
    bool is_known = false;

    void operator()(std::string_view name, std::optional<Expression>& field) {
        if (!names(name)) return;
        field = trimmed(setting.value) == "none" ? std::nullopt : std::optional(expression_of(setting, subject()));
    }

    template <class Enum>
    void operator()(std::string_view name, Enum& field, Words words) {
        if (!names(name)) return;
        const std::string_view value = trimmed(setting.value);
        const auto* found = std::ranges::find(words, lower_case(value));
        if (found == words.end()) {
            throw Error(setting.position, subject() + " cannot be " + quote(value),
                        suggest(value, {words.begin(), words.end()}, "choices"));
        }
        field = static_cast<Enum>(found - words.begin());
    }

    void operator()(std::string_view name, std::optional<Memory>& field, Words words) {
        if (names(name)) (*this)(name, field.emplace(), words);
    }

    void operator()(std::string_view name, Order& field, Words words, std::optional<Expression>& key) {
        if (!names(name)) return;
        key = order_key_in(setting, called(node));
        field = Order::fifo;
        if (!key) (*this)(name, field, words);
    }

    void operator()(std::string_view name, std::vector<Assignment>& field) {
        if (!names(name)) return;
        if (trimmed(setting.value) == "none") return field.clear();
        std::ranges::move(assignments_in(setting, called(node)), std::back_inserter(field));
    }

    void check_known(const std::string& kind) const {
        if (is_known) return;
        const bool timing = setting.name == "rate" || setting.name == "mean";
        throw Error(setting.position, "the " + kind + " " + called(node) + " has no setting " + quote(setting.name),
                    timing ? "Give a transition delay=\"exponential(" + setting.name + "=...)\""
                           : suggest(setting.name, setting_names(kind == "place"), "settings of a " + kind));
    }

    bool names(std::string_view name) {
        is_known = is_known || setting.name == name;
        return setting.name == name;
    }

    [[nodiscard]] std::string subject() const { return "the " + setting.name + " of " + called(node); }
};

// A visitor that lists the settings that differ from their defaults.
struct Listing {
    std::vector<Setting> settings;

    void operator()(std::string_view name, const std::optional<Expression>& field) {
        if (field) settings.push_back(setting_of(std::string(name), *field));
    }

    template <class Enum>
    void operator()(std::string_view name, const Enum& field, Words words) {
        if (field != Enum{})
            settings.push_back({std::string(name), std::string(words.begin()[static_cast<std::size_t>(field)])});
    }

    void operator()(std::string_view name, const std::optional<Memory>& field, Words words) {
        (*this)(name, field.value_or(Memory{}), words);
    }

    void operator()(std::string_view name, Order field, Words words, const std::optional<Expression>& key) {
        key ? settings.push_back(order_by_setting(*key)) : (*this)(name, field, words);
    }

    void operator()(std::string_view /*name*/, const std::vector<Assignment>& field) {
        for (const Assignment& assignment : field) settings.push_back(setting_of(assignment));
    }
};

template <class Item>
void add_or_replace(std::vector<Item>& items, Item item, const SourcePosition& position) {
    if (item.name.empty()) throw Error(position, "a name is missing", "Write name=value");
    const auto old = std::ranges::find(items, item.name, &Item::name);
    if (old == items.end()) {
        items.push_back(std::move(item));
    } else {
        *old = std::move(item);
    }
}

std::vector<std::string> split_names(std::string_view text) {
    std::vector<std::string> names(1);
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (quoted && text.substr(i, 2) == "\"\"") {
            names.back() += text[i++];
        } else if (text[i] == '"') {
            quoted = !quoted;
        } else if (quoted || (text[i] != ',' && !trimmed(text.substr(i, 1)).empty())) {
            names.back() += text[i];
        } else {
            names.emplace_back();
        }
    }
    std::erase(names, "");
    return names;
}

bool set_identity(Node& node, const Setting& setting) {
    const std::string& name = setting.name;
    if (name == "id" || name == "name") {
        if (name == "id" && node.name.empty()) node.name = node.id;
        (name == "id" ? node.id : node.name) = setting.value;
        return true;
    }
    if (name != "x" && name != "y") return false;
    const auto number = as_number(setting.value);
    if (!number) throw Error(setting.position, "the " + name + " of " + called(node) + " is not a number");
    if (!node.layout) node.layout.emplace();
    (name == "x" ? node.layout->x : node.layout->y) = *number;
    return true;
}

void set_on_node(Net& net, std::string_view node, const Setting& setting) {
    const bool of_places = is_setting_of_places(setting.name);
    if (node == "*") {
        for (std::size_t p = 0; of_places && p < net.places.size(); ++p) set(net.places[p], setting);
        for (std::size_t t = 0; !of_places && t < net.transitions.size(); ++t) set(net.transitions[t], setting);
        return;
    }
    const Names places(net.places);
    const Names transitions(net.transitions);
    const auto place = places.find(node);
    const auto transition = transitions.find(node);
    if (place && (of_places || !transition)) return set(net.places[*place], setting);
    if (transition) return set(net.transitions[*transition], setting);
    throw Error(
        setting.position, "the net has no node " + quote(node),
        of_places ? suggest(node, places.shown(), "places") : suggest(node, transitions.shown(), "transitions"));
}

std::string checked_time_unit(std::string_view text, const SourcePosition& position) {
    if (!seconds_in(trimmed(text)))
        throw Error(position, quote(text) + " is not a unit of time", "Use ns, us, ms, s, min, h, d or wk");
    return std::string(trimmed(text));
}

void set_parameter(Definition& parameter, Expression value) {
    if (const std::string& unit = parameter.time_unit; !unit.empty()) {
        if (mentions_outer_values(value)) {
            value.throw_error(quote(value.text()) + " may not be in " + unit + ", which is this parameter's own unit",
                              "Write the value out, or set it in the model that has the modules");
        }
        value = in_time_unit(value, unit);
    }
    Expression replaced = std::exchange(parameter.value, std::move(value));
    if (!parameter.declared) parameter.declared = std::move(replaced);
}

/// Replaces one entry or row of a table that is written out, as in `work[2]`. Returns false if the target is not one.
bool set_entry(Net& net, const Setting& setting) {
    const std::string& target = setting.name;
    if (!target.ends_with(']') || has_subscripts_to_work_out(target)) return false;
    const std::string name = target.substr(0, target.find('['));
    const auto table = std::ranges::find(net.parameters, name, &Definition::name);
    if (table == net.parameters.end() || table->value.syntax().back().kind != Term::Kind::list) return false;
    const Expression old = table->value;
    if (std::ranges::count(old.syntax(), Term::Kind::loop, &Term::kind) > 0)
        throw Error(setting.position, "the table " + quote(name) + " is made by a loop", "Set the whole table");
    Syntax entry = old.syntax();
    for (const Expression& subscript : Subscripted({target, false, setting.position}).subscripts) {
        const double index = subscript.syntax().back().number;
        if (entry.back().kind != Term::Kind::list || index < 1 || index > entry.back().operands) {
            throw Error(setting.position, "the table " + quote(name) + " has no entry " + quote(target),
                        "Entries count from 1; to add one, set the whole table");
        }
        entry = operands_of(entry)[static_cast<std::size_t>(index) - 1];
    }
    const Expression value = expression_of(setting, old.subject());
    Terms changed = rewritten(old.syntax(), [&](Syntax part) {
        return &part.back() == &entry.back() ? std::optional(terms_of(value)) : std::nullopt;
    });
    set_parameter(*table, {std::move(changed), setting.position, old.subject()});
    return true;
}

}  // namespace

bool is_setting_of_places(std::string_view word) {
    return word == "tokens" || word == "capacity" || word == "order" || word == "role";
}

std::vector<std::string> setting_names(bool of_places) {
    std::vector<std::string> names;
    auto note = [&](std::string_view name, const auto&... /*field*/) { names.emplace_back(name); };
    const Place place;
    const Transition transition;
    of_places ? visit_place(place, note) : visit_transition(transition, note);
    names.insert(names.end(), {"id", "name", "x", "y"});
    return names;
}

std::vector<Setting> settings_of(const Place& place) {
    Listing listing;
    visit_place(place, listing);
    return listing.settings;
}

std::vector<Setting> settings_of(const Transition& transition) {
    Listing listing;
    visit_transition(transition, listing);
    return listing.settings;
}

Setting setting_of(std::string name, const Expression& value) {
    return {std::move(name), value.text(), value.position(), value};
}

Expression expression_of(const Setting& setting, std::string subject) {
    if (setting.parsed && setting.parsed->text() == setting.value)
        return setting.parsed->with_subject(std::move(subject));
    return Expression(setting.value, setting.position, std::move(subject));
}

void set(Place& place, std::string_view setting, std::string_view value, const SourcePosition& position) {
    set(place, Setting{std::string(setting), std::string(value), position});
}

void set(Transition& transition, std::string_view setting, std::string_view value, const SourcePosition& position) {
    set(transition, Setting{std::string(setting), std::string(value), position});
}

void set(Net& net, std::string_view target, std::string_view value, const SourcePosition& position) {
    set(net, Setting{std::string(target), std::string(value), position});
}

void set(Place& place, const Setting& setting) {
    if (set_identity(place, setting)) return;
    Storing assignment{place, setting};
    visit_place(place, assignment);
    assignment.check_known("place");
}

void set(Transition& transition, const Setting& setting) {
    if (set_identity(transition, setting)) return;
    Storing assignment{transition, setting};
    visit_transition(transition, assignment);
    assignment.check_known("transition");
    if (setting.name == "delay" && transition.delay) std::ignore = distribution_of(*transition.delay);
}

void set(Net& net, const Setting& setting) {
    const auto& [target, value, position, parsed] = setting;
    if (const auto found = std::ranges::find(net.parameters, target, &Definition::name);
        found != net.parameters.end()) {
        set_parameter(*found, expression_of(setting, "the parameter " + quote(target)));
    } else if (set_entry(net, setting)) {
        return;
    } else if (target == "time_unit") {
        net.time_unit = checked_time_unit(value, position);
    } else if (!net.statements.empty()) {
        net.statements.push_back(
            {.kind = Statement::Kind::change, .name = {target, true, position}, .settings = {{"", value, position}}});
    } else if (const std::size_t dot = target.rfind('.'); dot != std::string::npos) {
        set_on_node(net, target.substr(0, dot), {target.substr(dot + 1), value, position, parsed});
    } else {
        std::vector<std::string> known;
        known.reserve(net.parameters.size());
        for (const Definition& parameter : net.parameters) known.push_back(parameter.name);
        throw Error(position, "the net has no parameter " + quote(target),
                    known.empty() ? "Change a node with node.setting=value" : suggest(target, known, "parameters"));
    }
}

void set_time_unit(Definition& parameter, std::string_view unit, const SourcePosition& position) {
    parameter.time_unit = checked_time_unit(unit, position);
    parameter.value = in_time_unit(parameter.value, parameter.time_unit);
}

Flow flow_of(std::string_view name, std::string_view places, const SourcePosition& position) {
    return {std::string(name), split_names(places), position};
}

std::string places_text(const Flow& flow) {
    std::string text;
    for (const std::string& place : flow.places) text += (text.empty() ? "" : " ") + name_in_expression(place);
    return text;
}

void set_flow(Net& net, std::string_view name, std::string_view places, const SourcePosition& position) {
    add_or_replace(net.flows, flow_of(name, places, position), position);
}

void set_measure(Net& net, std::string_view name, std::string_view value, const SourcePosition& position) {
    add_or_replace(net.measures, {std::string(name), Expression(value, position, "the measure " + quote(name))},
                   position);
}

}  // namespace pnsim
