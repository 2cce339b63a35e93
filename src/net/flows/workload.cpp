// Derives formulas for the work and the capacity of each timed transition.
#include "net/flows/workload.hpp"

#include <map>
#include <set>

#include "net/flows/full_load.hpp"

namespace pnsim::net {
namespace {

Code product(Code left, const Code& right) { return code::operation(Op::multiply, std::move(left), right); }
Code least(Code left, const Code& right) { return code::operation(Op::min, std::move(left), right); }

std::vector<const ArcEffect*> input_queues(const Transition& timer) {
    std::vector<const ArcEffect*> queues;
    for (const ArcEffect& effect : timer.effects) {
        if (effect.may_remove() && effect.takes()) queues.push_back(&effect);
    }
    return queues;
}

bool mentions_queue(std::span<const Instruction> formula, const Transition& timer) {
    return std::ranges::any_of(input_queues(timer), [&](const ArcEffect* queue) {
        return code::mentions(formula, [&](PlaceId place) { return place == queue->place; });
    });
}

/// The rate of an exponential delay that changes with the marking, and so acts as a speed. There is none if the rate is
/// fixed once the clock has started, or if the transition is a source, whose rate says how much work arrives and not
/// how fast it is done.
std::optional<Code> varying_rate(const Transition& timer) {
    if (!is_exponential(timer.delay.law) || timer.delay.is_constant() || input_queues(timer).empty())
        return std::nullopt;
    const Formula& argument = timer.delay.values.front();
    if (argument.inspects_tokens()) return std::nullopt;
    if (timer.delay.law == Distribution::exponential_by_rate) return code::of(argument);
    return code::operation(Op::divide, code::number(1), code::of(argument));
}

/// How fast each clock works, apart from a factor that is constant or that belongs to its customer.
Code clock_speed_of(const Transition& timer) {
    return product(timer.speed.is_constant() || timer.speed.inspects_tokens() ? code::number(1) : code::of(timer.speed),
                   varying_rate(timer).value_or(code::number(1)));
}

/// Fills in the Workload of each station, and adds the statistics that those refer to.
class WorkloadAnalysis {
public:
    WorkloadAnalysis(const std::vector<Pool>& pools, CompiledNet& net)
        : net_(net),
          environment_(net),
          staffing_(staffing_of(pools, net, environment_)),
          adders_(net.transitions_by_place(&ArcEffect::may_add)),
          timers_(net.transitions_by_place(&ArcEffect::may_remove)),
          varies_(net.places.size()) {
        for (const Staffing& staffing : staffing_) {
            for (const auto& [place, servers] : staffing.servers_per_token)
                staffed_.emplace(place, std::pair(&staffing, servers));
        }
        for (PlaceId p = 0; p < net.places.size(); ++p) {
            varies_[p] = !adders_[p].empty() || !timers_[p].empty();
            std::erase_if(timers_[p], [&](TransitionId t) { return !net.transitions[t].is_timed(); });
        }
    }

    void run() {
        for (const Staffing& staffing : staffing_) {
            net_.place_uses[staffing.pool].in_use = mean_of(staffing.at_work);
            net_.place_uses[staffing.pool].on_duty = mean_of(staffing.on_duty);
        }
        for (Station& station : net_.stations) {
            if (net_.transitions[station.timer].is_timed()) station.workload = workload_of(station);
        }
        for (Station& station : net_.stations) station.workload.sharers = sharers_of(station);
    }

private:
    std::uint32_t mean_of(Code formula) {
        net_.statistics.push_back({.kind = Statistic::Kind::mean, .state = code::as_formula(std::move(formula))});
        return static_cast<std::uint32_t>(net_.statistics.size() - 1);
    }

