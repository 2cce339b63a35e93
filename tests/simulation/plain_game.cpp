// The rules of the reference simulator.
#include "simulation/plain_game.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <ranges>
#include <utility>

namespace pnsim::test {
namespace {

bool has(const std::vector<int>& ids, int id) { return std::ranges::count(ids, id) > 0; }

constexpr PlainTime infinite = std::numeric_limits<PlainTime>::max();

/// The degree as far as the input and read arcs on the places in `left` allow it.
int degree_with(const PlainTransition& transition, const std::map<int, int>& left, const Variables& weighed_in) {
    int degree = no_limit;
    for (const PlainArc& arc : transition.arcs) {
        const int weight = weight_of(arc, weighed_in);
        if (weight == 0 || !left.contains(arc.place)) continue;
        if (arc.kind == ArcKind::input) degree = std::min(degree, left.at(arc.place) / weight);
        if (arc.kind == ArcKind::read && left.at(arc.place) < weight) degree = 0;
    }
    return degree;
}

int key_of(const PlainPlace& place, const Members& members) {
    return place.ordered_by == the_class ? members.front().of_class : -members.front().work;
}

}  // namespace

PlainGame::PlainGame(PlainNet net)
    : token_areas(net.places.size()),
      clock_areas(net.transitions.size()),
      waits(net.places.size()),
      class_areas(net.places.size()),
      class_waits(net.places.size()),
      net_(std::move(net)),
      places_(net_.places.size()),
      clocks_(net_.transitions.size()),
      finished_(net_.transitions.size()),
      variables_(Marking(net_.places.size()), net_.schedule.values.front()) {
    for (std::size_t p = 0; p < places_.size(); ++p) {
        for (int i = 0; i < net_.places[p].tokens; ++i) {
            Token& token = places_[p].emplace_back(Token{serial_++});
            if (!net_.places[p].in_flow) continue;
            token.batch = customers.arrive(0);
            token.members = {{*token.batch.begin()}};
            token.key = key_of(net_.places[p], token.members);
        }
    }
    count_tokens();
    refresh(std::vector(clocks_.size(), no_limit));
}

void PlainGame::count_tokens() {
    for (std::size_t p = 0; p < places_.size(); ++p) variables_.tokens[p] = static_cast<int>(places_[p].size());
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

/// Of the customers who are in all of a join's input places, those who were there first.
std::optional<Batch> PlainGame::next_to_join(int transition) const {
    std::map<int, const Token*> by_arrival;
    std::map<Batch, std::set<int>> places_of;
    std::size_t inputs = 0;
    for (const PlainArc& arc : net_.transitions[transition].arcs) {
        if (arc.kind != ArcKind::input || !net_.places[arc.place].in_flow) continue;
        ++inputs;
        for (const Token& token : places_[arc.place]) {
            if (places_of[token.batch].insert(arc.place).second) by_arrival[token.id] = &token;
        }
    }
    std::map<Batch, std::size_t> seen;
    for (const auto& [id, token] : by_arrival) {
        if (++seen[token->batch] == inputs) return token->batch;
    }
    return std::nullopt;
}

bool PlainGame::can_go_at_once(int transition) const {
    const PlainTransition& model = net_.transitions[transition];
    if (model.timed && !model.holds) return false;
    const Variables& now = variables_;
    const auto in_use = running_clocks(transition) + std::ssize(finished_[transition]);
    const bool enabled =
        model.holds ? degree_of(model, now) > 0 && in_use < servers_of(model, now) : clocks_of(net_, model, now) > 0;
    return enabled && degree_of_seen(transition) > 0 &&
           (model.customers != Customers::join || next_to_join(transition));
}

std::optional<int> PlainGame::step() {
    const auto is_due = [](const Clock& clock) { return clock.running && clock.left == 0; };
    const auto can_end = [&](int t) {
        return !finished_[t].empty() &&
               fits(net_, after_putting(net_, net_.transitions[t], marking(), finished_[t].front().held.variables));
    };
    for (int hidden_steps = 0; !(gave_up_ = gave_up_ || hidden_steps > 200); ++hidden_steps) {
        if (const auto ending = most_urgent(can_end)) {
            const Clock work = finished_[*ending].front();
            finished_[*ending].pop_front();
            fire(*ending, work, false, true);
            return ending;
        }
        if (const auto t = most_urgent([&](int u) { return can_go_at_once(u); })) {
            if (!net_.transitions[*t].holds) {
                fire(*t, {}, true, true);
                return t;
            }
            // The work exists from the start, so that its customers stay inside. Its delay is drawn after the start.
            clocks_[*t].push_back({.serial = serial_++, .work = infinite, .left = infinite, .held = intake_of(*t, {})});
            fire(*t, {}, true, false);
        } else if (const auto due = most_urgent([&](int u) { return std::ranges::any_of(clocks_[u], is_due); })) {
            const auto fired_clock = std::ranges::find_if(clocks_[*due], is_due);
            const Clock clock = *fired_clock;  // NOLINT(performance-unnecessary-copy-*): the original is erased.
            clocks_[*due].erase(fired_clock);
            if (net_.transitions[*due].holds) {
                finished_[*due].push_back(clock);
                continue;
            }
            fire(*due, clock, true, true);
            return due;
        } else if (!pass_time()) {
            break;
        }
    }
    return std::nullopt;
}

std::optional<PlainTime> PlainGame::next_breakpoint() const {
    const PlainSchedule& schedule = net_.schedule;
    const PlainTime period = schedule.period * tenth;
    const PlainTime start = period > 0 ? now_ - now_ % period : 0;
    for (const int time : schedule.times) {
        if (start + time * tenth > now_) return start + time * tenth;
    }
    return period > 0 ? std::optional(start + period) : std::nullopt;
}

/// Moves to the next end of a clock or breakpoint, and returns false if there is none.
bool PlainGame::pass_time() {
    const Variables now = variables_;
    const auto speed = [&](int t, const Clock& clock) {
        return clock.running && clock.work != infinite ? speed_of_clock(t, clock) : 0;
    };
    const std::optional<PlainTime> breakpoint = next_breakpoint();
    std::vector<PlainTime> spans;
    if (breakpoint) spans.push_back(*breakpoint - now_);
    for (int t = 0; t < std::ssize(clocks_); ++t) {
        for (const Clock& clock : clocks_[t]) {
            const int pace = speed(t, clock);
            if (pace < 0) return !(gave_up_ = true);
            if (pace == 0) continue;
            spans.push_back((clock.left + pace - 1) / pace);
            is_rounded_ = is_rounded_ || pace % 3 != 0 || !std::has_single_bit(static_cast<unsigned>(pace / 3));
        }
    }
    if (spans.empty()) return false;
    const PlainTime span = std::ranges::min(spans);
    // Rounded times need not tie where exact ones do.
    gave_up_ = is_rounded_ && std::ranges::count(spans, span) > 1;
    for (int t = 0; t < std::ssize(clocks_); ++t) {
        clock_areas[t] += running_clocks(t) * in_units(span);
        for (Clock& clock : clocks_[t]) {
            clock.left -= speed(t, clock) * span;
            gave_up_ = gave_up_ || clock.left < 0;  // It ended between two instants of this game.
        }
    }
    for (std::size_t p = 0; p < places_.size(); ++p) token_areas[p] += now.tokens[p] * in_units(span);
    for (std::size_t p = 0; p < places_.size(); ++p) {
        for (const Token& token : places_[p]) {
            if (!token.members.empty()) class_areas[p].at(token.members.front().of_class - 1) += in_units(span);
        }
    }
    customer_area += static_cast<double>(customers.inside.size()) * in_units(span);
    now_ += span;
    if (now_ == breakpoint) {
        const PlainSchedule& schedule = net_.schedule;
        const PlainTime tenths = schedule.period > 0 ? now_ / tenth % schedule.period : now_ / tenth;
        variables_.scheduled = schedule.values[std::ranges::find(schedule.times, tenths) - schedule.times.begin()];
        last_breakpoint_ = {now_, now.scheduled};
        refresh(std::vector(clocks_.size(), no_limit));
    }
    return true;
}

std::vector<const PlainGame::Token*> PlainGame::in_order(int place) const {
    std::vector<const Token*> tokens;
    tokens.reserve(places_[place].size());
    for (const Token& token : places_[place]) tokens.push_back(&token);
    const int key = net_.places[place].ordered_by;
    if (key == nobody && net_.places[place].order == Order::lifo) std::ranges::reverse(tokens);
    if (key == the_class || key == the_work) std::ranges::stable_sort(tokens, {}, &Token::key);
    return tokens;
}

std::vector<const PlainGame::Token*> PlainGame::unclaimed(int transition, int place) const {
    std::vector<const Token*> tokens = in_order(place);
    std::erase_if(tokens, [&](const Token* token) { return !sees(transition, *token); });
    for (const Clock& clock : clocks_[transition]) {
        for (const int id : clock.claims) std::erase_if(tokens, [&](const Token* token) { return token->id == id; });
    }
    return tokens;
}

/// For an input arc: the clock's claims, then tokens that its siblings have not claimed, then any.
std::vector<PlainGame::Token> PlainGame::chosen(int transition, const PlainArc& arc, const Clock& clock) const {
    if (arc.kind != ArcKind::input) return {};
    if (net_.transitions[transition].customers == Customers::join && net_.places[arc.place].in_flow) {
        const Batch joining = next_to_join(transition).value();
        const std::vector<const Token*> tokens = in_order(arc.place);
        return {**std::ranges::find(tokens, joining, &Token::batch)};
    }
    const int weight = weight_of(arc, variables_);
    std::vector<int> ids = clock.claims;
    for (const Token* token : unclaimed(transition, arc.place)) ids.push_back(token->id);
    for (const Token* token : in_order(arc.place)) {
        if (sees(transition, *token)) ids.push_back(token->id);
    }
    std::vector<Token> tokens;
    for (const int id : ids) {
        if (std::ssize(tokens) == weight) break;
        const auto found = std::ranges::find(places_[arc.place], id, &Token::id);
        if (found == places_[arc.place].end() || std::ranges::count(tokens, id, &Token::id) > 0) continue;
        tokens.push_back(*found);
    }
    return tokens;
}

PlainGame::Intake PlainGame::intake_of(int transition, const Clock& clock) const {
    const PlainTransition& model = net_.transitions[transition];
    Intake intake{.variables = variables_};
    for (const PlainArc& arc : model.arcs) {
        for (const Token& token : chosen(transition, arc, clock)) {
            if (model.waited_in == nobody || arc.place == model.waited_in)
                intake.waited = std::max(intake.waited, now_ - token.since);
            if (!net_.places[arc.place].in_flow) continue;
            intake.batches.push_back(token.batch);
            intake.members.push_back(token.members);
        }
    }
    const Batch all = all_of(intake.batches);
    intake.variables.size = static_cast<int>(all.size());
    if (!all.empty()) {
        intake.variables.of_class = intake.members.front().front().of_class;
        intake.variables.work = intake.members.front().front().work;
    }
    return intake;
}

PlainTime PlainGame::work_of(int transition, const Clock& clock) const {
    const PlainTransition& model = net_.transitions[transition];
    const bool looks_at_tokens = model.less_waited || model.less_age || model.slowed_by <= the_size;
    const Intake intake = looks_at_tokens && !model.holds ? intake_of(transition, clock) : clock.held;
    Variables now = variables_;
    now.size = intake.variables.size;
    now.of_class = intake.variables.of_class;
    now.work = intake.variables.work;
    if (is_closed(model, now)) return infinite;
    PlainTime delay = tenth * model.tenths * (model.slowed_by == nobody ? 1 : 1 + now[model.slowed_by]);
    if (model.less_waited) delay -= intake.waited;
    // A hold's customers grow older while its delay is infinite.
    if (model.less_age && !intake.batches.empty())
        delay -= now_ - customers.inside.at(*all_of(intake.batches).begin()).arrived;
    return std::max<PlainTime>(0, delay) * full_speed;
}

void PlainGame::claim(int transition, Clock& clock) {
    for (const PlainArc& arc : net_.transitions[transition].arcs) {
        if (arc.kind != ArcKind::input) continue;
        const int weight = weight_of(arc, variables_);
        auto held =
            std::ranges::count_if(places_[arc.place], [&](const Token& token) { return has(clock.claims, token.id); });
        for (const Token* token : unclaimed(transition, arc.place)) {
            if (held++ < weight) clock.claims.push_back(token->id);
        }
    }
    clock.claim_lost = false;
}

void PlainGame::fire(int transition, const Clock& clock, bool takes, bool puts) {
    const PlainTransition& model = net_.transitions[transition];
    const Marking before = marking();
    const Intake intake = takes ? intake_of(transition, clock) : clock.held;
    const Marking left = takes ? after_taking(model, intake.variables) : before;
    const Marking after = puts ? after_putting(net_, model, left, intake.variables) : left;
    std::vector<std::vector<Token>> going(places_.size());
    for (const PlainArc& arc : model.arcs) {
        if (takes && arc.kind == ArcKind::input) going[arc.place] = chosen(transition, arc, clock);
    }
    std::map<int, int> refilled;
    for (int p = 0; p < std::ssize(places_); ++p) {
        if (left[p] < before[p] && left[p] < after[p]) refilled[p] = left[p];
        if (left[p] == before[p]) continue;
        for (const Token* token : in_order(p)) {
            if (std::ssize(going[p]) == before[p] - left[p]) break;
            if (std::ranges::count(going[p], token->id, &Token::id) == 0) going[p].push_back(*token);  // by a reset
        }
        // As many as are put straight back stay where they are.
        for (int i = after[p] - left[p]; i < std::ssize(going[p]); ++i) remove(p, going[p][i]);
    }
    // A customer leaves with the values of its first token, and with those from before the assignments.
    for (const Members& members : intake.members | std::views::reverse) {
        for (const PlainMember& member : members) customers.inside.at(member.customer).last_taken = member;
    }
    if (model.relabels) {
        relabel(transition, model.arcs.front().place, going[model.arcs.front().place].front().id);
    } else if (puts) {
        put(transition, intake, after);
    }
    count_tokens();
    record_departures(transition);
    std::vector<int> surviving;
    for (const PlainTransition& other : net_.transitions)
        surviving.push_back(other.clock == ClockRule::intermediate ? degree_with(other, refilled, variables_)
                                                                   : no_limit);
    refresh(surviving);
}

/// Fills the output places up to `after`. The customers on tokens beyond that are lost.
void PlainGame::put(int transition, const Intake& intake, const Marking& after) {
    const PlainTransition& model = net_.transitions[transition];
    std::vector<int> into_flow;  // a place for each token
    for (const PlainArc& arc : model.arcs) {
        if (arc.kind != ArcKind::output) continue;
        if (net_.places[arc.place].in_flow) {
            into_flow.insert(into_flow.end(), weight_of(arc, intake.variables), arc.place);
        } else {
            while (std::ssize(places_[arc.place]) < after[arc.place]) places_[arc.place].push_back({serial_++, now_});
        }
    }
    const auto batches = customers.pass_on(model.customers, intake.batches, static_cast<int>(into_flow.size()), now_);
    for (std::size_t i = 0; i < into_flow.size(); ++i) {
        if (std::ssize(places_[into_flow[i]]) < after[into_flow[i]]) {
            const Members members = members_of(transition, intake, batches.at(i), i);
            places_[into_flow[i]].push_back(
                {serial_++, now_, batches.at(i), members, key_of(net_.places[into_flow[i]], members)});
        } else {
            customers.lose(batches.at(i));
        }
    }
}

void PlainGame::record_departures(int exit) {
    if (customers.inside.empty()) return;
    Batch carried;
    const auto add = [&](const Batch& batch) { carried.insert(batch.begin(), batch.end()); };
    for (const auto& tokens : places_) {
        for (const Token& token : tokens) add(token.batch);
    }
    for (std::size_t t = 0; t < clocks_.size(); ++t) {
        for (const Clock& clock : clocks_[t]) add(all_of(clock.held.batches));
        for (const Clock& clock : finished_[t]) add(all_of(clock.held.batches));
    }
    customers.depart_unless(carried, exit, now_);
}

void PlainGame::remove(int place, const Token& token) {
    waits[place].push_back(in_units(now_ - token.since));
    std::erase_if(places_[place], [&](const Token& other) { return other.id == token.id; });
    if (!token.members.empty())
        class_waits[place].at(token.members.front().of_class - 1).push_back(waits[place].back());
    for (const PlainMember& member : token.members) customers.inside.at(member.customer).last_taken = member;
    for (int t = 0; t < std::ssize(clocks_); ++t) lose_claims(t, token.id);
}

void PlainGame::lose_claims(int transition, int id) {
    for (Clock& clock : clocks_[transition]) clock.claim_lost = std::erase(clock.claims, id) > 0 || clock.claim_lost;
    if (net_.transitions[transition].clock == ClockRule::token)
        std::erase_if(clocks_[transition], [](const Clock& c) { return c.claim_lost; });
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
    if (is_closed(net_.transitions[transition], variables_)) return;
    const auto is_finite = [](const Clock& clock) { return clock.work != infinite; };
    for (Clock& clock : std::ranges::stable_partition(clocks_[transition], is_finite)) {
        clock.serial = serial_++;
        clock.started = now_;
        clock.left = clock.work = work_of(transition, clock);
    }
}

bool PlainGame::ends_at_breakpoint(const Clock& clock) const {
    return last_breakpoint_.time == now_ && clock.running && clock.left == 0 && clock.started < now_;
}

/// A breakpoint stops no clock that runs out at that very instant, as long as the tokens and the room are there.
int PlainGame::spared_clocks(int transition) const {
    if (last_breakpoint_.time != now_) return 0;
    const PlainTransition& model = net_.transitions[transition];
    const int before =
        std::min(degree_of_seen(transition), clocks_of(net_, model, {marking(), last_breakpoint_.value_before}));
    if (before <= clocks_of(net_, model, variables_) || !fits(net_, after_firing(net_, model, variables_))) return 0;
    int spared = 0;
    for (const Clock& clock : clocks_[transition]) spared += ends_at_breakpoint(clock) ? 1 : 0;
    for (const PlainArc& arc : model.arcs) {
        const int weight = weight_of(arc, variables_);
        if (arc.kind == ArcKind::input && weight > 0) spared = std::min(spared, marking()[arc.place] / weight);
    }
    return std::min(spared, before);
}

void PlainGame::stop(int transition, std::vector<Clock>::iterator clock) {
    const Memory memory = net_.transitions[transition].memory;
    clock->running = false;
    if (memory == Memory::repeat) clock->left = clock->work;
    if (memory == Memory::resample || clock->work == infinite) clocks_[transition].erase(clock);
}

void PlainGame::refresh(int transition, int surviving) {
    const PlainTransition& model = net_.transitions[transition];
    std::vector<Clock>& clocks = clocks_[transition];
    const int wanted = std::min(degree_of_seen(transition), clocks_of(net_, model, variables_));
    if (model.preempts) return preempt(transition, wanted);
    const int spared = spared_clocks(transition);
    while (running_clocks(transition) > std::min(std::max(wanted, spared), surviving)) {
        const auto first_to_stop = std::ranges::max_element(clocks, {}, [&](const Clock& clock) {
            return std::tuple(clock.running, spared > 0 && !ends_at_breakpoint(clock), clock.claim_lost, clock.serial);
        });
        stop(transition, first_to_stop);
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
            clocks.back().started = now_;
            if (clocks.back().claim_lost) claim(transition, clocks.back());
        } else {
            Clock& fresh = clocks.emplace_back(Clock{.serial = serial_++, .started = now_});
            claim(transition, fresh);
            fresh.left = fresh.work = work_of(transition, fresh);
        }
    }
}

}  // namespace pnsim::test
