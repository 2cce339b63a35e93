// Builds the tables for customers with records.
#include "simulation/engine/customer_tables.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "net/semantics/attributes.hpp"
#include "simulation/engine/needs.hpp"

namespace pnsim::simulation {
namespace {

void add_attributes_read(const net::Formula& formula, std::vector<std::uint32_t>& attributes) {
    for (const net::Instruction& step : formula.code()) {
        if (step.op == net::Op::attribute && std::ranges::count(attributes, step.index) == 0)
            attributes.push_back(step.index);
    }
}

std::vector<std::uint32_t> attributes_deciding(const net::Delay& delay) {
    if (delay.law == Distribution::fixed || delay.composition) return {};
    std::vector<std::uint32_t> attributes;
    for (const auto* formulas : {&delay.values, &delay.weights}) {
        for (const net::Formula& formula : *formulas) {
            const auto is_other_variable = [](const net::Instruction& step) {
                return net::operand_count(step.op) == 0 && step.op != net::Op::constant &&
                       step.op != net::Op::attribute;
            };
            if (std::ranges::any_of(formula.code(), is_other_variable)) return {};
            add_attributes_read(formula, attributes);
        }
    }
    return attributes;
}

class CustomerTableBuilder {
public:
    CustomerTableBuilder(EngineTables& tables, CustomerTables& built, Shortcuts shortcuts)
        : tables_(tables), net_(*tables.net), built_(built), shortcuts_(shortcuts) {}

    void run() {
        built_.places.resize(net_.places.size());
        built_.flows.resize(net_.flows.size());
        built_.transitions.resize(tables_.transitions);
        built_.probes.resize(tables_.series);
        for (std::uint32_t i = 0; i < net_.customer_counts.size(); ++i) add_filters(i);
        for (PlaceId p = 0; p < net_.places.size(); ++p) add_place(p);
        for (TransitionSlot slot = 0; slot < tables_.transitions; ++slot) add_transition(slot);
        for (FlowOfCustomers& flow : built_.flows) {
            if (built_.classes == 0) break;
            flow = {tallies(built_.classes), tallies(built_.classes), tallies(built_.classes), series(built_.classes)};
        }
        built_.tally_of_statistic.resize(net_.statistics.size(), none);
        for (std::uint32_t i = 0; tables_.observes && i < net_.statistics.size(); ++i) {
            if (net_.statistics[i].asks_about_customers()) add_probes(i);
        }
        for (TransitionSlot slot = 0; shortcuts_ != Shortcuts::off && slot < tables_.transitions; ++slot)
            add_shortcuts(slot);
    }

private:
    std::uint32_t tallies(std::uint32_t count) { return std::exchange(tables_.tallies, tables_.tallies + count); }
    SeriesId series(std::uint32_t count) { return std::exchange(tables_.series, tables_.series + count); }

    void add_filters(std::uint32_t index) {
        const net::CustomerCount& count = net_.customer_counts[index];
        for (const PlaceId p : count.places) {
            PlaceOfCustomers& place = built_.places[p];
            place.filters.push_back({&count.condition, tables_.counter_of(index), count.of_tokens});
            place.reads_size = place.reads_size || count.condition.uses(net::Op::size);
            add_attributes_read(count.condition, place.deciding);
        }
    }

    void add_place(PlaceId p) {
        if (net_.flow_of(p) == none) return;
        PlaceOfCustomers& place = built_.places[p];
        const net::Place& model = net_.places[p];
        place.list_count = static_cast<std::uint32_t>(tables_.places[p].claimants.size() + 1);
        place.key = model.key ? &*model.key : nullptr;
        place.flow = net_.flow_of(p);
        // Every list of a random order draws, so leaving one out would change who is taken.
        if (model.order == Order::random) use_list_of_all(place);
        if (built_.has_classes) place.tally = tallies(static_cast<std::uint32_t>(net_.classes.size()));
        if (built_.classes > 0 && p < net_.shown_places()) place.waits = series(built_.classes);
    }

    static void use_list_of_all(PlaceOfCustomers& place) {
        if (place.lists.empty() || place.lists.front() != 0) place.lists.insert(place.lists.begin(), 0);
    }

    /// A token joins only the lists that some transition takes it from.
    void add_lists(const TransitionInfo& info, EffectInfo& effect) {
        PlaceOfCustomers& place = built_.places[effect.place];
        if (effect.effect->reset) use_list_of_all(place);
        if (!effect.effect->takes()) return;
        const auto filter = std::ranges::find(place.filters, effect.counted_in, &Filter::counter);
        std::vector<std::uint32_t>& lists = filter == place.filters.end() ? place.lists : filter->lists;
        if (effect.claims != 0) lists.push_back(effect.claims);
        if (effect.claims != 0 && info.transition->has_constant_arcs()) {
            effect.visible = effect.claims;
        } else if (filter != place.filters.end()) {
            lists.push_back(effect.visible = place.list_count++);
        } else {
            use_list_of_all(place);
        }
    }

