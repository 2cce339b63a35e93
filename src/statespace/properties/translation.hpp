// Brings the compiled conditions and formulas of `reach` into a FormulaTable.
#pragma once

#include <optional>

#include "statespace/logic/ctl_formula.hpp"
#include "statespace/properties/formula_table.hpp"

namespace pnsim::statespace::properties {

/// `deadlock` is what that atom stands for, if it has a known meaning. The result is empty if a formula needs it in
/// vain.
[[nodiscard]] std::optional<Literal> translate(const net::Formula& condition, FormulaTable& table,
                                               std::optional<Literal> deadlock);
[[nodiscard]] std::optional<Literal> translate(const CtlFormula& formula, FormulaTable& table,
                                               std::optional<Literal> deadlock);
/// The terms of a formula that only adds the tokens of places. It is empty for any other formula.
[[nodiscard]] LinearSum places_added_by(const net::Formula& formula);

}  // namespace pnsim::statespace::properties
