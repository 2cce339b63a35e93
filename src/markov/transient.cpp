// Uniformisation, either step by step or, for a small chain with a long horizon, by repeated squaring.
#include "markov/transient.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "markov/poisson.hpp"

namespace pnsim::markov {
namespace {

using Vector = std::vector<double>;

constexpr double max_transient_work = 1e11;
constexpr double max_dense_states = 3000;

/// Sums the steps of the uniformised chain, each weighted by its Poisson probability.
Transient uniformise(const RateMatrix& matrix, Vector now, double horizon, double uniformisation_rate, ThreadPool& pool,
                     const std::stop_token& stop) {
    const Poisson steps(uniformisation_rate * horizon);
    const std::size_t count = steps.first + steps.exactly.size();
    Transient found{Vector(now.size()), Vector(now.size()), rounding_error + 4e-16 * static_cast<double>(count)};
    Vector next(now.size());
    double ends = 0;
    double stays = 0;
    const std::function<void(std::size_t, std::size_t)> step = [&](std::size_t begin, std::size_t end) {
        for (auto i = static_cast<StateId>(begin); i < end; ++i) {
            found.at_end[i] += ends * now[i];
            found.time[i] += stays * now[i];
            const double share =
                ((uniformisation_rate - matrix.out[i]) * now[i] + matrix.flow_into(i, now)) / uniformisation_rate;
            next[i] = share < 1e-200 ? 0 : share;  // subnormal numbers are slow
        }
    };
    for (std::size_t k = 0; k < count; ++k) {
        check_stop(stop);
        ends = k < steps.first ? 0 : steps.exactly[k - steps.first];
        stays = (k < steps.first ? 1 : steps.more[k - steps.first]) / uniformisation_rate;
        pool.for_pieces(now.size(), step);
        now.swap(next);
    }
    return found;
}

Vector times(const Vector& row, const std::vector<Vector>& square) {
    Vector product(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
        if (row[i] < 1e-150) continue;
        for (std::size_t j = 0; j < row.size(); ++j) product[j] += row[i] * square[i][j];
    }
    return product;
}

/// Solves a short span from every state and doubles it, so that the work grows only with the logarithm of the horizon.
/// `moves` becomes the probabilities of going from each state to each in that time.
Transient uniformise_by_squaring(const RateMatrix& matrix, const Vector& start, double horizon,
                                 double uniformisation_rate, ThreadPool& pool, const std::stop_token& stop,
                                 std::vector<Vector>& moves) {
    const int doublings = std::max(0, std::ilogb(uniformisation_rate * horizon)) + 1;
    const double span = std::ldexp(horizon, -doublings);
    Transient found = uniformise(matrix, start, span, uniformisation_rate, pool, stop);
    for (std::size_t i = 0; i < start.size(); ++i) {
        Vector unit(start.size());
        unit[i] = 1;
        moves.push_back(uniformise(matrix, std::move(unit), span, uniformisation_rate, pool, stop).at_end);
    }
    for (int round = 0; round < doublings; ++round) {
        check_stop(stop);
        std::ranges::transform(found.time, times(found.time, moves), found.time.begin(), std::plus{});
        std::vector<Vector> twice(moves.size());
        pool.for_each(moves.size(), [&](std::size_t i) { normalise(twice[i] = times(moves[i], moves)); });
        moves = std::move(twice);
    }
    found.at_end = times(start, moves);
    found.error *= doublings;
    return found;
}

}  // namespace

void solve_transient(const RateMatrix& matrix, Vector start, Spans spans, ThreadPool& pool, const std::stop_token& stop,
                     const std::function<void(const Transient&)>& visit) {
    const double fastest = std::ranges::max(matrix.out);
    const double uniformisation_rate = fastest > 0 ? 1.02 * fastest : 1;
    const double steps = uniformisation_rate * spans.length * static_cast<double>(spans.count);
    const double size = matrix.size();
    const double stepping = steps * (static_cast<double>(matrix.edges()) + 4 * size + 20);
    const double doubling =
        steps > 1e3 && size <= max_dense_states ? std::log2(steps) * size * size * size / 4 : net::infinity;
    if (!(std::min(stepping, doubling) <= max_transient_work)) {
        throw CutShort(fmt::format(
            "Reaching that time would take {:.2g} steps over {} states. Give a shorter `SolveOptions::until`, or none "
            "for the steady state.",
            steps, matrix.size()));
    }
    std::vector<Vector> moves;
    Transient span = doubling < stepping
                         ? uniformise_by_squaring(matrix, start, spans.length, uniformisation_rate, pool, stop, moves)
                         : uniformise(matrix, std::move(start), spans.length, uniformisation_rate, pool, stop);
    const double error_of_one = span.error;
    visit(span);
    for (std::size_t i = 1; i < spans.count; ++i) {
        check_stop(stop);
        // Each moment of a span lies one span after a moment of the one before, so the times move on as the end does.
        span = moves.empty() ? uniformise(matrix, std::move(span.at_end), spans.length, uniformisation_rate, pool, stop)
                             : Transient{times(span.time, moves), times(span.at_end, moves)};
        span.error = error_of_one * static_cast<double>(i + 1);
        visit(span);
    }
}

}  // namespace pnsim::markov
