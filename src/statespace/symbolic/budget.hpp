// Limits the work and the memory of decision diagrams. Work is counted in steps, so that which search wins a race does
// not depend on the machine.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>

#include "pnsim/analysis/reach.hpp"

namespace pnsim::statespace::symbolic {

/// Any operation on diagrams may throw this. They all stay valid, and a repeated call goes on about where it stopped.
struct Stopped : std::exception {
    explicit Stopped(Cutoff why) : cutoff(why) {}
    Cutoff cutoff;  ///< none if the steps ran out
};

/// A second has about 10^8 steps. It must outlive the diagrams that use it.
class Budget {
public:
    explicit Budget(const SearchLimits& limits);

    /// Allows that many steps from now on. At first there is no limit.
    void allow(std::uint64_t steps);
    /// Gives the job at most that many steps. Returns false if they ran out.
    bool within(std::uint64_t steps, const std::function<void()>& job);
    /// Lets a job that could not go on later run past the limit on steps.
    void overdraw(const std::function<void()>& job);
    void spend(std::uint64_t steps) {
        spent_ += steps;
        if (spent_ >= next_check_) check();
    }
    [[nodiscard]] std::uint64_t spent() const { return spent_; }
    /// The function is called every few milliseconds of work, and may throw Stopped.
    void on_pause(std::function<void()> pause) { pause_ = std::move(pause); }

    [[nodiscard]] const std::stop_token& stop() const { return stop_; }

    void limit_bytes(std::uint64_t most) { most_bytes_ = most; }
    [[nodiscard]] std::uint64_t most_bytes() const { return most_bytes_; }
    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

private:
    friend class MemoryClaim;

    void check();
    void run_until(std::uint64_t deadline, const std::function<void()>& job);

    std::stop_token stop_;
    std::function<void()> pause_;
    std::uint64_t spent_ = 0;
    std::uint64_t deadline_ = UINT64_MAX;
    std::uint64_t next_check_ = 0;
    std::uint64_t most_bytes_;
    std::uint64_t bytes_ = 0;
};

/// The memory that one structure has taken from a budget. It is given back at the end.
class MemoryClaim {
public:
    explicit MemoryClaim(Budget& budget) : budget_(budget) {}
    MemoryClaim(const MemoryClaim&) = delete;
    MemoryClaim(MemoryClaim&&) = delete;
    MemoryClaim& operator=(const MemoryClaim&) = delete;
    MemoryClaim& operator=(MemoryClaim&&) = delete;
    ~MemoryClaim() { budget_.bytes_ -= bytes_; }

    void take(std::uint64_t bytes) {
        if (budget_.bytes_ + bytes > budget_.most_bytes_) throw Stopped(Cutoff::memory);
        budget_.bytes_ += bytes;
        bytes_ += bytes;
    }
    void give_back(std::uint64_t bytes) {
        budget_.bytes_ -= bytes;
        bytes_ -= bytes;
    }

private:
    Budget& budget_;
    std::uint64_t bytes_ = 0;
};

}  // namespace pnsim::statespace::symbolic
