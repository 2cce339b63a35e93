// Declares classes and attributes, and parses and prints the settings that name them.
#include "model/attributes.hpp"

#include <algorithm>
#include <utility>

#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

void require_new_word(const Net& net, std::string_view name, const SourcePosition& position) {
    if (name.empty() || identifier_from(name) != name || name.find('.') != std::string_view::npos)
        throw Error(position, quote(name) + " cannot be the name of a class or an attribute", "Use one word");
    if (name == "class")
        throw Error(position, "the attribute 'class' comes with the classes", "Declare them: class urgent, routine");
    if (is_attribute(net, name) || std::ranges::count(net.classes, name, &Mention::name) > 0)
        throw Error(position, quote(name) + " is declared twice", "Remove or rename one");
}

/// The expression with which the value of a setting ends. If it was parsed before, it keeps its own position.
Expression tail_of(const Setting& setting, std::string_view text, std::string subject) {
    if (setting.parsed && setting.parsed->text() == trimmed(text))
        return setting.parsed->with_subject(std::move(subject));
    return Expression(text, setting.position, std::move(subject));
}

}  // namespace

void add_class(Net& net, std::string_view name, const SourcePosition& position) {
    require_new_word(net, name, position);
    net.classes.push_back(Mention{std::string(name), true, position});
}

void add_attribute(Net& net, std::string_view name, std::string_view initial, const SourcePosition& position) {
    require_new_word(net, name, position);
    Expression value(initial.empty() ? "0" : initial, position, "the attribute " + quote(name));
    net.attributes.push_back(Definition{std::string(name), std::move(value)});
}

bool is_attribute(const Net& net, std::string_view name) {
    return name == "class" ? !net.classes.empty() : std::ranges::count(net.attributes, name, &Definition::name) > 0;
}

Setting setting_of(const Assignment& assignment) {
    Setting setting = setting_of("assign", assignment.value);
    setting.value.insert(0, assignment.attribute + " = ");
    return setting;
}

Setting order_by_setting(const Expression& key) {
    Setting setting = setting_of("order", key);
    setting.value.insert(0, "by ");
    return setting;
}

std::vector<Assignment> assignments_in(const Setting& setting, const std::string& node) {
    const auto fail = [&] {
        throw Error(setting.position, "an assignment of " + node + " is not of the form attribute = value",
                    "Write, for example, assign due = now + 5");
    };
    std::vector<Assignment> found;
    for (std::string_view rest = trimmed(setting.value); found.empty() || !rest.empty();) {
        const std::string name(rest.substr(0, name_length(rest)));
        rest = trimmed(rest.substr(name.size()));
        if (name.empty() || !rest.starts_with('=')) fail();
        rest = trimmed(rest.substr(1));
        const std::string subject = "the assignment to " + quote(name) + " of " + node;
        const std::size_t length = Expression::length_in(rest, setting.position, subject);
        Expression value = tail_of(setting, rest.substr(0, length), subject);
        found.push_back(Assignment{name, std::move(value)});
        rest = trimmed(rest.substr(length));
        if (rest.empty()) break;
        if (!rest.starts_with(';') && !rest.starts_with(',')) fail();
        rest = trimmed(rest.substr(1));
    }
    return found;
}

std::optional<Expression> order_key_in(const Setting& setting, const std::string& node) {
    const std::string_view value = trimmed(setting.value);
    if (lower_case(value.substr(0, name_length(value))) != "by") return std::nullopt;
    return tail_of(setting, trimmed(value.substr(2)), "the order of " + node);
}

std::vector<Setting> with_assignments_joined(std::vector<Setting> settings) {
    std::vector<Setting> joined;
    for (Setting& setting : settings) {
        if (setting.name == "assign" && !joined.empty() && joined.back().name == "assign") {
            joined.back().value += "; " + setting.value;
        } else {
            joined.push_back(std::move(setting));
        }
    }
    return joined;
}

bool needs_order_of_arcs(const Net& net) {
    if (!tells_customers_apart(net)) return false;
    std::vector<std::size_t> last_input(net.transitions.size());
    return std::ranges::any_of(net.arcs, [&](const Arc& arc) {
        return arc.kind == ArcKind::input && std::exchange(last_input.at(arc.transition), arc.place) > arc.place;
    });
}

}  // namespace pnsim
