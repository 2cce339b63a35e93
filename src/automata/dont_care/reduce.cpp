// Minimises an incompletely specified machine: finds a smallest closed cover, and makes a state of each class.
#include <algorithm>
#include <utility>

#include "automata/dont_care/compatibility.hpp"
#include "automata/move_table.hpp"
#include "model/machines.hpp"
#include "pnsim/automata/dont_cares.hpp"
#include "pnsim/automata/operations.hpp"

namespace pnsim::automata {
namespace {

/// The search goes up from the lower bound, so the first cover that it finds is a smallest. If that takes too long, the
/// rest of the time goes to shrinking the cover that is known.
ClosedCover smallest_cover(const Compatibility& states, const DontCareOptions& options) {
    const auto after = [&, begin = std::chrono::steady_clock::now()](double share) {
        const std::chrono::duration<double> time(share * std::min(options.seconds, 1e9));
        return Deadline{begin + std::chrono::duration_cast<std::chrono::steady_clock::duration>(time), options.stop};
    };
    const Class apart = states.incompatible_states();
    ClosedCover best{states.merge_greedily(after(0.5)), static_cast<std::uint32_t>(apart.size())};
    const auto settles = [&](std::uint32_t count, const Deadline& deadline) {
        CoverAnswer answer = find_closed_cover(states, apart, count, deadline);
        if (answer.is_impossible) best.lower_bound = count + 1;
        if (!answer.cover) return answer.is_impossible;
        best.classes = std::move(*answer.cover);
        std::erase_if(best.classes, [](const Class& members) { return members.empty(); });
        return true;
    };
    while (!best.is_least() && settles(best.lower_bound, after(0.7))) continue;
    while (!best.is_least() && settles(static_cast<std::uint32_t>(best.classes.size() - 1), after(1))) continue;
    std::ranges::sort(best.classes);
    return best;
}

/// Builds the machine of a closed cover, with only the classes that the start's class leads to.
class CoverMachine {
public:
    CoverMachine(const Specification& specification, const Compatibility& states, const Classes& classes)
        : specification_(specification),
          states_(states),
          classes_(classes),
          finder_(classes, states.size()),
          numbers_(classes.size(), no_state),
          machine_(blank_like(specification.machine())) {
        machine_.outputs = {};
        if (machine_.input_bits > 0) machine_.inputs = {};
    }

    /// `originals` has the index in the given machine of each state of the classes.
    Reduced build(std::span<const std::uint32_t> originals) {
        Reduced result;
        machine_.start = state_of(finder_.class_of(0));
        for (std::size_t i = 0; i < used_.size(); ++i) {  // NOLINT(*-loop-convert): it grows
            add_moves(used_[i]);
            Class& members = result.cover.classes.emplace_back();
            for (const std::uint32_t z : classes_[used_[i]]) members.push_back(originals[z]);
            add_state_for(members);
            std::ranges::sort(members);
        }
        set_moves(machine_, moves_);
        result.machine = std::move(machine_);
        return result;
    }

private:
    StateIndex state_of(std::uint32_t number) {
        if (numbers_[number] == no_state) {
            numbers_[number] = static_cast<StateIndex>(used_.size());
            used_.push_back(number);
        }
        return numbers_[number];
    }

    /// A class takes the name of its first member that no other class is named after.
    void add_state_for(const Class& members) {
        const Symbols& names = specification_.machine().states;
        const auto unused = std::ranges::find_if(
            members, [&](std::uint32_t z) { return machine_.states.find(names[z]) == Symbols::absent; });
        machine_.states.add_distinct(std::string(names[unused == members.end() ? members.front() : *unused]));
        std::string output;
        for (const std::uint32_t z : members) specification_.merge(output, specification_.own_output(StateIndex{z}));
        if (machine_.kind == MachineKind::moore) machine_.output.push_back(add_output(machine_.outputs, output));
    }

    /// Where only an output is specified, the machine stays in its state.
    void add_moves(std::uint32_t number) {
        const auto add = [&](std::string_view input, std::span<const Rule> rules) {
            std::string output;
            for (const Rule& rule : rules) specification_.merge(output, rule.output);
            moves_.push_back({numbers_[number], InputIndex{machine_.inputs.add(input)},
                              state_of(finder_.successor(rules, number).value()),
                              add_output(machine_.outputs, machine_.kind == MachineKind::moore ? "" : output)});
        };
        const Class& members = classes_[number];
        const std::vector<Rule>& own = states_.rules_of(members.front());
        if (members.size() > 1 || std::ranges::count(own, no_state, &Rule::next) > 0)
            return states_.for_each_piece_of(members, add);
        // A state that stays alone keeps its cubes as they were written.
        for (const Rule& rule : own) add(rule.input, {&rule, 1});
    }

    const Specification& specification_;
    const Compatibility& states_;
    const Classes& classes_;
    ClassFinder finder_;
    std::vector<StateIndex> numbers_;  ///< the state of each class
    std::vector<std::uint32_t> used_;  ///< the class of each state
    Machine machine_;
    std::vector<Move> moves_;
};

/// Without don't-cares, compatible states are equivalent, and refinement finds them at any size.
Reduced reduce_complete(const Machine& machine) {
    Minimized least = minimize(machine);
    const Partition& partition = least.equivalence.partition;
    Reduced result{std::move(least.machine), {Classes(partition.classes), partition.classes}};
    for (std::uint32_t z = 0; z < partition.class_of.size(); ++z) {
        if (partition.class_of[z] != Partition::unreachable) result.cover.classes[partition.class_of[z]].push_back(z);
    }
    return result;
}

Reduced reduce(const Machine& machine, const DontCareOptions& options) {
    const Specification specification(machine);
    if (specification.is_complete()) return reduce_complete(machine);
    const std::vector<std::uint32_t> originals = states_by_distance(machine);
    const Compatibility states(specification, originals);
    const ClosedCover cover = smallest_cover(states, options);
    Reduced result = CoverMachine(specification, states, cover.classes).build(originals);
    result.cover.lower_bound = cover.lower_bound;
    if (!result.cover.is_least()) {
        result.machine.notes.emplace_back(
            "The search was cut short. The result does all that was specified, but it is only proved that " +
                std::to_string(cover.lower_bound) + " states are needed",
            "Raise `DontCareOptions::seconds`", DiagnosticCode::limit_reached);
    }
    return result;
}

}  // namespace
}  // namespace pnsim::automata

pnsim::Reduced pnsim::minimize_with_dont_cares(const Machine& machine, const DontCareOptions& options) {
    if (machine.is_acceptor()) {
        throw Error(machine.position, "an acceptor has no don't-cares: where it has no move, it rejects",
                    "Minimise it without `minimize_with_dont_cares()`");
    }
    if (!(options.seconds >= 0))
        throw Error(SourcePosition::in("`DontCareOptions::seconds`"), "this is not a time", "Give 0 or more seconds");
    if (machine.kind != MachineKind::second_kind) return automata::reduce(machine, options);
    Reduced result = automata::reduce(to_mealy(machine), options);
    result.machine.notes.emplace_back(
        "The result is a Mealy machine, which may need fewer states than the second kind.");
    return result;
}
