// The questions that are asked, and what is left to find out in order to answer them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "statespace/properties/facts.hpp"

namespace pnsim::statespace::properties {

/// Whether a formula holds in the initial marking or, if there is a `sum`, the greatest value of `factor` times that.
struct Query {
    Literal formula = always;
    std::optional<SumId> sum;
    Tokens factor = 1;

    /// 0 or 1 for a formula, and a number or omega for a bound.
    std::optional<Tokens> answer;
};

struct Agenda {
    /// Conditions on one marking. A query waits to know whether each can be reached.
    std::vector<Literal> goals;
    /// Other temporal formulas, whose values in the initial marking a query waits for.
    std::vector<Literal> formulas;
    /// Conditions that would make those shorter if they could never hold.
    std::vector<Literal> hints;

    [[nodiscard]] bool is_empty() const { return goals.empty() && formulas.empty(); }
};

/// Simplifies the queries by the facts, gives them the answers that follow, and returns what the others wait for.
[[nodiscard]] Agenda update(std::span<Query> queries, Facts& facts);

}  // namespace pnsim::statespace::properties
