#include "formats/pnml/dialect.hpp"

#include <map>
#include <tuple>

#include "support/words.hpp"

namespace pnsim::formats {

std::string ArcDraft::called() const {
    return "the arc " + (id.empty() ? "from " + quote(source) + " to " + quote(target) : quote(id));
}

Evidence::Evidence(const XmlDocument& whole, const Element& chosen) : document(whole), net(chosen) {
    std::set<std::tuple<std::string_view, char, std::string_view>> seen;
    net.for_each([&](const Element& element) {
        const std::string_view name = element.name();
        if (name == "toolspecific") tools.emplace(element.attribute("tool").value_or(""));
        if (name != "net" && name != "page" && name != "place" && name != "transition" && name != "arc") return;
        for (const Element& child : element.children()) seen.emplace(name, '/', child.name());
        for (const auto& [attribute, value] : element.attributes()) seen.emplace(name, '@', attribute);
    });
    for (const auto& [parent, joint, child] : seen) paths.insert(std::string(parent) + joint + std::string(child));
}

std::vector<Point> points_of(const Element& element) {
    std::vector<Point> points;
    const auto graphics = element.child("graphics");
    for (const Element& inner : graphics ? graphics->children() : std::vector<Element>{}) {
        if (const auto point = inner.name() == "position" ? inner.point() : std::nullopt) points.push_back(*point);
    }
    return points;
}

bool is_in_use(const Element& net) {
    return net.attribute("active") != "false" &&
           net.contains([](const Element& inner) { return inner.name() == "place" || inner.name() == "transition"; });
}

std::optional<Element> take_label(const Element& parent, std::string_view name) {
    const auto label = parent.take(name);
    std::optional<Element> holder = label;
    for (const Element& inner : label ? label->children() : std::vector<Element>{}) {
        const std::string_view part = inner.name();
        if (part == "text" || part == "value" || part == "graphics" || part == "toolspecific") continue;
        // VIPtool wraps the count in one <token>. Several of them, or one with other content, are individual tokens.
        const bool is_count = part == "token" && holder->name() != "token" && label->label().empty() &&
                              as_number(inner.label()).has_value();
        if (!is_count) {
            inner.throw_error("this <" + std::string(name) + "> holds a " + quote(part) + ", as a coloured net's would",
                              "Write a number in <text>");
        }
        holder = inner;
    }
    return holder;
}

double number_in(const Element& element) {
    if (const auto number = as_number(element.text())) return *number;
    element.throw_error(
        "<" + printable(element.name()) + "> holds " + quote(element.text()) + ", which is not a number",
        "Write one such as 2.5");
}

void set_kind(ArcDraft& arc, std::string_view spelling, const Element& where) {
    static const std::map<std::string, ArcKind> spellings{{"", ArcKind::input},
                                                          {"normal", ArcKind::input},
                                                          {"regular", ArcKind::input},
                                                          {"ordinary", ArcKind::input},
                                                          {"input", ArcKind::input},
                                                          {"output", ArcKind::input},
                                                          {"timed", ArcKind::input},
                                                          {"inhibitor", ArcKind::inhibitor},
                                                          {"tapninhibitor", ArcKind::inhibitor},
                                                          {"inhibition", ArcKind::inhibitor},
                                                          {"read", ArcKind::read},
                                                          {"test", ArcKind::read},
                                                          {"reset", ArcKind::reset}};
    const auto found = spellings.find(lower_case(trimmed(spelling)));
    if (found == spellings.end()) {
        where.throw_error(arc.called() + " has the unknown type " + quote(spelling),
                          suggest(spelling, {"normal", "inhibitor", "read", "reset"}, "types"));
    }
    if (found->second != ArcKind::input) arc.kind = found->second;
}

}  // namespace pnsim::formats
