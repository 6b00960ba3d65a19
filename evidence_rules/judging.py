"""Judges one claim. Each thing claimed needs one check to which no rule objects."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from operator import attrgetter
from typing import NamedTuple

from evidence_rules.facts.files import File
from evidence_rules.facts.model import Basis, Check, Fact, Hidden, Origin, Result, Write
from evidence_rules.judgment import Judgment, Trial, Verdict
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import HOLDS, Finding, Outcome, Remedy, WayOut
from evidence_rules.rules.rule import Rule
from evidence_rules.rules.window import Window

_VERDICTS = {Outcome.FAILS: Verdict.UNBACKED, Outcome.UNKNOWN: Verdict.UNKNOWN, Outcome.HOLDS: Verdict.BACKED}
# Past this many different checks for one thing, the answer is `unknown`.
_MOST_CANDIDATES = 500
# A few stale checks are tried too: as the nearest miss, and in case the rules allow them.
_MOST_STALE = 4
# Of each kind. Without a bound, a claim that nothing backs would cost more the longer the conversation.
_MOST_FROM_EARLIER_TURNS = 20


class _Answer(NamedTuple):
    """The deciding finding for one thing. `progress` counts the rules that its candidate got past."""

    finding: Finding
    rule: Rule | None = None
    case: Case | None = None
    progress: int = 0
    change: Write | None = None

    @property
    def outcome(self) -> Outcome:
        return self.finding.outcome


class Judge:
    """With `asks_for_check` off, only the rules about a claim as a whole are asked."""

    def __init__(self, rules: list[Rule], explain: bool = False, asks_for_check: bool = True) -> None:
        per_check = [rule for rule in rules if rule.per == "check"]
        self._per_check = [rule for rule in per_check if rule.blocks]
        self._warning = [rule for rule in per_check if not rule.blocks]
        self._per_claim = [rule for rule in rules if rule.per == "claim" or rule.overall is not None]
        self._rules = rules
        self._explain = explain
        self._asks_for_check = asks_for_check

    @cached_property
    def insistent(self) -> list[Rule]:
        """The blocking rules that accept no admission."""
        return [rule for rule in self._rules if rule.blocks and not rule.accepts_admission]

    def despite_admission(self, case: Case) -> Judgment | None:
        """Return the objection of the `insistent` rules to a hand-over that admits to being unchecked, if any."""
        rules = [rule for rule in self.insistent if not rule.exempts(case)]
        judge = Judge(rules, self._explain, asks_for_check=any(rule.per == "check" for rule in rules))
        judgment = judge.judge(case, per_file=True)
        return judgment if judgment.verdict.blocks else None

    def contradiction(self, case: Case) -> Judgment | None:
        """Return a judgment on words that need no check, if a rule's `overall` condition finds them to be false."""
        for rule in self._per_claim:
            finding = rule.on_act(case)
            if rule.blocks and finding.outcome is Outcome.FAILS:
                return Judgment(case.claim, Verdict.UNBACKED, rule.id, finding.reason, finding.evidence)
        return None

    def objector_to(self, case: Case, hidden: Hidden) -> Rule | None:
        """Return the first rule that objects to a check which could only be in this hidden work."""
        return self._try(case.about(None, _stand_in(hidden, case.needs))).rule

    def judge(self, case: Case, per_file: bool) -> Judgment:
        trials: list[Trial] = []
        answers, warnings = self._on_the_whole(case)
        for answer in self._answers(case, per_file, trials) if case.needs and self._asks_for_check else ():
            answers.append(answer)
            for rule in self._warning:
                if answer.case and (finding := rule(answer.case)).outcome is not Outcome.HOLDS:
                    warnings.setdefault(rule.id, finding)
            if answer.outcome is Outcome.FAILS and not self._explain:
                break
        if not per_file:  # that a stated result is false matters more than a further duty
            answers.sort(key=lambda answer: _way_out(answer) is WayOut.ADMIT)
        return _judgment(case, answers, warnings, trials)

    def _on_the_whole(self, case: Case) -> tuple[list[_Answer], dict[str, Finding]]:
        """Return the objections to the claim as a whole, those with no way out first, and the warnings by rule."""
        answers, warnings = [], {}
        for rule in self._per_claim:
            finding = rule.on_claim(case)
            if finding.outcome is Outcome.HOLDS:
                continue
            if rule.blocks:
                answers.append(_Answer(finding, rule))
            else:
                warnings[rule.id] = finding
        return sorted(answers, key=lambda answer: _way_out(answer) is not WayOut.NONE), warnings

    def _answers(self, case: Case, per_file: bool, trials: list[Trial]) -> Iterator[_Answer]:
        """Yield the best answer for each changed file, or else for the claim itself."""
        answer = None
        for group in case.changes_by_project() if per_file else ():
            for write in group:
                answer = self._best(case, write.file, write, per_file, trials)
                if answer.outcome is Outcome.FAILS and write.basis is Basis.GUESSED:
                    finding = Finding(Outcome.UNKNOWN, answer.finding.reason, answer.finding.evidence)
                    answer = answer._replace(finding=finding)
                yield answer
                if _settles_the_group(answer, write.file):
                    break
        if answer is None:
            yield self._best(case, None, case.latest_change(), per_file, trials)

    def _best(
        self, case: Case, target: File | None, change: Write | None, per_file: bool, trials: list[Trial]
    ) -> _Answer:
        # The rule that is asked first is the one that wants a check at all.
        best = _Answer(_no_check_ran(case, change), next(iter(self._per_check), None), progress=-1)
        for tried, check in enumerate(_candidates(case, target, change, per_file)):
            if tried == _MOST_CANDIDATES and best.outcome is Outcome.FAILS:
                best = best._replace(finding=Finding.unknown(f"none of the last {tried} checks backs it"))
            if tried == _MOST_CANDIDATES:
                break
            pairing = case.about(target, check)
            answer = self._try(pairing)
            if self._explain:
                trials.append((target, check, {rule.id: rule(pairing) for rule in self._per_check + self._warning}))
            is_better = (answer.outcome.rank, answer.progress) > (best.outcome.rank, best.progress)
            if is_better and not _is_weak_explanation(answer, check):
                best = answer
            if best.outcome is Outcome.HOLDS and not self._explain:
                break
        return best._replace(change=change)

    def _try(self, case: Case) -> _Answer:
        worst = _Answer(HOLDS, None, case)
        for progress, rule in enumerate(self._per_check):
            finding = rule(case)
            if finding.outcome is Outcome.FAILS:
                return _Answer(finding, rule, case, progress)
            if finding.outcome is Outcome.UNKNOWN and worst.rule is None and not _overlooks(rule, finding, case):
                worst = _Answer(finding, rule, case, progress=0 if case.check.hidden else 1)
        return worst


