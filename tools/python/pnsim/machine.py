"""Finite automata: Mealy and Moore machines, and acceptors."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

from . import _core
from .errors import Error, bad_option, spelled
from .frames import Frame, frame_of
from .options import Path, count_of
from .output import with_notes, write_file
from .pictures import Drawable
from .reports import Comparison, Findings

#: The name of a state, an input or an output. A number stands for its digits.
Name: TypeAlias = str | int
#: A list of inputs, or a text that is split at blanks and commas, or into characters if every input is one.
Word: TypeAlias = str | Iterable[Name]


def _names(names: Name | Iterable[Name]) -> list[str]:
    return [str(names)] if isinstance(names, (str, int)) else [str(name) for name in names]


class Machine(Drawable):
    """A finite automaton. It never changes: each operation returns a new one.

    `most_states` limits the subsets or pairs of an operation on acceptors, which are 10 million by default.
    """

    def __init__(self, moves: Iterable[Sequence[Name | None]], *,
                 kind: Literal["mealy", "second-kind", "moore", "acceptor"] = "mealy",
                 start: Name | Iterable[Name] = (), accepting: Name | Iterable[Name] = (),
                 outputs: Mapping[Name, Name] | None = None) -> None:
        """Build one from moves (state, input, next) or (state, input, next, output).

        An acceptor's empty move has None for its input. `outputs` gives each state of a Moore machine its output. The
        start is by default the state of the first move.
        """
        rows = [[move] if isinstance(move, str) else ["" if part is None else str(part) for part in move]
                for move in moves]
        for row in rows:
            if len(row) not in (3, 4):
                raise bad_option("moves", f"{row} is no move", "Give a state, an input, the next state and any output")
        starts = _names(start) or [row[0] for row in rows[:1]]
        known = {state for row in rows for state in (row[0], row[2])}
        for option, states in ("start", starts), ("accepting", _names(accepting)), ("outputs", _names(outputs or ())):
            if rows and (unknown := sorted(set(states) - known)):
                raise bad_option(option, f"no move has the state {unknown[0]!r}", "Check its spelling")
        by_state = [_names(pair) for pair in (outputs or {}).items()]
        self._machine = _core.build_machine(kind, [[*row, ""] for row in rows], starts, _names(accepting), by_state)
        self._files: list[bytes] = []
        self._earlier_notes: list[str] = []

    @staticmethod
    def _of(machine: _core.Machine, *operands: Machine, file: Path | None = None) -> Machine:
        made = Machine.__new__(Machine)
        made._machine = machine
        made._files = [read for operand in operands for read in operand._files]
        made._files += [] if file is None else [os.fsencode(os.path.abspath(file))]
        made._earlier_notes = [note for operand in operands for note in operand.notes]
        return made

    @property
    def kind(self) -> str:
        """It is "mealy", "second-kind", "moore" or "acceptor"."""
        return self._machine.kind()

    @property
    def states(self) -> list[str]:
        """The names of the states."""
        return self._machine.states()

    @property
    def inputs(self) -> list[str]:
        """The names of the inputs."""
        return self._machine.inputs()

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading it, and by the operations that made it."""
        return list(dict.fromkeys([*self._earlier_notes, *map(spelled, self._machine.notes())]))

    def describe(self) -> Findings:
        """Give its `start`, its `moves`, and its `unreachable` states, `gaps` and `conflicts`."""
        return Findings(self._answer(), self._files)

    def to_frame(self) -> Frame:
        """Return a row for each move: `state`, `input`, `next` and `output`."""
        return frame_of(self.describe().to_dict()["moves"], columns=["state", "input", "next", "output"])

    def run(self, word: Word) -> list[str | None]:
        """Return the output of each step, or None for a step that gives none."""
        return MachineRun(self).feed(word)

    def accepts(self, word: Word) -> bool:
        """Say whether an acceptor accepts the word. In a text, blanks and commas only part the inputs."""
        stepper = MachineRun(self)
        stepper.feed(word)
        return stepper.accepts

    def minimize(self, *, complete: bool = False, most_states: int | None = None) -> Machine:
        """Merge the states that no word tells apart. With `complete`, an acceptor gets a dead state if it needs one."""
        return self._transform("minimize_complete" if complete else "minimize", self, most_states)

    def minimize_with_dont_cares(self, seconds: float = 20) -> Machine:
        """Fill the gaps and open outputs so that the fewest states are left. After `seconds`, give the best so far."""
        return Machine._of(self._machine.reduce(seconds), self)

    def to_mealy(self) -> Machine:
        """Make the equivalent Mealy machine."""
        return self._transform("to_mealy", self)

    def to_moore(self) -> Machine:
        """Make the equivalent Moore machine."""
        return self._transform("to_moore", self)

    def compose(self, other: Machine, wiring: Literal["series", "parallel", "feedback"] = "series") -> Machine:
        """Join two machines. In series, the other reads this one's outputs."""
        if wiring not in ("series", "parallel", "feedback"):
            raise bad_option("wiring", f"{wiring!r} is no way of joining", "Give series, parallel or feedback")
        return self._transform(wiring, other)

    def determinize(self, *, most_states: int | None = None) -> Machine:
        """Make an acceptor deterministic, by the subset construction."""
        return self._transform("determinize", self, most_states)

    def complement(self, *, most_states: int | None = None) -> Machine:
        """Accept the other words over the same inputs."""
        return self._transform("complement", self, most_states)

    def intersect(self, other: Machine, *, most_states: int | None = None) -> Machine:
        """Accept the words that both accept."""
        return self._transform("intersect", other, most_states)

    def union(self, other: Machine) -> Machine:
        """Accept the words that either accepts."""
        return self._transform("union", other)

    def concatenate(self, other: Machine) -> Machine:
        """Accept a word of this one and then a word of the other."""
        return self._transform("concatenate", other)

    def star(self) -> Machine:
        """Accept any number of its words in a row."""
        return self._transform("star", self)

    def reverse(self) -> Machine:
        """Accept its words read backwards."""
        return self._transform("reverse", self)

    def with_inputs(self, inputs: Iterable[Name]) -> Machine:
        """Return the acceptor over exactly these inputs."""
        return Machine._of(self._machine.with_inputs([str(name) for name in inputs]), self)

    def to_regex(self) -> str:
        """Write an acceptor as a regular expression."""
        return self._machine.to_regex()

    def equivalent(self, other: Machine, *, most_states: int | None = None) -> Comparison:
        """Say whether the two give the same outputs, or accept the same words."""
        return self._relate("equivalent", other, most_states)

    def includes(self, other: Machine, *, most_states: int | None = None) -> Comparison:
        """Say whether this acceptor accepts every word that the other does."""
        return self._relate("includes", other, most_states)

    def covers(self, other: Machine) -> Comparison:
        """Say whether this machine does all that the other specifies."""
        return self._relate("covers", other, None)

    def save(self, file: Path) -> list[str]:
        """Write it as .csv, .tsv, .pnml, .dot, .jff, .kiss2 or .att. Return notes on what was lost."""
        content, notes = self._render("model", file)
        write_file(file, content, self._files)
        return notes

    def __repr__(self) -> str:
        return with_notes(self.table(), self.notes)

    def _repr_svg_(self) -> str | None:
        return self.draw()._repr_svg_()

    def _answer(self) -> _core.Answer:
        return self._machine.answer()

    def _files_read(self) -> list[bytes]:
        return self._files

    def _transform(self, operation: str, other: Machine, most_states: int | None = None) -> Machine:
        return Machine._of(_core.transform(operation, self._machine, other._machine, _limit(most_states)), self, other)

    def _relate(self, relation: str, other: Machine, most_states: int | None) -> Comparison:
        answer = _core.relate(relation, self._machine, other._machine, _limit(most_states))
        return Comparison(answer, self._files + other._files)


