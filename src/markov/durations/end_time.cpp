// Makes the ends of a net's chain the exit of an absorbing chain.
#include "markov/durations/end_time.hpp"

#include <cmath>

#include "markov/durations/phase_type.hpp"

namespace pnsim::markov {

std::shared_ptr<const DurationLaw> end_time_of(const Ctmc& chain, const ValueWithError& mean,
                                               const std::stop_token& stop) {
    constexpr std::size_t max_edges = 2'000'000;
    if (chain.matrix.edges() > max_edges) return nullptr;
    const StateId exits = PhaseTypeLaw::exits_for(1);
    std::vector<StateId> numbers;
    std::vector<bool> vanishing(exits);
    for (const StateKind kind : chain.kinds) {
        const bool is_inside = kind == StateKind::tangible || kind == StateKind::vanishing;
        const StateId exit = is_end(kind) ? 0 : PhaseTypeLaw::unknown_exit(1);
        numbers.push_back(is_inside ? static_cast<StateId>(vanishing.size()) : exit);
        if (is_inside) vanishing.push_back(kind == StateKind::vanishing);
    }
    RateMatrix::Incoming into(vanishing.size());
    for (StateId state = 0; state < chain.size(); ++state) {
        chain.matrix.for_each_into(
            state, [&](StateId source, double rate) { into[numbers[state]].emplace_back(numbers[source], rate); });
    }
    WorkBudget budget(1.5e9, stop);
    std::unique_ptr<Absorption> absorption =
        absorption_of({RateMatrix::from(into), exits, std::move(vanishing), {{{numbers[0], 1}}}}, 0, budget);
    if (!absorption) return nullptr;
    // The mean was found by another method, so any difference shows an error that this one has not seen.
    const Absorption::Moments ended = absorption->moments[0][0];
    const double difference = std::abs(ended.first / ended.weight - mean.value);
    const double error = difference > 2 * mean.error ? difference / mean.value : 0;
    return std::make_shared<PhaseTypeLaw>(std::move(absorption), std::vector{error});
}

}  // namespace pnsim::markov
