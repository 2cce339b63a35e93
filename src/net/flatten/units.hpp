// Converts the values of parameters between the units of time of a net and its modules.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "model/syntax.hpp"
#include "net/flatten/dimension.hpp"

namespace pnsim::net {

/// Converts a quantity with that power of time between two units, as in `value * 60`, if that changes it.
[[nodiscard]] Terms converted(Terms value, const std::string& from, const std::string& to, double power);

/// A value for a parameter. It has the flat net's names, and times such as `3 min` as they were written.
struct GivenValue {
    Expression value;
    std::string time_unit;  ///< of the net or module that gave it
};

/// The flat net keeps each parameter in the unit of the module that declares it.
class ParameterUnits {
public:
    /// Identifies a parameter of one instance.
    struct Parameter {
        std::string name;  ///< in the flat net
        const Net* module = nullptr;
        std::string own_name;
        std::string time_unit;
    };

    /// Returns the value as a number of the parameter's own unit. `declared` is the one that it replaces, if any.
    /// Throws Error if the units differ and it is unclear how the value converts.
    [[nodiscard]] Expression define(const Parameter& parameter, const GivenValue& given,
                                    std::optional<Expression> declared);

    /// Records a new value for a parameter. It does nothing if the parameter is not yet defined.
    void replace(const std::string& name, const Expression& value);

    /// Converts the `value` of a name such as `desk.mean`, by which `module` reads a parameter of an instance inside
    /// it.
    [[nodiscard]] Terms converted_from_inner(Terms value, const Net& module, const std::string& time_unit,
                                             const std::string& name);

    /// The power of time that the module's use of the parameter shows, if it shows one.
    [[nodiscard]] std::optional<double> power_in(const Net& module, const std::string& name);

private:
    /// What is known of a parameter. Its dimension is computed when it is first needed.
    struct Recorded {
        Expression value;
        std::optional<Expression> declared;
        std::optional<Dimension> dimension;
    };

    [[nodiscard]] double power_of(const Parameter& parameter, const GivenValue& given);
    [[nodiscard]] bool is_same_in_every_unit(const Expression& value) const;
    [[nodiscard]] Dimension dimension_of(const Expression& value, int depth);
    [[nodiscard]] std::optional<Dimension> dimension_of_parameter(const std::string& name, int depth);
    [[nodiscard]] const Powers& powers_of(const Net& module, int depth = 0);
    [[nodiscard]] const Net* module_of_instance(const Net& module, const std::string& instance);

    std::unordered_map<std::string, Recorded> parameters_;
    std::map<const Net*, Powers> powers_;
    std::map<const Net*, std::unordered_map<std::string, const Net*>> instances_;
};

}  // namespace pnsim::net
