// The events that an embedding program schedules in a Simulation.
#pragma once

#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "pnsim/simulation/simulation.hpp"
#include "simulation/engine/timebase.hpp"

namespace pnsim::simulation {

/// A priority queue of events, ordered by time, then by priority, and then by when they were added.
class UserEventQueue {
public:
    /// Returns `forever` if the queue is empty.
    [[nodiscard]] Ticks next_time() const { return events_.empty() ? forever : std::get<0>(events_.begin()->first); }

    EventId add(Ticks time, Event event) {
        const EventId id = event.id = EventId{++last_id_};
        const Key key{time, -std::int64_t{event.priority}, id};
        events_.emplace(key, std::move(event));
        keys_.emplace(id, key);
        return id;
    }

    bool cancel(EventId id) {
        const auto found = keys_.extract(id);
        return found && events_.erase(found.mapped()) > 0;
    }

    /// Removes and returns the first event. The queue must not be empty.
    Event pop() {
        Event event = std::move(events_.extract(events_.begin()).mapped());
        keys_.erase(event.id);
        return event;
    }

private:
    using Key = std::tuple<Ticks, std::int64_t, EventId>;

    std::map<Key, Event> events_;
    std::unordered_map<EventId, Key> keys_;
    std::uint64_t last_id_ = 0;
};

}  // namespace pnsim::simulation
