// The terminal says what helps, and leaves out what does not.
#include <nlohmann/json.hpp>

#include "formats/fault_in.hpp"
#include "pnsim/analysis/solve.hpp"
#include "pnsim/report/markings.hpp"
#include "pnsim/report/report.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

Results solved_text(const std::string& model) { return solve(read_net(model, "f.pn")); }

TEST(Messages, AskForAFlowOnlyWhereCustomersArrive) {
    const std::string pair =
        "place up = 2\nfail: up -> down delay exponential(mean=9), servers inf\n"
        "repair: down -> up delay exponential(mean=1), servers 1\n";
    EXPECT_THAT(solved_text(pair).notes, testing::IsEmpty());
    const std::string assembly =
        "place a capacity 2, b capacity 2\nmake_a: -> a delay exponential(rate=1)\n"
        "make_b: -> b delay exponential(rate=1)\npack: a, b -> delay exponential(rate=1)\n";
    EXPECT_THAT(solved_text(assembly).notes, testing::Contains(says("No flow of customers")));
    EXPECT_THAT(solved_text(assembly + "measure packs = rate(pack)").notes, testing::IsEmpty());
}

TEST(Messages, NameTheInferredCustomersOnlyIfOthersCouldBe) {
    const std::string queue = "come: -> q delay exponential(rate=1)\n";
    EXPECT_THAT(solved_text(queue + "go: q -> delay exponential(rate=2)").notes,
                testing::Not(testing::Contains(says("taken to be"))));
    const Net with_stock = read_net(queue + "place stock = 5\ngo: q, stock -> delay exponential(rate=2)", "f.pn");
    EXPECT_THAT(run(with_stock, {.until = 3, .replications = 2}).notes, testing::Contains(says("taken to be")));
}

TEST(Messages, GiveASourceAUtilisationOnlyIfItIsHeldUp) {
    const auto row_of_source = [](const std::string& setting) {
        const std::string table = as_table(solved_text("place q capacity 1\ncome: -> q delay exponential(rate=3)" +
                                                       setting + "\ngo: q -> delay exponential(rate=1)"));
        std::istringstream row(table.substr(table.find("\n  come ") + 1));
        std::string line;
        std::getline(row, line);
        std::istringstream words(line);
        return std::vector<std::string>(std::istream_iterator<std::string>(words), {});
    };
    EXPECT_THAT(row_of_source(", when_full lose"), testing::ElementsAre("come", "3", "2.25"));
    EXPECT_THAT(row_of_source(""), testing::ElementsAre("come", "0.75", "0.25", "0.25", "0.75"));
}

TEST(Messages, NameAPlaceThatIsCalledLikeASetting) {
    for (const char* line : {"t: servers -> q", "t: q -> servers", "t: -> servers delay 1", "t: q -> q, servers, r",
                             "t: q -> servers * 2", "t: servers, q -> q", "t: q -> servers delay exponential(rate=1)"})
        EXPECT_THAT(fault_in(std::string("place q\n") + line), says("f:2", "'servers'", "setting", "\"servers\""))
            << line;
    EXPECT_THAT(fault_in("t: q -> delay 1\nplace q, order"), says("'order'", "quotes"));
    EXPECT_EQ(fault_in("place \"servers\" = 1\nt: \"servers\" -> delay 1"), "no error");
    EXPECT_EQ(fault_in("param delay = 2\nplace q\nt: q -> servers delay, delay 1"), "no error");
    EXPECT_THAT(fault_in("place q\nt: q -> delay 1, servers"), testing::Not(says("quotes")));
}

TEST(Messages, NameAnUnknownFunctionAndNotItsArguments) {
    const auto fault_with = [](const std::string& more) { return fault_in("place q\nt: -> q delay 1\n" + more); };
    EXPECT_THAT(fault_with("measure m = utilisation(t)"), says("'utilisation' is not a function", "'utilization'"));
    EXPECT_THAT(fault_with("measure m = 2 * throughput(t)"), says("'throughput' is not a function", "rate("));
    EXPECT_THAT(fault_with("u: q -> guard foo(q) > 1"), says("'foo' is not a function", "min, max"));
    EXPECT_THAT(fault_with("u: q -> delay expo(rate=1)"), says("'expo'", "'exponential'"));
    EXPECT_THAT(fault_with("u: q -> delay choice(values=[1, 2])"), says("'choice'", "The distributions are"));
    EXPECT_THAT(fault_with("param x = shedule(times=[0], values=[1])"), says("'schedule'"));
}

TEST(Messages, NameTheAlphabetOfAQueue) {
    const auto refusal_of = [](const std::string& notation) {
        return Shell().run("pnsim queue " + notation + " --arrival-rate 1 --service-mean 1").err;
    };
    EXPECT_THAT(refusal_of("М/М/2"), says("Cyrillic 'М'", "Latin 'M'"));
    EXPECT_THAT(refusal_of("M/Д/1"), says("'Д'", "no Latin letter"));
    EXPECT_EQ(refusal_of("M/M/∞"), "");
}

TEST(Messages, NameAMisspeltCorner) {
    const auto fault_in_csv = [](const std::string& text) {
        return refusal([&] { std::ignore = read_net(text, "f.csv"); });
    };
    const std::string rest = ",t,u\np,1,0\nq,0,1\n\npost,t,u\np,0,1\nq,1,0\n";
    EXPECT_THAT(fault_in_csv("pree" + rest), says("f.csv:1", "'pree'", "'pre'"));
    EXPECT_THAT(fault_in_csv("My net\n\ninputs" + rest), says("f.csv:3", "'inputs'", "corner"));
    EXPECT_THAT(fault_in_csv("incidense,t\np,1\n"), says("f.csv:1", "'incidence'"));
    EXPECT_THAT(fault_in_csv("time unit,min\n\npre" + rest), says("f.csv:1", "'time_unit'"));
    EXPECT_THAT(fault_in_csv("pre,t\np,1\n\npots,t\np,1\n"), says("f.csv:4", "'pots'", "'post'"));
    EXPECT_EQ(fault_in_csv("Title,A pair\nYear,2020\nVersion,3\n\npre" + rest), "no error");
}

TEST(Messages, CountEveryPlaceOfAMarkingOrNone) {
    EXPECT_THAT(marked_places({"a", "b", "c"}, {1, 0, 2}), testing::ElementsAre("a: 1", "c: 2"));
    EXPECT_THAT(marked_places({"a", "b", "c"}, {1, 0, 1}), testing::ElementsAre("a", "c"));
}

TEST(Messages, ListTheClassesAndAttributesOfCustomers) {
    const Description found = describe(read_net("class rush, plain\nattribute due = 4\nplace q", "f.pn"));
    EXPECT_THAT(as_table(found), says("Classes of customers\n  rush    1\n  plain   2", "due   4"));
    EXPECT_EQ(nlohmann::json::parse(as_json(found))["classes"], nlohmann::json({"rush", "plain"}));
}

}  // namespace
}  // namespace pnsim::test
