#pragma once

#include <cstdint>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

struct ListLinks {
    std::uint32_t previous = none;
    std::uint32_t next = none;
};

/// A doubly linked list of indices, so that a copy of its owner is valid. `effects(i)` gives element i's ListLinks.
struct IndexList {
    std::uint32_t first = none;
    std::uint32_t last = none;

    /// Puts `element` before `successor`, or last if that is `none`.
    template <class Links>
    void insert(std::uint32_t element, std::uint32_t successor, const Links& effects) {
        std::uint32_t& before = successor == none ? last : effects(successor).previous;
        effects(element).previous = before;
        effects(element).next = successor;
        (before == none ? first : effects(before).next) = element;
        before = element;
    }

    template <class Links>
    void erase(std::uint32_t element, const Links& effects) {
        const std::uint32_t previous = effects(element).previous;
        const std::uint32_t next = effects(element).next;
        (previous == none ? first : effects(previous).next) = next;
        (next == none ? last : effects(next).previous) = previous;
    }
};

/// Elements that are found by index and used again when given back, with whatever storage they own.
template <class T>
class Pool {
public:
    /// The element is as its last user left it.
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
    /// In use or not.
    [[nodiscard]] std::vector<T>& all() { return elements_; }

private:
    std::vector<T> elements_;
    std::vector<std::uint32_t> free_;
};

}  // namespace pnsim::simulation
