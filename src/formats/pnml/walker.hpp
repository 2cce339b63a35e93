#pragma once

#include "formats/xml.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// The one walk over a PNML document, whose root is <pnml> or <net>: its pages, nodes, references and arcs.
[[nodiscard]] Net read_pnml(const XmlDocument& document, const LoadOptions& options);

}  // namespace pnsim::formats
