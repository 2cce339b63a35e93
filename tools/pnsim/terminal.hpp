// Ctrl-C and the progress bar.
#pragma once

#include <chrono>
#include <csignal>
#include <cstdint>
#include <stop_token>
#include <string>
#include <thread>

#include "pnsim/experiment/run.hpp"

namespace pnsim::cli {

/// While it lives, the first Ctrl-C or SIGTERM requests a stop, and a second ends the program. It must be made before
/// other threads are, because they inherit its signal mask.
class Interruption {
public:
    Interruption();
    Interruption(const Interruption&) = delete;
    Interruption(Interruption&&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    Interruption& operator=(Interruption&&) = delete;
    ~Interruption();

    [[nodiscard]] std::stop_token token() const { return stop_.get_token(); }

private:
    std::stop_source stop_;
    sigset_t earlier_mask_{};
    std::chrono::steady_clock::time_point pressed_;  ///< set before the stop is requested
    std::jthread listener_;
};

/// A progress bar on standard error. It stays hidden for the first half second, in which most runs end.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar(ProgressBar&&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ProgressBar& operator=(ProgressBar&&) = delete;
    ~ProgressBar() { clear(); }

    [[nodiscard]] static bool has_a_terminal();
    void show(const Progress& progress);
    void show_states(std::uint64_t states);
    void show_answered(std::size_t answered, std::size_t asked);
    /// Prints a permanent line above the bar.
    void show_above(const std::string& line);
    void clear();

private:
    [[nodiscard]] bool is_early() const;
    void show_line(const std::string& line);

    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    bool shown_ = false;
};

}  // namespace pnsim::cli
