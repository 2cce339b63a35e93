// One main run with its copies, by the method RESTART of M. and J. Villén-Altamirano.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "experiment/run/experiment.hpp"
#include "experiment/splitting/levels.hpp"

namespace pnsim::experiment::splitting {

/// What all main runs of one target share.
struct Plan {
    std::shared_ptr<const simulation::EngineTables> tables;  ///< made with TableChoices::for_splitting
    Target target;
    Importance importance;
    Levels levels;
    bool is_finite = false;
    simulation::Limits limits;  ///< what ends a finite run
    Ticks warmup = 0;
    bool is_per_tick = false;  ///< the statistic is a time average or a rate
};

/// What one main run and its copies did in one round.
struct Tally {
    double reward = 0;    ///< each part is divided by the number of copies at the level where it was earned
    double exposure = 0;  ///< what the statistic divides by: ticks, runs or customers
    std::uint64_t effort = 0;
    std::uint64_t effort_of_main_run = 0;
    std::uint64_t firings = 0;
    bool is_finished = false;
    bool has_failed = false;  ///< a copy died in the steady state, or met a fault of the model
    std::vector<Crossings> crossings;
};

void serialize(Archive& archive, Tally& tally);

/// A main run and its copies, which are made depth first.
///
/// Where there should be n copies of the run, each has a rank from 0 to n and the weight 1 / n. When n rises, each copy
/// makes its share of the new ranks. When n falls, the copies whose rank is too high end. So the expected weight of any
/// path is its probability, whatever the levels are. The main run has the rank 0, and is a plain run.
///
/// A leap would make thousands of copies at once, and hardly ever. Instead, single copies are made at that many times
/// its rate, and each is forced to take the leap. That has the same mean, and far less variance.
class Restart final : private simulation::DurationSink {
public:
    /// The plan must outlive this, and its levels may change only between rounds. `index` numbers the main runs.
    Restart(const Plan& plan, std::uint64_t seed, std::uint64_t index);

    /// Begins a round, in which the main run goes on for that many ticks, or is made that many times if it is finite.
    /// Any copies that are left of the round before are dropped.
    void begin_round(Ticks length);
    /// Works on the round until it is finished or its effort has reached `most`.
    void work(std::uint64_t most, Workers& workers);
    [[nodiscard]] Tally tally() const;

private:
    /// The main run or a copy.
    struct Trial {
        std::unique_ptr<simulation::Engine> engine;
        History history;
        Standing standing;
        double reward = 0;  ///< the value of Target::state
        double copies = 1;
        double rank = 0;
        double next_rank = net::infinity;  ///< of the next copy that it has to make, if that is below `copies`
        double rank_step = 1;
        double until_forcing = 0;  ///< the expected number of forced copies that must still accrue before one is made
        bool has_offered = false;  ///< the immediate leaps of its state have been counted
    };

    /// A leap that is open in the present state.
    struct Offer {
        Leap leap;
        double chance = 0;          ///< its rate per tick or, if it is immediate, its probability
        double forced = 0;          ///< the same for the copies that are forced to take it
        std::uint64_t firings = 0;  ///< of its transition so far
    };

    void take(simulation::SeriesId /*series*/, std::span<const double> /*durations*/) override {}
    [[nodiscard]] bool is_prompt() const override { return true; }
    void take_one(simulation::SeriesId series, double duration, double age) override;

    [[nodiscard]] simulation::RunSeed new_seed() { return {seed_, index_ + (++seeds_ << 10U)}; }
    [[nodiscard]] simulation::DurationSink* sink();
    void start_main_run();
    void step();
    Trial& push_copy();
    /// Lists the offers, and returns the rate per tick at which copies are forced.
    double list_offers(Trial& trial);
    void force_leap();
    void advance(Trial& trial, double forcing_rate);
    [[nodiscard]] Ticks next_look(const Trial& trial) const;
    [[nodiscard]] bool has_ended(const Trial& trial, simulation::StopReason reason, Ticks until);
    [[nodiscard]] double earned_so_far(const Trial& trial) const;
    void earn(Trial& trial, double reward);
    void look(Trial& trial);
    void follow_arrivals(Trial& trial);
    void adjust_copies(Trial& trial);
    void end(Trial& trial);
    void count_crossing(Level from, Level to, const Crossings& crossing);

    const Plan& plan_;
    const simulation::EngineTables& tables_;
    std::uint64_t seed_;
    std::uint64_t index_;
    std::uint64_t seeds_ = 0;
    simulation::Random random_;
    std::uint64_t effort_of_a_copy_;
    /// By series: the longest duration that is in time, -1 if none is, or NaN if the series does not count.
    std::vector<double> limits_;

    std::vector<Trial> stack_;  ///< the main run comes first; trials above `depth_` are kept for their memory
    std::size_t depth_ = 0;
    bool is_running_ = false;  ///< the main run has started and has not ended
    Ticks length_ = 0;         ///< of the round, or the finite runs that are left of it
    Ticks end_of_round_ = -1;  ///< it is negative until the main run is warm
    Tally tally_;              ///< its crossings are differences: each is that of a level less that of the next

    double late_ = 0;                 ///< the customers who have left late, in all trials together
    double departed_ = 0;             ///< those who left in the last firing, late or not
    std::vector<double> departures_;  ///< and their durations
    std::vector<Offer> offers_;
    std::vector<Tokens> key_;
};

}  // namespace pnsim::experiment::splitting
