// PIPE 2, 4 and 5, and Storm, which writes the same shape: generalised stochastic Petri nets.
#include <fmt/format.h>

#include <map>
#include <set>

#include "formats/pnml/dialect.hpp"
#include "model/names.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

bool is_true(const std::optional<Element>& label) {
    const std::string word = label ? lower_case(label->label()) : "";
    if (label && !word.empty() && word != "true" && word != "false") {
        label->throw_error("<" + std::string(label->name()) + "> says " + quote(word), "Write true or false");
    }
    return word == "true";
}

bool is_zero(std::string_view number) { return number.find_first_not_of("0.") == std::string_view::npos; }

/// Splits the text at the commas outside brackets.
std::vector<std::string> split(std::string_view text) {
    std::vector<std::string> parts(1);
    int depth = 0;
    for (const char c : text) {
        depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
        if (c == ',' && depth == 0) {
            parts.emplace_back();
        } else {
            parts.back() += c == '@' ? ',' : c;  // PIPE's way of hiding a comma
        }
    }
    return parts;
}

class Pipe final : public Dialect {
public:
    [[nodiscard]] std::string name() const override { return is_storm_ ? "Storm" : "PIPE"; }

    void read_net(const Element& element, Net& net) override {
        std::vector<Place> places;
        element.for_each([&](const Element& inner) {
            if (inner.name() != "place") return;
            Place& place = places.emplace_back();
            place.id = trimmed(inner.required("id"));
            place.position = inner.position();
            if (const auto label = inner.child("name")) place.name = label->label();
            if (const auto label = inner.child("capacity")) capacities_[place.id] = split(label->label()).back();
        });
        const Names names(places);
        for (std::size_t p = 0; p < places.size(); ++p) shown_[places[p].id] = names.shown()[p];
        for (const Element& child : element.children()) {
            if (child.name() == "token" || child.name() == "labels" || child.name() == "stategroup") child.mark_read();
            if (child.name() == "definition") define(child, net);
        }
    }

    void read_place(const Element& element, Place& place) override {
        element.take("tagged");
        if (const auto label = take_label(element, "initialMarking")) {
            if (const std::string tokens = count(*label); !is_zero(tokens))
                set(place, "tokens", tokens, label->position());
        }
        if (const auto label = element.take("capacity")) {
            if (const std::string most = count(*label); !is_zero(most)) set(place, "capacity", most, label->position());
        }
    }

    void read_transition(const Element& element, Transition& transition) override {
        element.take("orientation");
        const auto label = element.take("rate");
        const SourcePosition position = label ? label->position() : element.position();
        std::string rate = label && !label->label().empty() ? translate(label->label(), *label) : "1";
        for (const Element& tool : element.take_tool("PIPE")) {
            const auto named = tool.attribute("rateDefinition");
            if (!named) continue;
            const auto parameter = parameters_.find(std::string(*named));
            if (parameter == parameters_.end())
                tool.throw_error("the rate " + quote(*named) + " is not defined", "Add its <definition>");
            rate = parameter->second;
        }
        const auto priority = element.take("priority");
        const bool infinite = is_true(element.take("infiniteServer"));
        if (is_true(element.take("timed"))) {
            set(transition, "delay", "exponential(rate=" + rate + ")", position);
            set(transition, "servers", infinite ? "inf" : "1", position);
            transition.clock = ClockRule::enabling;
            if (infinite) infinite_servers_.insert(transition.id);
            if (infinite && rate != "1" && rate != "1.0") scaled_.push_back(called(transition));
        } else {
            if (rate != "1" && rate != "1.0") set(transition, "weight", rate, position);
            if (priority && !priority->label().empty() && priority->label() != "1") {
                set(transition, "priority", priority->label(), priority->position());
            }
        }
    }

    void read_arc(const Element& element, ArcDraft& arc) override {
        element.take("tagged");
        for (const Element& step : element.children()) {
            // The position of a node is its top left corner, so the bends move by as much to stay in line with it.
            constexpr double to_centre = 12;
            if (const auto point = step.name() == "arcpath" ? step.point() : std::nullopt)
                arc.bends.push_back({point->x - to_centre, point->y - to_centre});
        }
        if (element.child("arcpath") && arc.bends.size() >= 2)
            arc.bends = {arc.bends.begin() + 1, arc.bends.end() - 1};  // The first and last points are the arc's ends.
        const auto type = element.take("type");
        if (type) set_kind(arc, type->label(), *type);
        const auto label = element.take("inscription");
        // Storm's "inhibition" has a threshold; PIPE's "inhibitor" means "empty", whatever is written on it.
        is_storm_ = is_storm_ || (type && type->label() == "inhibition");
        if (!label || label->label().empty() || (type && type->label() == "inhibitor")) return;
        const std::string weight = count(*label);
        const bool is_whole = weight.find_first_not_of("0123456789") == std::string::npos;
        arc.set_weight(is_whole ? weight : "floor(" + weight + ")", *label);
        if (arc.kind == ArcKind::input && shown_.contains(arc.source) && (!is_whole || is_zero(weight)))
            uneven_inputs_.emplace(arc.target, Input{arc.source, weight});
    }

