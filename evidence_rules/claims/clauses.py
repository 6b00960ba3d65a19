"""Cuts a sentence into clauses, and settles which of their words are asserted and which are denied."""

from evidence_rules.claims.layout import Passage
from evidence_rules.claims.lexicon import Word
from evidence_rules.claims.literals import NO_TAGS, Tags

_JOINTS = frozenset({"comma", "and", "colon", "dash", "turn", "open", "close"})
_NEW_THOUGHT = frozenset({"turn", "dash"})
_FORWARD_MOODS = frozenset({"intent", "condition", "credit", "imperative", "agenda"})
_BACKWARD_MOODS = frozenset({"unreal_before", "credit_before"})
_CUTS = _JOINTS | _BACKWARD_MOODS
_UNKNOWN = frozenset({"code", "other"})
_OBJECTS = frozenset({"article", "code", "other", "path", "object"})
_PREDICATES = frozenset({"is", "done", "changed", "pass", "fail", "verify", "tick"})
_DESCRIBING = frozenset({"relative", "speaker", "describing"})
_EDGE = frozenset({"edge"})
# No real clause is longer. Cutting here bounds the work on each word.
_LONGEST_CLAUSE = 47


class Clause:
    """A run of words. `joint` holds the tags of what parts it from the clause before, and `has` those of its words."""

    __slots__ = ("aside", "has", "joint", "real_until", "tags", "words")

    def __init__(self, joint: Tags = NO_TAGS, aside: bool = False) -> None:
        self.joint = joint
        self.aside = aside  # it is in parentheses
        self.words: list[str] = []
        self.tags: list[Tags] = []
        self.has = NO_TAGS
        self.real_until = 0  # words from here on are planned, supposed, asked or someone else's

    @property
    def is_real(self) -> bool:
        return self.real_until == len(self.tags)

    def find(self, *names: str) -> list[int]:
        """The places of the asserted words that have any of these tags."""
        if self.has.isdisjoint(names):
            return []
        return [place for place in range(self.real_until) if not self.tags[place].isdisjoint(names)]

    def at(self, place: int) -> Tags:
        """The tags of a word, or `edge` beyond either end."""
        return self.tags[place] if 0 <= place < len(self.tags) else _EDGE

    def holds(self, *names: str, start: int = 0, end: int | None = None) -> bool:
        """Whether a word in a stretch has any of these tags."""
        return not self.has.isdisjoint(names) and not NO_TAGS.union(*self.tags[max(start, 0) : end]).isdisjoint(names)

    def unknown(self, start: int = 0, end: int | None = None) -> int:
        """How many words in a stretch say something that the tables do not know."""
        stretch = self.tags[max(start, 0) : end]
        if self.has.isdisjoint(_UNKNOWN):
            return stretch.count(NO_TAGS)
        return sum(not tags or not tags.isdisjoint(_UNKNOWN) for tags in stretch)

    def denies(self, place: int) -> bool:
        return self.holds("not", end=place + 1) or self.holds("not_before", start=place + 1, end=place + 6)

    def has_object(self, place: int) -> bool:
        """As in "passes the flag" or "clean tree"."""
        after = self.at(place + 1)
        return not after or not after.isdisjoint(_OBJECTS)

    def is_attribute(self, place: int) -> bool:
        """As in "the failing test", "an updated file" or "set to fail"."""
        return not self.at(place - 1).isdisjoint(("article", "object"))


