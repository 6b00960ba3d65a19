"""Advisors that reach models, their offline stand-ins, and the shipped question gates.

Names load on first use, so that reading `AdvisorSettings` from a configuration file does not import an HTTP client.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .building import build_advisor
    from .gate_files import load_gate, shipped_gates
    from .recording import RecordingAdvisor, ReplayAdvisor
    from .scripted import ScriptedAdvisor
    from .settings import AdvisorSettings

__all__ = [
    "AdvisorSettings",
    "RecordingAdvisor",
    "ReplayAdvisor",
    "ScriptedAdvisor",
    "build_advisor",
    "load_gate",
    "shipped_gates",
]

_MODULES = {
    "AdvisorSettings": "settings",
    "RecordingAdvisor": "recording",
    "ReplayAdvisor": "recording",
    "ScriptedAdvisor": "scripted",
    "build_advisor": "building",
    "load_gate": "gate_files",
    "shipped_gates": "gate_files",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
