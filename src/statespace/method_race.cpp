// Chooses between the explicit search and decision diagrams by running both in turns, since nothing in a net's text
// tells which is the quicker. The turns are measured in steps, so the winner is the same on every machine.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "statespace/explicit/marking_search.hpp"
#include "statespace/findings.hpp"
#include "statespace/symbolic/order_race.hpp"
#include "statespace/symbolic/symbolic_space.hpp"

namespace pnsim::statespace {
namespace {

std::uint64_t at_most_64_bits(const std::string& digits) {
    std::uint64_t number = UINT64_MAX;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
}

/// Gives each verdict that the diagrams had no time for the answer of the part that was listed.
void fill_gaps(Reachability& found, Reachability listed) {
    found.graph = std::move(listed.graph);
    if (!found.find) found.find = std::move(listed.find);
    if (!found.assertion) found.assertion = std::move(listed.assertion);
    for (std::size_t i = found.formulas.size(); i < listed.formulas.size(); ++i)
        found.formulas.push_back(listed.formulas[i]);
    if (!found.soundness) found.soundness = std::move(listed.soundness);
    if (!listed.verdicts) return;
    using Verdicts = Reachability::Verdicts;
    Verdicts& verdicts = found.verdicts ? *found.verdicts : found.verdicts.emplace();
    if (!verdicts.live.holds) verdicts.lost_transition = listed.verdicts->lost_transition;
    if (!verdicts.dead_transitions) verdicts.dead_transitions = listed.verdicts->dead_transitions;
    if (verdicts.liveness.empty()) verdicts.liveness = listed.verdicts->liveness;
    for (const auto verdict : {&Verdicts::safe, &Verdicts::conservative, &Verdicts::deadlock, &Verdicts::quasi_live,
                               &Verdicts::live, &Verdicts::reversible, &Verdicts::home_state}) {
        if (!(verdicts.*verdict).holds) verdicts.*verdict = *listed.verdicts.*verdict;
    }
    if (!verdicts.safe.holds) verdicts.safe.holds = found.max_in_place <= 1;
    if (!verdicts.deadlock.holds) verdicts.deadlock.holds = found.deadlocks > 0;
}

class MethodRace {
public:
    MethodRace(const CoreNet& net, const Questions& questions, const ReachOptions& options)
        : net_(net),
          questions_(questions),
          options_(options),
          is_forced_(options.method == SearchMethod::symbolic),
          listing_(net, questions, options),
          budget_(options.limits),
          most_bytes_(budget_.most_bytes()) {
        for (const net::Transition& transition : net.transitions) tests_ += transition.tests.size();
    }

    Reachability run() {
        // A small net is done before a diagram would have begun. Verdicts cost diagrams far more than a count does.
        const std::uint64_t head_start = is_forced_ || options_.count_only ? 100'000 : 5'000'000;
        listing_.limit_bytes(most_bytes_ / 2);
        while (!listing_.has_ended() && listing_steps() < head_start) listing_.go_on();
        if (listing_has_won()) return finish_listing();
        steps_granted_ = listing_steps();
        budget_.on_pause([this] { give_listing_a_turn(); });
        try {
            search_with_diagrams();
        } catch (const symbolic::Stopped& stopped) {
            if (is_forced_ && stopped.cutoff == Cutoff::memory) return partial(stopped.cutoff);
            if (stopped.cutoff == Cutoff::interrupted) return partial(stopped.cutoff);
            if (stopped.cutoff == Cutoff::memory && found_.digits && !can_be_listed()) return partial(stopped.cutoff);
            return finish_listing();
        } catch (const Error&) {
            if (!orders_) throw;
            // A level can be asked about local states that no marking has, so only the list can tell if this is a
            // fault.
            if (is_forced_)
                refuse_symbolic(net_, "a formula has no meaning in a marking that they tried, or a count overflows");
            return finish_listing();
        }
        if (options_.states_to_draw > 0) draw_near_start();
        return std::move(found_);
    }

private:
    [[nodiscard]] std::uint64_t listing_steps() const {
        const Explorer& explorer = listing_.explorer();
        return explorer.edges() * (3 + explorer.packing().words()) / 2 + explorer.expanded() * (2 + tests_ / 200);
    }

