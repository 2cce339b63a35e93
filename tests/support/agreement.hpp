// Compares the figures of `solve` with known values, and with those of `run`.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim::test {

/// To nine digits, and within the error that it claims.
inline testing::AssertionResult is(const Estimate& found, double exact) {
    const double error = std::abs(found.value - exact);
    if (error <= found.half_width && found.half_width <= 1e-9 * exact) return testing::AssertionSuccess();
    return testing::AssertionFailure() << found.value << " ± " << found.half_width.value_or(-1) << " is " << error
                                       << " from " << exact;
}

/// How the intervals of a simulation lie to the exact values. It reads both JSON reports, and so meets every figure.
struct Agreement {
    // NOLINTNEXTLINE(misc-no-recursion): a report is a few levels deep
    void add(const nlohmann::json& found, const nlohmann::json& exact, const std::string& path = "") {
        if (!found.is_object() || !exact.is_object()) return;
        if (!found.contains("half_width")) {
            for (const auto& [key, part] : found.items()) {
                if (exact.contains(key)) add(part, exact.at(key), std::string(path).append("/").append(key));
            }
        } else if (found.at("half_width").is_number() && exact.at("half_width").is_number()) {
            const double value = exact.at("value");
            const double half_width = found.at("half_width");
            const double rounding = exact.at("half_width").get<double>() + slack * std::abs(value);
            const double error = std::abs(found.at("value").get<double>() - value) - rounding;
            if (error > 2 * half_width) far_off.push_back(path);
            if (error <= 0 || found.contains("never_seen")) return;
            ++intervals;
            covering += error <= half_width ? 1 : 0;
        }
    }

    double slack = 1e-6;  ///< the relative difference that does not count
    int intervals = 0;    ///< of the figures that vary from run to run
    int covering = 0;
    std::vector<std::string> far_off;  ///< the figures that are over two half-widths from the exact value
};

}  // namespace pnsim::test
