#include "statistics/growth.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pnsim::statistics {
namespace {

constexpr double doubling = 1.6;  // between the root of two and two
constexpr double most_runs = 0.9;
constexpr double least_t = 6;
constexpr double least_level = 1000;
constexpr double least_level_at_last_look = 20;
// One run is evidence only if it goes on for much longer. That finds a queue that is overloaded in some runs alone.
constexpr int least_doublings_alone = 6;
constexpr Tokens least_level_alone = 100'000;
/// A formula is taken to have shown how it behaves once the tokens are this far beyond its numbers.
constexpr double beyond_a_formula = 10;

/// The greatest number of tokens that the formula's constants could single out, as in #q < 1e6 or 1e-6 * #q.
double reach_of(const net::Formula& formula) {
    double reach = 1;
    for (const net::Instruction& step : formula.code()) {
        const double size = std::abs(step.value);
        if (step.op == net::Op::constant && size > 0 && size < net::infinity) reach = std::max({reach, size, 1 / size});
    }
    return beyond_a_formula * reach;
}

}  // namespace

Growth::Growth(const simulation::Plan& plan)
    : plan_(plan), net_(*plan.net), places_(net_.places.size()), unlimited_servers_(net_.places.size()) {
    find_thresholds();
}

void Growth::find_thresholds() {
    const auto raise = [&](net::PlaceId place, double to) {
        places_[place].threshold = std::max(places_[place].threshold, to);
    };
    for (net::PlaceId p = 0; p < net_.places.size(); ++p) {
        if (net_.places[p].bound < net::unlimited) raise(p, net::infinity);
    }
    for (net::TransitionId t = 0; t < net_.transitions.size(); ++t) {
        const net::Transition& transition = net_.transitions[t];
        for (const net::Test& test : transition.tests) {
            raise(test.place, static_cast<double>(test.high < net::unlimited ? test.high + 1 : test.low));
        }
        for (const net::VariableTest& test : transition.variable_tests) raise(test.place, reach_of(test.threshold));
        for (const net::Link& link : transition.links) {
            if (!transition.is_timed() || link.take.is(0)) continue;
            if (transition.most_clocks < net::unlimited) {
                raise(link.place, static_cast<double>(transition.most_clocks) * static_cast<double>(link.take.fixed));
            } else if (link.may_remove() &&
                       !(transition.delay.is_constant() && transition.delay.constants().is_never()) &&
                       !transition.speed.uses(net::Op::tokens)) {
                unlimited_servers_[link.place].push_back(t);
            }
        }
        transition.for_each_formula([&](const net::Formula& formula) {
            const double reach = formula.uses(net::Op::tokens) ? reach_of(formula) : 0;
            for (const net::Instruction& step : formula.code()) {
                if (step.op == net::Op::tokens) raise(step.index, reach);
            }
        });
    }
}

void Growth::observe(Runs runs) {
    const bool first = tracks_.empty();
    tracks_.resize(places_.size() * runs.size());
    const auto count = static_cast<double>(runs.size());
    windows_until_drained_ = tracked_gain_ = 0;
    for (net::PlaceId p = 0; p < places_.size(); ++p) {
        if (net_.places[p].counter) continue;
        Place& place = places_[p];
        double rising = 0;
        double gain = 0;
        double squares = 0;
        place.level = 0;
        place.runaway = false;
        for (std::size_t r = 0; r < runs.size(); ++r) {
            Track& track = tracks_[p * runs.size() + r];
            const Tokens level = runs[r].tokens[p];
            const double own = first ? 0 : static_cast<double>(level - track.level);
            track = {level, own, track.gain > 0 && own > doubling * track.gain ? track.doublings + 1 : 0};
            place.runaway = place.runaway || (track.doublings >= least_doublings_alone && level >= least_level_alone);
            place.level += static_cast<double>(level) / count;
            rising += own > 0 ? 1 : 0;
            gain += own / count;
            squares += own * own / count;
        }
        const bool significant =
            std::abs(gain) > least_t * std::sqrt(std::max(0.0, squares - gain * gain) / (count - 1));
        const bool was_rising = std::exchange(place.rising, significant && rising >= most_runs * count);
        place.doublings = was_rising && place.rising && gain > doubling * place.gain ? place.doublings + 1 : 0;
        if (significant && gain < doubling * place.gain && place.gain < 0 && place.level >= 1) {
            windows_until_drained_ = std::max(windows_until_drained_, place.level / -gain);
        }
        place.gain = gain;
        if (plan_.places[p].storage != simulation::Storage::count) {
            tracked_gain_ += std::max(0.0, place.level - static_cast<double>(net_.places[p].initial)) * count;
        }
    }
}

/// Such tokens leave after a delay that does not grow with their number, however long it may be.
bool Growth::is_all_in_service(net::PlaceId place, const Standing& run) const {
    return std::ranges::any_of(unlimited_servers_[place], [&](net::TransitionId t) {
        const Tokens weight = std::ranges::find(net_.transitions[t].links, place, &net::Link::place)->take.fixed;
        return run.transitions[t].clocks >= run.tokens[place] / std::max<Tokens>(weight, 1);
    });
}

std::vector<net::PlaceId> Growth::unstable(Runs runs, bool last_look) const {
    if (windows_until_drained_ > 0) return {};
    std::vector<net::PlaceId> found;
    bool certain = false;
    for (net::PlaceId p = 0; p < places_.size(); ++p) {
        const Place& place = places_[p];
        if (place.doublings == 0 && !place.runaway) continue;
        const auto fullest = std::ranges::max_element(runs, {}, [&](const Standing& run) { return run.tokens[p]; });
        // When this place reaches its threshold or its first services end, all the others may change their ways too.
        const double level = place.runaway ? static_cast<double>(fullest->tokens[p]) : place.level;
        if (level <= place.threshold || is_all_in_service(p, *fullest)) return {};
        const bool sure =
            place.doublings >= (last_look ? 1 : 2) && level >= (last_look ? least_level_at_last_look : least_level);
        certain = certain || sure || place.runaway;
        // Once one is beyond doubt, those that keep it company are named too.
        if (level >= least_level_at_last_look) found.push_back(p);
    }
    if (!certain) found.clear();
    return found;
}

}  // namespace pnsim::statistics
