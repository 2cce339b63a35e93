// The figures of one class are the ordinary figures of the rewards that are folded for that class alone. So are those
// of a measure with a condition on the class.
#include "markov/by_class.hpp"

#include <algorithm>

#include "markov/exact_figures.hpp"
#include "markov/folding.hpp"
#include "metrics/classes.hpp"
#include "net/expression/code.hpp"
#include "net/semantics/attributes.hpp"

namespace pnsim::markov {
namespace {

using StatisticKind = net::Statistic::Kind;

/// Answers from one report for each class.
class ReportsByClass final : public metrics::ClassMeasurements {
public:
    ReportsByClass(const CompiledNet& net, std::vector<Results> reports) : net_(net), reports_(std::move(reports)) {}

    [[nodiscard]] Estimate class_tokens(PlaceId place, metrics::ClassId of) const override {
        return reports_[of].places[place].tokens;
    }
    [[nodiscard]] Durations class_waits(PlaceId place, metrics::ClassId of) const override {
        return {reports_[of].places[place].wait.value_or(Durations{}).mean};
    }
    [[nodiscard]] Estimate class_arrival_rate(net::FlowId flow, metrics::ClassId of) const override {
        return reports_[of].flows[flow].arrival_rate;
    }
    [[nodiscard]] Estimate class_loss(net::FlowId flow, metrics::ClassId of) const override {
        return net_.flows[flow].may_lose && net::class_may_change_in(net_, flow) ? Estimate{}
                                                                                 : reports_[of].flows[flow].loss;
    }
    [[nodiscard]] Estimate class_population(net::FlowId flow, metrics::ClassId of) const override {
        return reports_[of].flows[flow].population;
    }
    /// A stay counts under the last class of its customer, which Little's law does not give if the class can change.
    [[nodiscard]] Durations class_sojourns(net::FlowId flow, metrics::ClassId of) const override {
        return {net::class_may_change_in(net_, flow) ? Estimate{} : reports_[of].flows[flow].sojourn.mean};
    }
    [[nodiscard]] Estimate class_waiting_time(net::FlowId flow, const net::Waiting& /*waiting*/,
                                              metrics::ClassId of) const override {
        return reports_[of].flows[flow].waiting_time.value_or(Estimate{});
    }

private:
    const CompiledNet& net_;
    std::vector<Results> reports_;
};

/// Makes one report from the rewards of the unfolded net.
class FoldedReport {
public:
    FoldedReport(const CompiledNet& net, const Folding& folding, const std::vector<bool>& dropped,
                 const Rewards& unfolded, Results& results)
        : net_(net), folding_(folding), dropped_(dropped), unfolded_(unfolded), results_(results), plain_(net) {
        for (net::Statistic& statistic : plain_.statistics) {
            statistic.where.reset();
            if (statistic.state.uses(net::Op::number)) statistic.state = net::Formula(1);
        }
    }

    void write() {
        plain_.measures.clear();
        std::vector<Results> reports;
        for (std::size_t c = 0; c < net_.classes.size(); ++c) {
            ClassSet only(net_.classes.size());
            only[c] = true;
            reports.push_back(report_of(only));
        }
        Rewards all = folding_.of_all(unfolded_);
        // A statistic about customers is handed on as the time average of its own value.
        std::vector<net::Statistic> statistics = plain_.statistics;
        for (std::uint32_t i = 0; i < statistics.size(); ++i) {
            lacks_a_statistic_ |=
                statistics[i].kind == StatisticKind::percentile || statistics[i].kind == StatisticKind::within;
            if (!net_.statistics[i].asks_about_customers()) continue;
            const ValueWithError value = about_customers(i);
            all.statistics[i].area = value * all.time.value;
            statistics[i] = {.state = net::Formula(1)};
        }
        plain_.statistics = std::move(statistics);
        plain_.measures = net_.measures;
        report_rewards(plain_, dropped_, all, {}, results_);
        metrics::derive_classes(net_, ReportsByClass(net_, std::move(reports)), results_);
        if (lacks_a_statistic_ && !results_.partial && results_.outcome != Outcome::unstable) {
            results_.notes.emplace_back(
                "The chain counts the customers of each class, but does not follow single ones, so some measures have "
                "no "
                "value. pnsim run gives them.");
        }
    }

private:
    [[nodiscard]] Results report_of(const ClassSet& classes) const {
        Results report;
        report.finite = results_.finite;
        report.outcome = results_.outcome;
        report_rewards(plain_, dropped_, folding_.of_classes(unfolded_, classes), {}, report);
        return report;
    }

