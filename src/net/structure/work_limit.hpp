// Bounds a search by its steps, so that where it stops does not depend on the machine.
#pragma once

#include <cstdint>
#include <stop_token>
#include <utility>

namespace pnsim::net {

class WorkLimit {
public:
    WorkLimit(std::uint64_t steps, std::stop_token stop) : steps_(steps), stop_(std::move(stop)) {}

    void spend(std::uint64_t steps) { spent_ += steps; }
    [[nodiscard]] bool is_reached() const { return spent_ > steps_ || stop_.stop_requested(); }

private:
    std::uint64_t steps_;
    std::uint64_t spent_ = 0;
    std::stop_token stop_;
};

}  // namespace pnsim::net
