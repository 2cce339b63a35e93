// Reads the declarations of a symmetric net.
#include "formats/coloured/declarations.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "support/words.hpp"

namespace pnsim::formats::coloured {
namespace {

constexpr std::int64_t most_colours = std::int64_t{1} << 62U;
constexpr int deepest_sort = 100;

std::string declared_name(const Element& element) {
    const std::string_view name = trimmed(element.attribute("name").value_or(""));
    return std::string(name.empty() ? element.required("id") : name);
}

/// The names of the constants, or their ids where the names would give two copies of a node the same subscripts.
std::vector<std::string> labels_of(const std::vector<Element>& constants) {
    std::vector<std::string> labels;
    for (const char* attribute : {"name", "id"}) {
        labels.clear();
        for (const Element& constant : constants)
            labels.emplace_back(trimmed(constant.attribute(attribute).value_or("")));
        const auto is_unfit = [](const std::string& label) {
            return label.empty() || label.find_first_of("[],") != std::string::npos;
        };
        if (std::set(labels.begin(), labels.end()).size() == labels.size() && std::ranges::none_of(labels, is_unfit))
            return labels;
    }
    for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = std::to_string(i + 1);
    return labels;
}

}  // namespace

void refuse_high_level(const Element& element) {
    element.throw_error("<" + printable(element.name()) +
                            "> is no part of a symmetric net, which is the only high-level (coloured) net that pnsim "
                            "reads",
                        "Unfold it to a place/transition net in its own tool, and open that");
}

Element structure_of(const Element& label) {
    const std::optional<Element> structure = label.child("structure");
    const std::vector<Element> parts = structure ? structure->children() : std::vector<Element>{};
    if (parts.size() != 1) {
        label.throw_error(
            "this <" + printable(label.name()) +
                "> of a coloured net has no <structure> with one element, and pnsim does not read its text",
            "Export it as a symmetric net of ISO/IEC 15909-2, or unfold it in its own tool");
    }
    return parts.front();
}

std::int64_t whole_attribute(const Element& element, const char* name) {
    const std::string_view text = trimmed(element.required(name));
    std::int64_t value = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (fault != std::errc{} || end != text.data() + text.size() || value <= -most_colours / 2 ||
        value >= most_colours / 2) {
        element.throw_error(
            "the " + std::string(name) + " of this <" + printable(element.name()) + "> is " + quote(text),
            "Write a whole number of at most 18 digits");
    }
    return value;
}

Declarations::Declarations(const Element& net)
    : basics_{BasicSort{.name = "dot", .labels = {"dot"}},
              BasicSort{.name = "bool", .size = 2, .labels = {"false", "true"}}} {
    std::vector<Element> all;
    net.for_each([&](const Element& label) {
        if (label.name() != "declaration") return;
        label.mark_read();
        // A declaration that is only text declares nothing that a structure could refer to.
        if (!label.child("structure")) return;
        const Element list = structure_of(label);
        if (list.name() != "declarations") refuse_high_level(list);
        std::ranges::copy(list.children(), std::back_inserter(all));
    });
    for (const Element& element : all) {
        const std::string_view kind = element.name();
        if (kind != "namedsort" && kind != "partition" && kind != "variabledecl" && kind != "namedoperator")
            refuse_high_level(element);
        if (!declared_.emplace(element.required("id"), element).second)
            element.throw_error("the id " + quote(element.required("id")) + " is declared twice", "Rename one");
    }
    for (const Element& element : all) {
        if (element.name() == "namedsort" || element.name() == "partition") std::ignore = sort_named_by(element, "id");
        if (element.name() != "variabledecl") continue;
        variable_indices_.emplace(element.required("id"), variables_.size());
        variables_.push_back(Variable{declared_name(element), declared_sort(element)});
    }
}

void Declarations::refuse_reference(const Element& element, std::string_view id, std::string_view kind) const {
    std::vector<std::string> ids;
    for (const auto& [known, declaration] : declared_) {
        if ((declaration.name() == "variabledecl") == (kind == "variable")) ids.push_back(known);
    }
    element.throw_error("the coloured net declares no " + std::string(kind) + " with the id " + quote(id),
                        ids.empty() ? "Declare it" : suggest(id, ids, "ids"));
}

std::size_t Declarations::variable_named_by(const Element& element) const {
    const std::string_view id = element.required("refvariable");
    const auto found = variable_indices_.find(id);
    if (found == variable_indices_.end()) refuse_reference(element, id, "variable");
    return found->second;
}

std::optional<Declarations::Constant> Declarations::constant(std::string_view id) const {
    const auto found = constants_.find(id);
    return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Element> Declarations::named_operator(std::string_view id) const {
    const auto found = declared_.find(id);
    if (found == declared_.end() || found->second.name() != "namedoperator") return std::nullopt;
    return found->second;
}

Sort Declarations::product(const std::vector<Sort>& sorts, const Element& where) {
    constexpr std::size_t most_components = 1000;
    Sort whole;
    __int128_t size = 1;
    for (const Sort& sort : sorts) {
        whole.components.insert(whole.components.end(), sort.components.begin(), sort.components.end());
        size *= sort.size();
        if (size >= most_colours || whole.components.size() > most_components)
            where.throw_error("this product has 2^62 colours or more, or over 1000 components", hint_to_shrink);
    }
    if (whole.components.empty()) where.throw_error("this product of colours is empty", "Give it a component");
    return whole;
}

Sort Declarations::enumeration(const Element& element, const std::string& name, std::string_view item) {
    std::vector<Element> constants = element.children();
    std::erase_if(constants, [&](const Element& child) { return child.name() != item; });
    if (constants.empty())
        element.throw_error("the sort " + quote(name) + " has no colours", "Add a <" + std::string(item) + ">");
    const BasicSort& sort =
        basics_.emplace_back(BasicSort{.name = name, .size = std::ssize(constants), .labels = labels_of(constants)});
    Colour colour = 0;
    for (const Element& one : constants) {
        if (!constants_.emplace(one.required("id"), Constant{&sort, colour++}).second)
            one.throw_error("the id " + quote(one.required("id")) + " is declared twice", "Rename one");
    }
    return {{&sort}};
}

/// Ranges with the same ends are one sort, because a constant names its range only by those.
Sort Declarations::range(const Element& element) {
    const std::int64_t start = whole_attribute(element, "start");
    const std::int64_t end = whole_attribute(element, "end");
    if (end < start) element.throw_error("this range of colours ends before it starts", "Swap its ends");
    const std::string name = std::to_string(start) + ".." + std::to_string(end);
    const auto known =
        std::ranges::find_if(basics_, [&](const BasicSort& sort) { return sort.is_range() && sort.name == name; });
    if (known != basics_.end()) return {{&*known}};
    return {{&basics_.emplace_back(BasicSort{.name = name, .size = end - start + 1, .start = start})}};
}

// NOLINTBEGIN(misc-no-recursion): sorts nest at most `deepest_sort` deep.
Sort Declarations::partition(const Element& element, const std::string& name) {
    const Sort whole = declared_sort(element);
    if (whole.components.size() != 1 || whole.size() > Evaluator::largest_multiset)
        element.throw_error("a partition divides a product, or over a million colours", "Divide an enumeration");
    const BasicSort* divided = whole.components.front();
    Sort elements = enumeration(element, name, "partitionelement");
    BasicSort& sort = basics_.back();
    sort.divided = divided;
    sort.element_of.assign(static_cast<std::size_t>(divided->size), -1);
    for (const Element& part : element.children()) {
        if (part.name() != "partitionelement") continue;
        for (const Element& member : part.children()) {
            std::optional<Constant> found = constant(member.attribute("declaration").value_or(""));
            if (member.name() == "finiteintrangeconstant" && divided->is_range())
                found = Constant{divided, whole_attribute(member, "value") - divided->start};
            if (!found || found->sort != divided || found->colour < 0 || found->colour >= divided->size)
                member.throw_error("this is no colour of " + quote(divided->name), "List constants of that sort");
            Colour& owner = sort.element_of[static_cast<std::size_t>(found->colour)];
            if (owner >= 0) member.throw_error("this colour is in the partition twice", "Remove one");
            owner = constant(part.required("id"))->colour;
        }
    }
    return elements;
}

Sort Declarations::declared_sort(const Element& declaration) {
    const std::vector<Element> children = declaration.children();
    const auto sort = std::ranges::find_if(children, [](const Element& e) { return e.name() != "partitionelement"; });
    if (sort == children.end())
        declaration.throw_error("this <" + printable(declaration.name()) + "> has no sort of colours", "Give it one");
    return sort_of(*sort, declared_name(declaration));
}

Sort Declarations::sort_named_by(const Element& element, const char* attribute) {
    const std::string id(element.required(attribute));
    const auto declared = declared_.find(id);
    const bool is_partition = declared != declared_.end() && declared->second.name() == "partition";
    if (declared == declared_.end() || (!is_partition && declared->second.name() != "namedsort"))
        refuse_reference(element, id, "sort");
    const auto [entry, is_new] = sorts_.try_emplace(id);
    if (is_new) {
        const Element& declaration = declared->second;
        entry->second = is_partition ? partition(declaration, declared_name(declaration)) : declared_sort(declaration);
    }
    if (!entry->second)
        element.throw_error("the sort " + quote(id) + " is defined in terms of itself", "Give it colours of its own");
    return *entry->second;
}

Sort Declarations::sort_of(const Element& element, const std::string& name) {
    const std::string_view kind = element.name();
    if (kind == "dot") return dot();
    if (kind == "bool") return truth();
    if (kind == "finiteintrange") return range(element);
    if (kind == "finiteenumeration" || kind == "cyclicenumeration") return enumeration(element, name, "feconstant");
    if (kind != "usersort" && kind != "productsort") refuse_high_level(element);
    if (++depth_ > deepest_sort) element.throw_error("the sorts of colours are nested over 100 deep", "Nest fewer");
    std::vector<Sort> parts;
    if (kind == "usersort") parts.push_back(sort_named_by(element, "declaration"));
    for (const Element& part : element.children()) parts.push_back(sort_of(part, name));
    --depth_;
    return product(parts, element);
}
// NOLINTEND(misc-no-recursion)

}  // namespace pnsim::formats::coloured
