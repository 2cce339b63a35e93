// Translates a finite-state machine into a module, and orders the machines of a net by priority.

#include "net/flatten/machine_module.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "automata/move_table.hpp"
#include "net/expression/priority.hpp"
#include "pnsim/automata/operations.hpp"
#include "pnsim/model/settings.hpp"

namespace pnsim::net {
namespace {

constexpr std::size_t most_cells = 100'000;

/// The engine re-tests every transition that depends on a changed place. If all states tested one latch (the place that
/// holds the current input), a step would cost as much as the whole table. Above these sizes the states therefore form
/// a tree of groups, and an input is passed down through the groups that contain the present state. A step then costs
/// about inputs * log(states).
constexpr std::uint32_t fan_out = 8;
constexpr std::size_t max_cells_at_the_top = 64;
constexpr std::uint32_t min_to_group = 5;

// Builds the places, transitions and arcs of one deterministic machine.
class MachineTranslator {
public:
    MachineTranslator(const Machine& machine, const automata::MoveTable& table)
        : machine_(machine),
          table_(table),
          net_{.name = machine.name, .position = machine.position, .notes = machine.notes} {}

    Net make() {
        levels_.push_back({.count = table_.nodes, .marks = add_places(machine_.states, "state.")});
        const std::size_t inputs = add_places(machine_.inputs, "in.");
        outputs_ = add_places(machine_.outputs, "out.");
        const std::size_t busy = add_place("step.busy");
        due_ = add_place("step.due");
        add_transition("step", {{ArcKind::input, busy}, {ArcKind::output, due_}});
        latches_ = net_.places.size();
        // Readiness is tested with inhibitor arcs, because a "ready" token would count towards `waited`.
        for (std::uint32_t x = 0; x < table_.letters; ++x) {
            const std::string input(machine_.inputs[x]);
            add_transition("take." + input, {{ArcKind::input, inputs + x},
                                             {ArcKind::inhibitor, busy},
                                             {ArcKind::inhibitor, due_},
                                             {ArcKind::output, add_place("got." + input)},
                                             {ArcKind::output, busy}});
        }
        while (levels_.back().count >= min_to_group &&
               std::size_t{levels_.back().count} * table_.letters > max_cells_at_the_top)
            add_level();
        for (const Level& level : levels_) net_.places[level.mark_of(machine_.start)].tokens.emplace("1");
        for (std::size_t l = 1; l < levels_.size(); ++l) {
            for (std::uint32_t g = 0; g < levels_[l].count; ++g) add_passes(l, g);
        }
        const std::vector<bool> reachable = automata::reachable_states(machine_);
        for (std::uint32_t z = 0; z < table_.nodes; ++z) {
            for (std::uint32_t x = 0; x < table_.letters && reachable[z]; ++x) add_move(z, x);
        }
        return std::move(net_);
    }

private:
    using Arcs = std::vector<std::pair<ArcKind, std::size_t>>;

    /// One level of the tree of groups. The members of level 0 are the states. Each index below is the first of a block
    /// of consecutive places.
    struct Level {
        std::uint32_t count = 0;
        std::uint32_t states_in_each = 1;
        std::size_t marks = 0;      ///< for each member, a place that is marked if it contains the present state
        std::size_t entrances = 0;  ///< for each group, a place that is marked when it is entered
        std::size_t latches = 0;    ///< for each group, a latch for each input

        [[nodiscard]] std::size_t mark_of(std::uint32_t state) const { return marks + state / states_in_each; }
    };

    [[nodiscard]] static std::string group_name(std::size_t level, std::uint32_t group) {
        return "group" + std::to_string(level) + "_" + std::to_string(group);
    }

    void add_level() {
        Level level{.count = (levels_.back().count + fan_out - 1) / fan_out,
                    .states_in_each = levels_.back().states_in_each * fan_out,
                    .marks = net_.places.size()};
        for (std::uint32_t g = 0; g < level.count; ++g) add_place("step." + group_name(levels_.size(), g));
        level.entrances = net_.places.size();
        for (std::uint32_t g = 0; g < level.count; ++g) add_place("entered." + group_name(levels_.size(), g));
        level.latches = net_.places.size();
        for (std::uint32_t g = 0; g < level.count; ++g) {
            for (const std::string& input : machine_.inputs.all())
                add_place("got." + input + "." + group_name(levels_.size(), g));
        }
        levels_.push_back(level);
    }

