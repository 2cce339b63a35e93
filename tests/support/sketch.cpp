#include "support/sketch.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "pnsim/model/settings.hpp"
#include "pnsim/simulation/simulation.hpp"

namespace pnsim::test {

std::size_t Sketch::index_of(const std::string& name) {
    const auto found = std::ranges::find(net.places, name, &Place::id);
    const auto index = static_cast<std::size_t>(found - net.places.begin());
    if (found == net.places.end()) net.places.emplace_back().id = name;
    return index;
}

Sketch& Sketch::place(const std::string& name, const Settings& settings) {
    const std::size_t index = index_of(name);
    for (const auto& [setting, value] : settings) set(net.places[index], setting, value);
    return *this;
}

Sketch& Sketch::transition(const std::string& name, const std::string& inputs, const std::string& outputs,
                           const Settings& settings) {
    net.transitions.emplace_back().id = name;
    for (const auto& [setting, value] : settings) set(net.transitions.back(), setting, value);
    for (const ArcKind side : {ArcKind::input, ArcKind::output}) {
        std::istringstream words(side == ArcKind::input ? inputs : outputs);
        for (std::string word; words >> word;) {
            Arc arc{.kind = side, .transition = net.transitions.size() - 1};
            if (word.front() == '!') arc.kind = ArcKind::inhibitor;
            if (word.front() == '?') arc.kind = ArcKind::read;
            if (word.front() == '~') arc.kind = ArcKind::reset;
            if (arc.kind != side) word.erase(0, 1);
            const std::size_t star = word.find('*');
            if (star != std::string::npos) arc.weight.emplace(word.substr(star + 1));
            arc.place = index_of(word.substr(0, star));
            net.arcs.push_back(arc);
        }
    }
    return *this;
}

Sketch& Sketch::at(const std::string& time, const std::string& outputs) {
    const std::string number = std::to_string(net.transitions.size());
    return place("due" + number, 1).transition("at" + number, "due" + number, outputs, {{"delay", time}});
}

Sketch& Sketch::parameter(const std::string& name, const std::string& value) {
    net.parameters.push_back({name, Expression(value)});
    return *this;
}

Sketch& Sketch::flow(const std::string& name, const std::string& places) {
    set_flow(net, name, places);
    return *this;
}

Sketch& Sketch::measure(const std::string& name, const std::string& value) {
    set_measure(net, name, value);
    return *this;
}

Settings exponential(double rate, Settings more) {
    std::ostringstream delay;
    delay << "exponential(rate=" << rate << ")";
    more["delay"] = delay.str();
    return more;
}

Sketch service_cycle(double arrival_rate, int servers, const std::string& service) {
    return Sketch()
        .place("idle", servers)
        .transition("arrive", "", "queue", exponential(arrival_rate))
        .transition("start", "queue idle", "busy")
        .transition("finish", "busy", "idle", {{"delay", service}, {"servers", "inf"}})
        .flow("jobs", "queue busy");
}

std::map<std::string, std::vector<double>> firing_times(const Net& net, double time, double step) {
    std::map<std::string, std::vector<double>> times;
    Simulation game(net, {.step = step});
    game.run_until(time, [&](const Firing& firing) { times[game.name(firing.transition)].push_back(firing.time); });
    return times;
}

std::string refusal(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

std::string refusal(const Net& net, const RunOptions& options) {
    return refusal([&] { std::ignore = run(net, options); });
}

testing::AssertionResult estimates(const Estimate& estimate, double exact, double widest) {
    const double width = estimate.half_width.value_or(std::nan(""));
    if (std::abs(estimate.value - exact) <= 2 * width + 1e-9 * exact && width <= widest * exact) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << estimate.value << " ± " << width << " does not estimate " << exact;
}

const Estimate& percentile(const Durations& durations, int percent) {
    const auto index = std::ranges::find(Durations::percents, percent) - Durations::percents.begin();
    return durations.spread.value().percentiles.at(static_cast<std::size_t>(index));
}

const GateResults& gate(const std::vector<GateResults>& gates, const std::string& transition) {
    const auto found = std::ranges::find(gates, transition, &GateResults::transition);
    if (found == gates.end()) throw std::out_of_range("no gate " + transition);
    return *found;
}

double erlang_b(int servers, double load) {
    double lost = 1;
    for (int n = 1; n <= servers; ++n) lost = load * lost / (n + load * lost);
    return lost;
}

double erlang_c(int servers, double load) {
    const double lost = erlang_b(servers, load);
    return servers * lost / (servers - load * (1 - lost));
}

}  // namespace pnsim::test
