#include "pnsim/graphviz/draw.hpp"

#include <gtest/gtest.h>
#include <tinyxml2.h>

#include <cmath>
#include <sstream>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// The words of a picture, each with its x.
struct Words final : tinyxml2::XMLVisitor, std::map<std::string, double> {  // NOLINT(misc-multiple-inheritance)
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

/// The lines of text and the points of the arcs in a picture. A letter of Helvetica is about half an em wide.
struct Crossings final : tinyxml2::XMLVisitor {
    struct Line {
        std::string text;
        Point foot;
        double size;
    };
    std::vector<Line> lines;
    std::vector<Point> points;
    std::vector<Point> circles;

    bool VisitEnter(const tinyxml2::XMLElement& element, const tinyxml2::XMLAttribute* /*first*/) override {
        if (element.Attribute("text-anchor", "middle") != nullptr && element.GetText() != nullptr) {
            lines.push_back({element.GetText(),
                             {element.DoubleAttribute("x"), element.DoubleAttribute("y")},
                             element.DoubleAttribute("font-size")});
        }
        if (element.Attribute("cx") != nullptr)
            circles.push_back({element.DoubleAttribute("cx"), element.DoubleAttribute("cy")});
        if (element.Attribute("d") == nullptr || element.Parent()->ToElement()->Attribute("class", "edge") == nullptr)
            return true;
        std::string path = element.Attribute("d");
        std::ranges::replace_if(
            path, [](char c) { return c == 'M' || c == 'C' || c == ','; }, ' ');
        std::istringstream numbers(path);
        Point a, b, c, d;  // NOLINT(*-isolate-declaration)
        for (numbers >> a.x >> a.y; numbers >> b.x >> b.y >> c.x >> c.y >> d.x >> d.y; a = d) {
            for (int step = 0; step <= 100; ++step) {
                const double t = step / 100.0;
                const auto at = [&](double p, double q, double r, double s) {
                    return std::pow(1 - t, 3) * p + 3 * t * (1 - t) * ((1 - t) * q + t * r) + std::pow(t, 3) * s;
                };
                points.push_back({at(a.x, b.x, c.x, d.x), at(a.y, b.y, c.y, d.y)});
            }
        }
        return true;
    }
};

std::vector<std::string> crossed_words(const Net& net) {
    tinyxml2::XMLDocument document;
    document.Parse(draw(net, PictureFormat::svg).bytes.c_str());
    Crossings found;
    document.Accept(&found);
    EXPECT_GT(found.lines.size(), net.places.size());
    EXPECT_GT(found.points.size(), 100 * net.arcs.size());
    std::vector<std::string> crossed;
    for (const Crossings::Line& line : found.lines) {
        const auto is_inside = [&](Point point) {
            return std::abs(point.x - line.foot.x) < 0.22 * line.size * static_cast<double>(line.text.size()) &&
                   point.y < line.foot.y && point.y > line.foot.y - 0.7 * line.size;
        };
        if (!line.text.starts_with("●") && std::ranges::any_of(found.points, is_inside)) crossed.push_back(line.text);
    }
    return crossed;
}

Picture graph_of(const Net& net, PictureFormat format) {
    return draw(reach(net, {.states_to_draw = states_that_fit(format)}), format);
}

TEST(Draw, NamesStayText) {
    const std::string name = R"(<script>a&amp;"б"\N{]\)";
    Sketch net = Sketch().place(name, 1).transition(name + "t", name, "q");
    net.net.name = name;
    for (const Picture& picture : {draw(net, PictureFormat::svg), graph_of(net, PictureFormat::svg)}) {
        EXPECT_THAT(Words(picture), testing::Contains(testing::Key(says(name))));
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

TEST(Draw, TurnsATransitionAcrossItsArcsAndLeadsAnArcRoundANode) {
    Sketch net = Sketch().transition("t", "top middle", "");
    net.net.places[0].layout = {0, 0};
    net.net.places[1].layout = {0, 100};
    net.net.transitions[0].layout = {0, 200};
    EXPECT_THAT(draw(net, PictureFormat::dot).bytes, testing::ContainsRegex("height=0.194,[^]]*width=0.444"));
    tinyxml2::XMLDocument document;
    document.Parse(draw(net, PictureFormat::svg).bytes.c_str());
    Crossings found;
    document.Accept(&found);
    ASSERT_THAT(found.circles, testing::SizeIs(2));
    for (const Point centre : found.circles) {
        for (const Point point : found.points) ASSERT_GT(std::hypot(point.x - centre.x, point.y - centre.y), 15);
    }
}

TEST(Draw, NoArcOfAnExampleCrossesAWord) {
    for (const auto& entry : std::filesystem::directory_iterator(PNSIM_SOURCE_DIR "/pnml")) {
        if (entry.path().extension() != ".pn" && entry.path().extension() != ".pnml") continue;
        Net net = flatten(load_net(entry.path()));
        EXPECT_THAT(crossed_words(net), testing::IsEmpty()) << entry.path();
        for (Place& place : net.places) place.layout.reset();
        EXPECT_THAT(crossed_words(net), testing::IsEmpty()) << entry.path() << ", arranged";
    }
}

TEST(Draw, ANetWithLoopsIsDrawnAsItIsWrittenOut) {
    const Net net = load_net(PNSIM_SOURCE_DIR "/pnml/shortest-queue.pn");
    EXPECT_EQ(draw(net, PictureFormat::dot).bytes, draw(flatten(net), PictureFormat::dot).bytes);
    EXPECT_TRUE(Words(draw(net, PictureFormat::svg)).contains("choose[3]"));
}

TEST(Draw, ALargeGraphIsCutAndSaysSo) {
    const Sketch net = Sketch().place("a", 500).transition("t", "a", "b").transition("u", "b", "a");
    const Picture picture = graph_of(net, PictureFormat::svg);
    EXPECT_THAT(picture.bytes, says("nearest the start, of 501 states"));
    EXPECT_THAT(picture.notes, testing::SizeIs(1));
    EXPECT_THAT(graph_of(net, PictureFormat::dot).bytes, says("n500 -> n499", "n499 -> n500"));
}

TEST(Draw, MakesEachFormat) {
    EXPECT_THAT(graph_of(service_cycle(1), PictureFormat::svg).bytes, says("(0, ω, 1)", "vanishing"));
    EXPECT_TRUE(draw(service_cycle(1), PictureFormat::png).bytes.starts_with("\x89PNG"));
    EXPECT_TRUE(draw(service_cycle(1), PictureFormat::pdf).bytes.starts_with("%PDF"));
}

}  // namespace
}  // namespace pnsim::test
