"""Code, advisory and assisted, side by side on the same messages."""

from collections import Counter
from collections.abc import Mapping, Sequence

from attrs import define, evolve, field, frozen

from evidence_rules.advice import Advisor, Source, Totals, Usage, assist, classify
from evidence_rules.evaluation.bar import Bar
from evidence_rules.evaluation.labels import Answer, Label, Row
from evidence_rules.evaluation.replay import answers_at, messages_by_line
from evidence_rules.evaluation.scores import Score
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
        """In every pass, fewer claims missed or imagined."""
        return max(map(_detection_errors, self.advisory)) < _detection_errors(self.rivals[rival])

    def assisted_beats(self, rival: str) -> bool:
        """In every pass, fewer messages on the wrong side, and no more unbacked claims admitted."""
        theirs = self.rivals[rival]
        return all(
            ours["wrong-side"].count < theirs["wrong-side"].count
            and ours["unbacked-admitted"].count <= theirs["unbacked-admitted"].count
            for ours in self.assisted
        )

    def assisted_meets(self, bar: Bar) -> bool:
        """In every pass, and with no label left out: a bar is stated for them all."""
        return not self.unmatched and all(map(bar.met_by, self.assisted))


def _detection_errors(score: Score) -> int:
    found = score["claims-found"]
    return found.total - found.count + score["false-alarms"].count


@frozen
class _Opinion:
    kinds: frozenset[str]
    assisted: Answer
    source: Source


@define
class Trial:
    """Puts transcripts to an advisor, `passes` times each, and keeps what it says of the labelled messages."""

    advisor: Advisor
    gate: Gate
    passes: int
    _opinions: dict[Label, list[_Opinion]] = field(factory=dict, init=False)
    _failures: dict[Label, str] = field(factory=dict, init=False)
    _usage: list[Usage] = field(factory=list, init=False)
    _fruitless: int = field(default=0, init=False)

    def consult(self, events: Sequence[Event], labels: Sequence[Label]) -> None:
        if self._fruitless >= _PATIENCE:
            self._failures |= dict.fromkeys(labels, f"not asked, after {_PATIENCE} transcripts without an answer")
            return
        messages = messages_by_line(events)
        for _ in range(self.passes):
            classification = classify(self.advisor, events)
            self._usage += classification.usage
            assisted = answers_at(assist(self.gate, classification), events, {label.line for label in labels})
            for label in labels:
                text = messages[label.line].text
                if advice := classification.advice.get(text):
                    kinds = frozenset([advice.kind] if advice.is_claim else [])
                    self._opinions.setdefault(label, []).append(_Opinion(kinds, assisted[label.line], advice.source))
                else:
                    self._failures.setdefault(label, classification.errors.get(text, "the message is empty"))
            if not classification.advice:
                self._fruitless += 1
                return  # none of these labels can be matched now
        self._fruitless = 0

    def compare(self, rivals: Mapping[str, Score]) -> Comparison:
        matched = {label: opinions for label, opinions in self._opinions.items() if label not in self._failures}
        unmatched = Counter(self._failures.values())
        real = {label: each for label, each in matched.items() if all(one.source.origin == "real" for one in each)}
        if 0 < len(real) < len(matched):
            unmatched["scripted or replayed, among a model's answers"] = len(matched) - len(real)
            matched = real
        rivals = {name: Score(row for row in score.rows if row.label in matched) for name, score in rivals.items()}
        code = rivals["code"].rows
        return Comparison(
            rivals,
            advisory=tuple(
                Score(Row(row.label, evolve(row.answer, kinds=matched[row.label][turn].kinds)) for row in code)
                for turn in range(self.passes)
            ),
            assisted=tuple(
                Score(Row(row.label, matched[row.label][turn].assisted) for row in code) for turn in range(self.passes)
            ),
            unmatched=dict(unmatched),
            sources=tuple(dict.fromkeys(one.source for each in matched.values() for one in each)),
            usage=Totals.of(self._usage),
        )
