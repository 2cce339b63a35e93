#!/usr/bin/env python3
"""Counts, over many seeds, how often the 95% intervals of `pnsim run` hold the exact values of some queues.

It prints the table of docs/background/statistics.md. A run that gives no interval counts as a miss.
"""
from __future__ import annotations

import argparse
import json
import math
import os
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

COLUMNS = ["λ", "ρ", "L", "W", "Share", "Median", "p95", "p99"]

Figure = tuple[str, float]  # its path in the JSON, and its exact value
Tail = Callable[[float], float]  # the probability that a sojourn is longer


@dataclass
class Case:
    """A net with the flow `jobs` and a station `serve`, and what theory knows of it."""

    name: str
    options: str
    net: str
    rate: float
    utilisation: float
    population: float
    tail: Tail | None = None
    sojourn: Figure | None = None  # W, if it is not that of Little's law

    def percentile(self, percent: int) -> float:
        assert self.tail
        low, high = 0.0, 1e6
        for _ in range(100):
            middle = (low + high) / 2
            low, high = (middle, high) if self.tail(middle) > 1 - percent / 100 else (low, middle)
        return low

    def figures(self) -> dict[str, Figure]:
        found = {
            "λ": ("flows/jobs/arrival_rate", self.rate),
            "ρ": ("transitions/serve/utilization", self.utilisation),
            "L": ("flows/jobs/population", self.population),
        }
        if "--until" not in self.options:
            found["W"] = self.sojourn or ("flows/jobs/sojourn/mean", self.population / self.rate)
        if self.tail:
            found["Share"] = ("measures/share", 0.9)
            for column, percent in ("Median", 50), ("p95", 95), ("p99", 99):
                found[column] = (f"flows/jobs/sojourn/p{percent}", self.percentile(percent))
        return found

    def text(self) -> str:
        return self.net + (f"measure share = within(jobs, {self.percentile(90)!r})\n" if self.tail else "")


def station(rate: float, service: str, start: int = 0) -> str:
    return f"""place q = {start}
        arrive: -> q delay exponential(rate={rate})
        serve: q -> delay {service}
        flow jobs = q
        """


def mm1(load: float, options: str = "", start: int = 0) -> Case:
    name = f"M/M/1 at {load}" + (f", starting with {start:,}" if start else "")
    net = station(load, "exponential(mean=1)", start)
    return Case(name, options, net, load, load, load / (1 - load), lambda t: math.exp(-(1 - load) * t))


def mmc(load: float, servers: int, options: str = "") -> Case:
    rate = load * servers
    full = rate**servers / math.factorial(servers) / (1 - load)
    waits: float = full / (full + sum(rate**n / math.factorial(n) for n in range(servers)))
    drain = servers - rate

    def tail(t: float) -> float:
        return math.exp(-t) + waits * (math.exp(-drain * t) - math.exp(-t)) / (1 - drain)

    net = station(rate, f"exponential(mean=1), servers {servers}")
    return Case(f"M/M/{servers} at {load}", options, net, rate, load, rate + waits * rate / drain, tail)


def mg1(name: str, load: float, service: str, square: float, options: str = "", tail: Tail | None = None) -> Case:
    """The service has mean 1 and that mean square. L is by the formula of Pollaczek and Khinchine."""
    population = load + load * load * square / 2 / (1 - load)
    return Case(f"{name} at {load}", options, station(load, service), load, load, population, tail)


def hyperexponential(load: float, options: str = "") -> Case:
    """One service in five has mean 3, and the others 0.5. The sojourn's transform then has two poles."""
    fast, slow, share = 2, 1 / 3, 0.8
    b, c = fast + slow - load, fast * slow * (1 - load)
    poles = [(b + sign * math.sqrt(b * b - 4 * c)) / 2 for sign in (1, -1)]

    def tail(t: float) -> float:
        slope = share * fast + (1 - share) * slow
        return (1 - load) * sum(
            (fast * slow - slope * pole) / (other - pole) / pole * math.exp(-pole * t)
            for pole, other in (poles, poles[::-1])
        )

    return mg1("Hyperexponential service", load, "hyperexponential(means=[0.5, 3], weights=[4, 1])", 4, options, tail)


def line(load: float, stations: int, options: str = "") -> Case:
    names = [f"q{i}" for i in range(stations)]
    net = f"arrive: -> q0 delay exponential(rate={load})\nflow jobs = {', '.join(names)}\n"
    for name, following in zip(names, [*names[1:], ""]):
        net += f"serve{name if following else ''}: {name} -> {following} delay exponential(mean=1)\n"

    def tail(t: float) -> float:
        return sum(((1 - load) * t) ** n / math.factorial(n) for n in range(stations)) * math.exp(-(1 - load) * t)

    return Case(f"Line of {stations} at {load}", options, net, load, load, stations * load / (1 - load), tail)