    void finish(Net& net) override {
        if (!is_storm_) {
            for (Transition& transition : net.transitions) require_tokens(transition);
        }
        if (scaled_.empty()) return;
        net.notes.push_back("The rate of the infinite-server " + listed(scaled_) +
                            " is taken to be per token, as in PIPE 5. PIPE 4 ignores it.");
    }

private:
    struct Input {
        std::string place;
        std::string weight;  ///< before it is rounded down
    };

    /// In PIPE an input arc takes its weight rounded down, but it needs the whole weight, and a token even at weight 0.
    /// An infinite-server transition has the enabling degree 0 while an input arc takes nothing.
    void require_tokens(Transition& transition) const {
        const auto [first, last] = uneven_inputs_.equal_range(transition.id);
        if (first == last) return;
        std::string guard = transition.guard ? "(" + transition.guard->text() + ")" : "";
        for (auto entry = first; entry != last; ++entry) {
            const auto& [place, weight] = entry->second;
            guard += fmt::format("{}#{} >= max(1, {})", guard.empty() ? "" : " and ",
                                 name_in_expression(shown_.at(place)), weight);
            if (infinite_servers_.contains(transition.id)) guard += fmt::format(" and {} >= 1", weight);
        }
        set(transition, "guard", guard, transition.position);
    }

    void use_colour(std::string_view colour, const Element& where) {
        colours_.emplace(trimmed(colour));
        if (colours_.size() == 1) return;
        where.throw_error("this is a coloured net, with the colours " + listed({colours_.begin(), colours_.end()}),
                          "Unfold it in PIPE, and open the result");
    }

    void define(const Element& definition, Net& net) {
        definition.mark_read();
        const std::string name(definition.required("name"));
        const std::string parameter = identifier_from(name);
        parameters_[name] = parameter;
        if (const auto id = definition.attribute("id")) parameters_.try_emplace(std::string(*id), parameter);
        net.parameters.push_back({parameter, Expression(translate(definition.required("expression"), definition),
                                                        definition.position(), "the rate " + quote(name))});
    }

    /// Reads a count of tokens, which is written as "3", "Default,3" or "Red,1,Blue,0".
    std::string count(const Element& label) {
        const std::vector<std::string> parts = split(label.label());
        if (parts.size() == 1) return translate(parts.front(), label);
        if (parts.size() % 2 != 0 || parts.front().find_first_not_of("0123456789 ") == std::string::npos) {
            label.throw_error(quote(label.label()) + " is not a count", "Write a whole number, as in 3 or Default,3");
        }
        std::string found = "0";
        for (std::size_t i = 0; i < parts.size(); i += 2) {
            if (is_zero(trimmed(parts[i + 1]))) continue;
            use_colour(parts[i], label);
            found = translate(parts[i + 1], label);
        }
        return found;
    }

    /// #(P), #(P, colour) and cap(P) name a place by its id.
    [[nodiscard]] std::string translate(std::string_view text, const Element& where) {
        std::string ours;
        while (!text.empty()) {
            const bool tokens = text.starts_with("#(");
            const std::size_t end = tokens || text.starts_with("cap(") ? text.find(')') : std::string_view::npos;
            if (end == std::string_view::npos) {
                ours += text.front();
                text.remove_prefix(1);
                continue;
            }
            const std::string_view inside = text.substr(0, end).substr(text.find('(') + 1);
            const std::string id(trimmed(inside.substr(0, inside.find(','))));
            if (const std::size_t comma = inside.find(','); comma != std::string_view::npos)
                use_colour(inside.substr(comma + 1), where);
            const auto shown = shown_.find(id);
            if (tokens) {
                ours += "#" + name_in_expression(shown == shown_.end() ? id : shown->second);
            } else {
                if (shown == shown_.end()) where.throw_error("cap(...) names " + quote(id) + ", which is not a place");
                ours += capacities_.contains(id) && !capacities_.at(id).empty() ? capacities_.at(id) : "0";
            }
            text.remove_prefix(end + 1);
        }
        return std::string(trimmed(ours));
    }

    std::map<std::string, std::string> shown_;  ///< these two by a place's id
    std::map<std::string, std::string> capacities_;
    std::map<std::string, std::string> parameters_;  ///< by a definition's name or id
    std::set<std::string> colours_;
    /// By a transition's id, its input arcs whose weights may be 0 or a fraction.
    std::multimap<std::string, Input> uneven_inputs_;
    std::set<std::string> infinite_servers_;
    std::vector<std::string> scaled_;
    bool is_storm_ = false;
};

}  // namespace

std::unique_ptr<Dialect> pipe_dialect(const Evidence& evidence) {
    const bool is_pipe = evidence.has("net/token") || evidence.has("transition/timed") ||
                         evidence.has("transition/rate") || evidence.has("place/capacity");
    return is_pipe ? std::make_unique<Pipe>() : nullptr;
}

}  // namespace pnsim::formats
