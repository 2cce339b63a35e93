// Resolves the names in statements, and detects misspelt and look-alike names.

#include "model/builder.hpp"

#include <algorithm>
#include <utility>

#include "model/names.hpp"
#include "pnsim/model/settings.hpp"
#include "support/look_alikes.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using Kind = Statement::Kind;

template <class SomeNode>
void index(const std::vector<SomeNode>& nodes, std::unordered_map<std::string, std::size_t>& indices) {
    const Names names(nodes);
    for (std::size_t i = 0; i < nodes.size(); ++i) indices.emplace(names.shown()[i], i);
    for (std::size_t i = 0; i < nodes.size(); ++i) indices.emplace(nodes[i].id, i);
}

template <class SomeNode>
Statement statement_of(Kind kind, const SomeNode& node, const std::string& shown, bool identities) {
    Statement statement{.kind = kind, .name = {shown, true, node.position}, .settings = settings_of(node)};
    if (!identities) return statement;
    if (node.id != shown) statement.settings.push_back({"id", node.id});
    if (!node.name.empty() && node.name != shown) statement.settings.push_back({"name", node.name});
    if (node.layout) {
        statement.settings.insert(statement.settings.end(),
                                  {{"x", number_text(node.layout->x)}, {"y", number_text(node.layout->y)}});
    }
    return statement;
}

// A name, with the place in the source that introduced it.
struct Naming {
    std::string_view name;
    const SourcePosition* position = nullptr;
    bool is_declared = true;
};

Naming naming_of(const Node& node) { return {node.name.empty() ? node.id : node.name, &node.position}; }

/// Throws Error if two names look the same in print. `naming(i)` must give the Naming of each i below `count`.
template <class NamingAt>
void refuse_look_alikes(std::size_t count, const NamingAt& naming) {
    bool all_are_ascii = true;
    for (std::size_t i = 0; i < count && all_are_ascii; ++i) all_are_ascii = is_ascii(naming(i).name);
    if (all_are_ascii) return;
    Symbols names;
    std::vector<Naming> distinct;
    for (std::size_t i = 0; i < count; ++i) {
        if (names.add(naming(i).name) == distinct.size()) distinct.push_back(naming(i));
    }
    for (const auto& [first, second] : look_alikes(names, Likeness::in_print)) {
        const Naming& earlier = distinct[first];
        const Naming& later = distinct[second];
        const bool are_in_one_file = earlier.position->at_line(0).text() == later.position->at_line(0).text();
        if (earlier.is_declared && later.is_declared && are_in_one_file) continue;
        throw Error(*later.position,
                    quote(later.name) + " differs from " + quote(earlier.name) + " (" + earlier.position->text() +
                        ") " + how_it_differs(later.name, earlier.name),
                    "Type both alike; if they are two, declare both in one file");
    }
}

}  // namespace

Builder::Builder(Net& net) : net_(net), uses_(net.places.size()) {
    index(net.places, places_);
    index(net.transitions, transitions_);
}

std::size_t Builder::place(const Mention& mention, const std::string& module) {
    const auto [found, fresh] = places_.try_emplace(mention.name, net_.places.size());
    if (fresh) {
        net_.places.push_back({{.id = mention.name, .position = mention.position, .module = module}});
        uses_.push_back({.declared = false});
    }
    return found->second;
}

void Builder::add(const Statement& statement, const std::string& module, bool as_default) {
    const Mention& name = statement.name;
    if (statement.kind == Kind::place) return add_place(statement, module, as_default);
    if (statement.kind == Kind::transition) return add_transition(statement, module);
    if (statement.kind == Kind::change) return changes_.push_back(statement);
    if (statement.kind == Kind::flow) {
        Flow& flow = net_.flows.emplace_back(Flow{.name = name.name, .position = name.position});
        for (const Member& member : statement.members) flow.places.push_back(member.place.name);
        return;
    }
    const bool is_measure = statement.kind == Kind::measure;
    const std::string subject = (is_measure ? "the measure " : "the parameter ") + quote(name.name);
    (is_measure ? net_.measures : net_.parameters)
        .push_back({name.name, expression_of(statement.settings.front(), subject)});
    if (const Setting& unit = statement.settings.back(); !is_measure && unit.name == "time_unit")
        set_time_unit(net_.parameters.back(), unit.value, unit.position);
}

void Builder::add_place(const Statement& statement, const std::string& module, bool as_default) {
    const std::size_t index = place(statement.name, module);
    if (as_default) {
        for (const Setting& setting : statement.settings) default_settings_.emplace_back(index, setting);
        return;
    }
    Place& declared = net_.places[index];
    for (const Setting& earlier : settings_of(declared)) {
        if (std::ranges::count(statement.settings, earlier.name, &Setting::name) == 0 ||
            declared.position.source != statement.name.position.source)
            continue;
        throw Error(statement.name.position,
                    "the " + earlier.name + " of " + quote(statement.name.name) + " is already given on line " +
                        std::to_string(declared.position.line),
                    "Remove one");
    }
    if (!std::exchange(uses_[index].declared, true)) declared.position = statement.name.position;
    for (const Setting& setting : statement.settings) set(declared, setting);
}

