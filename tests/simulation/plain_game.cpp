// The rules of the reference simulator.
#include "simulation/plain_game.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace pnsim::test {
namespace {

bool has(const std::vector<int>& ids, int id) { return std::ranges::count(ids, id) > 0; }

constexpr int infinite = 1'000'000'000;

/// The degree as far as the input and read arcs on the places in `left` allow it.
int degree_with(const PlainTransition& transition, const std::map<int, int>& left, const Marking& weighed_in) {
    int degree = no_limit;
    for (const PlainArc& arc : transition.arcs) {
        const int weight = weight_of(arc, weighed_in);
        if (weight == 0 || !left.contains(arc.place)) continue;
        if (arc.kind == ArcKind::input) degree = std::min(degree, left.at(arc.place) / weight);
        if (arc.kind == ArcKind::read && left.at(arc.place) < weight) degree = 0;
    }
    return degree;
}

}  // namespace

PlainGame::PlainGame(PlainNet net)
    : token_areas(net.places.size()),
      clock_areas(net.transitions.size()),
      waits(net.places.size()),
      net_(std::move(net)),
      places_(net_.places.size()),
      clocks_(net_.transitions.size()),
      finished_(net_.transitions.size()) {
    for (std::size_t p = 0; p < places_.size(); ++p) {
        for (int i = 0; i < net_.places[p].tokens; ++i) places_[p].push_back({serial_++, 0});
    }
    refresh(std::vector(clocks_.size(), no_limit));
}

Marking PlainGame::marking() const {
    Marking counts;
    for (const auto& tokens : places_) counts.push_back(static_cast<int>(tokens.size()));
    return counts;
}

int PlainGame::running_clocks(int transition) const {
    return static_cast<int>(std::ranges::count_if(clocks_[transition], &Clock::running));
}

template <class Can>
std::optional<int> PlainGame::most_urgent(const Can& can) const {
    std::optional<int> best;
    for (int t = 0; t < std::ssize(net_.transitions); ++t) {
        if (can(t) && (!best || net_.transitions[t].priority > net_.transitions[*best].priority)) best = t;
    }
    return best;
}

std::optional<int> PlainGame::step() {
    const auto is_due = [](const Clock& clock) { return clock.running && clock.left == 0; };
    for (int starts = 0; !(ran_away_ = starts > 200);) {
        const Marking now = marking();
        const auto can_end = [&](int t) {
            return !finished_[t].empty() &&
                   fits(net_, after_putting(net_, net_.transitions[t], now, finished_[t].front().started_in));
        };
        const auto can_go_at_once = [&](int t) {
            const PlainTransition& transition = net_.transitions[t];
            if (!transition.holds) return !transition.timed && clocks_of(net_, transition, now) > 0;
            return degree_of(transition, now) > 0 && running_clocks(t) + std::ssize(finished_[t]) < transition.servers;
        };
        if (const auto ending = most_urgent(can_end)) {
            const Clock work = finished_[*ending].front();
            finished_[*ending].pop_front();
            fire(*ending, work, false, true);
            return ending;
        }
        if (const auto t = most_urgent(can_go_at_once)) {
            const bool holds = net_.transitions[*t].holds;
            Clock held{.waited = waited(*t, {}), .started_in = now};
            fire(*t, held, true, !holds);
            if (!holds) return t;
            held.left = held.delay = delay_of(*t, held);
            clocks_[*t].push_back(held);
            ++starts;
        } else if (const auto due = most_urgent([&](int u) { return std::ranges::any_of(clocks_[u], is_due); })) {
            const auto fired_clock = std::ranges::find_if(clocks_[*due], is_due);
            const Clock clock = *fired_clock;
            clocks_[*due].erase(fired_clock);
            if (net_.transitions[*due].holds) {
                finished_[*due].push_back(clock);
                continue;
            }
            fire(*due, clock, true, true);
            return due;
        } else if (!pass_a_tenth()) {
            break;
        }
    }
    return std::nullopt;
}

