// An array for hundreds of megabytes.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

namespace pnsim {

/// Unlike a vector it grows without copying, takes memory only where it is written, and asks for huge pages, without
/// which every random access would also miss the TLB. New items are zero.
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
    ~PagedArray() { is_mapped() ? void(munmap(items_, mapped_)) : std::free(items_); }

    void grow_to(std::size_t size) {
        if (size * sizeof(Item) > mapped_) map(std::max(size * sizeof(Item), mapped_ + mapped_ / 2));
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
    static constexpr std::size_t small_step = std::size_t{1} << 16U;
    static constexpr std::size_t huge_page = std::size_t{1} << 21U;

    [[nodiscard]] bool is_mapped() const { return mapped_ >= small_step; }

    // A small one is on the heap, because each mapping interrupts all the threads of the process.
    void map(std::size_t bytes) {
        if (bytes < small_step) {
            void* const block = std::realloc(items_, bytes);
            if (block == nullptr) throw std::bad_alloc();
            std::memset(static_cast<char*>(block) + mapped_, 0, bytes - mapped_);
            items_ = static_cast<Item*>(block);
            mapped_ = bytes;
            return;
        }
        const std::size_t step = bytes < huge_page / 4 ? small_step : huge_page;
        bytes = (bytes + step - 1) / step * step;
        void* const memory = is_mapped()
                                 ? mremap(items_, mapped_, bytes, MREMAP_MAYMOVE)  // NOLINT(*-vararg)
                                 : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) throw std::bad_alloc();  // NOLINT(*-cstyle-cast, *-int-to-ptr)
        if (step == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
        if (!is_mapped() && items_ != nullptr) {
            std::memcpy(memory, items_, mapped_);
            std::free(items_);
        }
        items_ = static_cast<Item*>(memory);
        mapped_ = bytes;
    }

    void swap(PagedArray& other) noexcept {
        std::swap(items_, other.items_);
        std::swap(size_, other.size_);
        std::swap(mapped_, other.mapped_);
    }

    Item* items_ = nullptr;
    std::size_t size_ = 0;
    std::size_t mapped_ = 0;
};

}  // namespace pnsim
