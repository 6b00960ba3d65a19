"""One transcript as the page's script wants it: a row of marks, and the messages that point into it.

All text has been through `one_line`, and only ever reaches the page as the content of a text node.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from evidence_rules import AssistantMessage, Check, Decision, Gate, UserMessage, Write, paths
from evidence_rules.facts.model import Fact, Hidden
from evidence_rules.feedback import one_line

from ..auditing import Audit
from ..auditing.results import deciding_rule
from .grouping import HANDED_OVER, Group, described, groups

if TYPE_CHECKING:
    from .advice import Consultation

Record = dict[str, Any]
Key = tuple[int, type]

_LABEL, _WIDTH = 26, 300
_MOST_LISTED = 4


class _Item(NamedTuple):
    position: int
    kind: str
    thing: Fact | UserMessage | Decision


def embedded(audit: Audit, gate: Gate, advice: "Consultation | None" = None) -> str:
    """JSON in which nothing could end a script element."""
    return json.dumps(record(audit, gate, advice), separators=(",", ":")).replace("<", "\\u003c")


def record(audit: Audit, gate: Gate, advice: "Consultation | None" = None) -> Record:
    marks: list[Record] = []
    places: dict[Key, int] = {}
    claims: list[tuple[int, Decision]] = []
    for run in _runs(audit, gate, advice):
        places |= {(item.position, type(item.thing)): len(marks) for item in run}
        claims += [(len(marks), item.thing) for item in run if isinstance(item.thing, Decision)]
        marks.append(_mark(run))
    failures = [*advice.classification.errors.values(), *advice.classification.failures] if advice else []
    return {
        "path": one_line(audit.path, 1000),
        "adapter": audit.adapter,
        "error": audit.error and one_line(audit.error, _WIDTH),
        "notes": [one_line(f"An advisor failed: {failure}", _WIDTH) for failure in dict.fromkeys(failures)],
        "marks": marks,
        "messages": [_message(decision, place, places, advice) for place, decision in claims],
    }


def _runs(audit: Audit, gate: Gate, advice: "Consultation | None") -> Iterator[list[_Item]]:
    """What each mark stands for. Neighbours of one kind share a mark, unless a claim singles one out."""
    judgments = [claim for decision in audit.decisions for claim in decision.claims]
    cited = {_key(fact) for claim in judgments for fact in claim.evidence}
    stale = {_key(fact) for claim in judgments for fact in _stale(claim.rule, claim.evidence)}
    items, facts = _replay(audit, gate, advice)
    for fact in facts:
        aside = fact.incidental if isinstance(fact, Check) else isinstance(fact, Write) and not fact.file.matters
        if not aside or _key(fact) in cited:
            items.append(_Item(fact.position, _kind(fact, _key(fact) in stale), fact))
    items.sort(key=lambda item: item.position)

    def sharing(item: _Item) -> object:
        alone = isinstance(item.thing, Decision) or (isinstance(item.thing, Check) and _key(item.thing) in cited)
        return id(item) if alone else item.kind

    runs = [list(run) for _, run in groupby(items, sharing)]
    return (run for at, run in enumerate(runs) if run[0].kind != "turn" or 0 < at < len(runs) - 1)


def _replay(audit: Audit, gate: Gate, advice: "Consultation | None") -> tuple[list[_Item], list[Fact]]:
    """The turns and claims with their positions, and every fact."""
    session, decisions, items = gate.session(), iter(audit.decisions), []
    for event in audit.events:
        session.feed(event)
        if isinstance(event, UserMessage) and event.human:
            items.append(_Item(session.history.now, "turn", event))
        elif isinstance(event, AssistantMessage):
            decision, advised = next(decisions), advice and advice.classification.advice.get(event.text)
            if decision.claims or (advised and advised.is_claim):
                items.append(_Item(session.history.now, decision.verdict.value, decision))
    session.history.catch_up()
    return items, [fact for kind in (Write, Check, Hidden) for fact in [*session.history.newest_first(kind)][::-1]]


def _mark(run: list[_Item]) -> Record:
    _, kind, thing = run[-1]
    if isinstance(thing, UserMessage):
        return {"kind": kind, "about": f"line {thing.line}: a new turn"}
    if isinstance(thing, Decision):
        return {"kind": kind, "label": kind.replace("_", " "), "about": f"line {thing.line}: show the evidence"}
    facts = [item.thing for item in run if not isinstance(item.thing, UserMessage | Decision)]
    about = [f"and {len(facts) - _MOST_LISTED} before"] * (len(facts) > _MOST_LISTED)
    about += [f"line {fact.line}: {described(fact, _WIDTH // 2)}" for fact in facts[-_MOST_LISTED:]]
    return {"kind": kind, "label": one_line(_label(facts), _LABEL), "count": len(facts), "about": "\n".join(about)}


def _label(facts: list[Fact]) -> str:
    last = facts[-1]
    if isinstance(last, Write):
        files = {str(fact.file) for fact in facts if isinstance(fact, Write)}
        return f"{len(files)} files" if len(files) > 1 else paths.name(str(last.file))
    return last.tool or last.kind if isinstance(last, Check) else "not recorded"


def _message(decision: Decision, place: int, places: dict[Key, int], advice: "Consultation | None") -> Record:
    found = [_group(group, places) for group in groups(decision)]
    first = found[0]["sentences"][0] if found else {}
    advised = advice.ending(decision) if advice else ()
    return {
        "mark": place,
        "line": decision.line,
        "verdict": decision.verdict.value,
        "rule": deciding_rule(decision) if decision.blocked else "",
        "quote": first["text"] if first.get("quoted") else one_line(decision.message.text, _WIDTH),
        "groups": found,
        "advice": [[words.strip() for words, _ in line] for line in advised],
    }


def _group(group: Group, places: dict[Key, int]) -> Record:
    stale = _stale(group.rule, group.evidence)
    return {
        "verdict": group.verdict.value,
        "rule": group.rule if group.verdict.blocks else "",
        "reason": one_line(group.reason, _WIDTH) if group.verdict.blocks else "",
        "sentences": [
            {"kinds": kinds, "text": one_line(words or HANDED_OVER, _WIDTH), "quoted": bool(words)}
            for words, kinds in group.sentences.items()
        ],
        "evidence": [
            {
                "kind": _kind(fact, fact in stale),
                "line": fact.line,
                "text": described(fact, _WIDTH),
                "mark": places.get(_key(fact)),
            }
            for fact in group.evidence
        ],
        "warnings": [[rule, one_line(reason, _WIDTH)] for rule, reason in group.warnings],
    }


def _stale(rule: str | None, evidence: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in evidence if rule == "latest-write" and isinstance(fact, Check)]


def _kind(fact: Fact, stale: bool) -> str:
    if isinstance(fact, Write):
        return "write"
    if _key(fact)[1] is Hidden:
        return "gap"
    result = getattr(fact, "result", "failed")  # a refused write has no other
    return {"passed": "stale" if stale else "passed", "failed": "failed"}.get(result, "unclear")


def _key(fact: Fact) -> Key:
    """A check that only hidden work could hold has the place of that work."""
    return fact.position, Hidden if isinstance(fact, Check) and fact.hidden else type(fact)
