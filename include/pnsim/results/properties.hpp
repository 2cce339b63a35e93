// The answers to a list of properties.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/results/reachability.hpp"

namespace pnsim {

struct PropertyAnswers {
    struct Answer {
        std::string id;
        bool is_bound = false;
        /// 1 if the formula holds and 0 if not; for a bound, the number or omega. Nothing if it is not known.
        std::optional<std::int64_t> value;
    };

    std::string name;
    std::vector<Answer> answers;   ///< in the order of the properties
    Cutoff cutoff = Cutoff::none;  ///< the limit that left some of them open
    Notes notes;

    [[nodiscard]] bool is_complete() const {
        return std::ranges::all_of(answers, [](const Answer& answer) { return answer.value.has_value(); });
    }
};

}  // namespace pnsim
