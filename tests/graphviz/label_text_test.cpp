#include <gmock/gmock.h>

#include "pnsim/graphviz/machine.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

Machine with_label(const std::string& label, const std::string& more = "") {
    return read_dot("digraph g { " + more + " s -> t [label=" + label + "] }", {});
}

TEST(DotLabel, HasAMoveInEachLineHoweverItEnds) {
    for (const char* label :
         {R"("a/0\lb/1\l")", R"("a/0\rb/1\n")", "\"a/0\nb/1\\l\"", R"(<<b>a</b>/0<BR ALIGN="LEFT"/>b/1>)"}) {
        const Machine machine = with_label(label);
        EXPECT_THAT(machine.inputs.all(), ElementsAre("a", "b")) << label;
        EXPECT_THAT(machine.outputs.all(), ElementsAre("0", "1")) << label;
    }
    for (const char* nodes :
         {R"(s [label="\N\lx\l"] t [label="t|y"])", "s [label=<s<br/>x>] t [label=<t<br/><i>y</i>>]"}) {
        const Machine moore = with_label(R"("a\lb\l")", nodes);
        EXPECT_THAT(moore.inputs.all(), ElementsAre("a", "b")) << nodes;
        EXPECT_THAT(moore.outputs.all(), ElementsAre("x", "y")) << nodes;
    }
}

TEST(DotLabel, MeansWhatGraphvizShows) {
    const std::map<std::string, std::string> shown{
        {"&alpha;&#955;&#x41;", "αλA"}, {"&rarr;&#128512;&euro;", "→😀€"},
        {"&amp;lt;&#47;", "&lt;/"},     {"&nosuch;&#0;&;& b", "&nosuch;&#0;&;& b"},
        {R"(a\\lb)", R"(a\lb)"},        {R"(\G:\T\H:\E)", "g:st:s->t"}};
    for (const auto& [written, text] : shown)
        EXPECT_THAT(with_label('"' + written + "/0\"").inputs.all(), ElementsAre(text)) << written;
    EXPECT_THAT(with_label(R"(<a\l | b/c<br/>out>)").inputs.all(), ElementsAre(R"(a\l)", "b/c"));
}

}  // namespace
}  // namespace pnsim::test