    /// The latch from which a state or a group takes the input.
    [[nodiscard]] std::size_t latch_for(std::size_t level, std::uint32_t member, std::uint32_t input) const {
        if (level + 1 == levels_.size()) return latches_ + input;
        return levels_[level + 1].latches + std::size_t{member / fan_out} * table_.letters + input;
    }

    /// Adds the transitions of one group. Its mark is cleared as the input passes down, and the marks of the next state
    /// are set on the way back up.
    void add_passes(std::size_t l, std::uint32_t group) {
        const Level& level = levels_[l];
        const bool is_top = l + 1 == levels_.size();
        for (std::uint32_t x = 0; x < table_.letters; ++x) {
            // A read and a reset arc replace an input arc, which would conserve the marks and slow the search for
            // semiflows.
            Arcs arcs{{ArcKind::input, latch_for(l, group, x)},
                      {ArcKind::read, level.marks + group},
                      {ArcKind::reset, level.marks + group},
                      {ArcKind::output, level.latches + std::size_t{group} * table_.letters + x}};
            if (is_top) arcs.emplace_back(ArcKind::read, due_);
            add_transition("pass." + std::string(machine_.inputs[x]) + "." + group_name(l, group), arcs);
        }
        add_transition(
            "enter." + group_name(l, group),
            {{ArcKind::input, level.entrances + group}, {ArcKind::output, level.marks + group}, ending_for(l, group)});
    }

    /// The arc by which a newly entered state or group notifies its parent or, at the top level, ends the step.
    [[nodiscard]] Arcs::value_type ending_for(std::size_t level, std::uint32_t member) const {
        if (level + 1 == levels_.size()) return {ArcKind::input, due_};
        return {ArcKind::output, levels_[level + 1].entrances + member / fan_out};
    }

    void add_move(std::uint32_t state, std::uint32_t input) {
        const std::string name = std::string(machine_.states[state]).append(".").append(machine_.inputs[input]);
        const auto [next, output] = table_.row(state)[input];
        const Level& states = levels_.front();
        if (next == no_state) {
            add_transition(name, {{ArcKind::read, states.mark_of(state)}, {ArcKind::read, latch_for(0, state, input)}});
            return forbid(net_.transitions.back(), state, input);
        }
        Arcs arcs{{ArcKind::input, states.mark_of(state)},
                  {ArcKind::input, latch_for(0, state, input)},
                  ending_for(0, next),
                  {ArcKind::output, states.mark_of(next)}};
        if (output != no_output) arcs.emplace_back(ArcKind::output, outputs_ + output);
        add_transition(name, arcs);
    }

    std::size_t add_place(const std::string& name) {
        net_.places.push_back({{.id = std::string(places_[places_.add_distinct(name)]), .position = net_.position}});
        return net_.places.size() - 1;
    }

    /// Adds a place for each name, and returns the index of the first. A name that has two roles is prefixed with
    /// `role`.
    std::size_t add_places(const Symbols& names, const std::string& role) {
        const std::size_t first = net_.places.size();
        for (const std::string& name : names.all()) {
            const auto has = [&](const Symbols* some) { return some->find(name) != Symbols::absent; };
            const auto roles =
                std::ranges::count_if(std::array{&machine_.states, &machine_.inputs, &machine_.outputs}, has);
            add_place(roles > 1 ? role + name : name);
        }
        return first;
    }

    void add_transition(const std::string& name, const Arcs& arcs) {
        for (const auto& [kind, place] : arcs)
            net_.arcs.push_back({kind, place, net_.transitions.size(), {}, net_.position});
        net_.transitions.push_back(
            {{.id = std::string(transitions_[transitions_.add_distinct(name)]), .position = net_.position}});
    }

    void forbid(pnsim::Transition& transition, std::uint32_t state, std::uint32_t input) const {
        const std::string why = automata::missing_move(machine_, StateIndex{state}, machine_.inputs[input]);
        set(transition, "guard", "error(" + in_quotes(why) + ")", net_.position);
    }

