// A libFuzzer target for the readers that are our own: expressions, .pn text, blocks, and machines' tables and KISS2.
// docs/design.md says how to run it.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "pnsim/automata/operations.hpp"
#include "pnsim/experiment/describe.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/net/flatten.hpp"

namespace {

/// The minimal machine, written and read again, must do what the machine does.
void try_as_machine(std::string_view bytes) {
    pnsim::Machine machine;
    std::string written;
    try {
        machine = pnsim::read_machine(bytes, "f.txt");
        std::ignore = pnsim::describe(machine);
        written = pnsim::write_machine(pnsim::minimize(machine).machine, pnsim::MachineFormat::csv).text;
    } catch (const pnsim::Error&) {
        return;
    }
    if (!pnsim::compare(machine, pnsim::read_machine(written, "f.csv")).are_equivalent()) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);  // NOLINT(*-reinterpret-cast)
    if (bytes.find("\"/") != std::string_view::npos || bytes.find("../") != std::string_view::npos)
        return 0;  // no other folder's files
    try_as_machine(bytes);
    for (const char* file : {"f.pn", "f.csv"}) {
        pnsim::Net net;
        pnsim::Description read;
        try {
            net = pnsim::flatten(pnsim::read_net(bytes, file));
            read = pnsim::describe(net);
        } catch (const pnsim::Error&) {
            continue;
        }
        if (read.places.empty() && read.transitions.empty()) continue;
        // What was written must be readable, so an Error in reading it is a finding.
        for (const char* copy : {"f.pnml", "f.pn", "f.csv"}) {
            pnsim::Written written;
            try {
                written = pnsim::write_net(net, pnsim::format_of(copy));
            } catch (const pnsim::Error&) {
                continue;
            }
            const auto is_about_others = [](const std::string& note) { return note.starts_with("Other tools"); };
            if (!std::ranges::all_of(written.notes, is_about_others)) continue;
            const pnsim::Description again = pnsim::describe(pnsim::read_net(written.text, copy));
            if (again.places.size() != read.places.size() || again.transitions.size() != read.transitions.size())
                std::abort();
        }
    }
    return 0;
}
