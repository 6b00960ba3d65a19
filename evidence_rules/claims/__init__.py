"""Reads what a message claims and what it admits.

The reader knows no language. In the order of the work:

    layout          Markdown -> sentences, each with the line that introduces it
    cues            a glance at plain words, which decides what is worth reading
    lexicon         words -> tagged phrases, from the tables in `languages` and from `literals`
    clauses         which words are asserted, and which denied
    outcomes        what one clause says came of a check
    results         the checks that each outcome covers
    checks, loose, observations, completion, disclosures -> the reading
"""

from evidence_rules.claims.detector import PhraseDetector
from evidence_rules.claims.model import Claim, ClaimDetector, Disclosure, Reading

__all__ = ["Claim", "ClaimDetector", "Disclosure", "PhraseDetector", "Reading"]
