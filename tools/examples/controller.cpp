// A controller beside a plant: a net and a Mealy machine on one future-event list.
#include <iostream>
#include <pnsim/pnsim.hpp>

// The level of a tank drains by itself, and rises while the pump runs. A gauge reports it when it crosses a mark.
constexpr const char* tank = R"(
place level = 5, middle = 1, pumping, start, stop, low, high
drain:     level ->                  delay 1
pump:      ?pumping -> level         delay 0.4
sense_low:  middle -> below, low     guard #level <= 2
sense_high: middle -> above, high    guard #level >= 8
leave_low:  below -> middle          guard #level > 2
leave_high: above -> middle          guard #level < 8
switch_on:  start -> pumping
switch_off: stop, pumping ->
)";

int main() try {
    pnsim::MachineBuilder controller;
    controller.move("off", "low", "on", "start").move("off", "high", "off");
    controller.move("on", "high", "off", "stop").move("on", "low", "on");

    pnsim::NetBuilder wires;
    std::map<std::string, std::string> ports;
    for (const char* wire : {"low", "high", "start", "stop"}) {
        wires.place(wire);
        ports[wire] = wire;
    }
    pnsim::Net system = wires.build();
    pnsim::attach(system, pnsim::read_net(tank, "tank.pn"), {.name = "tank", .ports = ports});
    pnsim::attach(system, controller.build(), {.name = "controller", .ports = ports, .delay = "0.1"});

    pnsim::Simulation game(system);
    const pnsim::PlaceIndex pumping = game.place("tank.pumping");
    game.run_until(20, {.on_marking = [&](pnsim::PlaceIndex place, pnsim::Tokens tokens) {
                       if (place == pumping) std::cout << game.now() << (tokens > 0 ? " pump on\n" : " pump off\n");
                   }});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
