// Adds up control variates: sums over the draws of a run whose mean is exactly 0, whatever the net does.
//
// A draw X of mean m is independent of all that came before it. So (X - m) times any function of the marking at the
// moment of the draw has mean 0, and the sum of such terms is a martingale (Henderson and Glynn, 2002).
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// The mean and the variance of a draw.
struct DrawMoments {
    double mean = 0;
    double variance = 0;
};

/// Returns nothing for a law that gives no controls: its moments are unknown, it hardly varies, or its tail is heavy.
[[nodiscard]] std::optional<DrawMoments> moments_for_controls(const net::DelayValues& law);

/// Whether the moments of a delay whose arguments vary are quick enough to work out at each draw.
[[nodiscard]] constexpr bool has_quick_moments(Distribution law) {
    return law != Distribution::composed && law != Distribution::fixed && !takes_lists(law) && !takes_observations(law);
}

/// Says which draws give controls, and by which functions of the marking they are weighted.
///
/// The level is the number of tokens in one flow or place. Each draw is weighted by 1, by how far the level lies above
/// each knot, and by the tokens of some places. The square of a draw, less its mean, gives one more control.
struct ControlPlan {
    /// One kind of draw that a transition makes.
    struct Source {
        /// What is drawn: the delay or, for an immediate transition, whether it is chosen; its first drawn arc weight;
        /// or the value of an assignment.
        enum class Kind : std::uint8_t { turn, batch, assignment };

        TransitionSlot slot = 0;
        /// A constant delay is in ticks, and one whose rate varies is drawn with mean 1. A choice, and any other delay
        /// that varies, has its own moments at each draw.
        DrawMoments moments;
        Kind kind = Kind::turn;
        std::uint32_t stream = 0;  ///< AssignmentInfo::stream
        std::vector<PlaceId> places;
    };

    std::vector<Source> sources;
    FlowId flow = none;  ///< If it is `none`, the level is that of `place`.
    PlaceId place = 0;
    // The draws are first summed by the cell in which the level lies, so a knot adds no work to a draw.
    Tokens lowest = 0;
    unsigned shift = 0;  ///< A cell is 2^shift tokens wide.
    Tokens cells = 1;
    std::vector<Tokens> knots;  ///< in cells, falling
    /// In the steady state, a function of the marking has the same mean at both ends of a stretch of time. Its change
    /// is then a control too, which accounts for the effects of draws that reach across those ends.
    bool is_stationary = false;
    std::vector<PlaceId> places;  ///< Those functions are quadratic in the level and in these places.

    /// The number of controls.
    [[nodiscard]] std::size_t size() const;
};

class SimulationState;