    [[nodiscard]] bool listing_has_won() const {
        return listing_.is_unbounded() || (listing_.explorer().is_complete() && !is_forced_);
    }

    /// Whether the markings that the diagrams have found so far would fit into a list.
    [[nodiscard]] bool can_be_listed() const {
        const auto bytes = static_cast<double>(8 + listing_.explorer().packing().words() * sizeof(Word));
        return markings_found_ < StateSet::most_states && markings_found_ * bytes < static_cast<double>(most_bytes_);
    }

    /// The list gets as many steps as the diagrams, unless they have shown that it has far to go. It then keeps a few,
    /// to find a pump if there may be one.
    void give_listing_a_turn() {
        if (orders_) markings_found_ = std::max(markings_found_, orders_->markings_found());
        if (options_.limits.progress && markings_found_ > static_cast<double>(listing_.explorer().states()))
            options_.limits.progress(static_cast<std::uint64_t>(std::min(markings_found_, 0x1p63)));
        const std::uint64_t steps = budget_.spent() - std::exchange(steps_matched_, budget_.spent());
        const double steps_needed = markings_found_ * static_cast<double>(listing_steps() + 1) /
                                    static_cast<double>(listing_.explorer().expanded() + 1);
        const bool is_rival = !is_forced_ && can_be_listed();
        if (is_rival && steps_needed < std::max(1e9, 8 * static_cast<double>(budget_.spent()))) {
            steps_granted_ += steps;
        } else if (is_rival || (listing_.may_be_unbounded() && !found_.digits)) {
            steps_granted_ += steps / 16;
        }
        if (listing_.cutoff() == Cutoff::none)
            listing_.limit_bytes(std::min(most_bytes_ / 2, most_bytes_ - budget_.bytes()));
        try {
            while (!listing_.has_ended() && listing_steps() < steps_granted_) listing_.go_on();
        } catch (const Error&) {
            fault_ = std::current_exception();
        }
        if (fault_ || listing_has_won()) throw symbolic::Stopped(Cutoff::none);
        budget_.limit_bytes(most_bytes_ - std::min(most_bytes_, listing_.explorer().bytes()));
    }

    void search_with_diagrams() {
        const bool has_question = questions_.find || questions_.assertion || !questions_.formulas.empty();
        // Merged places give no more than the counts, but give them far sooner, so that Ctrl-C has them to show.
        if (!questions_.finals) {
            orders_.emplace(net_, budget_, symbolic::Keeps::counts);
            const auto count = [&] { note_counts(*finished_space()); };
            if (options_.count_only && !has_question) return count();
            if (orders_->has_merged_places()) budget_.within(10'000'000, count);
        }
        orders_.emplace(net_, budget_, symbolic::Keeps::graph);
        const std::unique_ptr<symbolic::SymbolicSpace> space = finished_space();
        const SearchRecord record = note_counts(*space);
        add_answers(record, questions_, options_, found_);
        if (options_.count_only) return;
        if (!options_.all_levels)
            space->limit_details(100'000'000 + 2 * budget_.spent(), 300'000'000 + 4 * budget_.spent());
        add_verdicts(record, found_);
        const char* const hint = "`ReachOptions::all_levels` lets it finish";
        if (space->has_left_out_a_witness())
            found_.notes.push_back(
                Note("The search for shortest witnesses was cut short, so some verdicts have none", hint));
        if (std::ranges::count(found_.verdicts->liveness, std::optional<Liveness>()) > 0)
            found_.notes.push_back(Note("The search for cycles was cut short, which leaves some levels unknown", hint));
    }

