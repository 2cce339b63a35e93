#pragma once

#include "formats/pnml/machine_labels.hpp"
#include "formats/xml.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// The one walk over a PNML document, whose root is <pnml> or <net>: its pages, nodes, references and arcs.
[[nodiscard]] Net read_pnml(const XmlDocument& document, const LoadOptions& options, MachineLabels& labels);

}  // namespace pnsim::formats
