// Tina's priorities are a partial order, and block a transition whenever a higher one could fire. Ours are numbers, and
// among timed transitions they only break ties.
#include <algorithm>
#include <map>
#include <utility>

#include "formats/tina/declarations.hpp"
#include "model/names.hpp"
#include "pnsim/model/settings.hpp"

namespace pnsim::formats {
namespace {

/// For each transition, all that are below it, directly or by way of others.
using Below = std::vector<std::vector<std::size_t>>;

[[noreturn]] void refuse_large_order(const SourcePosition& position) {
    throw Error(position, "the priorities order too many transitions", "Number them with the setting priority");
}

Below transitive_closure(const std::vector<TinaPriority>& priorities, const Net& net) {
    constexpr std::size_t most_steps = 20'000'000;
    std::vector<std::vector<const TinaPriority*>> direct(net.transitions.size());
    for (const TinaPriority& priority : priorities) direct[priority.higher].push_back(&priority);
    Below below(direct.size());
    std::vector<std::size_t> last_seen_from(direct.size(), SIZE_MAX);
    std::size_t steps = 0;
    for (std::size_t top = 0; top < direct.size(); ++top) {
        for (std::size_t next = 0; next <= below[top].size(); ++next) {
            for (const TinaPriority* priority : direct[next == 0 ? top : below[top][next - 1]]) {
                if (++steps > most_steps) refuse_large_order(priority->position);
                if (priority->lower == top) {
                    throw Error(priority->position, called(net.transitions[top]) + " has priority over itself",
                                "Remove one priority of the circle");
                }
                if (std::exchange(last_seen_from[priority->lower], top) != top) below[top].push_back(priority->lower);
            }
        }
    }
    return below;
}

/// Whether the transitions fall into levels, so that each is above all those of the lower levels.
bool has_levels(const Below& below) {
    std::vector<std::size_t> counts;
    counts.reserve(below.size());
    for (const auto& lower : below) counts.push_back(lower.size());
    std::ranges::sort(counts);
    for (std::size_t i = 1; i < counts.size(); ++i) {
        if (counts[i] != counts[i - 1] && counts[i] != i) return false;
    }
    return true;
}

/// For each transition, the condition that its arcs set, as an expression.
std::vector<std::string> enabling_conditions(const Net& net) {
    std::vector<std::string> conditions(net.transitions.size());
    const auto require = [&](std::size_t transition, std::size_t place, const std::string& comparison) {
        std::string& condition = conditions[transition];
        condition += (condition.empty() ? "#" : " and #") + name_in_expression(net.places[place].id) + comparison;
    };
    std::map<std::pair<std::size_t, std::size_t>, std::string> taken;
    for (const Arc& arc : net.arcs) {
        const std::string weight = arc.weight ? arc.weight->text() : "1";
        if (arc.kind == ArcKind::read) require(arc.transition, arc.place, " >= " + weight);
        if (arc.kind == ArcKind::inhibitor) require(arc.transition, arc.place, " < " + weight);
        if (arc.kind != ArcKind::input) continue;
        std::string& sum = taken[{arc.transition, arc.place}];
        sum += (sum.empty() ? " >= " : " + ") + weight;
    }
    for (const auto& [ends, sum] : taken) require(ends.first, ends.second, sum);
    return conditions;
}

/// Without time, a transition could fire whenever it is enabled, which a guard can say.
void block_by_guards(const Below& below, const SourcePosition& position, Net& net) {
    constexpr std::size_t most_bytes = 10'000'000;
    const std::vector<std::string> conditions = enabling_conditions(net);
    std::vector<std::string> guards(below.size());
    std::size_t bytes = 0;
    for (std::size_t higher = 0; higher < below.size(); ++higher) {
        const std::string disabled = conditions[higher].empty() ? "false" : "not (" + conditions[higher] + ")";
        bytes += below[higher].size() * disabled.size();
        if (bytes > most_bytes) refuse_large_order(position);
        for (const std::size_t lower : below[higher])
            guards[lower] += (guards[lower].empty() ? "" : " and ") + disabled;
    }
    for (std::size_t t = 0; t < guards.size(); ++t) {
        if (!guards[t].empty()) set(net.transitions[t], "guard", guards[t], position);
    }
    net.notes.emplace_back("Tina's priorities order only some of the transitions, so they have become guards.");
}

}  // namespace

void apply_priorities(const std::vector<TinaPriority>& priorities, const std::vector<FiringInterval>& intervals,
                      Net& net) {
    const std::string hint =
        "Remove the priorities; the setting priority breaks ties between clocks that run out together";
    const SourcePosition& position = priorities.front().position;
    const Below below = transitive_closure(priorities, net);
    const bool has_time = is_timed(net);
    // Only a transition with a single firing time could fire exactly when its clock runs out.
    for (const TinaPriority& priority : priorities) {
        if (!has_time || intervals[priority.higher].is_point()) continue;
        throw Error(priority.position,
                    "the priority of " + called(net.transitions[priority.higher]) + " would block " +
                        called(net.transitions[priority.lower]) + " throughout an interval, which pnsim cannot express",
                    hint);
    }
    if (!has_levels(below)) {
        if (!has_time) return block_by_guards(below, position, net);
        throw Error(position, "the priorities order only some of the timed transitions, which pnsim cannot express",
                    hint);
    }
    for (std::size_t t = 0; t < below.size(); ++t) {
        if (!below[t].empty()) set(net.transitions[t], "priority", std::to_string(below[t].size() + 1), position);
    }
}

}  // namespace pnsim::formats
