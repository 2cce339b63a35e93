// Each round is half as long again as the one before, so a method that needs n steps for a formula gets them after a
// small multiple of n in all, whatever the other formulas are. A goal that outlasts the first rounds also gets a net
// that is reduced for it, on which the same methods work.
#include "statespace/properties/portfolio.hpp"

#include <algorithm>
#include <list>
#include <set>

#include "statespace/properties/cheap_methods.hpp"
#include "statespace/properties/full_search.hpp"
#include "statespace/properties/reduction.hpp"
#include "support/memory_limit.hpp"

namespace pnsim::statespace::properties {
namespace {

constexpr std::uint64_t first_turn = 20'000;
constexpr std::uint64_t first_turn_of_costly_methods = 200'000;
/// Once no complete search is left, the other methods go on until their turns are at most this long.
constexpr std::uint64_t longest_last_turn = 100'000'000;
constexpr std::size_t most_reduced_nets = 8;

SearchLimits with_share_of_memory(SearchLimits limits, std::uint64_t divisor) {
    *limits.most_bytes /= divisor;
    return limits;
}

/// All the methods on one net.
class Solver {
public:
    Solver(const CoreNet& net, std::optional<PlainNet> plain, Facts& facts, Effort& effort, const SearchLimits& limits,
           const Methods& methods)
        : net_(net),
          facts_(facts),
          limits_(limits),
          methods_(methods),
          cheap_(net, std::move(plain), facts, effort, with_share_of_memory(limits, 6)) {}

    [[nodiscard]] CheapMethods& cheap() { return cheap_; }
    [[nodiscard]] bool is_complete() const {
        return (listing_ && listing_->is_complete()) || (diagrams_ && diagrams_->is_complete());
    }
    [[nodiscard]] bool has_full_search() const { return methods_.listing || methods_.diagrams; }
    [[nodiscard]] Cutoff cutoff() const { return cutoff_; }

    /// `agenda` gives what is open at that moment.
    void take_round(const std::function<Agenda()>& agenda, std::uint64_t steps) {
        const auto in_turn = [&](bool takes_part, const auto& method) {
            if (!takes_part || limits_.stop.stop_requested()) return;
            if (const Agenda open = agenda(); !open.is_empty()) method(open);
        };
        const bool is_listed = listing_ && listing_->is_complete();
        const std::uint64_t cheap_steps = is_complete() ? steps / 4 : steps;
        in_turn(methods_.walks && !is_listed, [&](const Agenda& open) { cheap_.walk(open, cheap_steps); });
        in_turn(methods_.equation && !is_listed, [&](const Agenda& open) { cheap_.solve_equation(open, cheap_steps); });
        in_turn(methods_.local_search && !is_listed, [&](const Agenda& open) {
            cheap_.search_locally(open, open.formulas.empty() ? cheap_steps : 3 * steps);
        });
        in_turn(methods_.listing, [&](const Agenda& open) { list(open, steps / 2); });
        in_turn(methods_.diagrams && steps >= first_turn_of_costly_methods,
                [&](const Agenda& open) { saturate(open, 3 * steps); });
    }

private:
    void list(const Agenda& agenda, std::uint64_t steps) {
        if (!listing_)
            listing_ = listing_search(net_, facts_, with_share_of_memory(limits_, 3), !agenda.formulas.empty());
        const std::optional<Cutoff> cutoff = listing_->take_turn(agenda, steps);
        if (listing_->is_complete() || listing_->has_proved_unbounded())
            end(diagrams_, methods_.diagrams, Cutoff::none);
        if (cutoff) end(listing_, methods_.listing, *cutoff);
    }

    void saturate(const Agenda& agenda, std::uint64_t steps) {
        if (!diagrams_) diagrams_ = diagram_search(net_, facts_, with_share_of_memory(limits_, 2));
        const std::optional<Cutoff> cutoff = diagrams_ ? diagrams_->take_turn(agenda, steps) : Cutoff::none;
        if (cutoff) end(diagrams_, methods_.diagrams, *cutoff);
    }

    void end(std::unique_ptr<FullSearch>& search, bool& takes_part, Cutoff cutoff) {
        search.reset();
        takes_part = false;
        if (cutoff != Cutoff::none) cutoff_ = cutoff;
    }

    const CoreNet& net_;
    Facts& facts_;
    SearchLimits limits_;
    Methods methods_;
    CheapMethods cheap_;
    std::unique_ptr<FullSearch> listing_;
    std::unique_ptr<FullSearch> diagrams_;
    Cutoff cutoff_ = Cutoff::none;
};

/// A net that is reduced for the goals about some places.
struct ReducedNet {
    std::vector<PlaceId> observed;
    std::size_t moves_before = 0;  ///< in the whole net, when this was made
    CoreNet net;
    std::optional<Solver> solver;
};

class Portfolio {
public:
    Portfolio(const CoreNet& net, Facts& facts, std::span<Query> queries, const SearchLimits& limits,
              const Methods& methods)
        : net_(net),
          facts_(facts),
          queries_(queries),
          limits_(limits),
          methods_(methods),
          effort_(limits.stop),
          whole_(net, PlainNet::of(net), facts, effort_, share_of_whole(), methods) {}

