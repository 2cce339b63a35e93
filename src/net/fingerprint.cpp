#include "net/fingerprint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/uuid/name_generator_sha1.hpp>

#include "pnsim/model/settings.hpp"

namespace pnsim::net {

std::string fingerprint(const Net& net) {
    std::string text;
    const auto add = [&](const auto&... words) {
        ((text.append(words) += '\0'), ...);
        text += '\n';
    };
    const auto add_node = [&](const char* kind, const auto& node) {
        add(kind, node.name.empty() ? node.id : node.name);
        for (const Setting& setting : settings_of(node)) add(setting.name, setting.value);
    };
    add("time_unit", net.time_unit);
    for (const Definition& parameter : net.parameters) add("parameter", parameter.name, parameter.value.text());
    for (const Place& place : net.places) add_node("place", place);
    for (const Transition& transition : net.transitions) add_node("transition", transition);
    for (const Arc& arc : net.arcs) {
        add("arc", std::to_string(static_cast<int>(arc.kind)), std::to_string(arc.place),
            std::to_string(arc.transition), arc.weight ? arc.weight->text() : "1");
    }
    for (const Flow& flow : net.flows) add("flow", flow.name, places_text(flow));
    for (const Definition& measure : net.measures) add("measure", measure.name, measure.value.text());
    const boost::uuids::uuid hash = boost::uuids::name_generator_sha1(boost::uuids::uuid{})(text.data(), text.size());
    // A UUID has fixed bits in its seventh and ninth bytes.
    return fmt::format("{:02x}{:02x}", fmt::join(hash.begin(), hash.begin() + 4, ""),
                       fmt::join(hash.end() - 4, hash.end(), ""));
}

}  // namespace pnsim::net
