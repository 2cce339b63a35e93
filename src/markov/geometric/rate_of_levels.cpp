// Computes G by logarithmic reduction, in a form without subtraction, and R from G.
#include "markov/geometric/rate_of_levels.hpp"

#include <algorithm>
#include <cmath>

#include "markov/saturated_chain.hpp"

namespace pnsim::markov {
namespace {

/// Each round doubles the number of levels that are accounted for. More levels would overflow a count of tokens.
constexpr std::size_t max_doublings = 46;

std::vector<double> exits_by(const Matrix& one, const Matrix& other) { return (one + other).row_sums(); }

double greatest_row_sum(const Matrix& matrix) { return std::ranges::max(matrix.row_sums()); }

/// The probability of each phase when the level below is first reached. `up` and `down` are the probabilities of the
/// next change of level. Each round looks only at every other level of the round before.
std::optional<Matrix> first_passages(Matrix up, Matrix down, const std::stop_token& stop) {
    Matrix passages = down;
    Matrix still_above = up;
    for (std::size_t round = 0; !(greatest_row_sum(still_above) < 1e-30); ++round) {
        check_stop(stop);
        const Matrix twice_up = up * up;
        const Matrix twice_down = down * down;
        const std::optional<Matrix> visits = fundamental_matrix(up * down + down * up, exits_by(twice_up, twice_down));
        if (!visits || round == max_doublings) return std::nullopt;
        up = *visits * twice_up;
        down = *visits * twice_down;
        passages = std::move(passages) + still_above * down;
        still_above = still_above * up;
    }
    passages.normalise_rows();
    return passages;
}

/// The phases in which a level can be entered. Only these matter to G, and they are often half of all.
std::vector<std::size_t> entry_phases(const Levels& levels) {
    std::vector<bool> is_entered(levels.phases.size());
    for (const StateId state : levels.phases) {
        for (const Levels::Move& move : levels.moves[state]) {
            if (move.step != 0) is_entered[move.phase] = true;
        }
    }
    std::vector<std::size_t> entries;
    for (std::size_t phase = 0; phase < is_entered.size(); ++phase) {
        if (is_entered[phase]) entries.push_back(phase);
    }
    return entries;
}

Matrix part_of(const Matrix& whole, const std::vector<std::size_t>& chosen) {
    Matrix part(chosen.size());
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        for (std::size_t j = 0; j < chosen.size(); ++j) part[i][j] = whole[chosen[i]][chosen[j]];
    }
    return part;
}

}  // namespace

bool drifts_down(const Levels& levels, Resources& resources) {
    RateMatrix::Incoming into(levels.phases.size());
    for (StateId phase = 0; phase < into.size(); ++phase) {
        for (const Levels::Move& move : levels.moves[levels.phases[phase]]) {
            if (move.phase != phase) into[move.phase].emplace_back(phase, move.rate);
        }
    }
    const RateMatrix matrix = RateMatrix::from(into);
    const LongRun long_run(matrix, resources, Accuracy::best);
    return !long_run.is_iterated && std::ranges::all_of(long_run.classes, [&](const LongRun::ClosedClass& closed) {
        Drift drift;
        // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): it is a loop in a lambda.
        for (std::size_t i = 0; i < closed.members.size(); ++i) {
            for (const Levels::Move& move : levels.moves[levels.phases[closed.members[i]]]) {
                drift.mean += closed.shares[i] * move.rate * move.step;
                drift.error += long_run.error * closed.shares[i] * move.rate * std::abs(move.step);
            }
        }
        return drift.is_down();
    });
}

std::optional<RepeatingPart> solve_repeating_part(const Levels& levels, const std::stop_token& stop) {
    const Matrix up = levels.rates(1);
    const Matrix within = levels.rates(0);
    const Matrix down = levels.rates(-1);
    const std::optional<Matrix> times = fundamental_matrix(within, exits_by(up, down));
    if (!times) return std::nullopt;
    const std::vector<std::size_t> entries = entry_phases(levels);
    const std::optional<Matrix> from_entries =
        first_passages(part_of(*times * up, entries), part_of(*times * down, entries), stop);
    if (!from_entries) return std::nullopt;
    Matrix passages(up.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
        for (std::size_t j = 0; j < entries.size(); ++j) passages[entries[i]][entries[j]] = (*from_entries)[i][j];
    }
    RepeatingPart found{.returns = up * passages};
    const std::optional<Matrix> times_before_descent = fundamental_matrix(within + found.returns, down.row_sums());
    if (!times_before_descent) return std::nullopt;
    for (Matrix power = up * *times_before_descent; !(greatest_row_sum(power) < 1e-290);) {
        check_stop(stop);
        if (found.powers.size() == max_doublings) return std::nullopt;
        found.powers.push_back(power);
        power = power * power;
    }
    if (found.powers.empty()) return std::nullopt;
    return found;
}

}  // namespace pnsim::markov
