// Replaces Erlang and hyperexponential delays by exponential phases, and drops counters from the state.
#include "markov/markov_net.hpp"

#include <algorithm>

#include "net/semantics/formula_rule.hpp"
#include "statespace/explicit/state_set.hpp"
#include "statespace/untimed.hpp"
#include "support/words.hpp"

namespace pnsim::markov {
namespace {

using net::Code;
using net::Formula;
using net::Op;
using net::Transition;

Formula formula_of(Code code, const Transition& owner, const std::string& setting) {
    return {std::move(code), Expression(setting, owner.position, quote(owner.name))};
}

net::Delay exponential(Formula mean) { return {.law = Distribution::exponential_by_mean, .values = {std::move(mean)}}; }

/// The transition's constant tests and one more, for a phase transition that has none of its arcs.
std::vector<net::Test> tests_of(const Transition& transition, net::Test own) {
    std::vector<net::Test> tests = transition.tests;
    tests.insert(tests.end(), transition.room.begin(), transition.room.end());
    tests.push_back(own);
    return tests;
}

/// A guard that holds in the markings in which the transition has no concession.
Formula disabling_of(const CoreNet& net, const Transition& transition) {
    return formula_of(net::code::operation(Op::logical_not, net::concession_formula(net, transition)), transition,
                      "guard");
}

void require_no_restart(const CoreNet& net, const Transition& own) {
    for (const PlaceId place : own.needed_places()) {
        for (const Transition& rival : net.transitions) {
            const net::ArcEffect* effect = rival.effect_on(place);
            if (&rival == &own || effect == nullptr || !effect->is_loop()) continue;
            refuse_to_solve(own,
                            "has a delay that is not exponential, and " + quote(rival.name) + " may restart its clock");
        }
    }
}

/// One number can stand for the clock's progress only if there is one clock, and the marking tells when it is dropped.
void require_one_plain_clock(const CoreNet& net, TransitionId id) {
    const Transition& own = net.transitions[id];
    const std::string has = "has a delay that is not exponential, ";
    if (own.max_clocks > 1) refuse_to_solve(own, has + "and more than one server");
    if (!own.delay.is_constant() || !own.servers.is_constant() || !own.variable_tests.empty() ||
        !own.has_constant_arcs()) {
        refuse_to_solve(own, has + "and arguments, servers or arcs that vary with the marking");
    }
    if (own.clock == ClockRule::intermediate && own.memory != Memory::resume) require_no_restart(net, own);
    for (const net::ArcEffect& input : own.effects) {
        if (!input.takes() || own.clock != ClockRule::token) continue;
        const bool disabled_by_loss = net.places[input.place].bound <= input.pre.fixed && own.memory != Memory::resume;
        for (const Transition& rival : net.transitions) {
            const net::ArcEffect* effect = rival.effect_on(input.place);
            if (&rival == &own || effect == nullptr || !effect->may_remove()) continue;
            if (disabled_by_loss && !effect->may_add()) continue;
            refuse_to_solve(own, has + "and " + quote(rival.name) + " may take the token that it serves");
        }
    }
}

/// The method of phases: a hidden place holds the stage of an Erlang delay, or the branch of a hyperexponential one.
void expand_phases(CoreNet& net, TransitionId id) {
    Transition own = net.transitions[id];
    const net::DelayValues law = own.delay.constants();
    const bool erlang = law.law == Distribution::erlang;
    if (erlang && law.values[0] > statespace::StateSet::most_states)
        refuse_to_solve(own, "has more phases than a chain can have states");
    const Tokens last = erlang ? static_cast<Tokens>(law.values[0]) - 1 : std::ssize(law.values);
    const auto phase = static_cast<PlaceId>(net.places.size());
    net.places.push_back({.name = own.name, .position = own.position, .bound = last});
    const auto add_immediate = [&](std::vector<net::Test> tests, Formula guard, net::ArcEffect effect, double weight) {
        net.transitions.push_back({.name = own.name,
                                   .position = own.position,
                                   .origin = own.origin,
                                   .phase = net::Phase::end_of_hold,
                                   .tests = std::move(tests),
                                   .guard = std::move(guard),
                                   .effects = {std::move(effect)},
                                   .priority_class = UINT32_MAX,
                                   .priority = Formula(net::infinity),
                                   .weight = Formula(weight)});
    };
    const net::ArcEffect restart{.place = phase, .reset = true};
    if (own.memory == Memory::resample) add_immediate({{phase, 1}}, disabling_of(net, own), restart, 1);
    if (erlang) {
        own.delay = exponential(Formula(law.values[1] / law.values[0]));
        Transition advance = own;
        advance.room.clear();
        advance.tests = tests_of(own, {phase, 0, last - 1});
        advance.effects = {{.place = phase, .post = {1}}};
        net.transitions.push_back(std::move(advance));
        own.tests.push_back({phase, last});
    } else {
        Code mean = net::code::number(1);
        for (Tokens branch = 1; branch <= last; ++branch) {
            if (law.weights[branch - 1] == 0) continue;
            add_immediate(tests_of(own, {phase, 0, 0}), own.guard, {.place = phase, .post = {branch}},
                          law.weights[branch - 1]);
            const Code chosen = net::code::operation(Op::equal, net::code::tokens(phase),
                                                     net::code::number(static_cast<double>(branch)));
            mean = net::code::choice(chosen, net::code::number(law.values[branch - 1]), mean);
        }
        own.delay = exponential(formula_of(mean, own, "delay"));
    }
    own.effects.push_back(restart);
    net.transitions[id] = std::move(own);
}

void make_exponential(const CoreNet& original, MarkovNet& markov, TransitionId id) {
    CoreNet& net = markov.net;
    Transition& own = net.transitions[id];
    const Distribution law = own.delay.law;
    if (own.delay.is_constant() && own.delay.constants().is_never()) {
        own.delay = exponential(Formula(net::infinity));
        return;
    }
    const bool is_general =
        !is_exponential(law) && law != Distribution::erlang && law != Distribution::hyperexponential;
    if (!is_general && own.memory == Memory::repeat)
        refuse_to_solve(own, "has memory=repeat, under which a delay is no longer exponential");
    statespace::require_marking_decides(own.speed);
    for (const auto* formulas : {&own.delay.values, &own.delay.weights, &own.servers.variable}) {
        for (const Formula& formula : *formulas) statespace::require_marking_decides(formula);
    }
    if (is_general) markov.general.push_back(id);
    if (is_general || is_exponential(law)) return;
    require_one_plain_clock(original, id);
    expand_phases(net, id);
}

}  // namespace

void refuse_to_solve(const Transition& transition, const std::string& cause) {
    throw Error(transition.position, quote(transition.name) + " " + cause + ", so the net has no Markov chain",
                "Simulate it with pnsim run", DiagnosticCode::needs_simulation, transition.name);
}

CompiledNet with_condition_as_guard(CompiledNet net) {
    if (net.condition) net.transitions.push_back({.name = "`SolveOptions::stop_when`", .guard = *net.condition});
    return net;
}

Tokens MarkovNet::level(const Marking& marking) const {
    Tokens sum = 0;
    for (const PlaceId place : open) sum += std::min(marking[place], net::unlimited / 8 - sum);
    return sum;
}

bool MarkovNet::stops_in(const Marking& marking) const {
    return net.condition && net::MarkingRule(net, marking).value(*net.condition) != 0;
}

MarkovNet markov_net(const CompiledNet& net, bool has_horizon) {
    net::require_known_timing(net);
    MarkovNet markov{.net = net, .first_phase = net.places.size()};
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        if (net.transitions[t].is_timed()) {
            make_exponential(net, markov, t);
        } else {
            statespace::require_marking_decides(net.transitions[t].weight);
        }
    }
    statespace::require_marking_is_state(net);

