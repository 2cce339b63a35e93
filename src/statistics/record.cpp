#include "statistics/record.hpp"

namespace pnsim::statistics {
namespace {

/// Bins of about 1% where there are few series; in a large net memory and the cache matter more.
unsigned bits_for(std::size_t series) {
    if (series <= 64) return 6;
    return series <= 4096 ? 4 : 2;
}

}  // namespace

Subject subject_of(const Plan& plan, const net::Statistic& statistic) {
    Subject subject;
    const auto add = [&](net::TransitionId way, SeriesId series) {
        subject.all.push_back(series);
        if (statistic.transition == net::none || statistic.transition == way) subject.chosen.push_back(series);
    };
    for (const simulation::Outlet& outlet : plan.outlets) {
        if (outlet.place == statistic.place) add(outlet.transition, outlet.series);
    }
    for (const simulation::Gate& exit : plan.exits) {
        if (exit.flow == statistic.flow) add(exit.transition, exit.series);
    }
    return subject;
}

double limit_in_ticks(const Plan& plan, const net::Statistic& within) {
    return within.argument < 0 ? -1 : simulation::to_double(plan.timebase.ticks(within.argument));
}

Record::Record(const Plan& plan, std::size_t intervals)
    : readings(plan),
      histograms(plan.series, Histogram(bits_for(plan.series * intervals))),
      final_tokens(plan.net->shown_places()),
      final_probes(plan.probes.size()),
      final_populations(plan.net->flows.size()) {
    // Sojourns are the headline, and in a long line they lie close together.
    const Histogram fine(bits_for((plan.entrances.size() + plan.exits.size()) * intervals) + 1);
    for (const simulation::Gate& gate : plan.entrances) histograms[gate.series] = fine;
    for (const simulation::Gate& gate : plan.exits) histograms[gate.series] = fine;
    for (const net::Statistic& statistic : plan.net->statistics) {
        if (statistic.kind != net::Statistic::Kind::within) continue;
        for (const SeriesId series : subject_of(plan, statistic).chosen) {
            histograms[series].add_limit(limit_in_ticks(plan, statistic));
        }
    }
}

void Record::end_run(const simulation::Engine& engine) {
    const simulation::Board& board = engine.board();
    ++runs;
    end_time += simulation::to_double(engine.death().value_or(engine.now()));
    for (std::size_t p = 0; p < final_tokens.size(); ++p)
        final_tokens[p] += static_cast<double>(board.places[p].tokens);
    for (std::size_t i = 0; i < final_probes.size(); ++i) final_probes[i] += board.probes[i].level;
    for (std::size_t f = 0; f < final_populations.size(); ++f) {
        final_populations[f] += static_cast<double>(board.populations[f].customers);
    }
}

}  // namespace pnsim::statistics
