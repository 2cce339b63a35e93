// Builds the tables of a run's report: the kind of answer first, then the queueing figures, then every node.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "pnsim/report/report.hpp"
#include "pnsim/results/illustrations.hpp"
#include "report/grid.hpp"
#include "report/intervals.hpp"
#include "report/series.hpp"
#include "results/greatest.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using report::Cell;
using report::counted;
using report::Document;
using report::Grid;
using report::Labels;
using report::Quantity;

/// The section of a flow lists at most this many queues, servers or gates. The tables of nodes have the rest.
constexpr std::size_t max_in_a_flow = 6;

Cell cell_if_any(const std::optional<Estimate>& estimate) { return estimate ? *estimate : Cell(""); }

/// The cell is blank for an event that cannot happen, whose estimate is exactly zero.
Cell unless_impossible(const Estimate& estimate) {
    return estimate.value == 0 && estimate.half_width == 0.0 ? Cell("") : estimate;
}

double value_or_zero(const Estimate& estimate) { return estimate.has_value() ? estimate.value : 0; }

void add_row(Grid& grid, const std::string& label, const Durations& durations) {
    if (!durations.spread) return;
    std::vector<Cell> cells{label, durations.mean};
    for (const Estimate& percentile : durations.spread->percentiles) cells.emplace_back(percentile);
    grid.add_cells(std::move(cells));
}

/// The items that a table of limited length shows: the `most` largest, in their original order.
template <class Item>
struct Selection {
    template <class Size>
    Selection(const std::vector<const Item*>& all, std::size_t most, const Size& size) : shown(all) {
        if (all.size() <= most) return;
        const auto size_at = [&](const Item* item) { return size(*item); };
        shown = greatest(all, all.size(), size_at);
        others = all.size() - most;
        const std::string low = fmt::format("{:.3g}", size_at(shown.back()));
        const std::string high = fmt::format("{:.3g}", size_at(shown[most]));
        range = low == high ? low : low + " to " + high;
        shown.resize(most);
        std::ranges::sort(shown);
    }

    std::vector<const Item*> shown;
    std::size_t others = 0;
    /// The range of the omitted items' sizes, from which the reader sees whether those shown stand out.
    std::string range;
};

template <class Item>
std::vector<const Item*> pointers_to(const std::vector<Item>& items) {
    std::vector<const Item*> pointers;
    pointers.reserve(items.size());
    for (const Item& item : items) pointers.push_back(&item);
    return pointers;
}

std::string places_in_brief(const std::vector<std::string>& places) {
    if (places.size() <= 2 * max_in_a_flow) return listed(places);
    return printable(counted(places.size(), "place") + ", from " + places.front() + " to " + places.back());
}

/// Builds the document for one set of results, a section at a time.
class ResultsTables {
public:
    ResultsTables(const Results& results, const TableOptions& options, const Labels* labels)
        : results_(results), options_(options), labels_(labels) {
        for (const PlaceResults& place : results.places) {
            places_[place.name] = &place;
            for (const WayOutResults& way : place.ways_out) takers_.insert(way.transition);
        }
        for (const TransitionResults& transition : results.transitions) transitions_[transition.name] = &transition;
        for (const std::size_t p : shared_pools_of(results)) {
            for (const WayOutResults& way : results.places[p].ways_out)
                pools_by_taker_.emplace(way.transition, &results.places[p]);
        }
    }

