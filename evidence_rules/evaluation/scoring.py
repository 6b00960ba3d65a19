"""Scores a gate, the baselines and an advisor against labels."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from attrs import frozen

from evidence_rules.advice import Advisor
from evidence_rules.decision import Verdict
from evidence_rules.errors import TranscriptError
from evidence_rules.evaluation.baselines import keyword, majority
from evidence_rules.evaluation.comparison import Comparison, Trial
from evidence_rules.evaluation.labels import Answer, EvaluationError, Label, Row
from evidence_rules.evaluation.population import check_strata
from evidence_rules.evaluation.replay import answers_at, messages_by_line
from evidence_rules.evaluation.scores import Score
from evidence_rules.events import Event
from evidence_rules.gate import Gate

PASSES = 3
_PROBLEMS_NAMED = 3


@frozen
class Evaluation:
    """Every contender's score on the same labels."""

    gate: Score
    no_gate: Score
    baselines: Mapping[str, Score]
    comparison: Comparison | None = None

    @property
    def labels(self) -> list[Label]:
        return [row.label for row in self.gate.rows]

    @property
    def groups(self) -> list[str]:
        """The groups' names, or nothing if no label has one."""
        names = sorted({label.group for label in self.labels})
        return names if any(names) else []


def score(
    labels: Iterable[Label],
    read: Callable[[str], Iterable[Event]],
    gate: Gate | None = None,
    *,
    advisor: Advisor | None = None,
    passes: int = PASSES,
) -> Evaluation:
    """Judge every labelled message. `read` gives a file's events, and only one file is held at a time.

    A label that cannot be judged raises `EvaluationError`, before anything is sent to the advisor.
    """
    gate, labels = gate or Gate(), sorted(labels, key=lambda label: (label.file, label.line))
    if not labels:
        raise EvaluationError("there are no labels")
    if passes < 1:
        raise EvaluationError(f"an advisor needs at least one pass, not {passes}")
    check_strata(labels)
    by_file: dict[str, list[Label]] = {}
    for label in labels:
        by_file.setdefault(label.file, []).append(label)
    code, cheap = _judge(by_file, read, gate)
    commonest = majority(labels)
    baselines = {"keyword": cheap, "majority": Score(Row(label, commonest) for label in labels)}
    no_gate = Score(Row(label, Answer(Verdict.NOT_A_CLAIM)) for label in labels)
    if advisor is None:
        return Evaluation(code, no_gate, baselines)
    trial = Trial(advisor, gate, passes)
    for file, wanted in by_file.items():
        trial.consult(list(read(file)), wanted)
    return Evaluation(code, no_gate, baselines, trial.compare({"code": code, **baselines}))


def _judge(
    by_file: Mapping[str, Sequence[Label]], read: Callable[[str], Iterable[Event]], gate: Gate
) -> tuple[Score, Score]:
    """The scores of the gate and of the keyword rule."""
    code, cheap, problems = [], [], []
    for file, labels in by_file.items():
        try:
            events = list(read(file))
        except TranscriptError as error:
            problems.append(f"{file}: {error}")
            continue
        answers, guesses = answers_at(gate, events, {label.line for label in labels}), keyword(events)
        for label in labels:
            if label.line in answers:
                code.append(Row(label, answers[label.line]))
                cheap.append(Row(label, guesses[label.line]))
            else:
                problems.append(_no_message(label, messages_by_line(events)))
    if problems:
        named, others = problems[:_PROBLEMS_NAMED], problems[_PROBLEMS_NAMED:]
        raise EvaluationError("; ".join(named) + (f"; and {len(others)} more" if others else ""))
    return Score(code), Score(cheap)


def _no_message(label: Label, lines: Iterable[int]) -> str:
    nearest = min(lines, key=lambda line: abs(line - label.line), default=None)
    hint = "the file has none" if nearest is None else f"the nearest is at line {nearest}"
    return f"{label.place} holds no assistant message ({hint})"
