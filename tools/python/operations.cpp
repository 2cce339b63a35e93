// Calls the library for each analysis, and says how its results can be written.
#include "operations.hpp"

#include <algorithm>
#include <cmath>

#include "pnsim/experiment/check.hpp"
#include "pnsim/experiment/illustrate.hpp"
#include "pnsim/experiment/plans.hpp"
#include "pnsim/formats/plan.hpp"
#include "pnsim/formats/properties.hpp"
#include "pnsim/report/markings.hpp"
#include "pnsim/report/page.hpp"
#include "pnsim/report/properties.hpp"

namespace pnsim::python {
namespace {

void attend(SearchLimits& limits, const Job& job) {
    limits.stop = job.stop;
    if (job.progress) limits.progress = [&job](std::uint64_t states) { job.progress({"exploring", states}); };
}

Illustrations illustrated(const Net& net, RunOptions options, const Results& results, const View& view) {
    options.stop = view.stop;
    Illustrations shown;
    try {
        shown = illustrate(net, options, results);
        shown.net = draw_load(net, results);
    } catch (const Error& error) {
        // The figures are worth a page even without their pictures.
        shown.notes.push_back(std::string("Some pictures are left out: ") + error.what());
    }
    return shown;
}

/// Judges the goals, and gives the results their forms. `options` are those of the run, or of one like the solution.
Answer answer_with_page(Net flat, const RunOptions& options, const Texts& goals, Results found) {
    const auto net = shared(std::move(flat));
    const auto judged = shared(judge_goals(*net, goals, found));
    // The page says in a place of its own whether the goals are met, so its results lack those notes.
    const auto results = shared(std::move(found));
    auto noted = results;
    if (!goals.empty()) {
        Results copy = *results;
        for (const Note& note : goal_notes(copy, {.captions = captions_of(*net), .goals = *judged}))
            copy.notes.push_back(note);
        noted = shared(std::move(copy));
    }
    const auto shown = [=](const View& view) {
        Illustrations all = illustrated(*net, options, *results, view);
        all.goals = *judged;
        return all;
    };
    Answer answer = answer_of(noted);
    answer.forms["csv"] = [results](const View&) {
        return Rendered{results->intervals.empty() ? as_csv(*results) : intervals_as_csv(*results)};
    };
    answer.forms["page"] = [=](const View& view) {
        return Rendered{as_html(*results, shown(view), {.tables = view.table})};
    };
    answer.forms["chart"] = [=](const View& view) { return Rendered{as_svg(*results, shown(view))}; };
    answer.forms["goals"] = [judged](const View&) {
        Rendered words;
        for (const GoalResults& goal : *judged) words.bytes.append(name_of(goal.verdict)).append(" ");
        return words;
    };
    return answer;
}

Answer run_net(const LoadedNet& model, const Given& given, const Job& job) {
    Net net = model.expanded();
    const auto request = filled_in<RunRequest>(given, net);
    add_goal_measures(net, request.goals, SourcePosition::in("`goals`"));
    RunOptions options = request.options;
    options.stop = job.stop;
    options.progress = job.progress;
    Results results = run(net, options);
    if (request.check && !results.partial) check_against_exact(net, options, results);
    results.provenance.changes = model.changes;
    return answer_with_page(std::move(net), request.options, request.goals, std::move(results));
}

Answer solve_net(const LoadedNet& model, const Given& given, const Job& job) {
    Net net = model.expanded();
    auto [options, goals] = filled_in<SolveRequest>(given, net);
    add_goal_measures(net, goals, SourcePosition::in("`goals`"));
    attend(options.limits, job);
    Results results = solve(net, options);
    results.provenance.changes = model.changes;
    const RunOptions alike{.until = options.until, .stop_when = options.stop_when, .threads = options.limits.threads};
    return answer_with_page(std::move(net), alike, goals, std::move(results));
}

/// The formula file is given under the name "file".
Answer answer_formula_file(const LoadedNet& model, const Given& given, const Job& job) {
    const Net net = model.expanded();
    auto options = filled_in<PropertyOptions>(given);
    attend(options.limits, job);
    const LoadOptions loading{.before_reading = model.loading.before_reading};
    return answer_of(shared(check_properties(net, load_properties(given.at("file").at(0), net, loading), options)));
}

Answer reach_net(const LoadedNet& model, const Given& given, const Job& job) {
    const auto net = shared(model.expanded());
    const auto asked = filled_in<ReachOptions>(given, *net);
    ReachOptions options = asked;
    attend(options.limits, job);
    Answer answer = answer_of(shared(reach(*net, options)));

    // The graph may be huge and is seldom wanted, so it is not kept. Each of these forms searches again.
    answer.forms["picture"] = [=](const View& view) {
        const PictureFormat format = picture_format(view.file);
        ReachOptions again = asked;
        again.limits.stop = view.stop;
        again.states_to_draw = states_that_fit(format);
        return draw(reach(*net, again), format, view.look);
    };
    const auto table_from = [=](auto writer) {
        return [=](const View& view) {
            Rendered table;
            ReachOptions again = asked;
            again.limits.stop = view.stop;
            again.method = SearchMethod::explicit_search;
            again.*writer = [&table](std::string_view piece) { table.bytes += piece; };
            std::ignore = reach(*net, again);
            return table;
        };
    };
    answer.forms["states"] = table_from(&ReachOptions::write_states);
    answer.forms["edges"] = table_from(&ReachOptions::write_edges);
    return answer;
}

template <class Options, auto analysis>
Answer analyse_structure(const LoadedNet& model, const Given& given, const Job& job) {
    auto options = filled_in<Options>(given);
    options.stop = job.stop;
    return answer_of(shared(analysis(model.expanded(), options)));
}

unsigned halvings_in(double fraction) {
    const double halvings = -std::log2(fraction);
    if (halvings >= 0 && halvings < 64 && halvings == std::floor(halvings)) return static_cast<unsigned>(halvings);
    throw Error(SourcePosition::in("`factorial`"), "this is no fraction of a two-level plan",
                "Give 1 for the full plan, or 1/2, 1/4 and so on");
}

SweepPlan plan_in(const std::vector<Texts>& rows, const Texts& labels) {
    SweepPlan plan{.name = "plan", .factors = rows.front(), .labels = labels};
    for (const std::string& label : labels) {
        if (std::ranges::count(plan.factors, label) == 0)
            throw Error(SourcePosition::in("`labels`"), "the plan has no column '" + label + "'",
                        "Name one that it has");
    }
    for (std::size_t r = 1; r < rows.size(); ++r)
        plan.rows.push_back({rows[r], SourcePosition::in("row " + std::to_string(r) + " of `plan`")});
    return plan;
}

SweepOptions sweep_options(const LoadedNet& model, const Points& points, const Given& given) {
    auto request = filled_in<SweepRequest>(given);
    SweepOptions& options = request.options;
    Given for_all_points = given;
    std::erase_if(for_all_points, [](const auto& one) { return one.first != "threads" && one.first != "seed"; });
    options.run = filled_in<RunOptions>(for_all_points);
    // A limit such as `until` may depend on what is varied.
    options.prepare = [given, loading = model.loading](Net& point, RunOptions& own) {
        load_data(point, {}, loading);
        own = filled_in<RunOptions>(given, point);
    };

    const bool has_a_plan = !points.plan_file.empty() || !points.plan_rows.empty();
    const bool makes_a_plan = request.factorial || request.latin;
    if ((has_a_plan && makes_a_plan) || (request.factorial && request.latin))
        throw Error({}, "`plan`, `factorial` and `latin` each make the whole plan", "Give one of them");
    if (!has_a_plan && !request.labels.empty())
        throw Error(SourcePosition::in("`labels`"), "it means nothing without `plan`",
                    "Give that too, or leave it out");
    std::vector<Domain> domains;
    for (const auto& [name, values] : points.factors) {
        const auto* list = std::get_if<Texts>(&values);
        if (makes_a_plan) {
            domains.push_back(list != nullptr ? Domain{name, *list} : domain_of(name, std::get<std::string>(values)));
        } else {
            options.factors.push_back(list != nullptr ? Factor{name, *list}
                                                      : factor_of(name, std::get<std::string>(values)));
        }
    }
    if (request.factorial) options.plan = factorial_plan(domains, halvings_in(*request.factorial));
    if (request.latin) options.plan = latin_hypercube(domains, *request.latin, options.run.seed);
    if (!points.plan_file.empty()) options.plan = load_plan(points.plan_file, model.net, request.labels, model.loading);
    if (!points.plan_rows.empty()) options.plan = plan_in(points.plan_rows, request.labels);
    return std::move(options);
}

}  // namespace

Answer analyse(const std::string& operation, const LoadedNet& model, const Given& given, const Job& job) {
    const std::map<std::string, Answer (*)(const LoadedNet&, const Given&, const Job&)> operations{
        {"run", run_net},
        {"solve", solve_net},
        {"reach", reach_net},
        {"check_properties", answer_formula_file},
        {"structure", analyse_structure<StructureOptions, structure>},
        {"invariants", analyse_structure<InvariantOptions, invariants>},
    };
    return operations.at(operation)(model, given, job);
}

Answer sweep_points(const LoadedNet& model, const Points& points, const Given& given, const Job& job) {
    const auto asked = shared(sweep_options(model, points, given));
    SweepOptions options = *asked;
    options.run.stop = job.stop;
    options.run.progress = job.progress;
    SweepResults swept = sweep(model.net, options);
    swept.provenance.changes = model.changes;

    const auto found = shared(std::move(swept));
    Answer answer = answer_of(found);
    answer.forms["csv"] = [found](const View&) { return Rendered{as_csv(*found)}; };
    const auto net = shared(model.net);
    answer.forms["chart"] = [found, asked, net](const View&) {
        Illustrations shown;
        if (const SweepPoint* point = featured_point(*found))
            shown.captions = captions_of(trial_of(*net, *asked, *point).net);
        return Rendered{as_svg(*found, shown)};
    };
    answer.forms["page"] = [found, asked, net](const View& view) {
        Illustrations shown;
        if (const SweepPoint* point = featured_point(*found)) {
            const Trial trial = trial_of(*net, *asked, *point);
            shown = illustrated(trial.net, trial.options, point->results, view);
        }
        return Rendered{as_html(*found, shown, {.tables = view.table})};
    };
    return answer;
}

}  // namespace pnsim::python
