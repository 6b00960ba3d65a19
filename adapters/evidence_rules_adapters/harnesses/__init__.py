"""Put the gate into a running agent: stop hooks for command-line clients, and framework integrations."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .hooks.stop import respond

__all__ = ["respond"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .hooks.stop import respond

    return respond
