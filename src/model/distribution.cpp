// Matches a delay against the table of distributions and their named arguments.

#include "model/distribution.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "support/words.hpp"

namespace pnsim {
namespace {

// One way of writing a distribution: its name and the labels of its arguments.
struct Form {
    std::string_view name;
    Distribution law;
    std::array<std::string_view, 3> labels;
};

constexpr std::array<Form, 18> forms{{
    {"exponential", Distribution::exponential_by_rate, {"rate"}},
    {"exponential", Distribution::exponential_by_mean, {"mean"}},
    {"uniform", Distribution::uniform, {"min", "max"}},
    {"normal", Distribution::normal, {"mean", "sd"}},
    {"erlang", Distribution::erlang, {"k", "mean"}},
    {"gamma", Distribution::gamma, {"shape", "scale"}},
    {"lognormal", Distribution::lognormal_by_moments, {"mean", "sd"}},
    {"lognormal", Distribution::lognormal_by_logs, {"mu", "sigma"}},
    {"weibull", Distribution::weibull, {"shape", "scale"}},
    {"pareto", Distribution::pareto, {"shape", "scale"}},
    {"triangular", Distribution::triangular, {"min", "mode", "max"}},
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

std::optional<DistributionCall> match(const Form& form, const std::vector<Syntax>& given) {
    DistributionCall found{.law = form.law};
    for (const std::string_view label : form.labels) {
        if (label.empty()) break;
        const auto argument = std::ranges::find_if(given, [&](Syntax a) { return a.back().label == label; });
        if (argument == given.end()) return std::nullopt;
        if ((argument->back().kind == Term::Kind::list) != has_lists(form)) return std::nullopt;
        found.arguments.push_back(*argument);
    }
    if (found.arguments.size() != given.size()) return std::nullopt;
    return found;
}

}  // namespace

DistributionCall distribution_of(const Expression& delay) {
    const Term& root = delay.syntax().back();
    if (root.kind != Term::Kind::call) return {Distribution::fixed, {delay.syntax()}};
    const std::vector<Syntax> given = operands_of(delay.syntax());
    // In other tools exp(2) is a distribution. Here it would silently be the fixed delay 7.39.
    if (root.name == "exp" && given.size() == 1) {
        delay.throw_error(quote(delay.text()) + " could be a distribution or a power of e",
                          "Write exponential(rate=...) or exponential(mean=...), or 1 * exp(...) for a fixed delay");
    }
    std::vector<std::string> usages;
    for (const Form& form : forms) {
        if (form.name != root.name) continue;
        if (auto found = match(form, given)) return *found;
        // The loader of data files later replaces this argument by the values in the file.
        if (takes_observations(form.law) && !given.empty() && given.front().back().label == "file")
            return {form.law, {}};
        if (takes_observations(form.law)) usages.push_back(root.name + "(file=\"...\")");
        usages.push_back(usage(form));
    }
    if (usages.empty()) return {Distribution::fixed, {delay.syntax()}};
    delay.throw_error(quote(delay.text()) + " does not name its arguments as " + root.name + " needs them",
                      "Write " + listed(usages, "or"));
}

std::vector<std::string> distribution_names() {
    std::vector<std::string> names;
    for (const Form& form : forms) {
        if (names.empty() || names.back() != form.name) names.emplace_back(form.name);
    }
    return names;
}

}  // namespace pnsim
