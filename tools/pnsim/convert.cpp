#include "command.hpp"
#include "output_file.hpp"
#include "pnsim/experiment/describe.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/net/constants.hpp"

namespace pnsim::cli {
namespace {

Exit convert(const Arguments& arguments) {
    const auto path = arguments.text("-o");
    if (!path) throw Error({}, "convert needs a file to write", "Add -o FILE, ending in .pnml, .pn, .csv or .tsv");
    const Format format = format_of(*path);
    const Net net = load_model(arguments);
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
    OutputFile file(*path, arguments.model());
    file.write(written.text);
    file.commit();

    description.notes.insert(description.notes.end(), written.notes.begin(), written.notes.end());
    if (net.dialect.ends_with("modules")) {
        description.notes.emplace_back(
            "Loops and modules are written out for the present parameters, which no longer change their size.");
    }
    if (arguments.has("--json")) print(as_json(description));
    print_notes(description.notes);
    return Exit::answer;
}

}  // namespace

Command convert_command() {
    return {.name = "convert",
            .help = "Write a net as PNML, .pn text or CSV",
            .example = "pnsim convert net.pnml -o net.pn",
            .options = with_model_options({{"-o", "FILE", "The file to write: .pnml, .pn, .csv or .tsv"}}),
            .execute = convert};
}

}  // namespace pnsim::cli
