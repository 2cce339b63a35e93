// Lets long work run beside Python's other threads, and keeps Ctrl-C working meanwhile.
#pragma once

#include <chrono>
#include <functional>

#include "answer.hpp"
#include "bindings.hpp"

namespace pnsim::python {

/// How long work goes on before Python gets a chance to handle Ctrl-C.
constexpr std::chrono::milliseconds time_between_signal_checks{50};

/// Runs Python's signal handlers, and throws what they raise. It needs the global lock.
inline void check_signals() {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// Does the work without the global lock. Python handles signals only on its main thread and while that holds the lock,
/// so there the work gets a thread of its own, and the caller wakes now and then. If a signal handler or `on_progress`
/// raises an exception, the work is asked to stop, and the exception is passed on once it has.
void wait_for(const std::function<void(const Job&)>& work, const py::object& on_progress);

}  // namespace pnsim::python