def _limit(most_states: int | None) -> int | None:
    return None if most_states is None else count_of(most_states, "most_states")


class MachineRun:
    """Steps a machine from its start. An input that is unknown, or has no move or several, raises Error.

    An acceptor follows the set of states that it can be in, and has no outputs.
    """

    def __init__(self, machine: Machine) -> None:
        self._machine = machine._machine
        self._run: _core.AcceptorRun | _core.MachineRun
        self._run = _core.AcceptorRun(self._machine) if machine.kind == "acceptor" else _core.MachineRun(self._machine)

    def step(self, input: Name) -> str | None:
        """Take one input, and return its output if it has one."""
        return self.feed([input])[0]

    def feed(self, word: Word) -> list[str | None]:
        """Take each input of the word, and return their outputs."""
        inputs = self._machine.inputs_in(word) if isinstance(word, str) else [str(name) for name in word]
        if isinstance(self._run, _core.AcceptorRun):
            self._run.feed(inputs)
            return [None] * len(inputs)
        return [output or None for output in self._run.feed(inputs)]

    @property
    def states(self) -> list[str]:
        """The states that it can be in. A machine with outputs has exactly one."""
        return self._run.states() if isinstance(self._run, _core.AcceptorRun) else [self._run.state()]

    @property
    def accepts(self) -> bool:
        """Whether an acceptor accepts the inputs so far."""
        if not isinstance(self._run, _core.AcceptorRun):
            raise Error("A machine with outputs accepts nothing. Use `run()` to get its outputs.")
        return self._run.feed([])


def load_machine(file: Path, *, net: str = "", encoding: str = "", transpose: bool = False) -> Machine:
    """Read a table, DOT, KISS2, JFLAP, PNML, .att, .mata or .re. The options are those of `load`."""
    return Machine._of(_core.load_machine(os.fsencode(file), None, encoding, net, transpose), file=file)


def parse_machine(text: str | bytes, name: str = "text") -> Machine:
    """Read a machine from what a file would hold. `name` stands for that file in messages, and gives its extension."""
    return Machine._of(_core.load_machine(os.fsencode(name), text, "utf-8" if isinstance(text, str) else "", "", False))


def from_regex(pattern: str) -> Machine:
    """Make an acceptor of the words that a regular expression matches."""
    return Machine._of(_core.from_regex(pattern))
