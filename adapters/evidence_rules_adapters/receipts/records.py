"""What a receipt says. It cites events and hashes its input, and holds no tool output and no whole message."""

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from attrs import asdict

from evidence_rules.decision import Decision, Judgment
from evidence_rules.facts.model import Check, Fact
from evidence_rules.feedback import one_line

from ..hashes import hasher
from .log import Receipt

if TYPE_CHECKING:
    from evidence_rules.advice import GateResult, QuestionGate

_LONGEST = 200
_MAX_EVENTS = 20


def digest(text: str) -> str:
    """The hash that `b2sum -l 256` gives."""
    return "blake2b-256:" + hasher(text.encode(errors="backslashreplace")).hexdigest()


def file_digest(path: str, size: int, skipped: int = 0) -> str:
    """The same for the first `size` bytes of a file, which may have grown since, less those `skipped` at its start."""
    running = hasher()
    with open(path, "rb", buffering=0) as file:
        size -= file.seek(skipped)
        while size > 0 and (piece := file.read(min(size, 1 << 18))):
            running.update(piece)
            size -= len(piece)
    return "blake2b-256:" + running.hexdigest()


def decision_receipt(decision: Decision, *, rules: str, source: Mapping[str, Any], **context: Any) -> Receipt:
    """The gate's decision under the rule set whose hash is `rules`, on the transcript that `source` describes."""
    return {
        "kind": "decision",
        **context,
        "verdict": decision.verdict.value,
        "line": decision.line,
        "claims": [_claim(judgment) for judgment in decision.claims],
        "input": {**source, "message": digest(decision.message.text)},
        "rules": rules,
        # Reasons and feedback can quote a tool's output.
        "withheld": ["message", "feedback", "claims.reason", "claims.events.output"],
    }


def _claim(judgment: Judgment) -> dict[str, Any]:
    return {
        "kind": judgment.kind,
        "text": one_line(judgment.text, _LONGEST),
        "verdict": judgment.verdict.value,
        "rule": judgment.rule,
        "events": [_event(fact) for fact in judgment.evidence[-_MAX_EVENTS:]],
    }


def _event(fact: Fact) -> dict[str, Any]:
    what = f"{fact.command} ({fact.result})" if isinstance(fact, Check) else str(fact)
    return {"line": fact.line, "type": type(fact).__name__.lower(), "what": one_line(what, _LONGEST)}


def question_receipt(gate: "QuestionGate", inputs: Mapping[str, Any], result: "GateResult") -> Receipt:
    """A question gate's result, for `ReceiptLog.append_question`."""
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