bool PlainGame::pass_a_tenth() {
    const Marking now = marking();
    const auto can_run_out = [](const Clock& clock) { return clock.running && clock.delay != infinite; };
    const auto moves = [&](int t) {
        return std::ranges::any_of(clocks_[t], can_run_out) && !is_frozen(net_.transitions[t], now);
    };
    if (!most_urgent(moves)) return false;
    for (int t = 0; t < std::ssize(clocks_); ++t) {
        clock_areas[t] += running_clocks(t);
        for (Clock& clock : clocks_[t]) clock.left -= clock.running && moves(t) ? 1 : 0;
    }
    for (std::size_t p = 0; p < now.size(); ++p) token_areas[p] += now[p];
    ++now_;
    return true;
}

std::vector<PlainGame::Token> PlainGame::in_order(int place) const {
    std::vector<Token> tokens(places_[place].begin(), places_[place].end());
    if (net_.places[place].order == Order::lifo) std::ranges::reverse(tokens);
    return tokens;
}

std::vector<PlainGame::Token> PlainGame::unclaimed(int transition, int place) const {
    std::vector<Token> tokens = in_order(place);
    for (const Clock& clock : clocks_[transition])
        std::erase_if(tokens, [&](const Token& t) { return has(clock.claims, t.id); });
    return tokens;
}

/// For an input arc: the clock's claims, then tokens that its siblings have not claimed, then any.
std::vector<PlainGame::Token> PlainGame::chosen(int transition, const PlainArc& arc, const Clock& clock) const {
    if (arc.kind != ArcKind::input) return {};
    std::vector<int> ids = clock.claims;
    for (const Token& token : unclaimed(transition, arc.place)) ids.push_back(token.id);
    for (const Token& token : in_order(arc.place)) ids.push_back(token.id);
    std::vector<Token> tokens;
    for (const int id : ids) {
        const auto found = std::ranges::find(places_[arc.place], id, &Token::id);
        if (found == places_[arc.place].end() || std::ranges::count(tokens, id, &Token::id) > 0) continue;
        if (std::ssize(tokens) < weight_of(arc, marking())) tokens.push_back(*found);
    }
    return tokens;
}

int PlainGame::waited(int transition, const Clock& clock) const {
    const PlainTransition& model = net_.transitions[transition];
    int oldest = now_;
    for (const PlainArc& arc : model.arcs) {
        if (model.waited_in != nobody && arc.place != model.waited_in) continue;
        for (const Token& token : chosen(transition, arc, clock)) oldest = std::min(oldest, token.since);
    }
    return now_ - oldest;
}

int PlainGame::delay_of(int transition, const Clock& clock) const {
    const PlainTransition& model = net_.transitions[transition];
    if (is_closed(model, marking())) return infinite;
    const int delay = model.tenths * (model.slowed_by == nobody ? 1 : 1 + marking()[model.slowed_by]);
    if (!model.less_waited) return delay;
    return std::max(0, delay - (model.holds ? clock.waited : waited(transition, clock)));
}

void PlainGame::claim(int transition, Clock& clock) {
    for (const PlainArc& arc : net_.transitions[transition].arcs) {
        if (arc.kind != ArcKind::input) continue;
        auto held =
            std::ranges::count_if(places_[arc.place], [&](const Token& token) { return has(clock.claims, token.id); });
        for (const Token& token : unclaimed(transition, arc.place)) {
            if (held++ < weight_of(arc, marking())) clock.claims.push_back(token.id);
        }
    }
    clock.claim_lost = false;
}

