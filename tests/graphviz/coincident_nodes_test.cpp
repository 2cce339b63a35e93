#include "graphviz/coincident_nodes.hpp"

#include "pnsim/graphviz/draw.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

TEST(CoincidentNodes, MoveTowardsTheirOwnNeighbours) {
    // From the right, node 0 leads through 1 and 2 to the branches 3 and 4, which end in 5 and 6.
    const std::vector<Point> drawn{{200, 0}, {100, 0}, {100, 0}, {100, 0}, {100, 0}, {0, 50}, {0, -50}};
    const std::vector<std::pair<std::size_t, std::size_t>> arcs{{0, 1}, {1, 2}, {2, 3}, {2, 4}, {3, 5}, {4, 6}};
    const std::vector<Point> spread = graphviz::spread_coincident(drawn, arcs);
    for (const auto& [from, to] : arcs) EXPECT_GT(spread[from].x, spread[to].x + 20);
    EXPECT_GT(spread[3].y, spread[4].y + 40);
    for (const std::size_t alone : {0U, 5U, 6U}) EXPECT_EQ(spread[alone], drawn[alone]);
}

TEST(CoincidentNodes, AreDrawnUnderTheirNames) {
    Net net = Sketch().transition("op_1", "p", "yes").transition("op_2", "p", "no");
    for (Transition& branch : net.transitions) branch.name = "decide";
    EXPECT_THAT(draw(net, PictureFormat::svg).bytes, says(">decide<", ">(op_1)<", ">(op_2)<"));
}

}  // namespace
}  // namespace pnsim::test
