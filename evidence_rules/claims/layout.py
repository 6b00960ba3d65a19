"""Markdown structure: a message's sentences, each with the line that introduces it."""

import re
from collections.abc import Iterator

# Code and quotations are matched only so that a full stop inside them ends nothing.
_STOP = re.compile(r'`[^`]*`|"[^"]*"|(?<!e\.g)(?<!i\.e)(?<!vs)([.!?]\**(?= ))')
_WIDE_STOP = r'`[^`]*`|"[^"]*"|“[^“”]*”|「[^「」]*」|(?<!e\.g)(?<!i\.e)(?<!vs)([.!?]\**(?= )|[。！？]\**)'
_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +(\[[ xX]\] +)?")
_LONGEST_TITLE = 40
_DEEPEST = 8


class Passage:
    """A sentence, heading, table row or line of code. `lead` is the passage that introduces it."""

    __slots__ = ("form", "lead", "start", "text")

    def __init__(self, text: str, start: int, form: str, lead: "Passage | None") -> None:
        self.text = text
        self.start = start
        self.form = form  # prose, item, todo, row, heading, quote or code
        self.lead = lead

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.text)


def passages(text: str) -> Iterator[Passage]:
    """Every passage in order. A heading leads its section, and any other lead only the list or table under it."""
    heading: Passage | None = None
    intro: Passage | None = None
    items: list[tuple[int, Passage]] = []  # the open list items, with their indents
    fence = ""
    end = 0
    adjacent = False  # the last line was the intro
    for raw in text.split("\n"):
        start, end = end, end + len(raw) + 1
        line = raw.strip(" \t\r\ufeff")
        if not line:
            continue
        indent = raw.index(line[0])
        start += indent
        lead = intro or heading
        if fence:
            if line.startswith(fence):
                fence = ""
            else:
                yield Passage(line, start, "code", items[-1][1] if items else lead)
        elif line.startswith(("```", "~~~")) and line[:3] not in line.lstrip(line[0]):
            fence = line[: len(line) - len(line.lstrip(line[0]))]
        elif line[0] == "|":
            if line.strip("|-: "):
                yield Passage(line, start, "row", lead)
        elif line[0] == ">":
            yield Passage(line, start, "quote", lead)
        elif line[0] == "#" and line.lstrip("#").startswith(" "):
            heading, intro, items = Passage(line, start, "heading", None), None, []
            yield heading
        elif line.startswith("::") or not line.strip("-*_="):  # a client's directive, or a rule
            heading, intro, items = None, None, []
        elif marker := _MARKER.match(line):
            while items and (items[-1][0] >= indent or len(items) > _DEEPEST):
                items.pop()
            form = "todo" if (marker[1] or "").startswith("[ ") else "item"
            found = _sentences(line[marker.end() :], start + marker.end(), form, items[-1][1] if items else lead)
            items.extend((indent, last) for last in found[-1:])
            yield from found
        elif intro and (line[0] in "`✅✓✔❌" or (adjacent and intro.text.endswith(":"))) and line[-1] != ":":
            yield from _sentences(line, start, "item", intro)  # a list without its markers
        else:
            found = _sentences(line, start, "prose", heading)
            yield from found
            intro, items = found[-1] if _introduces(line) else None, []
            adjacent = True
            continue
        adjacent = False


def _introduces(line: str) -> bool:
    last = line.rstrip("*_ ")[-1:]
    return last in ":：" or (len(line) <= _LONGEST_TITLE and last not in ".!?。！？")


def _sentences(line: str, offset: int, form: str, lead: Passage | None) -> list[Passage]:
    stops = _STOP if line.isascii() else re.compile(_WIDE_STOP)
    found = []
    start = 0
    for end in [*(stop.end() for stop in stops.finditer(line) if stop[1]), len(line)]:
        if sentence := line[start:end].lstrip():
            found.append(Passage(sentence, offset + end - len(sentence), form, lead))
        start = end
    return found or [Passage(line, offset, form, lead)]
