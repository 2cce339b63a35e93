#include "net/machine_module.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "automata/move_table.hpp"
#include "model/words.hpp"
#include "pnsim/automata/operations.hpp"
#include "pnsim/model/settings.hpp"

namespace pnsim::net {
namespace {

constexpr std::size_t most_cells = 100'000;

class ModuleMaker {
public:
    explicit ModuleMaker(const Machine& machine)
        : machine_(machine), net_{.name = machine.name, .position = machine.position, .notes = machine.notes} {}

    Net make(const automata::MoveTable& table) {
        const std::size_t states = add_places(machine_.states, "state.");
        const std::size_t inputs = add_places(machine_.inputs, "in.");
        const std::size_t outputs = add_places(machine_.outputs, "out.");
        net_.places[states + machine_.start].tokens.emplace("1");
        const std::size_t busy = add_place("step.busy");
        const std::size_t due = add_place("step.due");
        add_transition("step", {{ArcKind::input, busy}, {ArcKind::output, due}});
        const std::size_t latches = net_.places.size();
        // Inhibitors, since a token that said "ready" would count towards `waited`.
        for (std::uint32_t x = 0; x < table.letters; ++x) {
            const std::string input(machine_.inputs[x]);
            add_transition("take." + input, {{ArcKind::input, inputs + x},
                                             {ArcKind::inhibitor, busy},
                                             {ArcKind::inhibitor, due},
                                             {ArcKind::output, add_place("got." + input)},
                                             {ArcKind::output, busy}});
        }
        const std::vector<bool> reachable = automata::reachable_states(machine_);
        for (std::uint32_t z = 0; z < table.nodes; ++z) {
            for (std::uint32_t x = 0; x < table.letters && reachable[z]; ++x) {
                const std::string name = std::string(machine_.states[z]).append(".").append(machine_.inputs[x]);
                const auto [next, output] = table.row(z)[x];
                if (next == no_state) {
                    add_transition(name, {{ArcKind::read, states + z}, {ArcKind::read, latches + x}});
                    forbid(net_.transitions.back(), z, x);
                    continue;
                }
                Arcs arcs{{ArcKind::input, states + z},
                          {ArcKind::input, latches + x},
                          {ArcKind::input, due},
                          {ArcKind::output, states + next}};
                if (output != no_output) arcs.emplace_back(ArcKind::output, outputs + output);
                add_transition(name, arcs);
            }
        }
        return std::move(net_);
    }

private:
    using Arcs = std::vector<std::pair<ArcKind, std::size_t>>;

    std::size_t add_place(const std::string& name) {
        net_.places.push_back({{.id = std::string(places_[places_.add_distinct(name)]), .position = net_.position}});
        return net_.places.size() - 1;
    }

    /// Returns the first one's index. A name that has two roles gets that of its role before it.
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
    Net net_;
    Symbols places_;
    Symbols transitions_;
};

struct Links {
    MachineInstance instance;
    std::set<std::size_t> readers;  ///< of its outputs
    std::size_t feeders = 0;
    std::set<std::size_t> takes;  ///< the transitions that take from its ports
    bool may_block = false;
};

std::vector<Links> links_of(const Net& net, const std::map<std::string, MachineInstance>& machines) {
    std::vector<Links> all;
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

/// Each before those that read its outputs. A loop is entered where the names sort first.
std::vector<std::size_t> upstream_first(std::vector<Links>& all) {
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
    return ModuleMaker(machine).make(table);
}

// A machine that outranks all that feeds it takes each input as it comes. Only where inputs can pile up must it ask
// which is the oldest, and so leave the marking short of the whole state.
void rank_machines(Net& net, const std::map<std::string, MachineInstance>& machines, double lowest) {
    if (machines.empty()) return;
    std::vector<Links> all = links_of(net, machines);
    double band = lowest;
    for (const std::size_t m : upstream_first(all)) {
        const auto& [first, last, is_guarded] = all[m].instance;
        const bool piles_up =
            all[m].takes.size() > 1 && (net.transitions[first].delay || is_guarded || all[m].may_block);
        const std::string rank = number_text(band += 1000);
        for (std::size_t t = first; t < last; ++t) {
            pnsim::Transition& transition = net.transitions[t];
            if (transition.delay) continue;
            const bool by_age = piles_up && all[m].takes.contains(t);
            set(transition, "priority", by_age ? rank + " * (1 + waited)" : rank, transition.position);
        }
    }
}

}  // namespace pnsim::net
