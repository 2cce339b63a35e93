// A growing array for tables of hundreds of megabytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "support/system.hpp"

namespace pnsim {

/// An array of trivially copyable items, which start as zero. Unlike a vector it lies on mapped pages once it is large,
/// so it grows without copying and takes memory only where it is written.
template <class Item>
class PagedArray {
public:
    PagedArray() = default;
    explicit PagedArray(std::size_t size) { grow_to(size); }
    PagedArray(const PagedArray&) = delete;
    PagedArray(PagedArray&& other) noexcept { swap(other); }
    PagedArray& operator=(const PagedArray&) = delete;
    PagedArray& operator=(PagedArray&& other) noexcept {
        PagedArray(std::move(other)).swap(*this);
        return *this;
    }
    ~PagedArray() { is_mapped() ? unmap_pages(items_, capacity_bytes_) : std::free(items_); }

    void grow_to(std::size_t size) {
        if (size * sizeof(Item) > capacity_bytes_)
            reserve(std::max(size * sizeof(Item), capacity_bytes_ + capacity_bytes_ / 2));
        size_ = std::max(size_, size);
    }
    void push_back(Item item) {
        grow_to(size_ + 1);
        items_[size_ - 1] = item;
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] Item* data() { return items_; }
    [[nodiscard]] const Item* data() const { return items_; }
    Item& operator[](std::size_t i) { return items_[i]; }
    const Item& operator[](std::size_t i) const { return items_[i]; }

private:
    [[nodiscard]] bool is_mapped() const { return capacity_bytes_ >= min_mapping_bytes; }

    void reserve(std::size_t bytes) {
        void* block = nullptr;
        if (bytes < min_mapping_bytes) {
            block = std::realloc(items_, bytes);
            if (block == nullptr) throw std::bad_alloc();
            std::memset(static_cast<char*>(block) + capacity_bytes_, 0, bytes - capacity_bytes_);
        } else {
            bytes = mapping_size(bytes);
            block = is_mapped() ? remap_pages(items_, capacity_bytes_, bytes) : map_pages(bytes);
            if (!is_mapped() && items_ != nullptr) {
                std::memcpy(block, items_, capacity_bytes_);
                std::free(items_);
            }
        }
        items_ = static_cast<Item*>(block);
        capacity_bytes_ = bytes;
    }

    void swap(PagedArray& other) noexcept {
        std::swap(items_, other.items_);
        std::swap(size_, other.size_);
        std::swap(capacity_bytes_, other.capacity_bytes_);
    }

    Item* items_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_bytes_ = 0;
};

}  // namespace pnsim
