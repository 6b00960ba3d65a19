"""Seeded Claude Code sessions, with the mix of records and sizes that docs/performance.md gives for real ones."""

import json
from collections.abc import Iterator
from itertools import count
from random import Random
from typing import Any

from .prose import COMMANDS, Prose

ROOT = "/home/dev/shop"
_SESSION_BYTES = 410_000
_CALLS_A_TURN = 13
_TOOLS = {"Bash": 30, "Read": 13.5, "Edit": 12, "Grep": 4.5, "Write": 2, "TaskUpdate": 12.5, "Task": 1}
_TOKENS = {"input_tokens": 3, "cache_creation_input_tokens": 412, "cache_read_input_tokens": 58_210}
_USAGE = _TOKENS | {
    "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 412},
    "output_tokens": 96,
    "service_tier": "standard",
    "inference_geo": "not_available",
}


class Session:
    """Writes records as Claude Code does, into `lines`."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.lines: list[bytes] = []
        self._id, self._last, self._clock = self._uuid(), "", count()

    def _uuid(self) -> str:
        digits = self.random.randbytes(16).hex()
        return "-".join([digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]])

    def write(self, record: dict[str, Any]) -> None:
        self.lines.append(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")

    def stamp(self) -> dict[str, str]:
        self._last, tick = self._uuid(), next(self._clock)
        time = f"{tick // 60_000 % 60:02}:{tick // 1_000 % 60:02}.{tick % 1_000:03}"
        return {"uuid": self._last, "timestamp": f"2026-05-04T{tick // 3_600_000:02}:{time}Z"}

    def record(self, kind: str, after: dict[str, Any] | None = None, **members: Any) -> None:
        start = {"parentUuid": self._last or None, "isSidechain": False, "type": kind}
        place = {"userType": "external", "entrypoint": "cli", "cwd": ROOT, "sessionId": self._id, "version": "2.1.81"}
        self.write(start | members | self.stamp() | (after or {}) | place | {"gitBranch": "main", "slug": "calm-otter"})

    def prompt(self, text: str) -> None:
        self.record("user", message={"role": "user", "content": text})

    def reply(self, block: dict[str, Any]) -> dict[str, Any]:
        head = {"model": "synthetic", "id": f"msg_{self._uuid()[:24]}", "type": "message", "role": "assistant"}
        return head | {"content": [block], "stop_reason": None, "stop_sequence": None, "usage": _USAGE}

    def assistant(self, **block: Any) -> None:
        self.record("assistant", message=self.reply(block), requestId=f"req_{self._uuid()[:24]}")

    def say(self, text: str) -> None:
        self.assistant(type="text", text=text)

    def call(self, name: str, **arguments: Any) -> str:
        id = f"toolu_{self.random.randbytes(12).hex()}"
        self.assistant(type="tool_use", id=id, name=name, input=arguments, caller={"type": "direct"})
        return id

    def result(self, id: str, text: str, details: object, failed: bool = False) -> None:
        after = {"toolUseResult": details, "sourceToolAssistantUUID": self._last}
        self.record("user", after, message=_answer(id, text, failed))

    def progress(self, id: str, **data: Any) -> None:
        self.record("progress", data=data, toolUseID=id, parentToolUseID=id)

    def run(self, command: str, output: str = "") -> None:
        self.result(self.call("Bash", command=command), output, _streams(output))


def _answer(id: str, text: str, failed: bool = False) -> dict[str, Any]:
    return {
        "role": "user",
        "content": [{"tool_use_id": id, "type": "tool_result", "content": text, "is_error": failed}],
    }


def _streams(output: str) -> dict[str, Any]:
    return {"stdout": output, "stderr": "", "interrupted": False, "isImage": False, "noOutputExpected": False}


class _Agent(Session):
    def __init__(self, prose: Prose) -> None:
        super().__init__(prose.random)
        self.prose = prose

    def times(self, mean: float) -> range:
        return range(int(self.random.expovariate(1 / mean) + self.random.random()))

    def turn(self) -> None:
        prose, random = self.prose, self.random
        backups = {str(prose["file"]): {"backupFileName": self._uuid()[:18], "version": 1} for _ in self.times(6)}
        snapshot = {"messageId": self._uuid(), "trackedFileBackups": backups}
        self.write({"type": "file-history-snapshot", "messageId": self._uuid(), "snapshot": snapshot})
        self.prompt(prose.lines("Please {v} the {n}. {why}", prose.size(1_500)))
        for _ in self.times(1):
            self.record("user", message={"role": "user", "content": prose.code(1_500)}, isMeta=True)
        for _ in self.times(5):
            self.record("attachment", attachment={"type": "note", "content": prose.lines("{why}", prose.size(700))})
        for _ in self.times(_CALLS_A_TURN):
            if random.random() < 0.32:
                signature = random.randbytes(prose.size(600)).hex()
                self.assistant(type="thinking", thinking=prose.lines("{why}", prose.size(350)), signature=signature)
            if random.random() < 0.35:
                self.say(prose.remark())
            self.use(random.choices(list(_TOOLS), list(_TOOLS.values()))[0])
        self.say(prose.summary())
        self.record("system", subtype="turn_duration", durationMs=prose.size(60_000), isMeta=False)
        self.write({"type": "last-prompt", "lastPrompt": prose.remark(), "sessionId": self._id})

    def use(self, tool: str) -> None:
        prose, failed = self.prose, False
        path, text = f"{ROOT}/{prose['file']}", "The file has been updated successfully."
        details: dict[str, object] | str
        if tool == "Bash":
            _, command, line, last = self.random.choices(COMMANDS, [row[0] for row in COMMANDS])[0]
            id = self.call(tool, command=prose.fill(command), description=prose.fill("{V} the {n}"))
            text, failed = f"{prose.lines(line, prose.size(1_000))}\n{prose.fill(last)}".strip(), "failed" in last
            for seconds in self.times(1.7):
                self.progress(id, type="bash_progress", output=text[:200], fullOutput=text[:200], elapsed=seconds)
            text = f"Exit code 1\n{text}" if failed else text
            details = text if failed else _streams(text)
        elif tool == "Read":
            id, code = self.call(tool, file_path=path), prose.code(5_200)
            text = "\n".join(f"{n:6}→{line}" for n, line in enumerate(code.split("\n"), 1))
            details = {"type": "text", "file": {"filePath": path, "content": code, "startLine": 1}}
        elif tool == "Edit":
            old, new = prose.code(400), prose.code(650)
            id = self.call(tool, file_path=path, old_string=old, new_string=new, replace_all=False)
            patch = [{"oldStart": 1, "newStart": 1, "lines": f"{old}\n{new}".split("\n")}]
            details = {"filePath": path, "oldString": old, "newString": new, "originalFile": prose.code(10_500)}
            details = {**details, "structuredPatch": patch, "userModified": False}
        elif tool == "Write":
            id = self.call(tool, file_path=path, content=(code := prose.code(2_300)))
            details = {"type": "create", "filePath": path, "content": code, "structuredPatch": []}
        elif tool == "Task":
            id = self.call(tool, subagent_type="Explore", description="Explore", prompt=prose.remark())
            self.explore(id)
            text = prose.summary()
            details = {"status": "completed", "content": [{"type": "text", "text": text}]}
        else:
            id, text = self.call(tool, pattern=prose.fill("{v}_{n}"), note=prose.code(400)), prose.code(1_250)
            details = {"mode": "content", "numFiles": 1, "content": text}
        for _ in self.times(2.4):
            hook = {"hookEvent": "PostToolUse", "hookName": f"PostToolUse:{tool}", "command": "~/bin/notify --quiet"}
            self.progress(id, type="hook_progress", **hook)
        self.result(id, text, details, failed)

    def explore(self, parent: str) -> None:
        for _ in self.times(5):
            id, arguments = f"toolu_{self.random.randbytes(12).hex()}", {"file_path": f"{ROOT}/{self.prose['file']}"}
            call = self.reply({"type": "tool_use", "id": id, "name": "Read", "input": arguments})
            for role, message in (("assistant", call), ("user", _answer(id, self.prose.code(6_000)))):
                self.progress(parent, message={"type": role, "message": message} | self.stamp(), type="agent_progress")


def sessions(seed: int) -> Iterator[list[bytes]]:
    """Sessions without end, each as its lines."""
    prose = Prose(Random(seed), ROOT)
    while True:
        agent, size = _Agent(prose), prose.random.uniform(0.15, 1.2) * _SESSION_BYTES
        while sum(map(len, agent.lines)) < size:
            agent.turn()
        yield agent.lines
