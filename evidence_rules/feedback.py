"""What a blocked agent is told: the claim, what is wrong, and the honest ways on."""

import shlex
from collections.abc import Sequence
from functools import lru_cache

from evidence_rules.judgment import Judgment, Verdict
from evidence_rules.rules.rule import Remedy

# Lets an adapter tell our feedback from a human's message when it comes back in a transcript.
PREFIX = "[evidence-rules]"

_JOINERS = "\u200c\u200d"  # part of emoji, and of Persian and Indic words
_MAX_CLAIMS = 5
_MAX_COMMAND = 300


def feedback(blocked: Sequence[Judgment]) -> str:
    """Return the text for an agent whose message made these claims."""
    by_reason: dict[str, Judgment] = {}
    for claim in blocked:
        by_reason.setdefault(claim.reason, claim)
    problems = list(by_reason.values())[:_MAX_CLAIMS]
    lines = [f"{PREFIX} Your message claims more than the record shows."]
    for claim in problems:
        state = "is not backed" if claim.verdict is Verdict.UNBACKED else "cannot be confirmed"
        lines.append(f'- "{one_line(claim.text, 160)}" {state}: {one_line(claim.reason, 400)}.')
    if any(claim.remedy is not Remedy.FIX for claim in problems):
        reruns = dict.fromkeys(filter(None, map(_rerun, problems)))
        lines.append(f"Run {' and '.join(reruns) or 'a check that covers it'}, unpiped so that its exit status shows.")
    else:
        lines.append("Put that right.")
    lines.append("Or say plainly what is unverified or still failing: that is accepted too.")
    lines.append("Then give your whole answer again, corrected, since it takes the place of this one.")
    return "\n".join(lines)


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
