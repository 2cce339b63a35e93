// Checks that one machine does all that another specifies, by a breadth-first search of pairs of their states.
#include <algorithm>
#include <array>
#include <optional>

#include "automata/dont_care/specification.hpp"
#include "automata/move_table.hpp"
#include "automata/sequences.hpp"
#include "pnsim/automata/dont_cares.hpp"
#include "support/words.hpp"

namespace pnsim::automata {
namespace {

class CoverCheck {
public:
    CoverCheck(const Machine& first, const Machine& second)
        : given_(first), wanted_(second), bits_(std::max(first.input_bits, second.input_bits)) {
        require_bits(first, bits_);
        require_bits(second, bits_);
    }

    Comparison run() {
        const Machine& first = given_.machine();
        const Machine& second = wanted_.machine();
        Comparison found{.relation = Comparison::Relation::covers};
        if (first.kind == MachineKind::moore &&
            !wanted_.fulfils(given_.own_output(first.start), wanted_.own_output(second.start))) {
            found.fails_on_empty_word = true;
            return found;
        }
        pairs_.number(std::array<std::uint32_t, 2>{first.start, second.start});
        arrivals_.emplace_back();
        for (std::uint32_t pair = 0; pair < pairs_.size() && !failure_; ++pair) {
            for_each_piece(rules_of(pair), bits_, second.position,
                           [&](std::string_view input, std::span<const Rule> rules) { follow(pair, input, rules); });
        }
        if (!failure_) return found;
        std::vector<Arrival> path{*failure_};
        while (path.back().from != 0) path.push_back(arrivals_[path.back().from]);
        for (auto step = path.rbegin(); step != path.rend(); ++step) {  // NOLINT(modernize-loop-convert): backwards.
            found.word.emplace_back(texts_[step->input]);
            found.first.push_back(step_of(first, step->given));
            found.second.push_back(step_of(second, step->wanted));
        }
        return found;
    }

private:
    /// One machine's part of a step. Its output is a number in `texts_`.
    struct Half {
        StateIndex next = no_state;
        std::uint32_t output = 0;
    };
    /// The step by which a pair was first reached.
    struct Arrival {
        std::uint32_t from = 0;
        std::uint32_t input = 0;
        Half given, wanted;
    };

    [[nodiscard]] std::vector<Rule> rules_of(std::uint32_t pair) const {
        std::vector<Rule> rules = wanted_.rules_of(StateIndex{pairs_[pair][1]});
        for (Rule rule : given_.rules_of(StateIndex{pairs_[pair][0]})) {
            rule.is_wanted = false;
            rules.push_back(rule);
        }
        return rules;
    }

    Half half_of(std::span<const Rule> rules, bool is_wanted) {
        StateIndex next = no_state;
        std::string output;
        for (const Rule& rule : rules) {
            if (rule.is_wanted != is_wanted) continue;
            next = std::min(next, rule.next);
            (is_wanted ? wanted_ : given_).merge(output, rule.output);
        }
        return {next, texts_.add(output)};
    }

    void follow(std::uint32_t pair, std::string_view input, std::span<const Rule> rules) {
        constexpr std::uint32_t most_pairs = 10'000'000;
        if (failure_) return;
        const Arrival step{pair, bits_ > 0 ? texts_.add(first_vector(input)) : texts_.add(input), half_of(rules, false),
                           half_of(rules, true)};
        if (!wanted_.fulfils(texts_[step.given.output], texts_[step.wanted.output]) ||
            (step.wanted.next != no_state && step.given.next == no_state)) {
            failure_ = step;
            return;
        }
        if (step.wanted.next == no_state) return;
        if (pairs_.number(std::array<std::uint32_t, 2>{step.given.next, step.wanted.next}) == arrivals_.size())
            arrivals_.push_back(step);
        if (pairs_.size() <= most_pairs) return;
        throw Error(wanted_.machine().position, "the check has passed its limit of 10 million pairs of states",
                    "Minimise both machines first", DiagnosticCode::limit_reached);
    }

    [[nodiscard]] Comparison::Step step_of(const Machine& machine, Half half) const {
        Comparison::Step step{.output = std::string(texts_[half.output])};
        if (half.next != no_state) step.state = machine.states[half.next];
        return step;
    }

    Specification given_, wanted_;
    std::uint32_t bits_;
    Sequences pairs_{2};
    std::vector<Arrival> arrivals_;
    Symbols texts_;  ///< the inputs and outputs of the steps
    std::optional<Arrival> failure_;
};

}  // namespace
}  // namespace pnsim::automata

pnsim::Comparison pnsim::covers(const Machine& first, const Machine& second) {
    if (first.is_acceptor() && second.is_acceptor())
        throw Error(first.position, "an acceptor has no don't-cares to cover", "Compare languages with `includes()`");
    return automata::CoverCheck(first, second).run();
}
