// `pnsim sweep`: runs or solves a net for many values of its parameters.
#include "pnsim/experiment/sweep.hpp"

#include <algorithm>
#include <bit>

#include "launch.hpp"
#include "number_lists.hpp"
#include "outputs.hpp"
#include "overwriting.hpp"
#include "pnsim/experiment/illustrate.hpp"
#include "pnsim/experiment/plans.hpp"
#include "pnsim/formats/plan.hpp"
#include "pnsim/support/heap.hpp"
#include "results_file.hpp"
#include "run_options.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

unsigned halvings_in(const std::string& fraction) {
    if (fraction == "full" || fraction == "1") return 0;
    if (fraction == "half") return 1;
    const std::uint64_t parts = fraction.starts_with("1/") ? parse_count("--factorial", fraction.substr(2)) : 0;
    if (std::has_single_bit(parts)) return static_cast<unsigned>(std::countr_zero(parts));
    throw Error(SourcePosition::in("--factorial"), "'" + fraction + "' is no fraction of a two-level plan",
                "Write full, 1/2, 1/4 and so on");
}

void check_combination(const Arguments& arguments) {
    const auto needs = [&](const std::string& option, const std::string& other) {
        if (!arguments.has(option) || arguments.has(other)) return;
        throw Error(SourcePosition::in(option), "it means nothing without " + other, "Give that too, or leave it out");
    };
    needs("--label", "--plan");
    if (arguments.has("--chosen") && !arguments.has("--first") && !arguments.has("--minimize") &&
        !arguments.has("--maximize")) {
        throw Error(SourcePosition::in("--chosen"), "it means nothing without --first, --minimize or --maximize",
                    "Give one of them, or leave it out");
    }
    const auto given = [&](const char* option) { return static_cast<int>(arguments.has(option)); };
    if (given("--plan") + given("--factorial") + given("--latin") > 1) {
        throw Error({}, "--plan, --factorial and --latin each make the whole plan", "Give one of them");
    }
}

void add_points(const Arguments& arguments, const Net& net, SweepOptions& options) {
    const bool makes_a_plan = arguments.has("--factorial") || arguments.has("--latin");
    std::vector<Domain> domains;
    for (const std::string& text : arguments.all("--vary")) {
        const auto [name, values] = split_assignment("--vary", text, "agents=10..16");
        check_varied_values(name, values, net);
        makes_a_plan ? domains.push_back(domain_of(name, values)) : options.factors.push_back(factor_of(name, values));
    }
    if (const auto fraction = arguments.text("--factorial"))
        options.plan = factorial_plan(domains, halvings_in(*fraction));
    if (const auto points = arguments.count("--latin")) {
        options.plan = latin_hypercube(domains, *points, arguments.count("--seed").value_or(options.run.seed));
    }
    if (const auto file = arguments.text("--plan")) {
        options.plan = load_plan(*file, net, arguments.all("--label"), load_options(arguments));
    }
}

SweepOptions options_from(const Arguments& arguments, const Net& net, const Launch& launch) {
    SweepOptions options{.run = {.threads = threads_from(arguments), .stop = launch.stop, .ranks = launch.ranks},
                         .exact = arguments.has("--exact"),
                         .goals = arguments.all("--first"),
                         .fit = arguments.text("--fit").value_or(""),
                         .shown = arguments.all("--show"),
                         .minimize = arguments.text("--minimize").value_or(""),
                         .maximize = arguments.text("--maximize").value_or(""),
                         .subject_to = arguments.all("--subject-to"),
                         .where = arguments.all("--where")};
    add_points(arguments, net, options);
    for (const std::string& list : arguments.all("--baseline")) {
        for (const std::string& text : items_of(list)) {
            auto [name, value] = split_assignment("--baseline", text, "agents=12");
            options.baseline.push_back({std::move(name), std::move(value), SourcePosition::in("--baseline")});
        }
    }
    // A limit such as --until may depend on what is varied.
    options.prepare = [&arguments, loading = load_options(arguments)](Net& point, RunOptions& run) {
        load_data(point, {}, loading);
        run = run_options_from(arguments, point);
    };
    return options;
}

/// Checks beforehand that no output overwrites a data file of a point, because such a file is read only when its point
/// is reached.
void protect_data_files(const Arguments& arguments, const SweepOptions& options) {
    const auto protect = [&](const std::string& value, const SourcePosition& position) {
        if (value.find("file") == std::string::npos || value.find('"') == std::string::npos) return;
        for (const std::filesystem::path& file : data_files_in(Expression(value, position)))
            protect_input(arguments, file);
    };
    for (const std::string option : {"--set", "--measure"}) {
        for (const std::string& text : arguments.all(option))
            protect(text.substr(text.find('=') + 1), SourcePosition::in(option));
    }
    for (const Factor& factor : options.factors) {
        for (const std::string& value : factor.values) protect(value, SourcePosition::in("--vary"));
    }
    for (const SweepPlan::Row& row : options.plan.rows) {
        for (std::size_t f = 0; f < row.values.size(); ++f) {
            if (std::ranges::count(options.plan.labels, options.plan.factors[f]) == 0)
                protect(row.values[f], row.position);
        }
    }
}

