// Determinises and minimises acceptors, names the states of the results, and records the steps.
#include <algorithm>
#include <optional>
#include <utility>

#include "automata/acceptor/operations.hpp"
#include "automata/acceptor/subsets.hpp"
#include "automata/refinement.hpp"
#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim::automata {
namespace {

constexpr std::size_t most_shown_members = 1'000'000;

/// Nothing if the sets are too large to serve as names.
std::optional<Symbols> names_of_sets(const Subsets& found, const Symbols& states) {
    if (found.dfa.size() > most_shown_members) return std::nullopt;
    Symbols names;
    std::size_t members = 0;
    for (std::uint32_t set = 0; set < found.dfa.size(); ++set) {
        std::string name;
        for (const std::uint32_t z : found.members(set)) {
            if (++members > most_shown_members) return std::nullopt;
            name.append(name.empty() ? "{" : ",").append(states[z]);
        }
        names.add_distinct(name + "}");
    }
    return names;
}

SubsetSteps steps_of_subsets(const Nfa& nfa, const Subsets& found, const SourcePosition& position) {
    SubsetSteps steps;
    std::size_t members = 0;
    const auto counted = [&](SubsetSteps::States states) {
        members += 1 + states.size();
        if (members <= most_shown_members) return states;
        throw Error(position, "the steps hold more than a million states in all",
                    "Determinise it without `DeterminizeOptions::steps`");
    };
    Successors successors(nfa);
    for (std::uint32_t z = 0, count = nfa.has_empty_moves() ? nfa.size() : 0; z < count; ++z) {
        SubsetSteps::States closure{z};
        successors.close(closure);
        steps.closures.push_back(counted(std::move(closure)));
    }
    for (std::uint32_t set = 0; set < found.dfa.size(); ++set) {
        steps.subsets.push_back(counted(found.members(set)));
        for (std::uint32_t letter = 0; letter < nfa.letters; ++letter) {
            SubsetSteps::States targets;
            for (const std::uint32_t z : steps.subsets.back()) {
                for (const Edge edge : nfa.row(z, letter)) targets.push_back(edge.to);
            }
            std::ranges::sort(targets);
            targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
            const std::span<const Edge> move = found.dfa.row(set, letter);
            steps.steps.push_back(
                {set, letter, counted(std::move(targets)), move.empty() ? std::nullopt : std::optional(move[0].to)});
        }
    }
    return steps;
}

/// The partitions of Moore's algorithm, as for a Moore machine whose output says whether it accepts. A missing move
/// leads to a dead state, which takes part but is not shown.
std::vector<Partition> partitions_of(const Machine& acceptor) {
    const Nfa dfa = completed(nfa_of(acceptor), acceptor.position);
    MoveTable table{.nodes = dfa.size(), .letters = dfa.letters};
    for (const Edge edge : std::span(dfa.edges.data(), dfa.edges.size()))
        table.effects.push_back({StateIndex{edge.to}});
    std::vector<std::uint32_t> marks(dfa.size(), Partition::unreachable);
    for (const std::uint32_t z : postorder(dfa, dfa.starts)) marks[z] = dfa.accepting[z];
    std::vector<Partition> steps;
    Partition partition = renumbered(marks, 2);
    for (std::uint32_t before = 0;; partition = split_by_successors(table, partition)) {
        check_size_of_steps(steps.size() * table.nodes, acceptor.position);
        steps.push_back(renumbered(std::span(partition.class_of).first(acceptor.states.size()), partition.classes));
        if (std::exchange(before, partition.classes) == partition.classes) return steps;
    }
}

/// The result of minimising, with a dead state if that is asked for and needed.
Machine finished(Nfa least, Symbols names, const std::string& dead_name, const Machine& like, bool complete) {
    const bool accepts_nothing = least.edges.size() == 0 && least.accepting[0] == 0;
    if (complete && accepts_nothing) {
        for (std::uint32_t letter = 0; letter < least.letters; ++letter) least.edges.push_back({letter, 0});
        least.ends[1] = least.letters;
    } else if (complete) {
        least = completed(std::move(least), like.position);
        if (least.size() > names.size()) names.add_distinct(dead_name);
    }
    return acceptor_of(least, std::move(names), like);
}

/// Minimises a deterministic acceptor, whose states keep their names.
Minimized minimize_dfa(const Machine& acceptor, Nfa dfa, const MinimizeOptions& options) {
    const Flags reached = reachable(dfa);
    Flags kept = live(dfa);
    // The start of the empty language stays, but without its moves.
    if (kept[acceptor.start] == 0) std::ranges::fill(kept, 0);
    dfa = restricted(std::move(dfa), kept);
    dfa.starts = {acceptor.start};
    const Partition partition = equivalent_states(dfa);

    Symbols names;
    names.reserve(partition.classes);
    std::vector<std::string> dead;
    std::vector<std::uint32_t> classes = partition.class_of;
    for (std::uint32_t z = 0; z < dfa.size(); ++z) {
        if (partition.class_of[z] == names.size()) names.add(acceptor.states[z]);
        if (reached[z] == 0 || kept[z] != 0) continue;
        classes[z] = partition.classes;
        if (z != acceptor.start) dead.emplace_back(acceptor.states[z]);
    }
    Minimized least{finished(quotient(dfa, partition), std::move(names), dead.empty() ? "dead" : dead.front(), acceptor,
                             options.complete),
                    {renumbered(classes, std::size_t{partition.classes} + 1), {}, 0}};
    if (options.steps) least.equivalence.steps = partitions_of(acceptor);
    if (!dead.empty() && !options.complete && kept[acceptor.start] != 0) {
        least.machine.notes.push_back("No word is accepted from " + listed(dead, "or") + ", so " +
                                      (dead.size() == 1 ? "it is" : "they are") +
                                      " dropped. `MinimizeOptions::complete` keeps one dead state.");
    }
    return least;
}

}  // namespace

Minimized minimize_acceptor(const Machine& acceptor, const MinimizeOptions& options) {
    require_acceptor(acceptor);
    Nfa nfa = nfa_of(acceptor);
    if (nfa.is_deterministic()) return minimize_dfa(acceptor, std::move(nfa), options);
    if (options.steps) {
        Machine subsets = determinize(acceptor, {.limits = options.limits}).machine;
        Minimized least = minimize_dfa(subsets, nfa_of(subsets), options);
        least.subsets = std::move(subsets);
        return least;
    }
    nfa = least_dfa(std::move(nfa), options.limits, acceptor.position);
    Symbols names = numbered_names("q", nfa.size());
    return {finished(std::move(nfa), std::move(names), "dead", acceptor, options.complete), {.first_length = 0}};
}

}  // namespace pnsim::automata

pnsim::Determinized pnsim::determinize(const Machine& acceptor, const DeterminizeOptions& options) {
    automata::require_acceptor(acceptor);
    const automata::Nfa nfa = automata::nfa_of(acceptor);
    const automata::Subsets found = automata::subset_construction(nfa, options.limits, acceptor.position);
    Determinized result;
    if (options.steps) result.steps = automata::steps_of_subsets(nfa, found, acceptor.position);
    std::optional<Symbols> names = automata::names_of_sets(found, acceptor.states);
    const bool is_numbered = !names;
    result.machine =
        automata::acceptor_of(found.dfa, names ? std::move(*names) : numbered_names("q", found.dfa.size()), acceptor);
    if (is_numbered)
        result.machine.notes.emplace_back("The sets are too large to be names, so the states are numbered.");
    return result;
}
