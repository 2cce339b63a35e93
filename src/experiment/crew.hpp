#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <thread>

#include "pnsim/experiment/run.hpp"
#include "simulation/engine.hpp"

namespace pnsim::experiment {

/// Spreads rounds of work over threads, reports progress, and heeds a request to stop.
class Crew {
public:
    explicit Crew(const RunOptions& options);

    /// Calls `task(i)` for each i below `count`, and returns when all are done. If several throw, the exception of
    /// the lowest i is passed on, so that it does not depend on the threads.
    void for_each(std::size_t count, const std::function<void(std::size_t)>& task) const;

    /// Engine::advance, but it returns Halt::effort early when asked to stop. Any thread may call it.
    simulation::Halt advance(simulation::Engine& engine, const simulation::Limits& limits,
                             simulation::DurationSink* sink);

    [[nodiscard]] bool is_interrupted() const { return options_.stop.stop_requested(); }
    /// Between rounds. `more` is the effort that now seems to remain, or 0 if that is not known.
    void begin_stage(std::string_view stage, double more);

private:
    void note(std::uint64_t effort);

    const RunOptions& options_;
    std::size_t threads_;
    std::thread::id caller_ = std::this_thread::get_id();
    std::atomic<std::uint64_t> effort_ = 0;
    std::string_view stage_;
    double expected_ = 0;
    std::chrono::steady_clock::time_point reported_;
};

}  // namespace pnsim::experiment
