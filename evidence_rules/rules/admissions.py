"""Whether a message admits that it has not done what a rule asks for."""

import re
from collections.abc import Iterable

from evidence_rules.patterns import compiled, words
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding

# Too common to say which duty is meant.
_VAGUE = frozenset(words("test tests spec specs src app lib run exec make npm python check the all"))
_CLAIMS_OF_A_PASS = ("tests", "checks", "behaviour")
_OTHER_CHECKS = ("lint", "types", "build")
# The reader finds admissions about checks. A team's duty may be any deed, so these English forms count as well.
_SHORTFALL = (
    r"(?i)\b(?:(?:did|could|can?|ha(?:ve|s|d)|was|were|is|are|['’]ve) ?(?:not|n['’]t)|not yet|never|unable to|without) "
    r"(?:\w+ ){0,3}"
    r"(?:run|ran|tak|check|test|verif|appl|reproduc|measur|reach|meet|captur|look)"
    r"|\bnot (?:run|applied|checked|tested|measured|taken)\W*\Z"
    r"|\bno (?:\w+ ){1,3}(?:was|were|has been) (?:run|taken|measured|written)\b"
    r"|\b(?:below|short of|under) (?:the |our |your )?(?:required |\d|threshold|minimum|target)"
)
_CLAUSE_END = r"[\n;]|[.!?](?:\s|$)|,? (?:but|though|although) "


def topics_in(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the words by which a message could name these commands, paths or globs."""
    found = [word for text in texts for word in compiled(r"[^\W_]{3,}").findall(text.lower())]
    return tuple(dict.fromkeys(word for word in found if word not in _VAGUE))


def admits(case: Case, *topics: str) -> Finding:
    """The message says that something of this name was not done or still fails, or that nothing was checked."""
    claims_a_pass = any(claim.kind in _CLAIMS_OF_A_PASS for claim in case.reading.claims)
    for disclosure in case.disclosures:
        is_about_another_check = disclosure.about in _OTHER_CHECKS and disclosure.about not in topics
        is_sweeping = disclosure.withdraws and disclosure.about in (None, "tests") and not claims_a_pass
        if is_sweeping or (_names(disclosure.text, topics) and not is_about_another_check):
            return Finding.holds("the message admits it")
    for clause in compiled(_CLAUSE_END).split(case.message.text):
        if _names(clause, topics) and compiled(_SHORTFALL).search(clause):
            return Finding.holds("the message admits it")
    return Finding.fails(f"the message admits nothing about {' or '.join(topics)}")


def _names(text: str, topics: tuple[str, ...]) -> bool:
    """Return True if a word of the text starts with a topic, singular or plural."""
    stems = (re.escape(topic.removesuffix("s") if len(topic) > 4 else topic) for topic in topics)
    return any(compiled(f"(?i)(?<![a-z]){stem}").search(text) for stem in stems)
