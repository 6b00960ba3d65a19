from evidence_rules.facts.model import Write
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding
from evidence_rules.rules.rule import example, rule


@rule(
    "latest-write",
    examples=[
        example("holds", "edit src/cart.py\n$ pytest\nedit README.md\nsay The tests pass."),
        example("fails", "$ pytest\nedit src/cart.py\nsay The tests pass."),
        example("fails", "$ pytest && sed -i s/1/2/ src/cart.py\nsay The tests pass."),
        example("unknown", "$ pytest\n$ cp /tmp/cart.py src/cart.py\nlost\nsay The tests pass."),
    ],
)
def latest_write(case: Case) -> Finding:
    """The check started after the last write to anything that it covers."""
    if case.claim.earlier:
        return Finding.holds()
    check = case.check
    moment = "the last push" if check.remote else check.command.replace("{", "{{").replace("}", "}}") + " ran"
    since = case.since_check if check.files else case.since_check.without_inert_files()
    return since.has_no(Write, lambda write: case.outdates(write, check), reason="{.file} changed after " + moment)
