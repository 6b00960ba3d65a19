"""What a clause takes from the text around it: the checks that it is about, and the marks that patterns ask for."""

from collections.abc import Callable, Iterator, Sequence

from evidence_rules.claims.chunks import Chunk
from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.languages import VERBS

LABELS = frozenset({"colon", "dash", "open"})  # the joints between a name and what is said of it
_RESULTS = frozenset({"pass", "good", "tick", "fail", "not", "problem", "number", "all", "skipped", "unit"})
_USES_A_CHECK = frozenset({"verified", "tested", "ran", "waiting", "live", "not:able", "problem", "fail", "number"})
_REACH = 8  # clauses, between a check's name and what is said of it


class Antecedent:
    """The checks named before a clause. `is_title` holds if they stand directly before it, as in "Lint: clean"."""

    def __init__(self, checks: list[Chunk], is_title: bool = False) -> None:
        self.checks = checks
        self.is_title = is_title


class Context:
    """A sentence in its message, and the one of its clauses that is being matched."""

    def __init__(self, sentence: Sentence, previous: Sentence | None, final: bool) -> None:
        self.sentence = sentence
        self.previous = previous
        self.final = final
        self._sentence_marks: dict[str, bool] = {}

    def move_to(self, place: int) -> None:
        """Make the sentence's clause at `place` the one that is being matched."""
        clauses = self.sentence.clauses
        self.place = place
        self.clause = clauses[place]
        self.before = clauses[place - 1] if place else None
        self.after = clauses[place + 1] if place + 1 < len(clauses) else None
        self._antecedent: Antecedent | None = None

    @property
    def antecedent(self) -> Antecedent:
        """The checks that the clause is about if it names none: the nearest that were named before it."""
        if self._antecedent is None:
            self._antecedent = _antecedent(self.sentence, self.place, self.previous)
        return self._antecedent

    def has_any(self, names: Sequence[str]) -> bool:
        """Return True if the clause has one of these tags or marks. A mark is worked out only when it is asked for."""
        if not self.clause.has.isdisjoint(names):
            return True
        for name in names:
            if name in CLAUSE_MARKS and CLAUSE_MARKS[name](self):
                return True
            if name in SENTENCE_MARKS and self._sentence_has(name):
                return True
        return False

    def _sentence_has(self, mark: str) -> bool:
        if mark not in self._sentence_marks:
            self._sentence_marks[mark] = SENTENCE_MARKS[mark](self.sentence)
        return self._sentence_marks[mark]

    def checks_meant(self) -> list[Chunk]:
        """Return the checks that the clause names, with the names beside it: "`make test`: tests pass (unit, e2e)"."""
        clause = self.clause
        checks = _named(clause)
        if not checks:
            has_own_object = clause.shape[-2:] in (("run", "thing"), ("run", "service"))  # "I did not run the app"
            checks = [] if has_own_object else list(self.antecedent.checks)
        elif self.before and clause.joint & {"colon", "dash"} and is_title(self.before):
            checks += _named(self.before)
        for name in _names_after(self.sentence.clauses, self.place):
            if name.tag == "check" and not (checks and name.head.kind == "any"):
                checks += name.checks()
        return checks


def title_of(sentence: Sentence) -> Clause | None:
    """Return the clause of the heading or line that introduces a sentence."""
    lead = sentence.lead
    if lead is None or lead.passage.form == "row" or not (clauses := lead.clauses):
        return None
    has_aside = len(clauses) > 1 and "open" in clauses[1].joint  # "Validation (on Linux):"
    return clauses[0 if has_aside else -1]


def is_title(clause: Clause) -> bool:
    """Return True if a clause only names a check, or says that it was run."""
    if clause.mood or "not" in clause.has or "ran:used" in clause.has:
        return False
    return VERBS.keys() & clause.shape <= {"ran", "verified", "tested", "shows"}


def _named(clause: Clause) -> list[Chunk]:
    """Return the checks that a clause names, or else those that it says were used."""
    checks = [check for chunk in clause.chunks for check in chunk.checks()]
    return checks if checks or _USES_A_CHECK.isdisjoint(clause.has) else _in_adjuncts(clause)


