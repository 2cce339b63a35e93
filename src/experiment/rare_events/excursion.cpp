#include "experiment/rare_events/excursion.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::to_double;

/// A mean marking is taken to be at least this when a change is weighed against it.
constexpr double min_mean = 0.01;
constexpr double band_in_deviations = 6;
/// The interquartile range of a normal distribution, in standard deviations.
constexpr double normal_quartile_range = 1.35;
/// A copy that stays away is checked ever less often, but this many times for each doubling of its time away.
constexpr int stretches_per_doubling = 16;
constexpr double min_forcing_steps = 256;
constexpr double max_forcing_steps = 4096;

}  // namespace

void serialize(Archive& archive, Excursion& excursion) {
    auto& [happened, returned, died, effort, firings, size, ticks_away, time_between, record, trend, steps, taken] =
        excursion;
    archive(happened, returned, died, effort, firings, size, ticks_away, time_between, record, trend, steps, taken);
}

/// One copy of a run, from the forcing of the event to its return.
class ExcursionMaker::Trial {
public:
    Trial(const ExcursionMaker& maker, const RareEvent& event, std::size_t index, std::uint64_t max_effort)
        : maker_(maker),
          experiment_(maker.experiment_),
          runs_(maker.runs_),
          net_(maker.neighbours_.net),
          event_(event),
          index_(index),
          copy_(event.kind == RareEvent::Kind::first_choice
                    ? Engine::create(experiment_.tables, {experiment_.options.seed, index})
                    : runs_.engine(index).clone()),
          first_effort_(copy_->effort()),
          first_firings_(copy_->firings()),
          last_effort_(first_effort_ + max_effort),
          found_(*experiment_.tables) {}

    Excursion run() {
        try {
            found_.happened = event_.is_level() ? push() : force_firing();
            if (found_.happened && is_at_target_) follow();
        } catch (const Error&) {
            // The model stops itself there, as error(...) does. That counts only if the copy got there by itself.
            found_.died = true;
        }
        found_.effort = copy_->effort() - first_effort_ + net_.places.size() + net_.transitions.size();
        found_.firings = copy_->firings() - first_firings_;
        return std::move(found_);
    }

private:
    /// Lets the copy make one firing by itself. Returns false if there can be no more.
    bool fire_naturally() {
        const std::uint64_t effort = copy_->effort();
        return copy_->advance({.effort = effort + 1}, nullptr) == simulation::StopReason::effort &&
               copy_->effort() > effort;
    }

    /// The number of firings without progress after which forcing is given up.
    [[nodiscard]] std::uint64_t patience() const {
        const double per_slice =
            runs_.effort_per_tick() * to_double(maker_.slice_) / static_cast<double>(runs_.count());
        return static_cast<std::uint64_t>(std::clamp(per_slice, min_forcing_steps, max_forcing_steps));
    }

    bool force_firing() {
        Forcer forcer(maker_.neighbours_, {event_.transition}, maker_.neighbours_.disablers_of(event_.transition),
                      true);
        for (std::uint64_t steps = patience(); steps > 0; --steps) {
            const std::optional<ForcedFiring> forced = forcer.step(*copy_);
            if (!forced && !fire_naturally()) return false;
            if (!forced) continue;
            // A chain of rare events is no more frequent than its rarest link.
            found_.time_between = std::max(found_.time_between, time_between(*forced));
            if (forced->transition == event_.transition) return true;
        }
        return false;
    }

    [[nodiscard]] double time_between(const ForcedFiring& forced) const {
        using Meters = simulation::Accumulators::Transition;
        const TransitionId id = forced.transition;
        const bool at_the_start = event_.kind == RareEvent::Kind::first_choice;
        const double time = runs_.total_time();
        if (net_.transitions[id].is_timed()) {
            const double share_running = runs_.total(id, &Meters::busy) / time;
            if (at_the_start) return 1;
            return forced.remaining_time / (share_running > 0 ? std::min(share_running, 1.0) : 1);
        }
        constexpr double unseen_chances = 3;
        double chances = unseen_chances;
        std::vector<TransitionId> choice = maker_.neighbours_.rivals_of(id);
        choice.push_back(id);
        for (const TransitionId t : choice) {
            chances += at_the_start ? runs_.firings_since_start(t) : runs_.total(t, &Meters::firings);
        }
        return (at_the_start ? static_cast<double>(runs_.count()) : time) / (chances * forced.probability);
    }

    /// How many steps the copy is from the usual level, towards the target.
    [[nodiscard]] Tokens depth() const {
        Tokens tokens = 0;
        for (const PlaceId place : event_.places) tokens += copy_->state().places[place].tokens;
        return event_.kind == RareEvent::Kind::rise ? tokens - event_.usual : event_.usual - tokens;
    }

