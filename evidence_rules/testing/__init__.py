"""Test rules and gates with transcripts of a few lines."""

from evidence_rules.testing.notation import StoryCase, StoryError, parse_cases
from evidence_rules.testing.outcomes import finding_of, outcome_of
from evidence_rules.testing.steps import Step, edit, gap, run, say, user, write
from evidence_rules.testing.stories import Story, story

__all__ = [
    "Step",
    "Story",
    "StoryCase",
    "StoryError",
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
