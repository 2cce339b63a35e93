"""Nets: loading, building and changing them."""

from __future__ import annotations

import copy
import functools
import os
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from . import _core, operations
from .errors import Error
from .machine import Machine
from .options import Path, Settings, Texts, Time, Value, text_of, texts_of
from .output import write_file
from .pictures import Drawable
from .reports import Findings

#: A place, several places, or places with the weights of their arcs.
Arcs: TypeAlias = Texts | Settings
_Change: TypeAlias = Callable[[_core.Net], _core.Net]
_NOT_GIVEN: Any = object()


class Net(Drawable):
    """A timed Petri net. Get one from `load`, `parse` or a `NetBuilder`.

    The methods that change it return the same net, so that calls can be chained. If one fails, nothing is changed.
    """

    def __init__(self, read: Callable[[bool], _core.Net], own_files: int = 0) -> None:
        # `read` is told whether the unit of time may change. Any files beyond `own_files` are modules or data.
        self._read: Callable[[bool], _core.Net] | None = read
        self._changes: tuple[_Change, ...] = ()
        self._other_files: tuple[bytes, ...] = ()  # those of its machines, or the log that it was fitted to
        self._model = read(False)
        if len(self._model.files()) <= own_files:
            self._read = None  # It has no data, so there is never a reason to read it again.

    run = operations.run
    solve = operations.solve
    reach = operations.reach
    check_properties = operations.check_properties
    sweep = operations.sweep
    structure = operations.structure
    invariants = operations.invariants

    def set(self, target: str | Settings | None = None, value: Value = _NOT_GIVEN, /, **parameters: Value) -> Net:
        """Change parameters or nodes: `set(servers=4)`, `set("serve.delay", 2)` or `set({"lambda": 0.5, "mu": 1})`."""
        if isinstance(target, str) == (value is _NOT_GIVEN):
            raise TypeError('set() takes a name and a value, as in set("lambda", 0.5), or a dictionary, or keywords')
        settings = {target: value} if isinstance(target, str) else target or {}
        changes = [["set", name, text_of(one, name)] for name, one in {**settings, **parameters}.items()]
        return self._change(lambda model: model.changed(changes), any(name == "time_unit" for _, name, _ in changes))

    def set_flow(self, name: str, places: Texts) -> Net:
        """Name the places that customers pass through."""
        change = ["flow", name, _listed(places)]
        return self._change(lambda model: model.changed([change]))

    def set_measure(self, name: str, expression: str) -> Net:
        """Add a figure to the results, such as "mean(#queue > 5)", or replace the one of that name."""
        return self._change(lambda model: model.changed([["measure", name, expression]]))

    def apply(self, file: Path) -> Net:
        """Add what a .pn file says: settings, parameters, flows, measures and more nodes."""
        return self._change(lambda model: model.changed([["with", "", os.fsencode(file)]]), may_change_unit=True)

    def attach(self, name: str, part: Net | Machine, ports: Mapping[str, str], delay: Time | None = None) -> Net:
        """Make a net or a machine a module of this net, as `use` does in a .pn file.

        `ports` maps its places, or its inputs and outputs, to places of this net. `delay` is that of a machine's step.
        """
        how = (name, dict(ports), "" if delay is None else text_of(delay, "delay"))
        if isinstance(part, Machine):
            machine = part._machine
            self._change(lambda model: model.with_machine(machine, *how))
        else:
            module = part._with_open_time_unit()
            self._change(lambda model: model.with_net(module, *how))
        self._other_files += tuple(part._files_read())
        return self

    def copy(self) -> Net:
        """Return a net that can be changed without changing this one."""
        return copy.copy(self)

    def __deepcopy__(self, memo: object) -> Net:
        return self.copy()

    def describe(self) -> Findings:
        """Check the net, and say how it was understood: its sizes, `parameters`, `measures`, `flows` and `notes`."""
        report = Findings(self._answer(), self._files_read())
        report.to_dict()
        return report

    @property
    def places(self) -> list[str]:
        """The names of the places, with loops and modules expanded."""
        return self._model.node_names()[0]

    @property
    def transitions(self) -> list[str]:
        """The names of the transitions, likewise."""
        return self._model.node_names()[1]

    def save(self, file: Path) -> list[str]:
        """Write it as .pnml, .pn, .csv or .tsv, with loops and modules expanded. Return notes on what was lost."""
        content, notes = self._render("model", file)
        write_file(file, content, self._files_read())
        return notes

    def __repr__(self) -> str:
        try:
            return self.table().rstrip()
        except Error as error:
            return f"A net that cannot run yet: {error}"

    def _repr_svg_(self) -> str | None:
        try:
            return self.draw()._repr_svg_()
        except Error:
            return None  # The notebook then shows the text, which has the error.

    def _answer(self) -> _core.Answer:
        return self._model.answer()

    def _files_read(self) -> list[bytes]:
        return [*self._model.files(), *self._other_files]

    def _change(self, change: _Change, may_change_unit: bool = False) -> Net:
        self._model = change(self._with_open_time_unit() if may_change_unit else self._model)
        if may_change_unit:
            self._read = None
        self._changes = (*self._changes, change) if self._read else ()
        return self

    def _with_open_time_unit(self) -> _core.Net:
        """Return the model with data that keep their units. At first they are read as plain numbers in the net's."""
        if self._read is None:
            return self._model
        return functools.reduce(lambda model, change: change(model), self._changes, self._read(True))


