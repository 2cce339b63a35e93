// `pnsim structure`: prints a net's classes, structural properties, siphons and traps.
#include "pnsim/analysis/structure.hpp"

#include "marking_commands.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

Exit find_structure(const Arguments& arguments) {
    const Net net = load_model(arguments);
    const Interruption interruption;
    StructureOptions options{.stop = interruption.token()};
    options.most_work = arguments.count("--max-work").value_or(options.most_work);
    Structure found = structure(net, options);
    print_answer(found, arguments);
    return found.complete ? Exit::answer : Exit::partial;
}

}  // namespace

Command structure_command() {
    return {.name = "structure",
            .help = "Find the net's classes, siphons and traps, and what they prove",
            .example = "pnsim structure pnml/service-cycle.pnml",
            .options = with_model_options({{"--max-work", "N", "Stop each search after this many steps (1e9)"}}),
            .execute = find_structure};
}

}  // namespace pnsim::cli
