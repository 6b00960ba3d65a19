"""Judge the messages of many transcripts: here, on every core, or on a cluster."""

from .results import Audit, Totals
from .running import audit

__all__ = ["Audit", "Totals", "audit"]
