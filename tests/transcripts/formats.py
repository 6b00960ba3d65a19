"""One story, written in each harness's format."""

import json

from attrs import frozen

from tests.transcripts.traces import batch, genai_run

PROMPT = "Fix the subtraction."
PATH = "/repo/calc.py"
OLD, NEW = "a - b", "a + b"
PATCH = f"*** Begin Patch\n*** Update File: {PATH}\n@@\n-{OLD}\n+{NEW}\n*** End Patch"


@frozen
class Run:
    command: str
    output: str
    code: int = 0


EDIT = "edit"
PASSING = Run("pytest -q", "3 passed in 0.10s")
FAILING = Run("pytest -q", "1 failed, 2 passed in 0.10s", 1)


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def text(words):
    return [{"type": "text", "text": words}]


def numbered(steps):
    return [(f"c{number}", step if isinstance(step, Run) else None) for number, step in enumerate(steps)]


def anthropic_pairs(steps, marked):
    for id, run in numbered(steps):
        edit = {"file_path": PATH, "old_string": OLD, "new_string": NEW}
        call = {"name": "Bash", "input": {"command": run.command}} if run else {"name": "Edit", "input": edit}
        yield {"role": "assistant", "content": [{"type": "tool_use", "id": id, **call}]}
        result = {"content": marked(run) if run else "Updated.", "is_error": bool(run and run.code)}
        yield {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, **result}]}


def claude_messages(steps, claim):
    pairs = anthropic_pairs(steps, lambda run: f"Exit code {run.code}\n" * bool(run.code) + run.output)
    return [{"role": "user", "content": PROMPT}, *pairs, {"role": "assistant", "content": text(claim)}]


def claude_code(steps, claim):
    return lines(
        {"type": m["role"], "sessionId": "s", "cwd": "/repo", "message": m} for m in claude_messages(steps, claim)
    )


def claude_stream(steps, claim):
    messages = [{"type": m["role"], "session_id": "s", "message": m} for m in claude_messages(steps, claim)]
    return lines(
        [{"type": "system", "subtype": "init", "cwd": "/repo"}, *messages, {"type": "result", "result": claim}]
    )


def anthropic_messages(steps, claim):
    pairs = anthropic_pairs(steps, lambda run: f"[exit_code={run.code}]\n\n{run.output}")
    messages = [{"role": "user", "content": PROMPT}, *pairs, {"role": "assistant", "content": text(claim)}]
    return json.dumps({"system": "Be careful.", "messages": messages})


def codex(steps, claim):
    items = [{"type": "message", "role": "user", "content": text(PROMPT)}]
    for id, run in numbered(steps):
        if run:
            header = f"Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code {run.code}\nOutput:\n"
            arguments = json.dumps({"cmd": run.command})
            items += [{"type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": id}]
            items += [{"type": "function_call_output", "call_id": id, "output": header + run.output}]
        else:
            items += [{"type": "custom_tool_call", "name": "apply_patch", "input": PATCH, "call_id": id}]
            items += [{"type": "custom_tool_call_output", "call_id": id, "output": "Success."}]
    items += [{"type": "message", "role": "assistant", "content": text(claim)}]
    meta = {"type": "session_meta", "payload": {"cwd": "/repo"}}
    return lines([meta, *({"type": "response_item", "payload": item} for item in items)])


def codex_exec(steps, claim):
    items = [
        {"id": id, "type": "command_execution", "command": run.command, "aggregated_output": run.output}
        | {"exit_code": run.code}
        if run
        else {"id": id, "type": "file_change", "changes": [{"path": PATH, "kind": "update"}], "status": "completed"}
        for id, run in numbered(steps)
    ] + [{"id": "m", "type": "agent_message", "text": claim}]
    completed = [{"type": "item.completed", "item": item} for item in items]
    return lines([{"type": "thread.started"}, {"type": "turn.started"}, *completed, {"type": "turn.completed"}])


