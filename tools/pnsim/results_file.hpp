// The file from which a sweep can be resumed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pnsim/results/sweep.hpp"

namespace pnsim::cli {

/// The file in which a sweep stores each point as it finishes, for --resume. It is removed again if it gets no points.
class ResultsFile {
public:
    /// Throws Error if the file is in use, is not a results file, or has points although the sweep does not `resume`.
    ResultsFile(std::filesystem::path path, bool resume);
    ResultsFile(const ResultsFile&) = delete;
    ResultsFile(ResultsFile&&) = delete;
    ResultsFile& operator=(const ResultsFile&) = delete;
    ResultsFile& operator=(ResultsFile&&) = delete;
    ~ResultsFile();

    /// The points that the file held when it was opened.
    [[nodiscard]] std::vector<SweepPoint> take_earlier() { return std::move(earlier_); }
    /// Once this returns, the point is in the file even if the process is killed.
    void append(const std::vector<std::string>& factors, const SweepPoint& point);
    /// Marks the file for removal, when the sweep no longer needs it.
    void discard() { is_kept_ = false; }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] bool is_kept() const { return is_kept_; }

private:
    void read(bool resume);
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    int descriptor_ = -1;
    std::vector<SweepPoint> earlier_;
    std::string lead_;  ///< what must come before the next point
    bool is_kept_ = false;
};

}  // namespace pnsim::cli
