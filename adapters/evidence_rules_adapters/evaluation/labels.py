"""The labels file: a table with a row for each labelled message, as people and spreadsheets save it."""

import csv
import io
import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from unicodedata import normalize

from attrs import astuple, frozen

from evidence_rules import Verdict
from evidence_rules.evaluation import EvaluationError, Label, Pick, Stratum
from evidence_rules.feedback import one_line

from ..auditing.files import PathLike
from ..config.model import digest

VERSION = 1
_MARK = "# evidence-rules labels, version"
_REQUIRED = ("file", "line", "verdict")
_SAMPLING = ("stratum", "stratum_size", "population")
_OPTIONAL = ("kinds", "group", *_SAMPLING)
_NOTHING = ("", "none", "null", "na", "n_a", "nan")
_EXCERPT = 200
_DELIMITERS = "\t,;|"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))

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
        """Return the path of a label's transcript, which is named from the folder of the labels."""
        return (self.path.parent / file).absolute()

    @property
    def hash(self) -> str:
        """The hash of what the labels say, whatever their order, their notes and the way they were saved."""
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
    for number, record in _records(text):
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
        verdict = Verdict(_name_of(record["verdict"]))
    except ValueError:
        raise EvaluationError(f"verdict must be one of {', '.join(Verdict)}; not {record['verdict'][:60]!r}") from None
    kinds = re.findall(r"\w[\w-]*", _given(record["kinds"]))
    stratum = None
    if any(_given(record[name]) for name in _SAMPLING):
        stratum = Stratum(_name_of(record["stratum"]), _count(record, "stratum_size"), _count(record, "population"))
    file = posixpath.normpath(record["file"].replace("\\", "/"))
    return Label(file, line, verdict, kinds, _given(record["group"]), stratum)


def _given(cell: str) -> str:
    return "" if _name_of(cell) in _NOTHING else _plain(cell)


def _count(record: dict[str, str], column: str) -> int:
    match = _WHOLE_NUMBER.fullmatch(_plain(record[column]))
    if not match or not (number := int(re.sub(r"\D", "", match[1]))):
        raise EvaluationError(f"{column} must be a number from 1 up, in plain digits, not {record[column][:60]!r}")
    return number


def to_be_labelled(picks: Iterable[Pick]) -> str:
    """Return a labels file whose verdicts are left to fill in."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([[f"{_MARK} {VERSION}"], [*_REQUIRED, "kinds", "message", *_SAMPLING]])
    for pick in picks:
        # Neither cell may start with a character that a spreadsheet takes for a formula, or we for a comment.
        file = pick.file if pick.file[0].isalnum() or pick.file[0] in "./" else f"./{pick.file}"
        excerpt = "> " + one_line(pick.text, _EXCERPT).replace('"', "'")
        writer.writerow([file, pick.line, "", "", excerpt, *astuple(pick.stratum)])
    return text.getvalue()


def _plain(text: str) -> str:
    """Return text without regard to case, spacing, a closing full stop, or the width and encoding of its letters."""
    return " ".join(normalize("NFKC", text).lower().split()).removesuffix(".")


def _name_of(text: str) -> str:
    """Return a heading or keyword without regard to case and separators: `Not a claim` is `not_a_claim`."""
    return "_".join(re.findall(r"[^\W_]+", _plain(text)))


def _records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row under the header, with its line number, but no empty row, remark or repeat of the header."""
    lines = list(io.StringIO(text.translate(_INVISIBLE), newline=None))
    start, delimiter = _find_header(lines)
    rows = _rows(lines[start:], delimiter, start)
    header = [_name_of(cell) for cell in rows[0][1]]
    for name in (*_REQUIRED, *_OPTIONAL):
        if header.count(name) > 1:
            raise EvaluationError(f"line {start + 1}: there are two columns named {name}")
    for number, row in rows[1:]:
        cells = [cell.strip() for cell in row]
        record = dict.fromkeys((*_REQUIRED, *_OPTIONAL), "") | dict(zip(header, cells, strict=False))
        is_header = all(_name_of(record[name]) == name for name in _REQUIRED)
        if any(cells) and not is_header and not _is_remark(cells, header[0] in _REQUIRED):
            yield number, record


def _is_remark(cells: list[str], first_is_required: bool) -> bool:
    """Return True for a comment, a code fence or a row of totals. In a first column of notes, `#12` starts a row."""
    filled = sum(map(bool, cells))
    if cells[0].startswith(("#", "```")):
        return first_is_required or filled == 1
    return _name_of(cells[0]) in ("total", "totals") and not any(re.search(r"[^\W\d]", cell) for cell in cells[1:])


def _find_header(lines: list[str]) -> tuple[int, str]:
    nearest: set[str] = set()
    for at, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            found = {_name_of(cell) for cell in line.split(delimiter)}.intersection(_REQUIRED)
            if len(found) == len(_REQUIRED):
                return at, delimiter
            nearest = max(nearest, found, key=len)
    missing = ", ".join(name for name in _REQUIRED if name not in nearest)
    hint = f"its header lacks {missing}" if nearest else "there is no such header"
    raise EvaluationError(f"expected TSV or CSV text with the columns {', '.join(_REQUIRED)}, but {hint}")


def _rows(lines: list[str], delimiter: str, offset: int) -> list[tuple[int, list[str]]]:
    """Return the numbered rows. Only some writers quote TSV, so with tabs a quote counts only if all of them fit."""
    reader = csv.reader(lines, delimiter=delimiter, strict=delimiter == "\t", skipinitialspace=True)
    rows, first = [], offset + 1
    try:
        for row in reader:
            if any(_holds_rows(cell, delimiter) for cell in row):
                raise csv.Error("a quotation mark is not closed")
            rows.append((first, row))
            first = offset + reader.line_num + 1
    except csv.Error as error:
        if delimiter != "\t":
            raise EvaluationError(f"line {first}: {error}") from None
        return [(number, line.split("\t")) for number, line in enumerate(lines, offset + 1)]
    return rows


def _holds_rows(cell: str, delimiter: str) -> bool:
    """Return whether a stray quotation mark has swallowed the rows after its own, which would lose them silently."""
    later = (line.split(delimiter) for line in cell.split("\n")[1:])
    return any(len(cells) > 2 and any(each.strip().isdecimal() for each in cells) for cells in later)


def read_text(path: PathLike) -> str:
    """Return a file's text. A bad byte is replaced: it is nearly always in a note, and elsewhere fails a check."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise EvaluationError(f"{path}: cannot be read: {str(error.strerror).lower()}") from None
    return data.decode(json.detect_encoding(data), errors="replace")


def create(path: PathLike, text: str) -> None:
    """Write a new file. One that exists may hold someone's labels or a bar already stated, so it is never replaced."""
    try:
        with open(path, "x", encoding="utf-8", errors="replace", newline="") as file:
            file.write(text)
    except FileExistsError:
        raise EvaluationError(f"{path} exists already: delete it, or name another file") from None
    except OSError as error:
        raise EvaluationError(f"{path}: cannot be written: {str(error.strerror).lower()}") from None
