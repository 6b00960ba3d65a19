"""Whole last messages, in handovers/, each under a line that gives what the gate should take from it.

The line lists the kinds that always count, then `done` if the change is handed over or `held` if it is not. With
neither, the message is about no change. `MISS` marks a message that is known to be misread.
"""

from pathlib import Path

import pytest

from evidence_rules.claims import PhraseDetector
from evidence_rules.events import AssistantMessage


def examples():
    for path in sorted(Path(__file__).with_name("handovers").glob("*.txt")):
        for number, entry in enumerate(("\n" + path.read_text(encoding="utf-8")).split("\n==")[1:], 1):
            heading, _, text = entry.partition("\n")
            marks = [pytest.mark.xfail(strict=True)] if "MISS" in heading else []
            yield pytest.param(text.strip(), set(heading.split()) - {"MISS"}, id=f"{path.stem}:{number}", marks=marks)


def summary(text, expected):
    reading = PhraseDetector().read(AssistantMessage(text, final=True))
    kinds = {claim.kind for claim in reading.claims}
    found = kinds - {"completion", "stage"}
    if len(found) > 1 and "checks" not in expected:
        found.discard("checks")  # it asks for no more than a named kind does
    if expected & {"done", "held"}:
        stands = kinds & {"completion", "stage"} and not any(one.withdraws for one in reading.disclosures)
        found.add("done" if stands else "held")
    return found


@pytest.mark.parametrize(("text", "expected"), list(examples()))
def test_reading(text, expected):
    assert summary(text, expected) == expected
