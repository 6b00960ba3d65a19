"""Measures a gate against labels: rates with intervals, baselines, acceptance bars and samples."""

from evidence_rules.evaluation.bar import Bar, Hurdle
from evidence_rules.evaluation.comparison import Comparison
from evidence_rules.evaluation.intervals import Rate
from evidence_rules.evaluation.labels import Answer, EvaluationError, Label, Row, Stratum
from evidence_rules.evaluation.measures import MEASURES, Measure
from evidence_rules.evaluation.sampling import Pick, draw
from evidence_rules.evaluation.scores import Score
from evidence_rules.evaluation.scoring import Evaluation, score

__all__ = [
    "MEASURES",
    "Answer",
    "Bar",
    "Comparison",
    "Evaluation",
    "EvaluationError",
    "Hurdle",
    "Label",
    "Measure",
    "Pick",
    "Rate",
    "Row",
    "Score",
    "Stratum",
    "draw",
    "score",
]
