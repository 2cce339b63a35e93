// Which classes a transition can take and put, and which each place can therefore hold.
#pragma once

#include <string>
#include <vector>

#include "net/classes/unfolding.hpp"
#include "net/expression/code.hpp"

namespace pnsim::net {

/// One class that a customer may have after a firing.
struct NewClass {
    ClassId of_class = 0;  ///< `none` stands for a value that is no class
    double chance = 1;
    Code condition = code::number(1);  ///< on the marking
};

/// Whether the transition's `where` lets it take a customer of that class.
[[nodiscard]] bool chooses(const Transition& transition, ClassId of_class);

/// What the transition's assignments make of a customer of that class. Throws Error if the chances are not constant.
[[nodiscard]] std::vector<NewClass> new_classes(const CoreNet& net, const Transition& transition, ClassId before);

/// The place whose customers the transition puts into the place of its effect `output`, or `none` if they are new.
[[nodiscard]] PlaceId source_of(const CompiledNet& net, const Transition& transition, std::uint32_t output);

/// For each place, the classes that may ever be there, in rising order.
[[nodiscard]] std::vector<std::vector<ClassId>> possible_classes(const CompiledNet& net);

/// Throws the Error which says that `transition` does something that counts by class cannot follow.
[[noreturn]] void refuse_to_count(const Transition& transition, const std::string& deed, const std::string& mend = {});

}  // namespace pnsim::net
