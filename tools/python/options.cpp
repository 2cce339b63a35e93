// The tables of keyword arguments. A keyword has the name of its member, so that the library's messages name it too.
#include "options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "pnsim/net/constants.hpp"

namespace pnsim::python {
namespace {

SourcePosition position_of(const std::string& option) { return SourcePosition::in("`" + option + "`"); }

template <class Number>
Number number_in(const std::string& text) {
    Number number{};
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

template <class Value>
std::string literal_of(const Value& value) {
    if constexpr (std::same_as<Value, bool>) {
        return value ? "True" : "False";
    } else if constexpr (std::is_arithmetic_v<Value>) {
        return value == std::numeric_limits<Value>::max() ? "None" : fmt::format("{}", value);
    } else {
        return "None";
    }
}

/// A row whose `parse(texts, net)` gives the value for `member`.
template <class Member, class Parse>
Option row(const char* name, const char* type, Member& member, const char* help, Parse parse) {
    return {name, type, literal_of(member), help,
            [&member, parse](const Texts& value, const Net& net) { member = parse(value, net); }};
}

// These are the kinds of row. A member may be a std::optional of its kind.

Option flag(const char* name, bool& member, const char* help) {
    return row(name, "bool", member, help, [](const Texts& value, const Net&) { return value.at(0) == "true"; });
}

Option number(const char* name, auto& member, const char* help) {
    return row(name, "float", member, help,
               [](const Texts& value, const Net&) { return number_in<double>(value.at(0)); });
}

Option count(const char* name, auto& member, const char* help) {
    return row(name, "Count", member, help,
               [](const Texts& value, const Net&) { return number_in<std::uint64_t>(value.at(0)); });
}

Option threads(unsigned& member, std::uint64_t most) {
    return row("threads", "Count", member, "Use this many, or all cores if it is 0. The answer stays the same",
               [most](const Texts& value, const Net&) {
                   return static_cast<unsigned>(std::min(number_in<std::uint64_t>(value.at(0)), most));
               });
}

Option text(const char* name, std::string& member, const char* help) {
    return row(name, "str", member, help, [](const Texts& value, const Net&) { return value.at(0); });
}

Option texts(const char* name, Texts& member, const char* help) {
    return row(name, "Texts", member, help, [](const Texts& value, const Net&) { return value; });
}

Option model_time(const char* name, auto& member, const char* help) {
    return row(name, "Time", member, help, [name](const Texts& value, const Net& net) {
        return Constants(net).value_of(Expression(value.at(0), position_of(name), "the time"));
    });
}

Option condition(const char* name, std::optional<Expression>& member, const char* help) {
    return row(name, "str", member, help, [name](const Texts& value, const Net&) {
        return Expression(value.at(0), position_of(name), "the condition");
    });
}

Option question(const char* name, std::optional<Expression>& member, const char* help) {
    return row(name, "str", member, help, [name](const Texts& value, const Net&) {
        return Expression::question(value.at(0), position_of(name), "the condition");
    });
}

Option settings(const char* name, std::vector<Setting>& member, const char* help) {
    return row(name, "Settings", member, help, [name](const Texts& value, const Net&) {
        std::vector<Setting> all;
        for (std::size_t i = 0; i < value.size(); i += 2) all.push_back({value[i], value.at(i + 1), position_of(name)});
        return all;
    });
}

Option firings_of(const char* name, std::optional<StopAfter>& member, const char* help) {
    return row(name, "tuple[str, Count]", member, help, [](const Texts& value, const Net&) {
        return StopAfter{value.at(0), number_in<std::uint64_t>(value.at(1))};
    });
}

/// `words` stand for the enumerators, in their order.
template <class Enum>
Option choice(const char* name, Enum& member, const Texts& words, const char* help) {
    return {name, fmt::format("Literal['{}']", fmt::join(words, "', '")),
            "'" + words.at(static_cast<std::size_t>(member)) + "'", help,
            [name, &member, words](const Texts& value, const Net&) {
                const auto word = std::ranges::find(words, value.at(0));
                if (word == words.end()) {
                    throw Error(position_of(name), "it cannot be '" + value[0] + "'",
                                fmt::format("Give one of {}", fmt::join(words, ", ")));
                }
                member = static_cast<Enum>(word - words.begin());
            }};
}

std::vector<Option> joined(std::vector<Option> first, const std::vector<Option>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

std::vector<Option> limits_of(SearchLimits& limits) {
    return {
        count("most_states", limits.most_states, "Stop at this many states"),
        count("most_bytes", limits.most_bytes, "Stop at this much memory, and else at three quarters of the machine's"),
        threads(limits.threads, 64),
    };
}

/// These are the rows that `reach` and `check_properties` share.
std::vector<Option> search_options(auto& options) {
    return joined(
        {
            flag("untimed", options.untimed, "Ignore the delays, but keep priorities and holds"),
            flag("plain", options.plain, "Ignore all timing and priorities"),
            choice("method", options.method, {"automatic", "explicit", "symbolic"},
                   "List the markings, use decision diagrams, or take whichever is quicker"),
        },
        limits_of(options.limits));
}

Option goals_of(Texts& goals) { return texts("goals", goals, "Say whether these are met, such as 'in_time >= 80%'"); }

std::vector<Option> options_for_a_column(LogRequest& request) {
    return {
        text("unit", request.columns.unit, "The unit of plain numbers, such as 'min'"),
        text("dates", request.columns.dates, "The order in a date such as 03/04/26: 'dmy', 'mdy' or 'ymd'"),
        text("encoding", request.loading.encoding, "The file's encoding, if it is not UTF-8"),
        threads(request.options.threads, 1024),
    };
}

template <class Options>
std::vector<Option> described(std::vector<Option> (*table)(Options&) = options_of) {
    Options defaults;
    std::vector<Option> all = table(defaults);
    for (Option& option : all) option.assign = nullptr;
    return all;
}

}  // namespace

std::vector<Option> options_of(RunOptions& options) {
    return {
        number("precision", options.precision, "Stop at this relative half-width"),
        number("confidence", options.confidence, "The level of the intervals"),
        count("budget", options.budget, "The most firings of all runs together"),
        model_time("until", options.until, "End each run at this model time, such as 480 or '8 h'"),
        firings_of("stop_after", options.stop_after, "End each run at a count of firings, such as ('arrive', 1000)"),
        condition("stop_when", options.stop_when, "End each run when this holds, such as '#up == 0'"),
        count("firings", options.firings, "End each run after this many firings"),
        count("replications", options.replications, "Make this many runs, not as many as the precision needs"),
        model_time("warmup", options.warmup, "Drop this much model time from each run"),
        model_time("step", options.step, "Move time by this fixed step"),
        count("seed", options.seed, "Choose other random numbers"),
        threads(options.threads, 1024),
    };
}

std::vector<Option> options_of(RunRequest& request) {
    return joined(options_of(request.options),
                  {
                      model_time("every", request.options.every, "Also give figures for each interval of this length"),
                      flag("check", request.check, "Give each figure its exact value, where it has one"),
                      goals_of(request.goals),
                  });
}

std::vector<Option> options_of(SolveRequest& request) {
    SolveOptions& options = request.options;
    return joined(
        {
            model_time("until", options.until, "Give the figures from the start to this model time"),
            model_time("every", options.every, "Also give figures for each interval of this length"),
            condition("stop_when", options.stop_when, "Give the figures from the start until this holds"),
            goals_of(request.goals),
        },
        limits_of(options.limits));
}

std::vector<Option> options_of(ReachOptions& options) {
    return joined(
        {
            question("find", options.find, "Give a shortest way to a marking in which this holds"),
            question("assertion", options.assertion, "Check that this holds in every marking"),
            texts("formulas", options.formulas, "Check these formulas of CTL"),
            question("final_markings", options.final_markings, "The net should end in markings in which this holds"),
            flag("all_levels", options.all_levels, "Decide every level of liveness, also of a net with a deadlock"),
            flag("count_only", options.count_only, "Only count, in the least time and memory"),
        },
        search_options(options));
}

std::vector<Option> options_of(PropertyOptions& options) { return search_options(options); }

std::vector<Option> options_of(SweepRequest& request) {
    SweepOptions& options = request.options;
    return {
        texts("labels", request.labels, "The columns of the plan that only name its rows"),
        number("factorial", request.factorial, "Make a two-level plan of the factors: 1 for the full one, 1/2, 1/4"),
        count("latin", request.latin, "Make a Latin hypercube of the factors, with this many points"),
        flag("exact", options.exact, "Solve each point, and simulate none"),
        texts("goals", options.goals, "Stop at the first point that meets these, such as 'in_time >= 0.95'"),
        text("minimize", options.minimize, "Choose the point at which this measure is least"),
        text("maximize", options.maximize, "Choose the point at which this measure is greatest"),
        texts("subject_to", options.subject_to, "Choose only among the points that surely meet these goals"),
        texts("where", options.where, "Try only the points whose parameters meet these, such as 'a + b <= 9'"),
        settings("baseline", options.baseline, "Give paired differences from the points with these values"),
        text("fit", options.fit, "Fit this measure to the factors and their products"),
        texts("shown", options.shown, "Put these measures first in the table and the charts"),
    };
}

std::vector<Option> options_of(LogRequest& request) {
    return joined(options_for_a_column(request),
                  {count("seed", request.options.seed, "Simulate the model with other random numbers")});
}

std::vector<Option> options_of(StructureOptions& options) {
    return {count("most_work", options.most_work, "Give up each search after this many steps")};
}

std::vector<Option> options_of(InvariantOptions& options) {
    return {count("most_work", options.most_work, "Give up each search after this many steps")};
}

std::vector<Option> options_of(DrawOptions& options) {
    return {
        flag("arrange", options.arrange, "Lay a net out anew, even if it has positions"),
        flag("whole_labels", options.whole_labels, "Shorten nothing"),
        flag("black_and_white", options.black_and_white, "Use no colours"),
        flag("caption", options.caption, "Show the title"),
        flag("tree", options.tree, "Unfold a graph of markings into its reachability or coverability tree"),
    };
}

std::map<std::string, std::vector<Option>> options_by_operation() {
    return {
        {"run", described<RunRequest>()},
        {"solve", described<SolveRequest>()},
        {"check_properties", described<PropertyOptions>()},
        {"reach", described<ReachOptions>()},
        {"sweep", joined(described<SweepRequest>(), described<RunOptions>())},
        {"fit", described(options_for_a_column)},
        {"fit_log", described<LogRequest>()},
        {"structure", described<StructureOptions>()},
        {"invariants", described<InvariantOptions>()},
        {"draw", described<DrawOptions>()},
    };
}

}  // namespace pnsim::python
