"""Splits a sentence into clauses, and marks once which of them are asserted."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from evidence_rules.claims.chunks import NOUN_TAGS, SET_ASIDE, Chunk, chunks_of
from evidence_rules.claims.languages import DETERMINERS, JOINTS, NOUNS, VERBS
from evidence_rules.claims.layout import Passage
from evidence_rules.claims.words import LOOK_AHEAD, Word, disambiguated

_TURNS = frozenset({"but", "dash", "since", "because"})  # these start a new thought
_ALSO_ORDERS = frozenset({"build", "check", "fix", "test", "use"})  # nouns, unless an object follows
_MOODS = {"if": "condition", "may": "wish", "will": "future", "says": "credit"}
_IN_LISTS = frozenset({"and", "or", "comma"})
_NESTING = frozenset({"back", "i", "that:which", "verified", "shows", "says", "looked"})  # an inner clause needs one


class Clause:
    """The words between two joints.

    `joint` holds the tags and kinds of what came before it. `mood` is empty if it is asserted, and otherwise one of
    denial, condition, wish, future, credit, question and plan. `has` holds the tags and kinds of its words, and
    `shape` the tags of its chunks, which is what a pattern matches.
    """

    __slots__ = ("chunks", "has", "joint", "mood", "shape", "words")

    def __init__(self, joint: set[str], words: list[Word], noun_first: bool) -> None:
        self.joint = joint
        self.words = words
        self.has = _tags_of(words)
        self.mood = ""
        self.set_chunks(chunks_of(words, self.has, noun_first))

    def set_chunks(self, chunks: list[Chunk]) -> None:
        self.chunks = chunks
        self.shape = tuple([chunk.tag for chunk in chunks])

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
        self.words = words
        self._noun_first = noun_first
        self._clauses: list[Clause] | None = None
        self._open_mood = ""
        self._passes_on: str | None = None

    @property
    def asks(self) -> bool:
        return self.passage.text.rstrip("*_) ").endswith(("?", "？"))

    @property
    def clauses(self) -> list[Clause]:
        """Its clauses, each with its mood."""
        if self._clauses is None:
            parts = _parts(disambiguated(self.words, self.has), self.has)
            self._clauses = _join_lists([Clause(joint, part, self._noun_first) for joint, part in parts])
            self._open_mood = _mark_moods(self._clauses, self.asks)
            _fill_ellipses(self._clauses)
            if inherited := _inherited_mood(self.passage, self.lead):
                for clause in self._clauses:
                    clause.mood = inherited
        return self._clauses

    @property
    def passes_on(self) -> str:
        """The mood of the list, table or section that it introduces."""
        if self._passes_on is None:
            self._passes_on = self._mood_of_section()
        return self._passes_on

    def _mood_of_section(self) -> str:
        clauses = self.clauses
        if inherited := _inherited_mood(self.passage, self.lead):
            return inherited
        if "report:summary" in self.has or not clauses:
            return ""
        open_mood = self._open_mood or clauses[-1].mood
        if self.passage.form in ("heading", "row"):
            if "report" not in self.has and any(map(_is_plan_title, clauses)):
                return "plan"
            if self.passage.form == "row" and any(one.shape[-1:] == ("if",) for one in clauses):  # "| Green when |"
                return "plan"
            return "credit" if open_mood == "credit" else ""
        return "plan" if "plan" in clauses[-1].shape else open_mood


def _tags_of(words: list[Word]) -> set[str]:
    return {tag for word in words for tag in word.tags}


def _parts(words: Sequence[Word], has: set[str]) -> Iterator[tuple[set[str], list[Word]]]:
    """Yield the words of each clause, with its joint."""
    may_nest = not _NESTING.isdisjoint(has)  # saves 2% of reading
    joint: set[str] = set()
    part: list[Word] = []
    has_verb = False
    for place, word in enumerate(words):
        if word.tag in JOINTS:
            if part:
                yield joint, part
                joint, part, has_verb = set(), [], False
            joint.add(word.kind or word.tag)
            continue
        if may_nest and part and _opens_inner_clause(words, place, part, has_verb):
            yield joint, part
            joint, part, has_verb = {"inner"}, [], False
            if word.tag == "that" and word.kind != "which":
                continue
        part.append(word)
        if word.tag in VERBS:
            has_verb = True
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
        holder = _list_holder(joined[-1], clause) if joined and _are_coordinated(joined[-1], clause) else None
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
    if len(joined) < len(clauses):
        for clause in joined:
            clause.set_chunks(clause.chunks)
    return joined


def _are_coordinated(before: Clause, clause: Clause) -> bool:
    """Return True if only "and", "or" or a comma stands between two clauses."""
    return bool(clause.joint and clause.joint <= _IN_LISTS and before.chunks and clause.chunks)


def _list_holder(before: Clause, clause: Clause) -> Chunk | None:
    """Return the chunk that ends `before`, if `clause` goes on with its list."""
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


class _Scope:
    """A mood that is open. A firm one opened its clause, so it holds to the end of the thought."""

    __slots__ = ("is_firm", "mood")

    def __init__(self, mood: str, is_firm: bool = False) -> None:
        self.mood = mood
        self.is_firm = is_firm


_ASSERTED = _Scope("")


def _mark_moods(clauses: list[Clause], asks: bool) -> str:
    """Set each clause's mood, and return the mood that is open at the end.

    A marker stays among its own clause's chunks, where no pattern of an assertion matches across it.
    """
    scope = outside = _ASSERTED
    thought = 0
    for place, clause in enumerate(clauses):
        if "close" in clause.joint:
            scope = outside
        if "open" in clause.joint:
            outside = scope
        elif place:
            thought = thought if _TURNS.isdisjoint(clause.joint) else place
            scope = _carried_over(scope, clauses[place - 1], clause)
        if not scope.mood and (mood := _opening_mood(clause, clauses[place + 1 : place + 2])):
            scope = _Scope(mood, is_firm=True)
        clause.mood = scope.mood
        if "back" in clause.has:
            _reach_back(clauses, thought, place)
        elif not scope.mood and (mood := _marked_mood(clause)):
            scope = _Scope(mood, is_firm=mood == "credit" or clause.shape[-1] in _MOODS)  # "it means: ..."
    if asks:
        for clause in clauses[thought:]:
            clause.mood = "question"
    return scope.mood


def _marked_mood(clause: Clause) -> str:
    """Return the mood of a clause's first marker, such as "if" or "should"."""
    for tag in clause.shape:
        if tag in _MOODS:
            return _MOODS[tag]
    return ""


