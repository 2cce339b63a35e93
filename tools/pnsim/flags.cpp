// How the command line spells each option that the library's messages name.
#include <array>

#include "command.hpp"

namespace pnsim::cli {
namespace {

constexpr auto flags = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"AcceptorLimits::most_states", "--max-states"},
    {"DeterminizeOptions::steps", "--steps"},
    {"DontCareOptions::seconds", "--seconds"},
    {"LoadOptions::encoding", "--encoding"},
    {"LoadOptions::net", "--net"},
    {"LoadOptions::transpose", "--transpose"},
    {"Machine::start", "--start"},
    {"MatrixFiles::incidence", "--incidence"},
    {"MatrixFiles::marking", "--marking"},
    {"MatrixFiles::post", "--post"},
    {"MatrixFiles::pre", "--pre"},
    {"MinimizeOptions::complete", "--complete"},
    {"MinimizeOptions::steps", "--steps"},
    {"Queue::arrival_rates", "--arrival-rate"},
    {"Queue::max_sojourn", "--max-sojourn"},
    {"Queue::max_wait", "--max-wait"},
    {"Queue::patience_mean", "--patience-mean"},
    {"Queue::preemptive", "--preemptive"},
    {"Queue::service_means", "--service-mean"},
    {"Queue::service_sds", "--service-sd"},
    {"Queue::within", "--within"},
    {"ReachOptions::all_levels", "--levels"},
    {"ReachOptions::formulas", "--ctl"},
    {"ReachOptions::final_markings", "--final"},
    {"ReachOptions::method", "--method"},
    {"ReachOptions::untimed", "--untimed"},
    {"RunOptions::budget", "--budget"},
    {"RunOptions::confidence", "--confidence"},
    {"RunOptions::departure", "--customers"},
    {"RunOptions::every", "--every"},
    {"RunOptions::firings", "--firings"},
    {"RunOptions::precision", "--precision"},
    {"RunOptions::ranks", "--mpi"},
    {"RunOptions::replications", "--replications"},
    {"RunOptions::step", "--step"},
    {"RunOptions::stop_after", "--stop-after"},
    {"RunOptions::stop_when", "--stop-when"},
    {"RunOptions::until", "--until"},
    {"RunOptions::warmup", "--warmup"},
    {"SearchLimits::most_bytes", "--max-memory"},
    {"SearchLimits::most_states", "--max-states"},
    {"SolveOptions::every", "--every"},
    {"SolveOptions::stop_when", "--stop-when"},
    {"SolveOptions::until", "--until"},
    {"StructureOptions::most_work", "--max-work"},
    {"SweepOptions::exact", "--exact"},
    {"SweepOptions::factors", "--vary"},
    {"SweepOptions::fit", "--fit"},
    {"SweepOptions::goals", "--first"},
    {"SweepOptions::shown", "--show"},
    {"SweepPlan::labels", "--label"},
    {"TableOptions::most_rows", "--all"},
    {"apply_file()", "--with"},
    {"as_csv()", "--csv"},
    {"as_json()", "--json"},
    {"docs/guides/automata.md", "pnsim --help"},
    {"factorial_plan()", "--factorial"},
    {"includes()", "pnsim fsm includes"},
    {"latin_hypercube()", "--latin"},
    {"load_machine()", "pnsim fsm --help"},
    {"minimize_with_dont_cares()", "--dont-care"},
    {"queue_as_text()", "-o"},
    {"queue_as_text(queue)", "-o queue.pn"},
    {"set()", "--set"},
    {"set_flow()", "--flow"},
    {"with_inputs()", "--inputs"},
});

}  // namespace

const OptionSpelling with_flags{flags};

}  // namespace pnsim::cli
