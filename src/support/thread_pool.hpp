// The thread pool that runs all parallel loops: state-space search, iterative solvers, replications and sweeps.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace pnsim {

/// A count of idle cores that several pools share. A sweep adds one whenever a thread finds no point left, so that the
/// points that are still running can use more threads.
class SpareThreads {
public:
    /// Takes one, and returns false if there is none.
    [[nodiscard]] bool borrow();
    void give(unsigned count = 1) { count_ += count; }

private:
    std::atomic<unsigned> count_ = 0;
};

/// A fork-join pool, in which the calling thread works too. Its threads stay between loops, because a loop may take
/// less time than starting a thread. It runs one loop at a time, so a task must not use its own pool.
class ThreadPool {
public:
    using Task = std::function<void(std::size_t)>;

    /// The lowest task of a loop that threw, and its exception, which is null if none threw.
    struct Failure {
        std::size_t task = SIZE_MAX;
        std::exception_ptr exception;
    };

    /// `threads` includes the caller, and 0 stands for all cores. No thread starts until there is work for it. Further
    /// threads are borrowed from `spare`, and given back when the pool is destroyed.
    explicit ThreadPool(unsigned threads, SpareThreads* spare = nullptr);
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool(ThreadPool&&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ThreadPool& operator=(ThreadPool&&) = delete;
    ~ThreadPool();

    [[nodiscard]] bool is_alone() const { return threads_ == 1 && spare_ == nullptr; }

    /// Calls `task(i)` for each i below `count`, starting them in rising order. Once a task throws, higher ones are not
    /// started. All lower ones finish, so the failure does not depend on the number of threads.
    [[nodiscard]] Failure try_each(std::size_t count, const Task& task);
    /// The same as `try_each`, but it throws the failure's exception.
    void for_each(std::size_t count, const Task& task);
    /// Calls `task(begin, end)` for consecutive ranges that together cover 0 to `count`.
    void for_pieces(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task);

private:
    void start_helpers();
    bool run_next_task();
    void help();

    std::size_t threads_;  ///< includes the borrowed ones
    SpareThreads* spare_;
    unsigned borrowed_ = 0;

    const Task* task_ = nullptr;
    std::size_t count_ = 0;
    std::atomic<std::int64_t> unclaimed_ = 0;  ///< goes below 0 as threads ask in vain
    std::atomic<std::size_t> unfinished_ = 0;
    std::atomic<std::size_t> failed_task_ = SIZE_MAX;
    std::exception_ptr exception_;
    std::mutex failure_mutex_;

    std::atomic<std::uint32_t> loops_started_ = 0;   ///< the helpers wait for this to change
    std::atomic<std::uint32_t> loops_finished_ = 0;  ///< the caller waits for this to change
    std::atomic<bool> closing_ = false;
    std::vector<std::jthread> helpers_;  ///< last, so that they are joined before the other members are destroyed
};

}  // namespace pnsim
