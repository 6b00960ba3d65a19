"""Joins each outcome to the checks that it is said of, across the clauses of a sentence and from its lead."""

from collections.abc import Callable, Sequence

from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.literals import Tags
from evidence_rules.claims.outcomes import KINDS, SIGNS, outcomes_in, subjects_in

Mention = tuple[Clause, int]

_VERBS = (
    "changed",
    "done",
    "chore",
    "relative",
    "not",
    "not_before",
    "none",
    "problem",
    "works",
    "imperative",
    "fail",
    "case",
)
_REPORTING = frozenset(SIGNS + KINDS)
_LINKS = frozenset({"colon", "dash", "open"})
_LONGEST_LIST = 12


class Result:
    """An outcome, the checks that it covers, and the clauses that tell of it. The first of them gives the outcome."""

    __slots__ = ("clauses", "mentions", "place", "state")

    def __init__(self, state: str, clause: Clause, place: int, subjects: Sequence[int]) -> None:
        self.state = state
        self.place = place
        self.clauses = [clause]
        self.mentions: list[Mention] = [(clause, subject) for subject in subjects]

    @property
    def word(self) -> Tags:
        """The tags of the word that gives the outcome."""
        return self.clauses[0].tags[self.place]

    def take(self, clause: Clause) -> None:
        self.clauses.append(clause)
        self.mentions += [(clause, place) for place in subjects_in(clause)]

    def has(self, *names: str) -> bool:
        return any(not clause.has.isdisjoint(names) for clause in self.clauses)


Report = tuple[Sentence, list[Result]]


def kind_of(mention: Mention) -> str:
    clause, place = mention
    return next(kind for kind in KINDS if kind in clause.tags[place])


def results_in(sentence: Sentence, before: Callable[[], Sentence] | None) -> list[Result]:
    """Every result that `sentence` reports. `before` reads the sentence that came just before it."""
    if _REPORTING.isdisjoint(sentence.has):
        return []
    clauses = sentence.clauses
    placed = [
        (number, Result(outcome.state, clause, outcome.place, outcome.subjects))
        for number, clause in enumerate(clauses)
        if not _REPORTING.isdisjoint(clause.has)
        for outcome in outcomes_in(clause)
        if number + 1 == len(clauses) or not _is_undone(clause, outcome.place, clauses[number + 1])
    ]
    if not placed:
        return _listed(sentence)
    taken = {number for number, _ in placed}
    for number, result in placed:
        _look_back(result, clauses, number, taken)
    for number, result in placed:
        _look_ahead(result, clauses, number, taken)
    number, first = placed[0]
    is_bare = not first.mentions and not any(clause.unknown() for clause in clauses[:number])
    if before and is_bare:
        _borrow(first, before())
    return _mended([result for _, result in placed])


def _mended(results: list[Result]) -> list[Result]:
    """What "failed before and passes now" passes."""
    if len(results) == 2 and (results[0].state, results[1].state) == ("fail", "pass"):
        failure, success = results
        is_same = not (success.mentions or success.has("number", "all", "qualifier") or success.clauses[0].unknown())
        if is_same and failure.mentions and not failure.has("still"):
            success.mentions = failure.mentions
            return [success]
    return results


def _is_undone(clause: Clause, place: int, following: Clause) -> bool:
    """Whether the next clause changes what a last word means: "failed: 0", "it compiles and uploads the assets"."""
    tags = clause.tags[place]
    if "edge" not in clause.at(place + 1):
        return False
    if "fail" in tags:
        return "colon" in following.joint and {"none", "number"} <= following.tags[0]
    shares_object = "and" in following.joint and not following.tags[0] and not following.holds(*SIGNS)
    return {"build", "loose"} <= tags and shares_object


def _names_only(clause: Clause, slack: int = 1) -> bool:
    """Whether the clause does no more than name checks, or say that they ran."""
    has_run = bool(clause.find("ran", "verify")) or ("run" in clause.has and "speaker" in clause.has)
    is_bare = has_run or clause.has.isdisjoint(_VERBS)
    return (
        (clause.is_real or has_run)
        and is_bare
        and clause.unknown(0, clause.real_until) <= slack + 2 * has_run
        and bool(subjects_in(clause))
    )


