"""Turns an intended check into facts: the check with its result, the steps that it showed, and what it fixed."""

from attrs import evolve

from evidence_rules.facts.catalogue import signs
from evidence_rules.facts.intent import Context, Intent
from evidence_rules.facts.model import Check, Fact, Result, Write
from evidence_rules.facts.results import Ending
from evidence_rules.facts.steps import STEP_KINDS, steps_shown
from evidence_rules.facts.summaries import Summary
from evidence_rules.patterns import compiled

_WITHOUT_SUMMARY = ("run", "render", "parse")


def settle_check(intent: Intent, ending: Ending, found: list[Summary], context: Context, alone: bool) -> list[Fact]:
    """`alone` says that no other check shares this output, so that any step in it is this one's."""
    check, checker = intent.check, intent.checker
    assert check and checker
    if check.kind == "ci":
        return _ci_status(check, ending, found)
    if checker.reports or checker.passes or checker.fails:
        composite = checker.reports == ("hooks",)
        outcome = (
            ending.of_run()
            if check.kind in _WITHOUT_SUMMARY and not found and not checker.quiet
            else ending.of_check(found, check.kind, checker.quiet, composite)
        )
        checks = [_finished(check, outcome, found, ending)]
        if composite and outcome[0] == "passed":
            checks += _steps(check, ending, found, context, True, ticks=True)
    else:
        checks = _task(check, ending, found, context, alone, checker.quiet)
    return [*_fixes(intent, ending, context), *checks]


def _task(
    check: Check, ending: Ending, found: list[Summary], context: Context, alone: bool, quiet: bool
) -> list[Check]:
    """A command whose output may be in any format, and may show steps of other kinds."""
    kind = check.kind
    if kind == "hooks":
        if not alone or ending.skipped:
            return []
        succeeded = ending.succeeded or compiled(signs.HOOK_SUCCEEDED).search(ending.output) is not None
        return _steps(check, ending, found, context, succeeded, ticks=True)
    kinds = {*check.kinds, "task", *(["types"] if kind == "build" else [])}
    own = [s for s in found if s.kind in kinds or ((alone or kind == "any") and s.bad)]
    if kind in _WITHOUT_SUMMARY or ("run" in check.kinds and not own):
        outcome = ending.of_run()
    else:
        outcome = ending.of_check(own, kind, quiet, composite=check.task)
    passed = outcome[0] == "passed" and (ending.succeeded or not any(s.good and s.kind != "task" for s in own))
    steps = _steps(check, ending, found, context, passed, ticks=kind == "any") if alone and not ending.skipped else []
    if kind == "any":
        results = {step.result for step in steps}
        if steps and outcome[0] != "passed" and (outcome[0] != "failed" or "failed" in results):
            return steps  # they say all that is known
        check = evolve(check, kinds=STEP_KINDS if _may_hide_tests(steps, ending) else STEP_KINDS[1:])
    same = next((step for step in steps if step.kind == check.kind), None)
    if same and check.languages:
        check = evolve(check, languages=same.languages and tuple(sorted({*check.languages, *same.languages})))
    return [_finished(check, outcome, own, ending), *(step for step in steps if step is not same)]


def _may_hide_tests(steps: list[Check], ending: Ending) -> bool:
    """Linters and compilers pass in silence, but tests would have shown themselves among a task's other steps."""
    return not steps or (ending.partly_hidden and not any(step.kind == "test" for step in steps))


def _steps(
    check: Check, ending: Ending, found: list[Summary], context: Context, passed: bool, ticks: bool
) -> list[Check]:
    steps = []
    for kind, languages in steps_shown(ending.output, found, context.toolbox, ticks).items():
        own = [summary for summary in found if summary.kind == kind]
        outcome = Ending(ending.command, ending.call, ending.output, passed or None).of_check(own, kind, False, False)
        if outcome[0] in ("passed", "failed"):
            sees = () if "" in languages else tuple(sorted(languages))
            step = evolve(check, kinds=(kind,), languages=sees, files=(), incidental=False)
            steps.append(_finished(step, outcome, own, ending))
    return steps


def _finished(check: Check, outcome: tuple[Result, str], found: list[Summary], ending: Ending) -> Check:
    tallies = [summary for summary in found if summary.kind == "test" and summary.says != "error"]
    counts = [summary.passed for summary in tallies if summary.passed is not None]
    in_parts = any(summary.says == "part" for summary in tallies) or not signs.SEVERAL_PACKAGES.isdisjoint(check.argv)
    passed = sum(counts) if counts and not (in_parts and ending.partly_hidden) else None
    failed = sum(summary.failed or 0 for summary in tallies) if counts else None
    return evolve(
        check,
        result=outcome[0],
        detail=outcome[1],
        pending=ending.pending,
        passed=passed,
        failed=failed,
        output=ending.output,
    )


def _ci_status(check: Check, ending: Ending, found: list[Summary]) -> list[Fact]:
    says = [summary.says for summary in found]
    by_status = (
        ending.succeeded
        and any(word in check.argv for word in signs.STATUS_SPEAKS_FOR_CI)
        and "--json" not in check.argv
    )
    if "watch" in check.argv or "--watch" in check.argv:  # earlier frames show the jobs pending
        says = [word for word in says if word != "pending"] if ending.succeeded or says[-1:] == ["passed"] else says
    if not says and not by_status:
        return []
    result: Result = "failed" if "failed" in says else "unknown" if "pending" in says and not by_status else "passed"
    detail = {"failed": "a job failed", "unknown": "jobs were still running", "passed": "every job passed"}[result]
    return [evolve(check, kinds=STEP_KINDS, scope="/", remote=True, result=result, detail=detail, output=ending.output)]


def may_have_fixed(output: str) -> bool:
    return "Fixed" in output or " fixed" in output or " corrected" in output or "were modified" in output


def _fixes(intent: Intent, ending: Ending, context: Context) -> list[Fact]:
    check, output = intent.check, ending.output
    assert check
    if ending.skipped or check.kind not in ("lint", "any"):
        return []
    fixed = may_have_fixed(output) and compiled(signs.SOMETHING_FIXED).search(output)
    if not fixed and (not intent.fixes or compiled(signs.NOTHING_FIXED).search(output)):
        return []
    workspace = context.workspace
    language = check.languages[0] if len(check.languages) == 1 else None
    named = [workspace.file(place, by_command=True) for place in check.files]
    files = [workspace.tree(file.location, language) if file.folder else file for file in named]
    return [
        Write(intent.position + 1, intent.line, file, by=check.command, certain=ending.call is not None)
        for file in files or [workspace.tree(check.scope, language)]
    ]
