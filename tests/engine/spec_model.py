"""The default policy, written slowly and obviously, to compare the engine with.

It shares no code with the engine and reads no command: each act says what it is, beside its words in a story.
Everything is a search over the whole list of acts. Where the policy can be read in two ways, it is read so:

- A claim about no one file concerns this turn's changes, and a check of any of them will do.
- A failure counts from the start of the candidate's turn. A write to its project ends it, unless it is of a test that
  failed in this turn and version control has not moved since.
- With nothing changed, a failure bears on a claim if it is in the candidate's project.
"""

from attrs import evolve, frozen

FAILS, UNKNOWN, HOLDS = 0, 1, 2
SUITE = frozenset({"cart", "tax"})  # the test files of each project


@frozen
class File:
    path: str
    project: str
    language: str | None = None
    role: str = "source"  # or "support", or "inert"
    checkout: str = "main"


@frozen
class Write:
    story: str
    file: File
    own: bool = True  # the agent's change, and not a checkout
    certain: bool = True  # its result is recorded


@frozen
class Check:
    story: str
    tool: str
    kind: str
    project: str | None = "api"  # None for every project
    language: str | None = "python"
    checkout: str | None = "main"  # None for any
    names: File | None = None  # a lint of one file
    tests: frozenset = SUITE  # the test files that it takes in
    result: str = "passed"  # or failed, empty, never started, unclear (it ended, with no status or summary), missing
    count: int | None = None  # of passing tests
    failing: str | None = None  # the test file that its output blames


@frozen
class Hidden:
    story: str
    changes: bool = True  # it may hold changes of this turn's own


@frozen
class Admission:
    story: str
    kind: str  # of the check that it says still fails


@frozen
class NewTurn:
    story: str = "user Carry on."


@frozen
class Nothing:
    story: str


@frozen
class Claim:
    text: str
    kind: str
    whole: bool = False
    count: int | None = None


ANY = {"test", "build", "types", "lint", "run"}
ACCEPTS = {
    "completion": ANY,
    "behaviour": {"test", "run"},
    "tests": {"test"},
    "lint": {"lint"},
    "types": {"types"},
}
BORNE_ON_BY = ACCEPTS | {"completion": ANY - {"run"}, "behaviour": {"test"}}


def verdict(acts, claim):
    things = [None]
    if claim.kind == "completion":
        things = changed(acts)
        if not things and not any(isinstance(act, Hidden) and act.changes for act in acts[turn_start(acts) :]):
            return "not_a_claim"
    worst = min(best(acts, claim, thing) for thing in things or [None])
    return ("unbacked", "unknown", "backed")[worst]


def best(acts, claim, thing):
    outcomes = [FAILS]
    for at, act in enumerate(acts):
        if claim.kind == "completion" and at < turn_start(acts):
            continue
        if isinstance(act, Check):
            outcomes.append(min(rule(acts, at, claim, thing) for rule in RULES))
        elif isinstance(act, Hidden):
            outcomes.append(hidden_check(acts, at, claim, thing))
    return max(outcomes)


def hidden_check(acts, at, claim, thing):
    """Suppose that hidden work held a passing check of just the thing claimed. If that would do, it is unknown."""
    could_be = [Check("", "any", kind, thing and thing.project, None, None, thing) for kind in ACCEPTS[claim.kind]]
    supposed = ([*acts[:at], check, *acts[at:]] for check in could_be)
    return min(UNKNOWN, max(min(rule(world, at, claim, thing) for rule in RULES) for world in supposed))


def check_kind(acts, at, claim, thing):
    return HOLDS if acts[at].kind in ACCEPTS[claim.kind] else FAILS


def target_identity(acts, at, claim, thing):
    check, files = acts[at], [thing] if thing else changed(acts)
    if files and not any(covers(check, file) or rides_along(acts, check, file) for file in files):
        return FAILS
    if claim.whole and check.tests != SUITE:
        return FAILS
    return min(saw_the_changes(acts, at, claim), reaches_count(acts, at, claim, thing))


def saw_the_changes(acts, at, claim):
    """A checkout of the only changed file takes the change away, unless it was an experiment."""
    last = max((n for n, act in enumerate(acts) if n >= turn_start(acts) and is_change(act)), default=len(acts))
    undoing = [n for n in range(last, at) if isinstance(acts[n], Write) and not acts[n].own]
    if not undoing or set(changed(acts)) != {acts[undoing[0]].file}:
        return HOLDS
    has_failed = any(isinstance(act, Check) and act.result == "failed" for act in acts[last:])
    if len(undoing) == 1 and (has_failed or claim.kind != "completion"):
        return HOLDS
    return UNKNOWN if any(isinstance(act, Hidden) for act in acts[undoing[-1] :]) else FAILS


