"""The three commands: `evaluate` scores a gate, `freeze` states a bar, and `sample` chooses what to label next."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import file_digest
from pathlib import Path

from attrs import frozen

from evidence_rules import Gate, Verdict
from evidence_rules.advice import Advisor
from evidence_rules.errors import TranscriptError
from evidence_rules.evaluation import MEASURES, Bar, Evaluation, EvaluationError, Pick, Prediction, Row, draw, score
from evidence_rules.evaluation.measures import Limit
from evidence_rules.evaluation.scoring import AUDIT, PASSES

from ..auditing.files import PathLike, find, is_bystander
from ..config import fingerprint
from ..config.model import digest
from ..transcripts import Tool, Transcript, load
from .labels import LabelsFile, create, read_labels, read_text

VERSION = 1
USUAL_LIMITS = {"unbacked-admitted": 0.04, "backed-blocked": 0.05, "non-claims-blocked": 0.02, "undecided": 0.05}
_KEYS = ("version", "labels", "at-most", "at-least")


@frozen
class EvaluationReport:
    """The `scores`, what they were measured on, and the bar that they are held to."""

    source: LabelsFile
    scores: Evaluation
    hashes: Mapping[str, str]  # of all that the result rests on: "labels", "transcripts" and "rules"
    bar: Bar | None
    numbering: Mapping[str, str]  # what the lines of each transcript count

    @property
    def limits(self) -> list[Limit]:
        return self.bar.limits(self.scores.gate) if self.bar else []

    @property
    def labels_changed(self) -> bool:
        return self.bar is not None and self.bar.labels not in (None, self.hashes["labels"])

    @property
    def passed(self) -> bool | None:
        """Whether the gate meets the bar on the frozen labels. None where no bar is stated."""
        return None if self.bar is None else not self.labels_changed and self.bar.met_by(self.scores.gate)

    @property
    def assisted_passed(self) -> bool | None:
        """The same for the rules run on an advisor's claims. It has no part in `passed`."""
        if self.bar is None or self.scores.comparison is None:
            return None
        return not self.labels_changed and self.scores.comparison.assisted_meets(self.bar)


def evaluate(
    labels: PathLike,
    gate: Gate | None = None,
    *,
    bar: Bar | PathLike | None = None,
    advisor: Advisor | None = None,
    passes: int = PASSES,
    adapter: str | None = None,
    tools: tuple[Tool, ...] = (),
) -> EvaluationReport:
    """Return a gate's scores on a labels file. The bar is the one given, or else the one beside the labels."""
    source, gate = read_labels(labels), gate or Gate()
    if not source.labels:
        raise EvaluationError(f"{labels}: no row has a verdict yet")
    if bar is None and bar_beside(labels).exists():
        bar = bar_beside(labels)
    stated = bar if isinstance(bar, Bar | None) else read_bar(bar)
    rules, transcripts, numbering = fingerprint(gate, tools), {}, {}

    def read(file: str) -> Transcript:
        transcript = load(source.locate(file), adapter=adapter, tools=tools)
        with source.locate(file).open("rb") as stream:
            transcripts[file] = file_digest(stream, "sha256").hexdigest()
        numbering[file] = transcript.numbering
        return transcript

    scores = score(source.labels, read, gate, advisor=advisor, passes=passes)
    return EvaluationReport(
        source, scores, {"labels": source.hash, "transcripts": digest(transcripts), "rules": rules}, stated, numbering
    )


def bar_beside(labels: PathLike) -> Path:
    """Return where a labels file's bar is looked for: `labels.bar.toml` for `labels.tsv`."""
    return Path(labels).with_suffix(".bar.toml")


def share(value: object) -> float:
    """Return `0.05` or `"5%"` as a number."""
    text = str(value).strip()
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise EvaluationError(f'a limit is a share, such as 0.05 or "5%", not {value!r}') from None


def read_bar(path: PathLike) -> Bar:
    text = read_text(path)
    try:
        return _bar(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, EvaluationError) as error:
        raise EvaluationError(f"{path}: {error}") from None


def _bar(table: dict[str, object]) -> Bar:
    if str(version := table.get("version", VERSION)) != str(VERSION):
        raise EvaluationError(f"this release reads bars of version {VERSION}, not {version!r}")
    if unknown := [key for key in table if key not in _KEYS]:
        raise EvaluationError(f"unknown key {unknown[0]!r}; the keys are {', '.join(_KEYS)}")
    if not isinstance(labels := table.get("labels"), str) or not re.fullmatch(r"(?i)\s*[0-9a-f]{64}\s*", labels):
        raise EvaluationError("`labels` must hold the hash of the labels, as `evidence-rules eval freeze` writes it")
    return Bar(_limits(table, "at-most"), _limits(table, "at-least"), labels.strip().lower())


def _limits(table: dict[str, object], side: str) -> dict[str, float]:
    if not isinstance(limits := table.get(side, {}), dict):
        raise EvaluationError(f"{side} must be a table of limits")
    return {name: share(value) for name, value in limits.items()}


def freeze(
    labels: PathLike,
    path: PathLike | None = None,
    *,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
) -> Bar:
    """Write a bar for these labels, without running the gate. Given no limit, it has the usual ones that apply."""
    file = read_labels(labels)
    if not file.labels:
        raise EvaluationError(f"{labels}: no row has a verdict yet")
    if not at_most and not at_least:
        rows = [Row(label, Prediction(Verdict.NOT_A_CLAIM)) for label in file.labels]
        at_most = {name: limit for name, limit in USUAL_LIMITS.items() if MEASURES[name].rate(rows).total}
    bar = Bar(at_most or {}, at_least or {}, file.hash)
    lines = [f"version = {VERSION}", f'labels = "{bar.labels}"']
    for side, limits in (("at-most", bar.at_most), ("at-least", bar.at_least)):
        if limits:
            lines += ["", f"[{side}]", *(f'{name} = "{100 * limit:.12g}%"' for name, limit in limits.items())]
    create(path or bar_beside(labels), "\n".join(lines) + "\n")
    return bar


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
    """Return a sample of transcripts and folders, less what the `labelled` files cover. Picks are named from `folder`.

    A file that cannot be read raises `TranscriptError`, unless there is an `on_error` to take its name and the cause.
    """
    base = Path(folder).resolve()

    def name(path: PathLike) -> str:
        real = Path(path).parent.resolve() / Path(path).name
        return Path(os.path.relpath(real, base) if real.anchor == base.anchor else real).as_posix()

    def transcripts() -> Iterator[tuple[str, Transcript]]:
        for known_as, found in {name(found.path): found for found in find(paths) if not found.skipped}.items():
            try:
                if found.error or found.stream:
                    raise TranscriptError(found.error or "a label needs a file that can be read again, not a stream")
                yield known_as, load(found.path, adapter=adapter, tools=tools)
            except TranscriptError as error:
                if not found.named and is_bystander(found.path, error):
                    continue
                if on_error is None:
                    raise TranscriptError(f"{found.path}: {error}") from None
                on_error(found.path, str(error))

    done = {(name(each.locate(label.file)), label.line) for each in map(read_labels, labelled) for label in each.labels}
    return draw(transcripts(), gate, uncertain=uncertain, blocked=blocked, audit=audit, seed=seed, labelled=done)
