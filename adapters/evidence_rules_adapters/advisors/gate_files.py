"""Question gates as TOML: the shipped ones in `gates/`, and anyone's own."""

import tomllib
from pathlib import Path
from typing import Literal

from attrs import frozen

from evidence_rules.advice import Choice, GateQuestion, Question, QuestionGate, Score, Threshold, YesNo
from evidence_rules.errors import ConfigError
from evidence_rules.feedback import one_line

from ..config.validation import ValidationErrors, read_as, report
from .offline import read_text

_SHIPPED = Path(__file__).parent / "gates"


@frozen
class _QuestionTable:
    id: str
    ask: str
    options: dict[str, str] | None = None
    levels: tuple[str, ...] | None = None
    each: str | None = None
    stage: str = ""
    pass_on: tuple[str, ...] | None = None
    loop_on: tuple[str, ...] = ()
    min_probability: float | None = None
    feedback: str = ""


@frozen
class _GateFile:
    inputs: tuple[str, ...]
    question: tuple[_QuestionTable, ...]
    version: Literal[1] = 1
    description: str = ""
    min_probability: float | None = None
    conclusion: str | None = None
    needs_evidence: bool = False
    needs_whole_input: bool = False


def shipped_gates() -> list[str]:
    """Return the names of the gates that come with the library."""
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def load_gate(gate: str | Path) -> QuestionGate:
    """Return a shipped gate by its name, or any other by the path of its `.toml` file."""
    path = _SHIPPED / f"{gate}.toml" if gate in shipped_gates() else Path(gate)
    if path.suffix != ".toml":
        raise ConfigError(f"unknown gate {str(gate)!r}: give a .toml file, or one of {', '.join(shipped_gates())}")
    text = read_text(path)
    try:
        file = read_as(_GateFile, tomllib.loads(text))
        return QuestionGate(
            path.stem,
            file.inputs,
            tuple(_gate_question(table, file.min_probability) for table in file.question),
            file.description,
            file.conclusion,
            file.needs_evidence,
            file.needs_whole_input,
        )
    except ValidationErrors as error:
        raise report(str(path), text, (), error.errors) from None
    except (tomllib.TOMLDecodeError, RecursionError, ConfigError) as error:
        raise ConfigError(one_line(f"{path}: {error}", 1000)) from None


def _gate_question(table: _QuestionTable, min_probability: float | None) -> GateQuestion:
    if table.min_probability is not None:
        min_probability = table.min_probability
    try:
        if table.pass_on is None and (table.loop_on or table.min_probability is not None):
            raise ConfigError("loop-on and min-probability need pass-on")
        threshold = None if table.pass_on is None else Threshold(table.pass_on, table.loop_on, min_probability)
        return GateQuestion(table.id, _question(table), threshold, table.feedback, table.each, table.stage)
    except ConfigError as error:
        raise ConfigError(f"question {table.id!r}: {error}") from None


def _question(table: _QuestionTable) -> Question:
    if table.options is not None and table.levels is not None:
        raise ConfigError("it may have options or levels, not both")
    if table.options is not None:
        return Choice(table.ask, table.options)
    return YesNo(table.ask) if table.levels is None else Score(table.ask, table.levels)
