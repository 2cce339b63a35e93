// Finds the reachable markings under several orders of the variables at once, since no score can tell the best for
// sure.
#pragma once

#include "statespace/symbolic/diagrams.hpp"
#include "statespace/symbolic/orders.hpp"

namespace pnsim::statespace::symbolic {

/// Races the orders in rounds. In each, those that are left come up to the same number of steps, and those that have
/// found the fewest markings drop out.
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

private:
    struct Attempt {
        LevelOrder order;
        std::unique_ptr<Reached> reached;
        Node start = empty_set;
        std::uint64_t steps = 0;
        double found = 0;
    };

    void enter_orders(Grouping grouping);
    bool advance(Attempt& attempt, std::uint64_t steps);
    void end_round();

    std::shared_ptr<const Encoding> encoding_;
    Budget& budget_;
    std::optional<Flows> flows_;
    std::vector<LevelOrder> groupings_;
    std::vector<Attempt> attempts_;
    std::size_t next_ = 0;
    int round_ = 0;
    double markings_found_ = 1;
};

}  // namespace pnsim::statespace::symbolic