    Document document() {
        document_.headline = headline();
        add_ends_and_measures();
        const Selection flows(pointers_to(results_.flows), options_.most_rows,
                              [](const FlowResults& f) { return value_or_zero(f.population); });
        for (const FlowResults* flow : flows.shown) add_flow(*flow);
        remark_on_omitted(flows, "fullest", "flow");
        document_.summary = document_.sections.size();
        add_places();
        add_transitions();
        add_bottleneck();
        add_work_stations();
        if (labels_ == nullptr) {
            report::intervals_of(results_).add_figures(document_, options_);
        } else {
            report::add_interval_table(document_, results_, options_, *labels_);
        }
        document_.footer = footer();
        document_.footer.push_back(report::line_of(results_.provenance));
        return std::move(document_);
    }

private:
    /// A page gives each figure its unit. A terminal has less room, and names the unit once, in its footer.
    [[nodiscard]] std::string in_unit(const std::string& words, Quantity quantity) const {
        return labels_ == nullptr ? words : labels_->with_unit(words, quantity);
    }
    [[nodiscard]] std::string in_time(const std::string& words) const { return in_unit(words, Quantity::time); }
    [[nodiscard]] std::string per_time(const std::string& words) const { return in_unit(words, Quantity::rate); }
    [[nodiscard]] std::string as_share(const std::string& words) const { return in_unit(words, Quantity::share); }

    [[nodiscard]] Grid grid_of_durations() const {
        return Grid({labels_ == nullptr ? "" : in_time("Time"), "mean", "median", "90%", "95%", "99%"});
    }

    [[nodiscard]] std::string headline() const {
        const std::string what = results_.finite ? "Runs from the initial marking" : "Steady state";
        if (results_.outcome == Outcome::unstable) {
            return "UNSTABLE: " + listed(results_.unstable) + (results_.unstable.size() == 1 ? " grows" : " grow") +
                   " without bound. More comes in than is served, so there is no steady state.";
        }
        if (results_.partial) return "PARTIAL: the work was cut short. " + what + ", as far as known.";
        if (results_.states || results_.period)
            return results_.finite ? "From the initial marking, solved exactly." : "Steady state, solved exactly.";
        if (results_.outcome == Outcome::imprecise) {
            return fmt::format("IMPRECISE: {}, but the budget did not suffice for ±{:.3g}%.", lower_case(what),
                               100 * results_.precision);
        }
        if (!results_.finite)
            return fmt::format("{}, with the main figures to ±{:.3g}%.", what, 100 * results_.precision);
        return what + (results_.outcome == Outcome::finished ? " until they finish." : " to the limit given.");
    }

    [[nodiscard]] std::string legend() const {
        std::string text = fmt::format("± gives {:g}% confidence intervals.", 100 * results_.confidence);
        if (results_.exact) text = "Nothing in this run is random, so the figures are exact.";
        if (results_.states && !results_.exact) text = "± gives the numerical error, where it shows in ten digits.";
        return text + document_.legend(results_.time_unit);
    }

    [[nodiscard]] std::vector<std::string> footer() const {
        const double seconds = results_.machine_seconds;
        if (results_.states || results_.period) {
            const std::string size =
                results_.states ? counted(*results_.states, "state") : counted(results_.firings, "firing");
            const std::string method = results_.method ? "Method: " + printable(*results_.method) + ". " : "";
            return {legend(), fmt::format("{}{} in {:.2f} s.", method, size, seconds)};
        }
        const std::string unit = results_.time_unit.empty() ? "" : " " + printable(results_.time_unit);
        std::string work = fmt::format("{}, {}, seed {}.", counted(results_.runs, "run"),
                                       counted(results_.firings, "firing"), results_.seed);
        if (results_.warmup > 0)
            work += fmt::format(" Dropped a warm-up of {:.4g}{} from each run.", results_.warmup, unit);
        return {legend(), work,
                fmt::format("Measured {:.4g}{} of model time in {:.2f} s, or {:.2g}{} a second.", results_.model_time,
                            unit, seconds, results_.model_time / seconds, unit)};
    }

