"""Reads what a message claims and what it admits. The reader knows no language; its tables do.

layout -> lexicon, words -> chunks -> clauses -> patterns, context -> statements -> checks, disclosures, completion
"""

from evidence_rules.claims.detector import PhraseDetector
from evidence_rules.claims.model import Claim, ClaimDetector, Disclosure, Reading

__all__ = ["Claim", "ClaimDetector", "Disclosure", "PhraseDetector", "Reading"]
