#include "support/random_net.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace pnsim::test {
namespace {

std::string place_name(int place) { return "p" + std::to_string(place); }

std::string limit_text(int limit) { return limit == no_limit ? "inf" : std::to_string(limit); }

std::string variable_text(int variable) {
    if (variable == the_schedule) return "scheduled";
    if (variable == the_class) return "class";
    if (variable == the_work) return "work";
    return variable == the_size ? "size" : "#" + place_name(variable);
}

std::string schedule_text(const PlainSchedule& schedule) {
    std::string times;
    std::string values;
    for (std::size_t i = 0; i < schedule.times.size(); ++i) {
        times += (i > 0 ? ", " : "") + std::to_string(schedule.times[i]) + " / 10";
        values += (i > 0 ? ", " : "") + std::to_string(schedule.values[i]);
    }
    const std::string period = schedule.period > 0 ? ", period=" + std::to_string(schedule.period) + " / 10" : "";
    return "schedule(times=[" + times + "], values=[" + values + "]" + period + ")";
}

std::string weight_text(const PlainArc& arc) {
    std::string text = std::to_string(arc.weight);
    if (arc.follows != nobody) text = "min(" + text + "," + variable_text(arc.follows) + ")";
    return arc.less == 0 ? text : text + "-" + std::to_string(arc.less);
}

/// It is empty for the default.
std::string speed_text(const PlainTransition& transition) {
    std::string text = transition.frozen_by == nobody ? "" : "(" + variable_text(transition.frozen_by) + " == 0)";
    if (transition.quarters == 4 && transition.shared_by == nobody) return text;
    text += (text.empty() ? "" : " * ") + std::to_string(transition.quarters) + " / 4";
    if (transition.shared_by != nobody) text += " / max(1, min(4, " + variable_text(transition.shared_by) + "))";
    return text;
}

std::string delay_text(const PlainTransition& transition) {
    std::string mean = std::to_string(transition.tenths) + " / 10";
    if (transition.slowed_by != nobody) mean += " * (1 + " + variable_text(transition.slowed_by) + ")";
    const std::string named = transition.waited_in == nobody ? "" : "(" + place_name(transition.waited_in) + ")";
    if (transition.less_waited) mean = "max(0, " + mean + " - waited" + named + ")";
    if (transition.less_age) mean = "max(0, " + mean + " - age)";
    if (transition.opened_by != nobody) mean = "if(" + variable_text(transition.opened_by) + " > 0, " + mean + ", inf)";
    if (transition.law.empty()) return mean;
    std::string text = transition.law;
    return text.replace(text.find('M'), 1, mean);
}

void add_settings_of_customers(const PlainTransition& transition, Settings& settings) {
    if (transition.hidden_class != nobody) settings["where"] = "class != " + std::to_string(transition.hidden_class);
    if (transition.assigns) settings["assign"] = "work = mod(work + class + #p0, 4); class = 1 + mod(class + work, 3)";
    if (transition.paced)
        settings["speed"] += (settings["speed"].empty() ? "" : " * ") + std::string("if(class == 2, 2, 1)");
    if (transition.preempts) settings["preempt"] = "true";
    if (transition.shared_servers == 0) return;
    settings["sharing"] = "true";
    settings["servers"] = std::to_string(transition.shared_servers);
}

std::string order_text(const PlainPlace& place) {
    constexpr std::array orders{"fifo", "lifo", "random"};
    if (place.ordered_by == nobody) return orders.at(static_cast<std::size_t>(place.order));
    if (place.ordered_by == the_remaining) return "by remaining";
    return place.ordered_by == the_class ? "by class" : "by -work";
}

Settings settings_of(const PlainTransition& transition) {
    constexpr std::array memories{"resample", "resume", "repeat"};
    constexpr std::array customer_rules{"one_for_one", "merge", "split", "fork", "join"};
    Settings settings{{"priority", std::to_string(transition.priority)}, {"weight", std::to_string(transition.weight)}};
    if (transition.weighed_by != nobody) settings["weight"] += " * " + variable_text(transition.weighed_by);
    if (transition.timed)
        settings.insert({{"delay", delay_text(transition)}, {"servers", limit_text(transition.servers)}});
    if (transition.staffed_by != nobody) settings["servers"] = variable_text(transition.staffed_by);
    if (transition.guard_place != nobody) settings["guard"] = variable_text(transition.guard_place) + " < 2";
    if (const std::string speed = speed_text(transition); !speed.empty()) settings["speed"] = speed;
    if (transition.customers != Customers::one_for_one)
        settings["customers"] = customer_rules.at(static_cast<std::size_t>(transition.customers));
    if (transition.clock == ClockRule::enabling) settings["clock"] = "enabling";
    if (transition.clock == ClockRule::intermediate) settings["clock"] = "intermediate";
    if (transition.loses) settings["when_full"] = "lose";
    if (transition.holds) {
        settings["firing"] = "hold";
    } else {
        settings["memory"] = memories.at(static_cast<std::size_t>(transition.memory));
    }
    add_settings_of_customers(transition, settings);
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

    PlainNet make_extended() {
        net_ = make();
        if (!one_in(3)) add_flow();
        if (one_in(2)) add_schedule();
        if (one_in(2)) add_speeds();
        return net_;
    }

    PlainNet make_with_attributes() {
        net_ = make();
        const std::size_t first = net_.transitions.size();
        add_flow();
        if (one_in(4)) add_schedule();
        if (one_in(4)) add_speeds();
        net_.has_attributes = true;
        for (PlainPlace& made : net_.places) {
            if (made.in_flow && one_in(2)) made.ordered_by = one_in(2) ? the_class : the_work;
        }
        if (one_in(3)) {
            const int place = between(places_, static_cast<int>(net_.places.size()) - 1);
            flow_transition({{ArcKind::input, place}}, {{ArcKind::output, place}}, Customers::one_for_one);
            PlainTransition& made = net_.transitions.back();
            made = {.arcs = made.arcs,
                    .timed = true,
                    .tenths = between(3, 12),
                    .priority = made.priority,
                    .assigns = true,
                    .relabels = true};
        }
        for (std::size_t t = first; t < net_.transitions.size(); ++t) add_attributes(net_.transitions[t]);
        return net_;
    }

private:
    void add_attributes(PlainTransition& made) {
        const PlainArc input = made.arcs.front();
        made.assigns = made.assigns || input.kind != ArcKind::input || one_in(3);
        if (input.kind != ArcKind::input) return;
        // The manual does not say in which order a hold puts the tokens that it took together.
        if (input.weight > 1 && made.customers == Customers::one_for_one) made.holds = false;
        if (made.customers != Customers::join && one_in(6)) made.hidden_class = between(1, 3);
        if (!made.timed) return;
        // A rate may not depend on both the customer and the state.
        if (one_in(2) && (!made.law.starts_with("exponential") || made.opened_by == nobody))
            made.slowed_by = one_in(2) ? the_class : the_work;
        made.paced = input.follows == nobody && one_in(6);
        const bool takes_one = input.weight == 1 && std::ranges::count(made.arcs, ArcKind::input, &PlainArc::kind) == 1;
        if (!takes_one || made.holds || one_in(3)) return;
        if (made.guard_place == the_schedule) made.guard_place = nobody;
        made.staffed_by = made.opened_by = nobody;
        made.clock = ClockRule::token;
        if (one_in(3)) {
            made.shared_servers = between(1, 2);
            made.servers = no_limit;
        } else if (net_.places[input.place].order != Order::random) {
            add_preemption(made, input.place);
        }
    }

    void add_preemption(PlainTransition& made, int place) {
        made.preempts = true;
        made.memory = static_cast<Memory>(between(0, 2));
        const auto takes = [&](const PlainTransition& other) {
            return std::ranges::any_of(
                other.arcs, [&](const PlainArc& arc) { return arc.place == place && arc.kind != ArcKind::output; });
        };
        if (made.relabels || std::ranges::count_if(net_.transitions, takes) > 1 || one_in(2)) return;
        net_.places[place].ordered_by = the_remaining;
        made.memory = Memory::resume;
        made.less_waited = made.less_age = false;
        made.slowed_by = the_work;
    }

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

    void add_schedule() {
        PlainSchedule& schedule = net_.schedule;
        schedule.values = {between(0, 3)};
        for (int steps = between(1, 3); steps > 0; --steps) {
            schedule.times.push_back(schedule.times.back() + between(1, 15));
            schedule.values.push_back(between(0, 3));
        }
        if (!one_in(4)) schedule.period = schedule.times.back() + between(1, 15);
        for (PlainTransition& made : net_.transitions) {
            if (one_in(6)) made.guard_place = the_schedule;
            for (PlainArc& arc : made.arcs) {
                if (arc.kind != ArcKind::reset && !net_.places[arc.place].in_flow && one_in(12))
                    arc.follows = the_schedule;
            }
            if (!made.timed) continue;
            for (int* use : {&made.slowed_by, &made.opened_by, &made.staffed_by, &made.frozen_by, &made.shared_by}) {
                if (one_in(10)) *use = the_schedule;
            }
        }
    }

    void add_speeds() {
        constexpr std::array quarters{1, 2, 2, 2, 8, 6};
        for (PlainTransition& made : net_.transitions) {
            if (!made.timed || one_in(2)) continue;
            if (one_in(3)) {
                made.shared_by = made.arcs.front().place;
            } else {
                made.quarters = quarters.at(between(0, 5));
            }
        }
    }

    /// Arcs drawn at random would seldom bring a customer's tokens to a join, so the flow is a line of stages. The rest
    /// of the net disturbs it through guards, speeds, pools and resets.
    void add_flow() {
        const int first = flow_place();
        net_.places[first].tokens = std::min(between(0, 2), net_.places[first].capacity);
        // The manual does not say what becomes of a customer who loses one of several tokens.
        const bool forks = one_in(2);
        may_lose_ = !forks;
        flow_transition({}, {{ArcKind::output, first, between(1, 2)}}, Customers::one_for_one);
        int last = first;
        for (int stages = between(1, 2); stages > 0; --stages) {
            last = forks && !one_in(4) ? fork_and_join(last) : batch(last);
            if (one_in(2)) last = serve(last);
        }
        if (one_in(4)) flow_transition({{ArcKind::input, last}}, {{ArcKind::output, first}}, Customers::one_for_one);
        flow_transition({{ArcKind::input, last}}, {}, Customers::one_for_one);
        if (one_in(3)) flow_transition({{ArcKind::input, between(first, last)}}, {}, Customers::one_for_one);
        if (one_in(5)) net_.transitions[1].arcs.push_back({ArcKind::reset, between(first, last)});
    }

    int flow_place() {
        net_.places.push_back(place());
        net_.places.back().tokens = 0;
        net_.places.back().in_flow = true;
        return static_cast<int>(net_.places.size()) - 1;
    }

    /// This and the next two add a stage behind a place, and return the place in which it ends.
    int serve(int from) {
        const int to = flow_place();
        const int weight = one_in(6) ? 2 : 1;
        flow_transition({{ArcKind::input, from, weight}}, {{ArcKind::output, to, weight}}, Customers::one_for_one);
        return to;
    }

    int batch(int from) {
        std::vector<PlainArc> inputs{{ArcKind::input, from, std::min(between(2, 3), net_.places[from].capacity)}};
        if (one_in(2)) inputs = {{ArcKind::input, from, 4, from}, {ArcKind::read, from}};
        int last = flow_place();
        flow_transition(inputs, {{ArcKind::output, last}}, Customers::merge);
        if (one_in(2)) last = serve(last);
        if (one_in(3)) return last;
        std::vector<PlainArc> outputs;
        if (one_in(2)) outputs.push_back({ArcKind::output, flow_place()});
        outputs.push_back({ArcKind::output, flow_place(), no_limit, the_size, static_cast<int>(outputs.size())});
        net_.places.back().capacity = no_limit;
        flow_transition({{ArcKind::input, last}}, outputs, Customers::split);
        if (outputs.size() > 1) flow_transition({{ArcKind::input, outputs[0].place}}, {}, Customers::one_for_one);
        return outputs.back().place;
    }

    int fork_and_join(int from) {
        std::vector<PlainArc> branches;
        for (int count = between(2, 3); count > 0; --count) branches.push_back({ArcKind::output, flow_place()});
        flow_transition({{ArcKind::input, from}}, branches, Customers::fork);
        for (PlainArc& branch : branches) branch = {ArcKind::input, one_in(4) ? branch.place : serve(branch.place)};
        if (one_in(5)) {
            flow_transition({branches.front()}, {}, Customers::one_for_one);
            branches.erase(branches.begin());
        }
        const int to = flow_place();
        flow_transition(branches, {{ArcKind::output, to}}, one_in(6) ? Customers::merge : Customers::join);
        return to;
    }

    void flow_transition(const std::vector<PlainArc>& inputs, const std::vector<PlainArc>& outputs, Customers rule) {
        const int index = static_cast<int>(net_.transitions.size());
        PlainTransition made{.arcs = inputs, .timed = inputs.empty() || !one_in(3), .customers = rule};
        made.arcs.insert(made.arcs.end(), outputs.begin(), outputs.end());
        made.priority = family_ == Family::deterministic ? between(0, 5) * 10 + index % 10 + 100 * (index / 10 + 1) : 1;
        made.loses = may_lose_ && one_in(4);
        if (one_in(10)) made.guard_place = any_place();
        if (made.timed) {
            add_timing(made, inputs.empty() ? 0 : index);
            made.holds = made.holds || rule == Customers::join || one_in(8);
            if (made.less_waited) made.waited_in = inputs.front().place;
            // A rate may not depend on both the tokens and the state.
            if (!inputs.empty() && one_in(5) && !made.law.starts_with("exponential")) made.slowed_by = the_size;
            made.less_age = !inputs.empty() && made.law.empty() && !made.less_waited && one_in(8);
        }
        if (!inputs.empty() && one_in(10)) {
            const int pool = any_place();
            made.arcs.insert(made.arcs.end(), {{ArcKind::input, pool}, {ArcKind::output, pool}});
        }
        net_.transitions.push_back(made);
    }

    PlainNet net_;  ///< the net that is being extended
    bool may_lose_ = false;
    Family family_;
    std::mt19937 random_;
    unsigned richness_;
    int places_ = 0;
};

}  // namespace

