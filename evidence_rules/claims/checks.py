"""Turns statements that checks passed into claims, each with its command, count, topics and files."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from attrs import evolve

from evidence_rules.claims.chunks import Chunk
from evidence_rules.claims.clauses import Clause
from evidence_rules.claims.model import Claim
from evidence_rules.claims.statements import Statement
from evidence_rules.claims.words import Word

_GENERIC = {"any": "checks", "ci": "checks"}
_BROWSER_RUNNERS = frozenset({"cypress", "playwright"})  # no run of the other tests includes theirs
_PLACES = frozenset({"in", "under", "on", "for", "from"})
_WHOLE_PROJECT = frozenset({"project", "repo", "repository", "codebase", "workspace", "monorepo", "solution"})


def check_claims(statements: Sequence[Statement], has_topics: bool) -> list[Claim]:
    """Return the claims of one sentence's statements: one for each command, and for each kind that has no command."""
    failures = [count_of(one) for one in statements if one.meaning == "failed"]
    failing = next(filter(None, failures), None)
    claims: dict[tuple[str, str | None, tuple[str, ...]], Claim] = {}
    for statement in statements:
        if _reports_a_pass(statement, beside_failure=bool(failures)):
            for claim in _claims(statement, failing, has_topics):
                key = claim.kind, claim.command, tuple(filter(_BROWSER_RUNNERS.__contains__, claim.topics))
                claims[key] = _merged(claims[key], claim) if key in claims else claim
    general = claims.get(("checks", None, ()))
    if general is not None and not general.remote and len(claims) > 1:  # the others say which checks
        del claims["checks", None, ()]
    is_qualified = bool(failures) or "but:open" in statements[0].sentence.has  # "all tests pass (the fast ones)"
    return [evolve(claim, whole=False) if claim.whole and is_qualified else claim for claim in claims.values()]


def _reports_a_pass(statement: Statement, beside_failure: bool) -> bool:
    """Return True for a pass, unless it only tells what a new test asserts or fills out a tally of failures."""
    if statement.meaning != "passed" or (beside_failure and _is_only_a_tally(statement)):
        return False
    return not (_lists_a_change(statement) and any(check.head.form == "name" for check in statement.checks))


def _is_only_a_tally(statement: Statement) -> bool:
    """Return True for what says nothing beside a failure, as the rest of "Tests: 57, 2 failures, 0 errors" does."""
    return statement.pattern.name in ("it-finds-nothing", "tests-counted")


def _merged(first: Claim, second: Claim) -> Claim:
    count = first.count or second.count
    plainer = second if first.implicit and not second.implicit else first
    return evolve(plainer, count=count, whole=first.whole and not count, failing=first.failing or second.failing)


def kind_of(check: Chunk) -> str:
    """Return the kind of claim that a phrase naming a check makes."""
    word = _naming_word(check)
    return _GENERIC.get(word.kind, word.kind)


def _naming_word(check: Chunk) -> Word:
    """Return a phrase's command, or else its last word that names a kind: "lint" in "the lint checks"."""
    words = [word for word in check.words if word.tag == "check"]
    return max(reversed(words), key=lambda word: (word.form == "command", word.kind not in _GENERIC))


def _claims(statement: Statement, failing: int | None, has_topics: bool) -> Iterator[Claim]:
    passage, clause = statement.sentence.passage, statement.clause
    count = count_of(statement)
    base = Claim(
        "checks",
        passage.text,
        passage.span,
        earlier="past" in clause.has and clause.has.isdisjoint(("now", "fail", "still", "done")),
        remote=_is_remote(statement),
        implicit=statement.pattern.implicit or _is_in_passing(statement),
        pattern=statement.pattern.name,
    )
    if not statement.checks:
        if count is not None:
            yield evolve(base, kind="tests", count=count, failing=failing or _rest_of_share(clause))
        elif "number" not in clause.has:
            yield base
        return
    checks = _distinct(statement.checks, clause)
    is_shared = sum(kind_of(check) == "tests" for check in checks) > 1  # a total is no one run's count
    for check in checks:
        claim = _about(base, check, clause, has_topics)
        if claim.kind == "tests":
            stated = None if is_shared else count
            claim = evolve(
                claim, count=stated, failing=failing or _rest_of_share(clause), whole=claim.whole and not count
            )
        yield claim


