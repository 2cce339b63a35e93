// `pnsim invariants`: prints a net's place and transition invariants.
#include "pnsim/analysis/invariants.hpp"

#include "marking_commands.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

Exit find_invariants(const Arguments& arguments) {
    const Net net = load_model(arguments);
    const Interruption interruption;
    InvariantOptions options{.stop = interruption.token()};
    options.most_work = work_limit(arguments).value_or(options.most_work);
    Invariants found = invariants(net, options);
    if (!found.is_complete())
        found.notes.emplace_back("Some invariants are missing. A higher --max-work looks for longer.");
    print_answer(found, arguments);
    return found.is_complete() ? Exit::answer : Exit::partial;
}

}  // namespace

Command invariants_command() {
    return {.name = "invariants",
            .help = "Find the place and transition invariants",
            .example = "pnsim invariants pnml/service-cycle.pnml",
            .options = with_model_options({work_limit_option()}),
            .execute = find_invariants};
}

}  // namespace pnsim::cli
