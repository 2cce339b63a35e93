// Changes a net by the names of settings that files and options use. An unknown name causes an Error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim {

[[nodiscard]] std::vector<std::string> setting_names(bool of_places);
[[nodiscard]] bool is_setting_of_places(std::string_view word);

/// The settings that differ from their defaults, in the form that `set` takes.
[[nodiscard]] std::vector<Setting> settings_of(const Place& place);
[[nodiscard]] std::vector<Setting> settings_of(const Transition& transition);

[[nodiscard]] Setting setting_of(std::string name, const Expression& value);
/// The setting's value as an expression. Throws Error, which calls it `subject`, if it is not one.
[[nodiscard]] Expression expression_of(const Setting& setting, std::string subject = "the expression");

/// Beyond the settings in the manual, these take `id`, `name`, `x` and `y`. Each `assign` adds to the
/// transition's assignments, and `none` removes them all.
void set(Place& place, std::string_view setting, std::string_view value, const SourcePosition& position = {});
void set(Transition& transition, std::string_view setting, std::string_view value, const SourcePosition& position = {});
void set(Place& place, const Setting& setting);
void set(Transition& transition, const Setting& setting);

/// `target` is a parameter, "node.setting", "*.setting" for every node that has it, or "time_unit". In a net with
/// statements, a target that is not known yet is looked up when the net is flattened.
void set(Net& net, std::string_view target, std::string_view value, const SourcePosition& position = {});
/// The setting's name is the target.
void set(Net& net, const Setting& setting);

/// Gives the parameter a unit of its own. Times in its value, and in any that `set` gives it later, are converted to
/// it.
void set_time_unit(Definition& parameter, std::string_view unit, const SourcePosition& position = {});

/// `places` is split at commas and blanks; a name may be in quotes.
[[nodiscard]] Flow flow_of(std::string_view name, std::string_view places, const SourcePosition& position = {});

/// The flow's places, as `flow_of` takes them.
[[nodiscard]] std::string places_text(const Flow& flow);

/// Adds a flow, or replaces the one of that name.
void set_flow(Net& net, std::string_view name, std::string_view places, const SourcePosition& position = {});

/// Adds a measure, or replaces the one of that name.
void set_measure(Net& net, std::string_view name, std::string_view value, const SourcePosition& position = {});

}  // namespace pnsim
