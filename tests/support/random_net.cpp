#include "support/random_net.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace pnsim::test {
namespace {

std::string place_name(int place) { return "p" + std::to_string(place); }

std::string limit_text(int limit) { return limit == no_limit ? "inf" : std::to_string(limit); }

std::string delay_text(const PlainTransition& transition) {
    std::string mean = std::to_string(transition.tenths) + " / 10";
    if (transition.slowed_by != nobody) mean += " * (1 + #" + place_name(transition.slowed_by) + ")";
    const std::string named = transition.waited_in == nobody ? "" : "(" + place_name(transition.waited_in) + ")";
    if (transition.less_waited) mean = "max(0, " + mean + " - waited" + named + ")";
    if (transition.opened_by != nobody) mean = "if(#" + place_name(transition.opened_by) + " > 0, " + mean + ", inf)";
    if (transition.law.empty()) return mean;
    std::string text = transition.law;
    return text.replace(text.find('M'), 1, mean);
}

Settings settings_of(const PlainTransition& transition) {
    constexpr std::array memories{"resample", "resume", "repeat"};
    Settings settings{{"priority", std::to_string(transition.priority)}, {"weight", std::to_string(transition.weight)}};
    if (transition.weighed_by != nobody) settings["weight"] += " * #" + place_name(transition.weighed_by);
    if (transition.timed)
        settings.insert({{"delay", delay_text(transition)}, {"servers", limit_text(transition.servers)}});
    if (transition.guard_place != nobody) settings["guard"] = "#" + place_name(transition.guard_place) + " < 2";
    if (transition.frozen_by != nobody) settings["speed"] = "#" + place_name(transition.frozen_by) + " == 0";
    if (transition.clock == ClockRule::enabling) settings["clock"] = "enabling";
    if (transition.clock == ClockRule::intermediate) settings["clock"] = "intermediate";
    if (transition.loses) settings["when_full"] = "lose";
    if (transition.holds) {
        settings["firing"] = "hold";
    } else {
        settings["memory"] = memories.at(static_cast<std::size_t>(transition.memory));
    }
    return settings;
}

class Generator {
public:
    Generator(Family family, unsigned seed) : family_(family), random_(seed), richness_(seed % 4) {}

    PlainNet make() {
        places_ = between(1, 5);
        PlainNet net;
        for (int p = 0; p < places_; ++p) net.places.push_back(place());
        const int transitions = between(2, 7);
        for (int t = 0; t < transitions; ++t) net.transitions.push_back(transition(t));
        return net;
    }

private:
    int between(int low, int high) { return low + static_cast<int>(random_() % static_cast<unsigned>(high - low + 1)); }
    bool one_in(int n) { return between(1, n) == 1; }
    /// For a feature that only nets of at least that richness have.
    bool sometimes(unsigned richness, int n) { return richness_ >= richness && one_in(n); }
    int any_place() { return between(0, places_ - 1); }

    PlainPlace place() {
        PlainPlace made{.tokens = between(0, 3)};
        if (family_ == Family::markovian || sometimes(1, 3)) made.capacity = between(std::max(1, made.tokens), 3);
        if (sometimes(2, 3)) made.order = family_ != Family::deterministic && one_in(2) ? Order::random : Order::lifo;
        return made;
    }

    void add_arc(PlainTransition& made, ArcKind kind) {
        PlainArc arc{kind, any_place(), one_in(5) || kind == ArcKind::inhibitor ? between(1, 3) : 1};
        if (kind != ArcKind::reset && sometimes(3, 8)) arc.follows = any_place();
        const auto same = [&](const PlainArc& other) { return other.kind == kind && other.place == arc.place; };
        if (std::ranges::none_of(made.arcs, same)) made.arcs.push_back(arc);
    }

    PlainTransition transition(int index) {
        PlainTransition made{.timed = index == 0 || !one_in(5)};
        if (index > 0) add_arc(made, ArcKind::input);
        if (index > 0 && one_in(4)) add_arc(made, ArcKind::input);
        if (index == 0 || !one_in(4)) add_arc(made, ArcKind::output);
        if (one_in(4)) add_arc(made, ArcKind::output);
        if (one_in(4)) add_arc(made, ArcKind::inhibitor);
        if (one_in(6)) add_arc(made, ArcKind::read);
        if (sometimes(2, 8)) add_arc(made, ArcKind::reset);
        made.priority = family_ == Family::deterministic ? between(0, 5) * 10 + index : between(1, 2);
        made.weight = between(1, 3);
        made.loses = sometimes(2, 6);
        if (sometimes(2, 6)) made.guard_place = any_place();
        if (made.timed) add_timing(made, index);
        return made;
    }

    void add_timing(PlainTransition& made, int index) {
        constexpr std::array laws{"", "exponential(mean=M)", "exponential(mean=M)", "uniform(min=0, max=M)",
                                  "discrete(values=[0.2, M], weights=[1, 2])"};
        made.tenths = between(family_ == Family::markovian || index == 0 ? 1 : 0, 12);
        if (family_ != Family::deterministic) made.law = laws.at(family_ == Family::any ? between(0, 4) : 1);
        if (sometimes(1, 2)) made.servers = one_in(2) || index == 0 ? 2 : no_limit;
        if (sometimes(3, 6)) made.slowed_by = any_place();
        if (sometimes(3, 6)) made.frozen_by = any_place();
        if (one_in(3)) made.clock = ClockRule::enabling;
        if (sometimes(2, 2)) made.memory = family_ == Family::markovian || one_in(2) ? Memory::resume : Memory::repeat;
        if (family_ == Family::markovian) return;
        made.holds = sometimes(1, 6);
        made.less_waited = index > 0 && made.law.empty() && sometimes(3, 5);
        if (made.less_waited && made.arcs.size() > 1 && made.arcs[1].kind == ArcKind::input)
            made.waited_in = made.arcs[between(0, 1)].place;
        if (index > 0 && sometimes(2, 6)) made.opened_by = any_place();
        if (sometimes(2, 4)) made.clock = ClockRule::intermediate;
    }

    Family family_;
    std::mt19937 random_;
    unsigned richness_;
    int places_ = 0;
};

}  // namespace

Sketch PlainNet::sketch() const {
    constexpr std::array orders{"fifo", "lifo", "random"};
    constexpr std::array marks{"", "", "!", "?", "~"};
    Sketch made;
    for (std::size_t p = 0; p < places.size(); ++p) {
        made.place(place_name(static_cast<int>(p)), {{"tokens", std::to_string(places[p].tokens)},
                                                     {"capacity", limit_text(places[p].capacity)},
                                                     {"order", orders.at(static_cast<std::size_t>(places[p].order))}});
    }
    for (std::size_t t = 0; t < transitions.size(); ++t) {
        std::string inputs;
        std::string outputs;
        for (const PlainArc& arc : transitions[t].arcs) {
            std::string weight = std::to_string(arc.weight);
            if (arc.follows != nobody) weight.insert(0, "min(").append(",#" + place_name(arc.follows) + ")");
            (arc.kind == ArcKind::output ? outputs : inputs) +=
                marks.at(static_cast<std::size_t>(arc.kind)) + place_name(arc.place) + "*" + weight + " ";
        }
        made.transition("t" + std::to_string(t), inputs, outputs, settings_of(transitions[t]));
    }
    return made;
}

PlainNet random_net(Family family, unsigned seed) { return Generator(family, seed).make(); }

}  // namespace pnsim::test
