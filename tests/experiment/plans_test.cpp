#include "pnsim/experiment/plans.hpp"

#include <bit>
#include <set>

#include "pnsim/experiment/sweep.hpp"
#include "pnsim/formats/plan.hpp"
#include "pnsim/report/report.hpp"
#include "support/queue_net.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

std::vector<Domain> two_levels(std::size_t factors) {
    std::vector<Domain> all;
    for (std::size_t f = 0; f < factors; ++f) all.push_back(domain_of("x" + std::to_string(f), "0,1"));
    return all;
}

/// The fewest columns whose product is not balanced, by trying all sets of columns; 0 if there are none.
int resolution_of(const SweepPlan& plan) {
    int fewest = 0;
    for (unsigned word = 1; word < 1U << plan.factors.size(); ++word) {
        int sum = 0;
        for (const SweepPlan::Row& row : plan.rows) {
            int product = 1;
            for (std::size_t f = 0; f < row.signs.size(); ++f)
                product *= (word >> f & 1U) != 0 && row.signs[f] == '-' ? -1 : 1;
            sum += product;
        }
        if (sum != 0 && (fewest == 0 || std::popcount(word) < fewest)) fewest = std::popcount(word);
    }
    return fewest;
}

// The highest resolutions there are, as every table of two-level fractions has them.
TEST(FactorialPlan, HasTheHighestResolution) {
    const std::vector<std::array<int, 3>> known{{3, 0, 0},  {3, 1, 3},  {4, 1, 4},  {5, 1, 5},  {5, 2, 3}, {6, 1, 6},
                                                {6, 2, 4},  {6, 3, 3},  {7, 1, 7},  {7, 2, 4},  {7, 3, 4}, {7, 4, 3},
                                                {8, 2, 5},  {8, 3, 4},  {8, 4, 4},  {9, 2, 6},  {9, 3, 4}, {9, 5, 3},
                                                {10, 3, 5}, {10, 5, 4}, {11, 4, 5}, {11, 6, 4}, {11, 7, 3}};
    const std::array<std::string, 8> numerals{"plan", "", "", " III", " IV", " V", " VI", " VII"};
    for (const auto& [factors, halvings, resolution] : known) {
        const SweepPlan plan = factorial_plan(two_levels(factors), halvings);
        ASSERT_EQ(plan.rows.size(), 1U << (factors - halvings));
        EXPECT_EQ(resolution_of(plan), resolution) << plan.name;
        EXPECT_THAT(plan.name, testing::EndsWith(numerals.at(resolution)));
    }
}

TEST(FactorialPlan, PrintsItsMatrixAndWhatItConfounds) {
    const SweepPlan plan =
        factorial_plan({domain_of("a", "-1..1"), domain_of("b", "-1,1"), domain_of("mu", "1,1.0001")}, 1);
    const SweepResults found =
        sweep(queue_net(), {.exact = true, .fit = "mean(#busy) * 2 * mu * (3 + 2 * a + 5 * a * b)", .plan = plan});
    EXPECT_THAT(
        as_table(found),
        testing::ContainsRegex(" 1 +- +- +\\+\n +2 +- +\\+ +-\n +3 +\\+ +- +-\n +4 +\\+ +\\+ +\\+\n  mu = a\\*b"));
    EXPECT_THAT(as_table(found), says("2^(3-1)", "mu + a*b"));
    const std::vector<double> wanted{3, 2, 0, 5};
    ASSERT_EQ(found.fit.value().coefficients.size(), wanted.size());
    for (std::size_t t = 0; t < wanted.size(); ++t)
        EXPECT_NEAR(found.fit->coefficients[t].value.value, wanted[t], 1e-7);
    EXPECT_NEAR(found.fit->correlations.at(0).value.value, 2 / std::sqrt(29), 1e-7);
}

TEST(FactorialPlan, RefusesWhatItCannotMake) {
    EXPECT_THAT(refusal([] { (void)factorial_plan(two_levels(4), 2); }), says("8 points at least"));
    EXPECT_THAT(refusal([] { (void)factorial_plan(two_levels(40), 2); }), says("10000 points"));
    EXPECT_THAT(refusal([] { (void)factorial_plan({domain_of("a", "1,2,3")}); }), says("'a'", "two values"));
}

TEST(LatinHypercube, HasOnePointInEachPartOfEachFactor) {
    const std::vector<Domain> factors{domain_of("x", "1000.0..1001.0"), domain_of("n", "1..4"), domain_of("w", "p,q")};
    const SweepPlan plan = latin_hypercube(factors, 20, 3);
    std::set<int> parts;
    std::map<std::string, int> counts;
    for (const SweepPlan::Row& row : plan.rows) {
        parts.insert(static_cast<int>((std::stod(row.values[0]) - 1000) * 20));
        ++counts[row.values[1]];
        ++counts[row.values[2]];
    }
    EXPECT_EQ(std::tuple(parts.size(), *parts.begin(), *parts.rbegin()), std::tuple(20U, 0, 19));
    EXPECT_EQ(counts, (std::map<std::string, int>{{"1", 5}, {"2", 5}, {"3", 5}, {"4", 5}, {"p", 10}, {"q", 10}}));
    const auto second_column = [&](std::uint64_t seed) {
        std::string column;
        for (const SweepPlan::Row& row : latin_hypercube(factors, 20, seed).rows) column += row.values[1];
        return column;
    };
    EXPECT_EQ(second_column(3), second_column(3));
    EXPECT_NE(second_column(3), second_column(4));
}

