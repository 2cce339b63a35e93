// Answers a queue that has no formula by writing it as a net, and solving that.
#include <fmt/format.h>

#include <algorithm>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/formats/load.hpp"
#include "queueing/kendall.hpp"
#include "support/words.hpp"

namespace pnsim::queueing {
namespace {

std::optional<double> value_of(const Estimate& figure) {
    return figure.has_value() ? std::optional(figure.value) : std::nullopt;
}

std::optional<double> measure_if_any(const Results& results, const std::string& name) {
    const auto found = std::ranges::find(results.measures, name, &MeasureResults::name);
    return found == results.measures.end() ? std::nullopt : value_of(found->value);
}

/// The share of those let in who find every server busy. Arrivals see each marking in proportion to their rate there.
std::string measure_of_waiting(const Kendall& kendall) {
    const std::string admitted = fmt::format("{} * {}", kendall.population < Kendall::endless ? "#outside" : "1",
                                             kendall.room < Kendall::endless ? "(#queue + #busy < K)" : "1");
    return kendall.servers < Kendall::endless
               ? fmt::format("measure p_wait = mean({0} * (#idle == 0)) / mean({0})\n", admitted)
               : "";
}

}  // namespace

void solve_through_net(const Queue& queue, const Kendall& kendall, QueueFigures& figures) {
    const auto refuse = [&](const std::string& why) {
        const bool has_limit = queue.max_wait || queue.max_sojourn;
        return Error({},
                     "there is no exact formula for " + quote(queue.notation) +
                         (has_limit ? " with a fixed limit" : "") + ", and " + why,
                     "Write it as a net with `queue_as_text(queue)`, and simulate that with pnsim run");
    };
    Results results;
    try {
        results = solve(read_net(queue_as_text(queue) + measure_of_waiting(kendall), "queue.pn"));
    } catch (const Error& error) {
        if (error.code() != DiagnosticCode::needs_simulation) throw;
        throw refuse("its net has no Markov chain");
    }
    if (results.partial) throw refuse("its chain is too large");
    figures.stable = results.outcome != Outcome::unstable;
    if (!figures.stable) return;
    const FlowResults& flow = results.flow("customers");
    const double admitted = results.place("queue").inflow.value;
    const double in_service = results.place("busy").tokens.value;
    QueueMeans& means = figures.all;
    apply_little(means, admitted, results.place("queue").tokens.value, in_service);
    if (kendall.servers < Kendall::endless) means.utilization = in_service / static_cast<double>(kendall.servers);
    means.throughput = results.transition("serve").throughput.value;
    means.p_wait = measure_if_any(results, "p_wait").value_or(0);
    means.p_loss = measure_if_any(results, "p_loss").value_or(0);
    means.within = measure_if_any(results, "in_time");
    figures.distribution = flow.distribution;
    if (kendall.service == 'G' && kendall.classes.front().sd > 0) {
        figures.notes.emplace_back(
            "These figures depend on more than the mean and the standard deviation of the service time. They are for a "
            "gamma distribution.");
    }
}

void add_within_by_class(const Queue& queue, const Kendall& kendall, QueueFigures& figures) {
    const Results results = solve(read_net(queue_as_text(queue), "queue.pn"));
    double in_time = 0;
    double all = 0;
    for (std::size_t i = 0; i < kendall.classes.size(); ++i) {
        const Estimate& share = results.measure(fmt::format("in_time{}", i + 1));
        figures.classes[i].within = value_of(share);
        in_time += kendall.classes[i].rate * share.value;
        all += kendall.classes[i].rate;
    }
    figures.all.within = value_of({in_time / all});
}

}  // namespace pnsim::queueing
