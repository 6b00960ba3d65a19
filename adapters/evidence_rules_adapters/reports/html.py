"""The audit as one page, which loads nothing and runs nothing but its own script.

The script gets each transcript as JSON: a row of marks, and the messages that point into it. All text is masked, and
reaches the page only as the content of a text node.
"""

import json
import re
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from hashlib import sha256
from importlib.resources import files
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from jinja2 import Environment, StrictUndefined

from evidence_rules import Check, Decision, Gate, Shell, ToolCall, UserMessage, Verdict, Write, __version__, paths
from evidence_rules.decision import Judgment
from evidence_rules.facts.model import Fact, Hidden
from evidence_rules.feedback import one_line
from evidence_rules.secrets import mask

from ..auditing.results import CLAIM_VERDICTS, Audit, Totals, blocking_rules, model_of
from . import text, totals
from .decisions import HANDED_OVER, ClaimGroup, described, groups, result_of

if TYPE_CHECKING:
    from .advice import Consultation

_Key = tuple[int, type]
_Calls = list[tuple[int, ToolCall]]  # with their positions
_Facts = dict[_Key, tuple[int, str]]  # the mark and the command line of each fact

_LABEL, _WIDTH = 26, 300
_MOST_LISTED = 4
_WHOLE_MESSAGE, _CONTEXT, _MOST_MARKED = 5000, 400, 12
_FIRST_LINES, _LAST_LINES = 3, 10
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def page(transcripts: Iterable[str], counts: Totals, gate: Gate, final_only: bool) -> Iterator[str]:
    """Yield the page in pieces, in ASCII, so that it survives any redirection.

    `transcripts` come from `embedded`. They are written first, as they arrive, and `counts` is read after.
    """
    template, style, script = (
        files(__package__).joinpath("page", name).read_text("utf-8") for name in ("page.html.j2", "page.css", "page.js")
    )
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"digest": _digest, "number": "{:,}".format, "interval": text.interval}
    pieces = environment.from_string(template).generate(
        transcripts=transcripts,
        counts=counts,
        totals=totals,
        final_only=final_only,
        verdicts=CLAIM_VERDICTS,
        descriptions={rule.id: rule.description or rule.reason for rule in gate.rules},
        style=style,
        script=script,
        version=__version__,
    )
    return (piece.encode("ascii", "xmlcharrefreplace").decode() for piece in pieces)


def _digest(source: str) -> str:
    return "sha256-" + b64encode(sha256(source.encode()).digest()).decode()


class _Item(NamedTuple):
    """Something on a timeline."""

    position: int
    kind: str
    subject: Fact | UserMessage | Decision
    command: str = ""  # the whole command line that a fact comes from


def embedded(audit: Audit, gate: Gate, advice: "Consultation | None" = None) -> str:
    """Return one transcript as JSON in which nothing could end a script element."""
    marks = _marks(audit, gate, advice)
    facts = {
        _key(item.subject): (at, item.command)
        for at, mark in enumerate(marks)
        for item in mark
        if isinstance(item.subject, Fact)
    }
    claims = {at: mark[0].subject for at, mark in enumerate(marks) if isinstance(mark[0].subject, Decision)}
    problems = [text.plain(line[1:]) for line in advice.problems()] if advice else []
    record = {
        "path": _shown(audit.path),
        "adapter": audit.adapter,
        "numbering": audit.numbering,
        "results": audit.records_results,
        "error": audit.error and one_line(audit.error, _WIDTH),
        "notes": problems,
        "marks": [_mark(mark, audit.numbering) for mark in marks],
        "messages": [_message(audit.path, each, facts, advice) | {"mark": at} for at, each in claims.items()],
    }
    return json.dumps(record, separators=(",", ":")).replace("<", "\\u003c")


