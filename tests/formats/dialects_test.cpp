// What each tool's numbers mean. The files are of our own making.
#include <cmath>

#include "formats/fault_in.hpp"
#include "pnsim/experiment/describe.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "support/sketch.hpp"
#include "support/xml.hpp"

namespace pnsim::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

Estimate end_time(const Net& net) { return run(net).end_time.value(); }

/// One transition `t` that takes the tokens of `p`.
std::string one_step(const std::string& content, int tokens = 1) {
    return place("p", tokens) + transition("t", content) + arc("p", "t");
}

TEST(Storm, HasInhibitorsWithAThreshold) {
    const Net net =
        read_net(pnml(place("p", 2) + transition("t", tag("timed", tag("value", "false"))) + arc("t", "p") +
                      arc("p", "t", "<type value='inhibition'/>" + tag("inscription", tag("value", "Default,5")))));
    EXPECT_EQ(run(net).place("p").max, 5);
    EXPECT_EQ(net.dialect, "Storm");
}

TEST(Tapaal, KeepsItsDataInAttributes) {
    const auto with = [](const std::string& interval, const std::string& invariant) {
        return pnml("<place id='p' initialMarking='7' invariant='" + invariant +
                    "'/><transition id='t' priority='0'/>"
                    "<arc source='p' target='t' type='timed' weight='2' inscription='" +
                    interval +
                    "'/>"
                    "<place id='q' initialMarking='0'/><outputArc source='t' target='q' inscription='1'/>"
                    "<inhibitorArc source='q' target='t' inscription='[0,inf)' weight='2'/>");
    };
    EXPECT_EQ(run(read_net(with("[0,inf)", "&lt; inf"))).place("p").final.value().value, 3);
    EXPECT_THAT(fault_in(with("[1,4]", "&lt; inf")), says("f:2", "timed-arc", "[1,4]"));
    EXPECT_THAT(fault_in(with("[0,inf)", "&lt;= 3")), says("f:2", "invariant"));
}

std::string interval(const std::string& ends) {
    return tag("delay", "<interval closure='closed'>" + ends + "</interval>");
}

TEST(Tina, HasUniformIntervalsAndAsksAboutEndlessOnes) {
    EXPECT_TRUE(estimates(end_time(read_net(pnml(one_step(interval("<cn>2</cn><cn>6</cn>"), 2)))), 8));
    Net net = read_net(
        pnml(one_step(interval("<cn>2</cn><cn>2</cn>")) + place("q", 1) + transition("open") + arc("q", "open")));
    EXPECT_EQ(describe(net).timed_transitions, 2);
    EXPECT_THAT(refusal(net), says("`set()` 'open.delay=", "no end"));
    set(net, "open.delay", "3");
    EXPECT_EQ(end_time(net).value, 3);
}

std::string property(const std::string& key, const std::string& value) {
    return "<property key='" + key + "'>" + value + "</property>";
}

std::string stochastic(const std::string& type, const std::string& parameters, const std::string& more = "") {
    return tool("StochasticPetriNet",
                property("distributionType", type) + property("distributionParameters", parameters) + more);
}

TEST(Prom, MeansWhatPm4pyDoesNotByTheSameNumbers) {
    const std::string proms_mark = tool("StochasticPetriNet", property("timeUnit", "hours"));
    const auto as_pm4py = [](const std::string& content) {
        return read_net("<?xml version='1.0' encoding='UTF-8'?>" +
                        pnml(content, "type='http://www.pnml.org/version-2009/grammar/pnmlcoremodel'"));
    };
    const std::string exponential = one_step(stochastic("EXPONENTIAL", "4"));
    const std::string uniform = one_step(stochastic("UNIFORM", "2;6"));
    EXPECT_TRUE(estimates(end_time(read_net(pnml(proms_mark + exponential))), 4));
    EXPECT_TRUE(estimates(end_time(read_net(pnml(proms_mark + uniform))), 4));
    EXPECT_TRUE(estimates(end_time(as_pm4py(exponential)), 0.25));
    EXPECT_TRUE(estimates(end_time(as_pm4py(uniform)), 5));
    EXPECT_TRUE(estimates(end_time(as_pm4py(one_step(stochastic("LOGNORMAL", "0.5;0;2")))), 2 * std::exp(0.125)));
    EXPECT_TRUE(estimates(end_time(read_net(pnml(proms_mark + one_step(stochastic("HISTOGRAM", "1;1;7"))))), 3));

    Net unclear = read_net(pnml(exponential));
    EXPECT_THAT(refusal(unclear), says("`set()` 'pm4py="));
    set(unclear, "pm4py", "1");
    EXPECT_TRUE(estimates(end_time(unclear), 0.25));
}

TEST(Prom, HasPrioritiesAndRefusesAPolicyThatMatters) {
    const auto rivals = [](const std::string& policy, const std::string& type, const std::string& parameters) {
        return read_net(pnml(tool("StochasticPetriNet", property("executionPolicy", policy)) +
                             one_step(stochastic(type, parameters, property("priority", "1"))) +
                             transition("u", stochastic(type, parameters, property("priority", "2"))) + arc("p", "u")));
    };
    EXPECT_EQ(run(rivals("race (enabling memory)", "IMMEDIATE", "")).transition("t").firings, 0);
    EXPECT_TRUE(estimates(end_time(rivals("race (resampling)", "EXPONENTIAL", "2")), 1));
    EXPECT_THAT(refusal(rivals("global preselection", "NORMAL", "5;1")), says("global preselection", "`set()` 'race="));
}

