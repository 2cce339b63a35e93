// Walks through a PNML document, offers each element to the dialects, and resolves the ids that the arcs name.
#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "formats/pnml/dialect.hpp"
#include "formats/readers.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

std::string name_of(const Element& element) {
    const auto label = element.child("name");
    return label ? label->label() : "";
}

/// PIPE makes a node's id from its name, even if that is blank.
std::string id_in(const Element& element, const char* attribute) {
    const std::string_view id = trimmed(element.required(attribute));
    return id.empty() ? "(blank)" : std::string(id);
}

constexpr std::array<std::string_view, 9> pictures_and_labels{
    "graphics", "name", "label", "labels", "arcpath", "breakPoint", "exported", "description", "finalmarkings"};

/// Tools whose blocks hold only layout, or only restate the net.
constexpr std::array<std::string_view, 4> harmless_tools{"nupn", "ProM", "org.pnml.tools.epnk.diagraminfo", "JARP"};

constexpr std::array<std::string_view, 25> words_of_meaning{
    "time",  "delay", "duration",   "rate",    "distrib", "interval",    "prior",     "prob",    "weight",
    "guard", "capac", "server",     "marking", "token",   "inscription", "multiplic", "inhibit", "invariant",
    "set",   "place", "transition", "arc",     "type",    "condition",   "variable"};

bool has_meaning(std::string_view name) {
    const std::string lower = lower_case(name);
    if (lower.find("offset") != std::string::npos) return false;
    // The short words are common inside others, so they count only at the start.
    return std::ranges::any_of(words_of_meaning, [&](std::string_view word) {
        const std::size_t at = lower.find(word);
        return at == 0 || (at != std::string::npos && (word.size() > 4 || word == "time"));
    });
}

/// Returns the first name inside the element that suggests an effect on behaviour, or an empty string.
std::string meaning_in(const Element& element) {
    std::string found;
    std::ignore = element.contains([&](const Element& inner) {
        if (has_meaning(inner.name())) found = inner.name();
        for (const auto& [name, value] : inner.attributes()) {
            const bool is_key = name == "key" || name == "name";
            if (found.empty() && has_meaning(is_key ? value : name)) found = is_key ? value : name;
        }
        return !found.empty();
    });
    return found;
}

constexpr const char* hint_for_unread =
    R"(Remove it, and say the same with <toolspecific tool="pnsim" version="1"><set .../></toolspecific>)";

/// Examines what no dialect has read, so that nothing with a meaning is dropped silently. Throws Error for an attribute
/// or unread child that may change how the net behaves. The harmless children go into `ignored`, each with its first
/// line.
void check_unread(const Element& element, std::map<std::string, int>& ignored) {
    for (const Element& child : element.children()) {
        if (child.was_read() || std::ranges::count(pictures_and_labels, child.name()) > 0) continue;
        const std::string_view tool = child.name() == "toolspecific" ? child.attribute("tool").value_or("") : "";
        if (std::ranges::count(harmless_tools, tool) > 0) continue;
        if (lower_case(tool) == "pnsim")
            child.throw_error("pnsim's settings are not read here",
                              "Write tool=\"pnsim\", in a net, place, transition or arc");
        if (const std::string word = meaning_in(child); !word.empty()) {
            child.throw_error(quote(word) + (tool.empty() ? "" : " of the tool " + quote(tool)) +
                                  " may change how the net behaves, and pnsim does not understand it",
                              hint_for_unread);
        }
        ignored.try_emplace(tool.empty() ? "<" + std::string(child.name()) + ">" : "the data of " + quote(tool),
                            child.position().line);
    }
    const bool typed = element.name() == "arc" || element.name() == "net";
    for (const auto& [name, value] : element.attributes()) {
        if ((typed && name == "type") || !has_meaning(name) || element.was_read()) continue;
        element.throw_error("the attribute " + quote(name) + " of this <" + printable(element.name()) +
                                "> may change how the net behaves, and pnsim does not understand it",
                            hint_for_unread);
    }
}

class Walker {
public:
    Walker(const Evidence& evidence, MachineLabels& labels) {
        const Element& element = evidence.net;
        for (const auto recognise :
             {tapaal_dialect, pipe_dialect, tina_dialect, prom_dialect, woped_dialect, yasper_dialect,
              petri_obj_model_dialect, greatspn_export_dialect, symmetric_net_dialect}) {
            if (auto dialect = recognise(evidence)) dialects_.push_back(std::move(dialect));
        }
        dialects_.push_back(standard_labels());
        dialects_.push_back(own_settings(labels));
        net_.name = name_of(element);
        if (net_.name.empty()) net_.name = element.attribute("id").value_or("");
        net_.position = element.position();
        for (const auto& dialect : dialects_) dialect->read_net(element, net_);
        walk(element);
    }