    Cutoff run(const std::function<void(std::size_t)>& progress) {
        const auto agenda_with_progress = [&] {
            const Agenda& open = agenda();
            const auto is_answered = [](const Query& query) { return query.answer.has_value(); };
            if (progress) progress(static_cast<std::size_t>(std::ranges::count_if(queries_, is_answered)));
            return open;
        };
        const std::uint64_t last_turn = std::clamp(std::min(limits_.most_states, longest_last_turn) * 20,
                                                   2 * first_turn_of_costly_methods, longest_last_turn);
        for (std::uint64_t steps = first_turn; !agenda().is_empty();
             steps = std::min(steps + steps / 2, 100 * longest_last_turn)) {
            if (limits_.stop.stop_requested()) return Cutoff::interrupted;
            if (!whole_.has_full_search() && steps > last_turn) return whole_.cutoff();
            whole_.take_round(agenda_with_progress, steps);
            if (steps < first_turn_of_costly_methods || agenda().is_empty() || whole_.is_complete()) continue;
            if (methods_.equation) whole_.cheap().drop_dead_moves(steps / 2);
            if (methods_.reductions) work_on_reduced_nets(steps);
        }
        return Cutoff::none;
    }

private:
    /// The reduced nets together get a quarter of the memory.
    [[nodiscard]] SearchLimits share_of_whole() const {
        SearchLimits limits = limits_;
        *limits.most_bytes -= *limits.most_bytes / 4;
        return limits;
    }

    const Agenda& agenda() {
        if (version_ != facts_.version()) agenda_ = update(queries_, facts_);
        version_ = facts_.version();
        return agenda_;
    }

    Agenda agenda_about(const std::vector<PlaceId>& observed) {
        Agenda part{.goals = agenda().goals};
        std::erase_if(part.goals, [&](Literal goal) {
            return !facts_.table()[goal].is_linear || !std::ranges::includes(observed, facts_.table().places_of(goal));
        });
        return part;
    }

    void add_reduced_net(const std::vector<PlaceId>& observed, const PlainNet& whole) {
        const auto has_these = [&](const ReducedNet& other) { return other.observed == observed; };
        if (reduced_.size() == most_reduced_nets || std::ranges::any_of(reduced_, has_these) ||
            !tried_.emplace(observed, whole.moves.size()).second)
            return;
        PlainNet plain = reduced_for(whole, observed);
        if (10 * plain.moves.size() > 9 * net_.transitions.size()) return;
        ReducedNet& added = reduced_.emplace_back();
        added.observed = observed;
        added.moves_before = whole.moves.size();
        added.net = plain.as_core_net(net_);
        SearchLimits limits = with_share_of_memory(limits_, 4 * most_reduced_nets);
        limits.progress = nullptr;
        added.solver.emplace(added.net, std::move(plain), facts_, effort_, limits, methods_);
    }

    void work_on_reduced_nets(std::uint64_t steps) {
        const std::optional<PlainNet>& whole = whole_.cheap().plain();
        if (!whole || !whole->is_exact) return;
        // A net is reduced anew once many more moves have turned out to be dead.
        reduced_.remove_if([&](const ReducedNet& one) {
            return agenda_about(one.observed).is_empty() || 10 * whole->moves.size() < 9 * one.moves_before;
        });
        for (const Literal goal : std::vector(agenda().goals)) {
            if (facts_.table()[goal].is_linear && !effort_.is_stopped())
                add_reduced_net(facts_.table().places_of(goal), *whole);
        }
        const std::uint64_t total = agenda().formulas.empty() ? steps : steps / 4;
        for (ReducedNet& one : reduced_) {
            one.solver->take_round([&] { return agenda_about(one.observed); },
                                   std::max(first_turn_of_costly_methods, total / reduced_.size()));
        }
    }

    const CoreNet& net_;
    Facts& facts_;
    std::span<Query> queries_;
    SearchLimits limits_;
    Methods methods_;
    Effort effort_;
    Solver whole_;
    std::list<ReducedNet> reduced_;
    std::set<std::pair<std::vector<PlaceId>, std::size_t>> tried_;
    Agenda agenda_;
    std::optional<std::uint64_t> version_;
};

}  // namespace

Cutoff answer_queries(const CoreNet& net, Facts& facts, std::span<Query> queries, SearchLimits limits,
                      const Methods& methods, const std::function<void(std::size_t)>& progress) {
    if (!limits.most_bytes) limits.most_bytes = default_memory_limit();
    return Portfolio(net, facts, queries, limits, methods).run(progress);
}

}  // namespace pnsim::statespace::properties
