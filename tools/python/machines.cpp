// Gives Python the finite automata and their operations.
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bindings.hpp"
#include "options.hpp"
#include "pnsim/automata/dont_cares.hpp"
#include "pnsim/automata/machine_run.hpp"
#include "pnsim/automata/operations.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/graphviz/machine.hpp"
#include "pnsim/report/machine.hpp"
#include "waiting.hpp"

namespace pnsim::python {
namespace {

Machine load_automaton(const std::string& file, const std::optional<std::string>& content, const std::string& encoding,
                       const std::string& net, bool transpose) {
    const LoadOptions options{.encoding = encoding, .net = net, .read_dot = read_dot, .transpose = transpose};
    return content ? read_machine(*content, file, options) : load_machine(file, options);
}

/// A move is a state, an input, a next state and an output, and an empty input is ε. `outputs` has pairs of a state and
/// its output.
Machine build_machine(const std::string& kind, const std::vector<Texts>& moves, const Texts& starts,
                      const Texts& accepting, const std::vector<Texts>& outputs) {
    using enum MachineKind;
    for (const MachineKind known : {mealy, second_kind, moore, acceptor}) {
        if (name_of(known) != kind) continue;
        MachineBuilder builder(known);
        for (const Texts& state : outputs) builder.state(state.at(0), state.at(1));
        for (const Texts& move : moves) {
            move.at(1).empty() ? builder.empty_move(move[0], move.at(2))
                               : builder.move(move[0], move[1], move.at(2), move.at(3));
        }
        for (const std::string& state : starts) starts.size() > 1 ? builder.add_start(state) : builder.start(state);
        for (const std::string& state : accepting) builder.accept(state);
        return builder.build();
    }
    throw Error(SourcePosition::in("`kind`"), "'" + kind + "' is no kind of machine",
                "Give mealy, second-kind, moore or acceptor");
}

/// An operation on one machine ignores `second`.
Machine transform(const std::string& operation, const Machine& first, const Machine& second,
                  std::optional<std::uint64_t> most_states) {
    const AcceptorLimits limits{most_states.value_or(AcceptorLimits{}.most_states)};
    const std::map<std::string, std::function<Machine()>> operations{
        {"minimize", [&] { return minimize(first, {.limits = limits}).machine; }},
        {"minimize_complete", [&] { return minimize(first, {.complete = true, .limits = limits}).machine; }},
        {"to_mealy", [&] { return to_mealy(first); }},
        {"to_moore", [&] { return to_moore(first); }},
        {"determinize", [&] { return determinize(first, {.limits = limits}).machine; }},
        {"complement", [&] { return complement(first, limits); }},
        {"star", [&] { return star(first); }},
        {"reverse", [&] { return reverse(first); }},
        {"intersect", [&] { return intersect(first, second, limits); }},
        {"union", [&] { return unite(first, second); }},
        {"concatenate", [&] { return concatenate(first, second); }},
        {"series", [&] { return compose(first, second, Wiring::series); }},
        {"parallel", [&] { return compose(first, second, Wiring::parallel); }},
        {"feedback", [&] { return compose(first, second, Wiring::feedback); }},
    };
    return operations.at(operation)();
}

Machine reduce(const Machine& machine, double seconds) {
    Machine least;
    wait_for(
        [&](const Job& job) {
            least = minimize_with_dont_cares(machine, {seconds, job.stop}).machine;
        },
        py::none());
    return least;
}

Answer relate(const std::string& relation, const Machine& first, const Machine& second,
              std::optional<std::uint64_t> most_states) {
    const AcceptorLimits limits{most_states.value_or(AcceptorLimits{}.most_states)};
    if (relation == "covers") return answer_of(shared(covers(first, second)));
    return answer_of(shared(relation == "includes" ? includes(first, second, limits) : compare(first, second, limits)));
}

Answer machine_answer(const std::shared_ptr<Machine>& machine) {
    Answer answer;
    answer.forms["json"] = [machine](const View&) {
        return Rendered{as_json(*machine, describe(*machine), machine->notes, {.moves = true})};
    };
    answer.forms["table"] = [machine](const View& view) {
        return Rendered{as_table(*machine, describe(*machine), view.table)};
    };
    answer.forms["picture"] = [machine](const View& view) {
        return draw(*machine, picture_format(view.file), view.look);
    };
    answer.forms["model"] = [machine](const View& view) {
        Written text = write_machine(*machine, machine_format_of(view.file));
        return Rendered{std::move(text.text), std::move(text.notes)};
    };
    return answer;
}

Texts inputs_in(const Machine& machine, const std::string& word) {
    Texts inputs;
    split_word(word, machine, [&](std::string_view input) { inputs.emplace_back(input); });
    return inputs;
}

Texts outputs_for(MachineRun& stepper, const Texts& word) {
    Texts outputs;
    for (const std::string& input : word) outputs.emplace_back(stepper.step(input));
    return outputs;
}

bool accepts_after(AcceptorRun& stepper, const Texts& word) {
    for (const std::string& input : word) stepper.step(input);
    return stepper.accepts();
}

Texts states_of(const AcceptorRun& stepper) {
    Texts names;
    for (const std::uint32_t state : stepper.states()) names.emplace_back(stepper.machine().states[state]);
    return names;
}

}  // namespace

void bind_machines(py::module_& core) {
    py::class_<Machine, std::shared_ptr<Machine>>(core, "Machine")
        .def("answer", machine_answer)
        .def("kind", [](const Machine& machine) { return std::string(name_of(machine.kind)); })
        .def("states", [](const Machine& machine) { return machine.states.all(); })
        .def("inputs", [](const Machine& machine) { return machine.inputs.all(); })
        .def("notes", [](const Machine& machine) { return Texts(machine.notes); })
        .def("inputs_in", inputs_in)
        .def("with_inputs", with_inputs, WithoutGil())
        .def("reduce", reduce)
        .def("to_regex", to_regex, WithoutGil());
    core.def("load_machine", load_automaton, WithoutGil());
    core.def("build_machine", build_machine, WithoutGil());
    core.def("from_regex", from_regex, WithoutGil());
    core.def("transform", transform, WithoutGil());
    core.def("relate", relate, WithoutGil());

    py::class_<MachineRun>(core, "MachineRun")
        .def(py::init<Machine>())
        .def("feed", outputs_for)
        .def("state", [](const MachineRun& stepper) { return std::string(stepper.name(stepper.state())); });
    py::class_<AcceptorRun>(core, "AcceptorRun")
        .def(py::init<Machine>())
        .def("feed", accepts_after)
        .def("states", states_of);
}

}  // namespace pnsim::python
