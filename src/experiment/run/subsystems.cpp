// Finds the subsystems of a net, decides how long to follow their tokens, and reports on censoring.

#include "experiment/run/subsystems.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "experiment/run/cohorts.hpp"
#include "net/flows/service.hpp"
#include "simulation/engine/customer_tables.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

using net::none;
using simulation::SeriesId;
using statistics::ReplicationData;
using statistics::Unfinished;

/// Whether `server` has a clock for each token in the place, up to a fixed number, whatever else happens in the net.
bool serves_without_interruption(const net::Transition& server, net::PlaceId place) {
    const auto wants_one = [&](const net::Test& test) {
        return test.place == place && test.low == 1 && test.high == net::unlimited;
    };
    return server.servers.is_constant() && server.servers.fixed > 0 && server.guard.is(1) && server.where.is(1) &&
           !server.preempts && server.room.empty() && server.variable_tests.empty() &&
           std::ranges::all_of(server.tests, wants_one) &&
           std::ranges::all_of(server.effects, &net::ArcEffect::is_constant);
}

}  // namespace

double Subsystem::inside(const simulation::SimulationState& run_state) const {
    return flow == none ? static_cast<double>(run_state.places[place].tokens)
                        : static_cast<double>(run_state.populations[flow].customers);
}

void Subsystem::add_unfinished(ReplicationData& record, Unfinished more) const {
    record.unfinished.resize(record.histograms.size());
    for (const std::vector<SeriesId>* ways : {&ways_out, &ways_in}) {
        more.candidates = ways->size();
        for (const SeriesId series : *ways) record.unfinished[series].add(more);
    }
    more.candidates = ways_out.size() + parts.size();
    for (const SeriesId series : parts) record.unfinished[series].add(more);
    if (flow != none) record.extra_waiting[flow] = net::not_a_number;
}

Subsystems::Subsystems(const simulation::EngineTables& tables)
    : tables_(tables), left_by_(tables.series, none), of_flow_(tables.net->flows.size(), none) {
    const auto add_way_out = [&](std::uint32_t& index, const Subsystem& subsystem, SeriesId series) {
        if (series == simulation::no_series) return;
        if (index == none) {
            index = static_cast<std::uint32_t>(all_.size());
            all_.push_back(subsystem);
        }
        all_[index].ways_out.push_back(series);
        left_by_[series] = index;
    };
    std::vector<std::uint32_t> of_place(tables.net->places.size(), none);
    for (const simulation::Gate& exit : tables.exits)
        add_way_out(of_flow_[exit.flow], {.flow = exit.flow}, exit.series);
    for (const simulation::Outlet& way : tables.outlets)
        add_way_out(of_place[way.place], {.place = way.place}, way.series);
    for (const simulation::Gate& entrance : tables.entrances) {
        if (entrance.series == simulation::no_series || of_flow_[entrance.flow] == none) continue;
        all_[of_flow_[entrance.flow]].ways_in.push_back(entrance.series);
    }
    for (const net::Statistic& statistic : tables.net->statistics) {
        using Kind = net::Statistic::Kind;
        if (statistic.kind != Kind::within && statistic.kind != Kind::percentile) continue;
        const std::uint32_t index = statistic.flow == none ? of_place[statistic.place] : of_flow_[statistic.flow];
        if (index == none) continue;
        Subsystem& asked = all_[index];
        if (statistic.kind == Kind::percentile) {
            asked.percents.push_back(statistic.argument);
        } else {
            asked.longest_limit = std::max(asked.longest_limit, statistics::limit_in_ticks(tables, statistic));
        }
    }
    find_queues(of_place);
    of_place_ = std::move(of_place);
    class_of_.resize(tables.series, {none, none});
    if (tables.customers) find_parts(*tables.customers);
}

void Subsystems::find_parts(const simulation::CustomerTables& customers) {
    for (std::uint32_t i = 0; i < all_.size(); ++i) {
        Subsystem& one = all_[i];
        const SeriesId first =
            one.flow == none ? customers.places[one.place].waits : customers.flows[one.flow].sojourns;
        for (std::uint32_t c = 0; first != simulation::no_series && c < customers.classes; ++c) {
            one.parts.push_back(first + c);
            if (one.flow == none) class_of_[first + c] = {i, c};
        }
        for (const SeriesId way : one.ways_out) {
            for (const simulation::DurationProbe& probe : customers.probes[way]) one.parts.push_back(probe.series);
        }
    }
}

