#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace pnsim {

/// Threads that stay between rounds of work, because a round is over in less time than it takes to start one.
class ThreadPool {
public:
    /// 0 stands for all cores. No thread starts until there is work for it.
    explicit ThreadPool(unsigned threads);
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool(ThreadPool&&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ThreadPool& operator=(ThreadPool&&) = delete;
    ~ThreadPool();

    [[nodiscard]] bool is_alone() const { return threads_ == 1; }

    /// Calls `task(i)` for each i below `count`, begun in rising order. Of several exceptions, the one of the lowest
    /// i is passed on.
    void for_each(std::size_t count, const std::function<void(std::size_t)>& task);
    /// Calls `task(begin, end)` for pieces that make up 0 to `count`.
    void for_pieces(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task);

private:
    void work();
    void serve();

    std::size_t threads_;
    const std::function<void(std::size_t)>* task_ = nullptr;
    std::vector<std::exception_ptr> failures_;
    std::atomic<std::int64_t> unclaimed_ = 0;
    std::atomic<std::size_t> unfinished_ = 0;
    std::atomic<std::uint32_t> round_ = 0;
    std::atomic<bool> closing_ = false;
    std::vector<std::jthread> members_;
};

}  // namespace pnsim