def load(file: Path, *, net: str = "", encoding: str = "", transpose: bool = False) -> Net:
    """Read a net from PNML, .pn text, matrices or another tool's file.

    `net` says which one to read if the file holds several. `encoding` is for a file that names none or a wrong one.
    With `transpose`, the rows of matrices are transitions.
    """
    return Net(functools.partial(_core.load, os.fsencode(file), None, encoding, net, transpose), own_files=1)


def parse(text: str | bytes, name: str = "text.pn") -> Net:
    """Read a net from what a file would hold. `name` is its path in messages, and gives its extension and folder."""
    encoding = "utf-8" if isinstance(text, str) else ""
    return Net(functools.partial(_core.load, os.fsencode(name), text, encoding, "", False))


def _listed(places: Texts) -> str:
    if isinstance(places, str):
        return places
    return ", ".join('"' + place.replace('"', '""') + '"' for place in texts_of(places, "places"))


class NetBuilder:
    """Builds a net by names. The settings are those of a model's file, and each method returns the builder.

        net = (NetBuilder()
               .place("queue", capacity=5)
               .transition("arrive", puts="queue", delay="exponential(rate=0.8)")
               .transition("serve", takes="queue", delay=1)
               .build())
    """

    def __init__(self, name: str = "", time_unit: str | None = None) -> None:
        self._name = name
        self._time_unit = time_unit
        self._builder = _core.NetBuilder()
        self._steps: list[tuple[str, str, str]] = []

    def parameter(self, name: str, value: Value) -> NetBuilder:
        """Add a value that expressions can name, and that `set` and `sweep` can change."""
        return self._add([("parameter", name, text_of(value, name))])

    def customer_class(self, name: str) -> NetBuilder:
        """Add a class of customers."""
        return self._add([("class", name, "")])

    def attribute(self, name: str, initial: float = 0) -> NetBuilder:
        """Add a number that each customer carries."""
        return self._add([("attribute", name, repr(float(initial)))])

    def place(self, name: str, tokens: Value = None, **settings: Value) -> NetBuilder:
        """Add a place, with settings such as `capacity` and `order`."""
        return self._add([("place", name, ""), *_settings_in({"tokens": tokens, **settings})])

    def transition(self, name: str, *, takes: Arcs = (), puts: Arcs = (), reads: Arcs = (), inhibitors: Arcs = (),
                   resets: Arcs = (), **settings: Value) -> NetBuilder:
        """Add a transition with arcs to places that exist. It is immediate unless it has a `delay`."""
        steps = [("transition", name, "")]
        for kind, arcs in dict(takes=takes, puts=puts, reads=reads, inhibitors=inhibitors, resets=resets).items():
            if isinstance(arcs, Mapping):
                steps += [(kind, place, text_of(weight, place)) for place, weight in arcs.items()]
            else:
                steps += [(kind, place, "") for place in texts_of(arcs, kind)]
        return self._add(steps + _settings_in(settings))

    def flow(self, name: str, places: Texts) -> NetBuilder:
        """Name the places that customers pass through."""
        return self._add([("flow", name, _listed(places))])

    def measure(self, name: str, expression: str) -> NetBuilder:
        """Add a figure to the results, such as "mean(#queue > 5)"."""
        return self._add([("measure", name, expression)])

    def build(self) -> Net:
        """Return the net as it is now."""
        model = self._builder.build(self._name)
        net = Net(lambda _: model)
        return net.set(time_unit=self._time_unit) if self._time_unit else net

    def _add(self, steps: list[tuple[str, str, str]]) -> NetBuilder:
        try:
            for step in steps:
                self._builder.add(*step)
        except BaseException:
            # Half a node must not stay behind, because in a notebook the mended call comes next.
            self._builder = _core.NetBuilder()
            for step in self._steps:
                self._builder.add(*step)
            raise
        self._steps += steps
        return self


def _settings_in(settings: Settings) -> list[tuple[str, str, str]]:
    steps = []
    for name, value in settings.items():
        # Each `assign` adds to the earlier ones, so a list is several of them.
        if value is not None:
            texts = texts_of(value, name) if name == "assign" else [text_of(value, name)]
            steps += [("setting", name, text) for text in texts]
    return steps
