// GreatSPN's .PNPRO. The file leaves out whatever is its default, and an exponential transition has infinite servers
// by default.
#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_set>

#include "formats/greatspn_expression.hpp"
#include "formats/readers.hpp"
#include "model/builder.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// The editor measures in grid squares.
Point in_points(Point squares) {
    constexpr double points_per_square = 20;
    const auto rounded = [](double length) { return std::round(length * points_per_square * 100) / 100; };
    return {rounded(squares.x), rounded(squares.y)};
}

class ProjectReader {
public:
    explicit ProjectReader(const Element& page) : builder_(net_) {
        net_.name = page.attribute("name").value_or("");
        net_.position = page.position();
        net_.dialect = "GreatSPN project";
        const std::vector<Element> nodes = page.child("nodes")->children();
        for (const Element& node : nodes) {
            if (declares_integer(node)) translator_.integer_names.emplace(node.required("name"));
        }
        for (const Element& node : nodes) read_node(node);
        if (const auto edges = page.child("edges")) {
            for (const Element& edge : edges->children()) read_arc(edge);
        }
        for (const Statement& transition : transitions_) builder_.add(transition);
        builder_.finish();
        std::size_t arc = 0;
        for (auto& bends_of_arcs : bends_) {
            for (std::vector<Point>& bends : bends_of_arcs) net_.arcs.at(arc++).bends = std::move(bends);
        }
        net_.notes.insert(net_.notes.end(), translator_.notes.begin(), translator_.notes.end());
    }

    Net take() { return std::move(net_); }

private:
    using Expected = GreatSpnTranslator::Expected;

    static bool declares_integer(const Element& node) {
        return node.attribute(node.name() == "constant" ? "consttype" : "type") == "INTEGER";
    }

    /// GreatSPN's default stands in for an attribute that is absent or empty.
    std::string translated(const Element& element, const char* attribute, Expected expected, std::string_view absent) {
        const std::string_view text = trimmed(element.attribute(attribute).value_or(""));
        return translator_.translate(text.empty() ? absent : text, expected, element.position());
    }

    static Statement statement_of(Statement::Kind kind, const Element& node) {
        Statement statement{.kind = kind, .name = {std::string(node.required("name")), true, node.position()}};
        if (const auto point = node.point(); point && kind != Statement::Kind::parameter) {
            // The file gives the top left corner of a node, which is two squares high.
            const double transition_width = node.attribute("type") == "IMM" ? 0.3 : 0.9;
            const double width = kind == Statement::Kind::place ? 2 : transition_width;
            const Point centre = in_points({point->x + width / 2, point->y + 1});
            statement.settings = {{"x", number_text(centre.x)}, {"y", number_text(centre.y)}};
        }
        return statement;
    }

    void read_node(const Element& node) {
        const std::string_view kind = node.name();
        if (kind.starts_with("color") || !node.attribute("domain").value_or("").empty()) {
            node.throw_error("this is a coloured net, and pnsim's tokens have no colour",
                             "Unfold it in GreatSPN, and open the result");
        }
        if (kind == "place") {
            if (node.attribute("type").value_or("DISCRETE") != "DISCRETE")
                node.throw_error("a fluid place is not read", "Make it discrete");
            Statement place = statement_of(Statement::Kind::place, node);
            if (const auto marking = node.attribute("marking"); marking && !trimmed(*marking).empty()) {
                place.settings.push_back(
                    {"tokens", translated(node, "marking", Expected::integer, "0"), node.position()});
            }
            if (!places_.insert(place.name.name).second)
                node.throw_error("two places are named " + quote(place.name.name), "Rename one");
            builder_.add(place);
        } else if (kind == "transition") {
            read_transition(node);
        } else if (kind == "constant" || kind == "template") {
            const char* const attribute = kind == "constant" ? "value" : "last-binding";
            const std::string_view value = trimmed(node.attribute(attribute).value_or(""));
            const Expected expected = declares_integer(node) ? Expected::integer : Expected::real;
            Statement parameter = statement_of(Statement::Kind::parameter, node);
            parameter.name.name = identifier_from(parameter.name.name);
            parameter.settings = {
                {"",
                 value.empty() ? "unknown(\"it is a template parameter\")" : translated(node, attribute, expected, ""),
                 node.position()}};
            builder_.add(parameter);
            if (kind == "template" && !value.empty()) {
                net_.notes.push_back("The template parameter " + quote(parameter.name.name) + " has its last value, " +
                                     printable(value) + ".");
            }
        } else if (kind != "text-box") {
            node.throw_error("<" + printable(kind) + "> is not understood", "Remove it in GreatSPN");
        }
    }

