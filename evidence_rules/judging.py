"""Judges one claim: for each thing claimed, the best over candidate checks of the worst over rules."""

from collections.abc import Iterator
from itertools import islice

from evidence_rules.decision import Judgment, Trial, Verdict
from evidence_rules.facts.files import File
from evidence_rules.facts.model import Check, Fact, Hidden, Write
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import HOLDS, Finding, Outcome
from evidence_rules.rules.rule import Rule

# Bounds the work for one claim. An older check could only ever have backed it, so the bound never admits a claim.
CANDIDATES_A_KIND = 40
_STALE_CANDIDATES = 8

_VERDICTS = {Outcome.FAILS: Verdict.UNBACKED, Outcome.UNKNOWN: Verdict.UNKNOWN, Outcome.HOLDS: Verdict.BACKED}


class _Result:
    """The deciding finding for one candidate. `progress` counts the rules that it got past, to rank near misses."""

    __slots__ = ("case", "finding", "progress", "rule")

    def __init__(self, case: Case | None, rule: str | None, finding: Finding, progress: int = 0) -> None:
        self.case = case
        self.rule = rule
        self.finding = finding
        self.progress = progress

    @property
    def rank(self) -> tuple[int, int]:
        return self.finding.outcome.rank, self.progress


class Judge:
    def __init__(self, rules: list[Rule], explain: bool = False) -> None:
        self._per_check = [rule for rule in rules if rule.per == "check" and rule.blocks]
        self._per_claim = [rule for rule in rules if rule.per == "claim" or rule.overall is not None]
        self._warning = [rule for rule in rules if rule.per == "check" and not rule.blocks]
        self._explain = explain

    def objections(self, case: Case) -> list[tuple[Rule, Finding]]:
        """What the rules about a claim as a whole have against it."""
        findings = ((rule, rule.on_claim(case)) for rule in self._per_claim)
        return [(rule, finding) for rule, finding in findings if finding.outcome is not Outcome.HOLDS]

    def judge(self, case: Case, per_file: bool) -> Judgment:
        trials: list[Trial] = []
        objections = self.objections(case)
        results = [_Result(None, rule.id, finding) for rule, finding in objections if rule.blocks]
        warnings = {rule.id: finding for rule, finding in objections if not rule.blocks}
        last_change = None
        for last_change, result in self._things(case, per_file, trials) if case.needs else ():
            results.append(result)
            for rule in self._warning if result.case else ():
                if result.case and (finding := rule(result.case)).outcome is not Outcome.HOLDS:
                    warnings.setdefault(rule.id, finding)
            if result.finding.outcome is Outcome.FAILS and not self._explain:
                break
        worst = min(results, key=lambda result: result.finding.outcome.rank, default=_Result(None, None, HOLDS))
        check = worst.case.check if worst.case else None
        backed = worst.finding.outcome is Outcome.HOLDS
        evidence: list[Fact] = [*worst.finding.evidence, *([check] if check else [])]
        if last_change and len({fact.line for fact in evidence}) < 2 and (not backed or worst is results[-1]):
            evidence.append(last_change)
        return Judgment(
            case.claim,
            _VERDICTS[worst.finding.outcome],
            worst.rule,
            (str(check) if check else "no rule objects") if backed else worst.finding.reason,
            tuple(
                sorted(
                    {(fact.position, type(fact)): fact for fact in evidence}.values(), key=lambda fact: fact.position
                )
            ),
            None if backed else _worth_repeating(worst),
            tuple(warnings.items()),
            tuple(trials),
        )

    def _things(self, case: Case, per_file: bool, trials: list[Trial]) -> Iterator[tuple[Write | None, _Result]]:
        """The best result for each thing claimed, with the write that it needs to follow."""
        judged = False
        for group in case.changes_by_project() if per_file else ():
            for write in group:
                judged = True
                result = self._best(case, write.file, write, trials)
                yield write, result
                if result.case and result.finding.outcome is Outcome.HOLDS and not result.case.check.files:
                    break  # the newest change in the group is covered by a project-wide check, and so are the rest
        if not judged:
            newest = case.turn.latest(Write, lambda write: write.authored and write.file.matters)
            yield newest, self._best(case, None, newest, trials, this_turn_only=per_file)

    def _best(
        self, case: Case, target: File | None, change: Write | None, trials: list[Trial], this_turn_only: bool = False
    ) -> _Result:
        best = None
        for check in _candidates(case, change, this_turn_only or target is not None):
            pairing = case.about(target, check)
            result = self._try(pairing)
            if self._explain:
                trials.append((target, check, {rule.id: rule(pairing) for rule in self._per_check + self._warning}))
            if best is None or result.rank > best.rank:
                best = result
            if result.finding.outcome is Outcome.HOLDS and not self._explain:
                break
        if best and (
            best.finding.outcome is not Outcome.FAILS
            or not (best.case and best.case.check.hidden)
            or best.rule == "later-failure"
        ):
            if not (best.case and best.case.check.incidental and best.finding.outcome is Outcome.FAILS):
                return best
        wanted = "check" if len(case.needs) > 3 else f"{case.needs[0]} check"
        after = f" after {change.file} changed" if change else ""
        return _Result(None, "check-kind", Finding.fails(f"no {wanted} ran{after}"))

    def _try(self, case: Case) -> _Result:
        worst = _Result(case, None, HOLDS)
        for progress, rule in enumerate(self._per_check):
            finding = rule(case)
            if finding.outcome is Outcome.FAILS:
                return _Result(case, rule.id, finding, progress)
            if finding.outcome is Outcome.UNKNOWN and worst.rule is None:
                worst = _Result(case, rule.id, finding, not case.check.hidden)
        return worst


def _candidates(case: Case, change: Write | None, this_turn_only: bool) -> Iterator[Check]:
    """Likely ones first, since the search ends at the first that satisfies every rule."""
    history, start = case.history, case.history.turn.start
    seen: set[int] = set()

    def unseen(checks: Iterator[Check]) -> Iterator[Check]:
        for check in checks:
            if id(check) not in seen:
                seen.add(id(check))
                yield check

    def fresh_and_one_more(kind: str, after: int) -> Iterator[Check]:
        # Checks from before the change are tried too, as the nearest miss and in case staleness is allowed.
        stale = 0
        for check in islice(history.newest_first(kind, after), CANDIDATES_A_KIND):
            yield check
            stale += change is not None and check.position < change.position
            if stale > _STALE_CANDIDATES:
                return

    for kind in case.needs:
        yield from unseen(fresh_and_one_more(kind, start))
    earliest = start if this_turn_only or (change and seen) else -1
    for kind in case.needs if earliest != start else ():
        yield from unseen(fresh_and_one_more(kind, earliest))
    for hidden in case.since(start if change or this_turn_only else -1).is_complete().evidence:
        assert isinstance(hidden, Hidden)
        yield Check(hidden.position, hidden.line, case.needs, hidden.reason, hidden=True, detail=hidden.reason)
    yield from unseen(islice(history.newest_first(Check, start), 1))


def _worth_repeating(result: _Result) -> Check | None:
    if result.case is None or result.rule in ("check-kind", "target-identity"):
        return None
    cited = [fact for fact in result.finding.evidence if isinstance(fact, Check)]
    check = cited[0] if cited else result.case.check
    repeatable = check.argv and not (
        check.incidental or check.remote or check.tool in ("git commit", "git push", "script", "request")
    )
    return check if repeatable else None
