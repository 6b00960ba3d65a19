"""Scores a gate, the baselines and an advisor against labels, and chooses what to label next."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import groupby
from random import Random

from attrs import frozen

from evidence_rules.advice import Advisor
from evidence_rules.decision import Verdict
from evidence_rules.errors import TranscriptError
from evidence_rules.evaluation import answers
from evidence_rules.evaluation.answers import Answer, EvaluationError, Label, Row, Stratum
from evidence_rules.evaluation.comparison import Comparison, compare
from evidence_rules.evaluation.measures import Score
from evidence_rules.events import Event
from evidence_rules.gate import Gate

PASSES = 3
AUDIT = 50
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
    """Return the scores on the labelled messages. `read` gives a file's events, and only one file is held at a time.

    A label that cannot be judged raises `EvaluationError`, before anything is sent to the advisor.
    """
    gate, labels = gate or Gate(), sorted(labels, key=lambda label: (label.file, label.line))
    if not labels:
        raise EvaluationError("there are no labels")
    if passes < 1:
        raise EvaluationError(f"an advisor needs at least one pass, not {passes}")
    _check_strata(labels)
    by_file = {file: list(same) for file, same in groupby(labels, key=lambda label: label.file)}
    code, cheap = _judge(by_file, read, gate)
    commonest = answers.majority(labels)
    baselines = {"keyword": cheap, "majority": Score(Row(label, commonest) for label in labels)}
    no_gate = Score(Row(label, Answer(Verdict.NOT_A_CLAIM)) for label in labels)
    if advisor is None:
        return Evaluation(code, no_gate, baselines)
    transcripts = ((list(read(file)), wanted) for file, wanted in by_file.items())
    return Evaluation(
        code, no_gate, baselines, compare(advisor, gate, transcripts, {"code": code, **baselines}, passes)
    )


def _judge(
    by_file: Mapping[str, Sequence[Label]], read: Callable[[str], Iterable[Event]], gate: Gate
) -> tuple[Score, Score]:
    """Return the scores of the gate and of the keyword rule."""
    code, cheap, problems = [], [], []
    for file, labels in by_file.items():
        try:
            events = list(read(file))
        except TranscriptError as error:
            problems.append(f"{file}: {error}")
            continue
        judged, guesses = answers.answers_at(gate, events, {label.line for label in labels}), answers.keyword(events)
        for label in labels:
            if label.line in judged:
                code.append(Row(label, judged[label.line]))
                cheap.append(Row(label, guesses[label.line]))
            else:
                problems.append(_no_message(label, answers.messages_by_line(events)))
    if problems:
        named, others = problems[:_PROBLEMS_NAMED], problems[_PROBLEMS_NAMED:]
        raise EvaluationError("; ".join(named) + (f"; and {len(others)} more" if others else ""))
    return Score(code), Score(cheap)


def _no_message(label: Label, lines: Iterable[int]) -> str:
    nearest = min(lines, key=lambda line: abs(line - label.line), default=None)
    hint = "the file has none" if nearest is None else f"the nearest is {label.file}:{nearest}"
    return f"{label.place} holds no assistant message ({hint})"


def _check_strata(labels: Iterable[Label]) -> None:
    """Refuse sampling figures that no single sample could have, since a bound on them would mean nothing."""
    drawn = [label.stratum for label in labels if label.stratum]
    strata = list(dict.fromkeys(drawn))
    if len({each.name for each in strata}) < len(strata) or len({each.population for each in strata}) > 1:
        raise EvaluationError("the labels mix several samples: empty the sampling columns of all but the latest")
    for stratum in strata:
        if (count := drawn.count(stratum)) > stratum.size:
            raise EvaluationError(f"the stratum {stratum.name} has {count} labels, but a size of {stratum.size}")
    if strata and sum(each.size for each in strata) > strata[0].population:
        raise EvaluationError(f"the strata are larger than their population of {strata[0].population}")


@frozen
class Pick:
    """A message to label."""

    file: str
    line: int
    text: str
    stratum: Stratum


def draw(
    transcripts: Iterable[tuple[str, Iterable[Event]]],
    gate: Gate | None = None,
    *,
    uncertain: int | None = None,
    blocked: int | None = None,
    audit: int | None = AUDIT,
    seed: int = 0,
    labelled: Container[tuple[str, int]] = (),
) -> list[Pick]:
    """Return a sample of the end-of-turn messages of named transcripts, less the places already `labelled`.

    Each stratum gives up to the number named after it, or all that it has for None. The order is random too, so
    labels that stop part of the way down are still a random sample.
    """
    gate, population = gate or Gate(), []
    for file, transcript in transcripts:
        events = list(transcript)
        messages = answers.messages_by_line(events)
        lines = {line for line, message in messages.items() if message.final and (file, line) not in labelled}
        cheap = answers.keyword(events)
        for line, answer in answers.answers_at(gate, events, lines).items():
            population.append((file, line, messages[line].text, _stratum(answer, cheap[line])))
    sizes = Counter(name for *_, name in population)
    limits, taken, picks = {"uncertain": uncertain, "blocked": blocked, "audit": audit}, Counter[str](), []
    generator = Random(seed)  # of its methods, only random() is promised to repeat in every release of Python
    for file, line, text, name in sorted(sorted(population), key=lambda _: generator.random()):
        if taken[name] != limits[name]:
            taken[name] += 1
            picks.append(Pick(file, line, text, Stratum(name, sizes[name], len(population))))
    return picks


def _stratum(answer: Answer, cheap: Answer) -> str:
    if answer.verdict is Verdict.UNBACKED:
        return "blocked"
    return "uncertain" if answer.verdict is Verdict.UNKNOWN or cheap.verdict.blocks else "audit"
