// Reads off a model what its figures are measured in, what its measures mean, and where its tokens are batches.
#include <fmt/format.h>

#include <algorithm>

#include "model/syntax.hpp"
#include "net/flatten/dimension.hpp"
#include "net/semantics/compiled_net.hpp"
#include "pnsim/experiment/illustrate.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/graph_search.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

/// The places whose tokens may be batches: those that a merge fills, and those to which their tokens move on whole.
std::vector<bool> places_with_batches(const net::CompiledNet& net) {
    using Kind = net::Route::Kind;
    std::vector<BreadthFirstSearch::Edge> moves;
    std::set<std::size_t> merged_into;
    for (const net::Transition& transition : net.transitions) {
        for (const net::Route& route : net.routes_of(transition)) {
            for (const std::uint32_t to : route.to) {
                if (route.kind == Kind::merge) merged_into.insert(transition.effects[to].place);
                if (route.kind == Kind::split) continue;
                for (const std::uint32_t from : route.from)
                    moves.emplace_back(transition.effects[from].place, transition.effects[to].place);
            }
        }
    }
    std::vector<bool> has_batches(net.places.size());
    for (const std::size_t place :
         BreadthFirstSearch(net.places.size(), moves).from({merged_into.begin(), merged_into.end()}))
        has_batches[place] = true;
    return has_batches;
}

/// The number of customers that one firing moves along the route, or 0 if that varies.
Tokens customers_moved(const net::Transition& transition, const net::Route& route,
                       const std::vector<bool>& has_batches) {
    using Kind = net::Route::Kind;
    const bool enters = route.from.empty();
    // The tokens that a fork puts, and those that a join takes, are all of the same customers.
    const bool are_copies = route.kind == Kind::join || (enters && transition.customers == Customers::fork) ||
                            transition.customers == Customers::join;
    Tokens total = 0;
    for (const std::uint32_t index : enters ? route.to : route.from) {
        const net::ArcEffect& effect = transition.effects[index];
        const net::Count& count = enters ? effect.post : effect.pre;
        if (!count.is_constant() || effect.reset || (!enters && has_batches[effect.place])) return 0;
        total += std::min(count.fixed, net::unlimited - total);
    }
    return are_copies ? 1 : total;
}

void caption_batches(const net::CompiledNet& net, Captions& captions) {
    const std::vector<bool> has_batches = places_with_batches(net);
    for (net::PlaceId p = 0; p < net.shown_places(); ++p) {
        if (has_batches[p]) captions.places_of_batches.insert(net.places[p].name);
    }
    for (net::TransitionId t = 0; t < net.stations.size(); ++t) {
        // The start of a hold takes its customers. A source has none to take, so its end tells how many it brings.
        const net::TransitionId start = net.stations[t].start;
        const net::Transition& part = net.transitions[net.routes[start].empty() ? t : start];
        for (const net::Route& route : net.routes_of(part)) {
            const Tokens size = customers_moved(part, route, has_batches);
            if (size != 1) captions.batch_sizes[net.transitions[t].name] = size;
        }
    }
}

void caption_sinks(const net::CompiledNet& net, Captions& captions) {
    const auto passes_tokens_on = [&](const net::ArcEffect& effect) {
        // A conserved token, such as a server's, only goes back to where it came from.
        const net::Place& place = net.places[effect.place];
        return effect.may_add() && !place.counter && net.place_uses[effect.place].pool == 0;
    };
    const auto feeds_a_counter = [&](const net::ArcEffect& effect) {
        return effect.may_add() && net.places[effect.place].counter;
    };
    for (net::TransitionId t = 0; t < net.stations.size(); ++t) {
        const std::vector<net::ArcEffect>& taken = net.transitions[net.stations[t].start].effects;
        const std::vector<net::ArcEffect>& put = net.transitions[t].effects;
        const auto takes_from_a_queue = [&](const net::ArcEffect& effect) {
            const net::Place& place = net.places[effect.place];
            const bool is_conserved =
                place.bound < place.capacity && std::ranges::any_of(put, &net::ArcEffect::may_add);
            return effect.may_remove() && !is_conserved;
        };
        if (std::ranges::any_of(put, feeds_a_counter) ||
            (std::ranges::any_of(taken, takes_from_a_queue) && std::ranges::none_of(put, passes_tokens_on)))
            captions.sinks.push_back(net.transitions[t].name);
    }
}

