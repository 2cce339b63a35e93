// Checks the estimates of a simulation against the exact values that `solve` gives.
#include "pnsim/experiment/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pnsim/analysis/solve.hpp"
#include "results/fields.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

// These limits keep a check from taking much longer than the simulation did, or all the memory.
constexpr std::uint64_t max_checked_states = 5'000'000;
constexpr std::uint64_t max_states_times_places = 1U << 30U;
constexpr std::uint64_t max_transitions_times_places = 1U << 24U;  // This bounds the successors of one marking.

/// Stores each exact value in the estimate of the same figure, and counts the estimates that disagree with it.
class ExactComparison {
public:
    ExactComparison(Results& found, const Results& exact) {
        compare("the end time", found.end_time, exact.end_time);
        compare("the end time", found.end_time_distribution, exact.end_time_distribution);
        compare({}, found.measures, exact.measures);
        compare({}, found.flows, exact.flows);
        compare({}, found.places, exact.places);
        compare({}, found.transitions, exact.transitions);
    }

    std::size_t compared = 0;
    std::size_t disagreeing = 0;
    std::vector<std::string> disagreeing_owners;  ///< The measures, flows and nodes that have a figure that disagrees.

private:
    void compare(const std::string& owner, Estimate& found, const Estimate& exact) {
        if (!found.has_value() || !exact.has_value()) return;
        // An exact value that is within its numerical error of zero, as 1 - 0.99999999999999 is, is taken as zero.
        found.exact = std::abs(exact.value) <= exact.half_width ? 0 : exact.value;
        ++compared;
        if (!found.disagrees()) return;
        ++disagreeing;
        if (disagreeing_owners.empty() || disagreeing_owners.back() != owner) disagreeing_owners.push_back(owner);
    }

    void compare(const std::string& owner, Durations& found, const Durations& exact) {
        compare(owner, found.mean, exact.mean);
        if (!found.spread || !exact.spread) return;
        for (std::size_t i = 0; i < Durations::percents.size(); ++i)
            compare(owner, found.spread->percentiles[i], exact.spread->percentiles[i]);
    }

    /// Descends to the estimates in a field. A field that holds none, such as a count, is passed over.
    template <class Value>
    void compare(const std::string& owner, Value& found, const Value& exact) {
        if constexpr (fields::Optional<Value>) {
            if (found && exact) compare(owner, *found, *exact);
        } else if constexpr (fields::ListOfNamedResults<Value>) {
            for (std::size_t i = 0; i < found.size(); ++i) {
                const std::string& name = fields::name_in(found[i]);
                const auto* const counterpart = find_named(exact, name, i);
                if (counterpart == nullptr) continue;
                // The figures of a nested result, such as an exit of a flow, are reported under the outer name.
                fields::for_each_pair(found[i], *counterpart, [&](auto& estimated, const auto& solved) {
                    this->compare(owner.empty() ? name : owner, estimated, solved);
                });
            }
        }
    }

    /// Both lists are usually in the same order, so trying `likely_index` first keeps the comparison linear.
    template <class Item>
    static const Item* find_named(const std::vector<Item>& items, const std::string& name, std::size_t likely_index) {
        const auto has_name = [&](const Item& item) { return fields::name_in(item) == name; };
        if (likely_index < items.size() && has_name(items[likely_index])) return &items[likely_index];
        const auto match = std::ranges::find_if(items, has_name);
        return match == items.end() ? nullptr : &*match;
    }
};

/// Says why the chain's figures cannot be compared with those of the simulation. The text is empty if they can.
std::string why_incomparable(const Results& found, const Results& exact) {
    if (exact.partial) return exact.partial_cause;
    if (exact.outcome == Outcome::unstable) return "The exact solution shows that the net is unstable.";
    if (found.finite == exact.finite) return "";
    return exact.finite ? "The net surely dies in the end, although the runs did not see that."
                        : "The net may live for ever, although every run died.";
}

}  // namespace

std::size_t check_against_exact(const Net& net, const RunOptions& options, Results& results) {
    const auto give_up = [&](const Note& why) {
        results.notes.emplace_back(why.diagnostic().after("There are no exact values to check against. "));
        return std::size_t{0};
    };
    if (options.stop_after || options.firings || options.step > 0 || (options.warmup > 0 && results.finite)) {
        return give_up(
            "The Markov chain knows nothing of `RunOptions::stop_after`, `RunOptions::firings`, `RunOptions::step` or "
            "a finite run's `RunOptions::warmup`.");
    }
    const std::uint64_t places = std::max<std::size_t>(1, results.places.size());
    if (places * results.transitions.size() > max_transitions_times_places) return give_up("The net is too large.");
    Results exact;
    try {
        exact = solve(net, {options.until,
                            options.stop_when,
                            {.most_states = std::min(max_checked_states, max_states_times_places / places),
                             .threads = options.threads,
                             .stop = options.stop}});
    } catch (const Error& error) {
        Diagnostic why = error.diagnostic();
        // The advice to simulate is of no use to someone who has just done so.
        if (why.code == DiagnosticCode::needs_simulation) why.hint.clear();
        return give_up(Note(std::move(why)));
    }
    if (const std::string why = why_incomparable(results, exact); !why.empty()) return give_up(why);
    const ExactComparison comparison(results, exact);
    std::string note = fmt::format("[ ] holds the exact value (method: {}; {} states). ", *exact.method, *exact.states);
    if (comparison.disagreeing == 0) {
        note += fmt::format("All {} figures that have one agree with it.", comparison.compared);
    } else {
        note += fmt::format("DISAGREEMENT: {} of {} figures, marked !, lie over two half-widths from it; see {}.",
                            comparison.disagreeing, comparison.compared, listed(comparison.disagreeing_owners));
    }
    results.notes.push_back(std::move(note));
    return comparison.disagreeing;
}

}  // namespace pnsim
