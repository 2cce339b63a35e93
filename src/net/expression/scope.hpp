// Resolves the names in expressions, and folds what is constant.
#pragma once

#include <compare>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/copies.hpp"
#include "model/names.hpp"
#include "net/expression/formula.hpp"
#include "pnsim/model/net.hpp"
#include "pnsim/support/symbols.hpp"

namespace pnsim::net {

/// A step function of model time. The first time is 0.
struct Schedule {
    std::vector<double> times;
    std::vector<double> values;
    double period = infinity;

    auto operator<=>(const Schedule&) const = default;
};

/// `unknown("why")`: a value that the file left open.
struct Unknown {
    std::string why;
    std::string parameter;  ///< the parameter that has this value, if there is one
    SourcePosition position;

    /// Throws an Error that asks the user to set the parameter or, if there is none, `setting`.
    [[noreturn]] void throw_error(const std::string& setting) const;
};

/// The customers in some places for whom a condition holds. The simulator keeps their number up to date.
struct CustomerCount {
    Formula condition{1};
    std::vector<PlaceId> places;
    bool of_tokens = false;  ///< a batch counts once, if its first member meets the condition
    /// For number(...): the call's place or flow, which gives `places` once the flows are known.
    std::string subject;
    std::optional<Expression> source;
};

/// What an expression may depend on, beyond parameters.
struct Allowed {
    bool state = false;       ///< the marking and schedules
    bool tokens = false;      ///< waited, age, size, now and attributes
    bool attributes = false;  ///< only size and attributes, which do not change as time passes
    bool unknown = false;
    std::string_view argument;
    /// Compiles a call such as mean(...), and returns the index of its statistic. It is set only for measures.
    std::function<std::uint32_t(Syntax)> statistic;
    const Symbols* measures = nullptr;  ///< in a measure, the names of all; one compiles to Op::argument with its index
    /// Gives the code of a call of enabled(...). It is set only for questions about the markings.
    std::function<std::vector<Instruction>(Syntax)> enabled;
    /// Compiles the call of a distribution, and returns the index of its draw. Only compile_random sets it.
    std::function<std::uint32_t(const Expression&, Syntax)> draw;
};

/// Compiles expressions against the parameters and places of a net, and collects the schedules and unknowns in them.
class Scope {
public:
    static constexpr std::size_t longest_formula = 10'000'000;

    /// Defines and evaluates all the parameters of a flat net. `places` must outlive the scope.
    Scope(const Net& model, const Names& places);
    /// Makes a scope for a net that is still being flattened, in which any name is accepted as a place.
    Scope() = default;

    /// Adds a parameter, which is evaluated when it is first needed.
    void define(const Definition& parameter);
    /// Adds a class, whose name stands for its number.
    void define_class(const Mention& name);
    [[nodiscard]] bool is_class(const std::string& name) const { return class_numbers_.contains(name); }

    /// `tree` is a part of `whole`, which messages point at.
    [[nodiscard]] Formula compile(const Expression& whole, Syntax tree, const Allowed& allowed);
    // NOLINTNEXTLINE(misc-no-recursion): see scope.cpp
    [[nodiscard]] Formula compile(const Expression& whole, const Allowed& allowed) {
        return compile(whole, whole.syntax(), allowed);
    }
    // NOLINTNEXTLINE(misc-no-recursion): see compile
    [[nodiscard]] double constant(const Expression& whole, Syntax tree) { return compile(whole, tree, {}).constant(); }

    /// Visits the items of a list, or of a table or a row that the tree names. Returns false if it is none of these.
    bool for_each_item(const Expression& whole, Syntax tree, const Allowed& allowed,
                       const std::function<void(Syntax)>& visit);

    /// Every distinct schedule compiled so far; Op::schedule indexes it.
    [[nodiscard]] const std::vector<Schedule>& schedules() const { return schedules_; }
    /// Op::number indexes these.
    [[nodiscard]] std::vector<CustomerCount>& customer_counts() { return customer_counts_; }
    [[nodiscard]] bool has_name(const std::string& name) const {
        return parameter_indices_.contains(name) || attribute_indices_.contains(name) || is_class(name);
    }
    [[nodiscard]] const std::vector<Unknown>& unknowns() const { return unknowns_; }

private:
    /// A parameter and the progress of its evaluation. Meeting one that is still open reveals a cycle.
    struct Parameter {
        enum class Stage : std::uint8_t { untouched, open, done };

        Definition definition;
        Stage stage = Stage::untouched;
        Formula value;
        std::shared_ptr<const LookupTable> table;  ///< in place of `value`
        /// If some entries of the table are not constant, it holds indices into these in place of its values.
        std::vector<Formula> entries;
    };

    /// A table after some subscripts, or all of them.
    struct Selection {
        const Parameter* parameter = nullptr;
        std::uint32_t level = 0;
        std::vector<Instruction> code;  ///< gives the offset of a row, or the value of a cell

        [[nodiscard]] bool is_row() const { return level < parameter->table->rows.size(); }
    };

    // scope_tables.cpp
    class TableLayout;
    /// The parameter of that name or, failing that, the one whose name it begins with before some subscript.
    [[nodiscard]] std::optional<std::uint32_t> find_parameter(const std::string& name) const;
    void compute(Parameter& parameter);
    void refuse_entries_declared_twice() const;
    [[nodiscard]] std::optional<Selection> selection(const Expression& whole, Syntax tree, const Allowed& allowed);
    [[nodiscard]] bool emit_entry(std::vector<Instruction>& code, const Expression& whole, Syntax name,
                                  const Allowed& allowed);
    void emit_length(std::vector<Instruction>& code, const Expression& whole, Syntax call, const Allowed& allowed);
    void count_inlined(const Expression& whole, std::size_t terms);

    void evaluate(std::uint32_t first);
    [[nodiscard]] PlaceId place(const Expression& whole, const Term& name) const;
    void emit_tokens(std::vector<Instruction>& code, const Expression& whole, const Term& name, const Allowed& allowed);
    std::uint32_t unknown(const Expression& whole, Syntax call);
    void emit_name(std::vector<Instruction>& code, const Expression& whole, const Term& term, const Allowed& allowed);
    std::uint32_t customer_count(const Expression& whole, Syntax call);
    void define_attributes(const Net& model);
    std::uint32_t schedule(const Expression& whole, Syntax call);
    [[nodiscard]] double in_time_unit(const Expression& whole, double seconds) const;

    std::string time_unit_;
    const Names* places_ = nullptr;
    bool is_unfolded_ = false;
    std::optional<Copies> place_copies_;  ///< made when first needed
    std::unordered_map<std::string, std::uint32_t> parameter_indices_;
    std::vector<Parameter> parameters_;
    std::unordered_map<std::string, double> class_numbers_;
    std::unordered_map<std::string, std::uint32_t> attribute_indices_;
    std::vector<CustomerCount> customer_counts_;
    std::vector<Unknown> unknowns_;
    std::vector<Schedule> schedules_;
    std::map<Schedule, std::uint32_t> schedule_indices_;
    std::size_t inlined_ = 0;
};

}  // namespace pnsim::net
