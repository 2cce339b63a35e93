// Writes a net as canonical text and hashes that with SHA-1.
#include "net/semantics/fingerprint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>
#include <tuple>

#include "model/attributes.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

/// Version 0.2.0 wrote the priorities of atomic instances and machines as one number. Their tuples are hashed in that
/// spelling, so that the results which it stored still belong to their models.
std::string hashed_text(const Setting& setting) {
    if (!setting.parsed || setting.parsed->syntax().back().kind != Term::Kind::list) return setting.value;
    const std::vector<Syntax> items = operands_of(setting.parsed->syntax());
    if (items.size() != 2 && items.size() != 3) return setting.value;
    const double band = 1e7 * items[0].back().number;
    // The text is cut, and not printed anew, because parsing a converted net drops needless brackets from the tree.
    std::string_view rest = setting.value;
    for (std::size_t i = 1; i < items.size(); ++i) rest.remove_prefix(rest.find(',') + 1);
    const std::string last(trimmed(rest.substr(0, rest.size() - 1)));
    if (items.size() == 2) return number_text(band) + " + " + (last == "1" || last == "(1)" ? last : "(" + last + ")");
    std::string rank = number_text(band + 1000 * items[1].back().number);
    if (last == "1") return rank;
    return last == "waited" ? rank + " * (1 + waited)" : setting.value;
}

}  // namespace

std::string fingerprint(const Net& net) {
    std::string text;
    const auto add = [&](const auto&... words) {
        ((text.append(words) += '\0'), ...);
        text += '\n';
    };
    const auto add_node = [&](const char* kind, const auto& node) {
        add(kind, node.name.empty() ? node.id : node.name);
        for (const Setting& setting : settings_of(node)) {
            // Some formats write out a marking of 0 and others omit it.
            if (setting.name != "tokens" || setting.value != "0") add(setting.name, hashed_text(setting));
        }
    };
    add("time_unit", net.time_unit);
    for (const Definition& parameter : net.parameters) add("parameter", parameter.name, parameter.value.text());
    for (const Mention& one : net.classes) add("class", one.name);
    for (const Definition& attribute : net.attributes) add("attribute", attribute.name, attribute.value.text());
    for (const pnsim::Place& place : net.places) add_node("place", place);
    for (const pnsim::Transition& transition : net.transitions) add_node("transition", transition);
    // Each form of file lists the arcs in an order of its own.
    std::vector<std::tuple<std::size_t, std::size_t, int, std::string_view>> arcs;
    for (const Arc& arc : net.arcs) {
        arcs.emplace_back(arc.transition, arc.place, static_cast<int>(arc.kind),
                          arc.weight ? arc.weight->text().c_str() : "1");
    }
    std::ranges::sort(arcs);
    for (const auto& [transition, place, kind, weight] : arcs) {
        add("arc", std::to_string(transition), std::to_string(place), std::to_string(kind), weight);
    }
    if (needs_order_of_arcs(net)) {
        std::vector<std::string> inputs(net.transitions.size());
        for (const Arc& arc : net.arcs) {
            if (arc.kind == ArcKind::input) inputs[arc.transition] += std::to_string(arc.place) + " ";
        }
        for (const std::string& places : inputs) add("inputs", places);
    }
    for (const pnsim::Flow& flow : net.flows) add("flow", flow.name, places_text(flow));
    for (const Definition& measure : net.measures) add("measure", measure.name, measure.value.text());
    const boost::uuids::uuid hash = boost::uuids::name_generator_sha1(boost::uuids::uuid{})(text.data(), text.size());
    // A UUID has fixed bits in its seventh and ninth bytes.
    return fmt::format("{:02x}{:02x}", fmt::join(hash.begin(), hash.begin() + 4, ""),
                       fmt::join(hash.end() - 4, hash.end(), ""));
}

}  // namespace pnsim::net
