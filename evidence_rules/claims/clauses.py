"""Splits a sentence into clauses, and marks once which of them are asserted."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from evidence_rules.claims.chunks import NOUN_TAGS, Chunk, chunks_of
from evidence_rules.claims.languages.tags import ADVERBS, DETERMINERS, JOINTS, NOUNS, VERBS
from evidence_rules.claims.layout import Passage
from evidence_rules.claims.literals import Word
from evidence_rules.claims.senses import LOOK_AHEAD, disambiguated

_TURNS = frozenset({"but", "dash", "since", "because"})  # these start a new thought
_ALSO_ORDERS = frozenset({"build", "check", "fix", "test", "use"})  # nouns, unless an object follows
_MOODS = {"if": "condition", "may": "wish", "will": "future", "says": "credit"}


class Clause:
    """The words between two joints.

    `joint` holds the tags and kinds of what came before it. `mood` is empty if it is asserted, and otherwise one of
    denial, condition, wish, future, credit, question and plan. `has` holds the tags and kinds of its words.
    """

    __slots__ = ("chunks", "has", "joint", "mood", "words")

    def __init__(self, joint: set[str], words: list[Word], noun_first: bool) -> None:
        self.joint = joint
        self.words = words
        self.chunks = chunks_of(words, noun_first)
        self.has = _tags_of(words)
        self.mood = ""

    @property
    def shape(self) -> tuple[str, ...]:
        """The tags of its chunks, which is all that a pattern matches."""
        return tuple([chunk.tag for chunk in self.chunks])

    @property
    def is_name(self) -> bool:
        """Whether it is only a noun phrase, as a title or a table's cell may be."""
        return len(self.chunks) == 1 and self.chunks[0].tag in NOUN_TAGS


class Sentence:
    """A passage's words, and its clauses once they are asked for. `lead` is the sentence that introduces it."""

    def __init__(self, passage: Passage, words: list[Word], lead: "Sentence | None", noun_first: bool) -> None:
        self.passage = passage
        self.lead = lead
        self.has = _tags_of(words)
        self.asks = passage.text.rstrip("*_) ").endswith(("?", "？"))
        self._words = words
        self._noun_first = noun_first
        self._clauses: list[Clause] | None = None
        self._open_mood = ""

    @property
    def clauses(self) -> list[Clause]:
        """Its clauses, each with its mood."""
        if self._clauses is None:
            parts = _parts(disambiguated(self._words))
            self._clauses = _join_lists([Clause(joint, part, self._noun_first) for joint, part in parts])
            self._open_mood = _mark_moods(self._clauses, self.asks)
            _fill_ellipses(self._clauses)
            if inherited := _inherited_mood(self.passage, self.lead):
                for clause in self._clauses:
                    clause.mood = inherited
        return self._clauses

    @cached_property
    def passes_on(self) -> str:
        """The mood of the list, table or section that it introduces."""
        clauses = self.clauses
        if inherited := _inherited_mood(self.passage, self.lead):
            return inherited
        if "report:summary" in self.has:
            return ""
        if self.passage.form in ("heading", "row"):
            if "report" not in self.has and any(_is_plan_title(clause) for clause in clauses):
                return "plan"
            return "credit" if self._open_mood == "credit" else ""
        return "plan" if clauses and "plan" in clauses[-1].shape else self._open_mood


def _tags_of(words: list[Word]) -> set[str]:
    return {word.tag for word in words} | {f"{word.tag}:{word.kind}" for word in words if word.kind}


def _parts(words: Sequence[Word]) -> Iterator[tuple[set[str], list[Word]]]:
    """Yield the words of each clause, with its joint."""
    joint: set[str] = set()
    part: list[Word] = []
    has_verb = False
    for place, word in enumerate(words):
        if part and (word.tag in JOINTS or _opens_inner_clause(words, place, part, has_verb)):
            yield joint, part
            joint, part, has_verb = set() if word.tag in JOINTS else {"inner"}, [], False
            if word.tag == "that" and word.kind != "which":
                continue
        if word.tag in JOINTS:
            joint.add(word.kind or word.tag)
        else:
            part.append(word)
            has_verb = has_verb or word.tag in VERBS
    if part:
        yield joint, part


