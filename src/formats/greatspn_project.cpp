// GreatSPN's .PNPRO. The file leaves out whatever is its default, and an exponential transition has infinite servers
// by default.
#include <algorithm>
#include <map>
#include <unordered_set>

#include "formats/readers.hpp"
#include "model/builder.hpp"
#include "model/words.hpp"

namespace pnsim::formats {
namespace {

/// The editor measures in grid squares.
constexpr double points_per_square = 20;

/// Max[1, #P] is max(1, #P); the operators are ours already.
std::string translated(std::string_view text) {
    std::string ours(trimmed(text));
    std::ranges::replace(ours, '[', '(');
    std::ranges::replace(ours, ']', ')');
    return ours == "Infinite" ? "inf" : ours;
}

/// Whole numbers divide without a remainder there.
std::string translated_count(std::string_view text) {
    return text.find('/') == std::string_view::npos ? translated(text) : "floor(" + translated(text) + ")";
}

/// A general transition's delay is a density; only those that are one known term are read.
std::string general_delay(std::string_view density) {
    const std::string_view text = trimmed(density);
    const std::size_t opening = text.find('[');
    std::vector<std::string> arguments(1);
    int depth = 0;
    bool whole = opening != std::string_view::npos && text.ends_with(']');
    for (const char c : whole ? text.substr(opening + 1, text.size() - opening - 2) : "") {
        depth += static_cast<int>(c == '[' || c == '(') - static_cast<int>(c == ']' || c == ')');
        whole = whole && depth >= 0;
        c == ',' && depth == 0 ? void(arguments.emplace_back()) : arguments.back().push_back(c);
    }
    const std::string_view name = whole ? trimmed(text.substr(0, opening)) : "";
    std::string a = translated(arguments.front());
    const std::string b = translated(arguments.back());
    if (name == "I" && arguments.size() == 1) return a;
    if (arguments.size() == 2) {
        if (name == "Uniform") return "uniform(min=" + a + ", max=" + b + ")";
        if (name == "Triangular") return "triangular(min=" + a + ", mode=(" + a + " + " + b + ") / 2, max=" + b + ")";
        if (name == "Erlang") return "erlang(k=" + b + ", mean=(" + b + ") / (" + a + "))";
        if (name == "TruncatedExp") return "inverse(f=min(-log(u) / (" + a + "), " + b + "))";
    }
    return "unknown(" + in_quotes("pnsim does not read the density " + std::string(text)) + ")";
}

class ProjectReader {
public:
    explicit ProjectReader(const Element& page) : builder_(net_) {
        net_.name = page.attribute("name").value_or("");
        net_.position = page.position();
        net_.dialect = "GreatSPN project";
        for (const Element& node : page.child("nodes")->children()) read_node(node);
        if (const auto edges = page.child("edges")) {
            for (const Element& edge : edges->children()) read_arc(edge);
        }
        for (const Statement& transition : transitions_) builder_.add(transition);
        builder_.finish();
    }

    Net take() { return std::move(net_); }

private:
    static Statement statement_of(Statement::Kind kind, const Element& node) {
        Statement statement{.kind = kind, .name = {std::string(node.required("name")), true, node.position()}};
        if (const auto point = node.point(); point && kind != Statement::Kind::parameter) {
            statement.settings = {{"x", number_text(point->x * points_per_square)},
                                  {"y", number_text(point->y * points_per_square)}};
        }
        return statement;
    }

