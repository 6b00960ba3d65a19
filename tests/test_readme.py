"""The exchange on the README's first screen is what the gate really says."""

import re
from pathlib import Path

from evidence_rules import Gate
from evidence_rules.testing import story

README = (Path(__file__).parent.parent / "README.md").read_text(encoding="utf-8")


def test_the_opening_exchange_is_the_gates_own():
    exchange = re.search(r"```text\n(.*?)\n```", README, re.DOTALL)[1].replace("\n       ", "\n")
    claim, feedback, run, admission = re.split(r"(?:^|\n)(?:agent|gate) +", exchange)[1:]
    first = f"$ pytest -q\nedit src/shipping.py\nsay {claim}\n"
    rerun = run.replace("\n", "\n| ")

    assert Gate().check(story(first)).feedback == feedback
    assert not Gate().check(story(f"{first}{rerun}\nexit 1\nsay {admission}")).blocked
