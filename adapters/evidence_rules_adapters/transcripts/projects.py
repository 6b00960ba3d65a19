"""Where the project is, for harnesses that record no directory but tell it to the model."""

# Each is followed by the folder, to the end of its line.
_ANNOUNCEMENTS = (
    "**Workspace Directories:**\n  - ",  # Gemini CLI
    "I'm currently working in the directory: ",  # its earlier versions
    "\nWorkspace Path: ",  # Cursor
)


def announced_project(text: str) -> str | None:
    for announcement in _ANNOUNCEMENTS:
        if folder := _folder_after(announcement, text):
            return folder
    # The task that SWE-agent and OpenHands are given. Other uploads are files.
    return _folder_after("<uploaded_files>\n", text) if "code repository in the directory" in text else None


def _folder_after(announcement: str, text: str) -> str | None:
    folder = text.partition(announcement)[2].partition("\n")[0].strip()
    return folder if folder.startswith("/") or folder[1:3] in (":\\", ":/") else None
