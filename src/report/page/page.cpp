// Assembles the self-contained HTML page of a run or a sweep.
#include "pnsim/report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "report/document.hpp"
#include "report/page/axis.hpp"
#include "report/page/brief.hpp"
#include "report/page/chart.hpp"
#include "report/page/embedded.hpp"
#include "report/page/markup.hpp"
#include "report/page/plain_numbers.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using report::Answer;
using report::Chart;
using report::Document;
using report::element;
using report::escaped;
using report::Labels;

std::string paragraphs(const std::vector<std::string>& lines, std::string_view tag = "p") {
    std::string markup;
    for (const std::string& line : lines) markup += element(tag, escaped(line)) + "\n";
    return markup;
}

std::string tables(std::span<const Document::Section> sections) {
    std::string markup;
    for (const auto& [title, grid, remarks] : sections) {
        constexpr std::size_t rows_to_keep_together = 16;
        markup += element(grid.rows().size() <= rows_to_keep_together ? "div class='card short'" : "div class=card",
                          (title.empty() ? "" : element("h3", escaped(title))) + as_html(grid) +
                              paragraphs(remarks, "p class=remark"));
    }
    return markup.empty() ? "" : element("div class=cards", markup);
}

std::string figures(const std::vector<Chart>& charts) {
    std::string markup;
    for (const Chart& chart : charts) {
        markup += element("figure", element("div class=wide", as_svg(chart)) +
                                        element("div class=narrow", as_svg(chart, {}, report::ChartWidth::narrow)));
    }
    return markup.empty() ? "" : element("div class=charts", markup);
}

std::string section(std::string_view title, const std::string& markup, std::string_view tag = "section") {
    return markup.empty() ? "" : element(tag, element("h2", escaped(title)) + markup) + "\n";
}

std::string answers_markup(const std::vector<Answer>& answers) {
    constexpr std::array tones{"", " good", " bad"};
    constexpr std::size_t longest_formula = 100;
    std::string markup;
    for (const auto& [question, lines, tone, formula] : answers) {
        std::string body = element("h3", escaped(question));
        for (const auto& [figure, words] : lines) {
            // Where the figure and the words share a line, a new sentence needs a full stop before it.
            const bool is_sentence = !words.empty() && words.front() >= 'A' && words.front() <= 'Z';
            body += element(
                "p", element(is_sentence ? "strong class=stop" : "strong", escaped(figure)) + " " + escaped(words));
        }
        if (!formula.empty())
            body += element("p", element("code", escaped(report::shortened(formula, longest_formula))));
        markup += element(fmt::format("div class='answer{}{}'", tones.at(static_cast<std::size_t>(tone)),
                                      lines.size() > 1 ? " several" : ""),
                          body) +
                  "\n";
    }
    return markup.empty() ? "" : element("div class=answers", markup);
}

/// Says what kind of answer follows. The report's own first line serves where it is a warning.
std::string headline_markup(const Results& results, const Document& document, const Labels& labels,
                            const std::string& lead = {}) {
    if (results.partial || results.outcome == Outcome::unstable || results.outcome == Outcome::imprecise)
        return element("p class='headline warning'", escaped(lead + document.headline));
    std::string words = results.finite ? "Runs from the start until they finish" : "Averages in the long run";
    if (results.outcome == Outcome::horizon) {
        const std::optional<double> length = report::measured_length(results);
        const auto in_words = [&](double time) {
            return report::plain_number({time, 0.0}, report::Quantity::time, labels);
        };
        words = length ? "Runs of " + in_words(*length) : "Runs";
        words += results.warmup > 0 ? " after a warm-up of " + in_words(results.warmup) : " from the start";
    }
    words += results.states || results.period || results.exact
                 ? ", worked out exactly."
                 : fmt::format(", from a simulation. ± gives the margin of error, at {:g}% confidence.",
                               100 * results.confidence);
    return element("p class=headline", escaped(lead + words));
}

