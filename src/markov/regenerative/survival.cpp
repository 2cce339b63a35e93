// Applies the rules of claims and memory to one clock, as far as the marking tells which token is which.
#include "markov/regenerative/survival.hpp"

#include <algorithm>
#include <cmath>

#include "markov/clock_rules.hpp"
#include "support/words.hpp"

namespace pnsim::markov {
namespace {

constexpr const char* not_exponential = "has a delay that is not exponential, and ";

/// The probability that the firing leaves the clock the tokens that it has claimed in one place. It is not a number if
/// the marking does not tell.
double survival_of_claim(const CoreNet& net, const net::ArcEffect& input, const MarkedFiring& firing) {
    const PlaceId place = input.place;
    const Tokens claimed = net::MarkingRule(net, firing.before).count(input.pre);
    const Tokens removed = firing.before[place] - firing.after[place];
    if (removed <= 0 || claimed == 0) return 1;
    if (firing.after[place] == 0) return 0;
    const net::Transition& rival = net.transitions[firing.transition];
    const net::ArcEffect& effect = *rival.effect_on(place);
    if (net.places[place].order != Order::fifo || !effect.post.is(0) || !input.pre.is_constant())
        return net::not_a_number;
    // The clock has the oldest tokens, and so has the first of the rival's clocks.
    if (!rival.is_timed() || rival.max_clocks <= 1) return 0;
    if (!effect.pre.is(1) || rival.clock != ClockRule::token ||
        std::ranges::count_if(rival.effects, &net::ArcEffect::takes) > 1)
        return net::not_a_number;
    const Tokens clocks = net::MarkingRule(net, firing.before).clocks(firing.transition);
    return static_cast<double>(clocks - std::min(clocks, claimed)) / static_cast<double>(clocks);
}

}  // namespace

double survival_of_clock(const CoreNet& net, TransitionId timed, bool is_aged, const MarkedFiring& firing) {
    const net::Transition& own = net.transitions[timed];
    const net::MarkingRule after(net, firing.after);
    const bool is_stopped = !after.is_allowed(timed) || after.clocks(timed) == 0 ||
                            degree_during(net, own, firing.transition, firing.before, firing.after) == 0;
    double chance = 1;
    for (const net::ArcEffect& input : own.effects) {
        if (!input.takes() || own.clock != ClockRule::token || chance == 0) continue;
        const double here = survival_of_claim(net, input, firing);
        chance = here == 0 ? 0 : chance * here;
    }
    // A new clock that is kept would only keep its claims, and a delay drawn in an earlier marking.
    const bool keeps_nothing =
        own.memory == Memory::resample || chance == 0 ||
        (!is_aged && own.delay.is_constant() && std::ranges::all_of(own.effects, [&](const net::ArcEffect& e) {
            return net.places[e.place].order == Order::fifo;
        }));
    if (is_stopped && keeps_nothing) return 0;
    if (is_stopped) {
        refuse_to_solve(
            own, not_exponential +
                     ("keeps its clock by memory=" + std::string(own.memory == Memory::resume ? "resume" : "repeat")) +
                     " when " + quote(net.transitions[firing.transition].name) + " stops it");
    }
    if (!std::isnan(chance)) return chance;
    if (!is_aged && own.delay.is_constant()) return 0;  // A new clock is as good as the one that it might replace.
    refuse_to_solve(
        own, not_exponential + quote(net.transitions[firing.transition].name) + " may take the token that it serves");
}

}  // namespace pnsim::markov
