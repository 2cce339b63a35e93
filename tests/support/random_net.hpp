// Small random nets as plain numbers, which the oracles read without any of the library's code.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/sketch.hpp"

namespace pnsim::test {

constexpr int no_limit = 1'000'000;
constexpr int nobody = -1;

// The formulas of a plain net read *variables*. Those from 0 up are the tokens of its places, and these are the others.
constexpr int the_schedule = -2;
constexpr int the_size = -3;       ///< how many customers the tokens to be taken carry
constexpr int the_class = -4;      ///< from 1 to 3; this and the next are attributes of the first customer to be taken
constexpr int the_work = -5;       ///< from 0 to 3
constexpr int the_remaining = -6;  ///< only as the key of a place

/// A step function, whose times are in tenths.
struct PlainSchedule {
    std::vector<int> times{0};
    std::vector<int> values{0};
    int period = 0;  ///< 0: the last value stays
};

struct PlainPlace {
    int tokens = 0;
    int capacity = no_limit;
    Order order = Order::fifo;
    bool in_flow = false;
    int ordered_by = nobody;  ///< the key is the class, minus the work, or what remains
};

struct PlainArc {
    ArcKind kind = ArcKind::input;
    int place = 0;
    int weight = 1;
    int follows = nobody;  ///< the weight is min(weight, that variable)
    int less = 0;          ///< and then this is subtracted
};

struct PlainTransition {
    std::vector<PlainArc> arcs;  ///< at most one of each kind for a place
    bool timed = false;
    int tenths = 0;            ///< the delay or, of other laws, the mean
    int slowed_by = nobody;    ///< the delay is multiplied by 1 + that variable
    bool less_waited = false;  ///< the delay is max(0, delay - waited)
    int waited_in = nobody;    ///< the input place that `waited` names; it need not name the only one
    bool less_age = false;     ///< the delay is max(0, delay - age)
    int opened_by = nobody;    ///< the delay is infinite while that variable is 0
    std::string law;           ///< empty: fixed
    int servers = 1;
    int staffed_by = nobody;  ///< that variable takes the place of `servers`
    int priority = 1;
    int weight = 1;
    int weighed_by = nobody;   ///< the weight is multiplied by that variable
    int guard_place = nobody;  ///< that variable must be below 2
    int frozen_by = nobody;    ///< the speed is 0 unless that variable is 0
    int quarters = 4;          ///< the speed
    int shared_by = nobody;    ///< the speed is divided by that variable, kept between 1 and 4
    Customers customers = Customers::one_for_one;
    Memory memory = Memory::resample;
    ClockRule clock = ClockRule::token;
    bool holds = false;
    bool loses = false;

    int hidden_class = nobody;  ///< `where` hides that class
    bool assigns = false;       ///< work = mod(work + class + #p0, 4), and then class = 1 + mod(class + work, 3)
    bool relabels = false;      ///< it puts its customer straight back
    bool paced = false;         ///< the speed is doubled for the class 2
    bool preempts = false;
    int shared_servers = 0;  ///< unless it is 0, so many servers are shared, and `servers` has no limit
};

struct PlainNet {
    std::vector<PlainPlace> places;
    std::vector<PlainTransition> transitions;
    PlainSchedule schedule;
    bool has_attributes = false;

    /// With the places p0, p1, ..., the transitions t0, t1, ... and, if a place is in it, the flow `jobs`.
    [[nodiscard]] Sketch sketch() const;
};

enum class Family : std::uint8_t {
    deterministic,  ///< fixed delays, distinct priorities and no random order, so there is one run
    markovian,      ///< exponential delays and bounded places
    any,
};

/// The seed also decides how many features are mixed in, so that the fast paths get their share of nets.
[[nodiscard]] PlainNet random_net(Family family, unsigned seed);

/// The same, with a mix of what makes the marking less than the whole state: a schedule, fractional speeds, and a flow
/// whose customers merge, split, fork and join. It is not for the markovian family.
[[nodiscard]] PlainNet random_extended_net(Family family, unsigned seed);

/// An extended net with a flow, whose customers have a class and an attribute that order, choose, time and preempt
/// them.
[[nodiscard]] PlainNet random_net_with_attributes(Family family, unsigned seed);

}  // namespace pnsim::test
