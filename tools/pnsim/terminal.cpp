// Waits for signals on a thread, and draws the progress bar.
#include "terminal.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

namespace pnsim::cli {
namespace {

/// Signals this close together count as one, because `timeout` signals the process and then its whole group.
constexpr std::chrono::milliseconds same_press{300};

}  // namespace

// A handler may not touch a stop_source, so a thread waits for the signals.
Interruption::Interruption() {
    sigset_t signals{};
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, &earlier_mask_);
    listener_ = std::jthread([this, signals](const std::stop_token& closing) {
        for (int signal = 0; sigwait(&signals, &signal) == 0 && !closing.stop_requested();) {
            if (!stop_.stop_requested()) pressed_ = std::chrono::steady_clock::now();
            stop_.request_stop();
            if (std::chrono::steady_clock::now() - pressed_ > same_press) std::_Exit(128 + signal);
        }
    });
}

Interruption::~Interruption() {
    // Once nobody listens, the second signal of a press would end the program.
    if (stop_.stop_requested()) std::this_thread::sleep_until(pressed_ + same_press);
    listener_.request_stop();
    pthread_kill(listener_.native_handle(), SIGINT);
    listener_.join();
    pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

bool ProgressBar::has_a_terminal() { return isatty(STDERR_FILENO) != 0; }

void ProgressBar::show(const Progress& progress) {
    constexpr int width = 24;
    std::string bar;
    if (progress.share) {
        const auto full = static_cast<std::size_t>(*progress.share * width);
        bar = fmt::format(" [{:<{}}] {:3.0f}%", std::string(full, '#'), width, 100 * *progress.share);
    }
    show_line(fmt::format("{}{} {:.0f} M firings", progress.stage, bar, static_cast<double>(progress.firings) / 1e6));
}

void ProgressBar::show_states(std::uint64_t states) {
    const auto seen = static_cast<double>(states);
    show_line(seen < 1e10 ? fmt::format("exploring {:.1f} M states", seen / 1e6)
                          : fmt::format("exploring at least {:.1e} states", seen));
}

void ProgressBar::show_answered(std::size_t answered, std::size_t asked) {
    show_line(fmt::format("{} of {} answered", answered, asked));
}

bool ProgressBar::is_early() const {
    return std::chrono::steady_clock::now() - began_ < std::chrono::milliseconds(500);
}

void ProgressBar::show_above(const std::string& line) {
    if (is_early()) return;
    clear();
    fmt::print(stderr, "{}\n", line);
}

void ProgressBar::show_line(const std::string& line) {
    if (is_early()) return;
    fmt::print(stderr, "\r{} (Ctrl-C reports)\033[K", line);
    shown_ = true;
}

void ProgressBar::clear() {
    if (std::exchange(shown_, false)) std::ignore = std::fputs("\r\033[K", stderr);
}

}  // namespace pnsim::cli
