// Builds the model of one queue from its log, and sets the model's figures beside the log's.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "experiment/fit/daily_pattern.hpp"
#include "experiment/fit/ranking.hpp"
#include "experiment/fit/visits.hpp"
#include "pnsim/experiment/fit.hpp"
#include "pnsim/formats/load.hpp"
#include "support/thread_pool.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace fitting {
namespace {

constexpr double seconds_per_day = 86400;

/// The length of a second in the log's unit, or 0 if it has none.
double second_in(const QueueLog& log) {
    if (log.time_unit.empty()) return 0;
    const std::optional<double> seconds = seconds_in(log.time_unit);
    if (!seconds)
        throw Error(log.source, quote(log.time_unit) + " is not a unit of time", "Use ns, us, ms, s, min, h, d or wk");
    return 1 / *seconds;
}

/// Removes the noise that subtracting two moments leaves.
void snap(std::vector<double>& durations, double step) {
    if (step == 0) return;
    for (double& duration : durations) duration = std::nearbyint(duration / step) * step;
}

std::vector<double> durations_of_the_served(std::span<const Visit> visits, double Visit::*from, double Visit::*to) {
    std::vector<double> durations;
    durations.reserve(visits.size());
    for (const Visit& visit : visits) {
        if (visit.is_served) durations.push_back(visit.*to - visit.*from);
    }
    return durations;
}

/// With a schedule, the gaps keep their shape and pass faster in the busy hours.
std::string arrival_settings(const LogFit& found, const DailyPattern& pattern) {
    if (found.schedule.empty()) return "delay " + found.arrivals.expression;
    if (found.arrivals.expression.starts_with("exponential")) return "delay exponential(rate=per_hour / 1 h)";
    return fmt::format("delay {}, speed per_hour * {} / 1 h", found.arrivals.expression,
                       with_digits(1 / pattern.open_rate));
}

std::string net_text_of(const LogFit& found, const DailyPattern& pattern, double hour) {
    std::string text = fmt::format("// Fitted to a log of {} customers.\n", found.customers);
    if (!found.time_unit.empty()) text += "time_unit " + found.time_unit + "\n";
    text += fmt::format("param servers = {}\n", found.servers);
    if (!found.schedule.empty()) {
        std::string times;
        std::string rates;
        for (const RateStep& step : found.schedule) {
            times += (times.empty() ? "" : ", ") + with_digits(step.from / hour) + " h";
            rates += (rates.empty() ? "" : ", ") + with_digits(step.rate * hour);
        }
        text += fmt::format(
            "// Arrivals by the time of day. A run begins at midnight.\n"
            "param per_hour = schedule(times=[{}],\n    values=[{}], period=24 h)\n",
            times, rates);
    }
    text += fmt::format(
        "\nplace idle = servers\n"
        "arrive:  -> queue              {}\n"
        "start:   queue, idle -> busy\n"
        "serve:   busy -> idle          delay {}, servers servers\n",
        arrival_settings(found, pattern), found.service.expression);
    if (found.patience)
        text += fmt::format("give_up: queue ->              delay exponential(mean={}), servers inf\n",
                            with_digits(*found.patience));
    return text + "flow customers = queue, busy\nmeasure mean_wait = wait(queue)\n";
}

/// The runs are like the log: they start empty, and are as long. So they can be compared even if the queue never
/// settles.
RunOptions runs_like_the_log(const LogFit& found, double day, const FitOptions& options) {
    constexpr double most_customers_of_a_run = 50'000;
    constexpr double customers_of_all_runs = 1'000'000;
    const double rate = found.observed.arrival_rate.value;
    double length = std::min(static_cast<double>(found.customers), most_customers_of_a_run) / rate;
    if (!found.schedule.empty()) length = std::max(1.0, std::round(length / day)) * day;
    return {.until = length,
            .replications = static_cast<std::uint64_t>(std::clamp(customers_of_all_runs / (length * rate), 5.0, 400.0)),
            .seed = options.seed,
            .threads = options.threads,
            .progress = options.progress,
            .stop = options.stop};
}

QueuePerformance performance_in(const Results& results, bool some_give_up) {
    const FlowResults& flow = results.flow("customers");
    const PlaceResults& queue = results.place("queue");
    QueuePerformance found{flow.arrival_rate, results.transition("serve").utilization.value_or(Estimate{}),
                           queue.wait.value_or(Durations{}), flow.sojourn};
    if (!some_give_up) return found;
    for (const WayOutResults& way : queue.ways_out) {
        if (way.transition == "start") found.wait = way.wait;
        if (way.transition == "give_up") found.gave_up = way.share;
    }
    for (const GateResults& exit : flow.exits) {
        if (exit.transition == "serve") found.sojourn = exit.sojourn;
    }
    return found;
}

void compare_with_the_model(LogFit& found, double day, const FitOptions& options) {
    const Results results = run(read_net(found.net_text, "fitted.pn"), runs_like_the_log(found, day, options));
    found.partial = results.partial;
    found.model = performance_in(results, found.patience.has_value());
    if (found.observed.utilization.value >= 1 && !found.patience)
        found.notes.emplace_back("More work arrives than the servers can do, so the model has no steady state.");
    const auto agree = [&](const Estimate& seen, const Estimate& made) -> std::optional<bool> {
        if (!seen.half_width || !made.has_value() || !made.half_width) return std::nullopt;
        const double harmless = 0.05 * seen.value + 0.02 * found.service.mean;
        return std::abs(seen.value - made.value) <= 1.5 * (*seen.half_width + *made.half_width) + harmless;
    };
    found.agrees = std::min(agree(found.observed.wait.mean, found.model.wait.mean),
                            agree(found.observed.sojourn.mean, found.model.sojourn.mean));
    if (found.agrees != false) return;
    found.notes.emplace_back(
        "The model's mean wait or sojourn differs from the log's by more than chance explains",
        "Add to the model what it lacks, such as shifts, breaks or bursts, before you decide by it");
}

/// With exponential patience, the likeliest mean is all the time that anyone waited over the number who gave up.
void fit_patience(std::span<const Visit> visits, LogFit& found) {
    const auto gave_up = static_cast<double>(std::ranges::count(visits, false, &Visit::is_served));
    if (gave_up == 0) return;
    double waited = 0;
    for (const Visit& visit : visits) waited += visit.start - visit.arrival;
    found.observed.gave_up = Estimate{gave_up / static_cast<double>(visits.size())};
    // Those who leave at once are very impatient, but a mean of 0 would be no distribution.
    found.patience = std::max(waited / gave_up, 1e-6 * found.arrivals.mean);
    found.notes.push_back(fmt::format(
        "{} customers left without a start of service. The model lets them give up, with exponential patience.",
        gave_up));
}

void note_pattern(const DailyPattern& pattern, Notes& notes) {
    if (pattern.closed_days > 0) {
        notes.push_back(
            fmt::format("{} without any arrival {} left out.",
                        pattern.closed_days == 1 ? "One day" : std::to_string(pattern.closed_days) + " days",
                        pattern.closed_days == 1 ? "is" : "are"));
    }
    if (!pattern.sees_a_whole_day) {
        notes.emplace_back(
            "The log covers less than a day, so it cannot show that the schedule repeats. The other hours have no "
            "arrivals "
            "in the model.");
    }
}

}  // namespace
}  // namespace fitting

