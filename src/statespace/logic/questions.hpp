// The questions that the options of `reach` ask, compiled against the net.
#pragma once

#include <optional>
#include <vector>

#include "pnsim/analysis/reach.hpp"
#include "statespace/logic/ctl_formula.hpp"
#include "statespace/logic/state_space.hpp"

namespace pnsim::statespace {

/// All that a search is asked, beyond the verdicts that it always gives.
struct Questions {
    std::optional<net::Formula> find;
    std::optional<net::Formula> assertion;
    std::optional<FinalMarkings> finals;
    std::vector<CtlFormula> formulas;

    /// Null if the net has none.
    [[nodiscard]] const FinalMarkings* final_markings() const { return finals ? &*finals : nullptr; }
};

/// For a net that is unfolded by class, puts places for each number(...) in a formula that the scope has compiled.
using CountByClass = std::function<void(net::Formula&, net::Scope&)>;

/// `net` is compiled from the flat `model`. Throws Error for a question that has no meaning.
[[nodiscard]] Questions compile_questions(const Net& model, const CoreNet& net, const ReachOptions& options,
                                          const CountByClass& count_by_class = {});

/// Compiles formulas one at a time, for a caller that may stop in between. The nets must outlive the result.
[[nodiscard]] std::function<CtlFormula(const Expression&)> formula_compiler(const Net& model, const CoreNet& net);

}  // namespace pnsim::statespace
