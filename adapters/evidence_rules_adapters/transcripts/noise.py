"""Parts of a transcript that are not worth decoding, told from their bytes.

Inside a JSON string every quote is escaped, so no text in a transcript can imitate these signs. A record that was cut
short may have the next one on its line, so nothing is passed over that holds the `marker`: a key that every record of
a call has.
"""

from collections.abc import Iterable

# Stands where a member was taken out. It is found at the top level of the record only if the member was there.
STAND_IN = "\0"

_NEAR_THE_END = 1_000


class Noise:
    def __init__(self) -> None:
        self.keys: tuple[bytes, ...] = ()
        self.openings: tuple[bytes, ...] = ()
        self.marker = self._member = self._next_member = b""
        self._member_openings: tuple[bytes, ...] = ()

    def learn(self, keys: Iterable[str], openings: Iterable[str], marker: str) -> None:
        """A record is noise if its first inner object is under one of the `keys`, and has one of the `openings`."""
        self.keys = tuple(f'"{key}":'.encode() for key in keys)
        self.openings = tuple(opening.encode() for opening in openings)
        self.marker = f'"{marker}"'.encode()

    def learn_member(self, key: str, openings: Iterable[str], next_key: str) -> None:
        """A record's object under `key` is noise if it has one of the `openings`, and `next_key` shows its end."""
        self._member, self._next_member = f',"{key}":'.encode(), f'}},"{next_key}":'.encode()
        self._member_openings = tuple(self._member + opening.encode() for opening in openings)

    def covers(self, line: bytes) -> bool:
        inner = line.find(b"{", 1)
        return (
            line.startswith(self.openings, inner)
            and line.endswith(self.keys, 0, inner)
            and line.endswith((b"}\n", b"}\r\n"))
            and line.find(self.marker, inner) < 0
        )

    def trimmed(self, line: bytes) -> bytes | None:
        """The line with `STAND_IN` for its noisy member, if it seems to have one."""
        if not self._member or (end := line.rfind(self._next_member, -_NEAR_THE_END)) < 0:
            return None
        start = line.find(self._member, 0, end)
        if not line.startswith(self._member_openings, start) or line.find(self.marker, start, end) >= 0:
            return None
        return b'%b,"\\u0000":0%b' % (line[:start], line[end + 1 :])
