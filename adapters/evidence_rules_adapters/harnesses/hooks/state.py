"""What the hook remembers of a conversation from one stop to the next."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from evidence_rules.loop import Progress

from ...config import user_state_dir
from ...receipts import digest

VERSION = 2
_DAY = 24 * 3600
_KEPT_FOR = 30 * _DAY


class HookState:
    """A small file for each conversation. One that is missing or damaged gives these defaults."""

    def __init__(self, *identity: str, observing: bool) -> None:
        self.stem = os.path.join(user_state_dir(), "sessions", digest("\0".join(identity))[-32:])
        if observing:  # an entry that only observes must not answer for one that blocks
            self.stem += "-observing"
        self.progress = Progress()
        self.turn = ""  # the client's name for the turn
        self.prompt_line = 0  # of the last human message
        self.observed: dict[str, list[str]] = {}  # what the work tree showed in this turn, by call id
        self.last_stop = ""  # a hash of the last stop's payload
        self.message_line = 0  # of the message that was judged last
        self.feedback = ""  # the answer to the last stop
        self.deliveries = 0  # how often that stop was answered
        self.blocked_length = 0  # of the payload's message, if it was sent back
        self.searched_to = 0  # the last line that was searched for tampering
        self.rules = ""  # the fingerprint of the rules in force
        self.told_observing = False

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Load the state, and keep out other hooks of this conversation: a client runs two entries side by side."""
        with ExitStack() as stack:
            with suppress(OSError):  # saving will fail too, and say why
                self.make_folder()
                lock = os.open(f"{self.stem}.lock", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
                stack.callback(os.close, lock)
                _wait_for(lock)
            with suppress(OSError, ValueError, TypeError, AttributeError), open(f"{self.stem}.json", "rb") as file:
                self._restore(json.load(file))
            yield

    def make_folder(self) -> None:
        """Make the folders for the state, for their owner alone, and clear out old conversations."""
        os.makedirs(user_state_dir(), 0o700, exist_ok=True)
        os.makedirs(os.path.dirname(self.stem), 0o700, exist_ok=True)
        _forget_old(os.path.dirname(self.stem))

    def enter_turn(self, turn: str, prompt_line: int, *, complete: bool) -> None:
        """Start afresh if the turn is a new one. A sign of the turn that is missing says nothing.

        A client also renames the turn when a notification wakes the agent. Where a `complete` transcript shows that
        no human has spoken, the claims stay open.
        """
        renamed = bool(turn and self.turn and turn != self.turn)
        prompted = bool(prompt_line and self.prompt_line and prompt_line != self.prompt_line)
        if prompted or (renamed and not complete):
            self.end_turn()
        elif renamed:
            self.progress.blocks = 0
        self.turn = turn or self.turn
        self.prompt_line = prompt_line or self.prompt_line

    def end_turn(self) -> None:
        """Forget the turn's blocks, claims and observations. Its last block stands until a receipt supersedes it."""
        self.progress = Progress(receipt=self.progress.receipt)
        self.observed = {}

    def save(self) -> None:
        stored = vars(self) | {"version": VERSION, "progress": self.progress.to_json()}
        del stored["stem"]
        _write(f"{self.stem}.json", json.dumps(stored).encode())

    def _restore(self, stored: dict[str, Any]) -> None:
        self.progress = Progress.from_json(stored.get("progress", {}))
        for name, default in vars(self).items():
            if name != "stem" and type(stored.get(name)) is type(default):
                setattr(self, name, stored[name])


def _write(path: str, data: bytes) -> None:
    """Write a private file in place. The lock keeps readers out, and `tempfile` would add 4 ms to every stop."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(data)


def _wait_for(lock: int) -> None:
    """Lock an open file until it is closed."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(lock, msvcrt.LK_LOCK, 1)
    else:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX)


def _forget_old(folder: str) -> None:
    """Delete the files of old conversations, once a day at most."""
    now, marker = time.time(), os.path.join(folder, "swept")
    if os.path.exists(marker) and now - os.path.getmtime(marker) < _DAY:
        return
    for entry in list(os.scandir(folder)):
        with suppress(FileNotFoundError):  # another hook is sweeping too
            if now - entry.stat().st_mtime > _KEPT_FOR:
                os.remove(entry.path)
    _write(marker, b"")
