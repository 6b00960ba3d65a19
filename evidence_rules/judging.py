"""Judges one claim: for each thing claimed, the best over candidate checks of the worst over rules."""

from collections.abc import Iterator
from operator import attrgetter

from evidence_rules.candidates import candidates
from evidence_rules.decision import Judgment, Trial, Verdict
from evidence_rules.facts.files import File
from evidence_rules.facts.model import Check, Fact, Write
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import HOLDS, Finding, Outcome
from evidence_rules.rules.rule import Rule

_SETTLED_BY_REPEATING = ("omitted-regions", "latest-write", "explicit-success", "later-failure")
_VERDICTS = {Outcome.FAILS: Verdict.UNBACKED, Outcome.UNKNOWN: Verdict.UNKNOWN, Outcome.HOLDS: Verdict.BACKED}
# Commands that it would be wrong, or meaningless, to suggest running again.
_NOT_TO_REPEAT = ("git commit", "git push", "script", "request")


class _Result:
    """The deciding finding for one thing. `progress` counts the rules that a candidate got past."""

    __slots__ = ("case", "change", "finding", "outcome", "progress", "rule")

    def __init__(self, finding: Finding, rule: str | None = None, case: Case | None = None, progress: int = 0) -> None:
        self.finding = finding
        self.outcome = finding.outcome
        self.rule = rule
        self.case = case
        self.progress = progress
        self.change: Write | None = None

    def beats(self, other: "_Result") -> bool:
        return (self.outcome.rank, self.progress) > (other.outcome.rank, other.progress)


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
        results = [_Result(finding, rule.id) for rule, finding in objections if rule.blocks]
        warnings = {rule.id: finding for rule, finding in objections if not rule.blocks}
        for result in self._things(case, per_file, trials) if case.needs else ():
            results.append(result)
            for rule in self._warning:
                if result.case and (finding := rule(result.case)).outcome is not Outcome.HOLDS:
                    warnings.setdefault(rule.id, finding)
            if result.outcome is Outcome.FAILS and not self._explain:
                break
        worst = min(results, key=attrgetter("outcome.rank"), default=_Result(HOLDS))
        verdict, reason, rerun = _VERDICTS[worst.outcome], worst.finding.reason, _worth_repeating(worst)
        if verdict is Verdict.BACKED:
            reason, rerun = str(worst.case.check) if worst.case else "no rule objects", None
        evidence = _evidence(worst)
        return Judgment(case.claim, verdict, worst.rule, reason, evidence, rerun, (*warnings.items(),), (*trials,))

    def _things(self, case: Case, per_file: bool, trials: list[Trial]) -> Iterator[_Result]:
        """The best result for each changed file, or else for the claim itself."""
        result = None
        proven: list[Check] = []  # project-wide checks that satisfy every rule, and so settle all that they cover
        for group in case.changes_by_project() if per_file else ():
            for write in group:
                if any(check.covers(write.file) for check in proven):
                    break
                yield (result := self._best(case, write.file, write, True, trials))
                if result.case and result.outcome is Outcome.HOLDS and not result.case.check.files:
                    proven.append(result.case.check)
                    break  # it backs the newest change in the group, and so the rest
        if result is None:
            yield self._best(case, None, case.latest_change(), per_file, trials)

    def _best(
        self, case: Case, target: File | None, change: Write | None, this_turn_only: bool, trials: list[Trial]
    ) -> _Result:
        wanted = "check" if len(case.needs) > 3 else f"{case.needs[0]} check"
        absent = f"no {wanted} ran after {change.file} changed" if change else f"no {wanted} ran"
        best = _Result(Finding.fails(absent), "check-kind", progress=-1)
        for check in candidates(case, change, this_turn_only):
            pairing = case.about(target, check)
            result = self._try(pairing)
            if self._explain:
                trials.append((target, check, {rule.id: rule(pairing) for rule in self._per_check + self._warning}))
            if result.beats(best) and not _is_beside_the_point(result, check):
                best = result
            if best.outcome is Outcome.HOLDS and not self._explain:
                break
        best.change = change
        return best

    def _try(self, case: Case) -> _Result:
        worst = _Result(HOLDS, None, case)
        for progress, rule in enumerate(self._per_check):
            finding = rule(case)
            if finding.outcome is Outcome.FAILS:
                return _Result(finding, rule.id, case, progress)
            if finding.outcome is Outcome.UNKNOWN and worst.rule is None:
                worst = _Result(finding, rule.id, case, not case.check.hidden)
        return worst


def _is_beside_the_point(result: _Result, check: Check) -> bool:
    """Why something that was hardly a check is no evidence explains less than that no check ran."""
    hardly = check.hidden or check.incidental or (check.remote and result.rule == "latest-write")
    return hardly and result.outcome is Outcome.FAILS and result.rule != "later-failure"


def _evidence(result: _Result) -> tuple[Fact, ...]:
    facts: list[Fact] = list(result.finding.evidence)
    if result.case and not any(fact is result.case.check for fact in facts):
        facts.append(result.case.check)
    if result.change and len(facts) < 2 and not any(fact is result.change for fact in facts):
        facts.append(result.change)
    return tuple(sorted(facts, key=attrgetter("position")))


def _worth_repeating(result: _Result) -> Check | None:
    # Any other rule objects to which check it was, and would object again.
    if result.case is None or result.rule not in _SETTLED_BY_REPEATING:
        return None
    check = next((fact for fact in result.finding.evidence if isinstance(fact, Check)), result.case.check)
    return check if check.argv and not (check.incidental or check.remote or check.tool in _NOT_TO_REPEAT) else None