    void add_transition(TransitionSlot slot) {
        TransitionInfo& info = tables_.transition_info[slot];
        const net::Transition& transition = *info.transition;
        for (EffectInfo& effect : info.effects) {
            if (effect.flow == none) continue;
            info.carries_records = true;
            add_lists(info, effect);
            if (!effect.effect->takes()) continue;
            // A later part of a hold finds the customer of the first input in a hidden place of the same flow.
            const bool stands_in = effect.place >= net_.shown_places() && transition.first_input != none &&
                                   net_.outermost_flow(effect.place) == net_.outermost_flow(transition.first_input);
            if (effect.place == transition.first_input || stands_in) info.subject = effect.index;
        }
        TransitionOfCustomers& own = built_.transitions[slot];
        own.assigns_class = net::assigns_class(net_, transition);
        if (built_.classes > 0 && transition.is_timed() && info.subject != none) own.clocks = tallies(built_.classes);
        for (const net::Assignment& assignment : transition.assignments) {
            // The name tells the stream from those of other attributes, so adding an assignment shifts no other draw.
            const auto earlier = std::ranges::count(own.assignments, assignment.attribute, &AssignmentInfo::attribute);
            const std::string name = transition.name + '\n' + net_.attributes[assignment.attribute].name;
            own.assignments.push_back({assignment.attribute, &assignment.value.whole(), assignment.value.draws(),
                                       FormulaSampler(assignment.value),
                                       static_cast<std::uint32_t>(built_.streams.size())});
            built_.streams.push_back(stream_name(name, static_cast<std::uint8_t>(earlier)));
            tables_.random = tables_.random || assignment.value.draws();
        }
    }

    void add_shortcuts(TransitionSlot slot) {
        TransitionInfo& info = tables_.transition_info[slot];
        const net::Transition& transition = *info.transition;
        TransitionOfCustomers& own = built_.transitions[slot];
        own.deciding_delay = attributes_deciding(transition.delay);
        const std::vector<net::Route>& routes = net_.routes_of(transition);
        if (routes.size() != 1 || tables_.batches[routes[0].flow] || routes[0].from.size() > 1 ||
            routes[0].to.size() > 1)
            return;
        const auto is_simple = [&](const EffectInfo& effect) {
            const net::ArcEffect& arcs = *effect.effect;
            if (!arcs.is_constant() || arcs.is_loop() || arcs.capacity) return false;
            if (effect.flow != none) return std::abs(effect.change) == 1;
            const bool may_lose = transition.when_full == WhenFull::lose && effect.capacity < net::unlimited;
            return effect.storage == Storage::count && !may_lose;
        };
        bool asks_about_stay = transition.has_saved_values();
        for (const net::Assignment& assignment : transition.assignments)
            asks_about_stay =
                asks_about_stay || std::ranges::any_of(assignment.value.inputs, &net::Formula::asks_about_stay);
        info.moves_one_customer = !asks_about_stay && std::ranges::all_of(info.effects, is_simple);
        if (!routes[0].to.empty()) own.output = routes[0].to.front();
    }

    void add_probes(std::uint32_t index) {
        const net::Statistic& statistic = net_.statistics[index];
        if (statistic.place == none && statistic.flow == none) {
            built_.tally_of_statistic[index] = tallies(2);
            built_.transitions[tables_.slots[statistic.transition]].probes.push_back(
                {&statistic, built_.tally_of_statistic[index]});
            return;
        }
        const auto probe = [&](SeriesId whole) {
            built_.probes[whole].push_back({&statistic.where.value(), index, series(1)});
        };
        for (const Outlet& outlet : tables_.outlets) {
            if (outlet.place == statistic.place) probe(outlet.series);
        }
        for (const Gate& exit : tables_.exits) {
            if (exit.flow == statistic.flow) probe(exit.series);
        }
    }

    EngineTables& tables_;
    const net::CompiledNet& net_;
    CustomerTables& built_;
    Shortcuts shortcuts_;
};

}  // namespace

void add_customer_tables(EngineTables& tables, const TableChoices& options) {
    auto built = std::make_shared<CustomerTables>();
    built->has_classes = !tables.net->classes.empty();
    built->classes = options.observe ? static_cast<std::uint32_t>(tables.net->classes.size()) : 0;
    built->logs = options.log_customers;
    CustomerTableBuilder(tables, *built, options.shortcuts).run();
    tables.customers = std::move(built);
    if (!options.log_customers) return;
    TableChoices without_log = options;
    without_log.log_customers = false;
    const Needs needs = needs_of(*tables.net, without_log);
    for (TransitionSlot slot = 0; slot < tables.transitions; ++slot) {
        const TransitionNeeds& own = needs.transitions[tables.id_of(slot)];
        TransitionInfo& info = tables.transition_info[slot];
        info.picks_as_without_log =
            own.timing == Timing::aggregated && !own.claims && own.max_clocks > 1 && info.subject != none;
    }
}

}  // namespace pnsim::simulation