LogFit fit(const QueueLog& log, const FitOptions& options) {
    using fitting::Rounding;
    using fitting::Visit;
    const double second = fitting::second_in(log);
    const double day = fitting::seconds_per_day * second;
    const std::vector<Visit> visits = fitting::visits_in(log);
    LogFit found{.customers = visits.size(), .time_unit = log.time_unit, .notes = log.notes};
    fitting::DailyPattern pattern;
    const std::array<std::function<void()>, 4> parts{
        [&] {
            std::vector<double> arrivals(visits.size());
            std::ranges::transform(visits, arrivals.begin(), &Visit::arrival);
            const double step = step_of(visits, &Visit::arrival, second);
            pattern = fitting::daily_pattern_of(std::move(arrivals), step, day);
            const Rounding rounding{pattern.steps.empty() ? step : 0, true};
            fitting::snap(pattern.gaps, rounding.step);
            found.arrivals = fit_durations(pattern.gaps, rounding, "the gaps between arrivals", 1);
        },
        [&] {
            const double step = std::min(step_of(visits, &Visit::start, second), step_of(visits, &Visit::end, second));
            std::vector<double> services = fitting::durations_of_the_served(visits, &Visit::start, &Visit::end);
            fitting::snap(services, step);
            found.service = fit_durations(services, Rounding{step, true}, "the service times", 1);
        },
        [&] { found.servers = servers_of(visits, found.notes); },
        [&] {
            found.observed.wait =
                fitting::summary_of(fitting::durations_of_the_served(visits, &Visit::arrival, &Visit::start));
            found.observed.sojourn =
                fitting::summary_of(fitting::durations_of_the_served(visits, &Visit::arrival, &Visit::end));
        }};
    ThreadPool(options.threads).for_each(parts.size(), [&](std::size_t part) { parts[part](); });

    found.schedule = pattern.steps;
    fitting::note_pattern(pattern, found.notes);
    found.arrivals.name = "gap between arrivals";
    found.service.name = "service time";
    for (DurationFit* part : {&found.arrivals, &found.service}) {
        part->time_unit = log.time_unit;
        found.notes.insert(found.notes.end(), part->notes.begin(), part->notes.end());
    }
    fitting::fit_patience(visits, found);
    const double work =
        found.service.mean * static_cast<double>(found.service.count) / static_cast<double>(visits.size());
    found.observed.arrival_rate = {pattern.mean_rate};
    found.observed.utilization = {pattern.mean_rate * work / static_cast<double>(found.servers)};
    found.net_text = fitting::net_text_of(found, pattern, day / 24);
    fitting::compare_with_the_model(found, day, options);
    return found;
}

}  // namespace pnsim
