// Boost.Graph's union-find, in five bytes for each element.
#pragma once

#include <boost/pending/disjoint_sets.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace pnsim {

/// A partition of the numbers below `size`, in which each number starts in a set of its own.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t size) : ranks_(size), parents_(size) {
        std::iota(parents_.begin(), parents_.end(), 0);
    }

    /// Adds numbers, each in a set of its own, until there are `size`.
    void grow_to(std::size_t size) {
        while (parents_.size() < size) {
            ranks_.push_back(0);
            parents_.push_back(static_cast<std::uint32_t>(parents_.size()));
        }
    }

    /// Returns the representative of the element's set.
    std::uint32_t find(std::uint32_t element) { return sets().find_set(element); }

    /// Merges the sets of two elements. Returns false if they were in one set already.
    bool unite(std::uint32_t one, std::uint32_t other) {
        one = find(one);
        other = find(other);
        if (one != other) sets().link(one, other);
        return one != other;
    }

private:
    template <class Value>
    using ByElement = boost::iterator_property_map<Value*, boost::typed_identity_property_map<std::uint32_t>>;
    using Sets = boost::disjoint_sets<ByElement<std::uint8_t>, ByElement<std::uint32_t>, boost::find_with_path_halving>;

    Sets sets() { return {ByElement<std::uint8_t>(ranks_.data()), ByElement<std::uint32_t>(parents_.data())}; }

    std::vector<std::uint8_t> ranks_;
    std::vector<std::uint32_t> parents_;
};

}  // namespace pnsim
