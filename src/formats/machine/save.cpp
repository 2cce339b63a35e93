#include <algorithm>

#include "formats/machine/forms.hpp"
#include "support/words.hpp"

namespace pnsim {

MachineFormat machine_format_of(const std::filesystem::path& file) {
    const std::string extension = lower_case(file.extension().string());
    if (extension == ".csv") return MachineFormat::csv;
    if (extension == ".tsv") return MachineFormat::tsv;
    if (extension == ".pnml" || extension == ".xml") return MachineFormat::pnml;
    if (extension == ".dot" || extension == ".gv") return MachineFormat::dot;
    if (extension == ".kiss2" || extension == ".kiss") return MachineFormat::kiss2;
    if (extension == ".jff") return MachineFormat::jflap;
    if (extension == ".att") return MachineFormat::att;
    throw Error(SourcePosition::in(file.string()), "the extension names no format of machines",
                "Use .csv, .tsv, .pnml, .dot, .jff, .kiss2 or .att; pnsim draw makes pictures");
}

Written write_machine(const Machine& machine, MachineFormat format, TableLayout layout) {
    check(machine);
    if (machine.is_acceptor() && (format == MachineFormat::pnml || format == MachineFormat::kiss2))
        throw Error(machine.position, "PNML and KISS2 have no accepting states",
                    "Write .csv, .tsv, .dot, .jff or .att");
    if (!machine.is_acceptor() && format == MachineFormat::att)
        throw Error(machine.position, ".att is written only for acceptors", "Write .csv, .dot, .jff or .kiss2");
    if (format == MachineFormat::pnml) return formats::write_machine_pnml(machine);
    if (format == MachineFormat::jflap) return formats::write_jflap(machine);
    Written written;
    if (format == MachineFormat::dot) {
        written = formats::write_dot(machine);
    } else if (format == MachineFormat::att) {
        written = formats::write_att(machine);
    } else if (format == MachineFormat::kiss2) {
        written = formats::write_kiss2(machine);
    } else {
        written = formats::write_machine_table(machine, layout,
                                               format == MachineFormat::tsv ? std::optional('\t') : std::nullopt);
    }
    if (machine.start == no_state)
        written.notes.emplace_back("The machine has no start state, but a reader of this file will assume one.");
    return written;
}

void formats::note_idle_entries(const Machine& machine, Written& written) {
    const bool is_of_second_kind = machine.kind == MachineKind::second_kind;
    std::vector<bool> entered(is_of_second_kind ? machine.output.size() : 0);
    std::vector<bool> read(machine.inputs.size());
    bool has_idle_output = false;
    const auto look_at = [&](const Move& move) {
        has_idle_output = has_idle_output || move.to == no_state;
        if (move.to == no_state || move.input == empty_input) return;
        read[move.input] = true;
        if (is_of_second_kind) entered[machine.cell(move.to, move.input)] = true;
    };
    std::ranges::for_each(machine.rows, look_at);
    for (std::uint32_t z = 0; z < machine.states.size() && !machine.is_listed(); ++z)
        std::ranges::for_each(machine.moves_from(StateIndex{z}), look_at);
    for (std::size_t cell = 0; cell < entered.size(); ++cell)
        has_idle_output = has_idle_output || (!entered[cell] && machine.output[cell] != no_output);
    if (has_idle_output)
        written.notes.emplace_back("The entries of the output matrix that no move gives are left out.");
    if (machine.input_bits == 0 && std::ranges::count(read, false) > 0)
        written.notes.emplace_back("The inputs that have no move in any state are left out.");
}

}  // namespace pnsim
