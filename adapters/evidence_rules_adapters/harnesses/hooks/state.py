"""What the hook remembers of a conversation from one stop to the next."""

import json
import os
import time
from contextlib import suppress
from typing import Any

from ...atomic import replace
from ...config import user_state_dir
from ...receipts import digest

VERSION = 1
_KEPT_FOR = 30 * 24 * 3600

_BLANK: dict[str, Any] = {
    "turn": "",  # the client's name for the turn
    "prompt_line": 0,  # where the last human message is in the transcript
    "blocks": 0,  # in that turn
    "block": "",  # the receipt of a blocked claim that nothing has superseded
    "moment": "",
    "message_line": 0,  # of the message judged last
    "said": 0,  # the length of the payload's message
    "read_to": 0,  # the last line that was searched for tampering
    "rules": "",
    "told_blind": False,
}


class Memory(dict[str, Any]):
    """A small file for each conversation. One that is missing or damaged is an empty memory."""

    def __init__(self, *identity: str) -> None:
        name = digest("\0".join(identity))[-32:]
        self.stem = os.path.join(user_state_dir(), "sessions", name)
        try:
            with open(f"{self.stem}.json", "rb") as file:
                stored = dict(json.loads(file.read()))
        except (OSError, ValueError, TypeError):
            stored = {}
            with suppress(OSError):  # saving will fail too, and say why
                os.makedirs(user_state_dir(), 0o700, exist_ok=True)
                os.makedirs(os.path.dirname(self.stem), 0o700, exist_ok=True)
                _forget_old(os.path.dirname(self.stem))
        super().__init__(_BLANK | {key: value for key, value in stored.items() if type(value) is type(_BLANK.get(key))})

    def enter_turn(self, turn: str, prompt_line: int) -> None:
        """Start counting again if either sign of the turn has changed. A sign that is missing says nothing."""
        for key, sign in (("turn", turn), ("prompt_line", prompt_line)):
            if sign:
                if self[key] not in (sign, _BLANK[key]):
                    self["blocks"] = 0
                self[key] = sign

    def save(self) -> None:
        replace(f"{self.stem}.json", json.dumps({"version": VERSION} | self).encode())


def _forget_old(folder: str) -> None:
    """Once a day at most, so that a new conversation does not pay for looking at every old one."""
    now, marker = time.time(), os.path.join(folder, "swept")
    if os.path.exists(marker) and now - os.path.getmtime(marker) < 24 * 3600:
        return
    for entry in list(os.scandir(folder)):
        if now - entry.stat().st_mtime > _KEPT_FOR:
            os.remove(entry.path)
    replace(marker, b"")
