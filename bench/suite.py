"""What is timed, and the bars that it must reach."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Any

from .inputs import CLAIM, NO_CLAIM, Sessions, ending, write_claims, write_long, write_many, write_stops
from .measuring import Cost, interleaved, run
from .table import Row, limited, raced
from .tools import Ours, Rival

PARTS = ("stops", "hook", "audit", "decide", "growth", "commands", "adapters")
_INSIDE, _SHAPES = Path(__file__).with_name("inside.py"), Path(__file__).with_name("shapes.py")
# How many times dearer a unit of input may be when there is ten times as much.
_LINEAR = 1.5


class Suite:
    """Each of `PARTS` is a method that yields rows."""

    def __init__(
        self, ours: Ours, rival: Rival, sessions: Callable[[], Sessions], folder: Path, formats: Path | None
    ) -> None:
        self.ours, self.rival, self.sessions, self.folder, self.formats = ours, rival, sessions, folder, formats

    def stops(self) -> Iterator[Row]:
        stops = write_stops(self.folder / "stops", self.sessions(), 60)
        ours, rival = interleaved([partial(tool.stops, stops) for tool in (self.ours, self.rival)], rounds=3)
        shown = f"{ours.cpu / len(stops) * 1e3:.0f} ms", f"{rival.cpu / len(stops) * 1e3:.0f} ms"
        yield raced(f"Hook, mean of {len(stops)} hand-overs, CPU time", shown, rival.cpu / ours.cpu, 1.5)

    def hook(self) -> Iterator[Row]:
        for work, megabytes, message, looks_back, bar in (
            ("0.3 MB", 0.3, CLAIM, False, 1.5),
            ("20 MB", 20, CLAIM, False, 4),
            ("20 MB that must be read whole", 20, CLAIM, True, None),
            ("20 MB and no claim", 20, NO_CLAIM, False, None),
        ):
            last_turn = ending(message, looks_back=looks_back)
            path = write_long(self.folder / "hook.jsonl", self.sessions(), megabytes, last_turn)
            trials = [partial(tool.hook, path, message) for tool in (self.ours, self.rival)]
            ours, rival = interleaved(trials, rounds=41 if megabytes < 1 else 11)
            shown = f"{ours.cpu * 1e3:.0f} ms", f"{rival.cpu * 1e3:.0f} ms"
            yield raced(f"Hook, {work}, CPU time", shown, rival.cpu / ours.cpu, bar)
            if megabytes > 1 and message == CLAIM:
                yield limited(f"Hook, {work}, peak memory", ours.peak, " MiB", 60, f"{rival.peak:.0f} MiB")

    def audit(self) -> Iterator[Row]:
        ours, rival = interleaved([partial(tool.audit, self._many) for tool in (self.ours, self.rival)], rounds=5)
        work, megabytes = f"Audit, 180 MB in {len(self._many)} files", _megabytes(self._many)
        shown = f"{megabytes / ours.wall:.0f} MB/s", f"{megabytes / rival.wall:.0f} MB/s"
        yield raced(f"{work}, wall time", shown, rival.wall / ours.wall, 2.5)
        yield raced(f"{work}, CPU time", (f"{ours.cpu:.2f} s", f"{rival.cpu:.2f} s"), rival.cpu / ours.cpu)

    def decide(self) -> Iterator[Row]:
        for turns, verdict in product(("one turn", "many turns", "a call pending"), ("backed", "blocked")):
            work = f"`Session.decide` after 10,000 events, {turns}, {verdict}"
            yield limited(work, self._inside("decide", turns, verdict), " ms", 1)

    def growth(self) -> Iterator[Row]:
        path = self.folder / "growing.jsonl"
        series: dict[str, Callable[[int], Path]] = {
            "a MB, 200 against 20 in one file": lambda n: write_long(path, self.sessions(), 20 * n, ending()),
            "a claim, 10,000 against 1,000 in one turn": lambda n: write_claims(path, 1_000 * n, a_turn=1_000 * n),
            "a claim, 10,000 against 1,000 in many turns": lambda n: write_claims(path, 1_000 * n, a_turn=3),
        }
        for work, write in series.items():
            small, large = (self._inside("audit", write(times)) / times for times in (1, 10))
            yield limited(f"Cost of {work}", large / small, "x", _LINEAR)
        for shape, ratio in json.loads(run([self.ours.python, "-I", _SHAPES], self.ours.home)[1]).items():
            yield limited(f"Cost of a step, 3,000 against 300: {shape}", ratio, "x", _LINEAR)

    def commands(self) -> Iterator[Row]:
        path, some = write_long(self.folder / "check.jsonl", self.sessions(), 20, ending()), self._many[:100]
        labels, size = self._inside("labels", *some), f"{_megabytes(some):.0f} MB in {len(some)} files"
        for work, arguments, status in (
            ("`check`, 20 MB", ["check", path], 1),
            (f"`eval`, {labels:,} labels on {size}", ["eval", "labels.csv"], 0),
            (f"`audit --format html`, {size}", ["audit", *some, "--format", "html"], 0),
            (f"`audit --format markdown`, {size}", ["audit", *some, "--format", "markdown"], 0),
        ):
            (cost,) = interleaved([partial(self._command, arguments, status)], rounds=3)
            yield Row(f"{work}, CPU time", f"{cost.cpu:.2f} s, {cost.peak:.0f} MiB")

    def adapters(self) -> Iterator[Row]:
        paths = [self.formats] if self.formats else self._many[:50]
        for adapter, (megabytes, seconds) in self._inside("loads", *paths).items():
            yield Row(f"`load`, {megabytes:.1f} MB of `{adapter}`", f"{megabytes / seconds:.0f} MB/s")

    @cached_property
    def _many(self) -> list[Path]:
        return write_many(self.folder / "many", self.sessions(), 180)

    def _command(self, arguments: Sequence[object], status: int) -> Cost:
        return run([self.ours.command, *arguments], self.ours.home, statuses=[status])[0]

    def _inside(self, *arguments: object) -> Any:
        return json.loads(run([self.ours.python, "-I", _INSIDE, *arguments], self.ours.home)[1])


def _megabytes(paths: list[Path]) -> float:
    return sum(path.stat().st_size for path in paths) / 1e6
