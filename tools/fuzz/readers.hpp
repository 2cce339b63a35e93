// The fuzzing target for the readers of expressions, .pn text, blocks, PNML, and machines' tables and KISS2.
// libFuzzer calls it from readers.cpp, and the tests from tests/formats/mutation_test.cpp.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

#include "pnsim/automata/operations.hpp"
#include "pnsim/experiment/describe.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/net/flatten.hpp"

namespace pnsim::fuzz {

/// The minimal machine, written and read again, must do what the machine does. Returns whether the bytes are a machine.
inline bool try_as_machine(std::string_view bytes) {
    Machine machine;
    std::string written;
    try {
        machine = read_machine(bytes, "f.txt");
        std::ignore = describe(machine);
        written = write_machine(minimize(machine).machine, MachineFormat::csv).text;
    } catch (const Error&) {
        return false;
    }
    if (!compare(machine, read_machine(written, "f.csv")).are_equivalent())
        throw std::logic_error("The minimal machine is not equivalent:\n" + written);
    return true;
}

/// The net, written in each format and read again, must keep its nodes. Returns whether the bytes are a net.
inline bool try_as_net(std::string_view bytes, const char* file) {
    Net net;
    Description read;
    try {
        net = flatten(read_net(bytes, file));
        read = describe(net);
    } catch (const Error&) {
        return false;
    }
    if (read.places.empty() && read.transitions.empty()) return false;
    for (const char* copy : {"f.pnml", "f.pn", "f.csv"}) {
        Written written;
        try {
            written = write_net(net, format_of(copy));
        } catch (const Error&) {
            continue;
        }
        const auto is_about_others = [](const std::string& note) { return note.starts_with("Other tools"); };
        if (!std::ranges::all_of(written.notes, is_about_others)) continue;
        // What was written must be readable, so an Error here is a finding.
        const Description again = describe(read_net(written.text, copy));
        if (again.places.size() != read.places.size() || again.transitions.size() != read.transitions.size())
            throw std::logic_error("The copy has other nodes:\n" + written.text);
    }
    return true;
}

/// Gives the bytes to every reader, and returns whether any accepted them. Any exception is a finding.
inline bool try_readers(std::string_view bytes) {
    const auto has = [&](std::string_view part) { return bytes.find(part) != std::string_view::npos; };
    if (has("\"/") || has("../")) return false;  // A model could name a file of another folder.
    bool accepted = try_as_machine(bytes);
    for (const char* file : {"f.pn", "f.csv", "f.pnml"}) accepted = try_as_net(bytes, file) || accepted;
    return accepted;
}

}  // namespace pnsim::fuzz
