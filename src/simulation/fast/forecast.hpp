// Predicts the coming firings of a large net, so that Lookahead can prefetch their data.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "simulation/engine/event_list.hpp"
#include "simulation/engine/tournament.hpp"

namespace pnsim::simulation {

/// Guesses which transition will fire a fixed number of timed firings from now, and is nearly always right.
///
/// It has a coarse copy of the top of the event list, whose leaves are the winners of 2^depth subtrees, and removes
/// these ahead of time. A subtree is entered again when it has fired. What this overlooks, such as a clock that was
/// stopped, is put right by copying the event list again now and then.
template <class Time>
class Forecast {
public:
    /// Call it after each timed firing, with the same `lead`. Returns `fired` if it has no guess.
    TransitionSlot after(TransitionSlot fired, const EventList<Time>& events, Time now, unsigned lead) {
        if (turns_left_-- == 0) [[unlikely]]
            copy(events, now, lead);
        const std::size_t branch = events.branch_of(fired, depth);
        if (ahead_.leaf(branch) < taken) [[unlikely]] {
            ahead_.set(branch, rough_key(events, branch));
            return fired;
        }
        // In this order no store's address waits for a load, which would hold up the loads of the next firing.
        const Time key = events.winner(take(), depth);
        ahead_.bring_forward_a_little(branch, rough_key(events, branch));
        return key == EventList<Time>::never ? fired : events.slot_of(key);
    }

private:
    static constexpr unsigned depth = 11;
    static constexpr std::uint32_t branches = 1U << depth;
    static constexpr std::uint32_t taken = ~0U;

    static_assert(branches <= EngineTables::max_in_the_cache);

    /// Packs a subtree's time and index into 32 bits. The bits of a positive float order as its value does, and so
    /// coarse a time is enough for the next few thousand firings.
    [[nodiscard]] std::uint32_t rough_key(const EventList<Time>& events, std::size_t branch) const {
        const auto wait = static_cast<float>(to_double(events.due_of(events.winner(branch, depth)) - copied_at_));
        return (std::bit_cast<std::uint32_t>(wait) << 1U & ~(branches - 1)) | static_cast<std::uint32_t>(branch);
    }

    std::size_t take() {
        const std::size_t branch = ahead_.top() % branches;
        ahead_.set(branch, taken);
        return branch;
    }

    [[gnu::noinline]] void copy(const EventList<Time>& events, Time now, unsigned lead) {
        if (ahead_.nodes().empty()) ahead_ = {branches, taken};
        copied_at_ = now;
        turns_left_ = 2 * branches;
        for (std::size_t branch = 0; branch < branches; ++branch) ahead_.leaves()[branch] = rough_key(events, branch);
        ahead_.replay();
        for (unsigned i = 0; i < lead; ++i) take();
    }

    Tournament<std::uint32_t, branches> ahead_;
    Time copied_at_ = 0;
    std::uint32_t turns_left_ = 0;
};

}  // namespace pnsim::simulation
