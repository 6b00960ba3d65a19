"""Text in the user's role: whether a person wrote it, and where it says that the project is."""

import re

from evidence_rules.feedback import PREFIX

# Context that a harness puts before or instead of what the person typed.
_CONTEXT_TAGS = frozenset(
    """system-reminder system_reminder ide_opened_file ide_selection ide_diagnostics environment_context
    environment_details user_instructions recommended_plugins session_context skill skill-context hook_context
    current_datetime permissions goal_context codex_internal_context""".split()  # noqa: SIM905
)
INTERRUPTIONS = ("[Request interrupted", "<turn_aborted>")
_NOTICES = (
    *INTERRUPTIONS,
    "<task-notification>",
    "<local-command-",
    "<teammate-message",
    "<subagent_notification>",
    "<system_notification>",
    "<hook_prompt",
    "<user-prompt-submit-hook>",
    "<state_snapshot>",
    "[TASK RESUMPTION]",
    "[ERROR] You did not use a tool",
    "[NOTE] Some previous conversation",
    "# AGENTS.md instructions",
    "# task_progress",
    "# TODO LIST UPDATE",
    "Another language model started to solve",
    "Base directory for this skill",
    "Caveat: The messages below",
    "Condensed summary of earlier work",
    "Please continue working on the task on whatever approach",
    "Stop hook feedback",
    "SubagentStop hook feedback",
    "System: Please continue",
    "This session is being continued from a previous conversation",
    "Tool loaded.",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec",
)
_WRAPPER = r"(?:\s|<[^<>]*+>|\[[^\[\]]*+\]:|[\w ]*(?:hook|Hook)[\w ]*+:)*+"
# Each is followed by the project's folder, to the end of its line.
_ANNOUNCEMENTS = (
    "**Workspace Directories:**\n  - ",  # Gemini CLI
    "I'm currently working in the directory: ",  # its earlier versions
    "\nWorkspace Path: ",  # Cursor
)


def is_human(text: str) -> bool:
    start = 0
    while "<" in text and (opening := re.compile(r"\s*+<([\w-]++)[^<>]*+>").match(text, start)):
        closing = f"</{opening[1]}>"
        if opening[1] not in _CONTEXT_TAGS or (end := text.find(closing, opening.end())) < 0:
            break
        start = end + len(closing)
    words = text[start:].lstrip()
    if (start and not words) or words.startswith(_NOTICES):
        return False
    mark = words.find(PREFIX, 0, 500)
    return mark < 0 or not re.fullmatch(_WRAPPER, words[:mark])


def announced_project(text: str) -> str | None:
    for announcement in _ANNOUNCEMENTS:
        if folder := _folder_after(announcement, text):
            return folder
    # The task that SWE-agent and OpenHands are given. Other uploads are files.
    return _folder_after("<uploaded_files>\n", text) if "code repository in the directory" in text else None


def _folder_after(announcement: str, text: str) -> str | None:
    folder = text.partition(announcement)[2].partition("\n")[0].strip()
    return folder if folder.startswith("/") or folder[1:3] in (":\\", ":/") else None
