// Asks net::MarkingRule what is enabled in a marking, with how many clocks, and what each firing leads to.
#include "statespace/timed/marking_table.hpp"

#include <algorithm>
#include <cmath>

#include "statespace/untimed.hpp"

namespace pnsim::statespace::timed {

using net::none;

MarkingTable::MarkingTable(const net::CoreNet& net, const ClockPlan& plan)
    : net_(net),
      plan_(plan),
      scale_(net, plan.bounded_transitions()),
      constant_supports_(net.transitions.size(), none) {
    add(net.initial_marking());
}

const net::Marking& MarkingTable::marking(MarkingId id) const {
    if (std::exchange(unpacked_id_, id) == id) return unpacked_;
    unpacked_.resize(net_.places.size());
    KeyReader reader(keys_[id]);
    for (Tokens& tokens : unpacked_) tokens = reader.get<Tokens>();
    return unpacked_;
}

MarkingId MarkingTable::target(std::size_t index, const net::Marking& before) {
    if (activities_[index].target != none) return activities_[index].target;
    net::MarkingRule(net_, before).fire(activities_[index].transition, after_);
    const MarkingId id = add(after_);
    return activities_[index].target = id;
}

std::size_t MarkingTable::bytes() const {
    constexpr std::size_t per_support = 200;
    return keys_.bytes() + entries_.size() * sizeof(Entry) + activities_.size() * sizeof(Activity) +
           supports_.size() * per_support;
}

MarkingId MarkingTable::add(const net::Marking& marking) {
    writer_.begin(marking.size());
    for (const Tokens tokens : marking) writer_.put(static_cast<std::uint64_t>(tokens));
    const MarkingId id = keys_.add(writer_.key());
    if (id < entries_.size()) return id;

    const net::MarkingRule rule(net_, marking);
    immediate_.clear();
    for (net::TransitionId t = 0; t < net_.transitions.size(); ++t) {
        if (!net_.transitions[t].is_timed() && rule.is_enabled(t)) immediate_.push_back(t);
    }
    if (!rule.keep_foremost(immediate_)) refuse_open_order(net_, marking, immediate_);
    Entry entry{.begin = activities_.size(), .is_vanishing = !immediate_.empty()};
    auto next = immediate_.begin();
    for (net::TransitionId t = 0; t < net_.transitions.size(); ++t) {
        if (net_.transitions[t].is_timed()) add_timed(t, marking, entry);
        if (next != immediate_.end() && *next == t) activities_.push_back({.transition = *next++, .is_enabled = true});
    }
    entry.end = activities_.size();
    check_size(rule, entry);
    entries_.push_back(entry);
    return id;
}

void MarkingTable::add_timed(net::TransitionId t, const net::Marking& marking, Entry& entry) {
    const net::Transition& transition = net_.transitions[t];
    const ClockPlan::Entry& plan = plan_.transitions[t];
    const net::MarkingRule rule(net_, marking);
    if ((entry.is_vanishing && !plan.has_clocks()) || !rule.is_allowed(t)) return;
    Activity activity{.transition = t, .is_enabled = plan.is_memoryless && rule.is_enabled(t)};
    // An infinite rate would make the transition fire at once, and not at any time.
    if (activity.is_enabled && is_exponential(transition.delay.law) && !transition.delay.is_constant() &&
        !entry.is_vanishing) {
        const auto arguments = arguments_in(transition.delay, marking);
        if (arguments && !(arguments->rate() > 0 && arguments->rate() < net::infinity)) entry.beyond_reach = t;
    }
    if (plan.has_clocks() && !plan.has_known_rules) {
        entry.beyond_reach = t;
    } else if (plan.has_clocks()) {
        activity.clocks = static_cast<std::uint32_t>(std::min(rule.clocks(t), most_clocks + 1));
    }
    if (activity.clocks > 0 && !plan.is_memoryless) {
        activity.support = support_in(t, marking);
        activity.speed = speed_in(transition.speed, rule);
    }
    if (activity.clocks > 0 || activity.is_enabled) activities_.push_back(activity);
}

void MarkingTable::check_size(const net::MarkingRule& rule, Entry& entry) const {
    Tokens clocks = 0;
    Tokens claims = 0;
    for (std::size_t index = entry.begin; index < entry.end && entry.beyond_reach == none; ++index) {
        const Activity& activity = activities_[index];
        clocks += activity.clocks;
        if (plan_.transitions[activity.transition].has_claims) {
            for (const net::ArcEffect& effect : net_.transitions[activity.transition].effects) {
                if (plan_.claims_matter[effect.place])
                    claims += activity.clocks * std::min(rule.count(effect.pre), most_claims + 1);
            }
        }
        if (clocks > most_clocks || claims > most_claims) entry.beyond_reach = activity.transition;
    }
}

std::uint32_t MarkingTable::support_in(net::TransitionId t, const net::Marking& marking) {
    if (constant_supports_[t] != none) return constant_supports_[t];
    const net::Delay& delay = net_.transitions[t].delay;
    const auto arguments = arguments_in(delay, marking);
    // A trace gives each clock one value, and an exponential delay that comes here follows more than the marking.
    if (!arguments || delay.law == Distribution::trace || (is_exponential(delay.law) && !delay.is_constant()))
        return constant_supports_[t] = 0;
    std::vector<double> numbers = arguments->values;
    numbers.insert(numbers.end(), arguments->weights.begin(), arguments->weights.end());
    if (std::ranges::any_of(numbers, [](double number) { return std::isnan(number); })) return 0;
    const auto [known, is_new] = varying_supports_.try_emplace({t, std::move(numbers)}, supports_.size());
    if (is_new) supports_.push_back(scale_.in_ticks(support_of(delay, *arguments)));
    if (has_constant_support(delay)) constant_supports_[t] = known->second;
    return known->second;
}

std::uint32_t MarkingTable::speed_in(const net::Formula& speed, const net::MarkingRule& rule) {
    if (speed.is(1)) return 0;
    if (!net::follows_from_marking(speed)) return none;
    const double value = rule.value(speed);
    const auto [known, is_new] = speed_indices_.try_emplace(value, none);
    if (!is_new) return known->second;
    if (const auto fraction = value == 0 ? Fraction{} : as_fraction(value)) {
        known->second = static_cast<std::uint32_t>(speeds_.size());
        speeds_.push_back(*fraction);
    }
    return known->second;
}

}  // namespace pnsim::statespace::timed
