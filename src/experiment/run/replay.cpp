// Repeats the first run with callbacks, to trace its firings and its customers.

#include <algorithm>
#include <map>
#include <utility>

#include "experiment/run/cohorts.hpp"
#include "experiment/run/experiment.hpp"
#include "net/flows/service.hpp"

namespace pnsim::experiment {
namespace {

using simulation::CustomerEvent;
using simulation::Engine;
using simulation::EngineTables;

/// Turns the engine's log of what the customers do into Departures.
class DepartureReporter {
public:
    DepartureReporter(const Engine& engine, const RunOptions& options)
        : engine_(engine),
          tables_(*engine.state().tables),
          net_(*tables_.net),
          options_(options),
          is_queue_(net_.places.size()),
          is_server_(net_.transitions.size()) {
        const net::ServiceAnalysis services(net_);
        for (net::FlowId f = 0; f < net_.flows.size(); ++f) {
            const std::optional<net::Waiting> waiting = net::who_waits(net_, services, f);
            has_waits_.push_back(waiting.has_value());
            if (!waiting) continue;
            for (const net::PlaceId place : waiting->places) is_queue_[place] = true;
            for (const net::TransitionId t : waiting->servers) is_server_[net_.transitions[t].origin] = true;
        }
    }

    void read_log() {
        for (CustomerEvent& event : engine_.state().log) read(event);
        // A customer may leave one flow and enter another in one firing, so it is forgotten only now.
        for (const CustomerEvent& event : engine_.state().log) {
            const auto known = customers_.find(event.customer);
            if (known != customers_.end() && known->second.visits.empty()) customers_.erase(known);
        }
        engine_.state().log.clear();
    }

    /// Leaves out the customers who arrive after `time`.
    void close_at(Ticks time) { last_arrival_ = time; }

    void report_those_inside() {
        for (auto& [id, customer] : customers_) {
            customer.advance_to(engine_.now());
            for (const Visit& visit : customer.visits) {
                if (visit.arrived <= last_arrival_) options_.still_inside(departure(id, customer, visit, net::none));
            }
        }
    }

private:
    /// A customer's stay in one flow.
    struct Visit {
        net::FlowId flow = 0;
        net::TransitionId entrance = net::none;
        Ticks arrived = 0;
        Ticks waited_before = 0;
    };

    struct Customer {
        std::vector<Visit> visits;
        std::vector<double> attributes;
        int waiting = 0;  ///< Its tokens in queues, less the clocks that serve them.
        Ticks waited = 0;
        Ticks time = 0;  ///< `waited` is counted up to here.

        void advance_to(Ticks now) {
            if (waiting > 0) waited += now - time;
            time = now;
        }
    };

    void read(CustomerEvent& event) {
        using Kind = CustomerEvent::Kind;
        Customer& customer = customers_[event.customer];
        customer.advance_to(event.time);
        if (event.kind < Kind::clock_starts) customer.attributes = std::move(event.attributes);
        switch (event.kind) {
            case Kind::enters_flow:
                return customer.visits.push_back({event.index, event.by, event.time, customer.waited});
            case Kind::enters_place: customer.waiting += is_queue_[event.index] ? 1 : 0; return;
            case Kind::leaves_place: customer.waiting -= is_queue_[event.index] ? 1 : 0; return;
            case Kind::clock_starts: customer.waiting -= is_server_[event.by] ? 1 : 0; return;
            case Kind::clock_stops: customer.waiting += is_server_[event.by] ? 1 : 0; return;
            case Kind::leaves_flow:
            case Kind::is_lost: break;
        }
        const auto visit = std::ranges::find(customer.visits, event.index, &Visit::flow);
        if (event.kind == Kind::leaves_flow && visit->arrived <= last_arrival_)
            options_.departure(departure(event.customer, customer, *visit, event.by));
        customer.visits.erase(visit);
    }

    [[nodiscard]] Departure departure(std::uint64_t id, const Customer& customer, const Visit& visit,
                                      net::TransitionId exit) const {
        const simulation::Timebase& timebase = tables_.timebase;
        Departure found{.flow = net_.flows[visit.flow].name,
                        .entrance = name_of(visit.entrance),
                        .exit = name_of(exit),
                        .arrived = timebase.time(visit.arrived),
                        .left = timebase.time(customer.time),
                        .sojourn = timebase.time(customer.time - visit.arrived),
                        .id = id,
                        .attributes = customer.attributes};
        if (has_waits_[visit.flow]) found.wait = timebase.time(customer.waited - visit.waited_before);
        if (net_.classes.empty()) return found;
        found.customer_class = net_.classes[static_cast<std::size_t>(customer.attributes.front()) - 1];
        found.attributes = found.attributes.subspan(1);
        return found;
    }

    [[nodiscard]] std::string_view name_of(net::TransitionId transition) const {
        return transition == net::none ? std::string_view() : net_.transitions[transition].name;
    }

    const Engine& engine_;
    const EngineTables& tables_;
    const net::CompiledNet& net_;
    const RunOptions& options_;
    std::vector<bool> is_queue_;   ///< by place
    std::vector<bool> is_server_;  ///< by transition
    std::vector<bool> has_waits_;  ///< by flow
    std::map<std::uint64_t, Customer> customers_;
    Ticks last_arrival_ = simulation::forever;
};

}  // namespace

void follow_first_run(const Experiment& experiment, const Observations& observations) {
    const std::uint64_t firings = observations.firings_of_first_run;
    const RunOptions& options = experiment.options;
    if (options.departure && experiment.tables->exits.empty()) {
        throw Error(SourcePosition::in("`RunOptions::departure`"), "the net has no flow that customers can leave",
                    "Declare a flow: the places whose tokens are customers");
    }
    const simulation::TableChoices with_log{.step = options.step, .log_customers = true};
    const auto engine = Engine::create(
        options.departure ? std::make_shared<const EngineTables>(experiment.tables->net, with_log) : experiment.tables,
        {options.seed, 0});
    DepartureReporter reporter(*engine, options);
    const simulation::Listener follow = [&](const net::Transition&, bool, double) { reporter.read_log(); };
    const simulation::Listener trace = [&](const net::Transition& fired, bool counts, double time) {
        reporter.read_log();
        if (counts && options.trace) options.trace(time, fired.name);
    };
    reporter.read_log();
    experiment.workers.begin_stage("tracing", static_cast<double>(firings));
    experiment.workers.advance(*engine, {.firings = firings, .listener = &trace}, nullptr);
    if (!options.departure) return;
    if (observations.effort_of_first_following > 0) {
        reporter.close_at(design_of(experiment).limits.until);
        follow_until_fault(experiment, *engine, {.effort = observations.effort_of_first_following, .listener = &follow},
                           nullptr);
    }
    if (options.still_inside) reporter.report_those_inside();
}

}  // namespace pnsim::experiment
