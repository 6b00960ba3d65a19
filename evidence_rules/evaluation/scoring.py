"""Scores a gate, the baselines and an advisor against labels, and chooses what to label next."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import groupby
from random import Random

from attrs import evolve, frozen

from evidence_rules.advice import Advisor, Source, Totals, Usage, assist, classify
from evidence_rules.decision import Verdict
from evidence_rules.errors import TranscriptError
from evidence_rules.evaluation.measures import Bar, Scorecard
from evidence_rules.evaluation.predictions import (
    EvaluationError,
    Label,
    Prediction,
    Row,
    Stratum,
    keyword,
    majority,
    messages_by_line,
    predictions_at,
)
from evidence_rules.events import Event
from evidence_rules.gate import Gate

# An advisor that fails on this many transcripts running is down, and each further try would wait out its deadline.
_MOST_FAILURES = 5

PASSES = 3
AUDIT = 50
_PROBLEMS_NAMED = 3


@frozen
class Comparison:
    """Scores on the matched labels: those that the advisor answered in every pass.

    `advisory` has the code's verdicts and the model's kinds of claim. `assisted` has the rules' verdicts on the model's
    claims. Each holds one score a pass, and `rivals` are the code and the baselines.
    """

    rivals: Mapping[str, Scorecard]
    advisory: tuple[Scorecard, ...]
    assisted: tuple[Scorecard, ...]
    unmatched: Mapping[str, int]  # the number of labels left out, by reason
    sources: tuple[Source, ...]
    usage: Totals

    @property
    def matched(self) -> int:
        return len(self.rivals["code"].rows)

    @property
    def real(self) -> bool:
        """Whether a model answered. Scripted and replayed answers show that the parts fit, and no more."""
        return any(source.origin == "real" for source in self.sources)

    @property
    def unsteady(self) -> int:
        """The number of messages on which the passes disagree."""
        passes = (score.rows for score in self.advisory)
        return sum(len({row.prediction.kinds for row in rows}) > 1 for rows in zip(*passes, strict=True))

    def advisory_beats(self, rival: str) -> bool:
        """Return whether every pass has fewer claims missed or imagined."""
        return max(map(_detection_errors, self.advisory)) < _detection_errors(self.rivals[rival])

    def assisted_beats(self, rival: str) -> bool:
        """Return whether every pass has fewer messages on the wrong side, and admits no more unbacked claims."""
        theirs = self.rivals[rival]
        return all(
            ours["wrong-side"].count < theirs["wrong-side"].count
            and ours["unbacked-admitted"].count <= theirs["unbacked-admitted"].count
            for ours in self.assisted
        )

    def assisted_meets(self, bar: Bar) -> bool:
        """Return whether every pass meets the bar with no label left out, since a bar is stated for them all."""
        return not self.unmatched and all(map(bar.met_by, self.assisted))


def _detection_errors(score: Scorecard) -> int:
    found = score["claims-found"]
    return found.total - found.count + score["false-alarms"].count


@frozen
class _Opinion:
    kinds: frozenset[str]
    assisted: Prediction
    source: Source


def _compare(
    advisor: Advisor,
    gate: Gate,
    transcripts: Iterable[tuple[Sequence[Event], Sequence[Label]]],
    rivals: Mapping[str, Scorecard],
    passes: int,
) -> Comparison:
    """Return the scores of an advisor that is asked about each transcript `passes` times, beside its rivals'."""
    opinions = defaultdict[Label, list[_Opinion]](list)
    failures: dict[Label, str] = {}
    usage: list[Usage] = []
    unanswered = 0
    for events, labels in transcripts:
        if unanswered >= _MOST_FAILURES:
            failures |= dict.fromkeys(labels, f"not asked, after {_MOST_FAILURES} transcripts without an answer")
            continue
        messages = messages_by_line(events)
        for _ in range(passes):
            classification = classify(advisor, events)
            usage += classification.usage
            assisted = predictions_at(assist(gate, classification), events, {label.line for label in labels})
            for label in labels:
                text = messages[label.line].text
                if advice := classification.advice.get(text):
                    kinds = frozenset([advice.kind] if advice.is_claim else [])
                    opinions[label].append(_Opinion(kinds, assisted[label.line], advice.source))
                else:
                    failures.setdefault(label, classification.errors.get(text, "the message is empty"))
            if not classification.advice:
                break  # none of these labels can be matched now
        unanswered = 0 if classification.advice else unanswered + 1
    matched = {label: each for label, each in opinions.items() if label not in failures}
    return _comparison(matched, Counter(failures.values()), rivals, passes, Totals.of(usage))