def _marks(audit: Audit, gate: Gate, advice: "Consultation | None") -> list[list[_Item]]:
    """Return the items of each mark. Neighbours of one kind share a mark, unless a claim singles one out."""
    judgments = [claim for decision in audit.decisions for claim in decision.claims]
    cited = _cited_by(judgments)
    stale = _cited_by(claim for claim in judgments if claim.rule == "latest-write")
    stale -= _cited_by(claim for claim in judgments if claim.verdict is Verdict.BACKED)
    items, calls, facts = _replay(audit, gate, advice)
    for fact in facts:
        if _key(fact) in cited or _matters(fact):
            items.append(_Item(fact.position, _kind(fact, _key(fact) in stale), fact, _command(fact, calls)))
    items.sort(key=lambda item: item.position)

    def sharing(item: _Item) -> object:
        alone = isinstance(item.subject, Decision) or (isinstance(item.subject, Check) and _key(item.subject) in cited)
        return id(item) if alone else item.kind

    marks = [list(mark) for _, mark in groupby(items, sharing)]
    return [mark for at, mark in enumerate(marks) if mark[0].kind != "turn" or 0 < at < len(marks) - 1]


def _cited_by(judgments: Iterable[Judgment]) -> set[_Key]:
    return {_key(fact) for judgment in judgments for fact in judgment.evidence}


def _replay(audit: Audit, gate: Gate, advice: "Consultation | None") -> tuple[list[_Item], _Calls, list[Fact]]:
    """Return the turns and claims, the calls, and every fact."""
    claiming = {
        id(each.message): each for each in audit.decisions if each.claims or (advice and advice.sees_claim(each))
    }
    session, items, calls = gate.session(), [], []
    for event in audit.events:
        session.feed(event)
        if isinstance(event, UserMessage) and event.human:
            items.append(_Item(session.history.now, "turn", event))
        elif isinstance(event, ToolCall):
            calls.append((session.history.now, event))
        elif decision := claiming.get(id(event)):
            items.append(_Item(session.history.now, decision.verdict, decision))
    session.history.catch_up()
    facts: list[Fact] = []
    for kind in (Write, Check, Hidden):
        facts += reversed(list(session.history.newest_first(kind)))
    return items, calls, facts


def _command(fact: Fact, calls: _Calls) -> str:
    """Return the command line that a fact comes from, with its pipes and any inline script, or else nothing."""
    at = bisect_right(calls, fact.position, key=itemgetter(0))
    call = calls[at - 1][1] if at else None
    return call.action.command if call and call.line == fact.line and isinstance(call.action, Shell) else ""


def _matters(fact: Fact) -> bool:
    if isinstance(fact, Check):
        return not fact.incidental
    return not isinstance(fact, Write) or fact.file.matters


def _mark(mark: list[_Item], numbering: str) -> dict[str, Any]:
    kind, subject = mark[-1].kind, mark[-1].subject
    if isinstance(subject, UserMessage | Decision):
        about = "a new turn" if kind == "turn" else f"{kind} claim"
        return {"kind": kind, "label": kind.replace("_", " "), "about": f"{numbering} {subject.line}: {about}"}
    facts = [item.subject for item in mark if isinstance(item.subject, Fact)]
    listed = [f"{numbering} {fact.line}: {described(fact, _WIDTH // 2)}" for fact in facts[-_MOST_LISTED:]]
    if len(facts) > _MOST_LISTED:
        listed.insert(0, f"{len(facts) - _MOST_LISTED} more, and then")
    label = "not recorded"
    if isinstance(subject, Write):
        written = {str(fact.file) for fact in facts if isinstance(fact, Write)}
        label = f"{len(written)} files" if len(written) > 1 else paths.name(str(subject.file))
    elif isinstance(subject, Check):
        label = subject.tool or subject.kind
    return {"kind": kind, "label": one_line(label, _LABEL), "count": len(facts), "about": "\n".join(listed)}


def _message(path: str, decision: Decision, facts: _Facts, advice: "Consultation | None") -> dict[str, Any]:
    message, found = decision.message, groups(decision)
    sentence = next(iter(found[0].sentences)) if found else ""
    return {
        "id": sha256(ascii((path, message.line, message.text)).encode()).hexdigest()[:10],
        "line": message.line,
        "final": message.final,
        "model": model_of(decision),
        "verdict": decision.verdict,
        "rules": list(blocking_rules(decision)),
        "quote": one_line(sentence or message.text, _WIDTH),
        "pieces": _pieces(message.text, found),
        "groups": [_group(group, facts) for group in found],
        "advice": [[words.strip() for words, _ in line] for line in advice.lines(decision)] if advice else [],
    }