    void add_ends_and_measures() {
        Grid ends;
        if (results_.end_time) ends.add_cells({in_time("end time"), *results_.end_time});
        if (results_.lateness) ends.add_cells({in_time("lateness from the fixed step"), *results_.lateness});
        if (results_.period) ends.add_cells({in_time("period"), Estimate{*results_.period, 0.0}});
        document_.add("", std::move(ends));
        if (!results_.critical_circuit.empty() && !document_.sections.empty()) {
            document_.sections.back().remarks.push_back("The critical circuit, which sets the pace, runs through " +
                                                        listed(results_.critical_circuit) + ".");
        }
        Grid spread = grid_of_durations();
        // The percentiles of a single run would only repeat its end time.
        if (results_.end_time_distribution && !results_.exact)
            add_row(spread, "time to the end", *results_.end_time_distribution);
        document_.add("", std::move(spread));
        Grid grid;
        std::vector<std::string> definitions;
        for (const auto& [name, value] : results_.measures) {
            grid.add_cells({labels_ == nullptr ? name : labels_->with_unit(labels_->measure(name)), value});
            if (labels_ == nullptr) continue;
            if (std::string words = labels_->definition(name); !words.empty()) definitions.push_back(std::move(words));
        }
        document_.add("Measures", std::move(grid), std::move(definitions));
    }

    void add_flow(const FlowResults& flow) {
        Grid grid({}, 2);
        grid.add_cells({per_time("arrival rate"), "λ", flow.arrival_rate});
        if (flow.entrances.size() > 1) {
            for (const GateResults* gate : busiest_gates(flow.entrances))
                grid.add_cells({per_time("  through " + gate->transition), "", gate->rate});
        }
        // With several exits, the reader may regard one of them as the loss, so a loss of zero would mislead.
        if (flow.exits.size() < 2 || !unless_impossible(flow.loss).empty())
            grid.add_cells({"share lost", "", flow.loss});
        if (flow.exits.size() > 1) {
            for (const GateResults* gate : busiest_gates(flow.exits))
                grid.add_cells({"share leaving by " + gate->transition, "", cell_if_any(gate->share)});
        }
        add_utilizations(flow, grid);
        grid.add_cells({"mean number inside", "L", flow.population});
        if (flow.queue_length) grid.add_cells({"mean number waiting", "Lq", cell_if_any(flow.queue_length)});
        grid.add_cells({in_time("mean sojourn time"), "W", flow.sojourn.mean});
        if (flow.waiting_time) grid.add_cells({in_time("mean waiting time"), "Wq", cell_if_any(flow.waiting_time)});
        if (flow.inside_at_end) grid.add_cells({"still inside at the end", "", cell_if_any(flow.inside_at_end)});
        document_.add("Flow " + printable(flow.name) + " (" + places_in_brief(flow.places) + ")", std::move(grid));
        add_classes(flow);
        add_durations(flow);
    }

    void add_classes(const FlowResults& flow) {
        if (flow.classes.empty()) return;
        Grid grid(
            {"Class", per_time("arrival rate"), "share lost", "inside", in_time("sojourn"), in_time("waiting time")});
        const Selection classes(pointers_to(flow.classes), options_.most_rows,
                                [](const FlowClassResults& one) { return value_or_zero(one.population); });
        for (const FlowClassResults* one : classes.shown) {
            grid.add_cells({one->name, one->arrival_rate, unless_impossible(one->loss), one->population,
                            one->sojourn.mean, cell_if_any(one->waiting_time)});
        }
        document_.add("", std::move(grid));
        remark_on_omitted(classes, "fullest", "row");
    }

    /// Adds the utilisations of the flow's servers and of the pools that its customers take from.
    void add_utilizations(const FlowResults& flow, Grid& grid) const {
        using Load = std::pair<std::string, Estimate>;
        std::vector<Load> loads;
        for (const std::string& name : flow.servers) {
            const TransitionResults& server = *transitions_.at(name);
            if (server.utilization) loads.emplace_back("utilisation of " + name, *server.utilization);
            if (server.shared_utilization)
                loads.emplace_back("  with those that share " + name, *server.shared_utilization);
        }
        std::unordered_set<const PlaceResults*> pools;
        for (const std::string& name : flow.places) {
            for (const WayOutResults& way : places_.at(name)->ways_out) {
                for (auto [entry, end] = pools_by_taker_.equal_range(way.transition); entry != end; ++entry) {
                    const PlaceResults& pool = *entry->second;
                    if (pools.insert(&pool).second)
                        loads.emplace_back("utilisation of " + pool.name, pool.utilization.value_or(Estimate{}));
                }
            }
        }
        const Selection busiest(pointers_to(loads), max_in_a_flow,
                                [](const Load& load) { return value_or_zero(load.second); });
        for (const Load* load : busiest.shown) grid.add_cells({load->first, "ρ", load->second});
        if (busiest.others > 0) grid.add_cells({"  " + counted(busiest.others, "other") + ": " + busiest.range});
    }

