// A queue built in code: simulated, and solved exactly.
#include <iostream>
#include <pnsim/pnsim.hpp>

int main() try {
    pnsim::NetBuilder shop;
    shop.parameter("servers", 3).place("queue").place("busy").place("idle").with("tokens", "servers");
    shop.transition("arrive").puts("queue").with("delay", "exponential(rate=2)");
    shop.transition("start").takes("queue").takes("idle").puts("busy");
    shop.transition("finish").takes("busy").puts("idle").with("delay", "exponential(mean=1)").with("servers", "inf");
    const pnsim::Net net = shop.flow("jobs", "queue busy").build();

    std::cout << "simulated " << pnsim::as_text(pnsim::run(net).flow("jobs").sojourn.mean) << '\n';
    std::cout << "exact     " << pnsim::solve(net).flow("jobs").sojourn.mean.value << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