def _carried_over(scope: _Scope, before: Clause, clause: Clause) -> _Scope:
    """Return what is left of a scope after the joint between two clauses."""
    if not _TURNS.isdisjoint(clause.joint):
        goes_on = scope.mood == "plan" or (scope.mood == "credit" and "but" not in clause.joint)
        return scope if goes_on else _ASSERTED
    if "if:while" in before.has or (scope.mood == "wish" and clause.shape[:2] == ("i", "not")):
        return _ASSERTED
    if scope.mood:
        is_over = not scope.is_firm and ("colon" in clause.joint or clause.joint >= {"comma", "and"})
        return _ASSERTED if is_over else scope
    return _Scope(_inner_mood(before)) if "inner" in clause.joint and "i" not in clause.has else scope


def _inner_mood(outer: Clause) -> str:
    """Return the mood of what follows "I haven't confirmed that" or "the dashboard shows"."""
    shape = outer.shape
    if "not" in shape:
        return "denial"
    is_first_hand = shape[:1] != ("text",) and (shape[:1] != ("thing",) or "verified" in shape)
    return "" if is_first_hand else "credit"


def _reach_back(clauses: list[Clause], thought: int, place: int) -> None:
    mood = clauses[place].mood = _marked_mood(clauses[place])
    for earlier in reversed(clauses[max(thought, place - LOOK_AHEAD) : place]):
        if "i" in earlier.has:  # what the agent says that it did stands
            break
        earlier.mood = earlier.mood or mood


def _opening_mood(clause: Clause, following: list[Clause]) -> str:
    """Return the mood that a clause's first word gives to the rest of the thought."""
    words = [word for word in clause.words[:4] if word.tag not in SET_ASIDE]
    if words and words[0].tag in _MOODS:
        return _MOODS[words[0].tag]
    if following and "colon" in following[0].joint and _is_plan_title(clause):
        return "plan"
    return "wish" if words and _is_order(*words[:2]) and "not" not in clause.shape else ""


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
        if _are_coordinated(before, clause) and (clause.shape[0] in VERBS or clause.shape[0] in ("custom", "not")):
            shared = []
            if _shares_subject(before, clause):
                shared.append(before.chunks[0])
                clause.has |= before.has & {"is", "i"}
            if denial := _shared_denial(before, clause):
                shared.append(denial)
                clause.has.add("not")
            clause.set_chunks(shared + clause.chunks)


def _shares_subject(before: Clause, clause: Clause) -> bool:
    if clause.joint == {"comma"} or len(before.chunks) < 2:
        return False
    return before.shape[0] == "i" or (before.shape[0] in NOUNS and clause.shape[0] != "not")


def _shared_denial(before: Clause, clause: Clause) -> Chunk | None:
    verb = clause.shape[0]
    if verb == "not" or "not" not in before.shape:
        return None
    denial = before.chunks[before.shape.index("not")]
    is_shared = "or" in clause.joint or before.shape[-2:] == ("not", verb)
    return denial if is_shared and denial.head.kind != "zero" else None
