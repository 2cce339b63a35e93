#include "formats/pnml/walker.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

#include "formats/pnml/dialect.hpp"
#include "formats/pnml/leftovers.hpp"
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

void refuse_colours(const Evidence& evidence) {
    const Element& net = evidence.net;
    const std::string_view type = net.attribute("type").value_or("");
    const bool coloured = type.ends_with("symmetricnet") || type.ends_with("highlevelnet") || type.ends_with("hlpng") ||
                          evidence.has("place/hlinitialMarking") || evidence.has("arc/hlinscription") ||
                          evidence.has("place/valueTokens");
    if (coloured) {
        net.throw_error("this is a coloured (high-level) net, and pnsim's tokens have no colour",
                        "Unfold it to a place/transition net in its own tool, and open that");
    }
}

class Walker {
public:
    Walker(const Evidence& evidence, MachineLabels& labels) {
        const Element& element = evidence.net;
        for (const auto recognise : {tapaal_dialect, pipe_dialect, tina_dialect, prom_dialect, woped_dialect,
                                     yasper_dialect, petri_obj_model_dialect, greatspn_export_dialect}) {
            if (auto dialect = recognise(evidence)) dialects_.push_back(std::move(dialect));
        }
        refuse_colours(evidence);
        dialects_.push_back(standard_labels());
        dialects_.push_back(own_settings(labels));
        net_.name = name_of(element);
        if (net_.name.empty()) net_.name = element.attribute("id").value_or("");
        net_.position = element.position();
        for (const auto& dialect : dialects_) dialect->read_net(element, net_);
        walk(element);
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
        leftovers_.add_notes(net_);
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
                leftovers_.check(child);
            } else if (name == "arc" || name == "inputArc" || name == "outputArc" || name == "inhibitorArc") {
                read_arc(child);
            } else {
                continue;
            }
            child.mark_read();
        }
        leftovers_.check(page);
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
        leftovers_.check(element);
    }

    void read_arc(const Element& element) {
        ArcDraft& arc = arcs_.emplace_back(ArcDraft{.id = std::string(element.attribute("id").value_or("")),
                                                    .source = id_in(element, "source"),
                                                    .target = id_in(element, "target"),
                                                    .position = element.position(),
                                                    .bends = points_of(element)});
        if (element.name() == "inhibitorArc") arc.kind = ArcDraft::Kind::inhibitor;
        for (const auto& dialect : dialects_) dialect->read_arc(element, arc);
        leftovers_.check(element);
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
        constexpr std::array kinds{ArcKind::input, ArcKind::inhibitor, ArcKind::read, ArcKind::reset};
        const bool is_output = draft.kind == ArcDraft::Kind::ordinary && target.is_place;
        net_.arcs.push_back({.kind = is_output ? ArcKind::output : kinds.at(static_cast<std::size_t>(draft.kind)),
                             .place = (source.is_place ? source : target).index,
                             .transition = (source.is_place ? target : source).index,
                             .weight = std::move(draft.weight),
                             .position = draft.position,
                             .bends = std::move(draft.bends)});
    }

    Dialects dialects_;
    Leftovers leftovers_;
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
    Net net = Walker(Evidence(document, *chosen), labels).finish();
    if (nets.size() > 1 && options.net.empty()) {
        net.notes.push_back("The file holds the nets " + listed(ids) + ". " + quote(net.name) +
                            " was read; `LoadOptions::net` chooses another.");
    }
    return net;
}

}  // namespace pnsim::formats
