// Each method for properties, alone and with the others, against the explicit search on random nets.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "net/semantics/compiled_net.hpp"
#include "pnsim/analysis/properties.hpp"
#include "statespace/explicit/explorer.hpp"
#include "statespace/logic/questions.hpp"
#include "statespace/properties/cheap_methods.hpp"
#include "statespace/properties/portfolio.hpp"
#include "statespace/properties/reduction.hpp"
#include "statespace/properties/translation.hpp"
#include "support/sketch.hpp"

namespace pnsim::statespace::properties {
namespace {

using test::Settings;
using test::Sketch;

/// A random net, most of whose transitions pass tokens on, and random questions about it.
class RandomCase {
public:
    explicit RandomCase(unsigned seed) : random_(seed), places_(4 + below(7)), transitions_(3 + below(9)) {
        const bool has_extras = below(2) == 0;
        for (unsigned p = 0; p < places_; ++p) {
            Settings settings{{"tokens", std::to_string(p == 0 || below(4) == 0 ? 1 + below(3) : 0)}};
            if (has_extras && below(8) == 0) settings["capacity"] = "3";
            sketch.place("p" + std::to_string(p), settings);
        }
        for (unsigned t = 0; t < transitions_; ++t) {
            std::string inputs = "p" + std::to_string(t % places_);
            std::string outputs = below(12) == 0 ? "" : place();
            if (below(4) == 0) inputs += " " + place();
            if (below(4) == 0) outputs += " " + place();
            if (has_extras && below(4) == 0)
                inputs += (below(2) == 0 ? " !" : " ?") + place() + (below(3) == 0 ? "*2" : "");
            Settings settings;
            if (seed % 8 == 0 && below(3) == 0) settings["priority"] = "2";
            if (seed % 8 == 1 && below(4) == 0) settings["guard"] = "#" + place() + " * #" + place() + " != 1";
            if (seed % 16 == 2 && below(5) == 0) inputs += " ~" + place();
            sketch.transition("t" + std::to_string(t), inputs, outputs, settings);
        }
    }

    unsigned below(unsigned count) { return static_cast<unsigned>(random_() % count); }
    std::string place() { return "p" + std::to_string(below(places_)); }
    std::string sum() { return "#" + place() + (below(2) == 0 ? "" : " + #" + place()); }

    // NOLINTBEGIN(misc-no-recursion): as deep as asked.
    std::string condition(unsigned depth) {
        if (depth > 0) {
            const std::string left = condition(depth - 1);
            const std::string joint = below(3) == 0 ? " or " : " and ";
            const std::string right = condition(below(depth));
            return (below(5) == 0 ? "not (" : "(") + left + joint + right + ")";
        }
        if (below(4) == 0) return "enabled(t" + std::to_string(below(transitions_)) + ")";
        const std::array<const char*, 7> relations{" <= ", " < ", " >= ", " > ", " > ", " == ", " != "};
        std::string text = below(6) == 0 ? "2 * " : "";
        text += sum();
        text += relations.at(below(relations.size()));
        return text + (below(3) == 0 ? "#" + place() : std::to_string(below(3)));
    }

    std::string formula(unsigned depth) {
        if (depth == 0) return below(12) == 0 ? "deadlock" : condition(below(2));
        const std::string a = formula(depth - 1);
        const std::string b = formula(below(depth));
        const std::string path = below(2) == 0 ? "A" : "E";
        const std::array<std::string, 8> forms{"not " + a,
                                               a + " and " + b,
                                               a + " or " + b,
                                               path + "X " + a,
                                               path + "F " + a,
                                               path + "G " + a,
                                               path + "(" + b + " U " + a + ")",
                                               path + "(" + a + " U " + b + ")"};
        return "(" + forms.at(below(forms.size())) + ")";
    }
    // NOLINTEND(misc-no-recursion)