Sketch PlainNet::sketch() const {
    constexpr std::array marks{"", "", "!", "?", "~"};
    Sketch made;
    if (schedule.times.size() > 1) made.parameter("scheduled", schedule_text(schedule));
    if (has_attributes) {
        made.net.classes = {Mention{"first"}, Mention{"second"}, Mention{"third"}};
        made.net.attributes.push_back(Definition{"work", Expression("0")});
    }
    std::string flow;
    for (std::size_t p = 0; p < places.size(); ++p) {
        made.place(place_name(static_cast<int>(p)), {{"tokens", std::to_string(places[p].tokens)},
                                                     {"capacity", limit_text(places[p].capacity)},
                                                     {"order", order_text(places[p])}});
        if (places[p].in_flow) flow += place_name(static_cast<int>(p)) + " ";
    }
    if (!flow.empty()) made.flow("jobs", flow);
    for (std::size_t t = 0; t < transitions.size(); ++t) {
        std::string inputs;
        std::string outputs;
        for (const PlainArc& arc : transitions[t].arcs) {
            (arc.kind == ArcKind::output ? outputs : inputs) +=
                marks.at(static_cast<std::size_t>(arc.kind)) + place_name(arc.place) + "*" + weight_text(arc) + " ";
        }
        made.transition("t" + std::to_string(t), inputs, outputs, settings_of(transitions[t]));
    }
    return made;
}

PlainNet random_net(Family family, unsigned seed) { return Generator(family, seed).make(); }

PlainNet random_extended_net(Family family, unsigned seed) { return Generator(family, seed).make_extended(); }

PlainNet random_net_with_attributes(Family family, unsigned seed) {
    return Generator(family, seed).make_with_attributes();
}

}  // namespace pnsim::test
