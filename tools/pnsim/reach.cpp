#include "pnsim/analysis/reach.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "marking_commands.hpp"
#include "output_file.hpp"
#include "pnsim/graphviz/draw.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

/// "500M", "1.5 GB", "2GiB" or a number of bytes.
std::uint64_t parse_size(const std::string& option, const std::string& text) {
    double number = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
    std::string unit;
    for (const char c : std::string_view(end)) {
        if (c != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    }
    if (unit.ends_with('B')) unit.pop_back();
    const bool binary = unit.size() == 2 && unit.back() == 'I';
    if (binary) unit.pop_back();
    const std::size_t power = unit.empty() ? 0 : std::string_view("KMGT").find(unit) + 1;
    if (fault != std::errc{} || !(number > 0) || unit.size() > 1 || (power == 0 && !unit.empty())) {
        throw Error(SourcePosition::in(option), "'" + text + "' is not an amount of memory",
                    "Write one such as 500M or 2G");
    }
    return static_cast<std::uint64_t>(std::min(0x1p63, number * std::pow(binary ? 1024 : 1000, power)));
}

ReachOptions options_from(const Arguments& arguments) {
    constexpr std::uint64_t most_threads = 64;
    ReachOptions options{.plain = arguments.has("--plain"), .count_only = arguments.has("--count")};
    const auto condition = [&](const std::string& option) -> std::optional<Expression> {
        if (arguments.all(option).size() > 1) {
            throw Error(SourcePosition::in(option), "there is more than one condition", "Join them with 'and' or 'or'");
        }
        if (!arguments.has(option)) return std::nullopt;
        return Expression(*arguments.text(option), SourcePosition::in(option), "the condition");
    };
    options.find = condition("--find");
    options.assertion = condition("--assert");
    SearchLimits& limits = options.limits;
    limits.most_states = arguments.count("--max-states").value_or(limits.most_states);
    if (limits.most_states == 0) throw Error(SourcePosition::in("--max-states"), "it is 0", "Allow at least one state");
    if (const auto text = arguments.text("--max-memory")) limits.most_bytes = parse_size("--max-memory", *text);
    limits.threads = static_cast<unsigned>(std::min(arguments.count("--threads").value_or(0), most_threads));
    return options;
}

Reachability search(const Net& net, ReachOptions options) {
    const Interruption interruption;
    ProgressBar bar;
    options.limits.stop = interruption.token();
    if (ProgressBar::has_a_terminal()) options.limits.progress = [&](std::uint64_t states) { bar.show_states(states); };
    return pnsim::reach(net, options);
}

Exit exit_for(const Reachability& found) {
    if (found.assertion && found.assertion->answer.holds == false) return Exit::check_failed;
    const auto is_open = [](const std::optional<Reachability::Question>& asked) {
        return asked && !asked->answer.holds;
    };
    const bool ended = found.is_complete() || found.cutoff == Cutoff::unbounded;
    return ended && !is_open(found.find) && !is_open(found.assertion) ? Exit::answer : Exit::partial;
}

}  // namespace

Exit reach(const Net& net, const Arguments& arguments) {
    ReachOptions options = options_from(arguments);
    std::optional<OutputFile> file;
    PictureFormat format{};
    if (const auto path = arguments.text("-o")) {
        format = picture_format(*path);
        file.emplace(*path, arguments.model());
        options.states_to_draw = states_that_fit(format);
    }
    Reachability found = search(net, std::move(options));
    if (file) {
        const Picture picture = draw(found, format);
        file->write(picture.bytes);
        file->commit();
        found.notes.insert(found.notes.end(), picture.notes.begin(), picture.notes.end());
    }
    print_answer(found, arguments);
    return exit_for(found);
}

Command reach_command() {
    return {.name = "reach",
            .help = "Explore the markings: bounds, deadlocks, liveness",
            .example = "pnsim reach net.pnml --assert '#busy <= 1' -o graph.svg",
            .options = with_model_options({
                {"-o", "FILE", "Draw the graph as .svg, .png, .pdf or .dot"},
                {"--find", "EXPR", "Give a shortest way to a marking in which this holds", true},
                {"--assert", "EXPR", "Exit with 1 unless this holds in every marking", true},
                {"--count", "", "Only count, in the least time and memory"},
                {"--plain", "", "Ignore all timing and priorities"},
                {"--max-states", "N", "Stop at this many states"},
                {"--max-memory", "SIZE", "Stop at this much: 500M, 2G (three quarters of the machine's)"},
                {"--threads", "N", "Use this many (all cores); the answers stay the same"},
            }),
            .execute = [](const Arguments& arguments) { return reach(load_model(arguments), arguments); }};
}

}  // namespace pnsim::cli
