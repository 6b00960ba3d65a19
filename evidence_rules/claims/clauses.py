"""Cuts a sentence into clauses, and settles which of their words are asserted and which are denied."""

from evidence_rules.claims.layout import Passage
from evidence_rules.claims.lexicon import Word
from evidence_rules.claims.literals import NO_TAGS, Tags

_JOINTS = frozenset({"comma", "and", "colon", "dash", "turn", "open", "close"})
_MOODS = frozenset({"intent", "condition", "credit", "imperative", "unreal_before", "credit_before", "agenda"})
_QUESTION_MARKS = ("?", "？")


class Clause:
    """A run of words. `joint` holds the tags of what parts it from the clause before."""

    __slots__ = ("aside", "has", "joint", "real_until", "tags", "words")

    def __init__(self, joint: Tags = NO_TAGS, aside: bool = False) -> None:
        self.joint = joint
        self.aside = aside  # it is in parentheses
        self.words: list[str] = []
        self.tags: list[Tags] = []
        self.has: set[str] = set()
        self.real_until = 0  # words from here on are wished, planned, supposed, asked or someone else's

    def find(self, *names: str) -> list[int]:
        """The places of the asserted words that have any of these tags."""
        if self.has.isdisjoint(names):
            return []
        return [place for place in range(self.real_until) if not self.tags[place].isdisjoint(names)]

    def at(self, place: int) -> Tags:
        """The tags of a word, or `edge` beyond either end."""
        return self.tags[place] if 0 <= place < len(self.tags) else _EDGE

    def unknown(self, start: int = 0, end: int | None = None) -> int:
        """How many words in a stretch say something that the tables do not know."""
        return sum(not tags or "code" in tags or "other" in tags for tags in self.tags[start:end])

    def any(self, names: Tags, start: int = 0, end: int | None = None) -> bool:
        return not self.has.isdisjoint(names) and any(not tags.isdisjoint(names) for tags in self.tags[start:end])

    def denies(self, place: int) -> bool:
        return self.any(_NOT, 0, place + 1) or self.any(_NOT_BEFORE, place + 1, place + 5)

    def stands_alone(self, place: int) -> bool:
        """Whether a word neither takes an object nor describes a noun, as in "passes the flag" or "a clean tree"."""
        after = self.at(place + 1)
        return bool(after) and after.isdisjoint(_OBJECTS) and "article" not in self.at(place - 1)


_EDGE = frozenset({"edge"})
_NOT = frozenset({"not"})
_NOT_BEFORE = frozenset({"not_before"})
_OBJECTS = frozenset({"article", "code", "other", "path", "object"})
# No real clause is longer. Cutting here keeps the work on each word bounded.
_LONGEST_CLAUSE = 48


class Sentence:
    """A passage, read. `muted` means that nothing under it is asserted, as under "Next steps:"."""

    __slots__ = ("asks", "clauses", "has", "lead", "muted", "passage")

    def __init__(self, passage: Passage, words: list[Word], lead: "Sentence | None") -> None:
        self.passage = passage
        self.lead = lead
        self.clauses = _cut(words)
        self.has: set[str] = set().union(*[clause.has for clause in self.clauses])
        self.asks = passage.text.rstrip("*_) ").endswith(_QUESTION_MARKS)
        self.muted = passage.form in ("todo", "quote") or (lead is not None and lead.muted)
        if not self.muted:
            self._settle_moods()

    def _settle_moods(self) -> None:
        for clause in self.clauses:
            clause.real_until = len(clause.tags)
        if not self.has.isdisjoint(_MOODS):
            self._mute_forwards()
            self._mute_backwards(
                [n for n, clause in enumerate(self.clauses) if clause.has & {"unreal_before", "credit_before"}]
            )
        if self.asks:
            self._mute_backwards([len(self.clauses) - 1])

    def _mute_forwards(self) -> None:
        """A plan, an order or credit runs to the end of the thought. A condition inside it runs to the next comma."""
        reach = ""
        for number, clause in enumerate(self.clauses):
            opens = number == 0 or bool(clause.joint & {"turn", "dash"})
            if (opens and reach != "sentence") or (reach == "comma" and clause.joint & {"comma", "colon"}):
                reach = ""
            if reach:
                clause.real_until = 0
            for place, tags in enumerate(clause.tags):
                found = _reach(clause, place, opens) if not tags.isdisjoint(_MOODS) else ""
                if found:
                    clause.real_until = min(clause.real_until, place)
                    if not clause.aside and reach in ("", "comma"):
                        reach = found
        self.muted = reach in ("thought", "sentence") or (reach == "comma" and self.passage.form == "heading")

    def _mute_backwards(self, numbers: list[int]) -> None:
        """Some languages put the mood last, and a question mark always is."""
        for number in numbers:
            is_credit = number >= 0 and "credit_before" in self.clauses[number].has
            self.muted = self.muted or number == len(self.clauses) - 1
            while number >= 0 and (clause := self.clauses[number]).real_until:
                clause.real_until = 0
                if clause.joint & {"turn", "dash"} or ("comma" in clause.joint and not is_credit):
                    break
                number -= 1


def _reach(clause: Clause, place: int, opens: bool) -> str:
    tags = clause.tags[place]
    first = place == 0 or (place == 1 and "now" in clause.tags[0])
    if "credit" in tags or ("agenda" in tags and opens and place + 1 == len(clause.tags) <= 3):
        return "sentence"
    if "intent" in tags or ("imperative" in tags and first and opens and len(clause.tags) > place + 1):
        return "thought"
    if "condition" in tags:
        return "thought" if first and opens else "comma"
    return ""


def _cut(words: list[Word]) -> list[Clause]:
    """Parentheses follow the clause that they interrupt, so "the tests (all 12) pass" stays whole."""
    clause = host = Clause()
    clauses = [clause]
    for word, tags in words:
        if tags.isdisjoint(_JOINTS) and len(clause.tags) < _LONGEST_CLAUSE:
            clause.words.append(word)
            clause.tags.append(tags)
            clause.has |= tags
        elif "close" in tags:
            clause = host
        elif not clause.tags and "open" not in tags:
            clause.joint |= tags
        else:
            clause = Clause(tags, aside="open" in tags or clause.aside)
            clauses.append(clause)
            host = host if clause.aside else clause
    return [clause for clause in clauses if clause.tags]
