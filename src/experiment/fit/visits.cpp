#include "experiment/fit/visits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "experiment/fit/ranking.hpp"
#include "pnsim/support/error.hpp"
#include "statistics/student.hpp"

namespace pnsim::fitting {
namespace {

/// The time for which some number of customers were in service, and the part of it in which others waited.
struct Occupancy {
    double time = 0;
    double time_with_a_queue = 0;
};

std::vector<Occupancy> occupancy_of(std::span<const Visit> visits) {
    std::vector<double> starts;
    std::vector<double> ends;
    for (const Visit& visit : visits) {
        starts.push_back(visit.start);
        ends.push_back(visit.end);
    }
    std::ranges::sort(starts);
    std::ranges::sort(ends);
    std::vector<Occupancy> levels(1);
    std::size_t arrived = 0;
    std::size_t started = 0;
    std::size_t ended = 0;
    for (double now = visits.front().arrival; ended < ends.size();) {
        double next = ends[ended];
        if (started < starts.size()) next = std::min(next, starts[started]);
        if (arrived < visits.size()) next = std::min(next, visits[arrived].arrival);
        const std::size_t busy = started - ended;
        if (busy >= levels.size()) levels.resize(busy + 1);
        levels[busy].time += next - now;
        if (arrived > started) levels[busy].time_with_a_queue += next - now;
        now = next;
        while (arrived < visits.size() && visits[arrived].arrival <= now) ++arrived;
        while (started < starts.size() && starts[started] <= now) ++started;
        while (ended < ends.size() && ends[ended] <= now) ++ended;
    }
    return levels;
}

/// The mean, and then the percentiles. It reorders the durations.
std::array<double, Durations::percents.size() + 1> mean_and_percentiles(std::span<double> durations) {
    const auto count = static_cast<double>(durations.size());
    std::array<double, Durations::percents.size() + 1> figures{
        std::accumulate(durations.begin(), durations.end(), 0.0) / count};
    auto from = durations.begin();
    for (std::size_t p = 0; p < Durations::percents.size(); ++p) {
        const auto at =
            durations.begin() + static_cast<std::ptrdiff_t>(std::ceil(count * Durations::percents[p] / 100)) - 1;
        std::nth_element(from, at, durations.end());
        figures[p + 1] = *at;
        from = at;
    }
    return figures;
}

}  // namespace

std::vector<Visit> visits_in(const QueueLog& log) {
    if (log.starts.size() != log.arrivals.size() || log.ends.size() != log.arrivals.size())
        throw Error(log.source, "the arrivals, starts and ends differ in number", "Give all three for each customer");
    std::vector<Visit> visits;
    visits.reserve(log.arrivals.size());
    for (std::size_t i = 0; i < log.arrivals.size(); ++i) {
        const bool is_served = !std::isnan(log.starts[i]);
        const Visit visit{log.arrivals[i], is_served ? log.starts[i] : log.ends[i], log.ends[i], is_served};
        if (!(-1e100 < visit.arrival && visit.arrival <= visit.start && visit.start <= visit.end &&
              visit.end < 1e100)) {
            throw Error(log.source,
                        fmt::format("customer number {} does not arrive, start and end in that order", i + 1),
                        "Mend the times, or remove the customer");
        }
        visits.push_back(visit);
    }
    const auto served = static_cast<std::size_t>(std::ranges::count_if(visits, &Visit::is_served));
    if (served < fewest_observations) {
        throw Error(log.source, fmt::format("too few customers to fit: {} were served", served),
                    fmt::format("Give at least {}, and better some hundreds", fewest_observations));
    }
    if (!std::is_sorted(visits.begin(), visits.end())) std::sort(visits.begin(), visits.end());
    if (visits.front().arrival == visits.back().arrival)
        throw Error(log.source, "all customers arrive at the same moment", "Name the column of their arrivals");
    return visits;
}

double step_of(std::span<const Visit> visits, double Visit::*moment, double second) {
    std::vector<double> steps;
    for (const double seconds : {86400, 3600, 1800, 900, 600, 300, 60, 1}) steps.push_back(seconds * second);
    for (int digits = 0; digits <= 6; ++digits) steps.push_back(std::pow(10.0, -digits));
    std::ranges::sort(steps, std::greater());
    const double span = visits.back().end - visits.front().arrival;
    for (const double step : steps) {
        // A clock that counts from 1970 leaves about a millionth of noise in a double.
        const double noise = std::min(1e-6, step / 1000);
        const auto is_multiple = [&](const Visit& visit) {
            return std::abs(visit.*moment - std::nearbyint(visit.*moment / step) * step) <= noise;
        };
        if (step > 0 && step <= span && std::ranges::all_of(visits, is_multiple)) return step;
    }
    return 0;
}

// The most customers that are in service at once would do, if no timestamp were ever wrong. A number is not believed if
// it is seen for a fiftieth of the time in which customers wait although one fewer is in service.
std::uint64_t servers_of(std::span<const Visit> visits, Notes& notes) {
    const std::vector<Occupancy> levels = occupancy_of(visits);
    const std::size_t most = std::max<std::size_t>(1, levels.size() - 1);
    std::size_t servers = most;
    double time_above = 0;
    for (std::size_t level = most; level > 1; --level) {
        time_above += levels[level].time;
        if (50 * time_above < levels[level - 1].time_with_a_queue) servers = level - 1;
    }
    if (servers < most) {
        notes.push_back(fmt::format(
            "Up to {} customers are in service at once, but more than {} so briefly that it is taken for faulty times.",
            most, servers));
    }
    double with_a_queue = 0;
    double with_idle_servers = 0;
    for (std::size_t level = 0; level < levels.size(); ++level) {
        with_a_queue += levels[level].time_with_a_queue;
        if (level < servers) with_idle_servers += levels[level].time_with_a_queue;
    }
    if (with_a_queue == 0) {
        notes.push_back(
            fmt::format("Nobody waited, so there may be more servers than the {} that were busy at once.", servers));
    } else if (5 * with_idle_servers > with_a_queue) {
        notes.emplace_back(
            fmt::format("For {:.0f}% of the time in which customers waited, fewer than {} were in service",
                        100 * with_idle_servers / with_a_queue, servers),
            "The servers may work in shifts, or need time between customers. The model's are always ready, so it waits "
            "less");
    }
    return servers;
}

Durations summary_of(std::vector<double> durations) {
    constexpr std::size_t batches = 10;
    const std::size_t size = durations.size();
    std::vector<std::array<double, Durations::percents.size() + 1>> by_batch;
    for (std::size_t b = 0; b < batches && size >= 10 * batches; ++b) {
        const std::size_t first = b * size / batches;
        by_batch.push_back(mean_and_percentiles(std::span(durations).subspan(first, (b + 1) * size / batches - first)));
    }
    const auto whole = mean_and_percentiles(durations);
    const auto estimate = [&](std::size_t figure) {
        if (by_batch.empty()) return Estimate{whole[figure]};
        double squares = 0;
        for (const auto& batch : by_batch) squares += std::pow(batch[figure] - whole[figure], 2);
        return Estimate{whole[figure],
                        statistics::student_t(0.05, batches - 1) * std::sqrt(squares / (batches * (batches - 1)))};
    };
    Durations::Spread spread;
    for (const double duration : durations) spread.sd += (duration - whole[0]) * (duration - whole[0]);
    spread.sd = std::sqrt(spread.sd / static_cast<double>(size - 1));
    for (std::size_t p = 0; p < spread.percentiles.size(); ++p) spread.percentiles[p] = estimate(p + 1);
    return {estimate(0), spread};
}

}  // namespace pnsim::fitting
