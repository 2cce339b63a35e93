// The entry for libFuzzer, which reports an exception as a crash. docs/design.md says how to run it.
#include "readers.hpp"

#include <cstddef>
#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    pnsim::fuzz::try_readers({reinterpret_cast<const char*>(data), size});  // NOLINT(*-reinterpret-cast)
    return 0;
}