    void read_transition(const Element& node) {
        Statement transition = statement_of(Statement::Kind::transition, node);
        const auto set = [&](const char* setting, const std::string& value) {
            transition.settings.push_back({setting, value, node.position()});
        };
        const std::string_view type = node.required("type");
        if (type == "EXP") {
            set("delay", "exponential(rate=" + translated(node, "delay", Expected::real, "1") + ")");
            const bool is_single = node.attribute("nservers") == "Single";
            set("servers", is_single ? "1" : translated(node, "nservers", Expected::integer, "Infinite"));
        } else if (type == "GEN") {
            set("delay", translated(node, "delay", Expected::density, "I[1.0]"));
            set("servers", "1");
        } else if (type != "IMM") {
            node.throw_error("a transition of the type " + quote(type) + " is not read",
                             "Make it exponential, general or immediate");
        }
        if (type != "IMM") set("clock", "enabling");
        if (type != "EXP" && node.attribute("weight")) set("weight", translated(node, "weight", Expected::real, "1"));
        if (type != "EXP" && node.attribute("priority"))
            set("priority", translated(node, "priority", Expected::integer, "1"));
        if (const std::string guard = translated(node, "guard", Expected::real, "True"); guard != "true")
            set("guard", guard);
        indices_[transition.name.name] = transitions_.size();
        transitions_.push_back(std::move(transition));
        bends_.emplace_back();
    }

    void read_arc(const Element& edge) {
        const std::string_view kind = edge.attribute("kind").value_or(edge.attribute("type").value_or(""));
        if (kind != "INPUT" && kind != "OUTPUT" && kind != "INHIBITOR") {
            edge.throw_error("an arc of the kind " + quote(kind) + " is not read", "Write INPUT, OUTPUT or INHIBITOR");
        }
        const std::string place(edge.required(kind == "OUTPUT" ? "head" : "tail"));
        const std::string transition(edge.required(kind == "OUTPUT" ? "tail" : "head"));
        if (!places_.contains(place) || !indices_.contains(transition)) {
            edge.throw_error("this arc needs a place " + quote(place) + " and a transition " + quote(transition),
                             "Check its head and tail");
        }
        Member member{{place, true, edge.position()}, kind == "OUTPUT" ? ArcKind::output : ArcKind::input};
        if (kind == "INHIBITOR") member.kind = ArcKind::inhibitor;
        if (const char* weight = edge.attribute("mult") ? "mult" : "multiplicity"; edge.attribute(weight)) {
            member.weight.emplace(translated(edge, weight, Expected::integer, "1"), edge.position(),
                                  "the weight of the arc between " + quote(place) + " and " + quote(transition));
        }
        transitions_[indices_.at(transition)].members.push_back(std::move(member));
        std::vector<Point>& bends = bends_[indices_.at(transition)].emplace_back();
        for (const Element& child : edge.children()) {
            if (const auto point = child.name() == "point" ? child.point() : std::nullopt)
                bends.push_back(in_points(*point));
        }
    }

    Net net_;
    Builder builder_;
    GreatSpnTranslator translator_;
    std::unordered_set<std::string> places_;
    std::vector<Statement> transitions_;
    std::vector<std::vector<std::vector<Point>>> bends_;  ///< by transition and arc, which is the net's order of arcs
    std::map<std::string, std::size_t> indices_;
};

}  // namespace

Net read_greatspn_project(const Element& project, const LoadOptions& options) {
    std::vector<Element> pages;
    std::vector<std::string> names;
    for (const Element& page : project.children()) {
        const auto nodes = page.child("nodes");
        if (page.name() != "gspn" || !nodes || (!nodes->child("place") && !nodes->child("transition"))) continue;
        pages.push_back(page);
        names.emplace_back(page.attribute("name").value_or(""));
    }
    if (pages.empty()) project.throw_error("the project has no net with a node in it", "Draw one in GreatSPN");
    const auto chosen = options.net.empty() ? names.begin() : std::ranges::find(names, options.net);
    if (chosen == names.end())
        project.throw_error("the project has no net " + quote(options.net), suggest(options.net, names, "nets"));
    Net net = ProjectReader(pages[static_cast<std::size_t>(chosen - names.begin())]).take();
    if (pages.size() > 1 && options.net.empty()) {
        net.notes.push_back("The project holds the nets " + listed(names) +
                            ". The first was read; `LoadOptions::net` chooses another.");
    }
    return net;
}

}  // namespace pnsim::formats
