// Writes the markings that a search found, and the firings between them, as CSV.
#pragma once

#include <functional>
#include <string_view>

#include "statespace/explicit/listed_space.hpp"

namespace pnsim::statespace {

using TextSink = std::function<void(std::string_view)>;

/// A row for each marking: its name, such as M0, and the tokens in each place.
void write_state_table(const ListedSpace& space, const TextSink& sink);
/// A row for each marking and each transition that fires in it.
void write_edge_table(const ListedSpace& space, const TextSink& sink);

}  // namespace pnsim::statespace
