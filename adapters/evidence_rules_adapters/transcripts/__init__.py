"""Read any harness's transcript as events. Each format's module is imported only when a transcript needs it."""

from typing import TYPE_CHECKING

from .formats import BUILT_IN, TranscriptAdapter
from .loading import Transcript, load
from .recorder import Census, Recorder

if TYPE_CHECKING:
    from .conformance import check_adapter
    from .formats.events import write_events
    from .tools.described import Tool

__all__ = [
    "BUILT_IN",
    "Census",
    "Recorder",
    "Tool",
    "Transcript",
    "TranscriptAdapter",
    "check_adapter",
    "load",
    "write_events",
]

_LOADED_LATE = {"Tool": "tools.described", "check_adapter": "conformance", "write_events": "formats.events"}


def __getattr__(name: str) -> object:
    if name not in _LOADED_LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f".{_LOADED_LATE[name]}", __name__), name)
