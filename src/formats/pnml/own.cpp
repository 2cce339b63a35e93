// Reads pnsim's own settings, which stand in <toolspecific tool="pnsim" version="1">.
#include <algorithm>

#include "formats/pnml/dialect.hpp"
#include "model/attributes.hpp"
#include "model/machines.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

void allow_only(const Element& element, const std::vector<std::string>& known) {
    for (const auto& [name, value] : element.attributes()) {
        if (std::ranges::find(known, name) != known.end()) continue;
        element.throw_error("<" + printable(element.name()) + "> has no attribute " + quote(name) + " here",
                            suggest(name, known, "attributes"));
    }
}

class Own final : public Dialect {
public:
    explicit Own(MachineLabels& labels) : labels_(labels) {}

    [[nodiscard]] std::string name() const override { return used_ ? "pnsim" : ""; }

    void read_net(const Element& element, Net& net) override {
        for (const Element& item : items(element, {"parameter", "flow", "measure", "set", "class", "attribute"})) {
            if (item.name() == "set") {
                read_net_settings(item, net);
                continue;
            }
            if (item.name() == "class") {
                allow_only(item, {"name"});
                add_class(net, item.required("name"), item.position());
                continue;
            }
            if (item.name() == "attribute") {
                allow_only(item, {"name", "value"});
                add_attribute(net, item.required("name"), item.attribute("value").value_or(""), item.position());
                continue;
            }
            const char* content = item.name() == "flow" ? "places" : "value";
            std::vector<std::string> attributes{"name", content};
            if (item.name() == "parameter") attributes.emplace_back("time_unit");
            allow_only(item, attributes);
            const std::string name(item.required("name"));
            if (item.name() == "flow") {
                net.flows.push_back(flow_of(name, item.required(content), item.position()));
            } else {
                const std::string subject = "the " + std::string(item.name()) + " " + quote(name);
                (item.name() == "measure" ? net.measures : net.parameters)
                    .push_back({name, Expression(item.required(content), item.position(), subject)});
            }
            if (const auto unit = item.attribute("time_unit"))
                set_time_unit(net.parameters.back(), *unit, item.position());
        }
    }

    void read_place(const Element& element, Place& place) override { read_settings(element, place, labels_.places); }

    void read_transition(const Element& element, Transition& transition) override {
        read_settings(element, transition, labels_.transitions);
    }

    void read_arc(const Element& element, ArcDraft& arc) override {
        for (const Element& item : items(element, {"set"})) {
            allow_only(item, {"weight", "type"});
            if (const auto weight = item.attribute("weight")) arc.set_weight(*weight, item);
            if (const auto type = item.attribute("type")) {
                arc.kind = ArcKind::input;
                arc.is_for_other_tools = type == "none";
                if (!arc.is_for_other_tools) set_kind(arc, *type, item);
            }
        }
    }

private:
    std::vector<Element> items(const Element& parent, std::initializer_list<std::string_view> known) {
        std::vector<Element> found;
        for (const Element& block : parent.take_tool("pnsim")) {
            used_ = true;
            allow_only(block, {"tool", "version"});
            if (const std::string_view version = block.attribute("version").value_or("1");
                version != "1" && version != "1.0") {
                block.throw_error(
                    "these settings are of version " + quote(version) + ", but this pnsim reads version 1",
                    "Use a newer pnsim");
            }
            for (const Element& item : block.children()) {
                if (std::ranges::find(known, item.name()) == known.end()) {
                    item.throw_error(
                        "pnsim has no element " + quote(item.name()) + " in a <" + printable(parent.name()) + ">",
                        suggest(item.name(), {known.begin(), known.end()}, "elements"));
                }
                if (!item.children().empty() || !item.text().empty()) {
                    item.throw_error("this <" + std::string(item.name()) + "> has content",
                                     "Write its settings as attributes");
                }
                found.push_back(item);
            }
        }
        return found;
    }

    void read_net_settings(const Element& item, Net& net) {
        allow_only(item, {"time_unit", "kind", "input_bits"});
        if (const auto unit = item.attribute("time_unit")) set(net, "time_unit", *unit, item.position());
        if (const auto kind = item.attribute("kind")) labels_.kind = machine_kind(*kind, item.position());
        if (const auto bits = item.attribute("input_bits")) labels_.input_bits = bit_count(*bits, item.position());
    }

    template <class Node>
    void read_settings(const Element& element, Node& node, std::vector<MachineLabels::Label>& labels) {
        const bool of_a_machine = labels_.kind || labels_.are_expected;
        labels.emplace_back();
        for (const Element& item : items(element, {"set"})) {
            for (const auto& [setting, value] : item.attributes()) {
                if (of_a_machine && setting == "output") {
                    labels.back().output = value;
                } else if (of_a_machine && setting == "input" && std::is_same_v<Node, Transition>) {
                    labels.back().input = value;
                } else {
                    set(node, setting, value, item.position());
                }
            }
        }
    }

    MachineLabels& labels_;
    bool used_ = false;
};

}  // namespace

std::unique_ptr<Dialect> own_settings(MachineLabels& labels) { return std::make_unique<Own>(labels); }

}  // namespace pnsim::formats
