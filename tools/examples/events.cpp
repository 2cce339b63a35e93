// A model fed by the program's own events: trucks bring pallets, and a clerk is called unless the dock clears in time.
#include <iostream>
#include <pnsim/pnsim.hpp>

struct Truck {
    pnsim::Tokens pallets = 0;
};

int main() try {
    pnsim::Simulation game(pnsim::read_net("place dock\nshelve: dock ->  delay 2", "dock.pn"));
    const pnsim::PlaceIndex dock = game.place("dock");
    game.schedule({.time = 1, .payload = Truck{2}});
    game.schedule({.time = 10, .payload = Truck{5}});

    pnsim::EventId alarm{};
    pnsim::Callbacks callbacks;
    callbacks.on_event = [&](const pnsim::Event& event) {
        if (const auto* truck = std::any_cast<Truck>(&event.payload)) {
            game.put(dock, truck->pallets);
            alarm = game.schedule({.time = game.now() + 7});
        } else {
            std::cout << game.now() << " call a clerk for " << game.tokens(dock) << " pallets\n";
        }
    };
    callbacks.on_firing = [&](const pnsim::Firing& firing) {
        if (game.tokens(dock) == 0 && game.cancel(alarm)) std::cout << firing.time << " clear in time\n";
    };
    game.run_until(30, callbacks);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
