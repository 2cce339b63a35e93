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
    throw Error(SourcePosition::in(file.string()), "the extension names no format of machines",
                "Use .csv, .tsv, .pnml, .dot or .kiss2; pnsim draw makes pictures");
}

Written write_machine(const Machine& machine, MachineFormat format, TableLayout layout) {
    check(machine);
    if (format == MachineFormat::pnml) return formats::write_machine_pnml(machine);
    Written written;
    if (format == MachineFormat::dot) {
        written = formats::write_dot(machine);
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
    for (std::uint32_t z = 0; z < machine.states.size(); ++z) {
        for (const Move& move : machine.moves_from(StateIndex{z})) {
            has_idle_output = has_idle_output || move.to == no_state;
            if (move.to == no_state) continue;
            read[move.input] = true;
            if (is_of_second_kind) entered[machine.cell(move.to, move.input)] = true;
        }
    }
    for (std::size_t cell = 0; cell < entered.size(); ++cell)
        has_idle_output = has_idle_output || (!entered[cell] && machine.output[cell] != no_output);
    if (has_idle_output)
        written.notes.emplace_back("The entries of the output matrix that no move gives are left out.");
    if (machine.input_bits == 0 && std::ranges::count(read, false) > 0)
        written.notes.emplace_back("The inputs that have no move in any state are left out.");
}

}  // namespace pnsim
