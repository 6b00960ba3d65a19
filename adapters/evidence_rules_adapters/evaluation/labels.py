"""The labels file: a table with a row for each labelled message."""

import csv
import io
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from attrs import astuple, frozen

from evidence_rules import Verdict
from evidence_rules.evaluation import EvaluationError, Label, Pick, Stratum
from evidence_rules.feedback import one_line

from ..config.hashing import digest
from .files import PathLike, read_text
from .table import name_of, plain, records

VERSION = 1
_MARK = "# evidence-rules labels, version"
_REQUIRED = ("file", "line", "verdict")
_SAMPLING = ("stratum", "stratum_size", "population")
_OPTIONAL = ("kinds", "group", *_SAMPLING)
_NOTHING = ("", "none", "null", "na", "n_a", "nan")
_EXCERPT = 200

# Spreadsheets add thousands separators and empty decimals. `1.000` could be either, so it is neither.
_WHOLE_NUMBER = re.compile(
    r"['+]?(?![0-9]{1,3}[.,]000$)([0-9]{1,12}|[0-9]{1,3}(?:[.,'’\s][0-9]{3}){1,3})(?:[.,]00?)?",
)


@frozen
class LabelsFile:
    """The labels in the file at `path`, and the number of its rows that have no verdict yet."""

    path: Path
    labels: tuple[Label, ...]
    unlabelled: int = 0

    def locate(self, file: str) -> Path:
        """A label's transcript, which is named from the folder of the labels."""
        return (self.path.parent / file).absolute()

    @property
    def hash(self) -> str:
        """Of what the labels say, so that their order, notes and the way they were saved make no difference."""
        return digest(sorted(map(_content, self.labels)))


def _content(label: Label) -> list[object]:
    stratum = astuple(label.stratum) if label.stratum else ()
    return [label.file, label.line, label.verdict.value, sorted(label.kinds), label.group, stratum]


def read_labels(path: PathLike) -> LabelsFile:
    text = read_text(path)
    try:
        return LabelsFile(Path(path), *_parse(text))
    except EvaluationError as error:
        raise EvaluationError(f"{path}: {error}") from None


def _parse(text: str) -> tuple[tuple[Label, ...], int]:
    if (mark := re.match(f'"?{_MARK} ([0-9]+)', text)) and mark[1] != str(VERSION):
        raise EvaluationError(f"these labels are of version {mark[1]}: upgrade evidence-rules to read them")
    labels: dict[tuple[str, int], tuple[int, Label]] = {}
    unlabelled = 0
    for number, record in records(text, _REQUIRED, _OPTIONAL):
        try:
            label = _label(record)
        except EvaluationError as error:
            raise EvaluationError(f"line {number}: {error}") from None
        if label is None:
            unlabelled += 1
            continue
        earlier, first = labels.setdefault((label.file, label.line), (number, label))
        if first != label:
            raise EvaluationError(f"lines {earlier} and {number} give {label.place} different labels")
    return tuple(label for _, label in labels.values()), unlabelled


def _label(record: dict[str, str]) -> Label | None:
    if not record["file"] or not record["file"].isprintable():
        raise EvaluationError(f"file must name a transcript, not {record['file'][:60]!r}")
    line = _count(record, "line")
    if not record["verdict"]:
        return None
    try:
        verdict = Verdict(name_of(record["verdict"]))
    except ValueError:
        raise EvaluationError(f"verdict must be one of {', '.join(Verdict)}; not {record['verdict'][:60]!r}") from None
    kinds = re.findall(r"\w[\w-]*", _given(record["kinds"]))
    stratum = None
    if any(_given(record[name]) for name in _SAMPLING):
        stratum = Stratum(name_of(record["stratum"]), _count(record, "stratum_size"), _count(record, "population"))
    file = posixpath.normpath(record["file"].replace("\\", "/"))
    return Label(file, line, verdict, kinds, _given(record["group"]), stratum)


def _given(cell: str) -> str:
    return "" if name_of(cell) in _NOTHING else plain(cell)


def _count(record: dict[str, str], column: str) -> int:
    match = _WHOLE_NUMBER.fullmatch(plain(record[column]))
    if not match or not (number := int(re.sub(r"\D", "", match[1]))):
        raise EvaluationError(f"{column} must be a number from 1 up, in plain digits, not {record[column][:60]!r}")
    return number


def to_be_labelled(picks: Iterable[Pick]) -> str:
    """A labels file whose verdicts are left to fill in."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([[f"{_MARK} {VERSION}"], [*_REQUIRED, "kinds", "message", *_SAMPLING]])
    for pick in picks:
        # Neither cell may start with a character that a spreadsheet takes for a formula, or we for a comment.
        file = pick.file if pick.file[0].isalnum() or pick.file[0] in "./" else f"./{pick.file}"
        excerpt = "> " + one_line(pick.text, _EXCERPT).replace('"', "'")
        writer.writerow([file, pick.line, "", "", excerpt, *astuple(pick.stratum)])
    return text.getvalue()
