// Where another tool's rules differ from ours in more than its numbers. The files are of our own making.
#include <random>

#include "formats/fault_in.hpp"
#include "pnsim/model/settings.hpp"
#include "support/xml.hpp"

namespace pnsim::test {
namespace {

std::size_t firings_of(const std::string& transition, const std::string& file) {
    return firing_times(read_net(file))[transition].size();
}

TEST(Pipe, NeedsATokenAndTheWholeWeightOnAnInputArc) {
    const auto firings = [](int tokens, const std::string& weight, const std::string& more = "") {
        return firings_of(
            "t", pnml("<token id='Default'/>" + place("p", tokens) + place("turns", 9) + transition("t", more) +
                      arc("turns", "t") + arc("p", "t", tag("inscription", tag("value", "Default," + weight)))));
    };
    EXPECT_EQ(firings(3, "#(p)"), 1);
    EXPECT_EQ(firings(0, "0"), 0);
    EXPECT_EQ(firings(1, "0"), 9);
    EXPECT_EQ(firings(3, "1.5"), 2);
    EXPECT_EQ(firings(1, "0", tag("timed", "true") + tag("infiniteServer", "true")), 0);
    EXPECT_THAT(refusal([&] { firings(1, "#(p, Red)"); }), says("coloured"));
}

std::string with_probability(const std::string& source, const std::string& target, const std::string& probability) {
    return arc(source, target, tool("WoPeD", tag("probability", probability)));
}

TEST(Woped, ServesOnceInAnOperatorThatJoinsAndSplits) {
    const std::string owner = "<operator id='x' type='106'/>";
    const std::string task = tool("WoPeD", owner + tag("time", "10"));
    // Old versions write the probability 0 where none was given.
    Net net = read_net(pnml(place("p", 1) + place("yes") + place("no") + "<place id='c'>" + tool("WoPeD", owner) +
                            "</place>" + transition("in", task) + transition("a", task) + transition("b", task) +
                            arc("p", "in") + arc("in", "c") + with_probability("c", "a", "0.0") +
                            with_probability("c", "b", "0.0") + with_probability("a", "yes", "0.2") +
                            with_probability("b", "no", "0.8")));
    set(net, "stages", "inf");
    const Results results = run(net);
    EXPECT_EQ(results.end_time.value().value, 10);
    EXPECT_TRUE(estimates(results.transition("b").count.value(), 0.8));
}

TEST(Woped, EntersASubprocessWithItsProbability) {
    const Net net = read_net(pnml(
        place("p", 1) + place("q") + transition("sub") + transition("skip") + with_probability("p", "sub", "0.2") +
        with_probability("p", "skip", "0.8") + arc("sub", "q") + arc("skip", "q") + "<page id='sub'><net>" +
        place("p") + place("q") + transition("a") + transition("b") + arc("p", "a") + arc("p", "b") + "</net></page>"));
    EXPECT_TRUE(estimates(run(net).transition("skip").count.value(), 0.8));
}

TEST(Woped, IgnoresTheTimeOfATaskThatAMessageTriggers) {
    const auto is_timed_with = [](const std::string& type) {
        return is_timed(
            read_net(pnml(transition("t", tool("WoPeD", "<trigger type='" + type + "'/>" + tag("time", "5"))))));
    };
    EXPECT_TRUE(is_timed_with("200"));
    EXPECT_FALSE(is_timed_with("201"));
}

/// A net with constant delays and no two priorities alike, and a plain player of PetriObjModel's rounds.
struct NetInRounds {
    struct Step {
        std::vector<int> inputs, outputs;
        int delay = 0;
    };
    std::vector<int> marking;
    std::vector<Step> steps;  ///< by falling priority

    /// Tokens only move to places of a higher number, so the net dies.
    explicit NetInRounds(unsigned seed) {
        std::mt19937 random(seed);
        const auto below = [&](int bound) { return static_cast<int>(random() % static_cast<unsigned>(bound)); };
        for (int p = 0; p < 7; ++p) marking.push_back(below(3));
        for (int t = 0; t < 6; ++t) {
            const int last = below(6);
            steps.push_back({{last}, {last + 1 + below(6 - last)}, below(4) / 2});
            if (last > 0 && below(2) == 0) steps.back().inputs.push_back(below(last));
        }
    }

    [[nodiscard]] std::string file() const {
        const auto id = [](const char* letter, std::size_t index) { return letter + std::to_string(index); };
        std::string text;
        for (std::size_t p = 0; p < marking.size(); ++p) text += place(id("p", p), marking[p]);
        for (std::size_t t = 0; t < steps.size(); ++t) {
            text += transition(id("t", t), tool("PetriObjModel", tag("timeDelay", std::to_string(steps[t].delay)) +
                                                                     tag("priority", std::to_string(9 - t))));
            for (const int p : steps[t].inputs) text += arc(id("p", p), id("t", t));
            for (const int p : steps[t].outputs) text += arc(id("t", t), id("p", p));
        }
        return pnml(text);
    }

