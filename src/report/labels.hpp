// The words of a page for figures and moments: plain names, units and clock times.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "pnsim/results/illustrations.hpp"
#include "report/series.hpp"

namespace pnsim::report {

using Quantity = Captions::Quantity;
using Better = Captions::Better;

/// Writes "08:30", with seconds if it needs them. With `with_day` it is "day 2, 08:30", and else the hours pass 24.
[[nodiscard]] std::string clock_text(double seconds, bool with_day);

/// Names the figures of one model for a reader who does not know the symbols of queueing theory.
class Labels {
public:
    /// What is known of one figure.
    struct Figure {
        std::string name;
        Quantity quantity = Quantity::unknown;
        Better better = Better::unknown;
    };

    /// A goal of a run or of a sweep.
    struct Goal {
        std::string text;
        std::string measure;
        std::optional<double> bound;  ///< if it is the same throughout
        bool is_lower_bound = false;
    };

    /// `shown` must outlive the labels.
    Labels(const Results& results, const Illustrations& shown);
    Labels(const SweepResults& sweep, const Illustrations& shown);

    [[nodiscard]] const Captions& captions() const { return *captions_; }
    [[nodiscard]] const std::string& time_unit() const { return time_unit_; }
    [[nodiscard]] const std::vector<Goal>& goals() const { return goals_; }
    /// The thresholds of the goals on a measure, as far as they are plain numbers.
    [[nodiscard]] std::vector<double> bounds_on(const std::string& measure) const;

    /// "min", "per min", "share", or nothing.
    [[nodiscard]] std::string unit(Quantity quantity) const;
    /// "mean stay (min)".
    [[nodiscard]] std::string with_unit(const std::string& words, Quantity quantity) const;
    [[nodiscard]] std::string with_unit(const Figure& figure) const { return with_unit(figure.name, figure.quantity); }

    [[nodiscard]] Figure measure(const std::string& name) const;
    /// "late = mean(#queue > 5). The share of the time with #queue > 5.", or nothing if that would only repeat the
    /// name.
    [[nodiscard]] std::string definition(const std::string& name) const;
    [[nodiscard]] Figure figure(const Series::Column& column) const;
    [[nodiscard]] Figure factor(const std::string& name) const;
    /// For the columns of a series and of its differences, the figure that each heading stands for.
    [[nodiscard]] std::map<std::string, Figure> figures_in(const Series& series) const;
    /// "batches of 12", "batches", or nothing if a firing of the transition is not that of a batch.
    [[nodiscard]] std::string batches_of(const std::string& transition) const;

    /// The seconds in a unit of time if moments are written as clock times, and else 0.
    [[nodiscard]] double clock_seconds() const { return clock_seconds_; }
    /// The title of an axis or a column of moments.
    [[nodiscard]] std::string time_title() const;
    /// "08:30–09:00" or "510–540".
    [[nodiscard]] std::string span(const IntervalResults& interval) const;
    /// The same for a sentence, where it needs its unit: "510–540 min".
    [[nodiscard]] std::string span_with_unit(const IntervalResults& interval) const;

private:
    Labels(const Captions& captions, std::string time_unit);

    const Captions* captions_;
    std::string time_unit_;
    double clock_seconds_ = 0;
    bool has_several_days_ = false;
    std::vector<Goal> goals_;
    std::optional<Objective> objective_;
};

/// Gives the headings of the grid that name one of the figures their plain names and units.
void relabel(Grid& grid, const std::map<std::string, Labels::Figure>& figures, const Labels& labels);

}  // namespace pnsim::report
