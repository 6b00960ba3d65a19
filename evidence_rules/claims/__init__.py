"""Reads what a message claims and what it admits.

The reader knows no language. `layout` finds the sentences, `lexicon` tags their phrases from the tables in
`languages`, `clauses` settles what is asserted, and `results`, `observations` and `completion` draw the claims.
"""

from evidence_rules.claims.detector import PhraseDetector
from evidence_rules.claims.model import Claim, ClaimDetector, Disclosure, Reading

__all__ = ["Claim", "ClaimDetector", "Disclosure", "PhraseDetector", "Reading"]