def _is_in_passing(statement: Statement) -> bool:
    """Return True if a result is taken as given, is someone else's, or is being explained and not reported."""
    clauses = statement.sentence.clauses
    is_explained = any(one is statement.clause and "because" in after.joint for one, after in pairwise(clauses[:9]))
    is_theirs = any(word.kind in ("your", "their") for check in statement.checks for word in check.words)
    if _is_of_no_check(statement) or _is_a_general_truth(statement):
        return True
    return "since" in statement.clause.joint or is_explained or is_theirs or _lists_a_change(statement)


def _is_of_no_check(statement: Statement) -> bool:
    """Return True for a tally that is not worded as a runner's: "| Pass | 1,412 |", "only one succeeds"."""
    if statement.checks:
        return False
    is_spelled_out = any(word.tag == "number" and word.text.isalpha() for word in statement.clause.words)
    return is_spelled_out or statement.sentence.passage.form == "row"


def _is_a_general_truth(statement: Statement) -> bool:
    """Return True for a present tense that tells what happens whenever, and not what happened."""
    sentence, clause = statement.sentence, statement.clause
    is_present = any(word.tag == "pass" and word.text.endswith(("s", "succeed")) for word in clause.words)
    if is_present and clause.words[0].text in ("a", "an", "any") and "that" in clause.has:  # "a test that passes"
        return True
    if not is_present or not clause.has.isdisjoint(("now", "still", "number", "all")):
        return False
    if sentence.passage.form == "row":  # a sentence in a cell, under a header that announces no results
        has_own_subject = any(_is_in(clause, check) for check in statement.checks)
        return has_own_subject and (sentence.lead is None or "report" not in sentence.lead.has)
    before = takewhile(lambda one: one is not clause, sentence.clauses[:4])
    return any(one.words[0].text == "you" and not one.mood for one in before)  # "you save, and it builds"


def _lists_a_change(statement: Statement) -> bool:
    """Return True under "Added tests:" or "Updated the notes:", where an item may only tell what was written."""
    lead = statement.sentence.lead
    return (
        lead is not None
        and lead.passage.form == "prose"
        and any(one.shape[:1] == ("changed",) for one in lead.clauses[-1:])
    )


def _is_remote(statement: Statement) -> bool:
    """Return True if the clause, one of its checks or the title over it names continuous integration."""
    lead = statement.sentence.lead
    is_under_ci = lead is not None and any("check:ci" in clause.has for clause in lead.clauses[-1:])
    names_ci = any(word.kind == "ci" for check in statement.checks for word in check.words)
    return "check:ci" in statement.clause.has or names_ci or is_under_ci


def _distinct(checks: Sequence[Chunk], clause: Clause) -> list[Chunk]:
    """Return the checks less the words that only describe a command beside them."""
    commanded = {kind_of(check) for check in checks if _naming_word(check).form == "command"}
    kept: dict[object, Chunk] = {}
    for check in checks:
        word = _naming_word(check)
        if word.form == "command":
            kept.setdefault(word.text, check)
        elif kind_of(check) not in commanded and ("checks" not in commanded or _is_in(clause, check)):
            stands_apart = check.has("number") or any(each.text in _BROWSER_RUNNERS for each in check.words)
            kept.setdefault((kind_of(check), stands_apart and id(check)), check)
    return list(kept.values())


def _is_in(clause: Clause, check: Chunk) -> bool:
    return any(check is chunk or check in chunk.others for chunk in clause.chunks)


