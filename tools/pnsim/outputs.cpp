// Checks and writes the output files that a command's options name.
#include "outputs.hpp"

#include <algorithm>
#include <filesystem>

#include "overwriting.hpp"
#include "pnsim/experiment/illustrate.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/graphviz/draw.hpp"
#include "pnsim/net/constants.hpp"

namespace pnsim::cli {

namespace fs = std::filesystem;

std::vector<Option> with_page_options(std::vector<Option> own) {
    own.insert(own.end(), {{"--html", "FILE", "Write a page with the figures, charts and net"},
                           {"--plot", "FILE.svg", "Write its first chart alone"}});
    return own;
}

Option goal_option() { return {"--goal", "GOAL", "Say whether this is met: 'service_level >= 80%'", true}; }

void check_outputs(const Arguments& arguments) {
    for (const std::string option : output_options) {
        const auto path = arguments.text(option);
        if (!path) continue;
        const std::string extension = fs::path(*path).extension().string();
        if (option == "--plot" && !extension.empty() && extension != ".svg" && extension != ".SVG") {
            throw Error(SourcePosition::in(option), "a chart is written as SVG", "End the name in .svg");
        }
        if (!is_stream(*path)) OutputFile(*path).write("");
    }
}

void write_output(const Arguments& arguments, const std::string& option, const std::function<std::string()>& text) {
    const auto path = arguments.text(option);
    if (!path) return;
    const std::string bytes = text();
    OutputFile file(*path);
    file.write(bytes);
    file.commit();
}

void write_net_file(const Net& net, const std::string& path) {
    const Format format = format_of(path);
    const Constants constants(net);
    const Written written =
        write_net(net, format, {[&](const Expression& e) { return std::optional(constants.value_of(e)); }});
    OutputFile file(path);
    file.write(written.text);
    file.commit();
    print_notes(written.notes);
}

void write_figures(Results& results, const Arguments& arguments) {
    if (!arguments.has("--every")) {
        write_output(arguments, "--csv", [&] { return as_csv(results); });
    } else if (!results.partial) {
        write_output(arguments, "--csv", [&] { return intervals_as_csv(results); });
    } else {
        results.notes.emplace_back("Work that was cut short gives no figures by interval, and no CSV file of them.");
    }
}

Illustrations illustrations_of(const Net& net, const RunOptions& options, const Results& results,
                               const Arguments& arguments) {
    Illustrations shown;
    // The figures are already computed, and must not be lost because a picture fails.
    try {
        if (arguments.has("--html")) shown.net = draw_load(net, results);
        Illustrations watched = illustrate(net, options, results);
        watched.net = std::move(shown.net);
        return watched;
    } catch (const Error& error) {
        print_notes({std::string("Some pictures are left out: ") + error.what()});
        shown.notes.emplace_back("Some pictures could not be made.");
    }
    return shown;
}

PageOptions page_options(const Arguments& arguments) {
    PageOptions options;
    options.tables.spelling = with_flags;
    if (!arguments.model().empty()) options.title = fs::path(arguments.model()).stem().string();
    if (arguments.has("--all")) options.tables.most_rows = SIZE_MAX;
    return options;
}

void write_pages(const Net& net, const RunOptions& options, Results& results, const Arguments& arguments) {
    Illustrations shown;
    if (arguments.has("--html") || arguments.has("--plot")) {
        shown = illustrations_of(net, options, results, arguments);
    } else if (arguments.has("--goal")) {
        shown.captions = captions_of(net);
    }
    shown.goals = judge_goals(net, arguments.all("--goal"), results);
    write_output(arguments, "--html", [&] { return as_html(results, shown, page_options(arguments)); });
    write_output(arguments, "--plot", [&] { return as_svg(results, shown); });
    std::ranges::move(goal_notes(results, shown), std::back_inserter(results.notes));
}

std::string changes_in(const Arguments& arguments) {
    std::string text;
    for (const std::string option : {"--net", "--with", "--set", "--flow", "--measure", "--goal", "--plan", "--label",
                                     "--vary", "--factorial", "--latin", "--where", "--baseline", "--fit", "--show"}) {
        for (const std::string& given : arguments.all(option)) {
            const bool is_file = option == "--with" || option == "--plan";
            std::string value = is_file ? fs::path(given).filename().string() : without_folders(given);
            // Each row of a CSV file repeats this.
            if (constexpr std::size_t longest = 200; value.size() > longest) {
                value = value.substr(0, value.find_last_of(" ,=", longest) + 1) + "...";
            }
            const char* const mark = value.find_first_of(" \"#()*<>;&|$[]") == std::string::npos ? "" : "'";
            text.append(text.empty() ? "" : " ").append(option).append(" ").append(mark).append(value).append(mark);
        }
    }
    return text;
}

}  // namespace pnsim::cli
