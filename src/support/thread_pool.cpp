// Threads claim the tasks of a loop from an atomic counter, and spin briefly before they sleep.
#include "support/thread_pool.hpp"

#include <algorithm>
#include <utility>

#include "support/system.hpp"

namespace pnsim {
namespace {

/// Spins for about a millisecond before it sleeps, because most pauses are shorter than that and waking is slow.
void wait_for_change(const std::atomic<std::uint32_t>& counter, std::uint32_t seen) {
    constexpr int max_spins = 2000;
    for (int i = 0; i < max_spins && counter == seen; ++i) std::this_thread::yield();
    counter.wait(seen);
}

void announce(std::atomic<std::uint32_t>& counter) {
    ++counter;
    counter.notify_all();
}

}  // namespace

bool SpareThreads::borrow() {
    unsigned count = count_;
    while (count > 0 && !count_.compare_exchange_weak(count, count - 1)) {
    }
    return count > 0;
}

ThreadPool::ThreadPool(unsigned threads, SpareThreads* spare)
    : threads_(threads > 0 ? threads : machine_cores()), spare_(spare) {}

ThreadPool::~ThreadPool() {
    closing_ = true;
    announce(loops_started_);
    if (spare_ != nullptr) spare_->give(borrowed_);
}

ThreadPool::Failure ThreadPool::try_each(std::size_t count, const Task& task) {
    if (count == 0) return {};
    const std::uint32_t finished_before = loops_finished_;
    task_ = &task;
    count_ = count;
    failed_task_ = SIZE_MAX;
    unfinished_ = count;
    unclaimed_ = static_cast<std::int64_t>(count);
    if (count > 1) announce(loops_started_);
    do {
        start_helpers();
    } while (run_next_task());
    wait_for_change(loops_finished_, finished_before);
    return {failed_task_, std::exchange(exception_, nullptr)};
}

void ThreadPool::for_each(std::size_t count, const Task& task) {
    if (count == 1 || is_alone()) {
        for (std::size_t i = 0; i < count; ++i) task(i);
    } else if (const Failure failure = try_each(count, task); failure.exception) {
        std::rethrow_exception(failure.exception);
    }
}

void ThreadPool::for_pieces(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task) {
    constexpr std::size_t piece = std::size_t{1} << 16U;
    for_each((count + piece - 1) / piece, [&](std::size_t i) { task(i * piece, std::min(count, (i + 1) * piece)); });
}

// The caller does this before each of its tasks, because a spare thread may turn up in the middle of a loop.
void ThreadPool::start_helpers() {
    while (helpers_.size() + 1 < count_ && unclaimed_ > 1) {
        if (helpers_.size() + 1 == threads_) {
            if (spare_ == nullptr || !spare_->borrow()) return;
            ++borrowed_;
            ++threads_;
        }
        try {
            helpers_.emplace_back([this] { help(); });
        } catch (const std::exception&) {
            return;  // The system has no thread to give, and those that are running finish the loop.
        }
    }
}

// A thread reads the loop's fields only while it holds a task, so the caller need not wait for one that wakes late.
bool ThreadPool::run_next_task() {
    const std::int64_t left = unclaimed_--;
    if (left <= 0) return false;
    const std::size_t i = count_ - static_cast<std::size_t>(left);
    try {
        if (i < failed_task_) (*task_)(i);
    } catch (...) {
        const std::scoped_lock lock(failure_mutex_);
        if (i < failed_task_) {
            failed_task_ = i;
            exception_ = std::current_exception();
        }
    }
    if (--unfinished_ == 0) announce(loops_finished_);
    return true;
}

void ThreadPool::help() {
    for (std::uint32_t seen = loops_started_; !closing_; seen = loops_started_) {
        while (run_next_task()) {
        }
        wait_for_change(loops_started_, seen);
    }
}

}  // namespace pnsim
