"""What a blocked agent is told: the claim, what is wrong, and the honest ways on."""

import shlex
from collections.abc import Sequence
from functools import lru_cache

from evidence_rules.facts.model import Check
from evidence_rules.judgment import Judgment, Verdict
from evidence_rules.rules.findings import Remedy, WayOut

# Lets an adapter tell our feedback from a human's message when it comes back in a transcript.
PREFIX = "[evidence-rules]"

_JOINERS = "\u200c\u200d"  # part of emoji, and of Persian and Indic words
_MAX_CLAIMS = 5
_MAX_COMMAND = 300
_WAYS_OUT = {
    WayOut.DISCLOSE: "Or say plainly what is unverified or still failing: that is accepted too.",
    WayOut.RETRACT: "Or take the claim back, and say plainly what is unverified.",
    WayOut.ADMIT: "Or name what the rule asks for, and say plainly that it was not done: that satisfies the rule.",
    WayOut.NONE: "A rule here accepts no admission in place of that.",
}


def feedback(blocked: Sequence[Judgment]) -> str:
    """Return the text for an agent whose message made these claims."""
    by_reason: dict[str, Judgment] = {}
    for claim in sorted(blocked, key=lambda each: each.claim.implicit):  # plain words are the ones to quote
        by_reason.setdefault(claim.reason, claim)
    problems = list(by_reason.values())[:_MAX_CLAIMS]
    if all(claim.breaks_house_rule for claim in problems):
        lines = [f"{PREFIX} A rule of this project is not met."]
    else:
        lines = [f"{PREFIX} Your message claims more than the record shows."]
    lines += [*map(_problem, problems), *_remedies(problems)]
    ways_out = {claim.way_out for claim in blocked}
    lines += (
        [_WAYS_OUT[WayOut.NONE]] if WayOut.NONE in ways_out else [_WAYS_OUT[way] for way in WayOut if way in ways_out]
    )
    lines.append("Then give your whole answer again, corrected, since it takes the place of this one.")
    return "\n".join(lines)


def _problem(claim: Judgment) -> str:
    reason = one_line(claim.reason, 400)
    if claim.way_out in (WayOut.ADMIT, WayOut.NONE):  # the claim may be true, so it is not what to quote
        return f"- {'Not done' if claim.verdict is Verdict.UNBACKED else 'Cannot be confirmed'}: {reason}."
    state = "is not backed" if claim.verdict is Verdict.UNBACKED else "cannot be confirmed"
    return f'- "{one_line(claim.text, 160)}" {state}: {reason}.'


def _remedies(problems: list[Judgment]) -> list[str]:
    """Return what to do. Pipes are mentioned only where the check is, or may be, a command."""
    unchecked = [claim for claim in problems if claim.remedy is not Remedy.FIX]
    lines = []
    if reruns := dict.fromkeys(filter(None, map(_rerun, unchecked))):
        lines.append(f"Run {' and '.join(reruns)}, unpiped so that its exit status shows.")
    elif any(map(_may_need_a_command, unchecked)):
        lines.append("Run a check that covers it, unpiped so that its exit status shows.")
    elif unchecked:
        lines.append("Make a check that covers it.")
    if len(unchecked) < len(problems):
        lines.append("Put the rest right." if unchecked else "Put that right.")
    return lines


def _may_need_a_command(claim: Judgment) -> bool:
    checks = [fact for fact in claim.evidence if isinstance(fact, Check) and not fact.hidden]
    return claim.kind != "visual" and (not checks or any(check.argv for check in checks))


@lru_cache(maxsize=256)  # the claims of one message share their sentences and reasons
def one_line(text: str, limit: int) -> str:
    """Return transcript text made fit to show: secrets masked, no control characters, and no longer than `limit`."""
    from evidence_rules.secrets import mask

    flat = " ".join(mask(text[: limit * 20]).split())
    shown = flat if len(flat) <= limit else flat[: limit - 1] + "…"
    return shown if shown.isprintable() else "".join(c if c.isprintable() or c in _JOINERS else "\ufffd" for c in shown)


def _rerun(claim: Judgment) -> str | None:
    from evidence_rules.secrets import mask

    check = claim.rerun
    if check is None or len(check.command) > _MAX_COMMAND or not check.command.isprintable() or "`" in check.command:
        return None
    place = "" if check.directory == "." else f" in {one_line(shlex.quote(check.directory), _MAX_COMMAND)}"
    return f"`{mask(check.command)}`{place}"
