// Presents a chain's expected rewards as the measurements from which a report is derived. The rewards say how many
// tokens there are but not which is which, so mean durations come from Little's law, and the rest from their laws.
#include "markov/exact_figures.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/derive.hpp"

namespace pnsim::markov {
namespace {

using metrics::Sum;
using metrics::Total;
using metrics::Way;
using net::FlowId;
using Kind = net::Statistic::Kind;

constexpr ValueWithError unknown = not_known;

Estimate estimate(const ValueWithError& amount) {
    return std::isfinite(amount.value + amount.error) ? Estimate{amount.value, amount.error} : Estimate{};
}

/// The mean by Little's law has the smaller error. But it also counts the time of tokens that never leave, so the law's
/// own mean is taken where the two differ. `law` may be null.
ValueWithError mean_of(const ValueWithError& by_little, const DurationLaw* law, const Cohort& cohort) {
    const ValueWithError own = law == nullptr ? unknown : law->mean(cohort);
    const ValueWithError difference = by_little - own;
    return std::isnan(own.value) || std::abs(difference.value) <= difference.error + 1e-12 * own.value ? by_little
                                                                                                       : own;
}

Durations durations_of(const ValueWithError& by_little, const DurationLaw* law, const Cohort& cohort) {
    Durations found{estimate(mean_of(by_little, law, cohort))};
    if (law == nullptr || !estimate(law->mean(cohort)).has_value()) return found;
    Durations::Spread spread{.sd = law->sd(cohort)};
    for (std::size_t i = 0; i < Durations::percents.size(); ++i)
        spread.percentiles[i] = estimate(law->percentile(cohort, Durations::percents[i]));
    found.spread = spread;
    return found;
}

/// Tokens that leave a place or a flow.
struct Outflow {
    std::vector<ValueWithError> ways;
    std::vector<TransitionId> origins;  ///< by way: the model's transition
    ValueWithError all;
    ValueWithError stay = unknown;  ///< the mean
    const DurationLaw* law = nullptr;

    void add(TransitionId origin, const ValueWithError& amount) {
        ways.push_back(amount);
        origins.push_back(origin);
        all += amount;
    }
    // Little's law gives the mean stay only over all ways out together, not for each.
    [[nodiscard]] Durations stays(std::span<const Way> chosen) const {
        return durations_of(chosen.size() == ways.size() ? stay : unknown, law, {chosen});
    }
    /// The value of wait(...), percentile(...) or within(...).
    [[nodiscard]] ValueWithError answer(const net::Statistic& asked) const {
        std::vector<Way> chosen;
        for (Way way = 0; way < origins.size(); ++way) {
            if (asked.leaves_by(origins[way])) chosen.push_back(way);
        }
        if (asked.kind == Kind::wait && !chosen.empty())
            return mean_of(chosen.size() == ways.size() ? stay : unknown, law, {chosen});
        if (law == nullptr || chosen.empty()) return unknown;
        return asked.kind == Kind::within ? law->within({chosen}, asked.argument)
                                          : law->percentile({chosen}, asked.argument);
    }
};

/// The customers who pass through a flow.
struct Passage {
    Rewards::Level inside;
    std::vector<ValueWithError> offered;  ///< by entrance
    ValueWithError lost;
    Outflow exits;
    bool all_leave = false;  ///< by the exits, as Little's law needs
};

/// Answers the questions of metrics::derive from the rewards. What the chain cannot tell is not a number.
class ExactMeasurements final : public metrics::Measurements {
public:
    ExactMeasurements(const CompiledNet& net, const std::vector<bool>& dropped, const Rewards& rewards,
                      const DurationLaws& durations, const Results& results)
        : net_(net),
          dropped_(dropped),
          rewards_(rewards),
          end_time_(durations.end_time.get()),
          finite_(results.finite),
          follows_past_the_end_(results.finite && results.outcome != Outcome::finished),
          added_(net.places.size()),
          outflows_(net.places.size()) {
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            for (std::size_t i = 0; i < net.transitions[t].effects.size(); ++i) {
                const net::ArcEffect& effect = net.transitions[t].effects[i];
                const Rewards::ArcEffect& moves = rewards.transitions[t].effects[i];
                added_[effect.place] += moves.added;
                if (effect.may_remove()) outflows_[effect.place].add(net.transitions[t].origin, moves.removed);
            }
        }
        for (PlaceId p = 0; p < net.places.size(); ++p) {
            outflows_[p].law = durations.of(Subject{.place = p});
            if (!keeps_tokens(p)) outflows_[p].stay = little(rewards.places[p], outflows_[p].all);
        }
        for (FlowId f = 0; f < net.flows.size(); ++f) {
            passages_.push_back(passage(f, net.flows[net.flows[f].outermost].regrouped_by == none));
            passages_.back().exits.law = durations.of(Subject{.flow = f});
        }
        quotients_ = metrics::quotients_of_statistics(net, *this);
    }