    /// Names the bottleneck, but only if there are at least two servers or pools to choose from.
    void add_bottleneck() {
        const auto servers =
            std::ranges::count_if(loads_of(results_), [](const auto& load) { return load.has_value(); });
        if (servers + (pools_by_taker_.empty() ? 0 : 1) < 2 || document_.sections.empty()) return;
        const std::optional<Bottleneck> found = bottleneck_of(results_);
        if (!found || found->sign != Bottleneck::Sign::utilization) return;
        const std::string rivals =
            found->rivals.empty() ? "" : " These figures do not tell it from " + listed(found->rivals, "or") + ".";
        document_.sections.back().remarks.push_back("The bottleneck is " + printable(found->name) +
                                                    ", with a utilisation of " + as_text(found->figure) + "." + rivals);
    }

    static std::vector<const GateResults*> busiest_gates(const std::vector<GateResults>& gates) {
        return Selection(pointers_to(gates), max_in_a_flow,
                         [](const GateResults& gate) { return value_or_zero(gate.rate); })
            .shown;
    }

    void add_durations(const FlowResults& flow) {
        Grid grid = grid_of_durations();
        const auto row = [&](const std::string& label, const Durations& durations) { add_row(grid, label, durations); };
        row("sojourn", flow.sojourn);
        for (std::size_t c = 0; flow.classes.size() <= max_in_a_flow && c < flow.classes.size(); ++c)
            row("  of " + flow.classes[c].name, flow.classes[c].sojourn);
        for (const auto& [gates, word] : {std::pair(&flow.entrances, "  from "), std::pair(&flow.exits, "  until ")}) {
            if (gates->size() < 2) continue;
            for (const GateResults* gate : busiest_gates(*gates)) row(word + gate->transition, gate->sojourn);
        }
        std::vector<const PlaceResults*> queues;
        for (const std::string& name : flow.queues) {
            if (places_.at(name)->wait) queues.push_back(places_.at(name));
        }
        const Selection slowest(queues, max_in_a_flow,
                                [](const PlaceResults& p) { return value_or_zero(p.wait->mean); });
        for (const PlaceResults* queue : slowest.shown) {
            row("wait in " + queue->name, *queue->wait);
            for (const PlaceClassResults& one : queue->classes) {
                const bool has_rows = queue->classes.size() <= max_in_a_flow && queue->wait->mean.value != 0;
                if (has_rows && one.wait) row("  of " + one.name, *one.wait);
            }
            if (queue->ways_out.size() < 2 || queue->ways_out.size() > max_in_a_flow) continue;
            for (const WayOutResults& way : queue->ways_out) row("  until " + way.transition, way.wait);
        }
        document_.add("", std::move(grid));
    }

    template <class Item>
    void remark_on_omitted(const Selection<Item>& selection, const char* which, const std::string& noun) {
        if (selection.others == 0 || selection.shown.empty()) return;
        document_.sections.back().remarks.push_back(options_.spelling(
            fmt::format("These are the {} of {}; the others have {}, and `TableOptions::most_rows` shows them.", which,
                        counted(selection.shown.size() + selection.others, noun), selection.range)));
    }

