// Runs the tasks of one experiment on this process's threads and, under MPI, on all ranks.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <thread>

#include "pnsim/experiment/run.hpp"
#include "simulation/engine/engine.hpp"
#include "support/archive.hpp"
#include "support/thread_pool.hpp"

namespace pnsim::experiment {

/// RunOptions::threads or, if that is 0, the number of cores that this process should use.
[[nodiscard]] unsigned threads_for(const RunOptions& options);

/// Spreads rounds of work over threads and ranks, reports progress, and checks for a request to stop.
///
/// Every MPI rank makes the same decisions from the same data. Only the runs are divided between them.
class Workers {
public:
    using Task = ThreadPool::Task;
    /// Packs the result of the task with the given index, or unpacks it on another rank.
    using Serializer = std::function<void(std::size_t, Archive&)>;

    explicit Workers(const RunOptions& options, SpareThreads* spare = nullptr);

    /// Calls `task(i)` for each i below `count`, always on the same rank, and returns when all are done. If several
    /// throw, the exception of the lowest i is passed on, so that it depends on neither threads nor ranks.
    void for_each(std::size_t count, const Task& task, const Serializer& serializer);

    /// Engine::advance, but it returns StopReason::effort early when asked to stop. Any thread may call it.
    simulation::StopReason advance(simulation::Engine& engine, const simulation::Limits& limits,
                                   simulation::DurationSink* sink);

    /// Counts effort for the progress reports that was not spent through `advance`. Any thread may call it.
    void count_effort(std::uint64_t effort) {
        if (options_.progress) report_progress(effort);
    }

    /// A task checks this to end early.
    [[nodiscard]] bool is_asked_to_stop() const { return options_.stop.stop_requested(); }
    /// Whether any rank was asked to stop. It is called between rounds, and is the same on every rank.
    [[nodiscard]] bool is_interrupted() const { return options_.ranks != nullptr ? interrupted_ : is_asked_to_stop(); }
    /// Names the stage for progress reports, between rounds. `more` is the estimated remaining effort, or 0 if unknown.
    void begin_stage(std::string_view stage, double more);

private:
    void exchange_results(std::size_t count, const Serializer& serializer, ThreadPool::Failure& failure);
    void report_progress(std::uint64_t effort);

    const RunOptions& options_;
    ThreadPool pool_;
    bool interrupted_ = false;
    std::thread::id caller_ = std::this_thread::get_id();
    std::atomic<std::uint64_t> effort_ = 0;
    std::string_view stage_;
    double expected_ = 0;
    std::chrono::steady_clock::time_point reported_;
};

/// The parts of an Error, or the message of any other exception as a cause.
[[nodiscard]] Diagnostic diagnostic_of(const std::exception& error);

/// Throws Error on every rank unless all have the same model, options and version.
void require_agreement(Ranks& ranks, const Provenance& provenance);

}  // namespace pnsim::experiment
