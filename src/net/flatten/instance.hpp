// The naming context in which the statements of one module instance are flattened.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "model/names.hpp"
#include "model/syntax.hpp"
#include "net/expression/scope.hpp"
#include "net/flatten/units.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::net {

/// What all instances in one flattening share.
struct Expansion {
    Scope scope;  ///< the flat net's parameters so far, for subscripts and the ends of loops
    std::string time_unit;
    ParameterUnits units;
    std::set<std::string, std::less<>> customer_words;  ///< the classes and attributes so far, which get no prefix
    TableNames tables;
    double spent = 0;
    /// A cache of parsed names. Its key includes the line, column and file, so that errors point at the right place.
    std::map<std::tuple<int, int, const std::string*, std::string>, Subscripted, std::less<>> mentions;

    /// `spend` adds to the size of the flat net, and `foresee` only checks. Both throw Error beyond the limit.
    void spend(double amount, const SourcePosition& position);
    void foresee(double amount, const SourcePosition& position) const;
};

/// One use of a module, or the top-level model. It translates local names and expressions into those of the flat net.
class Instance {
public:
    /// The outer place that a place of the module is bound to.
    struct Port {
        std::string place;
        SourcePosition position;
        bool used = false;
    };

    /// `prefix` is empty or ends in a dot. `places` are the names of the places that the module holds as nodes.
    Instance(Expansion& expansion, std::string prefix, std::string time_unit, const Net& module, const Names& places);

    std::unordered_map<std::string, Port> ports;  ///< by the module's name for the place

    [[nodiscard]] const std::string& prefix() const { return prefix_; }
    [[nodiscard]] const std::string& time_unit() const { return time_unit_; }

    /// The name with its subscripts evaluated, but without the prefix of the instance.
    [[nodiscard]] std::string local(const Mention& mention);
    [[nodiscard]] std::string place(const std::string& local);

    /// Translates an expression. Times such as `3 min` become numbers in the module's unit.
    [[nodiscard]] Expression expression(const Expression& value);
    /// Translates the value for a parameter. Times keep their units, since the parameter may be in another unit.
    [[nodiscard]] GivenValue given(const Expression& value);
    /// Translates a delay, and converts it from the module's unit of time to the net's.
    [[nodiscard]] Expression delay(const Expression& delay);

    /// Calls `body` for each value of the loops' variables.
    void repeat(std::span<const Loop> loops, const std::function<void()>& body);

private:
    /// Whether a quantity converts as a time does, or as a rate.
    enum class Sense : bool { direct, inverse };

    [[nodiscard]] const Subscripted& split(const Mention& mention);
    [[nodiscard]] std::string local_parameter(const Mention& mention);
    [[nodiscard]] Terms translated(const Expression& whole, Syntax tree);
    [[nodiscard]] std::optional<Terms> replacement(const Expression& whole, Syntax tree);
    [[nodiscard]] Terms repeated(const Expression& whole, Syntax loop, const std::function<Terms(Syntax)>& translate);
    [[nodiscard]] Terms transitions(const Expression& whole, Syntax tree);
    [[nodiscard]] Terms variable(const Expression& whole, const Term& term);
    [[nodiscard]] std::optional<Terms> call(const Expression& whole, Syntax tree);
    [[nodiscard]] Terms about_customers(const Expression& whole, Syntax call);
    [[nodiscard]] Terms schedule(const Expression& whole, Syntax call);
    [[nodiscard]] Terms scaled(const Expression& whole, Syntax tree, Sense sense = Sense::direct);
    [[nodiscard]] Terms in_nets_unit(Terms value, Sense sense) const;
    [[nodiscard]] std::optional<double> counter(const std::string& name) const;
    [[nodiscard]] std::optional<double> sum_of_counters(Syntax tree) const;
    [[nodiscard]] std::int64_t whole_number(const Expression& whole, Syntax tree);
    void count_through(const std::string& variable, const Expression& whole, std::int64_t first, std::int64_t last,
                       const std::function<void()>& body);

    Expansion& expansion_;
    std::string prefix_;
    std::string time_unit_;
    double ratio_ = 1;  ///< the net's units in one of the module's
    const Net& module_;
    const Names& places_;
    std::vector<std::pair<std::string, std::int64_t>> counters_;
    bool keeps_durations_ = false;
    bool in_density_ = false;
};

}  // namespace pnsim::net
