// Builds the decision diagram of the reachable markings in turns, and then shares each turn among the open formulas.
#include "statespace/properties/full_search.hpp"
#include "statespace/symbolic/order_race.hpp"
#include "statespace/symbolic/symbolic_space.hpp"

namespace pnsim::statespace::properties {
namespace {

class DiagramSearch final : public FullSearch {
public:
    DiagramSearch(const CoreNet& net, Facts& facts, const SearchLimits& limits)
        : net_(net), facts_(facts), budget_(limits) {}

    std::optional<Cutoff> take_turn(const Agenda& agenda, std::uint64_t steps) override {
        try {
            if (space_ || budget_.within(steps, [&] { build(); })) label(agenda, steps);
        } catch (const symbolic::Stopped& stopped) {
            return stopped.cutoff;
        } catch (const Error&) {
            // The diagrams may try a formula in a marking that cannot be reached, so only a list can tell a true fault.
            return Cutoff::none;
        }
        return std::nullopt;
    }

    [[nodiscard]] bool is_complete() const override { return space_.has_value(); }

private:
    void build() {
        if (!race_) race_.emplace(net_, budget_);
        space_.emplace(race_->run(), nullptr);
        race_.reset();
        labelling_.emplace(*space_, facts_);
    }

    /// What a formula leaves of its share goes to those after it.
    void label(const Agenda& agenda, std::uint64_t steps) {
        labelling_->keep_only(agenda);
        const std::uint64_t deadline = budget_.spent() + steps;
        std::size_t waiting = agenda.goals.size() + agenda.formulas.size();
        const std::uint64_t least = steps / (waiting + 1);
        const auto share = [&] {
            return std::max(least, (deadline - std::min(deadline, budget_.spent())) / waiting--);
        };
        for (const Literal goal : agenda.goals) budget_.within(share(), [&] { labelling_->decide_goal(goal); });
        for (const Literal formula : agenda.formulas)
            budget_.within(share(), [&] { labelling_->decide_at_start(formula); });
    }

    const CoreNet& net_;
    Facts& facts_;
    symbolic::Budget budget_;
    std::optional<symbolic::OrderRace> race_;
    std::optional<symbolic::SymbolicSpace> space_;
    std::optional<Labelling> labelling_;
};

}  // namespace

std::unique_ptr<FullSearch> diagram_search(const CoreNet& net, Facts& facts, const SearchLimits& limits) {
    if (symbolic::why_not_encodable(net)) return nullptr;
    return std::make_unique<DiagramSearch>(net, facts, limits);
}

}  // namespace pnsim::statespace::properties
