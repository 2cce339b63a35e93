#include "formats/fault_in.hpp"
#include "pnsim/formats/save.hpp"
#include "support/shell.hpp"

namespace pnsim::test {
namespace {

/// Each arc as "place, kind, transition, weight", and each marked place.
std::vector<std::string> structure_in(const Net& net) {
    std::vector<std::string> parts;
    for (const Arc& arc : net.arcs) {
        parts.push_back(net.places[arc.place].id + (arc.kind == ArcKind::input ? ">" : "<") +
                        net.transitions[arc.transition].id + "*" + arc.weight.value().text());
    }
    for (const Place& place : net.places) {
        if (place.tokens && place.tokens->text() != "0") parts.push_back(place.id + "=" + place.tokens->text());
    }
    return parts;
}

const auto is_the_book_net = [] {
    return testing::UnorderedElementsAre("p1>t1*2", "p2<t1*1", "p2>t2*1", "p3<t2*3", "p1=4");
};

TEST(TextbookMatrices, ReadTheSameHoweverTheyAreTyped) {
    for (const char* text :
         {"D-,t1,t2\np1,2,0\np2,0,1\np3,0,0\n\nD+,t1,t2\np2,1,0\np3,0,3\n\nplace,tokens\np1,4\n",
          "D⁻\n,t1,t2\np1,2,0\np2,0,1\nD⁺\n,t1,t2\np2,1,0\np3,0,3\nplace,tokens\np1,4\n",
          "D^-;p1;p2;p3\nt1;2;0;0\nt2;0;1;0\nD^+;p1;p2;p3\nt1;0;1;0\nt2;0;0;3\nplace;tokens\np1;4\n",
          "Exercise\nD-\n2 0\n0 1\n0 0\n\nD+\n0 0\n1 0\n0 3\n\nD\n-2 0\n1 -1\n0 3\n\nM0\n4 0 0\n",
          "D−,\r\n2,0\r\n0,1\r\n0,0\r\nD+,\r\n0,0\r\n1,0\r\n0,3\r\nM0,\r\n4\r\n0\r\n0\r\n",
          "D- = [2 0; 0 1; 0 0];\nD+ = [[0, 0], [1, 0],\n [0, 3]]\nM0 = (4, 0, 0)\n",
          "D,t1,t2\np1,-2,0\np2,1,-1\np3,0,3\n\nplace,tokens\np1,4\n", "D =\n-2 0\n1 -1\n0 3\nM0: 4 0 0\n"}) {
        for (const char* file : {"f.csv", "f.txt"})
            EXPECT_THAT(structure_in(read_net(text, file)), is_the_book_net()) << text;
    }
}

TEST(TextbookMatrices, MayHaveTransitionsAsRows) {
    const std::string text = "D-\n2 0 0\n0 1 0\nD+\n0 1 0\n0 0 3\nM0\n4 0 0\n";
    EXPECT_THAT(structure_in(read_net(text, "f", {.transpose = true})), is_the_book_net());
    EXPECT_THAT(fault_in(text), says("f:8", "`LoadOptions::transpose`"));
    EXPECT_THAT(structure_in(read_net("D-,a,b\ngo,1,0\n", "f", {.transpose = true})), testing::ElementsAre("a>go*1"));
    EXPECT_THAT(structure_in(read_net("D-,p1,p2\nt1,1,0\n", "f")), testing::ElementsAre("p1>t1*1"));

    const Shell shell;
    shell.write("c", "2 3\n-2 1 0\n0 -1 3\n");
    shell.write("m", "4 0 0\n");
    EXPECT_EQ(shell.run("pnsim convert --incidence c --marking m --transpose -o n.csv").status, 0);
    EXPECT_THAT(structure_in(load_net(shell.folder() / "n.csv")), is_the_book_net());
    EXPECT_THAT(shell.run("pnsim info --incidence c --marking m").err, says("--transpose"));
}

TEST(TextbookMatrices, MustAgree) {
    EXPECT_THAT(fault_in("D-\n1 0\n0 1\n"), says("missing"));
    EXPECT_THAT(fault_in("D-\n1 0\n0 1\nD+\n0 1\n"), says("f:5", "rows"));
    EXPECT_THAT(fault_in("D-\n1 0\n0 1\nD+\n0 1\n1 0\nD\n-1 1\n1 1\n"), says("f:9", "D+ minus D-"));
    EXPECT_THAT(read_net("D-\n1 0\n0 1\nD+\n0 1\n1 0\nM0\n1 0\n").notes, testing::ElementsAre(says("transpose")));
}

TEST(TextbookMatrices, LeaveANodeThatIsCalledSoAlone) {
    const Net net = Sketch().place("D-", 1).transition("D+", "D-", "q");
    EXPECT_EQ(read_net(write_net(net, format_of("f.csv")).text, "f.csv").transitions.at(0).id, "D+");
}

}  // namespace
}  // namespace pnsim::test
