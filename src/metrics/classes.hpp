// Breaks the figures of flows and places down by the classes of their customers.
#pragma once

#include <cstdint>

#include "net/flows/service.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim::metrics {

/// An index into the net's classes.
using ClassId = std::uint32_t;

/// What Measurements gives for all customers together, for one class.
class ClassMeasurements {
public:
    ClassMeasurements() = default;
    ClassMeasurements(const ClassMeasurements&) = delete;
    ClassMeasurements(ClassMeasurements&&) = delete;
    ClassMeasurements& operator=(const ClassMeasurements&) = delete;
    ClassMeasurements& operator=(ClassMeasurements&&) = delete;
    virtual ~ClassMeasurements() = default;

    [[nodiscard]] virtual Estimate class_tokens(net::PlaceId place, ClassId of) const = 0;
    [[nodiscard]] virtual Durations class_waits(net::PlaceId place, ClassId of) const = 0;
    [[nodiscard]] virtual Estimate class_arrival_rate(net::FlowId flow, ClassId of) const = 0;
    [[nodiscard]] virtual Estimate class_loss(net::FlowId flow, ClassId of) const = 0;
    [[nodiscard]] virtual Estimate class_population(net::FlowId flow, ClassId of) const = 0;
    [[nodiscard]] virtual Durations class_sojourns(net::FlowId flow, ClassId of) const = 0;
    /// Applies Little's law to those of the class who wait.
    [[nodiscard]] virtual Estimate class_waiting_time(net::FlowId flow, const net::Waiting& waiting,
                                                      ClassId of) const = 0;
};

/// Adds the figures by class to results that `derive` has filled in.
void derive_classes(const net::CompiledNet& net, const ClassMeasurements& measured, Results& results);

}  // namespace pnsim::metrics
