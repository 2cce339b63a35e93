// The best weight for a draw is how much it changes the future of a figure. For the mean of a busy queue that is nearly
// proportional to the tokens present. For a percentile it rises steeply up to some level, and then no more.
#include "statistics/control_choice.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "simulation/engine/customer_tables.hpp"
#include "statistics/sums.hpp"

namespace pnsim::statistics {
namespace {

using net::PlaceId;
using simulation::ControlPlan;
using simulation::DrawMoments;
using simulation::TransitionSlot;

/// Fitting takes time with the square of this, and each control costs a little precision.
constexpr std::size_t max_controls = 224;
constexpr Tokens max_cells = 256;
/// A knot stands where the level is exceeded for these shares of the time.
constexpr std::array shares_above_knots{0.015, 0.12, 0.5};
constexpr double min_draws_in_pilot = 256;
/// A place whose variance is below this share of the greatest adds nothing as a weight.
constexpr double min_share_of_variance = 0.02;
constexpr std::size_t max_own_places = 3;

/// For how long a place or a flow held each number of tokens.
struct Occupancy {
    std::vector<double> time_with;

    [[nodiscard]] double variance() const {
        const double time = sum(time_with);
        double mean = 0;
        double squares = 0;
        for (std::size_t n = 0; n < time_with.size(); ++n) mean += static_cast<double>(n) * time_with[n] / time;
        for (std::size_t n = 0; n < time_with.size(); ++n)
            squares += std::pow(static_cast<double>(n) - mean, 2) * time_with[n] / time;
        return squares > 1e-9 ? squares : 0;
    }

    /// The greatest number that was reached for more than that share of the time.
    [[nodiscard]] Tokens reached_for(double share) const {
        double time = share * sum(time_with);
        std::size_t n = time_with.size() - 1;
        while (n > 0 && (time -= time_with[n]) >= 0) --n;
        return static_cast<Tokens>(n);
    }
};

class ControlChooser {
public:
    ControlChooser(const EngineTables& tables, std::span<const ReplicationData> pilot)
        : tables_(tables), net_(*tables.net), pilot_(pilot), variances_(net_.places.size()) {}

    std::optional<ControlChoice> choose(bool is_stationary) {
        plan_.is_stationary = is_stationary;
        const bool is_complete = choose_sources();
        if (plan_.sources.empty() || !choose_level()) return std::nullopt;
        // The weights are given up one kind after the other, until the controls are few enough.
        for (ControlPlan::Source& source : plan_.sources) source.places = plan_.places;
        if (plan_.size() > max_controls) {
            for (ControlPlan::Source& source : plan_.sources) source.places = own_places(source.slot);
        }
        if (plan_.size() > max_controls) plan_.places.clear();
        if (plan_.size() > max_controls) plan_.knots = {0};
        if (plan_.size() > max_controls) {
            for (ControlPlan::Source& source : plan_.sources) source.places.clear();
        }
        if (plan_.size() > max_controls) return std::nullopt;
        return ControlChoice{std::move(plan_), is_complete};
    }

private:
    [[nodiscard]] const net::Transition& transition_in(TransitionSlot slot) const {
        return *tables_.transition_info[slot].transition;
    }

    /// Returns whether nearly all draws give controls.
    bool choose_sources() {
        using Kind = ControlPlan::Source::Kind;
        double draws = 0;
        double controlled = 0;
        for (TransitionSlot slot = 0; slot < tables_.transitions; ++slot) {
            double firings = 0;
            for (const ReplicationData& record : pilot_)
                firings += record.accumulators.transitions[tables_.id_of(slot)].firings;
            const auto offer = [&](std::optional<DrawMoments> moments, Kind kind, std::uint32_t stream) {
                draws += firings;
                if (!moments || firings < min_draws_in_pilot) return;
                controlled += firings;
                plan_.sources.push_back({slot, *moments, kind, stream});
            };
            const net::Transition& transition = transition_in(slot);
            if (!transition.is_timed() && has_later_rival(slot)) offer(DrawMoments{}, Kind::turn, 0);
            if (transition.is_timed() && transition.delay.law != Distribution::fixed)
                offer(moments_of_delay(slot), Kind::turn, 0);
            if (!transition.drawn_weights.empty()) offer(moments_of(transition.drawn_weights.front()), Kind::batch, 0);
            for (std::size_t i = 0; tables_.customers && i < transition.assignments.size(); ++i) {
                const simulation::AssignmentInfo& assignment = tables_.customers->transitions[slot].assignments[i];
                if (assignment.draws)
                    offer(moments_of(transition.assignments[i].value), Kind::assignment, assignment.stream);
            }
        }
        return controlled >= 0.99 * draws;
    }

    /// The last of some rivals needs no control, since it is chosen when the others are not.
    [[nodiscard]] bool has_later_rival(TransitionSlot slot) const {
        const simulation::TransitionInfo& info = tables_.transition_info[slot];
        if (info.is_leader || info.leader != slot) return false;
        for (TransitionSlot other = slot + 1; other < tables_.levels[info.level].end; ++other) {
            const auto is_shared = [&](const net::ArcEffect& effect) {
                return effect.may_remove() && transition_in(other).may_remove_from(effect.place);
            };
            if (std::ranges::any_of(info.transition->effects, is_shared)) return true;
        }
        return false;
    }

