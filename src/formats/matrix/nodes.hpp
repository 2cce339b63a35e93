#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// The places, or the transitions, that blocks name. A name in other letter case is the same node, unless one block has
/// both.
class Nodes {
public:
    explicit Nodes(Statement::Kind kind) : kind_(kind) {}

    std::vector<Statement> all;

    [[nodiscard]] bool knows(const std::string& name) const;
    /// `siblings` are the exact names in the same block.
    std::size_t find_or_add(const std::string& name, const SourcePosition& position,
                            const std::unordered_set<std::string>& siblings);
    /// Of the names on one side of a block. Each must be there once.
    std::vector<std::size_t> indices(const std::vector<Mention>& names);

    /// Two names that differ only in the form of their letters are two nodes only if one block has both.
    void refuse_look_alikes() const;
    /// A name that only one block has, where another has one much like it instead, is a slip and not a new node.
    void refuse_slips() const;

private:
    void refuse_slip(std::size_t index, const std::vector<std::size_t>& list) const;

    Statement::Kind kind_;
    std::unordered_map<std::string, std::size_t> by_name_;
    std::unordered_map<std::string, std::size_t> by_folded_;
    std::vector<std::vector<std::size_t>> lists_;  ///< the nodes of each block
};

}  // namespace pnsim::formats
