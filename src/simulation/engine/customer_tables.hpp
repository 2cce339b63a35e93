// The engine's tables for a net whose customers have records: who is seen by whom, what is assigned, and what is
// counted.
#pragma once

#include <memory>
#include <vector>

#include "simulation/engine/engine_tables.hpp"
#include "simulation/random/formula_sampler.hpp"

namespace pnsim::simulation {

/// A condition that is worked out for each customer who enters a place, and again if an assignment changes it there.
struct Filter {
    const net::Formula* condition = nullptr;
    /// The place, beyond those of the net, whose marking is the number who meet it. Transitions watch it like any
    /// other.
    PlaceId counter = 0;
    bool of_tokens = false;
    std::vector<std::uint32_t> lists;  ///< The lists of the TokenQueue that hold only the tokens which meet it.
};

/// How a place of a flow sorts and counts its customers.
struct PlaceOfCustomers {
    std::vector<std::uint32_t> lists;  ///< The lists of its TokenQueue that hold every token.
    std::uint32_t list_count = 1;
    std::vector<Filter> filters;
    std::vector<std::uint32_t> deciding;  ///< The attributes that the filters read.
    bool reads_size = false;              ///< Some filter reads the size of the batch.
    const net::Formula* key = nullptr;
    FlowId flow = none;
    std::uint32_t tally = none;  ///< This is for its tokens of the first class, and those of the others follow.
    SeriesId waits = no_series;  ///< Likewise.
};

/// The first of the tallies or series of a flow that there is one of for each class.
struct FlowOfCustomers {
    std::uint32_t population = none;
    std::uint32_t offered = none;
    std::uint32_t lost = none;
    SeriesId sojourns = no_series;
};

/// An assignment, with the index of its random stream.
struct AssignmentInfo {
    std::uint32_t attribute = 0;
    const net::Formula* formula = nullptr;  ///< It is the whole value, unless that is drawn.
    bool draws = false;
    FormulaSampler sampler;
    std::uint32_t stream = 0;
};

/// Counts the customers that a transition takes, if they meet a condition. The next tally adds up their values.
struct FiringProbe {
    const net::Statistic* statistic = nullptr;
    std::uint32_t tally = 0;
};

/// What a transition does with the records of its customers.
struct TransitionOfCustomers {
    std::vector<AssignmentInfo> assignments;
    std::vector<FiringProbe> probes;
    std::uint32_t clocks = none;  ///< The tally of its running clocks for the first class.
    bool assigns_class = false;
    std::uint32_t output = none;  ///< If it moves one customer, the effect that puts it.
    /// Its delay is a distribution whose arguments read these attributes and nothing else. Otherwise there are none.
    std::vector<std::uint32_t> deciding_delay;
};

/// The durations of a series whose customers meet the condition of a statistic are recorded again, in one of its own.
struct DurationProbe {
    const net::Formula* condition = nullptr;
    std::uint32_t statistic = 0;
    SeriesId series = no_series;
};

/// All that the engine knows about the customers of a net before a run begins.
struct CustomerTables {
    std::uint32_t classes = 0;  ///< It is 0 if the net has none, or nothing is observed.
    bool has_classes = false;
    bool logs = false;  ///< See TableChoices::log_customers.
    std::vector<PlaceOfCustomers> places;
    std::vector<FlowOfCustomers> flows;
    std::vector<TransitionOfCustomers> transitions;  ///< Indexed by slot.
    std::vector<std::vector<DurationProbe>> probes;  ///< Indexed by the series of an outlet or an exit.
    std::vector<std::uint32_t> tally_of_statistic;   ///< For average, and for rate and count with a condition.
    std::vector<std::uint64_t> streams;              ///< The name of each assignment's random stream.
};

/// Completes the tables of a net whose customers have records. The effects, the claims and the series of its outlets
/// and gates must be known.
void add_customer_tables(EngineTables& tables, const TableChoices& options);

}  // namespace pnsim::simulation
