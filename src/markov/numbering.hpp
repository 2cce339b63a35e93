// Numbers the states that a search meets, for the methods whose states are more or less than a packed marking.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "markov/rate_matrix.hpp"
#include "net/semantics/marking_rule.hpp"

namespace pnsim::markov {

/// Adds one number to the hash of those before it.
[[nodiscard]] inline std::uint64_t mixed_hash(std::uint64_t hash, Tokens part) {
    hash = (hash + static_cast<std::uint64_t>(part) + 1) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 29U);
}

/// Gives each list of whole numbers an index, in the order in which they are first seen. References to the lists stay
/// valid as it grows.
class Numbering {
public:
    Numbering() = default;
    Numbering(const Numbering&) = delete;
    Numbering(Numbering&&) = default;
    Numbering& operator=(const Numbering&) = delete;
    Numbering& operator=(Numbering&&) = default;
    ~Numbering() = default;

    StateId add(const net::Marking& key) {
        const auto [entry, is_new] = numbers_.try_emplace(key, size());
        if (is_new) keys_.push_back(&entry->first);
        return entry->second;
    }
    [[nodiscard]] std::optional<StateId> find(const net::Marking& key) const {
        const auto entry = numbers_.find(key);
        return entry == numbers_.end() ? std::nullopt : std::optional(entry->second);
    }
    [[nodiscard]] StateId size() const { return static_cast<StateId>(keys_.size()); }
    [[nodiscard]] const net::Marking& operator[](StateId state) const { return *keys_[state]; }

private:
    struct Hash {
        std::size_t operator()(const net::Marking& key) const {
            std::uint64_t hash = 0;
            for (const Tokens part : key) hash = mixed_hash(hash, part);
            return hash;
        }
    };

    std::unordered_map<net::Marking, StateId, Hash> numbers_;
    std::vector<const net::Marking*> keys_;
};

}  // namespace pnsim::markov
