// Resolves the names in expressions, and folds what is constant.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/names.hpp"
#include "net/formula.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::net {

/// A step function of model time. The first time is 0.
struct Schedule {
    std::vector<double> times;
    std::vector<double> values;
    double period = infinity;

    bool operator==(const Schedule&) const = default;
};

/// What an expression may depend on, beyond parameters.
struct Allowed {
    bool state = false;   ///< the marking and schedules
    bool tokens = false;  ///< waited, age and size
    std::string_view argument;
    /// Compiles a call such as mean(...), and returns its index. Measures alone have it.
    std::function<std::uint32_t(Syntax)> statistic;
};

class Scope {
public:
    static constexpr std::size_t longest_formula = 10'000'000;

    /// Evaluates the parameters. Both arguments must outlive the scope.
    Scope(const Net& model, const Names& places);

    /// `tree` is a part of `whole`, which messages point at.
    [[nodiscard]] Formula compile(const Expression& whole, Syntax tree, const Allowed& allowed);
    [[nodiscard]] Formula compile(const Expression& whole, const Allowed& allowed) {
        return compile(whole, whole.syntax(), allowed);
    }
    // NOLINTNEXTLINE(misc-no-recursion): see compile
    [[nodiscard]] double constant(const Expression& whole, Syntax tree) { return compile(whole, tree, {}).constant(); }

    /// Every distinct schedule compiled so far; Op::schedule indexes it.
    [[nodiscard]] const std::vector<Schedule>& schedules() const { return schedules_; }

private:
    void evaluate_parameters();
    void emit_name(std::vector<Instruction>& code, const Expression& whole, const Term& term, const Allowed& allowed);
    std::uint32_t schedule(const Expression& whole, Syntax call);
    [[nodiscard]] double in_time_unit(const Expression& whole, double seconds) const;

    const Net& model_;
    const Names& places_;
    std::unordered_map<std::string_view, std::uint32_t> parameter_indices_;
    std::vector<Formula> parameters_;
    std::vector<Schedule> schedules_;
    std::size_t inlined_ = 0;
};

}  // namespace pnsim::net