TEST(Woped, ChoosesABranchAndThenServes) {
    const auto branch = [](const std::string& id, const std::string& time, const std::string& chance) {
        return transition(id, tool("WoPeD", time)) + arc("p", id) +
               arc(id, "end", tool("WoPeD", tag("probability", chance)));
    };
    Net net = read_net(pnml(place("p", 1) + place("end") + branch("quick", tag("time", "10"), "0.25") +
                            branch("slow", tag("time", "1") + tag("timeUnit", "2"), "0.75")));
    EXPECT_TRUE(estimates(end_time(net), 0.25 * 10 + 0.75 * 60));
    EXPECT_THAT(net.notes, Contains(says("exponential", "stages=inf")));
    set(net, "stages", "inf");
    EXPECT_THAT(firing_times(net).begin()->second, ElementsAre(testing::AnyOf(10, 60)));
}

TEST(Woped, ReplacesASubprocessByItsPage) {
    const Net net =
        read_net(pnml(place("p", 1) + place("q") + transition("sub", tool("WoPeD", tag("subprocess", "true"))) +
                      arc("p", "sub") + arc("sub", "q") + "<page id='sub'><net>" + place("p", 1) + place("q") +
                      transition("inner") + arc("p", "inner") + arc("inner", "q") + "</net></page>"));
    EXPECT_EQ(describe(net).initial_tokens, 1);
    EXPECT_THAT(firing_times(net), ElementsAre(testing::Key("inner")));
}

TEST(Yasper, DrawsInhibitorsFromTheTransition) {
    const std::string type = "type='http://www.yasper.org/specs/epnml-1.1'";
    EXPECT_THAT(firing_times(read_net(
                    pnml(one_step("") + place("q", 1) + arc("t", "q", tag("type", tag("text", "inhibitor"))), type))),
                testing::IsEmpty());
    EXPECT_THAT(fault_in(pnml(one_step(tool("Yasper", tag("emitor", "true"))), type)), says("f:2", "emitor"));
}

TEST(PetriObjModel, HoldsItsTokensOnUnlimitedServers) {
    const auto with = [](const std::string& content, int tokens) {
        return read_net(pnml(one_step(tool("PetriObjModel", content), tokens)));
    };
    EXPECT_THAT(firing_times(with(tag("timeDelay", "2"), 3))["t"], ElementsAre(2, 2, 2));
    EXPECT_TRUE(estimates(end_time(with(tag("timeDelay", "2") + tag("distribution", "exp"), 1)), 2));
    // The later of two draws from 3 to 5.
    EXPECT_TRUE(estimates(
        end_time(with(tag("delayMeanValue", "4") + tag("standardDeviation", "1") + tag("distribution", "unif"), 2)),
        3 + 4.0 / 3));
    EXPECT_THAT(firing_times(with(tag("probability", "0"), 1)), testing::IsEmpty());
}

std::string project(const std::string& nodes, const std::string& edges = "") {
    return "<project version='121'><gspn name='empty'><nodes/></gspn><gspn name='net'><nodes>\n" + nodes +
           "</nodes><edges>" + "<arc kind='INPUT' tail='p' head='t'/>" + edges + "</edges></gspn></project>";
}

TEST(GreatSpn, HasRatesAndInfiniteServersByDefault) {
    const auto with = [](const std::string& attributes) {
        return read_net(
            project("<constant name='mu' value='4'/><place name='p' marking='Max[1, 2]'/><transition name='t' " +
                    attributes + "/>"));
    };
    EXPECT_TRUE(estimates(end_time(with("type='EXP' delay='mu'")), 1.0 / 8 + 1.0 / 4));
    EXPECT_TRUE(estimates(end_time(with("type='EXP' delay='mu' nservers='1'")), 0.5));
    EXPECT_TRUE(estimates(end_time(with("type='GEN' delay='Erlang[2, 3]'")), 3));
    EXPECT_TRUE(estimates(end_time(with("type='GEN' delay='TruncatedExp[1, 1]'")), 2 * (1 - std::exp(-1))));
    EXPECT_EQ(end_time(with("type='GEN' delay='I[1.5]'")).value, 3);
    EXPECT_THAT(refusal(with("type='GEN' delay='I[1] + I[2]'")), says("I[1] + I[2]", "`set()` 't.delay="));
}

TEST(GreatSpn, HasPrioritiesInhibitorsAndTemplates) {
    Net net = read_net(
        project("<template name='K'/><place name='p' marking='K'/><place name='q'/><transition name='t' type='IMM'/>"
                "<transition name='u' type='IMM' priority='2'/>",
                "<arc kind='INPUT' tail='p' head='u'/><arc kind='OUTPUT' tail='u' head='q'/><arc kind='INHIBITOR' "
                "tail='q' head='u' mult='2'/>"));
    EXPECT_THAT(refusal(net), says("`set()` 'K="));
    set(net, "K", "5");
    EXPECT_EQ(run(net).transition("t").firings, 3);
    EXPECT_THAT(fault_in(project("<place name='p' domain='C'/>")), says("f:2", "coloured"));
    EXPECT_THAT(read_net("<!-- Written by GreatSPN Editor. -->" + pnml(one_step(""))).notes, Contains(says(".PNPRO")));
}

TEST(OtherTools, AreNamedWithWhatToDo) {
    EXPECT_THAT(fault_in("<tpn-editor/>"), says("ORIS", "PNML"));
    EXPECT_THAT(fault_in("<Snoopy/>"), says("Snoopy"));
    EXPECT_THAT(fault_in("<net netclass='eDSPN'/>"), says("TimeNET"));
    EXPECT_THAT(fault_in("<workspaceElements/>"), says("coloured"));
}

}  // namespace
}  // namespace pnsim::test
