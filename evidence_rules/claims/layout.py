"""Markdown structure: a message's sentences, each with the line that introduces it."""

import re
from collections.abc import Iterator
from functools import cache

# Code and quotations are matched only so that a full stop inside them ends nothing.
_STOP = r'`[^`]*`|"[^"]*"|\.(?<![ei]\.[ge]\.)(?<!vs\.)\**(?= )|!\**(?= )|\?\**(?= )'
_WIDE_STOP = _STOP + r"|“[^“”]*”|「[^「」]*」|。\**|！\**|？\**"
_JSON_PIECE = r'"((?:[^"\\]|\\.)*)("\s*:|"|\\?$)|[^"]+'  # a key, a value, or what lies between
_BULLETS = ("- ", "* ", "+ ", "• ")
_BOXES = {"[ ] ": "todo", "[x] ": "ticked", "[X] ": "ticked"}
_LONGEST_TITLE = 40
_DEEPEST = 8


class Passage:
    """A sentence, heading, table row or line of code. `lead` is the passage that introduces it."""

    __slots__ = ("form", "lead", "start", "text")

    def __init__(self, text: str, start: int, form: str, lead: "Passage | None") -> None:
        self.text = text
        self.start = start
        self.form = form  # prose, item, todo, ticked, row, heading, quote or code
        self.lead = lead

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.text)


class _Outline:
    """What is open at a point in the message, and so leads whatever comes next."""

    def __init__(self) -> None:
        self.headings: list[tuple[int, Passage]] = []
        self.items: list[tuple[int, Passage]] = []
        self.intro: Passage | None = None  # a heading, or a line such as "Next steps:"
        self.last_row: Passage | None = None
        self.fresh = False  # nothing has come since the intro

    def heading(self, line: str, start: int, level: int) -> Passage:
        passage = Passage(line, start, "heading", _parent(self.headings, level))
        self.headings.append((level, passage))
        self.items, self.intro, self.fresh = [], passage, True
        return passage

    def item(self, text: str, start: int, indent: int) -> list[Passage]:
        box = text[:4] if text[:4] in _BOXES else ""
        lead = _parent(self.items, indent) or self.intro
        found = _sentences(text[len(box) :], start + len(box), _BOXES.get(box, "item"), lead)
        if found:
            self.items.append((indent, found[-1]))
        self.fresh = False
        return found

    def row(self, line: str, start: int) -> list[Passage]:
        """The row above the rule names the columns, and leads the rest."""
        self.fresh = False
        if line.strip("|-: "):
            self.last_row = Passage(line, start, "row", self.intro)
            return [self.last_row]
        if self.last_row and not (self.intro and self.intro.form == "row"):
            self.intro = self.last_row
        return []

    def prose(self, line: str, start: int) -> list[Passage]:
        """A heading leads its first paragraph and the lists of its section, but not a closing remark."""
        introduces = _introduces(line)
        is_led = self.fresh and self.intro is not None and (self.intro.form == "heading" or not introduces)
        section = self.headings[-1][1] if self.headings else None
        found = _sentences(line, start, "prose", self.intro if is_led else section if introduces else None)
        self.items, self.fresh = [], introduces
        self.intro = found[-1] if self.fresh else section
        return found

    def other(self, line: str, start: int, indent: int) -> list[Passage]:
        """Return the passages of a line that opens with a sign or a digit."""
        if width := _marker_width(line):
            return self.item(line[width:], start + width, indent)
        if line[0] == "|":
            return self.row(line, start)
        if line[0] == ">":
            self.fresh = False
            return [Passage(line, start, "quote", self.intro)]
        if (level := _heading_level(line)) is not None:
            return [self.heading(line, start, level)]
        if self.intro and line[0] in "`✅✓✔❌" and line[-1] != ":":  # a list without its markers
            return self.item(line, start, indent)
        return self.prose(line, start)


def passages(text: str) -> Iterator[Passage]:
    """Yield the sentences, headings, rows and lines of code of a Markdown text."""
    outline = _Outline()
    fence = ""
    end = 0
    for raw in text.split("\n"):
        start, end = end, end + len(raw) + 1
        if not (line := raw.strip(" \t\r\ufeff")):
            continue
        indent = raw.index(line[0])
        start += indent
        if fence:
            if line.startswith(fence):
                fence, outline.fresh = "", False
            else:
                yield Passage(line, start, "code", outline.items[-1][1] if outline.items else outline.intro)
        elif line[0].isalpha():
            yield from outline.prose(line, start)
        elif line.startswith(("```", "~~~")) and line[:3] not in (info := line.lstrip(line[0])):
            fence = line[: len(line) - len(info)]
        elif line.startswith("::") or not line.strip("-*_="):  # a client's directive, or a rule
            outline = _Outline()
        else:
            yield from outline.other(line, start, indent)


def prose_of(text: str) -> str:
    """The text itself, or of a JSON object only the sentences in its values. They keep their places."""
    bare = text.strip(" \t\r\n\ufeff")
    is_object = bare[:1] == "{" and bare[-1] == "}" and bare[1:].lstrip()[0] == '"'
    return re.sub(_JSON_PIECE, _unwrapped, text, flags=re.DOTALL) if is_object else text


def _unwrapped(match: re.Match[str]) -> str:
    if match[2] == '"' and " " in match[1]:
        return "\n" + match[1].replace("\\n", "\n\n") + "\n"
    return "\n" * len(match[0])


def _parent(stack: list[tuple[int, Passage]], depth: int) -> Passage | None:
    """Close whatever is as deep as `depth`, and give what stays open."""
    while stack and (stack[-1][0] >= depth or len(stack) > _DEEPEST):
        stack.pop()
    return stack[-1][1] if stack else None


def _marker_width(line: str) -> int:
    if line.startswith(_BULLETS):
        return 2
    number = line[:5].partition(" ")[0]
    return len(number) + 1 if number[:-1].isdigit() and number[-1] in ".)" else 0


def _heading_level(line: str) -> int | None:
    if line[0] == "#" and line.lstrip("#").startswith(" "):
        return line.index(" ")
    is_tag = line[0] == "<" and line[-1] == ">" and line[1:-1].lstrip("/").isidentifier()
    return 0 if is_tag else None  # <proposed_plan> holds until </proposed_plan>


def _introduces(line: str) -> bool:
    last = line.rstrip("*_ ")[-1:]
    return last in ":：" or (len(line) <= _LONGEST_TITLE and last not in ".!?。！？")


@cache
def _stops(wide: bool) -> re.Pattern[str]:
    return re.compile(_WIDE_STOP if wide else _STOP)


def _sentences(line: str, offset: int, form: str, lead: Passage | None) -> list[Passage]:
    is_wide = not line.isascii() and any(map(line.__contains__, "“「。！？"))
    if not (is_wide or ". " in line or "! " in line or "? " in line or ".*" in line) and line[:1].strip():
        return [Passage(line, offset, form, lead)]
    stops = _stops(is_wide).finditer(line)
    found = []
    start = 0
    for end in [stop.end() for stop in stops if stop[0][0] in ".!?。！？"] + [len(line)]:
        if sentence := line[start:end].lstrip(" "):
            found.append(Passage(sentence, offset + end - len(sentence), form, lead))
        start = end
    return found
