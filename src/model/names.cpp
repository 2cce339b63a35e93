// Chooses a unique shown name for each node, and indexes the nodes by name and by id.

#include "model/names.hpp"

#include <utility>

#include "support/words.hpp"

namespace pnsim {
namespace {

template <class Kind>
std::vector<const Node*> as_nodes(const std::vector<Kind>& all) {
    std::vector<const Node*> nodes;
    nodes.reserve(all.size());
    for (const Node& node : all) nodes.push_back(&node);
    return nodes;
}

}  // namespace

Names::Names(const std::vector<Place>& places) : Names(as_nodes(places), "place") {}

Names::Names(const std::vector<Transition>& transitions) : Names(as_nodes(transitions), "transition") {}

Names::Names(const std::vector<const Node*>& nodes, std::string kind) : kind_(std::move(kind)), shown_(nodes.size()) {
    std::unordered_map<std::string_view, std::uint32_t> named;
    std::vector<std::uint32_t> by_id;
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
        shown_[i] = nodes[i]->name;
        if (shown_[i].empty()) {
            by_id.push_back(i);
        } else if (const auto [first, fresh] = named.emplace(nodes[i]->name, i); !fresh) {
            by_id.insert(by_id.end(), {i, first->second});
        }
    }
    // An id that has to be shown may equal the name of another node, which must then be shown by its id too.
    while (!by_id.empty()) {
        const std::uint32_t i = by_id.back();
        by_id.pop_back();
        shown_[i] = nodes[i]->id;
        if (auto other = named.extract(nodes[i]->id)) by_id.push_back(other.mapped());
    }
    indices_.reserve(nodes.size());
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
        if (!indices_.emplace(shown_[i], i).second) {
            throw Error(nodes[i]->position, "two " + kind_ + "s have the id " + quote(shown_[i]), "Rename one");
        }
    }
    for (std::uint32_t i = 0; i < nodes.size(); ++i) indices_.try_emplace(nodes[i]->id, i);
}

std::optional<std::uint32_t> Names::find(std::string_view name) const {
    const auto found = indices_.find(std::string(name));
    if (found == indices_.end()) return std::nullopt;
    return found->second;
}

std::uint32_t Names::at(std::string_view name, const SourcePosition& position, const std::string& user) const {
    if (const auto index = find(name)) return *index;
    throw Error(position, user + " names " + quote(name) + ", which is not a " + kind_,
                suggest(name, shown_, kind_ + "s"));
}

std::string called(const Node& node) { return quote(node.name.empty() ? node.id : node.name); }

}  // namespace pnsim
