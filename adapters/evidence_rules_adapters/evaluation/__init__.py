"""Evaluation on files: labels, bars, hashes and reports."""

from .bars import bar_beside, freeze, read_bar
from .labels import LabelsFile, read_labels
from .running import Hashes, Report, evaluate
from .samples import sample

__all__ = [
    "Hashes",
    "LabelsFile",
    "Report",
    "bar_beside",
    "evaluate",
    "freeze",
    "read_bar",
    "read_labels",
    "sample",
]
