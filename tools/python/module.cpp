// Defines pnsim._core, with its errors, nets and analyses. It is thin: the package pnsim makes it feel like Python.
#include <array>

#include "bindings.hpp"
#include "operations.hpp"
#include "pnsim/experiment/describe.hpp"
#include "pnsim/model/build.hpp"
#include "pnsim/net/attach.hpp"
#include "pnsim/report/schema.hpp"
#include "waiting.hpp"

namespace pnsim::python {
namespace {

void raise_in_python(const Error& error) {
    constexpr std::array codes{"general",         "bad_option",    "needs_simulation",
                               "too_many_tokens", "limit_reached", "assumed_start"};
    const Diagnostic& parts = error.diagnostic();
    const auto code = static_cast<std::size_t>(parts.code);
    // A message may quote a path or a piece of a file that is not UTF-8, so the texts go as bytes.
    const py::object raised =
        py::module_::import("pnsim.errors")
            .attr("error_from")(py::bytes(error.what()), py::bytes(parts.position.source ? *parts.position.source : ""),
                                parts.position.line, parts.position.column, py::bytes(parts.cause),
                                py::bytes(parts.hint), codes[code < codes.size() ? code : 0], py::bytes(parts.subject));
    PyErr_SetObject(py::type::handle_of(raised).ptr(), raised.ptr());
}

/// After Ctrl-C, what the work had found by then goes with the exception.
Answer answer_from(const std::function<Answer(const Job&)>& work, const py::object& on_progress) {
    Answer answer;
    try {
        wait_for([&](const Job& job) { answer = work(job); }, on_progress);
    } catch (const py::error_already_set& raised) {
        if (raised.matches(PyExc_KeyboardInterrupt) && !answer.forms.empty())
            raised.value().attr("_pnsim_answer") = std::move(answer);
        throw;
    }
    return answer;
}

py::tuple render(const Answer& answer, const std::string& form, const std::string& file, std::size_t most_rows,
                 const Given& look) {
    View view{.file = file, .table = {.most_rows = most_rows}, .look = filled_in<DrawOptions>(look)};
    Rendered rendered;
    wait_for(
        [&](const Job& job) {
            view.stop = job.stop;
            rendered = answer.forms.at(form)(view);
        },
        py::none());
    return py::make_tuple(py::bytes(rendered.bytes), Texts(rendered.notes));
}

py::dict options_for_python() {
    py::dict all;
    for (const auto& [operation, options] : options_by_operation()) {
        py::list rows;
        for (const Option& option : options)
            rows.append(py::make_tuple(option.name, option.type, option.preset, option.help));
        all[py::str(operation)] = rows;
    }
    return all;
}

py::dict schema_for_python() {
    constexpr std::array layer_names{"optional", "list", "by_name"};
    py::dict all;
    for (const RecordSchema& record : results_schema()) {
        py::list rows;
        for (const FieldSchema& field : record.fields) {
            Texts layers;
            for (const auto layer : field.layers) layers.emplace_back(layer_names.at(static_cast<std::size_t>(layer)));
            rows.append(py::make_tuple(field.key, layers, field.type));
        }
        all[py::str(record.name)] = rows;
    }
    return all;
}

/// Reads `content`, or the file if there is none.
LoadedNet load(const std::string& file, const std::optional<std::string>& content, const std::string& encoding,
               const std::string& net, bool transpose, bool time_unit_may_change) {
    LoadedNet loaded(
        {.encoding = encoding, .net = net, .time_unit_may_change = time_unit_may_change, .transpose = transpose});
    loaded.net = content ? read_net(*content, file, loaded.loading) : load_net(file, loaded.loading);
    return loaded;
}

LoadedNet changed(LoadedNet model, const std::vector<Texts>& changes) {
    for (const Texts& change : changes) model.change(change.at(0), change.at(1), change.at(2));
    return model;
}

using Ports = std::map<std::string, std::string>;

LoadedNet with_net(LoadedNet model, const LoadedNet& part, const std::string& name, const Ports& ports,
                   const std::string& delay) {
    attach(model.net, part.net, {name, ports, delay});
    return model;
}

LoadedNet with_machine(LoadedNet model, const Machine& part, const std::string& name, const Ports& ports,
                       const std::string& delay) {
    attach(model.net, part, {name, ports, delay});
    return model;
}

std::pair<Texts, Texts> node_names(const LoadedNet& model) {
    const Description description = describe(model.expanded());
    std::pair<Texts, Texts> names;
    for (const Description::Node& place : description.places) names.first.push_back(place.name);
    for (const Description::Node& transition : description.transitions) names.second.push_back(transition.name);
    return names;
}

py::list files_of(const LoadedNet& model) {
    py::list files;
    for (const std::string& file : model.files->all()) files.append(py::bytes(file));
    return files;
}

/// Makes the call of NetBuilder that `what` names.
void add_to(NetBuilder& builder, const std::string& what, const std::string& name, const std::string& value) {
    const std::map<std::string, ArcKind> arcs{{"takes", ArcKind::input},
                                              {"puts", ArcKind::output},
                                              {"inhibitors", ArcKind::inhibitor},
                                              {"reads", ArcKind::read},
                                              {"resets", ArcKind::reset}};
    if (what == "parameter") builder.parameter(name, value);
    if (what == "class") builder.customer_class(name);
    if (what == "attribute") builder.attribute(name, py::float_(py::str(value)));
    if (what == "place") builder.place(name);
    if (what == "transition") builder.transition(name);
    if (what == "setting") builder.with(name, value);
    if (what == "flow") builder.flow(name, value);
    if (what == "measure") builder.measure(name, value);
    if (arcs.contains(what)) builder.arc(arcs.at(what), name, value);
}

void bind_nets(py::module_& core) {
    core.def("load", load, WithoutGil());
    py::class_<LoadedNet>(core, "Net")
        .def("changed", changed, WithoutGil())
        .def("with_net", with_net, WithoutGil())
        .def("with_machine", with_machine, WithoutGil())
        .def("answer", &LoadedNet::answer, WithoutGil())
        .def("node_names", node_names, WithoutGil())
        .def("files", files_of);
    py::class_<NetBuilder>(core, "NetBuilder")
        .def(py::init<>())
        .def("add", add_to)
        .def("build", [](const NetBuilder& builder, const std::string& name) {
            LoadedNet built;
            built.net = builder.build();
            built.net.name = name;
            return built;
        });
}

void bind_operations(py::module_& core) {
    py::class_<Answer>(core, "Answer").def("render", render);
    core.def("analyse",
             [](const std::string& operation, const LoadedNet& model, const Given& given, const py::object& progress) {
                 return answer_from([&](const Job& job) { return analyse(operation, model, given, job); }, progress);
             });
    core.def("sweep", [](const LoadedNet& model, const decltype(Points::factors)& factors, const std::string& plan_file,
                         const std::vector<Texts>& plan_rows, const Given& given, const py::object& progress) {
        const Points points{factors, plan_file, plan_rows};
        return answer_from([&](const Job& job) { return sweep_points(model, points, given, job); }, progress);
    });
    core.def("fit", [](const std::string& file, const std::optional<std::string>& content, const Texts& headings,
                       const Given& given, const py::object& progress) {
        return answer_from([&](const Job& job) { return fit_table(file, content, headings, given, job); }, progress);
    });
    core.def("estimate_as_text", [](double value, std::optional<double> half_width, bool never_seen) {
        return as_text(Estimate{value, half_width, never_seen});
    });
}

}  // namespace
}  // namespace pnsim::python

// NOLINTNEXTLINE(*-pro-type-*): the macro calls the C interface of Python.
PYBIND11_MODULE(_core, core) {
    using namespace pnsim::python;
    // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            if (thrown) std::rethrow_exception(thrown);
        } catch (const pnsim::Error& error) {
            raise_in_python(error);
        }
    });
    core.attr("version") = std::string(pnsim::version());
    core.attr("options") = options_for_python();
    core.attr("schema") = schema_for_python();
    bind_operations(core);
    bind_machines(core);
    bind_nets(core);
    bind_simulation(core);
}
