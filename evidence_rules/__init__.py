"""No "done" without a passing check."""

from typing import TYPE_CHECKING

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
from evidence_rules.rules.findings import Finding, Outcome, Remedy, WayOut

if TYPE_CHECKING:
    from evidence_rules.rules.rule import Condition, Rule, condition, example, rule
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


def __getattr__(name: str) -> object:
    """Return a name for writing rules. These load on first use, since most stops have no claim to judge."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(".ruleset" if name == "RuleSet" else ".rules.rule", __name__), name)


def __dir__() -> list[str]:
    return __all__