    Workload workload_of(const Station& station) {
        const Transition& timer = net_.transitions[station.timer];
        const Transition& start = net_.transitions[station.start];
        if (is_ordinary(station)) return {.fixed_capacity = static_cast<double>(station.servers)};
        Workload found;
        if (timer.shared_servers > 0 && timer.guard.is(1) && timer.tests.size() == 1 && timer.variable_tests.empty()) {
            found.fixed_capacity = static_cast<double>(timer.shared_servers);
            const std::optional<Code> clocks = clocks_formula(timer);
            if (!clocks) return {};
            found.work = mean_of(least(*clocks, code::number(found.fixed_capacity)));
            return found;
        }
        // A speed that reads both the customer and the state may stand for anything from a breakdown to sharing.
        if (timer.speed.inspects_tokens() &&
            (timer.speed.uses(Op::tokens) || timer.speed.uses(Op::schedule) || timer.speed.uses(Op::number)))
            return found;
        const std::optional<Code> rate = varying_rate(timer);
        Code clock_speed = clock_speed_of(timer);
        const std::optional<Code> clocks = code::is(clock_speed, 1) ? std::nullopt : clocks_formula(timer);
        if (rate && clocks && !environment_.follows_work(*rate, timer) &&
            !range_in_any_run(net_, *rate).is_never_zero()) {
            found.running =
                mean_of(code::choice(*clocks, code::choice(clock_speed, *clocks, code::number(0)), code::number(0)));
        }
        std::vector<Code> conditions = conditions_of(start);
        const std::optional<Code> shift = environment_.duty(start, conditions);
        const Code server_limit = server_limit_of(station);
        found.has_shifts =
            station.start == station.timer && ((shift && !code::is_number(*shift)) ||
                                               (!code::is_number(server_limit) && !follows_queue(server_limit, timer)));
        // A speed of 0 or 1 is one more condition, and the stopped clocks tell how much work was done.
        if (!rate && is_on_or_off(clock_speed)) conditions.push_back(std::exchange(clock_speed, code::number(1)));
        const std::optional<Code> duty = environment_.duty(start, conditions);
        if (!duty || may_stall(net_, timer) || hides_servers_in_delay(timer)) return found;
        const std::optional<Code> full = full_load_rate(station, server_limit, clock_speed);
        if (!full || (!code::is(clock_speed, 1) && !clocks)) return found;

        Code capacity = product(*full, *duty);
        if (!(range_in_any_run(net_, capacity).high < infinity)) return found;
        if (code::is_number(capacity)) {
            found.fixed_capacity = capacity.front().value;
        } else {
            found.capacity = mean_of(std::move(capacity));
        }
        if (clocks && !code::is(clock_speed, 1))
            found.work = mean_of(code::choice(*clocks, product(*clocks, clock_speed), code::number(0)));
        return found;
    }

    /// Whether the station has a fixed number of servers, which work at one speed whenever they have tokens. Most do.
    [[nodiscard]] bool is_ordinary(const Station& station) const {
        const Transition& timer = net_.transitions[station.timer];
        const Transition& start = net_.transitions[station.start];
        const auto asks_for_work = [&](const Test& test) {
            return !staffed_.contains(test.place) && start.may_remove_from(test.place);
        };
        return station.servers < unlimited && timer.speed.is_constant() && timer.delay.is_constant() &&
               start.guard.is(1) && start.variable_tests.empty() && std::ranges::all_of(start.tests, asks_for_work);
    }

    [[nodiscard]] bool is_on_or_off(const Code& speed) const {
        const Instruction& last = speed.back();
        if (last.op == Op::tokens) return net_.places[last.index].bound <= 1;
        if (last.op == Op::schedule) {
            return std::ranges::all_of(net_.schedules[last.index].values, [](double v) { return v == 0 || v == 1; });
        }
        return last.op == Op::logical_not || (last.op >= Op::less && last.op <= Op::logical_or);
    }

    [[nodiscard]] bool is_declared_station(const Transition& timer) const {
        return std::ranges::any_of(input_queues(timer), [&](const ArcEffect* queue) {
            return net_.place_uses[queue->place].role == Role::station;
        });
    }

    /// A delay such as 1 / min(#queue, 3) stands for several servers, but it is drawn only once, so its one clock does
    /// not tell how many are at work.
    [[nodiscard]] bool hides_servers_in_delay(const Transition& timer) const {
        return !is_exponential(timer.delay.law) && timer.servers.is(1) && !is_declared_station(timer) &&
               timer.has_constant_arcs() && std::ranges::any_of(timer.delay.values, [&](const Formula& value) {
                   return mentions_queue(value.code(), timer);
               });
    }

