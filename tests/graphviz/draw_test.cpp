#include "pnsim/graphviz/draw.hpp"

#include <gtest/gtest.h>
#include <tinyxml2.h>

#include "pnsim/analysis/reach.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// The words of a picture, each with its x.
struct Words final : tinyxml2::XMLVisitor, std::map<std::string, double> {
    explicit Words(const Picture& picture) {
        tinyxml2::XMLDocument document;
        EXPECT_EQ(document.Parse(picture.bytes.c_str()), tinyxml2::XML_SUCCESS);
        document.Accept(this);
    }
    bool Visit(const tinyxml2::XMLText& text) override {
        emplace(text.Value(), text.Parent()->ToElement()->DoubleAttribute("x"));
        return true;
    }
};

Picture graph_of(const Net& net, PictureFormat format) {
    return draw(reach(net, {.states_to_draw = states_that_fit(format)}), format);
}

TEST(Draw, NamesStayText) {
    const std::string name = R"(<script>a&amp;"б"\N{]\)";
    Sketch net = Sketch().place(name, 1).transition(name + "t", name, "q");
    net.net.name = name;
    for (const Picture& picture : {draw(net, PictureFormat::svg), graph_of(net, PictureFormat::svg)}) {
        EXPECT_TRUE(Words(picture).contains(name));
        EXPECT_THAT(picture.bytes, testing::Not(says("<script")));
    }
}

TEST(Draw, UsesTheModelsPositionsOrBoxesItsModules) {
    Sketch net = Sketch().transition("t", "from", "to");
    net.net.places[0].layout = {200, 0};
    net.net.transitions[0].layout = {100, 0};
    net.net.places[1].layout = {0, 0};
    Words placed(draw(net, PictureFormat::svg));
    EXPECT_GT(placed["from"], placed["to"]);
    net.net.places[1].module = "line.station";
    Words boxed(draw(net, PictureFormat::svg));
    EXPECT_LT(boxed["from"], boxed["to"]);
    EXPECT_TRUE(boxed.contains("line") && boxed.contains("station"));
}

TEST(Draw, ALargeGraphIsCutAndSaysSo) {
    const Sketch net = Sketch().place("a", 500).transition("t", "a", "b").transition("u", "b", "a");
    const Picture picture = graph_of(net, PictureFormat::svg);
    EXPECT_THAT(picture.bytes, says("nearest the start, of 501 states"));
    EXPECT_THAT(picture.notes, testing::SizeIs(1));
    EXPECT_THAT(graph_of(net, PictureFormat::dot).bytes, says("n500 -> n499", "n499 -> n500"));
}

TEST(Draw, MakesEachFormat) {
    EXPECT_THAT(graph_of(service_cycle(1), PictureFormat::svg).bytes, says("queue: ω", "vanishing"));
    EXPECT_TRUE(draw(service_cycle(1), PictureFormat::png).bytes.starts_with("\x89PNG"));
    EXPECT_TRUE(draw(service_cycle(1), PictureFormat::pdf).bytes.starts_with("%PDF"));
}

}  // namespace
}  // namespace pnsim::test
