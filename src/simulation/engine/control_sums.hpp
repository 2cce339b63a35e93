// Adds up control variates: sums over the draws of a run whose mean is exactly 0, whatever the net does.
//
// A draw X of mean m is independent of all that came before it. So (X / m - 1) times any function of the marking at the
// moment of the draw has mean 0, and the sum of such terms is a martingale (Henderson and Glynn, 2002).
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// Says which draws give controls, and by which functions of the marking they are weighted.
///
/// The level is the number of tokens in one flow or place. Each draw is weighted by 1, by how far the level lies above
/// each knot, and by the tokens of some places. The square of a draw, less its mean, gives one more control.
struct ControlPlan {
    /// A transition whose delays give controls or, if it is immediate, whose being chosen does.
    struct Source {
        TransitionSlot slot = 0;
        double mean = 1;      ///< in ticks, or 1 if the rate varies
        double variance = 0;  ///< of a draw divided by its mean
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
    ControlSums& operator=(const ControlSums& /*original*/) {  // NOLINT(cert-oop54-cpp): nothing is copied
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
        const Row& row = rows_[slot];
        if (row.sums == nullptr) return;
        const double excess = delay * row.per_mean - 1;
        *row.sums += times * (excess * excess - row.variance);
        add(row, times * excess);
    }
    /// The same, for the inner loops that must stay small.
    [[gnu::noinline]] void note_delay_by_call(TransitionSlot slot, double delay, double times);
    /// Notes whether an immediate transition was chosen among its rivals, when it had that probability.
    void note_choice(TransitionSlot slot, bool chosen, double probability) {
        if (rows_[slot].sums != nullptr) add(rows_[slot], (chosen ? 1 : 0) - probability);
    }

private:
    /// The sums of one source: that of the squares, one for each of its places, and one for each cell.
    struct Row {
        double* sums = nullptr;
        double per_mean = 0;
        double variance = 0;
        std::span<const Tokens* const> places;
    };

    [[nodiscard]] Tokens above_lowest() const {
        return (customers_ != nullptr ? static_cast<Tokens>(*customers_) : *tokens_) - lowest_;
    }

    void add(const Row& row, double excess) const {
        double* sum = row.sums + 1;
        for (const Tokens* tokens : row.places) *sum++ += excess * static_cast<double>(*tokens);
        sum[std::clamp<Tokens>(above_lowest() >> shift_, 0, last_cell_)] += excess;
    }

    [[nodiscard]] std::vector<double> functions_of_marking(const SimulationState& run_state) const;

    bool on_ = false;
    unsigned shift_ = 0;
    Tokens lowest_ = 0;
    Tokens last_cell_ = 0;
    const std::uint64_t* customers_ = nullptr;
    const Tokens* tokens_ = nullptr;
    std::vector<Row> rows_;  ///< by slot
    std::vector<double> sums_;
    std::vector<const Tokens*> places_;
    std::vector<double> last_functions_;
    std::shared_ptr<const ControlPlan> plan_;
};

}  // namespace pnsim::simulation
