// Finds the common modelling pitfalls in a net and its figures, and adds a note for each.
#include "metrics/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_set>

#include "net/flows/full_load.hpp"
#include "net/flows/workload.hpp"
#include "net/semantics/marking_rule.hpp"
#include "support/words.hpp"

namespace pnsim::metrics {
namespace {

/// Whether tokens come from outside, to a place that they leave again. Those of a closed net are as likely to be the
/// states of machines as to be customers.
bool has_arrivals(const net::CompiledNet& net) {
    const auto feeds_a_queue = [&](const net::ArcEffect& effect) {
        return effect.may_add() && effect.place < net.shown_places() && !net.places[effect.place].counter;
    };
    for (net::TransitionId t = 0; t < net.stations.size(); ++t) {
        if (std::ranges::none_of(net.transitions[net.stations[t].start].effects, &net::ArcEffect::may_remove) &&
            std::ranges::any_of(net.transitions[t].effects, feeds_a_queue))
            return true;
    }
    return false;
}

/// Whether some place outside the flows could have been taken for a place of customers.
bool has_other_candidates(const net::CompiledNet& net) {
    for (net::PlaceId p = 0; p < net.shown_places(); ++p) {
        if (net.flow_of(p) == net::none && !net.places[p].counter && net.place_uses[p].pool == 0) return true;
    }
    return false;
}

void note_flows(const net::CompiledNet& net, Results& results) {
    if (net.flows.empty()) {
        // A model with measures has said what its author wants to know.
        if (!net.measures.empty() || !has_arrivals(net)) return;
        results.notes.emplace_back(
            "No flow of customers is declared, and the net does not single one out. For arrival rates, sojourn times "
            "and percentiles, name the places that customers pass through: `set_flow()` jobs=queue,busy.");
    } else if (!net.flows.front().declared && has_other_candidates(net)) {
        results.notes.emplace_back(
            "The tokens in " + listed(results.flows.front().places) + " were taken to be the customers",
            "To choose others, use `set_flow()` NAME=PLACE,PLACE");
    }
}

void note_blocked_entrances(const net::CompiledNet& net, Results& results) {
    for (const net::Flow& flow : net.flows) {
        for (const net::TransitionId part : flow.entrances) {
            const TransitionResults& entrance = results.transitions[net.transitions[part].origin];
            if (!(entrance.blocked.value > 0)) continue;
            results.notes.push_back(fmt::format(
                "A full place blocked the entrance {} for {:.3g}% of the time. Those who would have come then count "
                "neither as arrivals nor as lost; when_full=lose would count them as both.",
                quote(entrance.name), 100 * entrance.blocked.value));
        }
    }
}

/// Warns of a transition that has the default of one server although it could have served several tokens at once, if it
/// uses a pool of several or competes for its tokens.
void note_single_servers(const net::CompiledNet& net, Results& results) {
    std::vector<std::string> names;
    for (net::TransitionId t = 0; t < net.stations.size(); ++t) {
        const net::Transition& transition = net.transitions[t];
        // A rate or speed that depends on the queue length may already model several servers.
        if (!net.stations[t].default_servers || !transition.is_timed() || net::pace_follows_queue(transition)) continue;
        bool takes_tokens = false;
        bool could_serve_several = true;
        bool may_be_unintended = false;
        for (const net::ArcEffect& effect : transition.effects) {
            const PlaceResults& place = results.places[effect.place];
            may_be_unintended = may_be_unintended ||
                                ((effect.may_add() || effect.may_remove()) && net.place_uses[effect.place].pool > 1);
            if (!effect.takes()) continue;
            takes_tokens = true;
            may_be_unintended = may_be_unintended || (effect.may_remove() && place.ways_out.size() > 1);
            could_serve_several = could_serve_several && effect.pre.is_constant() && place.max / effect.pre.fixed > 1;
        }
        if (takes_tokens && could_serve_several && may_be_unintended) names.push_back(quote(transition.name));
    }
    if (names.empty()) return;
    results.notes.push_back(listed(names) + (names.size() == 1 ? " has" : " have") +
                            " the default of one server, and so worked on one token at a time although there were "
                            "several. For a clock per token set servers=inf; if one is meant, set servers=1.");
}

/// Warns of service that restarts when its server goes off duty. A resampled exponential delay is memoryless, so it
/// loses nothing and needs no warning.
void note_service_thrown_away(const net::CompiledNet& net, Results& results) {
    std::unordered_set<std::string_view> servers;
    for (const FlowResults& flow : results.flows) servers.insert(flow.servers.begin(), flow.servers.end());
    std::vector<std::string> names;
    for (const net::Station& station : net.stations) {
        const net::Transition& timer = net.transitions[station.timer];
        if (!station.workload.has_shifts || timer.memory == Memory::resume) continue;
        if (is_exponential(timer.delay.law) && timer.memory == Memory::resample) continue;
        const bool takes_tokens = std::ranges::any_of(timer.effects, &net::ArcEffect::may_remove);
        if (results.flows.empty() ? takes_tokens : servers.contains(timer.name)) names.push_back(quote(timer.name));
    }
    if (names.empty()) return;
    results.notes.push_back("When a server of " + listed(names, "or") +
                            " goes off duty, the service that it has begun is thrown away, and starts again later. "
                            "To finish it first set firing=hold; to continue it later set memory=resume.");
}

/// Returns the mean of a normal distribution that is truncated at zero.
double truncated_mean(double mean, double sd) {
    const double z = mean / sd / std::numbers::sqrt2;
    return mean + sd * std::numbers::sqrt2 * std::numbers::inv_sqrtpi * std::exp(-z * z) / std::erfc(-z);
}

/// The factor by which truncation must raise a mean to get a note.
constexpr double noticeable = 1.001;

/// Whether the expression has a normal law that was not told its `min`, and whose mean that may raise.
bool has_raised_mean(const net::Composition* composition) {
    return composition != nullptr && std::ranges::any_of(composition->draws, [](const net::Draw& draw) {
               if (!draw.is_min_implied || !draw.law.is_constant()) return draw.is_min_implied;
               const double mean = draw.law.values[0].constant();
               return truncated_mean(mean, draw.law.values[1].constant()) > noticeable * mean;
           });
}

void note_truncation(const net::CompiledNet& net, Results& results) {
    std::vector<std::string> raised;
    for (const net::Transition& transition : net.transitions) {
        bool in_expression = has_raised_mean(transition.delay.composition.get());
        for (const net::RandomFormula& weight : transition.drawn_weights)
            in_expression |= has_raised_mean(weight.composition.get());
        for (const net::Assignment& one : transition.assignments)
            in_expression |= has_raised_mean(one.value.composition.get());
        if (in_expression)
            raised.push_back("a draw of " + quote(transition.name) + " wherever sd is over a third of the mean");
        if (!transition.is_timed() || transition.delay.law != Distribution::normal) continue;
        // If the arguments vary, truncation matters most for the least mean with the greatest deviation.
        const double mean = std::max(0.0, net::range_in_any_run(net, net::code::of(transition.delay.values[0])).low);
        const double sd = net::range_in_any_run(net, net::code::of(transition.delay.values[1])).high;
        if (!(sd > 0 && truncated_mean(mean, sd) > noticeable * mean)) continue;
        raised.push_back(
            transition.delay.is_constant()
                ? fmt::format("{} from {:.4g} to {:.4g}", quote(transition.name), mean, truncated_mean(mean, sd))
                : quote(transition.name) + " wherever sd is over a third of the mean");
    }
    if (raised.empty()) return;
    results.notes.push_back("Negative draws of a normal delay are drawn again, which raises the mean of " +
                            listed(raised) + ". lognormal(mean=, sd=) has the mean that it is given.");
}

void note_dead_start(const net::CompiledNet& net, Results& results) {
    if (results.firings > 0 || results.states.value_or(0) > 1) return;
    const net::Marking marking = net.initial_marking();
    const net::MarkingRule rule(net, marking);
    for (net::TransitionId t = 0; t < net.transitions.size(); ++t) {
        if (rule.is_enabled(t)) return;
    }
    std::string note = "No transition is enabled in the initial marking, so nothing ever happens.";
    if (std::ranges::all_of(marking, [](Tokens tokens) { return tokens == 0; })) {
        note += " No place has a token; give some, as with `set()` NAME.tokens=1.";
    } else if (std::vector<std::string> obstacles;
               !net.stations.empty() && !rule.is_enabled(net.stations.front().start, &obstacles)) {
        note += " In the way of " + quote(net.transitions.front().name) + ": " + listed(obstacles) + ".";
    }
    results.notes.push_back(std::move(note));
}

void note_measures(const net::CompiledNet& net, Results& results) {
    const bool needs_finite_runs = std::ranges::any_of(net.statistics, [](const net::Statistic& statistic) {
        return statistic.kind == net::Statistic::Kind::final || statistic.kind == net::Statistic::Kind::count;
    });
    if (needs_finite_runs && !results.finite) {
        results.notes.emplace_back(
            "final(...) and count(...) have no value in a steady state; end the runs with `RunOptions::until`.");
    }
}

}  // namespace

void advise(const net::CompiledNet& net, Results& results) {
    note_dead_start(net, results);
    note_blocked_entrances(net, results);
    note_single_servers(net, results);
    note_service_thrown_away(net, results);
    note_truncation(net, results);
    note_measures(net, results);
    note_flows(net, results);
}

}  // namespace pnsim::metrics