    void add_places() {
        Grid grid({"Place", "counts", "mean tokens", "max", per_time("inflow"), in_time("mean stay"),
                   as_share("utilisation"), "at the end"},
                  2);
        const auto fullness = [](const PlaceResults& p) {
            return p.tokens.has_value() ? p.tokens.value : static_cast<double>(p.max);
        };
        const Selection places(pointers_to(results_.places), options_.most_rows, fullness);
        const std::unordered_set<std::string_view> unstable(results_.unstable.begin(), results_.unstable.end());
        const bool solved = results_.states && !results_.partial && results_.outcome != Outcome::unstable;
        for (const PlaceResults* place : places.shown) {
            const bool grows = !place->tokens.has_value() && !results_.finite && (results_.model_time > 0 || solved);
            const bool has_batches = labels_ != nullptr && labels_->captions().places_of_batches.contains(place->name);
            grid.add_cells({place->name, has_batches ? "batches" : "",
                            unstable.contains(place->name) ? "unstable" : (grows ? "counter" : Cell(place->tokens)),
                            grows ? "" : std::to_string(place->max), place->inflow,
                            place->wait ? place->wait->mean : Cell(""), cell_if_any(place->utilization),
                            cell_if_any(place->final)});
        }
        document_.add("", std::move(grid));
        remark_on_omitted(places, "fullest", "place");
    }

    void add_transitions() {
        Grid grid(
            {"Transition", "counts", per_time("throughput"), "busy servers", as_share("utilisation"),
             as_share("with sharers"), "stopped", as_share("blocked"), per_time("tokens lost"), "firings in a run"},
            2);
        const auto load = [](const TransitionResults& t) { return value_or_zero(t.utilization.value_or(t.busy)); };
        const Selection transitions(pointers_to(results_.transitions), options_.most_rows, load);
        for (const TransitionResults* t : transitions.shown) {
            // A source's clock always runs unless something stops it, so a load of 1 says nothing.
            const auto load_of = [&](const std::optional<Estimate>& figure) {
                const bool is_trivial = figure && !takers_.contains(t->name) && std::abs(figure->value - 1) < 1e-9;
                return is_trivial ? Cell("") : cell_if_any(figure);
            };
            grid.add_cells({t->name, labels_ == nullptr ? "" : labels_->batches_of(t->name), t->throughput,
                            t->timed ? load_of(t->busy) : Cell(""), load_of(t->utilization),
                            cell_if_any(t->shared_utilization), cell_if_any(t->stopped), unless_impossible(t->blocked),
                            cell_if_any(t->lost), cell_if_any(t->count)});
        }
        document_.add("", std::move(grid));
        remark_on_omitted(transitions, "busiest", "transition");
    }

    void add_work_stations() {
        std::vector<const TransitionResults*> stations = pointers_to(results_.transitions);
        std::erase_if(stations, [](const TransitionResults* t) { return !t->working; });
        Grid grid({"Work station", as_share("working"), as_share("blocked"), as_share("stopped"), as_share("starved")});
        const auto load = [](const TransitionResults& t) { return value_or_zero(t.working.value_or(t.busy)); };
        const Selection busiest(stations, options_.most_rows, load);
        for (const TransitionResults* t : busiest.shown) {
            grid.add_cells({t->name, cell_if_any(t->working), unless_impossible(t->blocked), cell_if_any(t->stopped),
                            cell_if_any(t->starved)});
        }
        document_.add("", std::move(grid));
        remark_on_omitted(busiest, "busiest", "work station");
    }

    const Results& results_;
    const TableOptions& options_;
    const Labels* labels_;  ///< null unless the tables are for a page
    std::unordered_map<std::string_view, const PlaceResults*> places_;
    std::unordered_map<std::string_view, const TransitionResults*> transitions_;
    /// The transitions that remove tokens from some place. The others are sources.
    std::unordered_set<std::string_view> takers_;
    /// The shared pools from which each transition takes tokens.
    std::unordered_multimap<std::string_view, const PlaceResults*> pools_by_taker_;
    Document document_;
};

}  // namespace

Document report::document_of(const Results& results, const TableOptions& options, const Labels* labels) {
    return ResultsTables(results, options, labels).document();
}

std::string as_table(const Results& results, const TableOptions& options) {
    return report::document_of(results, options).text();
}

}  // namespace pnsim
