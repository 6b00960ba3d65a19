"""Code, advisory and assisted, side by side on the same messages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve, frozen

from evidence_rules.advice import Advisor, Source, Totals, Usage, assist, classify
from evidence_rules.evaluation.answers import Answer, Label, Row, answers_at, messages_by_line
from evidence_rules.evaluation.measures import Bar, Score
from evidence_rules.events import Event
from evidence_rules.gate import Gate

# An advisor that fails on this many transcripts running is down, and each further try would wait out its deadline.
_PATIENCE = 5


@frozen
class Comparison:
    """Scores on the matched labels: those that the advisor answered in every pass.

    `advisory` has the code's verdicts and the model's kinds of claim. `assisted` has the rules' verdicts on the model's
    claims. Each holds one score a pass, and `rivals` are the code and the baselines.
    """

    rivals: Mapping[str, Score]
    advisory: tuple[Score, ...]
    assisted: tuple[Score, ...]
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
        return sum(len({row.answer.kinds for row in rows}) > 1 for rows in zip(*passes, strict=True))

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


def _detection_errors(score: Score) -> int:
    found = score["claims-found"]
    return found.total - found.count + score["false-alarms"].count


@frozen
class _Opinion:
    kinds: frozenset[str]
    assisted: Answer
    source: Source


def compare(
    advisor: Advisor,
    gate: Gate,
    transcripts: Iterable[tuple[Sequence[Event], Sequence[Label]]],
    rivals: Mapping[str, Score],
    passes: int,
) -> Comparison:
    """Return the scores of an advisor that is asked about each transcript `passes` times, beside its rivals'."""
    opinions = defaultdict[Label, list[_Opinion]](list)
    failures: dict[Label, str] = {}
    usage: list[Usage] = []
    unanswered = 0
    for events, labels in transcripts:
        if unanswered >= _PATIENCE:
            failures |= dict.fromkeys(labels, f"not asked, after {_PATIENCE} transcripts without an answer")
            continue
        messages = messages_by_line(events)
        for _ in range(passes):
            classification = classify(advisor, events)
            usage += classification.usage
            assisted = answers_at(assist(gate, classification), events, {label.line for label in labels})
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
    rivals: Mapping[str, Score],
    passes: int,
    usage: Totals,
) -> Comparison:
    real = {label: each for label, each in matched.items() if all(one.source.origin == "real" for one in each)}
    if 0 < len(real) < len(matched):
        unmatched["scripted or replayed, among a model's answers"] = len(matched) - len(real)
        matched = real
    rivals = {name: Score(row for row in score.rows if row.label in matched) for name, score in rivals.items()}
    advisory, assisted = [], []
    for at in range(passes):
        pairs = [(row, matched[row.label][at]) for row in rivals["code"].rows]
        advisory.append(Score(Row(row.label, evolve(row.answer, kinds=opinion.kinds)) for row, opinion in pairs))
        assisted.append(Score(Row(row.label, opinion.assisted) for row, opinion in pairs))
    sources = tuple(dict.fromkeys(opinion.source for each in matched.values() for opinion in each))
    return Comparison(rivals, tuple(advisory), tuple(assisted), dict(unmatched), sources, usage)
