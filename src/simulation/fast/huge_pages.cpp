#include "simulation/fast/huge_pages.hpp"

#include <sys/mman.h>

#include <new>

namespace pnsim::simulation {
namespace {

class HugePages final : public std::pmr::memory_resource {
    static constexpr std::size_t huge_page = std::size_t{1} << 21U;

    static bool is_small(std::size_t bytes) { return bytes < huge_page / 2; }
    static std::size_t whole_pages(std::size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

    // Mapped afresh, because the advice does nothing for what the heap has used before.
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        if (is_small(bytes)) return std::pmr::new_delete_resource()->allocate(bytes, alignment);
        void* block = mmap(nullptr, whole_pages(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED) throw std::bad_alloc();  // NOLINT(*-cstyle-cast, *-int-to-ptr)
        madvise(block, whole_pages(bytes), MADV_HUGEPAGE);
        return block;
    }

    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
        if (is_small(bytes)) return std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
        munmap(block, whole_pages(bytes));
    }

    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

std::pmr::memory_resource* huge_pages() {
    // Never destroyed, since a program's global Simulation may outlive any static of ours.
    static auto* const resource = new HugePages;  // NOLINT(*-owning-memory, *-non-const-global-variables)
    return resource;
}

}  // namespace pnsim::simulation
