// The search partitions the problem. A part asks for the minimal siphons that lie within an allowed set and contain
// some required places. It finds any one minimal siphon S of the allowed set. Every other one lacks a place of S, so
// the part splits by the first such place. Two facts prune it: a minimal siphon is strongly connected, and it must
// contain the last allowed input of a transition that fills it.
#include "net/structure/minimal_siphons.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace pnsim::net {
namespace {

class SiphonSearch {
public:
    using Visit = std::function<void(std::span<const PlaceId>)>;

    SiphonSearch(const OrdinaryArcs& arcs, SetKind kind, WorkLimit limit, const Visit& visit)
        : allowed_(arcs, kind),
          limit_(std::move(limit)),
          visit_(visit),
          is_required_(arcs.places.size()),
          is_needed_(arcs.places.size()),
          place_seen_(arcs.places.size()),
          transition_seen_(arcs.transitions.size()) {}

    /// Each place in turn is required, and is then ruled out for the rest.
    bool run() {
        std::vector<PlaceId> all(is_required_.size());
        std::iota(all.begin(), all.end(), 0);
        allowed_.assign(all);
        for (const PlaceId first : all) {  // NOLINT(readability-use-anyofallof): the loop changes the search.
            if (!allowed_.contains(first)) continue;
            const std::size_t size = allowed_.size();
            require(first);
            if (!search()) return false;
            release(0);
            allowed_.restore(size);
            allowed_.remove(first, {});
        }
        return true;
    }

private:
    /// A part that has been split. Its next piece lacks `places[next]`, and has those before it.
    struct Split {
        std::vector<PlaceId> places;
        std::size_t next = 0;
        std::size_t allowed = 0;
        std::size_t required = 0;
    };

    bool is_stopped() {
        limit_.spend(allowed_.take_steps());
        return limit_.is_reached();
    }

    void require(PlaceId place) {
        if (std::exchange(is_required_[place], 1) == 0) required_.push_back(place);
    }

    void release(std::size_t count) {
        for (; required_.size() > count; required_.pop_back()) is_required_[required_.back()] = 0;
    }

    bool search() {
        std::vector<Split> splits;
        examine(splits);
        while (!splits.empty() && !is_stopped()) {
            Split& split = splits.back();
            if (split.next == split.places.size()) {
                splits.pop_back();
                continue;
            }
            allowed_.restore(split.allowed);
            release(split.required);
            if (split.next > 0) require(split.places[split.next - 1]);
            split.required = required_.size();
            if (allowed_.remove(split.places[split.next++], is_required_)) examine(splits);
        }
        return !is_stopped();
    }

    void examine(std::vector<Split>& splits) {
        if (!require_last_inputs()) {
            // The required places are a siphon themselves, so no other place can belong to a minimal one with them.
            if (is_minimal_alone()) report(required_);
            return;
        }
        if (!keep_strongly_connected()) return;
        require_last_inputs();
        Split split{.allowed = allowed_.size(), .required = required_.size()};
        // The fewer places of S are not required, the fewer pieces there are.
        shrink(Try::optional_places, true);
        shrink(Try::optional_places, false);
        shrink(Try::all_places, false);
        if (is_stopped()) return;
        std::ranges::copy_if(allowed_.members(), std::back_inserter(split.places),
                             [&](PlaceId place) { return is_required_[place] == 0; });
        // S may belong to another part, but a search that meets its limit should list all that it came across.
        report(allowed_.members());
        limit_.spend(steps_to_examine + 8 * split.places.size());
        splits.push_back(std::move(split));
    }

    void report(std::span<const PlaceId> places) {
        std::vector<PlaceId> sorted(places.begin(), places.end());
        std::ranges::sort(sorted);
        limit_.spend(4 * sorted.size());
        const auto [entry, is_new] = reported_.insert(std::move(sorted));
        if (!is_new) return;
        limit_.spend(steps_to_report * entry->size());
        visit_(*entry);
    }

    /// Returns whether some transition still fills a required place without taking from one.
    bool require_last_inputs() {
        const auto is_allowed = [&](PlaceId place) { return allowed_.contains(place); };
        std::vector<TransitionId> with_a_choice;
        ++stamp_;
        for (std::size_t i = 0; i < required_.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
            limit_.spend(1 + allowed_.givers()[required_[i]].size());
            for (const TransitionId t : allowed_.givers()[required_[i]]) {
                if (std::exchange(transition_seen_[t], stamp_) == stamp_) continue;
                limit_.spend(allowed_.inputs()[t].size());
                if (allowed_.inputs_inside(t) > 1) with_a_choice.push_back(t);
                if (allowed_.inputs_inside(t) == 1) require(*std::ranges::find_if(allowed_.inputs()[t], is_allowed));
            }
        }
        return std::ranges::any_of(with_a_choice, [&](TransitionId t) {
            return std::ranges::none_of(allowed_.inputs()[t], [&](PlaceId place) { return is_required_[place] != 0; });
        });
    }

