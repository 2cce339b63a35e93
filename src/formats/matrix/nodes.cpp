#include "formats/matrix/nodes.hpp"

#include <algorithm>
#include <set>

#include "formats/numerals.hpp"
#include "support/look_alikes.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

std::string without_digits(std::string name) {
    std::erase_if(name, is_digit);
    return name;
}

}  // namespace

bool Nodes::knows(const std::string& name) const { return by_folded_.contains(lower_case(name)); }

std::size_t Nodes::find_or_add(const std::string& name, const SourcePosition& position,
                               const std::unordered_set<std::string>& siblings) {
    if (const auto exact = by_name_.find(name); exact != by_name_.end()) return exact->second;
    const auto [folded, fresh] = by_folded_.try_emplace(lower_case(name), all.size());
    if (!fresh && !siblings.contains(all[folded->second].name.name)) return folded->second;
    by_name_.emplace(name, all.size());
    all.push_back({.kind = kind_, .name = {name, true, position}});
    return all.size() - 1;
}

std::vector<std::size_t> Nodes::indices(const std::vector<Mention>& names) {
    std::unordered_set<std::string> siblings;
    for (const Mention& mention : names) {
        if (mention.name.empty())
            throw Error(mention.position, "a row or column with values has no name", "Name it, or remove it");
        if (!siblings.insert(mention.name).second) {
            throw Error(mention.position, quote(mention.name) + " stands twice in this block",
                        "Remove one, or rename it");
        }
    }
    std::vector<std::size_t> found;
    for (const Mention& mention : names) found.push_back(find_or_add(mention.name, mention.position, siblings));
    lists_.push_back(found);
    return found;
}

void Nodes::refuse_look_alikes() const {
    Symbols names;
    for (const Statement& node : all) names.add(node.name.name);
    const auto pairs = look_alikes(names, Likeness::but_for_case_and_accents);
    if (pairs.empty()) return;
    std::vector<std::vector<std::size_t>> blocks_with(all.size());
    for (std::size_t block = 0; block < lists_.size(); ++block) {
        for (const std::size_t index : lists_[block]) blocks_with[index].push_back(block);
    }
    for (const auto& [first, second] : pairs) {
        if (std::ranges::find_first_of(blocks_with[first], blocks_with[second]) != blocks_with[first].end()) continue;
        throw Error(all[second].name.position,
                    quote(names[second]) + " differs from " + quote(names[first]) + " on line " +
                        std::to_string(all[first].name.position.line) + " " +
                        how_it_differs(names[second], names[first]),
                    "Type both alike; if they are two nodes, list both in one block");
    }
}

void Nodes::refuse_misspellings() const {
    std::vector<int> blocks_with(all.size());
    for (const auto& list : lists_) {
        for (const std::size_t index : list) ++blocks_with[index];
    }
    constexpr int max_looks = 64;
    int looks = 0;
    for (auto list = lists_.rbegin(); list != lists_.rend(); ++list) {
        for (const std::size_t index : *list) {
            if (blocks_with[index] == 1 && lists_.size() > 1 && ++looks <= max_looks) refuse_misspelling(index, *list);
        }
    }
}

void Nodes::refuse_misspelling(std::size_t index, const std::vector<std::size_t>& list) const {
    const Mention& lone = all[index].name;
    const std::set<std::size_t> here(list.begin(), list.end());
    std::vector<std::string> absent;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (!here.contains(i) && without_digits(all[i].name.name) != without_digits(lone.name))
            absent.push_back(all[i].name.name);
    }
    const auto near = display_width(lone.name) > 3 ? nearest(lone.name, absent) : std::nullopt;
    if (!near) return;
    throw Error(lone.position, quote(lone.name) + " is in no other block",
                "Did you mean " + quote(*near) + "? If not, list both in one block");
}

}  // namespace pnsim::formats
