"""Times the same runs in the program and in the Python module, on one thread, and prints the best of five of each.

Usage, from the top of the source: PYTHONPATH=build/python python3 tools/benchmark/python_overhead.py build/pnsim
"""

import functools
import pathlib
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable

import pnsim

LINE = """param n = 1000
arrive: -> queue[1]  delay exponential(rate=0.5)
for i in 1..n - 1: serve[i]: queue[i] -> queue[i + 1]  delay exponential(mean=1)
leave: queue[n] ->  delay exponential(mean=1)
"""


def in_python(file: str, firings: int) -> float:
    """Reading one figure makes the module parse the whole report."""
    return pnsim.load(file).run(firings=firings, replications=2, threads=1).model_time


def main(program: str, line: pathlib.Path) -> None:
    line.write_text(LINE)
    print(f"{'Net':<24}{'Firings':>12}{'Program':>12}{'Python':>12}")
    for name, file, firings in (("M/M/1", "pnml/service-cycle.pnml", 500), ("M/M/1", "pnml/service-cycle.pnml", 10**7),
                                ("Job shop", "pnml/job-shop.pn", 10**6), ("Line of 1,000 stations", str(line), 10**7)):
        command = [program, file, f"--firings={firings}", "--replications=2", "--threads=1", "--json"]
        ways: list[Callable[[], object]] = [functools.partial(subprocess.check_output, command, stderr=subprocess.PIPE),
                                            functools.partial(in_python, file, firings)]
        # The two take turns, so that a busy moment of the machine hits both.
        rounds = [[timeit.timeit(way, "gc.enable()", number=1) for way in ways] for _ in range(5)]
        print(f"{name:<24}{2 * firings:>12,}" + "".join(f"{1000 * min(times):>9.1f} ms" for times in zip(*rounds)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], pathlib.Path(folder, "line.pn"))
