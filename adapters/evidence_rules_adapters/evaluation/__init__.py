"""Evaluation on files: labels, bars, hashes and reports."""

from .labels import LabelsFile, read_labels
from .running import Report, bar_beside, evaluate, freeze, read_bar, sample

__all__ = ["LabelsFile", "Report", "bar_beside", "evaluate", "freeze", "read_bar", "read_labels", "sample"]
