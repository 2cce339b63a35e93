// Starts a tagged customer from the markings that arrivals see, and checks its mean stay by Little's law.
#include "markov/durations/tagged_customer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "markov/ctmc.hpp"
#include "markov/durations/passages.hpp"
#include "markov/durations/phase_type.hpp"
#include "markov/durations/tagged_chain.hpp"
#include "support/words.hpp"

namespace pnsim::markov {
namespace {

constexpr double work_if_named = 2e10;
constexpr double work_otherwise = 6e8;
/// Arrivals in a marking are not followed if they are a smaller share of those at their entrance.
constexpr double negligible_arrivals = 1e-18;
/// The share of customers that may get beyond the markings that are explored.
constexpr double negligible_escapes = 1e-13;

double relative_error(const ValueWithError& amount) { return amount.value > 0 ? amount.error / amount.value : 0; }

/// Finds the law of one place or flow.
class Follower {
public:
    Follower(const CompiledNet& net, const MarkovNet& markov, const Rewards& rewards, Subject subject,
             WorkBudget& budget)
        : net_(net), markov_(markov), rewards_(rewards), subject_(subject), budget_(budget) {
        for (PlaceId p = 0; p < net.places.size(); ++p) {
            if (!holds(net, subject, p)) continue;
            inside_ += rewards.places[p].area;
            may_keep_tokens_ = may_keep_tokens_ || (net.places[p].order != Order::fifo && rewards.min_tokens[p] > 0);
        }
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            const net::ArcEffect* effect = net.transitions[t].effect_on(subject.place);
            const Way way = subject.flow != none ? way_of(net.flows[subject.flow].entrances, t) : 0;
            const bool enters = subject.flow != none ? way != none : effect != nullptr && effect->may_add();
            if (enters && firings(t) > 0) entrances_.emplace_back(t, way);
        }
    }

    /// The result is null if it is not found, and `obstacle` then says why.
    std::shared_ptr<const DurationLaw> follow(const StationaryStates& states) {
        obstacle = "would take too large a chain";
        const double per_state = 60 + 4 * static_cast<double>(net_.places.size());
        const auto nodes = static_cast<double>(net_.places.size() + net_.transitions.size());
        const double stages = subject_.flow == none ? 1 : static_cast<double>(net_.flows[subject_.flow].places.size());
        // The chain has at least about as many states as the arrivals see, so a hopeless attempt need not be begun.
        constexpr double least_work_per_state = 1000;
        if (least_work_per_state * states.count > budget_.left()) return nullptr;
        if (!budget_.spend(per_state * states.count + 300 * nodes * stages)) return nullptr;
        try {
            if (subject_.flow != none && net_.flows[net_.flows[subject_.flow].outermost].regrouped_by != none)
                throw TaggedChain::Unclear{};
            auto stages_found = stages_of(net_, markov_, subject_);
            if (!stages_found) throw TaggedChain::Unclear{};
            TaggedChain chain(net_, markov_, subject_, std::move(*stages_found));
            return start(chain, states) ? solve(chain) : nullptr;
        } catch (const TaggedChain::Unclear&) {
            obstacle = "would take more than its position in a queue";
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): see below.
            // The chain went beyond the markings that were solved, to one in which a formula has no meaning.
        }
        return nullptr;
    }

    std::string obstacle;

private:
    [[nodiscard]] double firings(TransitionId t) const { return rewards_.transitions[t].firings.value; }

    /// The rate at which a transition fires in a marking, for each unit of that marking's weight.
    [[nodiscard]] double rate_in(const Marking& marking, TransitionId id) const {
        const net::MarkingRule rule(markov_.net, marking);
        if (!rule.is_enabled(id)) return 0;
        const std::vector<TransitionId> firable = rule.firable();
        if (std::ranges::count(firable, id) == 0) return 0;
        const double own = rate_or_weight_of(markov_.net, id, marking);
        if (markov_.net.transitions[id].is_timed()) return own;
        double all = 0;
        for (const TransitionId t : firable) all += rate_or_weight_of(markov_.net, t, marking);
        return own / all;
    }

