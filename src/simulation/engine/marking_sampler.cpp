// Tallies the markings of a run, exactly at first and then at sampled instants.
#include "simulation/engine/marking_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace pnsim::simulation {

MarkingSampler::MarkingSampler(const EngineTables& tables, std::uint64_t run)
    : marking_(tables.net->shown_places() <= max_places ? tables.net->shown_places() : 0),
      time_with_(marking_.size()),
      position_(std::fmod(static_cast<double>(run % 1'000'003) * std::numbers::sqrt2, 1.0)) {
    // A net without chance is run only once, so more of it can be followed.
    if (!marking_.empty()) exact_steps_ = (tables.random ? 1U << 11U : 1U << 18U) / (marking_.size() + 4);
}

void MarkingSampler::restart(const SimulationState& run_state, Ticks end) {
    if (marking_.empty()) return;
    earlier_time_ += to_double(end);
    if (std::exchange(looks_, 0) > 0) std::ranges::for_each(time_with_, &std::vector<double>::clear);
    span_start_ = 0;
    if (follows_each_step()) return read(run_state);
    begin_span(0);
}

void MarkingSampler::read(const SimulationState& run_state) {
    for (PlaceId p = 0; p < marking_.size(); ++p) marking_[p] = run_state.places[p].tokens;
}

void MarkingSampler::tally(double time) {
    ++looks_;
    for (PlaceId p = 0; p < marking_.size(); ++p) {
        const auto tokens = static_cast<std::size_t>(std::min(marking_[p], max_tokens));
        if (tokens >= time_with_[p].size()) time_with_[p].resize(tokens + 1);
        time_with_[p][tokens] += time;
    }
}

void MarkingSampler::tally_exactly(const SimulationState& run_state, Ticks now, std::uint64_t steps) {
    if (now > span_start_) tally(to_double(now - std::exchange(span_start_, now)));
    read(run_state);
    steps_ += steps;
    if (!follows_each_step()) begin_span(now);
}

/// The length of a span depends only on what came before it, which keeps the sample free of bias.
void MarkingSampler::begin_span(Ticks start) {
    const auto steps = static_cast<double>(steps_);
    // The longer the run, the smaller is the share of its work that goes into looking.
    const double steps_in_span = std::clamp(steps / 64, 32.0, 1024.0) + 32 * static_cast<double>(marking_.size());
    const double length = std::max(1.0, (earlier_time_ + to_double(start)) * steps_in_span / steps);
    // Multiples of the golden ratio spread evenly, and fall in with no period of the net.
    position_ += std::numbers::phi - 1;
    position_ -= std::floor(position_);
    span_start_ = start;
    span_end_ = start + rounded<Ticks>(length);
    next_look_ = std::min(start + rounded<Ticks>(position_ * length), span_end_ - 1);
}

void MarkingSampler::look(const SimulationState& run_state, Ticks unchanged_until) {
    const Ticks end = std::max(span_end_, unchanged_until);
    read(run_state);
    tally(to_double(end - span_start_));
    begin_span(end);
}

void MarkingSampler::collect(const SimulationState& run_state, Ticks now, Accumulators& into) {
    follow(run_state, now, 0);
    if (looks_ == 0) return;
    into.markings.looks += std::exchange(looks_, 0);
    into.markings.time_with.resize(marking_.size());
    for (PlaceId p = 0; p < marking_.size(); ++p) {
        std::vector<double>& sums = into.markings.time_with[p];
        sums.resize(std::max(sums.size(), time_with_[p].size()));
        std::ranges::transform(time_with_[p], sums, sums.begin(), std::plus{});
        time_with_[p].clear();
    }
}

}  // namespace pnsim::simulation
