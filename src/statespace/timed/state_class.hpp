// A state class (Berthomieu and Diaz, 1991): a marking, its clocks, and the zone of the times that they have left.
#pragma once

#include <utility>
#include <vector>

#include "statespace/timed/firing_times.hpp"
#include "statespace/timed/marking_table.hpp"

namespace pnsim::statespace::timed {

/// A token that a clock will take.
struct Claim {
    net::PlaceId place = 0;
    Tokens position = 0;  ///< how many tokens are before it in the place's order
};

/// One activity of a timed transition.
struct Clock {
    /// What is known of when it runs out.
    enum class Due : std::uint8_t {
        in_zone,
        any_time,
        after_work,  ///< it stands still, with `work` left to do
        never,
        /// Nothing is known. It has a row that lets no time pass, so whatever fires first can surely do so.
        unknown,
    };

    net::TransitionId transition = 0;
    Due due = Due::any_time;
    bool is_suspended = false;  ///< it was stopped, and is kept by its transition's `memory`
    bool has_lost_claim = false;
    std::uint32_t speed = 0;  ///< at which the zone counts its time; see MarkingTable::speed
    Ticks work = 0;
    Ticks whole_work = 0;  ///< under memory=repeat
    std::vector<Claim> claims;

    // These two say where its time is found. They do not distinguish classes.
    Zone::Source source;
    Moment end = 0;

    [[nodiscard]] bool has_row() const { return !is_suspended && (due == Due::in_zone || due == Due::unknown); }
};

struct StateClass {
    MarkingId marking = 0;
    std::vector<Clock> clocks;            ///< by transition, and then from the oldest to the newest
    std::vector<std::uint32_t> replayed;  ///< how many values of each trace have been used
    Zone zone;                            ///< its rows are in the order of the clocks

    // These two serve to find the times of a witness. They do not distinguish classes.
    Moment now = 0;
    Moment moments = 1;

    /// Equal classes have equal keys. A key begins with the marking.
    void write(KeyWriter& writer) const;
    void read(std::string_view key, std::size_t traces);
};

/// Goes through every way to decide the open points of a computation, which is repeated for each.
///
///     Choices choices;
///     do { ... choices.pick(3) ... } while (choices.next());
class Choices {
public:
    /// One of the numbers below `count`.
    std::size_t pick(std::size_t count) {
        if (count <= 1) return 0;
        if (used_ == made_.size()) made_.emplace_back(0, count);
        return made_[used_++].first;
    }
    /// Moves on to the next way. Returns false, and is ready to begin again, after the last.
    bool next() {
        used_ = 0;
        while (!made_.empty() && ++made_.back().first == made_.back().second) made_.pop_back();
        return !made_.empty();
    }

private:
    std::vector<std::pair<std::size_t, std::size_t>> made_;
    std::size_t used_ = 0;
};

}  // namespace pnsim::statespace::timed
