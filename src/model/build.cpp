// Implements NetBuilder, with which programs build a net in code.

#include "pnsim/model/build.hpp"

#include <utility>

#include "model/attributes.hpp"
#include "model/names.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim {

NetBuilder& NetBuilder::parameter(std::string_view name, std::string_view value) {
    Expression parsed(std::string(value), {}, "the parameter " + quote(name));
    if (name.empty() || !parameters_.emplace(name).second)
        throw Error({}, "the name of the parameter " + quote(name) + " is empty or taken", "Choose another");
    net_.parameters.push_back({std::string(name), std::move(parsed)});
    return *this;
}

NetBuilder& NetBuilder::parameter(std::string_view name, double value) { return parameter(name, number_text(value)); }

NetBuilder& NetBuilder::customer_class(std::string_view name) {
    add_class(net_, name, {});
    return *this;
}

NetBuilder& NetBuilder::attribute(std::string_view name, double initial) {
    add_attribute(net_, name, number_text(initial), {});
    return *this;
}

void NetBuilder::add_name(std::string_view name, Known node) {
    if (name.empty() || !nodes_.emplace(name, node).second)
        throw Error({}, "the name " + quote(name) + " is empty or taken", "Choose another");
    last_ = node;
}

NetBuilder& NetBuilder::place(std::string_view name, Tokens tokens) {
    add_name(name, {net_.places.size(), true});
    net_.places.emplace_back().id = name;
    return tokens == 0 ? *this : with("tokens", std::to_string(tokens));
}

NetBuilder& NetBuilder::transition(std::string_view name) {
    add_name(name, {net_.transitions.size(), false});
    net_.transitions.emplace_back().id = name;
    return *this;
}

NetBuilder& NetBuilder::with(std::string_view setting, std::string_view value) {
    if (!last_)
        throw Error({}, "the setting " + quote(setting) + " comes before any node",
                    "Add a place or a transition first");
    last_->is_place ? set(net_.places[last_->index], setting, value)
                    : set(net_.transitions[last_->index], setting, value);
    return *this;
}

NetBuilder& NetBuilder::with(std::string_view setting, double value) { return with(setting, number_text(value)); }

NetBuilder& NetBuilder::arc(ArcKind kind, std::string_view place, std::string_view weight) {
    if (net_.transitions.empty()) throw Error({}, "an arc comes before any transition", "Add the transition first");
    const std::string subject = "an arc of " + quote(net_.transitions.back().id);
    const auto found = nodes_.find(std::string(place));
    const bool is_known = found != nodes_.end() && found->second.is_place;
    Arc added{.kind = kind,
              .place = is_known ? found->second.index : Names(net_.places).at(place, {}, subject),
              .transition = net_.transitions.size() - 1};
    if (!weight.empty()) added.weight.emplace(std::string(weight), SourcePosition{}, "the weight of " + subject);
    net_.arcs.push_back(std::move(added));
    return *this;
}

NetBuilder& NetBuilder::takes(std::string_view place, Tokens weight) {
    return arc(ArcKind::input, place, weight == 1 ? "" : std::to_string(weight));
}

NetBuilder& NetBuilder::puts(std::string_view place, Tokens weight) {
    return arc(ArcKind::output, place, weight == 1 ? "" : std::to_string(weight));
}

NetBuilder& NetBuilder::flow(std::string_view name, std::string_view places) {
    set_flow(net_, name, places);
    return *this;
}

NetBuilder& NetBuilder::measure(std::string_view name, std::string_view value) {
    set_measure(net_, name, value);
    return *this;
}

}  // namespace pnsim
