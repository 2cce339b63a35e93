// The labels of ISO/IEC 15909-2 place/transition nets, and the arc types that editors add to them.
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

class Standard final : public Dialect {
public:
    [[nodiscard]] std::string name() const override { return {}; }

    void read_place(const Element& element, Place& place) override {
        if (const auto label = unread_label(element, "initialMarking"))
            set(place, "tokens", label->label(), label->position());
    }

    void read_arc(const Element& element, ArcDraft& arc) override {
        if (const auto label = unread_label(element, "inscription")) arc.set_weight(label->label(), *label);
        for (const std::string_view name : {"type", "arctype"}) {
            if (const auto label = unread_label(element, name)) set_kind(arc, label->label(), *label);
        }
        if (const auto type = element.attribute("type")) set_kind(arc, *type, element);
    }
};

}  // namespace

std::unique_ptr<Dialect> standard_labels() { return std::make_unique<Standard>(); }

}  // namespace pnsim::formats
