// Chooses the closed form that fits a queue, or else solves its net.
#include "pnsim/analysis/queue.hpp"

#include <algorithm>

#include "queueing/kendall.hpp"
#include "support/words.hpp"

namespace pnsim {

QueueFigures solve_queue(const Queue& queue) {
    using queueing::Kendall;
    const Kendall kendall(queue);
    QueueFigures figures{.notation = printable(queue.notation)};
    for (const Kendall::Class& one : kendall.classes) figures.load += one.rate * one.mean;
    const std::int64_t max_inside = std::min(kendall.room, kendall.population);
    const bool has_limit = queue.max_wait || queue.max_sojourn;
    const bool is_simple = kendall.servers == 1 && max_inside == Kendall::endless && !queue.patience_mean;
    if (has_limit && is_simple && kendall.service == 'M') {
        solve_fixed_limit(queue, kendall, figures);
    } else if (!has_limit && kendall.classes.size() == 1 && (kendall.service == 'M' || max_inside <= kendall.servers)) {
        solve_birth_and_death(queue, kendall, figures);
    } else if (!has_limit && is_simple) {
        solve_single_server(queue, kendall, figures);
    } else {
        solve_through_net(queue, kendall, figures);
    }
    // The chain of more classes than this would take long, and then be too large.
    constexpr std::size_t max_classes_in_a_chain = 3;
    const bool has_chain =
        kendall.service == 'M' && !queue.preemptive && kendall.classes.size() <= max_classes_in_a_chain;
    if (queue.within && figures.stable && !figures.classes.empty() && has_chain)
        add_within_by_class(queue, kendall, figures);
    if (queue.within && !figures.all.within && figures.stable) {
        figures.notes.emplace_back("There is no formula for `Queue::within` in this queue",
                                   "Write it as a net with `queue_as_text()`, and run that");
    }
    return figures;
}

}  // namespace pnsim
