"""Markdown, as a CommonMark parser with GitHub's tables reads it."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evidence_rules import AssistantMessage
from evidence_rules_adapters.reports import markdown

from .samples import BACKED, COMMAND, ROOT, STALE, write

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
ODD = "zz` ``` | \\| <b>zz</b> [zz](x) ![zz](x) @zz **zz**"


def tokens(source):
    return [each for token in PARSER.parse(source) for each in token.children or [token]]


@pytest.mark.parametrize("arguments", [["check"], ["check", "--explain"], ["audit"]])
def test_transcript_text_stands_only_in_code(cli, arguments):
    write("zz`[a](b).jsonl", [AssistantMessage(f"All tests pass with {ODD}", model=ODD)])
    write("b.jsonl", f"$ pytest -k {shlex.quote(ODD)}\nedit src/calc.py\nsay All tests pass.")
    found = tokens(cli(*arguments, "zz`[a](b).jsonl", "b.jsonl", "<zz>", "--format", "markdown").out)
    assert {token.type for token in found if "zz" in token.content} - {"fence"} == {"code_inline"}


@given(st.text("`a *<|\\", min_size=1).map(str.strip).filter(bool))
def test_nothing_ends_a_code_span_or_block(words):
    span = tokens(f"x {markdown.code(words)}")[2]
    [block] = tokens(markdown.block([[(words, "")]]))
    assert (span.type, span.content, block.content) == ("code_inline", words, f"{words}\n")


def test_an_audit_has_its_totals_first_and_lists_only_what_is_blocked(cli):
    out = cli("audit", write("good.jsonl", BACKED), write("bad.jsonl", STALE), "--format", "markdown").out
    assert out.startswith("### Evidence audit: 1 of 2 claims blocked\n")
    assert "| `events` | 1 | 0 | 1 | 50% (9-91) |" in out
    assert "#### Unbacked: `bad.jsonl:" in out and "good.jsonl" not in out


def test_a_large_audit_fits_in_a_comment_and_says_what_it_left_out(cli):
    out = cli("audit", *[write("a.jsonl", STALE)] * 400, "--format", "markdown", "--jobs", "1").out
    left_out = int(re.search(r"(\d+) more did not fit", out)[1])
    assert len(out) < 65_536 and out.count("#### ") + left_out == 400


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
@pytest.mark.parametrize(("story", "status", "heading"), [(BACKED, 0, "#### Backed"), (STALE, 1, "#### Unbacked")])
def test_the_manuals_workflow_step(story, status, heading):
    [step] = re.findall(r"run: evidence-rules (check .*)", (ROOT / "docs/audit.md").read_text("utf-8"))
    write("run.jsonl", story)
    Path("gate.toml").touch()
    environment = os.environ | {"RUNNER_TEMP": ".", "GITHUB_STEP_SUMMARY": "summary.md"}
    run = subprocess.run(["sh", "-c", f"{shlex.join(COMMAND)} {step}"], env=environment)
    assert run.returncode == status and Path("summary.md").read_text().startswith(heading)
