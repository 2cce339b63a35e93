// The subcommands of `pnsim fsm`, which work on automata.
#include <algorithm>
#include <iterator>
#include <utility>

#include "machine_commands.hpp"
#include "output_file.hpp"
#include "pnsim/automata/dont_cares.hpp"

namespace pnsim::cli {
namespace {

TableLayout layout_of(const Arguments& arguments, MachineFormat format) {
    const std::optional<std::string> word = arguments.text("--layout");
    if (!word) return TableLayout::automatic;
    if (format != MachineFormat::csv && format != MachineFormat::tsv)
        throw Error(SourcePosition::in("--layout"), "this is for .csv and .tsv", "Leave it out");
    if (word == "table") return TableLayout::table;
    if (word == "matrices") return TableLayout::matrices;
    if (word == "connections") return TableLayout::connections;
    throw Error(SourcePosition::in("--layout"), "'" + *word + "' is no layout", "Write table, matrices or connections");
}

Exit minimize_freely(const Machine& machine, const Arguments& arguments) {
    for (const char* option : {"--steps", "--complete"}) {
        if (arguments.has(option))
            throw Error(SourcePosition::in(option), "this is not for --dont-care", "Leave it out");
    }
    DontCareOptions options;
    if (const auto seconds = arguments.count("--seconds")) options.seconds = static_cast<double>(*seconds);
    const Reduced least = minimize_with_dont_cares(machine, options);
    return give(least.machine, machine.notes, arguments, {.original = &machine, .cover = &least.cover});
}

Exit minimize_machine(const Arguments& arguments) {
    const Machine machine = first_machine(arguments);
    if (arguments.has("--dont-care")) return minimize_freely(machine, arguments);
    if (arguments.has("--seconds"))
        throw Error(SourcePosition::in("--seconds"), "this is for --dont-care", "Add that, or leave it out");
    const Minimized least = minimize(machine, {.steps = arguments.has("--steps"),
                                               .complete = arguments.has("--complete"),
                                               .limits = acceptor_limits(arguments)});
    return give(least.machine, machine.notes, arguments,
                {.original = least.subsets ? &*least.subsets : &machine, .equivalence = &least.equivalence});
}

Exit compare_machines(const Arguments& arguments) {
    return answer_about_both(arguments, [&](const Machine& first, const Machine& second) {
        return compare(first, second, acceptor_limits(arguments));
    });
}

template <Machine (*convert)(const Machine&)>
Exit convert_kind(const Arguments& arguments) {
    const Machine machine = first_machine(arguments);
    return give(convert(machine), machine.notes, arguments);
}

Exit compose_machines(const Arguments& arguments) {
    std::vector<Wiring> asked;
    for (const auto& [option, wiring] :
         {std::pair("--series", Wiring::series), {"--parallel", Wiring::parallel}, {"--feedback", Wiring::feedback}}) {
        if (arguments.has(option)) asked.push_back(wiring);
    }
    if (asked.size() > 1)
        throw Error({}, "two ways of joining are named", "Keep one of --series, --parallel and --feedback");
    const auto [first, second] = both_machines(arguments);
    return give(compose(first, second, asked.empty() ? Wiring::series : asked.front()), first.notes + second.notes,
                arguments);
}

}  // namespace

Notes operator+(Notes first, const Notes& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Option start_option() { return {"--start", "STATE", "Start the machine in this state; of two, the first"}; }

Option layout_option() { return {"--layout", "NAME", "Of a machine's .csv or .tsv: table, matrices or connections"}; }

std::vector<Option> with_machine_options(std::vector<Option> own) {
    own.push_back(start_option());
    for (const Option& option : with_model_options({})) {
        if (option.name == "--net" || option.name == "--encoding" || option.value.empty()) own.push_back(option);
    }
    return own;
}

std::vector<Option> with_result_options(std::vector<Option> own) {
    own.insert(own.end(),
               {{"-o", "FILE", "Write the result: .csv, .tsv, .pnml, .dot, .jff, .kiss2 or .att"}, layout_option()});
    return with_machine_options(std::move(own));
}

Machine first_machine(const Arguments& arguments) {
    if (arguments.operands.empty())
        throw Error({}, "no machine is named", "Give its file, such as pnml/hysteresis.csv, or re:PATTERN");
    return over_named_inputs(started(load_machine(arguments.model(), load_options(arguments)), arguments), arguments);
}

std::pair<Machine, Machine> both_machines(const Arguments& arguments) {
    if (arguments.operands.size() != 2) throw Error({}, "this needs two machines", "Name two files");
    Machine first = first_machine(arguments);
    Machine second = over_named_inputs(load_machine(arguments.operands[1], load_options(arguments)), arguments);
    return {std::move(first), std::move(second)};
}

Machine started(Machine machine, const Arguments& arguments) {
    const std::optional<std::string> name = arguments.text("--start");
    if (!name) return machine;
    machine.start = StateIndex{machine.states.find(*name)};
    machine.other_starts.clear();
    if (machine.start == no_state)
        throw Error(SourcePosition::in("--start"), "the machine has no state '" + *name + "'",
                    "pnsim info lists the states");
    std::erase_if(machine.notes, [](const Note& note) { return note.code() == DiagnosticCode::assumed_start; });
    return machine;
}

Exit info(const Machine& machine, const Arguments& arguments) {
    const MachineDescription found = describe(machine);
    print(arguments.has("--json") ? as_json(machine, found, with_flags(machine.notes))
                                  : as_table(machine, found, table_options(arguments)));
    print_notes(machine.notes);
    return Exit::answer;
}

Exit give(const Machine& result, const Notes& notes, const Arguments& arguments, MachineJsonOptions origin) {
    const Notes all = save(result, notes + result.notes, arguments);
    origin.moves = !arguments.has("-o");
    if (arguments.has("--json")) {
        print(as_json(result, describe(result), with_flags(all), origin));
    } else {
        const TableOptions table = table_options(arguments);
        if (origin.equivalence != nullptr) print(as_table(*origin.original, *origin.equivalence, table));
        if (origin.subsets != nullptr) print(as_table(*origin.original, *origin.subsets, table));
        if (origin.cover != nullptr) print(as_table(*origin.original, result, *origin.cover, table));
        print(origin.moves ? as_table(result, table) : summary_of(result));
    }
    print_notes(all);
    return Exit::answer;
}

Exit answer_about_both(const Arguments& arguments,
                       const std::function<Comparison(const Machine&, const Machine&)>& relate) {
    const auto [first, second] = both_machines(arguments);
    Comparison found = relate(first, second);
    found.notes = first.notes + second.notes + found.notes;
    print_answer(found, arguments);
    return found.holds() ? Exit::answer : Exit::check_failed;
}

Notes save(const Machine& machine, Notes notes, const Arguments& arguments) {
    constexpr std::uint32_t max_bits_to_expand = 8;
    const std::optional<std::string> path = arguments.text("-o");
    if (!path) return notes;
    const MachineFormat format = machine_format_of(*path);
    const TableLayout layout = layout_of(arguments, format);
    // Only KISS2 knows cubes, so for other tools a few bits are better written out.
    const bool has_cubes = machine.input_bits > 0 && format != MachineFormat::kiss2;
    const bool expands = has_cubes && machine.input_bits <= max_bits_to_expand && describe(machine).is_deterministic();
    if (has_cubes && !expands)
        notes.emplace_back("The inputs are written as cubes, which other tools will take for plain names.");
    const Written written =
        expands ? write_machine(expand_cubes(machine), format, layout) : write_machine(machine, format, layout);
    OutputFile file(*path);
    file.write(written.text);
    file.commit();
    return std::move(notes) + written.notes;
}

std::vector<Command> machine_commands() {
    std::vector<Command> commands{
        machine_run_command(),
        {.name = "fsm info",
         .help = "Show its table, unreachable states, gaps and conflicts",
         .example = "pnsim fsm info pnml/traffic-light.csv",
         .options = with_machine_options({}),
         .execute = [](const Arguments& arguments) { return info(first_machine(arguments), arguments); }},
        {.name = "fsm minimize",
         .help = "Merge the states that no word tells apart",
         .example = "pnsim fsm minimize pnml/detector.csv --steps -o small.csv",
         .options = with_result_options(
             {{"--steps", "", "Show the successive partitions"},
              {"--dont-care", "", "Fill the gaps and the open outputs so that the fewest states are left"},
              {"--seconds", "N", "With --dont-care: give the best result found after this long (20)"},
              {"--complete", "", "Of an acceptor: add a dead state, so that no move is missing"},
              inputs_option(),
              limit_option()}),
         .execute = minimize_machine},
        {.name = "fsm to-mealy",
         .help = "Make the equivalent Mealy machine",
         .example = "pnsim fsm to-mealy pnml/traffic-light.csv -o mealy.dot",
         .options = with_result_options({}),
         .execute = convert_kind<to_mealy>},
        {.name = "fsm to-moore",
         .help = "Make the equivalent Moore machine",
         .example = "pnsim fsm to-moore pnml/hysteresis.csv -o moore.csv",
         .options = with_result_options({}),
         .execute = convert_kind<to_moore>},
        {.name = "fsm equiv",
         .help = "Say whether two are equivalent, or find a shortest word that differs",
         .example = "pnsim fsm equiv pnml/detector.csv small.csv",
         .options = with_machine_options({limit_option()}),
         .execute = compare_machines,
         .more_operands = "OTHER"},
        {.name = "fsm covers",
         .help = "Say whether the first does all that the second specifies",
         .example = "pnsim fsm covers small.csv pnml/detector.csv",
         .options = with_machine_options({}),
         .execute = [](const Arguments& arguments) { return answer_about_both(arguments, covers); },
         .more_operands = "OTHER"},
        {.name = "fsm compose",
         .help = "Join two in series, in parallel or with feedback",
         .example = "pnsim fsm compose pnml/detector.csv pnml/detector.csv -o both.csv",
         .options = with_result_options(
             {{"--series", "", "The second reads the first's outputs (the default)"},
              {"--parallel", "", "Both read the inputs; an output is the pair y+v"},
              {"--feedback", "", "As in series, and the first reads pairs x+v of an input and the second's output"}}),
         .execute = compose_machines,
         .more_operands = "OTHER"},
    };
    std::ranges::move(acceptor_commands(), std::back_inserter(commands));
    return commands;
}

}  // namespace pnsim::cli
