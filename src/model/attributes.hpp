// The declarations and settings that make customers differ, as text and as parts of a model.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// Each throws Error if the name is not one word, or if the net has a class or an attribute of that name.
void add_class(Net& net, std::string_view name, const SourcePosition& position);
void add_attribute(Net& net, std::string_view name, std::string_view initial, const SourcePosition& position);

/// Whether the name is `class` or another attribute of the net.
[[nodiscard]] bool is_attribute(const Net& net, std::string_view name);

/// The settings `assign` and `order by`. Their `parsed` is the expression with which their value ends.
[[nodiscard]] Setting setting_of(const Assignment& assignment);
[[nodiscard]] Setting order_by_setting(const Expression& key);

/// Parses `a = 1; b = 2`, where commas may stand for the semicolons. `node` is the transition as messages call it.
[[nodiscard]] std::vector<Assignment> assignments_in(const Setting& setting, const std::string& node);
/// The key in the value `by KEY` of the setting `order`. Any other value has none.
[[nodiscard]] std::optional<Expression> order_key_in(const Setting& setting, const std::string& node);

/// Makes one setting of all the assignments, for a form of file in which a setting can stand only once.
[[nodiscard]] std::vector<Setting> with_assignments_joined(std::vector<Setting> settings);

/// Whether it matters which input of a transition was written first, and for some that is not the first of its places.
[[nodiscard]] bool needs_order_of_arcs(const Net& net);

}  // namespace pnsim
