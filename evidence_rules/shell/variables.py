"""Expands the variables that a command line itself sets, and follows exit statuses through them."""

import re
from collections import ChainMap
from itertools import islice

from evidence_rules.patterns import compiled
from evidence_rules.shell.command import OTHER_STATUS, STATUS, Command
from evidence_rules.shell.syntax import MAX_LENGTH, QUOTED_DOLLAR, ShellLimitError

STATUS_MARK = r"\0(\d{1,9})\0"

_VARIABLE = r"\$(?:\{(\w+(?:\[\d\])?|\?)(?::?-[^{}]*)?\}|((?:env:)?\w+|\?)|\((pwd|mktemp)\b[^()]*\))"
_DEFAULTS = dict.fromkeys(("TMPDIR", "TEMP", "TMP", "env:TEMP", "env:TMP"), "/tmp") | {
    "mktemp": "/tmp/mktemp",
    "HOME": "~",
}
# variable -> the stage of the last pipeline whose status it holds. zsh counts from 1.
_STAGES = {"PIPESTATUS": 0} | {name: n for n in range(8) for name in (f"PIPESTATUS[{n}]", f"pipestatus[{n + 1}]")}


class WorkLimit:
    """Counts the characters handled, so that loops, variables and nested shells cannot multiply a line without end."""

    def __init__(self) -> None:
        self.left = 4 * MAX_LENGTH

    def spend(self, characters: int) -> None:
        self.left -= characters
        if self.left < 0:
            raise ShellLimitError("the command expands to too much")


class Scope:
    """The directory, variables and latest statuses of one shell process, which starts with those of its parent."""

    def __init__(self, cwd: str, parent: "Scope | None" = None) -> None:
        self.cwd = cwd
        self.work: WorkLimit = parent.work if parent else WorkLimit()
        self.variables: ChainMap[str, str] = parent.variables.new_child() if parent else ChainMap()
        # The owners of each status that was read. An expanded word holds its index, in a STATUS_MARK.
        self.statuses: list[list[Command]] = parent.statuses if parent else []
        self.last: list[Command] = parent.last if parent else []
        self.last_stages: list[list[Command]] = parent.last_stages if parent else []

    def expand(self, word: str) -> str:
        if "$" in word:
            word = compiled(_VARIABLE).sub(self._value, word)
        return word.replace(QUOTED_DOLLAR, "$")

    def statuses_in(self, text: str) -> list[tuple[re.Match[str], list[Command]]]:
        """Return the first few statuses in an expanded text, each with its owners."""
        marks = islice(compiled(STATUS_MARK).finditer(text), 8) if STATUS in text else ()
        found = [(mark, self.statuses[int(mark[1])]) for mark in marks if int(mark[1]) < len(self.statuses)]
        self.work.spend(sum(len(text) + len(owners) for _, owners in found))
        return found

    def _value(self, variable: re.Match[str]) -> str:
        name = variable[1] or variable[2] or variable[3]
        if name == "?":
            owners = list(self.last)
        elif name in _STAGES or name.upper() == "LASTEXITCODE":
            stage = _STAGES.get(name, 0)
            owners = self.last_stages[stage] if stage < len(self.last_stages) else []
        else:
            value = self.cwd if name in ("PWD", "pwd") else self.variables.get(name, _DEFAULTS.get(name))
            self.work.spend(len(value or ""))
            return value or variable[0]
        self.work.spend(len(owners))
        self.statuses.append(owners)
        return f"{STATUS}{len(self.statuses) - 1}{STATUS}"


def status_line(status: re.Match[str], program: str) -> str:
    """Return the printed line that holds a status, with `STATUS` in place of the number."""
    parts = status.string[: status.start()], status.string[status.end() :]
    before, after = (compiled(STATUS_MARK).sub(OTHER_STATUS, part) for part in parts)
    if program == "printf" and "%" in before:
        # The values are taken to be statuses only, one for each place in the format.
        first, *rest = compiled("%[ds]").split(before.partition(OTHER_STATUS)[0])
        own = before.count(OTHER_STATUS)
        text = first + "".join((STATUS if at == own else OTHER_STATUS) + piece for at, piece in enumerate(rest))
    else:
        text = before + STATUS + after
    return next((line.strip() for line in text.split("\n") if STATUS in line), STATUS)
