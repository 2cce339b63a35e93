// The rules of docs/reference/semantics.md for delays that may have any length in an interval.
#include "support/interval_game.hpp"

#include <algorithm>
#include <deque>
#include <random>
#include <set>

#include "pnsim/model/settings.hpp"

namespace pnsim::test {

Sketch IntervalNet::sketch() const {
    Sketch made = plain.sketch();
    for (std::size_t t = 0; t < plain.transitions.size(); ++t) {
        const PlainTransition& transition = plain.transitions[t];
        if (!transition.timed) continue;
        const std::string factor =
            transition.slowed_by == nobody ? "" : " * (1 + #p" + std::to_string(transition.slowed_by) + ")";
        const std::string from = "uniform(min=" + std::to_string(earliest[t]) + factor;
        const std::string to = latest[t] == no_limit ? "unknown(\"no end\")" : std::to_string(latest[t]) + factor;
        const bool is_any = earliest[t] == 0 && latest[t] == no_limit;
        // NOLINTNEXTLINE(performance-inefficient-string-concatenation): the strings are short.
        set(made.net.transitions[t], "delay", is_any ? "exponential(rate=1)" : from + ", max=" + to + ")");
    }
    return made;
}

IntervalNet random_interval_net(unsigned seed, bool with_priorities) {
    IntervalNet net{random_net(Family::any, seed)};
    std::mt19937 random(seed);
    for (PlainPlace& place : net.plain.places) {
        place.capacity = std::min(place.capacity, 3);
        if (place.order == Order::random) place.order = Order::lifo;
    }
    for (PlainTransition& transition : net.plain.transitions) {
        transition.holds = transition.less_waited = false;
        transition.opened_by = transition.frozen_by = nobody;
        transition.memory = Memory::resample;
        if (transition.timed && !with_priorities) transition.priority = 1;
        const bool is_endless = !net.latest.empty() && random() % 4 == 0;
        net.earliest.push_back(static_cast<int>(random() % 3));
        net.latest.push_back(is_endless ? no_limit : net.earliest.back() + static_cast<int>(random() % 3));
    }
    return net;
}

IntervalGame::IntervalGame(const IntervalNet& net, int steps_in_a_unit)
    : net_(&net),
      steps_in_a_unit_(steps_in_a_unit),
      places_(net.plain.places.size()),
      clocks_(net.plain.transitions.size()) {
    for (int p = 0; p < std::ssize(places_); ++p) {
        for (int i = 0; i < net.plain.places[p].tokens; ++i) add_token(p);
    }
    for (int t = 0; t < std::ssize(clocks_); ++t) refresh(t, {});
}

Marking IntervalGame::marking() const {
    Marking counts;
    for (const auto& tokens : places_) counts.push_back(static_cast<int>(tokens.size()));
    return counts;
}

std::vector<int> IntervalGame::key() const {
    std::vector<int> numbers = marking();
    std::vector<int> all_tokens;
    for (const auto& tokens : places_) all_tokens.insert(all_tokens.end(), tokens.begin(), tokens.end());
    for (const auto& clocks : clocks_) {
        for (const Clock& clock : clocks) {
            numbers.insert(numbers.end(), {-1, clock.age, clock.earliest, clock.latest, clock.must_wait ? 1 : 0});
            for (const int token : clock.claims)
                numbers.push_back(static_cast<int>(std::ranges::find(all_tokens, token) - all_tokens.begin()));
        }
        numbers.push_back(-2);
    }
    return numbers;
}

std::vector<int> IntervalGame::first_immediate() const {
    std::map<int, std::vector<int>> by_priority;
    for (int t = 0; t < std::ssize(clocks_); ++t) {
        const PlainTransition& transition = net_->plain.transitions[t];
        if (!transition.timed && clocks_of(net_->plain, transition, marking()) > 0)
            by_priority[transition.priority].push_back(t);
    }
    return by_priority.empty() ? std::vector<int>{} : by_priority.rbegin()->second;
}

bool IntervalGame::wait(int steps) {
    if (steps == 0) return true;
    if (steps < 0 || !first_immediate().empty()) return false;
    for (auto& clocks : clocks_) {
        for (Clock& clock : clocks) {
            clock.age += steps;
            clock.must_wait = false;
            if (clock.latest == no_limit) clock.age = std::min(clock.age, clock.earliest);
            if (clock.age > clock.latest) return false;
        }
    }
    return true;
}

/// Returns false if a clock that would win the tie has to run out now.
bool IntervalGame::hold_back_winners(int transition, std::size_t clock) {
    const std::vector<PlainTransition>& transitions = net_->plain.transitions;
    for (int t = 0; t < std::ssize(clocks_); ++t) {
        for (std::size_t i = 0; i < clocks_[t].size(); ++i) {
            Clock& rival = clocks_[t][i];
            const bool is_older = i < clock && !(rival.earliest == 0 && rival.latest == no_limit);
            if (t == transition ? !is_older : transitions[t].priority <= transitions[transition].priority) continue;
            if (rival.age == rival.latest) return false;
            rival.must_wait = true;
        }
    }
    return true;
}

std::vector<IntervalGame> IntervalGame::after(int transition) const {
    std::vector<IntervalGame> states;
    const std::vector<int> immediate = first_immediate();
    if (std::ranges::count(immediate, transition) > 0) states.emplace_back(*this).fire(transition, {});
    for (std::size_t i = 0; immediate.empty() && i < clocks_[transition].size(); ++i) {
        const Clock& clock = clocks_[transition][i];
        IntervalGame next = *this;
        if (clock.age < clock.earliest || clock.must_wait || !next.hold_back_winners(transition, i)) continue;
        next.clocks_[transition].erase(next.clocks_[transition].begin() + static_cast<std::ptrdiff_t>(i));
        next.fire(transition, clock.claims);
        states.push_back(std::move(next));
    }
    return states;
}

std::vector<int> IntervalGame::unclaimed(int transition, int place) const {
    std::vector<int> tokens = places_[place];
    for (const Clock& clock : clocks_[transition]) {
        for (const int token : clock.claims) std::erase(tokens, token);
    }
    return tokens;
}

void IntervalGame::add_token(int place) {
    std::vector<int>& tokens = places_[place];
    tokens.insert(net_->plain.places[place].order == Order::lifo ? tokens.begin() : tokens.end(), tokens_made_++);
}

void IntervalGame::remove(int place, int token) {
    std::erase(places_[place], token);
    for (auto& clocks : clocks_) {
        for (Clock& clock : clocks) clock.claim_lost = std::erase(clock.claims, token) > 0 || clock.claim_lost;
    }
}

void IntervalGame::fire(int transition, const std::vector<int>& claims) {
    const PlainTransition& model = net_->plain.transitions[transition];
    const Marking before = marking();
    const Marking left = after_taking(model, before);
    const Marking after = after_firing(net_->plain, model, before);
    std::map<int, int> refilled;
    for (int p = 0; p < std::ssize(places_); ++p) {
        int weight = 0;
        for (const PlainArc& arc : model.arcs)
            weight += arc.kind == ArcKind::input && arc.place == p ? weight_of(arc, before) : 0;
        std::vector<int> going;
        const auto take_from = [&](const std::vector<int>& tokens, int count) {
            for (const int token : tokens) {
                const bool is_there = std::ranges::count(places_[p], token) > std::ranges::count(going, token);
                if (is_there && std::ssize(going) < count) going.push_back(token);
            }
        };
        take_from(claims, weight);
        take_from(unclaimed(transition, p), weight);
        take_from(places_[p], before[p] - left[p]);
        for (int i = after[p] - left[p]; i < std::ssize(going); ++i) remove(p, going[i]);
        while (std::ssize(places_[p]) < after[p]) add_token(p);
        if (left[p] < before[p] && left[p] < after[p]) refilled[p] = left[p];
    }
    for (int t = 0; t < std::ssize(clocks_); ++t) refresh(t, refilled);
}

void IntervalGame::claim(int transition, Clock& clock) {
    for (const PlainArc& arc : net_->plain.transitions[transition].arcs) {
        if (arc.kind != ArcKind::input) continue;
        auto held = std::ranges::count_if(clock.claims,
                                          [&](int token) { return std::ranges::count(places_[arc.place], token) > 0; });
        for (const int token : unclaimed(transition, arc.place)) {
            if (held++ < weight_of(arc, marking())) clock.claims.push_back(token);
        }
    }
    clock.claim_lost = false;
}

void IntervalGame::refresh(int transition, const std::map<int, int>& refilled) {
    const PlainTransition& model = net_->plain.transitions[transition];
    if (!model.timed) return;
    const Marking now = marking();
    const int wanted = clocks_of(net_->plain, model, now);
    int kept = wanted;
    for (const PlainArc& arc : model.arcs) {
        const int weight = weight_of(arc, now);
        if (model.clock != ClockRule::intermediate || weight == 0 || !refilled.contains(arc.place)) continue;
        if (arc.kind == ArcKind::input) kept = std::min(kept, refilled.at(arc.place) / weight);
        if (arc.kind == ArcKind::read && refilled.at(arc.place) < weight) kept = 0;
    }
    std::vector<Clock>& clocks = clocks_[transition];
    if (model.clock == ClockRule::token) std::erase_if(clocks, [](const Clock& clock) { return clock.claim_lost; });
    while (std::ssize(clocks) > kept)
        clocks.erase(std::ranges::max_element(clocks, {}, [](const Clock& c) { return std::pair(c.claim_lost, &c); }));
    for (Clock& clock : clocks) {
        if (clock.claim_lost) claim(transition, clock);
    }
    const int factor = steps_in_a_unit_ * (model.slowed_by == nobody ? 1 : 1 + now[model.slowed_by]);
    const int latest = net_->latest[transition] == no_limit ? no_limit : net_->latest[transition] * factor;
    while (std::ssize(clocks) < wanted)
        claim(transition,
              clocks.emplace_back(Clock{.earliest = net_->earliest[transition] * factor, .latest = latest}));
}

std::map<Marking, std::size_t> markings_on_a_grid(const IntervalNet& net, int steps_in_a_unit, std::size_t most) {
    std::map<Marking, std::size_t> depths;
    std::set<std::vector<int>> seen;
    // Waiting is no firing, so what it leads to goes to the front of the queue.
    for (std::deque queue{std::pair(IntervalGame(net, steps_in_a_unit), std::size_t{0})}; !queue.empty();) {
        auto [game, depth] = std::move(queue.front());
        queue.pop_front();
        if (!seen.insert(game.key()).second) continue;
        if (seen.size() > most) return {};
        depths.emplace(game.marking(), depth);
        for (int t = 0; t < std::ssize(net.plain.transitions); ++t) {
            for (IntervalGame& next : game.after(t)) queue.emplace_back(std::move(next), depth + 1);
        }
        if (game.wait(1)) queue.emplace_front(std::move(game), depth);
    }
    return depths;
}

}  // namespace pnsim::test
