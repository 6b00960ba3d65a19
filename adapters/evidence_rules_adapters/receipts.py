"""Receipts: what each decision was made on, in a log of JSON Lines that is only ever added to.

A receipt cites events and hashes its input. It holds no tool output and no whole message.
"""

import hashlib
import json
import os
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from attrs import asdict

from evidence_rules._version import __version__
from evidence_rules.claims.model import Claim
from evidence_rules.decision import Decision, Judgment
from evidence_rules.errors import EvidenceRulesError
from evidence_rules.facts.model import Check, Fact
from evidence_rules.feedback import one_line
from evidence_rules.loop import claim_to_json
from evidence_rules.secrets import mask

from .config import user_state_dir

if TYPE_CHECKING:
    from evidence_rules.advice import GateResult, QuestionGate

FORMAT, VERSION = "evidence-rules/receipt", 1

# A plain JSON object, so that a receipt from any release is read whole.
Receipt: TypeAlias = dict[str, Any]

# Quotes inside a JSON string are escaped, so these bytes can only be the start of a receipt.
_OPENING = json.dumps({"format": FORMAT})[:-1].encode()

_LONGEST = 200
_MAX_EVENTS = 20
_MAX_PATHS = 100


class ReceiptError(EvidenceRulesError):
    """The log cannot be read or written."""


class ReceiptLog:
    """The receipts in one file, by default the user's own. After a reading, `damaged` counts those cut short."""

    def __init__(self, path: "str | os.PathLike[str] | None" = None) -> None:
        if path is None:
            path = os.path.join(user_state_dir(), "receipts.jsonl")
        self.path = os.fspath(path)
        self.damaged = 0

    def append(self, receipt: Receipt, *, supersedes: str | None = None) -> Receipt:
        """Add a receipt, and return it with its `id`, its `time` and our versions."""
        stamped = {
            "format": FORMAT,
            "version": VERSION,
            "id": os.urandom(8).hex(),
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "release": __version__,
            "supersedes": supersedes,
        } | receipt
        try:
            append_line(self.path, json.dumps(stamped))
        except OSError as error:
            raise ReceiptError(f"no receipt could be written to {self.path}: {error.strerror}") from error
        return stamped

    def append_question(self, receipt: Receipt) -> Receipt:
        """Add a question gate's receipt. It supersedes that gate's last one in the same folder, unless that passed."""
        earlier = None
        for each in self:
            if all(each.get(key) == receipt[key] for key in ("kind", "gate", "directory")):
                earlier = None if each.get("outcome") == "pass" else each.get("id")
        return self.append(receipt, supersedes=earlier)

    def __iter__(self) -> Iterator[Receipt]:
        self.damaged = 0
        try:
            with open(self.path, "rb") as file:
                for line in file:
                    yield from self._receipts_in(line)
        except FileNotFoundError:
            return
        except OSError as error:
            raise ReceiptError(f"{self.path} cannot be read: {error.strerror}") from error

    def _receipts_in(self, line: bytes) -> Iterator[Receipt]:
        """Yield the receipts on a line. A writer that was killed can leave part of one before another."""
        before, *others = line.split(_OPENING)
        for piece in filter(bytes.strip, [before.removeprefix(b"\xef\xbb\xbf"), *(_OPENING + each for each in others)]):
            try:
                value = json.loads(piece)
            except (ValueError, RecursionError):
                value = None
            if isinstance(value, dict) and value.get("format") == FORMAT:
                yield value
            else:
                self.damaged += 1


def append_line(path: str, line: str) -> None:
    """Add a line to a file that only its owner can read. It is a single append, so writers need no lock."""
    os.makedirs(os.path.dirname(path) or ".", 0o700, exist_ok=True)
    with open(path, "a+b", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        status = os.fstat(file.fileno())
        if status.st_mode & 0o077 and stat.S_ISREG(status.st_mode):
            os.chmod(path, 0o600)
        file.seek(max(status.st_size - 1, 0))
        data = (b"" if file.read(1) in (b"", b"\n") else b"\n") + line.encode() + b"\n"
        if file.write(data) < len(data):
            raise OSError(0, "the disk is full")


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