/// Returns the data that replay.js plays. It holds only the names that the steps use, since a net may have very many.
std::string replay_json(const Replay& replay, const Labels& labels) {
    using nlohmann::json;
    json all{{"unit", labels.time_unit()},
             {"clockSeconds", labels.clock_seconds()},
             {"places", json::object()},
             {"transitions", json::object()}};
    const auto transition = [&](std::size_t t) {
        all["transitions"][std::to_string(t)] = replay.transitions[t];
        return t;
    };
    for (const Replay::Step& step : replay.steps) {
        json changes = json::array();
        json future = json::array();
        for (const auto& [place, tokens, by_class] : step.changes) {
            all["places"][std::to_string(place)] = replay.places[place];
            changes.push_back({place, std::to_string(tokens)});  // A JavaScript number has only 53 bits.
            if (!by_class.empty()) changes.back().push_back(by_class);
        }
        for (const Replay::Event& event : step.future)
            future.push_back({event.time, transition(event.transition), event.clocks});
        json fired = step.fired ? json(transition(*step.fired)) : json();
        all["steps"].push_back(
            {{"time", step.time}, {"fired", fired}, {"changes", changes}, {"future", future}, {"later", step.later}});
    }
    if (!replay.classes.empty()) all["classes"] = replay.classes;
    return all.dump(-1, ' ', false, json::error_handler_t::replace);
}

constexpr std::string_view key_to_the_net =
    "<ul id=key class=remark><li><span class=circle></span>A place holds tokens, such as customers or free "
    "servers.</li>"
    "<li><span class=box></span>A step that takes time.</li><li><span class=bar></span>A step that takes none.</li>"
    "<li><span class=scale></span>From no load to full: a server or a pool by its utilisation, a queue by its length "
    "against the longest.</li></ul>";

std::string net_markup(const Illustrations& shown, const Labels& labels) {
    std::string markup;
    const std::string& svg = shown.net.bytes;
    std::string picture;
    if (const std::size_t start = svg.find("<svg"); start != std::string::npos) {
        picture = element("div id=net", svg.substr(start));
        markup = paragraphs(shown.net.notes, "p class=remark").append(key_to_the_net);
    }
    if (shown.replay.steps.empty()) return markup + picture;
    const std::string time = labels.clock_seconds() > 0 ? "time (hh:mm:ss)" : labels.time_title();
    return markup +
           R"(<div id=controls hidden><button id=restart>Restart</button><button id=back>Back</button>)"
           R"(<button id=play>Play</button><button id=step>Step</button>)"
           R"(<input id=position type=range min=0 value=0 aria-label="Firing"><output id=status></output></div>)" +
           element("div class=game",
                   picture + "<div id=events hidden><h3>Future events</h3><table><thead><tr>" +
                       element("th", escaped(time)) +
                       R"(<th>transition</th><th>clocks</th><th></th></tr></thead><tbody id=future></tbody></table>)"
                       R"(<p class=remark id=later></p></div>)") +
           element("div id=trace hidden", escaped(replay_json(shown.replay, labels)));
}

std::string charts_and_summary(const Results& results, const Illustrations& shown, const Document& document) {
    return figures(report::charts_of(results, shown)) + tables(std::span(document.sections).first(document.summary));
}

std::string parts(const Illustrations& shown, const Document& document, const Labels& labels) {
    return section("The net and its first firings", net_markup(shown, labels), "section id=picture") +
           section("Each part", tables(std::span(document.sections).subspan(document.summary)));
}

/// Gives the tables of a sweep their units and the definitions of their measures, and marks the point that was chosen.
void label_tables(Document& document, const SweepResults& sweep, const Labels& labels, bool answers_only) {
    const report::Series series = report::points_of(sweep, answers_only);
    std::map<std::string, Labels::Figure> names = labels.figures_in(series);
    for (const std::string& factor : sweep.factors) names[factor] = labels.factor(factor);
    std::set<std::string> defined;
    for (Document::Section& table : document.sections) {
        report::Grid& grid = table.grid;
        if (sweep.factors.empty() || grid.headings().empty() ||
            grid.headings().front() != printable(sweep.factors.front()))
            continue;
        for (const std::string& heading : grid.headings()) {
            const std::string words = labels.definition(heading);
            if (!words.empty() && defined.insert(heading).second) table.remarks.push_back(words);
        }
        relabel(grid, names, labels);
        grid.name_columns = sweep.factors.size();
        if (sweep.chosen && sweep.row_factors == 0 && grid.rows().size() == sweep.points.size())
            grid.marked_rows = {*sweep.chosen};
    }
}

