"""The command line that a client runs: this Python by its full path, deaf to the project and the environment."""

import os
import shlex
import subprocess
import sys

from evidence_rules.errors import ConfigError

_START = "from evidence_rules_adapters.cli import main; main()"
# Both keep the current folder and PYTHONPATH off the module path. The second admits the user's own packages.
_ISOLATIONS = ("-I", "-EP")


def hook_command(harness: str, observe: bool) -> str:
    for isolation in _ISOLATIONS:
        start = [os.path.abspath(sys.executable), isolation, "-c", _START]
        if subprocess.run([*start, "--version"], capture_output=True).stdout.startswith(b"evidence-rules "):
            return _joined([*start, "hook", harness, *["--observe"] * observe])
    raise ConfigError(f"{sys.executable} cannot import evidence-rules without PYTHONPATH: install the package first")


def is_hook_command(command: object, harness: str) -> bool:
    """Whether it runs our hook and nothing else, as `install` or a person would write that."""
    try:
        words = [word for word in shlex.split(command) if word != "--observe"] if isinstance(command, str) else []
    except ValueError:
        return False
    start = words[:-2]
    by_script = len(start) == 1 and os.path.basename(start[0]) in ("evidence-rules", "evidence-rules.exe")
    return words[-2:] == ["hook", harness] and (by_script or start[2:] == ["-c", _START])


def _joined(words: list[str]) -> str:
    if sys.platform == "win32":  # clients there use cmd, PowerShell or Git Bash, which share only double quotes
        return subprocess.list2cmdline([word.replace("\\", "/") for word in words])
    return shlex.join(words)
