// Reachability, structure, invariants and the token game as text. Their pages in docs/ describe it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pnsim/report/report.hpp"
#include "pnsim/results/invariants.hpp"
#include "pnsim/results/picture.hpp"
#include "pnsim/results/reachability.hpp"
#include "pnsim/results/structure.hpp"
#include "pnsim/results/turn.hpp"

namespace pnsim {

[[nodiscard]] std::string as_table(const Reachability& found, const TableOptions& options = {});
[[nodiscard]] std::string as_table(const Invariants& found, const TableOptions& options = {});
[[nodiscard]] std::string as_table(const Structure& found, const TableOptions& options = {});
[[nodiscard]] std::string as_table(const Turn& turn, const TableOptions& options = {});

[[nodiscard]] std::string as_json(const Turn& turn);
[[nodiscard]] std::string as_json(const Reachability& found);
[[nodiscard]] std::string as_json(const Invariants& found);
[[nodiscard]] std::string as_json(const Structure& found);
/// Gives the size of the picture in bytes and its notes, but not the picture itself.
[[nodiscard]] std::string as_json(const Picture& picture);

/// A phrase for each marked place: "idle: 1", "queue: 3" or "queue: ω". If none has several tokens, it is the name
/// alone.
[[nodiscard]] std::vector<std::string> marked_places(const std::vector<std::string>& places,
                                                     const std::vector<std::int64_t>& marking);

}  // namespace pnsim
