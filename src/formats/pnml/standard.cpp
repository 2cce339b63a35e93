// The labels of ISO/IEC 15909-2 place/transition nets, and the arc types that editors add to them.
#include <algorithm>
#include <array>
#include <tuple>

#include "formats/pnml/dialect.hpp"
#include "model/names.hpp"
#include "model/words.hpp"
#include "pnsim/model/settings.hpp"

namespace pnsim::formats {
namespace {

/// Nothing if the label is absent, empty, or was read by a dialect.
std::optional<Element> unread_label(const Element& parent, std::string_view name) {
    if (const auto found = parent.child(name); !found || found->was_read()) return std::nullopt;
    const auto label = parent.take(name);
    // An empty label is the default, but one that holds something else than text is not.
    for (const Element& inner : label ? label->children() : std::vector<Element>{}) {
        const std::string_view part = inner.name();
        if (part == "text" || part == "value" || part == "graphics" || part == "toolspecific") continue;
        inner.refuse("this <" + std::string(name) + "> holds a " + quote(part) + ", as a coloured net's would",
                     "Write a number in <text>");
    }
    return label && !label->label().empty() ? label : std::nullopt;
}

class Standard final : public Dialect {
public:
    [[nodiscard]] std::string name() const override { return {}; }

    void read_place(const Element& element, Place& place) override {
        if (const auto label = unread_label(element, "initialMarking"))
            set(place, "tokens", label->label(), label->position());
    }

    void read_arc(const Element& element, ArcDraft& arc) override {
        if (const auto label = unread_label(element, "inscription")) {
            arc.weight.emplace(label->label(), label->position(), "the weight of " + arc.called());
        }
        for (const std::string_view name : {"type", "arctype"}) {
            if (const auto label = unread_label(element, name)) set_kind(arc, label->label(), *label);
        }
        if (const auto type = element.attribute("type")) set_kind(arc, *type, element);
    }
};

}  // namespace

std::string ArcDraft::called() const {
    return "the arc " + (id.empty() ? "from " + quote(source) + " to " + quote(target) : quote(id));
}

Evidence::Evidence(const XmlDocument& whole, const Element& chosen) : document(whole), net(chosen) {
    std::set<std::tuple<std::string_view, char, std::string_view>> seen;
    std::ignore = net.contains([&](const Element& element) {
        const std::string_view name = element.name();
        if (name == "toolspecific") tools.emplace(element.attribute("tool").value_or(""));
        if (name != "net" && name != "page" && name != "place" && name != "transition" && name != "arc") return false;
        for (const Element& child : element.children()) seen.emplace(name, '/', child.name());
        for (const auto& [attribute, value] : element.attributes()) seen.emplace(name, '@', attribute);
        return false;
    });
    for (const auto& [parent, joint, child] : seen) paths.insert(std::string(parent) + joint + std::string(child));
}

double number_in(const Element& element) {
    if (const auto number = as_number(element.text())) return *number;
    element.refuse("<" + printable(element.name()) + "> holds " + quote(element.text()) + ", which is not a number",
                   "Write one such as 2.5");
}

void set_kind(ArcDraft& arc, std::string_view spelling, const Element& where) {
    using Kind = ArcDraft::Kind;
    using Spelling = std::pair<std::string_view, Kind>;
    static constexpr std::array<Spelling, 13> spellings{{
        {"", Kind::ordinary},
        {"normal", Kind::ordinary},
        {"regular", Kind::ordinary},
        {"ordinary", Kind::ordinary},
        {"input", Kind::ordinary},
        {"output", Kind::ordinary},
        {"inhibitor", Kind::inhibitor},
        {"timed", Kind::ordinary},
        {"tapninhibitor", Kind::inhibitor},
        {"inhibition", Kind::inhibitor},
        {"read", Kind::read},
        {"test", Kind::read},
        {"reset", Kind::reset},
    }};
    const auto* found = std::ranges::find(spellings, lower_case(trimmed(spelling)), &Spelling::first);
    if (found == spellings.end()) {
        where.refuse(arc.called() + " has the unknown type " + quote(spelling),
                     suggest(spelling, {"normal", "inhibitor", "read", "reset"}, "types"));
    }
    if (found->second != Kind::ordinary) arc.kind = found->second;
}

std::unique_ptr<Dialect> standard_labels() { return std::make_unique<Standard>(); }

}  // namespace pnsim::formats
