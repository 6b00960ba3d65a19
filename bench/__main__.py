"""Time the gate beside the fastest rival. Exit status: 0 every bar is met, 1 one is missed, 2 the run failed."""

import argparse
import os
import platform
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from . import synthetic
from .inputs import real_sessions
from .measuring import BenchError
from .suite import PARTS, Suite
from .table import HEADING
from .tools import RIVAL, Ours, Rival, install

PROJECT = Path(__file__).resolve().parent.parent


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--transcripts", type=_folder, metavar="FOLDER", help="real Claude Code sessions to use")
    parser.add_argument("--formats", type=_folder, metavar="FOLDER", help="transcripts of any format to time `load` on")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    parser.add_argument("--seed", type=int, default=1, help="of the synthetic sessions")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    (PROJECT / "build").mkdir(exist_ok=True)
    try:
        with TemporaryDirectory(prefix="bench-", dir=PROJECT / "build") as folder:
            return _report(options, Path(folder))
    except BenchError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2


def _folder(text: str) -> Path:
    if not os.path.isdir(text):
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def _report(options: argparse.Namespace, folder: Path) -> int:
    print(f"Installing this checkout and {RIVAL}...", file=sys.stderr)
    ours = Ours(install(str(PROJECT), folder / "ours"), folder / "our-home")
    rival = Rival(install(RIVAL, folder / "rival"), folder / "rival-home")
    real = options.transcripts
    sessions = partial(real_sessions, real) if real else partial(synthetic.sessions, options.seed)
    suite = Suite(ours, rival, sessions, folder, options.formats)
    machine = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    inputs = "real sessions" if real else f"synthetic sessions, seed {options.seed}"
    print(f"{machine}, load {os.getloadavg()[0]:.1f}, {inputs}\n\n{HEADING}")
    missed = 0
    for row in (row for part in options.only for row in getattr(suite, part)()):
        print(row, flush=True)
        missed += row.met is False
    print(f"\nBars missed: {missed}." if missed else "\nEvery bar is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
