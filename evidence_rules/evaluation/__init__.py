"""Measures a gate against labels: rates with intervals, baselines, acceptance bars and samples."""

from evidence_rules.evaluation.measures import MEASURES, Bar, Scorecard
from evidence_rules.evaluation.predictions import EvaluationError, Label, Prediction, Row, Stratum
from evidence_rules.evaluation.scoring import Comparison, Evaluation, Pick, draw, score
from evidence_rules.rates import Rate

__all__ = [
    "MEASURES",
    "Bar",
    "Comparison",
    "Evaluation",
    "EvaluationError",
    "Label",
    "Pick",
    "Prediction",
    "Rate",
    "Row",
    "Scorecard",
    "Stratum",
    "draw",
    "score",
]