    /// Whether the required places, which are a siphon, hold no smaller one.
    bool is_minimal_alone() {
        scratch_.assign(required_);
        std::swap(allowed_, scratch_);
        shrink(Try::all_places, false);
        const bool is_minimal = !is_stopped() && allowed_.size() == required_.size();
        std::swap(allowed_, scratch_);
        return is_minimal;
    }

    /// Stamps the allowed places that the first required one leads to, by way of these two kinds of neighbours.
    std::size_t stamp_reached(const LargestSiphon::Lists& of_place, const LargestSiphon::Lists& of_transition) {
        std::vector<PlaceId> reached{required_.front()};
        place_seen_[reached.front()] = ++stamp_;
        for (std::size_t i = 0; i < reached.size(); ++i) {
            limit_.spend(1 + of_place[reached[i]].size());
            for (const TransitionId t : of_place[reached[i]]) {
                if (std::exchange(transition_seen_[t], stamp_) == stamp_) continue;
                limit_.spend(of_transition[t].size());
                for (const PlaceId next : of_transition[t]) {
                    if (allowed_.contains(next) && std::exchange(place_seen_[next], stamp_) != stamp_)
                        reached.push_back(next);
                }
            }
        }
        return reached.size();
    }

    /// Removes what is not in one strong component with the required places. Returns false if that removes one of them.
    bool keep_strongly_connected() {
        const auto keep_reached = [&](const auto& of_place, const auto& of_transition) {
            if (stamp_reached(of_place, of_transition) == allowed_.size()) return true;
            const std::vector<PlaceId> members(allowed_.members().begin(), allowed_.members().end());
            return std::ranges::all_of(members, [&](PlaceId place) {
                return place_seen_[place] == stamp_ || allowed_.remove(place, is_required_);
            });
        };
        for (std::size_t before = 0; std::exchange(before, allowed_.size()) != allowed_.size();) {
            if (is_stopped() || !keep_reached(allowed_.givers(), allowed_.inputs()) ||
                !keep_reached(allowed_.takers(), allowed_.outputs())) {
                return false;
            }
        }
        return true;
    }

    enum class Try : bool { optional_places, all_places };

    /// Removes places for as long as a siphon remains. A place that could not go is needed, and so is each place whose
    /// removal would take a needed one with it. Those are tried next, nearest first, which makes a long circuit cheap.
    void shrink(Try tried, bool keeps_required) {
        const std::size_t members = allowed_.size();
        waiting_.assign(allowed_.members().begin(), allowed_.members().end());
        for (const PlaceId place : waiting_) is_needed_[place] = keeps_required ? is_required_[place] : 0;
        limit_.spend(2 * members);
        while (!waiting_.empty() && !is_stopped()) {
            const PlaceId place = waiting_.back();
            waiting_.pop_back();
            if (is_needed_[place] != 0 || (tried == Try::optional_places && is_required_[place] != 0)) continue;
            const std::size_t size = allowed_.size();
            if (allowed_.remove(place, is_needed_) && allowed_.size() > 0) continue;
            is_needed_[place] = 1;
            const std::span<const PlaceId> removed = allowed_.removed_since(size);
            if (waiting_.size() < 4 * members) waiting_.insert(waiting_.end(), removed.rbegin(), removed.rend());
            allowed_.restore(size);
        }
    }

    static constexpr std::uint64_t steps_to_examine = 200;
    /// This also bounds the memory of the sets that were found.
    static constexpr std::uint64_t steps_to_report = 200;

    LargestSiphon allowed_;
    LargestSiphon scratch_{allowed_};
    WorkLimit limit_;
    const Visit& visit_;
    std::set<std::vector<PlaceId>> reported_;
    std::vector<PlaceId> waiting_;  ///< the places that `shrink` has yet to try
    std::vector<PlaceId> required_;
    std::vector<std::uint8_t> is_required_;
    std::vector<std::uint8_t> is_needed_;
    std::uint64_t stamp_ = 0;  ///< the number of the present search of the graph, which marks what it has seen
    std::vector<std::uint64_t> place_seen_;
    std::vector<std::uint64_t> transition_seen_;
};

}  // namespace

bool for_each_minimal(const OrdinaryArcs& arcs, SetKind kind, WorkLimit limit,
                      const std::function<void(std::span<const PlaceId>)>& visit) {
    return SiphonSearch(arcs, kind, std::move(limit), visit).run();
}

}  // namespace pnsim::net
