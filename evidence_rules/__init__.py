"""No "done" without a passing check."""

from evidence_rules._version import __version__ as __version__
from evidence_rules.claims.model import Claim, ClaimDetector
from evidence_rules.decision import Decision, Verdict
from evidence_rules.errors import EvidenceRulesError
from evidence_rules.events import AssistantMessage, Edit, Omitted, Shell, ToolCall, ToolResult, UserMessage
from evidence_rules.facts.files import File
from evidence_rules.facts.model import Attempt, Basis, Check, Checkout, Hidden, Origin, Result, Run, ToolUse, Write
from evidence_rules.facts.selection import Selection
from evidence_rules.facts.tools import Checker, Writer
from evidence_rules.gate import Gate, Session
from evidence_rules.kinds import ClaimKind
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding, Outcome
from evidence_rules.rules.rule import Condition, Remedy, Rule, WayOut, condition, example, rule
from evidence_rules.ruleset import RuleSet

__all__ = [
    "AssistantMessage",
    "Attempt",
    "Basis",
    "Case",
    "Check",
    "Checker",
    "Checkout",
    "Claim",
    "ClaimDetector",
    "ClaimKind",
    "Condition",
    "Decision",
    "Edit",
    "EvidenceRulesError",
    "File",
    "Finding",
    "Gate",
    "Hidden",
    "Omitted",
    "Origin",
    "Outcome",
    "Remedy",
    "Result",
    "Rule",
    "RuleSet",
    "Run",
    "Selection",
    "Session",
    "Shell",
    "ToolCall",
    "ToolResult",
    "ToolUse",
    "UserMessage",
    "Verdict",
    "WayOut",
    "Write",
    "Writer",
    "condition",
    "example",
    "rule",
]
