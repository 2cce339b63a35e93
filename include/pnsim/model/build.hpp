// Builds a net in code.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// Builds a net by names. Settings and expressions are those of docs/reference/model.md.
///
///     const pnsim::Net queue = pnsim::NetBuilder()
///                                  .place("queue").with("capacity", 5)
///                                  .transition("arrive").puts("queue").with("delay", "exponential(rate=0.8)")
///                                  .transition("serve").takes("queue").with("delay", 1)
///                                  .flow("jobs", "queue")
///                                  .build();
///
/// Each call throws Error for a name that is empty, taken or unknown, or for a value that does not parse.
class NetBuilder {
public:
    NetBuilder& parameter(std::string_view name, std::string_view value);
    NetBuilder& parameter(std::string_view name, double value);
    /// Adds a class of customers. The first has the number 1.
    NetBuilder& customer_class(std::string_view name);
    /// Adds a number that each customer carries. `with("assign", "work = 3")` changes it.
    NetBuilder& attribute(std::string_view name, double initial = 0);
    NetBuilder& place(std::string_view name, Tokens tokens = 0);
    /// Adds a transition, which is immediate unless it is given a delay.
    NetBuilder& transition(std::string_view name);

    /// Changes a setting of the place or transition that was added last.
    NetBuilder& with(std::string_view setting, std::string_view value);
    NetBuilder& with(std::string_view setting, double value);

    /// These add an arc between the last transition and an existing place. An empty weight means 1.
    NetBuilder& arc(ArcKind kind, std::string_view place, std::string_view weight = {});
    NetBuilder& takes(std::string_view place, Tokens weight = 1);
    NetBuilder& puts(std::string_view place, Tokens weight = 1);

    /// `places` is split at commas and blanks.
    NetBuilder& flow(std::string_view name, std::string_view places);
    NetBuilder& measure(std::string_view name, std::string_view value);

    [[nodiscard]] Net build() const { return net_; }

private:
    /// A node that has been added.
    struct Known {
        std::size_t index = 0;
        bool is_place = false;
    };

    void add_name(std::string_view name, Known node);

    Net net_;
    std::unordered_map<std::string, Known> nodes_;
    std::unordered_set<std::string> parameters_;
    std::optional<Known> last_;
};

}  // namespace pnsim
