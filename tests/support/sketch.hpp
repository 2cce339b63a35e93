#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "pnsim/experiment/run.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::test {

using Settings = std::map<std::string, std::string>;

/// Builds a net in a line for each node. Arcs are split by blanks: "queue", "queue*2", "!inhibitor", "?read", "~reset".
/// A place that an arc names is made if it is new.
class Sketch {
public:
    Sketch& place(const std::string& name, const Settings& settings = {});
    Sketch& place(const std::string& name, int tokens) { return place(name, {{"tokens", std::to_string(tokens)}}); }
    Sketch& transition(const std::string& name, const std::string& inputs, const std::string& outputs,
                       const Settings& settings = {});
    /// Puts tokens once, at that time.
    Sketch& at(const std::string& time, const std::string& outputs);
    Sketch& parameter(const std::string& name, const std::string& value);
    Sketch& flow(const std::string& name, const std::string& places);
    Sketch& measure(const std::string& name, const std::string& value);

    operator const Net&() const { return net; }  // NOLINT(*-explicit-*): so that a sketch can be run as it is

    Net net;

private:
    std::size_t index_of(const std::string& name);
};

[[nodiscard]] Settings exponential(double rate, Settings more = {});

/// Source, queue, start, service, with the flow `jobs`.
[[nodiscard]] Sketch service_cycle(double arrival_rate, int servers = 1,
                                   const std::string& service = "exponential(rate=1)");

/// When each transition fires, until `time` or the net's death.
[[nodiscard]] std::map<std::string, std::vector<double>> firing_times(const Net& net, double time = 1000,
                                                                      double step = 0);

/// The message of the Error that the action throws, or "no error".
[[nodiscard]] std::string refusal(const std::function<void()>& action);
/// The same, of running the net.
[[nodiscard]] std::string refusal(const Net& net, const RunOptions& options = {});

/// Within two half-widths (four standard errors) of the exact value, and not by claiming an interval wider than
/// `widest`.
[[nodiscard]] testing::AssertionResult estimates(const Estimate& estimate, double exact, double widest = 0.05);

[[nodiscard]] const Estimate& percentile(const Durations& durations, int percent);
[[nodiscard]] const GateResults& gate(const std::vector<GateResults>& gates, const std::string& transition);

/// The probability of waiting in M/M/c at that offered load, and of being lost in M/G/c/c.
[[nodiscard]] double erlang_c(int servers, double load);
[[nodiscard]] double erlang_b(int servers, double load);

template <class... Words>
auto says(const Words&... words) {
    return testing::AllOf(testing::A<std::string>(), testing::HasSubstr(words)...);
}

}  // namespace pnsim::test
