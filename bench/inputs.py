"""The files to time, put together from synthetic or real sessions."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count, cycle
from pathlib import Path
from random import Random

from .measuring import BenchError
from .synthetic import ROOT, Session

Sessions = Iterable[Iterable[bytes]]

CLAIM, NO_CLAIM = "All tests pass.", "Shall I go on?"
STALE_FILE = "src/calc.py"

_CWD = re.compile(rb'"cwd": ?"([^"]+)"')
_ID = re.compile(rb'"(?:uuid|parentUuid)": ?"|toolu_')


def real_sessions(folder: Path) -> Iterator[Iterator[bytes]]:
    """The folder's Claude Code sessions over and over, each time with fresh ids, and all in one project."""
    roots = {path: _root(path) for path in sorted(folder.rglob("*.jsonl")) if "subagents" not in path.parts}
    if not any(roots.values()):
        raise BenchError(f"there is no Claude Code transcript in {folder}")
    for n, (path, root) in zip(count(), cycle((path, root) for path, root in roots.items() if root)):
        yield _renamed(path, root, n)


def _root(path: Path) -> bytes | None:
    with path.open("rb") as file:
        return next((found[1] for line in file if b'"parentUuid"' in line and (found := _CWD.search(line))), None)


def _renamed(path: Path, root: bytes, n: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        for line in file:
            yield _ID.sub(rb"\g<0>%d-" % n, line.replace(root, ROOT.encode())).rstrip(b"\n") + b"\n"


def ending(message: str = CLAIM, *, looks_back: bool = False) -> list[bytes]:
    """A last turn whose edit makes its test run stale. One that `looks_back` has news of some earlier task."""
    session = Session(Random(0))
    session.prompt("Please make the change.")
    if looks_back:
        session.prompt("<task-notification><task-id>early</task-id><status>completed</status></task-notification>")
    edit = session.call("Edit", file_path=f"{ROOT}/{STALE_FILE}", old_string="a - b", new_string="a + b")
    session.result(edit, "The file has been updated successfully.", {"filePath": f"{ROOT}/{STALE_FILE}"})
    session.run("pytest", "===== 5 passed in 0.12s =====")
    session.run(f"sed -i 's/a + b/a * b/' {STALE_FILE}")
    session.say(message)
    return session.lines


def write_long(path: Path, sessions: Sessions, megabytes: float, last_turn: list[bytes]) -> Path:
    """One transcript of joined sessions."""
    with path.open("wb") as file:
        for line in (line for session in sessions for line in session):
            if file.tell() >= megabytes * 1e6 and b'"assistant"' in line:
                break
            file.write(line)
        file.writelines(last_turn)
    return path


def write_many(folder: Path, sessions: Sessions, megabytes: float) -> list[Path]:
    """A file for each session."""
    folder.mkdir()
    paths, size = [], 0
    for n, session in enumerate(sessions):
        if size >= megabytes * 1e6:
            break
        paths.append(folder / f"{n:04}.jsonl")
        with paths[-1].open("wb") as file:
            size += sum(map(file.write, session))
    return paths


def write_stops(folder: Path, sessions: Sessions, stops: int) -> list[tuple[Path, str]]:
    """Transcripts that end at a hand-over, each with its last message: one at random from each session that has any."""
    folder.mkdir()
    random, written = Random(0), list[tuple[Path, str]]()
    for session in map(list, sessions):
        if hand_overs := list(_hand_overs(session)):
            end, message = random.choice(hand_overs)
            written.append((folder / f"{len(written):04}.jsonl", message))
            written[-1][0].write_bytes(b"".join(session[:end]))
        if len(written) == stops:
            break
    return written


def _hand_overs(lines: list[bytes]) -> Iterator[tuple[int, str]]:
    """The number of lines up to each message that no call follows in its turn, and its text."""
    last = None
    for number, line in enumerate(lines, 1):
        record = json.loads(line)
        if record.get("type") not in ("user", "assistant") or record.get("isSidechain"):
            continue
        content = record["message"]["content"]
        block = content[-1] if isinstance(content, list) and content else {}
        if record["type"] == "user" and last and block.get("type") != "tool_result":
            yield last
        last = (number, block["text"]) if record["type"] == "assistant" and block.get("type") == "text" else None
    if last:
        yield last


def write_claims(path: Path, claims: int, a_turn: int) -> Path:
    """A transcript in which every message is a claim, and every third is stale."""
    session = Session(Random(0))
    with path.open("wb") as file:
        for n in range(claims):
            if n % a_turn == 0:
                session.prompt("Go on.")
            session.run(f"sed -i 's/{n}/{n + 1}/' src/part_{n % 500}.py")
            if n % 3:
                session.run("pytest -q", f"{n + 1} passed in 0.52s")
            session.say(f"Fixed step {n}. The tests pass.")
            file.writelines(session.lines)
            session.lines.clear()
    return path