    std::unique_ptr<symbolic::SymbolicSpace> finished_space() {
        auto space = std::make_unique<symbolic::SymbolicSpace>(orders_->run(), questions_.final_markings());
        orders_.reset();
        return space;
    }

    SearchRecord note_counts(const symbolic::SymbolicSpace& space) {
        const Reachability::Digits counts = space.counts();
        SearchRecord record{space, no_proofs_, space.place_bounds(), questions_.final_markings()};
        found_ = bounds_of(record);
        found_.method = SearchMethod::symbolic;
        found_.digits = counts;
        found_.states = at_most_64_bits(counts.states);
        found_.edges = at_most_64_bits(counts.edges);
        found_.deadlocks = at_most_64_bits(counts.deadlocks);
        found_.vanishing = at_most_64_bits(counts.vanishing);
        markings_found_ = static_cast<double>(found_.states);
        return record;
    }

    /// Leaves all the time and the memory to the list.
    Reachability finish_listing() {
        if (fault_) std::rethrow_exception(fault_);
        orders_.reset();
        listing_.limit_bytes(most_bytes_);
        while (!listing_.has_ended()) listing_.go_on();
        return listing_.cutoff() == Cutoff::none ? listing_.findings() : partial(listing_.cutoff());
    }

    Reachability partial(Cutoff cutoff) {
        orders_.reset();
        Reachability listed = listing_.findings(cutoff);
        if (listed.is_complete() || listed.pump) return listed;
        if (!found_.digits) {
            if (markings_found_ > static_cast<double>(listed.states))
                listed.notes.emplace_back(fmt::format(
                    "Decision diagrams had found about {:.2g} markings, and there may be more.", markings_found_));
            return listed;
        }
        fill_gaps(found_, std::move(listed));
        found_.cutoff = cutoff;
        found_.notes.emplace_back(
            "The counts and the bounds are those of all the markings. Only some answers are missing.");
        return std::move(found_);
    }

    void draw_near_start() {
        ReachOptions few = options_;
        few.limits.most_states = std::max(options_.states_to_draw, listing_.explorer().states());
        MarkingSearch search(net_, questions_, few);
        while (!search.has_ended()) search.go_on();
        found_.graph = search.findings().graph;
    }

    const CoreNet& net_;
    const Questions& questions_;
    const ReachOptions& options_;
    bool is_forced_;
    MarkingSearch listing_;
    symbolic::Budget budget_;
    std::uint64_t most_bytes_;
    std::optional<symbolic::OrderRace> orders_;
    std::uint64_t tests_ = 0;
    std::uint64_t steps_granted_ = 0;  ///< to the list
    std::uint64_t steps_matched_ = 0;  ///< of the diagrams
    double markings_found_ = 1;
    Proofs no_proofs_;
    std::exception_ptr fault_;  ///< what the list has thrown
    Reachability found_;        ///< what the diagrams have answered so far
};

std::optional<std::string> why_only_listed(const CoreNet& net, const ReachOptions& options) {
    if (options.limits.most_states != SearchLimits{}.most_states)
        return "they do not list the states, so `SearchLimits::most_states` cannot stop them";
    if (options.write_states || options.write_edges) return "they do not list the states and the edges for a file";
    return symbolic::why_not_encodable(net);
}

}  // namespace

void refuse_symbolic(const CoreNet& net, const std::string& reason, const std::string& hint) {
    throw Error(net.position, "decision diagrams cannot be used: " + reason, hint);
}

Reachability reach_untimed(const CoreNet& net, const Questions& questions, const ReachOptions& options) {
    if (options.method != SearchMethod::explicit_search) {
        const std::optional<std::string> obstacle = why_only_listed(net, options);
        if (!obstacle) return MethodRace(net, questions, options).run();
        if (options.method == SearchMethod::symbolic) refuse_symbolic(net, *obstacle);
    }
    MarkingSearch search(net, questions, options);
    while (!search.has_ended()) search.go_on();
    return search.findings();
}

}  // namespace pnsim::statespace