def priorities(load: float, options: str = "") -> Case:
    """Half of the customers go first, without preemption. W is the wait of the others, by Cobham's formula."""
    net = f"""place idle = 1
        come_high: -> high delay exponential(rate={load / 2})
        come_low: -> low delay exponential(rate={load / 2})
        start_high: high, idle -> busy priority 2
        start_low: low, idle -> busy priority 1
        serve: busy -> idle delay lognormal(mean=1, sd=1)
        flow jobs = high, low, busy
        """
    wait = ("places/low/wait/mean", load / (1 - load / 2) / (1 - load))
    return Case(f"Two priorities at {load}", options, net, load, load, load / (1 - load), sojourn=wait)


def rework(load: float, options: str = "") -> Case:
    net = f"""arrive: -> q delay exponential(rate={load * 0.75})
        serve: q -> check delay exponential(mean=1)
        again: check -> q weight 1
        leave: check -> weight 3
        flow jobs = q, check
        """
    return Case(f"Rework at {load}", options, net, load * 0.75, load, load / (1 - load))


def from_empty(load: float, until: int, options: str = "") -> Case:
    """M/M/1 by uniformisation. The time between steps k and k + 1 has the mean P(more than k steps) / their rate."""
    steps = (1 + load) * until
    up, shares, more, busy, inside = load / (1 + load), [1.0], 1.0, 0.0, 0.0
    for k in range(int(2 * steps + 50)):
        more -= math.exp(k * math.log(steps) - steps - math.lgamma(k + 1))
        busy += more / steps * (1 - shares[0])
        inside += more / steps * sum(n * share for n, share in enumerate(shares))
        shares = [up * below + (1 - up) * above for below, above in zip([0, *shares], [*shares[1:], 0, 0])]
        shares[0] += 1 - sum(shares)
    net = station(load, "exponential(mean=1)")
    return Case(f"M/M/1 at {load}, from empty", f"--until {until} {options}", net, load, busy, inside)


CASES = [
    mm1(0.5, "--precision 0.005"),
    mm1(0.8),
    mm1(0.9, "--precision 0.05"),
    mm1(0.9, "--precision 0.015"),
    mm1(0.95),
    mm1(0.99),
    mm1(0.7, "--precision 0.003", start=3000),
    mmc(0.8, 4),
    hyperexponential(0.7),
    mg1("Lognormal service of `sd` 1.2", 0.7, "lognormal(mean=1, sd=1.2)", 2.44),
    mg1("Lognormal service of `sd` 2", 0.5, "lognormal(mean=1, sd=2)", 5, "--precision 0.03"),
    priorities(0.8),
    line(0.8, 3),
    rework(0.8),
    from_empty(0.9, 100, "--precision 0.007"),
]


def row(pnsim: str, case: Case, seeds: range, folder: str) -> list[str]:
    model = Path(folder) / "queue.pn"
    model.write_text(case.text())
    figures = case.figures()

    def holds(seed: int) -> dict[str, float]:
        command = [pnsim, "run", str(model), *case.options.split(), "--seed", str(seed), "--threads", "1", "--json"]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        held = {"firings": report["firings"]}
        for column, (path, exact) in figures.items():
            figure = report
            for key in path.split("/"):
                figure = figure[key]
            width = figure["half_width"]
            held[column] = width is not None and abs(figure["value"] - exact) <= width
        return held

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(holds, seeds))
    means = {column: sum(run[column] for run in runs) / len(runs) for column in runs[0]}
    cells = [f"{100 * means[column]:.1f}" if column in means else "" for column in COLUMNS]
    options = f"`{case.options}`" if case.options else ""
    return [case.name, options, f"{len(runs):,}", f"{means['firings'] / 1e6:.1f}", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pnsim", nargs="?", default="build/pnsim")
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--rows", type=int, nargs="+", help="which rows to measure, counted from 1")
    arguments = parser.parse_args()
    heads = ["Net", "Options", "Seeds", "Million firings", *COLUMNS]
    print("|", " | ".join(heads), "|\n" + "|---" * len(heads) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for number in arguments.rows or range(1, len(CASES) + 1):
            cells = row(arguments.pnsim, CASES[number - 1], range(1, arguments.seeds + 1), folder)
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
