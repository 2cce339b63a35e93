// What an operation hands to Python. The C++ results stay here, and are written out only in the forms that are wanted.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>

#include "pnsim/experiment/run.hpp"
#include "pnsim/graphviz/draw.hpp"
#include "pnsim/report/report.hpp"

namespace pnsim::python {

/// What long work gets from the thread that waits for it.
struct Job {
    std::stop_token stop;
    std::function<void(const Progress&)> progress;  ///< empty if nobody watches
};

/// How an answer is to be written.
struct View {
    std::filesystem::path file;  ///< Only its extension counts. It chooses the format of a picture or a model.
    TableOptions table;
    DrawOptions look;
    std::stop_token stop;
};

/// The bytes of one form, with notes on what they leave out.
using Rendered = Picture;

/// The ways of writing a result, by names such as "json", "table", "page" and "picture".
struct Answer {
    std::map<std::string, std::function<Rendered(const View&)>> forms;
};

template <class Found>
std::shared_ptr<const Found> shared(Found found) {
    return std::make_shared<const Found>(std::move(found));
}

/// The two forms that every result has.
template <class Found>
Answer answer_of(const std::shared_ptr<const Found>& found) {
    Answer answer;
    answer.forms["json"] = [found](const View&) { return Rendered{as_json(*found)}; };
    answer.forms["table"] = [found](const View& view) { return Rendered{as_table(*found, view.table)}; };
    return answer;
}

}  // namespace pnsim::python