    /// Reads ProM's and pm4py's <finalmarkings>. ProM writes a marking without tokens when it knows of none.
    void read_final_markings(const Element& parent) {
        const std::optional<Element> list = parent.child("finalmarkings");
        for (const Element& marking : list ? list->children() : std::vector<Element>{}) {
            const std::optional<std::map<std::string, Tokens>> tokens = final_marking_in(marking);
            if (!tokens)
                ignored_.try_emplace("a final marking with a place or a number that is wrong", marking.position().line);
            if (tokens && !tokens->empty()) net_.final_markings.push_back(*tokens);
        }
    }

    Net finish() {
        net_.arcs.reserve(arcs_.size());
        for (ArcDraft& draft : arcs_) {
            if (!draft.is_for_other_tools) add_arc(draft);
        }
        for (const auto& [id, node] : nodes_) {
            if (!node.alias.empty()) std::ignore = resolve(id, node.position, "the reference " + quote(id));
        }
        for (const auto& dialect : dialects_) {
            dialect->finish(net_);
            if (!dialect->name().empty()) net_.dialect += (net_.dialect.empty() ? "" : " + ") + dialect->name();
        }
        if (net_.dialect.empty()) net_.dialect = "standard PNML";
        std::vector<std::string> items;
        for (const auto& [what, line] : ignored_) items.push_back(what + " (line " + std::to_string(line) + ")");
        if (!items.empty()) net_.notes.push_back("Ignored: " + listed(items) + ".");
        return std::move(net_);
    }

private:
    struct Entry {
        bool is_place = false;
        std::size_t index = 0;
        std::string alias;  ///< of a reference that is not resolved yet
        SourcePosition position;
    };

    void walk(const Element& page) {  // NOLINT(misc-no-recursion): the XML parser limits the depth
        const std::vector<Element> children = page.children();
        if (nodes_.empty()) nodes_.reserve(children.size());
        for (const Element& child : children) {
            const std::string_view name = child.name();
            if (child.was_read()) continue;
            if (name == "page" || name == "net") {
                dialects_.back()->read_net(child, net_);
                walk(child);
            } else if (name == "place") {
                read_node(child, net_.places, &Dialect::read_place);
            } else if (name == "transition") {
                read_node(child, net_.transitions, &Dialect::read_transition);
            } else if (name == "referencePlace" || name == "referenceTransition") {
                declare(child, {name == "referencePlace", 0, id_in(child, "ref"), child.position()});
                check_unread(child, ignored_);
            } else if (name == "arc" || name == "inputArc" || name == "outputArc" || name == "inhibitorArc") {
                read_arc(child);
            } else {
                continue;
            }
            child.mark_read();
        }
        check_unread(page, ignored_);
    }

    std::optional<std::map<std::string, Tokens>> final_marking_in(const Element& marking) {
        std::map<std::string, Tokens> tokens;
        for (const Element& place : marking.children()) {
            const std::optional<double> count = as_number(place.label());
            if (count == 0) continue;
            const std::string id(trimmed(place.attribute("idref").value_or("")));
            const auto node = nodes_.find(id);
            const bool is_count = count && *count > 0 && *count <= 0x1p53 && *count == std::floor(*count);
            if (!is_count || node == nodes_.end() || !node->second.is_place) return std::nullopt;
            tokens[net_.places[resolve(id, place.position(), "a final marking").index].id] =
                static_cast<Tokens>(*count);
        }
        return tokens;
    }

    void declare(const Element& element, const Entry& entry) {
        const auto [known, fresh] = nodes_.try_emplace(id_in(element, "id"), entry);
        if (fresh) return;
        element.throw_error("the id " + quote(known->first) + " is already that of the " +
                                (known->second.is_place ? "place" : "transition") + " on line " +
                                std::to_string(known->second.position.line),
                            "Give each node an id of its own");
    }

    template <class Kind>
    void read_node(const Element& element, std::vector<Kind>& nodes, void (Dialect::*read)(const Element&, Kind&)) {
        declare(element, {std::is_same_v<Kind, Place>, nodes.size(), {}, element.position()});
        Kind& node = nodes.emplace_back();
        node.id = id_in(element, "id");
        node.name = name_of(element);
        node.position = element.position();
        if (const std::vector<Point> points = points_of(element); !points.empty()) node.layout = points.front();
        for (const auto& dialect : dialects_) ((*dialect).*read)(element, node);
        check_unread(element, ignored_);
    }

    void read_arc(const Element& element) {
        ArcDraft& arc = arcs_.emplace_back(ArcDraft{.id = std::string(element.attribute("id").value_or("")),
                                                    .source = id_in(element, "source"),
                                                    .target = id_in(element, "target"),
                                                    .position = element.position(),
                                                    .bends = points_of(element)});
        if (element.name() == "inhibitorArc") arc.kind = ArcKind::inhibitor;
        for (const auto& dialect : dialects_) dialect->read_arc(element, arc);
        check_unread(element, ignored_);
    }

