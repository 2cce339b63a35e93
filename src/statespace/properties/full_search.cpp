// Labels the states of a complete search, and runs the explicit search in turns.
#include "statespace/properties/full_search.hpp"

#include <algorithm>

#include "statespace/coverability/omega_marking.hpp"
#include "statespace/explicit/marking_space.hpp"
#include "statespace/logic/proofs.hpp"

namespace pnsim::statespace::properties {
namespace {

class ListingSearch final : public FullSearch {
public:
    ListingSearch(const CoreNet& net, Facts& facts, const SearchLimits& limits, bool keeps_edges)
        : net_(net),
          facts_(facts),
          stop_(limits.stop),
          has_limit_(limits.most_states != SearchLimits{}.most_states),
          explorer_(net, keeps_edges ? Keep::targets : Keep::nothing, limits),
          space_(explorer_, nullptr) {}

    std::optional<Cutoff> take_turn(const Agenda& agenda, std::uint64_t steps) override {
        constexpr std::size_t states_if_unbounded = 2'000'000;
        Cutoff cutoff = explore(steps);
        if (explorer_.is_complete()) {
            decide_all(agenda);
            return std::nullopt;
        }
        if (cutoff == Cutoff::interrupted) return cutoff;
        const auto has_no_bound = [](const net::Place& place) { return place.bound == net::unlimited; };
        if (!proofs_.pump && std::ranges::any_of(net_.places, has_no_bound)) look_for_pump(steps / 8);
        if (proofs_.pump) use_coverability(agenda, steps);
        if (cutoff == Cutoff::none && proofs_.pump && !has_limit_ && explorer_.states() > states_if_unbounded)
            cutoff = Cutoff::unbounded;
        if (cutoff == Cutoff::none) return std::nullopt;
        for (const Literal goal : agenda.goals) {
            if (!stop_.stop_requested() && space_.first_where(facts_.table().as_condition(goal), true))
                facts_.learn_can_hold(goal, true);
        }
        return cutoff;
    }

    [[nodiscard]] bool is_complete() const override { return explorer_.is_complete(); }
    [[nodiscard]] bool has_proved_unbounded() const override { return proofs_.pump.has_value(); }

private:
    Cutoff explore(std::uint64_t steps) {
        const std::uint64_t steps_per_edge = 2 + explorer_.packing().words() / 2;
        const auto spent = [&] {
            return explorer_.edges() * steps_per_edge + explorer_.expanded() * (5 + net_.transitions.size() / 24);
        };
        const std::uint64_t deadline = spent() + steps;
        Cutoff cutoff = Cutoff::none;
        while (cutoff == Cutoff::none && !explorer_.is_complete() && spent() < deadline)
            cutoff = explorer_.run(explorer_.states() + 1);
        return cutoff;
    }

    void decide_all(const Agenda& agenda) {
        Labelling labelling(space_, facts_);
        for (const Literal goal : agenda.goals) {
            if (!stop_.stop_requested()) labelling.decide_goal(goal);
        }
        for (const Literal formula : agenda.formulas) {
            if (!stop_.stop_requested()) labelling.decide_at_start(formula);
            labelling.keep_only({});
        }
    }

    void look_for_pump(std::uint64_t effort) {
        proofs_.pump = find_pump(explorer_, effort);
        if (!proofs_.pump) return;
        for (const PlaceId p : proofs_.pump->grow) facts_.learn_unbounded(p);
    }

    void use_coverability(const Agenda& agenda, std::uint64_t steps) {
        constexpr std::size_t most_nodes = 200'000;
        const std::size_t nodes = std::min(most_nodes, 16 + steps / (1000 + 20 * net_.transitions.size()));
        if (!proofs_.cover.covers_all && nodes > 2 * cover_limit_) {
            cover_limit_ = nodes;
            proofs_.cover = cover(net_, is_monotone(net_), nodes, stop_);
            for (const Coverability::Node& node : proofs_.cover.nodes) {
                for (PlaceId p = 0; p < node.marking.size(); ++p) {
                    if (node.marking[p] == omega) facts_.learn_unbounded(p);
                }
            }
        }
        for (const Literal goal : agenda.goals) {
            if (proofs_.rule_out(net_, facts_.table().as_condition(goal), true)) facts_.learn_can_hold(goal, false);
        }
    }

    const CoreNet& net_;
    Facts& facts_;
    std::stop_token stop_;
    bool has_limit_;
    Explorer explorer_;
    MarkingSpace space_;
    Proofs proofs_;
    std::size_t cover_limit_ = 0;
};

}  // namespace

std::unique_ptr<FullSearch> listing_search(const CoreNet& net, Facts& facts, const SearchLimits& limits,
                                           bool keeps_edges) {
    return std::make_unique<ListingSearch>(net, facts, limits, keeps_edges);
}

// NOLINTBEGIN(misc-no-recursion): as deep as the expression, which the parser limits.
States Labelling::labelled(Literal formula) {
    using Kind = FormulaNode::Kind;
    const FormulaNode node = facts_.table()[formula];
    if (!node.is_temporal) return space_.where(facts_.table().as_condition(formula));
    if (formula.is_negated()) return space_.complement(states_of(!formula));
    if (node.kind == Kind::conjunction) {
        States all = states_of(node.operands.front());
        for (std::size_t i = 1; i < node.operands.size() && !space_.is_empty(all); ++i)
            all = space_.intersection(all, states_of(node.operands[i]));
        return all;
    }
    States goal = states_of(node.operands.back());
    if (node.kind == Kind::next) return space_.predecessors(goal);
    if ((node.kind == Kind::until && space_.is_empty(goal)) || space_.is_empty(space_.complement(goal))) return goal;
    const States through = states_of(node.operands.front());
    if (node.kind == Kind::until) return space_.reaching(through, goal, Endless::no);
    return space_.reaching(through, space_.either(goal, space_.intersection(through, space_.dead())), Endless::counts);
}

States Labelling::states_of(Literal formula) {
    if (const auto known = labels_.find(formula); known != labels_.end()) return known->second;
    States states = labelled(formula);
    labels_.emplace(formula, states);
    if (space_.is_empty(states)) facts_.learn_can_hold(formula, false);
    if (space_.is_empty(space_.complement(states))) facts_.learn_can_hold(!formula, false);
    return states;
}
// NOLINTEND(misc-no-recursion)

void Labelling::decide_goal(Literal goal) {
    if (!facts_.can_hold(goal))
        facts_.learn_can_hold(goal, space_.first_where(facts_.table().as_condition(goal), true).has_value());
}

void Labelling::decide_at_start(Literal formula) {
    const std::optional<Literal> goal = facts_.table().goal_of(formula);
    facts_.learn_at_start(formula, goal ? !space_.is_empty(states_of(*goal)) : space_.contains(states_of(formula), 0));
}

void Labelling::keep_only(const Agenda& agenda) {
    const std::vector<Literal> parts = facts_.table().parts_of(agenda.formulas);
    std::erase_if(labels_,
                  [&](const auto& label) { return !std::ranges::binary_search(parts, label.first.positive()); });
}

}  // namespace pnsim::statespace::properties
