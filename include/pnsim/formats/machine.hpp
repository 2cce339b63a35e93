// Machines from and to files. Each function throws Error, with the place in the file, for what it cannot read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <variant>

#include "pnsim/formats/load.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/model/machine.hpp"

namespace pnsim {

/// A table, KISS2, JFLAP, a state-machine net, or with LoadOptions::read_dot, DOT.
[[nodiscard]] Machine load_machine(const std::filesystem::path& file, const LoadOptions& options = {});
/// `name` stands for the file, in messages and for its extension.
[[nodiscard]] Machine read_machine(std::string_view bytes, const std::string& name = "machine",
                                   const LoadOptions& options = {});

using Model = std::variant<Net, Machine>;

/// Whichever the file holds. PNML holds a machine if it says its kind.
[[nodiscard]] Model load_net_or_machine(const std::filesystem::path& file, const LoadOptions& options = {});

enum class MachineFormat : std::uint8_t { csv, tsv, pnml, dot, kiss2 };

/// By the extension. Throws Error for another.
[[nodiscard]] MachineFormat machine_format_of(const std::filesystem::path& file);

/// Of CSV and TSV.
enum class TableLayout : std::uint8_t {
    automatic,    ///< the first of the others that can hold the machine
    table,        ///< the semicolon table; not for the second kind
    matrices,     ///< a `next` block and an `output` block
    connections,  ///< states by states; the only one for a nondeterministic machine
};

/// Reading the text gives an equivalent machine.
[[nodiscard]] Written write_machine(const Machine& machine, MachineFormat format,
                                    TableLayout layout = TableLayout::automatic);

using TakeInput = std::function<void(std::string_view input)>;

/// Calls `take` with each input in the text. That is all of it, if the machine has such an input. Else it is split at
/// blanks, commas and semicolons; and where every input is one character, into those.
void split_word(std::string_view text, const Machine& machine, const TakeInput& take);
/// The same for each line of a stream of any length.
void read_word(std::istream& stream, const SourcePosition& source, const Machine& machine, const TakeInput& take);

}  // namespace pnsim
