// The first screen of a page: the questions that its reader has, and their answers in plain words.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/labels.hpp"

namespace pnsim::report {

/// One question, such as "What comes out", with a line for each flow or goal that it applies to.
struct Answer {
    /// A figure or a name to be read first, and the words that go on from it.
    struct Line {
        std::string figure;
        std::string words;
    };
    /// Whether the answer is good news, bad news or neither.
    enum class Tone : std::uint8_t { neutral, good, bad };

    std::string question;
    std::vector<Line> lines;
    Tone tone = Tone::neutral;
    std::string formula;  ///< the definition of a measure
};

/// The mean time over which the rates of a finite run were measured. There is none for a steady state.
[[nodiscard]] std::optional<double> measured_length(const Results& results);

/// Answers what comes out, how long it takes, what is lost and where the bottleneck is, and gives the first measures.
/// A question that the model has no answer to is left out.
[[nodiscard]] std::vector<Answer> answers_in(const Results& results, const Labels& labels);

// These say whether the goals are met. For a sweep, they also name the point that it chose.
[[nodiscard]] std::vector<Answer> verdicts_on(const Results& results, const std::vector<GoalResults>& goals,
                                              const Labels& labels);
[[nodiscard]] std::vector<Answer> verdicts_on(const SweepResults& sweep, const Labels& labels);

}  // namespace pnsim::report
