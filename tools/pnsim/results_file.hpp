#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pnsim/results/sweep.hpp"

namespace pnsim::cli {

/// Where a sweep keeps each point as it finishes, for --resume. One that stays without points is removed again.
class ResultsFile {
public:
    /// Throws Error if it is in use, if it is no such file, or if it has points and the sweep does not `resume`.
    ResultsFile(std::filesystem::path path, bool resume);
    ResultsFile(const ResultsFile&) = delete;
    ResultsFile(ResultsFile&&) = delete;
    ResultsFile& operator=(const ResultsFile&) = delete;
    ResultsFile& operator=(ResultsFile&&) = delete;
    ~ResultsFile();

    /// The points that it had.
    [[nodiscard]] std::vector<SweepPoint> take_earlier() { return std::move(earlier_); }
    /// When it returns, the point outlives the process.
    void append(const std::vector<std::string>& factors, const SweepPoint& point);
    /// For one that has served its purpose.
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
