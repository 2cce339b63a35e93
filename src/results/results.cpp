// Looks up the parts of a set of results by name.
#include "pnsim/results/results.hpp"

#include <algorithm>
#include <stdexcept>

namespace pnsim {
namespace {

template <class Item>
const Item& named(const std::vector<Item>& items, std::string_view name) {
    const auto found = std::ranges::find(items, name, &Item::name);
    if (found == items.end()) throw std::out_of_range("the results have nothing named " + std::string(name));
    return *found;
}

}  // namespace

const FlowResults& Breakdown::flow(std::string_view name) const { return named(flows, name); }

const PlaceResults& Breakdown::place(std::string_view name) const { return named(places, name); }

const TransitionResults& Breakdown::transition(std::string_view name) const { return named(transitions, name); }

const Estimate& Breakdown::measure(std::string_view name) const { return named(measures, name).value; }

std::string_view name_of(Outcome outcome) {
    constexpr std::array<std::string_view, 6> names{"steady",   "imprecise", "unstable",
                                                    "finished", "horizon",   "invalid"};
    return names.at(static_cast<std::size_t>(outcome));
}

}  // namespace pnsim
