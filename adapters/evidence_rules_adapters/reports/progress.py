"""A progress bar on standard error, when that is a terminal and the work has taken long enough to want one."""

import sys
from collections.abc import Callable, Generator, Iterable
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

_PATIENCE = 0.5
_PAUSE = 0.1


def tracked(items: Iterable[T], count: Callable[[], int], prints: Callable[[T], bool]) -> Generator[T, None, None]:
    """The items, with the bar out of the way of each one that `prints` to the terminal."""
    if not sys.stderr.isatty():
        yield from (item for item in items)  # so that closing this leaves `items` open
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    # With no thread of its own, the bar is safe beside a fork.
    bar = Progress(
        *("Auditing", BarColumn(), MofNCompleteColumn(), "files", TimeRemainingColumn()),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, due = None, monotonic() + _PATIENCE
    try:
        for done, item in enumerate(items, 1):
            if (hidden := prints(item)) and bar.live.is_started:
                bar.stop()
            yield item
            if monotonic() >= due or (hidden and task is not None):
                task = bar.add_task("", total=count()) if task is None else task
                bar.update(task, completed=done, refresh=True)
                bar.start()
                due = monotonic() + _PAUSE
    finally:
        if bar.live.is_started:
            bar.stop()
