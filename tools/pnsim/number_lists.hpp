// Detects decimal commas. Commas separate the items of a list, but many people also write 1,5 for one and a half.
#pragma once

#include <string>
#include <string_view>

#include "pnsim/model/net.hpp"

namespace pnsim::cli {

/// Whether a list of two items could as well be one value with a decimal comma or a comma between thousands.
[[nodiscard]] bool could_be_one_value(std::string_view list);

/// Throws Error for a list that may have been meant with decimal commas.
[[noreturn]] void refuse_ambiguous_list(const std::string& option, std::string_view list);

/// Throws Error if the values of --vary make more sense with decimal commas than as the list that they are. Lists of
/// whole numbers such as 1,2 are common there, so only those that are odd as lists are refused.
void check_varied_values(const std::string& name, std::string_view values, const Net& net);

}  // namespace pnsim::cli
