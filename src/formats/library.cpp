// The modules that any .pn file can use by name. docs/text.md lists their ports and parameters.
#include <array>

#include "formats/embedded.hpp"
#include "formats/readers.hpp"

namespace pnsim::formats {

std::span<const LibraryModule> module_library() {
    static const std::array<LibraryModule, 5> modules{{
        {"station", station_module()},
        {"impatient_queue", impatient_queue_module()},
        {"batcher", batcher_module()},
        {"breakdown", breakdown_module()},
        {"shift", shift_module()},
    }};
    return modules;
}

}  // namespace pnsim::formats
