// Reads calls such as mean(...) and wait(...) in measures, and turns them into statistics of the net.
#include "net/flows/measures.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "net/expression/code.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

using Kind = Statistic::Kind;

/// How one kind of statistic is written in a measure.
struct Form {
    std::string_view name;
    Kind kind;
    std::size_t arguments;
    std::string_view example;
};

constexpr std::array<Form, 12> forms{{
    {"average", Kind::average, 1, "average(now - due, at=serve)"},
    {"mean", Kind::mean, 1, "mean(#queue > 0)"},
    {"final", Kind::final, 1, "final(#done)"},
    {"rate", Kind::rate, 1, "rate(serve)"},
    {"count", Kind::count, 1, "count(serve)"},
    {"lost", Kind::lost, 1, "lost(arrive)"},
    {"utilization", Kind::utilization, 1, "utilization(serve) or, of a pool, utilization(idle)"},
    {"waiting", Kind::waiting, 1, "waiting(jobs), of a flow"},
    {"loss", Kind::loss, 1, "loss(jobs), of a flow"},
    {"wait", Kind::wait, 1, "wait(queue) or wait(queue, by=serve)"},
    {"percentile", Kind::percentile, 2, "percentile(queue, 95) or percentile(queue, 95, by=serve)"},
    {"within", Kind::within, 2, "within(queue, 20) or within(queue, 20, by=serve)"},
}};

/// Indices of the flows and places that measures name. They are built once, since each place may have a measure.
struct Subjects {
    explicit Subjects(const CompiledNet& net) : takers(net.transitions_by_place(&ArcEffect::may_remove)) {
        for (FlowId f = 0; f < net.flows.size(); ++f) flows.emplace(net.flows[f].name, f);
    }

    std::unordered_map<std::string_view, FlowId> flows;
    std::vector<std::vector<TransitionId>> takers;  ///< by place
};

/// Checks the arguments of one call in a measure, and resolves the names in them.
class StatisticReader {
public:
    StatisticReader(const Expression& measure, Scope& scope, const CompiledNet& net, const Subjects& subjects)
        : measure_(measure), scope_(scope), net_(net), subjects_(subjects) {}

    Statistic read(Syntax call) {
        const Form& form = *std::ranges::find(forms, call.back().name, &Form::name);
        std::vector<Syntax> arguments = operands_of(call);
        const std::optional<Syntax> where = form.kind > Kind::final && !Statistic{.kind = form.kind}.is_reported()
                                                ? take_named(arguments, "where")
                                                : std::nullopt;
        if (form.kind == Kind::average) return read_average(arguments, where, form);
        std::optional<Syntax> by;
        if (form.kind >= Kind::wait && !arguments.empty() && arguments.back().back().label == "by") {
            by = arguments.back();
            arguments.pop_back();
        }
        if (arguments.size() != form.arguments ||
            std::ranges::any_of(arguments, [](Syntax argument) { return !argument.back().label.empty(); })) {
            measure_.throw_error(std::string(form.name) + " has the wrong arguments",
                                 "Write " + std::string(form.example));
        }
        Statistic statistic{.kind = form.kind};
        if (form.kind <= Kind::final) {
            statistic.state = scope_.compile(measure_, arguments[0], {.state = true});
        } else if (form.kind <= Kind::lost) {
            statistic.transition = transition(arguments[0]);
        } else if (form.kind == Kind::utilization) {
            read_server(statistic, name_in(arguments[0]));
        } else if (statistic.is_reported()) {
            statistic.node = flow(name_in(arguments[0]), form);
        } else {
            read_subject(statistic, name_in(arguments[0]));
            if (arguments.size() > 1) statistic.argument = scope_.constant(measure_, arguments[1]);
            if (form.kind == Kind::percentile && (statistic.argument <= 0 || statistic.argument >= 100)) {
                measure_.throw_error("a percentile must lie between 0 and 100", "Write " + std::string(form.example));
            }
            read_way_out(statistic, by, name_in(arguments[0]));
        }
        if (where) read_condition(statistic, *where);
        return statistic;
    }

private:
    static std::optional<Syntax> take_named(std::vector<Syntax>& arguments, std::string_view label) {
        const auto found = std::ranges::find(
            arguments, label, [](const Syntax& argument) -> std::string_view { return argument.back().label; });
        if (found == arguments.end()) return std::nullopt;
        const Syntax named = *found;
        arguments.erase(found);
        return named;
    }