def _about(base: Claim, check: Chunk, clause: Clause, has_topics: bool) -> Claim:
    word, kind = _naming_word(check), kind_of(check)
    if word.form == "command":
        return evolve(base, kind=kind, command=word.text)
    topics = _topics(check, has_topics)
    is_vague = word.kind == "any" and bool(topics or word.text == "check")  # "the null checks", "a syntax check"
    targets = _targets(check, clause) if check.tag == "check" and "done" not in clause.has else ()
    return evolve(
        base,
        kind=kind,
        topics=topics if kind == "tests" else (),
        targets=targets,
        whole=_is_whole(check, clause, kind),
        implicit=base.implicit or is_vague,
    )


def _topics(check: Chunk, has_topics: bool) -> tuple[str, ...]:
    """Return the words that say which tests are meant. Unlisted words count only where the tables are full enough."""
    words = [
        word.text.lower()
        for word in check.words
        if word.kind in ("tool", "extra")
        or word.form in ("code", "name")
        or (has_topics and word.tags == ("thing",) and not word.form)
    ]
    return tuple(word for word in dict.fromkeys(words) if not word[:1].isdigit())


def _targets(check: Chunk, clause: Clause) -> tuple[str, ...]:
    """Return the paths beside a check or its result: "tests in a.py pass", "a.py passes ruff"."""
    if "changed" in clause.has:
        return ()
    phrases = [check, *clause.chunks]
    phrases += [
        chunk.adjuncts[0]
        for chunk in phrases
        if chunk.adjuncts and chunk.adjuncts[0].preposition and chunk.adjuncts[0].preposition.text in _PLACES
    ]
    return tuple(dict.fromkeys(word.text for phrase in phrases for word in phrase.words if word.form == "path"))


def _is_whole(check: Chunk, clause: Clause, kind: str) -> bool:
    """Return True for "all tests" with nothing that narrows it, and for "the whole project type-checks"."""
    adjuncts = [adjunct for chunk in (check, *clause.chunks) for adjunct in chunk.adjuncts]
    if not check.has("all") or any(adjunct.head.text not in _WHOLE_PROJECT for adjunct in adjuncts):
        return False
    rest = [word for word in check.words if word.tag not in ("all", "the", "check", "work")]
    if kind == "tests":
        return not rest and len(clause.chunks) > 1 and "that" not in clause.has and "i" not in clause.has
    return kind != "checks" and bool(rest) and all(word.text in _WHOLE_PROJECT for word in rest)


def count_of(statement: Statement) -> int | None:
    """Return how many tests a statement is about. A number of files, suites or added tests is no such count."""
    clause = statement.clause
    if "done" in clause.shape or _is_only_a_tally(statement):
        return None
    counted = ("number", "problem") if statement.meaning == "failed" else ("number",)
    phrases = [chunk for chunk in clause.chunks if chunk.tag in counted]
    if "unit" not in clause.shape:
        tests = [check for check in statement.checks if check.tag == "check" and kind_of(check) == "tests"]
        is_counted = statement.pattern.name == "with-tests-passing"
        phrases += [one for one in tests if is_counted or _is_in(clause, one) or _is_plain_name(statement, one)]
    return next(filter(None, map(_number_in, phrases)), None)


def _is_plain_name(statement: Statement, check: Chunk) -> bool:
    """Return True if the check is named alone and all of it passed: "402 tests, all green"."""
    is_alone = any(clause.is_name and _is_in(clause, check) for clause in statement.sentence.clauses)
    return is_alone and statement.meaning == "passed" and not check.has("some")


def _number_in(chunk: Chunk) -> int | None:
    """Return the number that counts a phrase, unlike those in "phase 2 tests" and "3 test files"."""
    if chunk.has("unit", "step"):
        return None
    for place, word in enumerate(chunk.words):
        if word.tag == "number":
            follows_name = place > 0 and chunk.words[place - 1].tag == "thing" and word.form != "ratio"
            return None if follows_name and chunk.words[place - 1].text.isascii() else int(word.kind)
    return None


def _rest_of_share(clause: Clause) -> int | None:
    """Return the two that "40 of 42 pass" admits."""
    for word in clause.words:
        if word.form == "ratio":
            part, total = map(int, word.text.split("/"))
            return total - part if total > part else None
    return None
