// The rates of a continuous-time Markov chain, and what its solvers share.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "pnsim/support/diagnostic.hpp"
#include "statespace/explicit/state_set.hpp"

namespace pnsim::markov {

using statespace::StateId;

/// The generator matrix without its diagonal, stored as compressed sparse columns, since a balance equation sums what
/// flows into a state. It has no edges from a state to itself.
struct RateMatrix {
    std::vector<std::size_t> first{0};  ///< of each state's incoming edges, and their end
    std::vector<StateId> sources;
    std::vector<double> rates;
    std::vector<double> out;  ///< the rate at which each state is left

    [[nodiscard]] StateId size() const { return static_cast<StateId>(first.size() - 1); }
    [[nodiscard]] std::size_t edges() const { return sources.size(); }

    /// For each state, the sources of its incoming edges with their rates.
    using Incoming = std::vector<std::vector<std::pair<StateId, double>>>;

    [[nodiscard]] static RateMatrix from(const Incoming& into) {
        RateMatrix matrix{.out = std::vector<double>(into.size())};
        for (const auto& edges : into) {
            for (const auto& [source, rate] : edges) matrix.add(source, rate);
            matrix.end_state();
        }
        return matrix;
    }

    /// Adds an edge into the state that `end_state` will complete.
    void add(StateId source, double rate) {
        sources.push_back(source);
        rates.push_back(rate);
        out[source] += rate;
    }
    void end_state() { first.push_back(sources.size()); }

    template <class Visit>
    void for_each_into(StateId state, const Visit& visit) const {
        for (std::size_t e = first[state]; e < first[state + 1]; ++e) visit(sources[e], rates[e]);
    }
    [[nodiscard]] double flow_into(StateId state, const std::vector<double>& weights) const {
        double flow = 0;
        for_each_into(state, [&](StateId source, double rate) { flow += weights[source] * rate; });
        return flow;
    }
};

/// A bound on the relative rounding error of a figure that was computed without subtraction.
constexpr double rounding_error = 1e-13;

/// A limit ended the work. The note is for the report.
class CutShort : public std::runtime_error {
public:
    explicit CutShort(const std::string& cause, const std::string& hint = {})
        : std::runtime_error(cause), note_(cause, hint, DiagnosticCode::limit_reached) {}

    [[nodiscard]] const Note& note() const { return note_; }

private:
    Note note_;
};

inline void check_stop(const std::stop_token& stop) {
    if (stop.stop_requested()) throw CutShort("The solution was interrupted.");
}

/// A chain that restarts whenever it is absorbed must do so often enough for a double to hold the mean time between.
constexpr double min_restart_rate = 1e-300;

inline void check_restart_rate(double rate) {
    if (!(rate > min_restart_rate)) throw CutShort("The net takes too long to settle for a number to express it.");
}

[[noreturn]] inline void throw_limit_of_search(std::uint64_t states, bool is_of_memory) {
    throw CutShort("The search met its limit at " + std::to_string(states) + " markings.",
                   std::string("Raise ") +
                       (is_of_memory ? "`SearchLimits::most_bytes`" : "`SearchLimits::most_states`") +
                       ", or simulate the net with pnsim run");
}

}  // namespace pnsim::markov