/// The controls of one run since they were last collected. They change no firing.
class ControlSums {
public:
    ControlSums() = default;
    /// A copy of a run is no part of the sample, so it has no controls.
    ControlSums(const ControlSums& /*original*/) {}
    ControlSums(ControlSums&&) = delete;
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment, cert-oop54-cpp): nothing is copied.
    ControlSums& operator=(const ControlSums& /*original*/) {
        on_ = false;
        plan_ = nullptr;
        return *this;
    }
    ControlSums& operator=(ControlSums&&) = delete;
    ~ControlSums() = default;

    /// Follows that plan from now on, or stops if it is null.
    void follow(std::shared_ptr<const ControlPlan> plan, const SimulationState& run_state);
    [[nodiscard]] bool is_on() const { return on_; }
    void clear() { std::ranges::fill(sums_, 0); }
    /// Adds the controls to `into`, and sets them to zero.
    void collect(std::vector<double>& into, const SimulationState& run_state);

    // The functions below may be called only while it is on.

    /// Notes a delay `times` times, which is 0 or 1, so that the caller needs no branch. With -1 it takes back what is
    /// left of an exponential clock that stops early, which is as good as a fresh draw, but had no effect.
    void note_delay(TransitionSlot slot, double delay, double times) {
        note(rows_[slot], delay, rows_[slot].moments, times);
    }
    /// The same, for the inner loops that must stay small.
    [[gnu::noinline]] void note_delay_by_call(TransitionSlot slot, double delay, double times);
    /// Notes a delay, in the model's unit, that was drawn from a law whose arguments vary.
    void note_varying_delay(TransitionSlot slot, double delay, const net::DelayValues& law);
    void note_batch(TransitionSlot slot, double size);
    void note_assignment(std::uint32_t stream, double value);
    /// Notes the `delay` of each of several draws, which were made in markings that the run has not yet reached.
    /// `rise_of(flow, place)` returns a function of a draw: how far the flow's customers, or the place's tokens if the
    /// flow is `none`, then lay above their present number.
    template <class Draw, class RiseOf>
    void note_delays(TransitionSlot slot, std::span<const Draw> draws, const RiseOf& rise_of) {
        const Row row = rows_[slot];
        if (row.sums == nullptr) return;
        const auto excess_of = [&](const Draw& draw) { return to_double(draw.delay) - row.moments.mean; };
        double* cells = row.sums + 1 + row.places.size();
        const Tokens level = above_lowest();
        const auto rise_of_level = rise_of(plan_->flow, plan_->place);
        double squares = 0;
        for (const Draw& draw : draws) {
            const double excess = excess_of(draw);
            squares += excess * excess;
            cells[cell_of(level + rise_of_level(draw))] += excess;
        }
        *row.sums += squares - static_cast<double>(draws.size()) * row.moments.variance;
        for (std::size_t i = 0; i < row.places.size(); ++i) {
            const auto rise = rise_of(none, row.source->places[i]);
            double sum = 0;
            for (const Draw& draw : draws) sum += excess_of(draw) * static_cast<double>(*row.places[i] + rise(draw));
            row.sums[1 + i] += sum;
        }
    }
    /// Notes whether an immediate transition was chosen among its rivals, when it had that probability.
    void note_choice(TransitionSlot slot, bool chosen, double probability) {
        if (rows_[slot].sums != nullptr) add(rows_[slot], (chosen ? 1 : 0) - probability);
    }

private:
    /// The sums of one source: that of the squares, one for each of its places, and one for each cell.
    struct Row {
        double* sums = nullptr;
        DrawMoments moments;
        std::span<const Tokens* const> places;
        const ControlPlan::Source* source = nullptr;
    };

    [[nodiscard]] Tokens above_lowest() const {
        return (customers_ != nullptr ? static_cast<Tokens>(*customers_) : *tokens_) - lowest_;
    }

    [[nodiscard]] std::size_t row_of(ControlPlan::Source::Kind kind, TransitionSlot slot, std::uint32_t stream) const;

    void note(const Row& row, double value, DrawMoments moments, double times) const {
        if (row.sums == nullptr) return;
        const double excess = value - moments.mean;
        *row.sums += times * (excess * excess - moments.variance);
        add(row, times * excess);
    }

    [[nodiscard]] Tokens cell_of(Tokens level) const { return std::clamp<Tokens>(level >> shift_, 0, last_cell_); }

    void add(const Row& row, double excess) const {
        double* sum = row.sums + 1;
        for (const Tokens* tokens : row.places) *sum++ += excess * static_cast<double>(*tokens);
        sum[cell_of(above_lowest())] += excess;
    }

    [[nodiscard]] std::vector<double> functions_of_marking(const SimulationState& run_state) const;

    bool on_ = false;
    unsigned shift_ = 0;
    Tokens lowest_ = 0;
    Tokens last_cell_ = 0;
    const std::uint64_t* customers_ = nullptr;
    const Tokens* tokens_ = nullptr;
    TransitionSlot slots_ = 0;
    std::vector<Row> rows_;  ///< The turns by slot, then the batches by slot, and then the assignments by stream.
    std::vector<double> sums_;
    std::vector<const Tokens*> places_;
    std::vector<double> last_functions_;
    std::shared_ptr<const ControlPlan> plan_;
};

}  // namespace pnsim::simulation
