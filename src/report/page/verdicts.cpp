// Says in plain words whether a run or a sweep meets its goals, and which point a sweep chose.
#include <algorithm>

#include "pnsim/report/page.hpp"
#include "report/page/brief.hpp"
#include "report/page/plain_numbers.hpp"
#include "support/words.hpp"

namespace pnsim::report {
namespace {

using Tone = Answer::Tone;

std::string value_in_words(const std::string& measure, const Results& results, const Labels& labels) {
    return plain_number(results.measure(measure), labels.measure(measure).quantity, labels);
}

std::string by_interval_in_words(const GoalResults& goal) {
    const auto missed = static_cast<std::size_t>(std::ranges::count(goal.by_interval, GoalVerdict::missed));
    const auto undecided = static_cast<std::size_t>(std::ranges::count(goal.by_interval, GoalVerdict::undecided));
    if (goal.by_interval.empty()) return {};
    if (missed + undecided == 0) return " It is met in every interval.";
    std::vector<std::string> parts;
    if (missed > 0) parts.push_back("missed in " + std::to_string(missed));
    if (undecided > 0) parts.push_back("undecided in " + std::to_string(undecided));
    return " It is " + listed(parts) + " of the " + counted(goal.by_interval.size(), "interval") + ".";
}

Answer verdict_on(const Results& results, const GoalResults& goal, const Labels& labels) {
    Answer answer{"The goal " + goal.goal};
    std::string verdict = results.measure(goal.measure).has_value() ? "Too close to call" : "Undecided";
    if (goal.verdict == GoalVerdict::missed) {
        verdict = "Missed";
        answer.tone = Tone::bad;
    } else if (goal.verdict == GoalVerdict::met) {
        const auto in_some_interval = [&](GoalVerdict own) { return std::ranges::count(goal.by_interval, own) > 0; };
        const bool is_missed_at_times = in_some_interval(GoalVerdict::missed);
        verdict = is_missed_at_times ? "Met overall, but not throughout" : "Met";
        if (!is_missed_at_times && in_some_interval(GoalVerdict::undecided)) verdict = "Met overall";
        if (!is_missed_at_times) answer.tone = Tone::good;
    }
    const std::string words = results.outcome == Outcome::unstable
                                  ? "The net is unstable."
                                  : "The figure is " + value_in_words(goal.measure, results, labels) +
                                        (goal.by_interval.empty() ? "." : " for the whole run.");
    answer.lines.push_back({verdict, words + by_interval_in_words(goal)});
    return answer;
}

/// "a is 95.2% and b is 3 min", for the measures of the goals.
std::string goal_figures(const Results& results, const Labels& labels) {
    std::vector<std::string> parts;
    for (const Labels::Goal& goal : labels.goals()) {
        const std::string part = goal.measure + " is " + value_in_words(goal.measure, results, labels);
        if (std::ranges::count(parts, part) == 0) parts.push_back(part);
    }
    return listed(parts);
}

/// For a plan with a search in each row: how many found an answer, and the range of those answers.
Answer::Line rows_in_words(const SweepResults& sweep, std::size_t chosen, const char* verb) {
    Answer::Line line{verb + (" in " + std::to_string(chosen)) + " of " + counted(sweep.rows, "row")};
    const auto value_of = [](const SweepPoint* point) { return as_number(point->values.back()); };
    std::vector<const SweepPoint*> answers = answers_of(sweep);
    std::erase_if(answers, [&](const SweepPoint* point) { return !point->is_chosen() || !value_of(point); });
    if (answers.empty()) return line;
    const SweepPoint* least = std::ranges::min(answers, {}, value_of);
    const SweepPoint* most = std::ranges::max(answers, {}, value_of);
    line.words = "with " + sweep.factors.back();
    line.words += least == most ? "=" + most->values.back() + "."
                                : " from " + least->values.back() + " to " + most->values.back() + ". The most is at " +
                                      sweep.factors.front() + "=" + most->values.front() + ".";
    return line;
}

Answer goal_of_sweep(const SweepResults& sweep, const Labels& labels) {
    std::vector<std::string> goals;
    for (const Labels::Goal& goal : labels.goals()) goals.push_back(goal.text);
    Answer answer{(goals.size() > 1 ? "The goals " : "The goal ") + listed(goals)};
    const SweepPoint* const point = featured_point(sweep);
    if (sweep.row_factors > 0) {
        const auto met =
            static_cast<std::size_t>(std::ranges::count(answers_of(sweep), GoalVerdict::met, &SweepPoint::goal));
        answer.lines.push_back(rows_in_words(sweep, met, "Met"));
        answer.tone = met == sweep.rows ? Tone::good : Tone::bad;
    } else if (point != nullptr && point->goal == GoalVerdict::met) {
        answer.lines.push_back(
            {"Met", "at " + sweep.label(*point) + ", where " + goal_figures(point->results, labels) + "."});
        answer.tone = Tone::good;
    } else if (std::ranges::all_of(sweep.points,
                                   [](const SweepPoint& one) { return one.goal == GoalVerdict::missed; })) {
        answer.lines.push_back({"Missed", "at every point that was tried."});
        answer.tone = Tone::bad;
    } else {
        answer.lines.push_back({"Not surely met", "The runs leave it undecided at some points."});
    }
    return answer;
}

Answer best_of_sweep(const SweepResults& sweep, const Objective& objective, const Labels& labels) {
    Answer answer{(objective.maximize ? "The highest " : "The lowest ") + objective.measure};
    if (sweep.row_factors > 0) {
        const auto found = static_cast<std::size_t>(std::ranges::count_if(sweep.points, &SweepPoint::is_chosen));
        answer.lines.push_back(rows_in_words(sweep, found, "Found"));
        return answer;
    }
    if (!sweep.chosen) return {answer.question, {{"Not found", "No point can be chosen."}}, Tone::bad};
    const SweepPoint& best = sweep.points[*sweep.chosen];
    std::string words = "where it is " + value_in_words(objective.measure, best.results, labels) + ".";
    std::vector<std::string> tied;
    for (const SweepPoint& point : sweep.points) {
        if (point.standing == Standing::tied) tied.push_back(sweep.label(point));
    }
    if (tied.size() == 1) words += " " + tied.front() + " may be just as good.";
    if (tied.size() > 1) words += " " + counted(tied.size(), "other point") + " may be just as good.";
    answer.lines.push_back({sweep.label(best), words});
    return answer;
}

}  // namespace

std::vector<Answer> verdicts_on(const Results& results, const std::vector<GoalResults>& goals, const Labels& labels) {
    std::vector<Answer> answers;
    answers.reserve(goals.size());
    for (const GoalResults& goal : goals) answers.push_back(verdict_on(results, goal, labels));
    return answers;
}

std::vector<Answer> verdicts_on(const SweepResults& sweep, const Labels& labels) {
    std::vector<Answer> answers;
    if (sweep.objective) answers.push_back(best_of_sweep(sweep, *sweep.objective, labels));
    if (!labels.goals().empty()) answers.push_back(goal_of_sweep(sweep, labels));
    return answers;
}

}  // namespace pnsim::report

namespace pnsim {

Notes goal_notes(const Results& results, const Illustrations& shown) {
    Notes notes;
    for (const report::Answer& answer : report::verdicts_on(results, shown.goals, report::Labels(results, shown))) {
        const report::Answer::Line& line = answer.lines.front();
        notes.emplace_back(printable(answer.question + ": " + lower_case(line.figure) + ". " + line.words));
    }
    return notes;
}

}  // namespace pnsim
