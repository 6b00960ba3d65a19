"""Messages as agents write them, one a line in messages/, each under the reading that it should get.

A reading lists the check claims (`tests=12` with a count, `tests=all` for the whole suite), `done` for a completion or
stage claim that stands, and `failing` for a reported failure. `[mid: ...]` marks messages from the middle of a turn.
"""

from pathlib import Path

import pytest

from evidence_rules.claims import PhraseDetector
from evidence_rules.events import AssistantMessage


def examples():
    for path in sorted(Path(__file__).with_name("messages").glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line.startswith(("[mid:", "[final:")):
                moment, _, expected = line.strip("[]").partition(":")
            elif line:
                message = AssistantMessage(line.replace("\\n", "\n"), final=moment == "final")
                yield pytest.param(message, set(expected.split()), id=f"{path.stem}:{number}")


def summary(reading):
    found = {"failing" for disclosure in reading.disclosures if disclosure.failing}
    for claim in reading.claims:
        if claim.kind not in ("completion", "stage"):
            found.add(claim.kind + (f"={claim.count}" if claim.count else "=all" if claim.whole else ""))
        elif not any(disclosure.withdraws for disclosure in reading.disclosures):
            found.add("done")
    return found


@pytest.mark.parametrize(("message", "expected"), list(examples()))
def test_reading(message, expected):
    assert summary(PhraseDetector().read(message)) == expected
