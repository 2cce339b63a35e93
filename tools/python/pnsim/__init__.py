"""Timed Petri nets and automata, with queueing statistics.

    net = pnsim.load("pnml/service-cycle.pnml").set(mu=1.25)
    results = net.run()
    print(results.flows["jobs"].sojourn.mean)

The manual's page "Python" shows the rest.
"""

from . import _core
from .errors import Error, Interrupted
from .fits import DurationFit, LogFit
from .fitting import fit, fit_log
from .machine import Machine, MachineRun, from_regex, load_machine, parse_machine
from .net import Net, NetBuilder, load, parse
from .operations import check_properties, invariants, reach, run, solve, structure, sweep
from .pictures import Picture
from .records import Durations, Estimate, Named
from .reports import Comparison, Findings, PropertyAnswers, Reachability, Results, SweepPoint, SweepResults
from .simulation import Event, Firing, Simulation
from .waiting import Progress

__version__: str = _core.version

__all__ = [
    "Comparison", "DurationFit", "Durations", "Error", "Estimate", "Event", "Findings", "Firing", "Interrupted",
    "LogFit", "Machine", "MachineRun", "Named", "Net", "NetBuilder", "Picture", "Progress", "PropertyAnswers",
    "Reachability", "Results", "Simulation", "SweepPoint", "SweepResults", "check_properties", "fit", "fit_log",
    "from_regex", "invariants", "load", "load_machine", "parse", "parse_machine", "reach", "run", "solve", "structure",
    "sweep",
]
