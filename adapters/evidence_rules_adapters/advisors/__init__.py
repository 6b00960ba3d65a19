"""Advisors that reach models, their offline stand-ins, and the shipped question gates."""

from ..config.advisor import AdvisorSettings
from .building import build_advisor
from .gate_files import load_gate, shipped_gates
from .offline import RecordingAdvisor, ReplayAdvisor, ScriptedAdvisor

__all__ = [
    "AdvisorSettings",
    "RecordingAdvisor",
    "ReplayAdvisor",
    "ScriptedAdvisor",
    "build_advisor",
    "load_gate",
    "shipped_gates",
]
