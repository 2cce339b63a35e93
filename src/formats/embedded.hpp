// The texts of the files in pnml/modules, which the build embeds in the library.
#pragma once

#include <string_view>

namespace pnsim::formats {

[[nodiscard]] std::string_view batcher_module();
[[nodiscard]] std::string_view breakdown_module();
[[nodiscard]] std::string_view impatient_queue_module();
[[nodiscard]] std::string_view shift_module();
[[nodiscard]] std::string_view station_module();

}  // namespace pnsim::formats