    for (const net::Place& place : markov.net.places) {
        markov.dropped.push_back(place.counter && place.fed && place.bound == net::unlimited);
    }
    const auto keep_those_in = [&](const Formula& formula) {
        for (const net::Instruction& step : formula.code()) {
            if (step.op == Op::tokens) markov.dropped[step.index] = false;
        }
    };
    if (net.condition) {
        statespace::require_marking_decides(*net.condition);
        keep_those_in(*net.condition);
    }
    for (const net::Statistic& statistic : net.statistics) {
        if (statistic.asks_about_customers()) {
            throw Error(
                net.position,
                "a measure asks about single customers, with average or where=, and a marking does not know them",
                "Simulate the net with pnsim run", DiagnosticCode::needs_simulation);
        }
        statespace::require_marking_decides(statistic.state);
        if (has_horizon) keep_those_in(statistic.state);
    }
    for (Transition& transition : markov.net.transitions) {
        std::erase_if(transition.effects, [&](const net::ArcEffect& effect) { return markov.dropped[effect.place]; });
    }
    markov.net.place_uses.resize(markov.net.places.size());
    markov.net.routes.assign(markov.net.transitions.size(), {});
    for (PlaceId p = 0; p < net.places.size(); ++p) {
        const bool fed = net.places[p].fed || p >= net.shown_places();
        if (net.places[p].bound == net::unlimited && fed && !markov.dropped[p]) markov.open.push_back(p);
    }
    return markov;
}

}  // namespace pnsim::markov