    [[nodiscard]] bool is_finite() const override { return finite_; }

    [[nodiscard]] bool exceeds(const Sum& sum, const Sum& other) const override {
        const ValueWithError excess = amount(sum) - amount(other);
        return excess.value > (other.terms.empty() ? 0 : excess.error + 1e-14 * amount(other).value);
    }

    [[nodiscard]] Estimate ratio(const Sum& integral, const Sum& other, metrics::Topic /*topic*/) const override {
        return estimate(amount(integral) / amount(other));
    }

    [[nodiscard]] Estimate rate(const Sum& count) const override { return estimate(amount(count) / rewards_.time); }

    [[nodiscard]] std::vector<Estimate> shares(std::span<const Sum> parts, const Sum& whole) const override {
        const ValueWithError all = follows_past_the_end_ && leaves_some_undecided(whole) ? unknown : amount(whole);
        std::vector<Estimate> found;
        found.reserve(parts.size());
        for (const Sum& part : parts) found.push_back(estimate(amount(part) / all));
        return found;
    }

    [[nodiscard]] Estimate time_per_customer(const Sum& integral, FlowId flow) const override {
        const Passage& passage = passages_[flow];
        return estimate(passage.all_leave ? little({amount(integral), passage.inside.at_end}, passage.exits.all)
                                          : unknown);
    }

    [[nodiscard]] Estimate mean_tokens(PlaceId place) const override { return rate(Sum(Total::tokens, place)); }

    [[nodiscard]] std::int64_t max_tokens(PlaceId place) const override { return rewards_.max_tokens[place]; }

    [[nodiscard]] std::vector<double> token_distribution(PlaceId place) const override {
        return shares_of(rewards_.time_with_tokens[place]);
    }

    [[nodiscard]] Durations waits(PlaceId place, std::span<const Way> ways_out) const override {
        return outflows_[place].stays(ways_out);
    }

    [[nodiscard]] Estimate population(FlowId flow) const override {
        return estimate(passages_[flow].inside.area / rewards_.time);
    }

    [[nodiscard]] std::vector<double> distribution(FlowId flow) const override {
        return shares_of(rewards_.time_with[flow]);
    }

    [[nodiscard]] Estimate loss(FlowId flow) const override {
        ValueWithError offered;
        for (const ValueWithError& own : passages_[flow].offered) offered += own;
        return estimate(net_.flows[flow].may_lose ? passages_[flow].lost / offered : ValueWithError{});
    }

    [[nodiscard]] Durations sojourns(FlowId flow, std::span<const Way> exits) const override {
        return passages_[flow].exits.stays(exits);
    }

    [[nodiscard]] Durations sojourns_from(FlowId flow, Way entrance) const override {
        return durations_of(unknown, passages_[flow].exits.law, {.entrance = entrance});
    }

    [[nodiscard]] std::uint64_t firings_seen(TransitionId /*transition*/) const override { return 0; }

    [[nodiscard]] Estimate measure(std::size_t index) const override {
        return estimate(value_of(net_.measures[index].value));
    }

    [[nodiscard]] Estimate end_time() const override { return estimate(rewards_.life); }

    [[nodiscard]] std::optional<Durations> end_time_distribution() const override {
        return durations_of(rewards_.life, end_time_, {});
    }

    [[nodiscard]] Estimate final_tokens(PlaceId place) const override { return estimate(tokens_at_end(place)); }

    [[nodiscard]] Estimate final_population(FlowId flow) const override {
        return estimate(passages_[flow].inside.at_end);
    }

    [[nodiscard]] Estimate firings_per_run(TransitionId transition) const override {
        return estimate(rewards_.transitions[transition].firings);
    }

private:
    [[nodiscard]] std::vector<double> shares_of(const std::vector<double>& times) const {
        std::vector<double> shares;
        for (const double time : times) shares.push_back(time / rewards_.time.value);
        while (!shares.empty() && shares.back() < 1e-30) shares.pop_back();
        return shares;
    }

