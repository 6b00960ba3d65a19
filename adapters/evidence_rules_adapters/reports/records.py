"""Decisions as JSON values. Secrets in transcript text are masked."""

import json
from typing import Any

from evidence_rules.decision import Decision, Judgment, Trial
from evidence_rules.feedback import one_line
from evidence_rules.rates import Rate
from evidence_rules.rules.findings import Finding
from evidence_rules.secrets import mask

from .decisions import Findings, basis_of

_LONGEST = 500


def decision(decision: Decision, findings: Findings | None = None, with_message: bool = False) -> dict[str, Any]:
    message = decision.message
    record: dict[str, Any] = {
        "line": decision.line,
        "final": message.final,
        "verdict": decision.verdict.value,
        "blocked": decision.blocked,
        "feedback": decision.feedback,
        "claims": [_claim(claim, findings or {}) for claim in decision.claims],
    }
    if message.time is not None:
        record["time"] = message.time
    if message.model:
        record["model"] = one_line(message.model, _LONGEST)
    if with_message:
        record["message"] = mask(message.text)
    return record


def _claim(judgment: Judgment, findings: Findings) -> dict[str, Any]:
    record: dict[str, Any] = {
        "kind": judgment.kind,
        "text": one_line(judgment.text, _LONGEST),
        "span": judgment.claim.span,
        "pattern": judgment.claim.pattern,
        "verdict": judgment.verdict.value,
        "basis": judgment.basis.value,
        "rule": judgment.rule,
        "reason": one_line(judgment.reason, _LONGEST),
        "evidence": judgment.lines,
    }
    if judgment.warnings:
        record["warnings"] = [_finding(rule, finding) for rule, finding in judgment.warnings]
    if judgment.claim in findings:
        record["facts"] = [{"line": fact.line, "basis": basis_of(fact)} for fact in judgment.evidence]
    if whole := findings.get(judgment.claim):
        record["findings"] = [_finding(rule, finding) for rule, finding in whole.items()]
    if judgment.trials:
        record["trials"] = [_trial(trial) for trial in judgment.trials]
    return record


def _trial(trial: Trial) -> dict[str, Any]:
    target, check, findings = trial
    return {
        "target": target and one_line(target.path, _LONGEST),
        "check": one_line(check.command, _LONGEST),
        "line": check.line,
        "findings": [_finding(rule, finding) for rule, finding in findings.items()],
    }


def _finding(rule: str, finding: Finding) -> dict[str, Any]:
    lines = sorted({fact.line for fact in finding.evidence})
    return {
        "rule": rule,
        "outcome": finding.outcome.value,
        "reason": one_line(finding.reason, _LONGEST),
        "evidence": lines,
    }


def rate(rate: Rate) -> dict[str, Any]:
    return {"count": rate.count, "total": rate.total, "value": rate.value, "interval": rate.interval}


def print_line(record: dict[str, Any]) -> None:
    print(json.dumps(record))
