// The modules that any .pn file can use by name. docs/text.md lists their ports and parameters.
#include <array>

#include "formats/readers.hpp"

namespace pnsim::formats {

std::span<const LibraryModule> module_library() {
    static constexpr std::array<LibraryModule, 5> modules{{
        {"station", R"(
param servers = 1, mean = 1, stages = 1
port in, out
place idle = servers
start:  in, idle -> busy
finish: busy -> out, idle    delay erlang(k=stages, mean=mean), servers inf
)"},
        {"impatient_queue", R"(
param servers = 1, mean = 1, stages = 1, patience = 1, patience_stages = 1
port in, out, lost
place idle = servers
start:  in, idle -> busy
finish: busy -> out, idle    delay erlang(k=stages, mean=mean), servers inf
leave:  in -> lost           delay erlang(k=patience_stages, mean=patience), servers inf
)"},
        {"batcher", R"(
param batch = 2, timeout = inf
port in, out
full: in * batch -> out      customers merge
late: in * #in -> out        customers merge, guard #in > 0, delay max(0, timeout - waited)
)"},
        {"breakdown", R"(
param uptime = 100, downtime = 10
port up = 1
fail:   up -> down           delay exponential(mean=uptime)
repair: down -> up           delay exponential(mean=downtime)
)"},
        {"shift", R"(
param start = 8, length = 8, period = 24
port on
place before = 1, off
first: before -> on          delay start
close: on -> off             delay length
open:  off -> on             delay period - length
)"},
    }};
    return modules;
}

}  // namespace pnsim::formats
