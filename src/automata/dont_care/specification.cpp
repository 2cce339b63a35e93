#include "automata/dont_care/specification.hpp"

#include <algorithm>
#include <utility>

#include "automata/move_table.hpp"
#include "model/machines.hpp"

namespace pnsim::automata {
namespace {

/// The first bit that the rule's cube fixes and the piece leaves open; npos if the cube holds the whole piece.
std::size_t first_open_bit(std::string_view piece, std::string_view cube) {
    for (std::size_t bit = 0; bit < piece.size(); ++bit) {
        if (piece[bit] == '-' && cube[bit] != '-') return bit;
    }
    return std::string_view::npos;
}

/// A cube, with the rules that overlap it.
struct Piece {
    std::string cube;
    std::vector<Rule> whole;   ///< those that apply to all of it
    std::vector<Rule> partly;  ///< those that apply to some of it

    /// Moves the rules that now apply to all of it, and drops those that then add nothing.
    void sort_out() {
        const auto adds_nothing = [&](const Rule& rule) {
            return std::ranges::any_of(whole, [&](const Rule& known) {
                return known.next == rule.next && known.output == rule.output && known.is_wanted == rule.is_wanted;
            });
        };
        for (const Rule& rule : partly) {
            if (first_open_bit(cube, rule.input) == std::string_view::npos && !adds_nothing(rule))
                whole.push_back(rule);
        }
        std::erase_if(partly, adds_nothing);
    }
};

}  // namespace

Specification::Specification(const Machine& machine) : machine_(machine) {
    const MoveTable table = move_table(machine);
    require_deterministic(machine, table);
    for (std::uint32_t y = 0; y < machine.outputs.size(); ++y)
        has_output_bits_ = has_output_bits_ && is_cube(machine.outputs[y], machine.outputs[0].size());
    const auto is_open = [&](std::string_view output) {
        return output.empty() || (has_output_bits_ && output.find('-') != std::string_view::npos);
    };
    const std::vector<bool> has_gap = leads_to(table, machine.states.size(), no_state);
    for (const std::uint32_t z : states_by_distance(machine)) {
        if (has_gap[z] || std::ranges::any_of(rules_of(StateIndex{z}), is_open, &Rule::output) ||
            (machine.kind == MachineKind::moore && is_open(own_output(StateIndex{z})))) {
            is_complete_ = false;
            return;
        }
    }
}

std::vector<Rule> Specification::rules_of(StateIndex state) const {
    std::vector<Rule> rules;
    for (const Move& move : machine_.moves_from(state)) {
        const std::string_view output = machine_.outputs[move.output];
        if (move.to != no_state || !fulfils("", output))
            rules.push_back({machine_.inputs[move.input], move.to, output});
    }
    return rules;
}

std::string_view Specification::own_output(StateIndex state) const {
    return machine_.kind == MachineKind::moore ? machine_.outputs[machine_.output[state]] : "";
}

bool Specification::agree(std::string_view one, std::string_view other) const {
    return one.empty() || other.empty() || (has_output_bits_ ? overlap(one, other) : one == other);
}

void Specification::merge(std::string& output, std::string_view more) const {
    if (output.empty()) output = more;
    for (std::size_t bit = 0; bit < more.size() && has_output_bits_; ++bit) {
        if (output[bit] == '-') output[bit] = more[bit];
    }
}

bool Specification::fulfils(std::string_view given, std::string_view wanted) const {
    if (!has_output_bits_) return wanted.empty() || given == wanted;
    for (std::size_t bit = 0; bit < wanted.size(); ++bit) {
        if (wanted[bit] != '-' && (given.size() != wanted.size() || given[bit] != wanted[bit])) return false;
    }
    return true;
}

void for_each_piece(std::vector<Rule> rules, std::uint32_t bits, const SourcePosition& position,
                    const VisitPiece& visit) {
    if (bits == 0) {
        std::ranges::stable_sort(rules, {}, &Rule::input);
        for (auto first = rules.begin(); first != rules.end();) {
            const auto end = std::ranges::upper_bound(first, rules.end(), first->input, {}, &Rule::input);
            visit(first->input, {first, end});
            first = end;
        }
        return;
    }
    constexpr std::size_t most_pieces = 2'000'000;
    std::vector<Piece> open{{std::string(bits, '-'), {}, std::move(rules)}};
    for (std::size_t pieces = 0; !open.empty(); ++pieces) {
        if (pieces > most_pieces) {
            throw Error(position, "the cubes of states that go together come apart into more than a million",
                        "Use fewer input bits", DiagnosticCode::limit_reached);
        }
        Piece piece = std::move(open.back());
        open.pop_back();
        piece.sort_out();
        if (piece.partly.empty()) {
            if (!piece.whole.empty()) visit(piece.cube, piece.whole);
            continue;
        }
        const std::size_t bit = first_open_bit(piece.cube, piece.partly.front().input);
        for (const char value : {'1', '0'}) {
            Piece& half = open.emplace_back(piece);
            half.cube[bit] = value;
            std::erase_if(half.partly,
                          [&](const Rule& rule) { return rule.input[bit] != '-' && rule.input[bit] != value; });
        }
    }
}

bool overlap(std::string_view one, std::string_view other) {
    return std::ranges::equal(one, other, [](char a, char b) { return a == b || a == '-' || b == '-'; });
}

std::string first_vector(std::string_view cube) {
    std::string bits(cube);
    std::ranges::replace(bits, '-', '0');
    return bits;
}

}  // namespace pnsim::automata
