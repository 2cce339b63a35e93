// Answers a reader's first questions about one set of results.
#include "report/page/brief.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "pnsim/model/expression.hpp"
#include "report/intervals.hpp"
#include "report/page/plain_numbers.hpp"
#include "results/greatest.hpp"
#include "support/words.hpp"

namespace pnsim::report {
namespace {

/// An answer has at most this many lines, and a line names at most this many nodes. The tables have the rest.
constexpr std::size_t max_in_an_answer = 3;

bool can_happen(const Estimate& estimate) { return estimate.value != 0 || estimate.half_width != 0.0; }

double size_of(const Estimate& estimate) { return estimate.has_value() ? estimate.value : 0; }

std::string a_few_of(std::vector<std::string> names) {
    if (const std::size_t all = names.size(); all > max_in_an_answer + 1) {
        names.resize(max_in_an_answer);
        names.push_back(counted(all - max_in_an_answer, "other"));
    }
    return listed(names);
}

/// Most flows are named after their customers, as `parts` is.
std::string customers_of(const FlowResults& flow) {
    return flow.name.ends_with('s') ? flow.name : "customers of " + flow.name;
}

/// The flows that customers leave and that lie inside no other, the busiest first.
std::vector<const FlowResults*> main_flows(const Results& results) {
    std::unordered_map<std::string_view, const FlowResults*> largest;
    for (const FlowResults& flow : results.flows) {
        for (const std::string& place : flow.places) {
            const FlowResults*& known = largest[place];
            if (known == nullptr || known->places.size() < flow.places.size()) known = &flow;
        }
    }
    std::vector<const FlowResults*> flows;
    for (const FlowResults& flow : results.flows) {
        if (!flow.exits.empty() && (flow.places.empty() || largest[flow.places.front()] == &flow))
            flows.push_back(&flow);
    }
    return greatest(flows, flows.size(), [](const FlowResults* flow) { return size_of(flow->arrival_rate); });
}

class Briefing {
public:
    Briefing(const Results& results, const Labels& labels)
        : results_(results), labels_(labels), flows_(main_flows(results)) {
        std::unordered_set<std::string_view> in_flows;
        for (const FlowResults& flow : results.flows) {
            in_flows.insert(flow.places.begin(), flow.places.end());
            servers_.insert(flow.servers.begin(), flow.servers.end());
        }
        for (const PlaceResults& place : results.places) {
            if (place.ways_out.size() < 2 || !in_flows.contains(place.name)) continue;
            for (const WayOutResults& way : place.ways_out) contested_places_.emplace(way.transition, &place);
        }
        for (const TransitionResults& transition : results.transitions) transitions_[transition.name] = &transition;
    }

    [[nodiscard]] std::vector<Answer> answers() const {
        Answer output{"What comes out"};
        Answer duration{"How long it takes"};
        Answer losses{"What is lost"};
        add_end(duration);
        for (const FlowResults* flow : std::span(flows_).first(std::min(flows_.size(), max_in_an_answer))) {
            add_output(*flow, output);
            add_duration(*flow, duration);
            add_losses(*flow, losses);
        }
        if (results_.flows.empty()) add_firings(output, losses);
        if (!flows_.empty() && losses.lines.empty()) losses.lines.push_back(no_loss());
        if (flows_.size() > max_in_an_answer)
            output.lines.back().words +=
                " The tables have " + counted(flows_.size() - max_in_an_answer, "more flow") + ".";
        std::vector<Answer> all{output, duration, losses, bottleneck(), worst()};
        // A model without customers, such as one of reliability, is there for its measures.
        const std::vector<Answer> measured = measures();
        all.insert(flows_.empty() ? all.begin() : all.end(), measured.begin(), measured.end());
        std::erase_if(all, [](const Answer& answer) { return answer.lines.empty(); });
        return all;
    }

private:
    [[nodiscard]] std::string share(const Estimate& estimate) const {
        return plain_number(estimate, Quantity::share, labels_);
    }
    [[nodiscard]] std::string time(const Estimate& estimate) const {
        return plain_number(estimate, Quantity::time, labels_);
    }
    /// A figure in the middle of a sentence goes without its interval, which the tables have.
    [[nodiscard]] std::string about(const Estimate& estimate, Quantity quantity) const {
        std::string text = plain_number(estimate, quantity, labels_);
        const std::size_t sign = text.find(" ± ");
        if (sign == std::string::npos) return text;
        return "about " + text.erase(sign, text.find(' ', sign + std::string_view(" ± ").size()) - sign);
    }

    /// Says how those who take this exit leave without being served, if the figures show that they do. A timed way
    /// out of a queue is its customers' patience, and any way out beside a server cuts its service short.
    [[nodiscard]] std::string how_unserved(const FlowResults& flow, const GateResults& exit) const {
        if (flow.exits.size() < 2 || flow.servers.empty() || servers_.contains(exit.transition)) return {};
        if (exit.sojourn.mean.value == 0 && exit.rate.value > 0) return "are turned away at once by " + exit.transition;
        const auto queue = contested_places_.find(exit.transition);
        if (!flow.queue_length || queue == contested_places_.end()) return {};
        const auto serves = [&](const WayOutResults& way) { return servers_.contains(way.transition); };
        if (!transitions_.at(exit.transition)->timed && std::ranges::none_of(queue->second->ways_out, serves))
            return {};
        return "leave " + queue->second->name + " by " + exit.transition + " before they are served";
    }