void Subsystems::find_queues(const std::vector<std::uint32_t>& of_place) {
    const net::CompiledNet& net = *tables_.net;
    // With batches or nested flows, a token does not record when each of its customers arrived.
    tells_who_waits_ = tables_.batches;
    tells_who_waits_.flip();
    using Kind = net::Service::Kind;
    const net::ServiceAnalysis services(net);
    for (net::PlaceId p = 0; p < net.places.size(); ++p) {
        const net::FlowId flow = net.flow_of(p);
        const bool is_hidden = p >= net.shown_places();
        if (flow == none || (!is_hidden && of_place[p] == none)) continue;
        const net::Service service = services.in(p);
        if (service.kind == Kind::all_served || service.kind == Kind::blocked) continue;
        Tokens servers = 0;
        if (service.kind == Kind::by_clocks && service.per_clock == 1 && services.ways_out(p).size() == 1 &&
            (tables_.places[p].storage == simulation::Storage::fifo || tables_.customers)) {
            const net::Transition& server = net.transitions[service.servers.front()];
            const bool may_stop = !server.speed.is_constant() || net.stations[server.origin].workload.running != none;
            if (!may_stop && serves_without_interruption(server, p)) servers = server.servers.fixed;
        }
        if (is_hidden || (service.kind != Kind::all_wait && servers == 0)) {
            tells_who_waits_[flow] = false;
        } else {
            all_[of_place[p]].queue_of = flow;
            all_[of_place[p]].servers = servers;
            all_[of_place[p]].engine_reports_service = servers > 0 && tables_.customers;
        }
    }
}

void Subsystems::shorten_following(std::span<const ReplicationData> records, Ticks least) {
    for (Subsystem& subsystem : all_) {
        const double censored = statistics::unfinished_in(records, subsystem.ways_out).censored;
        if (censored == 0) continue;
        statistics::Histogram known;
        for (const ReplicationData& record : records) {
            for (const SeriesId way : subsystem.ways_out) known.merge(record.histograms[way]);
        }
        double needed = subsystem.longest_limit;
        for (const double percent : subsystem.percents) {
            const double position = percent / 100 * (known.count() + censored);
            // The percentile is only roughly known so far, so tokens are followed for twice as long.
            if (position < known.count()) needed = std::max(needed, 2 * known.quantile(position / known.count()).value);
        }
        subsystem.follow_for = std::min(subsystem.follow_for, std::max(least, simulation::rounded<Ticks>(needed)));
    }
}

Notes Subsystems::notes(std::span<const ReplicationData> records) const {
    const net::CompiledNet& net = *tables_.net;
    const auto counts_of = [&](double Unfinished::*kind) {
        const auto count_in = [&](std::uint32_t index) {
            return index == none ? 0 : statistics::unfinished_in(records, all_[index].ways_out).*kind;
        };
        std::vector<std::string> counts;
        for (std::uint32_t i = 0; i < all_.size(); ++i) {
            const Subsystem& one = all_[i];
            const net::FlowId around = one.flow == none ? net.flow_of(one.place) : none;
            const double count = count_in(i);
            // The count of its flow already covers the place.
            if (count == 0 || (around != none && count_in(of_flow_[around]) > 0)) continue;
            double total = count;
            for (const ReplicationData& record : records) {
                for (const SeriesId way : one.ways_out) total += record.histograms[way].count();
            }
            const std::string& name = one.flow == none ? net.places[one.place].name : net.flows[one.flow].name;
            counts.push_back(
                fmt::format("{:.0f} of {:.0f} ({:.3g}%) in {}", count, total, 100 * count / total, quote(name)));
        }
        return counts;
    };
    std::vector<std::string> found;
    if (const auto counts = counts_of(&Unfinished::censored); !counts.empty()) {
        found.push_back(fmt::format(
            "Of those who came by the end of a run, {} were never seen to leave. They miss every within(...), and "
            "leave no mean time there, and only the percentiles that they cannot move. They were followed until the "
            "net died or met a fault, or for at most {} times the run's own firings ({} for a short run).",
            listed(counts), Cohorts::following_multiple, Cohorts::min_following));
    }
    if (const auto counts = counts_of(&Unfinished::cut_off); !counts.empty()) {
        found.push_back(
            "The end of the runs cut off " + listed(counts) +
            ". The times there are of those who had left, and so tend to be too short. Under `RunOptions::until` "
            "alone, everyone who came is followed to the end.");
    }
    return found;
}

}  // namespace pnsim::experiment
