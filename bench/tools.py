"""The two tools, each installed from a wheel into an environment of its own."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from .inputs import CLAIM, STALE_FILE
from .measuring import BenchError, Cost, run
from .synthetic import ROOT

RIVAL = "proof-of-done==0.1.1"


def install(requirement: str, folder: Path) -> Path:
    """A fresh environment's folder of programs. pip builds a wheel of a source tree, and compiles what it installs."""
    python = folder / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", "--python", str(python)]
    for command in ([sys.executable, "-m", "venv", "--without-pip", str(folder)], [*pip, "install", requirement]):
        if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
            raise BenchError(f"{requirement} could not be installed: {done.stderr[-500:].strip()}")
    return python.parent


class Tool:
    """Its methods give the cost of a run, and raise `BenchError` unless the output shows that the work was done."""

    program: str

    def __init__(self, programs: Path, home: Path) -> None:
        self.python, self.command, self.home = programs / "python", programs / self.program, home
        home.mkdir()

    def hook_arguments(self) -> list[object]:
        raise NotImplementedError

    def audited(self, output: str) -> tuple[int, int]:
        """How many files an audit read, and how many claims it objected to."""
        raise NotImplementedError

    def stop(self, transcript: Path, message: str) -> tuple[Cost, str]:
        """The cost of one run of the hook, and its reply."""
        # Under a known session id, a tool could stop judging once it had blocked often enough.
        payload = {"session_id": str(uuid4()), "hook_event_name": "Stop", "stop_hook_active": False}
        payload |= {"transcript_path": str(transcript), "cwd": ROOT, "last_assistant_message": message}
        return run([self.python, "-I", "-c", *self.hook_arguments()], self.home, json.dumps(payload))

    def stops(self, hand_overs: Sequence[tuple[Path, str]]) -> Cost:
        """The total cost of many stops, to some of which the tool must object."""
        costs, replies = zip(*(self.stop(*each) for each in hand_overs), strict=True)
        if not 0 < sum(reply.strip() not in ("", "{}") for reply in replies) < len(replies):
            raise BenchError(f"{self.program} gave the same answer to every stop")
        return Cost(sum(each.cpu for each in costs), sum(each.wall for each in costs), max(each.peak for each in costs))

    def hook(self, transcript: Path, message: str) -> Cost:
        cost, reply = self.stop(transcript, message)
        if not is_right_reply(reply, message):
            raise BenchError(f"{self.program} did not judge {transcript.name} rightly: {reply.strip()!r}")
        return cost

    def audit(self, files: Sequence[Path]) -> Cost:
        cost, output = run([self.command, "audit", *files, "--format", "json"], self.home)
        read, objections = self.audited(output)
        if read != len(files) or not objections:
            raise BenchError(f"{self.program} read {read} of {len(files)} files, and objected to {objections} claims")
        return cost


def is_right_reply(reply: str, message: str) -> bool:
    """Only a tool that has read the transcript can name the file that made the claim stale."""
    return STALE_FILE in reply and "pytest" in reply if message == CLAIM else reply.strip() in ("", "{}")


class Ours(Tool):
    program = "evidence-rules"

    def hook_arguments(self) -> list[object]:
        return ["from evidence_rules_adapters.cli import main; main()", "hook", "claude-code"]

    def audited(self, output: str) -> tuple[int, int]:
        totals = json.loads(output.splitlines()[-1])["totals"]
        return totals["files"] - totals["errors"], totals["unbacked"]


class Rival(Tool):
    program = "proof-of-done"

    def hook_arguments(self) -> list[object]:
        return ["import sys;from proof_of_done.hook import main;sys.exit(main())", "stop", "--data-dir", self.home]

    def audited(self, output: str) -> tuple[int, int]:
        report = json.loads(output)
        return report["files_processed"], report["unsupported_total"]