/// Puts measures into words.
class MeasureCaptions {
public:
    using Quantity = Captions::Quantity;
    using Better = Captions::Better;

    MeasureCaptions(const Net& net, const Captions& captions) : net_(net), captions_(captions) {}

    [[nodiscard]] Captions::Measure of(const Expression& definition) const {
        Captions::Measure found = of_a_statistic(definition.syntax());
        if (definition.syntax().back().kind == Term::Kind::operation) found = of_a_sum(definition.syntax());
        // A loop may have expanded into a formula of any length.
        constexpr std::size_t longest = 400;
        const std::string& text = definition.text();
        const std::size_t blank = text.size() > longest ? text.rfind(' ', longest) : std::string::npos;
        found.definition = blank == std::string::npos ? text : text.substr(0, blank) + " …";
        if (found.meaning.size() > longest) found.meaning.clear();
        return found;
    }

private:
    static bool is_condition(const Term& term) {
        return term.kind == Term::Kind::operation &&
               net::is_among(term.name, {"<", "<=", ">", ">=", "==", "!=", "and", "or", "not"});
    }

    /// A name without its quotes, a list of names as "a or b", and anything else as it is written.
    static std::string words_of(Syntax argument) {
        const auto one = [](Syntax tree) {
            return tree.back().kind == Term::Kind::text ? tree.back().name : spell(tree);
        };
        if (argument.back().kind != Term::Kind::list) return one(argument);
        std::vector<std::string> names;
        for (const Syntax item : operands_of(argument)) names.push_back(one(item));
        return listed(names, "or");
    }

    [[nodiscard]] std::string limit_in_words(Syntax limit) const {
        if (limit.back().kind != Term::Kind::number) return spell(limit);
        const char* const unnamed = limit.back().number == 1 ? "time unit" : "time units";
        return fmt::format("{:.6g} {}", limit.back().number, net_.time_unit.empty() ? unnamed : net_.time_unit);
    }

    /// Sums of times are times, sums of rates are rates, and 1 less a share is a share. Of other formulas nothing is
    /// known, because a factor may be a price.
    [[nodiscard]] Captions::Measure of_a_sum(Syntax tree) const {
        const std::vector<Syntax> sides = operands_of(tree);
        if (tree.back().name == "-" && sides.size() == 2 && sides[0].size() == 1 && sides[0][0].number == 1 &&
            sides[0][0].kind == Term::Kind::number) {
            const Captions::Measure share = of_a_statistic(sides[1]);
            if (share.quantity != Quantity::share) return {};
            if (share.better == Better::unknown) return {.quantity = Quantity::share};
            return {.quantity = Quantity::share,
                    .better = share.better == Better::lower ? Better::higher : Better::lower};
        }
        std::optional<Quantity> common;
        for (std::vector<Syntax> open{tree}; !open.empty();) {
            const Syntax part = open.back();
            open.pop_back();
            if (part.back().kind == Term::Kind::operation && net::is_among(part.back().name, {"+", "-"})) {
                std::ranges::copy(operands_of(part), std::back_inserter(open));
                continue;
            }
            const Quantity own = of_a_statistic(part).quantity;
            if (own == Quantity::share || own != common.value_or(own)) return {};
            common = own;
        }
        return {.quantity = common.value_or(Quantity::unknown)};
    }

    [[nodiscard]] Captions::Measure of_a_statistic(Syntax call) const {
        if (call.back().kind != Term::Kind::call || call.back().operands == 0) return {};
        const std::vector<Syntax> arguments = operands_of(call);
        std::map<std::string, std::string> named;
        for (const Syntax argument : arguments) named[argument.back().label] = words_of(argument);
        Captions::Measure found = of_durations(call.back().name, arguments, named["by"] == "any" ? "" : named["by"]);
        if (found.meaning.empty()) found = of_others(call.back().name, arguments.front(), named["at"]);
        if (found.meaning.empty()) return {};
        found.meaning += named["where"].empty() ? "." : ", counting only those with " + named["where"] + ".";
        return found;
    }