    [[nodiscard]] std::optional<DrawMoments> moments_of_delay(TransitionSlot slot) const {
        const simulation::TransitionInfo& info = tables_.transition_info[slot];
        if (info.varying_rate) {
            const bool is_aggregated = tables_.hot_data[slot].timing == simulation::Timing::aggregated;
            return is_aggregated ? std::optional(DrawMoments{1, 1}) : std::nullopt;
        }
        if (!info.constant_delay)
            return simulation::has_quick_moments(info.transition->delay.law) ? std::optional(DrawMoments{})
                                                                             : std::nullopt;
        const std::optional<DrawMoments> moments = simulation::moments_for_controls(info.sampler.delay());
        if (!moments) return std::nullopt;
        const double per_unit = tables_.timebase.per_unit();
        return DrawMoments{moments->mean * per_unit, moments->variance * per_unit * per_unit};
    }

    [[nodiscard]] static std::optional<DrawMoments> moments_of(const net::RandomFormula& formula) {
        const net::Delay law{
            .law = Distribution::composed, .values = formula.inputs, .composition = formula.composition};
        return formula.draws() && law.is_constant() ? simulation::moments_for_controls(law.constants()) : std::nullopt;
    }

    /// The level is the flow or the place that varies most. The other places that vary become weights.
    bool choose_level() {
        Occupancy level;
        double greatest = 0;
        for (PlaceId p = 0; p < net_.shown_places(); ++p) {
            if (net_.places[p].counter) continue;
            Occupancy own;
            for (const ReplicationData& record : pilot_) {
                const auto& time_with = record.accumulators.markings.time_with;
                if (p < time_with.size()) add(own.time_with, time_with[p]);
            }
            variances_[p] = own.variance();
            if (variances_[p] <= greatest) continue;
            greatest = variances_[p];
            level = std::move(own);
            plan_.place = p;
        }
        for (net::FlowId f = 0; f < net_.flows.size(); ++f) {
            Occupancy own;
            for (const ReplicationData& record : pilot_) add(own.time_with, record.accumulators.flows[f].time_with);
            // The places were only sampled, and a flow's figures are the main ones, so it wins a close race.
            if (own.variance() <= (plan_.flow == net::none ? 0.7 : 1) * greatest) continue;
            greatest = own.variance();
            level = std::move(own);
            plan_.flow = f;
        }
        if (greatest == 0) return false;
        if (plan_.flow != net::none && net_.flows[plan_.flow].places.size() == 1)
            plan_.place = net_.flows[std::exchange(plan_.flow, net::none)].places.front();
        for (PlaceId p = 0; p < variances_.size(); ++p) {
            if (variances_[p] > min_share_of_variance * greatest && (plan_.flow != net::none || p != plan_.place))
                plan_.places.push_back(p);
        }
        lay_out_cells(level);
        return true;
    }

    /// The cells reach well beyond what the pilot saw, because the runs will be longer.
    void lay_out_cells(const Occupancy& level) {
        const Tokens most = level.reached_for(0);
        const Tokens least = level.reached_for(1 - 1e-9);
        plan_.lowest = std::max<Tokens>(0, least - (most - least) / 2);
        const Tokens width = most + 2 * (most - least) - plan_.lowest;
        while (width >> plan_.shift >= max_cells) ++plan_.shift;
        plan_.cells = (width >> plan_.shift) + 1;
        for (const double share : shares_above_knots) {
            const Tokens knot = level.reached_for(share);
            if (knot > least && knot < most) plan_.knots.push_back((knot - plan_.lowest) >> plan_.shift);
        }
        plan_.knots.push_back(0);
        plan_.knots.erase(std::ranges::unique(plan_.knots).begin(), plan_.knots.end());
    }

    /// The nearest places that vary: those of the transition, and then those beyond immediate transitions.
    [[nodiscard]] std::vector<PlaceId> own_places(TransitionSlot slot) const {
        std::vector<PlaceId> near;
        const auto add_places_of = [&](const net::Transition& transition) {
            for (const net::ArcEffect& effect : transition.effects) {
                if (std::ranges::count(near, effect.place) == 0) near.push_back(effect.place);
            }
        };
        add_places_of(transition_in(slot));
        for (std::size_t i = 0; i < near.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
            if (std::ranges::binary_search(plan_.places, near[i])) continue;
            for (const net::Transition& other : net_.transitions) {
                if (!other.is_timed() && other.effect_on(near[i]) != nullptr) add_places_of(other);
            }
        }
        std::erase_if(near, [&](PlaceId place) { return !std::ranges::binary_search(plan_.places, place); });
        near.resize(std::min(near.size(), max_own_places));
        return near;
    }

    const EngineTables& tables_;
    const net::CompiledNet& net_;
    std::span<const ReplicationData> pilot_;
    std::vector<double> variances_;  ///< by place
    ControlPlan plan_;
};

}  // namespace

std::optional<ControlChoice> choose_controls(const EngineTables& tables, std::span<const ReplicationData> pilot,
                                             bool is_stationary) {
    return ControlChooser(tables, pilot).choose(is_stationary);
}

}  // namespace pnsim::statistics