    Entry& find(const std::string& id, const SourcePosition& position, const std::string& user) {
        if (const auto found = nodes_.find(id); found != nodes_.end()) return found->second;
        std::vector<std::string> ids;
        for (const Place& place : net_.places) ids.push_back(place.id);
        for (const Transition& transition : net_.transitions) ids.push_back(transition.id);
        throw Error(position, user + " names " + quote(id) + ", which is no node's id", suggest(id, ids, "ids"));
    }

    /// References may point forward and at each other. Each is followed once, so a long chain costs no more than its
    /// length.
    const Entry& resolve(const std::string& id, const SourcePosition& position, const std::string& user) {
        std::vector<Entry*> chain;
        Entry* entry = &find(id, position, user);
        while (!entry->alias.empty()) {
            if (chain.size() > nodes_.size())
                throw Error(entry->position, "these references form a circle", "Point one at a real node");
            chain.push_back(entry);
            entry = &find(entry->alias, entry->position, "the reference");
        }
        for (Entry* reference : chain) {
            if (reference->is_place != entry->is_place) {
                throw Error(reference->position, "a reference points at a node of the other kind",
                            "Point it at one of its own");
            }
            reference->index = entry->index;
            reference->alias.clear();
        }
        return *entry;
    }

    void add_arc(ArcDraft& draft) {
        const std::string called = draft.called();
        const Entry& source = resolve(draft.source, draft.position, called);
        const Entry& target = resolve(draft.target, draft.position, called);
        if (source.is_place == target.is_place) {
            throw Error(draft.position,
                        called + " joins two " + (source.is_place ? "places, " : "transitions, ") +
                            quote(draft.source) + " and " + quote(draft.target),
                        std::string("Put a ") + (source.is_place ? "transition" : "place") + " between them");
        }
        // The other kinds can only test or empty the place, so it does not matter which way they were drawn.
        const bool is_output = draft.kind == ArcKind::input && target.is_place;
        net_.arcs.push_back({.kind = is_output ? ArcKind::output : draft.kind,
                             .place = (source.is_place ? source : target).index,
                             .transition = (source.is_place ? target : source).index,
                             .weight = std::move(draft.weight),
                             .position = draft.position,
                             .bends = std::move(draft.bends)});
    }

    std::vector<std::unique_ptr<Dialect>> dialects_;
    std::map<std::string, int> ignored_;
    Net net_;
    std::unordered_map<std::string, Entry> nodes_;
    std::deque<ArcDraft> arcs_;
};

std::vector<Element> nets_in(const Element& root) {
    if (root.name() == "net") return {root};
    std::vector<Element> nets;
    for (const Element& child : root.children()) {
        if (child.name() == "net") nets.push_back(child);
        if (const auto inner = child.name() == "module" ? child.child("net") : std::nullopt) nets.push_back(*inner);
    }
    if (nets.empty()) root.throw_error("the file has no <net>", "A PNML file holds <pnml><net>...</net></pnml>");
    return nets;
}

}  // namespace

Net read_pnml(const XmlDocument& document, const LoadOptions& options, MachineLabels& labels) {
    const std::vector<Element> nets = nets_in(document.root());
    std::vector<std::string> ids;
    ids.reserve(nets.size());
    for (const Element& net : nets) ids.emplace_back(net.attribute("id").value_or(""));
    const auto chosen = std::ranges::find_if(nets, [&](const Element& net) {
        return options.net.empty() ? is_in_use(net) : net.attribute("id") == options.net || name_of(net) == options.net;
    });
    if (chosen == nets.end()) {
        const auto inactive =
            std::ranges::find(nets, "false", [](const Element& net) { return net.attribute("active"); });
        if (options.net.empty() && inactive != nets.end())
            inactive->throw_error("this component is switched off, and no other has a node",
                                  "Name it with `LoadOptions::net`");
        if (options.net.empty()) nets.front().throw_error("the net is empty", "Add places and transitions");
        document.root().throw_error("the file has no net " + quote(options.net), suggest(options.net, ids, "nets"));
    }
    const Evidence evidence(document, *chosen);
    Walker walker(evidence, labels);
    walker.read_final_markings(*chosen);
    // Older versions of ProM put them beside the net, in a module.
    if (const auto module = document.root().child("module"); module && nets.size() == 1)
        walker.read_final_markings(*module);
    Net net = walker.finish();
    if (nets.size() > 1 && options.net.empty()) {
        net.notes.push_back("The file holds the nets " + listed(ids) + ". " + quote(net.name) +
                            " was read; `LoadOptions::net` chooses another.");
    }
    return net;
}

}  // namespace pnsim::formats
