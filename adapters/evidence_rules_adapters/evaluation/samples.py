"""`sample`: from transcripts on disk to the messages to label next."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from evidence_rules import Gate
from evidence_rules.errors import TranscriptError
from evidence_rules.evaluation import Pick, draw
from evidence_rules.evaluation.sampling import AUDIT

from ..auditing.files import Found, find, is_bystander
from ..transcripts import Tool, Transcript, load
from .files import PathLike
from .labels import read_labels


def sample(
    paths: Iterable[PathLike],
    gate: Gate | None = None,
    *,
    folder: PathLike = ".",
    labelled: Iterable[PathLike] = (),
    uncertain: int | None = None,
    blocked: int | None = None,
    audit: int | None = AUDIT,
    seed: int = 0,
    adapter: str | None = None,
    tools: tuple[Tool, ...] = (),
    on_error: Callable[[str, str], None] | None = None,
) -> list[Pick]:
    """Draw from transcripts and folders, leaving out what the `labelled` files cover. Picks are named from `folder`.

    A file that cannot be read raises `TranscriptError`, unless there is an `on_error` to take its name and the cause.
    """
    base = Path(folder).resolve()

    def name(path: PathLike) -> str:
        real = Path(path).parent.resolve() / Path(path).name
        return Path(os.path.relpath(real, base) if real.anchor == base.anchor else real).as_posix()

    def transcripts() -> Iterator[tuple[str, Transcript]]:
        for known_as, found in {name(found.path): found for found in find(paths) if not found.skipped}.items():
            try:
                yield known_as, read(found)
            except TranscriptError as error:
                if not found.named and is_bystander(found.path, error):
                    continue
                if on_error is None:
                    raise TranscriptError(f"{found.path}: {error}") from None
                on_error(found.path, str(error))

    def read(found: Found) -> Transcript:
        if found.error or found.stream:
            raise TranscriptError(found.error or "a label needs a file that can be read again, not a stream")
        return load(found.path, adapter=adapter, tools=tools)

    done = {(name(each.locate(label.file)), label.line) for each in map(read_labels, labelled) for label in each.labels}
    return draw(transcripts(), gate, uncertain=uncertain, blocked=blocked, audit=audit, seed=seed, labelled=done)
