// Checks the limits of the decision diagrams from time to time.
#include "statespace/symbolic/budget.hpp"

#include <algorithm>

#include "support/memory_limit.hpp"

namespace pnsim::statespace::symbolic {

Budget::Budget(const SearchLimits& limits)
    : stop_(limits.stop), most_bytes_(limits.most_bytes ? *limits.most_bytes : default_memory_limit()) {}

void Budget::allow(std::uint64_t steps) {
    deadline_ = spent_ + std::min(steps, UINT64_MAX - spent_);
    next_check_ = std::min(next_check_, deadline_);
}

void Budget::run_until(std::uint64_t deadline, const std::function<void()>& job) {
    if (spent_ >= deadline_) throw Stopped(Cutoff::none);
    const std::uint64_t outer = deadline_;
    const auto set = [this](std::uint64_t to) { next_check_ = std::min(next_check_, deadline_ = to); };
    set(deadline);
    try {
        job();
    } catch (...) {
        set(outer);
        throw;
    }
    set(outer);
}

bool Budget::within(std::uint64_t steps, const std::function<void()>& job) {
    const std::uint64_t deadline = std::min(deadline_, spent_ + std::min(steps, UINT64_MAX - spent_));
    try {
        run_until(deadline, job);
        return true;
    } catch (const Stopped& stopped) {
        if (stopped.cutoff != Cutoff::none || spent_ < deadline || spent_ >= deadline_) throw;
        return false;
    }
}

void Budget::overdraw(const std::function<void()>& job) { run_until(UINT64_MAX, job); }

void Budget::check() {
    constexpr std::uint64_t steps_between_checks = 1U << 18U;
    if (stop_.stop_requested()) throw Stopped(Cutoff::interrupted);
    if (spent_ >= deadline_) throw Stopped(Cutoff::none);
    next_check_ = std::min(deadline_, spent_ + steps_between_checks);
    if (pause_) pause_();
}

}  // namespace pnsim::statespace::symbolic
