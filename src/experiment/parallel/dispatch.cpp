// A master-worker scheme: rank 0 keeps the queue of jobs, and the threads of all ranks ask it for the next one.
#include "experiment/parallel/dispatch.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "pnsim/experiment/ranks.hpp"

#include "results/serialize.hpp"

namespace pnsim::experiment {
namespace {

/// What a worker sends to the job queue after each point.
struct Report {
    std::size_t index = 0;
    std::optional<SweepPoint> point;
    std::optional<Diagnostic> fault;
    bool wants_a_job = false;
    bool is_last = false;  ///< the sender's rank has finished all its work
};

void serialize(Archive& archive, Report& report) {
    auto& [index, point, fault, wants_a_job, is_last] = report;
    archive(index, point, fault, wants_a_job, is_last);
}

/// Sends a report to the job queue, and returns the next job if the report asks for one and one is left.
using Submit = std::function<std::optional<Job>(Report)>;

/// Hands out jobs and collects their results. It lives on rank 0, and workers on any thread call `serve`.
class JobQueue {
public:
    JobQueue(const std::vector<Job>& jobs, unsigned ranks, bool is_prompt)
        : jobs_(jobs), working_ranks_(ranks), is_prompt_(is_prompt) {}

    std::optional<Job> serve(Report report) {
        std::unique_lock lock(mutex_);
        if (report.point) arrived_.emplace_back(report.index, std::move(*report.point));
        if (report.fault && report.index < failed_) {
            failed_ = report.index;
            fault_ = std::make_exception_ptr(Error(*report.fault));
        }
        if (report.is_last) --working_ranks_;
        std::optional<Job> job;
        if (report.wants_a_job && next_ < jobs_.size() && !fault_) job = jobs_[next_++];
        lock.unlock();
        if (is_prompt_ || report.is_last) report_arrived_.notify_one();
        return job;
    }

    /// Answers the other ranks, and passes finished points to the receiver, until every rank is done.
    void collect(Ranks* ranks, const Receiver& receiver, std::stop_source& stop) {
        const std::chrono::microseconds poll_interval(ranks != nullptr ? 200 : 100'000);
        for (bool done = false; !done;) {
            while (ranks != nullptr &&
                   ranks->answer([&](std::string_view question) { return reply(question, stop); })) {
            }
            std::unique_lock lock(mutex_);
            report_arrived_.wait_for(lock, poll_interval,
                                     [&] { return (is_prompt_ && !arrived_.empty()) || working_ranks_ == 0; });
            auto arrived = std::exchange(arrived_, {});
            done = working_ranks_ == 0;
            lock.unlock();
            try {
                for (auto& [index, point] : arrived) receiver.take(index, std::move(point));
                receiver.tick();
            } catch (...) {
                lock.lock();
                fault_ = std::current_exception();
                failed_ = 0;
                stop.request_stop();
            }
        }
        if (fault_) std::rethrow_exception(fault_);
    }

private:
    std::string reply(std::string_view question, const std::stop_source& stop) {
        Report report;
        Archive{question}(report);
        report.wants_a_job = report.wants_a_job && !stop.stop_requested();
        std::optional<Job> job = serve(std::move(report));
        return Archive()(job).bytes();
    }

    const std::vector<Job>& jobs_;
    std::mutex mutex_;
    std::condition_variable report_arrived_;
    std::size_t next_ = 0;
    unsigned working_ranks_;
    bool is_prompt_;  ///< whether each point is passed on at once, and not in batches
    std::vector<std::pair<std::size_t, SweepPoint>> arrived_;
    std::size_t failed_ = SIZE_MAX;
    std::exception_ptr fault_;
};

void work(Evaluator& evaluator, const Means& means, const Submit& submit) {
    for (std::optional<Job> job = submit({.wants_a_job = true}); job;) {
        Report report{.index = job->begin++};
        try {
            if (!means.stop.stop_requested()) report.point = evaluator.evaluate(report.index, job->stage, means);
        } catch (const std::bad_alloc&) {
            report.fault =
                Diagnostic{.cause = "out of memory", .hint = "Set a limit, or give the growing places a capacity"};
        } catch (const std::exception& error) {
            report.fault = diagnostic_of(error);
        }
        const bool goes_on = report.point && report.point->goal != GoalVerdict::met && job->begin < job->end;
        report.wants_a_job = !goes_on && report.point;
        const std::optional<Job> next = submit(std::move(report));
        if (!goes_on) job = next;
    }
    means.spare->give();
}

/// Gives each point one thread, so that none waits for another. Threads with no point left are lent to the rest.
void work_on_all_threads(Evaluator& evaluator, const SweepOptions& options, std::size_t jobs,
                         const std::stop_token& stop, const Submit& submit) {
    const unsigned threads = threads_for(options.run);
    const auto workers = static_cast<unsigned>(std::clamp<std::size_t>(jobs, 1, threads));
    SpareThreads spare;
    spare.give(threads - workers);
    const Means means{
        .threads = options.exact ? threads / workers : 1, .rivals = workers, .spare = &spare, .stop = stop};
    ThreadPool(workers).for_each(workers, [&](std::size_t) { work(evaluator, means, submit); });
    submit({.is_last = true});
}

/// With few points, all ranks share the runs of each.
void work_together(const std::vector<Job>& jobs, Evaluator& evaluator, const RunOptions& run,
                   const Receiver& receiver) {
    const bool receives = run.ranks->rank() == 0;
    Means means{.threads = run.threads, .ranks = run.ranks, .stop = run.stop};
    if (receives) means.progress = [&](const Progress&) { receiver.tick(); };
    for (const Job& job : jobs) {
        bool met = false;
        for (std::size_t p = job.begin; p < job.end && !met; ++p) {
            std::optional<SweepPoint> point = evaluator.evaluate(p, job.stage, means);
            if (!point) return;
            met = point->goal == GoalVerdict::met;
            if (receives) receiver.take(p, std::move(*point));
        }
    }
}

}  // namespace

void dispatch(std::vector<Job> jobs, Evaluator& evaluator, const SweepOptions& options, const Receiver& receiver) {
    Ranks* const ranks = options.run.ranks;
    const unsigned size = ranks != nullptr ? ranks->size() : 1;
    if (ranks != nullptr) Archive{ranks->exchange(Archive()(jobs).bytes()).front()}(jobs);
    if (size > 1 && !options.exact && jobs.size() < std::size_t{4} * size) {
        return work_together(jobs, evaluator, options.run, receiver);
    }
    const std::size_t share = (jobs.size() + size - 1) / size;
    if (ranks != nullptr && ranks->rank() != 0) {
        return work_on_all_threads(evaluator, options, share, options.run.stop, [&](Report report) {
            std::optional<Job> job;
            Archive{ranks->ask(Archive()(report).bytes())}(job);
            return job;
        });
    }
    std::stop_source stop;
    const std::stop_callback forward(options.run.stop, [&] { stop.request_stop(); });
    JobQueue queue(jobs, size, options.finished != nullptr);
    // The calling thread must stay free to answer other ranks and to call the receiver.
    const std::jthread workers([&] {
        work_on_all_threads(evaluator, options, share, stop.get_token(),
                            [&](Report report) { return queue.serve(std::move(report)); });
    });
    queue.collect(size > 1 ? ranks : nullptr, receiver, stop);
}

}  // namespace pnsim::experiment
