// The theorems are in Murata (Proc. IEEE 77(4), 1989). Those of linear algebra, and that of the empty siphon, hold for
// any rule that fires less often or leaves fewer tokens than the plain one. Those of siphons and traps need the plain
// rule itself.
#include "statespace/theorems.hpp"

#include <algorithm>

#include "statespace/coverability/omega_marking.hpp"
#include "support/words.hpp"

namespace pnsim::statespace {
namespace {

std::string set_text(std::span<const PlaceId> places, const Structure& found) {
    constexpr std::size_t shown = 12;
    std::string text;
    for (const PlaceId p : places.first(std::min(shown, places.size())))
        text += (text.empty() ? "" : ", ") + printable(found.places[p]);
    return "{" + text + (places.size() > shown ? ", …}" : "}");
}

std::string choice_class(const Structure::Classes& classes) {
    if (classes.marked_graph) return "a marked graph";
    if (classes.state_machine) return "a state machine";
    if (classes.free_choice) return "free-choice";
    return classes.extended_free_choice ? "extended free-choice" : "asymmetric-choice";
}

/// Commoner's theorem, and its two halves for wider classes. A place without arcs is a siphon, but it harms nothing.
void conclude_from_siphons(const net::OrdinaryArcs& arcs, Structure& found) {
    if (const Structure::PlaceSet* siphon = siphon_without_marked_trap(arcs, found)) {
        if (!found.classes.extended_free_choice) return;
        found.live = {false, "It is " + choice_class(found.classes) + " and the siphon " +
                                 set_text(siphon->places, found) + " holds no marked trap, so it is not live."};
    } else if (found.siphons.complete || found.siphon_trap_property == true) {
        const std::string every = found.siphon_trap_property == true ? "every siphon" : "every siphon with arcs";
        found.deadlock_free = {true, "It is ordinary and " + every + " holds a marked trap, so it cannot deadlock."};
        if (!found.classes.asymmetric_choice) return;
        found.live = {
            true, "It is " + choice_class(found.classes) + " and " + every + " holds a marked trap, so it is live."};
    }
}

}  // namespace

std::vector<std::string> departures_from_plain_rule(const CoreNet& net) {
    using net::ArcEffect;
    using net::Transition;
    std::vector<std::string> found;
    const auto note_if = [&](const char* feature, const auto& has_it) {
        if (std::ranges::any_of(net.transitions, has_it)) found.emplace_back(feature);
    };
    const auto inhibits = [&](const net::Test& test) {
        return test.high < net::unlimited && test.place < net.shown_places();
    };
    const auto counts = [](const Transition& t, net::VariableTest::Kind kind) {
        return std::ranges::count(t.variable_tests, kind, &net::VariableTest::kind) > 0;
    };
    const auto varies = [](const ArcEffect& effect) { return !effect.pre.is_constant() || !effect.post.is_constant(); };
    const auto may_fill = [&](const ArcEffect& effect) { return net::may_exceed_capacity(net, effect); };
    const auto is_immediate = [](const Transition& t) { return t.phase == net::Phase::immediate; };
    const auto first_immediate = std::ranges::find_if(net.transitions, is_immediate);
    const bool has_holds = net.transitions.size() > net.shown_transitions();

    note_if("inhibitor arcs", [&](const Transition& t) {
        return std::ranges::any_of(t.tests, inhibits) || counts(t, net::VariableTest::Kind::inhibitor);
    });
    note_if("reset arcs", [](const Transition& t) { return std::ranges::any_of(t.effects, &ArcEffect::reset); });
    note_if("guards", [](const Transition& t) { return !t.guard.is_constant() || t.guard.is(0) || !t.where.is(1); });
    note_if("capacities", [&](const Transition& t) { return std::ranges::any_of(t.effects, may_fill); });
    note_if("varying weights", [&](const Transition& t) {
        return std::ranges::any_of(t.effects, varies) || counts(t, net::VariableTest::Kind::read);
    });
    note_if("joins", &Transition::is_join);
    note_if("priorities", [&](const Transition& t) { return is_immediate(t) && !t.has_priority_of(*first_immediate); });
    if (has_holds) found.emplace_back("holds");
    note_if("immediate beside timed transitions", [&](const Transition& t) {
        return !has_holds && t.is_timed() && first_immediate != net.transitions.end();
    });
    if (found.empty() && !is_monotone(net))
        found.emplace_back("rates, speeds, servers or weights of choices that may be 0");
    return found;
}

const Structure::PlaceSet* siphon_without_marked_trap(const net::OrdinaryArcs& arcs, const Structure& found) {
    const auto siphon = std::ranges::find_if(found.siphons.members, [&](const Structure::PlaceSet& set) {
        return !set.has_marked_trap && !arcs.places.postsets[set.places.front()].empty();
    });
    return siphon == found.siphons.members.end() ? nullptr : &*siphon;
}

void draw_conclusions(const net::OrdinaryArcs& arcs, std::span<const PlaceId> empty_siphon, Structure& found) {
    if (found.structurally_bounded.holds == true)
        found.bounded = {true, "It is structurally bounded, so it is bounded from any initial marking."};
    if (arcs.has_varying_weights || found.transitions.empty()) return;
    if (found.voided_by.empty() && found.classes.ordinary) conclude_from_siphons(arcs, found);
    std::vector<PlaceId> starving;
    std::ranges::copy_if(empty_siphon, std::back_inserter(starving),
                         [&](PlaceId p) { return !arcs.places.postsets[p].empty(); });
    std::ranges::sort(starving);
    if (!starving.empty()) {
        found.live = {false,
                      "The siphon " + set_text(starving, found) +
                          " starts empty and stays so. The transitions that need it are dead, so the net is not live."};
    } else if (!found.live.holds && found.repetitive.holds == false) {
        found.live = {false, "It is not repetitive, so it is not live from any initial marking."};
    }
    // A live and bounded free-choice net is covered by state machines, each of which keeps its tokens.
    if (found.live.holds == true && found.classes.extended_free_choice && found.structurally_bounded.holds == false) {
        found.bounded = {false, "It is " + choice_class(found.classes) +
                                    " and live but not structurally bounded, so it is unbounded."};
    }
}

}  // namespace pnsim::statespace
