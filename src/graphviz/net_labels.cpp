// Turns the settings of nodes and arcs into the few words that a picture has room for.
#include "graphviz/net_labels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "graphviz/diagram.hpp"
#include "model/distribution.hpp"
#include "model/syntax.hpp"
#include "net/expression/scope.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::graphviz {
namespace {

constexpr std::size_t line_width = 24;

using Lines = std::vector<std::string>;

/// Whole numbers keep all their digits, and others get three.
std::string short_number(double value) {
    if (std::isinf(value)) return "∞";
    const bool needs_no_fraction = value == std::round(value) || std::abs(value) >= 100;
    return needs_no_fraction && std::abs(value) < 1e15 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string cut_after(const std::string& formula, std::size_t longest) {
    std::string text = printable(formula);
    if (text.size() <= longest) return text;
    std::size_t end = text.find_last_of(" (,", longest) + 1;
    if (end < longest / 2) end = longest;
    while (is_inside_character(text[end])) --end;
    return text.substr(0, end) + "…";
}

/// A node's name without that of its module, which the module's box shows. If another node has the same name, the id is
/// added, because the tables use that.
std::string own_name(const std::string& shown, const Node& node) {
    const auto inside_module = [&](const std::string& name) {
        const std::string& module = node.module;
        return printable(!module.empty() && name.starts_with(module + ".") ? name.substr(module.size() + 1) : name);
    };
    if (node.name.empty() || node.name == shown) return inside_module(shown);
    return inside_module(node.name) + "\n(" + inside_module(shown) + ")";
}

/// Process algebra and process mining call a silent step τ.
bool is_called_tau(const Transition& transition) {
    const std::string& name = transition.name.empty() ? transition.id : transition.name;
    const std::string_view word = std::string_view(name).substr(0, name.find_first_of(" _[0123456789"));
    return word == "tau" || word == "τ";
}

class Labeller {
public:
    Labeller(const Net& net, bool whole)
        : net_(net), is_whole_(whole), places_(net.places), scope_(net, places_), has_rival_(net.transitions.size()) {}

    NetLabels run() {
        find_rivals();
        for (std::size_t p = 0; p < net_.places.size(); ++p) add_place(net_.places[p], places_.shown()[p]);
        std::vector<Lines> details;
        for (std::size_t t = 0; t < net_.transitions.size(); ++t)
            details.push_back(is_whole_ ? as_written(settings_of(net_.transitions[t])) : in_short(t));
        if (!is_whole_) say_once(details);
        const Names names(net_.transitions);
        for (std::size_t t = 0; t < net_.transitions.size(); ++t) {
            const Transition& transition = net_.transitions[t];
            const TransitionKind kind = kind_of(transition);
            const bool is_nameless = kind == TransitionKind::silent && transition.is_silent && !is_whole_;
            if (!is_nameless) details[t].insert(details[t].begin(), own_name(names.shown()[t], transition));
            labels_.nodes.push_back({.text = fmt::format("{}", fmt::join(details[t], "\n")), .kind = kind});
        }
        for (const Arc& arc : net_.arcs) {
            const bool is_plain = !arc.weight || (is_whole_ ? arc.weight->text() == "1" : value_of(*arc.weight) == 1);
            labels_.arcs.push_back(is_plain ? "" : in_short_lines(shown(*arc.weight), line_width));
        }
        return std::move(labels_);
    }

private:
    /// What has a meaning only in its own setting, such as a list, has no value here and is shown as text.
    std::optional<double> value_of(const Expression& whole, Syntax tree) {
        try {
            const net::Formula formula = scope_.compile(whole, tree, {.state = true, .tokens = true, .unknown = true});
            return formula.is_constant() ? std::optional(formula.constant()) : std::nullopt;
        } catch (const Error&) {
            return std::nullopt;
        }
    }

    std::optional<double> value_of(const Expression& whole) { return value_of(whole, whole.syntax()); }

    /// The value of a formula if it is constant, and else its beginning.
    std::string shown(const Expression& whole, Syntax tree) {
        if (tree.back().kind == Term::Kind::call && tree.back().name == "unknown") return "?";
        const std::optional<double> value = value_of(whole, tree);
        return value ? short_number(*value) : cut_after(spell(rewritten(tree)), 2 * line_width);
    }

    std::string shown(const Expression& whole) {
        return is_whole_ ? printable(whole.text()) : shown(whole, whole.syntax());
    }

    /// An Erlang delay of one stage is exponential, and one of infinitely many is fixed.
    DistributionCall simplest_form(const Expression& delay) {
        DistributionCall call = distribution_of(delay);
        const double stages = call.law == Distribution::erlang ? value_of(delay, call.arguments[0]).value_or(0) : 0;
        if (stages != 1 && stages != net::infinity) return call;
        return {stages == 1 ? Distribution::exponential_by_mean : Distribution::fixed, {call.arguments[1]}};
    }

    TransitionKind kind_of(const Transition& transition) {
        if (!transition.delay && (transition.is_silent || is_called_tau(transition))) return TransitionKind::silent;
        if (!transition.delay) return is_timed_ ? TransitionKind::immediate : TransitionKind::untimed;
        if (transition.delay->syntax().back().name == "unknown") return TransitionKind::general;
        const DistributionCall call = simplest_form(*transition.delay);
        if (call.law == Distribution::fixed) return TransitionKind::fixed;
        return is_exponential(call.law) ? TransitionKind::exponential : TransitionKind::general;
    }

    void find_rivals() {
        std::vector<std::size_t> takers(net_.places.size());
        for (const Arc& arc : net_.arcs) takers[arc.place] += arc.kind == ArcKind::input ? 1 : 0;
        for (const Arc& arc : net_.arcs) {
            if (arc.kind == ArcKind::input && takers[arc.place] > 1) has_rival_[arc.transition] = true;
        }
    }

    void add_place(const Place& place, const std::string& name) {
        NodeLabel label{.text = own_name(name, place)};
        if (place.tokens) {
            // A count may be too large for a double to be exact, so a plain number keeps its text.
            const bool is_plain = place.tokens->text().find_first_not_of("0123456789") == std::string::npos;
            label.marking = is_plain ? place.tokens->text() : shown(*place.tokens, place.tokens->syntax());
            label.tokens = value_of(*place.tokens).value_or(1);
        }
        if (place.tokens && place.tokens->syntax().back().kind == Term::Kind::list) add_classes(*place.tokens, label);
        if (place.order_by && !is_whole_) label.text += "\nby " + shown(*place.order_by);
        if (is_whole_) {
            std::vector<Setting> settings = settings_of(place);
            std::erase_if(settings, [&](const Setting& s) { return s.name == "tokens" && s.value == label.marking; });
            for (const std::string& line : as_written(settings)) label.text += "\n" + line;
        } else if (place.capacity && value_of(*place.capacity) != net::infinity) {
            label.text += "\n≤ " + shown(*place.capacity);
        }
        labels_.nodes.push_back(std::move(label));
    }

    /// The circle shows all the tokens, and the label says how many there are of each class.
    void add_classes(const Expression& marking, NodeLabel& label) {
        const std::vector<Syntax> counts = operands_of(marking.syntax());
        label.tokens = 0;
        for (std::size_t c = 0; c < std::min(counts.size(), net_.classes.size()); ++c) {
            const double count = value_of(marking, counts[c]).value_or(0);
            label.tokens += count;
            if (count > 0 && !is_whole_) label.text += "\n" + short_number(count) + " " + net_.classes[c].name;
        }
        label.marking = number_text(label.tokens);
    }

    /// A condition or a class is shown as it was written, because a class has a name and not just a number.
    void add_customers(const Transition& transition, Lines& lines) {
        const auto add = [&](const std::string& text) {
            lines.push_back(in_short_lines(cut_after(printable(text), 2 * line_width), line_width + 4));
        };
        if (transition.where) add("where " + transition.where->text());
        if (transition.preempt && value_of(*transition.preempt) != 0) add("preempts");
        if (transition.sharing && value_of(*transition.sharing) != 0) add("shared");
        for (const Assignment& assignment : transition.assignments) {
            const std::optional<double> number =
                assignment.attribute == "class" ? value_of(assignment.value) : std::nullopt;
            const bool names_class = number && *number >= 1 && *number <= static_cast<double>(net_.classes.size());
            add(assignment.attribute + " := " +
                (names_class ? net_.classes[static_cast<std::size_t>(*number) - 1].name : assignment.value.text()));
        }
    }

    static Lines as_written(const std::vector<Setting>& settings) {
        constexpr std::size_t longest = 400;  // observations from a file are part of a delay, and may be thousands
        Lines lines;
        for (const Setting& setting : settings)
            lines.push_back(in_short_lines(setting.name + " " + cut_after(setting.value, longest), line_width + 6));
        return lines;
    }

    /// A length of time in the net's unit. One that was written with a unit gets the largest that leaves it whole.
    std::string time_text(const Expression& delay, Syntax tree) {
        if (tree.size() == 1 && tree.back().kind == Term::Kind::duration) {
            const double seconds = tree.back().number;
            for (const char* name : {"d", "h", "min", "s", "ms"}) {
                if (const double count = seconds / seconds_in(name).value_or(1);
                    count == std::round(count) && count > 0)
                    return short_number(count) + " " + name;
            }
        }
        return shown(delay, tree) + (value_of(delay, tree) ? unit(" ") : "");
    }

    [[nodiscard]] std::string unit(const std::string& joint) const {
        return net_.time_unit.empty() ? "" : joint + net_.time_unit;
    }

    std::string delay_text(const Transition& transition, const Expression& delay) {
        const DistributionCall call = simplest_form(delay);
        const Distribution law = call.law;
        const std::vector<Syntax>& arguments = call.arguments;
        if (law == Distribution::composed) return "delay " + shown(delay, delay.syntax());
        std::string name = delay.syntax().back().name;
        if (takes_lists(law) || takes_observations(law) || law == Distribution::density || law == Distribution::inverse)
            return name;
        Lines values;
        for (const Syntax argument : arguments) values.push_back(shown(delay, argument));
        if (law == Distribution::fixed) {
            const bool has_unit = !net_.time_unit.empty() && value_of(delay, arguments[0]);
            return (has_unit ? "" : "delay ") + time_text(delay, arguments[0]);
        }
        if (law == Distribution::exponential_by_rate)
            return "λ = " + values[0] + (value_of(delay, arguments[0]) ? unit("/") : "");
        if (law == Distribution::exponential_by_mean) return "mean " + time_text(delay, arguments[0]);
        if (law == Distribution::erlang) return "Erlang-" + values[0] + ", mean " + time_text(delay, arguments[1]);
        if (law == Distribution::uniform && transition.clock == ClockRule::intermediate) {
            // The clocks of a time Petri net follow that rule. Its interval is written as Tina writes it, with a
            // bracket that faces outwards at an open end.
            const bool has_no_end = values[1] == "?";
            return fmt::format("{}{}, {}{}{}", arguments[0].back().label == "above" ? ']' : '[', values[0],
                               has_no_end ? "∞" : values[1],
                               has_no_end || arguments[1].back().label == "below" ? '[' : ']', unit(" "));
        }
        if (law == Distribution::uniform) return fmt::format("U[{}, {}]{}", values[0], values[1], unit(" "));
        if (law == Distribution::triangular) return fmt::format("{} ({}){}", name, fmt::join(values, ", "), unit(" "));
        for (std::size_t i = 0; i < values.size(); ++i) values[i].insert(0, arguments[i].back().label + " ");
        return fmt::format("{}\n{}", name, fmt::join(values, ", "));
    }

    /// Weights decide only among transitions that are due at one instant, as at the start of a hold. The end of a
    /// continuous delay never is.
    static bool may_tie(const Transition& transition) {
        if (!transition.delay || transition.firing == FiringRule::hold) return true;
        const Distribution law = distribution_of(*transition.delay).law;
        return law == Distribution::fixed || law == Distribution::discrete || law == Distribution::composed ||
               takes_observations(law);
    }

    Lines in_short(std::size_t index) {
        const Transition& transition = net_.transitions[index];
        Lines lines;
        const auto add = [&](const std::string& lead, const std::optional<Expression>& setting, const char* tail = "") {
            if (setting && value_of(*setting) != 1)
                lines.push_back(in_short_lines(lead + shown(*setting) + tail, line_width));
        };
        if (transition.delay) {
            const std::string text = delay_text(transition, *transition.delay);
            lines.push_back(text.find('\n') < text.size() ? text : in_short_lines(text, line_width + 4));
            add("", transition.servers, " servers");
            if (transition.firing == FiringRule::hold) lines.emplace_back("holds its tokens");
        }
        add("speed ", transition.speed);
        // A list is the order of the steps of a machine, which pnsim gave them itself.
        if (transition.priority && transition.priority->syntax().back().kind != Term::Kind::list)
            add("priority ", transition.priority);
        if (has_rival_[index] && may_tie(transition)) add("w = ", transition.weight);
        add("if ", transition.guard);
        add_customers(transition, lines);
        return lines;
    }

    /// Some tools have other defaults, so that every timed transition of their nets has the same setting.
    void say_once(std::vector<Lines>& details) {
        constexpr std::size_t fewest = 3;
        std::vector<Lines*> timed;
        for (std::size_t t = 0; t < details.size(); ++t) {
            if (net_.transitions[t].delay) timed.push_back(&details[t]);
        }
        for (const auto& [line, sentence] :
             {std::pair("∞ servers", "Every timed transition has infinite servers."),
              std::pair("holds its tokens", "Every timed transition holds its tokens.")}) {
            const std::string common = line;
            const auto has_it = [&](const Lines* lines) { return std::ranges::count(*lines, common) > 0; };
            if (timed.size() < fewest || !std::ranges::all_of(timed, has_it)) continue;
            for (Lines* lines : timed) std::erase(*lines, common);
            labels_.legend.emplace_back(sentence);
        }
    }

    const Net& net_;
    bool is_whole_;
    bool is_timed_ = is_timed(net_);
    Names places_;
    net::Scope scope_;
    std::vector<bool> has_rival_;  ///< another transition takes from one of its input places
    NetLabels labels_;
};

}  // namespace

NetLabels labels_of(const Net& net, bool whole) { return Labeller(net, whole).run(); }

}  // namespace pnsim::graphviz
