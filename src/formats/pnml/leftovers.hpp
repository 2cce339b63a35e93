// Reports the parts of a PNML file that were not understood.

#pragma once

#include <map>
#include <string>

#include "formats/xml.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// Examines what no dialect has read, so that nothing with a meaning is dropped silently.
class Leftovers {
public:
    /// Throws Error for an attribute or unread child of `element` that may change how the net behaves.
    void check(const Element& element);
    /// Adds notes that name the harmless elements that were ignored.
    void add_notes(Net& net) const;

private:
    std::map<std::string, int> first_lines_;
};

}  // namespace pnsim::formats
