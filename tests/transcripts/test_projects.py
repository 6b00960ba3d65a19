"""Harnesses that record no directory, but say where the project is."""

import pytest

from evidence_rules.events import ToolCall
from tests.transcripts.reading import only, read


@pytest.mark.parametrize(
    ("opening", "project"),
    [
        ("<session_context>\n- **Workspace Directories:**\n  - /srv/shop\n  - /srv/other\n", "/srv/shop"),
        ("I'm currently working in the directory: C:\\shop\nHere is its layout", "C:\\shop"),
        ("<uploaded_files>\n/srv/shop\n</uploaded_files>\nA code repository in the directory shop.", "/srv/shop"),
        ("<uploaded_files>\n/srv/photo.png\n</uploaded_files>\nWhat is this?", None),
        ("I'm currently working in the directory: that you know", None),
    ],
)
def test_a_project_that_is_only_announced_is_the_calls_directory(opening, project):
    calls = [{"id": "c", "name": "run_shell_command", "args": {"command": "ls"}}]
    messages = [{"type": "user", "content": opening}, {"type": "gemini", "content": "", "toolCalls": calls}]
    transcript = read([{"sessionId": "s", "projectHash": "0", "messages": messages}])
    assert [each.cwd for each in only(ToolCall, transcript)] == [project]


def test_cursor_announces_its_workspace_beside_the_query():
    text = "<user_info>\nOS Version: linux\nWorkspace Path: /srv/shop\n</user_info>\n<user_query>Go.</user_query>"
    blocks = [{"type": "tool_use", "name": "Shell", "input": {"command": "ls"}}]
    records = [{"role": "user", "message": {"content": text}}, {"role": "assistant", "message": {"content": blocks}}]
    assert [each.cwd for each in only(ToolCall, read(records))] == ["/srv/shop"]
