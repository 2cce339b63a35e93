// `pnsim info`: describes a model without running it.
#include "machine_commands.hpp"
#include "pnsim/experiment/describe.hpp"

namespace pnsim::cli {

Exit info(const Net& net, const Arguments& arguments) {
    Description description = describe(net);
    print_answer(description, arguments);
    return Exit::answer;
}

Command info_command() {
    return {.name = "info",
            .help = "Show what was read, assumed and ignored",
            .example = "pnsim info pnml/finite-buffer.pn --set serve.servers=2",
            .options = with_model_options({start_option()}),
            .execute = [](const Arguments& arguments) {
                return with_model(
                    arguments, [&](const Net& net) { return info(net, arguments); },
                    [&](const Machine& machine) { return info(machine, arguments); });
            }};
}

}  // namespace pnsim::cli