    /// The most clocks that the station's `servers`, and the tokens that it takes and puts straight back, allow.
    [[nodiscard]] Code server_limit_of(const Station& station) const {
        const Transition& timer = net_.transitions[station.timer];
        const Transition& start = net_.transitions[station.start];
        Code server_limit = count_code(station.start == station.timer ? timer.servers.fixed : station.servers);
        if (!timer.servers.is_constant()) server_limit = code::of(timer.servers.variable.front());
        for (const VariableTest& test : start.variable_tests) {
            if (test.kind == VariableTest::Kind::servers) server_limit = code::of(test.threshold);
        }
        for (const ArcEffect& effect : timer.effects) {
            const bool only_looks = effect.only_reads() && effect.takes();
            if (!only_looks || (varies_[effect.place] && environment_.follows_work(effect.place, timer))) continue;
            Code tokens =
                varies_[effect.place] ? code::tokens(effect.place) : count_code(net_.places[effect.place].initial);
            server_limit = least(std::move(server_limit),
                                 whole_quotient(std::move(tokens), static_cast<double>(effect.pre.fixed)));
        }
        return server_limit;
    }

    /// Servers such as min(#queue, 3) are there only while they are needed, so their number is not a capacity.
    [[nodiscard]] bool follows_queue(const Code& server_limit, const Transition& timer) const {
        if (!mentions_queue(server_limit, timer)) return false;
        const Code when_empty = code::substituted(server_limit, [&](const Instruction& step) {
            return mentions_queue({&step, 1}, timer) ? std::optional(0.0) : std::nullopt;
        });
        return range_in_any_run(net_, when_empty).high <= 0;
    }

    /// The most clocks that the pools, or the conditions on entering its queue, allow while those change.
    [[nodiscard]] Code max_admitted(const Station& station) const {
        Code most = code::number(infinity);
        for (const ArcEffect* queue : input_queues(net_.transitions[station.start])) {
            if (!queue->pre.is_constant()) continue;
            const auto taken = static_cast<double>(queue->pre.fixed);
            const auto [first, last] = staffed_.equal_range(queue->place);
            for (auto entry = first; entry != last; ++entry) {
                const auto& [staffing, servers_per_token] = entry->second;
                most = least(std::move(most), whole_quotient(staffing->on_duty, servers_per_token * taken));
            }
            if (net_.transitions[station.timer].servers.is(unlimited) && station.start == station.timer &&
                station.servers == unlimited) {
                most = least(std::move(most), whole_quotient(admission_limit(queue->place), taken));
            }
        }
        return most;
    }

    /// The n of `#place < n`, if every transition that adds a token to the place has that same condition.
    [[nodiscard]] Code admission_limit(PlaceId place) const {
        Code limit = code::number(infinity);
        for (const TransitionId t : adders_[place]) {
            const Transition& adder = net_.transitions[t];
            const std::vector<Code> conditions = conditions_of(adder);
            const auto bounds_place = [&](const Code& condition) {
                if (condition.back().op != Op::less) return false;
                const std::vector<Code> sides = code::operands(condition);
                return code::same(sides[0], code::tokens(place)) && !environment_.follows_work(sides[1], adder);
            };
            const auto found = std::ranges::find_if(conditions, bounds_place);
            const std::optional<Code> duty = environment_.duty(adder, conditions);
            const bool adds_one = adder.effect_on(place)->post.is(1);
            if (found == conditions.end() || !duty || !adds_one) return code::number(infinity);
            const Code own = product(code::operation(Op::ceil, code::operands(*found)[1]), *duty);
            if (t != adders_[place].front() && !code::same(own, limit)) return code::number(infinity);
            limit = own;
        }
        return limit;
    }