def _pieces(message: str, found: list[ClaimGroup]) -> list[tuple[str, str]]:
    """Return a message in pieces, each with the verdict on the claim in it, if any. Worse claims are marked first."""
    shown = _shown(message)  # masked whole, since a secret may reach across the edge of a claim
    drift = abs(len(shown) - len(message))
    marked: list[tuple[int, int, str]] = []
    for claim in (claim for group in found for claim in group.claims if claim.text in group.sentences):
        words = _shown(claim.text)
        start = shown.find(words, max(0, claim.claim.span[0] - drift))
        end = start + len(words)
        is_free = all(end <= first or last <= start for first, last, _ in marked)
        if words and start >= 0 and is_free and len(marked) < _MOST_MARKED:
            marked.append((start, end, claim.verdict))
    pieces, done = [], 0
    for start, end, verdict in sorted(marked):
        pieces += [(shown[done:start], ""), (shown[start:end], verdict)]
        done = end
    pieces.append((shown[done:], ""))
    return pieces if len(shown) <= _WHOLE_MESSAGE else [(_shortened(words), verdict) for words, verdict in pieces]


def _shortened(words: str) -> str:
    if len(words) <= 3 * _CONTEXT:
        return words
    return f"{words[:_CONTEXT]}\n[{len(words) - 2 * _CONTEXT:,} characters left out]\n{words[-_CONTEXT:]}"


def _group(group: ClaimGroup, facts: _Facts) -> dict[str, Any]:
    return {
        "verdict": group.verdict,
        "rule": group.rule if group.verdict.blocks else "",
        "reason": one_line(group.reason, _WIDTH) if group.verdict.blocks else "",
        "kinds": list(dict.fromkeys(kind for kinds in group.sentences.values() for kind in kinds)),
        "sentences": [one_line(words or HANDED_OVER, _WIDTH) for words in group.sentences],
        "evidence": [_event(fact, facts, group.rule == "latest-write") for fact in group.evidence],
        "warnings": [[rule, one_line(reason, _WIDTH)] for rule, reason in group.warnings],
    }


def _event(fact: Fact, facts: _Facts, stale: bool) -> dict[str, Any]:
    mark, command = facts.get(_key(fact), (None, ""))
    event = {"kind": _kind(fact, stale), "line": fact.line, "mark": mark, "text": described(fact, _WIDTH)}
    terminal = [f"$ {_excerpt(command)}"] if command else []
    if isinstance(fact, Check) and not fact.hidden:
        event["text"] = one_line(fact.command, _WIDTH)
        event["result"] = one_line(result_of(fact), _WIDTH)
        terminal.append(_excerpt(fact.output, fact.detail))
    return event | {"output": "\n\n".join(terminal).strip()}


def _excerpt(words: str, detail: str = "") -> str:
    """Return the first and last lines of a command or its output, and the line that holds the `detail`."""
    lines = [line for line in _shown(_COLOUR.sub("", words)).splitlines() if line.strip()]
    deciding = [at for at, line in enumerate(lines) if detail and detail in line][-1:]
    kept = []
    for is_kept, run in groupby(
        range(len(lines)), lambda at: at in deciding or not _FIRST_LINES <= at < len(lines) - _LAST_LINES
    ):
        if is_kept:
            kept += [lines[at] if len(lines[at]) <= _WIDTH else lines[at][:_WIDTH] + "…" for at in run]
        else:
            kept.append(f"[{text.counted(len(list(run)), 'line')} left out]")
    return "\n".join(kept)


def _shown(words: str) -> str:
    """Return transcript text with its layout kept, but no secret and no control character."""
    return _CONTROL.sub("\ufffd", mask(words))


def _kind(fact: Fact, stale: bool) -> str:
    if isinstance(fact, Write):
        return "write"
    if _key(fact)[1] is Hidden:
        return "gap"
    result = getattr(fact, "status", "failed")  # a refused write has no other
    return {"passed": "stale" if stale else "passed", "failed": "failed"}.get(result, "unclear")


def _key(fact: Fact) -> _Key:
    """Return a fact's place on the timeline. A check that only hidden work could hold has the place of that work."""
    return fact.position, Hidden if isinstance(fact, Check) and fact.hidden else type(fact)
