// Standard place/transition PNML, with all else in pnsim's own elements.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <unordered_set>

#include "formats/readers.hpp"
#include "model/attributes.hpp"
#include "model/names.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

bool is_control(unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; }

/// PNML's coordinates are XML decimals, which have no exponent.
std::string decimal_text(double number) {
    std::array<char, 400> digits{};  // the smallest and the largest double take about 330
    return {digits.data(),
            std::to_chars(digits.data(), digits.data() + digits.size(), number, std::chars_format::fixed).ptr};
}

/// The whole number that a standard label can show for a marking or a weight, or nothing if it varies or is unknown.
std::optional<double> standard_count(const Expression& count, const WriteOptions& options) {
    if (const auto number = as_number(count.text())) return std::round(*number);
    const std::optional<double> value = options.value_of ? options.value_of(count) : std::nullopt;
    return value && *value < 1e15 ? std::optional(std::round(*value)) : std::nullopt;
}

/// The names of the settings in use that standard PNML has no label for.
std::vector<std::string> nonstandard_settings(const Net& net, const WriteOptions& options) {
    std::set<std::string> names;
    for (const Place& place : net.places) {
        for (const Setting& setting : settings_of(place)) {
            if (setting.name != "tokens" || !standard_count(*place.tokens, options)) names.insert(setting.name);
        }
    }
    for (const Transition& transition : net.transitions) {
        for (const Setting& setting : settings_of(transition)) names.insert(setting.name);
    }
    return {names.begin(), names.end()};
}

/// What other tools make of an arc, in words that "at" and a list of transitions can follow; empty if they read it as
/// we do. `shares_ends` says whether an input or read arc joins the same two nodes as another.
std::string misreading_of(const Arc& arc, bool shares_ends, const WriteOptions& options) {
    const std::optional<double> weight = arc.weight ? standard_count(*arc.weight, options) : 1;
    if (arc.kind == ArcKind::reset)
        return "Other tools that have no reset arcs, such as TAPAAL and PIPE, refuse the file or leave the place as it "
               "is";
    if (weight.value_or(0) < 1) return "Other tools read the weight 1 where an arc's weight varies or is 0";
    if (arc.kind == ArcKind::inhibitor && weight > 1)
        return "Other tools whose inhibitor arcs only test for an empty place, such as pm4py and PIPE, lose the "
               "threshold";
    if (arc.kind != ArcKind::read) return {};
    if (shares_ends) return "Other tools may add a read arc's weight to that of the arc beside it, or refuse the two";
    return "Other tools see a read arc as two arcs that take the tokens and put them back";
}

/// Returns a note on each part of the net's behaviour that another tool will ignore or read differently.
std::vector<std::string> losses_in_other_tools(const Net& net, const WriteOptions& options) {
    Notes notes;
    if (const std::vector<std::string> settings = nonstandard_settings(net, options); !settings.empty())
        notes.push_back("Other tools ignore pnsim's settings, so there the net has no " + listed(settings, "or") + ".");

    std::vector<std::pair<std::size_t, std::size_t>> needs;
    for (const Arc& arc : net.arcs) {
        if (arc.kind == ArcKind::input || arc.kind == ArcKind::read) needs.emplace_back(arc.transition, arc.place);
    }
    std::ranges::sort(needs);
    std::map<std::string, std::set<std::size_t>> misread;
    for (const Arc& arc : net.arcs) {
        const bool shares_ends = std::ranges::equal_range(needs, std::pair(arc.transition, arc.place)).size() > 1;
        if (const std::string how = misreading_of(arc, shares_ends, options); !how.empty())
            misread[how].insert(arc.transition);
    }
    for (const auto& [how, transitions] : misread) {
        std::vector<std::string> names;
        for (const std::size_t t : transitions) names.push_back(called(net.transitions[t]));
        notes.push_back(how + ", at " + listed(names) + ".");
    }
    if (std::ranges::count(net.arcs, ArcKind::inhibitor, &Arc::kind) > 0)
        notes.emplace_back(
            "Other tools that read only standard PNML take an inhibitor arc for an input arc. pm4py, ProM, TAPAAL, "
            "PIPE and Tina know it.");
    return notes;
}

class PnmlWriter {
public:
    PnmlWriter(const Net& net, const WriteOptions& options, const MachineLabels& labels)
        : net_(net), options_(options), labels_(labels) {}

