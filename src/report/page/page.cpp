// Assembles the self-contained HTML page of a run or a sweep.
#include "pnsim/report/page.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/document.hpp"
#include "report/page/chart.hpp"
#include "report/page/embedded.hpp"
#include "report/page/markup.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using report::Chart;
using report::Document;
using report::element;
using report::escaped;

std::string paragraphs(const std::vector<std::string>& lines, std::string_view tag = "p") {
    std::string markup;
    for (const std::string& line : lines) markup += element(tag, escaped(line)) + "\n";
    return markup;
}

std::string tables(std::span<const Document::Section> sections) {
    std::string markup;
    for (const auto& [title, grid, remarks] : sections) {
        markup += element("div class=card", (title.empty() ? "" : element("h3", escaped(title))) + as_html(grid) +
                                                paragraphs(remarks, "p class=remark"));
    }
    return markup.empty() ? "" : element("div class=cards", markup);
}

std::string figures(const std::vector<Chart>& charts) {
    std::string markup;
    for (const Chart& chart : charts) markup += element("figure", as_svg(chart));
    return markup.empty() ? "" : element("div class=charts", markup);
}

std::string section(std::string_view title, const std::string& markup) {
    return markup.empty() ? "" : element("section", element("h2", escaped(title)) + markup) + "\n";
}

std::string bottleneck_markup(const Results& results) {
    const std::optional<Bottleneck> found = bottleneck_of(results);
    if (!found) return "";
    std::string why = " grows without bound.";
    if (found->sign == Bottleneck::Sign::utilization)
        why = " has the highest utilisation, " + as_text(found->figure) + ".";
    if (found->sign == Bottleneck::Sign::wait) {
        why = " has the longest mean wait, " + std::string(trimmed(as_text(found->figure) + " " + results.time_unit)) +
              ".";
    }
    if (!found->rivals.empty()) why += " These figures do not tell it from " + listed(found->rivals, "or") + ".";
    return element("p id=bottleneck", "The bottleneck: " + element("strong", escaped(found->name)) + escaped(why));
}

/// Returns the data that replay.js plays. It holds only the names that the steps use, since a net may have very many.
std::string replay_json(const Replay& replay, const std::string& time_unit) {
    using nlohmann::json;
    json all{{"unit", time_unit}, {"places", json::object()}, {"transitions", json::object()}};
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

std::string net_markup(const Results& results, const Illustrations& shown) {
    std::string markup = bottleneck_markup(results);
    const std::string& svg = shown.net.bytes;
    std::string picture;
    if (const std::size_t start = svg.find("<svg"); start != std::string::npos) {
        picture = element("div id=net", svg.substr(start));
        markup += R"(<p class=remark><span class=scale></span> From no load to full: a server or a pool by its )"
                  R"(utilisation, a queue by its length against the longest.</p>)" +
                  paragraphs(shown.net.notes, "p class=remark");
    }
    if (shown.replay.steps.empty()) return markup + picture;
    return markup +
           R"(<div id=controls hidden><button id=restart>Restart</button><button id=back>Back</button>)"
           R"(<button id=play>Play</button><button id=step>Step</button>)"
           R"(<input id=position type=range min=0 value=0 aria-label="Firing"><output id=status></output></div>)" +
           element("div class=game",
                   picture + R"(<div id=events hidden><h3>Future events</h3><table><thead><tr><th>time</th>)"
                             R"(<th>transition</th><th>clocks</th></tr></thead><tbody id=future></tbody></table>)"
                             R"(<p class=remark id=later></p></div>)") +
           element("div id=trace hidden", escaped(replay_json(shown.replay, results.time_unit)));
}

std::string details(const Results& results, const Illustrations& shown, const Document& document) {
    const std::span sections(document.sections);
    return tables(sections.first(document.summary)) + figures(report::charts_of(results, shown)) +
           section("The net and its first firings", net_markup(results, shown)) +
           section("Each part", tables(sections.subspan(document.summary)));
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
           element("html lang=en",
                   element("head", head) +
                       element("body", element("h1", escaped(title)) +
                                           element("p class=headline", escaped(document.headline)) + body +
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
    const Document document = report::document_of(results, options.tables);
    return page(title_of(results.net, options.title), document, details(results, shown, document), results.notes, shown,
                options.tables.spelling);
}

const SweepPoint* featured_point(const SweepResults& sweep) {
    if (sweep.chosen) {
        return &*std::ranges::max_element(sweep.points, {}, [](const SweepPoint& point) {
            const std::vector<FlowResults>& flows = point.results.flows;
            return std::pair(point.goal == GoalVerdict::met, flows.empty() ? 0 : flows.front().population.value);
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
    const Document document = report::document_of(sweep, options.tables);
    std::string body = figures(report::charts_of(sweep)) + tables(document.sections);
    const SweepPoint* const point = featured_point(sweep);
    if (point != nullptr) {
        const Document own = report::document_of(point->results, options.tables);
        body += section("In detail: " + sweep.label(*point),
                        element("p", escaped(own.headline)) + details(point->results, shown, own));
    }
    return page(title_of(point != nullptr ? point->results.net : "", options.title), document, body, sweep.notes, shown,
                options.tables.spelling);
}

std::string as_svg(const Results& results, const Illustrations& shown) {
    return first_chart(report::charts_of(results, shown), results.provenance);
}

std::string as_svg(const SweepResults& sweep) { return first_chart(report::charts_of(sweep), sweep.provenance); }

}  // namespace pnsim
