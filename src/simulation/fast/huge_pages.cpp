// Adapts the page allocator of support/system.hpp to std::pmr.
#include "simulation/fast/huge_pages.hpp"

#include "support/system.hpp"

namespace pnsim::simulation {
namespace {

/// Takes small blocks from the heap and maps large ones, because memory that the heap has used stays on small pages.
class HugePages final : public std::pmr::memory_resource {
    static bool is_small(std::size_t bytes) { return bytes < huge_page_bytes / 2; }

    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        return is_small(bytes) ? std::pmr::new_delete_resource()->allocate(bytes, alignment) : map_pages(bytes);
    }

    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
        if (is_small(bytes)) return std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
        unmap_pages(block, bytes);
    }

    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

std::pmr::memory_resource* huge_pages() {
    // The resource is never destroyed, because a program's global Simulation may outlive the library's statics.
    static auto* const resource = new HugePages;  // NOLINT(*-owning-memory, *-non-const-global-variables)
    return resource;
}

}  // namespace pnsim::simulation
