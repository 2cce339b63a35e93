// Collects the places or transitions that the blocks of a table name.

#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// The places, or the transitions, found so far. Names that differ only in letter case are the same node, unless one
/// block has both.
class Nodes {
public:
    explicit Nodes(Statement::Kind kind) : kind_(kind) {}

    std::vector<Statement> all;

    [[nodiscard]] bool knows(const std::string& name) const;
    /// `siblings` are the exact names in the same block.
    std::size_t find_or_add(const std::string& name, const SourcePosition& position,
                            const std::unordered_set<std::string>& siblings);
    /// The indices of the names on one side of a block. No name may be repeated.
    std::vector<std::size_t> indices(const std::vector<Mention>& names);

    /// Throws Error for two names that look the same in print, unless one block has both.
    void refuse_look_alikes() const;
    /// Throws Error for a likely misspelling: a name that only one block has, where another block has a similar one.
    void refuse_misspellings() const;

private:
    void refuse_misspelling(std::size_t index, const std::vector<std::size_t>& list) const;

    Statement::Kind kind_;
    std::unordered_map<std::string, std::size_t> by_name_;
    std::unordered_map<std::string, std::size_t> by_folded_;
    std::vector<std::vector<std::size_t>> lists_;  ///< the nodes of each block
};

}  // namespace pnsim::formats
