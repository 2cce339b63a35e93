// The private state of a Simulation, which simulation.cpp and by_hand.cpp share.
#pragma once

#include <memory>
#include <vector>

#include "pnsim/simulation/simulation.hpp"
#include "simulation/engine/engine.hpp"
#include "simulation/user_event_queue.hpp"

namespace pnsim {

/// An engine, together with the events that the embedding program has scheduled.
struct Simulation::Game {
    std::unique_ptr<simulation::Engine> engine;
    simulation::UserEventQueue user_events;
    bool advancing = false;
    bool stopping = false;

    [[nodiscard]] const simulation::EngineTables& tables() const { return *engine->state().tables; }
    [[nodiscard]] const net::CompiledNet& net() const { return *tables().net; }
    [[nodiscard]] const simulation::TransitionState& state(net::TransitionId part) const {
        return engine->state().transitions[tables().slots[part]];
    }
    /// Returns the marking, including the hidden places of holds.
    [[nodiscard]] std::vector<Tokens> marking() const;
    [[nodiscard]] std::vector<net::TransitionId> moves() const;
    /// Returns `none` if no part of the transition can fire.
    [[nodiscard]] net::TransitionId part_that_can_fire(TransitionIndex transition) const;

    /// Advances to the time `until`, or to that many firings in all. Returns false if a callback stopped it.
    bool advance(simulation::Ticks until, std::uint64_t firings, const Callbacks& callbacks);
};

}  // namespace pnsim
