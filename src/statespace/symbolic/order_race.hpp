// Finds the reachable markings under several orders of the variables at once, since no score can tell the best for
// sure.
#pragma once

#include <set>

#include "statespace/symbolic/diagrams.hpp"
#include "statespace/symbolic/orders.hpp"

namespace pnsim::statespace::symbolic {

/// Races the orders in rounds. In each, those that are left come up to the same number of steps, and those that have
/// found the fewest markings drop out. The leader's order is then improved, and the result joins the race.
///
///     Budget budget(limits);
///     SymbolicSpace space(OrderRace(net, budget).run(), nullptr);
class OrderRace {
public:
    /// The net must be encodable. It and the budget must outlive the race and its result.
    OrderRace(const CoreNet& net, Budget& budget, Keeps keeps = Keeps::graph);

    /// After it has thrown Stopped it can be called again. On an unbounded net it ends in no other way.
    std::unique_ptr<Reached> run();
    /// The net has at least that many markings.
    [[nodiscard]] double markings_found() const { return markings_found_; }
    [[nodiscard]] bool has_merged_places() const {
        return std::ranges::any_of(encoding_->members, [](std::uint32_t places) { return places > 1; });
    }

private:
    enum class Origin : std::uint8_t { structure, sifting, fewer_tokens };
    struct Attempt {
        LevelOrder order;
        Origin origin = Origin::structure;
        std::unique_ptr<Reached> reached;
        Node start = empty_set;
        std::uint64_t steps = 0;
        std::size_t rounds = 0;  ///< that it has finished
        double found = 0;
        double found_when_full = 0;
    };

    void enter(LevelOrder order, Origin origin);
    void enter_both_ways(LevelOrder order, Origin origin);
    void enter_orders(Grouping grouping);
    void advance(Attempt& attempt);
    void end_round();
    void improve_leader();
    std::unique_ptr<Reached> go_on();
    static bool make_room(Attempt& attempt);

    std::shared_ptr<const Encoding> encoding_;
    Budget& budget_;
    std::optional<Flows> flows_;
    std::vector<LevelOrder> groupings_;
    std::vector<Attempt> attempts_;
    std::set<LevelOrder> entered_;
    std::vector<double> marks_;  ///< for each round that has ended, the fewest markings with which an order went on
    LevelOrder tuned_;
    unsigned failures_of_tuning_ = 0;
    unsigned failures_of_sifting_ = 0;
    double markings_found_ = 1;
};

}  // namespace pnsim::statespace::symbolic
