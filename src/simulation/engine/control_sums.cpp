// Lays out the sums that a ControlPlan asks for, and turns them into its controls.
#include "simulation/engine/control_sums.hpp"

#include <cmath>
#include <utility>

#include "net/expression/moments.hpp"
#include "simulation/engine/customer_tables.hpp"
#include "simulation/engine/simulation_state.hpp"

namespace pnsim::simulation {

std::optional<DrawMoments> moments_for_controls(const net::DelayValues& law) {
    // Beyond this ratio of the fourth moment to the squared second, a sum of squares is far from normal in any run.
    constexpr double max_kurtosis = 2000;
    const std::optional<net::RawMoments> moments = net::raw_moments(law);
    if (!moments) return std::nullopt;
    const auto [zeroth, first, second, third, fourth] = *moments;
    const double variance = second - first * first;
    if (!(variance > 1e-6 * second && fourth <= max_kurtosis * second * second)) return std::nullopt;
    return DrawMoments{first, variance};
}

std::size_t ControlPlan::size() const {
    std::size_t count = is_stationary ? 1 + knots.size() + 3 * places.size() : 0;
    for (const Source& source : sources) count += 2 + knots.size() + source.places.size();
    return count;
}

void ControlSums::follow(std::shared_ptr<const ControlPlan> plan, const SimulationState& run_state) {
    if (plan == plan_) return;
    plan_ = std::move(plan);
    on_ = plan_ != nullptr;
    if (!on_) return;
    shift_ = plan_->shift;
    lowest_ = plan_->lowest;
    last_cell_ = plan_->cells - 1;
    customers_ = plan_->flow != none ? &run_state.populations[plan_->flow].customers : nullptr;
    tokens_ = &run_state.places[plan_->place].tokens;
    places_.clear();
    for (const ControlPlan::Source& source : plan_->sources) {
        for (const PlaceId place : source.places) places_.push_back(&run_state.places[place].tokens);
    }
    const auto besides_places = static_cast<std::size_t>(1 + plan_->cells);
    sums_.assign(places_.size() + plan_->sources.size() * besides_places, 0);
    const EngineTables& tables = *run_state.tables;
    slots_ = tables.transitions;
    rows_.assign(2 * std::size_t{slots_} + (tables.customers ? tables.customers->streams.size() : 0), {});
    double* sums = sums_.data();
    const Tokens* const* places = places_.data();
    for (const ControlPlan::Source& source : plan_->sources) {
        rows_[row_of(source.kind, source.slot, source.stream)] = {
            sums, source.moments, {places, source.places.size()}, &source};
        sums += besides_places + source.places.size();
        places += source.places.size();
    }
    last_functions_ = functions_of_marking(run_state);
}

void ControlSums::note_delay_by_call(TransitionSlot slot, double delay, double times) {
    note_delay(slot, delay, times);
}

void ControlSums::note_varying_delay(TransitionSlot slot, double delay, const net::DelayValues& law) {
    if (rows_[slot].sums == nullptr) return;
    if (const std::optional<DrawMoments> moments = moments_for_controls(law)) note(rows_[slot], delay, *moments, 1);
}

void ControlSums::note_batch(TransitionSlot slot, double size) {
    const Row& row = rows_[row_of(ControlPlan::Source::Kind::batch, slot, 0)];
    note(row, size, row.moments, 1);
}

void ControlSums::note_assignment(std::uint32_t stream, double value) {
    const Row& row = rows_[row_of(ControlPlan::Source::Kind::assignment, 0, stream)];
    note(row, value, row.moments, 1);
}

std::size_t ControlSums::row_of(ControlPlan::Source::Kind kind, TransitionSlot slot, std::uint32_t stream) const {
    if (kind == ControlPlan::Source::Kind::assignment) return 2 * std::size_t{slots_} + stream;
    return kind == ControlPlan::Source::Kind::batch ? std::size_t{slots_} + slot : slot;
}

std::vector<double> ControlSums::functions_of_marking(const SimulationState& run_state) const {
    if (!plan_->is_stationary) return {};
    const double level = std::ldexp(static_cast<double>(above_lowest()), -static_cast<int>(shift_));
    std::vector<double> functions{level};
    for (const Tokens knot : plan_->knots) {
        const double above = std::max(0.0, level - static_cast<double>(knot));
        functions.push_back(above * above);
    }
    for (const PlaceId place : plan_->places) {
        const auto tokens = static_cast<double>(run_state.places[place].tokens);
        functions.insert(functions.end(), {tokens, tokens * tokens, tokens * level});
    }
    return functions;
}

void ControlSums::collect(std::vector<double>& into, const SimulationState& run_state) {
    if (!on_) return;
    into.resize(plan_->size());
    auto control = into.begin();
    for (const ControlPlan::Source& source : plan_->sources) {
        const double* sums = rows_[row_of(source.kind, source.slot, source.stream)].sums;
        for (std::size_t i = 0; i <= source.places.size(); ++i) *control++ += *sums++;
        // Going down the cells, each adds what lies above it once more to the sum that is weighted by the distance.
        double above = 0;
        double weighted = 0;
        Tokens cell = last_cell_;
        for (const Tokens knot : plan_->knots) {
            for (; cell > knot; --cell) weighted += above += sums[cell];
            *control++ += weighted;
        }
        for (; cell >= 0; --cell) above += sums[cell];
        *control++ += above;
    }
    clear();
    std::vector<double> functions = functions_of_marking(run_state);
    for (std::size_t i = 0; i < functions.size(); ++i) *control++ += functions[i] - last_functions_[i];
    last_functions_ = std::move(functions);
}

}  // namespace pnsim::simulation
