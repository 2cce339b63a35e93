// Writes reachability, invariants and the token game as JSON. It builds the text directly, because the weights of an
// invariant may have more digits than a JSON library's numbers hold.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <nlohmann/json.hpp>

#include "pnsim/report/markings.hpp"

namespace pnsim {
namespace {

using Texts = std::vector<std::string>;

std::string literal(const nlohmann::json& value) {
    return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class Value>
std::string or_null(const std::optional<Value>& value) {
    return value ? literal(*value) : "null";
}

std::string member(const std::string& key, const std::string& value) { return literal(key) + ":" + value; }
std::string object(const Texts& members) { return fmt::format("{{{}}}", fmt::join(members, ",")); }
std::string array(const Texts& items) { return fmt::format("[{}]", fmt::join(items, ",")); }

/// Returns an array of the names at these indices.
std::string named(const std::vector<std::uint32_t>& indices, const Texts& names) {
    Texts items;
    for (const std::uint32_t index : indices) items.push_back(literal(names[index]));
    return array(items);
}

std::string marking_of(const Texts& places, const std::vector<std::int64_t>& marking) {
    Texts marked;
    for (std::size_t p = 0; p < marking.size(); ++p) {
        if (marking[p] != 0) marked.push_back(member(places[p], literal(marking[p])));
    }
    return object(marked);
}

std::string events_of(const std::vector<Turn::Event>& events) {
    Texts items;
    for (const Turn::Event& event : events)
        items.push_back(literal({{"time", event.time}, {"transition", event.transition}}));
    return array(items);
}

/// Adds the answer under `key`, and the firings and the marking of its witness under keys that start with `prefix`.
void add_verdict(Texts& members, const Reachability& found, const std::string& key, const std::string& prefix,
                 const Verdict& verdict) {
    members.insert(
        members.end(),
        {member(key, or_null(verdict.holds)),
         member(prefix + "trace", verdict.witness ? named(verdict.witness->firings, found.transitions) : "null"),
         member(prefix + "marking", verdict.witness ? marking_of(found.places, verdict.witness->marking) : "null")});
}

void add_bounds(Texts& members, const Reachability& found) {
    std::vector<std::uint32_t> growing;
    Texts bounds;
    for (std::uint32_t p = 0; p < found.bounds.size(); ++p) {
        if (found.bounds[p] == omega) growing.push_back(p);
        bounds.push_back(
            member(found.places[p], found.bounds[p] == omega ? literal("unbounded") : or_null(found.bounds[p])));
    }
    members.insert(members.end(), {member("bounded", or_null(found.bounded)),
                                   member("unbounded_places", found.bounded ? named(growing, found.places) : "null"),
                                   member("bounds", object(bounds))});
    if (!found.pump) return;
    members.push_back(member("pump", object({member("prefix", named(found.pump->prefix.firings, found.transitions)),
                                             member("loop", named(found.pump->loop, found.transitions)),
                                             member("grow", named(found.pump->grow, found.places))})));
}

std::string weights_of(const Invariants::Family& family, const Texts& names) {
    Texts all;
    for (const Invariant& invariant : family.members) {
        Texts terms;
        for (const Invariant::Term& term : invariant.terms) terms.push_back(member(names[term.node], term.weight));
        all.push_back(object(terms));
    }
    return array(all);
}

std::string totals_of(const Invariants::Family& family) {
    Texts totals;
    for (const Invariant& invariant : family.members) totals.push_back(invariant.total);
    return array(totals);
}

}  // namespace

std::string as_json(const Reachability& found) {
    constexpr std::array cutoffs{"null", R"("states")", R"("memory")", R"("interrupted")", R"("unbounded")"};
    Texts members{member("name", literal(found.name)),
                  member("complete", literal(found.is_complete())),
                  member("stopped_by", cutoffs.at(static_cast<std::size_t>(found.cutoff))),
                  member("states", literal(found.states)),
                  member("edges", literal(found.edges)),
                  member("deadlocks", literal(found.deadlocks)),
                  member("max_in_place", literal(found.max_in_place)),
                  member("max_per_marking", fmt::format("{:.0f}", found.max_per_marking))};
    if (found.verdicts || found.pump) add_bounds(members, found);
    if (const auto& verdicts = found.verdicts) {
        add_verdict(members, found, "safe", "safe_", verdicts->safe);
        add_verdict(members, found, "conservative", "conservative_", verdicts->conservative);
        add_verdict(members, found, "deadlock", "deadlock_", verdicts->deadlock);
        add_verdict(members, found, "live", "live_", verdicts->live);
        add_verdict(members, found, "reversible", "reversible_", verdicts->reversible);
        const auto& lost = verdicts->lost_transition;
        const auto& dead = verdicts->dead_transitions;
        members.insert(members.end(), {member("lost_transition", lost ? literal(found.transitions[*lost]) : "null"),
                                       member("quasi_live", or_null(verdicts->quasi_live.holds)),
                                       member("dead_transitions", dead ? named(*dead, found.transitions) : "null")});
    }
    if (found.find) add_verdict(members, found, "found", "", found.find->answer);
    if (found.assertion) add_verdict(members, found, "assertion", "assertion_", found.assertion->answer);
    members.push_back(member("notes", literal(found.notes)));
    return object(members) + "\n";
}

std::string as_json(const Turn& turn) {
    Texts members{member("fired", events_of(turn.fired)), member("firings", literal(turn.firings)),
                  member("time", or_null(turn.time)),     member("marking", marking_of(turn.places, turn.marking)),
                  member("moves", literal(turn.moves)),   member("future", events_of(turn.future))};
    if (turn.why) members.push_back(member("obstacles", literal(turn.why->obstacles)));
    return object(members) + "\n";
}

std::string as_json(const Picture& picture) {
    return object({member("bytes", literal(picture.bytes.size())), member("notes", literal(picture.notes))}) + "\n";
}

std::string as_json(const Invariants& found) {
    return object({member("name", literal(found.name)), member("complete", literal(found.is_complete())),
                   member("place_semiflows", weights_of(found.place_semiflows, found.places)),
                   member("place_semiflow_totals", totals_of(found.place_semiflows)),
                   member("transition_semiflows", weights_of(found.transition_semiflows, found.transitions)),
                   member("place_flows", weights_of(found.place_flows, found.places)),
                   member("place_flow_totals", totals_of(found.place_flows)), member("notes", literal(found.notes))}) +
           "\n";
}

}  // namespace pnsim
