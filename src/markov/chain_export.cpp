// Numbers the tangible states, and lists the generator between them.
#include "markov/chain_export.hpp"

#include <algorithm>
#include <map>

#include "markov/tangible_chain.hpp"

namespace pnsim::markov {

MarkovChain tangible_chain_of(const Ctmc& chain, const SojournTimes& solved, const std::stop_token& stop) {
    MarkovChain found;
    std::vector<PlaceId> places;
    for (PlaceId p = 0; p < chain.net.places.size(); ++p) {
        if (chain.markov.dropped[p]) continue;
        places.push_back(p);
        found.places.push_back(p < chain.markov.first_phase ? place_label(chain.net, p)
                                                            : chain.net.places[p].name + " (phase)");
    }
    std::vector<std::size_t> numbers(chain.size());
    for (StateId state = 0; state < chain.size(); ++state) {
        if (!chain.takes_time(state)) continue;
        numbers[state] = found.markings.size();
        std::vector<Tokens>& marking = found.markings.emplace_back();
        for (const PlaceId place : places) marking.push_back(chain.explorer.tokens(state, place));
        found.probabilities.push_back((solved.finite ? solved.best.at_end : solved.best.time)[state]);
    }
    const TangibleChain tangible(chain, stop);
    const RateMatrix& matrix = tangible.matrix();
    for (StateId state = 0; state < chain.size(); ++state) {
        std::map<StateId, double> column;
        matrix.for_each_into(state, [&](StateId source, double rate) { column[source] += rate; });
        if (matrix.out[state] > 0) column[state] = -matrix.out[state];
        for (const auto& [source, rate] : column) found.generator.push_back({numbers[source], numbers[state], rate});
    }
    std::ranges::stable_sort(found.generator, {}, &MarkovChain::Entry::row);
    return found;
}

}  // namespace pnsim::markov
