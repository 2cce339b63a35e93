// Writes reachability, invariants and the token game as JSON.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "pnsim/report/markings.hpp"
#include "report/cutoff.hpp"
#include "report/json_object.hpp"
#include "report/lists.hpp"

namespace pnsim {
namespace {

using report::json_if;
using report::JsonObject;
using report::names_at;
using report::RawJson;
using Texts = std::vector<std::string>;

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
    if (found.in_time) json.add(prefix + "trace_times", witness ? std::optional(witness->times) : std::nullopt);
}

void add_liveness(JsonObject& json, const Reachability& found) {
    JsonObject levels;
    for (std::size_t t = 0; t < found.verdicts->liveness.size(); ++t) {
        const std::optional<Liveness>& level = found.verdicts->liveness[t];
        levels.add(found.transitions[t], json_if(level.has_value(), [&] { return static_cast<int>(*level); }));
    }
    json.add("liveness", levels);
}

void add_soundness(JsonObject& json, const Reachability& found) {
    const Reachability::Soundness soundness = found.soundness.value_or(Reachability::Soundness{});
    add_verdict(json, found, "sound", "sound_", soundness.sound);
    json.add("completes", soundness.completes.holds).add("ends_cleanly", soundness.ends_cleanly.holds);
}

JsonObject formula_json(const Reachability& found, const Reachability::Formula& formula) {
    JsonObject json;
    json.add("formula", formula.text);
    add_verdict(json, found, "holds", "", formula.answer);
    json.add("loop", json_if(!formula.loop.empty(), [&] { return names_at(formula.loop, found.transitions); }));
    return json;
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
    JsonObject pump;
    pump.add("prefix", names_at(found.pump->prefix.firings, found.transitions));
    if (found.in_time) pump.add("prefix_times", found.pump->prefix.times);
    json.add("pump", pump.add("loop", names_at(found.pump->loop, found.transitions))
                         .add("grow", names_at(found.pump->grow, found.places)));
}

}  // namespace

std::string as_json(const Reachability& found) {
    const Reachability::Digits counts = found.exact_counts();
    const auto if_known = [](const std::string& digits) { return RawJson{digits.empty() ? "null" : digits}; };
    JsonObject json;
    json.add("name", found.name)
        .add("method", std::string_view(found.method == SearchMethod::symbolic ? "symbolic" : "explicit"))
        .add("complete", found.is_complete())
        .add("stopped_by", report::cutoff_json(found.cutoff))
        .add("states", RawJson{counts.states})
        .add("edges", RawJson{counts.edges})
        .add("state_classes", found.state_classes)
        .add("tangible", if_known(counts.tangible))
        .add("vanishing", if_known(counts.vanishing))
        .add("deadlocks", RawJson{counts.deadlocks})
        .add("max_in_place", found.max_in_place)
        .add("max_per_marking", RawJson{fmt::format("{:.0f}", found.max_per_marking)});
    if (found.verdicts || found.pump) add_bounds(json, found);
    if (const auto& verdicts = found.verdicts) {
        add_verdict(json, found, "safe", "safe_", verdicts->safe);
        add_verdict(json, found, "conservative", "conservative_", verdicts->conservative);
        add_verdict(json, found, "deadlock", "deadlock_", verdicts->deadlock);
        add_verdict(json, found, "live", "live_", verdicts->live);
        add_verdict(json, found, "reversible", "reversible_", verdicts->reversible);
        add_verdict(json, found, "home_state", "home_", verdicts->home_state);
        const auto& lost = verdicts->lost_transition;
        const auto& dead = verdicts->dead_transitions;
        json.add("lost_transition", lost ? std::optional(found.transitions[*lost]) : std::nullopt)
            .add("quasi_live", verdicts->quasi_live.holds)
            .add("dead_transitions", dead ? std::optional(names_at(*dead, found.transitions)) : std::nullopt);
        add_liveness(json, found);
        add_soundness(json, found);
    }
    if (found.find) add_verdict(json, found, "found", "", found.find->answer);
    if (found.assertion) add_verdict(json, found, "assertion", "assertion_", found.assertion->answer);
    if (!found.formulas.empty())
        json.add("formulas", found.formulas, [&](const auto& formula) { return formula_json(found, formula); });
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
    JsonObject by_class;
    for (std::size_t p = 0; p < turn.marking_by_class.size(); ++p) {
        if (turn.marking[p] != 0 && !turn.marking_by_class[p].empty())
            by_class.add(turn.places[p], marking_json(turn.classes, turn.marking_by_class[p]));
    }
    if (!turn.classes.empty()) json.add("classes", by_class);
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