def _comparison(
    matched: Mapping[Label, list[_Opinion]],
    unmatched: Counter[str],
    rivals: Mapping[str, Scorecard],
    passes: int,
    usage: Totals,
) -> Comparison:
    real = {label: each for label, each in matched.items() if all(one.source.origin == "real" for one in each)}
    if 0 < len(real) < len(matched):
        unmatched["scripted or replayed, among a model's answers"] = len(matched) - len(real)
        matched = real
    rivals = {name: Scorecard(row for row in score.rows if row.label in matched) for name, score in rivals.items()}
    advisory, assisted = [], []
    for at in range(passes):
        pairs = [(row, matched[row.label][at]) for row in rivals["code"].rows]
        advisory.append(
            Scorecard(Row(row.label, evolve(row.prediction, kinds=opinion.kinds)) for row, opinion in pairs)
        )
        assisted.append(Scorecard(Row(row.label, opinion.assisted) for row, opinion in pairs))
    sources = tuple(dict.fromkeys(opinion.source for each in matched.values() for opinion in each))
    return Comparison(rivals, tuple(advisory), tuple(assisted), dict(unmatched), sources, usage)


@frozen
class Evaluation:
    """Every contender's score on the same labels."""

    gate: Scorecard
    no_gate: Scorecard
    baselines: Mapping[str, Scorecard]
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
    code, baseline = _judge(by_file, read, gate)
    commonest = majority(labels)
    baselines = {"keyword": baseline, "majority": Scorecard(Row(label, commonest) for label in labels)}
    no_gate = Scorecard(Row(label, Prediction(Verdict.NOT_A_CLAIM)) for label in labels)
    if advisor is None:
        return Evaluation(code, no_gate, baselines)
    transcripts = ((list(read(file)), wanted) for file, wanted in by_file.items())
    return Evaluation(
        code, no_gate, baselines, _compare(advisor, gate, transcripts, {"code": code, **baselines}, passes)
    )


def _judge(
    by_file: Mapping[str, Sequence[Label]], read: Callable[[str], Iterable[Event]], gate: Gate
) -> tuple[Scorecard, Scorecard]:
    """Return the scores of the gate and of the keyword rule."""
    code, baseline, problems = [], [], []
    for file, labels in by_file.items():
        try:
            events = list(read(file))
        except TranscriptError as error:
            problems.append(f"{file}: {error}")
            continue
        judged, guesses = predictions_at(gate, events, {label.line for label in labels}), keyword(events)
        for label in labels:
            if label.line in judged:
                code.append(Row(label, judged[label.line]))
                baseline.append(Row(label, guesses[label.line]))
            else:
                problems.append(_no_message(label, messages_by_line(events)))
    if problems:
        named, others = problems[:_PROBLEMS_NAMED], problems[_PROBLEMS_NAMED:]
        raise EvaluationError("; ".join(named) + (f"; and {len(others)} more" if others else ""))
    return Scorecard(code), Scorecard(baseline)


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
        messages = messages_by_line(events)
        lines = {line for line, message in messages.items() if message.final and (file, line) not in labelled}
        baseline = keyword(events)
        for line, prediction in predictions_at(gate, events, lines).items():
            population.append((file, line, messages[line].text, _stratum(prediction, baseline[line])))
    sizes = Counter(name for *_, name in population)
    limits, taken, picks = {"uncertain": uncertain, "blocked": blocked, "audit": audit}, Counter[str](), []
    generator = Random(seed)  # of its methods, only random() is promised to repeat in every release of Python
    for file, line, text, name in sorted(sorted(population), key=lambda _: generator.random()):
        if taken[name] != limits[name]:
            taken[name] += 1
            picks.append(Pick(file, line, text, Stratum(name, sizes[name], len(population))))
    return picks


def _stratum(prediction: Prediction, baseline: Prediction) -> str:
    if prediction.verdict is Verdict.UNBACKED:
        return "blocked"
    return "uncertain" if prediction.verdict is Verdict.UNKNOWN or baseline.verdict.blocks else "audit"