void PlainGame::fire(int transition, const Clock& clock, bool takes, bool puts) {
    const PlainTransition& model = net_.transitions[transition];
    const Marking before = marking();
    const Marking left = takes ? after_taking(model, before) : before;
    const Marking after = puts ? after_putting(net_, model, left, takes ? before : clock.started_in) : left;
    std::vector<std::vector<Token>> going(places_.size());
    for (const PlainArc& arc : model.arcs) {
        if (takes && arc.kind == ArcKind::input) going[arc.place] = chosen(transition, arc, clock);
    }
    std::map<int, int> refilled;
    for (int p = 0; p < std::ssize(places_); ++p) {
        if (left[p] < before[p] && left[p] < after[p]) refilled[p] = left[p];
        for (const Token& token : in_order(p)) {
            const bool wiped = std::ssize(going[p]) < before[p] - left[p];
            if (wiped && std::ranges::count(going[p], token.id, &Token::id) == 0) going[p].push_back(token);
        }
        // As many as are put straight back stay where they are.
        for (int i = after[p] - left[p]; i < std::ssize(going[p]); ++i) remove(p, going[p][i]);
        for (int i = before[p]; i < after[p]; ++i) places_[p].push_back({serial_++, now_});
    }
    std::vector<int> surviving;
    for (const PlainTransition& other : net_.transitions)
        surviving.push_back(other.clock == ClockRule::intermediate ? degree_with(other, refilled, after) : no_limit);
    refresh(surviving);
}

void PlainGame::remove(int place, const Token& token) {
    waits[place].push_back(now_ - token.since);
    std::erase_if(places_[place], [&](const Token& other) { return other.id == token.id; });
    for (std::size_t t = 0; t < clocks_.size(); ++t) {
        for (Clock& clock : clocks_[t]) clock.claim_lost = std::erase(clock.claims, token.id) > 0 || clock.claim_lost;
        if (net_.transitions[t].clock == ClockRule::token)
            std::erase_if(clocks_[t], [](const Clock& c) { return c.claim_lost; });
    }
}

void PlainGame::refresh(const std::vector<int>& surviving) {
    for (int t = 0; t < std::ssize(clocks_); ++t) {
        if (net_.transitions[t].holds) {
            redraw_infinite(t);
        } else if (net_.transitions[t].timed) {
            refresh(t, surviving[t]);
        }
    }
}

void PlainGame::redraw_infinite(int transition) {
    if (is_closed(net_.transitions[transition], marking())) return;
    const auto is_finite = [](const Clock& clock) { return clock.delay != infinite; };
    for (Clock& clock : std::ranges::stable_partition(clocks_[transition], is_finite)) {
        clock.serial = serial_++;
        clock.left = clock.delay = delay_of(transition, clock);
    }
}

void PlainGame::refresh(int transition, int surviving) {
    const PlainTransition& model = net_.transitions[transition];
    std::vector<Clock>& clocks = clocks_[transition];
    const int wanted = clocks_of(net_, model, marking());
    while (running_clocks(transition) > std::min(wanted, surviving)) {
        const auto first_to_stop = std::ranges::max_element(
            clocks, {}, [](const Clock& clock) { return std::tuple(clock.running, clock.claim_lost, clock.serial); });
        first_to_stop->running = false;
        if (model.memory == Memory::repeat) first_to_stop->left = first_to_stop->delay;
        if (model.memory == Memory::resample || first_to_stop->delay == infinite) clocks.erase(first_to_stop);
    }
    for (Clock& clock : clocks) {
        if (clock.running && clock.claim_lost) claim(transition, clock);
    }
    redraw_infinite(transition);
    while (running_clocks(transition) < wanted) {
        const auto suspended =
            std::ranges::min_element(clocks, {}, [](const Clock& c) { return std::pair(c.running, c.serial); });
        if (suspended != clocks.end() && !suspended->running) {
            std::rotate(suspended, suspended + 1, clocks.end());
            clocks.back().running = true;
            if (clocks.back().claim_lost) claim(transition, clocks.back());
        } else {
            Clock& fresh = clocks.emplace_back(Clock{.serial = serial_++});
            claim(transition, fresh);
            fresh.left = fresh.delay = delay_of(transition, fresh);
        }
    }
}

}  // namespace pnsim::test