    std::map<std::string, std::vector<double>> play() {
        std::map<std::string, std::vector<double>> ends;
        std::multimap<int, std::size_t> running;
        for (int now = 0;; now = running.begin()->first) {
            for (auto due = running.begin(); due != running.end() && due->first == now; due = running.erase(due)) {
                for (const int p : steps[due->second].outputs) ++marking[p];
                ends["t" + std::to_string(due->second)].push_back(now);
            }
            for (std::size_t t = 0; t < steps.size(); ++t) {
                while (std::ranges::all_of(steps[t].inputs, [&](int p) { return marking[p] > 0; })) {
                    for (const int p : steps[t].inputs) --marking[p];
                    running.emplace(now + steps[t].delay, t);
                }
            }
            if (running.empty()) return ends;
        }
    }
};

TEST(PetriObjModel, FiresAsAPlainPlayerOfItsRoundsDoes) {
    for (unsigned seed = 0; seed < 300; ++seed) {
        NetInRounds net(seed);
        auto times = firing_times(read_net(net.file()));
        std::erase_if(times, [](const auto& entry) { return entry.first.find('.') != std::string::npos; });
        ASSERT_EQ(times, net.play()) << seed;
    }
}

TEST(PetriObjModel, GivesARivalWithoutAProbabilityWhatIsLeft) {
    const Net net = read_net(pnml(place("p", 1) + transition("a", tool("PetriObjModel", tag("probability", "0.8"))) +
                                  transition("b") + arc("p", "a") + arc("p", "b")));
    EXPECT_EQ(net.places.size(), 1);
    EXPECT_TRUE(estimates(run(net).transition("a").count.value(), 0.8));
}

TEST(Tapaal, SkipsComponentsThatAreSwitchedOff) {
    const std::string draft = "<net id='draft' active='false'><place id='p' name='p' initialMarking='7'/></net>";
    const std::string model = "<net id='model' active='true'><place id='s' name='s' initialMarking='0'/></net>";
    const std::string file = "<pnml><shared-place name='s' initialMarking='2'/>" + draft + model + "</pnml>";
    EXPECT_EQ(describe(read_net(file)).initial_tokens, 2);
    EXPECT_EQ(describe(read_net(file, "f", {.net = "draft"})).initial_tokens, 7);
    EXPECT_THAT(fault_in(tag("pnml", draft)), says("switched off", "`LoadOptions::net`"));
    EXPECT_THAT(fault_in(tag("pnml", model + model)), says("second TAPAAL component"));
}

TEST(TokenElement, IsACountOnlyIfItIsAlone) {
    const auto with = [](const std::string& tokens, const std::string& more = "") {
        return pnml("<place id='p'>" + tag("initialMarking", tokens) + more + "</place>");
    };
    const std::string three = tag("token", tag("value", "3"));
    EXPECT_EQ(describe(read_net(with(three))).initial_tokens, 3);
    EXPECT_EQ(describe(read_net(with(three, tag("capacity", "5")))).initial_tokens, 3);
    EXPECT_THAT(fault_in(with(three + three)), says("f:2", "coloured"));
    EXPECT_THAT(fault_in(with(tag("token", tag("value", "red")))), says("f:2", "coloured"));
}

TEST(Xml, FindsNoMarkupInCommentsInstructionsAndCharacterData) {
    const std::string aside = "<!-- <!ENTITY &#0; --><?editor a > b\n&#0;?>";
    const Net net =
        read_net("<?xml version='1.0'?><?xml-stylesheet href='a'?>" +
                 pnml(aside + "<place id='p'><name><text><![CDATA[<?x?>&#0;]]></text></name></place>") + "<?end?>");
    EXPECT_EQ(net.places.at(0).name, "<?x?>&#0;");
    EXPECT_EQ(net.places.at(0).position.line, 3);
    EXPECT_THAT(fault_in(pnml("<?open " + place("p"))), says("f:2", "<?...?>"));
}

TEST(OtherFormats, AreToldFromNets) {
    EXPECT_THAT(fault_in("<!-- saved -->\n<!DOCTYPE HTML><p>a<br>b"), says("HTML"));
    EXPECT_THAT(fault_in("<HTML><body><table><tr><td>T0</table>"), says("HTML"));
    EXPECT_THAT(fault_in("<b:definitions xmlns:b='b'><b:process id='p'/></b:definitions>"), says("BPMN", "PNML"));
}

}  // namespace
}  // namespace pnsim::test
