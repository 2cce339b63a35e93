// Symmetric nets, held to unfoldings that are worked out in the tests and to closed forms.
#include <array>
#include <map>
#include <random>

#include "formats/fault_in.hpp"
#include "pnsim/analysis/properties.hpp"
#include "pnsim/formats/properties.hpp"
#include "pnsim/model/settings.hpp"
#include "support/xml.hpp"

namespace pnsim::test {
namespace {
namespace colours {

using Text = std::string;

Text op(const Text& name, std::initializer_list<Text> operands, const Text& attributes = "") {
    Text inside;
    for (const Text& operand : operands) inside += tag("subterm", operand);
    return "<" + name + " " + attributes + ">" + inside + "</" + name + ">";
}
Text label(const Text& name, const Text& term) { return term.empty() ? "" : tag(name, tag("structure", term)); }
Text sort(const Text& id) { return "<usersort declaration='" + id + "'/>"; }
Text var(const Text& id) { return "<variable refvariable='" + id + "'/>"; }
Text constant(const Text& id) { return "<useroperator declaration='" + id + "'/>"; }
Text all(const Text& id) { return tag("all", sort(id)); }
Text times(int count, const Text& term) {
    return op("numberof", {"<numberconstant value='" + std::to_string(count) + "'/>", term});
}
Text range(const Text& id, int first, int last) {
    return "<namedsort id='" + id + "'><finiteintrange start='" + std::to_string(first) + "' end='" +
           std::to_string(last) + "'/></namedsort>";
}
Text product(const Text& id, const Text& a, const Text& b) {
    return "<namedsort id='" + id + "'>" + tag("productsort", sort(a) + sort(b)) + "</namedsort>";
}
Text variable(const Text& id, const Text& of) {
    return "<variabledecl id='" + id + "'>" + sort(of) + "</variabledecl>";
}
Text holder(const Text& id, const Text& of, const Text& marking = "") {
    return "<place id='" + id + "'>" + label("type", sort(of)) + label("hlinitialMarking", marking) + "</place>";
}
Text guarded(const Text& id, const Text& condition = "") { return transition(id, label("condition", condition)); }
Text carry(const Text& from, const Text& to, const Text& term) { return arc(from, to, label("hlinscription", term)); }

/// The sorts C of red, green and blue, N of 2 to 4, and their product CN. The partition W has warm = {red}, and cold.
Text net(const Text& nodes, const Text& more = "") {
    const Text declarations =
        product("CN", "C", "N") + variable("x", "C") + variable("y", "C") + variable("n", "N") + range("N", 2, 4) +
        "<namedsort id='C'><cyclicenumeration><feconstant id='r' name='red'/><feconstant id='g' name='green'/>"
        "<feconstant id='b' name='blue'/></cyclicenumeration></namedsort><partition id='W'>" +
        sort("C") + "<partitionelement id='warm'>" + constant("r") + "</partitionelement><partitionelement id='cold'>" +
        constant("g") + constant("b") + "</partitionelement></partition>";
    return pnml(tag("page", nodes) + label("declaration", tag("declarations", declarations + more)),
                "type='http://www.pnml.org/version-2009/grammar/symmetricnet'");
}

using Counts = std::map<Text, Text>;

Counts marking_of(const Text& of, const Text& term, const Text& more = "") {
    Counts counts;
    for (const Place& copy : read_net(net(holder("P", of, term), more)).places) {
        if (copy.tokens) counts[copy.id] = copy.tokens->text();
    }
    return counts;
}

/// The bindings of x and y, or of n, that satisfy the condition.
std::vector<Text> bindings_of(const Text& condition) {
    std::vector<Text> ids;
    for (const Transition& copy : read_net(net(holder("P", "C") + guarded("T", condition))).transitions)
        ids.push_back(copy.id);
    return ids;
}

Text philosophers(int count) {
    const Text own = var("p");
    const Text forks = op("add", {own, op("successor", {own})});
    return net(holder("think", "Id", all("Id")) + holder("fork", "Id", all("Id")) + holder("eat", "Id") +
                   guarded("take") + guarded("put") + carry("think", "take", own) + carry("fork", "take", forks) +
                   carry("take", "eat", own) + carry("eat", "put", own) + carry("put", "think", own) +
                   carry("put", "fork", forks),
               range("Id", 1, count) + variable("p", "Id"));
}

using testing::ElementsAre;

TEST(Coloured, EvaluatesMultisets) {
    EXPECT_EQ(marking_of("C", op("add", {all("C"), times(2, constant("g"))})),
              (Counts{{"P[red]", "1"}, {"P[green]", "3"}, {"P[blue]", "1"}}));
    EXPECT_EQ(marking_of("C", op("subtract", {times(2, all("C")), times(5, constant("r")), constant("b")})),
              (Counts{{"P[green]", "2"}, {"P[blue]", "1"}}));
    const Text three = "<finiteintrangeconstant value='3'><finiteintrange start='2' end='4'/></finiteintrangeconstant>";
    EXPECT_EQ(marking_of("CN", op("tuple", {constant("cold"), times(2, three)})),
              (Counts{{"P[green, 3]", "2"}, {"P[blue, 3]", "2"}}));
    EXPECT_EQ(marking_of("W", constant("cold")), (Counts{{"P[cold]", "1"}}));
    EXPECT_EQ(marking_of("C", op("predecessor", {constant("r")})), (Counts{{"P[blue]", "1"}}));
    EXPECT_EQ(marking_of("C", tag("empty", sort("C"))), Counts{});
    EXPECT_EQ(marking_of("C", op("scalarproduct", {op("cardinality", {all("CN")}), constant("r")})),
              (Counts{{"P[red]", "9"}}));
    const Text pair = "<namedoperator id='pair'>" + tag("parameter", variable("z", "C")) +
                      tag("def", op("add", {var("z"), op("successor", {var("z")})})) + "</namedoperator>";
    EXPECT_EQ(marking_of("C", op("useroperator", {constant("b")}, "declaration='pair'"), pair),
              (Counts{{"P[red]", "1"}, {"P[blue]", "1"}}));
}

TEST(Coloured, KeepsTheBindingsThatMeetTheCondition) {
    const Text x = var("x");
    const Text y = var("y");
    EXPECT_THAT(bindings_of(op("lessthan", {x, y})), ElementsAre("T[red, green]", "T[red, blue]", "T[green, blue]"));
    EXPECT_THAT(bindings_of(op("and", {op("greaterthanorequal", {x, y}), op("equality", {y, constant("g")})})),
                ElementsAre("T[green, green]", "T[blue, green]"));
    EXPECT_THAT(bindings_of(op("imply", {op("inequality", {x, constant("r")}), op("greaterthan", {x, constant("g")})})),
                ElementsAre("T[red]", "T[blue]"));
    EXPECT_THAT(bindings_of(op("equality", {x, constant("cold")})), ElementsAre("T[green]", "T[blue]"));
    EXPECT_THAT(bindings_of(op("gtp", {op("partitionelementof", {x}, "refpartition='W'"), constant("warm")})),
                ElementsAre("T[green]", "T[blue]"));
    const Text three = "<finiteintrangeconstant value='3'><finiteintrange start='0' end='9'/></finiteintrangeconstant>";
    EXPECT_THAT(bindings_of(op("lessthanorequal", {var("n"), three})), ElementsAre("T[2]", "T[3]"));
    EXPECT_THAT(bindings_of(op("equality", {three, var("n")})), ElementsAre("T[3]"));
}

TEST(Coloured, KeepsATransitionWithoutBindingsAsADeadOne) {
    const Net never = read_net(net(holder("P", "C") + guarded("T", op("lessthan", {var("x"), var("x")}))));
    const Reachability found = reach(never, {.find = Expression::question("enabled(T)")});
    EXPECT_EQ(found.edges, 0);
    EXPECT_EQ(found.find->answer.holds, false);
}

TEST(Coloured, CountsThePhilosophersByLucasNumbers) {
    for (const auto& [count, lucas] : {std::pair(3, 4), {5, 11}, {10, 123}})
        EXPECT_EQ(reach(read_net(philosophers(count))).states, lucas);
}

TEST(Coloured, NamesAllCopiesOrOne) {
    Net table = read_net(philosophers(5));
    const auto can_be = [&](const Text& condition) {
        return reach(table, {.find = Expression::question(condition)}).find->answer.holds;
    };
    EXPECT_EQ(can_be("#eat == 2 and #eat[1] == 1"), true);
    EXPECT_EQ(can_be("#eat == 3"), false);
    EXPECT_EQ(can_be("enabled(take) and not enabled(take[1])"), true);
    EXPECT_EQ(can_be("enabled(take) and #eat == 2"), false);
    set(table, "*.guard", "#eat < 1 or #think < 5");
    EXPECT_EQ(reach(table).states, 11);

    Net pairs = read_net(net(holder("P", "CN", all("CN"))));
    set_measure(pairs, "one", "mean(#P[red, 2] + #P[red,3] + #P)");
    EXPECT_EQ(
        reach(pairs, {.assertion = Expression::question("#P[red, 2] + #P[blue,4] + #P == 11")}).assertion->answer.holds,
        true);
}

TEST(Coloured, LetsAFormulaFileNameThemByTheirIds) {
    const auto named = [](const Text& id, const Text& name, const Text& marking) {
        return "<place id='" + id + "'>" + tag("name", tag("text", name)) + label("type", sort("C")) +
               label("hlinitialMarking", marking) + "</place>";
    };
    const Net swapped = read_net(net(named("a", "b", all("C")) + named("b", "a", constant("r"))));
    const auto bound = [](const Text& id) {
        return tag("property", tag("formula", tag("place-bound", tag("place", id))));
    };
    const PropertyAnswers found =
        check_properties(swapped, read_properties(tag("property-set", bound("a") + bound("b")), swapped));
    EXPECT_EQ(found.answers[0].value, 3);
    EXPECT_EQ(found.answers[1].value, 1);
}

TEST(Coloured, LooksUpBindingsInAPlaceThatNeverChanges) {
    const Text step = op("tuple", {var("i"), var("j")});
    const auto colour = [](int value) { return "<finiteintrangeconstant value='" + std::to_string(value) + "'/>"; };
    const Text entries = op("add", {op("tuple", {colour(1), colour(7)}), op("tuple", {colour(7), colour(320)})});
    Net walk = read_net(net(holder("next", "II", entries) + holder("at", "I", colour(1)) + guarded("go") +
                                carry("next", "go", step) + carry("go", "next", step) + carry("at", "go", var("i")) +
                                carry("go", "at", var("j")),
                            range("I", 1, 320) + product("II", "I", "I") + variable("i", "I") + variable("j", "I")));
    ASSERT_EQ(walk.transitions.size(), 2);
    EXPECT_EQ(walk.transitions[1].id, "go[7, 320]");
    EXPECT_FALSE(walk.places[6].capacity);
    EXPECT_EQ(walk.places[7].capacity->text(), "0");
}

TEST(Coloured, RefusesWhatItWouldMisread) {
    const auto with_marking = [](const Text& term, const Text& more = "") {
        return fault_in(net(holder("P", "C", term), more));
    };
    EXPECT_THAT(with_marking(all("N")), says("f:2", "'2..4'", "'C'"));
    EXPECT_THAT(with_marking(var("x")), says("has a variable"));
    EXPECT_THAT(with_marking(var("z")), says("no variable", "'z'"));
    EXPECT_THAT(with_marking(times(-1, all("C"))), says("negative"));
    EXPECT_THAT(with_marking(op("successor", {})), says("0 subterms"));
    EXPECT_THAT(with_marking("<stringconstant/>"), says("<stringconstant>", "symmetric"));
    EXPECT_THAT(with_marking("", "<namedsort id='Z'><integer/></namedsort>"), says("<integer>", "high-level"));
    EXPECT_THAT(with_marking("", product("Z", "Z", "C")), says("itself"));
    EXPECT_THAT(with_marking(constant("f"), "<namedoperator id='f'>" + tag("def", constant("f")) + "</namedoperator>"),
                says("calls itself"));
    EXPECT_THAT(fault_in(net(holder("P", "C") + guarded("T") + arc("P", "T"))), says("names no colours"));
    EXPECT_THAT(fault_in(net(holder("P", "C") + guarded("T") + arc("P", "T", "<type value='inhibitor'/>"))),
                says("inhibitor"));
    EXPECT_THAT(fault_in(net(holder("P", "II"), range("I", 1, 100'000) + product("II", "I", "I"))),
                says("'P'", "five million"));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as asked.
Text any_term(std::mt19937& random, int depth) {
    const std::array leaves{var("x"),
                            var("y"),
                            var("n"),
                            constant("g"),
                            constant("cold"),
                            all("C"),
                            Text("<dotconstant/>"),
                            Text("<numberconstant value='2'/>")};
    constexpr std::array operators{
        "add",      "subtract", "tuple",       "numberof",      "successor",         "and", "not", "equality",
        "lessthan", "contains", "cardinality", "cardinalityof", "partitionelementof"};
    if (depth == 0 || random() % 4 == 0) return leaves.at(random() % leaves.size());
    const Text name = operators.at(random() % operators.size());
    const Text first = any_term(random, depth - 1);
    return random() % 3 == 0 ? op(name, {first}, "refpartition='W'") : op(name, {first, any_term(random, depth - 1)});
}

TEST(Coloured, ReadsOrRefusesAnyTerm) {
    std::map<bool, int> read;
    for (unsigned seed = 0; seed < 1500; ++seed) {
        std::mt19937 random(seed);
        const Text term = any_term(random, 1 + static_cast<int>(seed % 3));
        const Text nodes = seed % 4 == 0 ? guarded("T", term) : guarded("T") + carry("P", "T", term);
        ++read[fault_in(net(holder("P", seed % 4 == 1 ? "CN" : "C") + nodes)) == "no error"];
    }
    EXPECT_GT(std::min(read[false], read[true]), 100);
}

}  // namespace colours
}  // namespace
}  // namespace pnsim::test