/// Some editors name a net after the whole path of its file, of which only the last part is shown.
std::string title_of(const std::string& name, const std::string& otherwise) {
    const bool is_path = name.starts_with('/') || name.find('\\') != std::string::npos || name.find(":/") == 1;
    if (is_path) return name.substr(name.find_last_of("/\\") + 1);
    return name.empty() ? otherwise : name;
}

std::string page(const std::string& title, const Document& document, const std::string& body, Notes notes,
                 const Illustrations& shown, const OptionSpelling& spelling) {
    notes.insert(notes.end(), shown.notes.begin(), shown.notes.end());
    const std::string head =
        R"(<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">)"
        R"(<meta http-equiv="Content-Security-Policy" )"
        R"(content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">)" +
        element("title", escaped(title)) + element("style", report::page_style());
    return "<!DOCTYPE html>\n" +
           element("html lang=en", element("head", head) +
                                       element("body", element("h1", escaped(title)) + body +
                                                           section("Notes", paragraphs(spelling(std::move(notes)))) +
                                                           element("footer", paragraphs(document.footer)) +
                                                           element("script", report::page_script()))) +
           "\n";
}

std::string first_chart(std::vector<Chart> charts, const Provenance& provenance) {
    if (charts.empty()) charts.push_back({.title = "There is nothing to chart"});
    return as_svg(charts.front(), report::line_of(provenance));
}

}  // namespace

std::string as_html(const Results& results, const Illustrations& shown, const PageOptions& options) {
    const Labels labels(results, shown);
    const Document document = report::document_of(results, options.tables, &labels);
    std::vector<Answer> answers = report::verdicts_on(results, shown.goals, labels);
    std::ranges::move(report::answers_in(results, labels), std::back_inserter(answers));
    const std::string body = headline_markup(results, document, labels) + answers_markup(answers) +
                             charts_and_summary(results, shown, document) + parts(shown, document, labels);
    return page(title_of(results.net, options.title), document, body, results.notes, shown, options.tables.spelling);
}

const SweepPoint* featured_point(const SweepResults& sweep) {
    if (sweep.chosen) {
        return &*std::ranges::max_element(sweep.points, {}, [](const SweepPoint& point) {
            const std::vector<FlowResults>& flows = point.results.flows;
            return std::pair(point.is_chosen(), flows.empty() ? 0 : flows.front().population.value);
        });
    }
    const SweepPoint* featured = nullptr;
    for (const SweepPoint& point : sweep.points) {
        if (point.is_invalid()) continue;
        if (point.baseline && !sweep.points[*point.baseline].is_invalid() &&
            sweep.points[*point.baseline].results.outcome != Outcome::unstable) {
            return &sweep.points[*point.baseline];
        }
        const bool has_settled =
            point.results.outcome != Outcome::unstable && point.results.outcome != Outcome::imprecise;
        if (has_settled || featured == nullptr) featured = &point;
    }
    return featured;
}

std::string as_html(const SweepResults& sweep, const Illustrations& shown, const PageOptions& options) {
    const Labels labels(sweep, shown);
    Document document = report::document_of(sweep, options.tables);
    label_tables(document, sweep, labels, options.tables.most_rows != SIZE_MAX);
    const bool is_incomplete = sweep.partial || sweep.invalid_points() > 0;
    std::string answers =
        element(is_incomplete ? "p class='headline warning'" : "p class=headline", escaped(document.headline)) +
        answers_markup(report::verdicts_on(sweep, labels));
    std::string details;
    const SweepPoint* const point = featured_point(sweep);
    if (point != nullptr) {
        const Results& results = point->results;
        const Document own = report::document_of(results, options.tables, &labels);
        answers += headline_markup(results, own, labels, "At " + sweep.label(*point) + ". ") +
                   answers_markup(report::answers_in(results, labels));
        details = section("In detail: " + sweep.label(*point), charts_and_summary(results, shown, own)) +
                  parts(shown, own, labels);
    }
    const std::string body = answers + figures(report::charts_of(sweep, shown)) + tables(document.sections) + details;
    return page(title_of(point != nullptr ? point->results.net : "", options.title), document, body, sweep.notes, shown,
                options.tables.spelling);
}

std::string as_svg(const Results& results, const Illustrations& shown) {
    return first_chart(report::charts_of(results, shown), results.provenance);
}

std::string as_svg(const SweepResults& sweep, const Illustrations& shown) {
    return first_chart(report::charts_of(sweep, shown), sweep.provenance);
}

}  // namespace pnsim
