#include "simulation/board.hpp"

#include <bit>
#include <sstream>
#include <utility>

#include "model/words.hpp"

namespace pnsim::simulation {
namespace {

std::uint32_t block_for(const Plan& plan) { return block_size(plan.series, 256); }

double drain(Gauge& gauge, double stamp) {
    gauge.set(gauge.level, stamp);
    return std::exchange(gauge.area, 0);
}

/// Returns the integral so far, and starts it anew.
double drain(double& area, Tokens level, double stamp) {
    const double offset = static_cast<double>(level) * stamp;
    return std::max(0.0, std::exchange(area, -offset) + offset);
}

void drain(std::vector<double>& from, std::vector<double>& into) {
    if (into.size() < from.size()) into.resize(from.size());
    for (std::size_t i = 0; i < from.size(); ++i) into[i] += std::exchange(from[i], 0);
}

}  // namespace

Board::Board(std::shared_ptr<const Plan> shared_plan)
    : plan(std::move(shared_plan)),
      places(plan->places.size()),
      transitions(plan->actions.size()),
      schedule_values(plan->net->schedules.size()),
      probes(plan->probes.size()),
      blocked(plan->transitions),
      frozen(plan->transitions),
      populations(plan->net->flows.size() + 1),
      counted(*plan),
      dirty(plan->watchers.size() + 1),
      watchers_(plan->watchers.data()),
      durations_(std::size_t{plan->series} * block_for(*plan)),
      blocks_(plan->series),
      harvested_firings_(plan->transitions),
      known_terms_(plan->shared_terms.size()) {
    for (PlaceId p = 0; p < places.size(); ++p) {
        places[p].quiet = plan->places[p].quiet;
        places[p].watchers = plan->places[p].watchers;
        if (plan->places[p].storage == Storage::lineup) places[p].ring.reserve(Plan::most_moves_per_link, rings_);
    }
    places[plan->source].ring.reserve(1, rings_);
    places[plan->sink].ring.reserve(1, rings_);
    wire();
}

void Board::part_from_original() {
    for (PlaceState& place : places) place.ring.take_own_slots(rings_);
    wire();
}

void Board::wire_blocks() {
    const std::uint32_t size = block_for(*plan);
    for (SeriesId series = 0; series < blocks_.size(); ++series) {
        blocks_[series] = {&durations_[std::size_t{series} * size], blocks_[series].count,
                           static_cast<std::uint16_t>(series != no_series),
                           static_cast<std::uint16_t>(prompt_ ? 1 : size)};
    }
}

void Board::send_durations_to(DurationSink* next) {
    sink = next;
    if (next == nullptr || next->is_prompt() == prompt_) return;
    for (Block& block : blocks_) hand_over(block, stamp);
    prompt_ = !prompt_;
    wire_blocks();
}

void Board::wire() {
    wire_blocks();
    changes.clear();
    changes.reserve(plan->changes.size());
    for (const Change& change : plan->changes) {
        std::int64_t* own_unmet =
            change.private_input ? &transitions[watchers_of(places[change.place])[0].rank].unmet : nullptr;
        changes.push_back({&places[change.place], change.delta, static_cast<double>(change.delta), own_unmet});
    }
    moves.clear();
    moves.reserve(plan->moves.size());
    for (const Move& move : plan->moves) {
        moves.push_back({&places[move.from].ring, &places[move.to].ring, &blocks_[move.wait], &blocks_[move.sojourn],
                         &populations[move.flow], move.joins > 0 ? 1.0 : 0.0, move.joins, move.entrance});
    }
}

void Board::reset() {
    const net::CompiledNet& net = *plan->net;
    stamp = harvested_at_ = 0;
    origin = 0;
    dirty_count = 0;
    forget_shared_terms();
    for (Rank rank = 0; rank < transitions.size(); ++rank) transitions[rank] = {.action = plan->actions[rank]};
    for (Rank rank = 0; rank < plan->transitions; ++rank) {
        if (plan->details[rank].leader != rank) transitions[rank].unmet = 1;  // for good: its leader stands for it
    }
    for (auto* gauges : {&probes, &blocked, &frozen}) std::ranges::fill(*gauges, Gauge{});
    std::ranges::fill(harvested_firings_, 0);
    counted.clear();  // a run may have gone on after its last harvest
    for (Block& block : blocks_) block.count = 0;
    for (Population& population : populations) {
        population.time_with.assign(1, 0);
        population.customers = population.most = 0;
        population.since = 0;
    }
    for (PlaceId p = 0; p < net.places.size(); ++p) {
        PlaceState& place = places[p];
        place.ring.clear();
        place.area = 0;
        place.tokens = 0;
        reach_new_max(place, net.places[p].initial);
        place.tokens = net.places[p].initial;
        for (const Watcher& watcher : watchers_of(place)) {
            if (!watcher.interval.holds(place.tokens))
                transitions[watcher.rank].unmet += std::int64_t{1} << watcher.shift;
        }
        if (plan->narrow) bring(p, place.tokens);
    }
}

void Board::bring(PlaceId place, Tokens count) {
    if (plan->places[place].storage != Storage::ring) return;
    for (Tokens i = 0; i < count; ++i) places[place].ring.push() = {stamp, stamp};
    if (const FlowId flow = plan->followed_flow(place); flow != none)
        change_population(populations[flow], count, stamp);
}

void Board::reach_new_max(PlaceState& place, Tokens tokens) {
    const auto id = static_cast<PlaceId>(&place - places.data());
    if (tokens < 0) {
        const net::Place& full = plan->net->places[id];
        fail(full.position, "the tokens in " + quote(full.name) + " overflow 64 bits",
             "Give the place a capacity, or end the run sooner");
    }
    place.max = tokens;
    if (tokens <= place.ring.capacity()) return;  // so as not to wait for the plan, which is seldom in the cache
    if (plan->places[id].storage == Storage::count) return;
    check_tracked(id, tokens);
    if (plan->places[id].storage == Storage::ring) place.ring.reserve(tokens, rings_);
}

void Board::check_tracked(PlaceId place, Tokens tokens) const {
    if (tokens <= Plan::most_tracked) return;
    const net::Place& full = plan->net->places[place];
    throw TooManyTokens(full.position,
                        quote(full.name) + " would hold " + std::to_string(tokens) + " tokens, but at most " +
                            std::to_string(Plan::most_tracked) + " can be followed one by one" + circumstances(),
                        "Give it a capacity, end the run sooner, or declare flows that leave it out");
}

void Board::refuse_rate(const net::Transition& transition) const {
    fail(transition.position,
         "the rate of " + quote(transition.name) + " has grown too high for the net's tick of time",
         "Bound the rate or the servers, or make the transition immediate in such markings");
}

void Board::fit(Population& population) {
    population.most = population.customers;
    population.time_with.resize(population.most + 1);
}

void Board::hand_over(Block& block, double born) const {
    const std::uint32_t count = std::exchange(block.count, 0);
    if (sink == nullptr || count == 0) return;
    if (prompt_) return sink->take_one(series_of(block), *block.durations, stamp - born);
    sink->take(series_of(block), {block.durations, count});
}

double Board::evaluate(const net::Formula& formula) const {
    return formula.evaluate([this](net::Op op, std::uint32_t index) { return variable(op, index); });
}

double Board::evaluate_shared_term(std::uint32_t index) const {
    return (known_terms_[index] = {evaluate(plan->shared_terms[index]), marking_serial_}).value;
}

void Board::refresh_probe(Rank rank) {
    const std::uint32_t probe = rank - plan->transitions;
    probes[probe].set(evaluate(*plan->probes[probe].formula), stamp);
}

void Board::rebase() {
    for (PlaceId p = 0; p < plan->source; ++p) {
        PlaceState& place = places[p];
        place.area += static_cast<double>(place.tokens) * stamp;
        for (std::uint32_t i = 0; i < place.ring.size(); ++i) place.ring[i].rebase(stamp);
    }
    for (TransitionState& transition : transitions) transition.busy += static_cast<double>(transition.clocks) * stamp;
    for (auto* gauges : {&probes, &blocked, &frozen}) {
        for (Gauge& gauge : *gauges) gauge.since -= stamp;
    }
    for (Population& population : populations) population.since -= stamp;
    harvested_at_ -= stamp;
    stamp = 0;
}

void Board::harvest(Readings& into) {
    for (std::uint32_t probe = 0; probe < probes.size(); ++probe) into.probe_areas[probe] += harvest_probe(probe);
    into.time += stamp - std::exchange(harvested_at_, stamp);
    into.lateness += std::exchange(counted.lateness, 0);
    for (PlaceId p = 0; p < into.places.size(); ++p) {
        PlaceState& place = places[p];
        into.places[p].area += drain(place.area, place.tokens, stamp);
        into.places[p].added += std::exchange(counted.places[p].added, 0);
        into.places[p].max = std::max(into.places[p].max, std::exchange(place.max, place.tokens));
    }
    for (Rank rank = 0; rank < plan->transitions; ++rank) harvest_transition(rank, into);
    for (FlowId f = 0; f < into.flows.size(); ++f) {
        change_population(populations[f], 0, stamp);
        drain(populations[f].time_with, into.flows[f].time_with);
        fit(populations[f]);
        into.flows[f].lost += std::exchange(counted.flows[f].lost, 0);
    }
    drain(counted.removed, into.removed);
    drain(counted.offered, into.offered);
    for (Block& block : blocks_) hand_over(block, stamp);
}

/// Before the places are harvested.
double Board::harvest_probe(std::uint32_t probe) {
    const Probe& planned = plan->probes[probe];
    if (planned.watched) return drain(probes[probe], stamp);
    refresh_probe(plan->transitions + probe);
    if (!planned.linear) return 0;
    double area = planned.linear->constant * (stamp - harvested_at_);
    for (const auto& [place, coefficient] : planned.linear->terms) {
        area += coefficient * (places[place].area + static_cast<double>(places[place].tokens) * stamp);
    }
    return area;
}

void Board::harvest_transition(Rank rank, Readings& into) {
    TransitionState& state = transitions[rank];
    const Detail& detail = plan->details[rank];
    const TransitionId id = plan->id_of(rank);
    const auto firings = static_cast<double>(state.firings - std::exchange(harvested_firings_[rank], state.firings));
    Readings::Transition& readings = into.transitions[id];
    readings.firings += firings;
    readings.busy += drain(state.busy, state.clocks, stamp);
    readings.blocked += drain(blocked[rank], stamp);
    readings.frozen += drain(frozen[rank], stamp);
    readings.lost += std::exchange(counted.transitions[id].lost, 0);
    if (state.action.taking == Taking::intricate || firings == 0) return;
    for (std::size_t i = 0; i < detail.links.size(); ++i) {
        const net::Link& link = detail.transition->links[i];
        const double change = firings * static_cast<double>(link.change());
        if (change < 0) into.removed[detail.links[i].outlet] -= change;
        if (change > 0) into.places[link.place].added += change;
    }
    for (const Move& move : state.action.moves.of(plan->moves)) {
        if (move.joins > 0)
            into.offered[std::ranges::find(detail.crossings, move.flow, &Crossing::flow)->entrance] += firings;
    }
}

std::string Board::circumstances() const {
    const net::CompiledNet& net = *plan->net;
    std::vector<std::string> marked;
    for (PlaceId p = 0; p < net.shown_places(); ++p) {
        if (places[p].tokens != 0) marked.push_back(net.places[p].name + " = " + std::to_string(places[p].tokens));
    }
    std::ostringstream text;
    text.precision(10);
    text << " (at time " << plan->timebase.time(origin + rounded<Ticks>(stamp)) << ", with "
         << (marked.empty() ? "no tokens" : listed(marked)) << ")";
    return text.str();
}

void Board::fail(const SourcePosition& position, const std::string& cause, const std::string& mend) const {
    throw Error(position, cause + circumstances(), mend);
}

void Board::fail(const net::Formula& formula, const std::string& cause, const std::string& mend) const {
    formula.refuse(cause + circumstances(), mend);
}

}  // namespace pnsim::simulation
