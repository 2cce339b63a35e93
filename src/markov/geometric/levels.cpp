// Explores the boundary and the phases of a quasi-birth-and-death process.
#include "markov/geometric/levels.hpp"

#include <algorithm>
#include <cstdlib>

#include "markov/ctmc.hpp"
#include "net/semantics/saturation.hpp"

namespace pnsim::markov {
namespace {

constexpr StateId max_boundary_states = 300'000;

/// The search for one choice of the first level and the width.
class LevelSearch {
public:
    LevelSearch(const MarkovNet& markov, PlaceId place, Tokens threshold, Tokens width)
        : needed_threshold(threshold), needed_width(width), net_(markov.net) {
        levels.place = place;
        levels.width = width;
        // Just above the threshold there may still be markings that no higher level has, such as those with idle
        // servers.
        levels.first = threshold + 2 * width;
        number_of(net_.initial_marking());
    }

    /// Returns false if a firing shows that the threshold or the width must be raised.
    bool expand(StateId state) {
        const Marking& from = levels.states[state];
        const net::MarkingRule rule(net_, from);
        const std::vector<TransitionId> firable = rule.firable();
        levels.vanishing.push_back(!firable.empty() && !net_.transitions[firable.front()].is_timed());
        std::vector<Levels::Move>& moves = levels.moves.emplace_back();
        double total = 0;
        for (const TransitionId t : firable) {
            rule.fire(t, next_);
            Levels::Move move{t, rate_or_weight_of(net_, t, from)};
            if (!aim(from[levels.place], move)) return false;
            moves.push_back(move);
            total += move.rate;
        }
        for (Levels::Move& move : moves) move.rate /= levels.vanishing.back() ? total : 1;
        return true;
    }

    Levels levels;
    Tokens needed_threshold;
    Tokens needed_width;

private:
    StateId number_of(const Marking& marking) {
        const StateId state = levels.states.add(marking);
        if (state < levels.phase_of.size()) return state;
        const bool is_phase = marking[levels.place] >= levels.first;
        levels.phase_of.push_back(is_phase ? static_cast<StateId>(levels.phases.size()) : none);
        if (is_phase) levels.phases.push_back(state);
        return state;
    }

    bool aim(Tokens before, Levels::Move& move) {
        Tokens& after = next_[levels.place];
        const bool is_above = after >= levels.first + levels.width;
        if (before >= needed_threshold && std::abs(after - before) > levels.width) {
            needed_width = std::abs(after - before);
            return false;
        }
        if (before < levels.first) {
            if (is_above) needed_threshold = after;
            if (!is_above) move.target = number_of(next_);
            return !is_above;
        }
        move.step = is_above ? 1 : (after < levels.first ? -1 : 0);
        if (move.step < 0) move.target = number_of(next_);
        after -= move.step * levels.width;
        const StateId phase = number_of(next_);
        if (move.step >= 0) move.target = phase;
        move.phase = levels.phase_of[phase];
        return true;
    }

    const CompiledNet& net_;
    Marking next_;
};

}  // namespace

Matrix Levels::rates(int step) const {
    Matrix found(phases.size());
    for (std::size_t phase = 0; phase < phases.size(); ++phase) {
        for (const Move& move : moves[phases[phase]]) {
            if (move.step == step) found[phase][move.phase] += move.rate;
        }
    }
    return found;
}

std::optional<Levels> levels_of(const MarkovNet& markov, PlaceId place, std::size_t max_phases, Resources& resources) {
    const std::optional<Tokens> last = net::last_threshold(markov.net, net::Region(markov.net, {&place, 1}, 1));
    if (!last) return std::nullopt;
    const auto max_states = std::min<std::uint64_t>(
        {max_boundary_states, resources.limits.most_states, resources.bytes / (2000 + 8 * markov.net.places.size())});
    Tokens threshold = std::max({*last, markov.net.places[place].initial, Tokens{1}});
    Tokens width = 1;
    constexpr int max_attempts = 20;
    for (int attempt = 0; attempt < max_attempts && threshold < max_boundary_states && width < max_boundary_states;
         ++attempt) {
        LevelSearch search(markov, place, threshold, width);
        const Levels& found = search.levels;
        StateId state = 0;
        for (; state < found.states.size() && search.expand(state); ++state) {
            check_stop(resources.limits.stop);
            if (found.states.size() > max_states || found.phases.size() > max_phases) return std::nullopt;
        }
        if (state == found.states.size()) return std::move(search.levels);
        threshold = search.needed_threshold;
        width = search.needed_width;
    }
    return std::nullopt;
}

}  // namespace pnsim::markov
