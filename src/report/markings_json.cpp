// Writes reachability, invariants and the token game as JSON.
#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "pnsim/report/markings.hpp"
#include "report/json_object.hpp"

namespace pnsim {
namespace {

using report::json_if;
using report::JsonObject;
using report::RawJson;
using Texts = std::vector<std::string>;

Texts names_at(const std::vector<std::uint32_t>& indices, const Texts& names) {
    Texts items;
    for (const std::uint32_t index : indices) items.push_back(names[index]);
    return items;
}

JsonObject marking_json(const Texts& places, const std::vector<std::int64_t>& marking) {
    JsonObject marked;
    for (std::size_t p = 0; p < marking.size(); ++p) {
        if (marking[p] != 0) marked.add(places[p], marking[p]);
    }
    return marked;
}

/// Adds the answer under `key`, and the firings and the marking of its witness under keys that start with `prefix`.
void add_verdict(JsonObject& json, const Reachability& found, const std::string& key, const std::string& prefix,
                 const Verdict& verdict) {
    const std::optional<Trace>& witness = verdict.witness;
    json.add(key, verdict.holds)
        .add(prefix + "trace", witness ? std::optional(names_at(witness->firings, found.transitions)) : std::nullopt)
        .add(prefix + "marking", witness ? std::optional(marking_json(found.places, witness->marking)) : std::nullopt);
}

void add_bounds(JsonObject& json, const Reachability& found) {
    Texts growing;
    JsonObject bounds;
    for (std::size_t p = 0; p < found.bounds.size(); ++p) {
        if (found.bounds[p] == omega) {
            bounds.add(growing.emplace_back(found.places[p]), "unbounded");
        } else {
            bounds.add(found.places[p], found.bounds[p]);
        }
    }
    json.add("bounded", found.bounded)
        .add("unbounded_places", json_if(found.bounded.has_value(), [&] { return growing; }))
        .add("bounds", bounds);
    if (!found.pump) return;
    json.add("pump", JsonObject()
                         .add("prefix", names_at(found.pump->prefix.firings, found.transitions))
                         .add("loop", names_at(found.pump->loop, found.transitions))
                         .add("grow", names_at(found.pump->grow, found.places)));
}

}  // namespace

std::string as_json(const Reachability& found) {
    constexpr std::array cutoffs{"null", R"("states")", R"("memory")", R"("interrupted")", R"("unbounded")"};
    JsonObject json;
    json.add("name", found.name)
        .add("complete", found.is_complete())
        .add("stopped_by", RawJson{cutoffs.at(static_cast<std::size_t>(found.cutoff))})
        .add("states", found.states)
        .add("edges", found.edges)
        .add("deadlocks", found.deadlocks)
        .add("max_in_place", found.max_in_place)
        .add("max_per_marking", RawJson{fmt::format("{:.0f}", found.max_per_marking)});
    if (found.verdicts || found.pump) add_bounds(json, found);
    if (const auto& verdicts = found.verdicts) {
        add_verdict(json, found, "safe", "safe_", verdicts->safe);
        add_verdict(json, found, "conservative", "conservative_", verdicts->conservative);
        add_verdict(json, found, "deadlock", "deadlock_", verdicts->deadlock);
        add_verdict(json, found, "live", "live_", verdicts->live);
        add_verdict(json, found, "reversible", "reversible_", verdicts->reversible);
        const auto& lost = verdicts->lost_transition;
        const auto& dead = verdicts->dead_transitions;
        json.add("lost_transition", lost ? std::optional(found.transitions[*lost]) : std::nullopt)
            .add("quasi_live", verdicts->quasi_live.holds)
            .add("dead_transitions", dead ? std::optional(names_at(*dead, found.transitions)) : std::nullopt);
    }
    if (found.find) add_verdict(json, found, "found", "", found.find->answer);
    if (found.assertion) add_verdict(json, found, "assertion", "assertion_", found.assertion->answer);
    return json.add("notes", found.notes).line();
}

std::string as_json(const Turn& turn) {
    const auto time_json = [](double time) { return RawJson{nlohmann::json(time).dump()}; };
    const auto event_json = [&](const Turn::Event& event) {
        return JsonObject().add("time", time_json(event.time)).add("transition", event.transition);
    };
    JsonObject json;
    json.add("fired", turn.fired, event_json)
        .add("firings", turn.firings)
        .add("time", turn.time ? std::optional(time_json(*turn.time)) : std::nullopt)
        .add("marking", marking_json(turn.places, turn.marking))
        .add("moves", turn.moves)
        .add("future", turn.future, event_json);
    if (turn.why) json.add("obstacles", turn.why->obstacles);
    return json.line();
}

std::string as_json(const Picture& picture) {
    return JsonObject().add("bytes", picture.bytes.size()).add("notes", picture.notes).line();
}

std::string as_json(const Invariants& found) {
    const auto weights_of = [](const Texts& names) {
        return [&names](const Invariant& invariant) {
            JsonObject weights;
            for (const Invariant::Term& term : invariant.terms) weights.add(names[term.node], RawJson{term.weight});
            return weights;
        };
    };
    const auto total = [](const Invariant& invariant) { return RawJson{invariant.total}; };
    return JsonObject()
        .add("name", found.name)
        .add("complete", found.is_complete())
        .add("place_semiflows", found.place_semiflows.members, weights_of(found.places))
        .add("place_semiflow_totals", found.place_semiflows.members, total)
        .add("transition_semiflows", found.transition_semiflows.members, weights_of(found.transitions))
        .add("place_flows", found.place_flows.members, weights_of(found.places))
        .add("place_flow_totals", found.place_flows.members, total)
        .add("notes", found.notes)
        .line();
}

}  // namespace pnsim
