// Uses the library on several threads at once, and fails if they disagree.
#include <array>
#include <iostream>
#include <pnsim/pnsim.hpp>
#include <thread>

#ifdef DRAWING
#include <pnsim/graphviz/draw.hpp>
#endif

int main() try {
    const pnsim::Net net = pnsim::read_net(R"(
place jobs = 6
use desk = impatient_queue(in=jobs, out=away, lost=away, servers=2)
back: away -> jobs  delay exponential(mean=1), servers inf
)",
                                           "desk.pn");
    const pnsim::Simulation start(net);
    std::array<std::string, 3> answers;
    {
        std::vector<std::jthread> threads;
        for (std::string& answer : answers) {
            threads.emplace_back([&] {
                pnsim::Simulation game = start;
                game.run_for(20'000);
                const pnsim::Results results = pnsim::run(net, {.until = 500, .replications = 8, .threads = 2});
                answer = std::to_string(game.now()) + " " + pnsim::as_text(results.transition("back").throughput) +
                         " " + std::to_string(pnsim::reach(net).states);
            });
        }
    }
    std::cout << answers[0] << '\n';
#ifdef DRAWING
    std::cout << pnsim::draw(net, pnsim::PictureFormat::svg).bytes;
#endif
    return answers[0] == answers[1] && answers[1] == answers[2] ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