    /// An arrival sees each marking in proportion to the rate of arrivals in it, which need not be the time average.
    bool start(TaggedChain& chain, const StationaryStates& states) {
        const double cost = 300 + 30 * static_cast<double>(net_.places.size() + net_.transitions.size());
        bool is_affordable = true;
        states.for_each([&](const Marking& marking, double weight) {
            for (const auto& [t, entrance] : entrances_) {
                if (weight < 1e-10 * negligible_arrivals * std::min(1.0, firings(t)) || !is_affordable) continue;
                const double rate = weight * rate_in(marking, t);
                if (rate == 0) continue;
                is_affordable = budget_.spend(cost);
                arrivals_ += rate;
                if (rate > negligible_arrivals * firings(t))
                    chain.add_arrivals(entrance, t, marking, rate);
                else
                    unfollowed_[entrance] += rate;
            }
        });
        for (const auto& [entrance, rate] : unfollowed_) chain.add_unknown(entrance, rate);
        return is_affordable && arrivals_ > 0;
    }

    std::shared_ptr<const DurationLaw> solve(TaggedChain& tagged) {
        const std::vector<TransitionId> ways = ways_out_of(net_, subject_);
        for (Tokens slack = 48;; slack *= 3) {
            const std::optional<AbsorbingChain> chain = tagged.explore(slack, budget_);
            if (!chain) return nullptr;
            double customers = 0;
            for (const AbsorbingChain::Start& start : chain->starts) {
                for (const auto& [state, weight] : start) customers += weight;
            }
            const bool obeys_little = !may_keep_tokens_ && !rewards_.has_several_classes;
            std::unique_ptr<Absorption> absorption =
                absorption_of(*chain, obeys_little ? inside_.value / customers : 0, budget_);
            if (!absorption) return nullptr;
            double escapes = 0;
            for (const auto& [entrance, rate] : unfollowed_) escapes -= rate;
            double stays = 0;
            for (const std::vector<Absorption::Moments>& by_exit : absorption->moments) {
                escapes += by_exit[PhaseTypeLaw::unknown_exit(ways.size())].weight;
                for (const Absorption::Moments& one : by_exit) stays += one.first;
            }
            if (escapes > negligible_escapes * customers) continue;
            // Little's law gives the mean from the stationary distribution alone, so it is an independent check.
            const double difference =
                obeys_little ? relative_error({inside_.value, std::abs(stays - inside_.value)}) : 0;
            std::vector<double> errors;
            for (const TransitionId t : ways) {
                errors.push_back(difference +
                                 std::max(relative_error(inside_), relative_error(rewards_.transitions[t].firings)));
            }
            if (difference < 1e-6 + 10 * relative_error(inside_))
                return std::make_shared<PhaseTypeLaw>(std::move(absorption), std::move(errors));
            obstacle = "misses tokens that stay for good";
            return nullptr;
        }
    }

    const CompiledNet& net_;
    const MarkovNet& markov_;
    const Rewards& rewards_;
    Subject subject_;
    WorkBudget& budget_;
    ValueWithError inside_;
    bool may_keep_tokens_ = false;
    std::vector<std::pair<TransitionId, Way>> entrances_;
    double arrivals_ = 0;
    std::map<Way, double> unfollowed_;
};

}  // namespace

DurationLaws tagged_durations(const CompiledNet& net, const MarkovNet& markov, const Rewards& rewards,
                              const StationaryStates& states, const std::stop_token& stop) {
    DurationLaws laws;
    WorkBudget named(work_if_named, stop);
    double others = work_otherwise;
    for (const Subject subject : followed_subjects(net)) {
        // A subject that is out of reach must leave some of the work to those after it.
        WorkBudget own(others / 2, stop);
        const bool is_named = is_named_by_a_measure(net, subject);
        if (!is_named && others < 1e5) break;
        Follower follower(net, markov, rewards, subject, is_named ? named : own);
        if (auto law = follower.follow(states)) {
            laws.by_subject.emplace(subject, std::move(law));
        } else if (laws.why_missing.empty()) {
            const std::string& name =
                subject.flow == none ? net.places[subject.place].name : net.flows[subject.flow].name;
            laws.why_missing = "Following a token through " + quote(name) + " " + follower.obstacle;
        }
        others = others / 2 + own.left();
    }
    return laws;
}

}  // namespace pnsim::markov
