#include "support/thread_pool.hpp"

#include <algorithm>

namespace pnsim {

ThreadPool::ThreadPool(unsigned threads)
    : threads_(threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency())) {}

ThreadPool::~ThreadPool() {
    closing_ = true;
    ++round_;
    round_.notify_all();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
    if (count == 1 || is_alone()) {
        for (std::size_t i = 0; i < count; ++i) task(i);
        return;
    }
    while (members_.size() + 1 < std::min(threads_, count)) members_.emplace_back([this] { serve(); });
    task_ = &task;
    failures_.assign(count, nullptr);
    unfinished_ = count;
    unclaimed_ = static_cast<std::int64_t>(count);
    ++round_;
    round_.notify_all();
    work();
    while (unfinished_ > 0) std::this_thread::yield();
    for (const std::exception_ptr& failure : failures_) {
        if (failure) std::rethrow_exception(failure);
    }
}

void ThreadPool::for_pieces(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task) {
    constexpr std::size_t piece = std::size_t{1} << 16U;
    for_each((count + piece - 1) / piece, [&](std::size_t i) { task(i * piece, std::min(count, (i + 1) * piece)); });
}

// A member reads the round's fields only while it holds a task, so one that is late holds nobody up.
void ThreadPool::work() {
    for (std::int64_t left = unclaimed_--; left > 0; left = unclaimed_--) {
        const std::size_t i = failures_.size() - static_cast<std::size_t>(left);
        try {
            (*task_)(i);
        } catch (...) {
            failures_[i] = std::current_exception();
        }
        --unfinished_;
    }
}

void ThreadPool::serve() {
    constexpr int patience = 2000;  // about a millisecond, which outlasts the pause between two rounds
    for (std::uint32_t seen = round_; !closing_; seen = round_) {
        work();
        for (int i = 0; i < patience && round_ == seen; ++i) std::this_thread::yield();
        round_.wait(seen);
    }
}

}  // namespace pnsim