/// The file that --results names, or else a file beside the first output, which is removed when the sweep is done.
std::optional<std::string> results_path(const Arguments& arguments) {
    if (arguments.has("--results")) return arguments.text("--results");
    if (const auto output = resumable_output(arguments)) {
        std::string path = resume_file_of(*output);
        if (arguments.has("--resume") && std::filesystem::exists(*output) && !std::filesystem::exists(path)) {
            throw Error(SourcePosition::in(*output), "no unfinished sweep belongs to the file",
                        "Leave out --resume to replace it. To add to a finished sweep, keep its points with --results");
        }
        return path;
    }
    if (!arguments.has("--resume")) return std::nullopt;
    throw Error(SourcePosition::in("--resume"), "no file is named that holds the finished points",
                "Give the --results, --csv or --html of the sweep that was cut short");
}

void write_sweep_pages(const Net& net, const SweepOptions& options, const SweepResults& found,
                       const Arguments& arguments) {
    if (!arguments.has("--html") && !arguments.has("--plot")) return;
    Illustrations shown;
    if (const SweepPoint* point = featured_point(found); point != nullptr && !options.run.stop.stop_requested()) {
        auto [own_net, run] = trial_of(net, options, *point);
        run.stop = options.run.stop;
        shown = arguments.has("--html") ? illustrations_of(own_net, run, point->results, arguments)
                                        : Illustrations{.captions = captions_of(own_net)};
    }
    write_output(arguments, "--plot", [&] { return as_svg(found, shown); });
    write_output(arguments, "--html", [&] { return as_html(found, shown, page_options(arguments)); });
}

Exit sweep(const Arguments& arguments, const Launch& launch) {
    tune_heap_for_sweeps();
    check_combination(arguments);
    const Net net = load_unexpanded_model(arguments);
    SweepOptions options = options_from(arguments, net, launch);
    options.spelling = with_flags;
    protect_data_files(arguments, options);
    if (!launch.speaks()) {
        std::ignore = pnsim::sweep(net, options);
        return Exit::answer;
    }
    check_outputs(arguments);
    std::optional<ResultsFile> stored;
    if (const auto path = results_path(arguments)) {
        options.earlier = stored.emplace(*path, arguments.has("--resume")).take_earlier();
        options.earlier_source = SourcePosition::in(*path);
    }
    ProgressBar bar;
    const bool is_watched = ProgressBar::has_a_terminal();
    if (is_watched) options.run.progress = [&](const Progress& progress) { bar.show(progress); };
    const auto announce = [&](const std::vector<std::string>& factors, const SweepPoint& point) {
        if (stored) stored->append(factors, point);
        if (is_watched) bar.show_above(as_line(factors, point));
    };
    if (stored || is_watched) options.finished = announce;
    const std::string changes = changes_in(arguments);
    const auto write_csv = [&](SweepResults& found) {
        found.provenance.changes = changes;
        if (!found.points.empty()) write_output(arguments, "--csv", [&] { return as_csv(found); });
    };
    if (const auto csv = arguments.text("--csv"); csv && !is_stream(*csv)) options.interim = write_csv;

    SweepResults found = pnsim::sweep(net, options);
    bar.clear();
    write_csv(found);
    if (!found.points.empty()) {
        if (!found.unfinished) write_output(arguments, "--chosen", [&] { return chosen_as_csv(found); });
        write_sweep_pages(net, options, found, arguments);
    }
    print_answer(found, arguments);
    if (stored && !found.unfinished && !arguments.has("--results")) stored->discard();
    if (stored && stored->is_kept() && found.unfinished) {
        print_notes({stored->path().string() + " holds the finished points. Add --resume to go on from there."});
    }
    return found.partial || found.invalid_points() > 0 ? Exit::partial : Exit::answer;
}

}  // namespace

Command sweep_command() {
    return {.name = "sweep",
            .help = "Vary parameters, and find the best point or the first that meets a goal",
            .example = "pnsim sweep pnml/parallel-service.pnml --vary servers=3..9 --first 'in_time >= 0.95'",
            .options = with_model_options(with_run_options(with_page_options({
                {"--vary", "NAME=VALUES", "10..16, 0.1..0.9:0.1 or 1,2,5; repeat it for a grid", true},
                {"--plan", "FILE.csv", "Take the points from a file, with a column for each factor"},
                {"--label", "COLUMN", "... and one that only names the rows", true},
                {"--factorial", "FRACTION", "A two-level plan of what is varied: full, 1/2, 1/4, ..."},
                {"--latin", "N", "A Latin hypercube of N points"},
                {"--where", "CONDITION", "Try only the points that meet this: 'a + b <= 9'", true},
                {"--minimize", "MEASURE", "Choose the point at which this is least"},
                {"--maximize", "MEASURE", "... or greatest"},
                {"--subject-to", "GOAL", "... among those that meet this: 'loss < 1%'", true},
                {"--first", "GOAL", "Stop at the first point that meets this; repeat it for more", true},
                {"--chosen", "FILE", "Write the chosen point as CSV; with --plan, one for each row"},
                {"--exact", "", "Solve each point's Markov chain"},
                {"--baseline", "NAME=VALUE", "Give paired differences from the points with this value", true},
                {"--fit", "MEASURE", "Fit it to the factors and their products"},
                {"--show", "MEASURE", "Put it first in the table and the charts", true},
                {"--csv", "FILE", "Write a row for each point, as they finish"},
                {"--results", "FILE", "Keep each point as a line of JSON, as they finish"},
                {"--resume", "", "Go on from the points that were finished"},
            }))),
            .execute = [](const Arguments& arguments) {
                return launched(arguments, [&](const Launch& launch) { return sweep(arguments, launch); });
            }};
}

}  // namespace pnsim::cli
