// Reads and writes finite-state machines. Each reader throws Error, with the position, for what it cannot read.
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

/// Reads a table, KISS2, JFLAP, a state-machine net, .att, .mata or .re, and also DOT if LoadOptions::read_dot is set.
/// A path that begins with re: is a regular expression.
[[nodiscard]] Machine load_machine(const std::filesystem::path& file, const LoadOptions& options = {});
/// `name` stands for the file, in messages and for its extension.
[[nodiscard]] Machine read_machine(std::string_view bytes, const std::string& name = "machine",
                                   const LoadOptions& options = {});

/// An acceptor, with empty moves, of the words that a regular expression matches. docs/guides/acceptors.md has the
/// syntax.
[[nodiscard]] Machine from_regex(std::string_view pattern);

using Model = std::variant<Net, Machine>;

/// Reads whichever the file holds. A PNML file holds a machine if it states a kind of machine.
[[nodiscard]] Model load_net_or_machine(const std::filesystem::path& file, const LoadOptions& options = {});

enum class MachineFormat : std::uint8_t { csv, tsv, pnml, dot, kiss2, jflap, att };

/// The format that the file's extension names. Throws Error for an unknown one.
[[nodiscard]] MachineFormat machine_format_of(const std::filesystem::path& file);

/// The layout of a machine in CSV or TSV.
enum class TableLayout : std::uint8_t {
    automatic,    ///< the first of the others that can hold the machine
    table,        ///< the semicolon table; not for the second kind
    matrices,     ///< a `next` block and an `output` block
    connections,  ///< states by states; the only one for a nondeterministic machine
};

/// Writes the machine as text. Reading that text gives an equivalent machine.
[[nodiscard]] Written write_machine(const Machine& machine, MachineFormat format,
                                    TableLayout layout = TableLayout::automatic);

using TakeInput = std::function<void(std::string_view input)>;

/// Calls `take` with each input in the text. If the whole text is an input of the machine, it is not split. Otherwise
/// it is split at blanks, commas and semicolons, and into characters if every input is one character.
void split_word(std::string_view text, const Machine& machine, const TakeInput& take);
/// Applies `split_word` to each line of a stream of any length.
void read_word(std::istream& stream, const SourcePosition& source, const Machine& machine, const TakeInput& take);

}  // namespace pnsim