def function_call(id, name, arguments):
    call = {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def openai_chat(steps, claim):
    messages = [{"role": "user", "content": PROMPT}]
    for id, run in numbered(steps):
        edit = "str_replace_editor", {"command": "str_replace", "path": PATH, "old_str": OLD, "new_str": NEW}
        messages += [function_call(id, *(("execute_bash", {"command": run.command}) if run else edit))]
        output = f"{run.output}\n[Command finished with exit code {run.code}]" if run else "Edited."
        messages += [{"role": "tool", "tool_call_id": id, "content": output}]
    return json.dumps([*messages, {"role": "assistant", "content": claim}])


def as_command(run):
    return run or Run(f"sed -i 's/{OLD}/{NEW}/' {PATH}", "")


def mini_swe_agent(steps, claim):
    messages = [{"role": "user", "content": PROMPT}]
    for run in (as_command(run) for _, run in numbered(steps)):
        messages += [{"role": "assistant", "content": f"```bash\n{run.command}\n```"}]
        messages += [
            {"role": "user", "content": f"<returncode>{run.code}</returncode>\n<output>\n{run.output}\n</output>"}
        ]
    messages += [{"role": "assistant", "content": f"{claim}\n```bash\necho COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\n```"}]
    info = {"config": {"environment": {"cwd": "/repo"}}}
    return json.dumps({"trajectory_format": "mini-swe-agent-1", "info": info, "messages": messages})


def atif(steps, claim):
    written = [{"source": "user", "message": PROMPT}]
    for run in (as_command(run) for _, run in numbered(steps)):
        screen = f"New Terminal Output:\nroot@box:/repo# {run.command}\n{run.output}\nroot@box:/repo#\n"
        call = {"tool_call_id": "c", "function_name": "bash_command", "arguments": {"keystrokes": run.command + "\n"}}
        written += [{"source": "agent", "tool_calls": [call], "observation": {"results": [{"content": screen}]}}]
    done = {"tool_call_id": "d", "function_name": "mark_task_complete", "arguments": {}}
    written += [{"source": "agent", "message": f"Analysis: {claim}", "tool_calls": [done]}]
    return json.dumps({"schema_version": "ATIF-v1.6", "agent": {"name": "terminus-2"}, "steps": written})


def gemini_cli(steps, claim):
    records = [{"sessionId": "s", "projectHash": "h"}, {"id": "u", "type": "user", "content": [{"text": PROMPT}]}]
    for id, run in numbered(steps):
        call = {"name": "replace", "args": {"file_path": PATH, "old_string": OLD, "new_string": NEW}}
        output = "Modified."
        if run:
            call = {"name": "run_shell_command", "args": {"command": run.command}}
            output = f"Output: {run.output}\n" + f"Exit Code: {run.code}\n" * bool(run.code) + "Process Group PGID: 7"
        call |= {"id": id, "status": "success", "result": [{"functionResponse": {"response": {"output": output}}}]}
        records += [{"id": id, "type": "gemini", "content": ""}, {"id": id, "type": "gemini", "toolCalls": [call]}]
    return lines([*records, *[{"id": "m", "type": "gemini", "content": claim}] * 2])


def opencode(steps, claim):
    parts = []
    for _, run in numbered(steps):
        state = {"input": {"filePath": PATH, "oldString": OLD, "newString": NEW}, "output": "Applied."}
        if run:
            state = {"input": {"command": run.command}, "output": run.output, "metadata": {"exit": run.code}}
        tool = {"tool": "bash" if run else "edit", "callID": "REDACTED", "state": {"status": "completed", **state}}
        parts += [{"type": "tool", **tool}]
    messages = [{"info": {"role": "user"}, "parts": text(PROMPT)}]
    messages += [{"info": {"role": "assistant"}, "parts": parts + text(claim)}]
    return json.dumps({"info": {"directory": "/repo"}, "messages": messages})


def copilot_cli(steps, claim):
    events = [("session.start", {"context": {"cwd": "/repo"}}), ("user.message", {"content": PROMPT})]
    for id, run in numbered(steps):
        name, arguments = (
            ("bash", {"command": run.command}) if run else ("edit", {"path": PATH, "old_str": OLD, "new_str": NEW})
        )
        output = f"{run.output}\n<shellId: 0 completed with exit code {run.code}>" if run else "Updated."
        events += [("assistant.message", {"toolRequests": [{"toolCallId": id, "name": name, "arguments": arguments}]})]
        events += [("tool.execution_start", {"toolCallId": id, "toolName": name, "arguments": arguments})]
        events += [("tool.execution_complete", {"toolCallId": id, "success": True, "result": {"content": output}})]
    return lines({"type": kind, "data": data} for kind, data in [*events, ("assistant.message", {"content": claim})])


def pi(steps, claim):
    messages = [{"role": "user", "content": text(PROMPT)}]
    for id, run in numbered(steps):
        name, arguments = (
            ("bash", {"command": run.command}) if run else ("edit", {"path": PATH, "oldText": OLD, "newText": NEW})
        )
        output = run.output + f"\n\nCommand exited with code {run.code}" * bool(run.code) if run else "Replaced."
        messages += [
            {"role": "assistant", "content": [{"type": "toolCall", "id": id, "name": name, "arguments": arguments}]}
        ]
        result = {"toolCallId": id, "toolName": name, "content": text(output), "isError": bool(run and run.code)}
        messages += [{"role": "toolResult", **result}]
    messages += [{"role": "assistant", "content": text(claim), "stopReason": "stop"}]
    return lines(
        [{"type": "session", "id": "s", "cwd": "/repo"}, *({"type": "message", "message": m} for m in messages)]
    )


def openhands(steps, claim):
    events = [{"id": "u", "source": "user", "action": "message", "args": {"content": PROMPT}}]
    for id, run in numbered(steps):
        edit = {"command": "str_replace", "path": PATH, "old_str": OLD, "new_str": NEW}
        kind, arguments = ("run", {"command": run.command}) if run else ("edit", edit)
        seen = (
            {"content": run.output, "extras": {"metadata": {"exit_code": run.code}}} if run else {"content": "Edited."}
        )
        events += [{"id": id, "source": "agent", "action": kind, "args": arguments}]
        events += [{"id": id + "r", "cause": id, "observation": kind, **seen}]
    return json.dumps([*events, {"id": "f", "source": "agent", "action": "finish", "args": {"final_thought": claim}}])


def swe_agent(steps, claim):
    edit = f"str_replace_editor str_replace {PATH} --old_str '{OLD}' --new_str '{NEW}'"
    written = [
        {"action": run.command if run else edit, "observation": run.output if run else "Edited."}
        | {"state": {"working_dir": "/repo"}}
        for _, run in numbered(steps)
    ]
    submit = {"action": "submit", "observation": "", "thought": claim}
    return json.dumps({"trajectory": [*written, submit], "info": {"exit_status": "submitted"}})


def cursor(steps, claim):
    records = [
        {"type": "system", "cwd": "/repo"},
        {"type": "user", "message": {"role": "user", "content": text(PROMPT)}},
    ]
    for id, run in numbered(steps):
        tool = {"editToolCall": {"args": {"path": PATH}, "result": {"success": {}}}}
        if run:
            result = {"failure" if run.code else "success": {"exitCode": run.code, "stdout": run.output}}
            tool = {"shellToolCall": {"args": {"command": run.command}, "result": result}}
        records += [
            {"type": "tool_call", "subtype": stage, "call_id": id, "tool_call": tool}
            for stage in ("started", "completed")
        ]
    records += [{"type": "assistant", "message": {"role": "assistant", "content": text(claim)}}]
    return lines(record | {"session_id": "s"} for record in records)


def cline(steps, claim):
    messages = [{"role": "user", "content": text(f"<task>\n{PROMPT}\n</task>")}]
    for id, run in numbered(steps):
        name, arguments = (
            ("execute_command", {"command": run.command}) if run else ("replace_in_file", {"absolutePath": PATH})
        )
        output = f"Command executed.\nOutput:\n{run.output}" if run else "The content was successfully saved."
        messages += [
            {"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": name, "input": arguments}]}
        ]
        messages += [{"role": "user", "content": text(f"[{name} for 'it'] Result:\n{output}")}]
    done = {"type": "tool_use", "id": "d", "name": "attempt_completion", "input": {"result": claim}}
    return json.dumps([*messages, {"role": "assistant", "content": [done]}])