    const Machine& machine_;
    const automata::MoveTable& table_;
    Net net_;
    Symbols places_;
    Symbols transitions_;
    std::vector<Level> levels_;
    std::size_t outputs_ = 0;  ///< the index of the first output place
    std::size_t latches_ = 0;
    std::size_t due_ = 0;
};

// How one machine is connected to the others in the flat net.
struct Connections {
    MachineInstance instance;
    std::set<std::size_t> readers;  ///< the machines that read its outputs
    std::size_t feeders = 0;
    std::set<std::size_t> takes;  ///< the transitions that take from its ports
    bool may_block = false;
};

std::vector<Connections> connections_of(const Net& net, const std::map<std::string, MachineInstance>& machines) {
    std::vector<Connections> all;
    std::vector<std::size_t> owners(net.transitions.size(), SIZE_MAX);
    for (const auto& [name, instance] : machines) {
        for (std::size_t t = instance.first; t < instance.last; ++t) owners[t] = all.size();
        all.push_back({instance});
    }
    std::map<std::size_t, std::set<std::size_t>> readers_of;
    for (const Arc& arc : net.arcs) {
        const std::size_t owner = owners[arc.transition];
        if (owner == SIZE_MAX) continue;
        if (arc.kind == ArcKind::input) readers_of[arc.place].insert(owner);
        if (arc.kind == ArcKind::inhibitor) all[owner].takes.insert(arc.transition);
    }
    for (const Arc& arc : net.arcs) {
        const std::size_t owner = owners[arc.transition];
        if (owner == SIZE_MAX || arc.kind != ArcKind::output) continue;
        all[owner].may_block = all[owner].may_block || net.places[arc.place].capacity.has_value();
        for (const std::size_t reader : readers_of[arc.place]) {
            if (reader != owner && all[owner].readers.insert(reader).second) ++all[reader].feeders;
        }
    }
    return all;
}

/// Sorts the machines topologically, each before those that read its outputs. A cycle is broken at the first name.
std::vector<std::size_t> upstream_first(std::vector<Connections>& all) {
    std::vector<std::size_t> order;
    std::vector<bool> placed(all.size());
    const auto place = [&](std::size_t machine) {
        if (!placed[machine]) order.push_back(machine);
        placed[machine] = true;
    };
    for (std::size_t m = 0; m < all.size(); ++m) {
        if (all[m].feeders == 0) place(m);
    }
    for (std::size_t done = 0, spare = 0; done < all.size(); ++done) {
        while (done == order.size()) place(spare++);
        for (const std::size_t reader : all[order[done]].readers) {
            if (--all[reader].feeders == 0) place(reader);
        }
    }
    return order;
}

}  // namespace

Net module_for(const Machine& given) {
    const Machine machine = expand_cubes(given);
    if (machine.next.size() > most_cells) {
        throw Error(machine.position, "a machine in a net may have up to 100,000 cells, which are states times inputs",
                    "Minimise it, or make it smaller");
    }
    const automata::MoveTable table = automata::move_table(machine);
    automata::require_deterministic(machine, table);
    return MachineTranslator(machine, table).make();
}

// A machine whose priority is above all that feed it takes each input as it arrives. Only if inputs can queue up does
// it use `waited` to take the oldest, which makes its state more than the marking.
void rank_machines(Net& net, const std::map<std::string, MachineInstance>& machines, std::size_t first_criterion) {
    if (machines.empty()) return;
    std::vector<Connections> all = connections_of(net, machines);
    std::size_t rank = 0;
    for (const std::size_t m : upstream_first(all)) {
        const auto& [first, last, is_guarded] = all[m].instance;
        const bool inputs_queue_up =
            all[m].takes.size() > 1 && (net.transitions[first].delay || is_guarded || all[m].may_block);
        ++rank;
        for (std::size_t t = first; t < last; ++t) {
            pnsim::Transition& transition = net.transitions[t];
            if (transition.delay) continue;
            const bool by_age = inputs_queue_up && all[m].takes.contains(t);
            set(transition, "priority", by_age ? "waited" : "none");
            prefix_priority(transition, rank);
            prefix_priority(transition, first_criterion);
        }
    }
}

}  // namespace pnsim::net
