// A machine in maps of names, worked on by the definitions, to hold the library's tables against.
#pragma once

#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "pnsim/model/machine.hpp"

namespace pnsim::test {

struct PlainMachine {
    using Cell = std::pair<std::string, std::string>;
    struct Step {
        std::string next;
        std::string output;
    };

    MachineKind kind = MachineKind::mealy;
    std::vector<std::string> states;
    std::vector<std::string> inputs;
    std::string start;
    std::map<Cell, std::string> next;
    std::map<Cell, std::string> output;  ///< of a Moore machine, with an empty input

    [[nodiscard]] std::optional<Step> step(const std::string& state, const std::string& input) const;
    [[nodiscard]] std::vector<std::string> reachable() const;
    [[nodiscard]] Machine build() const;
};

/// From the matrices. The machine must be deterministic, and have no cubes.
[[nodiscard]] PlainMachine plain(const Machine& machine);

/// Of any kind, perhaps partial, and with enough copies of states that some merge.
[[nodiscard]] PlainMachine random_machine(std::mt19937& random, std::size_t most_states = 8);
/// The same with names drawn from these.
[[nodiscard]] PlainMachine random_machine(std::mt19937& random, std::vector<std::string> names);

/// The length of a shortest word that tells two states apart, by a search of all pairs; 0 if there is none.
[[nodiscard]] std::size_t distance(const PlainMachine& a, const std::string& from_a, const PlainMachine& b,
                                   const std::string& from_b);
[[nodiscard]] inline std::size_t distance(const PlainMachine& a, const PlainMachine& b) {
    return distance(a, a.start, b, b.start);
}

}  // namespace pnsim::test