TEST(LatinHypercube, RefusesADomainThatHoldsNothing) {
    const auto refusal_of = [](const Domain& domain) { return refusal([&] { (void)latin_hypercube({domain}, 4); }); };
    EXPECT_THAT(refusal_of({.name = "a"}), says("'a' has no values"));
    EXPECT_THAT(refusal_of({"a", {"1"}, Domain::Kind::real_numbers}), says("'a' is not two numbers"));
    EXPECT_THAT(refusal_of({"a", {"1", "many"}, Domain::Kind::whole_numbers}), says("'a' is not two numbers"));
}

TEST(LatinHypercube, ServesAFitAlthoughItIsNotOrthogonal) {
    const auto fit = [](std::size_t points) {
        const SweepPlan plan = latin_hypercube({domain_of("a", "-1.0..1.0"), domain_of("b", "-1.0..1.0")}, points);
        return sweep(queue_net(),
                     {.exact = true, .fit = "mean(#busy) * 2 * (3 + 2 * a - b + 4 * a * b)", .plan = plan});
    };
    // The outermost of ten points lie at -0.9 and 0.9, which the fit calls -1 and 1.
    const Fit whole = fit(10).fit.value();
    const std::vector<double> wanted{3, 1.8, -0.9, 3.24};
    for (std::size_t t = 0; t < wanted.size(); ++t) EXPECT_NEAR(whole.coefficients.at(t).value.value, wanted[t], 1e-7);
    EXPECT_NEAR(whole.r_squared.value(), 1, 1e-9);
    EXPECT_THAT(fit(3).notes, testing::Contains(says("no products")));
    EXPECT_THAT(refusal([&] { (void)fit(2); }), says("cannot tell 'b'"));
}

std::string read_plan(const std::string& text, const std::vector<std::string>& labels = {}) {
    const Shell shell;
    shell.write("plan.csv", text);
    std::string cells;
    const std::string fault = refusal([&] {
        const SweepPlan plan = load_plan(shell.folder() / "plan.csv", queue_net(), labels);
        for (const SweepPlan::Row& row : plan.rows) {
            for (std::size_t f = 0; f < row.values.size(); ++f) cells += plan.factors[f] + "=" + row.values[f] + " ";
        }
    });
    return cells.empty() ? fault : cells;
}

TEST(PlanFile, IsReadAsPeopleSaveIt) {
    for (const char* text :
         {"x,c\n0.5,1\n1.5,2\n", "\xef\xbb\xbfx;c\r\n0,5;1\r\n1,5;2\r\n;\r\n", "x\tc\n0,5\t1\n\n1.5\t2",
          "sep=;\nx;c\n0.5;1\n1.5;2", "Trial; May\n\n,x , c,\n,\"0,5\",1,\n,x,c\n,1.5,2,\n"}) {
        EXPECT_EQ(read_plan(text), "x=0.5 c=1 x=1.5 c=2 ") << text;
    }
    EXPECT_EQ(read_plan("Week 3,Inputs\nLambda,C\n0.5,1\n"), "lambda=0.5 c=1 ");
    EXPECT_EQ(read_plan("Loads\nx\n0,5\n2\n"), "x=0.5 x=2 ");
    EXPECT_EQ(read_plan("t.delay,c\nuniform(min=0, max=2),1\n"), "t.delay=uniform(min=0, max=2) c=1 ");
    EXPECT_EQ(read_plan("case;c\n1,000;1\n", {"case"}), "case=1,000 c=1 ");
}

TEST(PlanFile, NamesTheLineAndTheCauseOfAFault) {
    EXPECT_THAT(read_plan("x,c\n0,5,1\n"), says("plan.csv:2", "no heading"));
    EXPECT_THAT(read_plan("x,c\n1,2\n3\n"), says("plan.csv:3", "no value for 'c'"));
    EXPECT_THAT(read_plan("0.5,1\n0.6,2\n"), says("plan.csv:1", "names"));
    EXPECT_THAT(read_plan("x,x\n1,2\n"), says("plan.csv:1", "two columns"));
    EXPECT_THAT(read_plan("x;c\n1,000;2\n"), says("plan.csv:2", "thousands"));
    EXPECT_THAT(read_plan("time,c\n8:00,2\nTotal,2\n", {"time"}), says("plan.csv:3", "sum"));
    EXPECT_THAT(read_plan("x,c\n"), says("no points"));
    EXPECT_THAT(read_plan("time,c\n1,2\n", {"tim"}), says("'time'"));
    const SweepPlan plan{.factors = {"hour"}, .rows = {{{"8"}, SourcePosition::in("plan.csv", 2)}}};
    EXPECT_THAT(refusal([&] { (void)sweep(queue_net(), {.plan = plan}); }),
                says("plan.csv:2", "`SweepPlan::labels` 'hour'"));
}

}  // namespace
}  // namespace pnsim::test
