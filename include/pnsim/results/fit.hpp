// Distributions and queues that were fitted to observations. docs/reference/fit.md defines each figure.
// A new member also needs a row in its table in src/results/fields.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim {

/// The member of one family of distributions that makes the observations most likely.
struct FittedLaw {
    std::string name;        ///< such as "lognormal"
    std::string expression;  ///< a delay, such as "lognormal(mean=98.2, sd=41.5)"
    double aic = 0;          ///< Akaike's information criterion; less is better
    double ks = 0;           ///< the Kolmogorov-Smirnov distance from the observations
    double mean = 0;         ///< may be infinite, and so may `sd`
    double sd = 0;
    bool adequate = false;  ///< chance or rounding could explain how it differs from the observations
    /// The probability that it gives to each bar of the histogram.
    std::vector<double> bars;
};

/// The share of the observations in each of some bars of equal width. A long tail may lie beyond the last.
struct ObservedHistogram {
    double from = 0;
    double width = 0;
    std::vector<double> bars;
};

/// Everything that was found about one set of durations.
struct DurationFit {
    std::string name;
    std::string time_unit;
    std::uint64_t count = 0;
    double mean = 0;
    double sd = 0;
    double min = 0;
    double max = 0;
    double resolution = 0;   ///< the step to which the values are rounded, or 0
    double correlation = 0;  ///< Spearman's, of each value with the next
    bool correlated = false;
    bool adequate = false;  ///< some law of `fits` is adequate
    /// The delay to use. It is that of the first adequate law, or else a table of the observations.
    std::string expression;
    std::vector<FittedLaw> fits;  ///< the best first
    ObservedHistogram histogram;
    Notes notes;
};

/// The rate of arrivals from a time of day until the next step, or until midnight.
struct RateStep {
    double from = 0;
    double rate = 0;
};

/// The figures by which a model is compared with its log. The durations are those of the customers who were served.
struct QueuePerformance {
    Estimate arrival_rate;
    Estimate utilization;
    Durations wait;
    Durations sojourn;
    /// The share of the customers who gave up waiting, if any in the log did.
    std::optional<Estimate> gave_up;
};

/// A model of one queue that was fitted to its log. Times are in `time_unit`, and rates per that.
struct LogFit {
    std::uint64_t customers = 0;
    std::string time_unit;
    std::uint64_t servers = 0;
    /// The gaps between arrivals. With a schedule, they are rescaled to the mean rate of the hours that have arrivals.
    DurationFit arrivals;
    DurationFit service;
    std::vector<RateStep> schedule;  ///< empty unless the rate follows the time of day
    /// The mean time that a customer is willing to wait, if some gave up.
    std::optional<double> patience;
    QueuePerformance observed;
    QueuePerformance model;  ///< simulated
    /// Whether the mean wait and sojourn of the model are those of the log, as far as its length can tell.
    std::optional<bool> agrees;
    bool partial = false;  ///< the simulation was cut short
    std::string net_text;  ///< the model in the text form, for `read_net` or a .pn file
    Notes notes;           ///< includes those of `arrivals` and `service`
};

}  // namespace pnsim
