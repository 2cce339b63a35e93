// What makes a picture fit to print: its labels, its layout, its colours and its form for LaTeX.
#include <regex>

#include "graphviz/flow_columns.hpp"
#include "graphviz/net_labels.hpp"
#include "pnsim/analysis/reach.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/graphviz/machine.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using graphviz::TransitionKind;
using testing::ElementsAre;
using testing::Not;

std::vector<std::string> texts_in(const std::string& model, bool whole = false) {
    std::vector<std::string> texts;
    for (const graphviz::NodeLabel& node : graphviz::labels_of(read_net(model, "f.pn"), whole).nodes)
        texts.push_back(node.text);
    return texts;
}

/// The first group of each match.
std::vector<std::string> all_matches(const std::string& text, const std::string& pattern) {
    std::vector<std::string> found;
    const std::regex expression(pattern);
    for (auto match = std::sregex_iterator(text.begin(), text.end(), expression); match != std::sregex_iterator();
         ++match)
        found.push_back((*match)[1]);
    return found;
}

TEST(NetLabels, AreShortUnlessAskedForWhole) {
    const std::string model =
        "time_unit min\nparam load = 0.4\nplace q capacity 2 * 3\n"
        "a: -> q delay exponential(rate=2 * load), servers 1, priority 1\n"
        "b: q -> delay 2, servers inf, weight 3\n"
        "c: q -> delay uniform(min=1 / 3, max=90 s), weight 5\n"
        "d: q -> weight 1, guard #q > 1\n"
        "e: q -> delay exponential(mean=90 s), speed #q\n";
    EXPECT_THAT(texts_in(model), ElementsAre("q\n≤ 6", "a\nλ = 0.8/min", "b\n2 min\n∞ servers\nw = 3",
                                             "c\nU[0.333, 1.5] min", "d\nif #q > 1", "e\nmean 90 s\nspeed #q"));
    EXPECT_THAT(texts_in("t: -> delay exponential(rate=2, max=5)\n"), ElementsAre(says("max=5")));
    EXPECT_THAT(texts_in("t: -> delay uniform(min=1, max=2), clock intermediate\n"
                         "u: -> delay uniform(min=4, max=unknown(\"no end\")), clock intermediate\n"),
                ElementsAre("t\n[1, 2]", "u\n[4, ∞["));
    EXPECT_THAT(texts_in(model, true).at(1), says("exponential(rate=2 *", "load)", "servers 1", "priority 1"));
}

TEST(NetLabels, TellTheKindsOfTransitionsApart) {
    Net net = read_net(
        "a: -> delay 1\nb: -> delay exponential(rate=1)\nc: -> delay erlang(k=2, mean=1)\nd: ->\ntau_1: ->\ntaut: ->\n",
        "f.pn");
    std::vector<TransitionKind> kinds;
    for (const graphviz::NodeLabel& node : graphviz::labels_of(net, false).nodes) kinds.push_back(node.kind);
    EXPECT_THAT(kinds, ElementsAre(TransitionKind::fixed, TransitionKind::exponential, TransitionKind::general,
                                   TransitionKind::immediate, TransitionKind::silent, TransitionKind::immediate));
    net.transitions.pop_back();
    const std::string tikz = draw(net, PictureFormat::tikz, {.black_and_white = true}).bytes;
    EXPECT_THAT(all_matches(tikz, R"(fill=(\w+))"), ElementsAre("black", "white", "ca0a0a0", "black", "black"));

    const Net mined = read_net(R"(<pnml><net><transition id="skip"><toolspecific tool="ProM" activity="$invisible$"/>
        </transition><transition id="pay"/></net></pnml>)");
    EXPECT_THAT(draw(mined, PictureFormat::svg).bytes, testing::AllOf(says(">pay<"), Not(says(">skip<"))));
    EXPECT_THAT(draw(mined, PictureFormat::svg, {.whole_labels = true}).bytes, says(">skip<"));
}

TEST(NetLabels, NameAParameterThatHasNoValue) {
    const Net net =
        Sketch().parameter("K", R"(unknown("open"))").place("p", {{"tokens", "K"}}).transition("t", "p", "");
    EXPECT_THAT(draw(net, PictureFormat::svg).bytes, says(">K<"));
}

