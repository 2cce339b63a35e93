#include "pnsim/experiment/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/words.hpp"
#include "pnsim/analysis/solve.hpp"

namespace pnsim {
namespace {

// A check should not take much longer than the run did, nor all the memory.
constexpr std::uint64_t most_states = 5'000'000;
constexpr std::uint64_t most_cells = 1U << 30U;        // markings times places
constexpr std::uint64_t max_cells_a_step = 1U << 24U;  // in the successors of one marking

class Comparison {
public:
    void compare(Results& found, const Results& exact) {
        figure("the end time", found.end_time, exact.end_time);
        match(found.measures, exact.measures, &MeasureResults::name,
              [&](auto& a, const auto& b) { figure(a.name, a.value, b.value); });
        match(found.flows, exact.flows, &FlowResults::name, [&](auto& a, const auto& b) { flow(a, b); });
        match(found.places, exact.places, &PlaceResults::name, [&](auto& a, const auto& b) { place(a, b); });
        match(found.transitions, exact.transitions, &TransitionResults::name, [&](auto& a, const auto& b) {
            using T = TransitionResults;
            figures(a.name, a, b, &T::throughput, &T::busy, &T::utilization, &T::shared_utilization, &T::blocked,
                    &T::stopped, &T::working, &T::starved, &T::lost, &T::count);
        });
    }

    std::size_t compared = 0;
    std::size_t disagreeing = 0;
    std::vector<std::string> culprits;

private:
    template <class Item, class Visit>
    static void match(std::vector<Item>& found, const std::vector<Item>& exact, std::string Item::*key,
                      const Visit& visit) {
        for (std::size_t i = 0; i < found.size(); ++i) {
            const bool in_step = i < exact.size() && exact[i].*key == found[i].*key;
            const auto twin =
                in_step ? exact.begin() + static_cast<std::ptrdiff_t>(i) : std::ranges::find(exact, found[i].*key, key);
            if (twin != exact.end()) visit(found[i], *twin);
        }
    }

    void figure(const std::string& owner, Estimate& found, const Estimate& exact) {
        if (!found.has_value() || !exact.has_value()) return;
        // A value that its own error could account for, as in 1 - 0.99999999999999, is zero.
        found.exact = std::abs(exact.value) <= exact.half_width ? 0 : exact.value;
        ++compared;
        if (!found.disagrees()) return;
        ++disagreeing;
        if (culprits.empty() || culprits.back() != owner) culprits.push_back(owner);
    }
    void figure(const std::string& owner, Durations& found, const Durations& exact) {
        figure(owner, found.mean, exact.mean);
    }
    template <class Figure>
    void figure(const std::string& owner, std::optional<Figure>& found, const std::optional<Figure>& exact) {
        if (found && exact) figure(owner, *found, *exact);
    }
    template <class Item, class... Fields>
    void figures(const std::string& owner, Item& found, const Item& exact, Fields... fields) {
        (figure(owner, found.*fields, exact.*fields), ...);
    }

    void flow(FlowResults& found, const FlowResults& exact) {
        using F = FlowResults;
        figures(found.name, found, exact, &F::arrival_rate, &F::loss, &F::population, &F::sojourn, &F::queue_length,
                &F::waiting_time, &F::inside_at_end);
        for (const auto gates : {&F::entrances, &F::exits}) {
            match(found.*gates, exact.*gates, &GateResults::transition, [&](auto& a, const auto& b) {
                figures(found.name, a, b, &GateResults::rate, &GateResults::share, &GateResults::sojourn);
            });
        }
    }

    void place(PlaceResults& found, const PlaceResults& exact) {
        using P = PlaceResults;
        figures(found.name, found, exact, &P::tokens, &P::inflow, &P::wait, &P::utilization, &P::final);
        match(found.ways_out, exact.ways_out, &WayOutResults::transition,
              [&](auto& a, const auto& b) { figures(found.name, a, b, &WayOutResults::share, &WayOutResults::wait); });
    }
};

/// Why the chain's figures are not those that the run estimated; empty if they are.
std::string mismatch(const Results& found, const Results& exact) {
    // The rest of that note is about the options of `solve`.
    if (exact.partial) return exact.notes.front().substr(0, exact.notes.front().find(" Raise "));
    if (exact.outcome == Outcome::unstable) return "The Markov chain shows that the net is unstable.";
    if (found.finite == exact.finite) return "";
    return exact.finite ? "The net surely dies in the end, although the runs did not see that."
                        : "The net may live for ever, although every run died.";
}

}  // namespace

std::size_t check_against_exact(const Net& net, const RunOptions& options, Results& results) {
    const auto give_up = [&](const std::string& why) {
        results.notes.push_back("There are no exact values to check against. " + why);
        return std::size_t{0};
    };
    if (options.stop_after || options.firings || options.step > 0 || (options.warmup > 0 && results.finite)) {
        return give_up("The Markov chain knows nothing of --stop-after, --firings, --step or a finite run's --warmup.");
    }
    const std::uint64_t places = std::max<std::size_t>(1, results.places.size());
    if (places * results.transitions.size() > max_cells_a_step) return give_up("The net is too large.");
    Results exact;
    try {
        exact = solve(net, {options.until,
                            options.stop_when,
                            {.most_states = std::min(most_states, most_cells / places),
                             .threads = options.threads,
                             .stop = options.stop}});
    } catch (const Error& refusal) {
        const std::string why = refusal.what();
        return give_up(why.substr(0, why.rfind(" Simulate ")));
    }
    if (const std::string why = mismatch(results, exact); !why.empty()) return give_up(why);
    Comparison comparison;
    comparison.compare(results, exact);
    std::string note = fmt::format("[ ] holds the exact value, from a Markov chain of {} states. ", *exact.states);
    if (comparison.disagreeing == 0) {
        note += fmt::format("All {} figures that have one agree with it.", comparison.compared);
    } else {
        note += fmt::format("DISAGREEMENT: {} of {} figures, marked !, lie over two half-widths from it; see {}.",
                            comparison.disagreeing, comparison.compared, listed(comparison.culprits));
    }
    results.notes.push_back(std::move(note));
    return comparison.disagreeing;
}

}  // namespace pnsim
