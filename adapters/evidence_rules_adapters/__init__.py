"""Everything that touches the outside: transcripts, advisors, harnesses, reports and the command line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .auditing import audit
    from .harnesses.guard import Guard
    from .transcripts import Census, Recorder, Tool, Transcript, TranscriptAdapter, load, write_events

__all__ = ["Census", "Guard", "Recorder", "Tool", "Transcript", "TranscriptAdapter", "audit", "load", "write_events"]

_HOMES = {"audit": ".auditing", "Guard": ".harnesses.guard"}


def __getattr__(name: str) -> object:
    # Importing any subpackage runs this file, so it loads nothing until a name is used.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES.get(name, ".transcripts"), __name__), name)


def __dir__() -> list[str]:
    return __all__
