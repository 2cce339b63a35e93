// The parts of the extension module pnsim._core. pnsim/_core.pyi lists what they define.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace pnsim::python {

namespace py = pybind11;

/// A call with this guard lets other threads run Python meanwhile.
using WithoutGil = py::call_guard<py::gil_scoped_release>;

void bind_machines(py::module_& core);
void bind_simulation(py::module_& core);

}  // namespace pnsim::python
