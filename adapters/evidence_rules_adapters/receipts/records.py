"""What a receipt says. It cites events and hashes its input, and holds no tool output and no whole message."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from attrs import asdict

from evidence_rules.claims.model import Claim
from evidence_rules.decision import Decision, Judgment
from evidence_rules.facts.model import Check, Fact
from evidence_rules.feedback import one_line
from evidence_rules.loop import claim_to_json
from evidence_rules.secrets import mask

from .log import Receipt

if TYPE_CHECKING:
    from evidence_rules.advice import GateResult, QuestionGate

_LONGEST = 200
_MAX_EVENTS = 20
_MAX_PATHS = 100


def digest(text: str) -> str:
    """Return the hash that `b2sum -l 256` gives."""
    return "blake2b-256:" + hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=32).hexdigest()


def file_digest(path: str, size: int, skipped: int = 0) -> str:
    """Return the hash of a file's first `size` bytes, less those `skipped` at its start."""
    running = hashlib.blake2b(digest_size=32)
    with open(path, "rb", buffering=0) as file:
        size -= file.seek(skipped)
        while size > 0 and (piece := file.read(min(size, 1 << 18))):
            running.update(piece)
            size -= len(piece)
    return "blake2b-256:" + running.hexdigest()


def decision_receipt(
    decision: Decision,
    *,
    rules: str,
    source: Mapping[str, Any],
    reopened: Sequence[Claim] = (),
    observed: Mapping[str, Sequence[str]] | None = None,
    **context: Any,
) -> Receipt:
    """Return the receipt of a decision under the rules whose hash is `rules`, on the transcript that is `source`.

    `reopened` are the claims from earlier stops that were judged again, and `observed` the files that the work tree
    showed to have changed, by the id of the call.
    """
    return {
        "kind": "decision",
        **context,
        "verdict": decision.verdict.value,
        "line": decision.line,
        "claims": [_claim(judgment) for judgment in decision.claims],
        "reopened": [claim_to_json(claim) for claim in reopened],
        "observed": [_observation(call, paths) for call, paths in (observed or {}).items()],
        "input": {**source, "message": digest(decision.message.text)},
        "rules": rules,
        "withheld": ["message", "feedback", "claims.reason.output", "claims.events.output"],
    }


def _claim(judgment: Judgment) -> dict[str, Any]:
    return {
        "kind": judgment.kind,
        "text": one_line(judgment.text, _LONGEST),
        "verdict": judgment.verdict.value,
        "rule": judgment.rule,
        "reason": one_line(_reason_without_output(judgment), 2 * _LONGEST),
        "events": [_event(fact) for fact in judgment.evidence[-_MAX_EVENTS:]],
    }


def _reason_without_output(judgment: Judgment) -> str:
    reason = judgment.reason
    for fact in judgment.evidence:
        if isinstance(fact, Check) and fact.detail and fact.status != "unknown":
            reason = reason.replace(f": {fact.detail}", "")  # the line of output that shows the result
        if judgment.verdict.blocks:  # a user's rule may quote any other line
            for line in map(str.strip, getattr(fact, "output", "").splitlines()):
                if " " in line:
                    reason = reason.replace(line, "…")
    return reason


def _observation(call: str, paths: Sequence[str]) -> dict[str, Any]:
    return {"call": call, "count": len(paths), "paths": [mask(path) for path in paths[:_MAX_PATHS]]}


def _event(fact: Fact) -> dict[str, Any]:
    what = f"{fact.command} ({fact.status})" if isinstance(fact, Check) else str(fact)
    return {"line": fact.line, "type": type(fact).__name__.lower(), "what": one_line(what, _LONGEST)}


def question_receipt(gate: "QuestionGate", inputs: Mapping[str, Any], result: "GateResult") -> Receipt:
    """Return the receipt of a question gate's result, for `ReceiptLog.append_question`."""
    return {
        "kind": "question",
        "gate": gate.name,
        "directory": os.getcwd(),
        "outcome": result.outcome,
        "conclusion": result.conclusion,
        "rulings": [ruling.summary() for ruling in result.rulings],
        "input": {name: digest(each if isinstance(each, str) else "\n".join(each)) for name, each in inputs.items()},
        "rules": digest(json.dumps(asdict(gate), default=repr)),
        "withheld": ["input.text", "feedback", "rulings.reason"],
    }