    void read_node(const Element& node) {
        const std::string_view kind = node.name();
        if (kind.starts_with("color") || !node.attribute("domain").value_or("").empty()) {
            node.refuse("this is a coloured net, and pnsim's tokens have no colour",
                        "Unfold it in GreatSPN, and open the result");
        }
        if (kind == "place") {
            if (node.attribute("type").value_or("DISCRETE") != "DISCRETE")
                node.refuse("a fluid place is not read", "Make it discrete");
            Statement place = statement_of(Statement::Kind::place, node);
            if (const auto marking = node.attribute("marking"); marking && !trimmed(*marking).empty()) {
                place.settings.push_back({"tokens", translated_count(*marking), node.position()});
            }
            if (!places_.insert(place.name.name).second)
                node.refuse("two places are named " + quote(place.name.name), "Rename one");
            builder_.add(place);
        } else if (kind == "transition") {
            read_transition(node);
        } else if (kind == "constant" || kind == "template") {
            const std::string_view value =
                trimmed(node.attribute(kind == "constant" ? "value" : "last-binding").value_or(""));
            Statement parameter = statement_of(Statement::Kind::parameter, node);
            parameter.settings = {
                {"", value.empty() ? "unknown(\"it is a template parameter\")" : translated(value), node.position()}};
            builder_.add(parameter);
            if (kind == "template" && !value.empty()) {
                net_.notes.push_back("The template parameter " + quote(parameter.name.name) + " has its last value, " +
                                     printable(value) + ".");
            }
        } else if (kind != "text-box") {
            node.refuse("<" + printable(kind) + "> is not understood", "Remove it in GreatSPN");
        }
    }

    void read_transition(const Element& node) {
        Statement transition = statement_of(Statement::Kind::transition, node);
        const auto set = [&](const char* setting, const std::string& value) {
            transition.settings.push_back({setting, value, node.position()});
        };
        const std::string_view type = node.required("type");
        if (type == "EXP") {
            set("delay", "exponential(rate=" + translated(node.attribute("delay").value_or("1")) + ")");
            const std::string_view servers = node.attribute("nservers").value_or("Infinite");
            set("servers", servers == "Single" ? "1" : translated_count(servers));
        } else if (type == "GEN") {
            set("delay", general_delay(node.attribute("delay").value_or("I[1.0]")));
            set("servers", "1");
        } else if (type != "IMM") {
            node.refuse("a transition of the type " + quote(type) + " is not read",
                        "Make it exponential, general or immediate");
        }
        if (type != "IMM") set("clock", "enabling");
        for (const char* setting : {"weight", "priority"}) {
            if (const auto value = node.attribute(setting); value && type != "EXP") set(setting, translated(*value));
        }
        if (const std::string guard = translated(node.attribute("guard").value_or(""));
            !guard.empty() && guard != "True")
            set("guard", guard);
        indices_[transition.name.name] = transitions_.size();
        transitions_.push_back(std::move(transition));
    }

    void read_arc(const Element& edge) {
        const std::string_view kind = edge.attribute("kind").value_or(edge.attribute("type").value_or(""));
        if (kind != "INPUT" && kind != "OUTPUT" && kind != "INHIBITOR") {
            edge.refuse("an arc of the kind " + quote(kind) + " is not read", "Write INPUT, OUTPUT or INHIBITOR");
        }
        const std::string place(edge.required(kind == "OUTPUT" ? "head" : "tail"));
        const std::string transition(edge.required(kind == "OUTPUT" ? "tail" : "head"));
        if (!places_.contains(place) || !indices_.contains(transition)) {
            edge.refuse("this arc needs a place " + quote(place) + " and a transition " + quote(transition),
                        "Check its head and tail");
        }
        Member member{{place, true, edge.position()}, kind == "OUTPUT" ? ArcKind::output : ArcKind::input};
        if (kind == "INHIBITOR") member.kind = ArcKind::inhibitor;
        if (const auto weight = edge.attribute("mult") ? edge.attribute("mult") : edge.attribute("multiplicity")) {
            member.weight.emplace(translated_count(*weight), edge.position(),
                                  "the weight of the arc between " + quote(place) + " and " + quote(transition));
        }
        transitions_[indices_.at(transition)].members.push_back(std::move(member));
    }

    Net net_;
    Builder builder_;
    std::unordered_set<std::string> places_;
    std::vector<Statement> transitions_;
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
    if (pages.empty()) project.refuse("the project has no net with a node in it", "Draw one in GreatSPN");
    const auto chosen = options.net.empty() ? names.begin() : std::ranges::find(names, options.net);
    if (chosen == names.end())
        project.refuse("the project has no net " + quote(options.net), suggest(options.net, names, "nets"));
    Net net = ProjectReader(pages[static_cast<std::size_t>(chosen - names.begin())]).take();
    if (pages.size() > 1 && options.net.empty()) {
        net.notes.push_back("The project holds the nets " + listed(names) +
                            ". The first was read; --net chooses another.");
    }
    return net;
}

}  // namespace pnsim::formats