void Builder::add_transition(const Statement& statement, const std::string& module) {
    const std::size_t index = net_.transitions.size();
    if (const auto [found, fresh] = transitions_.try_emplace(statement.name.name, index); !fresh) {
        throw Error(statement.name.position,
                    "the transition " + quote(statement.name.name) + " is already declared on line " +
                        std::to_string(net_.transitions[found->second].position.line),
                    "Rename one; in a loop, give it a subscript");
    }
    net_.transitions.push_back({{.id = statement.name.name, .position = statement.name.position, .module = module}});
    for (const Setting& setting : statement.settings) set(net_.transitions.back(), setting);
    for (const Member& member : statement.members) {
        net_.arcs.push_back({member.kind, place(member.place, module), index, member.weight, member.place.position});
        Use& use = uses_[net_.arcs.back().place];
        ++use.mentions;
        const bool fills = member.kind == ArcKind::output;
        use.connects_two = use.connects_two || (fills ? use.consumer : use.producer).value_or(index) != index;
        if (auto& first = fills ? use.producer : use.consumer; !first) first = index;
    }
}

void Builder::change(const Mention& target, Setting setting) {
    const std::size_t dot = setting.name.empty() ? target.name.rfind('.') : target.name.size();
    const std::string node = target.name.substr(0, dot);
    if (setting.name.empty()) setting.name = target.name.substr(dot + 1);
    if (dot != std::string::npos) {
        if (const auto found = places_.find(node); found != places_.end() && is_setting_of_places(setting.name))
            return set(net_.places[found->second], setting);
        if (const auto found = transitions_.find(node); found != transitions_.end())
            return set(net_.transitions[found->second], setting);
        setting.name.insert(0, node + ".");
    }
    set(net_, setting);
}

void Builder::finish() {
    for (const auto& [index, setting] : default_settings_) {
        const std::vector<Setting> own = settings_of(net_.places[index]);
        if (std::ranges::find(own, setting.name, &Setting::name) != own.end()) continue;
        set(net_.places[index], setting);
    }
    check_look_alikes();
    check_undeclared();
    for (const Statement& statement : changes_) {
        for (const Setting& setting : statement.settings) change(statement.name, setting);
    }
}

void Builder::check_look_alikes() const {
    refuse_look_alikes(net_.places.size(), [&](std::size_t p) {
        Naming place = naming_of(net_.places[p]);
        place.is_declared = uses_[p].declared;
        return place;
    });
    refuse_look_alikes(net_.transitions.size(), [&](std::size_t t) { return naming_of(net_.transitions[t]); });
    refuse_look_alikes(net_.parameters.size(), [&](std::size_t i) {
        return Naming{net_.parameters[i].name, &net_.parameters[i].value.position()};
    });
}

void Builder::check_undeclared() const {
    std::optional<std::size_t> rarest;
    for (std::size_t p = 0; p < uses_.size(); ++p) {
        // Of two places that are used equally seldom, the later is more likely to be the misspelling.
        if (!uses_[p].declared && !uses_[p].connects_two && (!rarest || uses_[p].mentions <= uses_[*rarest].mentions))
            rarest = p;
    }
    if (!rarest) return;
    const Place& stray = net_.places[*rarest];
    std::vector<std::string> others;
    for (const Place& other : net_.places) {
        if (&other != &stray) others.push_back(other.id);
    }
    const auto near = nearest(stray.id, others);
    throw Error(
        stray.position,
        quote(stray.id) + " is not declared, and no other transition " +
            (uses_[*rarest].producer ? "takes from it" : "fills it"),
        (near ? "Did you mean " + quote(*near) + "? If not, d" : "D") + "eclare it with: place " + printable(stray.id));
}

std::vector<Statement> statements_of(const Net& net, bool identities) {
    const Names places(net.places);
    const Names transitions(net.transitions);
    std::vector<Statement> statements;
    statements.reserve(net.places.size() + net.transitions.size());
    for (std::size_t p = 0; p < net.places.size(); ++p) {
        statements.push_back(statement_of(Kind::place, net.places[p], places.shown()[p], identities));
    }
    for (std::size_t t = 0; t < net.transitions.size(); ++t) {
        statements.push_back(statement_of(Kind::transition, net.transitions[t], transitions.shown()[t], identities));
    }
    for (const Arc& arc : net.arcs) {
        statements.at(net.places.size() + arc.transition)
            .members.push_back({{places.shown().at(arc.place), true, arc.position}, arc.kind, arc.weight});
    }
    for (const Flow& flow : net.flows) {
        Statement& statement =
            statements.emplace_back(Statement{.kind = Kind::flow, .name = {flow.name, true, flow.position}});
        for (const std::string& place : flow.places) statement.members.push_back({{place, true, flow.position}});
    }
    for (const Definition& measure : net.measures) {
        statements.push_back({.kind = Kind::measure,
                              .name = {measure.name, true, measure.value.position()},
                              .settings = {setting_of("", measure.value)}});
    }
    return statements;
}

}  // namespace pnsim
