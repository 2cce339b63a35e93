// Task i goes to rank i modulo the number of ranks, and the ranks exchange all results after each round.
#include "experiment/parallel/workers.hpp"

#include <algorithm>
#include <exception>
#include <vector>

#include "pnsim/experiment/ranks.hpp"
#include "results/serialize.hpp"
#include "support/system.hpp"

namespace pnsim::experiment {
namespace {

using simulation::StopReason;

constexpr std::uint64_t effort_between_stop_checks = 1U << 18U;
constexpr std::chrono::milliseconds between_reports{100};

/// An exception in a form that can be sent to other ranks.
struct Fault {
    std::size_t task = SIZE_MAX;
    Diagnostic diagnostic;
};

Fault fault_of(std::size_t task, const std::exception_ptr& exception) {
    try {
        if (exception) std::rethrow_exception(exception);
    } catch (const std::exception& error) {
        return {task, diagnostic_of(error)};
    }
    return {};
}

}  // namespace

unsigned threads_for(const RunOptions& options) {
    if (options.threads > 0) return options.threads;
    return options.ranks != nullptr ? options.ranks->cores() : machine_cores();
}

Diagnostic diagnostic_of(const std::exception& error) {
    const auto* const own = dynamic_cast<const Error*>(&error);
    return own != nullptr ? own->diagnostic() : Diagnostic{.cause = error.what()};
}

void require_agreement(Ranks& ranks, const Provenance& provenance) {
    const std::vector<std::string> all = ranks.exchange(provenance.version + provenance.model + provenance.options);
    const auto odd = std::ranges::find_if(all, [&](const std::string& one) { return one != all.front(); });
    if (odd == all.end()) return;
    throw Error(SourcePosition::in("`RunOptions::ranks`"),
                "rank " + std::to_string(odd - all.begin()) + " has another model, options or version than rank 0",
                "Give every machine the same files and the same pnsim");
}

Workers::Workers(const RunOptions& options, SpareThreads* spare)
    : options_(options), pool_(threads_for(options), spare) {}

void Workers::for_each(std::size_t count, const Task& task, const Serializer& serializer) {
    const Ranks* ranks = options_.ranks;
    const std::size_t first = ranks != nullptr ? ranks->rank() : 0;
    const std::size_t stride = ranks != nullptr ? ranks->size() : 1;
    const std::size_t own_count = (count + stride - 1 - first) / stride;
    ThreadPool::Failure failure = pool_.try_each(own_count, [&](std::size_t i) { task(first + i * stride); });
    if (failure.exception) failure.task = first + failure.task * stride;
    if (ranks != nullptr) exchange_results(count, serializer, failure);
    if (failure.exception) std::rethrow_exception(failure.exception);
}

void Workers::exchange_results(std::size_t count, const Serializer& serializer, ThreadPool::Failure& failure) {
    Ranks& ranks = *options_.ranks;
    Fault fault;
    const auto serialize_all = [&](Archive& archive, std::size_t rank, bool stops) {
        archive(stops, fault.task, fault.diagnostic);
        interrupted_ = interrupted_ || stops;
        for (std::size_t i = rank; i < count && fault.task == SIZE_MAX; i += ranks.size()) serializer(i, archive);
    };
    Archive own;
    fault = fault_of(failure.task, failure.exception);
    serialize_all(own, ranks.rank(), is_asked_to_stop());
    const std::vector<std::string> all = ranks.exchange(own.bytes());
    for (std::size_t rank = 0; rank < all.size(); ++rank) {
        if (rank == ranks.rank()) continue;
        Archive archive(all[rank]);
        serialize_all(archive, rank, false);
        if (fault.task < failure.task) failure = {fault.task, std::make_exception_ptr(Error(fault.diagnostic))};
    }
}

StopReason Workers::advance(simulation::Engine& engine, const simulation::Limits& limits,
                            simulation::DurationSink* sink) {
    simulation::Limits piece = limits;
    while (true) {
        const std::uint64_t before = engine.effort();
        piece.effort = is_asked_to_stop() ? before : std::min(limits.effort, before + effort_between_stop_checks);
        const StopReason stop_reason = engine.advance(piece, sink);
        if (options_.progress) report_progress(engine.effort() - before);
        if (stop_reason != StopReason::effort || engine.effort() >= limits.effort || is_asked_to_stop())
            return stop_reason;
    }
}

void Workers::begin_stage(std::string_view stage, double more) {
    stage_ = stage;
    expected_ = more > 0 ? static_cast<double>(effort_) + more : 0;
}

void Workers::report_progress(std::uint64_t effort) {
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
