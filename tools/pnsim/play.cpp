// `pnsim play`: the token game, with one command on each line, from a terminal or a script.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <fstream>
#include <iostream>
#include <utility>

#include "marking_commands.hpp"
#include "pnsim/net/constants.hpp"
#include "pnsim/simulation/simulation.hpp"
#include "pnsim/support/escape.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

constexpr const char* help =
    "  fire T     fire T now; its name alone does too\n"
    "  step [N]   let the simulator make the next N firings; an empty line makes one\n"
    "  until X    let it run to the time X\n"
    "  why T      say what keeps T from firing\n"
    "  undo       take the last command back\n"
    "  reset      go back to the start\n"
    "  show, help, quit\n";

std::string_view without_blanks(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r");
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
}

class Player {
public:
    Player(const Net& net, const Arguments& arguments)
        : net_(net),
          arguments_(arguments),
          start_(net, {.seed = arguments.count("--seed").value_or(SimulationOptions{}.seed)}),
          game_(start_) {}

    /// Carries out one command. If it throws Error, the game is left as it was.
    void obey(std::string_view line) {
        const std::size_t blank = std::min(line.find_first_of(" \t"), line.size());
        const std::string_view verb = line.substr(0, blank);
        const std::string rest(without_blanks(line.substr(blank)));
        turn_ = {};
        if (line == "help") {
            std::cerr << help;
        } else if (verb == "why") {
            const TransitionIndex transition = game_.transition(rest);
            turn_.why = {game_.name(transition), game_.obstacles(transition)};
        } else if (line == "undo") {
            if (history_.empty()) throw Error({}, "there is nothing to undo");
            game_ = std::move(history_.back());
            history_.pop_back();
        } else if (line != "show") {
            Simulation next = line == "reset" ? start_ : game_;
            if (verb == "step" || line.empty()) {
                step(next, rest.empty() ? 1 : parse_count("step", rest), infinity);
            } else if (verb == "until") {
                step(next, UINT64_MAX, time_from(rest));
            } else if (line != "reset") {
                next.fire(verb == "fire" ? rest : line);
            }
            history_.push_back(std::exchange(game_, std::move(next)));
            if (history_.size() > max_undos()) history_.pop_front();
        }
        show();
    }

    void show() {
        turn_.firings = game_.firings();
        if (is_timed(net_)) turn_.time = game_.now();
        turn_.marking = game_.marking();
        for (std::uint32_t p = 0; p < turn_.marking.size(); ++p) turn_.places.push_back(game_.name(PlaceIndex{p}));
        turn_.classes = game_.classes();
        for (std::uint32_t p = 0; !turn_.classes.empty() && p < turn_.marking.size(); ++p)
            turn_.marking_by_class.push_back(game_.tokens_by_class(PlaceIndex{p}));
        turn_.moves = game_.moves();
        if (turn_.time) {
            for (const Firing& due : game_.future_events())
                turn_.future.push_back({due.time, game_.name(due.transition)});
        }
        print_answer(turn_, arguments_);
    }

private:
    static constexpr double infinity = HUGE_VAL;
    static constexpr std::uint64_t most_listed = 100;

    /// The undo history is limited, because each entry copies the whole game, at about 400 bytes a node.
    [[nodiscard]] std::size_t max_undos() const {
        return std::clamp<std::size_t>(1'000'000 / (net_.places.size() + net_.transitions.size() + 1), 1, 1000);
    }

    [[nodiscard]] double time_from(const std::string& text) const {
        const double time = Constants(net_).value_of(Expression(text, {}, "the time"));
        if (time >= game_.now() && time < infinity) return time;
        throw Error({}, "the time is in the past, or is not finite", "Use undo to go back");
    }

    /// Advances the game until it is done or Ctrl-C is pressed. A short step does not start the thread that waits for
    /// Ctrl-C.
    void step(Simulation& game, std::uint64_t firings, double until) {
        std::optional<Interruption> interruption;
        std::stop_token stop;
        const std::uint64_t before = game.firings();
        const Simulation::Listener note = [&](const Firing& firing) {
            if (turn_.fired.size() < most_listed) {
                turn_.fired.push_back({firing.time, game.name(firing.transition)});
            } else if (!interruption) {
                stop = interruption.emplace().token();
            } else if (stop.stop_requested()) {
                game.stop();
            }
        };
        if (until < infinity) {
            game.run_until(until, note);
        } else {
            game.run_for(firings, note);
        }
        if (const std::uint64_t made = game.firings() - before; made > most_listed) {
            turn_.notes.push_back(fmt::format("Only the first {} of {} firings are listed.", most_listed, made));
        }
    }

    const Net& net_;
    const Arguments& arguments_;
    Simulation start_;
    Simulation game_;
    std::deque<Simulation> history_;
    Turn turn_;
};

Exit play(const Arguments& arguments) {
    const Net net = load_model(arguments);
    const std::optional<std::string> path = arguments.text("--script");
    std::ifstream script;
    if (path) {
        script.open(*path);
        script.peek();
        if (script.fail()) throw Error(SourcePosition::in(*path), "cannot read the script", "Check its name");
    }
    const bool is_typed = !path && isatty(STDIN_FILENO) != 0;
    Player player(net, arguments);
    print_notes(net.notes);
    if (is_typed) std::cerr << help << '\n';
    player.show();
    std::string text;
    for (int number = 1;; ++number) {
        if (is_typed) std::cerr << "> ";
        if (!std::getline(path ? script : std::cin, text)) break;
        const std::string_view line = without_blanks(text);
        if (line == "quit" || line == "exit") break;
        if (line.starts_with('#') || (line.empty() && !is_typed)) continue;
        try {
            player.obey(line);
        } catch (const Error& error) {
            if (!is_typed) throw Error(SourcePosition::in(path.value_or("standard input"), number), error.what());
            std::cerr << escape_controls(with_flags(error.what())) << '\n';
        }
    }
    return Exit::answer;
}

}  // namespace

Command play_command() {
    return {.name = "play",
            .help = "Play the token game by hand",
            .example = "echo 'why start' | pnsim play pnml/service-cycle.pnml",
            .options = with_model_options({{"--script", "FILE", "Read the commands from a file"},
                                           {"--seed", "S", "Choose other random numbers (1)"}}),
            .execute = play};
}

}  // namespace pnsim::cli
