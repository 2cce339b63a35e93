// The entry point of `solve`: checks the options, and chooses the method by the net's delays.
#include "markov/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "markov/by_class.hpp"
#include "markov/chain_export.hpp"
#include "markov/durations/passages.hpp"
#include "markov/periodic/periodic.hpp"
#include "markov/regenerative/regenerative.hpp"
#include "net/semantics/attributes.hpp"
#include "pnsim/net/flatten.hpp"
#include "statespace/provenance.hpp"

namespace pnsim::markov {
namespace {

/// Enough to follow a small net without chance for some twenty million firings.
constexpr double work_for_a_period = 1e10;

Solution solution_of(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options,
                     const ChainObserver& observer) {
    if (markov.general.empty() || observer) return solve_markov_chain(net, markov, options, observer, Extent::all);
    if (has_only_fixed_delays(net)) {
        if (std::optional<Solution> found = solve_periodic(net, markov, options, work_for_a_period))
            return std::move(*found);
    }
    return solve_regenerative(net, markov, options);
}

}  // namespace

Results solve_compiled(const CompiledNet& net, const SolveOptions& options, const ChainObserver& observer,
                       const Reporter& reporter) {
    if (std::ranges::none_of(net.transitions, &net::Transition::is_timed)) {
        throw Error(net.position, "the net has no delays, so it has no Markov chain",
                    "Add some, as in `set()` 'TRANSITION.delay=exponential(rate=1)', or explore it with pnsim reach");
    }
    const MarkovNet markov = markov_net(net, options.until.has_value());
    if (!reporter) return results_of(net, markov, options, solution_of(net, markov, options, observer));
    return results_of(net, markov, options, solve_markov_chain(net, markov, options, observer, Extent::rewards_only),
                      reporter);
}

}  // namespace pnsim::markov

namespace pnsim {

namespace {

bool is_by_class(const net::CompiledNet& compiled) {
    return net::tells_customers_apart(compiled) || net::measures_customers(compiled);
}

Results solve_observed(const Net& net, const SolveOptions& options, const markov::ChainObserver& observer) {
    const auto began = std::chrono::steady_clock::now();
    if (options.until && !(*options.until >= 0 && std::isfinite(*options.until))) {
        throw Error(SourcePosition::in("`SolveOptions::until`"), "it must be finite and not negative",
                    "Give a model time");
    }
    constexpr int max_intervals = 1000;
    if (options.every && !(options.until && *options.every > 0 && *options.until / *options.every <= max_intervals)) {
        throw Error(SourcePosition::in("`SolveOptions::every`"),
                    fmt::format("it must divide `SolveOptions::until` into at most {} intervals", max_intervals),
                    "Give `SolveOptions::until`, and an interval that is long enough");
    }
    const Flat flat(net);
    const net::CompiledNet compiled = net::compile(flat.net(), {.condition = options.stop_when});
    const bool by_class = is_by_class(compiled);
    if (by_class && observer)
        throw Error(compiled.position, "the chain of a net whose customers differ cannot be written",
                    "Solve the net without that");
    Results results =
        by_class ? markov::solve_by_class(compiled, options) : markov::solve_compiled(compiled, options, observer);
    results.provenance = statespace::provenance_of(flat.net(), options);
    results.net = compiled.name;
    results.time_unit = compiled.time_unit;
    results.notes.insert(results.notes.end(), compiled.notes.begin(), compiled.notes.end());
    results.machine_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return results;
}

}  // namespace

Results solve(const Net& net, const SolveOptions& options) { return solve_observed(net, options, {}); }

Results solve(const Net& net, const SolveOptions& options, MarkovChain& chain) {
    chain = {};
    std::string open_places;
    Results results = solve_observed(net, options, [&](const markov::Ctmc& built, const markov::SojournTimes& solved) {
        open_places = built.levels.empty() ? "" : net::listed_places(built.net, built.markov.open);
        if (open_places.empty()) chain = markov::tangible_chain_of(built, solved, options.limits.stop);
    });
    if (results.partial) chain = {};
    if (results.partial || open_places.empty()) return results;
    throw Error(net.position,
                "no bound was found on the tokens in " + open_places + ", so there is no finite chain to write",
                "Give each such place a capacity");
}

std::optional<Results> solve_if_periodic(const Net& net, std::uint64_t most_firings, const std::stop_token& stop) {
    constexpr double work_per_firing = 1000;
    const SolveOptions options{.limits = {.threads = 1, .stop = stop}};
    try {
        const net::CompiledNet compiled = net::compile(net);
        if (is_by_class(compiled) || !markov::has_only_fixed_delays(compiled)) return std::nullopt;
        const markov::MarkovNet markov = markov::markov_net(compiled, false);
        std::optional<markov::Solution> found =
            markov::solve_periodic(compiled, markov, options, work_per_firing * static_cast<double>(most_firings));
        if (!found || !found->results.period) return std::nullopt;
        const auto is_known = [&](markov::Subject subject) { return found->durations.of(subject) != nullptr; };
        const auto is_regrouped = [](const net::Flow& flow) { return flow.regrouped_by != net::none; };
        if (!std::ranges::all_of(markov::followed_subjects(compiled), is_known) ||
            std::ranges::any_of(compiled.flows, is_regrouped))
            return std::nullopt;
        Results results = markov::results_of(compiled, markov, options, std::move(*found));
        results.net = compiled.name;
        results.time_unit = compiled.time_unit;
        results.notes.insert(results.notes.end(), compiled.notes.begin(), compiled.notes.end());
        return results;
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace pnsim