    Sketch sketch;

private:
    std::mt19937 random_;
    unsigned places_;
    unsigned transitions_;
};

/// It is empty if there are more than a few hundred.
std::vector<Marking> markings_of(const net::CoreNet& net) {
    Explorer explorer(net, Keep::nothing, {.most_states = 300, .threads = 1});
    std::vector<Marking> markings(explorer.run() == Cutoff::none ? explorer.states() : 0);
    for (StateId s = 0; s < markings.size(); ++s) explorer.read(s, markings[s]);
    return markings;
}

void for_small_cases(unsigned count,
                     const std::function<void(RandomCase&, const net::CoreNet&, const std::vector<Marking>&)>& check) {
    for (unsigned seed = 0; count > 0 && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        RandomCase one(seed);
        const net::CoreNet net = net::compile_core(one.sketch.net, {.infer_flow = false});
        const std::vector<Marking> markings = markings_of(net);
        if (markings.size() < 5) continue;
        check(one, net, markings);
        --count;
    }
}

/// Questions of each kind, with the answers of the explicit search.
struct Exam {
    Exam(RandomCase& one, const std::vector<Marking>& markings) {
        ReachOptions options{.limits = {.threads = 1}, .final_markings = Expression("0")};
        options.method = SearchMethod::explicit_search;
        for (unsigned i = 0; i < 8; ++i) options.formulas.push_back("EF " + one.condition(i % 4));
        for (unsigned i = 0; i < 10; ++i) options.formulas.push_back(one.formula(2 + i % 3));
        for (const Reachability::Formula& formula : reach(one.sketch, options).formulas) {
            properties.push_back({.formula = formula.text});
            expected.push_back(formula.answer.holds.value() ? 1 : 0);
        }
        const auto places = static_cast<unsigned>(markings.front().size());
        const PlaceId a = one.below(places);
        const PlaceId b = one.below(places);
        properties.push_back({.formula = "#p" + std::to_string(a) + " + #p" + std::to_string(b), .is_bound = true});
        expected.push_back(0);
        for (const Marking& marking : markings) expected.back() = std::max(expected.back(), marking[a] + marking[b]);
    }

    std::vector<Query> queries(const Net& model, const net::CoreNet& net, FormulaTable& table) const {
        ReachOptions options;
        for (const Property& property : properties) options.formulas.push_back(property.formula);
        std::vector<Query> all;
        for (const CtlFormula& formula : compile_questions(model, net, options).formulas) {
            if (!properties[all.size()].is_bound) {
                all.push_back({.formula = translate(formula, table, !table.next(always)).value_or(always)});
                // The atom `deadlock` in a condition that is not linear has no translation.
                if (!translate(formula, table, !table.next(always))) all.back().answer = expected[all.size() - 1];
                continue;
            }
            const auto [sum, factor] = table.add_sum(places_added_by(formula.parts[formula.root].condition));
            all.push_back({.sum = sum, .factor = factor});
        }
        return all;
    }

    /// Returns how many are answered.
    [[nodiscard]] int check(const std::vector<Query>& answered) const {
        int count = 0;
        for (std::size_t i = 0; i < expected.size(); ++i) {
            EXPECT_EQ(answered[i].answer.value_or(expected[i]), expected[i]) << properties[i].formula;
            count += answered[i].answer ? 1 : 0;
        }
        return count;
    }