    /// Restates a rate as a number for a whole run, or else for an hour.
    [[nodiscard]] std::string in_other_words(const Estimate& rate) const {
        if (!(rate.value > 0)) return {};
        const auto in = [&](double time) { return plain_number({rate.value * time, 0.0}); };
        if (const std::optional<double> length = measured_length(results_))
            return " That is about " + in(*length) + " in all.";
        const std::optional<double> unit = seconds_in(results_.time_unit);
        return unit == 1.0 || unit == 60.0 ? " That is about " + in(3600 / unit.value_or(1)) + " an hour." : "";
    }

    void add_output(const FlowResults& flow, Answer& answer) const {
        std::vector<const GateResults*> exits;
        for (const GateResults& exit : flow.exits) {
            if (how_unserved(flow, exit).empty()) exits.push_back(&exit);
        }
        if (exits.empty()) return;
        exits = greatest(exits, exits.size(), [](const GateResults* exit) { return size_of(exit->rate); });
        // The half-widths are added, which is right whatever the exits have to do with each other.
        Estimate total = exits.front()->rate;
        for (const GateResults* exit : std::span(exits).subspan(1)) {
            total.value += exit->rate.value;
            total.never_seen = total.never_seen && exit->rate.never_seen;
            total.half_width = total.half_width && exit->rate.half_width
                                   ? std::optional(*total.half_width + *exit->rate.half_width)
                                   : std::nullopt;
        }
        std::vector<std::string> ways;
        for (const GateResults* exit : exits) {
            const bool has_share = exits.size() > 1 && total.value > 0;
            ways.push_back(exit->transition +
                           (has_share ? " (" + share({exit->rate.value / total.value, 0.0}) + ")" : ""));
        }
        if (!total.has_value()) return;
        answer.lines.push_back(
            {plain_number(total) + " " + customers_of(flow),
             labels_.unit(Quantity::rate) + ", by way of " + a_few_of(ways) + "." + in_other_words(total)});
    }

    void add_duration(const FlowResults& flow, Answer& answer) const {
        const Durations& sojourn = flow.sojourn;
        if (!sojourn.mean.has_value()) {
            const bool grows = std::ranges::find_first_of(flow.places, results_.unstable) != flow.places.end();
            if (grows) answer.tone = Answer::Tone::bad;
            const char* const why =
                results_.states && results_.finite ? ". A simulation of these runs would tell." : ".";
            answer.lines.push_back({grows ? "Ever longer" : "Not known",
                                    "for " + customers_of(flow) + (grows ? ": more come than are served." : why)});
            return;
        }
        std::string words = "on average for " + customers_of(flow) + ", from entering to leaving";
        if (flow.waiting_time && flow.waiting_time->value > 0)
            words += "; " + about(*flow.waiting_time, Quantity::time) + " of that is waiting";
        constexpr std::size_t p95 = 2;
        static_assert(Durations::percents[p95] == 95);
        if (sojourn.spread && sojourn.spread->percentiles[p95].has_value())
            words += ". 95% take at most " + about(sojourn.spread->percentiles[p95], Quantity::time);
        answer.lines.push_back({time(sojourn.mean), words + "."});
    }

    void add_end(Answer& answer) const {
        if (results_.period)
            answer.lines.push_back(
                {time({*results_.period, 0.0}), "for one cycle, after which the net repeats itself."});
        if (results_.outcome != Outcome::finished || !results_.end_time) return;
        answer.lines.push_back(
            {time(*results_.end_time), results_.exact ? "until the end." : "on average until the end."});
    }

    void add_losses(const FlowResults& flow, Answer& answer) const {
        const std::size_t before = answer.lines.size();
        const auto add = [&](const Estimate& figure, const std::string& words) {
            if (answer.lines.size() < before + max_in_an_answer)
                answer.lines.push_back(
                    {share(figure), words + (figure.never_seen && figure.value == 0 ? ". The runs saw none." : ".")});
        };
        if (can_happen(flow.loss)) add(flow.loss, "of the " + customers_of(flow) + " find no room, and are lost");
        for (const GateResults& exit : flow.exits) {
            if (const std::string how = how_unserved(flow, exit); !how.empty() && exit.share)
                add(*exit.share,
                    "of the " + customers_of(flow) + (can_happen(flow.loss) ? " that find room " : " ") + how);
        }
        for (const GateResults& entrance : flow.entrances) {
            const Estimate& blocked = transitions_.at(entrance.transition)->blocked;
            if (blocked.value > 0)
                add(blocked, "of the time there is no room, so " + entrance.transition + " brings nothing");
        }
    }

