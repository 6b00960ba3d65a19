import re
from enum import Enum
from pathlib import Path

import attrs
import pytest

import evidence_rules
from evidence_rules.claims import Disclosure, Reading
from evidence_rules.rules.window import Window

REFERENCE = (Path(__file__).parents[2] / "docs" / "rule-reference.md").read_text(encoding="utf-8")
NAMES = """Attempt Basis Case Check Checker Checkout Claim ClaimKind File Finding Hidden Origin Remedy Result Run
    Selection ToolUse WayOut Write Writer"""


def public_names(kind):
    if issubclass(kind, Enum):
        return list(kind.__members__)
    fields = [field.name for field in attrs.fields(kind)] if attrs.has(kind) else []
    return [name for name in (*fields, *vars(kind)) if not name.startswith("_")]


@pytest.mark.parametrize(
    "kind", [*(getattr(evidence_rules, name) for name in NAMES.split()), Disclosure, Reading, Window]
)
def test_all_that_a_rule_can_meet_is_in_the_reference(kind):
    assert [name for name in public_names(kind) if not re.search(f"[`.]{name}[`(]", REFERENCE)] == []


def test_every_field_of_a_rule_is_in_the_reference():
    assert [field.name for field in attrs.fields(evidence_rules.Rule) if f"`{field.name}`" not in REFERENCE] == []
