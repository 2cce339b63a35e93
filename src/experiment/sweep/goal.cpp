// Parses a goal, and tests it against a confidence interval.

#include "experiment/sweep/goal.hpp"

#include <algorithm>
#include <cmath>

#include "pnsim/model/settings.hpp"
#include "pnsim/net/constants.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {

void require_measure(Net& net, const std::string& figure, const SourcePosition& position) {
    std::vector<std::string> names;
    for (const Definition& measure : net.measures) names.push_back(measure.name);
    if (std::ranges::count(names, figure) > 0) return;
    const bool is_parameter = std::ranges::count(net.parameters, figure, &Definition::name) > 0;
    if (!is_parameter && figure.find_first_of("(+-*/^") == std::string::npos) {
        throw Error(position, quote(figure) + " is no measure",
                    names.empty() ? "Write one out, as in wait(queue)" : suggest(figure, names, "measures"));
    }
    set_measure(net, figure, figure, position);
}

Goal::Goal(std::string_view text, Net& net, const SourcePosition& position) : text_(trimmed(text)) {
    std::vector<std::size_t> signs;
    int open = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        open += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
        if (open == 0 && (text[i] == '<' || text[i] == '>')) signs.push_back(i);
    }
    if (signs.size() != 1) {
        throw Error(position, quote(text) + " is not one comparison",
                    "Write a measure, < or >, and a bound, as in 'service_level >= 0.8'. Repeat the option for more");
    }
    above_ = text[signs[0]] == '>';
    or_equal_ = text.substr(signs[0] + 1).starts_with('=');
    figure_ = trimmed(text.substr(0, signs[0]));
    require_measure(net, figure_, position);
    std::string_view bound = trimmed(text.substr(signs[0] + (or_equal_ ? 2 : 1)));
    const bool percent = bound.ends_with('%');
    bound.remove_suffix(percent ? 1 : 0);
    is_plain_ = as_number(bound).has_value();
    bound_ = Constants(net).value_of(Expression(bound, position, "the bound")) / (percent ? 100 : 1);
}

GoalVerdict Goal::verdict(const Results& results) const {
    return results.outcome == Outcome::unstable ? GoalVerdict::missed : verdict(results.measure(figure_));
}

GoalVerdict Goal::verdict(const Estimate& found) const {
    if (!found.has_value() || !found.half_width) return GoalVerdict::undecided;
    const double lead = above_ ? found.value - bound_ : bound_ - found.value;
    const double margin = margin_in_half_widths * *found.half_width;
    if (lead == 0 && margin == 0) return or_equal_ ? GoalVerdict::met : GoalVerdict::missed;
    if (std::abs(lead) <= margin) return GoalVerdict::undecided;
    return lead > 0 ? GoalVerdict::met : GoalVerdict::missed;
}

}  // namespace pnsim::experiment
