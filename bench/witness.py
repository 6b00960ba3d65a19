"""Time the work-tree witness on a large project: `python -m bench.witness [FILES]`."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from evidence_rules import Gate, Shell, ToolCall, ToolResult
from evidence_rules_adapters.harnesses.witness import BUDGET, observe

FILES, FILES_A_FOLDER, ROUNDS = 100_000, 50, 7


def write_project(root: Path, files: int) -> None:
    """Write empty source files, two folders deep."""
    for number in range(files):
        folder = root / f"package_{number // FILES_A_FOLDER**2}" / f"part_{number // FILES_A_FOLDER}"
        if number % FILES_A_FOLDER == 0:
            folder.mkdir(parents=True)
        (folder / f"module_{number}.py").touch()


def measure(root: Path) -> str:
    """Return the median wall time of asking about a call that changed one file, and how often it was answered."""
    changed = root / "package_0/part_0/module_0.py"
    start = time.time() + 60  # well after the project was written
    os.utime(changed, (start + 0.5, start + 0.5))
    call = ToolCall(Shell("./generate.sh"), "1", str(root), time=start)
    events: list[ToolCall | ToolResult] = [call, ToolResult("1", exit_status=0, time=start + 1)]
    session = Gate().session()
    session.feed(*events)
    seconds, answers = [], 0
    for _ in range(ROUNDS):
        began = time.perf_counter()
        observed = observe([call], events, str(root), session)
        seconds.append(time.perf_counter() - began)
        if observed and observed[0].paths != (str(changed),):
            sys.exit(f"the witness should see {changed}, and saw {observed[0].paths[:3]}")
        answers += bool(observed)
    return f"{median(seconds) * 1e3:.0f} ms | {answers} of {ROUNDS}"


def main(files: int = FILES) -> None:
    print(f"Load {os.getloadavg()[0]:.1f}, budget {BUDGET} s\n\n| Project | Wall time | Answered |\n|---|---|---|")
    with TemporaryDirectory(prefix="witness-") as folder:
        root = Path(folder)
        write_project(root, files)
        print(f"| {files:,} files, outside Git | {measure(root)} |")
        for command in (["init"], ["add", "."]):
            subprocess.run(["git", *command], cwd=root, check=True, capture_output=True)
        print(f"| {files:,} files, tracked by Git | {measure(root)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
