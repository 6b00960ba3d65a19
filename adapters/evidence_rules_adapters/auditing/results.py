"""What an audit finds in one file, and the totals over many."""

from collections import Counter

from attrs import Factory, define, field, frozen

from evidence_rules import Decision, Verdict
from evidence_rules.events import Event

from ..transcripts import Census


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

    @property
    def clean(self) -> bool:
        """Whether it was read, and none of its messages is blocked."""
        return bool(self.adapter) and not any(decision.blocked for decision in self.decisions)


@define
class Totals:
    """Counts of files, and of messages by verdict. Add one file's at a time: `totals += Totals.of(result)`."""

    errors: int = 0
    skipped: int = 0
    transcripts: Counter[str] = Factory(Counter)  # by adapter
    by_adapter: Counter[tuple[str, Verdict]] = Factory(Counter)
    by_rule: Counter[tuple[str, Verdict]] = Factory(Counter)  # blocked messages, each under its deciding rule
    omitted: Counter[str] = Factory(Counter)
    passed_over: Counter[str] = Factory(Counter)
    unparsed_lines: int = 0

    @classmethod
    def of(cls, audit: Audit) -> "Totals":
        if not audit.adapter:
            return cls(errors=int(audit.error is not None), skipped=int(audit.skipped is not None))
        verdicts = [decision.verdict for decision in audit.decisions]
        blocked = [decision for decision, verdict in zip(audit.decisions, verdicts, strict=True) if verdict.blocks]
        return cls(
            transcripts=Counter([audit.adapter]),
            by_adapter=Counter((audit.adapter, verdict) for verdict in verdicts),
            by_rule=Counter((deciding_rule(decision), decision.verdict) for decision in blocked),
            omitted=Counter(audit.census.omitted),
            passed_over=Counter(audit.census.passed_over),
            unparsed_lines=audit.census.unparsed_lines,
        )

    def __iadd__(self, other: "Totals") -> "Totals":
        self.errors += other.errors
        self.skipped += other.skipped
        self.unparsed_lines += other.unparsed_lines
        self.transcripts.update(other.transcripts)
        self.by_adapter.update(other.by_adapter)
        self.by_rule.update(other.by_rule)
        self.omitted.update(other.omitted)
        self.passed_over.update(other.passed_over)
        return self

    @property
    def messages(self) -> int:
        return self.by_adapter.total()

    @property
    def verdicts(self) -> dict[Verdict, int]:
        return {verdict: sum(self.by_adapter[name, verdict] for name in self.transcripts) for verdict in Verdict}

    @property
    def claiming(self) -> int:
        """The messages that make a claim."""
        return self.messages - self.verdicts[Verdict.NOT_A_CLAIM]

    @property
    def blocked(self) -> int:
        return self.by_rule.total()

    @property
    def blocked_rate(self) -> float:
        """The share that is unbacked or unknown, of the messages that make a claim."""
        return self.blocked / (self.claiming or 1)

    @property
    def rules(self) -> dict[str, dict[Verdict, int]]:
        """The rule that blocks the most comes first."""
        return _table(self.by_rule, {rule for rule, _ in self.by_rule}, (Verdict.UNBACKED, Verdict.UNKNOWN))

    @property
    def adapters(self) -> dict[str, dict[Verdict, int]]:
        """The adapter with the most claims comes first."""
        return _table(self.by_adapter, set(self.transcripts), (Verdict.UNBACKED, Verdict.UNKNOWN, Verdict.BACKED))


def deciding_rule(decision: Decision) -> str:
    """The rule in the way of the first of a message's worst claims, if any is."""
    verdict = decision.verdict
    return next((claim.rule or "" for claim in decision.claims if claim.verdict is verdict), "")


def _table(
    counts: Counter[tuple[str, Verdict]], names: set[str], verdicts: tuple[Verdict, ...]
) -> dict[str, dict[Verdict, int]]:
    rows = {name: {verdict: counts[name, verdict] for verdict in verdicts} for name in sorted(names)}
    return dict(sorted(rows.items(), key=lambda row: -sum(row[1].values())))
