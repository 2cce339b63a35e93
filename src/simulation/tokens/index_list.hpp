// A linked list and an object pool that use indices instead of pointers, so that a copy of a run is valid as it is.
#pragma once

#include <cstdint>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// The neighbours of an element in an IndexList.
struct ListLinks {
    std::uint32_t previous = none;
    std::uint32_t next = none;
};

/// An intrusive doubly linked list of indices. The function `links(i)` must return the ListLinks of element i.
struct IndexList {
    std::uint32_t first = none;
    std::uint32_t last = none;

    /// Puts `element` before `successor`, or last if that is `none`.
    template <class Links>
    void insert(std::uint32_t element, std::uint32_t successor, const Links& links) {
        std::uint32_t& before = successor == none ? last : links(successor).previous;
        links(element).previous = before;
        links(element).next = successor;
        (before == none ? first : links(before).next) = element;
        before = element;
    }

    template <class Links>
    void erase(std::uint32_t element, const Links& links) {
        const std::uint32_t previous = links(element).previous;
        const std::uint32_t next = links(element).next;
        (previous == none ? first : links(previous).next) = next;
        (next == none ? last : links(next).previous) = previous;
    }
};

/// An object pool. An element that is given back is used again, together with whatever memory it owns.
template <class T>
class Pool {
public:
    /// Returns the index of a free element, which is as its last user left it.
    std::uint32_t acquire() {
        if (free_.empty()) {
            elements_.emplace_back();
            return static_cast<std::uint32_t>(elements_.size() - 1);
        }
        const std::uint32_t index = free_.back();
        free_.pop_back();
        return index;
    }

    void give_back(std::uint32_t index) { free_.push_back(index); }

    void clear() {
        elements_.clear();
        free_.clear();
    }

    T& operator[](std::uint32_t index) { return elements_[index]; }
    const T& operator[](std::uint32_t index) const { return elements_[index]; }
    /// Returns every element, whether it is in use or not.
    [[nodiscard]] std::vector<T>& all() { return elements_; }

private:
    std::vector<T> elements_;
    std::vector<std::uint32_t> free_;
};

}  // namespace pnsim::simulation
