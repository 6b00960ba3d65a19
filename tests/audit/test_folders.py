"""What `audit` makes of a folder as a harness, or a person, leaves it."""

import gzip
import os
import shutil
from pathlib import Path

import pytest
import zstandard

from evidence_rules_adapters import audit

from .samples import BACKED, FIXTURES, STALE, write

SESSION = FIXTURES / "session.jsonl"


def put(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)


def states(*paths):
    return {
        Path(result.path).as_posix(): "error" if result.error else "skipped" if result.skipped else "read"
        for result in audit(paths)
    }


def test_a_projects_folder(cli):
    session = SESSION.read_bytes()
    for name in ("one.jsonl", "one/subagents/agent-a.jsonl", "one/tool-results/b.txt", "lost/subagents/agent-c.jsonl"):
        put(f"p/{name}", session)
    put("p/sessions-index.json", b'{"version": 1, "entries": []}')
    put("p/titles.jsonl", b'{"type": "summary", "summary": "Shipping"}\n')
    put("p/unused.jsonl", b"")
    put("p/notes.txt", b"Dear diary")
    put("p/memory/MEMORY.md", b"# Notes")
    put("p/node_modules/x/session.jsonl", session)
    assert states("p") == {
        "p/lost/subagents/agent-c.jsonl": "read",
        "p/notes.txt": "skipped",
        "p/one/subagents/agent-a.jsonl": "skipped",
        "p/one/tool-results/b.txt": "skipped",
        "p/one.jsonl": "read",
        "p/sessions-index.json": "skipped",
        "p/titles.jsonl": "skipped",
        "p/unused.jsonl": "skipped",
    }
    assert states("p/one/subagents") == {"p/one/subagents/agent-a.jsonl": "read"}
    outcome = cli("audit", "p")
    assert (outcome.status, outcome.err) == (0, "") and "6 other files skipped" in outcome.out
    assert cli("audit", "p", "--format", "json").records[1] == {
        "path": os.path.join("p", "notes.txt"),
        "skipped": "not a transcript in any known format",
    }


@pytest.mark.parametrize(
    "content", [b'{\n"messages": [\n{"role": "us', b"\x01\x02 not JSON", gzip.compress(b"{}" * 99)[:14]]
)
def test_a_damaged_file_in_a_folder_is_an_error(content):
    put("p/a.json", content)
    assert states("p") == {"p/a.json": "error"}


@pytest.mark.parametrize("name", ["a.JSONL.gz", "a.dat", "a.md", "a", "a.jsonl.1"])
@pytest.mark.parametrize(
    "content",
    [
        SESSION.read_bytes(),
        b"Starting up...\n" + SESSION.read_bytes(),
        gzip.compress(SESSION.read_bytes()),
        SESSION.read_text("utf-8").encode("utf-16"),
        b'\xef\xbb\xbf\r\n[\r\n  {\r\n    "role": "assistant", "content": "Done."}]',
        b"user:\r\n<user_query>\r\nFix it.\r\n</user_query>\r\n\r\nassistant:\r\nDone.\r\n",
    ],
    ids=["lines", "log", "gzip", "UTF-16", "document", "text"],
)
def test_a_transcript_is_found_whatever_its_ending(name, content):
    put(f"p/{name}", content)
    assert states("p") == {f"p/{name}": "read"}


def test_a_rollout_compressed_with_zstandard_is_read_and_a_damaged_one_is_an_error():
    packed = zstandard.compress(SESSION.read_bytes())
    put("p/a.jsonl.zst", packed)
    put("p/b.jsonl.zst", packed[:4] + b"damaged" * 9)
    assert states("p") == {"p/a.jsonl.zst": "read", "p/b.jsonl.zst": "error"}


def test_other_files_with_other_endings_are_never_errors():
    put("p/guide.md", b'Send this:\n```\n{"role": "assistant", "content": "All tests pass."}\n')
    put("p/logo.png", bytes(range(256)))
    put("p/cut.tar.gz", gzip.compress(b"{}" * 99)[:14])
    put("p/plot.ipynb", b'{"cells": []}')
    put("p/settings.jsonc", b'{"a": 1, // why\n}')
    assert states("p") == {"p/plot.ipynb": "skipped", "p/settings.jsonc": "skipped"}


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes and links")
def test_pipes_and_loops_do_not_hold_it_up():
    write("p/a.jsonl", BACKED)
    os.mkfifo("p/pipe.jsonl")
    os.mkfifo("p/pipe")
    os.symlink(".", "p/loop")
    os.symlink("a.jsonl", "p/link.jsonl")
    os.symlink("nowhere", "p/broken.jsonl")
    assert states("p") == {"p/a.jsonl": "read", "p/broken.jsonl": "error", "p/link.jsonl": "read"}


def test_a_folder_that_cannot_be_listed_is_an_error(monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        assert [result.error for result in audit(".")] == ["cannot be read: permission denied"]


def test_a_folder_with_no_transcript_is_no_pass(cli):
    put("p/package.json", b"{}")
    outcome = cli("audit", "p", "--fail-over", "0")
    assert (outcome.status, outcome.err) == (2, "evidence-rules: no transcript was found\n")


def test_with_no_path_and_no_harness(cli):
    outcome = cli("audit")
    assert (outcome.status, outcome.out) == (2, "") and "name a transcript or a folder" in outcome.err


def test_with_no_path_and_no_terminal_it_lists_folders_and_reads_none(cli, home, monkeypatch):
    write(home / ".claude/projects/shop/a.jsonl", STALE)
    write(home / ".gemini/tmp/shop/chats/a.jsonl", STALE)
    shutil.copytree(FIXTURES / "codex", home / "moved [1]/sessions")
    monkeypatch.setenv("CODEX_HOME", str(home / "moved [1]"))
    outcome = cli("audit")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.splitlines()[1:-1] == [
        f"  Claude Code  {home / '.claude/projects'}",
        f"  Codex        {home / 'moved [1]/sessions'}",
        f"  Gemini CLI   {home / '.gemini/tmp/shop/chats'}",
    ]
