// The markings of the state classes, each with what the firing rule says of it. Many classes share a marking, so the
// rule is applied once for all of them.
#pragma once

#include <map>
#include <vector>

#include "statespace/timed/clock_plan.hpp"
#include "statespace/timed/key_set.hpp"
#include "statespace/timed/time_scale.hpp"

namespace pnsim::statespace::timed {

/// Markings are numbered from 0, the initial one, as they are met.
using MarkingId = std::uint32_t;

/// The most clocks in a class, and the most tokens that they may claim. A zone grows with the square of its clocks.
constexpr Tokens most_clocks = 1000;
constexpr Tokens most_claims = 4096;

/// A transition that has clocks in a marking, or can fire in it.
struct Activity {
    net::TransitionId transition = 0;
    MarkingId target = net::none;  ///< what its firing leads to, once that has been asked
    std::uint32_t clocks = 0;      ///< how many of them the class records
    std::uint32_t support = 0;     ///< of a clock that starts here; see MarkingTable::support
    std::uint32_t speed = 0;       ///< see MarkingTable::speed; it is `none` if the marking does not give an exact one
    bool is_enabled = false;
    bool has_fired = false;
};

class MarkingTable {
public:
    struct Entry {
        /// The indices of its activities, which are in the order of their transitions.
        std::size_t begin = 0;
        std::size_t end = 0;
        bool is_vanishing = false;
        /// A transition whose clocks no class can hold in this marking, or none. No firing is then followed from it.
        net::TransitionId beyond_reach = net::none;
    };

    /// It keeps references to its arguments.
    MarkingTable(const net::CoreNet& net, const ClockPlan& plan);

    [[nodiscard]] const Entry& operator[](MarkingId id) const { return entries_[id]; }
    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    /// It is valid until another marking is asked for.
    [[nodiscard]] const net::Marking& marking(MarkingId id) const;
    [[nodiscard]] const Activity& activity(std::size_t index) const { return activities_[index]; }
    [[nodiscard]] std::span<const Activity> activities() const { return {activities_.data(), activities_.size()}; }
    /// The marking after the activity's firing in `before`, which is its own marking. It is added if it is new.
    MarkingId target(std::size_t index, const net::Marking& before);
    void note_firing(std::size_t index) { activities_[index].has_fired = true; }

    [[nodiscard]] const TickSupport& support(std::uint32_t index) const { return supports_[index]; }
    /// The speed with the index 0 is 1.
    [[nodiscard]] const Fraction& speed(std::uint32_t index) const { return speeds_[index]; }
    [[nodiscard]] TimeScale& scale() { return scale_; }
    [[nodiscard]] const TimeScale& scale() const { return scale_; }
    [[nodiscard]] std::size_t bytes() const;

private:
    MarkingId add(const net::Marking& marking);
    void add_timed(net::TransitionId t, const net::Marking& marking, Entry& entry);
    void check_size(const net::MarkingRule& rule, Entry& entry) const;
    std::uint32_t support_in(net::TransitionId t, const net::Marking& marking);
    std::uint32_t speed_in(const net::Formula& speed, const net::MarkingRule& rule);

    const net::CoreNet& net_;
    const ClockPlan& plan_;
    TimeScale scale_;
    KeySet keys_;
    PagedArray<Entry> entries_;
    PagedArray<Activity> activities_;

    std::vector<TickSupport> supports_{1};  ///< the first has no known length
    std::vector<std::uint32_t> constant_supports_;
    std::map<std::pair<net::TransitionId, std::vector<double>>, std::uint32_t> varying_supports_;
    std::vector<Fraction> speeds_{{1, 1}};
    std::map<double, std::uint32_t> speed_indices_{{1, 0}};

    KeyWriter writer_;
    net::Marking after_;
    std::vector<net::TransitionId> immediate_;
    mutable net::Marking unpacked_;
    mutable MarkingId unpacked_id_ = net::none;
};

}  // namespace pnsim::statespace::timed
