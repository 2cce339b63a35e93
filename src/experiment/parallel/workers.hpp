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

namespace pnsim::experiment {

/// Threads that a sweep has no point left for. The points that are still running borrow them.
class SpareThreads {
public:
    [[nodiscard]] bool borrow();
    void give(unsigned count = 1) { count_ += count; }

private:
    std::atomic<unsigned> count_ = 0;
};

/// RunOptions::threads, with its default worked out.
[[nodiscard]] unsigned threads_for(const RunOptions& options);

/// Spreads rounds of work over threads and ranks, reports progress, and heeds a request to stop.
///
/// Every rank makes the same decisions from the same records. Only the runs are divided between them.
class Workers {
public:
    using Task = std::function<void(std::size_t)>;
    /// Packs what that task found, or unpacks it on another rank.
    using Serializer = std::function<void(std::size_t, Archive&)>;

    explicit Workers(const RunOptions& options, SpareThreads* spare = nullptr);

    /// Calls `task(i)` for each i below `count`, always on the same rank, and returns when all are done. If several
    /// throw, the exception of the lowest i is passed on, so that it depends on neither threads nor ranks.
    void for_each(std::size_t count, const Task& task, const Serializer& serializer);

    /// Engine::advance, but it returns StopReason::effort early when asked to stop. Any thread may call it.
    simulation::StopReason advance(simulation::Engine& engine, const simulation::Limits& limits,
                                   simulation::DurationSink* sink);

    /// For a task to heed.
    [[nodiscard]] bool is_asked_to_stop() const { return options_.stop.stop_requested(); }
    /// Between rounds. It is the same on every rank.
    [[nodiscard]] bool is_interrupted() const { return options_.ranks != nullptr ? interrupted_ : is_asked_to_stop(); }
    /// Between rounds. `more` is the effort that now seems to remain, or 0 if that is not known.
    void begin_stage(std::string_view stage, double more);

private:
    struct Failure {
        std::size_t task = SIZE_MAX;
        std::exception_ptr exception;
    };

    [[nodiscard]] Failure work(std::size_t first, std::size_t stride, std::size_t count, const Task& task) const;
    void share(std::size_t count, const Serializer& serializer, Failure& failure);
    void note(std::uint64_t effort);

    const RunOptions& options_;
    SpareThreads* spare_;
    std::size_t threads_;
    bool interrupted_ = false;
    std::thread::id caller_ = std::this_thread::get_id();
    std::atomic<std::uint64_t> effort_ = 0;
    std::string_view stage_;
    double expected_ = 0;
    std::chrono::steady_clock::time_point reported_;
};

/// The message of an error, without the full stop that Error adds.
[[nodiscard]] std::string cause_of(const std::exception& error);

/// Throws Error on every rank unless all have the same.
void require_agreement(Ranks& ranks, const Provenance& provenance);

}  // namespace pnsim::experiment
