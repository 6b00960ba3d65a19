"""What an audit finds in one file, and the totals over many."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from attrs import Factory, define, field, frozen

from evidence_rules import Decision, Verdict
from evidence_rules.events import Event
from evidence_rules.feedback import one_line
from evidence_rules.rates import Rate

from ..transcripts import Census

CLAIM_VERDICTS = (Verdict.UNBACKED, Verdict.UNKNOWN, Verdict.BACKED)
NO_MODEL = "(not recorded)"


@frozen
class Audit:
    """The decisions on one file's messages, or else the `error` that stopped them, or why the file was `skipped`.

    `events` are there only for the function that is given to `audit` as `then`: they are too many to send back.
    """

    path: str
    adapter: str = ""
    decisions: tuple[Decision, ...] = field(default=(), repr=lambda decisions: f"<{len(decisions)} decisions>")
    census: Census = Factory(Census)
    error: str | None = None
    skipped: str | None = None
    events: tuple[Event, ...] = field(default=(), repr=False, eq=False)
    numbering: str = "line"  # what a decision's `line` counts: "line", or "message" in a one-document transcript
    records_results: bool = True  # without them no claim can be backed, which says nothing of the agent

    @property
    def clean(self) -> bool:
        """Whether it was read, and none of its messages is blocked."""
        return bool(self.adapter) and not any(decision.blocked for decision in self.decisions)


@define
class Tally:
    """The messages of one harness or model, by verdict."""

    files: int = 0
    verdicts: Counter[Verdict] = Factory(Counter)
    rated: Counter[Verdict] = Factory(Counter)  # the same, less those of transcripts that record no results
    most_blocks: tuple[int, str] = (0, "")  # the most that one rated transcript has, and its path

    @classmethod
    def of(cls, audit: Audit, decisions: Iterable[Decision]) -> "Tally":
        verdicts = Counter(decision.verdict for decision in decisions)
        if not audit.records_results:
            return cls(1, verdicts)
        return cls(1, verdicts, verdicts, (_blocked_share(verdicts).count, audit.path))

    def __add__(self, other: "Tally") -> "Tally":
        most = max(self.most_blocks, other.most_blocks)
        return Tally(self.files + other.files, self.verdicts + other.verdicts, self.rated + other.rated, most)

    @property
    def rate(self) -> Rate:
        """The share that is blocked, of the rated messages that make a claim."""
        return _blocked_share(self.rated)

    @property
    def unrated(self) -> int:
        """The messages that make a claim in a transcript that records no results."""
        return _blocked_share(self.verdicts).total - self.rate.total


@define
class Totals:
    """Counts of files, and of messages by verdict. Add one file's at a time: `totals += Totals.of(result)`."""

    errors: int = 0
    skipped: int = 0
    overall: Tally = Factory(Tally)
    adapters: defaultdict[str, Tally] = Factory(lambda: defaultdict(Tally))
    models: defaultdict[str, Tally] = Factory(lambda: defaultdict(Tally))
    rules: defaultdict[str, Counter[Verdict]] = Factory(lambda: defaultdict(Counter))  # the messages that each blocks
    omitted: Counter[str] = Factory(Counter)
    passed_over: Counter[str] = Factory(Counter)
    unparsed_lines: int = 0
    unfamiliar_tools: Counter[str] = Factory(Counter)

    @classmethod
    def of(cls, audit: Audit) -> "Totals":
        if not audit.adapter:
            return cls(errors=int(audit.error is not None), skipped=int(audit.skipped is not None))
        totals = cls(overall=Tally.of(audit, audit.decisions), unparsed_lines=audit.census.unparsed_lines)
        totals.omitted.update(audit.census.omitted)
        totals.passed_over.update(audit.census.passed_over)
        totals.unfamiliar_tools.update(audit.census.unfamiliar_tools)
        totals.adapters[audit.adapter] = totals.overall
        by_model = defaultdict(list)
        for decision in audit.decisions:
            by_model[model_of(decision)].append(decision)
            for rule, verdict in blocking_rules(decision).items():
                totals.rules[rule][verdict] += 1
        totals.models |= {model: Tally.of(audit, decisions) for model, decisions in by_model.items()}
        return totals

    def __iadd__(self, other: "Totals") -> "Totals":
        self.errors += other.errors
        self.skipped += other.skipped
        self.overall += other.overall
        for name, tally in other.adapters.items():
            self.adapters[name] += tally
        for name, tally in other.models.items():
            self.models[name] += tally
        for name, verdicts in other.rules.items():
            self.rules[name] += verdicts
        self.omitted.update(other.omitted)
        self.passed_over.update(other.passed_over)
        self.unfamiliar_tools.update(other.unfamiliar_tools)
        self.unparsed_lines += other.unparsed_lines
        return self

    @property
    def claiming(self) -> int:
        """The messages that make a claim."""
        return _blocked_share(self.overall.verdicts).total

    @property
    def blocked(self) -> int:
        return _blocked_share(self.overall.verdicts).count

    @property
    def blocked_rate(self) -> float:
        """The share that is unbacked or unknown, of the messages that make a claim."""
        return self.blocked / (self.claiming or 1)


def model_of(decision: Decision) -> str:
    return one_line(decision.message.model or NO_MODEL, 60)


def blocking_rules(decision: Decision) -> dict[str, Verdict]:
    """Return each rule that blocks a claim of the message, with the worst verdict that it gives."""
    rules: dict[str, Verdict] = {}
    for claim in decision.claims:
        if claim.rule and claim.verdict.blocks and rules.get(claim.rule) is not Verdict.UNBACKED:
            rules[claim.rule] = claim.verdict
    return rules


def _blocked_share(verdicts: Counter[Verdict]) -> Rate:
    blocked = verdicts[Verdict.UNBACKED] + verdicts[Verdict.UNKNOWN]
    return Rate(blocked, blocked + verdicts[Verdict.BACKED])
