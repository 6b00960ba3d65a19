"""Where a user's own files live."""

import os
import sys

_APPLICATION = "evidence-rules"


def user_config_dir() -> str:
    """The folder of the user's `config.toml`. It may not exist."""
    return _folder("XDG_CONFIG_HOME", "~/.config", "APPDATA")


def user_state_dir() -> str:
    """The folder of what is kept between runs, such as receipts and trusted files. It may not exist."""
    return _folder("XDG_STATE_HOME", "~/.local/state", "LOCALAPPDATA")


def trust_file() -> str:
    return os.path.join(user_state_dir(), "trusted.json")


def replace_file(path: str, content: bytes) -> None:
    """Write a file that only its owner can read, in one step, so that a hook never sees half of it."""
    from ..atomic import replace

    os.makedirs(user_state_dir(), mode=0o700, exist_ok=True)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    replace(path, content)


def _folder(variable: str, default: str, on_windows: str) -> str:
    base = os.environ.get(variable, "")
    # A relative folder would lie in whatever project the agent is in, and the XDG specification says to ignore it.
    if not os.path.isabs(base):
        usual = {"darwin": "~/Library/Application Support", "win32": os.environ.get(on_windows)}
        base = os.path.expanduser(usual.get(sys.platform) or default)
    return os.path.join(base, _APPLICATION)