class Sentence:
    """A passage, read. `mutes` means that nothing which it introduces is asserted, as under "Next steps:"."""

    __slots__ = ("asks", "clauses", "has", "lead", "mutes", "passage")

    def __init__(self, passage: Passage, words: list[Word], lead: "Sentence | None") -> None:
        self.passage = passage
        self.lead = lead
        self.asks = passage.text.rstrip("*_) ").endswith(("?", "？"))
        # "Let me check:" introduces a list or a call, and not the next paragraph.
        is_led = lead is not None and lead.mutes and not (passage.form == "prose" and "next" in lead.has)
        self.mutes: bool = passage.form in ("todo", "quote") or (is_led and passage.form != "ticked")
        self.clauses = _cut(words)
        self.has: Tags = NO_TAGS
        for clause in self.clauses:
            clause.has = NO_TAGS.union(*filter(None, clause.tags))
            if "tests" in clause.has and "pass" in clause.has:
                _fold_description(clause)
            clause.real_until = 0 if self.mutes else len(clause.tags)
            self.has = self.has | clause.has if self.has else clause.has
        if self.mutes:
            return
        if not self.has.isdisjoint(_FORWARD_MOODS):
            self._mute_forwards()
        if self.asks or not self.has.isdisjoint(_BACKWARD_MOODS):
            self._mute_backwards()

    @property
    def introduces(self) -> bool:
        return self.passage.text.rstrip("*_").endswith((":", "："))

    def says(self, *names: str) -> bool:
        """Whether it asserts a word with any of these tags."""
        return not self.has.isdisjoint(names) and any(clause.find(*names) for clause in self.clauses)

    def _mute_forwards(self) -> None:
        """Credit runs to the end of the sentence, a plan or an order to that of the thought, a condition to a comma."""
        reach = ""
        for number, clause in enumerate(self.clauses):
            opens = number == 0 or not clause.joint.isdisjoint(_NEW_THOUGHT)
            if (opens and reach == "thought") or (reach == "comma" and self._ends_condition(number)):
                reach = ""
            if reach:
                clause.real_until = 0
            if clause.has.isdisjoint(_FORWARD_MOODS):
                continue
            for place, tags in enumerate(clause.tags):
                if not tags.isdisjoint(_FORWARD_MOODS) and (found := self._reach(number, place, opens)):
                    clause.real_until = min(clause.real_until, place)
                    if not clause.aside and reach in ("", "comma"):
                        reach = found
        describes = self.passage.form == "heading" or (self.introduces and not self.has & {"speaker", "ran", "pass"})
        reaches_list = reach in ("thought", "sentence") or (reach == "comma" and describes)
        self.mutes = (reaches_list and ("summary" not in self.has or "credit" in self.has)) or self._expects()

    def _ends_condition(self, number: int) -> bool:
        """The comma in "only if the build, lint and tests pass" does not."""
        clause = self.clauses[number]
        is_listed = clause.joint == {"comma"} and len(clause.tags) == 1 and "modifier" in clause.has
        return not is_listed and bool(clause.joint - {"and", "open"})

    def _expects(self) -> bool:
        """Whether it heads a table that has a column such as "Expected"."""
        cells = self.clauses[1:] if self.passage.form == "row" else []
        return any("expected" in cell.has for cell in cells) and "actual" not in self.has

    def _reach(self, number: int, place: int, opens: bool) -> str:
        clause = self.clauses[number]
        tags = clause.tags[place]
        is_first = opens and (place == 0 or (place == 1 and "now" in clause.tags[0]))
        is_last = place + 1 == len(clause.tags)
        is_titled = number + 1 == len(self.clauses) or not self.clauses[number + 1].joint & {"and", "comma", "turn"}
        is_title = number == 0 and is_last and is_titled and place < 3 and ("run" not in tags or place == 0)
        if "credit" in tags or ("agenda" in tags and is_title):
            return "sentence"
        may_order = is_first or (place == 0 and "check" in tags)  # "restart it and verify that it works"
        is_order = "imperative" in tags and may_order and not is_last and clause.at(place + 1).isdisjoint(_PREDICATES)
        if "intent" in tags or (is_order and "not_before" not in clause.has):
            return "thought"
        if "condition" in tags:
            return "thought" if is_first else "comma"
        return ""

    def _mute_backwards(self) -> None:
        """Some languages put the mood last. A question mark reaches back only to a comma: "Tests pass, commit?"."""
        stops = _NEW_THOUGHT | {"comma"} if self.asks else None
        for clause in reversed(self.clauses):
            if not clause.has.isdisjoint(_BACKWARD_MOODS) and not clause.aside:
                stops = _NEW_THOUGHT
                self.mutes = self.mutes or clause is self.clauses[-1]
            if stops or not clause.has.isdisjoint(_BACKWARD_MOODS):
                clause.real_until = 0
            if stops and not clause.joint.isdisjoint(stops):
                stops = None


def _fold_description(clause: Clause) -> None:
    """Read "the tests that cover it pass" as "the relevant tests pass"."""
    name = next(place for place, tags in enumerate(clause.tags) if "tests" in tags)
    outcome = max(place for place, tags in enumerate(clause.tags) if "pass" in tags)
    if outcome < name + 3 or clause.at(name + 1).isdisjoint(_DESCRIBING) or clause.has_object(outcome):
        return
    end = outcome
    while end > name + 2 and not clause.tags[end - 1].isdisjoint(("is", "all", "now", "still")):
        end -= 1
    is_subject = not clause.unknown(0, name) and not clause.holds("changed", "speaker", end=name)
    is_verb = clause.tags[end - 1].isdisjoint(("condition", "intent", "object", "article", "relative", "speaker"))
    if is_subject and is_verb and not clause.holds("not", "none", "tests", "checks", start=name + 1, end=end):
        clause.words[name + 1 : end] = [" ".join(clause.words[name + 1 : end])]
        clause.tags[name + 1 : end] = [frozenset({"qualifier"})]
        clause.has = NO_TAGS.union(*clause.tags)


def _cut(words: list[Word]) -> list[Clause]:
    """Parentheses follow the clause that they interrupt, so "the tests (all 12) pass" stays whole."""
    clause = host = Clause()
    clauses = [clause]
    depth = 0
    for word, tags in words:
        if _CUTS.isdisjoint(tags) and len(clause.tags) < _LONGEST_CLAUSE:
            clause.words.append(word)
            clause.tags.append(tags)
            continue
        if _JOINTS.isdisjoint(tags):  # it is its clause's last word
            clause.words.append(word)
            clause.tags.append(tags)
            tags = NO_TAGS
        if "close" in tags:
            depth = max(depth - 1, 0)
            clause = clause if depth else host
        elif clause.tags or "open" in tags:
            depth += "open" in tags
            clause = Clause(tags, aside=depth > 0)
            clauses.append(clause)
            host = host if depth else clause
        else:
            clause.joint |= tags
    return [clause for clause in clauses if clause.tags]
