// The labels of ISO/IEC 15909-2 place/transition nets, and the arc types that editors add to them.
#include <sstream>
#include <unordered_map>

#include "formats/pnml/dialect.hpp"
#include "pnsim/model/settings.hpp"

namespace pnsim::formats {
namespace {

/// Takes a label. Returns nothing if it is absent, empty, or was read by a dialect.
std::optional<Element> unread_label(const Element& parent, std::string_view name) {
    if (const auto found = parent.child(name); !found || found->was_read()) return std::nullopt;
    const auto label = take_label(parent, name);
    return label && !label->label().empty() ? label : std::nullopt;
}

/// Numbers the units of a nested-unit net (NUPN) in the order of the file, and gives the number for each place's id.
/// They are only hints, so whatever is wrong with them is passed over.
void read_units(const Element& page, std::unordered_map<std::string, std::uint32_t>& units) {
    for (const Element& child : page.children()) {
        if (child.name() != "toolspecific" || child.attribute("tool") != "nupn") continue;
        std::uint32_t unit = 0;
        child.for_each([&](const Element& inner) {
            if (inner.name() != "places") return;
            ++unit;
            std::istringstream ids(inner.text());
            for (std::string id; ids >> id;) units.emplace(id, unit);
        });
    }
}

class Standard final : public Dialect {
public:
    [[nodiscard]] std::string name() const override { return {}; }

    void read_net(const Element& element, Net& /*net*/) override {
        for (const Element& page : element.children()) {
            if (page.name() == "page") read_units(page, units_);
        }
    }

    void read_place(const Element& element, Place& place) override {
        if (const auto label = unread_label(element, "initialMarking"))
            set(place, "tokens", label->label(), label->position());
        if (const auto unit = units_.find(place.id); unit != units_.end()) place.unit = unit->second;
    }

    void read_arc(const Element& element, ArcDraft& arc) override {
        if (const auto label = unread_label(element, "inscription")) arc.set_weight(label->label(), *label);
        for (const std::string_view name : {"type", "arctype"}) {
            if (const auto label = unread_label(element, name)) set_kind(arc, label->label(), *label);
        }
        if (const auto type = element.attribute("type")) set_kind(arc, *type, element);
    }

private:
    std::unordered_map<std::string, std::uint32_t> units_;
};

}  // namespace

std::unique_ptr<Dialect> standard_labels() { return std::make_unique<Standard>(); }

}  // namespace pnsim::formats
