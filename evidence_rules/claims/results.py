"""Joins each outcome to the checks that it is said of, across the clauses of a sentence and from its lead."""

from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.outcomes import KINDS, Outcome, outcomes_in, subjects_in

Mention = tuple[Clause, int]

_VERBS = frozenset({"changed", "done", "chore", "relative", "not", "not_before", "none", "problem", "works"})
_LINKS = frozenset({"colon", "dash", "open"})
_LONGEST_LIST = 12


class Result:
    """An outcome, the checks that it covers, and the clauses that tell of it."""

    __slots__ = ("clauses", "mentions", "place", "state")

    def __init__(self, state: str, clause: Clause, place: int, mentions: list[Mention]) -> None:
        self.state = state
        self.place = place  # of the word that gives the outcome, in the first clause
        self.clauses = [clause]
        self.mentions = mentions

    def take(self, clause: Clause) -> None:
        self.clauses.append(clause)
        self.mentions += _mentions(clause)

    def has(self, *names: str) -> bool:
        return any(not clause.has.isdisjoint(names) for clause in self.clauses)


def kind_of(mention: Mention) -> str:
    clause, place = mention
    return next(kind for kind in KINDS if kind in clause.tags[place])


def results_in(sentence: Sentence, before: Sentence | None) -> list[Result]:
    """Every result that `sentence` reports. `before` is the sentence that came just before it."""
    clauses = sentence.clauses
    outcomes = [outcomes_in(clause) for clause in clauses]
    free = [not found for found in outcomes]
    placed = []
    for number, found in enumerate(outcomes):
        for outcome in found:
            clause = clauses[number]
            result = Result(outcome.state, clause, outcome.place, [(clause, place) for place in outcome.subjects])
            _look_back(result, clauses, number, free)
            placed.append((number, outcome, result))
    for number, outcome, result in placed:
        _look_ahead(result, outcome, clauses, number, free)
    results = [result for _, _, result in placed]
    if results and not results[0].mentions and placed[0][0] <= 1:
        _borrow(results[0], before)
    return results or _listed(sentence)


def _mentions(clause: Clause) -> list[Mention]:
    return [(clause, place) for place in subjects_in(clause)]


def _names_only(clause: Clause, slack: int = 1) -> bool:
    """Whether the clause does no more than name checks, or say that they ran."""
    slack += 2 * ("ran" in clause.has)
    is_whole = clause.real_until == len(clause.tags)
    return is_whole and clause.has.isdisjoint(_VERBS) and clause.unknown() <= slack and bool(subjects_in(clause))


def _is_specific(result: Result) -> bool:
    return any("vague" not in clause.tags[place] for clause, place in result.mentions)


def _look_back(result: Result, clauses: list[Clause], number: int, free: list[bool]) -> None:
    """Take in "build" and "lint" of "build, lint and tests pass", or "lint" of "lint: 0 issues"."""
    later = clauses[number]
    for earlier in range(number - 1, max(number - _LONGEST_LIST, -1), -1):
        clause = clauses[earlier]
        if not free[earlier] or clause.real_until < len(clause.tags):
            return
        if _is_specific(result):
            if clause.aside and not later.aside:
                continue
            ends_a_list = "and" in clause.joint and "comma" in later.joint and "ran" not in clause.has
            if "turn" in later.joint or ends_a_list or not _names_only(clause):
                return
        elif not _names_only(clause, slack=3) and not _is_antecedent(clause, result):
            if later.joint.isdisjoint(_LINKS) and not clause.aside and clause.unknown():
                return
            later = clause
            continue
        result.take(clause)
        free[earlier] = False
        later = clause


def _is_antecedent(clause: Clause, result: Result) -> bool:
    """Whether "all passing" may refer to it, as to "added five tests". A tick or "OK" there means only "done"."""
    said = result.clauses[0].tags[result.place]
    return said.isdisjoint(("tick", "mild", "problem")) and "tests" in clause.has and bool(subjects_in(clause))


def _look_ahead(result: Result, outcome: Outcome, clauses: list[Clause], number: int, free: list[bool]) -> None:
    """Take in the details that follow: "all checks pass (build, lint)", "passes lint and tests", "pass (26/26)"."""
    listing = any(place > outcome.place for place in outcome.subjects)
    for later in range(number + 1, min(number + _LONGEST_LIST, len(clauses))):
        clause = clauses[later]
        listing = listing or not clause.joint.isdisjoint(_LINKS)
        if not free[later] or not listing or "turn" in clause.joint:
            return
        if _names_only(clause) or ("number" in clause.has and not clause.unknown()):
            result.take(clause)
            free[later] = False
        elif clause.unknown() > 2:
            return


def _borrow(result: Result, before: Sentence | None) -> None:
    """ "I ran the tests. All green." """
    if before is not None and not any(outcomes_in(clause) for clause in before.clauses[:_LONGEST_LIST]):
        for clause in before.clauses[:_LONGEST_LIST]:
            if _names_only(clause):
                result.take(clause)


def _listed(sentence: Sentence) -> list[Result]:
    """A bare list of checks takes its outcome from the words that introduce it: "Validated with:", "Not run:"."""
    clauses = sentence.clauses[:_LONGEST_LIST]
    if not clauses or sentence.has.isdisjoint(KINDS):
        return []
    inline = len(clauses) > 1 and "colon" in clauses[1].joint and _introduces(clauses[0])
    lead = sentence.lead.clauses[-1] if sentence.lead and sentence.lead.clauses else None
    state = inline or (lead and sentence.passage.form != "prose" and _introduces(lead))
    clauses = clauses[1:] if inline else clauses
    if not state or not _names_only(clauses[0], slack=0) or sentence.has & {"skipped", "preexisting"}:
        return []
    is_stated = lead is not None and not inline and lead.has & {"pass", "verify", "ran"}
    if sentence.passage.form == "code" and not is_stated:
        return []
    named = [clause for clause in clauses if _names_only(clause) and ("command" in clause.has or "pass" in _has(lead))]
    if not named:
        return []
    result = Result(state, named[0], 0, _mentions(named[0]))
    for clause in named[1:]:
        result.take(clause)
    return [result]


def _has(clause: Clause | None) -> set[str]:
    return clause.has if clause else set()


def _introduces(clause: Clause) -> str | None:
    """The outcome that a clause gives to a list under it."""
    if clause.real_until < len(clause.tags):
        return None
    if outcomes := outcomes_in(clause):
        return outcomes[0].state
    is_report = clause.has & {"verify", "ran", "report", "tests", "checks"} and clause.has.isdisjoint(_VERBS)
    return "pass" if is_report and clause.unknown() <= 1 and "command" not in clause.has else None
