// Matches a delay against the table of distributions and their named arguments.

#include "model/distribution.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "model/syntax.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

// One way of writing a distribution: its name and the labels of its arguments.
struct Form {
    std::string_view name;
    Distribution law;
    std::array<std::string_view, 3> labels;
};

constexpr std::array<Form, 26> forms{{
    {"exponential", Distribution::exponential_by_rate, {"rate"}},
    {"exponential", Distribution::exponential_by_mean, {"mean"}},
    {"uniform", Distribution::uniform, {"min", "max"}},
    {"uniform", Distribution::uniform, {"above", "max"}},
    {"uniform", Distribution::uniform, {"min", "below"}},
    {"uniform", Distribution::uniform, {"above", "below"}},
    {"normal", Distribution::normal, {"mean", "sd"}},
    {"erlang", Distribution::erlang, {"k", "mean"}},
    {"gamma", Distribution::gamma, {"shape", "scale"}},
    {"gamma", Distribution::gamma_by_moments, {"mean", "sd"}},
    {"lognormal", Distribution::lognormal_by_moments, {"mean", "sd"}},
    {"lognormal", Distribution::lognormal_by_logs, {"mu", "sigma"}},
    {"weibull", Distribution::weibull, {"shape", "scale"}},
    {"pareto", Distribution::pareto, {"shape", "scale"}},
    {"triangular", Distribution::triangular, {"min", "mode", "max"}},
    {"pert", Distribution::pert, {"min", "mode", "max"}},
    {"beta", Distribution::beta, {"a", "b"}},
    {"poisson", Distribution::poisson, {"mean"}},
    {"geometric", Distribution::geometric, {"mean"}},
    {"hyperexponential", Distribution::hyperexponential, {"means", "weights"}},
    {"discrete", Distribution::discrete, {"values", "weights"}},
    {"histogram", Distribution::histogram, {"edges", "weights"}},
    {"empirical", Distribution::empirical, {"values"}},
    {"trace", Distribution::trace, {"values"}},
    {"density", Distribution::density, {"f", "min", "max"}},
    {"inverse", Distribution::inverse, {"f"}},
}};

bool has_lists(const Form& form) { return takes_lists(form.law) || takes_observations(form.law); }

std::string usage(const Form& form) {
    std::string text;
    for (const std::string_view label : form.labels) {
        if (label.empty()) break;
        text += (text.empty() ? "" : ", ") + std::string(label) + (has_lists(form) ? "=[...]" : "=...");
    }
    return std::string(form.name) + "(" + text + ")";
}

std::optional<DistributionCall> match(const Form& form, std::vector<Syntax> given) {
    const auto take = [&](std::string_view label) -> std::optional<Syntax> {
        const auto found = std::ranges::find_if(given, [&](Syntax a) { return a.back().label == label; });
        if (found == given.end()) return std::nullopt;
        const Syntax argument = *found;
        given.erase(found);
        return argument;
    };
    DistributionCall found{.law = form.law};
    // The loader of data files later replaces this argument by the values in the file.
    const bool names_a_file = takes_observations(form.law) && take("file");
    for (const std::string_view label : form.labels) {
        if (label.empty() || names_a_file) break;
        const std::optional<Syntax> argument = take(label);
        if (!argument) return std::nullopt;
        // A name may stand for a number or for a table.
        const Term::Kind kind = unscaled(*argument).back().kind;
        if (kind != Term::Kind::name && (kind == Term::Kind::list) != has_lists(form)) return std::nullopt;
        found.arguments.push_back(*argument);
    }
    if (form.law != Distribution::trace) {
        found.min = take("min");
        found.max = take("max");
    }
    if (!given.empty() && !names_a_file) return std::nullopt;
    return found;
}

}  // namespace

bool is_distribution(const Term& term) {
    return term.kind == Term::Kind::call && std::ranges::find(forms, term.name, &Form::name) != forms.end();
}

DistributionCall distribution_in(const Expression& whole, Syntax call) {
    const std::string& name = call.back().name;
    std::vector<std::string> usages;
    for (const Form& form : forms) {
        if (form.name != name) continue;
        if (auto found = match(form, operands_of(call))) return *found;
        if (takes_observations(form.law)) usages.push_back(name + "(file=\"...\")");
        usages.push_back(usage(form));
    }
    const std::string text = call.size() == whole.syntax().size() ? whole.text() : spell(rewritten(call));
    whole.throw_error(quote(text) + " does not name its arguments as " + name + " needs them",
                      "Write " + listed(usages, "or"));
}

bool has_distribution(const Expression& expression) {
    bool found = false;
    for_each_term(expression, [&](const Term& term) { found = found || is_distribution(term); });
    return found;
}

DistributionCall distribution_of(const Expression& delay) {
    const Term& root = delay.syntax().back();
    std::size_t draws = 0;
    for_each_term(delay, [&](const Term& term) { draws += is_distribution(term) ? 1 : 0; });
    // In other tools exp(2) is a distribution. Here it would silently be the fixed delay 7.39.
    if (root.kind == Term::Kind::call && root.name == "exp" && root.operands == 1 && draws == 0) {
        delay.throw_error(quote(delay.text()) + " could be a distribution or a power of e",
                          "Write exponential(rate=...) or exponential(mean=...), or 1 * exp(...) for a fixed delay");
    }
    if (is_distribution(root)) {
        DistributionCall call = distribution_in(delay, delay.syntax());
        if (draws == 1 && call.law < Distribution::composed && !call.min && !call.max) return call;
    }
    return {draws == 0 ? Distribution::fixed : Distribution::composed, {delay.syntax()}};
}

std::vector<std::string> distribution_names() {
    std::vector<std::string> names;
    for (const Form& form : forms) {
        if (names.empty() || names.back() != form.name) names.emplace_back(form.name);
    }
    return names;
}

}  // namespace pnsim
