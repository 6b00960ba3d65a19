"""Reads the files that people hand to advisors and gates."""

import os
from pathlib import Path

from evidence_rules.errors import ConfigError


def read_text(path: str | Path) -> str:
    """The text of a file, or of standard input for `-`."""
    try:
        with open(0 if path == "-" else os.path.expanduser(path), encoding="utf-8-sig", closefd=path != "-") as file:
            return file.read()
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read: {str(error.strerror).lower()}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text") from None