    [[nodiscard]] ValueWithError total(const Sum::Term& term) const {
        switch (term.total) {
            case Total::time: return rewards_.time;
            case Total::tokens: return dropped_[term.index] ? unknown : rewards_.places[term.index].area;
            case Total::clocks: return rewards_.transitions[term.index].busy;
            case Total::stopped: return rewards_.transitions[term.index].stopped;
            case Total::blocked: return rewards_.transitions[term.index].blocked;
            case Total::statistic: return rewards_.statistics[term.index].area;
            case Total::firings: return rewards_.transitions[term.index].firings;
            case Total::added: return added_[term.index];
            case Total::removed: return outflows_[term.index].ways[term.way];
            case Total::offered: return passages_[term.index].offered[term.way];
            case Total::departed: return passages_[term.index].exits.ways[term.way];
            case Total::lost: break;
        }
        ValueWithError lost;
        for (const Rewards::ArcEffect& effect : rewards_.transitions[term.index].effects) lost += effect.lost;
        return lost;
    }

    [[nodiscard]] ValueWithError amount(const Sum& sum) const {
        ValueWithError all;
        for (const Sum::Term& term : sum.terms) all += total(term) * term.factor;
        return all;
    }

    /// Whether the count is of followed tokens, of which some have yet to take a way out, or came before the interval.
    [[nodiscard]] bool leaves_some_undecided(const Sum& count) const {
        if (count.terms.empty()) return false;
        const auto [kind, index, way, factor] = count.terms.front();
        if (kind == Total::departed) return !has_emptied(passages_[index].inside, amount(count));
        const bool is_followed =
            kind == Total::removed &&
            (net_.flow_of(index) != none || std::ranges::count(net_.statistics, index, &net::Statistic::place) > 0);
        return is_followed && !has_emptied(rewards_.places[index], amount(count));
    }

    /// Whether all who came in the time of the totals, and no others, left in it.
    [[nodiscard]] bool has_emptied(const Rewards::Level& level, const ValueWithError& left) const {
        return !rewards_.is_a_part && level.at_end.value <= 1e-12 * left.value;
    }

    /// Returns the mean stay by Little's law. The area includes the time of those who never left, so in a finite run
    /// the law holds only if nobody stays.
    [[nodiscard]] ValueWithError little(const Rewards::Level& level, const ValueWithError& left) const {
        return has_emptied(level, left) ? level.area / left : unknown;
    }

    /// Whether some tokens may stay in the place for ever in the steady state, so that Little's law does not apply.
    [[nodiscard]] bool keeps_tokens(PlaceId place) const {
        if (finite_ || rewards_.places[place].area.value == 0) return false;
        // The tokens that a firing puts straight back never left, and they are the first that it took.
        const auto puts_some_back = [&](const net::Transition& transition) {
            const net::ArcEffect* effect = transition.effect_on(place);
            return effect != nullptr && effect->is_loop() && effect->may_remove();
        };
        const bool buried = rewards_.min_tokens[place] > 0 &&
                            (net_.places[place].order == Order::lifo ||
                             (net_.flow_of(place) != none && std::ranges::any_of(net_.transitions, puts_some_back)));
        const bool is_passed_over = std::ranges::count(rewards_.keeps_tokens, place) > 0;
        return buried || is_passed_over || rewards_.has_several_classes || outflows_[place].all.value == 0;
    }

    /// Whether the transition moves some customers from one place of the flow to another, beside those that it takes
    /// out.
    [[nodiscard]] bool carries_within(FlowId flow, const net::Transition& transition) const {
        const auto inside = [&](std::uint32_t effect) { return net_.holds(flow, transition.effects[effect].place); };
        return std::ranges::any_of(net_.routes_of(transition), [&](const net::Route& route) {
            return std::ranges::any_of(route.from, inside) && std::ranges::any_of(route.to, inside);
        });
    }

    [[nodiscard]] ValueWithError tokens_at_end(PlaceId place) const {
        ValueWithError tokens = rewards_.places[place].at_end;
        if (dropped_[place]) tokens += added_[place];
        return finite_ ? tokens : unknown;
    }

    /// What the transition's firings did to the flow as a whole.
    [[nodiscard]] Rewards::ArcEffect moves_in(FlowId flow, TransitionId t) const {
        Rewards::ArcEffect sum;
        for (std::size_t i = 0; i < net_.transitions[t].effects.size(); ++i) {
            if (!net_.holds(flow, net_.transitions[t].effects[i].place)) continue;
            sum.removed += rewards_.transitions[t].effects[i].removed;
            sum.added += rewards_.transitions[t].effects[i].added;
            sum.lost += rewards_.transitions[t].effects[i].lost;
        }
        return sum;
    }

