from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding
from evidence_rules.rules.rule import example, rule


@rule(
    "check-kind",
    examples=[
        example("holds", "edit src/cart.py\n$ pytest\nsay The tests pass."),
        example("holds", "edit main.go\n$ go test ./...\nsay It builds."),
        example("fails", "edit src/cart.py\n$ ruff check .\nsay The tests pass."),
        example("fails", "write logo.svg\n$ xmllint --noout logo.svg\nsay The logo renders correctly."),
    ],
)
def check_kind(case: Case) -> Finding:
    """The check is of a kind that the claim accepts."""
    check = case.check
    if not any(kind in case.needs for kind in check.kinds):
        return Finding.fails(f"no {case.needs[0]} check ran; {check.command} is a {check.kind} check", check)
    if case.claim.remote and not (check.remote or check.hidden or any("ci" in word.split(":") for word in check.argv)):
        return Finding.fails(f"no CI status was read; {check.command} ran locally", check)
    return Finding.holds()
