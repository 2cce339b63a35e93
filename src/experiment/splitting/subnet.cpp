// Follows the arcs back from a target, and finds a rate for each transition on the way.
#include "experiment/splitting/subnet.hpp"

#include <algorithm>
#include <cmath>

#include "experiment/run/experiment.hpp"
#include "net/structure/conservation.hpp"

namespace pnsim::experiment::splitting {
namespace {

using net::PlaceId;
using net::TransitionId;
using Meters = simulation::Accumulators::Transition;

void add_places_in(const net::CoreNet& net, const net::Formula& formula, std::vector<PlaceId>& places) {
    for (const net::Instruction& step : formula.code()) {
        if (step.op == net::Op::tokens) places.push_back(step.index);
        if (step.op == net::Op::number)
            std::ranges::copy(net.customer_counts[step.index].places, std::back_inserter(places));
    }
}

/// Adds the places that decide when the transition fires.
void add_places_read_by(const net::CoreNet& net, TransitionId id, std::vector<PlaceId>& places) {
    const net::Transition& transition = net.transitions[id];
    for (const net::Test& test : transition.tests) places.push_back(test.place);
    for (const net::Test& test : transition.room) places.push_back(test.place);
    for (const net::VariableTest& test : transition.variable_tests) places.push_back(test.place);
    for (const net::ArcEffect& effect : transition.effects) {
        const bool may_block = effect.has_varying_room() && net.places[effect.place].capacity < net::unlimited;
        if (effect.takes() || may_block) places.push_back(effect.place);
    }
    transition.for_each_formula([&](const net::Formula& formula) { add_places_in(net, formula, places); });
}

std::vector<PlaceId> places_read_by(const net::CompiledNet& net, const Target& target) {
    std::vector<PlaceId> places;
    add_places_in(net, target.state, places);
    for (const TransitionId t : target.transitions) {
        add_places_read_by(net, t, places);
        for (const net::ArcEffect& effect : net.transitions[t].effects) {
            if (net.places[effect.place].capacity < net::unlimited) places.push_back(effect.place);
        }
    }
    return places;
}

bool has_known_rate(const net::Delay& delay) {
    return is_exponential(delay.law) && net::follows_from_marking(delay.values.front());
}

/// The rate at which one clock ran out in the plain runs. For one that never did, its mean delay gives a guess.
double rate_of_one_clock(const simulation::EngineTables& tables, TransitionId id,
                         std::span<const statistics::ReplicationData> plain) {
    const auto total = [&](double Meters::*meter) {
        return sum_over(plain, [&](const auto& record) { return record.accumulators.transitions[id].*meter; });
    };
    const double running = (total(&Meters::busy) - total(&Meters::frozen)) / tables.timebase.per_unit();
    const simulation::TransitionInfo& info = tables.transition_info[tables.slots[id]];
    const bool has_seen = total(&Meters::firings) > 0 && running > 0;
    const net::Formula& speed = info.transition->speed;
    if (has_seen && (speed.is_constant() || !info.constant_delay))
        return total(&Meters::firings) / running / (speed.is_constant() ? speed.constant() : 1);
    double mean = tables.timebase.finest_scale();
    if (info.constant_delay) {
        constexpr int draws = 256;
        simulation::Random random({}, info.stream, simulation::Purpose::delay);
        double sum = 0;
        for (int i = 0; i < draws; ++i) sum += std::min(info.sampler.draw(random), 1e300 / draws);
        if (sum > 0) mean = sum / draws;
    }
    return 1 / (has_seen ? mean : std::max(mean, running));
}

net::Transition poisson_source(const net::Transition& transition, const std::vector<bool>& is_kept, double rate) {
    net::Transition source{.name = transition.name, .origin = transition.origin, .phase = net::Phase::timed};
    source.delay.law = Distribution::exponential_by_rate;
    source.delay.values = {net::Formula(rate)};
    source.when_full = WhenFull::lose;
    for (const net::ArcEffect& effect : transition.effects) {
        if (is_kept[effect.place] && effect.may_add())
            source.effects.push_back({.place = effect.place, .post = {std::max<Tokens>(1, effect.change())}});
    }
    return source;
}

}  // namespace

std::vector<std::vector<PlaceId>> rings_around(const net::CompiledNet& net, const Target& target) {
    const auto removers = net.transitions_by_place(&net::ArcEffect::may_remove);
    const auto adders = net.transitions_by_place(&net::ArcEffect::may_add);
    const std::vector<net::ConservationLaw> laws = net::conservation_laws(net);
    std::vector<std::vector<std::size_t>> laws_of(net.places.size());
    for (std::size_t law = 0; law < laws.size(); ++law) {
        for (const auto& [place, weight] : laws[law].places) laws_of[place].push_back(law);
    }
    std::vector<bool> is_placed(net.places.size());
    std::vector<bool> is_law_done(laws.size());
    std::vector<std::vector<PlaceId>> rings;
    for (std::vector<PlaceId> open = places_read_by(net, target); !open.empty();) {
        std::vector<PlaceId> ring;
        std::vector<PlaceId> farther;
        while (!open.empty()) {
            const PlaceId place = open.back();
            open.pop_back();
            if (is_placed[place]) continue;
            is_placed[place] = true;
            ring.push_back(place);
            for (const TransitionId t : removers[place]) add_places_read_by(net, t, open);
            for (const TransitionId t : adders[place]) add_places_read_by(net, t, farther);
            for (const std::size_t law : laws_of[place]) {
                if (is_law_done[law]) continue;
                is_law_done[law] = true;
                for (const auto& [mate, weight] : laws[law].places) open.push_back(mate);
            }
        }
        if (!ring.empty()) rings.push_back(std::move(ring));
        open = std::move(farther);
    }
    return rings;
}

Subnet::Subnet(const simulation::EngineTables& tables, const Target& target,
               std::span<const std::vector<PlaceId>> rings, std::span<const statistics::ReplicationData> plain)
    : net_(*tables.net), clock_rates_(net_.transitions.size()) {
    std::vector<bool> is_kept(net_.places.size());
    for (const std::vector<PlaceId>& ring : rings) places_.insert(places_.end(), ring.begin(), ring.end());
    for (const PlaceId place : places_) is_kept[place] = true;
    const double time = sum_over(plain, [](const auto& record) { return record.accumulators.time; });
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        net::Transition& transition = net_.transitions[t];
        const auto changes_kept = [&](const net::ArcEffect& effect) {
            return is_kept[effect.place] && !effect.only_reads();
        };
        if (std::ranges::none_of(transition.effects, changes_kept) && std::ranges::count(target.transitions, t) == 0)
            continue;
        transitions_.push_back(t);
        transition.for_each_formula([&](const net::Formula& formula) {
            misses_no_marking_ = misses_no_marking_ && net::follows_from_marking(formula);
        });
        std::vector<PlaceId> read;
        add_places_read_by(net_, t, read);
        if (!std::ranges::all_of(read, [&](PlaceId place) { return is_kept[place]; })) {
            const double firings =
                sum_over(plain, [&](const auto& record) { return record.accumulators.transitions[t].firings; });
            transition = poisson_source(transition, is_kept, (firings + 1) / time * tables.timebase.per_unit());
            misses_no_marking_ = false;
        } else if (transition.is_timed() && !has_known_rate(transition.delay)) {
            clock_rates_[t] = rate_of_one_clock(tables, t, plain);
        }
    }
}

double Subnet::rate(const net::MarkingRule& rule, TransitionId id) const {
    const net::Transition& transition = net_.transitions[id];
    const auto value_or_1 = [&](const net::Formula& formula) {
        return net::follows_from_marking(formula) ? rule.value(formula) : 1;
    };
    // The bounds keep a weight of 0 or a delay of 0 from making a probability NaN.
    constexpr double least = 1e-100;
    if (!transition.is_timed()) return std::clamp(value_or_1(transition.weight), least, 1 / least);
    double rate = clock_rates_[id];
    if (has_known_rate(transition.delay)) {
        rate = rule.value(transition.delay.values.front());
        if (transition.delay.law == Distribution::exponential_by_mean) rate = 1 / rate;
    }
    const auto is_known = [](const net::Count& count) {
        return std::ranges::all_of(count.variable, net::follows_from_marking);
    };
    const double clocks = is_known(transition.servers) ? static_cast<double>(rule.clocks(id)) : 1;
    return std::clamp(rate * clocks * value_or_1(transition.speed), least, 1 / least);
}

}  // namespace pnsim::experiment::splitting