    Written write() {
        // Ids that can stay are claimed before any is made up.
        for (const Place& place : net_.places) place_ids_.push_back(claim(place.id));
        for (const Transition& transition : net_.transitions) transition_ids_.push_back(claim(transition.id));
        text_ =
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<pnml "
            "xmlns=\"http://www.pnml.org/version-2009/grammar/pnml\">\n";
        text_ += "  <net id=\"" + fresh("net") + "\" type=\"http://www.pnml.org/version-2009/grammar/ptnet\">\n";
        if (!net_.name.empty()) text_ += "    " + label("name", net_.name) + "\n";
        write_definitions();
        text_ += "    <page id=\"" + fresh("page") + "\">\n";
        for (std::size_t p = 0; p < net_.places.size(); ++p)
            write_node("place", net_.places[p], place_ids_[p], label_of(labels_.places, p));
        for (std::size_t t = 0; t < net_.transitions.size(); ++t)
            write_node("transition", net_.transitions[t], transition_ids_[t], label_of(labels_.transitions, t));
        for (const Arc& arc : net_.arcs) write_arc(arc);
        text_ += "    </page>\n" + final_markings() + "  </net>\n</pnml>\n";
        Written written{std::move(text_), losses_in_other_tools(net_, options_)};
        if (had_controls_)
            written.notes.emplace_back("XML cannot hold control characters, so they are written as blanks.");
        return written;
    }

private:
    /// Reserves the id and returns it. The result is empty if the id is taken, or is not an XML name.
    std::string claim(const std::string& id) {
        const auto starts = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
        const auto continues = [&](char c) { return starts(c) || is_digit(c) || c == '.' || c == '-'; };
        return !id.empty() && starts(id.front()) && std::ranges::all_of(id, continues) && ids_.insert(id).second ? id
                                                                                                                 : "";
    }

    std::string fresh(const std::string& stem) {
        while (true) {
            if (std::string id = claim(stem + std::to_string(++made_up_)); !id.empty()) return id;
        }
    }

    std::string escaped(std::string_view text) {
        std::string safe;
        for (const char c : text) {
            had_controls_ = had_controls_ || is_control(c);
            switch (c) {
                case '&': safe += "&amp;"; break;
                case '<': safe += "&lt;"; break;
                case '>': safe += "&gt;"; break;
                case '"': safe += "&quot;"; break;
                case '\t': safe += "&#9;"; break;
                case '\n': safe += "&#10;"; break;
                case '\r': safe += "&#13;"; break;
                default: safe += is_control(c) ? ' ' : c;
            }
        }
        return safe;
    }

    std::string label(const std::string& name, std::string_view text) {
        return "<" + name + "><text>" + escaped(text) + "</text></" + name + ">";
    }

    std::string element(const std::string& name, const std::vector<Setting>& attributes) {
        std::string text = "<" + name;
        for (const Setting& attribute : attributes)
            text += " " + attribute.name + "=\"" + escaped(attribute.value) + "\"";
        return text + "/>";
    }

    std::string ours(const std::vector<Setting>& settings) {
        return R"(<toolspecific tool="pnsim" version="1">)" + element("set", settings) + "</toolspecific>";
    }

    std::string graphics(const std::vector<Point>& points) {
        std::string text = "<graphics>";
        for (const Point& point : points)
            text += element("position", {{"x", decimal_text(point.x)}, {"y", decimal_text(point.y)}});
        return text + "</graphics>";
    }

    /// The standard label for a count, if it has a value of at least 1. Unless that is all it says, it is a setting
    /// too.
    void add_count(const char* name, const char* setting, const std::optional<Expression>& count,
                   std::vector<std::string>& parts, std::vector<Setting>& settings) {
        if (!count) return;
        const std::string& text = count->text();
        if (text.find_first_not_of("0123456789") == std::string::npos && text.front() != '0')
            return parts.push_back(label(name, text));
        settings.insert(settings.begin(), {setting, text});
        if (const auto value = standard_count(*count, options_); value >= 1)
            parts.push_back(label(name, number_text(*value)));
    }

    void write_element(const std::string& opening, const std::string& name, std::vector<std::string> parts,
                       const std::vector<Setting>& settings) {
        if (!settings.empty()) parts.push_back(ours(settings));
        text_ += "      <" + name + " " + opening + (parts.empty() ? "/>\n" : ">\n");
        for (const std::string& part : parts) text_ += "        " + part + "\n";
        if (!parts.empty()) text_ += "      </" + name + ">\n";
    }

    static MachineLabels::Label label_of(const std::vector<MachineLabels::Label>& labels, std::size_t node) {
        return node < labels.size() ? labels[node] : MachineLabels::Label{};
    }

    template <class SomeNode>
    void write_node(const std::string& kind, const SomeNode& node, std::string& id,
                    const MachineLabels::Label& symbols) {
        std::vector<Setting> settings = with_assignments_joined(settings_of(node));
        if (!symbols.input.empty()) settings.push_back({"input", symbols.input});
        if (!symbols.output.empty()) settings.push_back({"output", symbols.output});
        std::vector<std::string> parts;
        if (!node.name.empty() || id.empty()) parts.push_back(label("name", node.name.empty() ? node.id : node.name));
        if (node.layout) parts.push_back(graphics({*node.layout}));
        if constexpr (std::is_same_v<SomeNode, Place>) {
            std::erase_if(settings, [](const Setting& setting) { return setting.name == "tokens"; });
            add_count("initialMarking", "tokens", node.tokens, parts, settings);
        }
        if (id.empty()) {
            id = fresh(kind.substr(0, 1));
            settings.push_back({"id", node.id});
        }
        write_element("id=\"" + id + "\"", kind, std::move(parts), settings);
    }

