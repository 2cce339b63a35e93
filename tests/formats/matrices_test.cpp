#include "pnsim/experiment/describe.hpp"
#include "pnsim/formats/load.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

std::string fault_in_table(const std::string& table) {
    return refusal([&] { std::ignore = describe(read_net(table, "f.csv")); });
}

TEST(Blocks, ReadTheSameHoweverTheyAreSaved) {
    const auto expected = firing_times(service_cycle(0.5, 1, "uniform(min=0.5, max=2)"), 100);
    const std::vector<std::string> tables{
        // Clean, but for commas that a person did not quote.
        "pre,arrive,start,finish\nqueue,0,1,0\nidle,0,1,0\nbusy,0,0,1\n\npost,arrive,start,finish\nqueue,1,0,0\nidle,0,"
        "0,1\nbusy,0,1,0\n\n"
        "place,tokens\nidle,1\n\ntransition,delay\narrive,exponential(rate=0.5)\nfinish,uniform(min=0.5, max=2)\n",
        // From a spreadsheet with decimal commas, starting in its second column.
        "\xef\xbb\xbfLab 3, part a;;;\r\n;;;\r\n;Incidence ;arrive;start;finish;;\r\n;queue;1;\xe2\x88\x92"
        "1;\r\n;;;\r\n;idle;;-1;1,0\r\n;busy;;1;-1\r\n"
        ";PLACE;Tokens\r\n;\xc2\xa0IDLE;1\r\n\r\n;Times "
        "below\r\n;Transition;Delay\r\n;Arrive;Exponential(rate=0,5)\r\n;finish;\"uniform(min=0,5, max=2)\"\r\n",
        // Places as columns, with tabs.
        "incidence\tqueue\tidle\tbusy\narrive\t1\nstart\t-1\t-1\t1\nfinish\t0\t1\t-1\nplace\ttokens\nidle\t1\n"
        "parameter\tvalue\nrate\t0,5\ntransition\tdelay\narrive\texponential(rate=rate)\nfinish\tuniform(min=0.5, "
        "max=2)\n"};
    for (const std::string& table : tables) EXPECT_EQ(firing_times(read_net(table, "f.csv"), 100), expected) << table;
}

TEST(Blocks, LetANodeHaveABlocksName) {
    const Description net = describe(read_net(
        "pre,read,reset\npost,1,0\nplace,0,1\ntransition,delay\nread,2\nreset,exponential(rate=1)\n", "f.csv"));
    EXPECT_EQ(net.places.size(), 2);
    EXPECT_EQ(net.timed_transitions, 2);
}

TEST(Blocks, NameWhatIsAmbiguousOrWrong) {
    EXPECT_THAT(fault_in_table("pre,t\nqueue_with_a_long_name,2 +\n"), says("f.csv:2", "weight"));
    EXPECT_THAT(fault_in_table("pre,t\nqueue,1.5\n"), says("f.csv:2", "1.5"));
    EXPECT_THAT(fault_in_table("pre;t\nqueue;1,000\n"), says("f.csv:2", "thousands"));
    EXPECT_THAT(fault_in_table("pre,t\np,1\ntransition,delay\nt,0,5\n"), says("f.csv:4", "decimals with a point"));
    EXPECT_THAT(fault_in_table("pre,t\nqueue,1\npost,t\nqeueu,1\n"), says("f.csv:4", "'queue'?"));
    EXPECT_THAT(fault_in_table("pre,t\np,1\np,1\n"), says("f.csv:3", "twice"));
    EXPECT_THAT(fault_in_table("pre,t\np,1\n\nplace,tokns\np,1\n"), says("f.csv:4", "'tokens'?"));
    EXPECT_THAT(fault_in_table("pre,t\np,1\nincidence,t\np,1\n"), says("f.csv:3", "twice"));
    EXPECT_THAT(fault_in_table("pre,t\n\"p,1\nq,1\n"), says("f.csv:2", "quote"));
    EXPECT_THAT(fault_in_table("1,0\n0,1\n"), says("`MatrixFiles::pre`"));
}

TEST(Blocks, ANameInAnotherFormOfItsLettersIsNoNewNode) {
    const std::vector<std::pair<std::string, std::string>> pairs{
        {"queue", "ｑｕｅｕｅ"}, {"p1", "p１"}, {"p1", "P₁"},     {"fit", "ﬁt"},      {"\u00e9", "e\u0301"},
        {"\u03bc", "\u00b5"},    {"п1", "П1"},  {"q", "q\u3000"}, {"a b", "a\u00a0b"}};
    for (const auto& [one, other] : pairs) {
        const std::string pre = "pre,t\n" + one + ",1\n";
        for (const std::string& rest : {"post,t\n" + other + ",1\n", "place,tokens\n" + other + ",1\n",
                                        "arc,transition,type\n" + other + ",t,post\n"})
            EXPECT_THAT(fault_in_table(pre + rest), says("f.csv:4", "line 2", "form of its letters")) << other;
        EXPECT_EQ(read_net(pre + other + ",1\n", "f.csv").places.size(), 2U);
    }
    EXPECT_THAT(fault_in_table("pre,t\np,1\npost,ｔ\np,1\n"), says("f.csv:3", "'ｔ' differs from 't'"));
    EXPECT_EQ(read_net("pre,t\n甲,1\nп,1\npost,t\n乙,1\np,1\n", "f.csv").places.size(), 4U);
}

TEST(BareMatrices, HavePlacesAsRows) {
    const Shell shell;
    shell.write("c", "-1\t1\t\r\n 2  -2\r\n\r\n");
    shell.write("h", "0, 0\n4, 0\n");
    shell.write("m", "3\n0\n");
    shell.write("d", "0 1,5");
    const auto in = [&](const char* file) { return shell.folder() / file; };
    auto times = firing_times(
        load_matrices({.incidence = in("c"), .inhibitor = in("h"), .marking = in("m"), .delay = in("d")}), 2);
    EXPECT_THAT(times["t1"], testing::ElementsAre(0, 0, 1.5));
    shell.write("short", "1 0\n1\n");
    EXPECT_THAT(shell.run("pnsim info --pre h --post short").err, says("short:2", "columns"));
    EXPECT_THAT(shell.run("pnsim info --pre h").err, says("--post"));
}

}  // namespace
}  // namespace pnsim::test
