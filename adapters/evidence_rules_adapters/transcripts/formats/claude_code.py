"""Claude Code's session files, read in file order: following `parentUuid` would lose parallel calls."""

import re
from collections.abc import Iterable
from functools import partial

from evidence_rules.events import Delegate, Invoke, Shell

from ..bounds import is_cut
from ..calls import Background, Pending, State
from ..recorder import Recorder
from ..values import (
    QUIET_BLOCKS,
    JsonObject,
    as_object,
    between,
    blocks_of,
    first,
    seconds,
    string,
    text_of,
    word_after,
)
from .claude_results import flagged_result, subagent_records, unflagged_result, whole_output, workflow_records

_BOOKKEEPING = frozenset(
    """system summary file-history-snapshot file-history-delta last-prompt permission-mode mode ai-title custom-title
    agent-name agent-color agent-setting bridge-session pr-link tag worktree-state call-started tools-used api-request
    api-request-shape api-request-blob api-request-route relocated atis-latch cost-state""".split()  # noqa: SIM905
)
_NOT_WORTH_DECODING = (
    *('{"type":"hook_progress"', '{"type":"bash_progress"', '{"type":"mcp_progress"', '{"type":"hook_success"'),
    *('{"type":"skill_listing"', '{"messageId":'),
)
_UNNUMBERED = ("0.", "1.", "2.0.")  # versions that may give a failed command no exit status
_SHELLS = ("Bash", "PowerShell", "Monitor")
_MOVES = {"EnterWorktree": "worktreePath", "ExitWorktree": "restoredCwd"}
_ENDINGS: dict[str, State] = {
    "completed": "finished",
    "failed": "failed",
    "killed": "interrupted",
    "stopped": "interrupted",
}


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        out.prefilter.learn(("data", "attachment", "snapshot"), _NOT_WORTH_DECODING, marker="message")
        self.now = ""
        self.version = "0."
        self.seen: set[object] = set()
        self.has_main_thread = False
        self.prompts: dict[str, str] = {}  # a subagent's prompt -> the call that started it
        self.threads: dict[str, str] = {}  # an inline subagent's latest records -> the same
        self.child_calls: dict[str, int] = {}
        self.agents: dict[str, str] = {}  # a delegating call -> its subagent's id
        self.agent_named: dict[str, str] = {}  # the name that a subagent was given -> its id
        self.names: dict[str, str] = {}  # a delegating call -> that name
        self.background: Background[object] = Background()  # by the call that started each
        self.output_paths: dict[str | None, str] = {}
        self.typed_command: object = None
        self.handed_back = False  # a subagent has given its report, and what else it says goes to nobody
        self.queued: list[str] = []  # notifications that the agent has yet to be given
        self.notified: set[int] = set()  # their hashes, as the record that delivers one repeats it

    def feed(self, record: JsonObject) -> None:
        kind = record.get("type")
        if kind == "assistant" or kind == "user":
            self.now, self.version = record.get("timestamp") or "", record.get("version") or self.version
            if self.background and not self.adds_words(record["message"]):
                self.catch_up()
            if self.queued and (kind == "user" or not text_of(record["message"]["content"])):
                self.read_queue()
            self.conversation(record, self.inline_parent(record))
        elif kind == "progress":
            self.progress(record)
        elif kind == "attachment":
            self.attachment(record)
        elif kind == "queue-operation":
            self.queue_operation(record)
        elif kind not in _BOOKKEEPING:
            self.out.unknown(kind, record)

    def progress(self, record: JsonObject) -> None:
        nested = record["data"].get("message")
        if record["data"].get("type") in ("agent_progress", "skill_progress") and isinstance(nested, dict):
            self.out.cwd = record.get("cwd") or self.out.cwd
            if nested.get("type") in ("assistant", "user"):
                self.conversation(nested, self.delegate_id(record["parentToolUseID"]))

    def attachment(self, record: JsonObject) -> None:
        attachment = record["attachment"]
        if attachment.get("type") == "queued_command":
            self.now = record.get("timestamp") or ""
            self.prompt(text_of(attachment["prompt"]), attachment, attachment.get("commandMode") in ("prompt", None))
        elif attachment.get("type") in ("edited_text_file", "edited_image_file"):
            self.out.changed([attachment["filename"]])

    def queue_operation(self, record: JsonObject) -> None:
        """Some versions keep no other record of a notification. It waits while the agent only speaks, unaware of it."""
        self.now = record.get("timestamp") or self.now
        if record.get("operation") != "enqueue":
            self.read_queue()
        elif (text := text_of(record.get("content"))).lstrip().startswith("<task-notification>"):
            self.queued += text.split("<task-notification>")[1:]

    def read_queue(self) -> None:
        queued, self.queued = self.queued, []
        for notice in queued:
            self.notification(notice)
            self.notified.add(_identity(notice))

    def adds_words(self, message: JsonObject) -> bool:
        """Return whether this is a further part of what the agent just said, which nothing may come between."""
        return self.out.is_saying(message.get("id")) and bool(text_of(message["content"]))

    def catch_up(self) -> None:
        self.read_children(self.background.until(seconds(self.now)))

    def read_children(self, records: Iterable[tuple[str, object]]) -> None:
        cwd = self.out.cwd
        for parent, record in records:
            self.out.read(record, partial(self.child_record, parent))
        self.out.cwd = cwd

    def delegate_id(self, id: object) -> str:
        pending = self.out.calls.get(id)
        return (pending.id if pending else None) or string(id)

    def inline_parent(self, record: JsonObject) -> str | None:
        """Return the call whose subagent wrote this record. A file with no main thread is read as the agent's own."""
        if not record.get("isSidechain"):
            self.has_main_thread = True
            return None
        if not self.has_main_thread:
            return None
        parent = self.threads.get(record.get("parentUuid") or "")
        parent = parent or self.prompts.get(text_of(record["message"]["content"])[:500])
        parent = self.threads[record.get("uuid") or "?"] = parent or next(reversed(self.prompts.values()), "subagent")
        return parent

    def conversation(self, record: JsonObject, parent: str | None) -> None:
        out, content = self.out, record["message"]["content"]
        if parent is not None:
            if record["type"] == "assistant":  # its prompt alone does not show that its work is recorded
                self.child_calls.setdefault(parent, 0)
        elif (uuid := record.get("uuid")) and uuid != "REDACTED":
            if uuid in self.seen:  # a resumed session repeats records
                return
            self.seen.add(uuid)
        out.cwd = record.get("cwd") or out.cwd
        answered = False
        for block in blocks_of(content):
            kind = block["type"]
            if kind == "tool_use":
                self.tool_use(block, parent)
            elif kind == "tool_result":
                self.tool_result(block, record.get("toolUseResult") or record.get("tool_use_result"))
                answered = True
            elif kind == "text":
                if record["type"] == "assistant" and parent is None:
                    self.say(block["text"], record)
            elif kind not in QUIET_BLOCKS:
                out.unknown(f"block/{kind}", block)
        if record["type"] != "assistant":
            self.heard(text_of(content), record, parent, answered)

    def say(self, text: str, record: JsonObject) -> None:
        message = record["message"]
        is_notice = message.get("model") == "<synthetic>" or record.get("isApiErrorMessage")
        if not is_notice and not self.handed_back:
            self.out.model = message.get("model")
            self.out.say(text, reply=message.get("id") or self.out.line)

    def heard(self, text: str, record: JsonObject, parent: str | None, with_results: bool) -> None:
        if parent is None and (text or not with_results):
            self.prompt(text, record, not with_results)
        elif text.startswith("<task-notification>"):
            self.notification(text)  # to a subagent, of its own background work

    def prompt(self, text: str, record: JsonObject, typed: bool) -> None:
        out, self.handed_back = self.out, False
        if text.startswith("<bash-input>"):
            self.typed_command = out.user_command(between(text, "bash-input") or "")
        elif text.startswith(("<bash-stdout>", "<bash-stderr>")) and self.typed_command:
            streams = between(text, "bash-stdout"), between(text, "bash-stderr")
            out.result(self.typed_command, "\n".join(filter(None, streams)))
        else:
            origin = as_object(record.get("origin")).get("kind", "human")
            injected = record.get("isMeta") or record.get("isCompactSummary") or record.get("isSynthetic")
            out.user(text, human=typed and not injected and origin == "human")
            if text.lstrip().startswith(("<task-notification>", "<system-reminder>", "[SYSTEM")) or origin != "human":
                for notice in text.split("<task-notification>")[1:]:
                    if _identity(notice) not in self.notified:
                        self.notification(notice)
            for letter in text.split('<teammate-message teammate_id="')[1:]:
                report = letter.partition(">")[2].partition("</teammate-message>")[0].strip()
                self.task_ended(letter.partition('"')[0], "completed", report=report)

    def notification(self, text: str) -> None:
        head, _, report = text.partition("<result>")
        status, summary = between(head, "status"), between(head, "summary") or ""
        self.task_ended(between(head, "task-id"), status, summary, report.partition("</result>")[0])

    def task_ended(self, task: object, status: str | None, summary: str = "", report: str = "") -> None:
        pending = self.out.tasks.get(str(task))
        if pending is None or status not in _ENDINGS:
            return
        if pending.ended:
            self.out.answer(pending, report)  # an earlier notice of its end may have lacked the report
            return
        number = summary.rstrip(")").rpartition("exit code ")[2]
        code = int(number) if "exit code " in summary and number.isdecimal() else 0 if status == "completed" else None
        self.add_children(pending)
        self.out.answer(pending, report, code, _ENDINGS[status], output_path=self.output_paths.get(pending.id))

    def tool_use(self, block: JsonObject, parent: str | None) -> None:
        out, call, name, arguments = self.out, block.get("id"), block["name"], block.get("input")
        if parent is not None:
            if call in out.calls and call != "REDACTED":  # recorded both inline and in the subagent's own file
                return
            self.child_calls[parent] = self.child_calls.get(parent, 0) + 1
        else:
            self.handed_back = name == "SubagentHandback"
        if name == "StructuredOutput" and parent is None:
            out.finish("\n\n".join(_sentences(arguments)))
            out.ignore(call)
            return
        if name == "SendMessage" and self.follow_up(call, as_object(arguments), parent):
            return
        out.call(name, arguments, call, parent=parent)
        if isinstance(out.action_of(call), Delegate) and call not in out.polls:
            self.prompts[str(as_object(arguments).get("prompt"))[:500]] = self.delegate_id(call)
            self.names[self.delegate_id(call)] = str(as_object(arguments).get("name") or "")

    def follow_up(self, call: object, arguments: JsonObject, parent: str | None) -> bool:
        """Record a message to a subagent as a further task for it. Return False if it is for nobody of that name."""
        out, name = self.out, str(first(arguments, ("to", "recipient")))
        message = first(arguments, ("message", "content"))
        agent = self.agent_named.get(name, name)
        earlier = out.tasks.get(agent)
        # A request to shut down, or the approval of a plan, is no task.
        is_protocol = not isinstance(message, str) or arguments.get("type", "message") != "message"
        if earlier is None or not isinstance(earlier.action, Delegate) or is_protocol:
            return False
        if earlier.running:
            self.add_children(earlier)
        out.follow_up(call, agent, message, parent=parent)
        if agent in self.agents.values():
            self.agents[self.delegate_id(call)] = agent
            self.background.follow(self.delegate_id(call), subagent_records(out.path, agent))
        return True

    def tool_result(self, block: JsonObject, detail: object) -> None:
        out, call = self.out, block.get("tool_use_id")
        pending, details = out.calls.get(call), as_object(detail)
        text = text_of(block.get("content"))
        if pending is None:
            out.hold(call, partial(self.tool_result, block, detail))
        elif block.get("is_error") and isinstance(pending.action, Invoke):
            out.result(call, **flagged_result(text))
        elif pending.name in out.tools or (isinstance(pending.action, Shell | Invoke) and pending.name not in _SHELLS):
            out.output(call, text, failed=bool(block.get("is_error")))  # its flag need not follow the exit status
        elif block.get("is_error"):
            self.failed(call, pending, text)
        elif out.polls.get(call) == "poll":
            self.polled(pending, text)
        elif isinstance(pending.action, Shell) and call not in out.polls:
            fields = whole_output(out.path, unflagged_result(text, details), details)
            self.output_paths[pending.id] = fields.get("output_path") or ""
            out.result(call, **fields)
        elif isinstance(pending.action, Delegate) and call not in out.polls:
            self.delegated(call, pending, text, details)
        else:
            if details.get("status") == "forked" and pending.id not in self.child_calls:
                out.omit("a skill ran in a subagent whose calls are not recorded")
            if pending.name in _MOVES:  # a stream's records do not give the directory
                out.cwd = details.get(_MOVES[pending.name]) or out.cwd
            out.result(call, text)

    def failed(self, call: object, pending: Pending, text: str) -> None:
        fields = flagged_result(text, numbered=not self.version.startswith(_UNNUMBERED))
        unstarted = isinstance(pending.action, Delegate) and not self.child_calls.get(pending.id or "")
        if call in self.out.polls or pending.action is None or (unstarted and "not found" in text[:200]):
            fields["state"] = "refused"
        self.out.result(call, **whole_output(self.out.path, fields, {}))

    def polled(self, pending: Pending, text: str) -> None:
        head, _, body = text.partition("<output>")
        state = _ENDINGS.get(between(head, "status") or "", "running")
        output = body.rpartition("</output>")[0].strip("\n").removeprefix(pending.seen)
        output = output or "\n".join(filter(None, (between(head, "stdout"), between(head, "stderr"))))
        number = between(head, "exit_code") or ""
        if state != "running" and not pending.ended:
            self.add_children(pending)
        code = int(number) if number.isdecimal() and state != "running" else None
        self.out.answer(pending, output, code, state, cut=is_cut(output) or "[Truncated" in output[:50])

    def delegated(self, call: object, pending: Pending, text: str, details: JsonObject) -> None:
        parent = pending.id or ""
        if parent in self.agents:  # a repeated record
            return
        agent = details.get("agentId") or word_after("agentId: ", text)
        if agent:
            self.agents[parent] = self.agent_named[self.names.get(parent, "")] = str(agent)
        status = details.get("status") or ("async_launched" if text.startswith("Async agent launched") else "completed")
        if status != "completed":
            task = agent or details.get("name") or details.get("taskId") or word_after("name: ", text)
            self.out.result(call, state="running", task=task)
            if agent:
                self.background.follow(parent, subagent_records(self.out.path, str(agent)))
            elif run := details.get("runId"):
                self.background.follow(parent, workflow_records(self.out.path, str(run)))
            return
        if details.get("totalToolUseCount") == 0:
            self.child_calls.setdefault(parent, 0)
        self.add_children(pending, details.get("totalToolUseCount") or 0)
        report = text_of(details.get("content")) or text.split("The report follows:\n", 1)[-1]
        self.out.result(call, report, task=agent)

    def add_children(self, pending: Pending, expected: int = 0) -> None:
        """Before a subagent's report, add the calls from its own file, and say if it made none or some are missing."""
        parent = pending.id or ""
        if parent in self.background:
            self.catch_up()
            self.background.pop(parent, None)
        elif agent := self.agents.get(parent):
            self.read_children((parent, record) for _, record in subagent_records(self.out.path, agent))
        recorded = self.child_calls.get(parent)
        if recorded == 0 and not expected:
            self.out.no_calls(parent)
        elif recorded and recorded < expected:
            self.out.omit("some of a subagent's calls are not recorded")

    def child_record(self, parent: str, record: JsonObject) -> None:
        # A subagent that is resumed later goes on in the same file.
        if record.get("type") in ("assistant", "user") and (not self.now or record.get("timestamp", "") <= self.now):
            self.conversation(record, parent)


def _sentences(value: object, key: str = "") -> list[str]:
    """Return a structured answer as prose, with each value after its key. A true flag is the key alone."""
    name = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", key).capitalize()
    if isinstance(value, dict):
        return [sentence for inner, item in value.items() for sentence in _sentences(item, inner)]
    if isinstance(value, list):
        return [sentence for item in value for sentence in _sentences(item, key)]
    if value is True:
        return [f"{name}."]
    if value is False or value is None:
        return []
    return [f"{name}: {value}" if name else str(value)]


def _identity(notice: str) -> int:
    return hash(notice.partition("</task-notification>")[0].strip())
