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
    std::vector<simulation::SeriesId> parts;    ///< those of a class, or of the customers who meet a condition

    /// For a place: the flow to whose Wq its waits add, and how many of its first tokens are in service.
    net::FlowId queue_of = net::none;
    Tokens servers = 0;
    bool engine_reports_service = false;  ///< a wait there ends when the engine says that the service begins

    double longest_limit = 0;  ///< the longest limit of any within(...) on it, in ticks
    std::vector<double> percents{Durations::percents.begin(), Durations::percents.end()};  ///< the percentiles needed
    /// For how long after the end of a run its tokens are followed.
    simulation::Ticks follow_for = simulation::forever;

    [[nodiscard]] double inside(const simulation::SimulationState& run_state) const;
    void add_unfinished(statistics::ReplicationData& record, statistics::Unfinished more) const;
};

/// All the subsystems of a net, with look-up by series and by flow.
class Subsystems {
public:
    explicit Subsystems(const simulation::EngineTables& tables);

    [[nodiscard]] std::span<const Subsystem> all() const { return all_; }
    /// Each gives an index into `all`, or `none`.
    [[nodiscard]] std::uint32_t left_by(simulation::SeriesId series) const { return left_by_[series]; }
    [[nodiscard]] std::uint32_t of_flow(net::FlowId flow) const { return of_flow_[flow]; }
    [[nodiscard]] std::uint32_t of_place(net::PlaceId place) const { return of_place_[place]; }
    /// For the waits of one class in a place: the subsystem and the class. For any other series, both are `none`.
    [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> class_of(simulation::SeriesId series) const {
        return class_of_[series];
    }
    /// Whether the waiting time in the flow is known for each customer, and not only as the number who wait.
    [[nodiscard]] bool tells_who_waits(net::FlowId flow) const { return tells_who_waits_[flow]; }

    /// A subsystem with censored durations has no mean. Later runs therefore follow its tokens only as long as the
    /// percentiles and `within` need, or for `least` if that is longer.
    void shorten_following(std::span<const statistics::ReplicationData> records, simulation::Ticks least);
    /// Notes for the report on how many durations were censored or cut off, and where.
    [[nodiscard]] Notes notes(std::span<const statistics::ReplicationData> records) const;

private:
    void find_queues(const std::vector<std::uint32_t>& of_place);
    void find_parts(const simulation::CustomerTables& customers);

    const simulation::EngineTables& tables_;
    std::vector<Subsystem> all_;
    std::vector<std::uint32_t> left_by_;
    std::vector<std::uint32_t> of_flow_;
    std::vector<std::uint32_t> of_place_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> class_of_;
    std::vector<bool> tells_who_waits_;
};

}  // namespace pnsim::experiment
