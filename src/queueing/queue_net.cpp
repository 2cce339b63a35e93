// Writes a queue as a net, with its numbers as parameters.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "queueing/kendall.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using queueing::Kendall;

/// Returns the line that declares the parameters of one class of customers. Their names end in `suffix`.
std::string parameters_of(const Kendall& kendall, const Kendall::Class& one, const std::string& suffix) {
    const std::string text =
        fmt::format("param arrival_rate{0} = {1}, service_mean{0} = {2}", suffix, one.rate, one.mean);
    return text + (kendall.service == 'G' && one.sd > 0 ? fmt::format(", service_sd{} = {}\n", suffix, one.sd) : "\n");
}

/// Returns the delay of the service. A general service time becomes a gamma distribution with the same two moments.
std::string service_of(const Kendall& kendall, const Kendall::Class& one, const std::string& suffix) {
    if (kendall.service == 'M') return fmt::format("exponential(mean=service_mean{})", suffix);
    if (one.sd == 0) return "service_mean" + suffix;
    return fmt::format("gamma(shape=(service_mean{0} / service_sd{0})^2, scale=service_sd{0}^2 / service_mean{0})",
                       suffix);
}

/// Writes a single server with priority classes, of which the first has the highest priority.
std::string with_classes(const Queue& queue, const Kendall& kendall) {
    std::string text = queue.preemptive ? "" : "place idle = 1\n";
    std::string higher;  // These inhibitor arcs come from the queues of the higher classes.
    for (std::size_t i = 0; i < kendall.classes.size(); ++i) {
        const std::string suffix = std::to_string(i + 1);
        const std::string service = service_of(kendall, kendall.classes[i], suffix);
        text += parameters_of(kendall, kendall.classes[i], suffix);
        text += fmt::format("arrive{0}: -> queue{0} delay exponential(rate=arrival_rate{0})\n", suffix);
        if (queue.preemptive) {
            text += fmt::format("serve{0}: queue{0}{1} -> delay {2}, memory resume\nflow class{0} = queue{0}\n", suffix,
                                higher, service);
            higher += ", !queue" + suffix;
        } else {
            text +=
                fmt::format("start{0}: queue{0}, idle -> busy{0} priority {1}\n", suffix, kendall.classes.size() - i);
            text += fmt::format("serve{0}: busy{0} -> idle delay {1}\nflow class{0} = queue{0}, busy{0}\n", suffix,
                                service);
        }
        if (queue.within && !queue.preemptive)
            text += fmt::format("measure in_time{0} = within(queue{0}, {1})\n", suffix, *queue.within);
    }
    return text;
}

/// Writes a queue with one class of customers, which may have a limited room, a finite population and impatience.
std::string with_one_class(const Queue& queue, const Kendall& kendall) {
    const bool has_pool = kendall.servers < Kendall::endless;
    const bool has_room = kendall.room < Kendall::endless;
    const bool is_closed = kendall.population < Kendall::endless;
    const std::string outside = is_closed ? "outside" : "";
    const std::string freed = has_pool ? (is_closed ? "idle, outside" : "idle") : outside;
    std::string text = parameters_of(kendall, kendall.classes[0], "");
    if (has_pool) text += fmt::format("param c = {}\nplace idle = c\n", kendall.servers);
    if (is_closed) text += fmt::format("param N = {}\nplace outside = N\n", kendall.population);
    text += fmt::format("arrive: {} -> {} delay exponential(rate=arrival_rate){}\n", outside,
                        has_room ? "door" : "queue", is_closed ? ", servers inf" : "");
    std::vector<std::string> losses;
    if (has_room) {
        text += fmt::format(
            "param K = {}\nadmit: door -> queue guard #queue + #busy < K, priority 2\nturn_away: door -> {}\n",
            kendall.room, outside);
        losses.emplace_back("rate(turn_away)");
    }
    text += fmt::format("start: queue{} -> busy\n", has_pool ? ", idle" : "");
    text +=
        fmt::format("serve: busy -> {} delay {}, servers inf\n", freed, service_of(kendall, kendall.classes[0], ""));
    if (const auto patience =
            queue.patience_mean ? queue.patience_mean : (queue.max_wait ? queue.max_wait : queue.max_sojourn)) {
        text += fmt::format("param patience = {}\ngive_up: queue -> {} delay {}, servers inf\n", *patience, outside,
                            queue.patience_mean ? "exponential(mean=patience)" : "patience");
        losses.emplace_back("rate(give_up)");
    }
    if (queue.max_sojourn) {
        text += fmt::format("break_off: busy -> {} delay max(0, patience - age), servers inf\n", freed);
        losses.emplace_back("rate(break_off)");
    }
    text += "flow customers = queue, busy\n";
    if (!losses.empty()) text += fmt::format("measure p_loss = ({}) / rate(arrive)\n", fmt::join(losses, " + "));
    if (queue.within) text += fmt::format("measure in_time = within(queue, {}, by=start)\n", *queue.within);
    return text;
}

}  // namespace

std::string queue_as_text(const Queue& queue) {
    const Kendall kendall(queue);
    return "net \"" + printable(queue.notation) + "\"\n" +
           (kendall.classes.size() > 1 ? with_classes(queue, kendall) : with_one_class(queue, kendall));
}

}  // namespace pnsim