    /// With several exits, only the model's author knows whether one of them is a loss.
    [[nodiscard]] Answer::Line no_loss() const {
        const auto is_served = [&](const GateResults& exit) { return servers_.contains(exit.transition); };
        const auto is_clear = [&](const FlowResults* flow) {
            return flow->exits.size() == 1 || std::ranges::all_of(flow->exits, is_served);
        };
        if (std::ranges::all_of(flows_, is_clear)) return {"Nothing", "is turned away."};
        return {"Nothing for lack of room", "Every way out, wanted or not, counts under what comes out."};
    }

    /// A net without flows has no customers to count, but its tokens may still leave it or be lost.
    void add_firings(Answer& output, Answer& losses) const {
        std::vector<const TransitionResults*> sinks;
        for (const std::string& name : labels_.captions().sinks) {
            if (const auto sink = transitions_.find(name); sink != transitions_.end()) sinks.push_back(sink->second);
        }
        const auto pace = [](const TransitionResults* transition) { return size_of(transition->throughput); };
        for (const TransitionResults* sink : greatest(sinks, max_in_an_answer, pace))
            output.lines.push_back(
                {plain_number(sink->throughput) + " firings",
                 "of " + sink->name + " " + labels_.unit(Quantity::rate) + "." + in_other_words(sink->throughput)});
        for (const TransitionResults& transition : results_.transitions) {
            if (transition.lost && can_happen(*transition.lost) && losses.lines.size() < max_in_an_answer)
                losses.lines.push_back(
                    {plain_number(*transition.lost) + " tokens",
                     "of " + transition.name + " " + labels_.unit(Quantity::rate) + " find no room."});
        }
    }

    [[nodiscard]] std::string why_it_is_one(const Bottleneck& found) const {
        if (found.sign == Bottleneck::Sign::growth) return "grows without bound.";
        if (found.sign == Bottleneck::Sign::wait) return "has the longest wait, " + time(found.figure) + " on average.";
        std::string words = "is the busiest, with " + about(found.figure, Quantity::share) + " of its capacity in use.";
        if (!found.transition) return words;
        const TransitionResults& server = results_.transitions[*found.transition];
        if (server.blocked.value > 0)
            words += " For " + about(server.blocked, Quantity::share) + " of the time it is blocked by a full place.";
        if (flows_.empty() && labels_.captions().sinks.empty())
            words += " Its rate of firing is " + about(server.throughput, Quantity::rate) + ".";
        return words;
    }

    [[nodiscard]] Answer bottleneck() const {
        Answer answer{"The bottleneck"};
        const std::optional<Bottleneck> found = bottleneck_of(results_);
        if (!found) return answer;
        const bool grows = found->sign == Bottleneck::Sign::growth;
        std::string words = why_it_is_one(*found);
        if (!found->rivals.empty())
            words += grows ? " The same holds for " + a_few_of(found->rivals) + "."
                           : " " + a_few_of(found->rivals) + " may be just as busy.";
        answer.lines.push_back({found->name, words});
        if (grows) answer.tone = Answer::Tone::bad;
        return answer;
    }

    [[nodiscard]] Answer worst() const {
        Answer answer{"The worst interval"};
        const std::optional<WorstInterval> found = worst_interval(results_, labels_);
        if (!found) return answer;
        std::string words = "by “" + found->figure.name + "”, which is then " +
                            plain_number(found->value, found->figure.quantity, labels_) + ".";
        if (found->extreme.rivals > 0) words += " " + counted(found->extreme.rivals, "other") + " may be just as bad.";
        answer.lines.push_back({labels_.span_with_unit(results_.intervals[found->extreme.row]), words});
        return answer;
    }

    [[nodiscard]] std::vector<Answer> measures() const {
        constexpr std::size_t most = 4;
        std::vector<Answer> answers;
        for (const auto& [name, value] : std::span(results_.measures).first(std::min(most, results_.measures.size()))) {
            Answer answer{name, {{plain_number(value, labels_.measure(name).quantity, labels_), ""}}};
            if (const auto known = labels_.captions().measures.find(name); known != labels_.captions().measures.end()) {
                answer.lines.front().words = known->second.meaning;
                if (known->second.definition != name) answer.formula = known->second.definition;
            }
            answers.push_back(std::move(answer));
        }
        return answers;
    }

    const Results& results_;
    const Labels& labels_;
    std::vector<const FlowResults*> flows_;
    std::unordered_set<std::string_view> servers_;
    /// For a transition that takes customers from a place that has other ways out, that place.
    std::unordered_map<std::string_view, const PlaceResults*> contested_places_;
    std::unordered_map<std::string_view, const TransitionResults*> transitions_;
};

}  // namespace

// The end time will not do, because a run that dies early is still measured up to its limit.
std::optional<double> measured_length(const Results& results) {
    for (const TransitionResults& transition : results.transitions) {
        if (transition.count && transition.throughput.value > 0)
            return transition.count->value / transition.throughput.value;
    }
    return std::nullopt;
}

std::vector<Answer> answers_in(const Results& results, const Labels& labels) {
    return Briefing(results, labels).answers();
}

}  // namespace pnsim::report
