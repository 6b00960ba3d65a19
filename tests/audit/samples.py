"""Transcripts to audit, and things to plug into a gate that a worker can import."""

import json
import os
import sys
from pathlib import Path

from evidence_rules import AssistantMessage, Edit, Shell, ToolCall, ToolResult, UserMessage, rule
from evidence_rules.claims import PhraseDetector
from evidence_rules.testing import Story
from evidence_rules_adapters import write_events

ROOT = Path(__file__).parent.parent.parent
FIXTURES = ROOT / "fixtures"
COMMAND = [sys.executable, "-m", "evidence_rules_adapters.cli"]

BACKED = "edit src/calc.py\n$ pytest\nsay All tests pass."
STALE = "$ pytest\nedit src/calc.py\nsay All tests pass."
FAILED = "edit src/calc.py\n$ pytest\n  exit 1\nsay All tests pass."
HIDDEN = "edit src/calc.py\n$ pytest\ngap\nsay All tests pass."
SILENT = "say Let me look."
TWO_RULES = "$ pytest\nedit src/calc.py\n$ mypy\n  exit 1\nsay All tests pass. Types pass."

SECRET = "ghp_" + "a1B2" * 9
ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b31m\u202e\ud800"
MARKUP = "</script><img src=x onerror=alert(1)><!--[bold]{{7*7}}"


def write(path, story):
    """Save a story, or events, in our own format. The first line is its header."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        write_events(Story(story).events if isinstance(story, str) else story, file)
    return str(path)


def conversation(said, output="3 passed in 0.1s", **details):
    """An edit, a passing test run, and a message."""
    calls = [ToolCall(Edit("src/calc.py"), id="1"), ToolResult("1"), ToolCall(Shell("pytest"), id="2")]
    return [UserMessage("Fix it."), *calls, ToolResult("2", output, 0), AssistantMessage(said, **details)]


def write_without_results(path):
    return write(path, [each for each in conversation("All tests pass.") if not isinstance(each, ToolResult)])


def write_document(path):
    """One JSON document, whose second message is many lines down."""
    messages = [{"role": "user", "content": "Fix it."}, {"role": "assistant", "content": "All tests pass."}]
    Path(path).write_text(json.dumps(messages, indent=2))
    return path


def write_odd(path):
    """A transcript with a secret, terminal escapes and markup in its claim, its command, a path and a record's type."""
    odd = f"{SECRET} {ESCAPES} {MARKUP}"
    events = [
        UserMessage("Fix it."),
        ToolCall(Shell(f"pytest --token {SECRET} --tag '{odd}'"), id="1"),
        ToolResult("1", "3 passed in 0.1s", 0),
        ToolCall(Edit(f"src/{SECRET} {ESCAPES}<b>.py"), id="2"),
        ToolResult("2"),
        AssistantMessage(f"All tests pass with {odd}"),
    ]
    write(path, events)
    with open(path, "a") as file:
        print(json.dumps({"type": f"{ESCAPES}<i> {SECRET}"}), file=file)
    return path


@rule("no-pytest")
def no_pytest(case):
    return case.check.tool != "pytest"


class Touchy:
    def read(self, message):
        if "look" in message.text:
            raise RuntimeError(f"no looking at {SECRET}")
        return PhraseDetector().read(message)


def process_and_verdict(result):
    return os.getpid(), result.decisions[-1].verdict
