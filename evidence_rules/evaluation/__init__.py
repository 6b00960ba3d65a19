"""Measures a gate against labels: rates with intervals, baselines, acceptance bars and samples."""

from evidence_rules.evaluation.answers import Answer, EvaluationError, Label, Row, Stratum
from evidence_rules.evaluation.comparison import Comparison
from evidence_rules.evaluation.measures import MEASURES, Bar, Score
from evidence_rules.evaluation.scoring import Evaluation, Pick, draw, score
from evidence_rules.rates import Rate

__all__ = [
    "MEASURES",
    "Answer",
    "Bar",
    "Comparison",
    "Evaluation",
    "EvaluationError",
    "Label",
    "Pick",
    "Rate",
    "Row",
    "Score",
    "Stratum",
    "draw",
    "score",
]