    /// `counted` says that each token is one customer. Otherwise only those who enter the outermost flow are known.
    [[nodiscard]] Passage passage(FlowId id, bool counted) const {
        const net::Flow& flow = net_.flows[id];
        Passage found{.inside = counted ? Rewards::Level{} : Rewards::Level{unknown, unknown}};
        for (const PlaceId place : flow.places) {
            found.inside.area += amount(Sum(Total::tokens, place));
            found.inside.at_end += finite_ ? tokens_at_end(place) : ValueWithError{};
        }
        for (const TransitionId t : flow.entrances) {
            Rewards::ArcEffect moves = moves_in(id, t);
            found.offered.push_back(moves.added += counted || flow.parent == none ? moves.lost : unknown);
        }
        for (const TransitionId t : flow.exits) {
            const Rewards::ArcEffect moves = moves_in(id, t);
            const ValueWithError left =
                carries_within(id, net_.transitions[t]) ? moves.removed - moves.added - moves.lost : moves.removed;
            found.exits.add(net_.transitions[t].origin, counted ? left : unknown);
        }
        found.all_leave = std::ranges::none_of(flow.places, [&](PlaceId place) { return keeps_tokens(place); });
        for (TransitionId t = 0; flow.may_lose && t < net_.transitions.size(); ++t) {
            const ValueWithError own = moves_in(id, t).lost;
            found.lost += counted ? own : unknown;
            if (own.value > 0 && std::ranges::count(flow.entrances, t) == 0) found.all_leave = false;
        }
        if (found.all_leave) found.exits.stay = little(found.inside, found.exits.all);
        return found;
    }

    [[nodiscard]] ValueWithError statistic(std::uint32_t index) const {
        const net::Statistic& asked = net_.statistics[index];
        const std::span<const net::Instruction> code = asked.state.code();
        if (asked.kind == Kind::final && code.size() == 1) return tokens_at_end(code[0].index);
        const auto is_dropped = [&](const net::Instruction& step) {
            return step.op == net::Op::tokens && dropped_[step.index];
        };
        if (std::ranges::any_of(code, is_dropped)) return unknown;
        switch (asked.kind) {
            case Kind::mean: return rewards_.statistics[index].area / rewards_.time;
            case Kind::final: return finite_ ? rewards_.statistics[index].at_end : unknown;
            case Kind::rate: return rewards_.transitions[asked.transition].firings / rewards_.time;
            case Kind::count: return finite_ ? rewards_.transitions[asked.transition].firings : unknown;
            case Kind::wait:
            case Kind::percentile:
            case Kind::within:
                return (asked.flow == none ? outflows_[asked.place] : passages_[asked.flow].exits).answer(asked);
            default: break;
        }
        if (!asked.is_reported()) return unknown;
        const Estimate figure = metrics::estimate_of(quotients_[index], *this);
        return {figure.value, figure.half_width.value_or(0)};
    }

    [[nodiscard]] ValueWithError value_of(const net::Formula& formula) const {
        const auto value_with = [&](std::uint32_t moved, double sign) {
            return formula.evaluate([&](net::Op, std::uint32_t i) {
                const ValueWithError part = statistic(i);
                return part.value + (i == moved ? sign * part.error : 0);
            });
        };
        ValueWithError whole{value_with(none, 0)};
        for (const net::Instruction& step : formula.code()) {
            if (step.op != net::Op::statistic) continue;
            whole.error += std::fmax(std::abs(value_with(step.index, 1) - whole.value),
                                     std::abs(value_with(step.index, -1) - whole.value));
        }
        return whole;
    }

    const CompiledNet& net_;
    const std::vector<bool>& dropped_;
    const Rewards& rewards_;
    const DurationLaw* end_time_;
    bool finite_;
    /// Whether a simulation would follow the customers past the horizon, so that its shares are of all who arrived.
    bool follows_past_the_end_;
    std::vector<ValueWithError> added_;  ///< by place, as is the next
    std::vector<Outflow> outflows_;
    std::vector<Passage> passages_;             ///< by flow
    std::vector<metrics::Quotient> quotients_;  ///< by statistic
};

}  // namespace

void report_rewards(const CompiledNet& net, const std::vector<bool>& dropped, const Rewards& rewards,
                    const DurationLaws& durations, Results& results) {
    metrics::derive(net, ExactMeasurements(net, dropped, rewards, durations, results), results);
}

}  // namespace pnsim::markov
