// Solves the tangible states of a chain over successive spans of time.
#include "markov/time_spans.hpp"

#include <utility>

#include "markov/tangible_chain.hpp"

namespace pnsim::markov {
namespace {

void note_ends(const Ctmc& chain, SojournTimes& span) {
    for (StateId state = 0; state < chain.size(); ++state) {
        if (is_end(chain.kinds[state])) span.ends += span.best.at_end[state];
        if (chain.kinds[state] == StateKind::beyond) span.boundary_mass += span.best.at_end[state];
        // A dead net is watched to the horizon, but a run that met its condition is over.
        if (chain.kinds[state] == StateKind::stopped) span.best.time[state] = 0;
    }
}

}  // namespace

void for_each_span(Ctmc& chain, std::span<const Spans> all, const std::stop_token& stop,
                   const std::function<void(SojournTimes)>& visit) {
    const TangibleChain tangible(chain, stop);
    std::vector<double> now = tangible.start();
    bool is_first = true;
    double error = 0;
    for (const Spans& spans : all) {
        const double error_before = error;
        solve_transient(tangible.matrix(), now, spans, chain.explorer.pool(), stop, [&](const Transient& solution) {
            now = solution.at_end;
            error = error_before + solution.error;
            SojournTimes span{.best = {solution.time, now}, .error = error, .finite = true};
            tangible.add_visits(span.best.time, std::exchange(is_first, false));
            note_ends(chain, span);
            visit(std::move(span));
        });
    }
}

}  // namespace pnsim::markov
