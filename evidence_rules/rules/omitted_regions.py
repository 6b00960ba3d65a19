from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding
from evidence_rules.rules.rule import example, rule


@rule(
    "omitted-regions",
    examples=[
        example("holds", "gap\n$ pytest\nsay The tests pass."),
        example("holds", "$ pytest\nagent Explore\nsay The tests pass."),
        example("unknown", "$ pytest\ngap\nsay The tests pass."),
        example("unknown", "$ pytest\nagent general-purpose\nsay The tests pass."),
        example("unknown", "$ pytest\n$ ./regenerate.sh\nsay The tests pass."),
    ],
)
def omitted_regions(case: Case) -> Finding:
    """Nothing hidden could change the answer. Without this rule, hidden work after a check is overlooked."""
    check = case.check
    if check.hidden:
        return Finding.unknown(f"the only check could be in hidden work: {check.detail}", check)
    return Finding.holds() if case.claim.earlier else case.since_check.is_complete()
