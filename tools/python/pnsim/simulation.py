"""The token game, step by step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from . import _core
from .net import Net
from .operations import model_of
from .options import Count, count_of
from .records import Named

_NO_LIMIT = 2**63 - 1


class Firing(NamedTuple):
    """Which transition fired, or will fire, and when."""

    time: float
    transition: str


class Event(NamedTuple):
    """One of the program's own events. At its instant it comes after all the firings that are due."""

    time: float
    payload: Any
    id: int


class Simulation:
    """One run of a net, which the program advances. Times are numbers in the net's unit.

    Left alone, it fires as the first run of `run` with that seed does, however the calls cut it up. Another `run` gives
    independent random numbers, and `step` is a fixed step of time.

    Set `on_firing`, `on_marking` or `on_event` to a function to have it called. It may look at the simulation, call
    `put`, `fire`, `schedule`, `cancel`, `copy` and `stop`, and raise an exception, but not advance the simulation.
    One that was None when a call began to advance is first called in the next such call.
    """

    def __init__(self, net: Net, *, seed: Count = 1, run: Count = 0, step: float = 0) -> None:
        self._game = _core.start_simulation(model_of(net), count_of(seed, "seed"), count_of(run, "run"), step)
        self._places = self._game.places
        self._transitions = self._game.transitions
        self._payloads: dict[int, Any] = {}
        self.on_firing: Callable[[Firing], object] | None = None
        #: It is called before `on_firing` with each place whose tokens the firing moves, and its tokens.
        self.on_marking: Callable[[str, int], object] | None = None
        self.on_event: Callable[[Event], object] | None = None

    def step(self) -> Firing | None:
        """Make the next firing. Return None if there will never be one, or if a callback stops the simulation first."""
        made = self._game.step(*self._listeners())
        return None if made is None else self._firing(*made)

    def run_for(self, firings: Count) -> int:
        """Make the next firings, or all that there are, and return how many that was."""
        return self._game.advance(None, count_of(firings, "firings"), *self._listeners())

    def run_until(self, time: float) -> int:
        """Do all that is due up to and including the time, move the clock there, and return the number of firings."""
        return self._game.advance(float(time), _NO_LIMIT, *self._listeners())

    def stop(self) -> None:
        """From a callback, make the call that is advancing return."""
        self._game.stop()

    def put(self, place: str, count: Count = 1) -> None:
        """Add tokens now, as new customers."""
        self._game.put(place, count_of(count, "count", _NO_LIMIT))

    def fire(self, transition: str) -> None:
        """Fire an enabled transition now. One with `delay inf` fires only so."""
        self._game.fire(transition)

    def can_fire(self, transition: str) -> bool:
        """Say whether it is enabled, and no immediate transition goes before it."""
        return self._game.can_fire(transition)

    def obstacles(self, transition: str) -> list[str]:
        """Return a phrase for each thing that keeps the transition from being next."""
        return self._game.obstacles(transition)

    def schedule(self, time: float, payload: Any = None, priority: int = 0) -> int:
        """Schedule an event for `on_event`, and return its id. At one instant, the highest priority goes first."""
        event = self._game.schedule(time, priority)
        self._payloads[event] = payload
        return event

    def cancel(self, event: int) -> bool:
        """Cancel an event. Return False if it has happened, or has been cancelled before."""
        was_pending = self._game.cancel(count_of(event, "event"))
        self._payloads.pop(event, None)
        return was_pending

    def copy(self) -> Simulation:
        """Return a snapshot with the same clocks, random streams and events. It has no callbacks yet."""
        other = Simulation.__new__(Simulation)
        other.__dict__.update(self.__dict__, _game=self._game.copy(), _payloads=dict(self._payloads),
                              on_firing=None, on_marking=None, on_event=None)
        return other

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Simulation:
        return self.copy()

    @property
    def now(self) -> float:
        """The model time."""
        return self._game.now()

    @property
    def next_time(self) -> float:
        """When something is next due, or infinity if nothing is."""
        return self._game.next_time()

    @property
    def marking(self) -> Named[int]:
        """The tokens of each place."""
        return Named(zip(self._places, self._game.marking()))

    @property
    def moves(self) -> list[str]:
        """The transitions that can be next if durations are left out."""
        return self._game.moves()

    @property
    def future_firings(self) -> list[Firing]:
        """The next firing of each transition that has one due, earliest first."""
        return [self._firing(*due) for due in self._game.future_firings()]

    def tokens(self, place: str) -> int:
        """Return the tokens of one place."""
        return self._game.tokens(place)

    def tokens_by_class(self, place: str) -> dict[str, int]:
        """Return a place's customers of each class."""
        return self._game.tokens_by_class(place)

    def firings(self, transition: str | None = None) -> int:
        """Return how often the transition has fired, or all of them together."""
        return self._game.firings() if transition is None else self._game.firings_of(transition)

    def __repr__(self) -> str:
        marked = {place: tokens for place, tokens in self.marking.items() if tokens}
        return f"<Simulation at time {self.now:g} after {self.firings()} firings: {marked}>"

    def _firing(self, time: float, transition: int) -> Firing:
        return Firing(time, self._transitions[transition])

    def _listeners(self) -> tuple[Any, Any, Any]:
        """Return the functions for the extension module, which names nodes and events by their numbers."""
        return (None if self.on_firing is None else self._tell_firing,
                None if self.on_marking is None else self._tell_marking,
                None if self.on_event is None else self._tell_event)

    # A callback may replace or remove itself, so these look it up each time.

    def _tell_firing(self, time: float, transition: int) -> None:
        if self.on_firing is not None:
            self.on_firing(self._firing(time, transition))

    def _tell_marking(self, place: int, tokens: int) -> None:
        if self.on_marking is not None:
            self.on_marking(self._places[place], tokens)

    def _tell_event(self, time: float, event: int) -> None:
        payload = self._payloads.pop(event)
        if self.on_event is not None:
            self.on_event(Event(time, payload, event))
