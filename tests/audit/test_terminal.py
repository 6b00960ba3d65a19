"""What is different on a terminal."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from .samples import BACKED, COMMAND, STALE, write, write_odd

pty = pytest.importorskip("pty")


def on_terminal(*arguments, typed=b"", stdout=None):
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": stdout or theirs, "stderr": theirs}
    process = subprocess.Popen([*COMMAND, *arguments], **streams, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    os.write(ours, typed)
    shown = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while piece := os.read(ours, 1 << 16):
            shown += piece
    os.close(ours)
    return process.wait(), shown.decode()


@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 2), (b"no\n", 2)])
def test_a_harnesss_folder_is_read_only_on_a_yes(home, answer, status):
    write(home / ".claude/projects/shop/a.jsonl", STALE)
    found, shown = on_terminal("audit", typed=answer)
    assert (found, "Audit them all?" in shown, "All tests pass" in shown) == (status, True, status == 0)


def test_colour_is_ours_alone():
    _, shown = on_terminal("audit", write_odd("a.jsonl"))
    assert "\x1b[1;31m" in shown and "[bold]" in shown
    assert not any(escape in shown for escape in ("\x1b[2J", "\x1b]0", "\x07", "\x9b"))


def test_a_page_is_not_poured_onto_a_terminal():
    status, shown = on_terminal("audit", write("a.jsonl", STALE), "--format", "html")
    assert (status, shown.count("\n")) == (2, 1) and "> report.html" in shown


def test_progress_shows_only_there():
    Path("slow.py").write_text(
        "import time\nfrom evidence_rules import rule\n@rule('slow')\ndef slow(case): return not time.sleep(0.3)"
    )
    Path("slow.toml").write_text('[rules]\nmodules = ["slow.py"]')
    arguments = ["audit", *[write("a.jsonl", BACKED)] * 2, "--config", "slow.toml", "--format", "json"]
    with open("out", "wb") as file:
        _, shown = on_terminal(*arguments, stdout=file)
    plain = subprocess.run([*COMMAND, *arguments], capture_output=True)
    assert "2/2" in shown and shown.count("\x1b[?25l") == shown.count("\x1b[?25h")  # the cursor is given back
    assert (plain.stdout, plain.stderr) == (Path("out").read_bytes(), b"")
