#include "pnsim/analysis/queue.hpp"

#include <algorithm>

#include "model/words.hpp"
#include "pnsim/model/error.hpp"
#include "queueing/formulas.hpp"

namespace pnsim {

QueueFigures solve_queue(const Queue& queue) {
    using queueing::Kendall;
    const Kendall shape(queue);
    QueueFigures figures{.notation = printable(queue.notation)};
    for (const Kendall::Class& one : shape.classes) figures.load += one.rate * one.mean;
    const std::int64_t max_inside = std::min(shape.room, shape.population);
    const bool has_limit = queue.max_wait || queue.max_sojourn;
    const bool is_simple = shape.servers == 1 && max_inside == Kendall::endless && !queue.patience_mean;
    if (has_limit && is_simple && shape.service == 'M') {
        solve_fixed_limit(queue, shape, figures);
    } else if (!has_limit && shape.classes.size() == 1 && (shape.service == 'M' || max_inside <= shape.servers)) {
        solve_birth_and_death(queue, shape, figures);
    } else if (!has_limit && is_simple) {
        solve_single_server(queue, shape, figures);
    } else {
        throw Error({},
                    "there is no exact formula for " + quote(queue.notation) + (has_limit ? " with a fixed limit" : ""),
                    "Write it as a net with -o queue.pn, and simulate that with pnsim run");
    }
    if (queue.within && !figures.all.within && figures.stable) {
        figures.notes.emplace_back(
            "There is no formula for --within in this queue. Write it as a net with -o, and run that.");
    }
    return figures;
}

}  // namespace pnsim
