"""`audit`: files go out in batches, a bounded number at a time, and results come back in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar, overload

from attrs import evolve, frozen

from evidence_rules import Gate
from evidence_rules.errors import TranscriptError
from evidence_rules.feedback import one_line

from ..transcripts import detection, load
from .files import Found, PathLike, find, is_bystander
from .results import Audit

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

    from ..transcripts import Tool

T = TypeVar("T")

# A batch is enough work to be worth a trip to a worker. However small a file is, it costs as much as some bytes do.
_BATCH_BYTES = 2_000_000
_BYTES_A_FILE = 30_000


@overload
def audit(
    paths: PathLike | Iterable[PathLike],
    *,
    gate: Gate | None = ...,
    adapter: str | None = ...,
    tools: "Iterable[Tool]" = ...,
    executor: "Executor | None" = ...,
    in_flight: int = ...,
) -> Iterator[Audit]: ...
@overload
def audit(
    paths: PathLike | Iterable[PathLike],
    *,
    then: Callable[[Audit], T],
    gate: Gate | None = ...,
    adapter: str | None = ...,
    tools: "Iterable[Tool]" = ...,
    executor: "Executor | None" = ...,
    in_flight: int = ...,
) -> Iterator[T]: ...
def audit(
    paths: PathLike | Iterable[PathLike],
    *,
    then: Callable[[Audit], Any] | None = None,
    gate: Gate | None = None,
    adapter: str | None = None,
    tools: "Iterable[Tool]" = (),
    executor: "Executor | None" = None,
    in_flight: int = 64,
) -> Iterator[Any]:
    """An `Audit` for each file, and for each file in each folder, in order. A bad file gives one with an `error`.

    The work is done here, or on any `executor`, which is given at most `in_flight` batches of files at a time. `then`
    runs on each `Audit` where it was made, and what it returns is yielded instead, so that little has to travel.
    """
    if adapter is not None:
        detection.named(adapter)  # a wrong name is one mistake, not one a file
    job = _Job(gate or Gate(), adapter, tuple(tools), then or _without_events)
    files = find([paths] if isinstance(paths, str | os.PathLike) else paths)
    return map(job.one, files) if executor is None else _spread(job, batches(files), executor, in_flight)


def batches(files: Iterable[Found]) -> Iterator[list[Found]]:
    batch, weight = [], 0
    for file in files:
        batch.append(file)
        weight += file.size + _BYTES_A_FILE
        if weight >= _BATCH_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def internal_error(error: Exception) -> str:
    """What to say of a file on which this library, or a detector or adapter that was plugged into it, went wrong."""
    return one_line(f"internal error: {type(error).__name__}: {error}", 300)


@frozen
class _Job:
    gate: Gate
    adapter: str | None
    tools: "tuple[Tool, ...]"
    then: Callable[[Audit], Any]

    def many(self, files: list[Found]) -> list[Any]:
        return [self.one(file) for file in files]

    def one(self, file: Found) -> Any:
        try:
            result = self._judge(file)
        except Exception as error:
            result = Audit(file.path, error=internal_error(error))
        return self.then(result)

    def _judge(self, file: Found) -> Audit:
        if file.error or file.skipped:
            return Audit(file.path, error=file.error, skipped=file.skipped)
        try:
            transcript = load(file.path, adapter=self.adapter, tools=self.tools)
        except TranscriptError as error:
            if not file.named and is_bystander(file.path, error):
                return Audit(file.path, skipped=str(error))
            return Audit(file.path, error=str(error))
        decisions = tuple(self.gate.audit(transcript))
        return Audit(file.path, transcript.adapter, decisions, transcript.census, events=transcript.events)


def _without_events(result: Audit) -> Audit:
    return evolve(result, events=())


def _spread(job: _Job, work: Iterable[list[Found]], executor: "Executor", in_flight: int) -> Iterator[Any]:
    """`Executor.map` would take in every path before it gave the first result."""
    pending: deque[Future[list[Any]]] = deque()
    try:
        for batch in work:
            here = any(file.stream for file in batch)
            while pending and (here or len(pending) >= in_flight or pending[0].done()):
                yield from pending.popleft().result()
            if here:
                yield from map(job.one, batch)
            else:
                pending.append(executor.submit(job.many, batch))
        while pending:
            yield from pending.popleft().result()
    except GeneratorExit:  # not on an error: Python 3.11 prints a traceback if a breaking pool's work is cancelled
        for future in pending:
            future.cancel()
        raise
