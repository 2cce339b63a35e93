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
    options.most_work = work_limit(arguments).value_or(options.most_work);
    Structure found = structure(net, options);
    print_answer(found, arguments);
    return found.complete ? Exit::answer : Exit::partial;
}

}  // namespace

Command structure_command() {
    return {.name = "structure",
            .help = "Find the net's classes, siphons and traps, and what they prove",
            .example = "pnsim structure pnml/service-cycle.pnml",
            .options = with_model_options({work_limit_option()}),
            .execute = find_structure};
}

}  // namespace pnsim::cli
