#include "experiment/crew.hpp"

#include <algorithm>
#include <exception>
#include <mutex>
#include <vector>

namespace pnsim::experiment {
namespace {

using simulation::Halt;

constexpr std::uint64_t effort_between_looks = 1U << 18U;
constexpr std::chrono::milliseconds between_reports{100};

}  // namespace

Crew::Crew(const RunOptions& options)
    : options_(options),
      threads_(options.threads > 0 ? options.threads : std::max(1U, std::thread::hardware_concurrency())) {}

void Crew::for_each(std::size_t count, const std::function<void(std::size_t)>& task) const {
    std::atomic<std::size_t> next = 0;
    std::mutex guard;
    std::exception_ptr failure;
    std::size_t failed = count;
    const auto work = [&] {
        for (std::size_t i = next++; i < count; i = next++) {
            try {
                task(i);
            } catch (...) {
                next = count;  // all lower ones have begun already
                const std::scoped_lock lock(guard);
                if (i < failed) failure = std::current_exception();
                failed = std::min(failed, i);
            }
        }
    };
    {
        std::vector<std::jthread> helpers;
        while (helpers.size() + 1 < std::min(threads_, count)) helpers.emplace_back(work);
        work();
    }
    if (failure) std::rethrow_exception(failure);
}

Halt Crew::advance(simulation::Engine& engine, const simulation::Limits& limits, simulation::DurationSink* sink) {
    simulation::Limits piece = limits;
    while (true) {
        const std::uint64_t before = engine.effort();
        piece.effort = is_interrupted() ? before : std::min(limits.effort, before + effort_between_looks);
        const Halt halt = engine.advance(piece, sink);
        if (options_.progress) note(engine.effort() - before);
        if (halt != Halt::effort || engine.effort() >= limits.effort || is_interrupted()) return halt;
    }
}

void Crew::begin_stage(std::string_view stage, double more) {
    stage_ = stage;
    expected_ = more > 0 ? static_cast<double>(effort_) + more : 0;
}

void Crew::note(std::uint64_t effort) {
    const std::uint64_t before = effort_.fetch_add(effort, std::memory_order_relaxed);
    const std::uint64_t total = before + effort;
    if (before / 1024 == total / 1024 || std::this_thread::get_id() != caller_) return;
    const auto now = std::chrono::steady_clock::now();
    if (now - reported_ < between_reports) return;
    reported_ = now;
    Progress progress{.stage = stage_, .firings = total};
    if (expected_ > 0) progress.share = std::min(1.0, static_cast<double>(total) / expected_);
    options_.progress(progress);
}

}  // namespace pnsim::experiment
