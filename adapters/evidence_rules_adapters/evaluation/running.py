"""`evaluate`: from a labels file to a report."""

from hashlib import file_digest

from attrs import frozen

from evidence_rules import Gate
from evidence_rules.advice import Advisor
from evidence_rules.evaluation import Bar, Evaluation, EvaluationError, Hurdle, score
from evidence_rules.evaluation.scoring import PASSES

from ..config import fingerprint
from ..config.hashing import digest
from ..transcripts import Tool, Transcript, load
from .bars import bar_beside, read_bar
from .files import PathLike
from .labels import LabelsFile, read_labels


@frozen
class Hashes:
    """Hashes of all that a result rests on."""

    labels: str
    transcripts: str
    rules: str


@frozen
class Report:
    """The `scores`, what they were measured on, and the bar that they are held to."""

    source: LabelsFile
    scores: Evaluation
    hashes: Hashes
    bar: Bar | None

    @property
    def hurdles(self) -> list[Hurdle]:
        return self.bar.hurdles(self.scores.gate) if self.bar else []

    @property
    def labels_changed(self) -> bool:
        return self.bar is not None and self.bar.labels not in (None, self.hashes.labels)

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
) -> Report:
    """Score a gate against a labels file. The bar is the one given, or else the one beside the labels."""
    source, gate = read_labels(labels), gate or Gate()
    if not source.labels:
        raise EvaluationError(f"{labels}: no row has a verdict yet")
    if bar is None and bar_beside(labels).exists():
        bar = bar_beside(labels)
    stated = bar if isinstance(bar, Bar | None) else read_bar(bar)
    rules, transcripts = fingerprint(gate, tools), {}

    def read(file: str) -> Transcript:
        transcript = load(source.locate(file), adapter=adapter, tools=tools)
        with source.locate(file).open("rb") as stream:
            transcripts[file] = file_digest(stream, "sha256").hexdigest()
        return transcript

    scores = score(source.labels, read, gate, advisor=advisor, passes=passes)
    return Report(source, scores, Hashes(source.hash, digest(transcripts), rules), stated)
