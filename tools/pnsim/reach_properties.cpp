// `pnsim reach --properties`: answers a formula file of the Model Checking Contest.
#include "marking_commands.hpp"
#include "pnsim/analysis/properties.hpp"
#include "pnsim/formats/properties.hpp"
#include "pnsim/report/properties.hpp"
#include "terminal.hpp"

namespace pnsim::cli {

Exit reach_properties(const Net& net, const ReachOptions& as_reach, const Arguments& arguments) {
    for (const char* option :
         {"-o", "--rates", "--find", "--assert", "--ctl", "--final", "--states", "--edges", "--levels", "--count"}) {
        if (arguments.has(option))
            throw Error(SourcePosition::in(option), "--properties answers only its own file", "Ask in two commands");
    }
    const std::vector<Property> properties = load_properties(
        *arguments.text("--properties"), net, {.before_reading = load_options(arguments).before_reading});
    const Interruption interruption;
    ProgressBar bar;
    PropertyOptions options{as_reach.plain, as_reach.untimed, as_reach.method, as_reach.limits};
    options.limits.stop = interruption.token();
    if (ProgressBar::has_a_terminal())
        options.progress = [&](std::size_t answered) { bar.show_answered(answered, properties.size()); };
    PropertyAnswers found = check_properties(net, properties, options);
    bar.clear();
    print_answer(found, arguments);
    return found.is_complete() ? Exit::answer : Exit::partial;
}

}  // namespace pnsim::cli
