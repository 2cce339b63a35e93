// The entry point of the PNML reader.

#pragma once

#include "formats/pnml/machine_labels.hpp"
#include "formats/xml.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// Reads the pages, nodes, references and arcs of a PNML document, whose root is <pnml> or <net>.
[[nodiscard]] Net read_pnml(const XmlDocument& document, const LoadOptions& options, MachineLabels& labels);

}  // namespace pnsim::formats
