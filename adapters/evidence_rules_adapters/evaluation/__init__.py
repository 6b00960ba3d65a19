"""The files of an evaluation: labels, bars and transcripts. The measuring is in `evidence_rules.evaluation`."""

from .labels import LabelsFile, read_labels
from .running import EvaluationReport, bar_beside, evaluate, freeze, read_bar, sample

__all__ = ["EvaluationReport", "LabelsFile", "bar_beside", "evaluate", "freeze", "read_bar", "read_labels", "sample"]