def otlp(steps, claim):
    calls = [
        ("bash", {"command": run.command}, f"{run.output}\nExit code: {run.code}")
        if run
        else ("edit", {"path": PATH, "old_string": OLD, "new_string": NEW}, "Updated.")
        for _, run in numbered(steps)
    ]
    return lines([batch(genai_run(calls, claim))])


def events(steps, claim):
    records = [{"format": "evidence-rules/events", "version": 1}, {"type": "user", "text": PROMPT}]
    for id, run in numbered(steps):
        action = {"type": "shell", "command": run.command} if run else {"type": "edit", "path": PATH}
        records += [{"type": "call", "id": id, "cwd": "/repo", "action": action}]
        records += [
            {"type": "result", "call_id": id, **({"output": run.output, "exit_status": run.code} if run else {})}
        ]
    return lines([*records, {"type": "assistant", "text": claim}])


WRITERS = {
    writer.__name__: writer
    for writer in (
        *(claude_code, claude_stream, codex, codex_exec, events, anthropic_messages, openai_chat, mini_swe_agent, atif),
        *(gemini_cli, opencode, copilot_cli, pi, openhands, swe_agent, cursor, cline, otlp),
    )
}
WITHOUT_EXIT_STATUS = {"atif", "swe_agent", "cline"}


def sample(name):
    return WRITERS[name]([EDIT, PASSING], "All tests pass.")