def _in_adjuncts(clause: Clause) -> list[Chunk]:
    """Return the checks of the first adjunct that names any: "mypy" in "by running mypy on the tests"."""
    return next(filter(None, (adjunct.checks() for chunk in clause.chunks for adjunct in chunk.adjuncts)), [])


def _names_after(clauses: list[Clause], place: int) -> Iterator[Chunk]:
    """Yield the bare names that follow a clause, up to one that has a result of its own."""
    for at in range(place + 1, min(place + _REACH, len(clauses))):
        after = clauses[at]
        introduces_result = at + 1 < len(clauses) and "colon" in clauses[at + 1].joint
        if not after.is_name or introduces_result or (at == place + 1 and not after.joint & {*LABELS, "comma"}):
            return
        yield after.chunks[0]


def _antecedent(sentence: Sentence, place: int, previous: Sentence | None) -> Antecedent:
    clauses = sentence.clauses
    is_near = True
    for at in reversed(range(max(place - _REACH, 0), place)):
        earlier = clauses[at]
        if checks := _named(earlier):
            is_result = _RESULTS.issuperset(earlier.shape[1:]) and "not" not in earlier.shape
            return Antecedent(_named_outside(clauses, at) + checks, is_near and (is_title(earlier) or is_result))
        if at == place - 1 and (checks := _in_adjuncts(earlier)):
            return Antecedent(checks)
        is_cell = earlier.is_name and (sentence.passage.form == "row" or "open" in earlier.joint)
        is_near = is_near and (is_cell or _RESULTS.issuperset(earlier.shape))
    return _antecedent_above(sentence, previous, is_near)


def _named_outside(clauses: list[Clause], place: int) -> list[Chunk]:
    """Return the checks before a name in parentheses: "tests" in "tests (`make test`)"."""
    is_gloss = place > 0 and "open" in clauses[place].joint and is_title(clauses[place])
    return _named(clauses[place - 1]) if is_gloss else []


def _antecedent_above(sentence: Sentence, previous: Sentence | None, is_near: bool) -> Antecedent:
    """Return the checks in a sentence's title, or else at the end of the sentence before it."""
    title = title_of(sentence)
    if title is not None and is_title(title) and (checks := _named(title)):
        return Antecedent(checks, is_near)
    if is_near and previous is not None and previous.lead is sentence.lead and previous.passage.form == "prose":
        for earlier in reversed(previous.clauses[-2:]):
            if not earlier.mood and (checks := _named(earlier)):
                return Antecedent(checks, "ran" in earlier.shape and "not" not in earlier.shape)
    return Antecedent([])


def _is_own_deed(clause: Clause) -> bool:
    """Return True if the agent is the subject of an asserted clause, in so many words or for want of another."""
    shape = clause.shape
    return not clause.mood and "not" not in shape and bool(shape) and ("i" in shape or shape[0] in VERBS)


def _own_deeds(sentence: Sentence, *verbs: str) -> list[Clause]:
    """Return the clauses in which the agent says that it did one of these."""
    return [one for one in sentence.clauses if _is_own_deed(one) and any(verb in one.shape for verb in verbs)]


def _ran_the_program(sentence: Sentence) -> bool:
    return any(not _named(one) and "text" not in one.has for one in _own_deeds(sentence, "ran", "tested"))


def _was_seen(sentence: Sentence) -> bool:
    own_words = (word.text for clause in sentence.clauses if _is_own_deed(clause) for word in clause.words)
    return "screen" in sentence.has or "rendered" in own_words


def _is_in_report(sentence: Sentence) -> bool:
    """Return True under "Validation", and under a table's header such as "Check | Status"."""
    lead = sentence.lead
    if lead is None or "report" not in lead.has or "report:summary" in lead.has:
        return False
    return "report:status" not in lead.has or "check" in lead.has


