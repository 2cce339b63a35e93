// Small random nets as plain numbers, which the oracles read without any of the library's code.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/sketch.hpp"

namespace pnsim::test {

constexpr int no_limit = 1'000'000;
constexpr int nobody = -1;

struct PlainPlace {
    int tokens = 0;
    int capacity = no_limit;
    Order order = Order::fifo;
};

struct PlainArc {
    ArcKind kind = ArcKind::input;
    int place = 0;
    int weight = 1;
    int follows = nobody;  ///< the weight is min(weight, the tokens there)
};

struct PlainTransition {
    std::vector<PlainArc> arcs;  ///< at most one of each kind for a place
    bool timed = false;
    int tenths = 0;            ///< the delay or, of other laws, the mean
    int slowed_by = nobody;    ///< the delay is multiplied by 1 + the tokens there
    bool less_waited = false;  ///< the delay is max(0, delay - waited)
    int waited_in = nobody;    ///< the input place that `waited` names; it need not name the only one
    int opened_by = nobody;    ///< the delay is infinite while that place is empty
    std::string law;           ///< empty: fixed
    int servers = 1;
    int priority = 1;
    int weight = 1;
    int weighed_by = nobody;   ///< the weight is multiplied by the tokens there
    int guard_place = nobody;  ///< it must hold fewer than two tokens
    int frozen_by = nobody;    ///< the speed is 0 while that place is marked
    Memory memory = Memory::resample;
    ClockRule clock = ClockRule::token;
    bool holds = false;
    bool loses = false;
};

struct PlainNet {
    std::vector<PlainPlace> places;
    std::vector<PlainTransition> transitions;

    /// With the places p0, p1, ... and the transitions t0, t1, ...
    [[nodiscard]] Sketch sketch() const;
};

enum class Family : std::uint8_t {
    deterministic,  ///< fixed delays, distinct priorities and no random order, so there is one run
    markovian,      ///< exponential delays and bounded places
    any,
};

/// The seed also decides how many features are mixed in, so that the fast paths get their share of nets.
[[nodiscard]] PlainNet random_net(Family family, unsigned seed);

}  // namespace pnsim::test
