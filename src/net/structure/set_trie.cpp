// The set trie's nodes, which are linked as first child and next sibling and are reused after a removal.
#include "net/structure/set_trie.hpp"

#include <utility>

namespace pnsim::net {

std::uint32_t& SetTrie::link_to_child(std::uint32_t parent, std::uint32_t member) {
    std::uint32_t* link = &nodes_[parent].first_child;
    for (; *link != none && nodes_[*link].member != member; link = &nodes_[*link].next_sibling) ++work_;
    return *link;
}

void SetTrie::add(Set set) {
    std::uint32_t at = set.front();
    for (const std::uint32_t member : set.subspan(1)) {
        if (spare_.empty()) {
            spare_.push_back(static_cast<std::uint32_t>(nodes_.size()));
            nodes_.emplace_back();
        }
        std::uint32_t& link = link_to_child(at, member);
        if (link == none) {
            link = spare_.back();
            spare_.pop_back();
            nodes_[link] = {.member = member};
        }
        at = link;
    }
    ++nodes_[at].ending_here;
}

void SetTrie::remove(Set set) {
    stack_.assign(1, set.front());
    for (const std::uint32_t member : set.subspan(1)) stack_.push_back(link_to_child(stack_.back(), member));
    --nodes_[stack_.back()].ending_here;
    for (std::size_t depth = stack_.size() - 1; depth > 0; --depth) {
        const Node& node = nodes_[stack_[depth]];
        if (node.ending_here > 0 || node.first_child != none) break;
        link_to_child(stack_[depth - 1], node.member) = node.next_sibling;
        spare_.push_back(stack_[depth]);
    }
}

bool SetTrie::has_more_inside(Set members, std::size_t most) {
    ++mark_;
    stack_.clear();
    for (const std::uint32_t member : members) {
        if (std::exchange(marks_[member], mark_) != mark_) stack_.push_back(member);
    }
    work_ += std::ssize(members);
    for (std::size_t found = 0; !stack_.empty();) {
        const Node& node = nodes_[stack_.back()];
        stack_.pop_back();
        found += node.ending_here;
        if (found > most) return true;
        for (std::uint32_t child = node.first_child; child != none; child = nodes_[child].next_sibling) {
            ++work_;
            if (marks_[nodes_[child].member] == mark_) stack_.push_back(child);
        }
    }
    return false;
}

std::int64_t SetTrie::take_work() { return std::exchange(work_, 0); }

}  // namespace pnsim::net