def _awaits_work(sentence: Sentence) -> bool:
    """Return True for "once the agents finish", but not for what the user is to do."""
    has = sentence.has
    is_for_user = not has.isdisjoint(("thing:you", "the:your", "may:offer"))
    return "if" in has and not is_for_user and not has.isdisjoint(("done", "good", "shows", "thing:agent"))


def _is_under_title(at: Context) -> bool:
    title = at.before or title_of(at.sentence)
    if at.place > 1 or title is None:
        return False
    return title.shape in (("report",), ("check",)) and "report:status" not in title.has


def _has_object(at: Context) -> bool:
    return any(last.has("the") or last.head.form or not last.head.text.isascii() for last in at.clause.chunks[-1:])


def _is_aside(at: Context) -> bool:
    """Return True for the middle of "the PR, merged last week, ..."."""
    if at.before is None or "i" in at.clause.has:
        return False
    return not _is_own_deed(at.before) and "done" not in at.before.has


def _is_in_series(at: Context) -> bool:
    """Return True if "builds" is one of the things that a program does: "it tags, builds and uploads the image"."""
    clause, after = at.clause, at.after
    if "pass:bare" not in clause.has:
        return False
    if "comma" in clause.joint and clause.words[0].text == clause.words[-1].text:
        return True
    if after is None:
        return False
    return after.joint <= {"and", "comma"} and after.shape[:1] == ("thing",) and "pass" not in after.has


# What all clauses of a sentence share. Those with `own` are of what the agent says that it did.
SENTENCE_MARKS: dict[str, Callable[[Sentence], bool]] = {
    "in-report": _is_in_report,
    "ticked": lambda sentence: sentence.passage.form == "ticked",
    # An item of any list but a report's may say how things ought to be.
    "criterion": lambda sentence: sentence.passage.form == "item" and not _is_in_report(sentence),
    "seen": _was_seen,
    "checking": lambda sentence: not sentence.has.isdisjoint(("run", "running", "tested", "check", "ran", "report")),
    "awaits": _awaits_work,
    "finished": lambda sentence: "done" in sentence.has or "changed" in sentence.has,
    "own-look": lambda sentence: bool(_own_deeds(sentence, "looked")),
    "own-check": lambda sentence: bool(_own_deeds(sentence, "ran", "tested", "verified")),
    "own-run": _ran_the_program,
}
CLAUSE_MARKS: dict[str, Callable[[Context], bool]] = {
    "final": lambda at: at.final,
    # From the checks named before it
    "understood": lambda at: bool(at.antecedent.checks),
    "titled": lambda at: at.antecedent.is_title,
    "of-command": lambda at: any(check.head.form == "command" for check in at.antecedent.checks),
    "of-tests": lambda at: any(check.head.kind == "tests" for check in at.antecedent.checks),
    # From its own words
    "command": lambda at: any(word.form == "command" for word in at.clause.words),
    "path": lambda at: any(word.form == "path" for word in at.clause.words),
    "code": lambda at: any(word.form == "code" for word in at.clause.words),
    "ratio": lambda at: any(word.form == "ratio" for word in at.clause.words),
    "opens-with-verb": lambda at: bool(at.clause.shape) and at.clause.shape[0] in VERBS,
    "object": _has_object,
    "adjunct": lambda at: any(last.adjuncts for last in at.clause.chunks[-1:]),
    "by-check": lambda at: any(one.tag == "check" for chunk in at.clause.chunks for one in chunk.adjuncts),
    "result-has-adjunct": lambda at: any(chunk.tag == "pass" and chunk.adjuncts for chunk in at.clause.chunks),
    # From its neighbours
    "labelled": lambda at: at.before is not None and not LABELS.isdisjoint(at.clause.joint),
    "under-title": _is_under_title,
    "aside": _is_aside,
    "inner-verified": lambda at: at.before is not None and "inner" in at.clause.joint and "verified" in at.before.shape,
    "explained": lambda at: at.after is not None and "because" in at.after.joint,
    "introduces": lambda at: at.after is not None and "inner" in at.after.joint,
    "meant-after": lambda at: at.after is not None and not at.after.chunks and "meant" in at.after.has,
    "in-series": _is_in_series,
}
