// The sorts, constants, variables and operators that a symmetric net declares.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/coloured/colour_term.hpp"
#include "formats/xml.hpp"

namespace pnsim::formats::coloured {

/// Throws the Error for an element that only other high-level nets have.
[[noreturn]] void refuse_high_level(const Element& element);
/// The one element in the <structure> of a label. Throws Error if the label has only text.
[[nodiscard]] Element structure_of(const Element& label);
/// Throws Error unless the attribute is a whole number below 2^62 in size.
[[nodiscard]] std::int64_t whole_attribute(const Element& element, const char* name);

/// The declarations may stand anywhere in the net and in any order. Sorts point into this object.
class Declarations {
public:
    /// A constant of an enumeration, or an element of a partition.
    struct Constant {
        const BasicSort* sort = nullptr;
        Colour colour = 0;
    };

    /// Reads every <declaration> in the net, and marks it as read.
    explicit Declarations(const Element& net);
    Declarations(const Declarations&) = delete;
    Declarations(Declarations&&) = delete;
    Declarations& operator=(const Declarations&) = delete;
    Declarations& operator=(Declarations&&) = delete;
    ~Declarations() = default;

    /// The sort that an element such as <usersort> or <dot> stands for.
    [[nodiscard]] Sort sort_of(const Element& element, const std::string& name = {});
    /// The sort that an attribute of the element names.
    [[nodiscard]] Sort sort_named_by(const Element& element, const char* attribute);
    [[nodiscard]] Sort dot() const { return {{&basics_[0]}}; }
    [[nodiscard]] Sort truth() const { return {{&basics_[1]}}; }
    /// Throws Error if the product has 2^62 colours or more.
    [[nodiscard]] static Sort product(const std::vector<Sort>& sorts, const Element& where);

    [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
    [[nodiscard]] std::size_t variable_named_by(const Element& element) const;
    [[nodiscard]] std::optional<Constant> constant(std::string_view id) const;
    /// The <namedoperator> with that id.
    [[nodiscard]] std::optional<Element> named_operator(std::string_view id) const;

private:
    [[nodiscard]] Sort declared_sort(const Element& declaration);
    [[nodiscard]] Sort enumeration(const Element& element, const std::string& name, std::string_view item);
    [[nodiscard]] Sort range(const Element& element);
    [[nodiscard]] Sort partition(const Element& element, const std::string& name);
    [[noreturn]] void refuse_reference(const Element& element, std::string_view id, std::string_view kind) const;

    std::deque<BasicSort> basics_;
    std::map<std::string, Element, std::less<>> declared_;
    std::map<std::string, std::optional<Sort>, std::less<>> sorts_;  ///< one that is being read has no value yet
    std::map<std::string, Constant, std::less<>> constants_;
    std::map<std::string, std::size_t, std::less<>> variable_indices_;
    std::vector<Variable> variables_;
    int depth_ = 0;
};

}  // namespace pnsim::formats::coloured
