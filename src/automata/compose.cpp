// Composes two machines in series, in parallel or with feedback, by the product construction.
#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "automata/move_table.hpp"
#include "model/machines.hpp"
#include "pnsim/automata/operations.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using automata::Effect;

/// One of the two machines, with its cubes expanded into single inputs.
struct Part {
    explicit Part(const Machine& given) : machine(expand_cubes(given)), table(automata::move_table(machine)) {
        automata::require_deterministic(machine, table);
    }

    [[nodiscard]] bool is_moore() const { return machine.kind == MachineKind::moore; }
    /// Without an input the machine stays in its state and gives no output.
    [[nodiscard]] Effect step(StateIndex state, std::uint32_t input) const {
        return input == no_input ? Effect{state} : table.row(state)[input];
    }

    Machine machine;
    automata::MoveTable table;
};

/// Builds the product machine. Its states are the pairs of states that can be reached from the two start states.
class Product {
public:
    Product(const Machine& first, const Machine& second, Wiring wiring) : a_(first), b_(second), wiring_(wiring) {
        product_.position = first.position;
        product_.outputs =
            wiring == Wiring::parallel ? Symbols{} : (wiring == Wiring::series ? b_ : a_).machine.outputs;
        if (wiring == Wiring::feedback) {
            split_inputs();
        } else {
            product_.inputs = a_.machine.inputs;
        }
        if (wiring == Wiring::parallel) {
            for (std::uint32_t x = 0; x < b_.machine.inputs.size(); ++x) product_.inputs.add(b_.machine.inputs[x]);
        }
        const Symbols& read = wiring == Wiring::parallel ? product_.inputs : a_.machine.outputs;
        for (std::uint32_t i = 0; i < read.size(); ++i) second_inputs_.push_back(b_.machine.inputs.find(read[i]));
    }

    Machine build() {
        product_.start = state_of({a_.machine.start, b_.machine.start});
        for (std::size_t z = 0; z < pairs_.size(); ++z) {  // NOLINT(*-loop-convert): it grows
            for (std::uint32_t x = 0; x < product_.inputs.size(); ++x) {
                const Step step = step_from(pairs_[z], x);
                const bool is_defined = step.to.first != no_state && step.to.second != no_state;
                product_.next.push_back(is_defined ? state_of(step.to) : no_state);
                product_.output.push_back(is_defined ? step.output : no_output);
            }
        }
        product_.states.reserve(pairs_.size());
        for (const auto& [one, other] : pairs_)
            product_.states.add_distinct(joined(a_.machine.states[one], b_.machine.states[other]));
        if (std::ranges::count(product_.next, no_state) > 0)
            product_.notes.emplace_back("The result has no move where one of its parts has none.");
        prefer_moore();
        return std::move(product_);
    }

private:
    using Pair = std::pair<StateIndex, StateIndex>;
    struct Step {
        Pair to{no_state, no_state};
        OutputIndex output = no_output;
    };

    StateIndex state_of(Pair pair) {
        const auto key = std::bit_cast<std::array<char, 8>>(std::array{pair.first, pair.second});
        const StateIndex state{known_.add({key.data(), key.size()})};
        if (state < pairs_.size()) return state;
        constexpr std::size_t max_states = 10'000'000;
        if (pairs_.size() == max_states)
            throw Error(product_.position, "the result has more than 10 million states", "Minimise the parts first");
        pairs_.push_back(pair);
        check_size(pairs_.size(), product_.inputs.size(), product_.position);
        return state;
    }

    static std::string joined(std::string_view one, std::string_view other) {
        return std::string(one.empty() ? "-" : one) + "+" + std::string(other.empty() ? "-" : other);
    }

    OutputIndex output_of(OutputIndex one, OutputIndex other) {
        if (one == no_output && other == no_output) return no_output;
        const auto [found, fresh] = paired_outputs_.try_emplace({one, other}, OutputIndex{product_.outputs.size()});
        if (fresh) product_.outputs.add_distinct(joined(a_.machine.outputs[one], b_.machine.outputs[other]));
        return found->second;
    }

    /// Returns the step that the second machine makes when it reads an output of the first.
    [[nodiscard]] Effect feed_second(StateIndex state, OutputIndex output) const {
        if (output == no_output) return {state};
        if (second_inputs_[output] != no_input) return b_.step(state, second_inputs_[output]);
        const std::string_view name = a_.machine.outputs[output];
        throw Error(b_.machine.position, "the first machine gives " + quote(name) + ", which is no input of this one",
                    suggest_among(name, b_.machine.inputs, "inputs"));
    }

