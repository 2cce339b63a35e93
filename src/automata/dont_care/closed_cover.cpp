// Asks CaDiCaL for a closed cover with a given number of classes, after Abel and Reineke's MeMin (2015).
//
// A variable says that a state is in a class. Each state is in some class, and no class has two incompatible states.
// The cover is closed if each input leads all members of a class into one class. Inputs may be vectors of many bits,
// so that is demanded of an input only once a solution has broken it.
#include <algorithm>
#include <cadical.hpp>
#include <set>

#include "automata/dont_care/compatibility.hpp"

namespace pnsim::automata {
namespace {

class CoverSearch : private CaDiCaL::Terminator {
public:
    CoverSearch(const Compatibility& states, const Class& apart, std::uint32_t count, const Deadline& deadline)
        : states_(states), apart_(apart), deadline_(deadline), candidates_(count), variables_(states.size()) {
        solver_.set("quiet", 1);
        solver_.set("phase", 0);  // so that a class gets no more members than it needs
        solver_.connect_terminator(this);
    }

    CoverAnswer run() {
        constexpr int satisfiable = 10;
        constexpr int unsatisfiable = 20;
        demand_cover();
        order_free_classes();
        while (!terminate()) {
            const int answer = solver_.solve();
            if (answer != satisfiable) return {.is_impossible = answer == unsatisfiable};
            Classes classes = solution();
            const std::set<std::string> broken = inputs_that_leave(classes);
            if (broken.empty()) return {std::move(classes)};
            for (const std::string& input : broken) demand_closure(input);
        }
        return {};
    }

private:
    /// A formula of this size takes about a gigabyte.
    static constexpr std::size_t most_literals = 25'000'000;

    bool terminate() override { return literals_ > most_literals || deadline_.has_passed(); }

    /// A literal of 0 is false, and is left out.
    void add_clause(std::span<const int> literals) {
        for (const int literal : literals) {
            if (literal != 0) solver_.add(literal);
        }
        solver_.add(0);
        literals_ += literals.size();
    }
    void add_clause(std::initializer_list<int> literals) { add_clause({literals.begin(), literals.size()}); }

    /// The states that are apart each have a class of their own, which only compatible states can join.
    void demand_cover() {
        for (std::uint32_t z = 0; z < states_.size(); ++z) {
            variables_[z].resize(candidates_.size());
            for (std::uint32_t c = 0; c < candidates_.size(); ++c) {
                if (c < apart_.size() && !states_.are_compatible(z, apart_[c])) continue;
                variables_[z][c] = ++last_variable_;
                candidates_[c].push_back(z);
            }
            std::vector<int> somewhere = variables_[z];
            std::erase(somewhere, 0);
            add_clause(somewhere);
        }
        for (std::uint32_t c = 0; c < candidates_.size(); ++c) {
            if (c < apart_.size()) add_clause({variables_[apart_[c]][c]});
            for (const std::uint32_t one : candidates_[c]) {
                if (terminate()) return;
                for (const std::uint32_t other : candidates_[c]) {
                    if (other < one && !states_.are_compatible(one, other))
                        add_clause({-variables_[one][c], -variables_[other][c]});
                }
            }
        }
    }

    /// The other classes could be exchanged at will. Sorting them by their first members spares the solver those
    /// copies.
    void order_free_classes() {
        for (std::size_t c = apart_.size(); c + 1 < candidates_.size() && !terminate(); ++c) {
            int has_earlier = 0;
            for (const std::vector<int>& of_state : variables_) {
                const int has_begun = ++last_variable_;
                add_clause({-has_begun, has_earlier, of_state[c]});
                add_clause({-of_state[c + 1], has_begun});
                has_earlier = has_begun;
            }
        }
    }

    void demand_closure(const std::string& input) {
        std::vector<StateIndex> next;
        for (std::uint32_t z = 0; z < states_.size(); ++z) next.push_back(states_.next(z, input));
        for (std::uint32_t c = 0; c < candidates_.size() && !terminate(); ++c) {
            Class moving = candidates_[c];
            std::erase_if(moving, [&](std::uint32_t z) { return next[z] == no_state; });
            if (moving.size() < 2) continue;
            const StateIndex certain = c < apart_.size() ? next[apart_[c]] : no_state;
            std::vector<int> choices;
            for (std::uint32_t target = 0; target < candidates_.size(); ++target) {
                if (certain != no_state && variables_[certain][target] == 0) continue;
                const int leads_there = choices.emplace_back(++last_variable_);
                for (const std::uint32_t z : moving)
                    add_clause({-leads_there, -variables_[z][c], variables_[next[z]][target]});
            }
            add_clause(choices);
        }
    }

    Classes solution() {
        Classes classes(candidates_.size());
        for (std::uint32_t c = 0; c < classes.size(); ++c) {
            for (const std::uint32_t z : candidates_[c]) {
                if (solver_.val(variables_[z][c]) > 0) classes[c].push_back(z);
            }
        }
        return classes;
    }

    /// Some inputs that lead the members of a class into no one class.
    [[nodiscard]] std::set<std::string> inputs_that_leave(const Classes& classes) const {
        constexpr std::size_t most_at_once = 16;
        const ClassFinder finder(classes, states_.size());
        std::set<std::string> inputs;
        for (const Class& members : classes) {
            if (members.size() < 2 || inputs.size() == most_at_once) continue;
            states_.for_each_piece_of(members, [&](std::string_view piece, std::span<const Rule> rules) {
                if (inputs.size() < most_at_once && !finder.successor(rules, 0))
                    inputs.insert(states_.example_of(piece));
            });
        }
        return inputs;
    }

    const Compatibility& states_;
    const Class& apart_;
    const Deadline& deadline_;
    Classes candidates_;                       ///< the states that each class may have
    std::vector<std::vector<int>> variables_;  ///< by state and class; 0 if the state cannot be in it
    int last_variable_ = 0;
    std::size_t literals_ = 0;
    CaDiCaL::Solver solver_;
};

}  // namespace

CoverAnswer find_closed_cover(const Compatibility& states, const Class& apart, std::uint32_t count,
                              const Deadline& deadline) {
    return CoverSearch(states, apart, count, deadline).run();
}

}  // namespace pnsim::automata