    Statistic read_average(std::vector<Syntax> arguments, const std::optional<Syntax>& where, const Form& form) {
        const std::optional<Syntax> at = take_named(arguments, "at");
        if (!at || arguments.size() != 1 || !arguments[0].back().label.empty())
            measure_.throw_error("average has the wrong arguments", "Write " + std::string(form.example));
        Statistic statistic{.kind = Kind::average, .transition = transition(*at)};
        statistic.state = about_customer(statistic, arguments[0]);
        if (where) read_condition(statistic, *where);
        return statistic;
    }

    void read_condition(Statistic& statistic, Syntax where) { statistic.where = about_customer(statistic, where); }

    /// Compiles a formula that is worked out for each customer who is taken, or who leaves the place or the flow.
    Formula about_customer(const Statistic& statistic, Syntax tree) {
        const bool at_firing = statistic.place == none && statistic.flow == none;
        const PlaceId place = at_firing ? net_.transitions[statistic.transition].first_input : statistic.place;
        if (statistic.flow == none && (place == none || net_.flow_of(place) == none)) {
            measure_.throw_error(
                at_firing ? quote(net_.transitions[statistic.transition].name) + " takes no customers"
                          : "the tokens in " + quote(net_.places[place].name) + " are not customers",
                "Ask where the customers of a flow are taken; the report gives the arrivals of each class");
        }
        Formula formula = scope_.compile(measure_, tree, {.state = true, .tokens = true});
        const bool is_held = at_firing && net_.stations[statistic.transition].start != statistic.transition;
        formula.substitute(Op::waited, [&](PlaceId named) {
            if (statistic.flow != none || is_held || (named != none && named != place))
                measure_.throw_error("waited is not known there",
                                     "Use age, or assign waited to an attribute where the wait ends");
            // The simulator keeps the wait of the token at hand after those of all places.
            return std::vector<Instruction>{{.op = Op::waited, .index = static_cast<PlaceId>(net_.places.size())}};
        });
        return formula;
    }

    [[nodiscard]] const std::string& name_in(Syntax argument) const {
        const Term& term = argument.back();
        if (term.kind != Term::Kind::name && term.kind != Term::Kind::text) {
            measure_.throw_error("an expression stands where a name should be",
                                 "Write the bare name, or put it in quotes");
        }
        return term.name;
    }

    [[nodiscard]] TransitionId transition(Syntax argument) const {
        return net_.transition_names.at(name_in(argument), measure_.position(), measure_.subject());
    }

    void read_server(Statistic& statistic, const std::string& name) const {
        const auto place = net_.place_names.find(name);
        const auto named = net_.transition_names.find(name);
        const bool is_timed = named && net_.transitions[net_.stations[*named].timer].is_timed();
        if (is_timed && place && net_.place_uses[*place].pool > 0)
            measure_.throw_error(quote(name) + " is both a transition and a pool", "Rename one of them");
        if (is_timed) {
            statistic.transition = *named;
        } else if (place) {
            statistic.node = *place;
        } else if (named) {
            measure_.throw_error(quote(name) + " takes no time, so it has no utilization",
                                 "Name a transition with a delay, or a pool of servers");
        } else {
            std::vector<std::string> known = net_.transition_names.shown();
            known.insert(known.end(), net_.place_names.shown().begin(), net_.place_names.shown().end());
            measure_.throw_error(quote(name) + " is not a transition or a pool",
                                 suggest(name, known, "transitions and places"));
        }
    }

    [[nodiscard]] FlowId flow(const std::string& name, const Form& form) const {
        if (const auto found = subjects_.flows.find(name); found != subjects_.flows.end()) return found->second;
        std::vector<std::string> known;
        for (const Flow& other : net_.flows) known.push_back(other.name);
        std::string hint = known.empty() ? "Declare one" : suggest(name, known, "flows");
        if (net_.place_names.find(name))
            hint = form.kind == Kind::waiting ? "Of a place, write wait(...)"
                                              : "Name a flow, or write lost(...) of what fills the place";
        measure_.throw_error(quote(name) + " is not a flow", hint);
    }

    void read_subject(Statistic& statistic, const std::string& name) const {
        const auto flow = subjects_.flows.find(name);
        const auto place = net_.place_names.find(name);
        const bool is_flow = flow != subjects_.flows.end();
        if (is_flow && place && net_.flows[flow->second].declared &&
            net_.flows[flow->second].places != std::vector{*place}) {
            measure_.throw_error(quote(name) + " is both a place and a flow", "Rename one of them");
        }
        if (place) {
            statistic.place = *place;
        } else if (is_flow) {
            statistic.flow = flow->second;
        } else {
            std::vector<std::string> known;
            for (const Flow& other : net_.flows) known.push_back(other.name);
            known.insert(known.end(), net_.place_names.shown().begin(), net_.place_names.shown().end());
            measure_.throw_error(quote(name) + " is not a place or a flow", suggest(name, known, "flows and places"));
        }
    }

