// The subcommands of `pnsim fsm` that only acceptors have.
#include <utility>

#include "machine_commands.hpp"
#include "output_file.hpp"

namespace pnsim::cli {
namespace {

/// Parses "a,b,c" or "{a, b, c}". A backslash quotes the character after it.
std::vector<std::string> inputs_in(std::string_view list) {
    if (list.size() > 1 && list.starts_with('{') && list.ends_with('}')) list = list.substr(1, list.size() - 2);
    std::vector<std::string> inputs{""};
    std::string blanks;
    for (std::size_t at = 0; at < list.size(); ++at) {
        if (list[at] == ',') {
            inputs.emplace_back();
            blanks.clear();
        } else if (list[at] == ' ') {
            blanks.append(inputs.back().empty() ? "" : " ");
        } else {
            inputs.back() += std::exchange(blanks, {});
            inputs.back() += list[list[at] == '\\' && at + 1 < list.size() ? ++at : at];
        }
    }
    return inputs;
}

Exit determinize_acceptor(const Arguments& arguments) {
    const Machine acceptor = first_machine(arguments);
    const bool steps = arguments.has("--steps");
    const Determinized found = determinize(acceptor, {.steps = steps, .limits = acceptor_limits(arguments)});
    return give(found.machine, acceptor.notes, arguments,
                {.original = &acceptor, .subsets = steps ? &found.steps : nullptr});
}

Exit check_inclusion(const Arguments& arguments) {
    return answer_about_both(arguments, [&](const Machine& first, const Machine& second) {
        return includes(first, second, acceptor_limits(arguments));
    });
}

Exit write_regex(const Arguments& arguments) {
    const std::optional<std::string> path = arguments.text("-o");
    if (path && !path->ends_with(".re"))
        throw Error(SourcePosition::in("-o"), "a pattern is read back only from a .re file", "End the name in .re");
    const Machine acceptor = first_machine(arguments);
    const std::string pattern = to_regex(acceptor);
    if (path) {
        OutputFile file(*path);
        file.write(pattern + "\n");
        file.commit();
    }
    print(arguments.has("--json") ? regex_as_json(pattern, with_flags(acceptor.notes)) : pattern + "\n");
    print_notes(acceptor.notes);
    return Exit::answer;
}

using OfOne = Machine (*)(const Machine&, const AcceptorLimits&);
using OfTwo = Machine (*)(const Machine&, const Machine&, const AcceptorLimits&);

Command operation_on_one(const std::string& name, const std::string& help, std::vector<Option> options, OfOne make) {
    options.push_back(inputs_option());
    return {.name = "fsm " + name,
            .help = help,
            .example = "pnsim fsm " + name + " 're:a*b' -o result.csv",
            .options = with_result_options(std::move(options)),
            .execute = [make](const Arguments& arguments) {
                const Machine acceptor = first_machine(arguments);
                return give(make(acceptor, acceptor_limits(arguments)), acceptor.notes, arguments);
            }};
}

Command operation_on_two(const std::string& name, const std::string& help, std::vector<Option> options, OfTwo make) {
    options.push_back(inputs_option());
    return {.name = "fsm " + name,
            .help = help,
            .example = "pnsim fsm " + name + " 're:a*b' 're:ab*' -o result.csv",
            .options = with_result_options(std::move(options)),
            .execute =
                [make](const Arguments& arguments) {
                    const auto [first, second] = both_machines(arguments);
                    return give(make(first, second, acceptor_limits(arguments)), first.notes + second.notes, arguments);
                },
            .more_operands = "OTHER"};
}

}  // namespace

Option inputs_option() { return {"--inputs", "A,B,C", "Of acceptors: the inputs, in place of those that they name"}; }

Option limit_option() { return {"--max-states", "N", "Of acceptors: give up at this many subsets or pairs (1e7)"}; }

AcceptorLimits acceptor_limits(const Arguments& arguments) {
    return {.most_states = arguments.count("--max-states").value_or(AcceptorLimits{}.most_states)};
}

Machine over_named_inputs(Machine machine, const Arguments& arguments) {
    const std::optional<std::string> list = arguments.text("--inputs");
    if (!list) return machine;
    Machine result = with_inputs(machine, inputs_in(*list));
    result.notes = std::move(machine.notes) + result.notes;
    return result;
}

std::vector<Command> acceptor_commands() {
    return {
        {.name = "fsm determinize",
         .help = "Make an acceptor deterministic, by the subset construction",
         .example = "pnsim fsm determinize 're:(a|b)*abb' --steps",
         .options = with_result_options({{"--steps", "", "Show the closures and each step"}, limit_option()}),
         .execute = determinize_acceptor},
        {.name = "fsm includes",
         .help = "Say whether the first accepts every word that the second does",
         .example = "pnsim fsm includes 're:(a|b)*b' 're:a*b'",
         .options = with_machine_options({limit_option()}),
         .execute = check_inclusion,
         .more_operands = "OTHER"},
        operation_on_one("complement", "Accept the words that it rejects", {limit_option()}, complement),
        operation_on_two("intersect", "Accept the words that both accept", {limit_option()}, intersect),
        operation_on_two("union", "Accept the words that either accepts", {},
                         [](const Machine& a, const Machine& b, const AcceptorLimits&) { return unite(a, b); }),
        operation_on_two("concat", "Accept a word of the first and then one of the second", {},
                         [](const Machine& a, const Machine& b, const AcceptorLimits&) { return concatenate(a, b); }),
        operation_on_one("star", "Accept any number of its words in a row", {},
                         [](const Machine& a, const AcceptorLimits&) { return star(a); }),
        operation_on_one("reverse", "Accept its words read backwards", {},
                         [](const Machine& a, const AcceptorLimits&) { return reverse(a); }),
        {.name = "fsm to-regex",
         .help = "Write an acceptor as a regular expression",
         .example = "pnsim fsm to-regex pnml/multiple-of-three.csv",
         .options = with_machine_options({{"-o", "FILE.re", "Write the pattern"}}),
         .execute = write_regex},
    };
}

}  // namespace pnsim::cli
