// Writes the options of an exact solution as the text that is stored with its results.
#include "statespace/provenance.hpp"

#include "net/semantics/fingerprint.hpp"
#include "pnsim/net/flatten.hpp"
#include "results/option_text.hpp"

namespace pnsim::statespace {

Provenance provenance_of(const Net& given, const SolveOptions& options) {
    OptionText all;
    all.number("until", options.until).number("every", options.every);
    if (options.stop_when) all.words("stop-when", options.stop_when->text());
    if (options.limits.most_states != UINT64_MAX) all.number("max-states", options.limits.most_states);
    return {std::string(version()), net::fingerprint(Flat(given).net()), all.text};
}

}  // namespace pnsim::statespace