/// The column of each node, by its id. That of a node beside the flow has 100 added.
std::map<std::string, int> columns_in(const Net& net) {
    std::vector<graphviz::FlowNode> nodes;
    std::vector<std::string> ids;
    for (const Place& place : net.places) {
        nodes.push_back({true, place.tokens ? 1.0 : 0.0});
        ids.push_back(place.id);
    }
    for (const Transition& transition : net.transitions) ids.push_back(transition.id);
    nodes.resize(ids.size());
    std::vector<graphviz::FlowArc> arcs;
    for (const Arc& arc : net.arcs) {
        arcs.push_back({arc.place, net.places.size() + arc.transition});
        if (arc.kind == ArcKind::output) std::swap(arcs.back().from, arcs.back().to);
    }
    std::map<std::string, int> columns;
    for (const graphviz::FlowColumn& column : graphviz::flow_columns(nodes, arcs))
        columns.emplace(ids[columns.size()], column.index + (column.is_beside ? 100 : 0));
    return columns;
}

TEST(FlowColumns, PutAPoolBesideTheFlowAndRepeatedPartsAlike) {
    EXPECT_EQ(columns_in(service_cycle(1)),
              (std::map<std::string, int>{
                  {"arrive", 0}, {"queue", 1}, {"start", 2}, {"busy", 3}, {"finish", 4}, {"idle", 103}}));
    Sketch philosophers;
    for (const std::string i : {"0", "1", "2"}) philosophers.place("fork" + i, 1).place("think" + i, 1);
    const std::map<std::string, std::string> needs{
        {"0", "think0 fork0 fork1"}, {"1", "think1 fork1 fork2"}, {"2", "think2 fork2 fork0"}};
    for (const auto& [i, places] : needs)
        philosophers.transition("take" + i, places, "eat" + i).transition("put" + i, "eat" + i, places);
    const std::map<std::string, int> expected{{"think", 1}, {"take", 2}, {"eat", 3}, {"put", 4}, {"fork", 103}};
    std::map<std::string, Point> at;
    const std::string tikz = draw(philosophers, PictureFormat::tikz).bytes;
    for (const std::string& line : all_matches(tikz, R"(at \(([^)]*\) \{\{\w+))")) {
        const std::size_t comma = line.find(',');
        at[line.substr(line.find('{') + 2)] = {std::stod(line), std::stod(line.substr(comma + 1))};
    }
    for (const std::string node : {"take", "eat", "put"}) {
        EXPECT_GT(at.at(node + "0").y, at.at(node + "1").y + 50) << node;
        EXPECT_GT(at.at(node + "1").y, at.at(node + "2").y + 50) << node;
    }
    for (const auto& [id, column] : columns_in(philosophers))
        EXPECT_EQ(column, expected.at(id.substr(0, id.size() - 1))) << id;
}

TEST(FlowColumns, StartEachOfTwoProcessesThatMeet) {
    Sketch net = Sketch().place("a", 1).place("b", 1).transition("ta", "a", "a2").transition("tb", "b", "b2");
    std::map<std::string, int> columns = columns_in(net.transition("meet", "a2 b2", "a b"));
    EXPECT_THAT((std::vector{columns["a"], columns["b"], columns["a2"], columns["b2"], columns["meet"]}),
                ElementsAre(1, 1, 3, 3, 4));
}

std::string states_as_dot(const Net& net, const DrawOptions& options = {}) {
    return draw(reach(net, {.states_to_draw = 100}), PictureFormat::dot, options).bytes;
}

TEST(StatePictures, GiveVectorsWithTheirKeyOrElseSums) {
    Sketch net = Sketch().place("up", 3).transition("fail", "up", "down");
    EXPECT_THAT(states_as_dot(net),
                says(R"(M0\n(3, 0))", R"(M2\n(1, 2))", R"(M3: deadlock\n(0, 3))", "M = (up, down)"));
    EXPECT_THAT(states_as_dot(net, {.caption = false}),
                testing::AllOf(says("M = (up, down)"), Not(says("Reachability"))));
    for (int i = 0; i < 9; ++i) net.place("spare" + std::to_string(i));
    EXPECT_THAT(states_as_dot(net), says(R"(M2\nup + 2·down)"));
}