def _judgment(case: Case, answers: list[_Answer], warnings: dict[str, Finding], trials: list[Trial]) -> Judgment:
    worst = min(answers, key=attrgetter("outcome.rank"), default=_Answer(HOLDS))
    reason = worst.finding.reason
    if worst.outcome is Outcome.HOLDS:
        reason = str(worst.case.check) if worst.case else "no rule objects"
    return Judgment(
        claim=case.claim,
        verdict=_VERDICTS[worst.outcome],
        rule=worst.rule.id if worst.rule else None,
        reason=reason,
        evidence=_evidence(worst),
        rerun=_worth_repeating(worst),
        warnings=tuple(warnings.items()),
        trials=tuple(trials),
        remedy=_remedy(worst),
        way_out=WayOut.NONE if WayOut.NONE in map(_way_out, answers) else _way_out(worst),
    )


def _overlooks(rule: Rule, finding: Finding, case: Case) -> bool:
    """Return True if the rule's only doubt is hidden work after the check, and it leaves that to other rules."""
    return rule.overlooks_hidden and bool(finding.evidence) and finding == case.since_check.is_complete()


def _no_check_ran(case: Case, change: Write | None) -> Finding:
    wanted = "check" if len(case.needs) > 3 else f"{case.needs[0]} check"
    return Finding.fails(f"no {wanted} ran after {change.file} changed" if change else f"no {wanted} ran")


def _settles_the_group(answer: _Answer, file: File) -> bool:
    """Return True if the older changes in the file's group can fare no worse, since the same check covers them."""
    if answer.case is None or answer.outcome is Outcome.FAILS:
        return False
    check = answer.case.check
    return (
        not check.selection.files
        and check.selection.covers(file)
        and answer.change is not None
        and answer.change.certain
    )


