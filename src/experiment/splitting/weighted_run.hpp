// One run in the steady state, with copies in which its slow failures and unlikely branches are forced.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "experiment/run/experiment.hpp"
#include "statistics/sums.hpp"

namespace pnsim::experiment::splitting {

/// A trial's stage is the number of rare firings since it was last in its usual markings. The last stage also stands
/// for all beyond it.
constexpr std::size_t stages = 4;

/// What all weighted runs of an experiment share.
struct Forcing {
    std::vector<net::TransitionId> transitions;     ///< the rare ones, each of which has a known chance
    std::vector<net::Test> usual;                   ///< a trial is back when all these hold
    std::array<double, stages> copies{1, 1, 1, 1};  ///< by stage; a trial has the weight 1 / copies
};

/// What happened at one stage.
struct StageTally {
    double effort = 0;
    double entries = 0;
    double expected_entries = 0;  ///< of a plain run in the same time
};

/// This is RESTART with the stage as its level, so Restart explains why it has no bias. But each trial records all that
/// a plain run does, and fires many times between two looks.
class WeightedRun {
public:
    /// What the run and its copies did in one round.
    struct Tally {
        std::array<StageTally, stages> by_stage;
        std::uint64_t effort = 0;
        std::uint64_t firings = 0;
        bool is_finished = false;
        bool has_failed = false;  ///< a copy died, or met a fault of the model
    };

    /// It goes on from where `plain` is. `forcing` must outlive it, and may change only between rounds.
    WeightedRun(const Forcing& forcing, const simulation::Engine& plain, simulation::RunSeed seed);

    /// Any copies that are left of the round before are dropped.
    void begin_round(Ticks length);
    /// Works on the round until it is finished or its effort has reached `most`.
    void work(std::uint64_t most, Workers& workers);
    [[nodiscard]] const Tally& tally() const { return tally_; }
    /// What was observed at each stage in this round, without weights.
    [[nodiscard]] const std::vector<statistics::ReplicationData>& records() const { return records_; }

private:
    /// The main run or a copy.
    struct Trial {
        std::unique_ptr<simulation::Engine> engine;
        std::size_t stage = 0;
        double copies_to_make = 0;
        std::uint64_t steps_looked_at = 0;  ///< it is 1 if the next step has had its look
    };

    void step();
    void look(Trial& trial);
    void force();
    [[nodiscard]] simulation::StopReason advance(Trial& trial, simulation::Limits limits);
    /// Fills in `chances_`, and returns their sum. They are rates per tick if no immediate transition is enabled.
    double find_chances(const simulation::Engine& run, bool is_vanishing);
    void change_stage(Trial& trial, std::size_t stage);
    void count_entry(std::size_t stage, net::TransitionId by);

    const Forcing& forcing_;
    const simulation::EngineTables& tables_;
    simulation::RunSeed seed_;
    simulation::Random random_;
    std::vector<bool> is_rare_;  ///< by transition
    std::vector<Trial> stack_;   ///< the main run comes first, and each copy is at a later stage than its original
    std::size_t depth_ = 0;
    Ticks end_of_round_ = 0;
    Tally tally_;
    std::vector<statistics::ReplicationData> records_;
    std::vector<double> chances_;
    simulation::Accumulators dropped_;
    net::TransitionId last_fired_ = 0;
};

}  // namespace pnsim::experiment::splitting
