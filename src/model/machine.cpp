// Stores, looks up and validates the moves of a finite-state machine.

#include "pnsim/model/machine.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

#include "model/machines.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

bool is_nothing(const Move& move) { return move.to == no_state && move.output == no_output; }

void sort_without_repeats(std::vector<Move>& moves) {
    if (!std::ranges::is_sorted(moves)) std::ranges::sort(moves);
    moves.erase(std::unique(moves.begin(), moves.end()), moves.end());
}

/// Whether the parts that only an acceptor has fit the machine's kind and its states.
bool has_fitting_marks(const Machine& machine) {
    if (!machine.is_acceptor()) return machine.accepting.empty() && machine.other_starts.empty();
    return machine.accepting.size() == machine.states.size() && machine.input_bits == 0 &&
           std::ranges::all_of(machine.starts(), [&](StateIndex z) { return z < machine.states.size(); });
}

}  // namespace

std::string_view name_of(MachineKind kind) {
    if (kind == MachineKind::acceptor) return "acceptor";
    if (kind == MachineKind::second_kind) return "second-kind";
    return kind == MachineKind::moore ? "moore" : "mealy";
}

std::optional<MachineKind> find_machine_kind(std::string_view word) {
    std::string plain = lower_case(trimmed(word));
    std::ranges::replace_if(
        plain, [](char c) { return c == ' ' || c == '_'; }, '-');
    for (const MachineKind kind : {MachineKind::mealy, MachineKind::second_kind, MachineKind::moore}) {
        if (plain == name_of(kind)) return kind;
    }
    if (plain == "first-kind") return MachineKind::mealy;
    if (plain == "acceptor" || plain == "dfa" || plain == "nfa") return MachineKind::acceptor;
    return std::nullopt;
}

MachineKind machine_kind(std::string_view word, const SourcePosition& position) {
    if (const std::optional<MachineKind> kind = find_machine_kind(word)) return *kind;
    throw Error(position, quote(word) + " is no kind of machine",
                suggest(lower_case(trimmed(word)), {"mealy", "second-kind", "moore", "acceptor"}, "kinds"));
}

std::vector<StateIndex> Machine::starts() const {
    if (start == no_state) return {};
    std::vector<StateIndex> all{start};
    for (const StateIndex other : other_starts) {
        if (other != start) all.push_back(other);
    }
    return all;
}

std::vector<Move> Machine::moves_from(StateIndex state) const {
    std::vector<Move> moves;
    for (std::uint32_t x = 0; x < inputs.size() && !is_listed(); ++x) {
        if (const Move one = move(state, InputIndex{x}); !is_nothing(one)) moves.push_back(one);
    }
    const std::vector<Move>& list = is_listed() ? rows : rivals;
    auto listed = std::ranges::lower_bound(list, state, {}, &Move::from);
    for (; listed != list.end() && listed->from == state; ++listed) moves.push_back(*listed);
    return moves;
}

Move Machine::first_row(StateIndex from, InputIndex input) const {
    const auto row = std::lower_bound(rows.begin(), rows.end(), Move{from, input, {}, {}});
    return row != rows.end() && row->from == from && row->input == input ? *row : Move{from, input};
}

void check_size(std::size_t states, std::size_t inputs, const SourcePosition& position) {
    if (states * std::max<std::size_t>(1, inputs) <= Machine::most_cells) return;
    throw Error(position,
                std::to_string(states) + " states by " + std::to_string(inputs) +
                    " inputs make a table of more than 100 million cells",
                "Make the machine smaller");
}

void check(const Machine& machine) {
    const std::size_t states = machine.states.size();
    if (states == 0) throw Error(machine.position, "the machine has no state", "Add one");
    const std::size_t cells = machine.is_listed() ? 0 : states * machine.inputs.size();
    // Adding 1 wraps no_state and no_output round to 0, so that they pass these tests.
    const auto is_state = [&](StateIndex z) { return z + 1 <= states; };
    const auto is_output = [&](OutputIndex y) { return y + 1 <= machine.outputs.size(); };
    const auto is_move = [&](const Move& move) {
        if (machine.is_acceptor())
            return move.from < states && move.input + 1 <= machine.inputs.size() && move.to < states;
        return move.from < states && move.input < machine.inputs.size() && is_state(move.to) && is_output(move.output);
    };
    const std::vector<Move>& list = machine.is_listed() ? machine.rows : machine.rivals;
    if (machine.next.size() != cells || list.size() != machine.rows.size() + machine.rivals.size() ||
        machine.output.size() != (machine.kind == MachineKind::moore ? states : cells) || !is_state(machine.start) ||
        !std::ranges::all_of(machine.next, is_state) || !std::ranges::all_of(machine.output, is_output) ||
        !std::ranges::all_of(list, is_move) || !std::ranges::is_sorted(list) || !has_fitting_marks(machine)) {
        throw Error(machine.position, "the machine's matrices do not fit its states, inputs and outputs",
                    "Make it with MachineBuilder");
    }
    if (machine.input_bits == 0) return;
    if (machine.kind == MachineKind::second_kind)
        throw Error(machine.position, "a machine of the second kind cannot have cubes for inputs", "Write them out");
    for (std::uint32_t x = 0; x < machine.inputs.size(); ++x) {
        if (is_cube(machine.inputs[x], machine.input_bits)) continue;
        throw Error(machine.position,
                    "the input " + quote(machine.inputs[x]) + " is not " + std::to_string(machine.input_bits) + " bits",
                    "Write each as 0, 1 or -");
    }
}

