"""A faster JSON decoder, for a process that reads enough to pay for importing it."""

from collections.abc import Callable

_PAYS_FOR_THE_IMPORT = 3_000_000


class QuickDecoder:
    """It is stricter than the standard one, which stays the judge of any line that this one does not take."""

    def __init__(self) -> None:
        self._bytes_seen = 0
        self._loads: Callable[[bytes], object] | None = None

    def record(self, line: bytes) -> object:
        """The object on the line, or None."""
        if self._loads is None:
            self._bytes_seen += len(line)
            if self._bytes_seen < _PAYS_FOR_THE_IMPORT:
                return None
            from orjson import loads

            self._loads = loads
        try:
            value = self._loads(line)
        except ValueError:
            return None
        return value if type(value) is dict else None


QUICK = QuickDecoder()
