// Spells each formula of a contest file as a question of `reach`, with the names by which the nodes are shown.
#include "pnsim/formats/properties.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "formats/text.hpp"
#include "formats/xml.hpp"
#include "model/copies.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace formats {
namespace {

/// The places or the transitions of a net, by their ids.
class NodesById {
public:
    template <class SomeNode>
    NodesById(const std::vector<SomeNode>& nodes, std::string kind) : kind_(std::move(kind)), names_(nodes) {
        for (const Node& node : nodes) {
            indices_.emplace(node.id, ids_.size());
            ids_.push_back(node.id);
        }
    }

    /// Joins the nodes that the element lists, each written between `before` and `after`.
    std::string joined(const Element& list, const char* before, const char* after, const char* joint) {
        std::string text;
        for (const Element& item : list.children()) {
            if (item.name() != kind_)
                item.throw_error("<" + printable(item.name()) + "> stands where a <" + kind_ + "> should be");
            for (const std::string& name : names_for(item))
                text += (text.empty() ? "" : joint) + (before + in_quotes(name) + after);
        }
        if (text.empty()) list.throw_error("this <" + printable(list.name()) + "> is empty", "Add a <" + kind_ + ">");
        return text;
    }

private:
    /// The names of the node with that id, of the copies of a coloured one, or failing those of the node with that
    /// name.
    std::vector<std::string> names_for(const Element& item) {
        const std::string id = item.text();
        const std::vector<std::string>& shown = names_.shown();
        if (const auto found = indices_.find(id); found != indices_.end()) return {shown[found->second]};
        if (!by_id_) by_id_.emplace(ids_);
        if (!by_name_) by_name_.emplace(shown);
        std::vector<std::uint32_t> copies = by_id_->find(id);
        if (copies.empty() && !names_.find(id)) copies = by_name_->find(id);
        if (copies.empty()) return {shown[names_.at(id, item.position(), "the formula")]};
        // One name for all the copies keeps the formula short.
        const std::string common = shown[copies.front()].substr(0, shown[copies.front()].rfind('['));
        if (!names_.find(common) && by_name_->find(common) == copies) return {common};
        std::vector<std::string> names;
        names.reserve(copies.size());
        for (const std::uint32_t copy : copies) names.push_back(shown[copy]);
        return names;
    }

    std::string kind_;
    Names names_;
    std::vector<std::string> ids_;
    std::unordered_map<std::string, std::uint32_t> indices_;
    std::optional<Copies> by_id_;  ///< these two are made when first needed
    std::optional<Copies> by_name_;
};

bool is_path_operator(const Element& element) {
    const std::string_view name = element.name();
    return name == "next" || name == "finally" || name == "globally" || name == "until";
}

[[noreturn]] void refuse_ltl(const Element& element) {
    element.throw_error("this is a formula of LTL, which pnsim does not check",
                        "Use the files for reachability, CTL or upper bounds, where each <next>, <finally>, <globally> "
                        "and <until> stands right inside an <exists-path> or <all-paths>");
}

std::vector<Element> operands_in(const Element& element, std::size_t least, std::size_t most) {
    std::vector<Element> operands = element.children();
    if (operands.size() < least || operands.size() > most) {
        element.throw_error(
            "this <" + printable(element.name()) + "> has " + std::to_string(operands.size()) + " operands",
            "Give it " + std::to_string(least) + (least < most ? " or more" : ""));
    }
    return operands;
}

Element operand_in(const Element& element) { return operands_in(element, 1, 1).front(); }

Element required_child(const Element& parent, const char* name) {
    const std::optional<Element> child = parent.take(name);
    if (!child) parent.throw_error("this <" + printable(parent.name()) + "> has no <" + name + ">", "Add one");
    return *child;
}

// NOLINTBEGIN(misc-no-recursion): the XML parser limits the depth.
class PropertyReader {
public:
    explicit PropertyReader(const Net& net)
        : places_(net.places, "place"), transitions_(net.transitions, "transition") {}

    Property read(const Element& element, std::size_t number) {
        const std::optional<Element> id = element.child("id");
        const Element top = operand_in(required_child(element, "formula"));
        const bool is_bound = top.name() == "place-bound";
        return Property{id ? id->text() : std::to_string(number), is_bound ? sum(top) : formula(top), is_bound,
                        element.position()};
    }

private:
    std::string sum(const Element& list) { return places_.joined(list, "#", "", " + "); }

