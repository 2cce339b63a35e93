// Tests of the thread pool and of the array on mapped pages.
#include "support/thread_pool.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <stdexcept>

#include "support/paged_array.hpp"

namespace pnsim {
namespace {

TEST(ThreadPool, RunsEachTaskOnceInEveryLoop) {
    ThreadPool pool(3);
    for (std::size_t count = 0; count < 200; ++count) {
        std::vector<int> calls(count);
        EXPECT_FALSE(pool.try_each(count, [&](std::size_t i) { ++calls[i]; }).exception);
        EXPECT_EQ(calls, std::vector<int>(count, 1));
    }
}

TEST(ThreadPool, ReportsTheLowestFailureEvenIfItComesLast) {
    ThreadPool pool(2);
    std::latch higher_task_started(1);
    std::atomic<std::size_t> started = 0;
    const ThreadPool::Failure failure = pool.try_each(1000, [&](std::size_t i) {
        ++started;
        if (i < 5) return;
        i == 5 ? higher_task_started.wait() : higher_task_started.count_down();
        throw std::runtime_error("failed");
    });
    EXPECT_EQ(failure.task, 5U);
    EXPECT_EQ(started, 7U);
    EXPECT_NO_THROW(pool.for_each(10, [](std::size_t) {}));
}

TEST(ThreadPool, BorrowsASpareThreadAndGivesItBack) {
    SpareThreads spare;
    spare.give();
    {
        ThreadPool pool(1, &spare);
        std::latch both_running(2);
        pool.for_each(2, [&](std::size_t) { both_running.arrive_and_wait(); });
        EXPECT_FALSE(spare.borrow());
    }
    EXPECT_TRUE(spare.borrow());
    EXPECT_FALSE(spare.borrow());
}

TEST(PagedArray, KeepsItsItemsAndAddsZerosAsItGrows) {
    PagedArray<std::size_t> array;
    for (std::size_t size = 1; size < 2'000'000; size *= 3) {
        const std::size_t before = array.size();
        array.grow_to(size);
        for (std::size_t i = 0; i < size; ++i) {
            ASSERT_EQ(array[i], i < before ? i + 1 : 0);
            array[i] = i + 1;
        }
    }
}

}  // namespace
}  // namespace pnsim