    /// The formula's value for each class, or nothing if it reads more than the class.
    [[nodiscard]] std::optional<std::vector<double>> by_class(const net::Formula& formula) const {
        std::vector<double> values;
        for (net::ClassId c = 0; c < std::max<std::size_t>(1, net_.classes.size()); ++c) {
            const net::Formula own = net::for_class(formula, c);
            if (!own.is_constant()) return std::nullopt;
            values.push_back(own.constant());
        }
        return values;
    }

    /// Whether a firing takes exactly one customer, so that counting firings counts customers.
    [[nodiscard]] bool takes_one(TransitionId t) const {
        const net::Transition& start = net_.transitions[net_.stations[t].start];
        return std::ranges::all_of(start.effects, [&](const net::ArcEffect& effect) {
            return effect.pre.is(effect.place == start.first_input ? 1 : 0) || net_.flow_of(effect.place) == none;
        });
    }

    ValueWithError about_customers(std::uint32_t index) {
        const net::Statistic& statistic = net_.statistics[index];
        const auto conditions = by_class(statistic.where.value_or(net::Formula(1)));
        const auto values = by_class(statistic.state);
        const bool is_at_firing = statistic.place == none && statistic.flow == none;
        const bool is_known = is_at_firing
                                  ? takes_one(statistic.transition)
                                  : statistic.kind == StatisticKind::wait &&
                                        (statistic.flow == none || !net::class_may_change_in(net_, statistic.flow));
        if (!conditions || !values || !is_known) {
            lacks_a_statistic_ = true;
            return not_known;
        }
        ClassSet classes;
        for (const double condition : *conditions) classes.push_back(std::abs(condition) > 0);
        if (statistic.kind == StatisticKind::average) return average(statistic.transition, classes, *values);
        plain_.measures = {net::Measure{"", net::code::as_formula({{.op = net::Op::statistic, .index = index}})}};
        const Estimate found = report_of(classes).measures.front().value;
        return {found.value, found.half_width.value_or(0)};
    }

    [[nodiscard]] ValueWithError average(TransitionId t, const ClassSet& classes,
                                         const std::vector<double>& values) const {
        ValueWithError sum;
        ValueWithError customers;
        for (std::size_t c = 0; c < classes.size(); ++c) {
            ClassSet only(classes.size());
            only[c] = classes[c];
            const ValueWithError firings = folding_.of_classes(unfolded_, only).transitions[t].firings;
            if (firings.value == 0) continue;
            sum += firings * values[c];
            customers += firings;
        }
        return sum / customers;
    }

    const CompiledNet& net_;
    const Folding& folding_;
    const std::vector<bool>& dropped_;
    const Rewards& unfolded_;
    Results& results_;
    CompiledNet plain_;  ///< the net with statistics that report_rewards can give
    bool lacks_a_statistic_ = false;
};

}  // namespace

Results solve_by_class(const CompiledNet& net, const SolveOptions& options) {
    const Folding folding(net);
    const auto report = [&](const std::vector<bool>& dropped, const Rewards& rewards, Results& results) {
        FoldedReport(net, folding, dropped, rewards, results).write();
    };
    Results results = solve_compiled(folding.unfolded(), options, {}, report);
    // The places of the classes have the name of their total.
    results.unstable.erase(std::ranges::unique(results.unstable).begin(), results.unstable.end());
    return results;
}

}  // namespace pnsim::markov
