#pragma once

#include <map>
#include <string>

#include "formats/xml.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// Goes through what no dialect understood, so that no meaning is dropped in silence.
class Leftovers {
public:
    /// Throws Error for an attribute or unread child of `element` that may change how the net behaves.
    void check(const Element& element);
    /// Names the rest.
    void add_notes(Net& net) const;

private:
    std::map<std::string, int> first_lines_;
};

}  // namespace pnsim::formats
