// The only file that makes calls which are specific to Linux or glibc.
#include "support/system.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <algorithm>
#include <cstring>
#include <exception>
#include <fstream>
#include <new>
#include <thread>

#include "pnsim/support/heap.hpp"

namespace pnsim {
namespace {

/// Checks the result of mapping `size` bytes, and asks for huge pages if the block consists of whole ones.
void* finish_mapping(void* block, [[maybe_unused]] std::size_t size) {
    if (block == MAP_FAILED) throw std::bad_alloc();  // NOLINT(*-cstyle-cast, *-int-to-ptr)
#ifdef __linux__
    if (size >= huge_page_bytes) madvise(block, size, MADV_HUGEPAGE);
#endif
    return block;
}

}  // namespace

void* map_pages(std::size_t bytes) {
    const std::size_t size = mapping_size(bytes);
    return finish_mapping(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
}

void* remap_pages(void* block, std::size_t old_bytes, std::size_t new_bytes) {
#ifdef __linux__
    const std::size_t size = mapping_size(new_bytes);
    return finish_mapping(mremap(block, mapping_size(old_bytes), size, MREMAP_MAYMOVE), size);  // NOLINT(*-vararg)
#else
    void* const larger = map_pages(new_bytes);
    std::memcpy(larger, block, old_bytes);
    unmap_pages(block, old_bytes);
    return larger;
#endif
}

void unmap_pages(void* block, std::size_t bytes) { munmap(block, mapping_size(bytes)); }

unsigned machine_cores() { return std::max(1U, std::thread::hardware_concurrency()); }

unsigned allowed_cores() {
#ifdef __linux__
    if (cpu_set_t allowed{}; sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return static_cast<unsigned>(CPU_COUNT(&allowed));
#endif
    return machine_cores();
}

std::uint64_t usable_memory() {
    auto least = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    // A container's limit is in one of these files under Linux. Other systems have neither.
    for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        if (std::uint64_t bytes = 0; std::ifstream(file) >> bytes) least = std::min(least, bytes);
    }
    // These limits count address space, of which a growing array reserves up to half more than it uses.
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0)
            least = std::min<std::uint64_t>(least, limit.rlim_cur / 3 * 2);
    }
    return least;
}

void run_with_stack(std::size_t bytes, const std::function<void()>& job) {
    struct Task {
        const std::function<void()>* job;
        std::exception_ptr thrown;
    } task{&job, nullptr};
    const auto start = [](void* argument) -> void* {
        Task& own = *static_cast<Task*>(argument);
        try {
            (*own.job)();
        } catch (...) {
            own.thrown = std::current_exception();
        }
        return nullptr;
    };
    pthread_attr_t attributes{};
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, mapping_size(bytes));
    pthread_t thread{};
    const int fault = pthread_create(&thread, &attributes, start, &task);
    pthread_attr_destroy(&attributes);
    if (fault != 0) throw std::bad_alloc();
    pthread_join(thread, nullptr);
    if (task.thrown) std::rethrow_exception(task.thrown);
}

void tune_heap_for_large_models() {
#ifdef __GLIBC__
    mallopt(M_MXFAST, 0);
#endif
}

void tune_heap_for_sweeps() {
#ifdef __GLIBC__
    mallopt(M_TOP_PAD, 16 << 20);
    mallopt(M_MMAP_THRESHOLD,
            32 << 20);  // Setting the first stops glibc from raising this one, so it gets its maximum.
#endif
}

}  // namespace pnsim
