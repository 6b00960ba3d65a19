"""Typed model judgments, kept beside the deterministic gate. A model never counts checks or computes a verdict."""

from evidence_rules.advice.advisor import Advisor, Reply, State, ask_async
from evidence_rules.advice.assisted import AssistedDetector, assist
from evidence_rules.advice.cascade import Cascade
from evidence_rules.advice.classification import Advice, Classification, classify
from evidence_rules.advice.errors import (
    AdvisorConfigError,
    AdvisorError,
    AdvisorTransportError,
    MalformedReplyError,
    MissingAnswerError,
    RefusalError,
    SpendingCapError,
    TooLargeError,
)
from evidence_rules.advice.gates import GateQuestion, GateResult, QuestionGate, Ruling
from evidence_rules.advice.questions import Answer, Choice, Question, Score, YesNo
from evidence_rules.advice.thresholds import Outcome, Threshold
from evidence_rules.advice.usage import Source, Totals, Usage

__all__ = [
    "Advice",
    "Advisor",
    "AdvisorConfigError",
    "AdvisorError",
    "AdvisorTransportError",
    "Answer",
    "AssistedDetector",
    "Cascade",
    "Choice",
    "Classification",
    "GateQuestion",
    "GateResult",
    "MalformedReplyError",
    "MissingAnswerError",
    "Outcome",
    "Question",
    "QuestionGate",
    "RefusalError",
    "Reply",
    "Ruling",
    "Score",
    "Source",
    "SpendingCapError",
    "State",
    "Threshold",
    "TooLargeError",
    "Totals",
    "Usage",
    "YesNo",
    "ask_async",
    "assist",
    "classify",
]
