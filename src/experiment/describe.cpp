#include "pnsim/experiment/describe.hpp"

#include <fmt/ranges.h>

#include <array>

#include "net/semantics/compiled_net.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/flatten.hpp"

namespace pnsim {
namespace {

std::string joined(const std::vector<std::string>& items) { return fmt::to_string(fmt::join(items, ", ")); }

std::string settings_text(const std::vector<Setting>& settings) {
    std::vector<std::string> items;
    items.reserve(settings.size());
    for (const Setting& setting : settings) items.push_back(setting.name + " " + setting.value);
    return joined(items);
}

std::string arc_text(const Arc& arc, const std::string& place) {
    constexpr std::array<const char*, 5> prefixes{"", "", "inhibitor ", "read ", "reset "};
    std::string text = prefixes.at(static_cast<std::size_t>(arc.kind)) + place;
    return arc.weight && arc.weight->text() != "1" ? text + " * " + arc.weight->text() : text;
}

}  // namespace

Description describe(const Net& given) {
    const Flat flat(given);
    const Net& net = flat.net();
    const net::CompiledNet compiled = net::compile(net);
    Description found{.name = net.name,
                      .dialect = net.dialect,
                      .time_unit = net.time_unit,
                      .arcs = net.arcs.size(),
                      .notes = compiled.notes};
    std::vector<std::vector<std::string>> inputs(net.transitions.size());
    std::vector<std::vector<std::string>> outputs(net.transitions.size());
    for (const Arc& arc : net.arcs) {
        (arc.kind == ArcKind::output ? outputs : inputs)[arc.transition].push_back(
            arc_text(arc, compiled.places[arc.place].name));
        if (arc.kind == ArcKind::inhibitor) ++found.inhibitor_arcs;
    }
    for (std::size_t p = 0; p < net.places.size(); ++p) {
        found.initial_tokens += static_cast<long double>(compiled.places[p].initial);
        found.places.push_back(
            {.name = compiled.places[p].name, .settings = settings_text(settings_of(net.places[p]))});
    }
    for (std::size_t t = 0; t < net.transitions.size(); ++t) {
        if (net.transitions[t].delay) ++found.timed_transitions;
        found.transitions.push_back(
            {.name = compiled.transitions[t].name,
             .arcs = joined(inputs[t]) + (inputs[t].empty() ? "-> " : " -> ") + joined(outputs[t]),
             .settings = settings_text(settings_of(net.transitions[t]))});
    }
    for (const Definition& parameter : net.parameters)
        found.parameters.push_back({parameter.name, parameter.value.text()});
    for (const Definition& measure : net.measures) found.measures.push_back({measure.name, measure.value.text()});
    for (const Mention& one : net.classes) found.classes.push_back(one.name);
    for (const Definition& attribute : net.attributes)
        found.attributes.push_back({attribute.name, attribute.value.text()});
    for (const net::Flow& flow : compiled.flows) {
        Description::Flow& shown = found.flows.emplace_back(Description::Flow{flow.name, !flow.declared, {}});
        for (const net::PlaceId place : flow.places) {
            if (place < net.places.size()) shown.places.push_back(compiled.places[place].name);
        }
    }
    return found;
}

}  // namespace pnsim
