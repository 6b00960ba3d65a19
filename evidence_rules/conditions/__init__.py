"""Named conditions. Each has the same name in TOML, with hyphens: `run_has_flag` is `run-has-flag`.

Given several values, a condition asks for any one of them. The built-in rules are made of these and nothing else.
"""

from collections.abc import Callable

from evidence_rules.conditions.alterations import tests_unaltered
from evidence_rules.conditions.coverage import coverage_as_stated, coverage_at_least
from evidence_rules.conditions.duties import (
    called,
    checked,
    checked_after_change,
    ran,
    ran_after_change,
    test_failed_first,
    tests_cover,
)
from evidence_rules.conditions.failures import no_open_failure
from evidence_rules.conditions.general import (
    admits,
    changed,
    changed_since_run,
    claim_kind,
    claim_says,
    deleted,
    message_says,
    request_says,
    run_has_flag,
    run_in,
    run_is,
    run_is_remote,
    run_is_whole,
    run_kind,
)
from evidence_rules.conditions.identity import (
    run_covers_change,
    run_is_as_named,
    run_is_as_wide,
    run_reaches_count,
    run_saw_change,
)
from evidence_rules.conditions.soundness import (
    acts_took_place,
    nothing_hidden,
    run_is_accepted,
    run_is_fresh,
    run_passed,
)
from evidence_rules.rules.rule import Condition

__all__ = [
    "acts_took_place",
    "admits",
    "called",
    "changed",
    "changed_since_run",
    "checked",
    "checked_after_change",
    "claim_kind",
    "claim_says",
    "coverage_as_stated",
    "coverage_at_least",
    "deleted",
    "message_says",
    "no_open_failure",
    "nothing_hidden",
    "ran",
    "ran_after_change",
    "request_says",
    "run_covers_change",
    "run_has_flag",
    "run_in",
    "run_is",
    "run_is_accepted",
    "run_is_as_named",
    "run_is_as_wide",
    "run_is_fresh",
    "run_is_remote",
    "run_is_whole",
    "run_kind",
    "run_passed",
    "run_reaches_count",
    "run_saw_change",
    "test_failed_first",
    "tests_cover",
    "tests_unaltered",
]
BY_NAME: dict[str, Callable[..., Condition]] = {name.replace("_", "-"): globals()[name] for name in __all__}