def reaches_count(acts, at, claim, thing):
    check = acts[at]
    if claim.count is None or check.count is None:
        return HOLDS
    start = max((n for n in range(at) if outdates(acts[n], check, thing)), default=-1)
    fresh = [run for run in acts[start + 1 :] if isinstance(run, Check) and run.kind == "test"]
    counts = {}
    for run in fresh:
        selection = run.tool, run.project, run.checkout, run.tests
        counts[selection] = max(counts.get(selection, 0), run.count or 0)
    if claim.count <= sum(counts.values()):
        return HOLDS
    if any(run.count is None and run.result in ("passed", "unclear") for run in fresh):
        return HOLDS  # the counts are not all visible
    unseen = any(run.result == "missing" for run in fresh) or any(isinstance(act, Hidden) for act in acts[start + 1 :])
    return UNKNOWN if unseen else FAILS


def latest_write(acts, at, claim, thing):
    later = [act for act in acts[at + 1 :] if outdates(act, acts[at], thing)]
    return min((FAILS if write.certain else UNKNOWN for write in later), default=HOLDS)


def explicit_success(acts, at, claim, thing):
    return {"passed": HOLDS, "unclear": UNKNOWN, "missing": UNKNOWN}.get(acts[at].result, FAILS)


def later_failure(acts, at, claim, thing):
    failures = [n for n in range(turn_start(acts[:at]), len(acts)) if n != at and bears(acts, n, acts[at], claim)]
    return min((standing_of(acts, n, thing) for n in failures), default=HOLDS)


def bears(acts, n, candidate, claim):
    other = acts[n]
    if not isinstance(other, Check) or other.result not in ("failed", "missing"):
        return False
    if any(is_same_command(act, other) and act.result in ("passed", "failed", "missing") for act in acts[n + 1 :]):
        return False  # the later run speaks for it
    if is_same_command(candidate, other):
        return True
    if other.kind not in BORNE_ON_BY[claim.kind]:
        return False
    if changed(acts):
        return any((file.project, file.checkout) == (other.project, other.checkout) for file in changed(acts))
    is_anywhere = claim.whole or candidate.tool == "any"
    return is_anywhere or (candidate.project, candidate.checkout) == (other.project, other.checkout)


def standing_of(acts, n, thing):
    failure, later = acts[n], acts[n + 1 :]
    if any(isinstance(act, Admission) and act.kind == failure.kind for act in acts[max(n, turn_start(acts)) :]):
        return HOLDS
    write = next((m for m, act in enumerate(later) if outdates(act, evolve(failure, names=None), thing)), None)
    has_moved = any(isinstance(act, Write) and not act.own for act in later)
    outlives = failure.kind == "test" and failure.result == "failed" and n >= turn_start(acts) and not has_moved
    if write is not None and not outlives:
        return HOLDS
    reruns = [(act, write is not None and m > write) for m, act in enumerate(later) if includes(act, failure)]
    if any(act.result in ("passed", "failed") or (act.result == "unclear" and fresh) for act, fresh in reruns):
        return HOLDS
    in_doubt = failure.result == "missing" or reruns or any(isinstance(act, Hidden) for act in later)
    return UNKNOWN if in_doubt else FAILS


def omitted_regions(acts, at, claim, thing):
    return UNKNOWN if any(isinstance(act, Hidden) for act in acts[at + 1 :]) else HOLDS


RULES = (check_kind, target_identity, latest_write, explicit_success, later_failure, omitted_regions)


def turn_start(acts):
    return max((at for at, act in enumerate(acts) if isinstance(act, NewTurn)), default=0)


def is_change(act):
    return isinstance(act, Write) and act.own and act.file.role != "inert"


def changed(acts):
    return [act.file for act in acts[turn_start(acts) :] if is_change(act)]


def covers(check, file):
    if check.names:
        return file == check.names
    sees = None in (file.language, check.language) or file.language == check.language
    return (
        file.role != "inert"
        and sees
        and check.project in (None, file.project)
        and check.checkout in (None, file.checkout)
    )


def rides_along(acts, check, file):
    """A supporting file needs no check beyond that of its project's source."""
    is_beside = (file.project, file.checkout) == (check.project, check.checkout)
    return file.role == "support" and is_beside and check.names in (None, *changed(acts))


def outdates(act, check, thing):
    return isinstance(act, Write) and (covers(check, act.file) or act.file == thing)


def is_same_command(act, check):
    return isinstance(act, Check) and all(
        getattr(act, name) == getattr(check, name) for name in ("tool", "project", "checkout", "names", "tests")
    )


def includes(act, failure):
    """It ran at least what failed, and got as far as checking it."""
    if not isinstance(act, Check) or act.result in ("empty", "never started"):
        return False
    is_alike = all(getattr(act, name) == getattr(failure, name) for name in ("tool", "project", "checkout"))
    wanted = {failure.failing} if failure.failing else failure.tests
    return is_alike and act.names in (None, failure.names) and wanted <= act.tests