TEST(StatePictures, UnfoldToTheCoverabilityTree) {
    // Worked by hand: t1 keeps p1 and fills p2, t2 moves the token on to p3, and t3 then empties p2.
    const Net net = Sketch()
                        .place("p1", 1)
                        .transition("t1", "p1", "p1 p2")
                        .transition("t2", "p1", "p3")
                        .transition("t3", "p2 p3", "p3");
    const std::string tree = states_as_dot(net, {.tree = true});
    EXPECT_THAT(all_matches(tree, R"re(label="M\d([^"]*)")re"),
                testing::UnorderedElementsAre(R"(\n(1, 0, 0))", R"(\n(1, ω, 0))", R"(: deadlock\n(0, 0, 1))",
                                              R"(\n(0, ω, 1))", R"(: old\n(1, ω, 0))", R"(: old\n(0, ω, 1))"));
    EXPECT_THAT(all_matches(tree, R"(-> (n\d+))"), testing::UnorderedElementsAre("n1", "n2", "n3", "n4", "n5"));
    EXPECT_THAT(tree, says("Coverability tree"));
}

TEST(MachinePictures, ShareALabelAmongMovesWithOneOutput) {
    const Machine machine =
        read_dot(R"(digraph { s -> t [label="a/1\nb/1\nc/0\nd/0\ne/0\nf/0\ng/0"]; t -> s [label="a/1\nb/0"] })", {});
    EXPECT_THAT(draw(machine, PictureFormat::svg).bytes, says("a, b / 1", "(other inputs) / 0", "b / 0"));
    EXPECT_THAT(draw(machine, PictureFormat::svg, {.whole_labels = true}).bytes, says("c, d, e, f, g / 0"));
}

TEST(Pictures, InBlackAndWhiteHaveNoColour) {
    const Net net =
        Sketch().place("p", 2).transition("t", "p !q", "r", exponential(1)).transition("u", "r", "", {{"delay", "1"}});
    const DrawOptions plain{.black_and_white = true};
    for (const Picture& picture :
         {draw(net, PictureFormat::svg, plain), draw(reach(net, {.states_to_draw = 3}), PictureFormat::svg, plain)}) {
        const std::vector<std::string> colours = all_matches(picture.bytes, R"re((?:fill|stroke)="([^"]*)")re");
        EXPECT_THAT(colours, testing::Contains("black"));
        for (const std::string& colour : colours)
            EXPECT_TRUE(std::regex_match(colour, std::regex(R"(black|white|none|transparent|#(..)\1\1)"))) << colour;
    }
}

TEST(Tikz, KeepsNamesAsText) {
    Sketch net = Sketch().transition("t", R"(\input{x}%$&#^^5c_~)", "[q]");
    net.net.name = R"(\end{tikzpicture})";
    const Picture picture = draw(net, PictureFormat::latex);
    EXPECT_THAT(
        picture.bytes,
        says(
            R"({{\textbackslash{}input\{x\}\%{\char36}\&\#\textasciicircum{}\textasciicircum{}5c\_\textasciitilde{}}})",
            "{{[q]}}", R"(\documentclass)"));
    EXPECT_THAT(all_matches(picture.bytes, R"(\\end\{(\w+))"), ElementsAre("tikzpicture", "document"));
    EXPECT_THAT(all_matches(picture.bytes, R"((-\{Latex))"), testing::SizeIs(2));
    EXPECT_THAT(picture.notes, testing::IsEmpty());
    EXPECT_THAT(draw(Sketch().transition("очередь", "p", "q"), PictureFormat::tikz).notes,
                ElementsAre(says("LuaLaTeX")));
}

TEST(Pictures, TakeTheirOptionsFromTheProgram) {
    const Shell shell;
    EXPECT_EQ(
        shell.run("pnsim draw pnml/disk.pn --arrange --whole-labels --black-and-white --no-caption -o d.tikz").status,
        0);
    EXPECT_THAT(shell.read("d.tikz"),
                testing::AllOf(says("rate=lambda", "fill=black"), Not(says("Disk")), Not(says("documentclass"))));
    EXPECT_THAT(shell.run("pnsim reach pnml/machine-repair.pn --tree").err, says("--tree", "-o"));
}

}  // namespace
}  // namespace pnsim::test
