#include "net/semantics/compiled_net.hpp"
#include "pnsim/experiment/describe.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::IsEmpty;
using testing::UnorderedElementsAre;

std::vector<std::string> inferred(Net net) {
    net.flows.clear();
    const Description description = describe(net);
    return description.flows.empty() ? std::vector<std::string>{} : description.flows.front().places;
}

Sketch station(const std::string& outputs) {
    return Sketch()
        .place("source", 1)
        .place("idle", 1)
        .transition("arrive", "source", "source queue", exponential(1))
        .transition("start", "queue idle", "busy")
        .transition("finish", "busy", outputs, exponential(2));
}

TEST(FlowInference, FollowsCustomersAndNotServers) {
    EXPECT_THAT(inferred(station("idle done")), UnorderedElementsAre("queue", "busy"));
    EXPECT_THAT(inferred(station("idle next").transition("leave", "next", "", exponential(2))),
                UnorderedElementsAre("queue", "busy", "next"));
    EXPECT_THAT(inferred(station("resting done").transition("return", "resting", "idle", exponential(9))),
                UnorderedElementsAre("queue", "busy"));
    EXPECT_THAT(inferred(station("resting next")
                             .transition("return", "resting", "idle", exponential(9))
                             .transition("leave", "next", "", exponential(2))),
                UnorderedElementsAre("queue", "busy", "next"));
}

TEST(FlowInference, GivesNoFlowWhereItIsUnclear) {
    EXPECT_THAT(inferred(Sketch()
                             .transition("bolt", "", "a", exponential(1))
                             .transition("nut", "", "b", exponential(1))
                             .transition("fit", "a b", "", exponential(3))),
                IsEmpty());
    EXPECT_THAT(inferred(station("idle left right").transition("join", "left right", "")), IsEmpty());
    EXPECT_THAT(
        inferred(
            station("idle next").transition("pack", "next*2", "box").transition("ship", "box", "", exponential(1))),
        IsEmpty());
    EXPECT_THAT(inferred(Sketch()
                             .place("up", 2)
                             .transition("fail", "up", "down", exponential(1))
                             .transition("mend", "down", "up", exponential(1))),
                IsEmpty());
}

TEST(FlowInference, NeverMakesARunFail) {
    const Sketch flood = Sketch()
                             .transition("in", "", "p*100000000", {{"delay", "1"}})
                             .transition("out", "p*100000000", "", {{"delay", "0.5"}});
    EXPECT_EQ(run(flood, {.until = 10}).transition("out").firings, 9);
    EXPECT_THAT(refusal(Sketch(flood).flow("f", "p"), {.until = 10}), says("one by one"));
}

TEST(Flows, MustSayWhatBecomesOfTheirCustomers) {
    const Sketch packing =
        station("idle next").transition("pack", "next*2", "box").transition("ship", "box", "", exponential(1));
    EXPECT_THAT(refusal(Sketch(packing).flow("f", "next box")), says("'pack'", "merge"));
    EXPECT_THAT(refusal(Sketch(packing).flow("f", "queue busy").flow("g", "busy next")), says("overlap"));
    EXPECT_THAT(refusal(Sketch(packing).flow("f", "queu")), says("'queue'?"));
    EXPECT_THAT(refusal(station("idle").transition("late", "queue", "", {{"delay", "age"}})), says("declared flow"));
    EXPECT_THAT(
        refusal(station("idle").transition("quit", "queue", "", exponential(1)).measure("m", "within(queue, 1)")),
        says("by=start", "by=any"));
}

TEST(Conservation, BoundsPlacesAndFindsPools) {
    const net::CompiledNet net =
        net::compile(Sketch()
                         .place("idle", 7)
                         .transition("arrive", "", "queue", exponential(1))
                         .transition("start", "queue idle*2", "busy")
                         .transition("finish", "busy", "idle*2", exponential(1, {{"servers", "inf"}})));
    const auto place = [&](const char* name) { return net.places.at(net.place_names.find(name).value()); };
    EXPECT_EQ(net.place_uses.at(net.place_names.find("idle").value()).pool, 7);
    EXPECT_EQ(place("busy").bound, 3);
    EXPECT_EQ(place("queue").bound, net::unlimited);
    EXPECT_EQ(net.stations.back().servers, 3);
}

TEST(Conservation, HandlesARingOfManyPlaces) {
    constexpr std::size_t size = 30'000;
    Net ring;
    for (std::size_t i = 0; i < size; ++i) {
        ring.places.emplace_back().id = ring.transitions.emplace_back().id = std::to_string(i);
        ring.arcs.push_back({ArcKind::input, i, i});
        ring.arcs.push_back({ArcKind::output, (i + 1) % size, i});
    }
    ring.places.front().tokens.emplace("5");
    EXPECT_EQ(net::compile(ring).places.back().bound, 5);
}

TEST(Conservation, FindsAPoolThatManyStationsShare) {
    constexpr std::size_t stations = 5'000;
    Net net;
    net.places.emplace_back().id = "pool";
    net.places.front().tokens.emplace("5");
    for (std::size_t i = 1; i <= stations; ++i) {
        net.places.emplace_back().id = std::to_string(i);
        for (const auto& [from, to] : {std::pair<std::size_t, std::size_t>(0, i), {i, 0}}) {
            net.arcs.push_back({ArcKind::input, from, net.transitions.size()});
            net.arcs.push_back({ArcKind::output, to, net.transitions.size()});
            net.transitions.emplace_back().id = std::to_string(from) + " to " + std::to_string(to);
        }
    }
    EXPECT_EQ(net::compile(net).place_uses.front().pool, 5);
}

}  // namespace
}  // namespace pnsim::test