    [[nodiscard]] Captions::Measure of_durations(const std::string& function, const std::vector<Syntax>& arguments,
                                                 const std::string& way_out) const {
        const std::string subject = words_of(arguments.front());
        const std::string by = way_out.empty() ? "" : " by " + way_out;
        const std::string whose = way_out.empty() ? "" : " by those who leave" + by;
        if (function == "wait") return {"", "The mean time spent in " + subject + whose, Quantity::time, Better::lower};
        if (function == "waiting") return {"", "The mean wait in " + subject, Quantity::time, Better::lower};
        if (arguments.size() < 2) return {};
        if (function == "percentile") {
            return {"", spell(arguments[1]) + "% of the times spent in " + subject + whose + " are no longer than this",
                    Quantity::time, Better::lower};
        }
        if (function != "within") return {};
        return {"", "The share of all in " + subject + " who leave it" + by + " within " + limit_in_words(arguments[1]),
                Quantity::share, Better::higher};
    }

    [[nodiscard]] Captions::Measure of_others(const std::string& function, Syntax argument,
                                              const std::string& at) const {
        const std::string subject = words_of(argument);
        const bool is_share = is_condition(argument.back());
        const Quantity share_if_condition = is_share ? Quantity::share : Quantity::unknown;
        const std::string counts = captions_.batch_sizes.contains(subject) ? "; it counts batches, not customers" : "";
        if (function == "mean")
            return {"", (is_share ? "The share of the time with " : "The time average of ") + subject,
                    share_if_condition};
        if (function == "final") {
            return {"",
                    is_share ? "The share of runs that end with " + subject : "The mean of " + subject + " at the end",
                    share_if_condition};
        }
        if (function == "average") {
            return {"",
                    (is_share ? "The share with " : "The mean of ") + subject + " among those whom " + at + " takes",
                    share_if_condition};
        }
        if (function == "rate") return {"", "How often " + subject + " fires" + counts, Quantity::rate};
        if (function == "count") return {"", "How often " + subject + " fires in a run" + counts};
        if (function == "lost") return {"", "What " + subject + " loses to full places", Quantity::rate, Better::lower};
        if (function == "loss")
            return {"", "The share of " + subject + " lost to full places", Quantity::share, Better::lower};
        if (function == "utilization")
            return {"", "The share of the capacity of " + subject + " in use", Quantity::share};
        return {};
    }

    const Net& net_;
    const Captions& captions_;
};

void caption_parameters(const Net& net, Captions& captions) {
    const net::Powers none;
    const net::Powers powers = net::powers_in(net, [&](const Net& /*module*/) -> const net::Powers& { return none; });
    for (const Definition& parameter : net.parameters) {
        const auto power = powers.find(net::array_name(parameter.name));
        if (power == powers.end() || std::abs(power->second) != 1 || !parameter.time_unit.empty()) continue;
        captions.parameters[parameter.name] = power->second > 0 ? Captions::Quantity::time : Captions::Quantity::rate;
    }
}

/// A schedule that repeats each day or week is about times of day too.
bool follows_the_clock(const net::CompiledNet& net) {
    const std::optional<double> unit = seconds_in(net.time_unit);
    return unit && std::ranges::any_of(net.schedules, [&](const net::Schedule& schedule) {
               const double hours = schedule.period * *unit / 3600;
               return *unit <= 3600 && (std::abs(hours - 24) < 1e-9 || std::abs(hours - 7 * 24) < 1e-9);
           });
}

}  // namespace

Captions captions_of(const Net& given) {
    const Flat flat(given);
    const Net& net = flat.net();
    const net::CompiledNet compiled = net::compile(net);
    Captions captions{.has_clock_times = net.has_clock_times || follows_the_clock(compiled)};
    caption_batches(compiled, captions);
    caption_sinks(compiled, captions);
    caption_parameters(net, captions);
    for (const Definition& measure : net.measures)
        captions.measures[measure.name] = MeasureCaptions(net, captions).of(measure.value);
    return captions;
}

}  // namespace pnsim
