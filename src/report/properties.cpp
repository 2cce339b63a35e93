// Writes the answers to properties as a table and as JSON.
#include "pnsim/report/properties.hpp"

#include <algorithm>

#include "report/cutoff.hpp"
#include "report/grid.hpp"
#include "report/json_object.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

std::string text_of_answer(const PropertyAnswers::Answer& answer, const char* unknown, const char* unbounded) {
    if (!answer.value) return unknown;
    if (!answer.is_bound) return *answer.value != 0 ? "true" : "false";
    return *answer.value == omega ? unbounded : std::to_string(*answer.value);
}

}  // namespace

std::string as_table(const PropertyAnswers& found, const TableOptions& /*options*/) {
    report::Grid grid({"Property", "Answer"}, 2);
    std::size_t known = 0;
    for (const PropertyAnswers::Answer& answer : found.answers) {
        grid.add({printable(answer.id), text_of_answer(answer, "unknown", "unbounded")});
        known += answer.value ? 1 : 0;
    }
    const std::string stopped =
        found.cutoff == Cutoff::none ? "" : " (stopped: " + std::string(report::cutoff_name(found.cutoff)) + ")";
    return (found.name.empty() ? "" : printable(found.name) + ": ") + std::to_string(known) + " of " +
           std::to_string(found.answers.size()) + " answered" + stopped + "\n\n" + grid.text();
}

std::string as_json(const PropertyAnswers& found) {
    using Answer = PropertyAnswers::Answer;
    return report::JsonObject()
        .add("name", found.name)
        .add("complete", found.is_complete())
        .add("stopped_by", report::cutoff_json(found.cutoff))
        .add("ids", found.answers, [](const Answer& answer) { return answer.id; })
        .add("answers", found.answers,
             [](const Answer& answer) { return report::RawJson{text_of_answer(answer, "null", R"("inf")")}; })
        .add("notes", found.notes)
        .line();
}

}  // namespace pnsim