    /// A tool that does not find the type of an arc in its own spelling takes it for an input arc. So each type is
    /// written in the way that does the least harm there.
    void write_arc(const Arc& arc) {
        std::vector<std::string> weight;
        std::vector<Setting> settings;
        if (arc.kind == ArcKind::reset) {
            // With the weight 0 it takes nothing in a tool that has no reset arcs. The other tools ignore the weight.
            weight.push_back(label("inscription", "0"));
            settings.push_back({"weight", arc.weight ? arc.weight->text() : "1"});
        } else if (arc.weight && arc.weight->text() != "1") {
            add_count("inscription", "weight", arc.weight, weight, settings);
        }
        std::vector<std::string> parts = weight;
        if (!arc.bends.empty()) parts.insert(parts.begin(), graphics(arc.bends));
        const std::string& place = place_ids_.at(arc.place);
        const std::string& transition = transition_ids_.at(arc.transition);
        std::string attributes =
            arc.kind == ArcKind::output ? arc_attributes(transition, place) : arc_attributes(place, transition);
        if (arc.kind == ArcKind::inhibitor || arc.kind == ArcKind::reset) {
            const std::string type = arc.kind == ArcKind::reset ? "reset" : "inhibitor";
            attributes += " type=\"" + type + "\"";               // for TAPAAL
            parts.push_back(element("type", {{"value", type}}));  // for PIPE and Tina
            parts.push_back(label("arctype", type));              // for ProM and pm4py
        }
        if (arc.kind == ArcKind::read) settings.push_back({"type", "read"});
        write_element(attributes, "arc", std::move(parts), settings);
        // Few tools have read arcs, but all have a pair of arcs that takes the tokens and puts them back.
        if (arc.kind == ArcKind::read)
            write_element(arc_attributes(transition, place), "arc", weight, {{"type", "none"}});
    }

    /// The standard has no final markings, so they are written as ProM and pm4py read them.
    std::string final_markings() {
        std::string text;
        for (const auto& tokens : net_.final_markings) {
            text += "      <marking>";
            for (std::size_t p = 0; p < net_.places.size(); ++p) {
                const auto count = tokens.find(net_.places[p].id);
                if (count == tokens.end()) continue;
                text +=
                    "<place idref=\"" + place_ids_[p] + "\"><text>" + std::to_string(count->second) + "</text></place>";
            }
            text += "</marking>\n";
        }
        return text.empty() ? text : "    <finalmarkings>\n" + text + "    </finalmarkings>\n";
    }

    std::string arc_attributes(const std::string& source, const std::string& target) {
        return "id=\"" + fresh("a") + "\" source=\"" + source + "\" target=\"" + target + "\"";
    }

    void write_definitions() {
        std::string items;
        const auto add = [&](const std::string& name, const std::vector<Setting>& attributes) {
            items += "      " + element(name, attributes) + "\n";
        };
        if (labels_.kind) add("set", {{"kind", std::string(name_of(*labels_.kind))}});
        if (labels_.input_bits > 0) add("set", {{"input_bits", std::to_string(labels_.input_bits)}});
        if (!net_.time_unit.empty()) add("set", {{"time_unit", net_.time_unit}});
        for (const Mention& one : net_.classes) add("class", {{"name", one.name}});
        for (const Definition& attribute : net_.attributes)
            add("attribute", {{"name", attribute.name}, {"value", attribute.value.text()}});
        for (const Definition& parameter : net_.parameters) {
            std::vector<Setting> attributes{{"name", parameter.name}, {"value", parameter.value.text()}};
            if (!parameter.time_unit.empty()) attributes.push_back({"time_unit", parameter.time_unit});
            add("parameter", attributes);
        }
        for (const Flow& flow : net_.flows) add("flow", {{"name", flow.name}, {"places", places_text(flow)}});
        for (const Definition& measure : net_.measures)
            add("measure", {{"name", measure.name}, {"value", measure.value.text()}});
        if (!items.empty())
            text_ += "    <toolspecific tool=\"pnsim\" version=\"1\">\n" + items + "    </toolspecific>\n";
    }

    const Net& net_;
    const WriteOptions& options_;
    const MachineLabels& labels_;
    std::unordered_set<std::string> ids_;
    std::vector<std::string> place_ids_;
    std::vector<std::string> transition_ids_;
    std::size_t made_up_ = 0;
    bool had_controls_ = false;
    std::string text_;
};

}  // namespace

Written write_pnml(const Net& net, const WriteOptions& options, const MachineLabels& labels) {
    return PnmlWriter(net, options, labels).write();
}

}  // namespace pnsim::formats
