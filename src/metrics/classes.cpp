// Decides which figures have a meaning for one class, and asks for those.
#include "metrics/classes.hpp"

#include "net/semantics/attributes.hpp"
#include "support/words.hpp"

namespace pnsim::metrics {
namespace {

void add_classes_of_flow(const net::CompiledNet& net, const net::ServiceAnalysis& services, net::FlowId id,
                         const ClassMeasurements& measured, Results& results) {
    FlowResults& flow = results.flows[id];
    const bool changes = net::class_may_change_in(net, id);
    const bool is_ambiguous = changes && net::has_forks(net, id);
    const bool has_waiting_time = flow.waiting_time && flow.waiting_time->has_value();
    const std::optional<net::Waiting> waiting =
        has_waiting_time && !changes ? net::who_waits(net, services, id) : std::nullopt;
    for (ClassId c = 0; c < net.classes.size(); ++c) {
        FlowClassResults& own = flow.classes.emplace_back(FlowClassResults{.name = net.classes[c]});
        own.arrival_rate = measured.class_arrival_rate(id, c);
        own.loss = measured.class_loss(id, c);
        if (!is_ambiguous) own.population = measured.class_population(id, c);
        own.sojourn = measured.class_sojourns(id, c);
        if (waiting) own.waiting_time = measured.class_waiting_time(id, *waiting, c);
    }
    if (is_ambiguous) {
        results.notes.push_back("The flow " + quote(flow.name) +
                                " has no number inside by class, because the branches of a fork may differ in class.");
    } else if (has_waiting_time && changes) {
        results.notes.push_back(
            "The flow " + quote(flow.name) +
            " has no Wq by class, because its customers change class. Each place has its waits by class.");
    }
}

}  // namespace

void derive_classes(const net::CompiledNet& net, const ClassMeasurements& measured, Results& results) {
    if (net.classes.empty()) return;
    const net::ServiceAnalysis services(net);
    for (net::FlowId f = 0; f < net.flows.size(); ++f) add_classes_of_flow(net, services, f, measured, results);
    for (net::PlaceId p = 0; p < net.shown_places(); ++p) {
        for (ClassId c = 0; net.flow_of(p) != net::none && c < net.classes.size(); ++c) {
            PlaceClassResults& own = results.places[p].classes.emplace_back(PlaceClassResults{.name = net.classes[c]});
            own.tokens = measured.class_tokens(p, c);
            if (results.places[p].wait) own.wait = measured.class_waits(p, c);
        }
    }
}

}  // namespace pnsim::metrics