    std::vector<Property> properties;
    std::vector<Tokens> expected;
};

TEST(PropertiesProperty, EachCheapMethodAloneIsNeverWrongAndDecidesItsShare) {
    using Method = void (CheapMethods::*)(const Agenda&, std::uint64_t);
    const std::array<std::pair<Method, std::uint64_t>, 4> turns{{{&CheapMethods::walk, 4'000},
                                                                 {&CheapMethods::solve_equation, 60'000},
                                                                 {&CheapMethods::search_locally, 8'000},
                                                                 {&CheapMethods::search_locally, 4'000'000}}};
    std::array<int, 4> gained{};
    int open = 0;
    for_small_cases(300, [&](RandomCase& one, const net::CoreNet& net, const std::vector<Marking>& markings) {
        const Exam exam(one, markings);
        for (std::size_t method = 0; method < turns.size(); ++method) {
            SCOPED_TRACE(method);
            FormulaTable table;
            Facts facts(net, table);
            Effort effort({});
            CheapMethods methods(net, PlainNet::of(net), facts, effort, {.most_bytes = 1U << 30U});
            std::vector<Query> queries = exam.queries(one.sketch, net, table);
            Agenda agenda = update(queries, facts);
            const int at_once = exam.check(queries);
            for (int round = 0; round < 3; ++round) {
                (methods.*turns.at(method).first)(agenda, turns.at(method).second);
                if (method == 1) methods.drop_dead_moves(20'000);
                agenda = update(queries, facts);
            }
            gained.at(method) += exam.check(queries) - at_once;
            if (method == 0) open += static_cast<int>(queries.size()) - at_once;
        }
    });
    EXPECT_GT(gained[0], open / 8);
    EXPECT_GT(gained[1], open / 3);
    EXPECT_GT(gained[2], open / 4);
    EXPECT_GT(gained[3], open * 95 / 100);
}

TEST(PropertiesProperty, EachCompleteSearchAloneAndAllMethodsTogetherAnswerEverything) {
    const Methods listing{false, false, false, false, true, false};
    const Methods diagrams{false, false, false, false, false, true};
    const Methods reduced{false, false, true, true, false, false};
    int left_by_diagrams = 0;
    for_small_cases(100, [&](RandomCase& one, const net::CoreNet& net, const std::vector<Marking>& markings) {
        const Exam exam(one, markings);
        for (const Methods& methods : {listing, diagrams, reduced, Methods{}}) {
            FormulaTable table;
            Facts facts(net, table);
            std::vector<Query> queries = exam.queries(one.sketch, net, table);
            answer_queries(net, facts, queries, {.most_states = 1000, .threads = 1}, methods);
            const int left = static_cast<int>(queries.size()) - exam.check(queries);
            EXPECT_TRUE(left == 0 || !methods.listing);
            if (methods.diagrams) left_by_diagrams += left;
        }
    });
    EXPECT_LT(left_by_diagrams, 100);
}

TEST(PropertiesProperty, AReducedNetHasTheSameMarkingsOfTheObservedPlaces) {
    int fused = 0;
    int smaller = 0;
    for_small_cases(1500, [&](RandomCase& one, const net::CoreNet& net, const std::vector<Marking>& markings) {
        const std::optional<PlainNet> whole = PlainNet::of(net);
        if (!whole || !whole->is_exact) return;
        const auto places = static_cast<unsigned>(net.places.size());
        const std::set<PlaceId> chosen{one.below(places), one.below(places)};
        const std::vector<PlaceId> observed(chosen.begin(), chosen.end());
        const auto seen_in = [&](const std::vector<Marking>& all) {
            std::set<std::pair<Tokens, Tokens>> seen;
            for (const Marking& marking : all) seen.emplace(marking[observed.front()], marking[observed.back()]);
            return seen;
        };
        const PlainNet reduced = reduced_for(*whole, observed);
        const std::vector<Marking> fewer = markings_of(reduced.as_core_net(net));
        EXPECT_EQ(seen_in(fewer), seen_in(markings));
        smaller += fewer.size() < markings.size() ? 1 : 0;
        const auto is_new = [&](const Move& move) {
            return std::ranges::none_of(
                whole->moves, [&](const Move& old) { return std::ranges::includes(old.changes, move.changes); });
        };
        fused += std::ranges::any_of(reduced.moves, is_new) ? 1 : 0;
    });
    EXPECT_GT(smaller, 400);
    EXPECT_GT(fused, 150);
}

TEST(PropertiesProperty, AfterALimitFindIsNeverWrongAndItsWitnessFires) {
    std::map<std::optional<bool>, int> outcomes;
    for_small_cases(200, [&](RandomCase& one, const net::CoreNet& net, const std::vector<Marking>&) {
        ReachOptions options{.find = Expression::question(one.condition(2)), .limits = {.threads = 1}};
        const std::optional<bool> expected = reach(one.sketch, options).find->answer.holds;
        options.limits.most_states = 2;
        const Verdict found = reach(one.sketch, options).find->answer;
        EXPECT_EQ(found.holds.value_or(*expected), *expected) << options.find->text();
        ++outcomes[found.holds];
        if (found.holds != true) return;
        Marking marking = net.initial_marking();
        for (const std::uint32_t t : found.witness.value().firings) {
            const Marking before = marking;
            const net::MarkingRule rule(net, before);
            ASSERT_EQ(std::ranges::count(rule.firable(), t), 1);
            rule.fire(t, marking);
        }
        EXPECT_EQ(marking, found.witness->marking);
        const auto tokens = [&](net::Op, PlaceId p) { return static_cast<double>(marking[p]); };
        EXPECT_NE(compile_questions(one.sketch, net, options).find->evaluate(tokens), 0);
    });
    EXPECT_LT(outcomes[std::nullopt], 30);
    EXPECT_GT(outcomes[false], 30);
}

/// Fourier-Motzkin elimination on rows a·x + b ≥ 0, whose last entry is b.
bool has_rational_solution(std::vector<std::vector<__int128_t>> rows) {
    for (std::size_t x = 0; x + 1 < rows.front().size(); ++x) {
        std::vector<std::vector<__int128_t>> rest{std::vector<__int128_t>(rows.front().size())};
        for (const auto& row : rows) {
            if (row[x] == 0) rest.push_back(row);
            for (const auto& other : rows) {
                if (row[x] <= 0 || other[x] >= 0) continue;
                auto& sum = rest.emplace_back();
                for (std::size_t i = 0; i < row.size(); ++i) sum.push_back(row[x] * other[i] - other[x] * row[i]);
            }
        }
        rows = std::move(rest);
    }
    return std::ranges::all_of(rows, [](const auto& row) { return row.back() >= 0; });
}

TEST(PropertiesProperty, TheSimplexMethodAgreesWithEliminationAsBoundsComeAndGo) {
    std::map<bool, int> outcomes;
    for (unsigned seed = 0; seed < 300; ++seed) {
        std::mt19937 random(seed);
        const auto small = [&] { return static_cast<Tokens>(random() % 9) - 4; };
        Effort effort({});
        Simplex simplex(3, effort);
        std::vector<std::vector<__int128_t>> rows;
        std::vector<std::size_t> marks;
        for (int step = 0; step < 12; ++step) {
            const std::array<Tokens, 4> row{small(), small(), small(), small()};
            Simplex::Terms terms;
            for (Simplex::Unknown x = 0; x < 3; ++x) {
                if (row.at(x) != 0) terms.emplace_back(x, row.at(x));
            }
            rows.emplace_back(row.begin(), row.end());
            marks.push_back(simplex.mark());
            simplex.restrict(simplex.define(terms, row[3]), {.low = 0}, 0);
            const bool is_solved = simplex.solve(UINT64_MAX) == Simplex::Outcome::solved;
            ASSERT_EQ(is_solved, has_rational_solution(rows)) << seed;
            ++outcomes[is_solved];
            for (int back = 0; (!is_solved || rows.size() > 6) && back < 2 && !rows.empty(); ++back) {
                simplex.undo(marks.back());
                marks.pop_back();
                rows.pop_back();
            }
        }
    }
    EXPECT_GT(std::min(outcomes[false], outcomes[true]), 200);
}

}  // namespace
}  // namespace pnsim::statespace::properties
