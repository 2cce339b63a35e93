// The walk through docs/tutorial/staffing.md, held to queueing theory.
#include <fstream>
#include <sstream>

#include "support/manual.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// The share answered within 20 s in M/M/c+M, with talks of 4 minutes and a patience of 3.
double service_level(double rate, int agents) {
    constexpr double limit = 1.0 / 3;
    constexpr int most_waiting = 200;
    constexpr int steps = 5000;
    const auto leaving = [&](int inside) {
        return std::min(inside, agents) / 4.0 + std::max(0, inside - agents) / 3.0;
    };
    std::vector<double> weights{1};
    for (int n = 1; n < agents + most_waiting; ++n) weights.push_back(weights.back() * rate / leaving(n));
    double total = 0;
    double answered = 0;
    for (int n = 0; n < std::ssize(weights); ++n) {
        total += weights[n];
        if (n < agents) answered += weights[n];
    }
    // A caller who must wait moves up at the rate at which those ahead leave, unless it hangs up first.
    for (int step = 0; step < steps; ++step) {
        for (int n = agents; n < std::ssize(weights); ++n) {
            const double moving = weights[n] * leaving(n) * limit / steps;
            weights[n] -= moving + weights[n] / 3 * limit / steps;
            (n == agents ? answered : weights[n - 1]) += moving;
        }
    }
    return answered / total;
}

TEST(Manual, StaffsACallCentreAsTheoryDoes) {
    const Shell shell;
    const Reply reply = run_page(shell, "docs/tutorial/staffing.md");
    ASSERT_EQ(reply.status, 0) << reply.err;

    std::istringstream staff(shell.read("staff.csv"));
    std::string row;
    std::getline(staff, row);
    EXPECT_EQ(row, "time,calls,agents");
    int rows = 0;
    for (; std::getline(staff, row); ++rows) {
        const double rate = std::stod(row.substr(row.find(',') + 1)) / 30;
        const int agents = std::stoi(row.substr(row.rfind(',') + 1));
        EXPECT_GE(service_level(rate, agents), 0.8) << row;
        EXPECT_LT(service_level(rate, agents - 1), 0.8) << row;
    }
    EXPECT_EQ(rows, 48);
    EXPECT_THAT(shell.read("staff.html"), says("48 of 48 rows", "The first agents to meet the goal"));
    EXPECT_THAT(shell.read("day.html"), says("service_level, by interval", "Future events"));
    EXPECT_EQ(std::ranges::count(shell.read("day.csv"), '\n'), 49);
}

}  // namespace
}  // namespace pnsim::test
