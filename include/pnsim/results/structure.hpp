// The classes and structural properties of a net, its siphons and traps, and what follows from them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// What the input, output and read arcs of a net show. A read arc counts as a loop.
struct Structure {
    /// One entry of the matrices Pre and Post. That of the incidence matrix C is `post - pre`.
    struct Entry {
        std::uint32_t place = 0;
        std::uint32_t transition = 0;
        std::uint64_t pre = 0;
        std::uint64_t post = 0;
    };
    /// The subclasses of nets, as Murata defines them.
    struct Classes {
        bool ordinary = false;  ///< every weight is 1; the five classes after `strongly_connected` need it
        bool pure = false;      ///< no place is both an input and an output of one transition
        bool connected = false;
        bool strongly_connected = false;
        bool state_machine = false;
        bool marked_graph = false;
        bool free_choice = false;
        bool extended_free_choice = false;
        bool asymmetric_choice = false;
        bool workflow = false;
    };
    /// Whether some positive weights for the places, or for the transitions, solve a linear system.
    struct LinearProperty {
        std::optional<bool> holds;        ///< nothing after a limit, and if the weights of arcs vary
        std::vector<std::string> vector;  ///< such weights, in decimal digits, since they are exact and of any size
    };
    /// A minimal siphon or trap.
    struct PlaceSet {
        std::vector<std::uint32_t> places;
        bool has_marked_trap = false;  ///< some trap within it has a token at the start
    };
    /// All the minimal sets of one kind, or some of them if a limit stopped the search.
    struct PlaceSets {
        std::vector<PlaceSet> members;
        bool complete = true;
    };
    /// What a theorem proves of the net's behaviour, if one does.
    struct Conclusion {
        std::optional<bool> holds;
        std::string reason;  ///< one sentence
    };

    std::string name;
    std::vector<std::string> places;
    std::vector<std::string> transitions;
    std::vector<Entry> entries;  ///< those that are not zero; none if the weights of arcs vary
    Classes classes;

    LinearProperty structurally_bounded;  ///< y·C ≤ 0
    LinearProperty conservative;          ///< y·C = 0
    LinearProperty consistent;            ///< C·x = 0
    LinearProperty repetitive;            ///< C·x ≥ 0

    PlaceSets siphons;
    PlaceSets traps;
    std::optional<bool> siphon_trap_property;  ///< every siphon holds a trap that is marked at the start

    Conclusion bounded;
    Conclusion live;
    Conclusion deadlock_free;  ///< every reachable marking enables a transition
    /// The features of the net that void the theorems on siphons and traps, such as "inhibitor arcs".
    std::vector<std::string> voided_by;

    bool complete = true;  ///< no limit stopped a search
    Notes notes;
};

}  // namespace pnsim
