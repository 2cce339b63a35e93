// The methods that need no complete state space, for one net.
#pragma once

#include <optional>

#include "statespace/properties/agenda.hpp"
#include "statespace/properties/local_search.hpp"
#include "statespace/properties/walker.hpp"

namespace pnsim::statespace::properties {

/// Each function is one turn of about that many steps, and does nothing if its method does not suit the net.
class CheapMethods {
public:
    /// `plain` is the same net, if it has that form. The references must outlive the methods.
    CheapMethods(const CoreNet& net, std::optional<PlainNet> plain, Facts& facts, Effort& effort, SearchLimits limits,
                 OnGoal on_goal = {});
    CheapMethods(const CheapMethods&) = delete;
    CheapMethods(CheapMethods&&) = delete;
    CheapMethods& operator=(const CheapMethods&) = delete;
    CheapMethods& operator=(CheapMethods&&) = delete;
    ~CheapMethods() = default;

    [[nodiscard]] const std::optional<PlainNet>& plain() const { return plain_; }

    void walk(const Agenda& agenda, std::uint64_t steps);
    /// Refutes the goals and the hints by the state equation, or walks along its solutions.
    void solve_equation(const Agenda& agenda, std::uint64_t steps);
    /// Removes the moves that are proved dead, which strengthens all the methods.
    void drop_dead_moves(std::uint64_t steps);
    void search_locally(const Agenda& agenda, std::uint64_t steps);

private:
    void prepare();
    void watch(const Agenda& agenda);
    /// Shares the steps among the conditions. If they are too few for all, it takes some by chance.
    void refute(std::vector<Literal> conditions, std::uint64_t steps);
    void check_locally(Literal formula, std::uint64_t steps);

    const CoreNet& net_;
    std::optional<PlainNet> plain_;
    Facts& facts_;
    Effort& effort_;
    SearchLimits limits_;
    OnGoal on_goal_;
    std::optional<Walker> walker_;
    std::optional<StateEquation> equation_;
    std::optional<LocalSearch> local_;
};

}  // namespace pnsim::statespace::properties
