// Calls the library to fit distributions and queues.
#include "operations.hpp"
#include "pnsim/report/fit.hpp"

namespace pnsim::python {
namespace {

template <class Fitted>
Answer answer_with_chart(Fitted fitted) {
    const auto found = shared(std::move(fitted));
    Answer answer = answer_of(found);
    answer.forms["chart"] = [found](const View&) { return Rendered{as_svg(*found)}; };
    return answer;
}

}  // namespace

Answer fit_table(const std::string& file, const std::optional<std::string>& content, const Texts& headings,
                 const Given& given, const Job& job) {
    auto [columns, loading, options] = filled_in<LogRequest>(given);
    options.stop = job.stop;
    options.progress = job.progress;
    if (headings.size() < 3) {
        if (!headings.empty()) columns.column = headings[0];
        return answer_with_chart(
            fit(content ? read_durations(*content, file, columns) : load_durations(file, columns, loading), options));
    }
    columns.arrival = headings[0];
    columns.start = headings[1];
    columns.end = headings[2];
    return answer_with_chart(
        fit(content ? read_log(*content, file, columns) : load_log(file, columns, loading), options));
}

}  // namespace pnsim::python
