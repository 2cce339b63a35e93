// The places and flows whose durations are recorded, and what must be known to follow their tokens.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pnsim/results/results.hpp"
#include "statistics/replication_data.hpp"

namespace pnsim::experiment {

/// A place whose waits are recorded, or a flow that has an exit.
struct Subsystem {
    net::PlaceId place = net::none;  ///< one of these two is `none`
    net::FlowId flow = net::none;
    std::vector<simulation::SeriesId> ways_out;
    std::vector<simulation::SeriesId> ways_in;  ///< of a flow with several entrances

    /// Of a place: the flow for whose Wq its waits count, and how many of its first tokens are in service.
    net::FlowId queue_of = net::none;
    Tokens servers = 0;

    double longest_limit = 0;  ///< in ticks, of the within(...) that ask about it
    std::vector<double> percents{Durations::percents.begin(), Durations::percents.end()};  ///< that are reported
    /// For how long after the end of a run its tokens are followed.
    simulation::Ticks follow_for = simulation::forever;

    [[nodiscard]] double inside(const simulation::SimulationState& run_state) const;
    void add_unfinished(statistics::ReplicationData& record, statistics::Unfinished more) const;
};

class Subsystems {
public:
    explicit Subsystems(const simulation::EngineTables& tables);

    [[nodiscard]] std::span<const Subsystem> all() const { return all_; }
    /// Each gives an index into `all`, or `none`.
    [[nodiscard]] std::uint32_t left_by(simulation::SeriesId series) const { return left_by_[series]; }
    [[nodiscard]] std::uint32_t of_flow(net::FlowId flow) const { return of_flow_[flow]; }
    /// Whether the waiting in the flow can be told customer by customer, and not only as a number who wait.
    [[nodiscard]] bool tells_who_waits(net::FlowId flow) const { return tells_who_waits_[flow]; }

    /// Where tokens have been followed in vain there is no mean to be had, so later runs follow only as far as the
    /// percentiles and `within` need, or for `least` if that is longer.
    void shorten_following(std::span<const statistics::ReplicationData> records, simulation::Ticks least);
    /// For the report: how many were censored or cut off, and where.
    [[nodiscard]] std::vector<std::string> notes(std::span<const statistics::ReplicationData> records) const;

private:
    void find_queues(const std::vector<std::uint32_t>& of_place);

    const simulation::EngineTables& tables_;
    std::vector<Subsystem> all_;
    std::vector<std::uint32_t> left_by_;
    std::vector<std::uint32_t> of_flow_;
    std::vector<bool> tells_who_waits_;
};

}  // namespace pnsim::experiment
