"""`audit`: files go out in batches, a bounded number at a time, and results come back in order."""

import gc
import os
import pickle
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from itertools import islice
from threading import Thread
from typing import Any, TypedDict, TypeVar, Unpack, overload

from attrs import evolve, frozen

from evidence_rules import EvidenceRulesError, Gate, ToolCall, ToolResult
from evidence_rules.errors import TranscriptError
from evidence_rules.events import Checked, Event
from evidence_rules.feedback import one_line

from ..transcripts import Tool, formats, load
from .files import Found, PathLike, find, is_bystander
from .results import Audit

T = TypeVar("T")

# A batch is enough work to be worth a trip to a worker. However small a file is, it costs as much as some bytes do.
_BATCH_BYTES = 2_000_000
_BYTES_A_FILE = 30_000
_BATCHES_A_WORKER = 2
_MOST_WORKERS = 61  # all that Windows allows


class _Options(TypedDict, total=False):
    gate: Gate | None
    final_only: bool
    adapter: str | None
    tools: Iterable[Tool]
    executor: Executor | None
    in_flight: int


@overload
def audit(paths: PathLike | Iterable[PathLike], **options: Unpack[_Options]) -> Iterator[Audit]: ...
@overload
def audit(
    paths: PathLike | Iterable[PathLike], *, then: Callable[[Audit], T], **options: Unpack[_Options]
) -> Iterator[T]: ...
def audit(
    paths: PathLike | Iterable[PathLike],
    *,
    then: Callable[[Audit], Any] | None = None,
    gate: Gate | None = None,
    final_only: bool = False,
    adapter: str | None = None,
    tools: Iterable[Tool] = (),
    executor: Executor | None = None,
    in_flight: int = 64,
) -> Iterator[Any]:
    """Yield an `Audit` for each file, and for each file in each folder, in order. A bad file gives one with an `error`.

    With `final_only`, only the last message of each turn is judged, as a hook would.

    The work is done here, or on any `executor`, which is given at most `in_flight` batches of files at a time. `then`
    runs on each `Audit` where it was made, and what it returns is yielded instead, so that little has to travel.
    """
    if adapter is not None:
        formats.named(adapter)  # a wrong name is one mistake, not one a file
    job = _Job(gate or Gate(), final_only, adapter, tuple(tools), then)
    files = find([paths] if isinstance(paths, str | os.PathLike) else paths)
    return map(job.one, files) if executor is None else _spread(job, _batches(files), executor, in_flight)


def cause(error: Exception) -> str:
    """Return what to say of a file that is no transcript, or on which this library or a plug-in went wrong."""
    if isinstance(error, TranscriptError):
        return str(error)
    return one_line(f"internal error: {type(error).__name__}: {error}", 300)


@frozen
class _Job:
    gate: Gate
    final_only: bool
    adapter: str | None
    tools: tuple[Tool, ...]
    then: Callable[[Audit], Any] | None

    def many(self, files: list[Found]) -> list[Any]:
        return [self.one(file) for file in files]

    def one(self, file: Found) -> Any:
        try:
            result = self._judge(file)
        except Exception as error:
            result = Audit(file.path, error=cause(error))
        return self.then(result) if self.then else evolve(result, events=())

    def _judge(self, file: Found) -> Audit:
        if file.error or file.skipped:
            return Audit(file.path, error=file.error, skipped=file.skipped)
        try:
            transcript = load(file.path, adapter=self.adapter, tools=self.tools)
        except TranscriptError as error:
            if file.named or not is_bystander(file.path, error):
                raise
            return Audit(file.path, skipped=str(error))
        return Audit(
            path=file.path,
            adapter=transcript.adapter,
            decisions=tuple(self.gate.audit(transcript, final_only=self.final_only)),
            census=transcript.census,
            events=transcript.events,
            numbering=transcript.numbering,
            records_results=_records_results(transcript.events),
        )


def _records_results(events: tuple[Event, ...]) -> bool:
    """Return False if there are calls that need a result, and not one has any."""
    if any(isinstance(event, ToolResult) for event in events):
        return True
    return all(isinstance(event.action, Checked) for event in events if isinstance(event, ToolCall))


def _batches(files: Iterable[Found]) -> Iterator[list[Found]]:
    batch, weight = [], 0
    for file in files:
        batch.append(file)
        weight += file.size + _BYTES_A_FILE
        if weight >= _BATCH_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def _spread(job: _Job, work: Iterable[list[Found]], executor: Executor, in_flight: int) -> Iterator[Any]:
    """Yield the results in order. `Executor.map` would take in every path before it gave the first result."""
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


def workers_for(paths: Iterable[PathLike]) -> int:
    """Return how many processes to use: one a core, where there is work enough to pay for starting them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    work = islice(_batches(find(paths)), min(cores, _MOST_WORKERS) * _BATCHES_A_WORKER)
    return max(1, (sum(1 for _ in work) + 1) // _BATCHES_A_WORKER)


@contextmanager
def pool(workers: int, payload: object) -> Iterator[Executor | None]:
    """Give a pool of processes, or None if one will do or the `payload` for the workers cannot be pickled."""
    executor = None
    if workers > 1:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import active_children

        earlier = set(active_children())
        # A rule made of a lambda cannot be pickled, and a sandbox may have no semaphores.
        with suppress(pickle.PicklingError, AttributeError, TypeError, OSError, NotImplementedError):
            pickle.dumps(payload)
            executor = ProcessPoolExecutor(workers, initializer=_prepare_worker)
    try:
        yield executor
    except BrokenExecutor:
        raise EvidenceRulesError("a worker process died, perhaps for want of memory; try fewer with --jobs") from None
    finally:
        if executor:
            executor.shutdown(cancel_futures=True)
            # A pool that could not start every worker stops none, and Python would wait for them for ever at exit.
            for worker in set(active_children()) - earlier:
                worker.terminate()


def _prepare_worker() -> None:
    Thread(target=_end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback
    # Decoding makes many objects and no cycles, so most collections would find nothing.
    gc.freeze()
    gc.set_threshold(50_000)


def _end_with_parent() -> None:
    """A pool's workers would wait for ever on a parent that was killed, and hold its output open."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