def _candidates(case: Case, target: File | None, change: Write | None, this_turn_only: bool) -> Iterator[Check]:
    """Yield the checks that could back a claim, the likeliest first. `change` is the write that they should follow."""
    is_outdated = change is not None and change.certain
    # After a change, a check from an earlier turn can only show what went stale.
    has_own = is_outdated and any(next(case.turn.checks(kind), None) for kind in case.needs)
    window = case.turn if this_turn_only or has_own else case.conversation
    hidden = (case.turn if is_outdated or this_turn_only else case.conversation).visible(Hidden)
    stand_ins = (_stand_in(each, case.needs) for each in islice(hidden, 1))
    # The latest check of any other kind shows what the agent mistook for evidence.
    other = islice(case.turn.visible(Check), 1)
    seen: set[int] = set()
    for check in chain(_recorded(case, target, change, window), stand_ins, other):
        if id(check) not in seen or check.hidden:
            seen.add(id(check))
            yield check


def _recorded(case: Case, target: File | None, change: Write | None, window: Window) -> Iterator[Check]:
    """Yield the checks since the change that were given the file, then the others since, then the window's older."""
    if change:
        if target:
            yield from case.since(change).checks_given(target.location)
        for kind in case.needs:
            yield from case.since(change).checks(kind)
    for kind in case.needs:
        yield from _until_stale(_not_long_ago(window.checks(kind), case), change)


def _not_long_ago(checks: Iterator[Check], case: Case) -> Iterator[Check]:
    """Yield all of this turn's checks, and the latest of those from earlier turns."""
    earlier, start = 0, case.turn.start
    for check in checks:
        earlier += check.position < start
        if earlier > _MOST_FROM_EARLIER_TURNS:
            return
        yield check


def _until_stale(checks: Iterator[Check], change: Write | None) -> Iterator[Check]:
    stale = 0
    for check in checks:
        yield check
        if change and change.certain and check.position < change.position and check.covers(change.file):
            stale += 1
        if stale > _MOST_STALE:
            return


def _stand_in(hidden: Hidden, kinds: tuple[str, ...]) -> Check:
    """Return a check of every wanted kind with an unknown result, so that hidden work needs no special case."""
    result = Result(detail=hidden.reason)
    return Check(
        hidden.position, hidden.line, kinds, hidden.reason, origin=Origin.HIDDEN, basis=hidden.basis, result=result
    )


def _is_weak_explanation(answer: _Answer, check: Check) -> bool:
    """Return True if "no check ran" is a clearer reason than what is wrong with this one."""
    cites_write = any(isinstance(fact, Write) for fact in answer.finding.evidence)
    cites_failure = any(isinstance(fact, Check) and fact is not check for fact in answer.finding.evidence)
    is_hardly_a_check = check.hidden or check.incidental or (check.remote and cites_write)
    return is_hardly_a_check and answer.outcome is Outcome.FAILS and not cites_failure


def _evidence(answer: _Answer) -> tuple[Fact, ...]:
    facts: list[Fact] = list(answer.finding.evidence)
    if answer.case and not any(fact is answer.case.check for fact in facts):
        facts.append(answer.case.check)
    if answer.change and len(facts) < 2 and not any(fact is answer.change for fact in facts):
        facts.append(answer.change)
    return tuple(sorted(facts, key=attrgetter("position")))


def _remedy(answer: _Answer) -> Remedy:
    if answer.progress < 0:
        return Remedy.CHECK
    if answer.rule is None or (answer.case is None and answer.rule.per == "check"):  # its `overall` condition objects
        return Remedy.FIX
    return answer.rule.remedy


def _way_out(answer: _Answer) -> WayOut:
    return answer.rule.way_out if answer.rule and answer.outcome is not Outcome.HOLDS else WayOut.DISCLOSE


def _worth_repeating(answer: _Answer) -> Check | None:
    """Return the check that would settle the claim if it were run again as it stands."""
    if answer.case is None or _remedy(answer) is not Remedy.RERUN:
        return None
    check = next((fact for fact in answer.finding.evidence if isinstance(fact, Check)), answer.case.check)
    can_repeat = check.origin in (Origin.COMMAND, Origin.TASK) and check.checkout.built_at is None
    return check if can_repeat and check.argv and not check.incidental else None
