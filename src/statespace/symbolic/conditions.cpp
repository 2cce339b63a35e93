// A linear condition filters the set, one part after another. Any other formula is evaluated on the whole set at once,
// by keeping for each value the markings in which it has that value.
#include "statespace/symbolic/conditions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "net/expression/code.hpp"
#include "statespace/symbolic/linear_condition.hpp"

namespace pnsim::statespace::symbolic {
namespace {

// NOLINTBEGIN(misc-no-recursion): one call for each level, or for each change of operator; see Forest::with_deep_stack.

/// Keeps the tuples whose weighted sum lies in an interval. It stops at a level where the rest cannot change the
/// answer.
class SumFilter {
public:
    SumFilter(const ConditionContext& context, const LinearCondition::Part& part)
        : forest_(context.diagrams.forest()),
          low_(part.low),
          high_(part.high),
          ticket_(forest_.new_ticket()),
          terms_(forest_.height() + 1),
          rest_(forest_.height() + 1) {
        const Levels& levels = context.diagrams.levels();
        for (const auto& [place, weight] : part.weights) {
            const Level level = levels.level_of(place);
            if (level == 0) {
                constant_ += weight * context.most[place];
                continue;
            }
            (weight < 0 ? rest_[level].first : rest_[level].second) += weight * context.most[place];
            terms_[level].resize(levels.values(level));
        }
        for (Level level = 1; level <= forest_.height(); ++level) {
            rest_[level].first += rest_[level - 1].first;
            rest_[level].second += rest_[level - 1].second;
            for (Value value = 0; value < terms_[level].size(); ++value) {
                for (const auto& [place, tokens] : levels.state(level, value)) {
                    const auto weight = part.weights.find(place);
                    if (weight != part.weights.end())
                        terms_[level][value] += weight->second * std::min(tokens, context.most[place]);
                }
            }
        }
    }

    Node apply(Node set) { return apply(forest_.height(), set, constant_); }

private:
    Node apply(Level level, Node node, Tokens sum) {
        if (node == empty_set || sum + rest_[level].first > high_ || sum + rest_[level].second < low_) return empty_set;
        if (sum + rest_[level].first >= low_ && sum + rest_[level].second <= high_) return node;
        const Call call(Operation::passing, node, static_cast<std::uint32_t>(sum), ticket_);
        if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
        std::vector<Edge>& edges = forest_.gather(level);
        for (const Edge edge : forest_.edges(node)) {
            const Node left =
                apply(level - 1, edge.child, sum + (terms_[level].empty() ? 0 : terms_[level][edge.value]));
            if (left != empty_set) edges.push_back({edge.value, left});
        }
        return forest_.remember(call, forest_.make(edges));
    }

    Forest& forest_;
    Tokens low_;
    Tokens high_;
    Tokens constant_ = 0;
    std::uint32_t ticket_;
    std::vector<std::vector<Tokens>> terms_;       ///< what each value of a level adds
    std::vector<std::pair<Tokens, Tokens>> rest_;  ///< the least and the most that a level and those below can add
};

Node filtered(const ConditionContext& context, const LinearCondition& tree, const LinearCondition::Part& part,
              Node set) {
    using Kind = LinearCondition::Kind;
    Diagrams& diagrams = context.diagrams;
    if (set == empty_set) return set;
    if (part.kind == Kind::boxes) return passing_any(diagrams, set, part.boxes);
    if (part.kind == Kind::sum) return SumFilter(context, part).apply(set);
    if (part.kind == Kind::deadlock) return diagrams.intersect(set, context.deadlocks());
    Node found = part.kind == Kind::all ? set : empty_set;
    for (const std::uint32_t operand : part.operands) {
        found = part.kind == Kind::all ? filtered(context, tree, tree.parts[operand], found)
                                       : diagrams.unite(found, filtered(context, tree, tree.parts[operand], set));
    }
    return part.kind == Kind::negation ? diagrams.subtract(set, found) : found;
}

Node covering(Diagrams& diagrams, Level level, Node node, Node smaller, std::array<std::uint32_t, 2> tickets,
              bool is_above) {
    if (level == 0) return is_above ? node : empty_set;
    Forest& forest = diagrams.forest();
    const Call call(Operation::passing, node, smaller, tickets.at(is_above ? 1 : 0));
    if (const Node known = forest.recall(call); known != Forest::unknown) return known;
    std::vector<Edge>& edges = forest.gather(level);
    for (const Edge edge : forest.edges(node)) {
        const LocalState& own = diagrams.levels().state(level, edge.value);
        const auto is_covered = [&](const auto& entry) {
            const auto at = std::ranges::lower_bound(own, entry);
            return at != own.end() && at->first == entry.first;
        };
        Node found = empty_set;
        for (const Edge other : forest.edges(smaller)) {
            forest.budget().spend(1);
            if (!std::ranges::all_of(diagrams.levels().state(level, other.value), is_covered)) continue;
            const bool is_more = is_above || other.value != edge.value;
            found = forest.unite(level - 1, found,
                                 covering(diagrams, level - 1, edge.child, other.child, tickets, is_more));
        }
        if (found != empty_set) edges.push_back({edge.value, found});
    }
    return forest.remember(call, forest.make(edges));
}
// NOLINTEND(misc-no-recursion)

/// Evaluates any formula on a set of markings.
class CaseEvaluator {
public:
    CaseEvaluator(const ConditionContext& context, Node set)
        : context_(context), diagrams_(context.diagrams), set_(set) {}

