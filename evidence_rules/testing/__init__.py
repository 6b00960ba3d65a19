"""Test rules and gates with transcripts of a few lines.

Only `check_rule` and the `strategies` module need Hypothesis, which the `testing` extra installs.
"""

from evidence_rules.testing.checking import check_examples, check_rule
from evidence_rules.testing.laws import RuleCheckError
from evidence_rules.testing.notation import StoryCase, StoryError, parse_cases
from evidence_rules.testing.outcomes import finding_of, outcome_of
from evidence_rules.testing.steps import Step, edit, gap, run, say, user, write
from evidence_rules.testing.stories import Story, story

__all__ = [
    "RuleCheckError",
    "Step",
    "Story",
    "StoryCase",
    "StoryError",
    "check_examples",
    "check_rule",
    "edit",
    "finding_of",
    "gap",
    "outcome_of",
    "parse_cases",
    "run",
    "say",
    "story",
    "user",
    "write",
]
