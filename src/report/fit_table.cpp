// Sets fitted distributions and queues as tables.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pnsim/model/expression.hpp"
#include "pnsim/report/fit.hpp"
#include "report/document.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

std::string four_digits(double number) {
    return std::abs(number) >= 1e4 && std::abs(number) < 1e9 ? fmt::format("{:.0f}", number)
                                                             : fmt::format("{:.4g}", number);
}

std::string delay_to_use(const DurationFit& fit) {
    return fit.adequate ? fit.expression : "a table of the observations";
}

std::string summary_line(const DurationFit& fit) {
    return fmt::format("{}: mean {}, sd {}, from {} to {}", report::counted(fit.count, "value"), four_digits(fit.mean),
                       four_digits(fit.sd), four_digits(fit.min), four_digits(fit.max));
}

void add_laws(report::Document& document, std::string title, const DurationFit& fit, std::size_t most) {
    report::Grid grid({"distribution", "fits", "AIC", "KS"}, 2);
    for (std::size_t f = 0; f < std::min(most, fit.fits.size()); ++f) {
        const FittedLaw& law = fit.fits[f];
        grid.add({law.expression, law.adequate ? "yes" : "no", fmt::format("{:.1f}", law.aic),
                  fmt::format("{:.4f}", law.ks)});
    }
    document.add(std::move(title), std::move(grid));
}

void add_schedule(report::Document& document, const LogFit& fit) {
    const double hour = 3600 / seconds_in(fit.time_unit).value_or(1);
    report::Grid grid({"from", "an hour"});
    for (const RateStep& step : fit.schedule) {
        const auto minutes = std::lround(60 * step.from / hour);
        grid.add({fmt::format("{:02}:{:02}", minutes / 60, minutes % 60), four_digits(step.rate * hour)});
    }
    document.add("Arrivals by the time of day", std::move(grid));
}

void add_comparison(report::Document& document, const LogFit& fit) {
    report::Grid grid({"", "in the log", "in the model"});
    const auto add_plain = [&](const char* name, const Estimate& seen, const Estimate& made) {
        grid.add_cells({name, four_digits(seen.value), made});
    };
    add_plain("arrival rate", fit.observed.arrival_rate, fit.model.arrival_rate);
    add_plain("utilisation", fit.observed.utilization, fit.model.utilization);
    if (fit.observed.gave_up)
        add_plain("share who give up", *fit.observed.gave_up, fit.model.gave_up.value_or(Estimate{}));
    const auto add_durations = [&](const std::string& name, const Durations& seen, const Durations& made) {
        grid.add_cells({"mean " + name, seen.mean, made.mean});
        if (!seen.spread || !made.spread) return;
        grid.add_cells({fmt::format("{}, {}th percentile", name, Durations::percents[1]), seen.spread->percentiles[1],
                        made.spread->percentiles[1]});
    };
    add_durations("wait", fit.observed.wait, fit.model.wait);
    add_durations("sojourn", fit.observed.sojourn, fit.model.sojourn);
    std::vector<std::string> remarks;
    if (fit.agrees)
        remarks.emplace_back(*fit.agrees ? "The model agrees with the log." : "The model does NOT agree with the log.");
    if (!fit.schedule.empty()) remarks.emplace_back("The rate and the utilisation are averages over all 24 hours.");
    document.add("The log and the model", std::move(grid), std::move(remarks));
}

constexpr const char* key_to_laws =
    "A lower AIC is better. KS is the greatest gap between a law's distribution function and that of the data.";

}  // namespace

std::string as_table(const DurationFit& fit, const TableOptions& options) {
    constexpr std::size_t usual_laws = 5;
    report::Document document{fit.adequate ? "The best fit is " + fit.expression + "." : "No distribution fits."};
    const std::string unit = fit.time_unit.empty() ? "" : " " + printable(fit.time_unit);
    add_laws(document, (fit.name.empty() ? "" : printable(fit.name) + ", ") + summary_line(fit) + unit, fit,
             options.most_rows == SIZE_MAX ? SIZE_MAX : usual_laws);
    if (!fit.adequate) document.footer.push_back("The observations as a delay: " + fit.expression);
    document.footer.emplace_back(key_to_laws);
    return document.text();
}

std::string as_table(const LogFit& fit, const TableOptions& options) {
    constexpr std::size_t usual_laws = 3;
    const std::size_t most = options.most_rows == SIZE_MAX ? SIZE_MAX : usual_laws;
    report::Document document{fmt::format(
        "{}{} and {}. The service takes {}.", fit.partial ? "PARTIAL: the simulation was cut short. " : "",
        report::counted(fit.customers, "customer"), report::counted(fit.servers, "server"), delay_to_use(fit.service))};
    add_laws(document, "Service times, " + summary_line(fit.service), fit.service, most);
    add_schedule(document, fit);
    add_laws(document,
             std::string("Gaps between arrivals, ") + (fit.schedule.empty() ? "" : "at the mean rate, ") +
                 summary_line(fit.arrivals),
             fit.arrivals, most);
    add_comparison(document, fit);
    document.footer = {key_to_laws, "± gives 95% confidence intervals." + document.legend(fit.time_unit)};
    return document.text();
}

}  // namespace pnsim
