// Formula files, from the XML to the exit status, on nets whose answers can be worked out by hand.
#include "pnsim/analysis/properties.hpp"

#include "pnsim/formats/properties.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"
#include "support/xml.hpp"

namespace pnsim::test {
namespace {
namespace contest {

using Text = std::string;
using Values = std::vector<std::optional<std::int64_t>>;

Text file(const std::vector<Text>& formulas) {
    Text text;
    for (const Text& formula : formulas) text += "\n" + tag("property", tag("id", "x") + tag("formula", formula));
    return tag("property-set", text);
}
Text some(const Text& path, const Text& inner) { return tag("exists-path", tag(path, inner)); }
Text every(const Text& path, const Text& inner) { return tag("all-paths", tag(path, inner)); }
Text at_least(const Text& count, const Text& place) {
    return tag("integer-le", tag("integer-constant", count) + tag("tokens-count", tag("place", place)));
}
Text bound(const Text& place) { return tag("place-bound", tag("place", place)); }

Values values_of(const Net& net, const std::vector<Property>& properties, const PropertyOptions& options = {}) {
    Values values;
    for (const PropertyAnswers::Answer& answer : check_properties(net, properties, options).answers)
        values.push_back(answer.value);
    return values;
}

/// Processes that share one lock, and each count down some tokens of their own, so there are over 10^30 markings.
Sketch many_processes() {
    Sketch net;
    net.place("lock", 1);
    for (int i = 0; i < 30; ++i) {
        const Text own = std::to_string(i);
        net.place("work" + own, 10)
            .transition("enter" + own, "lock work" + own, "inside busy" + own)
            .transition("leave" + own, "inside busy" + own, "lock done" + own);
    }
    return net;
}

TEST(Properties, NameNodesByTheirIdsBeforeTheirNames) {
    const auto named = [](const Text& id, const Text& name, const Text& tokens) {
        return "<place id='" + id + "'>" + tag("name", tag("text", name)) + tag("initialMarking", tag("text", tokens)) +
               "</place>";
    };
    const Net net = read_net(pnml(named("a", "b", "1") + named("b", "say \"a\"", "2")));
    const Text twice = tag("place-bound", tag("place", "a") + tag("place", "a"));
    EXPECT_EQ(values_of(net, read_properties(file({bound("a"), bound("b"), twice}), net)), (Values{1, 2, 2}));
}

TEST(Properties, TakePathsToEndInADeadMarking) {
    const Net net = read_net("place a = 1, b\nt: a -> b", "f.pn");
    const Text done = at_least("1", "b");
    const Text can_fire = tag("is-fireable", tag("transition", "t"));
    const Text text = file({some("next", some("next", done)), some("next", every("next", can_fire)),
                            some("next", some("globally", done)), some("finally", "<deadlock/>"),
                            every("until", tag("before", can_fire) + tag("reach", done)),
                            tag("disjunction", done + done + tag("negation", can_fire))});
    EXPECT_EQ(values_of(net, read_properties(text, net)), (Values{0, 1, 1, 1, 1, 0}));
}

TEST(Properties, AreAnsweredFarBeyondAnyListOfMarkings) {
    EXPECT_EQ(values_of(many_processes(),
                        {{.formula = "AG #busy0 + #busy29 <= 1"},
                         {.formula = "EF (#done3 == 10 and #done4 == 7 and #work5 == 10 and #busy6 == 1)"},
                         {.formula = "EF AG #work7 == 0"},
                         {.formula = "AG EF enabled(enter0)"},
                         {.formula = "#done1 + #done2 + #inside", .is_bound = true}},
                        {.method = SearchMethod::explicit_search, .limits = {.threads = 1}}),
              (Values{1, 1, 1, 0, 21}));
}

TEST(Properties, GiveOmegaOnlyForASumThatGrows) {
    const Net net = read_net("place on = 1, off, made\nmake: on -> on, made\nstop: on -> off * 2", "f.pn");
    EXPECT_EQ(values_of(net, {{.formula = "#made + #on", .is_bound = true},
                              {.formula = "#on + #off", .is_bound = true},
                              {.formula = "EF #made == 5000"}}),
              (Values{omega, 2, 1}));
}

TEST(Properties, RespectDelaysUnlessToldNotTo) {
    const Net net = read_net("place p = 1, a, b\nquick: p -> a * 3  delay 1\nslow: p -> b  delay 5", "f.pn");
    const std::vector<Property> asked{
        {.formula = "EF #b > 0"}, {.formula = "#a + #b", .is_bound = true}, {.formula = "#b", .is_bound = true}};
    EXPECT_EQ(values_of(net, asked), (Values{0, 3, 0}));
    EXPECT_EQ(values_of(net, asked, {.untimed = true}), (Values{1, 3, 1}));
}

TEST(Properties, KeepWhatIsKnownWhenStopped) {
    std::stop_source stop;
    const auto stop_at_first_answer = [&](std::size_t answered) {
        if (answered > 0) stop.request_stop();
    };
    const PropertyAnswers found =
        check_properties(many_processes(), {{.formula = "EF #lock == 1"}, {.formula = "EF #done0 == 10"}},
                         {.limits = {.stop = stop.get_token()}, .progress = stop_at_first_answer});
    EXPECT_EQ(found.cutoff, Cutoff::interrupted);
    EXPECT_EQ(found.answers[0].value, 1);
    EXPECT_FALSE(found.answers[1].value);
}

TEST(Properties, LetFindAndAssertGoPastALimit) {
    const Reachability found = reach(many_processes(), {.find = Expression::question("#done0 + #done1 == 20"),
                                                        .assertion = Expression::question("#busy0 + #busy1 <= 1"),
                                                        .limits = {.most_states = 5000}});
    EXPECT_EQ(found.assertion->answer.holds, true);
    EXPECT_GE(found.find->answer.witness.value().firings.size(), 40);
}

TEST(Properties, AreRefusedWithTheLineOfTheFault) {
    const Net net = read_net("place queue = 1\nt: queue ->", "f.pn");
    const auto fault = [&](const Text& text) {
        return refusal([&] { std::ignore = read_properties(text, net, "q"); });
    };
    const Text atom = at_least("1", "queue");
    EXPECT_THAT(fault(file({atom, every("globally", tag("finally", atom))})), says("q:3", "LTL"));
    EXPECT_THAT(fault(file({tag("all-paths", tag("negation", tag("next", atom)))})), says("LTL"));
    EXPECT_THAT(fault(file({bound("queu")})), says("q:2", "'queu'", "'queue'"));
    EXPECT_THAT(fault(file({at_least("1.5", "queue")})), says("'1.5'"));
    EXPECT_THAT(fault(file({tag("negation", atom + atom)})), says("2 operands"));
    EXPECT_THAT(fault(file({tag("is-fireable", "")})), says("empty"));
    EXPECT_THAT(fault(file({tag("conjuction", atom)})), says("'conjunction'"));
    EXPECT_THAT(fault(pnml("")), says("property-set"));
}

TEST(PropertiesCommand, ExitsWithThreeOnlyIfSomeAreOpen) {
    const Shell shell;
    shell.write("n.pn", "place p = 1, q, r\ngrow: p -> p, q\nfill: q -> r  guard #q * #q == 2");
    shell.write("known.xml", file({bound("q"), bound("p"), every("globally", at_least("1", "q"))}));
    shell.write("open.xml", file({bound("p"), every("globally", some("finally", at_least("1", "r")))}));
    const Reply known = shell.run("pnsim reach n.pn --properties known.xml --json");
    EXPECT_EQ(known.status, 0);
    EXPECT_THAT(known.out, says(R"("answers":["inf",1,false])"));
    const Reply open = shell.run("pnsim reach n.pn --properties open.xml --max-states 50 --json");
    EXPECT_EQ(open.status, 3);
    EXPECT_THAT(open.out, says(R"("answers":[1,null])", R"("stopped_by":"states")"));
    EXPECT_THAT(shell.run("pnsim reach n.pn --properties open.xml --count").err, says("--count", "--properties"));
}

}  // namespace contest
}  // namespace
}  // namespace pnsim::test
