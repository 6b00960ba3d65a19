"""The bar file: limits, and the hash of the labels for which they were stated."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from evidence_rules import Verdict
from evidence_rules.evaluation import MEASURES, Answer, Bar, EvaluationError, Row

from .files import PathLike, create, read_text
from .labels import read_labels

VERSION = 1
USUAL_LIMITS = {"unbacked-admitted": 0.04, "backed-blocked": 0.05, "non-claims-blocked": 0.02, "undecided": 0.05}
_KEYS = ("version", "labels", "at-most", "at-least")


def bar_beside(labels: PathLike) -> Path:
    """Where a labels file's bar is looked for: `labels.bar.toml` for `labels.tsv`."""
    return Path(labels).with_suffix(".bar.toml")


def share(value: object) -> float:
    """`0.05` or `"5%"` as a number."""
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
        rows = [Row(label, Answer(Verdict.NOT_A_CLAIM)) for label in file.labels]
        at_most = {name: limit for name, limit in USUAL_LIMITS.items() if MEASURES[name].rate(rows).total}
    bar = Bar(at_most or {}, at_least or {}, file.hash)
    lines = [f"version = {VERSION}", f'labels = "{bar.labels}"']
    for side, limits in (("at-most", bar.at_most), ("at-least", bar.at_least)):
        if limits:
            lines += ["", f"[{side}]", *(f'{name} = "{100 * limit:.12g}%"' for name, limit in limits.items())]
    create(path or bar_beside(labels), "\n".join(lines) + "\n")
    return bar
