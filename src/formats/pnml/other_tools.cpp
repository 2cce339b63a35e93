#include "formats/pnml/other_tools.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "model/names.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// The names of the settings in use that standard PNML has no label for.
std::vector<std::string> nonstandard_settings(const Net& net, const WriteOptions& options) {
    std::set<std::string> names;
    for (const Place& place : net.places) {
        for (const Setting& setting : settings_of(place)) {
            if (setting.name != "tokens" || !standard_count(*place.tokens, options)) names.insert(setting.name);
        }
    }
    for (const Transition& transition : net.transitions) {
        for (const Setting& setting : settings_of(transition)) names.insert(setting.name);
    }
    return {names.begin(), names.end()};
}

/// What other tools make of an arc, in words that "at" and a list of transitions can follow; empty if they read it as
/// we do. `shares_ends` says whether an input or read arc joins the same two nodes as another.
std::string misreading_of(const Arc& arc, bool shares_ends, const WriteOptions& options) {
    const std::optional<double> weight = arc.weight ? standard_count(*arc.weight, options) : 1;
    if (arc.kind == ArcKind::reset)
        return "Other tools that have no reset arcs, such as TAPAAL and PIPE, refuse the file or leave the place as it "
               "is";
    if (weight.value_or(0) < 1) return "Other tools read the weight 1 where an arc's weight varies or is 0";
    if (arc.kind == ArcKind::inhibitor && weight > 1)
        return "Other tools whose inhibitor arcs only test for an empty place, such as pm4py and PIPE, lose the "
               "threshold";
    if (arc.kind != ArcKind::read) return {};
    if (shares_ends) return "Other tools may add a read arc's weight to that of the arc beside it, or refuse the two";
    return "Other tools see a read arc as two arcs that take the tokens and put them back";
}

}  // namespace

std::optional<double> standard_count(const Expression& count, const WriteOptions& options) {
    if (const auto number = as_number(count.text())) return std::round(*number);
    const std::optional<double> value = options.value_of ? options.value_of(count) : std::nullopt;
    return value && *value < 1e15 ? std::optional(std::round(*value)) : std::nullopt;
}

std::vector<std::string> losses_in_other_tools(const Net& net, const WriteOptions& options) {
    Notes notes;
    if (const std::vector<std::string> settings = nonstandard_settings(net, options); !settings.empty())
        notes.push_back("Other tools ignore pnsim's settings, so there the net has no " + listed(settings, "or") + ".");

    std::vector<std::pair<std::size_t, std::size_t>> needs;
    for (const Arc& arc : net.arcs) {
        if (arc.kind == ArcKind::input || arc.kind == ArcKind::read) needs.emplace_back(arc.transition, arc.place);
    }
    std::ranges::sort(needs);
    std::map<std::string, std::set<std::size_t>> misread;
    for (const Arc& arc : net.arcs) {
        const bool shares_ends = std::ranges::equal_range(needs, std::pair(arc.transition, arc.place)).size() > 1;
        if (const std::string how = misreading_of(arc, shares_ends, options); !how.empty())
            misread[how].insert(arc.transition);
    }
    for (const auto& [how, transitions] : misread) {
        std::vector<std::string> names;
        for (const std::size_t t : transitions) names.push_back(called(net.transitions[t]));
        notes.push_back(how + ", at " + listed(names) + ".");
    }
    if (std::ranges::count(net.arcs, ArcKind::inhibitor, &Arc::kind) > 0)
        notes.emplace_back(
            "Other tools that read only standard PNML take an inhibitor arc for an input arc. pm4py, ProM, TAPAAL, "
            "PIPE and Tina know it.");
    return notes;
}

}  // namespace pnsim::formats