def _look_back(result: Result, clauses: list[Clause], number: int, taken: set[int]) -> None:
    """Take in "build" and "lint" of "build, lint and tests pass", or "lint" of "lint: 0 issues"."""
    later = clauses[number]
    for earlier in range(number - 1, max(number - _LONGEST_LIST, -1), -1):
        clause = clauses[earlier]
        if earlier in taken or not (clause.is_real or clause.find("ran")):
            return
        if clause.aside and not later.aside and not _names_only(clause):
            if "number" in clause.has:
                result.clauses.append(clause)
            continue
        if any("vague" not in one.tags[place] for one, place in result.mentions):
            ends_a_list = "and" in clause.joint and "comma" in later.joint and "ran" not in clause.has
            if "turn" in later.joint or ends_a_list or not _names_only(clause):
                return
        elif not _names_only(clause, slack=2) and not _is_antecedent(clause, result):
            if clause.unknown() and (later.joint.isdisjoint(_LINKS) or "colon" not in clause.joint):
                return
            later = clause  # a cell between a check and its outcome
            continue
        result.take(clause)
        taken.add(earlier)
        later = clause


def _is_antecedent(clause: Clause, result: Result) -> bool:
    """Whether "all passing" may refer to it, as to "added five tests". A tick or "OK" there means only "done"."""
    return result.word.isdisjoint(("tick", "mild", "problem")) and _names_tests(clause)


def _names_tests(clause: Clause) -> bool:
    return "case" not in clause.has and any("tests" in clause.tags[place] for place in subjects_in(clause))


def _look_ahead(result: Result, clauses: list[Clause], number: int, taken: set[int]) -> None:
    """Take in the details that follow: "all checks pass (build, lint)", "passes lint and tests", "pass (26/26)"."""
    listing = any(clause is clauses[number] and place > result.place for clause, place in result.mentions)
    for later in range(number + 1, min(number + _LONGEST_LIST, len(clauses))):
        clause = clauses[later]
        listing = listing or "likewise" in clause.joint or not clause.joint.isdisjoint(_LINKS)
        if later in taken or not listing or "turn" in clause.joint:
            return
        if (_names_only(clause) and "skipped" not in clause.has) or ("number" in clause.has and not clause.unknown()):
            result.take(clause)
            taken.add(later)
        elif clause.unknown() > 2:
            return


def _borrow(result: Result, before: Sentence) -> None:
    """Take the subject from the sentence before: "I ran the tests. All green."."""
    clauses = before.clauses[:_LONGEST_LIST]
    is_lead = before.introduces
    if any(clause.holds("ran", "command") or is_lead for clause in clauses) and not any(map(outcomes_in, clauses)):
        for clause in filter(_names_only, clauses):
            result.take(clause)
    elif result.state == "pass" and result.has("all") and not result.has("number"):
        for clause in [one for one in clauses if one.is_real and _is_antecedent(one, result)][-1:]:
            result.take(clause)


def _listed(sentence: Sentence) -> list[Result]:
    """A bare list of checks takes its outcome from the words that introduce it: "Validated with:", "Not run:"."""
    clauses = sentence.clauses[:_LONGEST_LIST]
    if sentence.has.isdisjoint(KINDS) or sentence.has & {"skipped", "preexisting"}:
        return []
    if len(clauses) > 1 and "colon" in clauses[1].joint and _outcome_under(clauses[0]):
        lead, *clauses = clauses
    elif sentence.lead and sentence.lead.clauses and not sentence.lead.asks:
        lead = next((one for one in reversed(sentence.lead.clauses) if not one.aside), sentence.lead.clauses[0])
    else:
        return []
    state = _outcome_under(lead)
    if not state or not _names_only(clauses[0], slack=0):
        return []
    is_stated = state != "pass" or "pass" in lead.has  # a mere title vouches only for commands
    named = [clause for clause in clauses if _names_only(clause) and (is_stated or "command" in clause.has)]
    remarks = [clause for clause in clauses if not _names_only(clause)]
    is_described = any(one.holds("works", "run", "not") or one.unknown() > 2 or not one.is_real for one in remarks)
    if not named or (is_described and not is_stated):  # "`npm test`: runs the suite"
        return []
    result = Result(state, named[0], 0, subjects_in(named[0]))
    for clause in named[1:]:
        result.take(clause)
    return [result]


def _outcome_under(clause: Clause) -> str | None:
    """The outcome that a clause gives to the list that it introduces."""
    if not clause.is_real:
        return None
    if outcomes := outcomes_in(clause):
        return outcomes[0].state
    is_report = clause.holds("verify", "ran", "report", "tests", "checks") and clause.has.isdisjoint(_VERBS)
    return "pass" if is_report and clause.unknown() <= 1 and not clause.holds("command", "qualifier") else None