    Node nonzero(const net::Formula& formula) {
        std::vector<Cases> stack;
        for (const net::Instruction& step : net::code::of(formula)) {
            const auto count = static_cast<std::size_t>(net::operand_count(step.op));
            Cases result = count == 0 ? leaf(step) : apply(step, std::span(stack).last(count));
            stack.resize(stack.size() - count);
            stack.push_back(std::move(result));
        }
        Node found = empty_set;
        for (const auto& [bits, markings] : stack.back()) {
            if (std::isnan(value_of(bits))) {
                const Marking marking = diagrams_.any_marking(markings);
                formula.throw_not_a_number(net::MarkingRule(*diagrams_.encoding().net, marking).circumstances(),
                                           "Use if(...) for that marking");
            }
            if (value_of(bits) != 0) found = diagrams_.unite(found, markings);
        }
        return found;
    }

private:
    /// The markings for each value. The key is the value's bits, because NaN has no place in an order.
    using Cases = std::map<std::uint64_t, Node>;

    static double value_of(std::uint64_t bits) { return std::bit_cast<double>(bits); }

    void add(Cases& cases, double value, Node markings) {
        diagrams_.forest().budget().spend(4);
        if (markings == empty_set) return;
        Node& all = cases[std::bit_cast<std::uint64_t>(value)];
        all = diagrams_.unite(all, markings);
    }

    Cases leaf(const net::Instruction& step) {
        Cases cases;
        if (step.op == net::Op::constant) {
            add(cases, step.value, set_);
        } else if (step.op == net::Op::argument) {
            add(cases, 1, diagrams_.intersect(set_, context_.deadlocks()));
            add(cases, 0, diagrams_.subtract(set_, context_.deadlocks()));
        } else {
            for (Node left = set_; left != empty_set;) {
                const Tokens tokens = diagrams_.any_marking(left)[step.index];
                const Event exactly{.touches = {{step.index, tokens, tokens}}};
                const Node found = passing_any(diagrams_, left, {&exactly, 1});
                add(cases, static_cast<double>(tokens), found);
                left = diagrams_.subtract(left, found);
            }
        }
        return cases;
    }

    Cases apply(const net::Instruction& step, std::span<const Cases> operands) {
        Cases cases;
        for (const auto& [bits, markings] : operands[0]) {
            const double first = value_of(bits);
            if (operands.size() == 1 || (operands.size() == 3 && std::isnan(first))) {
                add(cases, operands.size() == 1 ? net::apply(step.op, first, step.table) : first, markings);
                continue;
            }
            for (const auto& [other_bits, others] : operands[operands.size() == 3 && first == 0 ? 2 : 1]) {
                const double second = value_of(other_bits);
                add(cases, operands.size() == 3 ? second : net::apply(step.op, first, second, step.table),
                    diagrams_.intersect(markings, others));
            }
        }
        return cases;
    }

    const ConditionContext& context_;
    Diagrams& diagrams_;
    Node set_;
};

}  // namespace

Node satisfying(const ConditionContext& context, Node set, const net::Formula& condition) {
    const std::optional<LinearCondition> tree = as_linear(condition, context.most);
    return tree ? filtered(context, *tree, tree->parts.back(), set) : CaseEvaluator(context, set).nonzero(condition);
}

Node passing_any(Diagrams& diagrams, Node set, std::span<const Event> events) {
    const Encoding& encoding = diagrams.encoding();
    const auto is_constant = [&](const Touch& test) { return encoding.variable_of[test.place] == none; };
    const auto always_fails = [&](const Touch& test) {
        return is_constant(test) &&
               (encoding.initial[test.place] < test.low || encoding.initial[test.place] > test.high);
    };
    std::vector<Event> possible;
    for (const Event& event : events) {
        if (std::ranges::any_of(event.touches, always_fails)) continue;
        std::erase_if(possible.emplace_back(event).touches, is_constant);
        if (possible.back().touches.empty()) return set;
    }
    return diagrams.subtract(set, diagrams.disabled(set, diagrams.relations().rule_of(possible)));
}

Node strictly_covering(Diagrams& diagrams, Node set, Node smaller) {
    if (set == empty_set || smaller == empty_set) return empty_set;
    Forest& forest = diagrams.forest();
    return covering(diagrams, diagrams.top(), set, smaller, {forest.new_ticket(), forest.new_ticket()}, false);
}

}  // namespace pnsim::statespace::symbolic
