// Warns when a heavy-tailed delay has widened the intervals of a simulation.

#include "experiment/run/advice.hpp"

#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

void note_heavy_tail(const net::CompiledNet& net, const statistics::Figures& figures, Results& results) {
    const auto [culprit, share] = figures.heaviest_tail();
    if (share < results.precision / 2 || results.runs < 2) return;
    results.notes.push_back(
        "The delay of " + quote(net.transitions[culprit].name) +
        " has a heavy tail: draws too rare to occur in these runs " +
        (share > 1 ? "outweigh those that did. The means that they bear on may be far higher, or infinite, and have no "
                     "interval."
                   : "add to the mean queues and waits. The intervals are widened for that, and narrow only slowly."));
}

}  // namespace

void advise(const net::CompiledNet& net, const statistics::Figures& figures, Results& results) {
    note_heavy_tail(net, figures, results);
}

}  // namespace pnsim::experiment
