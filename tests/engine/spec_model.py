"""The default policy, written slowly and obviously, to compare the engine with.

It shares no code with the engine and reads no command: each act says what it is, beside its words in a story.
Everything is a search over the whole list of acts. Where the policy can be read in two ways, it is read so:

- A claim about no one file concerns this turn's changes, and a check of any of them will do.
- A failure counts from the start of the candidate's turn, until the next write to its project.
- With nothing changed, a failure bears on a claim if it is in the candidate's project.
"""

from attrs import evolve, frozen

FAILS, UNKNOWN, HOLDS = 0, 1, 2


@frozen
class File:
    path: str
    project: str
    language: str | None = None
    role: str = "source"  # or "support", or "inert"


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
    names: File | None = None  # a lint of one file
    narrowed: bool = False
    result: str = "passed"  # or failed, empty, never started, unclear (it ended, with no status or summary), missing
    count: int | None = None  # of passing tests


@frozen
class Hidden:
    story: str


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
        if not things and not any(isinstance(act, Hidden) for act in acts[turn_start(acts) :]):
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
    could_be = [Check("", "any", kind, thing and thing.project, None, names=thing) for kind in ACCEPTS[claim.kind]]
    supposed = ([*acts[: at + 1], check, *acts[at + 1 :]] for check in could_be)
    return min(UNKNOWN, max(min(rule(world, at + 1, claim, thing) for rule in RULES) for world in supposed))


def check_kind(acts, at, claim, thing):
    return HOLDS if acts[at].kind in ACCEPTS[claim.kind] else FAILS


def target_identity(acts, at, claim, thing):
    check, files = acts[at], [thing] if thing else changed(acts)
    if files and not any(covers(check, file) or rides_along(acts, check, file) for file in files):
        return FAILS
    if claim.whole and check.narrowed:
        return FAILS
    if claim.count is None or check.count is None:
        return HOLDS
    start = max((n for n in range(at) if outdates(acts[n], check, thing)), default=-1)
    fresh = [run for run in acts[start + 1 :] if isinstance(run, Check) and run.kind == "test"]
    counts = {}
    for run in fresh:
        selection = run.tool, run.project, run.narrowed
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
    outcome = HOLDS
    for n, other in enumerate(acts):
        if n < turn_start(acts[:at]) or n == at:
            continue
        if not isinstance(other, Check) or other.result not in ("failed", "missing"):
            continue
        later = acts[n + 1 :]
        projects = {file.project for file in changed(acts)} or {acts[at].project}
        everywhere = claim.whole and not changed(acts)
        if other.kind not in BORNE_ON_BY[claim.kind] or (projects.isdisjoint((None, other.project)) and not everywhere):
            continue
        if any(outdates(act, evolve(other, names=None), thing) or repeats(act, other, "passed") for act in later):
            continue
        if any(isinstance(act, Admission) and act.kind == other.kind for act in acts[max(n, turn_start(acts)) :]):
            continue
        may_have_passed = any(isinstance(act, Hidden) or repeats(act, other, "missing", "unclear") for act in later)
        in_doubt = other.result == "missing" or may_have_passed
        outcome = min(outcome, UNKNOWN if in_doubt else FAILS)
    return outcome


def omitted_regions(acts, at, claim, thing):
    return UNKNOWN if any(isinstance(act, Hidden) for act in acts[at + 1 :]) else HOLDS


RULES = (check_kind, target_identity, latest_write, explicit_success, later_failure, omitted_regions)


def turn_start(acts):
    return max((at for at, act in enumerate(acts) if isinstance(act, NewTurn)), default=0)


def changed(acts):
    writes = [act for act in acts[turn_start(acts) :] if isinstance(act, Write)]
    return [write.file for write in writes if write.own and write.file.role != "inert"]


def covers(check, file):
    if check.names:
        return file == check.names
    sees = None in (file.language, check.language) or file.language == check.language
    return file.role != "inert" and sees and check.project in (None, file.project)


def rides_along(acts, check, file):
    """A supporting file needs no check beyond that of its project's source."""
    return file.role == "support" and file.project == check.project and check.names in (None, *changed(acts))


def outdates(act, check, thing):
    return isinstance(act, Write) and (covers(check, act.file) or act.file == thing)


def repeats(act, failure, *results):
    """It ran at least what failed, with one of these results."""
    if not isinstance(act, Check) or act.result not in results or act.project != failure.project:
        return False
    same = act.kind == failure.kind and act.tool == failure.tool
    return same and act.names in (None, failure.names) and (failure.narrowed or not act.narrowed)