    [[nodiscard]] Forcer pusher() const {
        std::vector<TransitionId> raising;
        std::vector<TransitionId> lowering;
        for (const PlaceId place : event_.places) {
            const Neighbours& neighbours = maker_.neighbours_;
            raising.insert(raising.end(), neighbours.producers[place].begin(), neighbours.producers[place].end());
            lowering.insert(lowering.end(), neighbours.consumers[place].begin(), neighbours.consumers[place].end());
        }
        if (event_.kind == RareEvent::Kind::fall) std::swap(raising, lowering);
        // A transition that both raises and lowers the sum, as a move between two of the places does, is no opponent.
        std::erase_if(lowering, [&](TransitionId t) { return std::ranges::count(raising, t) > 0; });
        // Each copy tries a different raising transition first.
        std::ranges::rotate(raising, raising.begin() + static_cast<std::ptrdiff_t>(index_ % raising.size()));
        return {maker_.neighbours_, std::move(raising), std::move(lowering), false};
    }

    /// Forces the tokens as far towards the target as the net allows. Returns whether they passed the common level.
    bool push() {
        const Tokens distance = std::abs(event_.target - event_.usual);
        // A target beyond the effort allowed counts as one from which the copy did not return.
        is_at_target_ = static_cast<std::uint64_t>(distance) <= last_effort_ - first_effort_;
        if (!is_at_target_) return true;
        Forcer forcer = pusher();
        std::uint64_t steps_left = patience();
        for (Tokens deepest = depth(); deepest < distance && steps_left > 0; --steps_left) {
            if (copy_->effort() >= last_effort_) return true;  // it does not return either, so the event stays open
            const std::optional<ForcedFiring> forced = forcer.step(*copy_);
            if (!forced && !fire_naturally()) break;
            const Tokens now = std::min(depth(), distance);
            if (now <= deepest) continue;
            deepest = now;
            steps_left = patience();
            found_.steps_taken = std::max<Tokens>(now, 0);
            if (found_.steps_taken <= Tokens{1} << 16U) {
                const ForcedFiring step = forced.value_or(ForcedFiring{});
                found_.steps.resize(found_.steps_taken,
                                    {.remaining_time = step.remaining_time, .time_to_undo = step.time_to_undo});
            }
        }
        return found_.steps_taken > std::abs(event_.common - event_.usual);
    }

    /// Counts the steps outwards that the copy takes by itself, until it is first back at the usual level.
    void note_depth() {
        if (last_depth_ <= 0) return;
        const Tokens now = depth();
        const auto known = static_cast<Tokens>(found_.steps.size());
        if (last_depth_ < known) found_.steps[last_depth_].ticks_before += to_double(copy_->now() - last_change_);
        for (Tokens step = last_depth_; step < std::min(now, known); ++step) ++found_.steps[step].natural_crossings;
        last_depth_ = now;
        last_change_ = copy_->now();
    }

    /// Adds a stretch of time to the record, and returns the mean tokens of each place in it. Returns nothing if the
    /// effort ran out.
    std::optional<std::vector<double>> advance(Ticks length) {
        const simulation::Listener listener = [&](const net::Transition&, bool, double) { note_depth(); };
        const simulation::Accumulators& accumulators = found_.record.accumulators;
        std::vector<double> means;
        for (const auto& place : accumulators.places) means.push_back(place.area);
        const simulation::Limits limits{
            .until = copy_->now() + length, .effort = last_effort_, .listener = last_depth_ > 0 ? &listener : nullptr};
        const simulation::StopReason stop_reason = experiment_.workers.advance(*copy_, limits, &found_.record);
        found_.record.collect(*copy_);
        if (stop_reason == simulation::StopReason::effort) return std::nullopt;
        for (PlaceId p = 0; p < means.size(); ++p)
            means[p] = (accumulators.places[p].area - means[p]) / to_double(length);
        return means;
    }

    /// Returns the relative distance of the mean from its usual value, or 0 if it is within the band.
    [[nodiscard]] double deviation(PlaceId place, double mean) const {
        if (net_.places[place].counter) return 0;
        const Band& band = maker_.bands_[place];
        const simulation::Accumulators& own = runs_.records()[index_].accumulators;
        double distance = std::abs(mean - band.median);
        if (event_.kind != RareEvent::Kind::first_choice) {
            distance = std::min(distance, std::abs(mean - own.places[place].area / own.time));
        }
        return distance > band.radius ? distance / std::max(band.median, min_mean) : 0;
    }

    /// Runs the copy for as long as each run was measured, and compares the two halves. A settled copy shows no trend.
    void follow_fate() {
        const Ticks half = experiment_.staggered(runs_.measured() / 2, 0);
        const auto first = advance(half);
        auto second = first ? advance(half) : std::nullopt;
        if (!second) return;
        found_.returned = true;
        for (PlaceId p = 0; p < second->size(); ++p) {
            found_.returned = found_.returned && deviation(p, (*second)[p]) == 0;
            (*second)[p] -= (*first)[p];
        }
        found_.trend = std::move(*second);
    }

