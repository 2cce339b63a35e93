// Finds the heavy-tailed delays of a net, and how much their unseen draws may bias the figures.

#include "statistics/heavy_tail.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "statistics/composed_atoms.hpp"
#include "statistics/distribution_tail.hpp"

namespace pnsim::statistics {
namespace {

template <class Of>
double total_of(std::span<const ReplicationData> records, const Of& of) {
    double total = 0;
    for (const ReplicationData& record : records) total += of(record);
    return total;
}

/// For each transition, how many tokens the others took from its input places.
std::vector<double> taken_by_rivals(const EngineTables& tables, std::span<const ReplicationData> records) {
    std::vector<double> from_place(tables.net->places.size());
    std::vector<double> taken(tables.transitions);
    for (std::size_t i = 0; i < tables.outlets.size(); ++i) {
        const double removed = total_of(records, [&](const ReplicationData& r) { return r.accumulators.removed[i]; });
        from_place[tables.outlets[i].place] += removed;
        taken[tables.outlets[i].part] -= removed;
    }
    for (net::TransitionId t = 0; t < taken.size(); ++t) {
        for (const net::ArcEffect& effect : tables.net->transitions[t].effects) {
            if (effect.may_remove()) taken[t] += from_place[effect.place];
        }
    }
    return taken;
}

enum class Level : std::uint8_t { none, one, usual, most };

/// The tokens of a place at such a level, as the runs found it in their measured `time`.
double tokens_at(Level level, net::PlaceId place, std::span<const ReplicationData> records, double time) {
    double most = 0;
    for (const ReplicationData& record : records)
        most = std::max(most, static_cast<double>(record.accumulators.places[place].max));
    if (level == Level::most) return most;
    if (level != Level::usual) return level == Level::one ? std::min(most, 1.0) : 0;
    return std::round(total_of(records, [&](const ReplicationData& r) { return r.accumulators.places[place].area; }) /
                      time);
}

/// The distributions that a delay may have. Variable parameters are evaluated with no, one, the mean and the most
/// tokens, and with the least and the greatest values of the schedules, and for each class.
std::vector<net::DelayValues> forms_of(const net::CompiledNet& net, const net::Delay& delay,
                                       std::span<const ReplicationData> records, double time) {
    if (delay.is_constant()) return {delay.constants()};
    std::vector<net::DelayValues> forms;
    const bool reads_attributes =
        std::ranges::any_of(delay.values, [](const net::Formula& value) { return value.uses(net::Op::attribute); });
    const std::size_t cases = 2 * (reads_attributes ? std::max<std::size_t>(1, net.classes.size()) : 1);
    for (const Level level : {Level::none, Level::one, Level::usual, Level::most}) {
        for (std::size_t one = 0; one < cases; ++one) {
            const bool at_peak = one % 2 == 1;
            net::DelayValues form{.function = delay.function};
            delay.evaluate(form, [&](net::Op op, std::uint32_t index) {
                if (op == net::Op::tokens) return tokens_at(level, index, records, time);
                if (op == net::Op::attribute) return net.typical_value(index, one / 2);
                if (op != net::Op::schedule) return at_peak ? 1.0 : 0.0;
                const auto [least, most] = std::ranges::minmax(net.schedules[index].values);
                return at_peak ? most : least;
            });
            const auto is_same = [&](const net::DelayValues& other) {
                return other.values == form.values && other.weights == form.weights;
            };
            if (form.fault().empty() && std::ranges::none_of(forms, is_same)) forms.push_back(std::move(form));
        }
    }
    return forms;
}

/// An assignment that draws, and the transition that makes it.
struct DrawnAttribute {
    const net::Assignment* assignment = nullptr;
    net::TransitionId transition = net::none;
};

/// The draws from which the attributes that a delay reads may have come, directly or through other attributes.
std::vector<DrawnAttribute> draws_behind(const net::CompiledNet& net, const net::Delay& delay) {
    std::vector<std::uint32_t> read;
    const auto note = [&](const std::vector<net::Formula>& formulas) {
        for (const net::Formula& formula : formulas) {
            for (const net::Instruction& step : formula.code()) {
                if (step.op == net::Op::attribute && std::ranges::count(read, step.index) == 0)
                    read.push_back(step.index);
            }
        }
    };
    note(delay.values);
    std::vector<DrawnAttribute> found;
    for (std::size_t i = 0; i < read.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
        for (const net::Transition& transition : net.transitions) {
            for (const net::Assignment& assignment : transition.assignments) {
                if (assignment.attribute != read[i]) continue;
                note(assignment.value.inputs);
                if (assignment.value.draws()) found.push_back({&assignment, transition.origin});
            }
        }
    }
    return found;
}

/// The values that an assignment may draw. They are exact for a plain list, and reach far into the tails otherwise.
std::vector<Atom> atoms_drawn(const net::DelayValues& drawn) {
    const net::Delay& law = drawn.composition->draws.front().law;
    if (drawn.composition->value.code().size() != 1 || law.law != Distribution::discrete || !law.is_constant())
        return atoms_of_composed(drawn);
    const net::DelayValues list = law.constants();
    std::vector<Atom> atoms;
    for (std::size_t i = 0; i < list.values.size(); ++i) atoms.push_back({list.values[i], list.weights[i]});
    return atoms;
}

/// A drawn attribute makes the delay that reads it a mixture, whose rare parts may be long. Each part is represented by
/// its scale. If the delay reads the attribute only through another, the drawn values themselves stand for the parts.
net::DelayValues mixture_of(const net::CompiledNet& net, const net::Delay& delay, std::uint32_t attribute,
                            std::span<const Atom> values) {
    net::DelayValues mixture{.law = Distribution::discrete};
    net::DelayValues part{.function = delay.function};
    for (const Atom& atom : values) {
        bool is_read = false;
        delay.evaluate(part, [&](net::Op op, std::uint32_t index) {
            if (op != net::Op::attribute) return 1.0;
            is_read |= index == attribute;
            return index == attribute ? atom.value : net.typical_value(index, 0);
        });
        double scale = std::abs(is_read ? part.values.front() : atom.value);
        if (is_read && delay.law != Distribution::fixed) scale = part.fault().empty() ? part.finest_scale() : 0;
        mixture.values.push_back(std::isfinite(scale) ? scale : 0);
        mixture.weights.push_back(atom.weight);
    }
    return mixture;
}

/// Whether the formula only adds and multiplies, so that it cannot make a light tail heavy.
bool is_polynomial(const net::Formula& formula) {
    return std::ranges::all_of(formula.code(), [](const net::Instruction& step) {
        return net::operand_count(step.op) == 0 || step.op == net::Op::add || step.op == net::Op::subtract ||
               step.op == net::Op::multiply;
    });
}

/// The mixtures that an assignment makes of a delay, if they may have a heavy tail.
std::vector<net::DelayValues> mixtures_of(const net::CompiledNet& net, const net::Delay& delay,
                                          const net::Assignment& drawn, std::span<const ReplicationData> records,
                                          double time) {
    std::vector<net::DelayValues> mixtures;
    if (is_plainly_light(*drawn.value.composition) && std::ranges::all_of(delay.values, is_polynomial)) return mixtures;
    const net::Delay law{
        .law = Distribution::composed, .values = drawn.value.inputs, .composition = drawn.value.composition};
    for (const net::DelayValues& form : forms_of(net, law, records, time))
        mixtures.push_back(mixture_of(net, delay, drawn.attribute, atoms_drawn(form)));
    return mixtures;
}

/// The forms of a delay that may have a heavy tail. A delay such as `work` has the tail of what was assigned to it.
std::vector<net::DelayValues> suspect_forms_of(const net::CompiledNet& net, const net::Delay& delay,
                                               std::span<const ReplicationData> records, double time) {
    std::vector<net::DelayValues> forms;
    if (may_have_heavy_tail(delay.law)) forms = forms_of(net, delay, records, time);
    for (const DrawnAttribute& drawn : draws_behind(net, delay))
        std::ranges::move(mixtures_of(net, delay, *drawn.assignment, records, time), std::back_inserter(forms));
    return forms;
}

/// The size of a batch acts on the queues behind it as the length of a service does.
void add_unseen_batches(const net::CompiledNet& net, net::TransitionId t, std::span<const ReplicationData> records,
                        double time, UnseenTail& worst) {
    const double draws =
        total_of(records, [&](const ReplicationData& r) { return r.accumulators.transitions[t].firings; });
    if (draws == 0) return;
    for (const net::RandomFormula& weight : net.transitions[t].drawn_weights) {
        const net::Delay law{.law = Distribution::composed, .values = weight.inputs, .composition = weight.composition};
        for (const net::DelayValues& form : forms_of(net, law, records, time)) {
            const UnseenShare mean = unseen_share(form, 1, draws, net::infinity);
            const double queueing =
                std::max(mean.beyond_sampling_error, unseen_share(form, 2, draws, net::infinity).beyond_sampling_error);
            if (queueing == 0) continue;
            if (queueing > std::max(worst.queueing, worst.followed)) worst.culprit = net.transitions[t].origin;
            worst.time = std::max(worst.time, mean.beyond_sampling_error);
            worst.queueing = std::max(worst.queueing, queueing);
            worst.in_long_draws = std::max(worst.in_long_draws, mean.whole);
        }
    }
}

}  // namespace

// The averaged expression has the same distribution as a fixed delay with that formula would have.
UnseenValues unseen_values(const EngineTables& tables, std::span<const ReplicationData> records,
                           const net::Formula& averaged, double customers) {
    const double time = total_of(records, [](const ReplicationData& r) { return r.accumulators.time; });
    const net::Delay as_delay{.values = {averaged}};
    UnseenValues worst;
    if (customers == 0) return worst;
    for (const DrawnAttribute& drawn : draws_behind(*tables.net, as_delay)) {
        for (const net::DelayValues& mixture : mixtures_of(*tables.net, as_delay, *drawn.assignment, records, time)) {
            const UnseenShare unseen = unseen_share(mixture, 1, customers, net::infinity);
            if (unseen.amount > worst.bias) worst = {unseen.amount, unseen.beyond_sampling_error, drawn.transition};
        }
    }
    return worst;
}

double UnseenTail::within(double room, double level) const {
    return queueing == 0 || !(level > 0) ? queueing : std::min(queueing, in_long_draws * room / level);
}

// By the Pollaczek-Khinchine formula, waiting times grow with the second moment of the service time. All other figures
// depend on the first moment.
UnseenTail unseen_tail(const EngineTables& tables, std::span<const ReplicationData> records, Ending ending) {
    constexpr double rivals_outlasted = 10;  // A clock hardly ever survives this many firings of competing transitions.
    const double per_unit = tables.timebase.per_unit();
    const double time = total_of(records, [](const ReplicationData& r) { return r.accumulators.time; });
    const double run_length = total_of(records, [](const ReplicationData& r) { return r.end_time; }) /
                              total_of(records, [](const ReplicationData& r) { return r.runs; }) / per_unit;
    UnseenTail worst;
    std::vector<double> rivals;
    for (net::TransitionId t = 0; t < tables.transitions; ++t) {
        const net::Transition& transition = tables.net->transitions[t];
        if (!transition.drawn_weights.empty()) add_unseen_batches(*tables.net, t, records, time, worst);
        if (!transition.is_timed() ||
            !(may_have_heavy_tail(transition.delay.law) || transition.uses(net::Op::attribute)))
            continue;
        const double draws =
            total_of(records, [&](const ReplicationData& r) { return r.accumulators.transitions[t].firings; });
        const double busy =
            total_of(records, [&](const ReplicationData& r) { return r.accumulators.transitions[t].busy; });
        if (draws == 0 || busy == 0) continue;
        if (rivals.empty()) rivals = taken_by_rivals(tables, records);

        const std::vector<net::DelayValues> forms = suspect_forms_of(*tables.net, transition.delay, records, time);
        const double until_a_rival = rivals[t] > 0 ? rivals_outlasted * busy / rivals[t] / per_unit : net::infinity;
        const auto unseen = [&](int order, bool ends_with_the_run) {
            const double horizon = ends_with_the_run ? std::min(until_a_rival, run_length) : until_a_rival;
            UnseenShare most;
            for (const net::DelayValues& form : forms) {
                const UnseenShare own = unseen_share(form, order, draws, horizon);
                most = {std::max(most.whole, own.whole),
                        std::max(most.beyond_sampling_error, own.beyond_sampling_error)};
            }
            return most;
        };
        const bool takes = std::ranges::any_of(transition.effects, &net::ArcEffect::may_remove);
        const UnseenShare mean = unseen(1, ending == Ending::on_time);
        double queueing = mean.beyond_sampling_error;
        worst.time = std::max(worst.time, queueing * std::min(1.0, busy / time));
        if (takes && transition.max_clocks < net::unlimited) {
            queueing = std::max(queueing, unseen(2, ending != Ending::never).beyond_sampling_error);
        }
        if (queueing > 0) worst.in_long_draws = std::max(worst.in_long_draws, mean.whole * std::min(1.0, busy / time));
        const double followed = takes && ending == Ending::on_time ? unseen(1, false).beyond_sampling_error : 0;
        if (std::max(queueing, followed) > std::max(worst.queueing, worst.followed)) worst.culprit = transition.origin;
        worst.queueing = std::max(worst.queueing, queueing);
        worst.followed = std::max(worst.followed, followed);
    }
    return worst;
}

}  // namespace pnsim::statistics
