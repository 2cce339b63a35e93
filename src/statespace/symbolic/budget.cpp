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

bool Budget::within(std::uint64_t steps, const std::function<void()>& job) {
    const std::uint64_t outer = deadline_;
    if (spent_ >= outer) throw Stopped(Cutoff::none);
    allow(std::min(steps, outer - spent_));
    const std::uint64_t inner = deadline_;
    try {
        job();
    } catch (const Stopped& stopped) {
        deadline_ = outer;
        if (stopped.cutoff != Cutoff::none || spent_ < inner || spent_ >= outer) throw;
        return false;
    } catch (...) {
        deadline_ = outer;
        throw;
    }
    deadline_ = outer;
    return true;
}

void Budget::check() {
    constexpr std::uint64_t steps_between_checks = 1U << 18U;
    if (stop_.stop_requested()) throw Stopped(Cutoff::interrupted);
    if (spent_ >= deadline_) throw Stopped(Cutoff::none);
    next_check_ = std::min(deadline_, spent_ + steps_between_checks);
    if (pause_) pause_();
}

}  // namespace pnsim::statespace::symbolic
