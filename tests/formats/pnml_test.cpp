#include "formats/fault_in.hpp"
#include "pnsim/experiment/describe.hpp"
#include "pnsim/formats/load.hpp"
#include "support/sketch.hpp"
#include "support/xml.hpp"

namespace pnsim::test {
namespace {

using namespace std::string_literals;

std::string ours(const std::string& content) { return tool("pnsim", content); }

TEST(Pnml, ResolvesReferencesAcrossNestedPages) {
    const Description net = describe(read_net(pnml(R"(
        <page id='a'><arc id='x' source='r1' target='rt'><inscription><text> 2 </text></inscription></arc>
          <referencePlace id='r1' ref='r2'/><referenceTransition id='rt' ref='t'/>
          <page id='b'><referencePlace id='r2' ref='p'/><transition id='t'/></page></page>
        <place id='p'><initialMarking><text>1<!-- -->2</text></initialMarking></place>)")));
    EXPECT_EQ(net.places.size(), 1);
    EXPECT_EQ(net.initial_tokens, 12);
    EXPECT_EQ(net.transitions.at(0).arcs, "p * 2 -> ");
}

TEST(Pnml, ShowsNodesByUniqueNamesAndElseByIds) {
    const auto named = [](const char* id, const char* name) {
        return "<place id='"s + id + "'><name><text>" + name + "</text></name></place>";
    };
    const Description net =
        describe(read_net(pnml(named("a", "same") + named("b", "same") + named("c", "own") + named("d", "a"))));
    std::vector<std::string> names;
    for (const auto& node : net.places) names.push_back(node.name);
    EXPECT_THAT(names, testing::ElementsAre("a", "b", "own", "d"));
}

TEST(Pnml, OurSettingsOverrideTheStandardLabels) {
    const Net net = read_net(
        pnml(ours("<parameter name='n' value='4'/>") + "<place id='p'>" + ours("<set tokens='n'/>") +
             "<initialMarking><text>1</text></initialMarking></place><transition id='t'>" + ours("<set delay='1'/>") +
             "</transition><arc source='p' target='t'><inscription><text>9</text></inscription>" +
             ours("<set weight='n / 2'/>") + "</arc>"));
    EXPECT_THAT(firing_times(net)["t"], testing::ElementsAre(1, 2));
}

TEST(Pnml, KeepsAllSixtyFourBitsOfAMarking) {
    const Net net =
        read_net(pnml("<place id='p'><initialMarking><text>9223372036854775807</text></initialMarking></place>"));
    EXPECT_EQ(run(net).place("p").max, INT64_MAX);
    EXPECT_THAT(
        fault_in(pnml("<place id='p'><initialMarking><text>9223372036854775808</text></initialMarking></place>")),
        says("f:2", "overflows"));
}

TEST(Pnml, ReadsTheEncodingThatTheFileNames) {
    const auto id_in = [](const std::string& bytes) { return read_net(bytes).places.at(0).id; };
    const std::string latin = pnml("<place id='caf\xe9'/>");
    EXPECT_EQ(id_in("<?xml version='1.0' encoding='ISO-8859-1'?>" + latin), "café");
    EXPECT_EQ(read_net(latin, "f", {.encoding = "windows-1252"}).places.at(0).id, "café");
    EXPECT_THAT(fault_in(latin), says("f:2", "not UTF-8", "`LoadOptions::encoding`"));
    EXPECT_EQ(id_in("\xef\xbb\xbf" + pnml("<place id='café'/>")), "café");
    std::string wide = "\xff\xfe";
    for (const char c : latin) wide += {c, '\0'};
    EXPECT_EQ(id_in(wide), "café");
}

TEST(Pnml, RefusesBadFilesByLine) {
    const std::string nodes = "<place id='queue'/><transition id='t'/>\n";
    EXPECT_THAT(fault_in(pnml(nodes + "<arc source='qeueu' target='t'/>")), says("f:3", "Did you mean 'queue'?"));
    EXPECT_THAT(fault_in(pnml(nodes + "<arc id='a' source='t' target='t'/>")), says("f:3", "'a'", "two transitions"));
    EXPECT_THAT(fault_in(pnml(nodes + "<place id='t'/>")), says("f:3", "line 2"));
    EXPECT_THAT(fault_in(pnml(nodes + "<arc source='queue' target='t'><type value='transfer'/></arc>")),
                says("f:3", "transfer"));
    EXPECT_THAT(fault_in(pnml(nodes + "<referencePlace id='a' ref='b'/><referencePlace id='b' ref='a'/>")),
                says("circle"));
    EXPECT_THAT(fault_in(pnml(nodes + "<place id='p'><initialMarking><text>1.5</text></initialMarking></place>")),
                says("f:3", "1.5"));
    EXPECT_THAT(fault_in(pnml(nodes + "<place id='p'><set tokens='1'/></place>")), says("f:3", "toolspecific"));
    EXPECT_THAT(fault_in(pnml(nodes + "<toolspecific tool='pnsim' version='2'/>")), says("f:3", "newer"));
    EXPECT_THAT(fault_in(pnml(nodes + "<place id='p&#0;'/>")), says("f:3", "character"));
    EXPECT_THAT(fault_in("<pnml>\r<net>\r<place/></net></pnml>"), says("f:3", "has no id"));
    EXPECT_THAT(fault_in("<!DOCTYPE p [<!ENTITY a 'b'>]>" + pnml(nodes)), says("entity"));
    EXPECT_THAT(fault_in(pnml(nodes) + "<pnml/>"), says("second root"));
    EXPECT_THAT(fault_in(pnml(nodes).substr(0, 30)), says("f:2"));
    EXPECT_THAT(fault_in(" \n"), says("empty"));
    EXPECT_THAT(fault_in("<html/>"), says("HTML"));
}

TEST(Pnml, NeverDropsMeaningInSilence) {
    EXPECT_THAT(
        fault_in(pnml("<transition id='t'><toolspecific tool='x'><duration>3</duration></toolspecific></transition>")),
        says("f:2", "duration"));
    EXPECT_THAT(fault_in(pnml("<transition id='t' guard='x'/>")), says("f:2", "guard"));
    EXPECT_THAT(fault_in(pnml("<place id='p'><hlinitialMarking/></place>")), says("coloured"));
    EXPECT_THAT(read_net(pnml("<place id='p'><author/></place>")).notes,
                testing::ElementsAre(says("<author>", "line 2")));
}

TEST(Pnml, SaysWhichOfSeveralNetsItRead) {
    const std::string file =
        "<pnml><net id='a'/><net id='b'><place id='p'/></net><net id='c'><place id='q'/></net></pnml>";
    EXPECT_THAT(read_net(file).notes, testing::ElementsAre(says("'b' was read")));
    EXPECT_EQ(read_net(file, "f", {.net = "c"}).places.at(0).id, "q");
}

std::string label(const std::string& name, const std::string& value) {
    return "<" + name + "><value>" + value + "</value></" + name + ">";
}

std::string pipe_transition(const std::string& id, const std::string& rate, const std::string& more) {
    return "<transition id='" + id + "'>" + label("rate", rate) + more + "</transition>";
}

TEST(Pipe, HasRatesServersCapacitiesAndNamedRates) {
    const std::string timed = label("timed", "true");
    const Results results = run(read_net(pnml(
        "<token id='Default'/><definition name='arrival rate' expression='cap(P0) / 2'/>"
        "<place id='P0'>" +
        label("name", "room") + label("initialMarking", "Default,0") + label("capacity", "4") + "</place>" +
        pipe_transition("in", "9", timed + "<toolspecific tool='PIPE' rateDefinition='arrival rate'/>") +
        pipe_transition("out", "0.5", timed + label("infiniteServer", "true")) + arc("in", "P0") + arc("P0", "out"))));
    EXPECT_TRUE(estimates(results.transition("in").blocked, erlang_b(4, 4)));
    EXPECT_THAT(results.notes, testing::Contains(says("PIPE 4")));
}

TEST(Pipe, HasWeightsPrioritiesAndInhibitorsThatMeanEmpty) {
    const std::string one = label("initialMarking", "1");
    const Results results =
        run(read_net(pnml("<place id='p'>" + one + "</place><place id='q'>" + one + "</place>" +
                          pipe_transition("a", "3 * #(p)", label("priority", "2")) +
                          pipe_transition("b", "1", label("priority", "2")) + pipe_transition("low", "99", "") +
                          pipe_transition("barred", "1", label("priority", "9")) + arc("p", "a") + arc("p", "b") +
                          arc("p", "low") + arc("p", "barred") +
                          arc("q", "barred", "<type value='inhibitor'/>" + label("inscription", "5")))),
            {.replications = 20'000});
    EXPECT_TRUE(estimates(results.transition("a").count.value(), 0.75));
    EXPECT_EQ(results.transition("low").firings + results.transition("barred").firings, 0);
}

TEST(Pipe, RefusesASecondColourInUse) {
    const auto with = [](const char* marking) {
        return pnml("<token id='Red'/><place id='p'>" + label("initialMarking", marking) + "</place>");
    };
    EXPECT_EQ(describe(read_net(with("Red,0,Blue,2"))).initial_tokens, 2);
    EXPECT_THAT(fault_in(with("Red,1,Blue,2")), says("coloured"));
}

}  // namespace
}  // namespace pnsim::test
