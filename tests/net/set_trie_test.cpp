#include "net/structure/set_trie.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace pnsim::test {
namespace {

TEST(SetTrie, CountsAsAPlainListDoes) {
    constexpr std::uint32_t size = 10;
    std::mt19937 random(1);
    const auto some_set = [&](unsigned in_ten) {
        std::vector<std::uint32_t> set;
        for (std::uint32_t i = 0; i < size; ++i) {
            if (random() % 10 < in_ten) set.push_back(i);
        }
        return set;
    };
    net::SetTrie trie(size);
    std::vector<std::vector<std::uint32_t>> sets;
    for (int step = 0; step < 2000; ++step) {
        if (const std::size_t index = random() % 100; index < sets.size()) {
            trie.remove(sets[index]);
            sets.erase(sets.begin() + static_cast<std::ptrdiff_t>(index));
        } else if (const auto set = some_set(4); !set.empty()) {
            trie.add(sets.emplace_back(set));
        }
        const auto outer = some_set(7);
        const std::size_t inside =
            std::ranges::count_if(sets, [&](const auto& set) { return std::ranges::includes(outer, set); });
        ASSERT_FALSE(trie.has_more_inside(outer, inside)) << step;
        ASSERT_TRUE(inside == 0 || trie.has_more_inside(outer, inside - 1)) << step;
    }
}

}  // namespace
}  // namespace pnsim::test
