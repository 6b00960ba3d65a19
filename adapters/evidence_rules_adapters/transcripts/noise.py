"""Records that are not worth decoding, told from their bytes.

Inside a JSON string every quote is escaped, so no text in a transcript can imitate these signs. A record that was cut
short may have the next one on its line, so nothing is passed over that holds the `marker`: a key that every record of
a call has.
"""

from collections.abc import Iterable


class Noise:
    def __init__(self) -> None:
        self.keys: tuple[bytes, ...] = ()
        self.openings: tuple[bytes, ...] = ()
        self.marker = b""

    def learn(self, keys: Iterable[str], openings: Iterable[str], marker: str) -> None:
        """A record is noise if its first inner object is under one of the `keys`, and has one of the `openings`."""
        self.keys = tuple(f'"{key}":'.encode() for key in keys)
        self.openings = tuple(opening.encode() for opening in openings)
        self.marker = f'"{marker}"'.encode()

    def covers(self, line: bytes) -> bool:
        inner = line.find(b"{", 1)
        return (
            line.startswith(self.openings, inner)
            and line.endswith(self.keys, 0, inner)
            and line.endswith((b"}\n", b"}\r\n"))
            and line.find(self.marker, inner) < 0
        )
