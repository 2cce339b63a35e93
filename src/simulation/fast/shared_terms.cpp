// Finds the common subexpressions of formulas by hash consing.
#include "simulation/fast/shared_terms.hpp"

#include <array>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <unordered_map>

namespace pnsim::simulation {
namespace {

/// The fewest instructions in a shared term. A shorter term is evaluated about as quickly as it is looked up.
constexpr std::uint32_t min_shared_length = 15;

/// Numbers terms so that equal ones get equal numbers.
class TermTable {
public:
    /// A subexpression, and its index among the shared terms once it has one.
    struct Term {
        std::uint32_t length = 1;
        bool of_marking = true;
        std::uint32_t uses = 0;
        std::uint32_t shared = net::none;
    };

    /// Adds a formula, and returns for each instruction the number of the term that ends there.
    std::vector<std::uint32_t> add(std::span<const net::Instruction> code) {
        std::vector<std::uint32_t> numbers;
        for (const net::Instruction& step : code) {
            Term term{.of_marking = step.op <= net::Op::tokens || net::operand_count(step.op) > 0};
            Key key{static_cast<std::uint64_t>(step.op), step.index, std::bit_cast<std::uint64_t>(step.value)};
            if (step.table != nullptr) key.back() = std::bit_cast<std::uintptr_t>(step.table);
            for (int i = 0; i < net::operand_count(step.op); ++i) {
                const Term& operand = terms_[key[1 + i] = numbers[numbers.size() - term.length]];
                term.length += operand.length;
                term.of_marking = term.of_marking && operand.of_marking;
            }
            const auto [known, is_new] = numbers_.try_emplace(key, terms_.size());
            if (is_new) terms_.push_back(term);
            ++terms_[known->second].uses;
            numbers.push_back(known->second);
        }
        return numbers;
    }

    Term& operator[](std::uint32_t number) { return terms_[number]; }

private:
    using Key = std::array<std::uint64_t, 4>;  ///< The operation, and then its operands or the contents of a leaf.

    std::unordered_map<Key, std::uint32_t, boost::hash<Key>> numbers_;
    std::vector<Term> terms_;
};

}  // namespace

void share_terms(EngineTables& tables) {
    TermTable table;
    std::vector<std::pair<const net::Formula*&, std::vector<std::uint32_t>>> numbered;
    for (TransitionInfo& info : tables.transition_info) {
        for (const net::Formula** formula : {&info.guard, &info.speed, &info.argument}) {
            if (*formula != nullptr && (*formula)->code().size() >= min_shared_length)
                numbered.emplace_back(*formula, table.add((*formula)->code()));
        }
    }
    std::vector<net::Formula>& shared = tables.shared_terms;
    tables.shortened.reserve(numbered.size());
    for (const auto& [formula, numbers] : numbered) {
        // Going backwards meets each term before its parts.
        std::vector<net::Instruction> code;
        for (std::size_t end = numbers.size(); end > 0;) {
            TermTable::Term& term = table[numbers[end - 1]];
            if (term.uses < 2 || !term.of_marking || term.length < min_shared_length) {
                code.push_back(formula->code()[--end]);
                continue;
            }
            end -= term.length;
            if (term.shared == net::none) {
                term.shared = static_cast<std::uint32_t>(shared.size());
                const auto own = formula->code().subspan(end, term.length);
                shared.emplace_back(std::vector(own.begin(), own.end()), *formula->source());
            }
            code.push_back({.op = net::Op::shared, .index = term.shared});
        }
        formula = &tables.shortened.emplace_back(std::vector(code.rbegin(), code.rend()), *formula->source());
    }
}

}  // namespace pnsim::simulation