    Step step_from(Pair from, std::uint32_t x) {
        if (wiring_ == Wiring::feedback) return step_with_feedback(from, x);
        const Effect one = a_.step(from.first, x < a_.machine.inputs.size() ? x : Symbols::absent);
        if (one.next == no_state) return {};
        if (wiring_ == Wiring::series) {
            const Effect other = feed_second(from.second, one.output);
            return {{one.next, other.next}, other.output};
        }
        const Effect other = b_.step(from.second, second_inputs_[x]);
        return {{one.next, other.next}, output_of(one.output, other.output)};
    }

    /// A Moore machine's output is known before the step, which breaks the cycle of the feedback loop.
    [[nodiscard]] Step step_with_feedback(Pair from, std::uint32_t x) const {
        const Effect early = b_.is_moore() ? Effect{from.second, b_.machine.output[from.second]}
                                           : feed_second(from.second, a_.machine.output[from.first]);
        if (early.next == no_state) return {};
        const auto input = first_inputs_.find({x, early.output});
        if (input == first_inputs_.end()) {
            const std::string wanted = joined(product_.inputs[x], b_.machine.outputs[early.output]);
            throw Error(a_.machine.position,
                        "the second machine feeds back " + quote(b_.machine.outputs[early.output]) + " in the state " +
                            quote(b_.machine.states[from.second]) + ", and this one has no input " + quote(wanted),
                        "Add that input");
        }
        const Effect one = a_.step(from.first, input->second);
        if (one.next == no_state) return {};
        return {{one.next, b_.is_moore() ? feed_second(from.second, one.output).next : early.next}, one.output};
    }

    /// Splits an input of the first machine into the part that comes from outside and the output that is fed back.
    [[nodiscard]] std::pair<std::string_view, OutputIndex> split_input(std::string_view name) const {
        const Symbols& fed = b_.machine.outputs;
        if (const OutputIndex all{fed.find(name)}; all != no_output) return {"tick", all};
        if (name.ends_with("+-") && fed.find("-") == Symbols::absent)
            return {name.substr(0, name.size() - 2), no_output};
        // Vectors of bits are simply written one after the other.
        const bool is_bits = is_vector(name, name.size());
        for (std::size_t at = 1; at < name.size(); ++at) {
            const OutputIndex end{is_bits || name[at] == '+' ? fed.find(name.substr(at + (is_bits ? 0 : 1)))
                                                             : Symbols::absent};
            if (end != no_output) return {name.substr(0, at), end};
        }
        throw Error(a_.machine.position, "the input " + quote(name) + " ends in no output of the second machine",
                    "For feedback, name each input x+v, where x comes from outside and v from the second machine");
    }

    void split_inputs() {
        if (!a_.is_moore() && !b_.is_moore()) {
            throw Error(b_.machine.position,
                        "neither machine is a Moore machine, so each one's output would wait for the other's",
                        "Make the second a Moore machine, whose output is then a step late");
        }
        for (std::uint32_t x = 0; x < a_.machine.inputs.size(); ++x) {
            const auto [outer, fed] = split_input(a_.machine.inputs[x]);
            const auto [found, fresh] = first_inputs_.try_emplace({product_.inputs.add(outer), fed}, x);
            if (fresh) continue;
            throw Error(a_.machine.position,
                        "the inputs " + quote(a_.machine.inputs[found->second]) + " and " +
                            quote(a_.machine.inputs[x]) + " stand for the same pair",
                        "Remove one");
        }
    }

    /// Makes the product a Moore machine if its outputs come from Moore machines and so depend only on its state.
    void prefer_moore() {
        if ((wiring_ != Wiring::series && !a_.is_moore()) || (wiring_ != Wiring::feedback && !b_.is_moore())) return;
        std::vector<OutputIndex> own;
        for (const auto& [one, other] : pairs_) {
            if (wiring_ == Wiring::parallel) {
                own.push_back(output_of(a_.machine.output[one], b_.machine.output[other]));
            } else {
                own.push_back(wiring_ == Wiring::series ? b_.machine.output[other] : a_.machine.output[one]);
            }
        }
        for (std::size_t cell = 0; cell < product_.next.size(); ++cell) {
            if (product_.next[cell] != no_state && own[product_.next[cell]] != product_.output[cell]) return;
        }
        product_.kind = MachineKind::moore;
        product_.output = std::move(own);
    }

    Part a_;
    Part b_;
    Wiring wiring_;
    Machine product_;
    std::vector<std::uint32_t> second_inputs_;  ///< by the first's output, or in parallel by the input
    std::map<std::pair<std::uint32_t, OutputIndex>, std::uint32_t> first_inputs_;  ///< by the halves, in feedback
    std::vector<Pair> pairs_;
    Symbols known_;  ///< the bytes of those pairs
    std::map<std::pair<OutputIndex, OutputIndex>, OutputIndex> paired_outputs_;
};

}  // namespace

Machine compose(const Machine& first, const Machine& second, Wiring wiring) {
    return Product(first, second, wiring).build();
}

}  // namespace pnsim
