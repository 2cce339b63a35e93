// The look-up of places and transitions by name.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// The names by which a net's places, or its transitions, are shown and found. A node is shown by its name if that is
/// unique, and otherwise by its id. It can be found by either, and shown names take precedence.
class Names {
public:
    Names() = default;
    explicit Names(const std::vector<Place>& places);
    explicit Names(const std::vector<Transition>& transitions);

    [[nodiscard]] const std::vector<std::string>& shown() const { return shown_; }
    [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const;
    /// Throws Error, with the nearest name as a hint, if there is no such node. `user` says what referred to it, such
    /// as "the flow 'jobs'".
    [[nodiscard]] std::uint32_t at(std::string_view name, const SourcePosition& position,
                                   const std::string& user) const;

private:
    Names(const std::vector<const Node*>& nodes, std::string kind);

    std::string kind_;
    std::vector<std::string> shown_;
    std::unordered_map<std::string, std::uint32_t> indices_;
};

/// A node's name for a message, before the whole net is known.
[[nodiscard]] std::string called(const Node& node);

}  // namespace pnsim
