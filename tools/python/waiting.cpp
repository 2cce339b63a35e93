// Waits for long work without Python's global lock, and stops it at Ctrl-C.
#include "waiting.hpp"

#include <future>
#include <mutex>
#include <tuple>
#include <utility>

namespace pnsim::python {
namespace {

bool is_main_thread() {
    return py::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>() ==
           PyThread_get_thread_ident();
}

}  // namespace

void wait_for(const std::function<void(const Job&)>& work, const py::object& on_progress) {
    if (on_progress.is_none() && !is_main_thread()) {
        const py::gil_scoped_release unlocked;
        return work({});
    }
    std::stop_source stop;
    std::mutex mutex;
    std::optional<std::tuple<std::string, std::uint64_t, std::optional<double>>> news;
    Job job{stop.get_token()};
    if (!on_progress.is_none()) {
        job.progress = [&](const Progress& progress) {
            const std::scoped_lock lock(mutex);
            news.emplace(progress.stage, progress.firings, progress.share);
        };
    }
    std::future<void> done = std::async(std::launch::async, [&] { work(job); });
    const auto ends_soon = [&] {
        const py::gil_scoped_release unlocked;
        return done.wait_for(time_between_signal_checks) == std::future_status::ready;
    };
    const auto take_news = [&] {
        const std::scoped_lock lock(mutex);
        return std::exchange(news, std::nullopt);
    };
    try {
        for (bool has_ended = false; !has_ended;) {
            has_ended = ends_soon();
            check_signals();
            if (const auto latest = take_news()) on_progress(*latest);
        }
    } catch (...) {
        stop.request_stop();
        const py::gil_scoped_release unlocked;
        done.wait();
        throw;
    }
    done.get();
}

}  // namespace pnsim::python
