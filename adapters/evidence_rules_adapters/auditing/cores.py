"""A process for each core, where there is work enough to pay for starting them."""

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

from evidence_rules import EvidenceRulesError

from .files import PathLike, find
from .running import batches

if TYPE_CHECKING:
    from concurrent.futures import Executor

_BATCHES_A_WORKER = 2
_MOST_WORKERS = 61  # all that Windows allows


def workers_for(paths: Iterable[PathLike]) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    work = islice(batches(find(paths)), min(cores, _MOST_WORKERS) * _BATCHES_A_WORKER)
    return max(1, (sum(1 for _ in work) + 1) // _BATCHES_A_WORKER)


@contextmanager
def pool(workers: int, cargo: object) -> "Iterator[Executor | None]":
    """None, for work to be done here, if one worker will do or the `cargo` for the workers cannot be pickled."""
    executor = _start(workers, cargo) if workers > 1 else None
    if executor is None:
        yield None
        return
    from concurrent.futures import BrokenExecutor

    try:
        yield executor
    except BrokenExecutor:
        raise EvidenceRulesError("a worker process died, perhaps for want of memory; try fewer with --jobs") from None
    finally:
        executor.shutdown(cancel_futures=True)


def _start(workers: int, cargo: object) -> "Executor | None":
    import pickle
    from concurrent.futures import ProcessPoolExecutor

    try:
        pickle.dumps(cargo)
        return ProcessPoolExecutor(workers, initializer=_prepare_worker)
    except (pickle.PicklingError, AttributeError, TypeError):  # such as a rule made of a lambda
        return None
    except (OSError, NotImplementedError):  # a sandbox with no semaphores
        return None


def _prepare_worker() -> None:
    import signal
    from threading import Thread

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
