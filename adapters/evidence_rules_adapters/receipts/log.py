"""The log file: JSON Lines that are only ever added to."""

import json
import os
import stat
import time
from collections.abc import Iterator
from typing import Any, TypeAlias

from evidence_rules._version import __version__
from evidence_rules.errors import EvidenceRulesError

FORMAT, VERSION = "evidence-rules/receipt", 1

# A plain JSON object, so that a receipt from any release is read whole.
Receipt: TypeAlias = dict[str, Any]

# Quotes inside a JSON string are escaped, so these bytes can only be the start of a receipt.
_OPENING = json.dumps({"format": FORMAT})[:-1].encode()


class ReceiptError(EvidenceRulesError):
    """The log cannot be read or written."""


class ReceiptLog:
    """The receipts in one file, by default the user's own. After a reading, `damaged` counts those cut short."""

    def __init__(self, path: "str | os.PathLike[str] | None" = None) -> None:
        if path is None:
            from ..config import user_state_dir

            path = os.path.join(user_state_dir(), "receipts.jsonl")
        self.path = os.fspath(path)
        self.damaged = 0

    def append(self, receipt: Receipt, *, supersedes: str | None = None) -> Receipt:
        """Add a receipt, and give it back with its `id`, its `time` and our versions."""
        stamped = {
            "format": FORMAT,
            "version": VERSION,
            "id": os.urandom(8).hex(),
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "release": __version__,
            "supersedes": supersedes,
        } | receipt
        try:
            append_line(self.path, json.dumps(stamped))
        except OSError as error:
            raise ReceiptError(f"no receipt could be written to {self.path}: {error.strerror}") from error
        return stamped

    def append_question(self, receipt: Receipt) -> Receipt:
        """Add a question gate's receipt. It supersedes that gate's last one in the same folder, unless that passed."""
        earlier = None
        for each in self:
            if all(each.get(key) == receipt[key] for key in ("kind", "gate", "directory")):
                earlier = None if each.get("outcome") == "pass" else each.get("id")
        return self.append(receipt, supersedes=earlier)

    def __iter__(self) -> Iterator[Receipt]:
        self.damaged = 0
        try:
            with open(self.path, "rb") as file:
                for line in file:
                    yield from self._receipts_in(line)
        except FileNotFoundError:
            return
        except OSError as error:
            raise ReceiptError(f"{self.path} cannot be read: {error.strerror}") from error

    def _receipts_in(self, line: bytes) -> Iterator[Receipt]:
        """One as a rule, but a writer that was killed can leave its part on the same line as another's whole."""
        before, *others = line.split(_OPENING)
        for piece in filter(bytes.strip, [before.removeprefix(b"\xef\xbb\xbf"), *(_OPENING + each for each in others)]):
            try:
                value = json.loads(piece)
            except (ValueError, RecursionError):
                value = None
            if isinstance(value, dict) and value.get("format") == FORMAT:
                yield value
            else:
                self.damaged += 1


def append_line(path: str, line: str) -> None:
    """Add a line to a file that only its owner can read. It is a single append, so writers need no lock."""
    os.makedirs(os.path.dirname(path) or ".", 0o700, exist_ok=True)
    with open(path, "a+b", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        status = os.fstat(file.fileno())
        if status.st_mode & 0o077 and stat.S_ISREG(status.st_mode):
            os.chmod(path, 0o600)
        file.seek(max(status.st_size - 1, 0))
        data = (b"" if file.read(1) in (b"", b"\n") else b"\n") + line.encode() + b"\n"
        if file.write(data) < len(data):
            raise OSError(0, "the disk is full")