    // Runs the copy until its places are back within their bands. In a large net some place is always outside its band
    // by chance, but hardly the same place twice in a row.
    void follow() {
        const bool at_the_start = event_.kind == RareEvent::Kind::first_choice;
        if (at_the_start)
            experiment_.workers.advance(*copy_, {.until = runs_.warmup(), .effort = last_effort_}, nullptr);
        simulation::Accumulators dropped(*experiment_.tables);
        copy_->collect(dropped, nullptr);
        if (at_the_start) return follow_fate();
        if (event_.is_level()) last_depth_ = depth();
        last_change_ = copy_->now();

        std::vector<bool> was_away(net_.places.size(), true);
        Ticks busy_time = 0;
        for (int stretch = 0; copy_->now() < simulation::farthest / 16; ++stretch) {
            const Ticks busy = std::max(maker_.slice_, busy_time / stretches_per_doubling);
            busy_time += busy;
            // The time until the next firing costs nothing, however long it is.
            const Ticks idle = copy_->next_time() < simulation::farthest / 16 ? copy_->next_time() - copy_->now() : 0;
            const Ticks length = experiment_.staggered(busy + idle, 0);
            const auto means = advance(length);
            if (!means) return;
            double farthest = 0;
            for (PlaceId p = 0; p < means->size(); ++p) {
                const double away = deviation(p, (*means)[p]);
                if (was_away[p]) farthest = std::max(farthest, away);
                was_away[p] = away > 0;
            }
            found_.died = copy_->death() && !runs_.snapshots()[index_].dead;
            found_.returned = farthest == 0 && !found_.died;
            if (found_.returned || (found_.died && stretch > 0)) return;
            found_.size += farthest * to_double(length);
            if (stretch > 0) found_.ticks_away += to_double(length);
        }
    }

    const ExcursionMaker& maker_;
    const Experiment& experiment_;
    const LongRuns& runs_;
    const net::CompiledNet& net_;
    const RareEvent& event_;
    std::size_t index_;
    std::unique_ptr<Engine> copy_;
    std::uint64_t first_effort_;
    std::uint64_t first_firings_;
    std::uint64_t last_effort_;
    Excursion found_;
    bool is_at_target_ = true;
    Tokens last_depth_ = 0;
    Ticks last_change_ = 0;
};

// Quartiles across the runs ignore the few runs that met a rare event. A slice is shorter than a run, so its mean
// scatters more by the root of their ratio.
ExcursionMaker::ExcursionMaker(const Experiment& experiment, const LongRuns& runs, const Neighbours& neighbours,
                               Ticks slice)
    : experiment_(experiment), runs_(runs), neighbours_(neighbours), slice_(slice) {
    const double slices_per_run = std::max(1.0, to_double(runs.measured()) / to_double(slice));
    // A deviation of this share, for one slice, changes no figure by more than a small part of the precision.
    const double harmless = experiment.options.precision / 30 * slices_per_run * static_cast<double>(runs.count());
    for (PlaceId p = 0; p < neighbours.net.places.size(); ++p) {
        std::vector<double> means;
        for (const statistics::ReplicationData& record : runs.records()) {
            means.push_back(record.accumulators.time > 0 ? record.accumulators.places[p].area / record.accumulators.time
                                                         : 0);
        }
        std::ranges::sort(means);
        const double median = means[means.size() / 2];
        const double deviation = (means[3 * means.size() / 4] - means[means.size() / 4]) / normal_quartile_range;
        const double radius = std::max(band_in_deviations * deviation * std::sqrt(slices_per_run),
                                       std::min(0.25, harmless * std::max(median, min_mean)));
        bands_.push_back({median, std::min(radius, static_cast<double>(neighbours.net.places[p].bound) / 2)});
    }
}

Excursion ExcursionMaker::make(const RareEvent& event, std::size_t index, std::uint64_t max_effort) const {
    Excursion found = Trial(*this, event, index, max_effort).run();
    const Tokens common_steps = std::abs(event.common - event.usual);
    if (found.happened || !found.died || found.steps_taken <= common_steps + 1) return found;
    // The push met a fault of the model. A second mode may still lie before it, so another copy goes half as far.
    RareEvent nearer = event;
    nearer.target = event.usual + (event.target > event.usual ? 1 : -1) * (common_steps + found.steps_taken) / 2;
    Excursion second = Trial(*this, nearer, index, max_effort).run();
    second.effort += found.effort;
    second.firings += found.firings;
    return second;
}

}  // namespace pnsim::experiment
