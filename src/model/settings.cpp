// Reads and writes the settings of places, transitions and nets as text.

#include "pnsim/model/settings.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "model/distribution.hpp"
#include "model/names.hpp"
#include "model/spelling.hpp"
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
    visit("order", place.order, Words{"fifo", "lifo", "random"});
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
}

/// A visitor that stores one `setting=value` in the field of that name.
class Assignment {
public:
    Assignment(const Node& node, std::string_view setting, std::string_view value, const SourcePosition& position)
        : node_(node), setting_(setting), value_(trimmed(value)), position_(position) {}

    void operator()(std::string_view name, std::optional<Expression>& field) {
        if (!names(name)) return;
        field = value_ == "none" ? std::nullopt : std::optional(Expression(value_, position_, subject()));
    }

    template <class Enum>
    void operator()(std::string_view name, Enum& field, Words words) {
        if (!names(name)) return;
        const auto* found = std::ranges::find(words, lower_case(value_));
        if (found == words.end()) {
            throw Error(position_, subject() + " cannot be " + quote(value_),
                        suggest(value_, {words.begin(), words.end()}, "choices"));
        }
        field = static_cast<Enum>(found - words.begin());
    }

    void operator()(std::string_view name, std::optional<Memory>& field, Words words) {
        if (names(name)) (*this)(name, field.emplace(), words);
    }

    void check_known(const std::string& kind) const {
        if (is_known_) return;
        const bool timing = setting_ == "rate" || setting_ == "mean";
        throw Error(position_, "the " + kind + " " + called(node_) + " has no setting " + quote(setting_),
                    timing ? "Give a transition delay=\"exponential(" + std::string(setting_) + "=...)\""
                           : suggest(setting_, setting_names(kind == "place"), "settings of a " + kind));
    }

private:
    bool names(std::string_view name) {
        is_known_ = is_known_ || setting_ == name;
        return setting_ == name;
    }

    [[nodiscard]] std::string subject() const { return "the " + std::string(setting_) + " of " + called(node_); }

    const Node& node_;
    std::string_view setting_;
    std::string_view value_;
    const SourcePosition& position_;
    bool is_known_ = false;
};

// A visitor that lists the settings that differ from their defaults.
struct Listing {
    std::vector<Setting> settings;

    void operator()(std::string_view name, const std::optional<Expression>& field) {
        if (field) settings.push_back({std::string(name), field->text(), field->position()});
    }

    template <class Enum>
    void operator()(std::string_view name, const Enum& field, Words words) {
        if (field != Enum{})
            settings.push_back({std::string(name), std::string(words.begin()[static_cast<std::size_t>(field)])});
    }

    void operator()(std::string_view name, const std::optional<Memory>& field, Words words) {
        (*this)(name, field.value_or(Memory{}), words);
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

bool set_identity(Node& node, std::string_view setting, std::string_view value, const SourcePosition& position) {
    if (setting == "id" || setting == "name") {
        if (setting == "id" && node.name.empty()) node.name = node.id;
        (setting == "id" ? node.id : node.name) = value;
        return true;
    }
    if (setting != "x" && setting != "y") return false;
    const auto number = as_number(value);
    if (!number) throw Error(position, "the " + std::string(setting) + " of " + called(node) + " is not a number");
    if (!node.layout) node.layout.emplace();
    (setting == "x" ? node.layout->x : node.layout->y) = *number;
    return true;
}

void set_on_node(Net& net, std::string_view node, std::string_view setting, std::string_view value,
                 const SourcePosition& position) {
    const bool of_places = is_setting_of_places(setting);
    if (node == "*") {
        for (std::size_t p = 0; of_places && p < net.places.size(); ++p) set(net.places[p], setting, value, position);
        for (std::size_t t = 0; !of_places && t < net.transitions.size(); ++t)
            set(net.transitions[t], setting, value, position);
        return;
    }
    const Names places(net.places);
    const Names transitions(net.transitions);
    const auto place = places.find(node);
    const auto transition = transitions.find(node);
    if (place && (of_places || !transition)) return set(net.places[*place], setting, value, position);
    if (transition) return set(net.transitions[*transition], setting, value, position);
    throw Error(
        position, "the net has no node " + quote(node),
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
        value = Expression(spelt_in(value, unit), value.position(), value.subject());
    }
    Expression replaced = std::exchange(parameter.value, std::move(value));
    if (!parameter.declared) parameter.declared = std::move(replaced);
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

void set(Place& place, std::string_view setting, std::string_view value, const SourcePosition& position) {
    if (set_identity(place, setting, value, position)) return;
    Assignment assignment(place, setting, value, position);
    visit_place(place, assignment);
    assignment.check_known("place");
}

void set(Transition& transition, std::string_view setting, std::string_view value, const SourcePosition& position) {
    if (set_identity(transition, setting, value, position)) return;
    Assignment assignment(transition, setting, value, position);
    visit_transition(transition, assignment);
    assignment.check_known("transition");
    if (setting == "delay" && transition.delay) std::ignore = distribution_of(*transition.delay);
}

void set(Net& net, std::string_view target, std::string_view value, const SourcePosition& position) {
    if (const auto found = std::ranges::find(net.parameters, target, &Definition::name);
        found != net.parameters.end()) {
        set_parameter(*found, Expression(value, position, "the parameter " + quote(target)));
    } else if (target == "time_unit") {
        net.time_unit = checked_time_unit(value, position);
    } else if (!net.statements.empty()) {
        net.statements.push_back({.kind = Statement::Kind::change,
                                  .name = {std::string(target), true, position},
                                  .settings = {{"", std::string(value), position}}});
    } else if (const std::size_t dot = target.rfind('.'); dot != std::string_view::npos) {
        set_on_node(net, target.substr(0, dot), target.substr(dot + 1), value, position);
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
    Expression& value = parameter.value;
    value = Expression(spelt_in(value, parameter.time_unit), value.position(), value.subject());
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
