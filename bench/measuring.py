"""Run commands, and take their time and memory from the kernel."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple


class BenchError(Exception):
    """Nothing can be measured, or a tool did not do the work."""


class Cost(NamedTuple):
    """Seconds and MiB. CPU time includes child processes, and the peak is that of the largest."""

    cpu: float
    wall: float
    peak: float


def run(command: Sequence[object], home: Path, stdin: str = "", statuses: Sequence[int] = (0,)) -> tuple[Cost, str]:
    """The cost and output of a command, in a clean environment, and so with bytecode caching on."""
    environment = {"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"}
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile("w+") as errors:
        given.write(stdin.encode())
        given.seek(0)
        start = time.perf_counter()
        arguments = list(map(str, command))
        process = subprocess.Popen(arguments, stdin=given, stdout=output, stderr=errors, env=environment, cwd=home)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            errors.seek(0)
            raise BenchError(f"{' '.join(arguments[:3])} exited {process.returncode}: {errors.read()[-500:].strip()}")
        # A child's peak starts at its parent's size, so this process must never hold much.
        output.seek(max(0, output.seek(0, os.SEEK_END) - 100_000))
        peak = usage.ru_maxrss / (2**20 if os.uname().sysname == "Darwin" else 2**10)
        return Cost(usage.ru_utime + usage.ru_stime, wall, peak), output.read().decode(errors="replace")


def interleaved(trials: Sequence[Callable[[], Cost]], rounds: int) -> list[Cost]:
    """Each trial's median cost, after a warm-up. They take turns to go first."""
    costs: list[list[Cost]] = [[] for _ in trials]
    for number in range(rounds + 1):
        for trial, seen in list(zip(trials, costs, strict=True))[:: -1 if number % 2 else 1]:
            seen.append(trial())
    return [Cost(*map(median, zip(*seen[1:], strict=True))) for seen in costs]