    std::string integer(const Element& element) {
        if (element.name() == "tokens-count") return sum(element);
        if (element.name() != "integer-constant") {
            element.throw_error("<" + printable(element.name()) + "> stands where a number should be",
                                "Write <integer-constant> or <tokens-count>");
        }
        // A double holds every whole number up to here.
        constexpr std::int64_t largest = std::int64_t{1} << 53U;
        const std::string text = element.text();
        std::int64_t value = 0;
        const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (fault != std::errc{} || end != text.data() + text.size() || value > largest || value < -largest)
            element.throw_error(quote(text) + " is not a whole number up to 2^53", "Write one such as 3");
        return std::to_string(value);
    }

    std::string quantified(const Element& element) {
        const std::string quantifier = element.name() == "all-paths" ? "A" : "E";
        const Element path = operand_in(element);
        if (!is_path_operator(path)) refuse_ltl(path);
        if (path.name() == "until") {
            std::ignore = operands_in(path, 2, 2);
            const std::string before = formula(operand_in(required_child(path, "before")));
            return quantifier + "(" + before + " U " + formula(operand_in(required_child(path, "reach"))) + ")";
        }
        const char* letter = path.name() == "next" ? "X" : (path.name() == "finally" ? "F" : "G");
        return "(" + quantifier + letter + " " + formula(operand_in(path)) + ")";
    }

    std::string formula(const Element& element) {
        const std::string_view name = element.name();
        if (name == "all-paths" || name == "exists-path") return quantified(element);
        if (is_path_operator(element)) refuse_ltl(element);
        if (name == "negation") return "(not " + formula(operand_in(element)) + ")";
        if (name == "is-fireable") return "(" + transitions_.joined(element, "enabled(", ")", " or ") + ")";
        if (name == "true" || name == "false") return "(" + std::string(name) + ")";
        if (name == "deadlock") return "(not EX true)";
        if (name == "integer-le") {
            const std::vector<Element> sides = operands_in(element, 2, 2);
            const std::string left = integer(sides[0]);
            return "(" + left + " <= " + integer(sides[1]) + ")";
        }
        if (name != "conjunction" && name != "disjunction") {
            element.throw_error("<" + printable(name) + "> is no formula that pnsim knows",
                                suggest(name,
                                        {"all-paths", "exists-path", "negation", "conjunction", "disjunction",
                                         "is-fireable", "integer-le", "deadlock"},
                                        "elements"));
        }
        const char* joint = name == "conjunction" ? " and " : " or ";
        std::string text;
        for (const Element& operand : operands_in(element, 1, SIZE_MAX))
            text += (text.empty() ? "(" : joint) + formula(operand);
        return text + ")";
    }

    NodesById places_;
    NodesById transitions_;
};
// NOLINTEND(misc-no-recursion)

std::vector<Property> properties_in(const std::string& text, const SourcePosition& source, const Net& net) {
    const XmlDocument document(text, source);
    const Element root = document.root();
    constexpr const char* hint = "Give a formula file of the Model Checking Contest, such as CTLCardinality.xml";
    if (root.name() != "property-set") root.throw_error("the file holds no <property-set>", hint);
    PropertyReader reader(net);
    std::vector<Property> properties;
    for (const Element& element : root.children()) {
        if (element.name() != "property")
            element.throw_error("<" + printable(element.name()) + "> stands where a <property> should be", hint);
        properties.push_back(reader.read(element, properties.size() + 1));
    }
    if (properties.empty()) root.throw_error("the file has no <property>", hint);
    return properties;
}

}  // namespace
}  // namespace formats

std::vector<Property> load_properties(const std::filesystem::path& file, const Net& net, const LoadOptions& options) {
    return formats::properties_in(formats::load_text(file, options), SourcePosition::in(file.string()), net);
}

std::vector<Property> read_properties(std::string_view bytes, const Net& net, const std::string& name) {
    const SourcePosition source = SourcePosition::in(name);
    return formats::properties_in(formats::decode(bytes, "", source), source, net);
}

}  // namespace pnsim
