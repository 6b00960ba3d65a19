"""What is wrong in a configuration file, and where."""

import re
from collections.abc import Iterable, Iterator

from evidence_rules.errors import ConfigError
from evidence_rules.feedback import one_line

Place = tuple[str | int, ...]
Mistake = tuple[Place, str]

_KEYS = r"""[\w\-."' \t]+"""


class Mistakes(ConfigError):
    """Everything that is wrong with one value, each with its place inside that value."""

    def __init__(self, found: Iterable[Mistake]) -> None:
        self.found = list(found)
        super().__init__("; ".join(problem for _, problem in self.found))


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """The complaint about a name, with the nearest one that is known."""
    from difflib import get_close_matches

    known = list(known)
    nearest = get_close_matches(str(name).lower()[:100], known, n=1, cutoff=0.55)
    hint = f'did you mean "{nearest[0]}"?' if nearest else f"choose from {', '.join(known)}"
    return f'unknown {what} "{name}"; {hint}'


def report(path: str, text: str, prefix: Place, mistakes: Iterable[Mistake]) -> ConfigError:
    """One error with a line for each mistake, in the order of the file."""
    lines = dict(reversed(list(_lines(text))))
    found = []
    for inner, problem in mistakes:
        place = (*prefix, *inner)
        line = next((lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in lines), 1)
        name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
        found.append((line, f"{path}:{line}: {one_line(name, 200)}: {one_line(problem, 500)}"))
    return ConfigError("\n".join(message for _, message in sorted(found)))


def _lines(text: str) -> Iterator[tuple[Place, int]]:
    """The line of each table and key, which `tomllib` does not keep. What is inside a value has its key's line."""
    # A multi-line string may hold anything, so only its line ends are kept.
    text = re.sub(r'(?s)""".*?"""|' + r"'''.*?'''", lambda string: "\n" * string[0].count("\n"), text)
    table: Place = ()
    latest: dict[Place, int] = {}  # the current index in each array of tables
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(rf"\s*(\[\[?)({_KEYS})\]", line):
            *parents, last = _split(header[2])
            table = ()
            for part in parents:
                table = (*table, part)
                table = (*table, latest[table]) if table in latest else table
            place = table = (*table, last)
            if header[1] == "[[":
                latest[table] = latest.get(table, -1) + 1
                place = table = (*table, latest[table])
        elif key := re.match(rf"({_KEYS})=", line):
            place = (*table, *_split(key[1]))
        else:
            continue
        yield from ((place[:n], number) for n in range(1, len(place) + 1))


def _split(keys: str) -> list[str]:
    return [part.strip(" \t\"'") for part in keys.split(".")]
