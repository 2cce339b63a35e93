// Runs the formula's postfix code on a stack whose values are weighted sums or conditions.
#include "statespace/symbolic/linear_condition.hpp"

#include <cmath>
#include <variant>

#include "net/expression/code.hpp"

namespace pnsim::statespace::symbolic {
namespace {

class LinearReader {
public:
    explicit LinearReader(const Marking& most) : most_(most) {}

    std::optional<LinearCondition> read(const net::Formula& formula) && {
        for (const net::Instruction& step : net::code::of(formula)) {
            if (!apply(step)) return std::nullopt;
            const Sum* sum = std::get_if<Sum>(&stack_.back());
            if (sum != nullptr && !(sum->size < 0x1p30)) return std::nullopt;
        }
        add(truth_of(pop()));
        return std::move(tree_);
    }

private:
    using Op = net::Op;
    using Part = LinearCondition::Part;
    using Kind = LinearCondition::Kind;
    struct Sum {
        std::map<PlaceId, Tokens> weights;
        Tokens constant = 0;
        double size = 0;  ///< neither it nor any number in it is larger
    };
    using Item = std::variant<Sum, Part>;

    Item pop() {
        Item top = std::move(stack_.back());
        stack_.pop_back();
        return top;
    }
    std::uint32_t add(Part part) {
        tree_.parts.push_back(std::move(part));
        return static_cast<std::uint32_t>(tree_.parts.size() - 1);
    }

    bool apply(const net::Instruction& step) {
        if (step.op == Op::constant && step.value == std::floor(step.value) && std::abs(step.value) < 0x1p30) {
            stack_.emplace_back(Sum{.constant = static_cast<Tokens>(step.value), .size = std::abs(step.value)});
        } else if (step.op == Op::tokens) {
            stack_.emplace_back(
                Sum{.weights = {{step.index, 1}}, .size = std::max(1.0, static_cast<double>(most_[step.index]))});
        } else if (step.op == Op::argument) {
            stack_.emplace_back(Part{.kind = Kind::deadlock});
        } else if (step.op == Op::logical_not) {
            stack_.emplace_back(negation(truth_of(pop())));
        } else if (step.op == Op::negate && std::holds_alternative<Sum>(stack_.back())) {
            stack_.emplace_back(combination({}, -1, std::get<Sum>(pop())));
        } else if (net::operand_count(step.op) == 2) {
            Item right = pop();
            return apply(step.op, pop(), std::move(right));
        } else {
            return false;
        }
        return true;
    }

    bool apply(Op op, Item left, Item right) {
        if (op == Op::logical_and || op == Op::logical_or) {
            stack_.emplace_back(joined(op == Op::logical_and ? Kind::all : Kind::any, truth_of(std::move(left)),
                                       truth_of(std::move(right))));
            return true;
        }
        Sum* const a = std::get_if<Sum>(&left);
        Sum* const b = std::get_if<Sum>(&right);
        if (b == nullptr) return false;
        if (a == nullptr) {
            if (op != Op::unequal || !b->weights.empty() || b->constant != 0) return false;
            stack_.push_back(std::move(left));
        } else if (op == Op::add || op == Op::subtract) {
            stack_.emplace_back(combination(std::move(*a), op == Op::add ? 1 : -1, *b));
        } else if (op == Op::multiply && (a->weights.empty() || b->weights.empty())) {
            stack_.emplace_back(a->weights.empty() ? combination({}, a->constant, *b)
                                                   : combination({}, b->constant, *a));
        } else if (op >= Op::less && op <= Op::unequal) {
            stack_.emplace_back(compared_with_zero(op, combination(std::move(*a), -1, *b)));
        } else {
            return false;
        }
        return true;
    }

    static Sum combination(Sum sum, Tokens factor, const Sum& more) {
        for (const auto& [place, weight] : more.weights) {
            sum.weights[place] += factor * weight;
            if (sum.weights[place] == 0) sum.weights.erase(place);
        }
        sum.constant += factor * more.constant;
        sum.size += std::abs(static_cast<double>(factor)) * more.size;
        return sum;
    }

    Part compared_with_zero(Op op, Sum sum) {
        constexpr Tokens far = Tokens{1} << 40U;
        Part part{.kind = Kind::sum, .weights = std::move(sum.weights), .low = -far, .high = far};
        if (op != Op::less && op != Op::less_or_equal) part.low = (op == Op::greater ? 1 : 0) - sum.constant;
        if (op != Op::greater && op != Op::greater_or_equal) part.high = (op == Op::less ? -1 : 0) - sum.constant;
        if (part.weights.empty()) {
            part = {.boxes = std::vector<Event>(part.low <= 0 && part.high >= 0 ? 1 : 0)};
        } else if (part.weights.size() == 1 && std::abs(part.weights.begin()->second) == 1) {
            const auto [place, sign] = *part.weights.begin();
            const Touch test = sign > 0 ? Touch{place, part.low, part.high} : Touch{place, -part.high, -part.low};
            part = {.boxes = {Event{.touches = {test}}}};
        }
        return op == Op::unequal ? negation(std::move(part)) : part;
    }

    Part truth_of(Item item) {
        if (Sum* sum = std::get_if<Sum>(&item)) return compared_with_zero(Op::unequal, std::move(*sum));
        return std::get<Part>(std::move(item));
    }

    /// The negation of one box is boxes again, with one test each.
    Part negation(Part part) {
        if (part.kind != Kind::boxes || part.boxes.size() > 1)
            return {.kind = Kind::negation, .operands = {add(std::move(part))}};
        if (part.boxes.empty()) return {.boxes = std::vector<Event>(1)};
        Part outside;
        for (const Touch& test : part.boxes.front().touches) {
            if (test.low > 0) outside.boxes.push_back({.touches = {{test.place, 0, test.low - 1}}});
            if (test.high < most_[test.place]) outside.boxes.push_back({.touches = {{test.place, test.high + 1}}});
        }
        return outside;
    }

    Part joined(Kind kind, Part a, Part b) {
        if (a.kind == Kind::boxes && b.kind == Kind::boxes) {
            if (kind == Kind::any) {
                std::ranges::move(b.boxes, std::back_inserter(a.boxes));
                return a;
            }
            if (a.boxes.size() == 1 && b.boxes.size() == 1) {
                std::ranges::copy(b.boxes.front().touches, std::back_inserter(a.boxes.front().touches));
                return a;
            }
        }
        // A chain of one operator becomes one part, so the tree stays shallow.
        if (a.kind != kind) a = {.kind = kind, .operands = {add(std::move(a))}};
        if (b.kind != kind) b = {.kind = kind, .operands = {add(std::move(b))}};
        a.operands.insert(a.operands.end(), b.operands.begin(), b.operands.end());
        return a;
    }

    const Marking& most_;
    std::vector<Item> stack_;
    LinearCondition tree_;
};

}  // namespace

std::optional<LinearCondition> as_linear(const net::Formula& formula, const Marking& most) {
    return LinearReader(most).read(formula);
}

}  // namespace pnsim::statespace::symbolic