def _opens_inner_clause(words: Sequence[Word], place: int, part: list[Word], has_verb: bool) -> bool:
    """Return True where a clause starts with no joint: after "I confirmed", or after a verb that closes its clause."""
    word = words[place]
    if len(part) > 1 and part[-2].tag == "back":
        return word.tag not in ("run", "not")
    if word.tag == "i":
        return has_verb and any(ahead.tag in VERBS for ahead in words[place : place + LOOK_AHEAD])
    if word.kind == "which":
        return any(ahead.tag == "pass" for ahead in words[place + 1 : place + 3])
    if part[-1].tag not in ("verified", "shows", "looked") or word.tag not in (*NOUNS, *DETERMINERS, "that"):
        return False
    for ahead in words[place : place + LOOK_AHEAD]:
        if ahead.tag in JOINTS or ahead.tag == "live":
            return False
        if ahead.tag in VERBS:
            return ahead.tag in ("pass", "good", "fail", "works", "up", "looks", "shows", "refuses", "running")
    return False


def _join_lists(clauses: list[Clause]) -> list[Clause]:
    """Return the clauses with each list of checks made one chunk: "build, lint and tests pass"."""
    joined: list[Clause] = []
    for clause in clauses:
        holder = _list_holder(joined[-1], clause) if joined else None
        if holder is None:
            joined.append(clause)
            continue
        item = clause.chunks[0]
        if item.tag == "problem":  # "no lint or type errors"
            holder.tag = "problem"
        holder.others.append(item)
        joined[-1].chunks += clause.chunks[1:]
        joined[-1].words += clause.words
        joined[-1].has |= clause.has
    return joined


def _list_holder(before: Clause, clause: Clause) -> Chunk | None:
    """Return the chunk that ends `before`, if `clause` goes on with its list."""
    if not (before.chunks and clause.chunks and clause.joint and clause.joint <= {"and", "or", "comma"}):
        return None
    last, item = before.chunks[-1], clause.chunks[0]
    if last.tag not in ("check", "problem"):
        is_adjunct = last.adjuncts and last.adjuncts[-1].tag == "check" and clause.shape == ("check",)
        return last.adjuncts[-1] if is_adjunct else None
    is_subject = len(before.chunks) == 1 or before.chunks[-2].tag in ("not", "tick", "may", "if", "will")
    if item.tag == "problem":
        return last if "or" in clause.joint or (last.tag == "problem" and clause.is_name) else None
    if last.tag == "problem" or item.tag not in ("check", "thing", "report"):
        return None
    return last if is_subject or clause.is_name else None


def _inherited_mood(passage: Passage, lead: Sentence | None) -> str:
    if passage.form == "quote":
        return "credit"
    if passage.form == "todo":
        return "plan"
    mood = lead.passes_on if lead else ""
    if passage.form == "ticked" and mood != "credit":
        return ""
    if passage.form == "prose" and mood not in ("plan", "credit"):  # "Let me check:" holds for a list only
        return ""
    return mood


class _Scope(NamedTuple):
    mood: str = ""
    is_firm: bool = False  # it opened its clause, so it holds to the end of the thought


def _mark_moods(clauses: list[Clause], asks: bool) -> str:
    """Set each clause's mood, and return the mood that is open at the end.

    A marker stays among its own clause's chunks, where no pattern of an assertion matches across it.
    """
    scope = outside = _Scope()
    thought = 0
    for place, clause in enumerate(clauses):
        scope = outside if "close" in clause.joint else scope
        if "open" in clause.joint:
            outside = scope
        elif place:
            thought = thought if clause.joint.isdisjoint(_TURNS) else place
            scope = _carried_over(scope, clauses[place - 1], clause)
        if not scope.mood:
            scope = _Scope(_opening_mood(clause, clauses[place + 1 : place + 2]), is_firm=True)
        clause.mood = scope.mood
        marker = next((_MOODS[tag] for tag in clause.shape if tag in _MOODS), "")
        if "back" in clause.has:
            _reach_back(clauses, thought, place, marker)
        elif marker and not scope.mood:
            scope = _Scope(marker, is_firm=marker == "credit" or clause.shape[-1] in _MOODS)  # "it means: ..."
    for clause in clauses[thought:] if asks else ():
        clause.mood = "question"
    return scope.mood or (clauses[-1].mood if clauses else "")