    [[nodiscard]] std::vector<std::string> ways_out(const Statistic& statistic) const {
        std::vector<std::string> ways;
        for (const TransitionId t :
             statistic.flow != none ? net_.flows[statistic.flow].exits : subjects_.takers[statistic.place]) {
            ways.push_back(net_.transitions[t].name);
        }
        return ways;
    }

    void read_way_out(Statistic& statistic, const std::optional<Syntax>& by, const std::string& subject) const {
        const std::vector<std::string> ways = ways_out(statistic);
        if (ways.empty())
            measure_.throw_error("nothing ever leaves " + quote(subject) + ", so it has no waiting times");
        if (!by && statistic.kind == Kind::within && ways.size() > 1) {
            measure_.throw_error(quote(subject) + " has several ways out: " + listed(ways),
                                 "Say which of them counts, with by=" + printable(ways.front()) + ", or write by=any");
        }
        if (!by || (by->back().kind == Term::Kind::name && by->back().name == "any")) return;
        const std::vector<Syntax> names = by->back().kind == Term::Kind::list ? operands_of(*by) : std::vector{*by};
        if (names.empty()) measure_.throw_error("by names no way out", "Its ways out are " + listed(ways));
        for (const Syntax name : names) {
            statistic.by.push_back(transition(name));
            if (std::ranges::count(ways, net_.transitions[statistic.by.back()].name) > 0) continue;
            measure_.throw_error("nothing leaves " + quote(subject) + " through " + quote(name_in(name)),
                                 "Its ways out are " + listed(ways));
        }
    }

    const Expression& measure_;
    Scope& scope_;
    const CompiledNet& net_;
    const Subjects& subjects_;
};

/// Puts the formula of each measure in place of its name in the others. They then share its statistics, so that their
/// intervals allow for how the parts vary together. The search is depth first, with an explicit stack.
void expand_names(std::vector<Measure>& measures) {
    constexpr std::size_t max_terms = 1'000'000;
    enum class Stage : std::uint8_t { untouched, open, done };
    std::vector<Stage> stages(measures.size());
    std::vector<std::uint32_t> stack(measures.size());
    std::iota(stack.rbegin(), stack.rend(), 0);
    std::size_t terms = 0;
    while (!stack.empty()) {
        const std::uint32_t m = stack.back();
        Formula& value = measures[m].value;
        if (std::exchange(stages[m], stages[m] == Stage::untouched ? Stage::open : Stage::done) != Stage::untouched) {
            value.substitute(Op::argument, [&](std::uint32_t named) {
                terms += measures[named].value.code().size();
                if (terms > max_terms)
                    value.throw_error("the measures that it names expand to over a million terms", "Nest them less");
                return code::of(measures[named].value);
            });
            stack.pop_back();
            continue;
        }
        for (const Instruction& step : value.code()) {
            if (step.op != Op::argument) continue;
            if (stages[step.index] == Stage::open)
                value.throw_error(quote(measures[step.index].name) + " is defined in terms of itself",
                                  "Give it a value of its own");
            if (stages[step.index] == Stage::untouched) stack.push_back(step.index);
        }
    }
}

}  // namespace

void add_measures(const Net& model, Scope& scope, CompiledNet& net) {
    if (model.measures.empty()) return;
    const Subjects subjects(net);
    Symbols names;
    for (const Definition& measure : model.measures) {
        if (const std::size_t known = names.size(); names.add(measure.name) != known) {
            throw Error(measure.value.position(), "the measure " + quote(measure.name) + " is declared twice",
                        "Remove or rename one");
        }
    }
    for (const Definition& measure : model.measures) {
        const auto add_statistic = [&](Syntax call) {
            net.statistics.push_back(StatisticReader(measure.value, scope, net, subjects).read(call));
            return static_cast<std::uint32_t>(net.statistics.size() - 1);
        };
        Formula value = scope.compile(measure.value, {.statistic = add_statistic, .measures = &names});
        net.measures.push_back({measure.name, std::move(value)});
    }
    expand_names(net.measures);
}

}  // namespace pnsim::net
