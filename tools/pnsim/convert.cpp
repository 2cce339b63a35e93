// `pnsim convert`: writes a model in another format.
#include "machine_commands.hpp"
#include "output_file.hpp"
#include "pnsim/experiment/describe.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/net/constants.hpp"

namespace pnsim::cli {
namespace {

Exit convert_net(const Net& net, const Arguments& arguments) {
    const std::string path = arguments.text("-o").value();
    const Format format = format_of(path);
    Description description = describe(net);  // a bad model is refused here, and not when the copy is opened

    const Constants constants(net);
    const auto value_of = [&](const Expression& expression) -> std::optional<double> {
        try {
            return constants.value_of(expression);
        } catch (const Error&) {
            return std::nullopt;  // it depends on the marking
        }
    };
    const Written written = write_net(net, format, {value_of});
    OutputFile file(path);
    file.write(written.text);
    file.commit();

    description.notes.insert(description.notes.end(), written.notes.begin(), written.notes.end());
    if (net.dialect.ends_with("modules")) {
        description.notes.emplace_back(
            "Loops and modules are written out for the present parameters, which no longer change their size.");
    }
    description.notes = with_flags(std::move(description.notes));
    if (arguments.has("--json")) print(as_json(description));
    print_notes(description.notes);
    return Exit::answer;
}

Exit convert_machine(const Machine& machine, const Arguments& arguments) {
    const Notes notes = save(machine, machine.notes, arguments);
    if (arguments.has("--json")) print(as_json(machine, describe(machine), with_flags(notes)));
    print_notes(notes);
    return Exit::answer;
}

Exit convert(const Arguments& arguments) {
    if (!arguments.has("-o"))
        throw Error({}, "convert needs a file to write",
                    "Add -o FILE, ending in .pnml, .pn, .csv, .tsv, .dot, .jff, .kiss2 or .att");
    return with_model(
        arguments, [&](const Net& net) { return convert_net(net, arguments); },
        [&](const Machine& machine) { return convert_machine(machine, arguments); });
}

}  // namespace

Command convert_command() {
    return {.name = "convert",
            .help = "Write a net or a machine in another form",
            .example = "pnsim convert pnml/service-cycle.pnml -o net.pn",
            .options = with_model_options(
                {{"-o", "FILE", "The file to write: .pnml, .csv, .tsv; a net .pn; a machine .dot, .jff, .kiss2, .att"},
                 layout_option(),
                 start_option()}),
            .execute = convert};
}

}  // namespace pnsim::cli