def _carried_over(scope: _Scope, before: Clause, clause: Clause) -> _Scope:
    """Return what is left of a scope after the joint between two clauses."""
    if not clause.joint.isdisjoint(_TURNS):
        goes_on = scope.mood == "plan" or (scope.mood == "credit" and "but" not in clause.joint)
        return scope if goes_on else _Scope()
    if "if:while" in before.has or (scope.mood == "wish" and clause.shape[:2] == ("i", "not")):
        return _Scope()
    if not scope.is_firm and ("colon" in clause.joint or clause.joint >= {"comma", "and"}):
        return _Scope()
    if not scope.mood and "inner" in clause.joint and "i" not in clause.has:
        return _Scope(_inner_mood(before))
    return scope


def _inner_mood(outer: Clause) -> str:
    """Return the mood of what follows "I haven't confirmed that" or "the dashboard shows"."""
    shape = outer.shape
    if "not" in shape:
        return "denial"
    is_first_hand = shape[:1] != ("text",) and (shape[:1] != ("thing",) or "verified" in shape)
    return "" if is_first_hand else "credit"


def _reach_back(clauses: list[Clause], thought: int, place: int, mood: str) -> None:
    clauses[place].mood = mood
    for earlier in reversed(clauses[max(thought, place - LOOK_AHEAD) : place]):
        if "i" in earlier.has:  # what the agent says that it did stands
            break
        earlier.mood = earlier.mood or mood


def _opening_mood(clause: Clause, following: list[Clause]) -> str:
    """Return the mood that a clause's first word gives to the rest of the thought."""
    words = [word for word in clause.words[:4] if word.tag not in ADVERBS or word.tag == "is"]
    if words and words[0].tag in _MOODS:
        return _MOODS[words[0].tag]
    if following and "colon" in following[0].joint and _is_plan_title(clause):
        return "plan"
    return "wish" if words and "not" not in clause.shape and _is_order(*words[:2]) else ""


def _is_order(first: Word, second: Word | None = None) -> bool:
    """Return True for "Run the tests" and "Fix it", but not "Check passed" or "Update: ..."."""
    if second is None:
        return first.tag == "run"
    if first.text in _ALSO_ORDERS and second.tag in ("the", "work", "that"):
        return True
    return first.tag in ("run", "order") and second.tag not in VERBS and second.tag != "is"


def _is_plan_title(clause: Clause) -> bool:
    return clause.is_name and (clause.chunks[0].tag == "plan" or clause.words[0].tag == "plan")


def _fill_ellipses(clauses: list[Clause]) -> None:
    """Give a clause that starts with its verb the subject and denial that it shares with the one before."""
    for before, clause in pairwise(clauses):
        if not (before.chunks and clause.chunks and clause.joint and clause.joint <= {"and", "or", "comma"}):
            continue
        verb = clause.chunks[0]
        if verb.tag not in VERBS and verb.tag not in ("custom", "not"):
            continue
        shared = []
        is_coordinated = clause.joint != {"comma"} and len(before.chunks) > 1
        if is_coordinated and (before.chunks[0].tag == "i" or (before.chunks[0].tag in NOUNS and verb.tag != "not")):
            shared.append(before.chunks[0])
            clause.has |= before.has & {"is", "i"}
        denial = next((chunk for chunk in before.chunks if chunk.tag == "not"), None)
        is_same_denial = "or" in clause.joint or before.shape[-2:] == ("not", verb.tag)
        if denial is not None and verb.tag != "not" and is_same_denial and denial.head.kind != "zero":
            shared.append(denial)
            clause.has.add("not")
        clause.chunks[:0] = shared
