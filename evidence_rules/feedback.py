"""What a blocked agent is told: the claim, what is wrong, and the two honest ways on."""

from functools import lru_cache

from evidence_rules.decision import Decision, Judgment, Verdict
from evidence_rules.facts.arguments import quote
from evidence_rules.secrets import mask

# Lets an adapter tell our feedback from a human's message when it comes back in a transcript.
PREFIX = "[evidence-rules]"

_WANT_A_CHECK = ("check-kind", "target-identity", "omitted-regions", "latest-write", "later-failure")
_JOINERS = "\u200c\u200d"  # part of emoji, and of Persian and Indic words
_MAX_CLAIMS = 5
_MAX_COMMAND = 300


def feedback(decision: Decision) -> str:
    blocked = [claim for claim in decision.claims if claim.verdict.blocks]
    problems = list({claim.reason: claim for claim in reversed(blocked)}.values())[::-1][:_MAX_CLAIMS]
    lines = [f"{PREFIX} Your message claims more than the record shows."]
    for claim in problems:
        state = "is not backed" if claim.verdict is Verdict.UNBACKED else "cannot be confirmed"
        lines.append(f'- "{one_line(claim.text, 160)}" {state}: {one_line(claim.reason, 400)}.')
    reruns = list(dict.fromkeys(filter(None, map(_rerun, problems))))
    if reruns or any(claim.rule in _WANT_A_CHECK for claim in problems):
        what = " and ".join(reruns) or "a check that covers it"
        lines.append(f"Run {what}, unpiped so that its exit status shows, and report the result.")
    else:
        lines.append("Put that right, and report the result.")
    lines.append("Or say plainly what is unverified or still failing: that is accepted too.")
    return "\n".join(lines)


@lru_cache(maxsize=256)  # the claims of one message share their sentences and reasons
def one_line(text: str, limit: int) -> str:
    """Transcript text made fit to show: secrets masked, no control characters, and no longer than `limit`."""
    flat = " ".join(mask(text[: limit * 20]).split())
    shown = flat if len(flat) <= limit else flat[: limit - 1] + "…"
    return shown if shown.isprintable() else "".join(c if c.isprintable() or c in _JOINERS else "\ufffd" for c in shown)


def _rerun(claim: Judgment) -> str | None:
    check = claim.rerun
    if check is None or len(check.command) > _MAX_COMMAND or not check.command.isprintable() or "`" in check.command:
        return None
    place = "" if check.directory == "." else f" in {one_line(quote([check.directory]), _MAX_COMMAND)}"
    return f"`{mask(check.command)}`{place}"
