// Turns a machine whose inputs are cubes into an ordered decision diagram, one input bit at a time. Each node stands
// for the rows of the machine that match the bits read so far.
#include <algorithm>
#include <map>
#include <utility>

#include "automata/move_table.hpp"
#include "model/machines.hpp"

namespace pnsim::automata {
namespace {

/// The limit on the number of rows, summed over all nodes.
constexpr std::size_t max_diagram_entries = 30'000'000;

/// A row of the machine without the bits that have been read: its cofactor. Rows that differ only in those bits become
/// equal, which keeps an "or" of n bits from making 2^n nodes.
struct Cofactor {
    std::uint32_t suffix = 0;
    Effect effect;

    auto operator<=>(const Cofactor&) const = default;
};

using Cofactors = std::vector<Cofactor>;

/// Builds the diagram level by level, and shares the nodes that have the same cofactors.
class DiagramBuilder {
public:
    DiagramBuilder(const Machine& machine, std::uint32_t bits)
        : machine_(machine),
          table_{.nodes = machine.states.size(), .letters = 2, .depth = bits, .outputs = machine.outputs} {
        for (std::uint32_t x = 0; x < machine.inputs.size(); ++x) cubes_.push_back(machine.inputs[x]);
    }

    MoveTable build() {
        std::vector<Cofactors> level(machine_.states.size());
        for (std::uint32_t z = 0; z < level.size(); ++z) {
            for (const Move& move : machine_.moves_from(StateIndex{z}))
                level[z].push_back({move.input, {move.to, move.output}});
        }
        for (std::uint32_t bit = 0; bit < table_.depth; ++bit) level = descend(level, bit);
        return std::move(table_);
    }

private:
    std::vector<Cofactors> descend(const std::vector<Cofactors>& level, std::uint32_t bit) {
        // Each suffix is identified by the first cube that ends in it.
        Symbols suffixes;
        std::vector<std::uint32_t> firsts;
        std::vector<std::uint32_t> rest_of;
        for (std::uint32_t x = 0; x < cubes_.size(); ++x) {
            const std::uint32_t suffix = suffixes.add(cubes_[x].substr(bit + 1));
            if (suffix == firsts.size()) firsts.push_back(x);
            rest_of.push_back(firsts[suffix]);
        }
        std::map<Cofactors, std::uint32_t> known;
        for (const Cofactors& node : level) {
            spend(node.size() + 4);
            for (const char other : {'1', '0'}) {
                Cofactors child;
                for (const Cofactor& row : node) {
                    if (cubes_[row.suffix][bit] != other) child.push_back({rest_of[row.suffix], row.effect});
                }
                std::ranges::sort(child);
                child.erase(std::unique(child.begin(), child.end()), child.end());
                if (bit + 1 == table_.depth) {
                    table_.effects.push_back(joint_effect(child));
                    continue;
                }
                const auto [found, fresh] = known.try_emplace(std::move(child), table_.nodes);
                if (fresh) ++table_.nodes;
                table_.effects.push_back({StateIndex{found->second}});
            }
        }
        std::vector<Cofactors> below(known.size());
        while (!known.empty()) {
            auto node = known.extract(known.begin());
            below[below.size() - (table_.nodes - node.mapped())] = std::move(node.key());
        }
        return below;
    }

    void spend(std::size_t work) {
        work_ += work;
        if (work_ <= max_diagram_entries) return;
        throw Error(machine_.position, "the cubes make a decision diagram of more than 30 million entries",
                    "Put bits that are tested together side by side");
    }

    /// Returns the effect of all the rows that match one vector. They conflict if they name two next states, or if one
    /// has a 0 in its output where another has a 1.
    Effect joint_effect(const Cofactors& rows) {
        if (rows.empty()) return {};
        StateIndex next = no_state;
        std::string output(table_.outputs[rows.front().effect.output]);
        for (const Cofactor& row : rows) {
            if (row.effect.next != no_state && next != no_state && next != row.effect.next) return {clash};
            next = std::min(next, row.effect.next);
            const std::string_view own = table_.outputs[row.effect.output];
            if (own == output) continue;
            if (!is_cube(own, output.size()) || !is_cube(output, own.size())) return {clash};
            for (std::size_t i = 0; i < own.size(); ++i) {
                if (output[i] == '-') output[i] = own[i];
                if (own[i] != '-' && own[i] != output[i]) return {clash};
            }
        }
        table_.has_overlaps = table_.has_overlaps || rows.size() > 1;
        return next == no_state ? Effect{} : Effect{next, add_output(table_.outputs, output)};
    }

    const Machine& machine_;
    MoveTable table_;
    std::vector<std::string_view> cubes_;
    std::size_t work_ = 0;
};

}  // namespace

MoveTable decision_diagram(const Machine& machine, std::uint32_t bits) { return DiagramBuilder(machine, bits).build(); }

// One backward pass is enough, because an inner node is numbered after the nodes that lead to it.
std::vector<bool> leads_to(const MoveTable& diagram, std::uint32_t states, StateIndex mark) {
    std::vector<bool> leads(diagram.nodes);
    for (std::uint32_t node = diagram.nodes; node-- > 0;) {
        leads[node] = std::ranges::any_of(diagram.row(node), [&](Effect effect) {
            return effect.next == mark || (effect.next >= states && effect.next < diagram.nodes && leads[effect.next]);
        });
    }
    return leads;
}

std::string vector_to(const MoveTable& diagram, const std::vector<bool>& leads, std::uint32_t state, StateIndex mark) {
    std::string bits;
    for (std::uint32_t node = state; bits.size() < diagram.depth;) {
        const StateIndex low = diagram.row(node)[0].next;
        const bool takes_low = bits.size() + 1 == diagram.depth ? low == mark : leads[low];
        bits += takes_low ? '0' : '1';
        node = diagram.row(node)[takes_low ? 0 : 1].next;
    }
    return bits;
}

}  // namespace pnsim::automata
