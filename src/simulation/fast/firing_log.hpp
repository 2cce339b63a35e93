// Applies many firings of a tiny net at once.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulation/engine/simulation_state.hpp"

namespace pnsim::simulation {

/// Firings that DenseScheduler has chosen, but that have not yet changed the marking. It can run ahead like that
/// because it keeps its own margins, and never looks at the marking.
struct FiringLog {  // NOLINT(*-member-init): only the first `count` entries are read.
    static constexpr std::size_t capacity = 256;

    std::array<Ticks64, capacity> times;
    std::array<TransitionSlot, capacity> slots;
    std::size_t count = 0;

    /// A delay that a clock started with, and the index of the firing that started it.
    struct Draw {
        Ticks64 delay;
        std::size_t firing;
    };
    /// By slot. They are logged only for control variates.
    std::array<std::array<Draw, capacity>, DenseShape::max_transitions> draws;
    std::array<std::size_t, DenseShape::max_transitions> draw_counts{};
};

/// Does to a SimulationState what Step would do for each firing of a log. It goes by transition and by place where it
/// can, in short loops that keep their counters in registers.
class LogPlayer {
public:
    LogPlayer() = default;
    /// The tables must have a DenseShape.
    explicit LogPlayer(const EngineTables& tables);

    /// It cannot if the sink wants each duration at once, if control variates weigh choices by the marking, or if a
    /// place may overflow, since that error must say when.
    [[nodiscard]] bool can_play(const SimulationState& run_state) const;
    /// Returns how many of the firings were not hidden parts of holds.
    std::uint64_t play(SimulationState& run_state, const FiringLog& log) const;

private:
    static constexpr std::size_t max_levels = 8;
    /// The changes of the places and then of the flows' populations. One vector instruction adds or compares them all.
    /// The last is always 0, and stands for those that no firing changes.
    using Levels [[gnu::vector_size(2 * max_levels)]] = std::int16_t;

    struct Columns;

    void order_moves(const EngineTables& tables);
    void note_draws(SimulationState& run_state, const FiringLog& log, const Columns& columns) const;
    void change_marking(SimulationState& run_state, const Columns& columns) const;
    void change_populations(SimulationState& run_state, const FiringLog& log, const Columns& columns) const;

    bool fits_ = false;  ///< The changes of the net fit Levels.
    bool has_choices_ = false;
    std::vector<PlaceId> places_;  ///< Those that some firing changes.
    std::vector<FlowId> flows_;    ///< Those that some firing enters or leaves.
    std::array<std::array<std::int16_t, max_levels>, DenseShape::max_transitions> effects_{};  ///< By slot.
    /// Whether each stored token follows one fixed route without a cycle, so that no firing's token depends on the
    /// order in which other transitions fired.
    bool has_fixed_routes_ = false;
    std::vector<TransitionSlot> movers_;  ///< The slots that move tokens, in the order of those routes.
};

}  // namespace pnsim::simulation