    /// The rate of work with every server busy. If only the time at work can be measured, `clock_speed` is set to 1.
    [[nodiscard]] std::optional<Code> full_load_rate(const Station& station, const Code& server_limit,
                                                     Code& clock_speed) const {
        const Transition& timer = net_.transitions[station.timer];
        const Code limit = max_admitted(station);
        const bool has_own_servers = code::is_number(server_limit) && !code::is(server_limit, infinity);
        if (has_own_servers && is_declared_station(timer) && mentions_queue(clock_speed, timer))
            clock_speed = code::number(1);
        if (environment_.follows_work(clock_speed, timer) || follows_queue(server_limit, timer)) {
            const std::vector<const ArcEffect*> queues = input_queues(timer);
            if (queues.size() == 1 && queues.front()->is_constant() && code::is_number(limit)) {
                const ArcEffect& queue = *queues.front();
                // As many servers as the queue can ever hold are as good as no limit.
                const bool one_each =
                    code::is_number(server_limit) &&
                    server_limit.front().value >= static_cast<double>(net_.places[queue.place].bound) &&
                    !code::is(server_limit, 1);
                const Code clocks =
                    least(one_each ? code::number(infinity) : server_limit,
                          whole_quotient(code::tokens(queue.place), static_cast<double>(queue.pre.fixed)));
                if (auto full = work_at_full_load(net_, environment_, timer, product(clocks, clock_speed), queue.place))
                    return full;
            }
            // Servers whose speed only other queues change are still servers, and work whenever their clocks run.
            if (!has_own_servers || mentions_queue(clock_speed, timer)) return std::nullopt;
            clock_speed = code::number(1);
        }
        Code servers = server_limit;
        if (range_in_any_run(net_, servers).low < 0)
            servers = code::operation(Op::max, std::move(servers), code::number(0));
        // A bound that cannot matter is left out, which keeps a linear formula linear.
        for (const Code& bound : {limit, count_code(timer.max_clocks)}) {
            const Range allowed = range_in_any_run(net_, bound);
            const Range own = range_in_any_run(net_, servers);
            if (own.high > allowed.low) servers = allowed.high <= own.low ? bound : least(servers, bound);
        }
        return product(std::move(servers), clock_speed);
    }

    /// The transitions that use the station's server: those that preempt it by an inhibitor arc, and those with which
    /// it shares a processor.
    [[nodiscard]] std::vector<TransitionId> sharers_of(const Station& station) const {
        const Transition& timer = net_.transitions[station.timer];
        std::set<TransitionId> sharers;
        const auto add_server_of = [&](PlaceId place, const auto& shares) {
            const bool is_own = timer.effect_on(place) != nullptr;
            if (is_own || timers_[place].size() != 1 || !environment_.holds_customers(place)) return;
            const Transition& other = net_.transitions[timers_[place].front()];
            if (net_.stations[other.origin].workload.fixed_capacity > 0 && shares(other)) sharers.insert(other.origin);
        };
        if (station.workload.fixed_capacity == 0) return {};
        for (const Test& test : timer.tests) {
            if (test.high == 0)
                add_server_of(test.place, [](const Transition& other) { return other.max_clocks == 1; });
        }
        if (station.workload.work == none) return {sharers.begin(), sharers.end()};
        const auto is_slowed_in_turn = [&](const Transition& other) {
            return net_.stations[other.origin].workload.work != none && mentions_queue(clock_speed_of(other), timer);
        };
        for (const Instruction& step : clock_speed_of(timer)) {
            if (step.op == Op::tokens) add_server_of(step.index, is_slowed_in_turn);
        }
        return {sharers.begin(), sharers.end()};
    }

    CompiledNet& net_;
    Environment environment_;
    std::vector<Staffing> staffing_;
    std::multimap<PlaceId, std::pair<const Staffing*, double>> staffed_;  ///< with the servers that a token stands for
    std::vector<std::vector<TransitionId>> adders_;                       ///< by place, as are the next two
    std::vector<std::vector<TransitionId>> timers_;
    std::vector<bool> varies_;
};

}  // namespace

void add_workloads(const std::vector<Pool>& pools, CompiledNet& net) { WorkloadAnalysis(pools, net).run(); }

bool pace_follows_queue(const Transition& timer) {
    const auto follows = [&](const Formula& formula) {
        return formula.uses(Op::number) || (!formula.is_constant() && mentions_queue(formula.code(), timer));
    };
    return follows(timer.speed) || std::ranges::any_of(timer.delay.values, follows);
}

bool may_stall(const CompiledNet& net, const Transition& timer) {
    const auto may_be_infinite = [&](const Formula& value) {
        return !value.is_constant() && range_in_any_run(net, code::of(value)).high == infinity;
    };
    const bool is_one_value = timer.delay.law == Distribution::fixed || timer.delay.law == Distribution::composed;
    return is_one_value && std::ranges::any_of(timer.delay.values, may_be_infinite);
}

}  // namespace pnsim::net