void make_room(Machine& machine) {
    check_size(machine.states.size(), machine.inputs.size(), machine.position);
    const std::size_t cells = machine.cell(machine.states.size(), 0);
    machine.next.assign(cells, no_state);
    machine.rivals.clear();
    machine.rows.clear();
    if (machine.kind == MachineKind::moore) return machine.output.resize(machine.states.size(), no_output);
    machine.output.assign(cells, no_output);
}

void fill_matrices(Machine& machine, std::span<const Move> moves) {
    make_room(machine);
    for (Move move : moves) {
        const std::size_t cell = machine.cell(move.from, move.input);
        if (machine.kind == MachineKind::moore) move.output = machine.output[move.to];
        if (machine.kind == MachineKind::second_kind) machine.output[machine.cell(move.to, move.input)] = move.output;
        if (const Move first = machine.move(move.from, move.input); is_nothing(first)) {
            machine.next[cell] = move.to;
            if (machine.kind == MachineKind::mealy) machine.output[cell] = move.output;
        } else if (first != move) {
            machine.rivals.push_back(move);
        }
    }
    sort_without_repeats(machine.rivals);
}

void set_moves(Machine& machine, std::span<const Move> moves) {
    if (machine.is_acceptor()) return list_moves(machine, {moves.begin(), moves.end()});
    if (machine.input_bits == 0 || machine.kind == MachineKind::second_kind) return fill_matrices(machine, moves);
    const bool is_moore = machine.kind == MachineKind::moore;
    machine.next.clear();
    machine.rivals.clear();
    machine.output.resize(is_moore ? machine.states.size() : 0, no_output);
    machine.rows.assign(moves.begin(), moves.end());
    for (Move& row : machine.rows) row.output = is_moore ? machine.output[row.to] : row.output;
    std::erase_if(machine.rows, is_nothing);
    sort_without_repeats(machine.rows);
}

void list_moves(Machine& acceptor, std::vector<Move> moves) {
    acceptor.rows = std::move(moves);
    sort_without_repeats(acceptor.rows);
    acceptor.accepting.resize(acceptor.states.size());
}

void set_starts(Machine& acceptor, std::vector<StateIndex> starts) {
    std::ranges::sort(starts);
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    acceptor.start = starts.empty() ? no_state : starts.front();
    acceptor.other_starts.assign(starts.begin() + (starts.empty() ? 0 : 1), starts.end());
}

StateIndex add_state(Machine& acceptor, const std::string& name, bool accepts) {
    acceptor.accepting.push_back(accepts);
    return StateIndex{acceptor.states.add_distinct(name)};
}

Machine with_one_start(Machine acceptor) {
    const std::vector<StateIndex> starts = acceptor.starts();
    if (starts.size() < 2) return acceptor;
    const StateIndex fresh = add_state(acceptor, "start", false);
    for (const StateIndex old : starts) acceptor.rows.push_back({fresh, empty_input, old});
    sort_without_repeats(acceptor.rows);
    set_starts(acceptor, {fresh});
    return acceptor;
}

// The names are made a few ahead, so that the cache misses of their slots overlap.
Symbols numbered_names(std::string_view prefix, std::span<const std::uint32_t> numbers) {
    constexpr std::size_t ahead = 16;
    std::array<std::string, ahead> waiting;
    waiting.fill(std::string(prefix) + "4294967295");
    std::array<std::string_view, ahead> made;
    Symbols names;
    names.reserve(numbers.size());
    for (std::size_t i = 0; i < numbers.size() + ahead; ++i) {
        if (i >= ahead) names.add(made[i % ahead]);
        if (i >= numbers.size()) continue;
        std::string& text = waiting[i % ahead];
        made[i % ahead] = {text.data(),
                           std::to_chars(text.data() + prefix.size(), text.data() + text.size(), numbers[i]).ptr};
        names.prefetch(made[i % ahead]);
    }
    return names;
}

Symbols numbered_names(std::string_view prefix, std::uint32_t count) {
    std::vector<std::uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbered_names(prefix, numbers);
}

bool means_empty_move(std::string_view label) {
    constexpr std::array<std::string_view, 7> words{"ε", "ϵ", "ɛ", "λ", "Λ", "eps", "epsilon"};
    return label.size() > 1 && std::ranges::count(words, lower_case(label)) > 0;
}

Machine blank_like(const Machine& machine) {
    return {.kind = machine.kind,
            .inputs = machine.inputs,
            .outputs = machine.outputs,
            .input_bits = machine.input_bits,
            .name = machine.name,
            .position = machine.position};
}

OutputIndex add_output(Symbols& outputs, std::string_view name) {
    return name.empty() ? no_output : OutputIndex{outputs.add(name)};
}

bool is_cube(std::string_view text, std::size_t bits) {
    return text.size() == bits && text.find_first_not_of("01-") == std::string_view::npos;
}

bool is_vector(std::string_view text, std::size_t bits) {
    return text.size() == bits && text.find_first_not_of("01") == std::string_view::npos;
}

std::uint32_t bit_count(std::string_view text, const SourcePosition& position) {
    const double bits = as_number(text).value_or(0);
    if (bits >= 1 && bits <= 1000 && bits == std::floor(bits)) return static_cast<std::uint32_t>(bits);
    throw Error(position, quote(text) + " is not a number of bits", "Write a whole number from 1 to 1000");
}

std::string suggest_among(std::string_view word, const Symbols& known, std::string_view plural) {
    constexpr std::uint32_t most = 100'000;
    if (known.size() > most) return "Check its spelling";
    // No nearest name is suggested for a short word, since any short name is one typing error away from any other.
    if (word.size() < 3 && known.size() > 0) return "The " + std::string(plural) + " are " + listed(known.all());
    return suggest(word, known.all(), plural);
}

}  // namespace pnsim
